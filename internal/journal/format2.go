package journal

import (
	"html"
	"strings"

	"trigger-probe/routing"
)

// migrateV2 completes a batch whose last plan has format 2, which is format 3 without its new fields and records.
func migrateV2(b *routing.Batch) {
	for i := range b.Variants {
		// Only the name showed that a variant had a candidate description, and only the listing had its text.
		if variant := &b.Variants[i]; strings.Contains(variant.Name, "wording ") && len(b.Targets) == 1 {
			variant.Candidate = html.UnescapeString(variant.Conditions.Listing[b.Targets[0].Name].Description)
		}
	}
	// Format 2 does not say whether a query without a trial was left out by the cap or lost, so the neighbour search is
	// known to be finished only if every query has one.
	if b.Neighbours != nil && len(routing.Score(b).Neighbours.LeftOut) == 0 {
		b.NeighbourSearches = []routing.NeighbourSearch{routing.NewLedger(b).FinishNeighbourSearch()}
	}
}
