package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// mendable scripts so many positives and negatives that pass, and positives that only a wording with "scans" mends.
func mendable(fine, broken int) (*fake.Scenario, []string) {
	s := scenario()
	var set []string
	for i := range fine {
		s.Queries = append(s.Queries, always(fmt.Sprint("fine ", i), loads("pdf")))
		set = append(set, fmt.Sprint("fine ", i), fmt.Sprint("!other ", i))
	}
	for i := range broken {
		query := fmt.Sprint("broken ", i)
		mended := always(query, loads("pdf"))
		mended.IfListed = "scans"
		s.Queries = append(s.Queries, mended, always(query, loads("docx")))
		set = append(set, query)
	}
	return s, set
}

func TestRunsAreSpentWhereTheAnswerIsInDoubt(t *testing.T) {
	t.Parallel()
	s, set := mendable(1, 1)
	w := testkit.Fake(t, s)
	w.Set("pdf", set...)
	for flags, want := range map[string][2]string{
		"":                        {"[2,2,3]", "Runs are adaptive: two of a query"},
		"--runs-per-query 5":      {"[5,5,5]", "exactly 5 runs"},
		"--stop-early":            {"[3,3,3]", "once its pass or fail cannot change"},
		"--trigger-threshold 0.6": {"[5,5,5]", "since the threshold is not 0.5"},
		"--shard 1/1":             {"[5,5,5]", "since what reads the shards"},
		"--journal a.jsonl":       {"[5,5,5]", "since what reads your --journal"},
		"--min-recall 0.1":        {"[5,5,5]", "adaptive, for a gate"},
	} {
		w.Measure(strings.Fields("--skill-name pdf "+flags)...).Exits(0, "up to 15 runs", want[1]).
			Conforms("report").Has("results.#.runs", want[0], "recall", "0.5")
	}
}

func TestAGateOnASoundSkillTakesFewRuns(t *testing.T) {
	t.Parallel()
	s, set := mendable(10, 0)
	w := testkit.Fake(t, s)
	w.Set("pdf", set...)
	journal := w.Measure("--skill-name", "pdf").Exits(0).Has("total_api_calls", "40").Get("journals.0").Str
	w.Run("report", journal, "--check").Exits(0, "not planned for a gate")
	w.Run("compare", journal, journal).Exits(0, "as variants of one batch")
	w.Measure("--skill-name", "pdf", "--resume", "--journal", journal).Exits(0, "up to 0 runs")
	w.Measure("--skill-name", "pdf", "--resume", "--check").Exits(0, "up to 0 runs").Lacks("not planned for a gate")
	w.Measure("--skill-name", "pdf", "--resume", "--min-recall", "1").Exits(0, "up to 60 runs", "a minimum is above 0.9")
}

func TestVariantsAreOneBatch(t *testing.T) {
	t.Parallel()
	s, set := mendable(1, 2)
	for i := range s.Queries { // the CLI lists a draft of an installed skill under this name
		if s.Queries[i].Runs[0][0].Skill == "pdf" {
			s.Queries[i].Runs[0][0].Skill = "pdf:pdf"
		}
	}
	testkit.Both(t, s, func(w *testkit.World) {
		w.Set("pdf", set...)
		flags := []string{"--skill-name", "pdf", "--description", "Merge scams.", "--description", "Merge scans."}
		w.Measure(append(flags, "--max-calls", "39")...).Exits(2, "40 runs would be over the cap")
		journal := w.Measure(flags...).Exits(0, "4 queries in 2 variants").Conforms("variants").Has(
			"variants.#.[variant,conditions.description,results.#.triggers,total_api_calls]",
			`[["wording 1","Merge scams.",[2,0,0,0],14],["wording 2","Merge scans.",[2,0,5,5],14]]`,
			"differing_queries.#.query", `["broken 0","broken 1"]`,
			"verdicts.#.verdict", `["better"]`, "total_api_calls", "28",
		).Get("journals.0").Str
		w.Measure(append(flags, "--resume")...).Exits(0, "up to 0 runs").Has("total_api_calls", "28")
		for _, format := range []string{"table", "markdown", "html", "junit"} {
			out := w.Run("report", journal, "--format", format).Exits(0, "wording 1", "wording 2", "0/5 FAIL").Out
			if strings.Index(out, "broken 1") > strings.Index(out, "fine 0") {
				w.Errorf("in %s, a query on which they differ is not first", format)
			}
		}
		w.Run("report", journal, "--check").Exits(1, "wording 1: Check FAILED")
		w.Run("compare", journal, journal).Exits(2, "several variants")
		if w.API != nil {
			checkOnlyTheWordingDiffers(w)
		}
	})
}

