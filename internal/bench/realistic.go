package main

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"trigger-probe/internal/fake"
)

// realisticQueries draws ten queries of each label from published figures of real models. docs/performance.md has them.
func realisticQueries() []query {
	rng := rand.New(rand.NewPCG(1, 1))
	var queries []query
	for i := range 20 {
		q := query{positive: i < 10}
		rate := distuv.Beta{Alpha: 0.023, Beta: 0.719, Src: rng}.Rand()
		if q.positive {
			rate = distuv.Beta{Alpha: 0.374, Beta: 0.078, Src: rng}.Rand()
		}
		firing := firingRun(rng)
		other := otherRun(rng)
		for range 5 {
			if rng.Float64() < rate {
				q.runs = append(q.runs, firing)
			} else {
				q.runs = append(q.runs, other)
			}
		}
		queries = append(queries, q)
	}
	return queries
}

// firingRun leaves out the tenth of real calls that come too late for either harness.
func firingRun(rng *rand.Rand) []fake.Turn {
	switch percent := rng.IntN(90); {
	case percent < 73:
		return work(fire)
	case percent < 84:
		looks := []fake.Turn{bash, read, grep, read}[:1+rng.IntN(4)]
		return work(slices.Concat(looks, []fake.Turn{fire})...)
	}
	return work(read, write, fire)
}

// otherRun is as in the standard workload, since no figures are published of runs that call no skill.
func otherRun(rng *rand.Rand) []fake.Turn {
	all := standardQueries()[9:19]
	return all[rng.IntN(len(all))].runs[0]
}
