package routing

import "slices"

// maxConcurrentFirstRuns bounds the optional queries that are admitted and have no result yet.
const maxConcurrentFirstRuns = 128

// neighbourQueue admits neighbour runs so that they never exceed a budget. An optional query is admitted only while
// enough of the budget is left to confirm it.
type neighbourQueue struct {
	variantName string
	// remainingRuns is the budget less the runs recorded so far. optionalOffset is added to it for optional queries.
	remainingRuns  int
	optionalOffset int
	// admitted are the runs that are due and not yet recorded.
	admitted map[runKey]bool
	// reservedBaseRuns holds part of the budget for each suspected query.
	reservedBaseRuns map[*Case]int
	active           []*Case
	optional         []*Case
}

// countConfirmationRuns is what a query needs after its first run if it is misrouted in every run.
func (s Settings) countConfirmationRuns() int { return 2*s.RunsPerQuery - 1 }

// countMaxNeighbourRuns is the most that one neighbour query can need under both variants.
func (s Settings) countMaxNeighbourRuns() int { return 4 * s.RunsPerQuery }

// StartNeighbourRuns makes the neighbours' runs due, and returns their units. At most runBudget runs become due,
// including those reserved for StartBaseRuns. Optional queries must also fit into optionalBudget.
func (l *Ledger) StartNeighbourRuns(runBudget, optionalBudget int) []Unit {
	required, optional := l.partitionNeighbourCases()
	queue := l.startQueue(l.batch.Variants[0].Name, runBudget, required)
	queue.optional = optional
	queue.optionalOffset = optionalBudget - runBudget
	for _, c := range required { // each has its first run before any has a second
		outcome := l.evaluateNeighbour(c)
		if !outcome.head.hasChangedTrigger && queue.countFreeRuns() > 0 {
			queue.admit(outcome.head.listPendingRuns())
		}
	}
	l.admitNeighbourRuns()
	return listUnits(queue.variantName, slices.Concat(required, optional))
}

// StartBaseRuns makes at most runBudget runs under the base descriptions due. It returns their units, or nil if no run
// is both needed and within the budget.
func (l *Ledger) StartBaseRuns(runBudget int) []Unit {
	required, _ := l.partitionNeighbourCases()
	queue := l.startQueue(l.batch.Neighbours.Base, runBudget, required)
	if len(l.admitNeighbourRuns()) == 0 {
		return nil
	}
	return listUnits(queue.variantName, queue.active)
}

func (l *Ledger) startQueue(variantName string, runBudget int, active []*Case) *neighbourQueue {
	l.queue = &neighbourQueue{
		variantName:      variantName,
		remainingRuns:    runBudget,
		admitted:         map[runKey]bool{},
		reservedBaseRuns: map[*Case]int{},
		active:           active,
	}
	return l.queue
}

func listUnits(variantName string, cases []*Case) []Unit {
	var units []Unit
	isListed := map[CaseID]bool{}
	for _, c := range cases {
		if !isListed[c.ID] {
			units = append(units, Unit{variantName, c.ID})
		}
		isListed[c.ID] = true
	}
	return units
}

func (q *neighbourQueue) countFreeRuns() int {
	freeRuns := q.remainingRuns - len(q.admitted)
	for _, reservedRuns := range q.reservedBaseRuns {
		freeRuns -= reservedRuns
	}
	return freeRuns
}

func (q *neighbourQueue) admit(runs []runKey) {
	for _, run := range runs {
		q.admitted[run] = true
	}
}

func (q *neighbourQueue) record(trial *Trial) {
	q.remainingRuns--
	delete(q.admitted, runKey{trial.Unit, trial.Run})
}

// admitNeighbourRuns admits the runs that the active queries need, then optional queries. It returns the units that
// have new runs due.
func (l *Ledger) admitNeighbourRuns() []Unit {
	q := l.queue
	var units []Unit
	var stillActive []*Case
	for _, c := range q.active {
		pending, reservedRuns := l.planNextRuns(c, q.variantName)
		if len(pending) > 0 {
			stillActive = append(stillActive, c)
		}
		pending = slices.DeleteFunc(pending, func(run runKey) bool { return q.admitted[run] })
		if len(pending)+reservedRuns-q.reservedBaseRuns[c] > q.countFreeRuns() {
			continue
		}
		q.admit(pending)
		q.reservedBaseRuns[c] = reservedRuns
		if reservedRuns == 0 {
			delete(q.reservedBaseRuns, c)
		}
		if len(pending) > 0 {
			units = append(units, pending[0].unit)
		}
	}
	q.active = stillActive
	for len(q.optional) > 0 && l.canAdmitOptionalQuery() {
		c := q.optional[0]
		q.optional = q.optional[1:]
		pending, _ := l.planNextRuns(c, q.variantName)
		q.admit(pending)
		q.active = append(q.active, c)
		units = append(units, Unit{q.variantName, c.ID})
	}
	return units
}