func checkOnlyTheWordingDiffers(w *testkit.World) {
	firstOf := map[string]string{}
	var order string
	for _, r := range w.API.Requests() {
		if !r.First {
			continue
		}
		order += fmt.Sprint(strings.Count(r.Body, "Merge scans."))
		request := strings.ReplaceAll(seen(r.Body), "Merge scams.", "Merge scans.")
		query := gjson.Get(r.Body, "messages.0.content.@reverse.0.text").Str
		if firstOf[query] != "" && firstOf[query] != request {
			w.Errorf("the requests of %q differ in more than the description", query)
		}
		firstOf[query] = request
	}
	if !strings.Contains(order[:8], "0") || !strings.Contains(order[:8], "1") {
		w.Errorf("the variants ran in the order %s", order)
	}
}

func TestModelsAreVariantsOfASweepOfSkillsThatAreNotInstalled(t *testing.T) {
	t.Parallel()
	testkit.Both(t, teaScenario, func(w *testkit.World) {
		teaShop(w)
		models := []string{"sweep", "--skills-dir", "skills", "--model", "opus", "--model", "haiku"}
		w.Measure(models...).Exits(0).Conforms("variants").Has(
			"variants.#.skills.#.[requested_model,conditions.listed_as,recall]",
			`[[["opus","bread",1],["opus","tea",1]],[["haiku","bread",1],["haiku","tea",1]]]`)
		w.Measure(append(models, "--format", "table")...).Exits(0, "Precision / recall", "1.00 / 1.00")
		w.Measure("sweep", "--model", "opus", "--model", "opus").Exits(2, "same value twice")
		w.Measure("audit", "pdf", "--model", "opus", "--model", "haiku").Exits(2, "takes one --model")
	})
}

func TestTunePicksAndConfirmsAWording(t *testing.T) {
	t.Parallel()
	s, set := mendable(4, 4)
	s.Skills = s.Skills[2:3] // only docx is installed
	testkit.Both(t, s, func(w *testkit.World) {
		const file = "---\nname: pdf\ndescription: Fill forms.\n---\nBody"
		w.Write("pdf/SKILL.md", file)
		var cases []string
		for i, query := range set {
			query, negative := strings.CutPrefix(query, "!")
			split := []string{"train", "test"}[i/2%2]
			cases = append(cases, fmt.Sprintf(`{"query": %q, "should_trigger": %t, "split": %q}`, query, !negative, split))
		}
		w.Write(".trigger-evals/pdf.json", "["+strings.Join(cases, ",")+"]")
		tune := []string{"tune", "--skill-path", "pdf", "--description", "Sign forms."}
		w.Measure(append(tune, "--dry-run")...).Exits(0).Has("[total_api_calls,limit]", "[120,400]")
		w.Measure(append(tune, "--runs-per-query", "2")...).Exits(0).Has("[winner,verdict]", `["Fill forms.","keep"]`)

		tune = append(tune, "--description", "Merge scans.")
		w.Measure(append(tune, "--max-cost-usd", "0.000001")...).Exits(3).Has("[winner,verdict]", `["","cannot_tell"]`)
		journal := w.Measure(append(tune, "--resume")...).Exits(0).Conforms("tuning").Has(
			"[winner,verdict,total_api_calls]", `["Merge scans.","better",60]`,
			"wordings.#.[runs,dropped_after_round]", "[[8,2],[8,2],[8]]",
		).Get("journals.0").Str
		for _, format := range []string{"table", "markdown", "html"} {
			w.Run("report", journal, "--format", format).Exits(0, "Verdict: better", "out after round 2")
		}
		if w.Read("pdf/SKILL.md") != file {
			w.Error("the skill was edited")
		}
	})
}

