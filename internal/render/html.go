package render

import (
	"bufio"
	_ "embed"
	"fmt"
	"html/template"
	"io"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

//go:embed report.html
var reportTemplate string

// htmlFile is a page: a document, whole reports, or both.
type htmlFile struct {
	Title   string
	Parts   []htmlPart
	Reports []htmlReport
}

type htmlReport struct {
	Variant, Spending, Simulated string
	Neighbours                   string
	Single, ChecksPassed         bool
	Alerts, Checks, WithoutSet   []string
	Imports                      []string
	Skills                       []htmlSkill
	Columns                      []string
	Rows                         []htmlRow
}

type htmlSkill struct {
	*routing.Report
	Counts, LeakText        string
	PrecisionBar, RecallBar bar
	SplitBars               []htmlSplit
	Queries                 []htmlQuery
	Elsewhere               int // clean negatives that are shown under another skill
}

type htmlSplit struct {
	Name              string
	Precision, Recall bar
}

// bar draws a figure and its interval, in percent of the scale.
type bar struct {
	Text          string
	Drawn         bool
	At, From, Len int
}

type htmlQuery struct {
	Query, Status, Should, Fired string
	Bar                          bar
	Remarks                      []string
	Runs                         []alikeRuns
	Descriptions                 []string
}

type htmlRow struct {
	Expected string
	Cells    []htmlCell
}

type htmlCell struct {
	Runs, Heat int // Heat is in percent
	Right      bool
	Title      string
}

func barOf(v *float64, i *routing.Interval) bar {
	if v == nil || i == nil {
		return bar{Text: number(v)}
	}
	return bar{figure(v, i), true, int(100**v + 0.5), int(100*i.Low + 0.5), int(100*(i.High-i.Low) + 0.5)}
}

// HTML writes a report as one page that needs no network and runs no script.
func HTML(w io.Writer, s *routing.Sweep) error {
	return writeHTML(w, htmlFile{Title: title(s), Reports: []htmlReport{htmlReportOf(s)}})
}

func writeHTML(w io.Writer, file htmlFile) error {
	t, err := template.New("report").Funcs(template.FuncMap{"safe": text.Block}).Parse(reportTemplate)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := t.Execute(out, file); err != nil {
		return err
	}
	return out.Flush()
}

func htmlReportOf(s *routing.Sweep) htmlReport {
	page := htmlReport{
		Variant: s.Variant, Spending: spending(s), Single: s.Single, Alerts: alerts(s), WithoutSet: s.SkillsWithoutSet,
		Columns: s.Matrix.Columns,
	}
	page.Neighbours = neighbourSummary(s.Neighbours)
	page.Imports = routing.FormatImportedSets(s.ImportedSets)
	page.Checks, page.ChecksPassed = checks(s)
	if s.Simulated {
		page.Simulated = simulatedNote
	}
	placed := map[routing.CaseID]bool{}
	for _, report := range s.Skills {
		for i := range report.Results {
			if r := &report.Results[i]; r.ShouldTrigger {
				placed[r.Case] = true
			}
		}
	}
	for i := range s.Skills {
		page.Skills = append(page.Skills, htmlSkillOf(&s.Skills[i], placed))
	}
	for _, row := range s.Matrix.Rows {
		line := htmlRow{Expected: row.Expected}
		for i, runs := range row.Fired {
			cell := htmlCell{Runs: runs, Right: s.Matrix.Columns[i] == row.Expected}
			if runs > 0 {
				cell.Heat = 15 + 55*runs/row.Runs
				cell.Title = fmt.Sprintf("Expected %s, fired %s: %d of %d runs", row.Expected, s.Matrix.Columns[i], runs, row.Runs)
			}
			line.Cells = append(line.Cells, cell)
		}
		page.Rows = append(page.Rows, line)
	}
	return page
}

// htmlSkillOf lists a long set's clean negatives only if no other skill lists
// them, since a routing set makes every query a negative for nearly every skill.
func htmlSkillOf(r *routing.Report, placed map[routing.CaseID]bool) htmlSkill {
	skill := htmlSkill{
		Report: r, Counts: counts(r.Summary), LeakText: leaks(r),
		PrecisionBar: barOf(r.Precision, r.PrecisionInterval), RecallBar: barOf(r.Recall, r.RecallInterval),
	}
	for _, s := range r.Splits {
		skill.SplitBars = append(skill.SplitBars,
			htmlSplit{s.Name, barOf(s.Precision, s.PrecisionInterval), barOf(s.Recall, s.RecallInterval)})
	}
	var rest []htmlQuery
	for i := range r.Results {
		result := &r.Results[i]
		switch {
		case noteworthy(result):
			skill.Queries = append(skill.Queries, htmlQueryOf(r.SkillName, result))
		case len(r.Results) <= longSet || result.ShouldTrigger || result.Triggers > 0 || !placed[result.Case]:
			rest = append(rest, htmlQueryOf(r.SkillName, result))
		default:
			skill.Elsewhere++
		}
		placed[result.Case] = true
	}
	skill.Queries = append(skill.Queries, rest...)
	return skill
}

func htmlQueryOf(skill string, r *routing.Result) htmlQuery {
	return htmlQuery{
		Query: r.Title(), Status: status(r), Should: wanted(r.ShouldTrigger), Fired: fired(r),
		Bar: barOf(r.TriggerRate, r.Interval), Remarks: remarks(r),
		Runs: foldRuns(r, r.Observed), Descriptions: rivalDescriptions(skill, r),
	}
}
