package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// formatCases writes queries as an eval set's items. One that starts with "!" is a negative. fields are added to each.
func formatCases(fields string, queries ...string) string {
	var items []string
	for _, query := range queries {
		query, isNegative := strings.CutPrefix(query, "!")
		items = append(items, fmt.Sprintf(`{"query": %q, "should_trigger": %t%s}`, query, !isNegative, fields))
	}
	return strings.Join(items, ",\n")
}

func newTriggeringScenario(queries ...string) *fake.Scenario {
	s := scenario()
	for _, query := range queries {
		s.Queries = append(s.Queries, always(query, loads("pdf")))
	}
	return s
}

func TestAnUnreadableEvalSetIsNoPass(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newMarkerScenario())
	writeSkill(w, "pdf", "Does things.")
	writeSkill(w, "xlsx", "Edits spreadsheets.")
	w.Write("skills/pdf/evals/triggers.json", pdfEvalSet)
	w.Write("skills/xlsx/evals/triggers.json", "["+formatCases("", "sum", "!chat")+"]")
	w.Measure("sweep", "--check").Exits(1)

	w.Write("skills/pdf/evals/triggers.json", strings.Replace(pdfEvalSet, "},", "}", 1))
	w.Measure("sweep", "--check").Exits(2, "skills/pdf/evals/triggers.json", "nothing was started")
	w.Measure("sweep", "--journal", w.Root+"/j", "--format", "junit").
		Exits(0, `name="eval_set skills/pdf/evals/triggers.json"`)
	w.Run("report", w.Root+"/j", "--check").Exits(3, "no evidence for the eval set skills/pdf/evals/triggers.json")
	w.Measure("--skill-name", "xlsx", "--check").Exits(0)
	w.Measure("sweep", "xlsx", "--check").Exits(0)
}

func TestCasesThatWereNotMeasuredAsWrittenCannotCarryAPass(t *testing.T) {
	t.Parallel()
	positives := numbered("scan ", 10)
	w := testkit.Fake(t, newTriggeringScenario(positives...))
	check := func() testkit.Result { return w.Measure("--skill-name", "pdf", "--check", "--runs-per-query", "1") }
	w.Set("pdf", append(numbered("/docx edit ", 9), positives[0], "!chat")...)
	check().Exits(1, "failed explicit calls (9)").Has("recall", "1")

	w.Write(".trigger-evals/pdf.json", "["+formatCases(`, "files": ["absent.pdf"]`, positives[0], "!chat")+"]")
	check().Exits(1, "files or history are missing (2)").Conforms("report").Has("results.0.missing_input", "true")

	// A file that is left out for safety is no missing input, and one missing input cannot decide this set.
	w.Write(".trigger-evals/pdf.json", "["+formatCases(`, "files": {".env": ""}`, append(positives[1:], "!chat")...)+
		","+formatCases(`, "files": ["absent.pdf"]`, positives[0])+"]")
	check().Exits(0)
}

func TestTheHeldOutSplitMustReachTheMinimumsToo(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newTriggeringScenario(append(numbered("seen ", 5), numbered("new ", 4)...)...))
	write := func(heldOutSplit string, negativeCount int) {
		tuning := append(numbered("seen ", 5), numbered("!old ", 5)...)
		heldOut := append(numbered("new ", 5), numbered("!chat ", negativeCount)...)
		w.Write(".trigger-evals/pdf.json",
			"["+formatCases("", tuning...)+","+formatCases(`, "split": "`+heldOutSplit+`"`, heldOut...)+"]")
	}
	check := func() testkit.Result { return w.Measure("--skill-name", "pdf", "--check", "--runs-per-query", "1") }
	for _, split := range []string{"heldout", "holdout", "test", "validation"} {
		write(split, 3)
		check().Exits(1, "held-out recall 0.8 is under 0.9").Has("recall", "0.9")
	}
	write("review", 3)
	check().Exits(0)
	write("heldout", 2)
	check().Exits(0)
}

func TestReportsHaveThePerSplitKeysOfTheOriginalScript(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newTriggeringScenario("a", "b", "é<"))
	w.Write(".trigger-evals/pdf.json", "["+strings.Join([]string{
		formatCases("", "a", "é<", "!c"), formatCases(`, "split": "real"`, "!d", "!e", "!f"),
		formatCases(`, "split": "review"`, "b"),
	}, ",")+"]")
	w.Measure("--skill-name", "pdf").Exits(0).Conforms("report").Has(
		"results.#.split", `["tuning","tuning","tuning","real","real","real","review"]`,
		"eval_set_sha256", `"02ec28c570d80f70cb9c0da2bf4580574761ce53018cd16f188961b6bffff52a"`,
		"split_metrics", `{"threshold":0.9,"min_cases":3,"splits":{`+
			`"real":{"cases":3,"measured_cases":3,"precision":null,"recall":null,"verdict":"UNMEASURED"},`+
			`"review":{"cases":1,"measured_cases":1,"precision":1,"recall":1,"verdict":"too_small"},`+
			`"tuning":{"cases":3,"measured_cases":3,"precision":1,"recall":1,"verdict":"PASS"}},"verdict":"INCOMPLETE"}`)
	w.Set("pdf", "a", "b", "!c")
	w.Measure("--skill-name", "pdf").Exits(0).Has("split_metrics.verdict", `"PASS"`)
	w.Set("pdf", "a", "!b", "!c")
	w.Measure("--skill-name", "pdf").Exits(0).Has("split_metrics.verdict", `"FAIL"`)
}

