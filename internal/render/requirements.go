package render

import (
	"cmp"
	"fmt"
	"slices"

	"trigger-probe/routing"
)

// maxRequirementLines bounds the unmet requirements that a report for people lists.
const maxRequirementLines = 12

// formatUnmetRequirements lists the failures first. A report of one shard leaves out what other shards hold.
func formatUnmetRequirements(s *routing.Sweep) []string {
	unmet := slices.Clone(s.UnmetRequirements)
	if s.QualityGate == nil && len(s.MissingShards) > 0 {
		unmet = slices.DeleteFunc(unmet, func(r routing.Requirement) bool { return r.Status == routing.EvidenceMissing })
	}
	slices.SortStableFunc(unmet, func(a, b routing.Requirement) int { return cmp.Compare(a.Status, b.Status) })
	var lines []string
	for _, requirement := range unmet {
		lines = append(lines, requirement.String())
	}
	return limitRequirementLines(lines)
}

func limitRequirementLines(lines []string) []string {
	if moreCount := len(lines) - maxRequirementLines; moreCount > 0 {
		return append(lines[:maxRequirementLines:maxRequirementLines], fmt.Sprintf("and %d more requirements", moreCount))
	}
	return lines
}
