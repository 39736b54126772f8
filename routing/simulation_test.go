package routing

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Populations of queries: the true rates of positives and of negatives.
var populations = map[string][2][]float64{
	"all or nothing": {{1, 1, 1, 1, 0}, {0, 0, 0, 0, 1}},
	"good":           {{1, 1, 1, 0.95, 0.9, 0.6, 0.1}, {0, 0, 0, 0, 0.05, 0.3}},
	"noisy":          {{0.9, 0.7, 0.5, 0.3}, {0.1, 0.3, 0.5}},
	"uniform":        {{0.85}, {0.1}},
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const rounds = 500
	for name, p := range populations {
		for _, n := range []int{3, 10, 30} {
			rng := rand.New(rand.NewPCG(1, uint64(n)))
			var precision, recall float64
			for range rounds {
				r := Score(simulate(rng, rates(rng, n, p[0]...), rates(rng, n, p[1]...))).Skills[0]
				if r.PrecisionInterval.covers(mean(p[0]) / (mean(p[0]) + mean(p[1]))) {
					precision += 1.0 / rounds
				}
				if r.RecallInterval.covers(mean(p[0])) {
					recall += 1.0 / rounds
				}
			}
			t.Logf("%s, %d+%d queries: precision covered %.3f, recall %.3f", name, n, n, precision, recall)
			if precision < 0.93 || recall < 0.93 {
				t.Errorf("%s, %d: coverage under 93%%", name, n)
			}
		}
	}
}

func TestCompareRarelyCriesWolf(t *testing.T) {
	const rounds = 500
	for name, p := range populations {
		for _, stopEarly := range []bool{false, true} {
			rng := rand.New(rand.NewPCG(2, 0))
			var alarms, covered float64
			for range rounds {
				yes, no := rates(rng, 10, p[0]...), rates(rng, 10, p[1]...)
				a, b := simulate(rng, yes, no), simulate(rng, yes, no)
				a.Settings.StopEarly, b.Settings.StopEarly = stopEarly, stopEarly
				c, err := Compare(a, b)
				if err != nil {
					t.Fatal(err)
				}
				if c.Verdict != CannotTell {
					alarms += 1.0 / rounds
				}
				if s := c.Skills[0]; s.Recall.Interval.covers(0) && s.Precision.Interval.covers(0) {
					covered += 1.0 / rounds
				}
			}
			t.Logf("%s, stop early %v: false alarms %.3f, both intervals hold zero %.3f", name, stopEarly, alarms, covered)
			if alarms > 0.05 || covered < 0.9 {
				t.Errorf("%s: too many false alarms", name)
			}
		}
	}
}

// power is how often Compare sees a loss when ten positives go from one rate to others.
func power(t *testing.T, before float64, after []float64) float64 {
	t.Helper()
	const rounds = 500
	rng, found := rand.New(rand.NewPCG(3, 0)), 0.0
	for range rounds {
		no := rates(rng, 10, 0, 0.1)
		c, err := Compare(simulate(rng, rates(rng, 10, before), no), simulate(rng, after, no))
		if err != nil {
			t.Fatal(err)
		}
		if c.Verdict.Loss() {
			found += 1.0 / rounds
		}
	}
	return found
}

func TestCompareFindsTwoBrokenQueriesInTen(t *testing.T) {
	for _, c := range []struct{ healthy, broken float64 }{{1, 0}, {0.95, 0.05}, {0.9, 0}} {
		found := power(t, c.healthy, append(slices.Repeat([]float64{c.healthy}, 8), c.broken, c.broken))
		t.Logf("rates %+v: found %.3f", c, found)
		if found < 0.8 {
			t.Error("under 80%")
		}
	}
}

func TestSmallestLossIsOneThatIsFound(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	perfect := simulate(rng, rates(rng, 10, 1), nil)
	c, err := Compare(perfect, perfect)
	if err != nil {
		t.Fatal(err)
	}
	loss := *c.Skills[0].SmallestLoss
	if found := power(t, 1, rates(rng, 10, 1-loss)); found < 0.75 || found > 0.98 {
		t.Errorf("a loss of %.2f was found %.2f of the time", loss, found)
	}
}

// replay runs a batch that stops early, drawing its trials from a full one in a random finishing order.
func replay(rng *rand.Rand, full *Batch) *Batch {
	early := *full
	early.Trials = nil
	early.Settings.StopEarly = true
	ledger := NewLedger(&early)
	for _, unit := range ledger.Units() {
		for due := ledger.Due(unit); len(due) > 0; due = ledger.Due(unit) {
			job := due[rng.IntN(len(due))]
			isIt := func(t *Trial) bool { return t.Unit == unit && t.Run == job.Run }
			ledger.Record(full.Trials[slices.IndexFunc(full.Trials, isIt)])
		}
	}
	return &early
}

func TestStopEarlyKeepsVerdictsAndRecall(t *testing.T) {
	const rounds = 400
	for name, p := range populations {
		for _, threshold := range []float64{0.5, 0.8} {
			rng := rand.New(rand.NewPCG(5, 0))
			var bias, runs float64
			for range rounds {
				full := simulate(rng, rates(rng, 20, p[0]...), rates(rng, 2, p[1]...))
				full.Settings.Threshold = threshold
				want, got := Score(full).Skills[0], Score(replay(rng, full)).Skills[0]
				counted := 0
				for i, r := range got.Results {
					counted += r.Runs
					if *r.Pass != *want.Results[i].Pass || r.MissingRuns > 0 {
						t.Fatalf("%s: %+v, but in full %+v", name, r, want.Results[i])
					}
				}
				if counted != got.TotalAPICalls {
					t.Fatalf("%d runs were paid for and %d counted", got.TotalAPICalls, counted)
				}
				bias += (*got.Recall - *want.Recall) / rounds
				runs += float64(got.TotalAPICalls) / float64(want.TotalAPICalls) / rounds
			}
			t.Logf("%s, threshold %g: recall biased by %+.4f with %.0f%% of the runs", name, threshold, bias, 100*runs)
			if math.Abs(bias) >= 0.01 {
				t.Errorf("%s: biased", name)
			}
		}
	}
}
