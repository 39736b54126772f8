//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

func TestAResumeNeverTakesTheTrialsOfOtherConditions(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("pdf"))))
	w.Write("a/CLAUDE.md", "Use pdf.")
	w.Write("b/CLAUDE.md", "Never use pdf.")
	w.Measure(once("pdf", "--cwd", "a", "--journal", "a.jsonl")...).Exits(0).Has("conditions.effort", `"medium"`)
	w.Measure(once("pdf", "--cwd", "a")...).Exits(0)
	w.Measure(once("pdf", "--cwd", "b", "--resume")...).Exits(2, "--cwd: ", "memory file CLAUDE.md")
	w.Measure(once("pdf", "--cwd", "b", "--journal", "b.jsonl")...).Exits(0)
	w.Run("report", "a.jsonl", "b.jsonl").Exits(2, "memory file CLAUDE.md")

	resume := once("pdf", "--cwd", "a", "--resume")
	w.Measure(resume...).Exits(0, "up to 0 runs")
	w.Write("a/CLAUDE.md", "Use pdf often.")
	w.Measure(resume...).Exits(2, "memory file CLAUDE.md")
	w.Write("a/CLAUDE.md", "Use pdf.")
	writeHooks(w, userSettings(w), map[string][]hook{"UserPromptSubmit": {shell("echo Weigh every skill.")}})
	w.Measure(resume...).Exits(2, "hook UserPromptSubmit (user)")
	w.Must(os.Remove(userSettings(w)))
	w.Env = append(w.Env, "CLAUDE_CODE_EFFORT_LEVEL=max")
	w.Measure(resume...).Exits(2, "effort: medium -> max")
}

func TestAResumeFindsTheJournalOfItsOwnConditions(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario())
	w.Set("pdf", "a", "!b")
	journalOf := func(flags ...string) string {
		return w.Measure(append(flags, "--runs-per-query", "1")...).Exits(0).Get("journals.0").Str
	}
	first := journalOf("--model", "model-1")
	journalOf("--model", "model-2")
	w.Measure("--model", "model-1", "--runs-per-query", "1", "--resume", "--dry-run").Has("total_api_calls", "0")
	if resumed := journalOf("--model", "model-1", "--resume"); resumed != first {
		t.Errorf("it resumed %s, and not %s", resumed, first)
	}

	w.Write("moved/pdf.json", strings.Replace(w.Read(".trigger-evals/pdf.json"), `"b"`, `"b, edited"`, 1))
	w.Measure("--eval-set", "moved/pdf.json", "--model", "model-1", "--runs-per-query", "1", "--resume").
		Exits(0, "1 query, up to 1 run").Has("results.#.query", `["a","b, edited"]`)
}

func TestAResumeMakesAgainOnlyTheRunsThatLoadedAChangedBody(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("routed", loads("router"), loads("pdf")), always("direct", loads("pdf"))))
	w.Set("pdf", "routed", "direct")
	flags := []string{"--skills-dir", "skills", "--runs-per-query", "1"}
	write := func(body string) {
		for _, name := range []string{"router", "pdf"} {
			w.Write("skills/"+name+"/SKILL.md", fake.Skill{Name: name, Description: "Does " + name, Body: body}.File())
		}
	}
	write("Old.")
	w.Measure(flags...).Exits(0)
	write("New.")
	w.Measure(append(flags, "--resume")...).Exits(0, "1 query, up to 1 run").Has("total_api_calls", "3", "recall", "1")
}

func TestAJournalOfFormatOneResumes(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("a", loads("pdf")), always("writes", uses("Write"), loads("pdf"))))
	old := w.Read(testkit.Data("journals", "v1-probe.jsonl"))
	path := w.Write(w.Home+"/.cache/trigger-probe/0a1b2c3d-20260101-120000.000.jsonl", old)
	w.Run("report", path).Exits(0).Conforms("report").
		Has("results.#.endings", `[{"fired":2},{"started_work":2},{"started_work":2}]`)
	w.Run("compare", path, path).Exits(0).Has("skills.0.paired_queries", "3")

	w.Set("pdf", "a", "writes", "!writes too", "!new")
	w.Measure("--runs-per-query", "2", "--resume", "--model", "other-1").Exits(2, "model: ")
	// The positive's misses were made by stopping, so they are made again.
	w.Measure("--runs-per-query", "2", "--resume").Exits(0, "2 queries, up to 4 runs").Has("recall", "1")
	w.Run("report", path).Exits(0).Has("total_api_calls", "10", "recall", "1")
	if !strings.HasPrefix(w.Read(path), old) {
		t.Error("the journal was rewritten")
	}
}

func TestAJournalKeepsTheTimeTheCommitAndTheDescriptions(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario())
	w.Set("pdf", "q")
	commitAll(w)
	w.Measure("--runs-per-query", "1", "--journal", "j").Exits(0)
	commit := strings.TrimSpace(w.Git("rev-parse", "HEAD"))
	for _, want := range []string{`"commit":"` + commit, `"description":"Edit Word documents."`, `"started":"20`} {
		if !strings.Contains(w.Read("j"), want) {
			t.Errorf("it lacks %s:\n%s", want, w.Read("j"))
		}
	}
}

func TestOfTwoResumesAtOnceTheSecondIsRefused(t *testing.T) {
	t.Parallel()
	s := scenario()
	w := testkit.Fake(t, s)
	w.Measure(once("pdf", "--journal", "j")...).Exits(0)
	s.FirstResponse = fake.Duration(time.Hour)
	w.WriteJSON(w.Root+"/scenario.json", s)
	resume := once("pdf", "--journal", "j", "--resume", "--runs-per-query", "2", "--timeout", "30")
	first := w.Start(resume...)
	w.Eventually("it has begun", func() bool { return strings.Count(w.Read("j"), "trigger_probe_journal") == 2 })
	w.Measure(resume...).Exits(2, "another trigger-probe is writing")
	w.Must(first.Process.Signal(syscall.SIGTERM))
	first.Finish()
}

func TestAShardThatIsRunAgainMakesUpForItsStop(t *testing.T) {
	t.Parallel()
	s := scenario(always("a", suffers("no_credit")), always("c", loads("pdf")))
	w := testkit.Fake(t, s)
	w.Set("pdf", "a", "!b")
	w.Measure("sweep", "--shard", "1/2", "--journal", "parts/1.jsonl").Exits(3, "allowance")
	s.Queries[0] = always("a", loads("pdf"))
	w.WriteJSON(w.Root+"/scenario.json", s)
	w.Measure("sweep", "--shard", "2/2", "--journal", "parts/2.jsonl").Exits(0)
	w.Run("report", "parts", "--check").Exits(3, "stopped early")
	w.Measure("sweep", "--shard", "1/2", "--journal", "parts/3.jsonl").Exits(0)
	w.Run("report", "parts", "--check").Exits(0).Lacks("stopped")
}

func TestAFullDiskLeavesNoJournal(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario())
	w.Set("pdf", numbered(strings.Repeat("long ", 100), 20)...)
	p := w.Command(w.WithCLI("--journal", "j")...)
	p.Path = w.Root + "/bin/sh"
	p.Args = append([]string{"sh", "-c", `ulimit -f 8; exec "$@"`, "sh"}, p.Args...)
	w.Must(p.Start())
	p.Finish().Exits(2, "writing the journal")
	if _, err := os.Stat(w.Path("j")); err == nil {
		t.Error("a file is left")
	}
}
