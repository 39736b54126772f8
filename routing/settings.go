package routing

// Settings say how many runs are made and how they are judged. Conditions explains the tags.
type Settings struct {
	// RunsPerQuery is the most. StopEarly and Sampling can make it fewer.
	RunsPerQuery int      `json:"runs_per_query" condition:"runs per query" allows:"resume"`
	Threshold    float64  `json:"trigger_threshold" condition:"threshold" allows:"resume"`
	StopEarly    bool     `json:"stop_early" condition:"--stop-early" allows:"resume"`
	Sampling     Sampling `json:"sampling,omitempty" condition:"sampling" allows:"resume"`
}

// Sampling says which queries get fewer runs than RunsPerQuery.
type Sampling string

// The kinds of sampling.
const (
	// Fixed gives every query all its runs, unless StopEarly is set.
	Fixed Sampling = ""
	// Adaptive leaves a query whose first two runs agree with its label, and any other once its pass or fail cannot
	// change. With several variants, a query that any of them gets wrong in those two has all its runs in each.
	Adaptive Sampling = "adaptive"
	// ForGate gives every query of a skill all its runs as soon as one run disagrees with its label.
	ForGate Sampling = "adaptive_for_gate"
)

// DefaultSettings are five runs of each query, of which half must fire.
func DefaultSettings() Settings { return Settings{RunsPerQuery: 5, Threshold: 0.5} }

// tally counts one case's runs for one target.
type tally struct{ fires, misses, errors int }

func (t *tally) add(r Run) {
	switch {
	case r.Error != nil:
		t.errors++
	case r.counts():
		t.fires++
	default:
		t.misses++
	}
}

func tallyOf(runs []Run) tally {
	var t tally
	for _, run := range runs {
		t.add(run)
	}
	return t
}

func (t tally) valid() int { return t.fires + t.misses }

// wrong counts the runs that disagree with a label.
func (t tally) wrong(positive bool) int {
	if positive {
		return t.misses
	}
	return t.fires
}

func (s Settings) triggers(fires, runs int) bool {
	return runs > 0 && float64(fires)/float64(runs) >= s.Threshold
}
