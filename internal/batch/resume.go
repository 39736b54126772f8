package batch

import (
	"cmp"
	"fmt"
	"slices"

	"trigger-probe/internal/journal"
	"trigger-probe/internal/skillname"
	"trigger-probe/routing"
)

// likelyJournal reads the journal that --resume most likely means. Without --resume it returns nil.
func (p *Plan) likelyJournal() (*routing.Batch, error) {
	o := &p.options
	switch {
	case !o.Resume && o.Journal == "":
		return nil, nil
	case !o.Resume:
		return nil, journal.CheckNew(o.Journal)
	case o.Journal != "":
		earlier, err := journal.Read(o.Journal)
		p.resumable = []journal.Summary{{Path: o.Journal, Batch: earlier}}
		return earlier, err
	}
	cached, err := journal.Cached(p.written.Project)
	if err != nil {
		return nil, err
	}
	p.resumable = p.rank(cached)
	if len(p.resumable) == 0 {
		dir, _ := journal.CacheDir()
		return nil, fmt.Errorf("no journal of this batch in %s to resume; "+
			"name one with --journal, or leave out --resume", dir)
	}
	return journal.Read(p.resumable[0].Path)
}

// rank keeps the journals that could be of this batch. Those of the very same request come first,
// then those for the same model, then those that share the most cases, and among equals the newest.
func (p *Plan) rank(newestFirst []journal.Summary) []journal.Summary {
	request := p.options.request(p.options.variants()[0].Env)
	wanted := map[routing.CaseID]bool{}
	for _, c := range p.written.Cases {
		wanted[c.ID] = true
	}
	likeness := map[string]float64{}
	for _, earlier := range newestFirst {
		if !p.sameKindOfBatch(earlier.Batch) {
			continue
		}
		score := sharedCases(earlier.Cases, wanted)
		if earlier.Variants[0].Request == request {
			score += 4
		}
		if score > 0 && earlier.Conditions().RequestedModel == p.options.Env.Model {
			score += 2
		}
		likeness[earlier.Path] = score
	}
	ranked := slices.DeleteFunc(newestFirst, func(s journal.Summary) bool { return likeness[s.Path] == 0 })
	slices.SortStableFunc(ranked, func(a, b journal.Summary) int {
		if a.Variants[0].Request == request && b.Variants[0].Request == request {
			return 0
		}
		return cmp.Compare(likeness[b.Path], likeness[a.Path])
	})
	return ranked
}

func (p *Plan) sameKindOfBatch(earlier *routing.Batch) bool {
	env := p.options.Env
	conditions := earlier.Conditions()
	sameSkill := func(was, now routing.Target) bool {
		return skillname.Same(was.Name, now.Name) || slices.Contains(was.AskedAs, now.Name)
	}
	return earlier.Sweep == p.written.Sweep &&
		earlier.HeldOut == p.written.HeldOut &&
		earlier.Variants[0].Name == p.options.variants()[0].Name &&
		earlier.Shards.Equal(p.options.Shard.shards()) &&
		conditions.CLI == env.Driver.Name() &&
		conditions.Kind == env.Kind &&
		conditions.Simulated == env.Simulated &&
		(earlier.Sweep || slices.EqualFunc(earlier.Targets, p.written.Targets, sameSkill))
}

// sharedCases is 0 for no case in common, and 1 for the same cases.
func sharedCases(cases []routing.Case, wanted map[routing.CaseID]bool) float64 {
	shared := 0
	for _, c := range cases {
		if wanted[c.ID] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(cases), len(wanted), 1))
}

// journalToResume returns the path of the likeliest journal whose conditions are the batch's.
func (p *Plan) journalToResume(b *routing.Batch) (string, error) {
	for _, earlier := range p.resumable {
		if earlier.ResumableAs(b) == nil {
			return earlier.Path, nil
		}
	}
	likeliest := p.resumable[0]
	return "", cannotResume(likeliest.Path, likeliest.ResumableAs(b))
}

func cannotResume(path string, cause error) error {
	return fmt.Errorf("%s cannot be resumed (start a new journal, then `compare` them): %w", path, cause)
}
