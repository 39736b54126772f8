package datafile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"trigger-probe/internal/syntax"
)

// DecodeYAML decodes a file of one YAML document, and expands its aliases and merge keys.
func DecodeYAML(text []byte) (*Node, error) {
	if countYAMLValues(text) > MaxValues {
		return nil, ErrTooManyValues
	}
	var root *Node
	converter := yamlConverter{truncations: newTruncationFinder(text)}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, newYAMLSyntaxError(err, text)
		}
		converter.truncations.search(&document)
		n, err := converter.convert(document.Content[0], 0)
		switch {
		case err != nil:
			return nil, err
		case n.Kind == Null:
		case root != nil:
			return nil, Errorf(n.Line, "a second YAML document; keep every case in one")
		default:
			root = n
		}
	}
	if root == nil {
		return nil, ErrEmpty
	}
	return root, nil
}

func newYAMLSyntaxError(err error, text []byte) error {
	located := syntax.LocateYAMLError(err)
	advice := formatHashAdvice(text)
	if advice == "" && strings.Contains(located.Cause, "expected ','") {
		advice = `; inside brackets or braces, put text with a "?" or a ":" in quotes`
	}
	return Errorf(located.Line, "%s (not valid YAML)%s", located.Cause, advice)
}

// countYAMLValues counts the characters that can start a field or an item. It needs no parser, as the YAML
// library builds its whole tree before it returns. Such characters inside text count too, and so do comments and
// empty lines, which the library also keeps.
func countYAMLValues(text []byte) int {
	count := bytes.Count(text, []byte(" #"))
	for i, b := range text {
		endsWord := i+1 == len(text) || text[i+1] <= ' ' || text[i+1] >= 0x80
		switch b {
		case ',', '[', '{':
			count++
		case '-', ':', '?', '#':
			if endsWord {
				count++
			}
		}
	}
	return max(count, bytes.Count(text, []byte("\n"))/2)
}

// yamlConverter builds the tree, and bounds the size to which aliases expand.
type yamlConverter struct {
	truncations *truncationFinder
	valueCount  int
	byteCount   int
}

func (c *yamlConverter) convert(source *yaml.Node, depth int) (*Node, error) {
	n := &Node{Line: source.Line}
	if source.Kind == yaml.AliasNode {
		source = source.Alias
	}
	c.valueCount++
	c.byteCount += len(source.Value)
	n.Truncated = c.truncations.dropped[source]
	switch {
	case c.valueCount > 2*MaxValues || c.byteCount > 4*MaxBytes:
		return nil, Errorf(n.Line, "aliases expand to more than a file may hold")
	case depth > maxDepth:
		return nil, newDepthError(n.Line)
	case source.Tag == "!!null":
	case source.Kind == yaml.ScalarNode:
		n.Kind = Scalar
		n.Text = source.Value
		n.Literal = formatYAMLLiteral(source)
	case source.Kind == yaml.SequenceNode:
		n.Kind = List
		for _, item := range source.Content {
			child, err := c.convert(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.Children = append(n.Children, child)
		}
	default:
		n.Kind = Object
		return c.convertMapping(n, source, depth)
	}
	return n, nil
}

func (c *yamlConverter) convertMapping(n *Node, mapping *yaml.Node, depth int) (*Node, error) {
	var mergedObjects []*Node
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		c.byteCount += len(key.Value)
		field, err := c.convert(mapping.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		field.Key = key.Value
		if key.Tag == "!!merge" {
			mergedObjects = append(mergedObjects, field.AsList()...)
		} else {
			n.Children = append(n.Children, field)
		}
	}
	if len(mergedObjects) > 0 {
		n = n.WithDefaults(mergedObjects...)
	}
	return n, nil
}

// formatYAMLLiteral returns the JSON spelling of a boolean or a finite number, and "" for any other scalar.
func formatYAMLLiteral(scalar *yaml.Node) string {
	var integer int64
	var number float64
	switch {
	case scalar.Tag == "!!bool":
		return strconv.FormatBool(strings.EqualFold(scalar.Value, "true"))
	case scalar.Tag == "!!int" && scalar.Decode(&integer) == nil:
		return strconv.FormatInt(integer, 10)
	case scalar.Tag != "!!int" && scalar.Tag != "!!float":
	case json.Valid([]byte(scalar.Value)):
		return scalar.Value
	case scalar.Decode(&number) == nil:
		return formatFiniteFloat(number)
	}
	return ""
}

// formatFiniteFloat returns a JSON number with an exponent, or "" for an infinity and NaN.
func formatFiniteFloat(number float64) string {
	literal := strconv.FormatFloat(number, 'e', -1, 64)
	if !json.Valid([]byte(literal)) {
		return ""
	}
	return literal
}
