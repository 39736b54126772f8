package routing

import (
	"fmt"
	"slices"
)

// ListRequirements returns the batch's Requirements together with one for each target and each shard.
func (b *Batch) ListRequirements() []Requirement {
	var requirements []Requirement
	for _, target := range b.Targets {
		requirements = append(requirements, Requirement{Kind: SkillRequirement, Name: target.Name})
	}
	for shard := 1; shard <= max(b.Shards.Count, 1); shard++ {
		requirements = append(requirements, b.Shards.newRequirement(shard))
	}
	return mergeRequirements(requirements, b.Requirements)
}

// mergeRequirements lists each requirement once, with the worst status recorded for it.
func mergeRequirements(lists ...[]Requirement) []Requirement {
	var gate QualityGate
	gate.add(slices.Concat(lists...))
	merged := make([]Requirement, len(gate.requirements))
	for i, requirement := range gate.requirements {
		merged[i] = *requirement
	}
	return merged
}

func (s Shards) newRequirement(shard int) Requirement {
	return Requirement{Kind: ShardRequirement, Name: fmt.Sprintf("%d/%d", shard, max(s.Count, 1))}
}

// listPresent counts a batch without shards as shard 1.
func (s Shards) listPresent() []int {
	if s.Count == 0 {
		return []int{1}
	}
	return s.Present
}

// evaluateRequirements records the evidence on all requirements but the targets, which depend on the minimums.
func (b *Batch) evaluateRequirements(variant *Variant, neighbours *NeighbourReport) []Requirement {
	requirements := b.ListRequirements()
	for i := range requirements {
		requirement := &requirements[i]
		if requirement.Kind != SkillRequirement || i < len(b.Targets) { // the targets are listed first
			continue
		}
		// A skill that is no target was only moved, so the listing is all the evidence that it needs.
		if _, isListed := variant.Conditions.Listing[requirement.Name]; isListed {
			requirement.Record(EvidenceMet, "")
		} else if cause := variant.Unlisted[requirement.Name]; cause != "" && requirement.Status == "" {
			requirement.Record(EvidenceFailed, requirement.Name+" was moved since the base, and "+cause)
		}
	}
	var shards []Requirement
	for shard := 1; shard <= max(b.Shards.Count, 1); shard++ {
		requirement := b.Shards.newRequirement(shard)
		requirement.Record(EvidenceMet, "")
		if !slices.Contains(b.Shards.listPresent(), shard) {
			requirement.Record(EvidenceMissing, "its journal was not given")
		}
		shards = append(shards, requirement)
	}
	requirements = mergeRequirements(requirements, shards)
	if neighbours != nil {
		requirements = mergeRequirements(requirements, neighbours.requirements)
	}
	for i := range requirements {
		if requirements[i].Kind != SkillRequirement && requirements[i].Status == "" {
			requirements[i].Record(EvidenceMissing, "it is in a shard whose journal was not given")
		}
	}
	return requirements
}
