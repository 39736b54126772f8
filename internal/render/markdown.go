package render

import (
	"fmt"
	"io"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// commentLimit leaves room under GitHub's 65,536 characters for the closing lines.
const commentLimit = 60_000

// escape makes text inert in Markdown and in its tables. The joiners keep
// GitHub from turning it into a mention, an issue reference or a link.
func escape(s string) string {
	return strings.NewReplacer("@", "@\u2060", "&#35;", "&#35;\u2060", "://", ":\u2060//", "www.", "www\u2060.").
		Replace(entities(s))
}

// code shows a query or a name. GitHub makes no mention or link of what is inside.
func code(s string) string {
	return "<code>" + strings.NewReplacer("@", "&#64;", "://", "&#58;//", "www.", "www&#46;").
		Replace(entities(text.Clip(s, 160))) + "</code>"
}

func entities(s string) string {
	var b strings.Builder
	for _, r := range text.Line(s) {
		if strings.ContainsRune("&<>|\\*_[]~`$#", r) {
			fmt.Fprintf(&b, "&#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// markdown is a comment being written. Its methods escape all but table cells.
type markdown struct{ strings.Builder }

func (m *markdown) heading(s string)   { fmt.Fprintf(m, "### trigger-probe: %s\n\n", escape(s)) }
func (m *markdown) paragraph(s string) { fmt.Fprintf(m, "%s\n\n", escape(text.Clip(s, 1000))) }

func (m *markdown) quote(lines []string) {
	const most = 15
	for _, line := range lines[:min(len(lines), most)] {
		fmt.Fprintf(m, "> ⚠️ %s\n\n", escape(text.Clip(line, 400)))
	}
	m.more(len(lines) - most)
}

func (m *markdown) more(n int) {
	if n > 0 {
		fmt.Fprintf(m, "And %d more.\n\n", n)
	}
}

func (m *markdown) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(m, "| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for ; len(rows) > 0 && m.Len() < commentLimit; rows = rows[1:] {
		fmt.Fprintf(m, "| %s |\n", strings.Join(rows[0], " | "))
	}
	m.WriteString("\n")
	m.more(len(rows))
}

func (m *markdown) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, strings.TrimSuffix(m.String(), "\n"))
	return err
}

// Markdown writes a report as a pull-request comment.
func Markdown(w io.Writer, s *routing.Sweep) error {
	var m markdown
	m.heading(title(s))
	if s.Simulated {
		m.quote([]string{simulatedNote})
	}
	lines, passed := checks(s)
	if passed {
		m.paragraph(strings.Join(lines, ". "))
		lines = nil
	}
	m.quote(append(lines, alerts(s)...))

	var rows [][]string
	for i := range s.Skills {
		r := &s.Skills[i]
		rows = append(rows, []string{
			code(r.SkillName), figure(r.Precision, r.PrecisionInterval), figure(r.Recall, r.RecallInterval),
			counts(r.Summary), escape(topLeak(r)),
		})
	}
	m.table([]string{"Skill", "Precision (95%)", "Recall (95%)", "Queries", "Leaks to"}, rows)

	rows = nil
	shown, more := findings(s, mostFindings)
	for _, f := range shown {
		rows = append(rows, []string{
			code(f.skill), status(f.Result), wanted(f.ShouldTrigger), fired(f.Result), code(f.Title()),
			escape(strings.Join(remarks(f.Result), "; ")),
		})
	}
	m.table([]string{"Skill", "Result", "Should", "Fired", "Query", "Why"}, rows)
	m.more(more)

	if worst := confusions(s.Matrix); !s.Single {
		rows = nil
		for _, c := range worst[:min(len(worst), mostConfusions)] {
			rows = append(rows, []string{code(c.expected), code(c.fired), fmt.Sprintf("%d of %d", c.runs, c.of)})
		}
		m.table([]string{"Expected", "Fired instead", "Runs"}, rows)
	}
	if summary := neighbourSummary(s.Neighbours); summary != "" {
		m.paragraph(summary)
	}
	for _, line := range routing.FormatImportedSets(s.ImportedSets) {
		m.paragraph(line)
	}
	if len(s.SkillsWithoutSet) > 0 {
		m.paragraph("Installed, with no eval set: " + strings.Join(s.SkillsWithoutSet, ", "))
	}
	m.paragraph(spending(s))
	return m.writeTo(w)
}
