package gauge

import (
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

const (
	capabilities = "CAPABILITIES_SUMMARY:"
	patterns     = "COLLABORATION_PATTERNS:"
	partners     = "BIDIRECTIONAL_PARTNERS:"
	affinity     = "PROJECT_AFFINITY:"
)

var nextMarker = check.Pattern(`\n *[A-Z]+(?:_[A-Z]+)+:`)

// comments are the HTML comments of the body. Unlike a Markdown parser, the
// checklist reads on past an arrow in a code span, such as `a --> b`.
var comments = lint.Once(func(u *lint.Unit) []skill.Span {
	spans := slices.Clone(u.Doc().Comments)
	for i, span := range spans {
		lastLine := span.Text[strings.LastIndexByte(span.Text, '\n')+1:]
		if strings.Count(lastLine, "`")%2 == 0 {
			continue
		}
		_, after, _ := strings.Cut(u.File.Text, span.Text)
		rest := span.Text + after
		spans[i].Text, _, _ = strings.Cut(codeSpan().ReplaceAllString(rest, "code"), "-->")
		break // the parser's later comments may be pieces of this one
	}
	return spans
})

var codeSpan = check.Pattern("`[^`\n]*`")

// marked finds the first HTML comment that holds a marker. The span runs from
// the marker to the next one; the index is that of the comment, or -1.
func marked(u *lint.Unit, name string) (skill.Span, int) {
	for i, comment := range comments(u) {
		if before, after, found := strings.Cut(comment.Text, name); found {
			if next := nextMarker().FindStringIndex(after); next != nil {
				after = after[:next[0]]
			}
			return skill.Span{Text: after, Line: comment.Line + strings.Count(before, "\n")}, i
		}
	}
	return skill.Span{}, -1
}

func marker(name string, needs func(*lint.Unit, skill.Span) []lint.Hit) lint.Check {
	return func(u *lint.Unit) []lint.Hit {
		span, comment := marked(u, name)
		if comment < 0 {
			return check.As(failed, lint.At(0, "no HTML comment has %s", name))
		}
		hits := needs(u, span)
		all := []string{capabilities, patterns, affinity}
		for _, earlier := range all[:slices.Index(all, name)] {
			if _, other := marked(u, earlier); other >= 0 && other != comment {
				return append(hits, lint.At(span.Line, "%s is not in the comment that has %s", name, earlier)...)
			}
		}
		return hits
	}
}

var (
	capabilityEntry = check.Pattern(`\n *- [^:\n]+: +\S`)
	patternEntry    = check.Pattern(`\n *- .+(?:->|→)[^:\n]+: +\S`)
	rating          = check.Pattern(`(?i:^\W*universal\b)|\w ?\([HML]\)`)
)

func capabilityEntries(_ *lint.Unit, s skill.Span) []lint.Hit {
	return check.When(len(capabilityEntry().FindAllString(s.Text, 3)) < 3,
		lint.At(s.Line, "%s has fewer than three entries", capabilities))
}

func patternEntries(u *lint.Unit, s skill.Span) []lint.Hit {
	hits := check.When(!patternEntry().MatchString(s.Text),
		lint.At(s.Line, `%s has no entry like "- A -> B: text"`, patterns))
	if both, _ := marked(u, partners); !strings.Contains(both.Text, "INPUT:") || !strings.Contains(both.Text, "OUTPUT:") {
		hits = append(hits, check.As(lint.Note, lint.At(s.Line, "there is no %s with INPUT: and OUTPUT:", partners))...)
	}
	return hits
}

func affinityRating(_ *lint.Unit, s skill.Span) []lint.Hit {
	return check.When(!rating().MatchString(s.Text),
		lint.At(s.Line, "%s names neither universal nor a rated domain", affinity))
}
