//go:build unix

package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

func TestResumeAfterKillRepeatsOnlyTheRunsInFlight(t *testing.T) {
	t.Parallel()
	s := scenario(always("a", loads("pdf")))
	s.FirstResponse = fake.Duration(500 * time.Millisecond)
	testkit.Both(t, s, func(w *testkit.World) {
		const workers, planned = 2, 10
		w.Set("pdf", "a", "!b")
		flags := []string{"--journal", "j", "--num-workers", "2"}
		p := w.Start(flags...)
		w.Eventually("three runs are kept", func() bool { return strings.Count(w.Read("j"), `"trial"`) >= 3 })
		w.Must(p.Process.Kill())
		p.Finish()
		w.Eventually("no process is left", func() bool { return len(w.Processes()) == 0 })
		before := w.Read(w.Write("j", w.Read("j")+`{"trial":{"id":"torn`))

		kept := w.Run("report", "j").Exits(3, "torn").Get("total_api_calls").Int()
		if got := w.Measure(append(flags, "--resume", "--dry-run")...).Get("total_api_calls").Int(); got != planned-kept {
			w.Errorf("%d runs are kept, and %d more planned", kept, got)
		}
		w.Measure(append(flags, "--resume")...).Exits(0).Has("total_api_calls", "10", "results.#.runs", "[5,5]")
		w.Run("report", "j").Exits(0).Has("recall", "1", "warnings", "[]")
		if !strings.HasPrefix(w.Read("j"), before) {
			w.Error("the journal was rewritten")
		}
		if w.API != nil && len(w.API.Requests()) > planned+workers {
			w.Errorf("%d requests", len(w.API.Requests()))
		}
	})
}

func TestResumeRunsErroredAndNewQueries(t *testing.T) {
	t.Parallel()
	s := scenario(always("a", loads("pdf")), always("b", suffers("bad_request")))
	w := testkit.Fake(t, s)
	w.Set("pdf", "a", "!b")
	path := w.Measure("--runs-per-query", "2").Exits(3).Get("journals.0").Str
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || !strings.HasPrefix(path, w.Home) {
		t.Fatalf("%s: %v, %v", path, info, err)
	}

	s.Queries = s.Queries[:1]
	w.WriteJSON(w.Root+"/scenario.json", s)
	w.Set("pdf", "a", "!b", "!c")
	w.Write(path, strings.Replace(w.Read(path), `"cli_version":"simulated"`, `"cli_version":"older"`, 1))
	w.Measure("--sample", "1", "--runs-per-query", "1").Exits(0) // a later journal, of another batch
	resume := []string{"--runs-per-query", "2", "--resume"}
	w.Measure(resume...).Exits(0, "up to 4 runs", "more than one CLI version").
		Has("total_api_calls", "8", "errored_runs", "0", "results.#.runs", "[2,2,2]")

	w.Write("skills/extra/SKILL.md", fake.Skill{Name: "extra", Description: "New."}.File())
	before := w.Read(path)
	for want, flags := range map[string][]string{
		"description of pdf": {"--description", "Other."}, "listing entry extra": {"--skills-dir", "skills"},
		"model: ": {"--model", "other-1"}, "turn limit: 6 -> 3": {"--max-turns", "3"},
	} {
		w.Measure(slices.Concat(resume, flags, []string{"--journal", path})...).Exits(2, want)
	}
	if w.Read(path) != before {
		t.Error("a refused resume wrote to the journal")
	}
}

func TestAFailedJournalWriteStopsTheSpending(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("q", loads("pdf"))))
	p := w.Command(w.WithCLI(once("pdf", "--runs-per-query", "100", "--num-workers", "1", "--journal", "j")...)...)
	p.Path, p.Args = w.Root+"/bin/sh", append([]string{"sh", "-c", `ulimit -f 8; exec "$@"`, "sh"}, p.Args...)
	w.Must(p.Start())
	r := p.Finish().Exits(3, "writing the journal").Conforms("report").Has("recall", "1")
	if made := r.Get("total_api_calls").Int(); made > 50 || w.Run("report", "j").Get("total_api_calls").Int() != made-1 {
		t.Errorf("%d runs were made, and all but the last should be kept", made)
	}
}

func TestMaxCostStopsStartingRuns(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("q", loads("pdf"))))
	r := w.Measure(once("pdf", "--runs-per-query", "100", "--num-workers", "1", "--max-cost-usd", "0.02")...).
		Exits(3, "--max-cost-usd 0.02")
	if cost, runs := r.Get("cost_usd").Float(), r.Get("total_api_calls").Float(); cost < 0.02 || cost-cost/runs > 0.02 {
		t.Errorf("%g runs cost %g", runs, cost)
	}
	w.Measure(once("pdf", "--max-cost-usd", "0.0001")...).Exits(0)
}
