package probe

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"trigger-probe/routing"
)

// play runs a schedule on a simulated clock, for queries that each take a fixed time.
// It returns the wall time, and the runs that could not read their query from a five-minute cache.
func play(lengths []float64, workers int) (wall float64, misses int) {
	const firstResponse, cacheLife = 2.5, 300
	b := positives(len(lengths))
	length := map[routing.CaseID]float64{}
	cachedUntil := map[routing.CaseID]float64{}
	for i, c := range b.Cases {
		length[c.ID] = lengths[i]
	}
	type event struct {
		at    float64
		apply func()
	}
	ledger := routing.NewLedger(b)
	s := newSchedule(ledger, ledger.Units())
	var events []event
	running := 0
	for {
		for running < workers {
			q, job := s.next(workers)
			if q == nil {
				break
			}
			running++
			if wall < cachedUntil[job.Case] {
				cachedUntil[job.Case] = wall + cacheLife
			} else {
				misses++
			}
			responds := func() {
				cachedUntil[job.Case] = wall + cacheLife
				s.release(q)
			}
			ends := func() {
				running--
				trial := &routing.Trial{Job: job, Ending: routing.Answered, Seconds: length[job.Case]}
				s.finish(q, trial, ledger.Record(trial))
			}
			events = append(events, event{wall + firstResponse, responds}, event{wall + length[job.Case], ends})
		}
		if len(events) == 0 {
			return wall, misses
		}
		slices.SortStableFunc(events, func(a, b event) int { return int(1000 * (a.at - b.at)) })
		next := events[0]
		events = events[1:]
		wall = next.at
		next.apply()
	}
}

// positives is a batch of so many positives for the skill "s".
func positives(count int) *routing.Batch {
	b := &routing.Batch{
		Settings: routing.DefaultSettings(),
		Targets:  []routing.Target{{Name: "s"}},
		Variants: []routing.Variant{{Conditions: routing.Conditions{Kind: routing.Skills, MaxTurns: DefaultMaxTurns}}},
	}
	for i := range count {
		query := fmt.Sprint(i)
		b.Cases = append(b.Cases, routing.Case{ID: routing.NewCaseID(query), Position: i, Query: query, Expected: "s"})
	}
	return b
}

func TestRepeatsReadTheCacheAndWorkersStayBusy(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, queries := range []int{1, 2, 20, 60, 400} { // the last outlasts the cache several times
		for _, workers := range []int{1, 5, 8} {
			for range 10 {
				lengths, total := make([]float64, queries), 0.0
				for i := range lengths {
					lengths[i] = 3.8 + 16*rng.Float64()*rng.Float64()
					total += 5 * lengths[i]
				}
				wall, misses := play(lengths, workers)
				if misses != queries {
					t.Errorf("%d queries, %d workers: %d runs missed the cache", queries, workers, misses)
				}
				if ideal := total/float64(workers) + 2.5; queries >= 20 && wall > 1.05*ideal {
					t.Errorf("%d queries, %d workers: %.0f s, against an ideal of %.0f s", queries, workers, wall, ideal)
				}
			}
		}
	}
}

func TestRepeatsReadTheCacheWhenRunsGrowLonger(t *testing.T) {
	for _, workers := range []int{1, 2, 8} {
		lengths := slices.Concat(slices.Repeat([]float64{3}, 4), slices.Repeat([]float64{60}, 40))
		if _, misses := play(lengths, workers); misses != len(lengths) {
			t.Errorf("%d workers: %d runs missed the cache", workers, misses)
		}
	}
}
