package routing

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// stratum is one query's fires and valid runs in two batches.
type stratum struct {
	firesA, runsA, firesB, runsB float64
	// ruledOut is set if the query would not have had these runs in that event.
	ruledOut *firstRunsAgree
}

// firstRunsAgree is the event that so many first runs on each side all agree with the label.
type firstRunsAgree struct {
	runsA, runsB float64
	positive     bool
}

func stratumOf(a, b tally) stratum {
	return stratum{
		firesA: float64(a.fires), runsA: float64(a.valid()),
		firesB: float64(b.fires), runsB: float64(b.valid()),
	}
}

// deals gives each number of fires that B could have had, with its chance if the query's fires were dealt at random.
func (s stratum) deals(yield func(inB, chance float64) bool) {
	fires := s.firesA + s.firesB
	all := logChoose(s.runsA+s.runsB, fires)
	share := func(runsA, inA, runsB, inB float64) float64 {
		if inA < 0 || inA > runsA || inB < 0 || inB > runsB {
			return 0
		}
		return math.Exp(logChoose(runsA, inA) + logChoose(runsB, inB) - all)
	}
	chances := make([]float64, int(s.runsB)+1)
	total := 0.0
	for i := range chances {
		inB := float64(i)
		inA := fires - inB
		chances[i] = share(s.runsA, inA, s.runsB, inB)
		if first := s.ruledOut; first != nil && first.positive {
			chances[i] -= share(s.runsA-first.runsA, inA-first.runsA, s.runsB-first.runsB, inB-first.runsB)
		} else if first != nil {
			chances[i] -= share(s.runsA-first.runsA, inA, s.runsB-first.runsB, inB)
		}
		total += chances[i]
	}
	for i, chance := range chances {
		if chance > 0 && !yield(float64(i), chance/total) {
			return
		}
	}
}

// expected gives the mean and the variance of the deals.
func (s stratum) expected() (mean, variance float64) {
	runs := s.runsA + s.runsB
	fires := s.firesA + s.firesB
	if s.ruledOut == nil || fires == 0 || fires == runs { // this form also takes fractions of a fire
		return s.runsB * fires / runs, s.runsA * s.runsB * fires * (runs - fires) / (runs * runs * (runs - 1))
	}
	for inB, chance := range s.deals {
		mean += chance * inB
		variance += chance * inB * inB
	}
	return mean, variance - mean*mean
}

type strata []stratum

// z is the continuity-corrected Cochran-Mantel-Haenszel statistic, signed so
// that it is positive when B fires more.
func (ss strata) z() float64 {
	var excess, variance float64
	for _, s := range ss {
		mean, spread := s.expected()
		excess += s.firesB - mean
		variance += spread
	}
	if variance < 1e-9 {
		return 0
	}
	return math.Copysign(max(math.Abs(excess)-0.5, 0), excess) / math.Sqrt(variance)
}

// evenShare is the part of a test's level that goes to z, which is best at a
// change spread evenly. The rest goes to exactTail, which is best at a few
// queries breaking outright among others that are merely noisy.
const evenShare = 0.6

// pValue is two-sided, and holds for a change in the direction of z.
func (ss strata) pValue() float64 {
	z := ss.z()
	if z == 0 {
		return 1
	}
	return min(1, math.Erfc(math.Abs(z)/math.Sqrt2)/evenShare, 2*ss.exactTail(math.Copysign(1, z))/(1-evenShare))
}

