package transcript

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Tree holds something for each row of a session's main conversation. A rewind makes it branch.
// The zero value is empty.
type Tree[T any] struct {
	// Values are in the order of their rows.
	Values []T

	parents  []int
	byUUID   map[string]int
	isLinked bool // some row names its parent
}

const (
	rowAbove = -1 // stands in for a parent that is not in the file
	noParent = -2
)

// Add leaves out a subagent's row, a repeated one, and one that is no part of a conversation.
func (t *Tree[T]) Add(row *Row, value T) {
	_, isRepeated := t.byUUID[row.UUID]
	if isRepeated || row.InSubagent || row.UUID == "" && !row.IsMessage() {
		return
	}
	parent, found := t.byUUID[row.Parent.Str]
	switch {
	case found:
	case row.Parent.Exists() && row.Parent.Type == gjson.Null:
		parent = noParent
	default:
		parent = rowAbove
	}
	if t.byUUID == nil {
		t.byUUID = map[string]int{}
	}
	if row.UUID != "" {
		t.byUUID[strings.Clone(row.UUID)] = len(t.Values)
	}
	t.isLinked = t.isLinked || row.Parent.Str != ""
	t.parents = append(t.parents, parent)
	t.Values = append(t.Values, value)
}

// Back gives a position in Values, and then those that led to it, as far as the start or the last compaction.
func (t *Tree[T]) Back(from int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := from; at >= 0 && yield(at); {
			switch parent := t.parents[at]; {
			case parent >= 0:
				at = parent
			case parent == noParent && t.isLinked:
				return
			default:
				at--
			}
		}
	}
}
