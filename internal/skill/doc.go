package skill

import (
	"slices"
	"strings"
)

// Doc is the structure of a file's body, in the order of the text. Line numbers
// are the file's, and texts keep their inline Markdown.
type Doc struct {
	// Lines holds the whole file: line n is Lines[n-1].
	Lines []Line

	Headings   []Heading
	Paragraphs []Paragraph
	Tables     []Table
	Fences     []Fence
	Comments   []Span // HTML comments
	Links      []Span // targets of links and images, reference-style ones included
	CodeSpans  []Span
}

// Line is one line of the file.
type Line struct {
	Number int
	Text   string
	// Prose is Text without HTML comments, and empty in frontmatter and fences.
	Prose string
	// Fence is the fenced code that the line belongs to, delimiters included.
	Fence *Fence
}

// Visible is a line of the body, prose or code, without HTML comments.
func (l Line) Visible() string {
	if l.Fence != nil {
		return l.Text
	}
	return l.Prose
}

// Span is text with the first and last line that it stands on.
type Span struct {
	Text          string
	Line, EndLine int
}

// Heading is a heading with the section that it opens, which ends before the
// next heading of its own or a higher level.
type Heading struct {
	Span
	Level int
}

// Paragraph is a run of prose.
type Paragraph struct {
	Span
	Item bool // whether it opens a list item
}

// Table is a pipe table.
type Table struct {
	Header Row
	Rows   []Row
}

// Row is one line of a table.
type Row struct {
	Cells []string
	Line  int
}

// Fence is a fenced code block.
type Fence struct {
	Lang          string // in lower case
	Line, EndLine int    // of its delimiters
}

// Section returns the first "##" section whose heading starts with one of the
// lower-case prefixes, and a zero Heading if there is none.
func (d *Doc) Section(prefixes ...string) Heading {
	for _, h := range d.Headings {
		if h.Level == 2 && h.HasPrefix(prefixes...) {
			return h
		}
	}
	return Heading{}
}

// HasPrefix reports whether the heading starts, in any letter case, with one
// of the lower-case prefixes.
func (h Heading) HasPrefix(prefixes ...string) bool {
	title := strings.ToLower(h.Text)
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(title, p) })
}

// Contains reports whether a line lies within the span.
func (s Span) Contains(line int) bool { return s.Line <= line && line <= s.EndLine }

// Within returns the lines of a span; a zero span has none.
func (d *Doc) Within(s Span) []Line {
	if s.Line == 0 {
		return nil
	}
	return d.Lines[s.Line-1 : s.EndLine]
}

// Source is the text of the lines of a span.
func (d *Doc) Source(s Span) string {
	var b strings.Builder
	for _, line := range d.Within(s) {
		b.WriteString(line.Text)
		b.WriteByte('\n')
	}
	return b.String()
}

// Items returns the list items that start within a span.
func (d *Doc) Items(s Span) []Paragraph {
	first, _ := slices.BinarySearchFunc(d.Paragraphs, s.Line, func(p Paragraph, line int) int { return p.Line - line })
	var items []Paragraph
	for _, p := range d.Paragraphs[first:] {
		if p.Line > s.EndLine {
			break
		}
		if p.Item {
			items = append(items, p)
		}
	}
	return items
}
