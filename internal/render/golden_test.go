package render_test

import (
	"io"
	"strings"
	"testing"

	"trigger-probe/internal/journal"
	"trigger-probe/internal/render"
	"trigger-probe/internal/testkit"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

func stored(t *testing.T, name string) *routing.Batch {
	t.Helper()
	b, err := journal.Read(testkit.Data("journals", name))
	if err != nil {
		t.Fatal(err)
	}
	b.Journals = []string{name}
	return b
}

func TestReportsInEveryFormat(t *testing.T) {
	report := routing.Score(stored(t, "v2.jsonl"))
	report.Judge(routing.DefaultMinimums())
	report.Explain()
	for file, write := range map[string]func(io.Writer, *routing.Sweep) error{
		"sweep.txt":  func(w io.Writer, s *routing.Sweep) error { return render.Terminal{Out: w, Width: 80}.Report(s) },
		"sweep.json": text.WriteJSON[*routing.Sweep],
		"sweep.md":   render.Markdown,
		"sweep.xml":  render.JUnit,
		"sweep.html": render.HTML,
	} {
		var out strings.Builder
		if err := write(&out, report); err != nil {
			t.Fatal(err)
		}
		testkit.Golden(t, out.String(), "reports", file)
	}
}

func TestAComparisonAcrossFormatsOfJournal(t *testing.T) {
	comparison, err := routing.Compare(stored(t, "v1-probe.jsonl"), stored(t, "v2.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := (render.Terminal{Out: &out, Width: 80}).Comparison(comparison); err != nil {
		t.Fatal(err)
	}
	testkit.Golden(t, out.String(), "reports", "comparison.txt")
}