// exactTail scores each query by the signed square of its change in rate, and
// returns the chance of a total as far in the given direction had each
// query's fires been dealt to the two batches at random.
func (ss strata) exactTail(direction float64) float64 {
	const steps = 100 // that a score of 1 is divided into
	const negligible = 1e-12
	chances := []float64{1} // chances[i] is that of a total of lowest+i
	lowest := 0
	observed := 0
	for _, s := range ss {
		fires := s.firesA + s.firesB
		if fires == 0 || fires == s.runsA+s.runsB {
			continue
		}
		score := func(inB float64) int {
			change := direction * (inB/s.runsB - (fires-inB)/s.runsA)
			return int(math.Round(steps * change * math.Abs(change)))
		}
		observed += score(s.firesB)
		next := make([]float64, len(chances)+2*steps)
		for inB, chance := range s.deals {
			shifted := next[steps+score(inB):]
			for i, c := range chances {
				shifted[i] += c * chance
			}
		}
		chances = next
		lowest -= steps
		for chances[0] < negligible {
			chances = chances[1:]
			lowest++
		}
		for chances[len(chances)-1] < negligible {
			chances = chances[:len(chances)-1]
		}
	}
	tail := negligible
	for _, c := range chances[min(max(observed-lowest, 0), len(chances)):] {
		tail += c
	}
	return tail
}

func logChoose(n, k float64) float64 { return -math.Log(n+1) - mathext.Lbeta(n-k+1, k+1) }

// sums adds up the queries' rates in each batch, with the variance that
// repeating the same queries would give each sum. Two fires and two misses
// spread over all queries keep runs that all agree from claiming certainty.
func (ss strata) sums() (a, b, varianceA, varianceB float64) {
	prior := 2 / float64(len(ss))
	for _, s := range ss {
		runs := s.runsA + s.runsB
		p := (s.firesA + s.firesB + prior) / (runs + 2*prior)
		spread := p * (1 - p) * runs / (runs - 1)
		a += s.firesA / s.runsA
		b += s.firesB / s.runsB
		varianceA += spread / s.runsA
		varianceB += spread / s.runsB
	}
	return a, b, varianceA, varianceB
}

// smallestLoss is the least drop in recall, spread evenly over the positives,
// that a test at level alpha finds about four times in five. It is nil when
// not even losing every trigger would do.
func (ss strata) smallestLoss(alpha float64) *float64 {
	needed := mathext.NormalQuantile(1-evenShare*alpha/2) + mathext.NormalQuantile(0.8)
	worse := make(strata, len(ss))
	for percent := 1.0; percent <= 100; percent++ {
		loss := 0.0
		for i, s := range ss {
			rate := s.firesA / s.runsA
			worse[i] = s
			worse[i].firesB = s.runsB * rate * (1 - percent/100)
			loss += rate * percent / 100
		}
		if -worse.z() >= needed {
			return new(loss / float64(len(ss)))
		}
	}
	return nil
}

// Change is a figure in two batches, over the queries that they share.
type Change struct {
	A        *float64  `json:"a"`
	B        *float64  `json:"b"`
	Delta    *float64  `json:"delta"`
	Interval *Interval `json:"interval"` // of Delta
}

func newChange(a, b *float64, variance float64) Change {
	if a == nil || b == nil {
		return Change{A: a, B: b}
	}
	delta := *b - *a
	margin := mathext.NormalQuantile(0.975) * math.Sqrt(variance)
	return Change{a, b, &delta, &Interval{max(delta-margin, -1), min(delta+margin, 1)}}
}

func changes(positives, negatives strata) (precision, recall Change) {
	hitsA, hitsB, hitVarA, hitVarB := positives.sums()
	falseA, falseB, falseVarA, falseVarB := negatives.sums()
	n := float64(len(positives))
	// The delta method, for hits / (hits + false fires).
	variance := func(hits, falseFires, hitVar, falseVar float64) float64 {
		return (falseFires*falseFires*hitVar + hits*hits*falseVar) / math.Pow(hits+falseFires, 4)
	}
	precision = newChange(ratio(hitsA, hitsA+falseA), ratio(hitsB, hitsB+falseB),
		variance(hitsA, falseA, hitVarA, falseVarA)+variance(hitsB, falseB, hitVarB, falseVarB))
	return precision, newChange(ratio(hitsA, n), ratio(hitsB, n), (hitVarA+hitVarB)/(n*n))
}
