package batch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/config"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
)

// DefaultSeed picks the sample unless another seed is given.
const DefaultSeed = 1

// Selection says which cases to run.
type Selection struct {
	EvalSets []string // files, folders, globs or names; empty for the usual folder
	Keys     evalset.Keys
	Split    string
	Sample   int
	Seed     uint64
}

// ProbeRequest asks for a probe of one skill or subagent.
type ProbeRequest struct {
	Selection
	Name string // may be empty where a draft or a lone set gives it
	// Queries and NegativeQueries stand for an eval set.
	Queries         []string
	NegativeQueries []string
	Draft           probe.Draft
}

// ErrSeveralSkills is wrapped by the error that says a probe could be of more than one skill.
var ErrSeveralSkills = errors.New("say which skill with --skill-name")

// SelectProbe loads the cases of a probe into the options.
func (o *Options) SelectProbe(r ProbeRequest) error {
	name, err := nameOfDraft(r.Draft, strings.TrimPrefix(r.Name, "/"))
	if err != nil {
		return err
	}
	if r.Draft != (probe.Draft{}) || len(o.Alternatives.Descriptions) > 1 {
		o.Env.Drafts = []probe.Draft{r.Draft}
	}
	loaded, err := r.load(o.Env, name)
	if err != nil {
		return err
	}
	sets := loaded.Sets
	subjects := subjectsOf(sets)
	if name == "" && len(subjects) != 1 {
		return fmt.Errorf("%w (%s), or measure them all with `trigger-probe sweep`",
			ErrSeveralSkills, cmp.Or(text.Clip(strings.Join(subjects, ", "), 200), "the set names none"))
	}
	if name == "" {
		name = subjects[0]
	}
	o.AdHoc = len(r.Queries)+len(r.NegativeQueries) > 0
	for i := range sets {
		sets[i].Skill = name
	}
	for i := range o.Env.Drafts {
		o.Env.Drafts[i].Name = name
	}
	o.Skills = []string{name}
	if err := o.take(loaded, r.Selection); err != nil {
		return err
	}
	if !sets[0].Concerns(name) {
		o.Notes = append(o.Notes, fmt.Sprintf("Warning: no case in %s expects %q%s, so every query is a negative",
			sets[0].Path, name, text.Suggest(name, subjects)))
	}
	o.Sets, err = r.narrow(sets, o.Skills)
	return err
}

// take keeps what follows from how the sets were loaded.
func (o *Options) take(loaded Loaded, selection Selection) error {
	o.Purpose = selection.purpose()
	o.Notes = append(o.Notes, loaded.Notes()...)
	o.Warnings = loaded.listOmissions()
	o.requireSets(loaded)
	return o.loadProjectSkills(loaded)
}

// nameOfDraft checks a name against a draft's path, which gives one if there is none.
func nameOfDraft(draft probe.Draft, name string) (string, error) {
	if draft.Path == "" {
		return name, nil
	}
	file, err := skill.ReadGiven(draft.Path)
	if err != nil {
		return "", fmt.Errorf("--skill-path: %w", err)
	}
	if name != "" && !file.AnswersTo(name) {
		return "", fmt.Errorf("--skill-path %s holds the skill %q, not %q", draft.Path, file.Name(), name)
	}
	return cmp.Or(name, file.Name()), nil
}

func (r ProbeRequest) load(env Environment, name string) (Loaded, error) {
	queries := slices.Concat(r.Queries, r.NegativeQueries)
	if len(queries) == 0 {
		return r.Load(env, name)
	}
	if lone := evalset.DefaultDirectory().Names(); name == "" && len(lone) == 1 {
		name = lone[0]
	}
	if name == "" {
		return Loaded{}, errors.New("--query needs --skill-name or --skill-path")
	}
	set := evalset.Set{Path: "--query", Skill: name}
	for i, given := range queries {
		c := evalset.Case{Query: strings.TrimSpace(given), Label: evalset.Positive}
		if i >= len(r.Queries) {
			c.Label = evalset.Negative
		}
		if c.Query == "" || slices.ContainsFunc(set.Cases, func(other evalset.Case) bool { return other.Query == c.Query }) {
			return Loaded{}, fmt.Errorf("--query %q is empty or repeated", given)
		}
		set.Cases = append(set.Cases, c)
	}
	return Loaded{Sets: []evalset.Set{set}}, nil
}

