// Package datafile decodes JSON, JSON Lines, YAML and TOML into one tree that keeps the order and the line of each
// value. It bounds the time and the memory that an untrusted file can take, and knows nothing of labels.
package datafile

import (
	"strings"
	"unicode"
)

// Kind is the type of a Node.
type Kind uint8

// The kinds of Node.
const (
	Null Kind = iota
	Scalar
	List
	Object
)

// Node is one decoded value. Its methods accept a nil receiver, which stands for an absent field.
type Node struct {
	Kind Kind
	Line int
	Key  string // as written, if the parent is an Object
	Text string // of a Scalar
	// Literal is the JSON spelling of a number or a boolean. It is empty for a string.
	Literal string
	// Truncated is the text that YAML dropped from the end of an unquoted Scalar.
	Truncated string
	Children  []*Node
}

// NewString returns a string Scalar.
func NewString(key, text string, line int) *Node {
	return &Node{Kind: Scalar, Key: key, Text: text, Line: line}
}

// NormalizeKey maps should_trigger, shouldTrigger and "Should trigger?" to one string.
func NormalizeKey(key string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '_' || r == '-' || r == '\'' || r == '?' || r == '/' || unicode.IsSpace(r):
			return -1
		default:
			return unicode.ToLower(r)
		}
	}, key)
}

// Get returns the field of an Object under the first of normalizedKeys that it has, or nil.
func (n *Node) Get(normalizedKeys ...string) *Node {
	if n == nil || n.Kind != Object {
		return nil
	}
	for _, key := range normalizedKeys {
		for _, field := range n.Children {
			if NormalizeKey(field.Key) == key {
				return field
			}
		}
	}
	return nil
}

// Value returns the trimmed text of a Scalar, and "" for any other node.
func (n *Node) Value() string {
	if n == nil {
		return ""
	}
	return strings.TrimSpace(n.Text)
}

// Items returns the items of a List or the fields of an Object.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// AsList returns the items of a List, and any other value as a list of one item.
func (n *Node) AsList() []*Node {
	if n == nil || n.Kind == List {
		return n.Items()
	}
	return []*Node{n}
}

// IsBlank reports whether the node is absent, null, or an empty string, list or object.
func (n *Node) IsBlank() bool { return n.Value() == "" && len(n.Items()) == 0 }

// IsBoolean reports whether the node is the literal true or false.
func (n *Node) IsBoolean() bool { return n != nil && (n.Literal == "true" || n.Literal == "false") }

// WithKey returns a shallow copy of the node under another key.
func (n *Node) WithKey(key string) *Node {
	field := *n
	field.Key = key
	return &field
}

// WithDefaults returns a shallow copy of an Object, plus the first field of each key that only defaults have.
func (n *Node) WithDefaults(defaults ...*Node) *Node {
	merged := *n
	merged.Children = append([]*Node(nil), n.Children...)
	hasKey := map[string]bool{}
	for _, field := range n.Children {
		hasKey[field.Key] = true
	}
	for _, object := range defaults {
		for _, field := range object.Items() {
			if !hasKey[field.Key] {
				hasKey[field.Key] = true
				merged.Children = append(merged.Children, field)
			}
		}
	}
	return &merged
}
