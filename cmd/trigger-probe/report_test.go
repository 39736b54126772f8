package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"trigger-probe/internal/journal"
	"trigger-probe/internal/testkit"
	"trigger-probe/routing"
)

// largeJournal writes a sweep of a routing set over 30 skills, in which one run in ten goes astray.
func largeJournal(t testing.TB, queries, runs int) string {
	t.Helper()
	skills := numbered("skill-number-", 30)
	random := rand.New(rand.NewPCG(1, 1))
	b := &routing.Batch{
		Sweep:    true,
		Settings: routing.Settings{RunsPerQuery: runs, Threshold: 0.5},
		Variants: []routing.Variant{{Conditions: routing.Conditions{Kind: routing.Skills, MaxTurns: 6}}},
	}
	for _, name := range skills {
		b.Targets = append(b.Targets, routing.Target{Name: name})
	}
	for i, query := range numbered("Please update every failing table with a summary of last week, part ", queries) {
		id := routing.NewCaseID(query)
		b.Cases = append(b.Cases, routing.Case{ID: id, Position: i, Query: query, Expected: skills[i%30], Exclusive: true})
	}
	path := filepath.Join(t.TempDir(), "journal.jsonl")
	w, err := journal.Create(path, b)
	if err != nil {
		t.Fatal(err)
	}
	for i := range queries * runs {
		c := b.Cases[i/runs]
		if random.IntN(10) == 0 {
			c.Expected = skills[random.IntN(30)]
		}
		_ = w.Add(&routing.Trial{ // Close reports it
			ID:     fmt.Sprint(i),
			Job:    routing.Job{Unit: routing.Unit{Case: c.ID}, Query: c.Query, Run: i % runs, Watched: skills},
			Ending: routing.Answered,
			Reply:  "Done.",
			Calls:  []routing.Call{{Turn: 1, Tool: "Skill", Action: routing.PicksSkill, Name: c.Expected}},
			Served: []routing.Served{{Turn: 1, Model: "served-1"}},
		})
	}
	if err := w.Close(""); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestALargeSweepStaysReadable(t *testing.T) {
	t.Parallel()
	w, path := testkit.Bare(t), largeJournal(t, 2000, 1)
	show := func(format string) testkit.Result { return w.Run("report", path, "--format", format).Exits(0) }
	if lines := strings.Count(show("table").Out, "\n"); lines > 200 {
		t.Errorf("the table has %d lines", lines)
	}
	if size := len(show("markdown").Out); size > 65_536 {
		t.Errorf("a comment cannot hold %d bytes", size)
	}
	if page := show("html").Out; strings.Count(page, `class="query"`) < 2000 || len(page) > 3<<20 {
		t.Errorf("the page has %d bytes, or lacks queries", len(page))
	}
	show("junit").Exits(0, `tests="60000"`)
	show("json").Has("skills.29.summary.total", "2000")
}

func BenchmarkReport(b *testing.B) {
	for _, queries := range []int{2000, 20_000} {
		path := largeJournal(b, queries, 5)
		commands := map[string][]string{"compare": {"compare", path, path}}
		for _, format := range []string{"table", "json", "markdown", "junit", "html"} {
			commands[format] = []string{"report", path, "--format", format}
		}
		for name, args := range commands {
			b.Run(fmt.Sprint(name, "/", queries), func(b *testing.B) {
				for b.Loop() {
					cmd := newRootCmd(&streams{out: io.Discard, err: io.Discard, width: 80})
					cmd.SetArgs(args)
					if cmd.Execute() != nil {
						b.Fatal("it failed")
					}
				}
			})
		}
	}
}

// BenchmarkSweepDryRun plans a sweep in which half of each set's 20 cases name another skill.
func BenchmarkSweepDryRun(b *testing.B) {
	for _, skills := range []int{100, 1000} {
		w := testkit.Bare(b)
		writeManySets(w, skills)
		b.Run(fmt.Sprint(skills), func(b *testing.B) {
			for b.Loop() {
				w.Run("sweep", "--dry-run").Exits(0)
			}
		})
	}
}

func writeManySets(w *testkit.World, skills int) {
	for i := range skills {
		var lines strings.Builder
		for j := range 10 {
			fmt.Fprintf(&lines, `{"query":"own %d of %d","should_trigger":true}`+"\n", j, i)
			fmt.Fprintf(&lines, `{"query":"other %d of %d","should_trigger":false,"expected_skill":"s%d"}`+"\n",
				j, i, (i+j+1)%skills)
		}
		w.Write(fmt.Sprintf(".trigger-evals/s%d.jsonl", i), lines.String())
	}
}
