package routing

// Past is what earlier trials say of the cost of later ones.
type Past struct {
	byCase map[CaseID]*pastCase
	all    pastCase
	// costUnrecorded is set if some trial has no cost.
	costUnrecorded bool
}

type pastCase struct {
	firstUSD  average // of a first run, which writes the prompt to the cache
	repeatUSD average
	seconds   average
	wrong     average // 1 for a query that was wrong in one of its first runs
}

type average struct{ sum, count float64 }

func (a *average) add(value float64) {
	a.sum += value
	a.count++
}

func (a average) or(otherwise float64) float64 {
	if a.count == 0 {
		return otherwise
	}
	return a.sum / a.count
}

// Learn takes in the trials of one variant of an earlier batch.
func (p *Past) Learn(b *Batch, variant *Variant) {
	if p.byCase == nil {
		p.byCase = map[CaseID]*pastCase{}
	}
	for _, trial := range b.Trials {
		if trial.Variant != variant.Name || trial.Error != nil {
			continue
		}
		if p.byCase[trial.Case] == nil {
			p.byCase[trial.Case] = &pastCase{}
		}
		p.costUnrecorded = p.costUnrecorded || trial.Cost.Unrecorded
		wrong := 0.0
		for watch := range trial.Watches {
			if (trial.FiredAt(variant.Conditions.Kind, watch.Skill) > 0) != watch.Positive {
				wrong = 1
			}
		}
		for _, known := range []*pastCase{p.byCase[trial.Case], &p.all} {
			known.seconds.add(trial.Seconds)
			if trial.Run == 0 {
				known.firstUSD.add(trial.Cost.USD)
			} else {
				known.repeatUSD.add(trial.Cost.USD)
			}
			if trial.Run < firstRuns {
				known.wrong.add(wrong)
			}
		}
	}
}

// Forecast is what some runs will likely take.
type Forecast struct {
	Runs    float64
	Cost    Cost
	Seconds float64 // of all the runs, one after another
	Longest float64 // of one run
}

// Forecast adds to f the likely runs of some units. A query that has run before is taken to go as it did, and any other
// as the average one. It reports false if there is no past for one of the units.
func (l *Ledger) Forecast(f *Forecast, units []Unit, pasts map[string]*Past) bool {
	allRight := 1.0 // the chance that no query's first runs are wrong
	for _, unit := range units {
		past := pasts[unit.Variant]
		if past == nil || past.all.seconds.count == 0 {
			return false
		}
		allRight *= 1 - past.of(unit.Case).wrong.or(0)
	}
	settings := l.batch.Settings
	for _, unit := range units {
		past := pasts[unit.Variant]
		known := past.of(unit.Case)
		inDoubt := known.wrong.or(0)
		whenInDoubt := float64(settings.RunsPerQuery)
		switch {
		case settings.Sampling == ForGate:
			inDoubt = 1 - allRight
		case settings.StopEarly, settings.Sampling == Adaptive && len(l.variants) == 1:
			whenInDoubt = float64(settings.RunsPerQuery/2 + 1)
		}
		certain := float64(settings.certainRuns())
		runs := certain + inDoubt*max(0, whenInDoubt-certain) - float64(len(l.trials[unit]))
		runs = min(max(runs, float64(len(l.Due(unit)))), float64(l.MostRuns(unit)))
		first := known.firstUSD.or(past.all.firstUSD.or(0))
		f.Runs += runs
		repeat := known.repeatUSD.or(past.all.repeatUSD.or(first))
		f.Cost = f.Cost.Plus(Cost{min(runs, 1)*first + max(runs-1, 0)*repeat, past.costUnrecorded})
		f.Seconds += runs * known.seconds.or(0)
		f.Longest = max(f.Longest, min(runs, 1)*known.seconds.or(0))
	}
	return true
}

// ForecastNeighbours adds to f the first runs of the neighbours, as far as they are likely to fit under runLimit.
func (l *Ledger) ForecastNeighbours(f *Forecast, runLimit int, past *Past) {
	plan := l.PlanNeighbourRuns(runLimit)
	freeRuns := float64(runLimit-l.batch.Settings.countMaxNeighbourRuns()-plan.RequiredQueries) - f.Runs
	runs := float64(plan.RequiredQueries) + max(0, min(float64(plan.OptionalQueries), freeRuns))
	f.Runs += runs
	f.Cost = f.Cost.Plus(Cost{runs * past.all.firstUSD.or(0), past.costUnrecorded})
	f.Seconds += runs * past.all.seconds.or(0)
}

func (p *Past) of(id CaseID) *pastCase {
	if known := p.byCase[id]; known != nil {
		return known
	}
	return &p.all
}
