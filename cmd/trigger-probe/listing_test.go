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

// once probes a skill on the query "q", one time unless the other flags say how often.
func once(skill string, more ...string) []string {
	if !slices.Contains(more, "--runs-per-query") {
		more = append(slices.Clone(more), "--runs-per-query", "1")
	}
	return append([]string{"--skill-name", skill, "--query", "q"}, more...)
}

func TestAnUnlistedTargetCostsNothing(t *testing.T) {
	t.Parallel()
	testkit.Both(t, scenario(), func(w *testkit.World) {
		w.Write(".claude/skills/local/SKILL.md", fake.Skill{Name: "local", Description: "Here."}.File())
		w.Write(".claude/skills/gated/SKILL.md",
			fake.Skill{Name: "gated", Description: "Here.", Frontmatter: `paths: "*.go"`}.File())
		w.Measure(once("dcox")...).Exits(2, "did you mean docx")
		w.Measure(once("manual")...).Exits(2, "disable-model-invocation")
		w.Measure(once("local")...).Exits(2, "pass --cwd .")
		w.Measure(once("gated", "--cwd", ".")...).Exits(2, "has `paths`")
		if w.API != nil && len(w.API.Requests()) > 0 {
			w.Error("the model was called")
		}
		if _, err := os.Stat(w.Home + "/.cache/trigger-probe"); err == nil || len(w.Litter()) > 0 {
			w.Errorf("left behind: %v", w.Litter())
		}
	})
}

func TestNamesResolveOnce(t *testing.T) {
	t.Parallel()
	testkit.Both(t, scenario(fake.Query{Query: "q",
		Runs: [][]fake.Turn{{loads("sheet")}, {loads("folder")}, {loads("proper")}}}), func(w *testkit.World) {
		w.Write(".claude/skills/folder/SKILL.md", fake.Skill{Name: "proper", Description: "Two names."}.File())
		w.Write(".claude/skills/pdf/SKILL.md", fake.Skill{Name: "pdf", Description: "The project's."}.File())
		w.Measure(once("sheet")...).Exits(0, `"sheet" is taken to mean office:sheet`).
			Has("skill_name", `"office:sheet"`, "recall", "1")
		w.Measure(once("folder", "--cwd", ".", "--runs-per-query", "3")...).Exits(0).
			Has("skill_name", `"proper"`, "results.0.triggers", "2")
		w.Measure("skills", "--cwd", ".").Exits(0).
			Has(`skills.#(name=="pdf")#.source`, `["user"]`, `skills.#(name=="manual")#`, "[]")
	})
}

func TestAnOverBudgetListing(t *testing.T) {
	t.Parallel()
	s := scenario(always("q", loads("docx"), says("No.")))
	s.Skills = append(s.Skills, fake.Skill{Name: "a-long", Description: strings.Repeat("long ", 400)})
	for i := range 120 {
		s.Skills = append(s.Skills, fake.Skill{Name: fmt.Sprintf("skill-%03d", i), Description: strings.Repeat("word ", 74)})
	}
	testkit.Both(t, s, func(w *testkit.World) {
		const model = "--model=claude-haiku-4-5" // with a larger budget, the CLI cuts descriptions before it drops any
		w.Measure(once("skill-119", "--explain", model)...).
			Exits(0, "Warning: skill-119 is listed by name only", "skill-119 never fired").
			Has("results.0.why.reason", `"description_not_shown"`, "results.0.explain.0.calls.0.refused", "true",
				"precision", "null")
		w.Measure("skills", "--format", "table").Exits(0, "a-long is cut short")
		listed := w.Measure("skills", model).Exits(0)
		w.Measure("skills", "--format", "table", model).Exits(0, "is listed by name only: the listing is over its budget")
		if w.API == nil {
			return
		}
		request := w.API.Requests()[0].Body
		for _, e := range listed.Get("skills").Array() {
			name, shown := e.Get("name").Str, e.Get("description_shown").Str
			if strings.Contains(request, `- `+name+`: `) == (shown == "dropped") {
				w.Errorf("%s is said to be %s", name, shown)
			}
		}
	})
}

func TestDescriptionsCutToFitTheBudgetAreReported(t *testing.T) {
	t.Parallel()
	description := strings.Repeat("word ", 73) + "last"
	s := scenario(always("q", says("No.")))
	for i := range 120 {
		s.Skills = append(s.Skills, fake.Skill{Name: fmt.Sprintf("skill-%03d", i), Description: description})
	}
	w := testkit.Real(t, s)
	w.Measure(once("skill-119")...).Exits(0, "skill-119 is cut short", "over its budget").
		Has("conditions.description_shown", `"cut"`)
	request := w.API.Requests()[0].Body
	if !testkit.Lists(request, "skill-119") || strings.Contains(request, description) {
		t.Error("the request does not have a shortened description of skill-119")
	}
}

func TestSubagentIsMeasuredAndNeverStarted(t *testing.T) {
	t.Parallel()
	delegates := func(name string) fake.Turn { return fake.Turn{Call: fake.Call{Agent: name}} }
	s := scenario(always("review this", delegates("reviewer")), always("test this", delegates("tester"), says("No.")),
		always("a skill", loads("reviewer")))
	s.Agents = []fake.Skill{{Name: "reviewer", Description: "Reviews."}, {Name: "tester", Description: "Tests."}}
	testkit.Both(t, s, func(w *testkit.World) {
		w.Set("reviewer", "review this", "test this", "!a skill")
		w.Measure("--agent-name", "reviewer", "--runs-per-query", "1").Exits(0).Conforms("report").
			Has("results.#.triggers", "[1,0,0]", "leaks.0.skill", `"tester"`, "conditions.kind", `"agent"`)
		w.Measure("--agent-name", "reviwer", "--query", "q").Exits(2, "did you mean reviewer")
		if w.API != nil && len(w.API.Requests()) != 5 {
			w.Errorf("%d requests, want 5", len(w.API.Requests()))
		}
	})
}

func TestACLIWithoutTheGateIsRefused(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	old := w.Write("old-claude", `#!/bin/sh
read line
hello='{"claude_code_version":"2.1.300","hooks_applied":true}'
echo '{"type":"control_response","response":{"subtype":"success","request_id":"1","response":'$hello'}}'
cat > "$HOME/rest"
`)
	w.Run(once("pdf", "--claude", old)...).Exits(2, "2.1.300", "update Claude Code")
	if rest := w.Read(w.Home + "/rest"); rest != "" {
		t.Errorf("it was sent %s", rest)
	}
	w.Run(once("pdf")...).Exits(2, "not found", "npm install")
}
