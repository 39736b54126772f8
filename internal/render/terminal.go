package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"

	"trigger-probe/internal/text"
)

// Terminal is where tables are shown.
type Terminal struct {
	Out   io.Writer
	Width int
	Color bool
}

// style is an SGR code.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "33"
)

const reset = "\x1b[0m"

// cell is text that has not been made safe yet.
type cell struct {
	text  string
	style style
}

func cells(s style, texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, t := range texts {
		row[i] = cell{t, s}
	}
	return row
}

// page writes to a terminal. It alone turns text into output, and it makes all of it safe.
type page struct {
	*bufio.Writer
	width int
	color bool
}

func (t Terminal) page() *page {
	return &page{bufio.NewWriter(t.Out), min(max(t.Width, 40), 120), t.Color}
}

func (p *page) paint(s style, safe string) string {
	if !p.color || s == plain || safe == "" {
		return safe
	}
	return "\x1b[" + string(s) + "m" + safe + reset
}

func (p *page) gap() { fmt.Fprintln(p) }

// say writes a paragraph, wrapped, with later lines indented.
func (p *page) say(s style, paragraph string) { p.sayAt("", s, paragraph) }

func (p *page) sayAt(indent string, s style, paragraph string) {
	for i, line := range wrap(text.Line(paragraph), p.width-len(indent)-2, false) {
		fmt.Fprintln(p, indent+strings.Repeat("  ", min(i, 1))+p.paint(s, line))
	}
}

// wrap breaks at spaces. A word that is too long is broken only if split is set, as a path must stay whole.
func wrap(safe string, width int, split bool) []string {
	lines := []string{""}
	for word := range strings.FieldsSeq(safe) {
		last := &lines[len(lines)-1]
		if *last != "" && twwidth.Width(*last)+1+twwidth.Width(word) <= width {
			*last += " " + word
			continue
		}
		if *last == "" {
			lines = lines[:len(lines)-1]
		}
		for (split || !strings.ContainsAny(word, `/\`)) && twwidth.Width(word) > width {
			head := runewidth.Truncate(word, width, "")
			if head == "" || head == word {
				break
			}
			lines, word = append(lines, head), word[len(head):]
		}
		lines = append(lines, word)
	}
	return lines
}

func fit(safe string, width int) string { return runewidth.Truncate(safe, width, "…") }

// grid is a table without rules. Its flexible column takes the width that is left.
type grid struct {
	header   []string
	rows     [][]cell
	flexible int
	wraps    bool // styled cells of the flexible column are wrapped, and not cut
}

const (
	gutter       = 2
	widestColumn = 32
	narrowest    = 8
)

func (p *page) table(g grid) {
	rows := append([][]cell{cells(dim, g.header...)}, g.rows...)
	widths := make([]int, len(g.header))
	for _, row := range rows {
		for i := range row {
			row[i].text = text.Line(text.Clip(row[i].text, 1000))
			widths[i] = max(widths[i], min(twwidth.Width(row[i].text), widestColumn))
		}
	}
	widths[g.flexible] = p.width
	for i, w := range widths {
		if i != g.flexible {
			widths[g.flexible] -= w + gutter
		}
	}
	widths[g.flexible] = max(widths[g.flexible], narrowest)

	var out strings.Builder
	table := tablewriter.NewTable(&out,
		tablewriter.WithRendition(tw.Rendition{
			Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		}),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gutter), Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone), tablewriter.WithTrimSpace(tw.Off))
	for _, row := range rows {
		shown := make([]string, len(widths))
		for i, c := range row {
			lines := []string{fit(c.text, widths[i])}
			if i == g.flexible && g.wraps && c.style != plain {
				lines = wrap(c.text, widths[i], true)
			}
			for j := range lines {
				lines[j] = p.paint(c.style, lines[j])
			}
			shown[i] = strings.Join(lines, "\n")
		}
		_ = table.Append(shown) // strings into a Builder cannot fail
	}
	_ = table.Render()
	for line := range strings.Lines(out.String()) {
		// Padding at the end would wrap the line. After a coloured cell the table adds a reset to it.
		fmt.Fprintln(p, strings.TrimRight(strings.TrimSuffix(line, " "+reset+"\n"), " \n"))
	}
}
