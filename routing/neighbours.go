package routing

import (
	"fmt"
	"slices"
)

// Neighbours are positives of other skills, which are run to detect a changed skill that now triggers on them. Those
// that the batch's Requirements list must be run. The others are run as far as the cap allows.
type Neighbours struct {
	// Changed are the skills whose description changed, appeared or was removed.
	Changed []string `json:"changed"`
	// Cases are in the order in which they are run. Each has its neighbour as Expected.
	Cases []Case `json:"cases"`
	// NotTried counts the other skills that have no entry in Cases.
	NotTried int `json:"not_tried"`
	// Base names the variant with the base descriptions. The batch has that variant only once it is needed.
	// It is empty in a tuning, where the present description is the base.
	Base string `json:"base"`
}

// NeighbourSearch records that one shard finished its neighbour runs. Without this record, a query that has no trial
// may have been lost rather than left out by the cap.
type NeighbourSearch struct {
	Shard int `json:"shard"` // 1-based; 1 for a batch without shards
	// Cases are those that were run, required or not. Each is a requirement from then on.
	Cases []CaseID `json:"cases"`
}

// NeighbourRequirement is the requirement that a neighbour's positive is run and is not misrouted.
func (c *Case) NeighbourRequirement() Requirement {
	return Requirement{Kind: NeighbourQueryRequirement, Name: fmt.Sprintf("%.80q of %s (%s)", c.Query, c.Expected, c.ID)}
}

func (b *Batch) isBase(variant string) bool {
	return b.Neighbours != nil && b.Neighbours.Base != "" && b.Neighbours.Base == variant
}

// measuredVariants are all but the base.
func (b *Batch) measuredVariants() []*Variant {
	variants := make([]*Variant, 0, len(b.Variants))
	for i := range b.Variants {
		if !b.isBase(b.Variants[i].Name) {
			variants = append(variants, &b.Variants[i])
		}
	}
	return variants
}

// listNeighbourCases returns the neighbours' cases that can be sent.
func (b *Batch) listNeighbourCases() []*Case {
	if b.Neighbours == nil {
		return nil
	}
	var cases []*Case
	for i := range b.Neighbours.Cases {
		c := &b.Neighbours.Cases[i]
		if c.Command == "" && b.Variants[0].Unlisted[c.Expected] == "" {
			cases = append(cases, c)
		}
	}
	return cases
}

// ListRequiredNeighbourCases returns the neighbours' cases that the plan requires.
func (b *Batch) ListRequiredNeighbourCases() []*Case {
	isRequired := map[Requirement]bool{}
	for _, requirement := range b.Requirements {
		isRequired[requirement] = true
	}
	return slices.DeleteFunc(b.listNeighbourCases(), func(c *Case) bool { return !isRequired[c.NeighbourRequirement()] })
}

// partitionNeighbourCases separates the cases that need evidence from the optional ones. A case needs evidence if the
// plan requires it, a finished search lists it, or it has a trial.
func (l *Ledger) partitionNeighbourCases() (required, optional []*Case) {
	b := l.batch
	isPlanned := map[*Case]bool{}
	for _, c := range b.ListRequiredNeighbourCases() {
		isPlanned[c] = true
	}
	wasRun := map[CaseID]bool{}
	for _, search := range b.NeighbourSearches {
		for _, id := range search.Cases {
			wasRun[id] = true
		}
	}
	for _, c := range b.listNeighbourCases() {
		if isPlanned[c] || wasRun[c.ID] || l.hasNeighbourTrial(c) {
			required = append(required, c)
		} else {
			optional = append(optional, c)
		}
	}
	return required, optional
}

func (l *Ledger) hasNeighbourTrial(c *Case) bool {
	observesNeighbour := func(t *Trial) bool { return slices.Contains(t.Watched, c.Expected) }
	return slices.ContainsFunc(l.trials[Unit{l.batch.Variants[0].Name, c.ID}], observesNeighbour)
}

// FinishNeighbourSearch returns the record of the neighbour queries that have been run.
func (l *Ledger) FinishNeighbourSearch() NeighbourSearch {
	search := NeighbourSearch{Shard: l.batch.Shards.listPresent()[0], Cases: []CaseID{}}
	for _, c := range l.batch.listNeighbourCases() {
		if l.hasNeighbourTrial(c) {
			search.Cases = append(search.Cases, c.ID)
		}
	}
	return search
}
