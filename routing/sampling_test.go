package routing

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// population draws the true rate of a positive or of a negative.
type population struct {
	draw func(rng *rand.Rand, positive bool) float64
	// The mean rates.
	positives, negatives float64
}

// fitted is fitted to published results of real models.
var fitted = population{
	draw: func(rng *rand.Rand, positive bool) float64 {
		if positive {
			return distuv.Beta{Alpha: 0.374, Beta: 0.078, Src: rng}.Rand()
		}
		return distuv.Beta{Alpha: 0.023, Beta: 0.719, Src: rng}.Rand()
	},
	positives: 0.374 / (0.374 + 0.078),
	negatives: 0.023 / (0.023 + 0.719),
}

func among(positives, negatives []float64) population {
	draw := func(rng *rand.Rand, positive bool) float64 {
		if positive {
			return rates(rng, 1, positives...)[0]
		}
		return rates(rng, 1, negatives...)[0]
	}
	return population{draw, mean(positives), mean(negatives)}
}

func allPopulations() map[string]population {
	all := map[string]population{"fitted": fitted}
	for name, p := range populations {
		all[name] = among(p[0], p[1])
	}
	return all
}

// model is a simulated one. The same run of the same unit always goes the same way.
type model struct {
	rng   *rand.Rand
	rates map[Unit]float64
	fired map[runKey]bool
}

// newModel makes a batch with n queries of each label, whose rates are the same in every variant.
func newModel(rng *rand.Rand, p population, n, variants int) (*model, *Batch) {
	m := &model{rng: rng, rates: map[Unit]float64{}, fired: map[runKey]bool{}}
	b := newBatch(5, "s")
	b.Settings.Sampling = Adaptive
	for i := 1; i < variants; i++ {
		b.Variants = append(b.Variants, Variant{Name: fmt.Sprint(i), Conditions: b.Variants[0].Conditions})
	}
	for i := range 2 * n {
		b.label(fmt.Sprint("q", i), i < n)
		rate := p.draw(rng, i < n)
		for _, variant := range b.Variants {
			m.rates[Unit{variant.Name, b.Cases[i].ID}] = rate
		}
	}
	return m, b
}

// play makes up to so many due runs in a random order, as the pool would, and returns the batch.
func (m *model) play(b *Batch, most int) *Batch {
	ledger := NewLedger(b)
	for open := ledger.Units(); len(open) > 0 && most > 0; {
		i := m.rng.IntN(len(open))
		due := ledger.Due(open[i])
		if len(due) == 0 {
			open = slices.Delete(open, i, i+1)
			continue
		}
		for _, unit := range ledger.Record(m.run(due[m.rng.IntN(len(due))])) {
			if !slices.Contains(open, unit) {
				open = append(open, unit)
			}
		}
		most--
	}
	return b
}

func (m *model) run(job Job) *Trial {
	key := runKey{job.Unit, job.Run}
	if _, known := m.fired[key]; !known {
		m.fired[key] = m.rng.Float64() < m.rates[job.Unit]
	}
	trial := &Trial{Job: job, Turns: 1, Ending: Answered}
	if m.fired[key] {
		trial.Calls = []Call{callOf("s", 1)}
	}
	return trial
}

// measure plays a fresh copy of a batch to its end.
func (m *model) measure(b *Batch, sampling Sampling) *Batch {
	fresh := *b
	fresh.Trials = nil
	fresh.Settings.Sampling = sampling
	return m.play(&fresh, math.MaxInt)
}

func (m *model) tune(b *Batch) *Tuning {
	b.HeldOut = "test"
	for i := range b.Cases {
		b.Cases[i].Split = []string{"train", "test"}[i%2]
	}
	for stage := b.NextStage(); stage != nil; stage = b.NextStage() {
		before := len(stage.Trials)
		b.Trials = append(b.Trials, m.play(stage, math.MaxInt).Trials[before:]...)
	}
	return ScoreTuning(b)
}

func isLong() bool { return os.Getenv("TRIGGER_PROBE_TEST_LONG") != "" }

// skipUnlessLong is testkit.Long, which this package cannot import.
func skipUnlessLong(t *testing.T) {
	t.Helper()
	if !isLong() {
		t.Skip("it simulates thousands of batches; set TRIGGER_PROBE_TEST_LONG=1, as .ci/run does")
	}
}

func one(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}

