package importer

import (
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

// table is a list of cases seen by columns. The meaning of a field often shows only in all its values together.
type table struct {
	caseList
	report  Report
	isSkill func(name string) bool
	// fileOwner is the skill that the whole file belongs to, or "".
	fileOwner string

	rows    []row
	columns []*column
	byKey   map[string]*column

	promptColumns []*column
	chosenQuery   *column // by Source.QueryKey
	chosenLabel   *column // by Source.LabelKey

	roles             [subjectRole + 1]bool // of its columns
	hasSpecificColumn bool
	listsPositives    bool // see listsOnlyPositives
}

// row is one item of a list.
type row struct {
	item  *datafile.Node
	cells []cell
}

// cell is one field of a row.
type cell struct {
	*datafile.Node
	column *column
	value  labelValue // zero in a column of prompts
}

func newTable(list caseList, source Source, isSkill func(string) bool) *table {
	t := &table{caseList: list, isSkill: isSkill, fileOwner: source.Owner, byKey: map[string]*column{}}
	for _, item := range list.items {
		r := row{item: item}
		for _, field := range flattenFields(item) {
			c := t.findOrAddColumn(field.Key)
			c.countText(field)
			r.cells = append(r.cells, cell{Node: field, column: c})
		}
		t.rows = append(t.rows, r)
	}
	if source.QueryKey != "" {
		t.chosenQuery = t.byKey[datafile.NormalizeKey(source.QueryKey)]
	}
	if source.LabelKey != "" {
		t.chosenLabel = t.byKey[datafile.NormalizeKey(source.LabelKey)]
	}
	t.promptColumns = t.findPromptColumns()
	t.parseValues()
	t.confirmRoles()
	return t
}

// flattenFields returns the fields of an object, and those of the objects in it under keys such as "vars.prompt".
func flattenFields(item *datafile.Node) []*datafile.Node {
	if item.Kind != datafile.Object {
		return nil
	}
	fields := slices.Clip(item.Children)
	for _, outer := range item.Children {
		if outer.Kind != datafile.Object || len(outer.Key) > maxKeyBytes || strings.EqualFold(outer.Key, "files") {
			continue
		}
		for _, inner := range outer.Children {
			fields = append(fields, inner.WithKey(outer.Key+"."+inner.Key))
		}
	}
	return fields
}

func (t *table) findOrAddColumn(key string) *column {
	normalized := datafile.NormalizeKey(clipKey(key))
	if t.byKey[normalized] == nil {
		c := newColumn(key)
		t.byKey[normalized] = c
		t.columns = append(t.columns, c)
		t.hasSpecificColumn = t.hasSpecificColumn || c.isSpecific || c.isMistyped
	}
	return t.byKey[normalized]
}

// maxMarkerBytes bounds the values that are parsed under a key without a role.
const maxMarkerBytes = 40

func (t *table) parseValues() {
	for _, r := range t.rows {
		for i := range r.cells {
			field := &r.cells[i]
			c := field.column
			switch {
			case c == t.chosenLabel || c.role != noRole:
				field.value = c.parse(field.Node, t.isSkill)
			case c.isPrompt || inputKeys[c.normalized]:
				continue
			case len(field.Text) > maxMarkerBytes && !modals.HasAny(c.words):
				field.value = labelValue{isUnclear: true}
			default:
				field.value = c.parse(field.Node, t.isSkill)
			}
			c.countValue(*field, t.isSkill)
		}
	}
}

// confirmRoles corrects the role that a key suggests by the values under it.
func (t *table) confirmRoles() {
	hasNamedSkills := slices.ContainsFunc(t.columns, func(c *column) bool {
		return c.role == expectRole && len(c.knownNames) > 0
	})
	for _, c := range t.columns {
		isOutcome := c.role == expectRole && !c.isSpecific && !modals.HasAny(c.words) && !genericKeys[c.unwrap()] &&
			t.hasColumn(resultKeys...)
		isOnlySkillColumn := !hasNamedSkills && len(c.knownNames) > len(c.unknownNames) && !c.isMostlyProse()
		switch {
		case c == t.chosenLabel:
		case c.isVague() && len(c.knownNames) == 0, isOutcome: // "required": true, or "triggers": 0 in a result
			c.role = noRole
		case c.role == subjectRole && c.countLabel(Positive, booleanWord) > 0: // "skill": true
			c.role = expectRole
		case c.role == noRole && isOnlySkillColumn && len(c.words) == 2 && modals[c.words[0]] && !noteWords[c.words[1]]:
			c.role = expectRole // "Expected specialist"
		}
		t.roles[c.role] = true
	}
}

// inputKeys are the documented fields that are neither the query nor a label.
var inputKeys = NewWordSet("id source split history historyfile files git nearmissof owner")

func (t *table) hasColumn(normalizedKeys ...string) bool {
	return slices.ContainsFunc(normalizedKeys, func(key string) bool { return t.byKey[key] != nil })
}

// find returns the first field of the row under one of normalizedKeys, in their order, or nil.
func (r row) find(normalizedKeys ...string) *datafile.Node {
	for _, key := range normalizedKeys {
		for _, field := range r.cells {
			if field.column.normalized == key {
				return field.Node
			}
		}
	}
	return nil
}
