package evalset

import (
	"cmp"
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
	"trigger-probe/internal/importer"
)

// documentedFields are the fields of a case in the documented format.
var documentedFields = importer.NewWordSet(`query should_trigger expected_skill also_ok ambiguous_with near_miss_of
	owner history history_file files git split id source class`)

// parseDocumented is the strict parser. It accepts a list of objects with a "query", and a label in exactly the
// documented spelling. For anything else it reports false, and an importer reads the file or says what is wrong.
func parseDocumented(root *datafile.Node) ([]importer.Case, bool) {
	if root.Kind != datafile.List {
		return nil, false
	}
	parser := documentedParser{isIgnoredKey: map[string]bool{}}
	cases := make([]importer.Case, len(root.Children))
	for i, item := range root.Children {
		var ok bool
		cases[i], ok = parser.parseCase(item)
		if !ok {
			return nil, false
		}
	}
	return cases, true
}

type documentedParser struct {
	isIgnoredKey map[string]bool // caches the classification of undocumented keys
}

func (p documentedParser) parseCase(item *datafile.Node) (importer.Case, bool) {
	c := importer.Case{Line: item.Line, Fields: item}
	if item.Kind != datafile.Object {
		return c, false
	}
	fields := map[string]*datafile.Node{}
	for _, field := range item.Children {
		if fields[field.Key] != nil || !documentedFields[field.Key] && !p.isIgnored(field) {
			return c, false
		}
		fields[field.Key] = field
	}
	c.Query = fields["query"].Value()
	if c.Query == "" || importer.CheckQuery(fields["query"]) != nil {
		return c, false
	}
	_, classLabel := importer.ParseClass(fields["class"].Value())
	if shouldTrigger := fields["should_trigger"]; shouldTrigger != nil {
		c.Label = importer.ParseBoolean(shouldTrigger.Literal)
		if !shouldTrigger.IsBoolean() || cmp.Or(classLabel, c.Label) != c.Label {
			return c, false
		}
	}
	c.Label = cmp.Or(c.Label, classLabel)
	expected := fields["expected_skill"]
	if expected == nil {
		return c, c.Label != importer.NoLabel
	}
	if expected.Text == "none" {
		c.SaysNone = true
		return c, c.Label != importer.Positive
	}
	for _, name := range expected.AsList() {
		if !importer.IsSkillName(name.Text) && expected.Kind != datafile.Null {
			return c, false
		}
		if name.Text != "" {
			c.Expected = append(c.Expected, name.Text)
		}
	}
	c.Expected = importer.Distinct(c.Expected)
	return c, true
}

// isIgnored reports whether an undocumented field cannot be a label, by its key and by its value.
func (p documentedParser) isIgnored(field *datafile.Node) bool {
	isLabelKey := func(key string) bool {
		isIgnored, isCached := p.isIgnoredKey[key]
		if !isCached {
			isIgnored = !importer.IsLabelKey(key) && !strings.EqualFold(key, "query")
			p.isIgnoredKey[key] = isIgnored
		}
		return !isIgnored
	}
	isNestedLabel := func(inner *datafile.Node) bool { return inner.Key != "" && isLabelKey(field.Key+"."+inner.Key) }
	return !isLabelKey(field.Key) && !slices.ContainsFunc(field.Children, isNestedLabel) &&
		!importer.IsNegativeMarker(field.Text)
}
