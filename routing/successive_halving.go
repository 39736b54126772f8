package routing

import "slices"

// Successive halving selects one of a tuning's descriptions on the cases that are not held out. In the first round,
// every variant runs every case. Each later round repeats the cases on which any run was wrong or errored, for the
// variants that are not yet eliminated.

// eliminationLead is by how many wrong runs a variant must trail the best to be eliminated.
const eliminationLead = 4

// successiveHalving is replayed from the trials whenever its state is needed.
type successiveHalving struct {
	batch    *Batch
	wordings []Wording
	// nextRound is the round that lacks runs, or nil once all rounds are complete.
	nextRound   *Batch
	leaderIndex int
	// unpairedCount counts the queries of the last round that have no valid run in some variant.
	unpairedCount int
}

// hasWinner is false while runs are pending, and if errors keep the variants from being compared on every query.
func (h *successiveHalving) hasWinner() bool { return h.nextRound == nil && h.unpairedCount == 0 }

// replayHalving stops at the first round for which isPending holds.
func (b *Batch) replayHalving(isPending func(round *Batch) bool) *successiveHalving {
	h := &successiveHalving{batch: b}
	for _, variant := range b.Variants {
		description := variant.getDescription(b.Targets[0].Name)
		h.wordings = append(h.wordings, Wording{Variant: variant.Name, Description: description})
	}
	isInRound := func(c Case) bool { return !b.IsHeldOut(c) }
	queryCount := 0
	for number := 1; number <= b.Settings.RunsPerQuery && len(h.listRemainingVariants()) > 1; number++ {
		settings := Settings{RunsPerQuery: number, Threshold: b.Settings.Threshold}
		round := b.newSubBatch(h.listRemainingVariants(), isInRound, settings)
		if isPending(round) {
			h.nextRound = round
			break
		}
		sweeps := ScoreVariants(round).Variants
		if number == 1 {
			queryCount = len(sweeps[0].Skills[0].Results)
			isContested := findContestedCases(sweeps)
			isInRound = func(c Case) bool { return isContested[c.ID] }
		}
		h.scoreRound(sweeps, number, queryCount)
	}
	return h
}

func (h *successiveHalving) listRemainingVariants() []Variant {
	var remaining []Variant
	for i, variant := range h.batch.Variants {
		if h.wordings[i].DroppedAfter == 0 {
			remaining = append(remaining, variant)
		}
	}
	return remaining
}

// findContestedCases returns the cases with a wrong or an errored run in any variant.
func findContestedCases(sweeps []*Sweep) map[CaseID]bool {
	isContested := map[CaseID]bool{}
	for _, sweep := range sweeps {
		for _, result := range sweep.Skills[0].Results {
			if result.ErroredRuns > 0 || slices.ContainsFunc(result.Observed, result.Wrong) {
				isContested[result.Case] = true
			}
		}
	}
	return isContested
}

// findUnpairedCases returns the cases that were to be sent and have no valid run in some variant.
func findUnpairedCases(sweeps []*Sweep) map[CaseID]bool {
	isUnpaired := map[CaseID]bool{}
	for _, sweep := range sweeps {
		for _, result := range sweep.Skills[0].Results {
			if result.Runs == 0 && !result.Explicit {
				isUnpaired[result.Case] = true
			}
		}
	}
	return isUnpaired
}

// scoreRound finds the leader on the paired queries. A tie goes to the earlier variant. If every query is paired, it
// also eliminates the variants that trail by eliminationLead.
func (h *successiveHalving) scoreRound(sweeps []*Sweep, number, queryCount int) {
	const tolerance = 1e-9
	isUnpaired := findUnpairedCases(sweeps)
	h.unpairedCount = len(isUnpaired)
	wrongShares := map[int]float64{} // the sum over queries, by variant index
	h.leaderIndex = -1
	for _, sweep := range sweeps {
		i := slices.IndexFunc(h.wordings, func(w Wording) bool { return w.Variant == sweep.Variant })
		wrongShares[i] = 0
		for _, result := range sweep.Skills[0].Results {
			if result.Runs > 0 && !isUnpaired[result.Case] {
				wrongShares[i] += float64(tallyOf(result.Observed).wrong(result.ShouldTrigger)) / float64(result.Runs)
			}
		}
		pairedCount := queryCount - h.unpairedCount
		h.wordings[i].Right = (float64(pairedCount) - wrongShares[i]) / float64(max(pairedCount, 1))
		if h.leaderIndex < 0 || wrongShares[i] < wrongShares[h.leaderIndex]-tolerance {
			h.leaderIndex = i
		}
	}
	for i, wrongShare := range wrongShares {
		if h.unpairedCount == 0 && (wrongShare-wrongShares[h.leaderIndex])*float64(number) > eliminationLead-tolerance {
			h.wordings[i].DroppedAfter = number
		}
	}
}
