package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

var tones = map[routing.Verdict]style{
	routing.Better: green, routing.Worse: red, routing.Mixed: red, routing.CannotTell: bold, routing.Keep: bold,
}

// Variants shows them side by side, with the queries on which they differ first.
func Variants(s *routing.SideBySide) *Document {
	d := &Document{title: fmt.Sprintf("%s, in %d variants", title(s.Variants[0]), len(s.Variants))}
	if s.Simulated {
		d.say(yellow, simulatedNote)
	}
	d.sideBySide(s)
	d.closing(&s.Outcome, ofEachVariant(s, alerts))
	for _, variant := range s.Variants {
		lines, passed := checks(variant)
		for _, line := range lines {
			d.say(map[bool]style{true: green, false: red}[passed], variant.Variant+": "+line)
		}
	}
	return d
}

func (d *Document) sideBySide(s *routing.SideBySide) {
	names := columnNames(s)
	if s.Variants[0].Single {
		d.variantFigures(s, names)
	} else {
		d.skillsByVariant(s, names)
	}
	d.heading("Queries on which they differ")
	if len(s.Differing) == 0 {
		d.say(plain, "None.")
	}
	d.queries(s, names, s.Differing)

	same := s.Same
	if len(same) > longSet {
		isFine := func(row routing.QueryRow) bool { return !slices.ContainsFunc(row.Results, isNoteworthy) }
		same = slices.DeleteFunc(slices.Clone(same), isFine)
	}
	if len(s.Same) > 0 {
		d.heading("The other queries")
		d.queries(s, names, same)
	}
	if hidden := len(s.Same) - len(same); hidden > 0 {
		d.say(dim, fmt.Sprintf("%d more pass in every variant", hidden))
	}
	for _, variant := range s.Variants {
		d.explain(variant)
	}
}

func isNoteworthy(r *routing.Result) bool { return r != nil && noteworthy(r) }

// columnNames are the variants' own if they are short enough, and else letters.
func columnNames(s *routing.SideBySide) []string {
	const room = 48
	var names, letters []string
	for i, variant := range s.Variants {
		names = append(names, variant.Variant)
		letters = append(letters, string(rune('A'+i)))
	}
	if len(strings.Join(names, "  ")) > room {
		return letters
	}
	return names
}

func verdictOn(s *routing.SideBySide, variant, skill string) cell {
	for _, v := range s.Verdicts {
		if v.Variant == variant && v.SkillName == skill {
			return cell{verdict(v.Verdict), tones[v.Verdict]}
		}
	}
	return cell{}
}

func (d *Document) variantFigures(s *routing.SideBySide, names []string) {
	g := grid{header: []string{"Variant", "Precision (95%)", "Recall (95%)", "Against " + names[0]}, flexible: 3}
	for i, variant := range s.Variants {
		r := &variant.Skills[0]
		row := cells(plain, names[i], figure(r.Precision, r.PrecisionInterval), figure(r.Recall, r.RecallInterval))
		g.rows = append(g.rows, append(row, verdictOn(s, variant.Variant, r.SkillName)))
	}
	d.table(g)
	description := func(variant *routing.Sweep) string { return variant.Skills[0].Conditions.Description }
	differs := func(variant *routing.Sweep) bool { return description(variant) != description(s.Variants[0]) }
	for i, variant := range s.Variants {
		var legend []string
		if names[i] != variant.Variant {
			legend = append(legend, variant.Variant)
		}
		if slices.ContainsFunc(s.Variants, differs) {
			legend = append(legend, `"`+description(variant)+`"`)
		}
		if legend != nil {
			d.say(dim, names[i]+": "+strings.Join(legend, ", "))
		}
	}
}

