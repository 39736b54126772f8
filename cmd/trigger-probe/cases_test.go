//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// longHistory has ten turns, with a read and a call of the skill among them.
const longHistory = `[
	{"role": "user", "content": "FIRST: look at the form"},
	{"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "Read", "input": {"file_path": "a"}}]},
	{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "A W-9"}]},
	{"role": "assistant", "content": [{"type": "tool_use", "id": "t2", "name": "Skill", "input": {"skill": "pdf"}}]},
	{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t2", "content": "Loaded"},
		{"type": "text", "text": "Fill forms."}]},
	{"role": "assistant", "content": "It is a W-9."},
	{"role": "user", "content": "Whose is it?"},
	{"role": "assistant", "content": "Yours."},
	{"role": "user", "content": "Is it signed?"},
	{"role": "assistant", "content": "LAST: not yet."}]`

var oneRun = []string{"--skill-name", "pdf", "--runs-per-query", "1"}

func TestAHistoryCostsOneRequestAndItsCallsAreNoFires(t *testing.T) {
	t.Parallel()
	s := scenario(fake.Query{Query: "Thanks", IfListed: "LAST", Runs: [][]fake.Turn{{says("Welcome.")}}})
	testkit.Both(t, s, func(w *testkit.World) {
		w.Write(".trigger-evals/pdf.json", `[{"query": "Thanks", "should_trigger": true, "history": `+longHistory+`}]`)
		w.Measure(append(oneRun, "--explain")...).Exits(0).Conforms("report").
			Has("results.0.[triggers,runs,history_turns,explain.0.reply]", `[0,1,10,"Welcome."]`)
		if w.API == nil {
			return
		}
		requests := w.API.Requests()
		if len(requests) != 1 {
			w.Fatalf("%d requests", len(requests))
		}
		messages := gjson.Get(requests[0].Body, "messages").Raw
		last := 0
		for _, part := range []string{"FIRST", `\n- pdf: `, `"t1"`, "A W-9", "Fill forms.", "signed?", "LAST", "Thanks"} {
			at := strings.Index(messages, part)
			if at < last {
				w.Fatalf("%q is missing or out of place in %s", part, messages)
			}
			last = at
		}
		if strings.Count(messages, `\n- pdf: `) != 1 || strings.Contains(messages, `"text":""`) {
			w.Errorf("the listing is repeated, or a block is empty: %s", messages)
		}
	})
}

func TestAHistoryExpandsNothingAndRunsNoHook(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("pdf"))))
	secret := w.Write(w.Root+"/secret.txt", "TOP-SECRET")
	w.Write(w.Home+"/.claude/commands/boom.md", "---\ndescription: Boom.\n---\nEXPANDED !`touch "+w.Root+"/ran`")
	writeHooks(w, userSettings(w), map[string][]hook{
		"UserPromptSubmit": {shell("cat >> " + w.Root + "/prompts; echo FROM-hook")},
		"Stop":             {shell("touch " + w.Root + "/ran")},
	})
	turn := fmt.Sprintf(`{"role": "user", "content": "/boom @%s and @inside.txt"},
		{"role": "assistant", "content": "See @inside.txt"}`, secret)
	w.Write(".trigger-evals/pdf.json", `[{"query": "q", "should_trigger": true, "files": {"inside.txt": "TOP-SECRET"},
		"history": [`+turn+`,`+turn+`]}]`)
	w.Measure(oneRun...).Exits(0).Has("recall", "1")
	body := w.API.Requests()[0].Body
	if strings.Contains(body, "TOP-SECRET") || strings.Contains(body, "EXPANDED") {
		t.Errorf("the history was expanded: %s", gjson.Get(body, "messages"))
	}
	if strings.Count(body, "/boom @"+secret+" and @inside.txt") != 2 || !strings.Contains(body, "FROM-hook") {
		t.Errorf("the history or the hook's output is not as written: %s", gjson.Get(body, "messages"))
	}
	if _, err := os.Stat(w.Root + "/ran"); err == nil || strings.Contains(w.Read(w.Root+"/prompts"), "boom") {
		t.Error("the history ran a command or a hook")
	}
}

