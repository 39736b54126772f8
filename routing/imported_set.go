package routing

import (
	"fmt"
	"strconv"
	"strings"
)

// maxImportLines is how many imported sets are described one by one.
const maxImportLines = 5

// ImportedSet says how an eval set that is not in the documented format was read.
type ImportedSet struct {
	Path        string   `json:"path"`
	Format      string   `json:"format"`
	QueryFields []string `json:"query_fields"`
	LabelFields []string `json:"label_fields"`
	// UnreadFields name skills, qualify a label or describe an input.
	UnreadFields []string `json:"unread_fields,omitempty"`
	// InferredValues were read as the opposite of the only other value of their field.
	InferredValues []string `json:"inferred_values,omitempty"`
	PositiveCount  int      `json:"positives"`
	NegativeCount  int      `json:"negatives"`
}

// FormatImportedSets returns a line for each set. Of more than a few, those that were read alike share a line.
func FormatImportedSets(sets []ImportedSet) []string {
	type group struct {
		ImportedSet
		setCount int
	}
	var groups []*group
	byReading := map[string]*group{}
	for _, set := range sets {
		reading := set.formatReading() + set.formatCaveats()
		same := byReading[reading]
		if same == nil || len(sets) <= maxImportLines {
			groups = append(groups, &group{set, 1})
			byReading[reading] = groups[len(groups)-1]
			continue
		}
		same.setCount++
		same.PositiveCount += set.PositiveCount
		same.NegativeCount += set.NegativeCount
	}
	var lines []string
	for _, g := range groups {
		subject := g.Path
		if g.setCount > 1 {
			subject += fmt.Sprintf(" and %d more", g.setCount-1)
		}
		lines = append(lines, fmt.Sprintf("Imported %s %s: %d positive, %d negative%s",
			subject, g.formatReading(), g.PositiveCount, g.NegativeCount, g.formatCaveats()))
	}
	return lines
}

func (s ImportedSet) formatReading() string {
	reading := "as " + s.Format
	if len(s.QueryFields) > 0 {
		reading += ", queries from " + quoteFields(s.QueryFields)
	}
	return reading + ", labels from " + quoteFields(s.LabelFields)
}

func (s ImportedSet) formatCaveats() string {
	caveats := ""
	if len(s.UnreadFields) > 0 {
		caveats += "; fields not read: " + quoteFields(s.UnreadFields)
	}
	if len(s.InferredValues) > 0 {
		caveats += "; read as the opposite of the only other label: " + quoteFields(s.InferredValues)
	}
	return caveats
}

func quoteFields(fields []string) string {
	var quoted []string
	for _, field := range fields {
		quoted = append(quoted, strconv.Quote(field))
	}
	return strings.Join(quoted, ", ")
}