// canAdmitOptionalQuery requires the worst case of the new query to fit, and RunsPerQuery more runs for each query that
// has no final result yet. Several of those may need confirmation, but rarely most of them.
func (l *Ledger) canAdmitOptionalQuery() bool {
	q := l.queue
	settings := l.batch.Settings
	freeRuns := q.countFreeRuns()
	neededRuns := settings.countMaxNeighbourRuns() + settings.RunsPerQuery*len(q.active)
	return freeRuns > 0 && freeRuns+q.optionalOffset >= neededRuns && len(q.active) < maxConcurrentFirstRuns
}

// planNextRuns returns a query's pending runs under one variant, and the number of runs to reserve for the base.
func (l *Ledger) planNextRuns(c *Case, variantName string) (pending []runKey, reservedBaseRuns int) {
	outcome := l.evaluateNeighbour(c)
	if l.batch.isBase(variantName) {
		return outcome.base.listPendingRuns(), 0
	}
	if outcome.isSuspected && outcome.passesAtBase == nil {
		// A query that needed twice the runs now is likely to need twice the runs at the base.
		base := l.sampleNeighbour(l.batch.Neighbours.Base, c, outcome.head.validCount+len(outcome.head.gaps))
		reservedBaseRuns = max(len(base.listPendingRuns()), len(outcome.base.listPendingRuns()))
	}
	return outcome.head.listPendingRuns(), reservedBaseRuns
}

// addNeighbourRuns makes the admitted runs of a unit certain, and has every run of it observe the neighbours too.
func (l *Ledger) addNeighbourRuns(runs []openRun, unit Unit) []openRun {
	for runIndex := len(runs); runIndex < 2*l.batch.Settings.RunsPerQuery; runIndex++ {
		runs = append(runs, openRun{Job: Job{Unit: unit, Query: l.query(unit.Case), Run: runIndex}})
	}
	for i := range runs {
		run := &runs[i]
		for _, c := range l.neighbours[unit.Case] {
			run.Watched = appendNew(run.Watched, c.Expected)
			run.Positives = appendNew(run.Positives, c.Expected)
		}
		run.isCertain = run.isCertain || l.queue != nil && l.queue.admitted[runKey{unit, i}]
	}
	return runs
}

// NeighbourPlan counts what the neighbours add to the runs of a batch's targets.
type NeighbourPlan struct {
	// RequiredQueries and OptionalQueries count those that no target's run covers and that still need a run.
	RequiredQueries, OptionalQueries int
	// RequiredRuns are the pending runs of the required queries, and the runs that confirm one misrouted query.
	RequiredRuns int
	// MaxRuns is the number if every query needed the most.
	MaxRuns int
}

// PlanNeighbourRuns counts the runs that StartNeighbourRuns and StartBaseRuns may make due. optionalBudget is at least
// the one that StartNeighbourRuns will be given.
func (l *Ledger) PlanNeighbourRuns(optionalBudget int) NeighbourPlan {
	settings := l.batch.Settings
	variant := &l.batch.Variants[0]
	var plan NeighbourPlan
	hasFirstRun := false
	required, optional := l.partitionNeighbourCases()
	for i, c := range slices.Concat(required, optional) {
		pending, reservedRuns := l.planNextRuns(c, variant.Name)
		isFirstRun := reservedRuns == 0
		isCovered := !isEmpty(l.targetWatches(variant, c.ID)) && len(l.trials[Unit{variant.Name, c.ID}]) == 0
		switch {
		case len(pending)+reservedRuns == 0:
			continue
		case isCovered:
			hasFirstRun = true
		case i < len(required):
			plan.RequiredQueries++
			plan.RequiredRuns += len(pending) + reservedRuns
			hasFirstRun = hasFirstRun || isFirstRun
		case optionalBudget >= settings.countMaxNeighbourRuns():
			plan.OptionalQueries++
		default:
			continue
		}
		plan.MaxRuns += settings.countMaxNeighbourRuns()
	}
	if hasFirstRun {
		plan.RequiredRuns += settings.countConfirmationRuns()
	}
	return plan
}
