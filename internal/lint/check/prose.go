package check

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/text"
)

// All reports the hits of every check.
func All(checks ...lint.Check) lint.Check {
	return func(u *lint.Unit) []lint.Hit {
		var hits []lint.Hit
		for _, check := range checks {
			hits = append(hits, check(u)...)
		}
		return hits
	}
}

// When returns the hits only if the condition holds.
func When(condition bool, hits []lint.Hit) []lint.Hit {
	if condition {
		return hits
	}
	return nil
}

// As gives every hit that has no severity of its own this one.
func As(severity lint.Severity, hits []lint.Hit) []lint.Hit {
	for i := range hits {
		if hits[i].Severity.Name == "" {
			hits[i].Severity = severity
		}
	}
	return hits
}

// Snippet is a line as evidence.
func Snippet(line string) string { return ClipWords(strings.TrimSpace(line), 160) }

// ClipWords shortens s to at most n characters, and cuts at a space if one is near.
func ClipWords(s string, n int) string {
	const longestWord = 20
	clipped := text.Clip(s, n)
	space := strings.LastIndexByte(clipped, ' ')
	if clipped == s || space < 0 || len(clipped)-space > longestWord {
		return clipped
	}
	return clipped[:space] + " …"
}

// Quote puts a snippet between quotes. Whoever prints it makes it safe.
func Quote(s string) string { return `"` + Snippet(s) + `"` }

// InProse reports each line of the unit's prose that holds one of the phrases.
func InProse(phrases Phrases) lint.Check {
	return func(u *lint.Unit) []lint.Hit { return Located(u.File, phrases) }
}

// Located reports each line of a file's prose that holds one of the phrases.
func Located(file *skill.File, phrases Phrases) []lint.Hit {
	var hits []lint.Hit
	for _, line := range file.Doc().Lines {
		if found := phrases.Find(line.Prose); found != "" {
			hits = append(hits, lint.Hit{
				File: file.Path, Line: line.Number, Observed: Quote(found) + " in " + Quote(line.Prose),
			})
		}
	}
	return hits
}

// SentencesOf yields each sentence of a span, from its first word on. With
// extra stops, such as ";", it yields clauses.
func SentencesOf(span skill.Span, extraStops string) iter.Seq[skill.Span] {
	return func(yield func(skill.Span) bool) {
		line := span.Line
		for rest := span.Text; rest != ""; {
			end := sentenceEnd(rest, extraStops)
			words := openingTags(rest[:end])
			first := line + strings.Count(rest[:end-len(words)], "\n")
			line += strings.Count(rest[:end], "\n")
			if words != "" && !yield(skill.Span{Text: words, Line: first, EndLine: line}) {
				return
			}
			rest = rest[end:]
		}
	}
}

func sentenceEnd(s, extraStops string) int {
	for i := 1; i < len(s); i++ {
		if s[i] != ' ' && s[i] != '\n' {
			continue
		}
		stop := s[i-1]
		if stop == '.' && !strings.HasSuffix(s[:i], "e.g.") && !strings.HasSuffix(s[:i], "i.e.") ||
			stop == '!' || stop == '?' || strings.IndexByte(extraStops, stop) >= 0 {
			return i
		}
	}
	return len(s)
}

// openingTags strips the tags and emphasis marks before a sentence's first word.
func openingTags(s string) string {
	for {
		s = strings.TrimLeft(s, " \t\n*_>")
		end := strings.IndexByte(s, '>')
		if !strings.HasPrefix(s, "<") || end < 0 {
			return s
		}
		s = s[end:]
	}
}

// CountLines counts a last line that has no line break too.
func CountLines(s string) int {
	if s == "" {
		return 0
	}
	return 1 + strings.Count(strings.TrimSuffix(s, "\n"), "\n")
}

// Tokens estimates the body's tokens at 3.5 characters each.
func Tokens(file *skill.File) int { return max(1, utf8.RuneCountInString(file.Body)*2/7) }

// BodyOver reports a body of more lines or tokens than given.
func BodyOver(lines, tokens int) lint.Check {
	return func(u *lint.Unit) []lint.Hit {
		return append(Over(0, "the body", CountLines(u.File.Body), lines, "lines"),
			Over(0, "the body", Tokens(u.File), tokens, "estimated tokens")...)
	}
}

// Over reports a subject that measures more than a limit.
func Over(line int, subject string, n, limit int, measure string) []lint.Hit {
	if n <= limit {
		return nil
	}
	observed := fmt.Sprintf("%s has %d %s, over %d", subject, n, measure, limit)
	return []lint.Hit{{Line: line, Observed: observed, Limit: subject + " " + measure, Excess: n - limit}}
}

// FewerItems reports a section with fewer than want list items.
func FewerItems(doc *skill.Doc, section skill.Heading, want int) []lint.Hit {
	n := len(doc.Items(section.Span))
	if n >= want {
		return nil
	}
	observed := fmt.Sprintf("%s has %s, fewer than %d", Quote(section.Text), text.Count(n, "list item"), want)
	return []lint.Hit{{Line: section.Line, Observed: observed, Limit: "list items", Excess: want - n}}
}