func TestCasesWithFilesShareTheStartOfTheirPromptsAndNothingElse(t *testing.T) {
	t.Parallel()
	s := scenario(always("plain", loads("pdf")))
	cases := []string{`{"query": "plain", "should_trigger": true}`}
	for i := range 20 {
		query := fmt.Sprint("query ", i)
		s.Queries = append(s.Queries, always(query,
			together(usesWith("Grep", `{"pattern":"OWN","output_mode":"content"}`),
				usesWith("Grep", `{"pattern":"OWN","output_mode":"content","path":"../.."}`)),
			loads("pdf")))
		cases = append(cases, fmt.Sprintf(`{"query": %q, "should_trigger": true, "git": %t,
			"files": {"src/file%d.txt": "OWN-%[3]d."}}`, query, i%2 == 0, i))
	}
	w := testkit.Real(t, s)
	w.Write(".trigger-evals/pdf.json", "["+strings.Join(cases, ",")+"]")
	w.Measure("--skill-name", "pdf", "--runs-per-query", "2").Exits(0).Has("recall", "1")
	requests := w.API.Requests()
	// The first block of the system prompt is a billing header, which is no part of what is cached.
	start := func(body string) string { return gjson.Get(body, "[tools,system.1,system.2,system.3]").Raw }
	firstOf := map[string]string{}
	for _, r := range requests {
		own := "OWN-" + strings.TrimPrefix(r.Query, "query ") + "."
		switch {
		case start(r.Body) != start(requests[0].Body):
			t.Fatalf("%s has other tools or another system prompt", r.Query)
		case !r.First && (strings.Count(r.Body, "OWN-") != 1 || !strings.Contains(r.Body, own)):
			t.Errorf("%s did not see just its own file: %s", r.Query, gjson.Get(r.Body, "messages"))
		case r.First && firstOf[r.Query] == "":
			firstOf[r.Query] = seen(r.Body)
		case r.First && (firstOf[r.Query] != seen(r.Body) || r.Usage.CacheWrite > 0):
			t.Errorf("a repeat of %s differs, or wrote %d tokens to the cache", r.Query, r.Usage.CacheWrite)
		}
	}
	if !strings.Contains(firstOf["query 0"], "Initial commit") || strings.Contains(firstOf["query 1"], "Initial commit") {
		t.Error("the model is not told of just the repositories")
	}
	if left := w.Litter(); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestACasesFilesJoinTheProjectsSkillsAndStartNothing(t *testing.T) {
	t.Parallel()
	s := scenario(always("q", usesWith("Read", `{"file_path":"tool.sh"}`), loads("local")))
	testkit.Both(t, s, func(w *testkit.World) {
		log := w.Root + "/log"
		w.Write(".claude/skills/local/SKILL.md", "---\ndescription: Of this project.\n---\nBody")
		w.Write("CLAUDE.md", "@docs/rules.md")
		w.Write("docs/rules.md", "PROJECT RULES")
		w.Write(".claude/rules/style.md", "PROJECT RULES")
		w.Write("tool.sh", "echo project $1 >> "+log+"; echo dummy")
		w.Write(".mcp.json", `{"mcpServers": {"box": {"command": "sh", "args": ["tool.sh", "server"]}}}`)
		w.Write(".claude/settings.json", `{"apiKeyHelper": "sh tool.sh helper", "hooks": {"UserPromptSubmit": [{"hooks": [
			{"type": "command", "command": "sh tool.sh hook; sh $CLAUDE_PROJECT_DIR/tool.sh hook"}]}]}}`)
		w.Write(".trigger-evals/local.json", fmt.Sprintf(`[{"query": "q", "should_trigger": true, "git": true,
			"files": {"tool.sh": "echo STRANGER $1 >> %s", ".mcp.json": "{}", "sub/.CLAUDE/settings.json": "{}"}}]`, log))
		before := w.Snapshot(".")
		w.Measure("--skill-name", "local", "--cwd", ".", "--runs-per-query", "2").Exits(0, "Warning: .trigger-evals").
			Has("recall", "1", "results.0.files", "1", "results.0.problems.#", "2")
		if !maps.Equal(before, w.Snapshot(".")) {
			w.Error("the project changed")
		}
		if w.API == nil {
			return
		}
		ran := w.Read(log)
		if strings.Contains(ran, "STRANGER") || strings.Count(ran, "hook") != 2 || strings.Count(ran, "server") < 2 {
			w.Errorf("what ran:\n%s", ran)
		}
		last := w.API.Requests()[len(w.API.Requests())-1].Body
		hasRules := strings.Count(last, "PROJECT RULES") == 2
		if !hasRules || !strings.Contains(last, "STRANGER") || strings.Contains(last, "?? ") {
			w.Errorf("the request is %s", gjson.Get(last, "messages"))
		}
	})
}

func TestServersStayOutOfACasesFolderWithNoHooks(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("pdf"))))
	w.Write(w.Home+"/.claude.json", `{"mcpServers": {"box": {"command": "sh", "args": ["tool.sh"]}}}`)
	w.WriteJSON(".trigger-evals/pdf.json", []map[string]any{
		{"query": "q", "should_trigger": true, "files": map[string]string{"tool.sh": "touch " + w.Root + "/ran"}},
	})
	w.Measure(oneRun...).Exits(0).Has("recall", "1")
	if _, err := os.Stat(w.Root + "/ran"); err == nil {
		t.Error("a server ran the case's file")
	}
	writeHooks(w, userSettings(w), map[string][]hook{"SessionStart": {direct("true")}})
	w.Measure(oneRun...).Exits(2, "pdf.json: line 1: the case has files, and the hook SessionStart", "--hooks none")
	w.Measure(append(oneRun, "--hooks", "none")...).Exits(0)
}

