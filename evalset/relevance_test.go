package evalset

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

var teaAndRye = Loader{Skills: []Skill{{Name: "tea", Dir: "skills/tea"}, {Name: "rye", Dir: "skills/rye"}}}

func TestEveryDamagedSetIsUnread(t *testing.T) {
	const valid = `[{"query": "a", "should_trigger": true}, {"query": "b", "should_trigger": false}]`
	for name, test := range map[string]struct{ extension, text string }{
		"lost comma":             {".json", `[{"query": "a" "should_trigger": true}]`},
		"cut before a label":     {".json", `[{"query": "a`},
		"empty":                  {".json", ""},
		"empty list":             {".json", "[]"},
		"conflict markers":       {".json", "<<<<<<< HEAD\n" + valid + "\n=======\n" + valid + "\n>>>>>>> other"},
		"dangling symlink":       {".json", "-> gone"},
		"not text":               {".json", "\x00\x00\xff"},
		"unclear label":          {".json", `[{"query": "a", "should_trigger": "perhaps"}]`},
		"contradiction":          {".yaml", `{positive: [{prompt: a a, should_trigger: false}]}`},
		"YAML cut after a key":   {".yaml", "skill: tea\nshould_trigger:"},
		"routing, lost comma":    {".json", `[{"prompt": "a" "expected": "tea", "criteria": "x"}]`},
		"routing, rejected":      {".json", `[{"prompt": "a", "expected": "tea"}, {"prompt": "b"}]`},
		"cut after output evals": {".json", "{\n  \"output_evals\": [\n    {\"expected_output\": \"z\"}\n  ],\n"},
		"renamed nested list":    {".yaml", "{trigger_evals: {should_trigger: [a a], unrelated: [b b b]}, criteria: z}"},
		"mistyped marker":        {".yaml", "[{prompt: a a, type: positive}, {prompt: b b, type: negtive}]"},
		"tests in another file":  {".yaml", "tests: [{vars: {q: a}, assert: [{type: skill-used, value: tea}]}, file://b]"},
		"mistyped assertion": {".yaml", "tests: [{vars: {q: a}, assert: [{type: skill-used, value: tea}]}, " +
			"{vars: {q: b}, assert: [{type: not-skill-use, value: tea}]}]"},
		"mistyped grader":   {".yaml", "{inputs: {prompt: a}, graders: [{type: triger, config: {mode: positive}}]}"},
		"CSV without rows":  {".csv", "query,should_trigger\n"},
		"Markdown conflict": {".md", "## Should trigger\n<<<<<<< HEAD\n- a a\n=======\n- b b\n>>>>>>> other"},
	} {
		for _, stem := range []string{"skills/tea/evals/cases", "skills/tea/evals/triggers", "evals/tea"} {
			t.Run(name+" in "+stem, func(t *testing.T) {
				path := stem + test.extension
				t.Chdir(writeTree(t, map[string]string{path: test.text, filepath.Dir(stem) + "/rye.json": valid}))
				discovered, _ := teaAndRye.Discover(".")
				inDirectory, _ := teaAndRye.Open(".")
				byGlob, _ := teaAndRye.Open(filepath.Dir(stem) + "/*")
				for _, found := range []Found{discovered, inDirectory, byGlob} {
					file, ok := errors.AsType[*FileError](errors.Join(found.Unread...))
					if !ok || len(found.Unread) != 1 || filepath.ToSlash(file.Path) != path || file.Skill != "tea" {
						t.Errorf("Unread = %v, expected only %s, of tea", found.Unread, path)
					}
				}
			})
		}
	}
}

func TestASetWithOneLabelledListIsFound(t *testing.T) {
	t.Chdir(writeTree(t, map[string]string{"skills/tea/evals/cases.json": `{"near_miss": ["a a"]}`}))
	found, err := teaAndRye.Discover(".")
	requireNoError(t, err)
	assertEqual(t, "sets", formatSets(found.Sets), "tea: a a=no")
}

