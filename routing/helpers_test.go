package routing

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

func newBatch(runs int, targets ...string) *Batch {
	b := &Batch{
		Settings: Settings{RunsPerQuery: runs, Threshold: 0.5},
		Variants: []Variant{{Conditions: Conditions{Kind: Skills, MaxTurns: 6}}},
		Sweep:    len(targets) > 1,
	}
	for _, name := range targets {
		b.Targets = append(b.Targets, Target{Name: name})
	}
	return b
}

// label adds a case for the batch's first target.
func (b *Batch) label(query string, positive bool) {
	if positive {
		b.add(Case{Query: query, Expected: b.Targets[0].Name})
	} else {
		b.add(Case{Query: query, Against: []string{b.Targets[0].Name}})
	}
}

func (b *Batch) add(cases ...Case) {
	for _, c := range cases {
		c.ID = NewCaseID(c.Query)
		c.Position = len(b.Cases)
		b.Cases = append(b.Cases, c)
	}
}

func unitOf(query string) Unit { return Unit{Case: NewCaseID(query)} }

// record adds one trial for each script. A script has a word for each turn: a skill that is called,
// "write" or "ask", with "!" for an error at the end. A "+" joins the calls of one turn.
func (b *Batch) record(query string, scripts ...string) {
	for run, script := range scripts {
		t := &Trial{ID: fmt.Sprint(query, run), Ending: Answered, Served: []Served{{1, "m"}}}
		t.Job = Job{Unit: unitOf(query), Query: query, Run: run}
		for _, target := range b.Targets {
			t.Watched = append(t.Watched, target.Name)
		}
		for turn := range strings.FieldsSeq(script) {
			if turn == "!" {
				t.Ending = ""
				t.Error = &Failure{ErrTimeout, "late"}
				continue
			}
			t.Turns++
			for word := range strings.SplitSeq(turn, "+") {
				t.Calls = append(t.Calls, callOf(word, t.Turns))
			}
		}
		b.Trials = append(b.Trials, t)
	}
}

func callOf(word string, turn int) Call {
	switch word {
	case "write":
		return Call{Turn: turn, Action: Works}
	case "ask":
		return Call{Turn: turn, Action: Asks}
	}
	return Call{Turn: turn, Action: PicksSkill, Name: word}
}

// simulate draws five runs of each query from its true rate.
func simulate(rng *rand.Rand, positives, negatives []float64) *Batch {
	b := newBatch(5, "s")
	for i, rate := range append(append([]float64{}, positives...), negatives...) {
		scripts := make([]string, 5)
		for run := range scripts {
			if rng.Float64() < rate {
				scripts[run] = "s"
			}
		}
		b.label(fmt.Sprint("q", i, "."), i < len(positives))
		b.record(fmt.Sprint("q", i, "."), scripts...)
	}
	return b
}

// rates draws n queries' true rates from a few that are equally likely.
func rates(rng *rand.Rand, n int, from ...float64) []float64 {
	drawn := make([]float64, n)
	for i := range drawn {
		drawn[i] = from[rng.IntN(len(from))]
	}
	return drawn
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}

func (i *Interval) covers(truth float64) bool { return i == nil || i.Low <= truth && truth <= i.High }
