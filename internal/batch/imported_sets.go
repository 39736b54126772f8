package batch

import (
	"trigger-probe/evalset"
	"trigger-probe/routing"
)

// ListImportedSets says how each of the sets that are not in the documented format was read.
func ListImportedSets(sets []evalset.Set) []routing.ImportedSet {
	var imported []routing.ImportedSet
	isListed := map[[2]string]bool{}
	for _, set := range sets {
		key := [2]string{set.Path, set.Skill}
		if set.Import != nil && !isListed[key] {
			isListed[key] = true
			imported = append(imported, routing.ImportedSet{
				Path: set.Path, Format: set.Import.Format,
				QueryFields: set.Import.QueryFields, LabelFields: set.Import.LabelFields,
				UnreadFields: set.Import.UnreadFields, InferredValues: set.Import.InferredValues,
				PositiveCount: set.Import.PositiveCount, NegativeCount: set.Import.NegativeCount,
			})
		}
	}
	return imported
}