func TestAdaptiveRunsAreFewAndNearlyAsRightAsFive(t *testing.T) {
	t.Parallel()
	const rounds = 4000
	rng := rand.New(rand.NewPCG(10, 0))
	var runs, queries, broken float64
	var wrong, brokenPassed [2]float64 // adaptive, and five runs
	for range rounds {
		m, b := newModel(rng, fitted, 10, 1)
		adaptive := Score(m.measure(b, Adaptive)).Skills[0]
		five := Score(m.measure(b, Fixed)).Skills[0]
		runs += float64(adaptive.TotalAPICalls)
		for i, r := range adaptive.Results {
			isBroken := (m.rates[Unit{Case: r.Case}] >= 0.5) != r.ShouldTrigger
			queries++
			broken += one(isBroken)
			for side, passed := range []bool{*r.Pass, *five.Results[i].Pass} {
				wrong[side] += one(passed == isBroken)
				brokenPassed[side] += one(passed && isBroken)
			}
		}
	}
	t.Logf("%.2f runs a query; wrong verdicts %.2f%% (five runs: %.2f%%); broken queries passed %.1f%% (%.1f%%)",
		runs/queries, 100*wrong[0]/queries, 100*wrong[1]/queries, 100*brokenPassed[0]/broken, 100*brokenPassed[1]/broken)
	if runs/queries > 2.45 || (wrong[0]-wrong[1])/queries > 0.002 || (brokenPassed[0]-brokenPassed[1])/broken > 0.02 {
		t.Error("too many runs or too many errors")
	}
}

// The expectation is summed over every outcome of five runs, so this is exact.
func TestAQuerysEstimateIsUnbiasedUnderEveryRule(t *testing.T) {
	five := DefaultSettings()
	for _, r := range []rule{
		{Settings: five, decided: true},
		{Settings: five, positive: true, agreeing: 2},
		{Settings: five, positive: true, agreeing: 2, decided: true},
		{Settings: five, agreeing: 2, decided: true},
	} {
		for _, rate := range []float64{0.05, 0.3, 0.5, 0.85} {
			expected := 0.0
			for outcome := range 1 << 5 {
				var seen tally
				chance := 1.0
				for run := range 5 {
					fired := outcome >> run & 1
					chance *= []float64{1 - rate, rate}[fired]
					if !r.settled(seen, 0) {
						seen.add(Run{FiredAt: fired})
					}
				}
				expected += chance * r.estimate(seen)
			}
			if math.Abs(expected-rate) > 1e-9 {
				t.Errorf("%+v: a rate of %g is estimated as %g", r, rate, expected)
			}
		}
	}
}

func TestAdaptiveFiguresAreUnbiasedAndCovered(t *testing.T) {
	skipUnlessLong(t)
	t.Parallel()
	const rounds = 500
	for name, p := range allPopulations() {
		for _, n := range []int{3, 10} {
			rng := rand.New(rand.NewPCG(11, uint64(n)))
			var bias, recall, precision float64
			for range rounds {
				m, b := newModel(rng, p, n, 1)
				r := Score(m.measure(b, Adaptive)).Skills[0]
				bias += (*r.Recall - *Score(m.measure(b, Fixed)).Skills[0].Recall) / rounds
				recall += one(r.RecallInterval.covers(p.positives)) / rounds
				precision += one(r.PrecisionInterval.covers(p.positives/(p.positives+p.negatives))) / rounds
			}
			t.Logf("%s, %d+%[2]d: recall off by %+.4f and covered %.3f, precision %.3f", name, n, bias, recall, precision)
			if n == 10 && math.Abs(bias) >= 0.01 || min(recall, precision) < 0.93 {
				t.Errorf("%s, %d: biased or not covered", name, n)
			}
		}
	}
}

func TestAGateIsHardlyWeakerThanWithFiveRuns(t *testing.T) {
	skipUnlessLong(t)
	t.Parallel()
	const rounds = 600
	all := map[string]population{"fitted": fitted}
	for _, recall := range []float64{0.8, 0.87, 0.95} {
		all[fmt.Sprint("recall ", recall)] = among([]float64{recall}, []float64{0})
	}
	for name, p := range all {
		for _, n := range []int{3, 10} {
			rng := rand.New(rand.NewPCG(12, uint64(n)))
			var wrongMore, runs float64
			for range rounds {
				m, b := newModel(rng, p, n, 1)
				var hits, falseFires float64
				for _, c := range b.Cases {
					hits += m.rates[Unit{Case: c.ID}] * one(c.Expected != "")
					falseFires += m.rates[Unit{Case: c.ID}] * one(c.Expected == "")
				}
				deserves := hits >= 0.9*float64(n) && hits >= 0.9*(hits+falseFires)
				gated := Score(m.measure(b, ForGate))
				five := Score(m.measure(b, Fixed))
				wrongMore += one(gated.Judge(DefaultMinimums()) != deserves) / rounds
				wrongMore -= one(five.Judge(DefaultMinimums()) != deserves) / rounds
				runs += float64(gated.TotalAPICalls) / float64(2*n) / rounds
			}
			t.Logf("%s, %d+%[2]d: wrong %+.1f points more often, with %.2f runs a query", name, n, 100*wrongMore, runs)
			if wrongMore > 0.02 {
				t.Errorf("%s, %d: the gate is weaker", name, n)
			}
		}
	}
}

