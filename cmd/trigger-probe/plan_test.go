package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/testkit"
)

// tripwire is a world whose claude only records that it was started.
func tripwire(t *testing.T) *testkit.World {
	t.Helper()
	w := testkit.Bare(t)
	w.Write(w.Root+"/bin/claude", "#!/bin/sh\ntouch \"$HOME/started\"\n")
	t.Cleanup(func() {
		if entries, _ := os.ReadDir(w.Home); len(entries) > 0 {
			t.Errorf("something was started: %v", entries)
		}
	})
	return w
}

func numbered(prefix string, n int) (queries []string) {
	for i := range n {
		queries = append(queries, fmt.Sprint(prefix, i))
	}
	return queries
}

func TestDryRunAndCaps(t *testing.T) {
	t.Parallel()
	w := tripwire(t)
	w.Set("pdf", "yes", "!no")
	w.Run("--floor", "--runs-per-query", "2", "--dry-run").Exits(0).
		Has("@this", `{"planned_queries":2,"positive_queries":1,"runs_per_query":2,`+
			`"total_api_calls":4,"within_limit":true,"limit":5,"mode":"floor","num_workers":8,"timeout_per_call_s":90,`+
			`"estimated_max_seconds":90,`+
			`"estimated_max_minutes":1.5,"cwd":"(isolated temp directory)","extra_claude_args":[]}`)
	w.Run("--floor", "--dry-run").Exits(0).Has("total_api_calls", "10", "within_limit", "false", "hint",
		`"this fits: trigger-probe --floor --runs-per-query 2"`)
	w.Run("--floor", "--max-calls", "50").Exits(2, "over the cap of 5")
	w.Run("--dry-run", "--timeout", "2m", "--strict-mcp-config", "--setting-sources", "User, project").Exits(0).
		Has("timeout_per_call_s", "120", "extra_claude_args", `["--strict-mcp-config","--setting-sources","user,project"]`)
	w.Run("--dry-run", "--format", "table").Exits(0, "Calls: 10, within the limit of 100")

	w.Set("pdf", append(numbered("yes ", 20), "!no", "/pdf go")...)
	w.Run("--skill-name", "pdf", "--description", "It's new").
		Exits(2, "105 runs", `--description 'It'\''s new' --max-calls 105`)
	w.Run("--floor", "--sample", "2", "--runs-per-query", "2", "--dry-run").Exits(0).
		Has("total_api_calls", "4", "positive_queries", "1")
}

func TestEveryHintFits(t *testing.T) {
	t.Parallel()
	w := tripwire(t)
	w.Set("pdf", append(numbered("yes ", 20), "!no")...)
	w.Set("docx", "one", "!no")
	for _, command := range []string{
		"--skill-name pdf", "--skill-name pdf --floor", "sweep", "sweep --floor", "sweep docx --floor",
	} {
		hint := w.Run(strings.Fields(command+" --dry-run")...).Exits(0).Has("within_limit", "false").Get("hint").Str
		_, args, _ := strings.Cut(hint, "this fits: trigger-probe")
		w.Run(strings.Fields(args+" --dry-run")...).Exits(0).Has("within_limit", "true")
	}
	w.Run("sweep", "--floor", "--dry-run").Exits(0, "of 2 skills and 2 eval sets this keeps only docx in")
}

func TestEverySkillOfARoutingSetGetsItsSample(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario())
	var cases []string
	for i, skill := range append(slices.Repeat([]string{"pdf"}, 6), "docx", "sheet", "pdf-tools", "none") {
		cases = append(cases, fmt.Sprintf(`{"query": "query %d", "expected_skill": %q}`, i, skill))
	}
	w.Write(".trigger-evals/routes.json", "["+strings.Join(cases, ",")+"]")
	report := w.Measure("sweep", "--sample", "2", "--runs-per-query", "1").Exits(0).Has("skills.#", "4")
	for _, skill := range report.Get("skills").Array() {
		if skill.Get("measured_positives").Int() == 0 || skill.Get("measured_negatives").Int() == 0 {
			t.Errorf("the sample of %s lacks a label", skill.Get("skill_name"))
		}
	}
	hint := w.Measure("sweep", "--floor", "--dry-run").Exits(0, "keeps only pdf").Get("hint").Str
	_, args, _ := strings.Cut(hint, "this fits: trigger-probe")
	w.Run(strings.Fields(args+" --dry-run")...).Exits(0).Has("within_limit", "true")
}

