package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
	"trigger-probe/internal/testkit/sealed"
)

const betterDescription = "Merges scans > 10 pages. Use when asked."

// newTuningScenario triggers pdf on its positives only under betterDescription. extraQueries take precedence.
func newTuningScenario(extraQueries ...fake.Query) *fake.Scenario {
	s := &fake.Scenario{Queries: extraQueries, Skills: []fake.Skill{{Name: "docx", Description: "Edit Word documents."}}}
	for _, query := range numbered("scan ", 10) {
		s.Queries = append(s.Queries, whenCandidateIsListed(query, loads("pdf")))
	}
	for _, query := range numbered("memo ", 10) {
		s.Queries = append(s.Queries, always(query, loads("docx")))
	}
	return s
}

// newTuningEnvironment has the skill pdf with a 10 + 10 eval set, and the neighbour docx.
func newTuningEnvironment(t *testing.T, extraQueries ...fake.Query) *testkit.World {
	w := testkit.Fake(t, newTuningScenario(extraQueries...))
	auditSkill(w, "pdf", auditSound, "")
	w.Set("pdf", append(numbered("scan ", 10), numbered("!chat ", 10)...)...)
	w.Set("docx", append(numbered("memo ", 10), "!chat")...)
	return w
}

func whenCandidateIsListed(query string, turn fake.Turn) fake.Query {
	scripted := always(query, turn)
	scripted.IfListed = "Merges scans"
	return scripted
}

var tuneCommand = []string{
	"tune", "--skill-path", "skills/pdf", "--description", betterDescription, "--max-calls", "300",
}

func TestTuneChecksTheNeighboursAndKeepsTheTextAsGiven(t *testing.T) {
	t.Parallel()
	w := newTuningEnvironment(t)
	w.Measure("tune", "--skill-path", "skills/pdf", "--dry-run",
		"--description", "One.", "--description", "Two.", "--description", "Three.").
		Exits(0).Has("[limit,within_limit]", "[400,true]")
	report := w.Measure(tuneCommand...).Exits(0, "Required: 2 positives of docx").Conforms("tuning").
		Has("verdict", `"better"`, "neighbours.skills", `[{"skill":"docx","queries":10,"passed":10}]`)
	for _, path := range []string{"winner", "wordings.1.description", "held_out.variants.1.conditions.description"} {
		if text := report.Get(path).Str; text != betterDescription {
			t.Errorf("%s = %q", path, text)
		}
	}
	w.Measure(append(tuneCommand, "--resume")...).Exits(0, "up to 0 runs").Has("verdict", `"better"`)

	journal := report.Get("journals.0").Str
	isNeighbourTrial := func(line string) bool { return strings.Contains(line, `"watched":["docx"]`) }
	w.Write("cut.jsonl", strings.Join(slices.DeleteFunc(strings.SplitAfter(w.Read(journal), "\n"), isNeighbourTrial), ""))
	w.Run("report", "cut.jsonl").Exits(3).Has("[verdict,lacks_evidence]", `["cannot_tell",true]`)
}

func TestACandidateThatTakesQueriesOfANeighbourIsNeverBetter(t *testing.T) {
	t.Parallel()
	var misrouted []fake.Query
	for _, query := range numbered("memo ", 10)[4:] {
		misrouted = append(misrouted, whenCandidateIsListed(query, loads("pdf")))
	}
	w := newTuningEnvironment(t, misrouted...)
	journal := w.Measure(tuneCommand...).Exits(0).Conforms("tuning").
		Has("verdict", `"mixed"`, "neighbours.taken.#(proven==true)#|#", "6").Get("journals.0").Str
	w.Run("report", journal, "--format", "markdown").Exits(0, "takes queries of docx")
}

func TestTuneComparesTheNeighboursUnderBothStagedDescriptions(t *testing.T) {
	t.Parallel()
	s := newTuningScenario(whenCandidateIsListed("memo 0", loads("pdf")))
	s.Skills = nil // the neighbour is in the repository, and is not installed
	testkit.Both(t, s, func(w *testkit.World) {
		writeSkill(w, "docx", "Edit Word documents.")
		auditSkill(w, "pdf", auditSound, "")
		w.Set("pdf", append(numbered("scan ", 4), "!chat", "!talk")...)
		w.Set("docx", "memo 0", "memo 1")
		w.Measure(tuneCommand...).Exits(0).Has("verdict", `"mixed"`,
			"neighbours.taken.#.[query,won,won_at_base,proven]", `[["memo 0",5,0,true]]`)
	})
}