func TestAGateRunsAdversarialCasesAndDoubtedSkillsInFull(t *testing.T) {
	m, b := newModel(rand.New(rand.NewPCG(13, 0)), among([]float64{1}, []float64{0}), 10, 1)
	b.Cases[19].Class = Adversarial
	if runs := len(m.measure(b, ForGate).Trials); runs != 19*2+5 {
		t.Errorf("%d runs with none wrong", runs)
	}
	m.fired[runKey{Unit{Case: b.Cases[3].ID}, 1}] = false
	if runs := len(m.measure(b, ForGate).Trials); runs != 100 {
		t.Errorf("%d runs with one wrong", runs)
	}
}

func TestAResumeEqualsTheWholeAndKeepsToItsPlan(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(14, 0))
	for round := range 300 {
		m, b := newModel(rng, allPopulations()["good"], 4, 1+round%3)
		b.Settings.Sampling = []Sampling{Adaptive, ForGate}[round%2]
		whole := m.measure(b, b.Settings.Sampling)
		part := m.play(b, rng.IntN(len(whole.Trials)+1))
		made := len(part.Trials)
		ledger := NewLedger(part)
		planned := ledger.MostRuns(ledger.Units()...)
		resumed := m.play(part, math.MaxInt)
		if !reflect.DeepEqual(ScoreVariants(resumed), ScoreVariants(whole)) || ScoreVariants(whole).Incomplete() {
			t.Fatalf("round %d: the reports differ, or lack runs", round)
		}
		ledger = NewLedger(resumed)
		if len(resumed.Trials)-made > planned || ledger.MostRuns(ledger.Units()...) > 0 {
			t.Fatalf("round %d: %d runs were planned and %d made", round, planned, len(resumed.Trials)-made)
		}
	}
}

func TestEqualVersionsAreRarelyCalledDifferent(t *testing.T) {
	skipUnlessLong(t)
	const rounds = 300
	for name, p := range allPopulations() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(15, 0))
			var variants, tune, compare float64
			for range rounds {
				m, b := newModel(rng, p, 10, 2)
				variants += one(ScoreVariants(m.measure(b, Adaptive)).Verdicts[0].Verdict != CannotTell) / rounds

				b.Variants = b.Variants[:1]
				first := m.measure(b, Adaptive)
				clear(m.fired)
				c, err := Compare(first, m.measure(b, Adaptive))
				if err != nil {
					t.Fatal(err)
				}
				compare += one(c.Verdict != CannotTell) / rounds

				m, b = newModel(rng, p, 10, 3)
				verdict := m.tune(b).Verdict
				tune += one(verdict != CannotTell && verdict != Keep) / rounds
			}
			t.Logf("false alarms: variants %.3f, tune %.3f, compare %.3f", variants, tune, compare)
			if max(variants, tune, compare) > 0.05 {
				t.Error("over 5%")
			}
		})
	}
}

func TestVariantsFindTwoBrokenQueriesInTen(t *testing.T) {
	t.Parallel()
	const rounds = 500
	rng := rand.New(rand.NewPCG(16, 0))
	var found, runs float64
	for range rounds {
		m, b := newModel(rng, among([]float64{0.95}, []float64{0.03}), 10, 2)
		m.rates[Unit{"1", b.Cases[0].ID}] = 0.05
		m.rates[Unit{"1", b.Cases[1].ID}] = 0.05
		report := ScoreVariants(m.measure(b, Adaptive))
		found += one(report.Verdicts[0].Verdict.Loss()) / rounds
		runs += float64(report.TotalAPICalls) / rounds
	}
	t.Logf("found %.3f, in %.0f runs of 200", found, runs)
	if found < 0.9 {
		t.Error("under 90%")
	}
}

func TestTuneFindsTheWordingThatMendsTwoOfFivePositives(t *testing.T) {
	t.Parallel()
	const rounds = 300
	rng := rand.New(rand.NewPCG(17, 0))
	var found, runs float64
	for round := range rounds {
		m, b := newModel(rng, among([]float64{0.95}, []float64{0.05}), 10, 4)
		best := 1 + round%3
		for i, variant := range b.Variants {
			for _, c := range b.Cases[:4] { // two in each split
				if i != best {
					m.rates[Unit{variant.Name, c.ID}] = 0.05
				}
			}
		}
		tuning := m.tune(b)
		found += one(tuning.Wordings[best].Won && tuning.Verdict == Better) / rounds
		runs += float64(tuning.TotalAPICalls) / rounds
	}
	t.Logf("picked and confirmed %.3f, in %.0f runs", found, runs)
	if found < 0.9 || runs > 150 {
		t.Error("too seldom, or too dear")
	}
}
