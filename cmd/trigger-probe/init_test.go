package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

const usableCases = `
	{"query": "Put my address on the lease", "should_trigger": true, "files": {"lease.txt": "Tenant:"}},
	{"query": "Looks good, send it", "should_trigger": true,
	 "history": [{"role": "user", "content": "Draft a notice"}, {"role": "assistant", "content": "Here it is."}]},
	{"query": "Join these two scans", "should_trigger": true},
	{"query": "Total the column", "should_trigger": false, "expected_skill": "sheet"},
	{"query": "Join these two tables", "should_trigger": false, "expected_skill": "made-up"},
	{"query": "Plot the PDF of a normal distribution", "should_trigger": false}`

// drafting is a scenario in which the model answers every question with some cases.
func drafting(cases string, queries ...fake.Query) *fake.Scenario {
	s := scenario(queries...)
	s.Answers = []fake.Answer{{Object: json.RawMessage(`{"cases": [` + cases + `]}`)}}
	return s
}

func setHas(w *testkit.World, path string, pairs ...string) {
	w.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := gjson.Get(w.Read(path), pairs[i]).Get("@ugly").Raw; got != pairs[i+1] {
			w.Errorf("%s = %s, want %s", pairs[i], got, pairs[i+1])
		}
	}
}

// nextCommand is the arguments of the probe that init suggests.
func nextCommand(r testkit.Result) []string {
	_, command, _ := strings.Cut(r.Out, "Next: trigger-probe ")
	return strings.Fields(command)
}

func TestInitThenAProbe(t *testing.T) {
	t.Parallel()
	s := drafting(usableCases, always("Put my address on the lease", loads("forms")),
		always("Looks good, send it", loads("forms")), always("Join these two scans", loads("forms")))
	testkit.Both(t, s, func(w *testkit.World) {
		secret := w.Write(filepath.Join(w.Root, "secret.txt"), "PRIVATE")
		forms := fake.Skill{Name: "forms", Description: "Complete forms.", Body: "See @" + secret}
		w.Write("skills/forms/SKILL.md", forms.File())
		w.Write("skills/ocr/SKILL.md", fake.Skill{Name: "ocr", Description: "Read scanned forms."}.File())
		marker := filepath.Join(w.Root, "ran")
		hook := fmt.Sprintf(`[{"hooks":[{"type":"command","command":"touch %s"}]}]`, marker)
		settings := w.Write(filepath.Join(w.Home, ".claude", "settings.json"),
			fmt.Sprintf(`{"hooks":{"SessionStart":%s,"UserPromptSubmit":%[1]s,"Stop":%[1]s,"SessionEnd":%[1]s}}`, hook))

		w.Measure("--skill-path", "skills/forms").Exits(2, "trigger-probe init forms")
		drafted := w.Measure("init", "skills/forms").
			Exits(0, "Drafting cases for forms", "1 call", "3 positives and 3 negatives", "served-1")
		setHas(w, ".trigger-evals/forms.json", `#(source=="model")#|#`, "6", "#.expected_skill", `["office:sheet"]`,
			"#.split", `["heldout","tuning","heldout","heldout","tuning","heldout"]`)
		if _, err := os.Stat(marker); err == nil || len(w.Litter()) > 0 {
			w.Errorf("a hook ran, or these are left: %q", w.Litter())
		}
		if w.API != nil {
			requests := w.API.Requests()
			asked := requests[0].Body
			if len(requests) != 1 || strings.Contains(asked, "PRIVATE") || !strings.Contains(asked, "See @"+secret) ||
				!strings.Contains(asked, `neighbours>\n- ocr: Read scanned forms.`) {
				w.Errorf("%d requests, the first: %s", len(requests), asked)
			}
		}

		w.Must(os.Remove(settings))
		w.Run(append(nextCommand(drafted), "--runs-per-query", "1", "--format", "markdown")...).
			Exits(0, "6 passed, 0 failed; 6 model-labelled").Lacks("Warning")
	})
}

func TestInitWritesNothingOnABadAnswer(t *testing.T) {
	t.Parallel()
	s := scenario()
	s.Answers = []fake.Answer{
		{IfAsked: "name: pdf\n", Fault: fake.Prose},
		{IfAsked: "name: docx\n", Fault: fake.InvalidObject},
		{IfAsked: "name: pdf-tools\n", Object: json.RawMessage(`{"cases": [{"query": "B", "should_trigger": true}]}`)},
		{IfAsked: "name: office:sheet\n", Object: json.RawMessage(`{"cases": [{"query": "No label"}]}`)},
		{Fault: "bad_key"},
	}
	testkit.Both(t, s, func(w *testkit.World) {
		w.Measure("init", "pdf").Exits(3, "nothing was written", "answered in prose")
		w.Measure("init", "docx").Exits(3, "nothing was written", "did not have the form")
		w.Measure("init", "pdf-tools").Exits(3, "nothing was written", "too few cases: 1 positive and 0 negatives")
		w.Measure("init", "sheet").Exits(3, "nothing was written")
		w.Measure("init", "office:pdf").Exits(3, "nothing was written", "check the API key")
		w.Measure("init", "manual").Exits(2, "disable-model-invocation")
		w.Measure("init", "dcox").Exits(2, "dcox").Lacks("Drafting")
		if files := w.Snapshot("."); len(files) != 1 {
			w.Errorf("it wrote %q", files)
		}
	})
}

