package datafile

import (
	"errors"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// DecodeTOML decodes a TOML document. It uses the library's parser, as its decoder keeps neither order nor lines.
func DecodeTOML(text []byte) (*Node, error) {
	if err := checkDelimiterCount(text); err != nil {
		return nil, err
	}
	builder := tomlBuilder{lines: lineCounter{text: text, line: 1}, containers: map[tomlKey]*Node{}}
	root := &Node{Kind: Object, Line: 1}
	table := root
	var parser unstable.Parser
	parser.Reset(text)
	for builder.err == nil && parser.NextExpression() {
		expression := parser.Expression()
		switch expression.Kind {
		case unstable.KeyValue:
			builder.addKeyValue(table, expression, 0)
		case unstable.Table:
			parent, key := builder.resolveKey(root, expression)
			table = builder.findOrAddContainer(parent, key, Object)
		case unstable.ArrayTable:
			parent, key := builder.resolveKey(root, expression)
			table = builder.addChild(builder.findOrAddContainer(parent, key, List), "", Object)
		}
	}
	if parserError, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		line := LineAt(text, int(parser.Range(parserError.Highlight).Offset))
		return nil, Errorf(line, "not valid TOML: %s", parserError.Message)
	}
	return root, errors.Join(parser.Error(), builder.err)
}

type tomlKey struct {
	parent *Node
	key    string
}

type tomlBuilder struct {
	lines      lineCounter
	containers map[tomlKey]*Node // the tables and arrays of tables, which later expressions can extend
	valueCount int
	err        error // the first exceeded limit
}

func (b *tomlBuilder) addChild(parent *Node, key string, kind Kind) *Node {
	b.valueCount++
	if b.valueCount > MaxValues {
		b.err = ErrTooManyValues
	}
	child := &Node{Kind: kind, Key: key, Line: b.lines.line}
	parent.Children = append(parent.Children, child)
	return child
}

func (b *tomlBuilder) findOrAddContainer(parent *Node, key string, kind Kind) *Node {
	container := b.containers[tomlKey{parent, key}]
	if container == nil {
		container = b.addChild(parent, key, kind)
		b.containers[tomlKey{parent, key}] = container
	}
	return container
}

// resolveKey follows the dotted key of expression from table, and returns the last table and the last key.
func (b *tomlBuilder) resolveKey(table *Node, expression *unstable.Node) (parent *Node, key string) {
	parts := expression.Key()
	for depth := 0; parts.Next() && b.err == nil; depth++ {
		b.lines.advanceTo(int(parts.Node().Raw.Offset))
		if depth == maxDepth {
			b.err = newDepthError(b.lines.line)
		}
		if depth > 0 {
			table = b.findOrAddContainer(table, key, Object)
		}
		if table.Kind == List && len(table.Children) > 0 {
			table = table.Children[len(table.Children)-1]
		}
		key = string(parts.Node().Data)
	}
	return table, key
}

func (b *tomlBuilder) addKeyValue(table *Node, expression *unstable.Node, depth int) {
	parent, key := b.resolveKey(table, expression)
	b.addValue(parent, key, expression.Value(), depth)
}

func (b *tomlBuilder) addValue(parent *Node, key string, value *unstable.Node, depth int) {
	b.lines.advanceTo(int(value.Raw.Offset))
	if depth == maxDepth {
		b.err = newDepthError(b.lines.line)
	}
	children := value.Children()
	switch value.Kind {
	case unstable.Array:
		list := b.addChild(parent, key, List)
		for b.err == nil && children.Next() {
			b.addValue(list, "", children.Node(), depth+1)
		}
	case unstable.InlineTable:
		table := b.addChild(parent, key, Object)
		for b.err == nil && children.Next() {
			b.addKeyValue(table, children.Node(), depth+1)
		}
	default:
		scalar := b.addChild(parent, key, Scalar)
		scalar.Text = string(value.Data)
		scalar.Literal = formatTOMLLiteral(value.Kind, scalar.Text)
	}
}

// formatTOMLLiteral returns the JSON spelling of a boolean or a finite number, and "" for any other scalar.
func formatTOMLLiteral(kind unstable.Kind, text string) string {
	switch kind {
	case unstable.Bool:
		return text
	case unstable.Integer:
		if integer, err := strconv.ParseInt(text, 0, 64); err == nil {
			return strconv.FormatInt(integer, 10)
		}
	case unstable.Float:
		if number, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64); err == nil {
			return formatFiniteFloat(number)
		}
	}
	return ""
}