func (d *Document) skillsByVariant(s *routing.SideBySide, names []string) {
	g := grid{header: append([]string{"Precision / recall"}, names...)}
	for i := range s.Variants[0].Skills {
		row := cells(plain, s.Variants[0].Skills[i].SkillName)
		for _, variant := range s.Variants {
			r := &variant.Skills[i]
			figures := cell{text: number(r.Precision) + " / " + number(r.Recall)}
			if against := verdictOn(s, variant.Variant, r.SkillName); against.style == green || against.style == red {
				figures = cell{figures.text + " " + against.text, against.style}
			}
			if r.Unmeasured != "" {
				figures = cell{"not measured", yellow}
			}
			row = append(row, figures)
		}
		g.rows = append(g.rows, row)
	}
	d.table(g)
	d.say(dim, "Better and worse mark a significant change from "+names[0]+".")
	for i, variant := range s.Variants {
		if names[i] != variant.Variant {
			d.say(dim, names[i]+": "+variant.Variant)
		}
	}
}

func (d *Document) queries(s *routing.SideBySide, names []string, rows []routing.QueryRow) {
	g := grid{header: slices.Concat([]string{"Should"}, names, []string{"Query"}), flexible: len(names) + 1, wraps: true}
	for _, row := range rows[:min(len(rows), mostFindings)] {
		line := cells(plain, wanted(row.ShouldTrigger))
		for _, r := range row.Results {
			line = append(line, firedCell(r))
		}
		query := row.Title()
		if !s.Variants[0].Single {
			query = row.SkillName + ": " + query
		}
		g.rows = append(g.rows, append(line, cell{text: query}))
		for _, remark := range remarksOfRow(row, names) {
			g.rows = append(g.rows, append(make([]cell, len(names)+1), cell{"↳ " + remark, dim}))
		}
	}
	d.table(g)
	if more := len(rows) - mostFindings; more > 0 {
		d.say(dim, fmt.Sprintf("%d more; --format json has all", more))
	}
}

func firedCell(r *routing.Result) cell {
	switch {
	case r == nil:
		return cell{"-", dim}
	case r.Pass == nil:
		return cell{status(r), yellow}
	case r.Failed():
		return cell{fired(r) + " FAIL", red}
	}
	return cell{fired(r), green}
}

func remarksOfRow(row routing.QueryRow, names []string) []string {
	return text.OnceEach(names, func(i int) []string {
		if row.Results[i] == nil {
			return nil
		}
		return remarks(row.Results[i])
	})
}

func ofEachVariant(s *routing.SideBySide, linesOf func(*routing.Sweep) []string) []string {
	var names []string
	for _, variant := range s.Variants {
		names = append(names, variant.Variant)
	}
	return text.OnceEach(names, func(i int) []string { return linesOf(s.Variants[i]) })
}

// VariantTroubles are as Troubles.
func VariantTroubles(s *routing.SideBySide) []string { return ofEachVariant(s, Troubles) }

func (d *Document) closing(o *routing.Outcome, alerts []string) {
	d.say(plain, routing.FormatImportedSets(o.ImportedSets)...)
	for _, alert := range alerts {
		d.say(yellow, "! "+alert)
	}
	d.say(dim, cost(o))
	if len(o.Journals) == 1 {
		d.say(dim, "Journal: "+o.Journals[0])
	}
}

// VariantsHTML writes the variants side by side, and then each one's whole report.
func VariantsHTML(w io.Writer, s *routing.SideBySide) error {
	d := Variants(s)
	file := htmlFile{Title: d.title, Parts: d.html()}
	for _, variant := range s.Variants {
		file.Reports = append(file.Reports, htmlReportOf(variant))
	}
	return writeHTML(w, file)
}

// variantsJSON holds a whole report for each variant: that of one skill, or of a sweep.
type variantsJSON[T any] struct {
	*routing.SideBySide
	Variants []T `json:"variants"`
}

// VariantsJSON writes them for programs.
func VariantsJSON(w io.Writer, s *routing.SideBySide) error {
	if !s.Variants[0].Single {
		return text.WriteJSON(w, variantsJSON[*routing.Sweep]{s, s.Variants})
	}
	return text.WriteJSON(w, probesJSON(s))
}

func probesJSON(s *routing.SideBySide) *variantsJSON[*routing.Report] {
	shown := &variantsJSON[*routing.Report]{SideBySide: s}
	for _, variant := range s.Variants {
		shown.Variants = append(shown.Variants, &variant.Skills[0])
	}
	return shown
}
