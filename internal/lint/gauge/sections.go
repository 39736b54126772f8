package gauge

import (
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

const referenceMap = "Reference Map|References"

// part is a "##" section of the unit.
type part struct {
	*lint.Unit
	skill.Heading
	lower string // its lines after the heading, in lower case
}

// need reports what a section lacks.
type need func(part) []lint.Hit

// choices splits "A|B" into lower-case alternatives.
func choices(names string) []string { return strings.Split(strings.ToLower(names), "|") }

func findPart(u *lint.Unit, titles string) part {
	heading := u.Doc().Section(choices(titles)...)
	_, content, _ := strings.Cut(u.Doc().Source(heading.Span), "\n")
	return part{u, heading, strings.ToLower(content)}
}

// section fails if no heading starts with one of the titles, and otherwise
// reports each need that is not met.
func section(titles string, needs ...need) lint.Check {
	return func(u *lint.Unit) []lint.Hit {
		p := findPart(u, titles)
		if p.Line == 0 {
			return check.As(failed, lint.At(0, "there is no %s section", strings.ReplaceAll(titles, "|", " or ")))
		}
		var hits []lint.Hit
		for _, need := range needs {
			hits = append(hits, need(p)...)
		}
		return hits
	}
}

func (p part) lacks(met bool, what string) []lint.Hit {
	if met {
		return nil
	}
	return lint.At(p.Line, "%s lacks %s", check.Quote(p.Text), what)
}

func holds(lower string, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(lower, strings.ToLower(text)) })
}

func mentions(anyOf ...string) need {
	return func(p part) []lint.Hit {
		return p.lacks(holds(p.lower, anyOf...), `"`+strings.Join(anyOf, `" or "`)+`"`)
	}
}

func mentionsEach(texts ...string) need {
	return func(p part) (hits []lint.Hit) {
		for _, text := range texts {
			hits = append(hits, mentions(text)(p)...)
		}
		return hits
	}
}

// block needs the opener, and the fields after it.
func block(opener string, fields ...string) need {
	return func(p part) []lint.Hit {
		var found bool
		_, p.lower, found = strings.Cut(p.lower, strings.ToLower(opener))
		if !found {
			return p.lacks(false, check.Quote(opener))
		}
		return mentionsEach(fields...)(p)
	}
}

func listItems(n int) need {
	return func(p part) []lint.Hit { return check.FewerItems(p.Doc(), p.Heading, n) }
}

func usesName(p part) []lint.Hit {
	plain := strings.NewReplacer("*", "", "`", "", "-", " ")
	want := "Use " + p.File.Name() + " when"
	return p.lacks(holds(plain.Replace(p.lower), plain.Replace(want)), check.Quote(want))
}

func namesJournal(p part) []lint.Hit { return mentions(".agents/" + p.File.Name() + ".md")(p) }

var arrowBetweenWords = check.Pattern(`\pL[^\pL\n|]*(?:→|->)[^\pL\n|]*\pL`)

func phases(p part) []lint.Hit {
	joined := false
	for line := range strings.Lines(p.lower) {
		joined = joined || holds(line, "→", "->") && arrowBetweenWords().MatchString(line)
	}
	return p.lacks(joined, "phases joined by arrows")
}

// column is the index of the first header cell that holds one of "A|B", or -1.
func column(t skill.Table, names string) int {
	return slices.IndexFunc(t.Header.Cells, func(cell string) bool {
		return holds(strings.ToLower(cell), choices(names)...)
	})
}

// tables returns the section's tables that have all the columns.
func (p part) tables(columns ...string) []skill.Table {
	var found []skill.Table
	for _, t := range p.Doc().Tables {
		if p.Contains(t.Header.Line) &&
			!slices.ContainsFunc(columns, func(names string) bool { return column(t, names) < 0 }) {
			found = append(found, t)
		}
	}
	return found
}

func table(rows int, columns ...string) need {
	return func(p part) []lint.Hit {
		what := "a table with " + strings.ReplaceAll(strings.Join(columns, ", and "), "|", " or ")
		found := p.tables(columns...)
		if len(found) > 0 {
			what = "enough rows in its table"
		}
		return p.lacks(slices.ContainsFunc(found, func(t skill.Table) bool { return len(t.Rows) >= rows }), what)
	}
}

func recipeKeywords(u *lint.Unit) bool {
	recipes := findPart(u, "Recipes")
	return len(recipes.tables("Keywords")) > 0 || slices.ContainsFunc(u.Doc().Headings, func(h skill.Heading) bool {
		return recipes.Contains(h.Line) && h.HasPrefix("signal keywords", "keywords") &&
			len(part{Unit: u, Heading: h}.tables()) > 0
	})
}

func handoffs(p part) []lint.Hit {
	met := holds(p.lower, "receiv") && holds(p.lower, "send") ||
		len(p.tables("Direction", "Handoff", "Purpose")) > 0 && holds(p.lower, "→", "->", "←", "<-")
	return p.lacks(met, "what the skill receives and sends")
}

func mappedFiles(p part) []lint.Hit {
	if holds(p.lower, "n/a", "no references") && !p.Exists(p.Dir, "reference") {
		return nil
	}
	columns := []string{"Reference|File", "When|Content"}
	hits := table(1, columns...)(p)
	for _, t := range p.tables(columns...) {
		for _, row := range t.Rows {
			// In [a.md](reference/a.md) only the target is a path.
			cell := row.Cells[column(t, columns[0])]
			for path := range check.Paths(cell[strings.Index(cell, "](")+1:]) {
				if lint.IsMarkdown(path) && !check.Resolves(p.Unit, path) {
					hits = append(hits, lint.At(row.Line, "the mapped file %s does not exist", check.Quote(path))...)
				}
			}
		}
	}
	return hits
}

// label matches "### ✅ Always" or "- **Ask first:** text". It captures the
// word, and the text that follows a bold label.
var label = check.Pattern(`(?i)^(?:###+[^\pL]*(always|ask|never)\b|[^\pL]*\*\*[^\pL]*(always|ask|` +
	`never)\b[^*]*\*\*[\s:]*(.*))`)

func boundaries(p part) []lint.Hit {
	filled, current := map[string]bool{}, "" // whether each label that was seen has an item
	isItem := map[int]bool{}
	for _, item := range p.Doc().Items(p.Span) {
		isItem[item.Line] = true
	}
	for _, line := range p.Doc().Within(p.Span) {
		// An item under one label may itself open in bold, as "- **Never** skip it" does.
		filled[current] = filled[current] || isItem[line.Number]
		if m := label().FindStringSubmatch(line.Prose); m != nil {
			current = strings.ToLower(m[1] + m[2])
			filled[current] = filled[current] || m[3] != ""
		}
	}
	var missing, empty []lint.Hit
	for _, name := range []string{"Always", "Ask", "Never"} {
		hasItem, seen := filled[strings.ToLower(name)]
		missing = append(missing, p.lacks(seen, name)...)
		empty = append(empty, p.lacks(hasItem || !seen, "an item under "+name)...)
	}
	return append(failIf(len(missing) >= 2, missing), empty...)
}