func TestErrorsFavourNoDescription(t *testing.T) {
	t.Parallel()
	var crashes []fake.Query
	for _, query := range numbered("scan ", 10)[:6] { // so that some are in each half
		crashes = append(crashes, whenCandidateIsListed(query, suffers(fake.Crash)))
	}
	w := newTuningEnvironment(t, crashes...)
	w.Measure(tuneCommand...).Exits(3, "no verdict").Conforms("tuning").
		Has("[winner,verdict,lacks_evidence]", `["","cannot_tell",true]`, "wordings.#.won", "[false,false]")

	queries := []string{"a", "b", "c", "d"}
	crashes = nil
	for _, query := range queries {
		crashes = append(crashes, always(query, suffers(fake.Crash)))
	}
	w = newTuningEnvironment(t, crashes...)
	w.Set("pdf", "a", "b", "!c", "!d")
	w.Measure(append(tuneCommand, "--format", "table")...).Exits(3, "No verdict").Lacks("won", "keep")
}

func TestTuneRefusesACLIThatSendsNoDescription(t *testing.T) {
	t.Parallel()
	w := testkit.RealOf(t, &fake.Scenario{}, "codex")
	settings := w.Home + "/.codex/config.toml"
	w.Write(settings, strings.Replace(w.Read(settings), sealed.CodexDescriptions, "", 1))
	auditSkill(w, "pdf", auditSound, "")
	w.Set("pdf", "a", "b", "!c", "!d")
	w.Measure(tuneCommand...).Exits(2, "no request would hold a description")
	if count := len(w.API.Requests()); count > 0 {
		t.Errorf("%d requests were made", count)
	}
}

func TestCasesThatSelectedTheDescriptionAreNotHeldOut(t *testing.T) {
	t.Parallel()
	w := newTuningEnvironment(t)
	w.Measure(tuneCommand...).Exits(0).Has("verdict", `"better"`)
	auditSkill(w, "pdf", betterDescription, "")
	const notHeldOutCount = `checks.#(token=="NOT_HELD_OUT")#|#`
	w.Measure("audit", "skills/pdf", "--measure").Exits(0).Conforms("audit").
		Has(notHeldOutCount, "10", "holdout_test.[measured_positives,measured_negatives]", "[5,5]")
	// A small edit, or another checkout, does not make them held out again. Keeping the old description does.
	w.Must(os.Rename(w.Dir, w.Dir+"-moved"))
	w.Dir += "-moved"
	auditSkill(w, "pdf", "Merges long scans > 10 pages; use when asked", "")
	w.Measure("audit", "skills/pdf").Exits(1).Has(notHeldOutCount, "10")
	auditSkill(w, "pdf", auditSound, "")
	w.Measure("audit", "skills/pdf").Exits(1).Has(notHeldOutCount, "0")
	auditSkill(w, "pdf", betterDescription, "")
	// Another seed would hold out some of the same cases.
	report := w.Measure("tune", "--skill-path", "skills/pdf", "--description", "Other.", "--seed", "2").Exits(0)
	if count := report.Get("held_out_queries").Int(); count >= 10 {
		t.Errorf("%d cases are held out", count)
	}

	queries := append(numbered("scan ", 10), numbered("!chat ", 10)...)
	w.Write(".trigger-evals/pdf.json", "["+formatCases(`, "split": "tuning"`, queries...)+"]")
	auditSkill(w, "pdf", "Merges scans of any kind. Use when asked.", "")
	w.Measure("audit", "skills/pdf", "--measure", "--split", "tuning").Exits(1).
		Has("verdict", `"HOLD"`, notHeldOutCount, "20", "total_api_calls", "0")
}

func TestAuditRefusesAJournalOfAnotherModel(t *testing.T) {
	t.Parallel()
	w := newTuningEnvironment(t)
	auditSkill(w, "pdf", betterDescription, "")
	w.Measure("--skill-path", "skills/pdf", "--model", "haiku", "--journal", "j", "--runs-per-query", "1").Exits(0)
	audit := []string{"audit", "skills/pdf", "--journal", "j"}
	w.Measure(append(audit, "--model", "haiku")...).Exits(0).Has("overall_pass", "true")
	w.Measure(audit...).Exits(2, "its model is haiku", "--model").Has("overall_pass", "false")
	w.Run(append(audit, "--model", "haiku")...).Exits(2, "simulated", "--fake").Has("overall_pass", "false")
}

func TestTrendComparesMeasurementsOfTheSameCases(t *testing.T) {
	t.Parallel()
	w := newTuningEnvironment(t)
	measure := func(flags ...string) {
		w.Measure(append([]string{"--skill-path", "skills/pdf"}, flags...)...).Exits(0)
	}
	auditSkill(w, "pdf", betterDescription, "")
	measure()
	measure("--description", "A candidate that is never adopted.")
	auditSkill(w, "pdf", auditSound, "")
	measure("--query", "scan 1")
	measure("--sample", "2")
	measure()
	w.Run("trend", "pdf").Exits(0).Conforms("trend").
		Has("skills.0.measurements.#.[recall,change.since,change.verdict]", `[[1],[0,0,"cannot_tell"],[0,0,"worse"]]`)
}
