package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/judge"
	"trigger-probe/internal/lint/subagent"
	"trigger-probe/internal/testkit"
)

var auditQuestionIDs = []string{"task", "occasion", "procedure", "promise", "priority", "role", "hazard", "migration"}

// listLintQuestionIDs returns the questions that are asked about every subagent definition.
func listLintQuestionIDs() []string {
	var ids []string
	for _, rule := range subagent.Pack().Rules {
		if rule.Question != nil && rule.Question.Needs == "" {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

// answerAllQuestions is judgeSays with a "yes" for each question of lint and audit that overrides does not answer.
func answerAllQuestions(ifAsked, overrides string) fake.Answer {
	answers := map[string]json.RawMessage{}
	for _, id := range append(listLintQuestionIDs(), auditQuestionIDs...) {
		answers[id] = json.RawMessage(`{"answer": "yes"}`)
	}
	if err := json.Unmarshal([]byte("{"+overrides+"}"), &answers); err != nil {
		panic(err)
	}
	return newJudgeResponse(ifAsked, answers)
}

func newJudgeResponse(ifAsked string, answers map[string]json.RawMessage) fake.Answer {
	object, err := json.Marshal(map[string]map[string]json.RawMessage{"answers": answers})
	if err != nil {
		panic(err)
	}
	return fake.Answer{IfAsked: ifAsked, Object: object}
}

func TestAnUndecidedQuestionIsNoApprovalAndIsNotStored(t *testing.T) {
	t.Parallel()
	for name, response := range map[string]fake.Answer{
		"one unknown and no other answer": judgeSays("", `"role_focus": {"answer": "unknown"}`),
		"one unknown":                     answerAllQuestions("", `"role_focus": {"answer": "unknown"}`),
		"one answer and no other":         judgeSays("", `"known_content": {"answer": "yes"}`),
		"a no without findings":           answerAllQuestions("", `"role_focus": {"answer": "no"}`),
		"a no with an invented quote":     answerAllQuestions("", judgeFinds("role_focus", "Also paint the fence.")),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testkit.Fake(t, &fake.Scenario{Answers: []fake.Answer{response}})
			w.Git("init")
			writeJudgedAgent(w, "List the errors.")
			w.Measure("lint", "--judge", "--strict").Exits(2, "BLOCKED: .claude/agents/reader.md: ", "role_focus")
			w.Measure("lint", "--judge", "--format", "json").Exits(2).Conforms("lint").Has(
				"judge.[calls,stored]", "[1,0]",
				"quality_gate.requirements.#.[kind,status]", `[["file","met"],["judged_file","missing"]]`)
		})
	}
}

func TestADisabledQuestionNeedsNoAnswer(t *testing.T) {
	t.Parallel()
	response := answerAllQuestions("", `"role_focus": {"answer": "unknown"}`)
	w := testkit.Fake(t, &fake.Scenario{Answers: []fake.Answer{response}})
	w.Git("init")
	writeJudgedAgent(w, "List the errors.")
	w.Write(".trigger-probe.yaml", "lint: {disable: [role_focus]}")
	w.Measure("lint", "--judge", "--strict", "--format", "json").Exits(0).Has("quality_gate.status", `"met"`)
}

func TestAQuestionWithUnusableContextIsNoApproval(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, &fake.Scenario{Answers: []fake.Answer{answerAllQuestions("", "")}})
	w.Git("init")
	writeJudgedAgent(w, "List the errors.")
	for _, instructions := range []string{strings.Repeat("x", judge.MaxContext+1), "\xff"} {
		w.Write("CLAUDE.md", instructions)
		w.Measure("lint", "--judge").Exits(2, "execution_boundary_mismatch", "within 200000 bytes")
	}
}

func TestAQuoteWithoutEmphasisStillRejects(t *testing.T) {
	t.Parallel()
	response := answerAllQuestions("", judgeFinds("role_focus", "Also bake the user’s bread."))
	testkit.Both(t, &fake.Scenario{Answers: []fake.Answer{response}}, func(w *testkit.World) {
		w.Git("init")
		writeJudgedAgent(w, "Also **bake** the user's bread.")
		w.Measure("lint", "--judge").Exits(1, "reader.md:6: debt: model-judged", "0 findings dropped")
	})
}

func TestTheJudgeReadsTheNewTargetOfALinkedDefinition(t *testing.T) {
	t.Parallel()
	response := answerAllQuestions("", judgeFinds("role_focus", "Also bake bread."))
	w := testkit.Fake(t, &fake.Scenario{Answers: []fake.Answer{response}})
	const frontmatter = "---\nname: reader\ndescription: Reads logs.\ntools: Read\n---\n"
	w.Write("shared/reader.md", frontmatter+"List the errors.\n")
	writeSymlink(w, ".claude/agents/reader.md", "../../shared/reader.md")
	lintBranch(w)
	w.Write("shared/reader.md", frontmatter+"Also bake bread.\n")
	lintCommit(w)
	w.Measure("lint", "--judge", "--base", "main").Exits(1, "[role_focus]")
}

func TestStoredAnswersBelongToTheResolvedModel(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, &fake.Scenario{Answers: []fake.Answer{answerAllQuestions("", "")}})
	w.Git("init")
	writeJudgedAgent(w, "List the errors.")
	writeLintSkill(w, "pdf", "Fill the form.")
	expectCalls := func(model, callsAndStored string, flags ...string) {
		t.Helper()
		for command, exitCode := range map[string]int{"lint": 0, "audit": 1} {
			requestCount := len(w.API.Requests())
			w.Measure(append([]string{command, "--judge", "--format", "json"}, flags...)...).Exits(exitCode).
				Has("judge.[calls,stored]", callsAndStored)
			for _, request := range w.API.Requests()[requestCount:] {
				if !strings.Contains(request.Body, `"model":"`+model+`"`) {
					t.Errorf("%s did not ask %s: %.200s", command, model, request.Body)
				}
			}
		}
	}
	settings := filepath.Join(w.Home, ".claude", "settings.json")
	w.Write(settings, `{"model": "model-one"}`)
	expectCalls("model-one", "[1,0]")
	expectCalls("model-one", "[0,1]", "--model", "model-one")
	w.Run("lint", "--judge", "--dry-run", "--model", "model-one", "--format", "json").Has("total_api_calls", "0")
	w.Write(settings, `{"model": "model-two"}`)
	expectCalls("model-two", "[1,0]")

	w.Env = append(w.Env, "ANTHROPIC_DEFAULT_SONNET_MODEL=model-two")
	expectCalls("model-two", "[0,1]", "--model", "sonnet")
	w.Env = append(w.Env, "ANTHROPIC_DEFAULT_SONNET_MODEL=model-three")
	expectCalls("model-three", "[1,0]", "--model", "sonnet")
}

func TestAnAuditHoldsOnAnUndecidedQuestionThatCanFailIt(t *testing.T) {
	t.Parallel()
	for answer, expectedStatuses := range map[string]string{
		`"hazard": {"answer": "unknown"}`:           `["ERRORED"]`,
		judgeFinds("task", "An invented sentence."): `["ERRORED"]`,
		`"migration": {"answer": "unknown"}`:        `[]`,
	} {
		w := testkit.Fake(t, &fake.Scenario{Answers: []fake.Answer{answerAllQuestions("", answer)}})
		writeLintSkill(w, "pdf", "Fill the form.")
		for range 2 {
			w.Measure("audit", "skills/pdf", "--judge").Exits(1).Conforms("audit").
				Has(`checks.#(id=="judge")#.status`, expectedStatuses, "judge.[calls,stored]", "[1,0]")
		}
	}
}
