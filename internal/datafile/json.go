package datafile

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// DecodeJSON decodes one JSON value, which may have comments and trailing commas.
func DecodeJSON(text []byte) (*Node, error) { return new(JSONDecoder).Decode(text, 1) }

// DecodeJSONLines decodes one JSON value per line into a List. It skips blank lines and comment lines.
func DecodeJSONLines(text []byte) (*Node, error) {
	var decoder JSONDecoder
	root := &Node{Kind: List, Line: 1}
	lineNumber := 0
	for line := range bytes.Lines(text) {
		lineNumber++
		line = bytes.TrimSpace(line)
		if len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) {
			continue
		}
		if len(root.Children) == MaxCases {
			return nil, ErrTooManyCases
		}
		item, err := decoder.Decode(line, lineNumber)
		if err != nil {
			return nil, err
		}
		root.Children = append(root.Children, item)
	}
	return root, nil
}

// JSONDecoder decodes the JSON values of one file, and applies MaxValues to their sum.
type JSONDecoder struct {
	tokens     jsontext.Decoder
	lines      lineCounter
	valueCount int
}

var lenientOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Decode decodes one value whose text starts at firstLine of the file.
func (d *JSONDecoder) Decode(text []byte, firstLine int) (*Node, error) {
	if !jsontext.Value(text).IsValid(lenientOptions...) {
		var err error
		text, err = standardizeJSON(text, firstLine)
		if err != nil {
			return nil, err
		}
	}
	d.tokens.Reset(bytes.NewBuffer(text), lenientOptions...)
	d.lines = lineCounter{text: text, line: firstLine}
	return d.readValue(0)
}

// standardizeJSON replaces comments and trailing commas with spaces, or locates the syntax error.
func standardizeJSON(text []byte, firstLine int) ([]byte, error) {
	if err := checkDelimiterCount(text); err != nil {
		return nil, err
	}
	standard, err := hujson.Standardize(append(bytes.Clone(text), '\n')) // a line comment needs its newline
	if err == nil {
		return standard, nil
	}
	line := 1
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line) // the library has no typed position
	line = min(line, LineAt(text, len(bytes.TrimRight(text, " \t\n"))))
	return nil, Errorf(firstLine-1+line, "not valid JSON: %.200v", cmp.Or(errors.Unwrap(err), err))
}

func (d *JSONDecoder) readValue(depth int) (*Node, error) {
	d.valueCount++
	if d.valueCount > MaxValues {
		return nil, ErrTooManyValues
	}
	token, err := d.tokens.ReadToken()
	n := &Node{Kind: Scalar, Line: d.lines.advanceTo(int(d.tokens.InputOffset()))}
	if err != nil {
		return nil, Errorf(n.Line, "not valid JSON: %w", err)
	}
	switch token.Kind() {
	case 'n':
		n.Kind = Null
	case '"':
		n.Text = token.String()
	case '[':
		n.Kind = List
		return n, d.readChildren(n, ']', depth)
	case '{':
		n.Kind = Object
		return n, d.readChildren(n, '}', depth)
	default:
		n.Literal = token.String()
		n.Text = formatJSONLiteral(n.Literal)
	}
	return n, nil
}

func (d *JSONDecoder) readChildren(parent *Node, end jsontext.Kind, depth int) error {
	if depth == maxDepth {
		return newDepthError(parent.Line)
	}
	for d.tokens.PeekKind() != end {
		key := ""
		if parent.Kind == Object {
			token, err := d.tokens.ReadToken()
			if err != nil {
				return Errorf(d.lines.line, "not valid JSON: %w", err)
			}
			key = token.String()
		}
		child, err := d.readValue(depth + 1)
		if err != nil {
			return err
		}
		child.Key = key
		parent.Children = append(parent.Children, child)
	}
	_, err := d.tokens.ReadToken()
	return err
}

// formatJSONLiteral writes 1.50 as 1.5 and 1e2 as 100. Case IDs hash this form of a tool call's input.
func formatJSONLiteral(literal string) string {
	if literal == "true" || literal == "false" || !strings.ContainsAny(literal, ".eE") {
		return literal
	}
	number, _ := strconv.ParseFloat(literal, 64) // an overflow gives an infinity
	return strconv.FormatFloat(number, 'f', -1, 64)
}