func TestChoosingTheSet(t *testing.T) {
	t.Parallel()
	w := tripwire(t)
	w.Run().Exits(0, "Usage:")
	w.Run("--version").Exits(0, "trigger-probe version")
	w.Run("completion", "bash").Exits(0, "complete")
	w.Run("--dry-run").Exits(2, "no eval set in .trigger-evals")
	w.Set("pdf", "a", "!b")
	w.Set("office__sheet", "b", "c")
	w.Run("__complete", "--skill-name", "").Exits(0, "office:sheet\npdf")
	w.Run("--dry-run").Exits(0).Has("planned_queries", "3")
	w.Run("--yes").Exits(2, "--skill-name (office:sheet, pdf)")
	w.Run("--skill-name", "pfd").Exits(2, "did you mean pdf")
	w.Run("sweep", "pfd").Exits(2, "did you mean pdf")
	w.Run("swep").Exits(2, "sweep")
	w.Run("--eval-set", "office:sheet", "--dry-run").Exits(0).Has("positive_queries", "2")

	w.Write("elsewhere/pdf.csv", "query,should_trigger,split\na,yes,Train\nb,no,test\nc,yes,test\n")
	w.Env = append(w.Env, "TRIGGER_EVAL_DIR=elsewhere")
	w.Run("--split", "TEST", "--dry-run").Exits(0).Has("planned_queries", "2")
	w.Run("--split", "dev").Exits(2, "the splits are: test, train")
	w.Write("elsewhere/docx.json", `[{"query":"b","expected_skill":"pdf"}]`)
	w.Run("sweep").Exits(2, "pdf.csv: line 3", "docx.json: line 1", "labelled both")
}

func TestSenselessValuesAreRefused(t *testing.T) {
	t.Parallel()
	w := tripwire(t)
	w.Set("pdf", "yes", "!no")
	for _, flag := range []string{
		"--runs-per-query=0", "--trigger-threshold=2", "--trigger-threshold=0", "--trigger-threshold=NaN", "--cwd=missing",
		"--num-workers=0",
		"--timeout=0", "--timeout=soon", "--max-calls=-1", "--max-cost-usd=0", "--max-turns=0", "--sample=0",
		"--shard=3/2", "--shard=0/2",
		"--format=xml", "--min-recall=90", "--setting-sources=team", "--skills-dir=missing", "--plugin-dir=missing",
		"--skill-path=missing",
		"--description=", "--skill-name=", "--no-such-flag",
	} {
		name, _, _ := strings.Cut(flag, "=")
		w.Run(flag).Exits(2, name)
		w.Run(flag, "--dry-run").Exits(2, name)
	}
	w.Run("--fake", w.Write("s.json", `{"queries":[{"query":"q","runs":[[{"fault":"typo"}]]}]}`)).
		Exits(2, `unknown fault "typo"`)
	w.Run("--resume").Exits(2, "no journal of this batch")
	w.Run("--journal", "s.json").Exits(2, "never overwritten")
}

func TestAFlagOfOneValueIsRefusedTwice(t *testing.T) {
	t.Parallel()
	w := tripwire(t)
	w.Set("pdf", "yes", "!no")
	for _, command := range []string{
		"--max-calls 5 --max-calls 500", "--cwd . --cwd .trigger-evals", "sweep --seed 1 --seed 2",
		"lint --base a --base b", "report j --format json --format html", "audit pdf --split a --split b",
	} {
		w.Run(strings.Fields(command)...).Exits(2, "takes one value")
	}
	w.Run("--hooks", "all", "--no-hooks").Exits(2, "hooks")
}

func TestAMistypedNameOnARoutingSetIsSaid(t *testing.T) {
	t.Parallel()
	w := tripwire(t)
	w.Write("routes.jsonl", `{"prompt":"form","expected_skill":"pdf"}`+"\n"+`{"prompt":"sum","expected_skill":"xlsx"}`)
	w.Run("--eval-set", "routes.jsonl", "--skill-name", "xslx", "--dry-run").Exits(0, "did you mean xlsx")
	w.Run("--eval-set", "routes.jsonl", "--skill-name", "xlsx", "--dry-run").Exits(0).Lacks("Warning")
}
