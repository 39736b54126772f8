package skill

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf16"

	"go.yaml.in/yaml/v4"

	"trigger-probe/internal/syntax"
)

// Claude Code parses YAML 1.2 with Bun, and our library is closer to YAML 1.1.
// This file closes the gaps that real skills fall into.

func parseYAML(block string) (Value, *syntax.YAMLError) {
	text := yamlText(block)
	root, err := decode(text)
	if err != nil {
		var again error
		root, again = decode(respell(text))
		if again != nil {
			return Value{}, syntax.LocateYAMLError(err)
		}
		restoreQuestionMarks(root.node)
	}
	return root, stricter(root, text)
}

func decode(text string) (Value, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var doc yaml.Node
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return Value{}, nil
	} else if err != nil {
		return Value{}, err
	}
	if err := decoder.Decode(new(yaml.Node)); err == nil {
		return Value{}, errors.New("a second document follows")
	} else if !errors.Is(err, io.EOF) {
		return Value{}, err
	}
	return valueOf(doc.Content[0]), nil
}

// yamlText has LF line ends, and a zero-width space for each character that
// only our library would refuse or take for a line break.
func yamlText(block string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r != '\n' && r != '\t' && isControl(r):
			return '\u200B'
		}
		return r
	}, strings.ReplaceAll(block, "\r\n", "\n"))
}

// newInYAML12 matches an escaped backslash, to step over it, and then what 1.2
// added: JSON's escapes for a slash and an emoji, and "?" inside [a?].
var newInYAML12 = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\\\|\\/|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\b\?`)
})

// questionMark stands in for "?". It is a noncharacter, so no text holds it.
const questionMark = "\uFDD0"

func respell(text string) string {
	return newInYAML12().ReplaceAllStringFunc(text, func(match string) string {
		var high, low rune
		if _, err := fmt.Sscanf(match, `\u%x\u%x`, &high, &low); err == nil {
			return fmt.Sprintf(`\U%08X`, utf16.DecodeRune(high, low))
		}
		return cmp.Or(map[string]string{`\/`: "/", "?": questionMark}[match], match)
	})
}

func restoreQuestionMarks(n *yaml.Node) {
	if n == nil {
		return
	}
	n.Value = strings.ReplaceAll(n.Value, questionMark, "?")
	for _, child := range n.Content {
		restoreQuestionMarks(child)
	}
}

// stricter refuses what our library lets through and Claude Code does not.
func stricter(root Value, text string) *syntax.YAMLError {
	if root.Kind() != Map || root.node.Style&yaml.FlowStyle != 0 {
		return nil
	}
	values := map[int]*yaml.Node{} // by the line of their key
	for i := 0; i < len(root.node.Content); i += 2 {
		values[root.node.Content[i].Line] = root.node.Content[i+1]
	}
	var current *yaml.Node
	for i, line := range strings.Split(text, "\n") {
		if value, ok := values[i+1]; ok {
			current = value
		} else if current != nil && continuesUnindented(current, line) {
			return &syntax.YAMLError{Line: i + 1, Cause: "a value continues on a line that is not indented"}
		}
		if current != nil && current.Style&yaml.DoubleQuotedStyle != 0 &&
			strings.Contains(strings.ReplaceAll(line, `\\`, ""), `\'`) {
			return &syntax.YAMLError{Line: i + 1, Cause: `\' is no escape between double quotes`}
		}
	}
	return nil
}

func continuesUnindented(value *yaml.Node, line string) bool {
	const delimited = yaml.DoubleQuotedStyle | yaml.SingleQuotedStyle | yaml.FlowStyle
	return value.Style&delimited != 0 && line != "" && !strings.ContainsAny(line[:1], " \t#]}.")
}
