package audit

import (
	"fmt"
	"strings"

	"trigger-probe/internal/skill"
	"trigger-probe/routing"
)

const (
	quietTokens = 25_000
	denseTokens = 40_000
	// leakyTerms is how many distinctive terms one other skill must share.
	leakyTerms = 3
)

// Density is what is in the model's context before any request, in tokens.
type Density struct {
	MemoryTokens      int  `json:"memory_tokens"`
	DescriptionTokens int  `json:"description_tokens"`
	Estimated         bool `json:"estimated"` // as bytes / 4, for want of the CLI's counts
}

// Deep is a neighbour's set, probed beside the target's old description and its new one.
type Deep struct {
	Neighbour string
	Old, New  Attempt
	// Skipped says why there was nothing to probe.
	Skipped *Gap
}

// judgeInterference is axis 7.
func (a *Audit) judgeInterference(r *Report, deep *Deep) {
	c := Check{
		ID: "interference", Category: Interference, Token: "CBL_CLEAR",
		Evidence: "no other skill's text shares its distinctive terms",
	}
	if name, shared := a.mostSharedTerms(); len(shared) >= leakyTerms {
		c.Token = "CBL_RISK"
		c.Location = a.atField("description")
		c.Evidence = fmt.Sprintf("the text of %s shares terms that few or no other skills use: %s", name, listed(shared))
		c.Advice = "after changing the description, check its neighbour with --deep --base REF"
		r.advise(c)
	} else {
		r.pass(c)
	}
	a.judgeDensity(r)
	if deep != nil {
		a.judgeDeep(r, deep)
	}
}

// mostSharedTerms finds the neighbour whose whole text holds the most of the
// description's distinctive terms: those in at most one neighbour in fifty.
func (a *Audit) mostSharedTerms() (name string, shared []string) {
	mostHolders := 1 + max(1, (len(a.index.shown)-1)/50) // the skill itself is one
	held := map[*indexed][]string{}
	for _, term := range a.own.distinct {
		holders := a.index.mentioning[term.Stem]
		if len(term.Word) < 4 || isVerb(term.Word) || len(holders) > mostHolders {
			continue
		}
		for _, d := range holders {
			held[d] = append(held[d], term.Word)
			if d != a.own && len(held[d]) > len(shared) {
				name = d.Name
				shared = held[d]
			}
		}
	}
	return name, shared
}

func (s *Surroundings) density() *Density {
	if s.listing != nil {
		d := &Density{DescriptionTokens: s.listing.SkillTokens}
		for _, file := range s.listing.MemoryFiles {
			d.MemoryTokens += file.Tokens
		}
		return d
	}
	var size int
	for _, k := range s.Skills {
		if !k.Hidden {
			size += min(len(k.Description), skill.MaxListed)
		}
	}
	return &Density{MemoryTokens: s.memoryBytes / 4, DescriptionTokens: size / 4, Estimated: true}
}

// judgeDensity only advises: it is about the machine, and would fail every skill on it alike.
func (a *Audit) judgeDensity(r *Report) {
	r.Density = a.density
	total := r.Density.MemoryTokens + r.Density.DescriptionTokens
	if total <= quietTokens {
		return
	}
	c := Check{
		ID: "density", Category: Interference, Location: "the rule, memory and skill files that are always loaded",
		Evidence: fmt.Sprintf("rule and memory files take %d tokens, and descriptions %d", r.Density.MemoryTokens,
			r.Density.DescriptionTokens),
		Advice: "shorten the rule and memory files, and remove skills that are not used",
	}
	if total > denseTokens {
		c.Token = "HIGH_DENSITY"
	}
	r.advise(c)
}

func (a *Audit) judgeDeep(r *Report, deep *Deep) {
	c := Check{
		ID: "interference-deep", Category: Interference, Location: a.atField("description"),
		Advice: "mend the cause, and run with --deep again",
	}
	if deep.Skipped != nil {
		r.leave(c.ID, deep.Skipped.Reason, deep.Skipped.Advice)
		return
	}
	for _, attempt := range []Attempt{deep.Old, deep.New} {
		switch {
		case attempt.Declined:
			r.leave(c.ID, "the probe of "+deep.Neighbour+" was declined", "run with --deep again")
			return
		case attempt.Err != nil:
			c.Evidence = attempt.Err.Error()
			r.add(c, Errored)
			return
		}
	}
	comparison, err := routing.Compare(deep.Old.Batch, deep.New.Batch)
	if err != nil {
		c.Evidence = err.Error()
		r.add(c, Errored)
		return
	}
	r.Simulated = r.Simulated || comparison.Simulated
	change := comparison.Skills[0]
	c.Evidence = fmt.Sprintf(
		"%s beside the new description: %s over %d queries (p = %.3g on positives, %.3g on negatives)",
		deep.Neighbour, strings.ReplaceAll(string(change.Verdict), "_", " "), change.PairedQueries, change.PositivesP,
		change.NegativesP)
	switch {
	case comparison.Incomplete:
		c.Evidence = strings.Join(comparison.Warnings, "; ")
		r.add(c, Errored)
	case change.Verdict == routing.CannotTell:
		r.pass(Check{ID: c.ID, Category: c.Category, Evidence: c.Evidence})
	default:
		c.Token = "CBL_DETECTED"
		c.Advice = fmt.Sprintf("narrow the description if it takes what is not its own; `trigger-probe compare %s %s` "+
			"shows the queries that flipped",
			strings.Join(deep.Old.Batch.Journals, " "), strings.Join(deep.New.Batch.Journals, " "))
		r.flag(change.Verdict.Loss(), c)
	}
}