func TestInitDropsWhatWouldMeasureNothingOrBeUnsafe(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, drafting(usableCases+`,
		{"query": "Please fill and merge PDF files", "should_trigger": true},
		{"query": "join these two scans!", "should_trigger": false},
		{"query": "Please join these two scans", "should_trigger": true},
		{"query": "/pdf do it", "should_trigger": true},
		{"query": " ", "should_trigger": true},
		{"query": "Torn", "should_trigger": false, "expected_skill": "pdf"},
		{"query": "Leave", "should_trigger": true, "files": {"../out.txt": "x"}},
		{"query": "Hook", "should_trigger": true, "files": {".claude/settings.json": "{}"}},
		{"query": "Backwards", "should_trigger": true, "history": [{"role": "assistant", "content": "Hello"}]},
		{"query": "Stamp it", "should_trigger": true, "history_file": "/etc/passwd", "source": "me", "git": true}`))
	w.Measure("init", "pdf").Exits(0, "4 positives and 3 negatives", "it repeats the description",
		`it repeats "Join these two scans"`, "calls a command by name", "leads out of the working directory",
		"an agent CLI's settings", "expects the skill itself")
	setHas(w, ".trigger-evals/pdf.json",
		"6", `{"query":"Stamp it","should_trigger":true,"split":"tuning","source":"model"}`)
}

func TestInitKeepsASetWithinTheDefaultCap(t *testing.T) {
	t.Parallel()
	var cases []string
	for i := range 30 {
		cases = append(cases, fmt.Sprintf(`{"query": "Task %d", "should_trigger": %t}`, i, i%2 == 0))
	}
	w := testkit.Fake(t, drafting(strings.Join(cases, ",")))
	w.Measure("init", "office:sheet").Exits(0, "10 positives and 10 negatives", "office__sheet.json")
	w.Measure("--skill-name", "office:sheet", "--dry-run").Has("within_limit", "true")
	w.Measure("--skill-name", "office:sheet", "--split", "heldout", "--dry-run").
		Has("planned_queries", "10", "positive_queries", "5")
}

func TestInitNeverOverwrites(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, drafting(usableCases))
	const mine = "# mine\n- {query: Join these two scans, should_trigger: true, split: train}\n" +
		"- {query: Crop it, should_trigger: true, split: test}\n"
	w.Write(".trigger-evals/pdf.yaml", mine)
	w.Write(".trigger-evals/docx.csv", "query,should_trigger\nEdit it,true\n")
	w.Write(".trigger-evals/pdf-tools.json", "[{")
	before := w.Snapshot(".")
	w.Measure("init", "pdf").Exits(2, "pdf.yaml", "--append").Lacks("Drafting")
	w.Measure("init", "docx", "--append").Exits(2, "without rewriting it").Lacks("Drafting")
	w.Measure("init", "pdf-tools", "--append").Exits(2, "not valid JSON").Lacks("Drafting")
	if diff := cmp.Diff(before, w.Snapshot(".")); diff != "" {
		t.Error(diff)
	}

	w.Measure("init", "pdf", "--append").Exits(0, "2 positives and 3 negatives")
	if after := w.Read(".trigger-evals/pdf.yaml"); !strings.HasPrefix(after, mine) {
		t.Error(after)
	}
	w.Measure("--skill-name", "pdf", "--split", "test", "--dry-run").
		Has("planned_queries", "3", "positive_queries", "2")
	w.Measure("init", "pdf", "--append").Exits(3, "none that is new")
}

func TestInitFindsASkillAndItsSetInTheProject(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, drafting(usableCases))
	for _, name := range []string{"forms", "ocr"} {
		w.Write(".claude/skills/"+name+"/SKILL.md", fake.Skill{Name: name, Description: "For " + name}.File())
	}
	w.Write(".claude/skills/ocr/evals/triggers.json", `[{"query": "Read this", "should_trigger": true}]`)
	w.Measure("init", "ocr").Exits(2, "triggers.json", "--append")
	drafted := w.Measure("init", "forms").Exits(0, "need --eval-set", "--skill-path .claude/skills/forms")
	w.Run(append(nextCommand(drafted), "--dry-run")...).Exits(0).Has("planned_queries", "6")
}

func TestInitsDryRunStartsNothing(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	cli := w.Write(filepath.Join(w.Root, "cli"), "#!/bin/sh\ntouch "+w.Path("started")+"\n")
	w.Run("init", "pdf", "--dry-run", "--claude", cli).Exits(0, "pdf.json").Has("total_api_calls", "1")
	if files := w.Snapshot("."); len(files) != 1 {
		t.Errorf("%q", files)
	}
}