func TestASetLabelledByItsTypeColumnIsFound(t *testing.T) {
	t.Chdir(writeTree(t, map[string]string{"evals/tea.csv": "type,prompt\npositive,a a\nnegative,b b\n"}))
	found, err := teaAndRye.Discover(".")
	requireNoError(t, err)
	assertEqual(t, "sets", formatSets(found.Sets), "tea: a a=yes; b b=no")
}

func TestPluginGradersAreReadOrNamed(t *testing.T) {
	const prompt = "execution: {prompt: a}\n"
	for text, expected := range map[string]string{
		"graders: [{type: tool_used, tool: Skill, input_match: 'shop:(t|r)ea'}]":      "a=totea",
		"graders: [{type: tool_used, tool: Skill, input_match: '(tea'}]":              "unread",
		"graders: [{type: tool_use, tool: Skill}]":                                    "unread",
		"graders: [{type: tool_used, tool: Skills}]":                                  "unread",
		"graders: [{type: tool_used, tool: Skill, input_match: 'tea(?!m)'}]":          "skipped",
		"graders: [{type: tool_used, tool: Skill}]\ncontext: {scaffold_script: a.sh}": "skipped",
	} {
		t.Chdir(writeTree(t, map[string]string{"evals/one/case.yaml": prompt + text}))
		found, err := teaAndRye.Discover(".")
		requireNoError(t, err)
		outcome := strings.Repeat("unread", len(found.Unread)) + strings.Repeat("skipped", len(found.Unmatched))
		for _, set := range found.Sets {
			outcome += formatSet(set)
		}
		assertEqual(t, text, outcome, expected)
	}
}

func TestUnrelatedFilesAreNotUnread(t *testing.T) {
	const benchmark = `{"input": "It crashes", "expected": "bug"}, {"input": "Add a flag", "expected": "feature"},
		{"input": "Bake it", "expected": "rye"}`
	t.Chdir(writeTree(t, map[string]string{
		"skills/tea/evals/triggers.json":        formatPositive("a"),
		"dist/tea/evals/triggers.json":          formatPositive("a"),
		"skills/tea/evals/evals.json":           `{"evals": [{"prompt": "z", "expected_output": "z"}]}`,
		"skills/rye/evals/evals.json":           `{"evals": [{"prompt": "z" "expected_output": "z"}]}`,
		"skills/tea/evals/run.json":             `[{"query": "a", "should_trigger": true, "trigger_rate": 1}]`,
		"skills/tea/evals/trigger-results.json": `[{"query": "a", "should_trigger": true, "trigg`,
		"skills/tea/evals/benchmark.json":       "[" + benchmark + "]",
		"skills/rye/evals/benchmark.json":       "[" + benchmark + `, {"input": "No label"}]`,
		"skills/tea/references/triggers.json":   `{"events": ["on push", "on merge"]}`,
		"skills/tea/assets/graph.json":          `{"positive": ["6", 0], "negative": ["7", 0]}`,
		"skills/tea/tests/fixtures/bad.json":    "{",
		"skills/tea/tests/hosts.json":           `{"hosts": [{"name": "one", "invocation": "$tea"}]}`,
		"tests/fixtures/skill-fires.jsonl":      `{"type": "session"}`,
		"skills/tea/examples/checks.json":       `{"positive_controls": [{"id": "A"}], "negative_controls": [{"id": "B"}]}`,
		"evals/trigger_prompt.md":               "Prompt: {utterance}",
		".tool/.git/HEAD":                       "",
		".tool/evals/triggers.json":             "[",
		"evals/coffee.json":                     formatPositive("b"),
	}))
	found, err := teaAndRye.Discover(".")
	requireNoError(t, err)
	assertEqual(t, "sets", formatSets(found.Sets), "tea: a=yes")
	if len(found.Unread) > 0 {
		t.Errorf("Unread = %v", found.Unread)
	}
	assertMentions(t, formatErrors(found.Unmatched), `benchmark.json: it seems to be for "bug", "feature"`)
	assertMentions(t, formatErrors(found.Unmatched), `coffee.json: it seems to be for "coffee"`)
}
