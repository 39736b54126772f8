package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

const widened = "Edits spreadsheets, and fills forms in any document."

// newMisroutingScenario gives pdf's query "form" to xlsx once that is widened, and its query "table" always.
func newMisroutingScenario() *fake.Scenario {
	taken := always("form", loads("xlsx"))
	taken.IfListed = widened
	return &fake.Scenario{Queries: []fake.Query{
		taken, always("form", loads("pdf")), always("scan", loads("pdf")), always("table", loads("xlsx")),
		always("sum", loads("xlsx")),
	}}
}

func writeSkill(w *testkit.World, name, description string) {
	w.Write("skills/"+name+"/SKILL.md", fake.Skill{Name: name, Description: description}.File())
}

// collection commits pdf, with its set, and xlsx.
func collection(w *testkit.World) {
	writeSkill(w, "pdf", "Fills forms in PDF files.")
	writeSkill(w, "xlsx", "Edits spreadsheets.")
	w.Set("pdf", "scan", "form", "!chat")
	commitAll(w)
}

func commitAll(w *testkit.World) {
	w.Git("init", "-qb", "main")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Start")
}

func sweepBase(w *testkit.World, more ...string) testkit.Result {
	w.Helper()
	flags := []string{"sweep", "--skills-dir", "skills", "--base", "main", "--runs-per-query", "2"}
	return w.Measure(append(flags, more...)...)
}

const xlsxTakesForm = `xlsx wins 2 of 2 runs of "form", a query of pdf; it passes under the base description`

func TestAWidenedSkillThatTakesANeighboursQueryFailsTheCheck(t *testing.T) {
	t.Parallel()
	testkit.Both(t, newMisroutingScenario(), func(w *testkit.World) {
		w.Set("xlsx", "sum", "!chat")
		collection(w)
		writeSkill(w, "xlsx", widened)
		sweepBase(w, "--check", "--journal", "j").Exits(1, xlsxTakesForm).Conforms("sweep").
			Has("skills.#.[skill_name,check.passed]", `[["xlsx",true]]`, "total_api_calls", "9")
		for _, format := range []string{"json", "table", "markdown", "junit", "html"} {
			w.Run("report", "j", "--check", "--format", format).Exits(1, xlsxTakesForm)
		}
		sweepBase(w, "--check", "--journal", "j", "--resume").Exits(1, "up to 0 runs", xlsxTakesForm)
	})
}

func TestASkillWithNoSetIsGuardedToo(t *testing.T) {
	t.Parallel()
	testkit.Both(t, newMisroutingScenario(), func(w *testkit.World) {
		collection(w)
		writeSkill(w, "xlsx", widened)
		sweepBase(w, "--check").Exits(1, xlsxTakesForm).Lacks("No skill's description")
		sweepBase(w, "--shard", "1/2", "--journal", "parts/1.jsonl").Exits(0).Has("neighbours.taken.#", "1")
		sweepBase(w, "--shard", "2/2", "--journal", "parts/2.jsonl").Exits(0).Has("neighbours.taken", "[]")
		w.Run("report", "parts", "--check").Exits(1, xlsxTakesForm).Has("neighbours.skills.0.queries", "2")
	})
}

func TestASkillThatAppearsOrGoesHasItsNeighboursTried(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newMisroutingScenario())
	collection(w)
	w.Must(os.RemoveAll(w.Path("skills/xlsx")))
	sweepBase(w, "--check").Exits(0).Has("neighbours.[changed,skills.0.passed]", `[["xlsx"],2]`)
	w.Git("commit", "-qam", "Remove xlsx")
	writeSkill(w, "xlsx", widened)
	sweepBase(w, "--check").Exits(1, xlsxTakesForm)
}

func TestAQueryThatWasLostAtTheBaseTooFailsNoCheck(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newMisroutingScenario())
	collection(w)
	w.Set("pdf", "scan", "table", "!chat")
	w.Git("commit", "-qam", "Claim tables")
	writeSkill(w, "xlsx", widened)
	sweepBase(w, "--check", "--format", "table").Exits(0, "Check passed", "fails under the base")
}