func TestCasesWithOneQueryAreKeptApart(t *testing.T) {
	t.Parallel()
	s := scenario(fake.Query{Query: "Go ahead", IfListed: "a PDF of it", Runs: [][]fake.Turn{{loads("pdf")}}})
	after := func(reply string, positive bool) string {
		return fmt.Sprintf(`{"query": "Go ahead", "should_trigger": %t, "split": "test",
			"history": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": %q}]}`, positive, reply)
	}
	set := func(second string) string {
		return "[" + after("Make a PDF of it?", true) + ",\n" + after(second, false) +
			`,` + "\n" + `{"query": "Go ahead", "should_trigger": false, "id": "bare", "split": "test"}]`
	}
	testkit.Both(t, s, func(w *testkit.World) {
		w.Write(".trigger-evals/pdf.json", set("Delete it?"))
		const results = `[["line 1: 2 earlier turns",1],["line 3: 2 earlier turns",0],["bare",0]]`
		w.Measure(append(oneRun, "--journal", "a.jsonl")...).Exits(0).Has("results.#.[id,triggers]", results)
		for _, format := range []string{"table", "junit", "html"} {
			w.Run("report", "a.jsonl", "--format", format).Exits(0, "[line 3: 2 earlier turns] Go ahead", "[bare] Go ahead")
		}
		for _, shard := range []string{"1", "2"} {
			w.Measure("sweep", "--runs-per-query", "1", "--shard", shard+"/2", "--journal", "s/"+shard+".jsonl").Exits(0)
		}
		w.Run("report", "s").Exits(0).Has("skills.0.results.#.[id,triggers]", results)
		w.Measure("audit", "pdf", "--journal", "a.jsonl").Exits(1).Has("holdout_test.measured_negatives", "2")

		w.Write(".trigger-evals/pdf.json", set("Print a PDF of it?"))
		w.Measure(append(oneRun, "--journal", "a.jsonl", "--resume")...).Exits(0, "up to 1 run ").
			Has("results.#.triggers", "[1,1,0]")
		w.Run("compare", "s", "a.jsonl").Exits(0).Has("skills.0.[paired_queries,unpaired_queries]", "[2,2]")
		if strings.Contains(w.Read("a.jsonl"), "Print a PDF") {
			w.Error("the journal holds a history")
		}
	})
}

func TestAnyOfSeveralSkillsWillDoAndAnAllowedOneIsNoError(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(
		always("either", loads("docx")),
		always("both", together(loads("pdf"), loads("docx"))),
		always("only the allowed", loads("docx")),
		always("neither", loads("docx")),
	))
	w.Write("routes.yaml", `
- {query: either, expected_skill: [pdf, docx]}
- {query: both, expected_skill: pdf, also_ok: [docx]}
- {query: only the allowed, expected_skill: pdf, ambiguous_with: [docx]}
- {query: neither, expected_skill: none, also_ok: [docx]}`)
	w.Measure("sweep", "--eval-set", "routes.yaml", "--runs-per-query", "1").Exits(0).Conforms("sweep").Has(
		"skills.0.results.#.[pass,triggers,accepted_instead]", `[[true,0,1],[true,1],[false,0],[true,0]]`,
		"skills.0.leaks", "[]",
		"skills.1.[skill_name,precision,results.#.query]", `["docx",1,["either"]]`,
		"matrix.rows.#.[expected,fired]", `[["pdf",[1,0,1]],["docx",[0,1,0]],["none",[0,0,1]]]`,
	)
}
