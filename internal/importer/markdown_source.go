package importer

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"trigger-probe/internal/datafile"
)

const maxMarkdownBytes = 1 << 20

var (
	frontmatterBlock = regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)??---[ \t]*(\n|\z)`)
	// The parser takes quadratic time on nested lists or quotes.
	deepNesting = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){30}`)
)

// splitFrontmatter returns the fields above a Markdown text, and the text with empty lines instead of them.
func splitFrontmatter(text []byte) (*datafile.Node, []byte, error) {
	noFields := &datafile.Node{Kind: datafile.Object, Line: 1}
	if err := checkConflictMarkers(text); err != nil {
		return noFields, text, err
	}
	match := frontmatterBlock.FindSubmatch(text)
	if match == nil {
		return noFields, text, nil
	}
	body := append(bytes.Repeat([]byte("\n"), bytes.Count(match[0], []byte("\n"))), text[len(match[0]):]...)
	fields, err := datafile.DecodeYAML(append([]byte("\n"), match[1]...))
	if errors.Is(err, datafile.ErrEmpty) || err == nil && fields.Kind != datafile.Object {
		return noFields, body, nil
	}
	return fields, body, err
}

// checkConflictMarkers rejects an unresolved merge, which is valid Markdown. A marker in a code fence is text.
func checkConflictMarkers(text []byte) error {
	lineNumber := 0
	isInFence := false
	for line := range bytes.Lines(text) {
		lineNumber++
		if bytes.HasPrefix(line, []byte("```")) {
			isInFence = !isInFence
		}
		if !isInFence && bytes.HasPrefix(line, []byte("<<<<<<< ")) {
			return datafile.Errorf(lineNumber, "a merge conflict marker; resolve the conflict")
		}
	}
	return nil
}

// checkMarkdownLimits bounds the work of the parser, which fills every short table row up to its header's width.
func checkMarkdownLimits(text []byte) error {
	if len(text) > maxMarkdownBytes {
		return fmt.Errorf("larger than the limit of %d MiB for Markdown; split it", maxMarkdownBytes>>20)
	}
	if match := deepNesting.FindIndex(text); match != nil {
		return datafile.Errorf(datafile.LineAt(text, match[0]), "lists or quotes are nested too deeply")
	}
	cellCount := 0
	width := 0
	for line := range bytes.Lines(text) {
		width = max(width, bytes.Count(line, []byte("|")))
		if len(bytes.TrimSpace(line)) == 0 {
			width = 0
		}
		cellCount += width
	}
	if cellCount > datafile.MaxValues {
		return datafile.ErrTooManyValues
	}
	return nil
}
