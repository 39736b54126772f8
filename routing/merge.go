package routing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ResumableAs checks that next measures what b did, so that it can take over b's trials.
func (b *Batch) ResumableAs(next *Batch) error {
	if !b.Shards.Equal(next.Shards) {
		return errors.New("it is of another --shard")
	}
	if b.HeldOut != next.HeldOut {
		return errors.New("only one of the two is a tuning, or they hold out different splits")
	}
	if b.Neighbours != nil && next.Neighbours == nil { // the new plan would drop the neighbours' requirements
		return errors.New("it checks the neighbours of a changed description, and this batch does not; pass the same --base")
	}
	if !sameVariants(b, next) {
		return errors.New("it has other variants")
	}
	return conflict(Differences(b, next), func(d Difference) bool { return d.AllowsResume })
}

// TakeOver gives the batch the trials of an earlier one that it resumes, and the variants that they ran under.
func (b *Batch) TakeOver(earlier *Batch) {
	b.Trials = slices.Clone(earlier.Trials)
	b.Resumed = len(b.Trials)
	for i := range earlier.Variants {
		was := &earlier.Variants[i]
		if now := b.Variant(was.Name); now != nil {
			now.Conditions.CLIVersion = joinVersions(was, now)
		} else if b.isBase(was.Name) {
			b.Variants = append(b.Variants, *was)
		}
	}
}

const versionSeparator = ", "

func joinVersions(a, b *Variant) string {
	versions := strings.Split(a.Conditions.CLIVersion, versionSeparator)
	versions = appendNew(versions, strings.Split(b.Conditions.CLIVersion, versionSeparator)...)
	return strings.Join(slices.DeleteFunc(versions, func(v string) bool { return v == "" }), versionSeparator)
}

func conflict(all []Difference, allowed func(Difference) bool) error {
	const shown = 10
	var lines []string
	for _, d := range all {
		if !allowed(d) {
			lines = append(lines, "  "+d.String())
		}
	}
	if len(lines) == 0 {
		return nil
	}
	if len(lines) > shown {
		lines = append(lines[:shown], fmt.Sprintf("  and %d more", len(lines)-shown))
	}
	return errors.New("the conditions differ:\n" + strings.Join(lines, "\n"))
}

// Merge adds another shard, or another journal of the same measurement. A trial counts once.
func (b *Batch) Merge(other *Batch) error {
	if err := b.checkMerge(other); err != nil {
		return err
	}
	b.Sweep = b.Sweep || other.Sweep
	b.Shards.Present = append(b.Shards.Present, other.Shards.Present...)
	b.Warnings = appendNew(b.Warnings, other.Warnings...)
	b.Journals = appendNew(b.Journals, other.Journals...)
	for i := range other.Variants {
		theirs := &other.Variants[i]
		if ours := b.Variant(theirs.Name); ours != nil {
			ours.Conditions.CLIVersion = joinVersions(ours, theirs)
		} else {
			b.Variants = append(b.Variants, *theirs)
		}
	}
	b.Cases = mergeCases(b.Cases, other.Cases)
	if b.Neighbours != nil {
		b.Neighbours.Cases = mergeCases(b.Neighbours.Cases, other.Neighbours.Cases)
		b.Neighbours.NotTried = min(b.Neighbours.NotTried, other.Neighbours.NotTried)
	}
	b.NeighbourSearches = append(b.NeighbourSearches, other.NeighbourSearches...)
	b.Requirements = mergeRequirements(b.Requirements, other.Requirements)
	b.mergeTrials(other.Trials)
	if b.Stopped == "" {
		b.Stopped = other.Stopped
	}
	if b.Stopped != "" && !b.NeedsRuns() {
		b.Stopped = "" // another journal made up for the stop
	}
	return nil
}

func (b *Batch) checkMerge(other *Batch) error {
	sameName := func(x, y Target) bool { return x.Name == y.Name }
	if err := conflict(Differences(b, other), func(d Difference) bool { return d.AllowsMerge }); err != nil {
		return err
	}
	switch {
	case b.Shards.Count != other.Shards.Count:
		return fmt.Errorf("one is of a batch in %d parts, the other of one in %d",
			max(b.Shards.Count, 1), max(other.Shards.Count, 1))
	case !slices.EqualFunc(b.Targets, other.Targets, sameName):
		return errors.New("they measure different skills")
	case !sameVariants(b, other) || b.HeldOut != other.HeldOut:
		return errors.New("they have different variants")
	case (b.Neighbours == nil) != (other.Neighbours == nil),
		b.Neighbours != nil && b.Neighbours.Base != other.Neighbours.Base:
		return errors.New("the journals have different --base values")
	}
	return nil
}

func sameVariants(a, b *Batch) bool {
	sameName := func(x, y *Variant) bool { return x.Name == y.Name }
	return slices.EqualFunc(a.measuredVariants(), b.measuredVariants(), sameName)
}

func mergeCases(a, b []Case) []Case {
	cases := slices.Concat(a, b)
	slices.SortStableFunc(cases, func(x, y Case) int {
		return cmp.Or(x.Position-y.Position, cmp.Compare(x.ID, y.ID))
	})
	return slices.CompactFunc(cases, func(x, y Case) bool { return x.Position == y.Position && x.ID == y.ID })
}

func (b *Batch) mergeTrials(trials []*Trial) {
	known := make(map[string]bool, len(b.Trials))
	filled := make(map[runKey]bool, len(b.Trials))
	for _, trial := range b.Trials {
		known[trial.ID] = true
		if trial.Error == nil {
			filled[runKey{trial.Unit, trial.Run}] = true
		}
	}
	for _, trial := range trials {
		if known[trial.ID] {
			continue
		}
		if filled[runKey{trial.Unit, trial.Run}] {
			b.Warnings = appendNew(b.Warnings, "some runs were made twice; the journal named first supplies them")
		}
		b.Trials = append(b.Trials, trial)
	}
}

// NeedsRuns reports whether the targets lack any run.
func (b *Batch) NeedsRuns() bool {
	if b.HeldOut != "" {
		return b.NextStage() != nil
	}
	return NewLedger(b).anyDue()
}
