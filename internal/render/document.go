package render

import (
	"io"
	"strings"

	"trigger-probe/internal/text"
)

// Document is a report of paragraphs and tables, written once for the terminal, Markdown and HTML.
type Document struct {
	title string
	parts []part
}

// part is one of a heading, a paragraph, a table and a drawing.
type part struct {
	heading   string
	paragraph cell
	table     *grid
	chart     *chart // only HTML shows it
}

func (d *Document) heading(s string) { d.parts = append(d.parts, part{heading: s}) }

func (d *Document) say(s style, paragraphs ...string) {
	for _, paragraph := range paragraphs {
		d.parts = append(d.parts, part{paragraph: cell{paragraph, s}})
	}
}

func (d *Document) table(g grid) {
	if len(g.rows) > 0 {
		d.parts = append(d.parts, part{table: &g})
	}
}

// Document shows one.
func (t Terminal) Document(d *Document) error {
	p := t.page()
	p.say(bold, d.title)
	for i, part := range d.parts {
		followsTable := i > 0 && d.parts[i-1].table != nil
		followsHeading := i > 0 && d.parts[i-1].heading != ""
		switch {
		case part.chart != nil:
		case part.heading != "":
			p.gap()
			p.say(bold, part.heading)
		case part.table != nil:
			if !followsHeading {
				p.gap()
			}
			p.table(*part.table)
		default:
			if followsTable {
				p.gap()
			}
			p.say(part.paragraph.style, part.paragraph.text)
		}
	}
	return p.Flush()
}

// Markdown writes the document as a pull-request comment.
func (d *Document) Markdown(w io.Writer) error {
	var m markdown
	m.heading(d.title)
	for _, part := range d.parts {
		switch {
		case part.chart != nil:
		case m.Len() > commentLimit:
			m.paragraph("The rest is left out; --format html or json has all.")
			return m.writeTo(w)
		case part.heading != "":
			m.WriteString("#### " + escape(text.Clip(part.heading, 300)) + "\n\n")
		case part.table != nil:
			m.grid(part.table)
		case part.paragraph.style == yellow || part.paragraph.style == red:
			m.quote([]string{part.paragraph.text})
		default:
			m.paragraph(part.paragraph.text)
		}
	}
	return m.writeTo(w)
}

func (m *markdown) grid(g *grid) {
	escaped := func(row []cell) []string {
		texts := make([]string, len(row))
		for i, c := range row {
			texts[i] = escape(text.Clip(c.text, 300))
			if c.style == red && strings.TrimSpace(c.text) != "" {
				texts[i] = "**" + texts[i] + "**"
			}
		}
		return texts
	}
	var rows [][]string
	for _, row := range g.rows {
		rows = append(rows, escaped(row))
	}
	m.table(escaped(cells(plain, g.header...)), rows)
}

// htmlPart is a part as the template takes it.
type htmlPart struct {
	Heading   string
	Paragraph htmlText
	Header    []string
	Rows      [][]htmlText
	Chart     *chart
}

type htmlText struct{ Text, Class string }

var classes = map[style]string{dim: "soft", red: "wrong", green: "right", yellow: "warn", bold: "strong"}

// HTML writes the document as one page that needs no network and runs no script.
func (d *Document) HTML(w io.Writer) error {
	return writeHTML(w, htmlFile{Title: d.title, Parts: d.html()})
}

func (d *Document) html() []htmlPart {
	var parts []htmlPart
	for _, p := range d.parts {
		shown := htmlPart{Heading: p.heading, Paragraph: p.paragraph.html(), Chart: p.chart}
		if p.table != nil {
			shown.Header = p.table.header
			for _, row := range p.table.rows {
				var texts []htmlText
				for _, c := range row {
					texts = append(texts, c.html())
				}
				shown.Rows = append(shown.Rows, texts)
			}
		}
		parts = append(parts, shown)
	}
	return parts
}

func (c cell) html() htmlText { return htmlText{c.text, classes[c.style]} }
