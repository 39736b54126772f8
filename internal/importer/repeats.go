package importer

import (
	"maps"
	"slices"

	"trigger-probe/internal/datafile"
)

// distinguishingKeys are the fields by which two cases with one query can differ in more than their labels.
var distinguishingKeys = append(slices.Sorted(maps.Keys(qualifierKeys)),
	"history", "historyfile", "files", "git", "split")

// mergeRepeats merges each case into an earlier one with the same query and inputs, if their labels agree.
// Any other repeat stays, for the caller to reject.
func (f *File) mergeRepeats() {
	const maxMergedCount = 10 // per case, as each merge takes time in the size of the result
	type ownedQuery struct{ owner, query string }
	mergedCounts := map[int]int{}
	indexByQuery := map[ownedQuery]int{}
	var kept []Case
	for _, c := range f.Cases {
		index, exists := indexByQuery[ownedQuery{c.Owner, c.Query}]
		if !exists {
			indexByQuery[ownedQuery{c.Owner, c.Query}] = len(kept)
		}
		if !exists || mergedCounts[index] == maxMergedCount || !hasSameInputs(kept[index], c) ||
			!kept[index].mergeLabels(c) {
			kept = append(kept, c)
			continue
		}
		mergedCounts[index]++
		err := datafile.Errorf(c.Line, "the query %.80q repeats line %d, and runs once", c.Query, kept[index].Line)
		if c.Path != "" {
			err = &memberError{c.Path, skipError("its prompt repeats that of " + kept[index].Path)}
		}
		f.Skipped = append(f.Skipped, Skipped{c.Owner, err})
	}
	f.Cases = kept
}

func hasSameInputs(a, b Case) bool {
	isSame := func(key string) bool {
		return slices.Equal(a.Fields.Get(key).AppendJSON(nil), b.Fields.Get(key).AppendJSON(nil))
	}
	// The path of a history_file starts at the case's own file.
	return a.Split == b.Split && all(distinguishingKeys, isSame) &&
		(a.Path == b.Path || a.Fields.Get("historyfile") == nil)
}

// mergeLabels adds the forbidden skills of other, if that is all in which it differs. It reports whether it did.
func (c *Case) mergeLabels(other Case) bool {
	onlyForbids := func(c Case) bool { return c.Label == Negative && len(c.Forbidden) > 0 && len(c.Expected) == 0 }
	isSame := c.Label == other.Label && slices.Equal(c.Expected, other.Expected) && c.subject == other.subject
	isNarrowed := onlyForbids(*c) && len(other.Expected) > 0 && other.IsPositive() ||
		onlyForbids(other) && len(c.Expected) > 0 && c.IsPositive()
	forbidden := Distinct(slices.Concat(c.Forbidden, other.Forbidden))
	if !isSame && !isNarrowed || intersects(slices.Concat(c.Expected, other.Expected), forbidden) {
		return false
	}
	if onlyForbids(*c) && isNarrowed {
		c.Label, c.Expected = other.Label, other.Expected
	}
	c.Forbidden = forbidden
	c.SaysNone = c.SaysNone || other.SaysNone
	return true
}
