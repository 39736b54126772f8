package routing

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Batch is everything that a report is computed from.
type Batch struct {
	Sweep    bool      `json:"sweep"`
	Started  time.Time `json:"started,omitzero"`
	Project  string    `json:"project,omitempty"` // the folder of the repository, or the one that the user was in
	Commit   string    `json:"commit,omitempty"`
	Settings Settings  `json:"settings"`
	Variants []Variant `json:"variants"`
	Targets  []Target  `json:"targets"`
	Shards   Shards    `json:"shards,omitzero"`
	// WithoutSet are the installed skills that no set covers.
	WithoutSet []string    `json:"without_set,omitempty"`
	Warnings   []string    `json:"warnings,omitempty"`
	Cases      []Case      `json:"cases"`
	Neighbours *Neighbours `json:"neighbours,omitempty"`
	// HeldOut, if set, makes the batch a tuning, and names the split on which its winner is judged.
	HeldOut string `json:"held_out,omitempty"`
	// Requirements are what a check needs evidence for, in all shards. One has a status if planning already decided it.
	Requirements []Requirement `json:"requirements,omitempty"`
	// AdHoc is set if the queries were given as flags, and not in an eval set.
	AdHoc        bool          `json:"ad_hoc,omitempty"`
	ImportedSets []ImportedSet `json:"imported_sets,omitempty"`

	NeighbourSearches []NeighbourSearch `json:"-"`

	Trials   []*Trial `json:"-"`
	Resumed  int      `json:"-"` // how many of the trials, which come first, an earlier invocation paid for
	Stopped  string   `json:"-"` // why the batch ended before its plan
	Journals []string `json:"-"`
}

// Target is a skill or subagent to measure.
type Target struct {
	Name      string   `json:"name"`
	AskedAs   []string `json:"asked_as,omitempty"` // other spellings that resolved to Name
	SetDigest string   `json:"set_digest,omitempty"`
	// EvalSetSHA256 is the digest of its eval-set file. It is empty unless it has exactly one.
	EvalSetSHA256 string `json:"eval_set_sha256,omitempty"`
}

// Variant is one set of conditions within a batch. A plain probe has one, whose name is empty.
type Variant struct {
	Name string `json:"name,omitempty"`
	// Request is a digest of the flags that asked for it. It picks the journal to resume before any CLI is asked.
	Request    string     `json:"request,omitempty"`
	Conditions Conditions `json:"conditions"`
	// Unlisted says, for each target that the model is not shown, why not.
	Unlisted map[string]string `json:"unlisted,omitempty"`
	// Candidate is the description that was given for the target in place of its own, exactly as it was given.
	Candidate string `json:"candidate,omitempty"`
	// SelectionCases holds, for each target, the cases on which an earlier tuning selected its description.
	SelectionCases map[string][]CaseID `json:"selection_cases,omitempty"`
}

// Shards says which parts of a split batch are at hand. The zero value is a whole batch.
type Shards struct {
	Count   int   `json:"count"`
	Present []int `json:"present"`
}

// Missing lists the absent shards, numbered from 1.
func (s Shards) Missing() []int {
	var missing []int
	for i := 1; i <= s.Count; i++ {
		if !slices.Contains(s.Present, i) {
			missing = append(missing, i)
		}
	}
	return missing
}

// Equal reports whether two batches are the same parts of a whole.
func (s Shards) Equal(other Shards) bool {
	return s.Count == other.Count && slices.Equal(s.Present, other.Present)
}

// Limits on a batch.
const (
	MaxRunsPerQuery = 1000
	MaxShards       = 1000
)

