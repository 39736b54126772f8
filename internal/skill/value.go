package skill

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Kind is the type of a frontmatter value.
type Kind string

// The kinds, worded to fit into a sentence.
const (
	Null   Kind = "empty"
	String Kind = "a string"
	Number Kind = "a number"
	Bool   Kind = "a boolean"
	List   Kind = "a list"
	Map    Kind = "a mapping"
)

// Value is a frontmatter value. The zero Value is Null and stands for an absent
// key. Aliases are followed a step at a time, so nested ones cannot blow up.
type Value struct{ node *yaml.Node }

func valueOf(n *yaml.Node) Value {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return Value{n}
}

// Kind is the value's type.
func (v Value) Kind() Kind {
	switch {
	case v.node == nil:
		return Null
	case v.node.Kind == yaml.SequenceNode:
		return List
	case v.node.Kind == yaml.MappingNode:
		return Map
	}
	switch v.node.ShortTag() {
	case "!!null":
		return Null
	case "!!int", "!!float":
		return Number
	case "!!bool":
		return Bool
	}
	return String
}

// Text is a scalar as text, and "" for any other kind.
func (v Value) Text() string {
	switch v.Kind() {
	case String:
		return v.node.Value
	case Bool:
		return strings.ToLower(v.node.Value)
	case Number:
		var n float64
		if v.node.Decode(&n) != nil {
			return v.node.Value
		}
		return strconv.FormatFloat(n, 'f', -1, 64)
	default:
		return ""
	}
}

// Bool reads true/false, yes/no, on/off and 1/0 in any letter case.
func (v Value) Bool() (value, known bool) {
	switch strings.ToLower(strings.TrimSpace(v.Text())) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

// Plain reports whether the value is a scalar written without quotes or a block marker.
func (v Value) Plain() bool {
	return v.node != nil && v.node.Kind == yaml.ScalarNode && v.node.Style == 0
}

// Literal reports whether the value is a block scalar opened with "|".
func (v Value) Literal() bool {
	return v.node != nil && v.node.Style&yaml.LiteralStyle != 0
}

// Items are the items of a list.
func (v Value) Items() []Value {
	if v.Kind() != List {
		return nil
	}
	items := make([]Value, len(v.node.Content))
	for i, n := range v.node.Content {
		items[i] = valueOf(n)
	}
	return items
}

// Strings are the scalar items of a list, or the comma-separated parts of a
// scalar, trimmed and without the blank ones.
func (v Value) Strings() []string {
	parts := strings.Split(v.Text(), ",")
	for _, item := range v.Items() {
		parts = append(parts, item.Text())
	}
	var out []string
	for _, part := range parts {
		part = strings.TrimSpace(part)
		if part != "" {
			out = append(out, part)
		}
	}
	return out
}

// Field is a key of a mapping with its value.
type Field struct {
	Key string
	Value
	// Line and EndLine span the key with its value. Only top-level fields have
	// them, and Source, the text of those lines.
	Line, EndLine int
	Source        string
}

// Fields are the entries of a mapping in the order written, repeats included.
func (v Value) Fields() []Field {
	if v.Kind() != Map {
		return nil
	}
	fields := make([]Field, len(v.node.Content)/2)
	for i := range fields {
		fields[i] = Field{Key: valueOf(v.node.Content[2*i]).Text(), Value: valueOf(v.node.Content[2*i+1])}
	}
	return fields
}

// Get looks a key up in a mapping.
func (v Value) Get(key string) Value { return last(v.Fields(), key).Value }

// last finds the last field with the key, which is the one that Claude Code keeps.
func last(fields []Field, key string) Field {
	for i := len(fields) - 1; i >= 0; i-- {
		if fields[i].Key == key {
			return fields[i]
		}
	}
	return Field{}
}
