package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
	"trigger-probe/internal/testkit/sealed"
)

// portableScenario has skills that every CLI lists under the same names. pdf loses one of its two positives.
func portableScenario() *fake.Scenario {
	mended := always("join scans", loads("pdf"))
	mended.IfListed = "and scans"
	return &fake.Scenario{
		Model: "served-1",
		Skills: []fake.Skill{
			{Name: "pdf", Description: "Fill and merge PDF files. Use when the user has a PDF form."},
			{Name: "docx", Description: "Edit Word documents. Use when the user has a letter."},
		},
		Queries: []fake.Query{
			always("fill the form", loads("pdf")), mended, always("join scans", loads("docx")),
			always("edit the letter", loads("docx")),
		},
	}
}

func inEachOtherCLI(t *testing.T, test func(w *testkit.World, cli string)) {
	t.Helper()
	for _, cli := range sealed.Others {
		t.Run(cli, func(t *testing.T) { test(testkit.RealOf(t, portableScenario(), cli), cli) })
	}
}

func TestTheChoiceOfCLIsIsChecked(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	w.Set("pdf", "fill the form", "!edit the letter")
	for flags, want := range map[string]string{
		"--cli gemni":                          "did you mean gemini?",
		"--cli gemini=":                        "no path after the =",
		"--cli gemini --cli Gemini":            "the same value twice",
		"--cli codex":                          "npm install -g @openai/codex",
		"--cli gemini --fake s.json":           "--fake simulates only Claude Code",
		"--cli gemini --claude x":              "which no --cli names",
		"--cli copilot --setting-sources user": "Copilot CLI has no such option",
		"--model codex=gpt-6":                  "is for codex, which no --cli names",
		"--cli codex --model codex=-x":         "no name of a model",
	} {
		w.Run(strings.Fields("--skill-name pdf "+flags)...).Exits(2, want)
	}
	w.Run(strings.Fields("--skill-name pdf --dry-run --cli claude --cli codex --cli gemini "+
		"--model a --model b --model codex=c")...).Exits(0).Has("variants", "5", "total_api_calls", "50")
}

func TestProbeSweepAndResumeInEachCLI(t *testing.T) {
	t.Parallel()
	inEachOtherCLI(t, func(w *testkit.World, cli string) {
		w.Write(".trigger-probe.yaml", "model: claude-for-this-repository")
		w.Set("pdf", "fill the form", "join scans", "!edit the letter")
		w.Set("docx", "edit the letter", "!fill the form")
		probed := w.Measure("--skill-name", "pdf", "--runs-per-query", "1").Exits(0).Conforms("report").Has(
			"results.#.triggers", "[1,0,0]", "results.1.why.skill", `"docx"`, "requested_model", "null")
		if hasCost := probed.Get("cost_usd").Raw != "null"; hasCost != (cli == "opencode") {
			w.Errorf("cost_usd = %s, and only OpenCode gives one", probed.Get("cost_usd").Raw)
		}
		if onlyRead := probed.Get("results.0.file_read_triggers").Int() == 1; onlyRead != (cli == "codex") {
			w.Errorf("only Codex fires by a read, but here: %s", probed.Get("results.0"))
		}
		for _, model := range probed.Get("served_models").Array() {
			if model.Str != "served-1" {
				w.Errorf("%s is given as served, and was only asked for", model.Str)
			}
		}
		w.Measure("--skill-name", "pdf", "--runs-per-query", "2", "--resume").Exits(0, "up to 3 runs").
			Has("results.#.triggers", "[2,0,0]")
		w.Measure("sweep", "--runs-per-query", "1").Exits(0).Conforms("sweep").
			Has("skills.#.[skill_name,recall]", `[["docx",1],["pdf",0.5]]`, "total_api_calls", "3")
	})
}

func TestTuneAndAuditInEachCLI(t *testing.T) {
	t.Parallel()
	inEachOtherCLI(t, func(w *testkit.World, _ string) {
		w.Write(".trigger-evals/pdf.json", `[
			{"query": "join scans", "should_trigger": true, "split": "tuning"},
			{"query": "say hello", "should_trigger": false, "split": "tuning"},
			{"query": "fill the form", "should_trigger": true, "split": "heldout"},
			{"query": "edit the letter", "should_trigger": false, "split": "heldout"}]`)
		w.Measure("tune", "--skill-name", "pdf", "--description", "Merge PDF files and scans.").Exits(0).
			Conforms("tuning").Has("winner", `"Merge PDF files and scans."`, "errored_runs", "0")
		before := len(w.API.Requests())
		audited := w.Measure("audit", "pdf", "--measure", "--format", "json").Conforms("audit")
		if calls := audited.Get("total_api_calls").Int(); audited.Code > 1 || calls == 0 ||
			len(w.API.Requests())-before < int(calls) {
			w.Errorf("exit %d after %d runs\n%s", audited.Code, calls, audited.Err)
		}
	})
}

func TestWhatACLICannotDoIsRefusedBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	inEachOtherCLI(t, func(w *testkit.World, cli string) {
		w.Set("pdf", "fill the form", "!edit the letter")
		w.Measure("--agent-name", "pdf").Exits(2, "subagents cannot be probed")
		if cli != "opencode" {
			w.Measure("--skill-name", "pdf", "--max-cost-usd", "1").Exits(2, "--max-cost-usd cannot be enforced")
		}
		if cli == "opencode" || cli == "copilot" {
			w.Write("later.json", `[{"query": "go on", "should_trigger": true, "history": [
				{"role": "user", "content": "A form"}, {"role": "assistant", "content": "Shall I fill it?"}]}]`)
			w.Measure("--skill-name", "pdf", "--eval-set", "later.json").Exits(2, "line 1: the case has a history")
		}
		if requests := w.API.Requests(); len(requests) > 0 {
			w.Errorf("%d requests reached the model", len(requests))
		}
	})
}

func TestCodexWithoutDescriptions(t *testing.T) {
	t.Parallel()
	w := testkit.RealOf(t, portableScenario(), "codex")
	settings := w.Machine.SettingsFile()
	w.Write(settings, strings.Replace(w.Read(settings), sealed.CodexDescriptions, "", 1))
	w.Set("pdf", "fill the form", "join scans", "use $pdf, please", "/pdf is only text here")
	w.Set("docx", "edit the letter")
	w.Measure("skills").Exits(0).Has("problems", "[]", "skills.0.description_shown", `"dropped"`)
	journal := w.Measure("sweep", "--runs-per-query", "1").Exits(0).Has(
		"skills.1.conditions.description_shown", `"dropped"`,
		"skills.1.results.1.why.reason", `"description_not_shown"`,
		"skills.1.results.#(explicit==true)#.query", `["use $pdf, please"]`,
	).Get("journals.0").Str
	table := w.Run("report", journal, "--format", "markdown").
		Exits(0, "only by a read of its SKILL.md", "The same holds for 1 more: pdf", "cost not recorded",
			"cannot read files").Out
	if strings.Count(table, "listed by name only") != 1 || strings.Contains(table, "0.00,") {
		w.Errorf("want one line for both skills, and no cost:\n%s", table)
	}
}

func TestAllFiveCLIsSideBySide(t *testing.T) {
	t.Parallel()
	s := portableScenario()
	s.Skills[1].Description = strings.Repeat("Edit Word documents. ", 50) + "Use it for letters."
	w := testkit.RealOf(t, s, append([]string{"claude"}, sealed.Others...)...)
	w.Set("pdf", "fill the form", "!say hello")
	w.Set("docx", "edit the letter")

	w.Measure("skills").Exits(0).Has(
		"variants.#.variant", `["claude","gemini","copilot","opencode","codex"]`,
		`variants.#.skills.#(name=="docx")#.description_shown`, `[["whole"],["whole"],[],["whole"],["cut"]]`,
		"variants.2.problems.#.skill", `["docx"]`, "variants.2.skill_tokens", "null")
	table := strings.Join(strings.Fields(w.Measure("skills", "--format", "table").Exits(0).Out), " ")
	if !strings.Contains(table, "docx whole whole not listed whole cut") || len(w.API.Requests()) > 0 {
		w.Errorf("after %d requests: %s", len(w.API.Requests()), table)
	}

	swept := w.Measure("sweep", "--runs-per-query", "1").Exits(0, "in 5 variants").Conforms("variants").Has(
		"variants.#.skills.#.recall", "[[1,1],[1,1],[null,1],[1,1],[1,1]]", "cost_usd", "null",
		"differing_queries.#.[query,trigger_rates]", `[["edit the letter",[1,1,null,1,1]]]`)
	w.Run("report", swept.Get("journals.0").Str, "--format", "table").Exits(0, "not measured", "plus a cost not recorded")
}

func TestASkillThatTwoCLIsNameDifferentlyIsCompared(t *testing.T) {
	t.Parallel()
	s := portableScenario()
	w := testkit.RealOf(t, s, "claude", "copilot")
	w.Must(os.RemoveAll(filepath.Join(w.Home, ".claude", "skills", "pdf")))
	inPlugin := &fake.Scenario{Skills: []fake.Skill{{Name: "office:pdf", Description: "Fill PDF forms."}}}
	w.Must(inPlugin.Install(filepath.Join(w.Home, ".claude")))
	s.Queries = append([]fake.Query{always("fill the form", loads("office:pdf"))}, s.Queries...)
	s.Queries[0].IfListed = "office:pdf"
	w.Set("pdf", "fill the form")
	w.Measure("--skill-name", "pdf", "--runs-per-query", "1").Exits(0).Has(
		"variants.#.[skill_name,conditions.listed_as,recall]", `[["office:pdf","office:pdf",1],["office:pdf","pdf",1]]`)
}