func TestTuneSplitsASetBySeed(t *testing.T) {
	t.Parallel()
	s, set := mendable(3, 0)
	w := testkit.Fake(t, s)
	w.Set("pdf", set...)
	tune := []string{"tune", "--description", "New."}
	w.Measure(tune...).Exits(0, "--seed 1 holds out half").Has("[tuning_queries,held_out_queries]", "[2,4]")
	w.Measure("tune").Exits(2, "--description")
	w.Set("pdf", "a", "b", "!c")
	w.Measure(tune...).Exits(2, "the tuning cases need both labels")
}

func TestTrendMarksALossAndSaysWhatChanged(t *testing.T) {
	t.Parallel()
	s, set := mendable(1, 4)
	s.Skills = s.Skills[2:3] // only docx is installed
	w := testkit.Fake(t, s)
	w.Set("pdf", set...)
	w.Run("trend").Exits(0).Has("skills", "[]")
	w.Git("init", "-q")
	commit := func(description string, flags ...string) testkit.Result {
		w.Write("pdf/SKILL.md", "---\ndescription: "+description+"\n---\nBody")
		w.Git("add", "pdf")
		w.Git("commit", "-qm", "Reword", "--allow-empty")
		return w.Measure(append([]string{"--skill-path", "pdf"}, flags...)...).Exits(0)
	}
	commit("Merge scans.").Lacks("Likely")
	second := commit("Merge scans.", "--journal", "elsewhere.jsonl").Exits(0, "Likely: 30 runs, $")
	plan := w.Measure("--skill-path", "pdf", "--dry-run").Exits(0).Has("likely.[runs,from_journals]", "[12,2]")
	cost := plan.Get("likely.cost_usd").Num
	if cost < 0.3*second.Get("cost_usd").Num || cost > 0.5*second.Get("cost_usd").Num {
		t.Errorf("12 runs will likely cost %g, and 30 did cost %s", cost, second.Get("cost_usd"))
	}
	w.Measure("--skill-path", "pdf", "--dry-run", "--model", "other").Exits(0).Has("likely", "")
	commit("Merge <b>files.")

	head := strings.TrimSpace(w.Git("rev-parse", "HEAD"))
	w.Run("trend", "pdf").Exits(0).Conforms("trend").Has(
		"skills.0.measurements.#.[recall,change.verdict]", `[[1],[1,"cannot_tell"],[0.2,"worse"]]`,
		"skills.0.measurements.2.[commit,model]", `["`+head+`","served-1"]`,
		"skills.0.measurements.2.change.differences.#.[what,a]", `[["description of pdf","Merge scans."]]`)
	w.Run("trend", "--format", "table").Exits(0, "SIGNIFICANT LOSS since #2", head[:7])
	w.Run("trend", "--format", "html").Exits(0, "<svg", `class="loss"`).Lacks("<b>files")
	w.Run("trend", "--journal", "elsewhere.jsonl").Exits(0).Has("skills.0.measurements.#", "1")
	w.Run("trend", "docx").Exits(2, `measures "docx"`)
}

func TestExplainFoldsRunsAndShowsTheRivalsDescription(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("q", loads("docx"))))
	w.Measure("--skill-name", "pdf", "--query", "q", "--explain", "--format", "table").
		Exits(0, "runs 1, 2, 3, turn 1: Skill(docx)", "pdf says: Installed wording", "docx says: Edit Word documents.")
}
