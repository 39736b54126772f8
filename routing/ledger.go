package routing

import (
	"iter"
	"slices"
)

// Ledger knows which runs a batch has and which it still needs. Each watched skill has one slot for each run of a
// unit, so a run counts once however often it was recorded.
type Ledger struct {
	batch      *Batch
	labels     *labelIndex
	neighbours map[CaseID][]*Case
	trials     map[Unit][]*Trial
	variants   []*Variant      // all but the base
	due        *bool           // what anyDue last found
	queue      *neighbourQueue // nil until the neighbours' runs are started

	// These are set only under ForGate.
	labelCounts map[labelKey]int
	doubted     map[skillIn]bool
}

// NewLedger starts from the trials that the batch already holds.
func NewLedger(b *Batch) *Ledger {
	l := &Ledger{
		batch:      b,
		labels:     b.labelIndex(),
		neighbours: map[CaseID][]*Case{},
		trials:     map[Unit][]*Trial{},
		variants:   b.measuredVariants(),
	}
	for _, c := range b.listNeighbourCases() {
		l.neighbours[c.ID] = append(l.neighbours[c.ID], c)
	}
	for _, trial := range b.Trials {
		l.trials[trial.Unit] = append(l.trials[trial.Unit], trial)
	}
	if b.Settings.Sampling == ForGate {
		l.prepareGate()
	}
	return l
}

// Record adds a new trial to the batch. It returns the units whose due runs may have changed.
func (l *Ledger) Record(trial *Trial) []Unit {
	trial.isNew = true
	l.batch.Trials = append(l.batch.Trials, trial)
	l.trials[trial.Unit] = append(l.trials[trial.Unit], trial)
	l.due = nil
	affected := l.affectedBy(trial.Unit)
	if l.queue != nil {
		l.queue.record(trial)
		affected = append(affected, l.admitNeighbourRuns()...)
	}
	return affected
}

// HasNewTrial reports whether this invocation has run the unit, so that its prompt is in the cache.
func (l *Ledger) HasNewTrial(unit Unit) bool {
	return slices.ContainsFunc(l.trials[unit], func(t *Trial) bool { return t.isNew })
}

// Units lists those that the targets need, with labels and variants interleaved so that a batch cut short has all.
func (l *Ledger) Units() []Unit {
	var positives, negatives []CaseID
	for _, id := range l.labels.order {
		if l.Positive(id) {
			positives = append(positives, id)
		} else {
			negatives = append(negatives, id)
		}
	}
	var units []Unit
	add := func(ids []CaseID, i int) {
		for _, variant := range l.variants {
			if i < len(ids) && !isEmpty(l.targetWatches(variant, ids[i])) {
				units = append(units, Unit{variant.Name, ids[i]})
			}
		}
	}
	for i := range max(len(positives), len(negatives)) {
		add(positives, i)
		add(negatives, i)
	}
	return units
}

func isEmpty(watches iter.Seq[Watch]) bool {
	for range watches {
		return false
	}
	return true
}

// Positive reports whether a case should trigger any target.
func (l *Ledger) Positive(id CaseID) bool {
	isTarget := func(name string) bool { return l.labels.isTarget[name] }
	expectsTarget := func(c *Case) bool { return slices.ContainsFunc(c.Wanted(), isTarget) }
	return slices.ContainsFunc(l.labels.entries[id], expectsTarget)
}

func (l *Ledger) targetWatches(variant *Variant, id CaseID) iter.Seq[Watch] {
	return func(yield func(Watch) bool) {
		for label := range l.labels.labels(id) {
			if label.Command != "" {
				return
			}
			if variant.Unlisted[label.Skill] == "" && !yield(label.Watch) {
				return
			}
		}
	}
}

// watches are the targets that a unit's runs observe. No target is measured under the base descriptions.
func (l *Ledger) watches(unit Unit) []Watch {
	if l.batch.isBase(unit.Variant) {
		return nil
	}
	return slices.Collect(l.targetWatches(l.batch.Variant(unit.Variant), unit.Case))
}

// Due lists the unit's unrecorded runs that are needed however those before them turn out.
func (l *Ledger) Due(unit Unit) []Job {
	runs := l.unrecorded(unit)
	if l.neighbours[unit.Case] != nil {
		runs = l.addNeighbourRuns(runs, unit)
	}
	var due []Job
	for _, run := range runs {
		if run.isCertain {
			due = append(due, run.Job)
		}
	}
	return due
}