// SweepRequest asks for a sweep.
type SweepRequest struct {
	Selection
	Names []string // empty for every skill that the sets are about
	Base  string   // a git ref; only what changed since is measured
	// Config is the repository's defaults, which are compared with those at Base.
	Config config.Config
}

// SelectSweep loads the cases of a sweep into the options.
func (o *Options) SelectSweep(r SweepRequest) (err error) {
	var loaded Loaded
	var comparison *baseComparison
	if r.Base == "" {
		loaded, err = r.Load(o.Env, "")
	} else {
		loaded, comparison, err = r.loadWithBase(o.Env)
	}
	if err != nil {
		return err
	}
	all := loaded.Sets
	o.Sweep = true
	o.Covered = subjectsOf(all)
	o.Skills, err = chooseSkills(o.Covered, r.Names)
	if err != nil {
		return err
	}
	if len(r.Names) > 0 && comparison == nil { // with a base, any other skill can be a neighbour
		loaded.Unread = loaded.ListUnread(o.Skills...)
	}
	if err := o.take(loaded, r.Selection); err != nil {
		return err
	}
	if comparison != nil {
		o.keepChanged(comparison, r.Names, all)
	}
	sets := all
	if o.Skills != nil {
		isUnwanted := func(set evalset.Set) bool { return !slices.ContainsFunc(o.Skills, set.Concerns) }
		sets = slices.DeleteFunc(slices.Clone(all), isUnwanted)
	}
	o.Sets, err = r.narrow(sets, o.Skills)
	if err == nil && o.Skills == nil && len(subjectsOf(o.Sets)) == 0 {
		return errors.New("the cases name no skill to measure; probe one with --skill-name")
	}
	return err
}

// chooseSkills returns nil if no names are given.
func chooseSkills(subjects, names []string) ([]string, error) {
	var chosen []string
	for _, name := range names {
		meant := skillname.Best(subjects, func(subject string) skillname.Match {
			return max(skillname.Fit(name, subject), skillname.Fit(subject, name))
		})
		if len(meant) == 0 {
			return nil, fmt.Errorf("no eval set is about %q%s", name, text.Suggest(name, subjects))
		}
		chosen = append(chosen, meant[0])
	}
	return chosen, nil
}

func (s Selection) purpose() string { return fmt.Sprint(s.Split, "/", s.Sample, "/", s.Seed) }

func subjectsOf(sets []evalset.Set) []string {
	var all []string
	seen := map[string]bool{}
	for _, set := range sets {
		for _, name := range set.Subjects() {
			if !seen[name] {
				all = append(all, name)
			}
			seen[name] = true
		}
	}
	return all
}

// narrow applies the split and the sample to each set. skills are those to measure, or nil for all.
func (s Selection) narrow(sets []evalset.Set, skills []string) ([]evalset.Set, error) {
	var kept []evalset.Set
	var splits []string
	for _, set := range sets {
		splits = append(splits, set.Splits()...)
		if s.Split != "" {
			set = set.InSplit(s.Split)
		}
		if s.Sample > 0 {
			set = s.sample(set, skills)
		}
		if len(set.Cases) > 0 {
			kept = append(kept, set)
		}
	}
	if len(kept) == 0 && len(sets) > 0 {
		slices.Sort(splits)
		return nil, fmt.Errorf("no case to run is in the split %q; the splits are: %s",
			s.Split, cmp.Or(strings.Join(slices.Compact(splits), ", "), "none"))
	}
	return kept, nil
}

// sample takes a sample for each measured skill of a set, so that a routing set gives positives to all of them.
func (s Selection) sample(set evalset.Set, skills []string) evalset.Set {
	subjects := set.Subjects()
	if skills != nil {
		subjects = slices.DeleteFunc(slices.Clone(skills), func(name string) bool { return !set.Concerns(name) })
	}
	if len(subjects) == 0 {
		subjects = []string{set.Skill}
	}
	// A query that calls a skill by name is never run, so it would waste part of the sample.
	callsByName := func(c evalset.Case) bool { return slices.Contains(subjects, probe.SlashWord(c.Query)) }
	set.Cases = slices.DeleteFunc(slices.Clone(set.Cases), callsByName)
	return set.SampleEach(s.Sample, s.Seed, subjects)
}
