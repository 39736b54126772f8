package routing

import "gonum.org/v1/gonum/mathext"

// Interval is a 95% confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// clopperPearson is the exact interval for x successes in n, which may be
// fractions. It is nil when n is 0.
func clopperPearson(x, n float64) *Interval {
	const tail, epsilon = 0.025, 1e-9
	if n < epsilon {
		return nil
	}
	i := &Interval{Low: 0, High: 1}
	if x > epsilon {
		i.Low = mathext.InvRegIncBeta(x, n-x+1, tail)
	}
	if n-x > epsilon {
		i.High = mathext.InvRegIncBeta(x+1, n-x, 1-tail)
	}
	return i
}

// ratio is nil for 0/0.
func ratio(x, n float64) *float64 {
	if n == 0 {
		return nil
	}
	return new(x / n)
}

// Figures are precision and recall over some of a target's queries.
type Figures struct {
	Precision         *float64  `json:"precision"`
	Recall            *float64  `json:"recall"`
	PrecisionInterval *Interval `json:"precision_interval"`
	RecallInterval    *Interval `json:"recall_interval"`
	// Positives and Negatives count the queries that have a valid run.
	Positives int `json:"measured_positives"`
	Negatives int `json:"measured_negatives"`
}

// figuresOf computes figures over the results that keep accepts. Repeats of one query are not
// independent, so each query counts once, by its rate, in the figures and in their intervals.
func figuresOf(results []Result, keep func(*Result) bool) Figures {
	var f Figures
	var hits, ownHits, falseFires float64 // hits include those of a skill that does in the target's place
	for i := range results {
		r := &results[i]
		if r.Runs == 0 || !keep(r) {
			continue
		}
		if r.ShouldTrigger {
			f.Positives++
			hits += r.estimate
			ownHits += r.estimate * float64(r.Triggers) / float64(max(1, r.Triggers+r.AcceptedInstead))
		} else {
			f.Negatives++
			falseFires += r.estimate
		}
	}
	f.Precision = ratio(ownHits, ownHits+falseFires)
	f.Recall = ratio(hits, float64(f.Positives))
	f.PrecisionInterval = clopperPearson(ownHits, ownHits+falseFires)
	f.RecallInterval = clopperPearson(hits, float64(f.Positives))
	return f
}