// newCollectionScenario has a 10 + 10 eval set's worth of correct answers for each skill. Once the description
// widened is listed, the first skill also triggers on the given queries.
func newCollectionScenario(skills []string, misroutedQueries ...string) *fake.Scenario {
	s := &fake.Scenario{}
	for _, query := range misroutedQueries {
		misrouted := always(query, loads(skills[0]))
		misrouted.IfListed = widened
		s.Queries = append(s.Queries, misrouted)
	}
	for _, skill := range skills {
		for _, query := range numbered(skill+" task ", 10) {
			s.Queries = append(s.Queries, always(query, loads(skill)))
		}
	}
	return s
}

// commitCollection commits the skills of newCollectionScenario, with their eval sets.
func commitCollection(w *testkit.World, skills []string) {
	for _, skill := range skills {
		writeSkill(w, skill, "Handles "+skill+" tasks.")
		w.Set(skill, append(numbered(skill+" task ", 10), numbered("!chat ", 10)...)...)
	}
	commitAll(w)
}

var baseCheck = []string{"sweep", "--skills-dir", "skills", "--base", "main", "--check"}

func TestRequiredNeighbourRunsAreReservedAtTheDefaultCap(t *testing.T) {
	t.Parallel()
	skills := []string{"pdf", "docx"}
	w := testkit.Fake(t, newCollectionScenario(skills, numbered("docx task ", 10)...))
	commitCollection(w, skills)
	writeSkill(w, "pdf", widened)
	w.Measure(baseCheck...).Exits(1, "With --base the default cap is 200", "(cap 200)", "Required: 2 positives of docx").
		Conforms("sweep").Has("skills.0.check.passed", "true", "neighbours.taken.#(proven==true)#|#", "10")
	w.Measure(append(baseCheck, "--max-calls", "100")...).Exits(2, "111 runs would be over the cap of 100")
	// This cap confirms only one query, and that is enough for a failure.
	w.Measure(append(baseCheck, "--max-calls", "111", "--journal", "j")...).Exits(1, "never started").
		Has("total_api_calls", "111", "neighbours.taken.#(proven==true)#|#", "1")
}

func TestNeighboursAreCheckedInADirectoryOfPlugins(t *testing.T) {
	t.Parallel()
	testkit.Both(t, newCollectionScenario([]string{"kit:pdf", "kit:docx"}, "kit:docx task 1"), func(w *testkit.World) {
		write := func(skill, description string) {
			w.Write("plugins/kit/skills/"+skill+"/SKILL.md", formatSkill(skill, description))
			w.Set(skill, "kit:"+skill+" task 1", "!chat")
		}
		w.Write("plugins/kit/.claude-plugin/plugin.json", `{"name": "kit"}`)
		write("pdf", "Fills forms.")
		write("docx", "Edits letters.")
		commitAll(w)
		write("pdf", widened)
		for _, flag := range []string{"--plugin-dir", "--skills-dir"} {
			checkAgainstMain(w, flag, "plugins").Exits(1, "kit:pdf wins 1 of 1 runs", "a query of kit:docx")
		}
	})
}

func TestNamedAndNearestSkillsAreRequiredAndOthersAreSearchedBreadthFirst(t *testing.T) {
	t.Parallel()
	skills := append([]string{"pdf"}, numbered("s", 12)...)
	farthest := slices.Max(skills)
	w := testkit.Fake(t, newCollectionScenario(skills, numbered(farthest+" task ", 10)...))
	commitCollection(w, skills)
	writeSkill(w, "pdf", widened)
	w.Write(".trigger-evals/pdf.json", `[{"query": "pdf task 1", "should_trigger": true},
		{"query": "a", "should_trigger": false, "expected_skill": "s6"},
		{"query": "b", "should_trigger": false, "near_miss_of": "s7"},
		{"query": "c", "should_trigger": false, "owner": "s8"}]`)
	w.Measure(append(baseCheck, "--dry-run")...).Exits(0, "Required: 16 positives of", "s6, s7, s8.")

	// The required runs fit, and the misrouted queries are neither required nor tried.
	w.Measure(append(baseCheck, "--max-calls", "45")...).Exits(0).
		Has("neighbours.skills_not_tried", "4", "missing_runs", "0")
	w.Measure(append(baseCheck, "--max-calls", "45", "--resume")...).Exits(0, "up to 0 runs")
	w.Measure(append(baseCheck, "--max-calls", "70", "--resume")...).Exits(1, "a query of "+farthest).
		Has("neighbours.skills_not_tried", "0")
}