// MostRuns counts the unrecorded runs that may yet be needed, of units that this ledger listed.
func (l *Ledger) MostRuns(units ...Unit) int {
	runs := 0
	for _, unit := range units {
		if len(l.trials[unit]) == 0 {
			runs += l.batch.Settings.RunsPerQuery // without looking at each of what may be a thousand skills
			continue
		}
		for _, run := range l.unrecorded(unit) {
			if run.isPossible || l.rulesCanChange() && len(run.Watched) > 0 && l.anyDue() {
				runs++
			}
		}
	}
	return runs
}

// openRun is one run of a unit, with how sure it is to be needed under the present rules.
type openRun struct {
	Job
	isPossible bool
	isCertain  bool
}

func (l *Ledger) unrecorded(unit Unit) []openRun {
	runs := make([]openRun, l.batch.Settings.RunsPerQuery)
	for i := range runs {
		runs[i].Job = Job{Unit: unit, Query: l.query(unit.Case), Run: i}
	}
	for _, watch := range l.watches(unit) {
		l.addWatch(runs, unit, watch)
	}
	return runs
}

// addWatch adds a skill to the runs that lack it. If its rule could change, that includes the runs that it does not
// need at present, so that none has to be made twice.
func (l *Ledger) addWatch(runs []openRun, unit Unit, watch Watch) {
	r := l.ruleFor(unit, watch)
	var seen tally
	open := 0
	isSettled := false
	maySettle := false
	for i, s := range l.slots(unit, watch) {
		isSettled = isSettled || r.settled(seen, 0)
		maySettle = maySettle || r.settled(seen, open)
		if isSettled && !l.rulesCanChange() {
			return
		}
		if s.final {
			seen.add(s.run)
			continue
		}
		run := &runs[i]
		run.Watched = append(run.Watched, watch.Skill)
		if watch.Positive {
			run.Positives = append(run.Positives, watch.Skill)
		}
		run.isPossible = run.isPossible || !isSettled
		run.isCertain = run.isCertain || !maySettle
		open++
	}
}

func (l *Ledger) query(id CaseID) string {
	if entries := l.labels.entries[id]; entries != nil {
		return entries[0].Query
	}
	return l.neighbours[id][0].Query
}

// slot is what one run of a unit shows of one skill.
type slot struct {
	run    Run
	filled bool
	// final is false for a run to make, or to make again.
	final bool
}

// slots gives, for each run, the first trial that is a whole observation of the skill, else the last that is less.
func (l *Ledger) slots(unit Unit, watch Watch) []slot {
	return l.fillSlots(unit, watch, l.batch.Settings.RunsPerQuery)
}

// fillSlots is slots for the first runCount runs. A variant that the batch does not have yet has only empty slots.
func (l *Ledger) fillSlots(unit Unit, watch Watch, runCount int) []slot {
	slots := make([]slot, runCount)
	variant := l.batch.Variant(unit.Variant)
	if variant == nil {
		return slots
	}
	conditions := &variant.Conditions
	for _, trial := range l.trials[unit] {
		if trial.Run >= len(slots) || slots[trial.Run].final || !slices.Contains(trial.Watched, watch.Skill) {
			continue
		}
		run := conditions.runOf(trial, watch)
		whole := run.Error == nil && !stoppedTooSoon(trial, watch, run)
		if !conditions.outdated(run) {
			slots[trial.Run] = slot{run: run, filled: true, final: whole || trial.isNew}
		}
	}
	return slots
}

// runsUnder gives the runs that count for a skill under a stopping rule, by run index, and how many more are needed.
func (l *Ledger) runsUnder(r rule, unit Unit, watch Watch) (runs []Run, missing int) {
	var seen tally
	runs = make([]Run, 0, l.batch.Settings.RunsPerQuery)
	for _, s := range l.slots(unit, watch) {
		// An adaptive batch plans a run only once it is sure to need it.
		if r.settled(seen, 0) || r.Sampling != Fixed && r.settled(seen, missing) {
			break
		}
		if !s.filled {
			missing++
			continue
		}
		seen.add(s.run)
		runs = append(runs, s.run)
	}
	return runs, missing
}

// Conditions are those under which a unit runs.
func (l *Ledger) Conditions(unit Unit) *Conditions { return &l.batch.Variant(unit.Variant).Conditions }
