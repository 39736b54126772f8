package routing

import "slices"

// This file chooses the rule for each query. Under some samplings that depends on the runs of other queries.

// Adversarial is the class of the cases that a gate always runs in full.
const Adversarial = "adversarial"

// gateRuns is how many runs of each label must agree before a gate can do with less than all. With fewer, a skill
// that is somewhat under the minimum would pass too often.
const gateRuns = 20

// skillIn is a skill under one variant.
type skillIn struct{ variant, skill string }

// ruleFor gives the rule for a watch, as far as the trials so far decide it.
// Further trials can only turn it into the rule that makes every run.
func (l *Ledger) ruleFor(unit Unit, watch Watch) rule {
	r := l.firstRule(unit, watch)
	if l.doubted[skillIn{unit.Variant, watch.Skill}] || l.wrongInAnotherVariant(unit, watch) {
		return rule{Settings: r.Settings}
	}
	return r
}

// firstRule is the rule while nothing is known of other queries and variants.
func (l *Ledger) firstRule(unit Unit, watch Watch) rule {
	r := rule{Settings: l.batch.Settings, positive: watch.Positive}
	isAdversarial := func(c *Case) bool { return c.Class == Adversarial }
	switch {
	case r.Sampling == Fixed:
		r.decided = r.StopEarly
	case r.Sampling != ForGate:
		r.agreeing = firstRuns
		r.decided = len(l.variants) == 1
	case !slices.ContainsFunc(l.labels.entries[unit.Case], isAdversarial):
		r.agreeing = l.agreeingForGate(watch)
	}
	return r
}

func (l *Ledger) agreeingForGate(watch Watch) int {
	most := l.batch.Settings.RunsPerQuery
	queries := l.labelCounts[labelKey{watch.Skill, watch.Positive}]
	if queries <= 1 {
		return most
	}
	return max(firstRuns, min((gateRuns+queries-1)/queries, most-1))
}

type labelKey struct {
	skill    string
	positive bool
}

// prepareGate counts each target's labels, and finds the skills that earlier trials put in doubt.
func (l *Ledger) prepareGate() {
	l.labelCounts = map[labelKey]int{}
	l.doubted = map[skillIn]bool{}
	for _, id := range l.labels.order {
		for watch := range l.targetWatches(&Variant{}, id) {
			l.labelCounts[labelKey{watch.Skill, watch.Positive}]++
		}
	}
	for unit := range l.trials {
		l.noteDoubts(unit)
	}
}

// noteDoubts marks the gated skills of which a run of the unit disagrees with its label. It reports whether any is new.
func (l *Ledger) noteDoubts(unit Unit) (found bool) {
	if l.batch.Settings.Sampling != ForGate || l.batch.Variant(unit.Variant) == nil {
		return false
	}
	for _, watch := range l.watches(unit) {
		key := skillIn{unit.Variant, watch.Skill}
		if !l.doubted[key] && l.disagrees(unit, watch, l.firstRule(unit, watch)) {
			l.doubted[key] = true
			found = true
		}
	}
	return found
}

// disagrees reports whether a run that is sure to count under a rule went against the label.
func (l *Ledger) disagrees(unit Unit, watch Watch, r rule) bool {
	var seen tally
	open := 0
	for _, s := range l.slots(unit, watch) {
		if r.settled(seen, open) {
			return false
		}
		if s.final {
			seen.add(s.run)
		} else {
			open++
		}
		if seen.wrong(watch.Positive) > 0 {
			return true
		}
	}
	return false
}

func (l *Ledger) wrongInAnotherVariant(unit Unit, watch Watch) bool {
	if l.batch.Settings.Sampling == Fixed {
		return false
	}
	first := rule{Settings: l.batch.Settings, positive: watch.Positive, agreeing: firstRuns}
	return slices.ContainsFunc(l.variants, func(other *Variant) bool {
		return other.Name != unit.Variant && l.disagrees(Unit{other.Name, unit.Case}, watch, first)
	})
}

// rulesCanChange reports whether a trial can make runs of other units due.
func (l *Ledger) rulesCanChange() bool {
	sampling := l.batch.Settings.Sampling
	return sampling == ForGate || sampling == Adaptive && len(l.variants) > 1
}

// affectedBy lists the units whose due runs may have changed with a new trial of a unit.
func (l *Ledger) affectedBy(unit Unit) []Unit {
	affected := []Unit{unit}
	if l.noteDoubts(unit) {
		affected = append(affected, l.Units()...)
	}
	for _, variant := range l.variants {
		if l.rulesCanChange() && variant.Name != unit.Variant {
			affected = append(affected, Unit{variant.Name, unit.Case})
		}
	}
	return affected
}

// anyDue reports whether the targets still need a run.
func (l *Ledger) anyDue() bool {
	if l.due == nil {
		l.due = new(slices.ContainsFunc(l.Units(), func(unit Unit) bool { return len(l.Due(unit)) > 0 }))
	}
	return *l.due
}
