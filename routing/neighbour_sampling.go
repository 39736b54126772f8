package routing

import (
	"math"
	"slices"
)

// This file is the stopping rule and the significance test for one neighbour query. With N as RunsPerQuery:
//
//  1. The query is run once. If no changed skill triggers, that is all.
//  2. Otherwise it gets N runs, and 2N if the change wins most of those but not all.
//  3. If it still wins most runs, the query gets N runs under the base descriptions, and 2N if it passes
//     there but the difference is not yet significant.
//
// The change wins a run if any changed skill triggers and the neighbour does not.

// misroutingAlpha is the one-sided level of Fisher's exact test for one query. It is low because a batch tests over a
// hundred queries, and some of them have a trigger rate near 0.5 under both descriptions.
const misroutingAlpha = 0.01

// neighbourSample summarises the first runs of one neighbour query under one variant.
type neighbourSample struct {
	unit       Unit
	runs       []Run // errored ones included
	validCount int
	passCount  int
	winCount   int
	// winningSkills are the changed skills that triggered in those runs.
	winningSkills []string
	// hasChangedTrigger is set if a changed skill triggered, even in a run in which the neighbour did too.
	hasChangedTrigger bool
	// gaps are the runs that the stopping rule requires and that have no valid trial.
	gaps []sampleGap
}

type sampleGap struct {
	runIndex int
	// hasTrial is set for an errored run, and isFinal if that was made by this invocation.
	hasTrial, isFinal bool
}

func (l *Ledger) sampleNeighbour(variantName string, c *Case, runCount int) neighbourSample {
	sample := neighbourSample{unit: Unit{variantName, c.ID}}
	for runIndex, slot := range l.fillSlots(sample.unit, c.watch(c.Expected), runCount) {
		if slot.filled {
			sample.runs = append(sample.runs, slot.run)
		}
		if !slot.filled || slot.run.Error != nil {
			sample.gaps = append(sample.gaps, sampleGap{runIndex, slot.filled, slot.final})
			continue
		}
		sample.validCount++
		if slot.run.counts() {
			sample.passCount++
		}
		triggered := slices.DeleteFunc(picked(slot.run.Calls, l.batch.Conditions().Kind), func(name string) bool {
			isAllowed := slices.Contains(c.Wanted(), name) || slices.Contains(c.AlsoOK, name)
			return isAllowed || !slices.Contains(l.batch.Neighbours.Changed, name)
		})
		sample.hasChangedTrigger = sample.hasChangedTrigger || len(triggered) > 0
		if len(triggered) > 0 && !slot.run.counts() {
			sample.winCount++
			sample.winningSkills = appendNew(sample.winningSkills, triggered...)
		}
	}
	return sample
}

// canHaveMajority reports whether the change wins most runs if it wins all the gaps.
func (s *neighbourSample) canHaveMajority() bool {
	return 2*(s.winCount+len(s.gaps)) > s.validCount+len(s.gaps)
}

// listPendingRuns returns the gaps that this invocation can still fill.
func (s *neighbourSample) listPendingRuns() []runKey {
	var pending []runKey
	for _, gap := range s.gaps {
		if !gap.isFinal {
			pending = append(pending, runKey{s.unit, gap.runIndex})
		}
	}
	return pending
}

// neighbourOutcome is what the trials so far show about one neighbour query.
type neighbourOutcome struct {
	head, base neighbourSample
	// isSuspected is set while a changed skill has triggered and the change wins, or may yet win, most runs.
	isSuspected bool
	// hasMajority is set once the head sample is complete, if the change wins most of its runs.
	hasMajority bool
	// passesAtBase is nil until the base sample is complete.
	passesAtBase *bool
	// isProven is set if the query passes at the base, and the change wins significantly more runs now.
	isProven bool
}

func (o *neighbourOutcome) isComplete() bool { return len(o.head.gaps)+len(o.base.gaps) == 0 }

func (l *Ledger) evaluateNeighbour(c *Case) neighbourOutcome {
	headName := l.batch.Variants[0].Name
	runCount := l.batch.Settings.RunsPerQuery
	o := neighbourOutcome{head: l.sampleNeighbour(headName, c, runCount)}
	if !o.head.hasChangedTrigger {
		o.head.gaps = slices.DeleteFunc(o.head.gaps, func(gap sampleGap) bool { return gap.runIndex > 0 })
		return o
	}
	if len(o.head.gaps) == 0 && o.head.canHaveMajority() && o.head.winCount < runCount {
		o.head = l.sampleNeighbour(headName, c, 2*runCount)
	}
	o.isSuspected = o.head.canHaveMajority()
	if !o.isSuspected {
		o.head.gaps = nil
	} else if len(o.head.gaps) == 0 {
		o.hasMajority = true
		l.compareWithBase(c, &o)
	}
	return o
}

func (l *Ledger) compareWithBase(c *Case, o *neighbourOutcome) {
	baseName := l.batch.Neighbours.Base
	if base := l.batch.Variant(baseName); base != nil && base.Unlisted[c.Expected] != "" {
		o.passesAtBase = new(false)
		return
	}
	settings := l.batch.Settings
	for _, runCount := range []int{settings.RunsPerQuery, 2 * settings.RunsPerQuery} {
		o.base = l.sampleNeighbour(baseName, c, runCount)
		if !settings.triggers(o.base.passCount+len(o.base.gaps), runCount) {
			o.base.gaps = nil
			o.passesAtBase = new(false)
			return
		}
		if len(o.base.gaps) > 0 {
			return
		}
		o.isProven = isSignificantIncrease(o.base.winCount, o.base.validCount, o.head.winCount, o.head.validCount)
		if o.isProven {
			break
		}
	}
	o.passesAtBase = new(true)
}

// isSignificantIncrease applies Fisher's exact test to the wins at the base and now. A change from no run to every run
// is always accepted, since with fewer than five runs a side no result could reach misroutingAlpha.
func isSignificantIncrease(baseWins, baseRuns, headWins, headRuns int) bool {
	if baseWins == 0 && headWins == headRuns {
		return true
	}
	counts := stratum{
		firesA: float64(baseWins), runsA: float64(baseRuns), firesB: float64(headWins), runsB: float64(headRuns),
	}
	pValue := 0.0
	for wins, probability := range counts.deals {
		if int(math.Round(wins)) >= headWins {
			pValue += probability
		}
	}
	return pValue <= misroutingAlpha
}
