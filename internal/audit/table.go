package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/syntax"
	"trigger-probe/internal/text"
)

// Role is what a skill is for, which says how it may be invoked.
type Role string

// The roles.
const (
	Infrastructure Role = "infrastructure"
	Validation     Role = "validation"
	Workflow       Role = "workflow"
	Utility        Role = "utility"
)

// MaxTableBytes is the limit on a routing table.
const MaxTableBytes = 4 << 20

// Table is a routing table: what its author has decided about each skill.
type Table struct {
	Path       string
	rows       []row
	byBareName map[string][]row
}

func newTable(path string, rows []row) *Table {
	t := &Table{Path: path, rows: rows, byBareName: map[string][]row{}}
	for _, r := range rows {
		t.byBareName[skillname.Bare(r.name)] = append(t.byBareName[skillname.Bare(r.name)], r)
	}
	return t
}

type row struct {
	name     string
	line     int
	role     Role
	layer    *int
	winsOver []string
}

// row finds a skill by its full name, else without its plugin. A nil table has no rows.
func (t *Table) row(name string) row {
	var found row
	if t == nil {
		return found
	}
	for _, r := range t.byBareName[skillname.Bare(name)] {
		if r.name == name || found.name == "" && skillname.Same(r.name, name) {
			found = r
		}
	}
	return found
}

// unknown lists the names in the table that none of the skills has.
func (t *Table) unknown(skills []*Skill) (names []string) {
	if t == nil {
		return nil
	}
	known := map[string]bool{}
	for _, s := range skills {
		known[skillname.Bare(s.Name)] = true
	}
	for _, r := range t.rows {
		for _, name := range append([]string{r.name}, r.winsOver...) {
			if !known[skillname.Bare(name)] {
				names = append(names, name)
				known[skillname.Bare(name)] = true
			}
		}
	}
	return names
}

func (r row) beats(name string) bool {
	return slices.ContainsFunc(r.winsOver, func(loser string) bool { return skillname.Same(loser, name) })
}

// ReadTable reads a routing table in YAML or JSON. Its errors name the line and the cause.
func ReadTable(path string) (*Table, error) {
	data, err := skill.ReadLimited(path, MaxTableBytes)
	if err != nil {
		return nil, err
	}
	rows, err := parseTable(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return newTable(path, rows), nil
}

const tableForm = "write `skills:` and under it `NAME: {role: utility, layer: 1, wins_over: [OTHER]}`"

func parseTable(data []byte) ([]row, error) {
	var doc, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty; " + tableForm)
	} else if err != nil {
		return nil, fmt.Errorf("not YAML or JSON in UTF-8: %w", syntax.LocateYAMLError(err))
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].Tag != "!!null") {
		return nil, errors.New("more follows the first document; keep every skill in one")
	}
	skills := doc.Content[0]
	top, err := entries(skills)
	if i := slices.IndexFunc(top, func(e entry) bool { return strings.EqualFold(e.key, "skills") }); i >= 0 {
		top, err = entries(top[i].value)
	}
	if err != nil {
		return nil, err
	}
	rows := make([]row, len(top))
	beaten := map[[2]string]bool{}
	for i, e := range top {
		rows[i], err = parseRow(e)
		if err != nil {
			return nil, err
		}
		for _, loser := range rows[i].winsOver {
			beaten[[2]string{e.key, loser}] = true
			if beaten[[2]string{loser, e.key}] {
				return nil, fmt.Errorf("line %d: %s and %s each win over the other; keep one", e.line, e.key, loser)
			}
		}
	}
	return rows, nil
}

type entry struct {
	key   string
	line  int
	value *yaml.Node
}

func entries(n *yaml.Node) ([]entry, error) {
	if n.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: a map was expected; %s", n.Line, tableForm)
	}
	var all []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		e := entry{strings.TrimSpace(pair[0].Value), pair[0].Line, pair[1]}
		if e.value.Kind == yaml.AliasNode {
			e.value = e.value.Alias
		}
		if first, repeated := lines[e.key]; repeated {
			return nil, fmt.Errorf("line %d: %.60q repeats line %d; keep one", e.line, e.key, first)
		}
		all = append(all, e)
		lines[e.key] = e.line
	}
	return all, nil
}

// mostWins keeps aliases from multiplying one long list.
const mostWins = 100

func parseRow(skill entry) (row, error) {
	r := row{name: skill.key, line: skill.line}
	if skill.value.Tag == "!!null" {
		return r, nil
	}
	fields, err := entries(skill.value)
	for _, f := range fields {
		value := strings.ToLower(strings.TrimSpace(f.value.Value))
		switch key := strings.ToLower(f.key); {
		case f.value.Tag == "!!null" || key == "note":
		case key == "role":
			r.role = Role(value)
			if !slices.Contains([]Role{Infrastructure, Validation, Workflow, Utility}, r.role) {
				return r, fmt.Errorf("line %d: the role %.40q is not infrastructure, validation, workflow or utility", f.line,
					f.value.Value)
			}
		case key == "layer":
			layer, err := strconv.Atoi(value)
			if err != nil {
				return r, fmt.Errorf("line %d: the layer %.40q is not a whole number", f.line, f.value.Value)
			}
			r.layer = &layer
		case key == "wins_over":
			if len(f.value.Content) > mostWins || f.value.Decode(&r.winsOver) != nil {
				return r, fmt.Errorf("line %d: wins_over takes a list of at most %d names, such as [pdf]", f.line, mostWins)
			}
			for i, loser := range r.winsOver {
				r.winsOver[i] = strings.TrimSpace(loser)
			}
		default:
			return r, fmt.Errorf("line %d: unknown key %.40q%s; the keys are role, layer, wins_over and note",
				f.line, f.key, text.Suggest(text.Clip(key, 40), []string{"role", "layer", "wins_over"}))
		}
	}
	return r, err
}
