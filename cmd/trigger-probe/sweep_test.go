package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// rivals are five queries that three skills' sets share.
func rivals() *fake.Scenario {
	return scenario(
		always("form", loads("pdf"), loads("docx")),
		fake.Query{Query: "memo", Runs: [][]fake.Turn{{loads("docx")}, {loads("pdf"), uses("Write")}}},
		always("table", uses("Bash"), loads("sheet"), says("Done.")),
		always("chat", says("Hello.")),
		always("draft", uses("Write"), together(loads("pdf"), loads("docx"))),
	)
}

func writeRivalSets(w *testkit.World) {
	w.Set("pdf", "form", "!memo", "!table", "!chat", "!draft")
	w.Set("docx", "memo", "!form", "!chat", "!table", "draft")
	w.Set("sheet", "!chat", "table", "!form", "!memo")
}

// measured is the part of a report that does not depend on timing or on what else was watched.
const measured = `{skill_name,results,summary,precision,recall,precision_interval,recall_interval,leaks,conditions}`

func TestASweepEqualsItsProbesAndItsShards(t *testing.T) {
	t.Parallel()
	testkit.Both(t, rivals(), func(w *testkit.World) {
		writeRivalSets(w)
		twice := func(args ...string) testkit.Result {
			return w.Measure(append(args, "--runs-per-query", "2")...).Exits(0)
		}
		whole := twice("sweep").Conforms("sweep").Has("total_api_calls", "10", "skills_without_set.#", "2",
			"matrix.columns", `["docx","pdf","office:sheet","none"]`, "matrix.rows.#.fired",
			"[[3,3,0,0],[2,2,0,0],[0,0,2,0],[0,0,0,2]]")
		for i, skill := range []string{"docx", "pdf", "sheet"} {
			alone := twice("--skill-name", skill).Get(measured + "|@ugly").Raw
			if diff := cmp.Diff(alone, whole.Get(fmt.Sprint("skills.", i, ".", measured, "|@ugly")).Raw); diff != "" {
				w.Errorf("%s alone and in the sweep: %s", skill, diff)
			}
		}

		twice("sweep", "--shard", "1/2", "--journal", "parts/1.jsonl").Has("total_api_calls", "6")
		twice("sweep", "--shard", "2/2", "--journal", "parts/2.jsonl")
		const all = "{total_api_calls,matrix,skills.#." + measured + "}|@ugly"
		for _, paths := range [][]string{{"parts/2.jsonl", "parts/1.jsonl", "parts/2.jsonl"}, {"parts"}} {
			merged := w.Run(append([]string{"report"}, paths...)...).Exits(0).Conforms("sweep")
			if diff := cmp.Diff(whole.Get(all).Raw, merged.Get(all).Raw); diff != "" {
				w.Errorf("whole and merged: %s", diff)
			}
		}
		w.Run("report", "parts/1.jsonl", "--min-recall", "0", "--min-precision", "0").Exits(3, "Missing shards: 2").
			Has("skills.0.check.passed", "false")
	})
}

func TestARoutingSet(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, rivals())
	w.Write("routes.jsonl", `{"prompt":"form","expected_skill":"pdf"}
{"prompt":"table","expected_skill":"sheet"}
{"prompt":"memo","expected_skill":"manual"}
{"prompt":"chat","expected_skill":"none"}`)
	w.Measure("sweep", "--eval-set", "routes.jsonl", "--runs-per-query", "2").Exits(0, "Not measured").
		Conforms("sweep").Has(
		"total_api_calls", "8", "skills.#.skill_name", `["pdf","office:sheet","manual"]`, "skills.#.summary.total",
		"[4,4,0]", "skills.1.precision", "1")
	w.Measure("sweep", "--eval-set", "routes.jsonl", "--min-precision", "0").Exits(1, "Check FAILED for manual")
	w.Measure("--eval-set", "routes.jsonl").Exits(2, "--skill-name")
	w.Measure("--eval-set", "routes.jsonl", "--skill-name", "office:sheet", "--check").
		Exits(0, "not shown, and count as negatives: manual").
		Has("results.#.should_trigger", "[false,true,false,false]", "check.passed", "true")
}

func TestBaseProbesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	s := rivals()
	skills := s.Skills[:3]
	s.Skills = nil
	w := testkit.Fake(t, s)
	for _, skill := range skills {
		w.Write("skills/"+skill.Name+"/SKILL.md", skill.File())
	}
	w.Set("pdf", "form", "!chat")
	w.Set("docx", "memo", "!chat")
	w.Git("init", "-qb", "main")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Start")
	sweep := func(more ...string) testkit.Result {
		return w.Measure(append([]string{
			"sweep", "--skills-dir", "skills", "--base", "main", "--runs-per-query", "1",
		}, more...)...)
	}

	w.Write("skills/pdf/SKILL.md", skills[0].File()+"A longer body.")
	w.Write(".trigger-evals/docx.json", "\n"+w.Read(".trigger-evals/docx.json"))
	sweep("--check", "--journal", "idle.jsonl").Exits(0, "0 of 2").Conforms("sweep").
		Has("total_api_calls", "0", "skills", "[]")
	w.Run("report", "idle.jsonl", "--check", "--format", "markdown").Exits(0, "nothing was run")

	w.Write("skills/pdf/SKILL.md", strings.Replace(skills[0].File(), "Installed", "New", 1))
	sweep().Exits(0).Has("skills.#.skill_name", `["pdf"]`, "total_api_calls", "3", "skills_without_set", `["pdf-tools"]`)
	w.Set("docx", "memo", "!chat", "!table")
	sweep("--dry-run").Exits(0).Has("planned_queries", "4")
	w.Measure("sweep", "--base", "nowhere").Exits(2, "nowhere")
}

func TestStopEarly(t *testing.T) {
	t.Parallel()
	hit, miss := []fake.Turn{loads("pdf")}, []fake.Turn{says("No.")}
	w := testkit.Fake(t, scenario(always("sure", hit...), always("never", miss...),
		fake.Query{Query: "likely", Runs: [][]fake.Turn{hit, miss, hit, hit, miss}},
		fake.Query{Query: "close", Runs: [][]fake.Turn{miss, hit, hit, miss, miss}}))
	w.Set("pdf", "sure", "!never", "likely", "close")
	w.Measure("--stop-early", "--journal", "j").Exits(0).Conforms("report").
		Has("results.#.runs", "[3,3,4,5]", "results.#.pass", "[true,true,true,false]", "total_api_calls", "15",
			"missing_runs", "0")
	w.Measure("--journal", "j", "--resume", "--dry-run").Exits(0).Has("total_api_calls", "5")
}

func TestCompareAnEdit(t *testing.T) {
	t.Parallel()
	s, queries := scenario(), numbered("yes ", 4)
	for _, query := range queries {
		s.Queries = append(s.Queries, fake.Query{
			Query: query, IfListed: "fill and merge", Runs: [][]fake.Turn{{loads("pdf")}},
		})
	}
	w := testkit.Fake(t, s)
	w.Set("pdf", append(queries, "!no")...)
	w.Measure("--journal", "a", "--check").Exits(0)
	w.Measure("--journal", "b", "--check", "--description", "Vague.").Exits(1, "recall 0 is under 0.9")
	w.Run("compare", "a", "b").Exits(1).Conforms("comparison").
		Has("verdict", `"worse"`, "skills.0.recall.delta", "-1", "skills.0.flips.#", "4", "differences.#.what",
			`["description of pdf","listed name of pdf"]`)
	w.Run("compare", "b", "a", "--format", "table").Exits(0, "pdf: better", "now passes")
	w.Run("compare", "a", "a", "--format", "markdown").Exits(0, "cannot tell", "smallest loss")
	w.Run("report", "a", "b").Exits(2, "description of pdf", "compare")
	w.Run("compare", "a", ".trigger-evals/pdf.json").Exits(2, "not a journal")
}
