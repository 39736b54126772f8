package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// mostChanges is how many differences, and how many flips, one measurement shows.
const mostChanges = 4

// Trend shows each skill's measurements, the oldest first.
func Trend(t *routing.Trend) *Document {
	d := &Document{title: "Trend"}
	if len(t.Skills) == 0 {
		d.say(plain, "This project has no journal yet. Every probe and sweep writes one.")
	}
	isSimulated := false
	for _, skill := range t.Skills {
		d.heading(skill.SkillName)
		d.parts = append(d.parts, part{chart: chartOf(skill.Points)})
		g := grid{header: []string{"#", "Date (UTC)", "Commit", "Prec.", "Recall", "Model, and what changed"}, flexible: 5}
		g.wraps = true
		for i := range skill.Points {
			g.rows = append(g.rows, pointRows(i, &skill.Points[i])...)
			isSimulated = isSimulated || skill.Points[i].Simulated
		}
		d.table(g)
	}
	if isSimulated {
		d.say(yellow, simulatedNote+", where a row says so")
	}
	for _, warning := range t.Warnings {
		d.say(yellow, "! "+warning)
	}
	return d
}

func dateOf(p *routing.Point) string { return p.Started.UTC().Format("2006-01-02 15:04") }

func isLoss(p *routing.Point) bool { return p.Change != nil && p.Change.Verdict.Loss() }

func pointRows(index int, p *routing.Point) [][]cell {
	model := []string{cmp.Or(p.Model, "not recorded")}
	if p.Variant != "" && p.Variant != p.Model {
		model = append(model, p.Variant)
	}
	if p.Simulated {
		model = append(model, "simulated")
	}
	if p.Incomplete {
		model = append(model, "incomplete")
	}
	tone := plain
	if isLoss(p) {
		tone = red
	}
	rows := [][]cell{slices.Concat(
		cells(plain, strconv.Itoa(index+1), dateOf(p), p.Commit[:min(len(p.Commit), 7)]),
		cells(tone, number(p.Precision), number(p.Recall)),
		cells(plain, strings.Join(model, ", ")),
	)}
	for _, note := range stepNotes(p.Change) {
		rows = append(rows, append(make([]cell, 5), cell{"↳ " + note.text, note.style}))
	}
	return rows
}

func stepNotes(step *routing.Step) []cell {
	if step == nil {
		return nil
	}
	var notes []cell
	if step.Verdict.Loss() {
		notes = append(notes, cell{fmt.Sprint("SIGNIFICANT LOSS since #", step.Since+1), red})
	} else if step.Verdict == routing.Better {
		notes = append(notes, cell{fmt.Sprint("significant gain since #", step.Since+1), green})
	}
	var differences, flips []string
	for _, d := range step.Differences {
		differences = append(differences, d.String())
	}
	for _, f := range step.Flips {
		now, _ := flipped(f)
		flips = append(flips, now+": "+text.Clip(f.Title(), 100))
	}
	for _, lines := range [][]string{differences, flips} {
		notes = append(notes, cells(dim, lines[:min(len(lines), mostChanges)]...)...)
		if more := len(lines) - mostChanges; more > 0 {
			notes = append(notes, cell{fmt.Sprintf("and %d more", more), dim})
		}
	}
	return notes
}

// chart draws precision and recall against the measurements' numbers. The template has its frame.
type chart struct {
	Precision, Recall string // the points of a line
	Marks             []mark
}

// mark is one measurement.
type mark struct {
	X, Y          int // of its recall
	Low, High     int // the Y of the ends of that interval
	Label, Title  string
	Loss, Defined bool
}

func chartOf(points []routing.Point) *chart {
	const left, width, top, height = 60, 640, 15, 150
	yOf := func(share float64) int { return top + int((1-share)*height) }
	c := &chart{}
	for i := range points {
		p := &points[i]
		m := mark{X: left + width*i/max(len(points)-1, 1), Loss: isLoss(p), Defined: p.Recall != nil}
		m.Title = fmt.Sprintf("%s: precision %s, recall %s", dateOf(p), number(p.Precision), number(p.Recall))
		if i%(len(points)/25+1) == 0 {
			m.Label = strconv.Itoa(i + 1)
		}
		if p.Precision != nil {
			c.Precision += fmt.Sprintf("%d,%d ", m.X, yOf(*p.Precision))
		}
		if m.Defined {
			m.Y = yOf(*p.Recall)
			m.Low = yOf(p.RecallInterval.Low)
			m.High = yOf(p.RecallInterval.High)
			c.Recall += fmt.Sprintf("%d,%d ", m.X, m.Y)
		}
		c.Marks = append(c.Marks, m)
	}
	return c
}
