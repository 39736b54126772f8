package audit

import (
	"fmt"
	"index/suffixarray"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/terms"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Cases are those of an eval set that the held-out test uses.
type Cases struct {
	evalset.Set
	Split string // empty for a whole set
	// Lifted cases are left out, because the skill's own text holds their queries.
	Lifted []evalset.Case
	// Selection cases are left out, because the description was selected on them.
	Selection []evalset.Case
}

// HeldOut picks the cases from the target's set. split may be empty.
func (a *Audit) HeldOut(set evalset.Set, split string) (*Cases, error) {
	c := &Cases{Set: set}
	c.Skill = a.Target.Name
	c.Cases = nil
	var err error
	c.Split, err = routing.SelectHeldOutSplit(set.Splits(), split)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", set.Path, err)
	}
	rule := routing.HeldOutRule{Split: c.Split}
	if a.FindSelectionCases != nil {
		rule.SelectionCases = a.FindSelectionCases(a.Target.Name, a.Target.Description)
	}
	lifted := a.lifted()
	for _, one := range set.Cases {
		switch {
		case !rule.IsInSplit(one.Split):
		case !rule.IsHeldOut(routing.NewCaseID(one.Query, one.Context()...), one.Split):
			c.Selection = append(c.Selection, one)
		case lifted(one.Query):
			c.Lifted = append(c.Lifted, one)
		default:
			c.Cases = append(c.Cases, one)
		}
	}
	return c, nil
}

// lifted tells a query that the skill's text holds word for word. A few words
// turn up in a long body by chance, so there a short query must stand in quotes or on a line of its own.
func (a *Audit) lifted() func(query string) bool {
	file := a.Target.File
	examples := map[string]bool{}
	for line := range strings.Lines(file.Text) {
		for _, example := range append(quotations(line), line) {
			examples[joined(terms.Words(example))] = !strings.HasPrefix(example, "#")
		}
	}
	description := joined(terms.Words(a.Target.Description))
	whole := suffixarray.New([]byte(joined(terms.Words(file.Text))))
	return func(query string) bool {
		words := terms.Words(query)
		phrase := joined(words)
		return probe.SlashWord(query) == "" && len(words) > 0 && (examples[phrase] ||
			len(words) >= 2 && strings.Contains(description, phrase) ||
			len(words) >= 5 && len(whole.Lookup([]byte(phrase), 1)) > 0)
	}
}

func (c *Cases) positive(one evalset.Case) bool {
	return one.Wants(c.Skill)
}

// sent leaves out the queries that call the skill by name, which are never run.
func (c *Cases) sent() evalset.Set {
	set := c.Set
	set.Cases = slices.DeleteFunc(slices.Clone(set.Cases), func(one evalset.Case) bool {
		return skillname.Same(probe.SlashWord(one.Query), c.Skill)
	})
	return set
}

// leastCases is how many positives, and how many negatives, must be measured.
const leastCases = 5

// Shortfall says why the cases are too few to pass however they turn out, or is empty.
func (c *Cases) Shortfall() string {
	sent := c.sent().Cases
	negatives := len(slices.DeleteFunc(slices.Clone(sent), c.positive))
	return shortfall(len(sent)-negatives, negatives)
}

func shortfall(positives, negatives int) string {
	if min(positives, negatives) >= leastCases {
		return ""
	}
	return fmt.Sprintf("the held-out test needs %d positives and %[1]d negatives, and has %d and %d", leastCases,
		positives, negatives)
}

// FloorRuns is how often each of the floor's two queries is run.
const FloorRuns = 2

// Floor picks one positive and one negative.
func (c *Cases) Floor(seed uint64) (evalset.Set, error) {
	set := c.sent().Sample(2, seed, c.positive)
	if len(set.Cases) < 2 || c.positive(set.Cases[0]) == c.positive(set.Cases[1]) {
		return set, fmt.Errorf("the floor needs a held-out positive and a held-out negative; add them to %s", c.Path)
	}
	return set, nil
}
