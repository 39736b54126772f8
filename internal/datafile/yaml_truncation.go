package datafile

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// YAML ends unquoted text at " #", and at a comma inside braces. It does so silently, so this file
// finds the values whose text was meant to continue.

var (
	// "#123" or "#general" in running text. A comment has a space after its mark, or a gap before it.
	hashInText = regexp.MustCompile(`^( #+[^\s#]|\s+#\d| # of )`)
	// Text that cannot be whole before a "#", as in "add a ## Usage heading".
	endsInArticle = regexp.MustCompile(`\S (a|an|the)$`)
	// The two halves of "issue # 123".
	endsInNumbered = regexp.MustCompile(`(?i)\b(issue|pr|ticket|bug|order|invoice)$`)
	spacedNumber   = regexp.MustCompile(`^ # \d`)
	// A "#123" after unquoted text on any line.
	hashOnLine = regexp.MustCompile(`(?m)^[^#"'\n]*[^#"'\s] #[^\s#]`)
)

// truncationFinder holds a YAML file by characters, as the library counts its columns so.
type truncationFinder struct {
	text       []rune
	lineStarts []int32
	dropped    map[*yaml.Node]string
}

func newTruncationFinder(text []byte) *truncationFinder {
	finder := &truncationFinder{text: bytes.Runes(text), lineStarts: []int32{0}, dropped: map[*yaml.Node]string{}}
	for i, r := range finder.text {
		if isYAMLBreak(r) {
			finder.lineStarts = append(finder.lineStarts, int32(i+1))
		}
	}
	return finder
}

func isYAMLBreak(r rune) bool { return r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' }

// search records the text that was dropped from each unquoted value under parent.
func (f *truncationFinder) search(parent *yaml.Node) {
	for i, child := range parent.Content {
		isValue := parent.Kind == yaml.MappingNode && i%2 == 1
		switch {
		case child.Kind != yaml.ScalarNode:
			f.search(child)
		case child.Style == yaml.TaggedStyle && !strings.HasPrefix(child.Tag, "!!"):
			f.dropped[child] = child.Tag
		case child.Style != 0:
		case isValue && f.isKeyWithoutColon(parent, i+1):
			f.dropped[child] = ", " + parent.Content[i+1].Value
		case isValue:
			f.searchAfter(child, parent.Content[i-1].Column)
		case parent.Kind == yaml.SequenceNode:
			f.searchAfter(child, parent.Column)
		}
	}
}

// isKeyWithoutColon detects a key such as "world" in {query: Hello, world}.
func (f *truncationFinder) isKeyWithoutColon(mapping *yaml.Node, keyIndex int) bool {
	if mapping.Style&yaml.FlowStyle == 0 || keyIndex >= len(mapping.Content) {
		return false
	}
	key := mapping.Content[keyIndex]
	after := f.skipSpace(f.findEnd(key))
	return key.Kind == yaml.ScalarNode && key.Style == 0 && after < len(f.text) && f.text[after] != ':'
}

// searchAfter examines the comment that follows a value whose key or dash stands in parentColumn.
func (f *truncationFinder) searchAfter(value *yaml.Node, parentColumn int) {
	end := f.findEnd(value)
	hash := f.skipSpace(end)
	if hash == len(f.text) || f.text[hash] != '#' {
		return
	}
	lineEnd := hash
	for lineEnd < len(f.text) && !isYAMLBreak(f.text[lineEnd]) {
		lineEnd++
	}
	gap := string(f.text[end:hash])
	comment := string(f.text[hash:lineEnd])
	if strings.Contains(gap, "\n") {
		// On a later line, it continues the text only if it is indented as the text would be.
		indent := len(gap) - 1 - strings.LastIndex(gap, "\n")
		if indent < parentColumn || indent >= value.Column && value.Value != "" || isCommentedOutYAML(comment) {
			return
		}
		gap = " "
	}
	if continuesText(value.Value, gap+comment) {
		f.dropped[value] = comment
	}
}

var commentedOutYAML = regexp.MustCompile(`^#+(- |[A-Za-z_]+:)`)

// isCommentedOutYAML reports whether a comment is a field or an item that was commented out.
func isCommentedOutYAML(comment string) bool { return commentedOutYAML.MatchString(comment) }

func continuesText(text, rest string) bool {
	return hashInText.MatchString(rest) ||
		endsInArticle.MatchString(text) && strings.HasPrefix(rest, " #") ||
		endsInNumbered.MatchString(text) && spacedNumber.MatchString(rest)
}

// findEnd returns the offset after an unquoted value, which may run over several lines.
func (f *truncationFinder) findEnd(value *yaml.Node) int {
	if value.Line > len(f.lineStarts) {
		return len(f.text)
	}
	offset := min(int(f.lineStarts[value.Line-1])+value.Column-1, len(f.text))
	if value.Anchor != "" {
		offset = min(offset+len("&"+value.Anchor), len(f.text))
	}
	for _, r := range value.Value {
		if !unicode.IsSpace(r) {
			offset = min(f.skipSpace(offset)+1, len(f.text))
		}
	}
	return offset
}

func (f *truncationFinder) skipSpace(offset int) int {
	for offset < len(f.text) && unicode.IsSpace(f.text[offset]) {
		offset++
	}
	return offset
}

// CheckComplete returns an error if YAML dropped a part of the node's text.
func (n *Node) CheckComplete() error {
	if n == nil || n.Truncated == "" {
		return nil
	}
	return Errorf(n.Line, "YAML drops %.40q from the unquoted text %.60q; put the whole text in quotes",
		n.Truncated, n.Text)
}

// formatHashAdvice points to a "#" that may be why a file is not valid YAML.
func formatHashAdvice(text []byte) string {
	match := hashOnLine.FindIndex(text)
	if match == nil {
		return ""
	}
	return fmt.Sprintf(`; line %d: a " #" starts a comment; if it is text, put that text in quotes`,
		LineAt(text, match[0]))
}