// Validate checks what Score relies on.
func (b *Batch) Validate() error {
	s := b.Settings
	switch {
	case s.RunsPerQuery < 1 || s.RunsPerQuery > MaxRunsPerQuery:
		return fmt.Errorf("runs per query must be from 1 to %d, not %d", MaxRunsPerQuery, s.RunsPerQuery)
	case !(s.Threshold > 0 && s.Threshold <= 1):
		return fmt.Errorf("the trigger threshold must be above 0 and at most 1, not %g", s.Threshold)
	case b.Shards.Count > MaxShards:
		return fmt.Errorf("a batch can have at most %d shards", MaxShards)
	case b.Shards.Count > 0 && len(b.Shards.Present) == 0:
		return errors.New("a sharded batch names no shard")
	case !b.Sweep && len(b.Targets) != 1:
		return errors.New("a probe has exactly one target")
	case !slices.Contains([]Sampling{Fixed, Adaptive, ForGate}, s.Sampling):
		return fmt.Errorf("there is no sampling %q", s.Sampling)
	case b.HeldOut != "" && (b.Sweep || len(b.Variants) < 2):
		return errors.New("a tuning has one target and at least two variants")
	case len(b.Variants) == 0:
		return errors.New("a batch has at least one variant")
	}
	return nil
}

// Target finds a target by name.
func (b *Batch) Target(name string) (Target, bool) {
	i := slices.IndexFunc(b.Targets, func(t Target) bool { return t.Name == name })
	if i < 0 {
		return Target{}, false
	}
	return b.Targets[i], true
}

// Variant finds a variant by name, or returns nil.
func (b *Batch) Variant(name string) *Variant {
	i := slices.IndexFunc(b.Variants, func(v Variant) bool { return v.Name == name })
	if i < 0 {
		return nil
	}
	return &b.Variants[i]
}

// ListAllCases returns the targets' cases, then the neighbours'.
func (b *Batch) ListAllCases() []*Case {
	var cases []*Case
	for i := range b.Cases {
		cases = append(cases, &b.Cases[i])
	}
	if b.Neighbours != nil {
		for i := range b.Neighbours.Cases {
			cases = append(cases, &b.Neighbours.Cases[i])
		}
	}
	return cases
}

// Conditions are those of the first variant.
func (b *Batch) Conditions() *Conditions { return &b.Variants[0].Conditions }

// Renamed returns a copy in which each skill goes by the name that resolve gives it.
// Targets that turn out to be one skill become one.
func (b *Batch) Renamed(resolve func(name string) string) *Batch {
	resolved := map[string]string{"": ""}
	spellings := map[string][]string{}
	rename := func(asked string) string {
		name, known := resolved[asked]
		if known {
			return name
		}
		name = resolve(asked)
		resolved[asked] = name
		if name != asked {
			spellings[name] = append(spellings[name], asked)
		}
		return name
	}
	renamed := *b
	renamed.Variants = slices.Clone(b.Variants)
	renamed.Cases = renameCases(b.Cases, rename)
	if b.Neighbours != nil {
		neighbours := *b.Neighbours
		neighbours.Changed = renameAll(neighbours.Changed, rename)
		neighbours.Cases = renameCases(neighbours.Cases, rename)
		renamed.Neighbours = &neighbours
	}
	renamed.Requirements = slices.Clone(b.Requirements)
	for i, requirement := range renamed.Requirements {
		if requirement.Kind == SkillRequirement {
			renamed.Requirements[i].Name = rename(requirement.Name)
		}
	}
	names := make([]string, len(b.Targets))
	for i, target := range b.Targets {
		names[i] = rename(target.Name)
	}
	renamed.Targets = []Target{}
	kept := map[string]bool{}
	for i, name := range names {
		if !kept[name] {
			target := Target{Name: name, AskedAs: spellings[name], EvalSetSHA256: b.Targets[i].EvalSetSHA256}
			renamed.Targets = append(renamed.Targets, target)
		}
		kept[name] = true
	}
	return &renamed
}

func renameCases(cases []Case, rename func(string) string) []Case {
	cases = slices.Clone(cases)
	for i := range cases {
		cases[i].Expected = rename(cases[i].Expected)
		cases[i].AnyOf = renameAll(cases[i].AnyOf, rename)
		cases[i].AlsoOK = renameAll(cases[i].AlsoOK, rename)
		cases[i].Against = renameAll(cases[i].Against, rename)
	}
	return cases
}

func renameAll(names []string, rename func(string) string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = rename(name)
	}
	return names
}
