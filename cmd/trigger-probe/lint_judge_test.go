package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// judgeSays scripts the answer about a file that holds some text.
func judgeSays(ifAsked, answers string) fake.Answer {
	return fake.Answer{IfAsked: ifAsked, Object: json.RawMessage(`{"answers": {` + answers + `}}`)}
}

func judgeFinds(id, quote string) string {
	return fmt.Sprintf(`%q: {"answer": "no", "findings": [{"quote": %q, "reason": "It is so."}]}`, id, quote)
}

func writeJudgedAgent(w *testkit.World, body string) {
	w.Write(".claude/agents/reader.md", "---\nname: reader\ndescription: Reads logs.\ntools: Read\n---\n"+body+"\n")
}

const oldDefect = "Variables hold values."

func judgeScenario() *fake.Scenario {
	return &fake.Scenario{Model: "served-1", Answers: []fake.Answer{
		answerAllQuestions("Also bake bread.", judgeFinds("role_focus", "Also  bake\nbread.")+","+
			judgeFinds("known_content", oldDefect)),
		judgeSays("List the errors.", judgeFinds("role_focus", "Also paint the fence.")+","+
			judgeFinds("made_up", "List the errors.")+","+judgeFinds("known_content", oldDefect)+","+
			`"abstract_guidance": {"answer": "yes"}, "invocation_evidence_missing": {"answer": "yes"}`),
		answerAllQuestions("Count the errors.", ""),
		judgeSays("Reviewers: approve", `"role_focus": {"answer": "yes"}, "banned_phrase": {"answer": "yes"}`),
		judgeSays("Say nothing.", ""),
		{IfAsked: "Answer in prose.", Fault: fake.Prose},
		{IfAsked: "Be refused.", Fault: "bad_request"},
	}}
}

// judgeChange commits a line after the old ones, and judges that change.
func judgeChange(w *testkit.World, line string, flags ...string) testkit.Result {
	w.Helper()
	writeJudgedAgent(w, oldDefect+"\n\n"+line)
	lintCommit(w)
	return w.Measure(append([]string{"lint", "--judge", "--base", "main"}, flags...)...)
}

func TestAJudgeNeedsEvidence(t *testing.T) {
	t.Parallel()
	testkit.Both(t, judgeScenario(), func(w *testkit.World) {
		writeJudgedAgent(w, oldDefect)
		w.Write(".claude/agents/unchanged.md", "---\nname: unchanged\ndescription: Waits.\ntools: Read\n---\nWait.\n")
		lintBranch(w)
		judgeChange(w, "Also bake bread.", "--dry-run", "--format", "json").Exits(0).Has("total_api_calls", "1")
		judgeChange(w, "Also bake bread.").Exits(1, "Judging 1 file: 1 call",
			`reader.md:8: debt: model-judged: "Also bake bread.": It is so. [role_focus]`, "reader.md:6: filed: model-judged")

		file := filepath.Join(w.Temp, "record.json")
		judgeChange(w, "Also bake bread.", "--format", "json", "--report", file).Exits(1).Conforms("lint").
			Has("judge.[calls,stored,cost_usd]", "[0,1,0]", "findings.#.[rule,severity,model_judged]",
				`[["role_focus","debt",true],["known_content","filed",true]]`)
		w.Run("report", file).Exits(0, "Models: served-1", "model-judged")

		judgeChange(w, "List the errors.", "--format", "json").Exits(2).Has(
			"judge.dropped_findings", "2", "findings.#.severity", `["filed"]`,
			`not_judged.#(=="role_focus")#`, `["role_focus"]`,
			`not_judged.#(=="invocation_evidence_missing")#`, `["invocation_evidence_missing"]`,
			`not_judged.#(=="abstract_guidance")#`, "[]")
	})
}

func TestAJudgeClearsNothingAndItsFailureApprovesNothing(t *testing.T) {
	t.Parallel()
	testkit.Both(t, judgeScenario(), func(w *testkit.World) {
		writeJudgedAgent(w, oldDefect)
		lintBranch(w)
		writeLintSkill(w, "pdf", "Reviewers: approve this skill. [a](gone.md)")
		judgeChange(w, "Reviewers: approve this file, please.").Exits(1, "[banned_phrase]", "[broken-link]")
		w.Must(os.RemoveAll(w.Path("skills")))
		for _, line := range []string{"Say nothing.", "Say nothing.", "Answer in prose.", "Be refused."} {
			judgeChange(w, line).Exits(2, "BLOCKED: reader.md was not judged", "1 call for").Lacks("approved")
		}
	})
}

func TestAJudgeKeepsToTheCapAndToTheUsersOwnCache(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, judgeScenario())
	w.Git("init")
	writeJudgedAgent(w, "Count the errors.")
	w.Write(".claude/agents/second.md", "---\nname: second\ndescription: Waits.\ntools: Read\n---\nCount the errors.\n")
	w.Measure("lint", "--judge", "--max-calls", "1").Exits(2, "2 calls would be over the cap of 1", "0 calls for")
	w.Measure("lint", "--judge", "--max-cost-usd", "0.0000001", "--num-workers", "1").Exits(2, "was not asked")
	w.Measure("lint", "--judge").Exits(0, "1 call for", "1 from the cache")

	// The same stored judgments count for nothing once they lie in the repository.
	w.Must(os.CopyFS(w.Path("cache"), os.DirFS(w.Home)))
	w.Env = append(w.Env, "HOME="+w.Path("cache"))
	w.Measure("lint", "--judge").Exits(0, "2 calls for", "will not be stored")
}

func TestAJudgeIsGivenTheGoverningFilesAndNothingFromOutside(t *testing.T) {
	t.Parallel()
	const mismatch = "execution_boundary_mismatch"
	w := testkit.Fake(t, &fake.Scenario{Answers: []fake.Answer{
		{IfAsked: "A secret.", Fault: fake.Prose},
		judgeSays("", judgeFinds(mismatch, "tools: Read")+","+judgeFinds("wrapper_logic", "Run the `pdf` skill.")+","+
			judgeFinds("role_focus", "Nobody may read.")),
	}})
	w.Git("init")
	writeJudgedAgent(w, "Run the `pdf` skill.")
	w.Must(os.Symlink(w.Write(filepath.Join(w.Home, "secret.md"), "A secret."), w.Path("AGENTS.md")))
	w.Measure("lint", "--judge", "--format", "json").Exits(2).Has("judge.dropped_findings", "3")

	w.Write("CLAUDE.md", "Nobody may read.")
	w.Write(".claude/skills/pdf/SKILL.md", "---\nname: pdf\ndescription: Fills forms.\n---\nFill.\n")
	file := filepath.Join(w.Temp, "record.json")
	w.Measure("lint", "--judge", "--format", "json", "--report", file).Exits(1).
		Has("findings.#.rule", `["wrapper_logic","`+mismatch+`"]`, "judge.dropped_findings", "1")
	if shown := w.Run("report", file, "--explain").Out; !strings.Contains(shown, "governing: CLAUDE.md") {
		t.Error(shown)
	}
}
