package datafile

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"encoding/json/jsontext"
	"math"
	"slices"
	"strconv"
	"strings"
)

// AppendJSON appends the value with its fields in their order. Case IDs hash these bytes, so strings keep the
// escapes of encoding/json v1.
func (n *Node) AppendJSON(out []byte) []byte {
	switch {
	case n == nil || n.Kind == Null:
		return append(out, "null"...)
	case n.Literal != "" && json.Valid([]byte(n.Text)):
		return append(out, n.Text...)
	case n.Kind == Scalar:
		return appendEscapedString(out, n.Text)
	}
	return appendContainer(out, n.Kind, n.Children, appendEscapedString, (*Node).AppendJSON)
}

func appendEscapedString(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return append(out, quoted...)
}

func appendContainer(out []byte, kind Kind, children []*Node,
	appendKey func([]byte, string) []byte, appendValue func(*Node, []byte) []byte,
) []byte {
	brackets := "[]"
	if kind == Object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range children {
		if i > 0 {
			out = append(out, ',')
		}
		if kind == Object {
			out = append(appendKey(out, child.Key), ':')
		}
		out = appendValue(child, out)
	}
	return append(out, brackets[1])
}

// SHA256 returns the hexadecimal digest of the value as Python's
// json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":")) writes it.
func (n *Node) SHA256() string {
	sum := sha256.Sum256(n.appendCanonicalJSON(nil))
	return hex.EncodeToString(sum[:])
}

func (n *Node) appendCanonicalJSON(out []byte) []byte {
	children := n.Children
	switch {
	case n.Kind == Null:
		return append(out, "null"...)
	case n.Literal != "":
		return append(out, formatPythonLiteral(n.Literal)...)
	case n.Kind == Scalar:
		return appendMinimalString(out, n.Text)
	case n.Kind == Object:
		// Python keeps the last value of a repeated key.
		children = slices.Clone(children)
		slices.Reverse(children)
		slices.SortStableFunc(children, func(a, b *Node) int { return strings.Compare(a.Key, b.Key) })
		children = slices.CompactFunc(children, func(a, b *Node) bool { return a.Key == b.Key })
	}
	return appendContainer(out, n.Kind, children, appendMinimalString, (*Node).appendCanonicalJSON)
}

func appendMinimalString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // invalid UTF-8 is replaced
	return out
}

// formatPythonLiteral keeps the digits of an integer, and writes a float as Python's repr does.
func formatPythonLiteral(literal string) string {
	number, _ := strconv.ParseFloat(literal, 64) // an overflow gives an infinity, as in Python
	magnitude := math.Abs(number)
	switch {
	case literal == "-0":
		return "0"
	case literal == "true" || literal == "false" || !strings.ContainsAny(literal, ".eE"):
		return literal
	case math.IsInf(number, 1):
		return "Infinity"
	case math.IsInf(number, -1):
		return "-Infinity"
	case magnitude >= 1e16 || magnitude < 1e-4 && number != 0:
		return strconv.FormatFloat(number, 'e', -1, 64)
	case number == math.Trunc(number):
		return strconv.FormatFloat(number, 'f', 1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
