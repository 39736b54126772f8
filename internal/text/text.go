// Package text keeps users' text harmless and readable on its way out.
package text

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Line makes s safe for one line of a terminal: white space is folded, and
// control and direction-override characters are spelled out.
func Line(s string) string {
	return Block(strings.Join(strings.Fields(s), " "))
}

// Block is Line for text that keeps its line breaks and indentation.
func Block(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unsafe(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func unsafe(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r) ||
		r > unicode.MaxASCII && (unicode.Is(unicode.Bidi_Control, r) || r == 0xFFFE || r == 0xFFFF)
}

// Clip shortens s to at most n characters, ending it with an ellipsis if cut.
func Clip(s string, n int) string {
	count, cut := 0, 0
	for i := range s {
		if count == n-1 {
			cut = i
		}
		count++
		if count > n {
			return s[:cut] + "…"
		}
	}
	return s
}

// Count writes "1 run" or "2 runs", and "1 query" or "2 queries".
func Count(n int, noun string) string {
	if n != 1 {
		if stem, ok := strings.CutSuffix(noun, "y"); ok {
			noun = stem + "ie"
		}
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Tally writes counts as in "2 FAIL, 5 PASS".
func Tally(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[name], name))
	}
	return strings.Join(parts, ", ")
}

// OnceEach joins the lines of several named sources, and gives each line once.
// One that not all sources have starts with the names of those that do.
func OnceEach(names []string, linesOf func(source int) []string) []string {
	var lines []string
	holdsFor := map[string][]string{}
	for i, name := range names {
		for _, line := range linesOf(i) {
			if holdsFor[line] == nil {
				lines = append(lines, line)
			}
			if !slices.Contains(holdsFor[line], name) {
				holdsFor[line] = append(holdsFor[line], name)
			}
		}
	}
	for i, line := range lines {
		if len(holdsFor[line]) < len(names) {
			lines[i] = strings.Join(holdsFor[line], "; ") + ": " + line
		}
	}
	return lines
}