func TestACostCapEndsTheSearchAndFailsOnlyWithoutTheRequiredRuns(t *testing.T) {
	t.Parallel()
	skills := []string{"pdf", "docx"}
	w := testkit.Fake(t, newCollectionScenario(skills))
	commitCollection(w, skills)
	w.Set("pdf", "pdf task 1", "!chat")
	writeSkill(w, "pdf", widened)
	flags := append(slices.Clone(baseCheck), "--num-workers", "1", "--runs-per-query", "1")
	whole := w.Measure(flags...).Exits(0).Has("total_api_calls", "12")
	costPerRun := whole.Get("cost_usd").Float() / 12
	w.Measure(append(flags, "--max-cost-usd", fmt.Sprint(7*costPerRun))...).Exits(0).Has("missing_runs", "0")
	w.Measure(append(flags, "--max-cost-usd", fmt.Sprint(costPerRun))...).Exits(3, "no evidence for the neighbour query")
}

func TestTheWinsOfSeveralChangedSkillsAddUp(t *testing.T) {
	t.Parallel()
	skills := []string{"pdf", "xlsx", "docx"}
	s := newCollectionScenario(skills)
	shared := fake.Query{Query: "docx task 1", IfListed: widened, Runs: [][]fake.Turn{{loads("pdf")}, {loads("xlsx")}}}
	s.Queries = slices.Insert(s.Queries, 0, shared)
	w := testkit.Fake(t, s)
	commitCollection(w, skills)
	writeSkill(w, "pdf", widened)
	writeSkill(w, "xlsx", widened)
	sweepBase(w, "--check", "--journal", "j").Exits(1, `pdf or xlsx wins 2 of 2 runs of "docx task 1"`)

	// A plan without the neighbours must not replace this one.
	w.Measure("sweep", "pdf", "xlsx", "--skills-dir", "skills", "--journal", "j", "--resume", "--runs-per-query", "2").
		Exits(2, "pass the same --base")
	w.Run("report", "j", "--check").Exits(1)
}

func TestAChangeWithoutNeighboursSaysSoAndIsEvaluated(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newCollectionScenario([]string{"pdf"}))
	commitCollection(w, []string{"pdf"})
	writeSkill(w, "pdf", widened)
	w.Measure(baseCheck...).Exits(0, "No neighbour query is required").Has("skills.0.check.passed", "true")
}

func TestAShardThatWasKilledAfterItsPlanHasNoEvidence(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newMisroutingScenario())
	collection(w)
	writeSkill(w, "xlsx", widened)
	sweepBase(w, "--shard", "1/2", "--journal", "parts/1.jsonl").Exits(0)
	sweepBase(w, "--shard", "2/2", "--journal", "parts/2.jsonl").Exits(0)
	w.Run("report", "parts", "--check").Exits(1)
	for _, path := range []string{"parts/1.jsonl", "parts/2.jsonl"} {
		if journal := w.Read(path); strings.Contains(journal, `"query":"form","run"`) {
			plan, _, _ := strings.Cut(journal, "\n")
			w.Write(path, plan+"\n")
		}
	}
	for _, format := range []string{"json", "table", "markdown", "junit", "html"} {
		w.Run("report", "parts", "--check", "--format", format).Exits(3, "no evidence for the neighbour query")
	}
	sweepBase(w, "--shard", "1/2", "--journal", "parts/1.jsonl", "--resume").Exits(0)
	w.Run("report", "parts", "--check").Exits(1, xlsxTakesForm)
}

func TestAnInstalledCopyIsNoEvidenceAboutTheWorkingTree(t *testing.T) {
	t.Parallel()
	s := newCollectionScenario([]string{"pdf", "docx"}, "docx task 1")
	s.Skills = []fake.Skill{
		{Name: "pdf", Description: "Handles pdf tasks."}, {Name: "docx", Description: "Handles docx tasks."},
	}
	w := testkit.Fake(t, s)
	commitCollection(w, []string{"pdf", "docx"})
	writeSkill(w, "pdf", widened)
	w.Measure("sweep", "--base", "main", "--check").Exits(2, "not that of the working tree", "--skills-dir")
}