// newFailingChange returns an environment whose working tree fails `sweep --base main --check`. pdf either triggers on
// one random positive of another skill, or has a negative of its own on which it triggers.
func newFailingChange(t *testing.T, rng *rand.Rand) (w *testkit.World, skills []string) {
	skills = append([]string{"pdf"}, numbered("s", 7)...)
	wrongQuery := "chat"
	if rng.IntN(4) > 0 {
		wrongQuery = numbered(skills[1+rng.IntN(7)]+" task ", 3)[rng.IntN(3)]
	}
	w = testkit.Fake(t, newCollectionScenario(skills, wrongQuery))
	for _, skill := range skills {
		writeSkill(w, skill, "Handles "+skill+" tasks.")
		w.Set(skill, append(numbered(skill+" task ", 3), "!chat")...)
	}
	commitAll(w)
	writeSkill(w, "pdf", widened)
	return w, skills
}

func TestRemovingEvidenceNeverTurnsAFailureIntoAPass(t *testing.T) {
	t.Parallel()
	seedCount := 3
	if testkit.IsLong() {
		seedCount = 20
	}
	for seed := range uint64(seedCount) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(seed, 26))
			w, skills := newFailingChange(t, rng)
			removeJournalLines(w, rng)
			removeRepositoryFiles(w, rng, skills)
			// The targets need 8 runs, the five nearest skills 10, and the confirmation of one query 3.
			sweepBase(w, "--check", "--max-calls", fmt.Sprint(1+rng.IntN(20))).Exits(2, "21 runs would be over the cap")
		})
	}
}

func assertNoPass(w *testkit.World, result testkit.Result, removed string) {
	w.Helper()
	if !slices.Contains([]int{1, 2, 3}, result.Code) {
		w.Errorf("exit %d without %s\n%.2000s", result.Code, removed, result.Err)
	}
}

// removeJournalLines drops random lines, the ends of journals, whole shards, and every trial that shows the failure.
func removeJournalLines(w *testkit.World, rng *rand.Rand) {
	shardCount := 1 + rng.IntN(3)
	journals := make([]string, shardCount)
	for i := range journals {
		path := fmt.Sprintf("%s/whole/%d.jsonl", w.Root, i)
		sweepBase(w, "--shard", fmt.Sprintf("%d/%d", i+1, shardCount), "--journal", path).Exits(0)
		journals[i] = w.Read(path)
	}
	w.Run("report", w.Root+"/whole", "--check").Exits(1)
	for round := range 16 {
		dir := fmt.Sprintf("%s/reduced-%d", w.Root, round)
		removalRate := rng.Float64() / 2
		for i, journal := range journals {
			lines := strings.SplitAfter(journal, "\n")
			switch round % 4 {
			case 0:
				lines = slices.DeleteFunc(lines, func(string) bool { return rng.Float64() < removalRate })
			case 1:
				lines = lines[:rng.IntN(len(lines))+1]
			case 2:
				lines = slices.DeleteFunc(lines, func(line string) bool {
					showsFailure := strings.Contains(line, `"name":"pdf","refused"`) && !strings.Contains(line, `"query":"pdf task`)
					return showsFailure || strings.Contains(line, `"base `) && rng.IntN(2) == 0 && line != lines[0]
				})
			case 3:
				if rng.IntN(2) == 0 {
					continue
				}
			}
			w.Write(fmt.Sprintf("%s/%d.jsonl", dir, i), strings.Join(lines, ""))
		}
		assertNoPass(w, w.Run("report", dir, "--check"), fmt.Sprint("the journal lines of round ", round))
	}
}

// removeRepositoryFiles deletes or damages the eval set or the SKILL.md of each of some skills.
func removeRepositoryFiles(w *testkit.World, rng *rand.Rand, skills []string) {
	for range 4 {
		original := map[string]string{}
		for _, i := range rng.Perm(len(skills))[:1+rng.IntN(len(skills))] {
			path := []string{".trigger-evals/" + skills[i] + ".json", "skills/" + skills[i] + "/SKILL.md"}[rng.IntN(2)]
			original[path] = w.Read(path)
			if strings.HasSuffix(path, ".json") && rng.IntN(4) == 0 {
				w.Write(path, original[path][:rng.IntN(len(original[path]))])
			} else {
				w.Must(os.Remove(w.Path(path)))
			}
		}
		assertNoPass(w, sweepBase(w, "--check"), w.Git("status", "--short"))
		for path, content := range original {
			w.Write(path, content)
		}
	}
}
