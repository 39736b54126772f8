package output

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"trigger-probe/internal/lint"
)

func TestAReportFitsAScreenUnlessItsErrorsDoNot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for errors := range 80 {
		r := &lint.Report{Verdict: lint.Rejected, Limitations: []string{"a", "b"}}
		add := func(skill int, rule string, severity lint.Severity) {
			at := lint.Location{Path: fmt.Sprint(skill, "/SKILL.md"), Line: 1, Severity: severity}
			at.Observed = fmt.Sprintf("<%s in %d>", rule, skill)
			r.Findings = append(r.Findings, lint.Finding{Rule: rule, Locations: []lint.Location{at}})
		}
		for skill := range 200 {
			if skill < errors {
				add(skill, fmt.Sprint("error", random.IntN(5)), lint.Error)
			}
			add(skill, fmt.Sprint("warning", random.IntN(12)), lint.Warning)
			add(skill, "note", lint.Note)
		}
		lines := Lines(r, false)
		if errors < screenful && len(lines) > screenful {
			t.Errorf("%d errors take %d lines", errors, len(lines))
		}
		if shown := strings.Count(strings.Join(lines, "\n"), "<error"); shown != errors {
			t.Errorf("%d of %d errors are shown", shown, errors)
		}
		if !strings.HasPrefix(lines[len(lines)-1], "rejected") {
			t.Errorf("the last line is %q", lines[len(lines)-1])
		}
	}
}
