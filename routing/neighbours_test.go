package routing

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

const baseVariantName = "base"

// neighbourSimulation is a change of the skill "s" in a collection. It has the true rates of each neighbour query.
type neighbourSimulation struct {
	*model
	batch *Batch
	// changedRates are those of "s", by unit. neighbourRates apply to the runs in which "s" does not trigger.
	changedRates   map[Unit]float64
	neighbourRates map[CaseID]float64
	expectedSkills map[CaseID]string
}

// newNeighbourSimulation draws a harmless edit: every rate is the same before and after it. "s" has a 10 + 10 eval
// set. It triggers on another skill's positive as it does on one of its own negatives.
func newNeighbourSimulation(rng *rand.Rand, own, others population, skillCount int) *neighbourSimulation {
	m, b := newModel(rng, own, 10, 1)
	b.Sweep = true
	b.Settings.Sampling = ForGate
	b.Neighbours = &Neighbours{Changed: []string{"s"}, Base: baseVariantName}
	s := &neighbourSimulation{m, b, map[Unit]float64{}, map[CaseID]float64{}, map[CaseID]string{}}
	for round := range 10 {
		for skill := range skillCount - 1 {
			query := fmt.Sprint("query ", round, " of ", skill)
			c := Case{ID: NewCaseID(query), Query: query, Expected: fmt.Sprint("n", skill), Position: len(b.Neighbours.Cases)}
			b.Neighbours.Cases = append(b.Neighbours.Cases, c)
			if round < 2 && skill < 5 {
				b.Requirements = append(b.Requirements, c.NeighbourRequirement())
			}
			rate := others.draw(rng, false)
			s.changedRates[Unit{"", c.ID}] = rate
			s.changedRates[Unit{baseVariantName, c.ID}] = rate
			s.neighbourRates[c.ID] = others.draw(rng, true)
			s.expectedSkills[c.ID] = c.Expected
		}
	}
	return s
}

// misroute gives a query a rate of "s" that it did not have at the base.
func (s *neighbourSimulation) misroute(caseIndex int, rate float64) {
	id := s.batch.Neighbours.Cases[caseIndex].ID
	s.changedRates[Unit{"", id}] = rate
	s.changedRates[Unit{baseVariantName, id}] = 0
	s.neighbourRates[id] = 1
}

// makeDueRuns records the due runs of some units in a random order, until none is due.
func (s *neighbourSimulation) makeDueRuns(ledger *Ledger, units []Unit) {
	for len(units) > 0 {
		i := s.rng.IntN(len(units))
		due := ledger.Due(units[i])
		if len(due) == 0 {
			units[i] = units[len(units)-1]
			units = units[:len(units)-1]
			continue
		}
		trial := &Trial{Job: due[s.rng.IntN(len(due))], Turns: 1, Ending: Answered}
		if s.rng.Float64() < s.changedRates[trial.Unit] {
			trial.Calls = []Call{callOf("s", 1)}
		} else if s.rng.Float64() < s.neighbourRates[trial.Case] {
			trial.Calls = []Call{callOf(s.expectedSkills[trial.Case], 1)}
		}
		units = append(units, ledger.Record(trial)...)
	}
}

// measure makes the runs under a cap, and returns the judged report.
func (s *neighbourSimulation) measure(runLimit int) *Sweep {
	b := s.play(s.batch, runLimit)
	ledger := NewLedger(b)
	s.makeDueRuns(ledger, ledger.StartNeighbourRuns(runLimit-len(b.Trials), runLimit-len(b.Trials)))
	b.Variants = append(b.Variants, Variant{Name: baseVariantName, Conditions: b.Variants[0].Conditions})
	s.makeDueRuns(ledger, ledger.StartBaseRuns(runLimit-len(b.Trials)))
	b.NeighbourSearches = []NeighbourSearch{ledger.FinishNeighbourSearch()}
	sweep := Score(b)
	sweep.Judge(DefaultMinimums())
	return sweep
}

var perfect = among([]float64{1}, []float64{0})

func TestNeighboursRarelyFailAHarmlessEdit(t *testing.T) {
	t.Parallel()
	roundCount := 100
	if isLong() {
		roundCount = 2000
	}
	for name, own := range map[string]population{"fitted": fitted, "perfect": perfect} {
		rng := rand.New(rand.NewPCG(20, 0))
		var passRateAlone, passRate, meanRuns float64
		for range roundCount {
			sweep := newNeighbourSimulation(rng, own, fitted, 30).measure(200)
			passRateAlone += one(sweep.Skills[0].Check.Passed) / float64(roundCount)
			passRate += one(sweep.QualityGate.Passed()) / float64(roundCount)
			meanRuns += float64(sweep.TotalAPICalls) / float64(roundCount)
		}
		t.Logf("%s eval set: passes %.3f alone and %.3f with neighbours, in %.0f runs",
			name, passRateAlone, passRate, meanRuns)
		if passRateAlone-passRate > 0.05 {
			t.Errorf("%s eval set: the neighbours cost more than 5 points", name)
		}
	}
}

func TestMisroutedQueriesAreProven(t *testing.T) {
	skipUnlessLong(t)
	t.Parallel()
	const roundCount = 500
	for _, test := range []struct {
		rate, minPower float64
		queryCount     int
	}{{0.95, 0.85, 1}, {0.8, 0.65, 1}, {0.6, 0.7, 4}} {
		rng := rand.New(rand.NewPCG(21, 0))
		power := 0.0
		for range roundCount {
			s := newNeighbourSimulation(rng, perfect, fitted, 30)
			for round := range test.queryCount {
				s.misroute(29*round, test.rate) // positives of the nearest skill
			}
			power += one(slices.Contains(s.measure(200).Neighbours.ListHarmedSkills(), "n0")) / roundCount
		}
		t.Logf("%d queries at a rate of %g: proven %.3f", test.queryCount, test.rate, power)
		if power < test.minPower {
			t.Errorf("expected at least %g", test.minPower)
		}
	}
}

func TestNeighbourRunsStayUnderTheCapAndLostTrialsNeverPass(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(22, 0))
	noisy := among([]float64{1, 0.6}, []float64{0, 0, 0, 0.6, 1})
	failingCount := 0
	for round := range 200 {
		s := newNeighbourSimulation(rng, perfect, []population{perfect, noisy}[round%2], 8)
		s.misroute(rng.IntN(20), 1)
		runLimit := 40 + rng.IntN(120)
		sweep := s.measure(runLimit)
		if sweep.TotalAPICalls > runLimit {
			t.Fatalf("round %d: %d runs under a cap of %d", round, sweep.TotalAPICalls, runLimit)
		}
		if sweep.QualityGate.Passed() {
			continue // the cap left the query out, and it was not required
		}
		failingCount++
		reduced := *s.batch
		removalRate := rng.Float64()
		reduced.Trials = slices.DeleteFunc(slices.Clone(reduced.Trials), func(trial *Trial) bool {
			return s.changedRates[trial.Unit] > 0 && rng.Float64() < removalRate
		})
		if rng.IntN(2) == 0 {
			reduced.NeighbourSearches = nil
		}
		if Score(&reduced).Judge(DefaultMinimums()) {
			t.Fatalf("round %d: it passes with %d of %d trials", round, len(reduced.Trials), len(s.batch.Trials))
		}
	}
	if failingCount < 100 {
		t.Errorf("only %d gates failed", failingCount)
	}
}
