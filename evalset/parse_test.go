package evalset

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestExampleSets(t *testing.T) {
	const yesAndNo = "Brew a pot of oolong=yes; Bake a rye loaf=no"
	for name, expected := range map[string]string{
		"plain.json":      "plain: " + yesAndNo,
		"wrapped.json":    "tea: " + yesAndNo,
		"two-values.json": "two-values: " + yesAndNo,
		"cases.toml":      "tea: " + yesAndNo,
		"merge-keys.yaml": "merge-keys: " + yesAndNo,
		"table.csv":       "table: Brew a pot of oolong, please=yes; Bake a rye loaf=no",
		"lists.md":        "tea: Brew a pot of oolong=yes; How hot for `sencha`?=yes; Bake a rye loaf=no",
		"promptfoo.yaml":  "promptfoo: Brew a pot of oolong=totea!bread; Bake a rye loaf=no!tea",
		"plugin":          "evals: Bake a rye loaf=no!tea; Brew a pot of oolong=totea",

		"comment-header.tsv":  "comment-header: Brew a pot of oolong=totea; What time is it?=to(none)",
		"own-prompt-key.json": "own-prompt-key: Brew a pot of oolong=totea; What time is it?=to",
		"routing.jsonl": "routing: Brew a pot of oolong=totea~kettle; Plan a breakfast=totea|bread~menu; " +
			"What time is it?=to(none)",
		"name-lists.yaml": "name-lists: Brew a pot of oolong=totea!bread; Toast to the bride=no!bread!tea; " +
			"What time is it?=to",
		"many-skills.yaml": "tea: Brew a pot of oolong=yes; What time is it?=no(none); Bake a rye loaf=nobread\n" +
			"bread: Bake a rye loaf=yes; Toast to the bride=no",
	} {
		found, err := Loader{}.Open(filepath.Join(examplesDir, name))
		if err != nil {
			t.Error(err)
		}
		assertEqual(t, name, formatSets(found.Sets), expected)
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	for name, expected := range map[string]string{
		"wrapped.json":   `line 3: the list of 1 under "output_evals": it has no trigger labels`,
		"promptfoo.yaml": `line 11: the case "Describe sencha in a line": it has no skill-used`,
		"plugin":         "scripted: its scaffold is a script",
	} {
		found, err := Loader{}.Open(filepath.Join(examplesDir, name))
		requireNoError(t, err)
		assertMentions(t, found.Sets[0].Skipped, expected)
	}
	for text, expected := range map[string]string{
		`{cases: [{q: a, expect: yes}], later: [{q: b, expect: yes}]}`:   `"later": it is not part of`,
		`{ready: [{q: a, expect: yes}], retired: [{q: b, expect: yes}]}`: `"retired": its key says`,
		`[{q: a, expect: yes}, {q: b, expect: ambiguous}]`:               `the case "b": "expect" is "ambiguous"`,
		`{positive: [a], edge_cases: [It is tea time]}`:                  `"edge_cases": it has no trigger labels`,
		`[{q: a, expect: yes}, {q: b, expect: [tea, none]}]`:             `the case "b": "expect" is ["tea","none"]`,
		`{positive: [a, a]}`: `the query "a" repeats line 1, and runs once`,
	} {
		set, err := Parse("s.yaml", []byte(text))
		requireNoError(t, err)
		assertEqual(t, text, formatSet(set), "a=yes")
		assertMentions(t, set.Skipped, expected)
	}
}

var shapes = []struct{ file, text, expected string }{
	{"s.json", `[{"query":" a ","should_trigger":true,"x":[1]},{"query":"b","should_trigger":false}]`, "a=yes; b=no"},
	{"s.json", `{"eval_queries":[{"prompt":"a","expectedTrigger":"Yes"},{"q":"b","expect":"no-trigger"}]}`,
		"a=yes; b=no"},
	{"s.json", "\ufeff\n [{\"query\":\"日本語\",\"should_trigger\":true}]", "日本語=yes"},
	{"s.txt", `[{"query":"a","class":"blocked_by_risk"},{"query":"b","class":"x","should_trigger":1}]`, "a=no; b=yes"},
	{"s.jsonl", "// note\r\n{\"q\":\"a\",\"expect\":\"pdf\"}\r\n\r\n{\"q\":\"b\",\"expected_skill\":\"\"}",
		"a=topdf; b=to"},
	{"s.jsonl", "{\"_comment\":\"Ours\"}\n{\"q\":\"a\",\"label\":true}", "a=yes"},
	{"s.YML", "test_cases:\n- {prompt: a, expected: trigger}\n- {prompt: b, expected: do_not_trigger}", "a=yes; b=no"},
	{"s.yaml", "---\nshould_trigger_prompts:\n  - prompt: a\nshould_not_trigger_prompts:\n  - b\n---\n", "a=yes; b=no"},
	{"s.yaml", `{negative_patterns: [z z], positive: [a], near_neighbor: [{text: b}]}`, "a=yes; b=no"},
	{"s.yaml", `[{q: a, should_trigger: false, expected_skill: xlsx, expected: a polite answer}]`, "a=noxlsx"},
	{"s.yaml", `[{q: a, expected_skill: pdf, should_not_trigger: x-y}, {q: b, expected_skill: neither}]`,
		"a=topdf!x-y; b=to(none)"},
	{"s.yaml", `{positive: [a], should_not_fire: [b b], hard_negatives: [c c]}`, "a=yes; b b=no; c c=no"},
	{"s.yaml", `{triggers: [a a], nonTriggers: [b b]}`, "a a=yes; b b=no"},
	{"s.yaml", `{should_trigger: {direct: [a a], notes: [z z]}, should_not_trigger: {xlsx: [b b]}}`, "a a=yes; b b=no"},
	{"s.yaml", `{suites: [{name: Basic, cases: [{q: a, trigger: yes}]}, {name: Hard, cases: [{q: b, trigger: no}]}]}`,
		"a=yes; b=no"},
	{"s.yaml", `{groups: [{should_trigger: false, prompts: [b b]}]}`, "b b=no"},
	{"s.yaml", `{cases: {one: {prompt: a, should_load: true}, two: {prompt: b, should_load: false}}}`, "a=yes; b=no"},
	{"s.yaml", `{id: one, inputs: {prompt: a}, expected: {should_trigger: false}}`, "a=no"},
	{"s.yaml", `[{q: a, should_not_trigger: true}, {q: b, should_not_trigger: false}]`, "a=no; b=yes"},
	{"s.yaml", `[{q: a, should_trigger: [tea], should_not_trigger: [rye]}]`, "a=totea!rye"},
	{"s.yaml", `[{q: a, type: should-trigger}, {q: b, type: should-not-trigger}]`, "a=yes; b=no"},
	{"s.yaml", `[{wish: a a, note: z z, expected: {skill: tea}}]`, "a a=totea"},
	{"s.yaml", `[{messages: [{role: user, content: a}], should_trigger: true}]`, "a=yes"},
	{"s.yaml", `[{vars: {ask: a}, assert: [{type: skill-used, value: {name: tea, max: 0}}]}]`, "a=no!tea"},
	{"s.yaml", "prompts: ['Brew {{ kind }}']\ndefaultTest: {assert: [{type: skill-used, value: tea}]}\n" +
		"tests: [{vars: {kind: a}}]", "Brew a=totea"},
	{"s.csv", "id,should_trigger,prompt\n1,true,\"a, b\"\n2,FALSE,c\n", "a, b=yes; c=no"},
	{"s.csv", "\ufeffMy \"set\";;\r\n\r\nQuery;Should Trigger;\r\na, b;TRUE;\r\n;;\r\nc;no;\r\n", "a, b=yes; c=no"},
	{"s.csv", "query,should_trigger\ra,1\rb,0", "a=yes; b=no"},
	{"s.tsv", "note\tquery\texpected_skill\n\ta\tpdf|xlsx\n\tb\t\n", "a=topdf|xlsx; b=to"},
	{"s.md", "**Should trigger:**\n\n1. a a\n   a\n\nShould NOT trigger (1):\n- [ ] `b b` → bread",
		"a a a=yes; b b=no"},
	{"s.md", "## 应该触发\n- [bare] \"a a\" — why\n## Не должен срабатывать\n- «b b»", "a a=yes; b b=no"},
	{"s.md", "## Should trigger\n- a a\n## Should not trigger (false positives)\n- b b", "a a=yes; b b=no"},
	{"s.yaml", `{skills: {old-release-notes: {positive: [a a]}}}`, "a a=yes"},
	{"s.yaml", `[{q: a, expected: select}, {q: b, expected: tea}]`, "a=toselect; b=totea"},
	{"s.yaml", `[{q: a, expected: load}, {q: b, expected: no-load}]`, "a=yes; b=no"},
	{"s.yaml", `[{q: a, expected_skill: None.}, {q: b, expected_skill: ｎｏｎｅ}]`, "a=to(none); b=to(none)"},
	{"s.md", "## Positive cases\n- a a\n## Negative numbers\n- z z", "a a=yes"},
	{"s.yaml", `[{q: a, expected_skill: true}, {q: b, expected_skill: false}]`, "a=yes; b=no"},
	{"triggers.yaml", `[{q: a, kind: positive}, {q: b, kind: negative}, {q: z, kind: security}]`, "a=yes; b=no"},
	{"s.md", "- Should trigger:\n  - a a\n- Should not trigger:\n  - b b", "a a=yes; b b=no"},
	{"s.md", "| # | Query | Trigger? |\n|-|-|-|\n| 1 | \"a \\| a\" | ✅ Yes |\n| 2 | b | ❌ |", "a | a=yes; b=no"},
	{"s.md", "## Positive\n### One\n**Prompt:** a\n\nExpected behavior:\n- z z\n## Negative\n### Two\n" +
		"- Prompt: b\n- Why: z z", "a=yes; b=no"},
	{"s.json", "// ours\n[{\"query\": \"a // a\", \"should_trigger\": true, /* x */},\n] // end", "a // a=yes"},
	{"s.toml", "skill = 's'\n[[case]]\nprompt = 'a'\nexpect = true\n[[case]]\nprompt = 'b'\nexpect = false",
		"a=yes; b=no"},
	{"s.toml", "[checks]\nshould_trigger = ['a a']\nshould_not_trigger = [{prompt = 'b b'}]", "a a=yes; b b=no"},
	{"s.tsv", "# query\tshould_trigger\n# a note\na\tyes\nsay \"b\" now\tno", `a=yes; say "b" now=no`},
	{"s.tsv", "# One per line: prompt <TAB> expected skill (or none).\na\ttea\nb\tnone", "a=totea; b=to(none)"},
	{"triggers.tsv", "# skill<TAB>prompt\ntea\ta\n-rye\ta\n-tea\tb", "a=totea!rye; b=no!tea"},
	{"s.tsv", "expect\tprompt\n+\ta\n-\tb", "a=yes; b=no"},
	{"s.csv", "#,query,should_trigger\n#1,a,1\n#2,b,0", "a=yes; b=no"},
	{"s.yaml", `[{q: a, expected_skill: tea, acceptable: [rye]}]`, "a=totea~rye"},
	{"s.yaml", `{positive: [a], stay_quiet: [It is noon], should_skip: [b b]}`, "a=yes; It is noon=no; b b=no"},
	{"s.yaml", `[{skill: tea, queries: [a, b]}]`, "a=yes; b=yes"},
	{"s.yaml", `[{q: a, skill: true}, {q: b, skill: false}]`, "a=yes; b=no"},
	{"s.yaml", `[{q: a, should_trigger: true, triggers: 0, trigger_rate: 0}]`, "a=yes"},
	{"s.yaml", `[{q: a, should_trigger: true, required: false, excluded: true}]`, "a=yes"},
	{"s.yaml", `{skill: tea, cases: [{q: a, trigger: yes}, {q: b, trigger: no, expected_skills: [tea]}]}`, "a=yes; b=no"},
	{"s.yaml", `[{q: a, expected: tea, type: positive}, {q: b, expected: rye, type: negative},
		{q: c, expected: null, type: negative}]`, "a=totea; b=torye; c=to"},
	{"triggers.yaml", `[{q: a, type: obvious}, {q: b, type: unrelated}]`, "a=yes; b=no"},
	{"negatives.csv", "query,expected_skill\na,", "a=to"},
	{"s.md", "## Should trigger\n- a a\n## Should trigger none of them\n- b b", "a a=yes; b b=no"},
	{"s.md", "## Should trigger\n> \"a a\"\n\nExpected result:\n- it loads\n## Should not trigger\n```\n\"b b\"\n```",
		"a a=yes; b b=no"},
	{"s.md", "**Prompt:** a\n**Should activate:** Yes (mostly)\n\n**Prompt:** b\n**Should activate:** No - it is bread",
		"a=yes; b=no"},
	{"s.md", "## One\n**Prompt:**\n> a\n\n**Expected skill:** tea (first), rye (maybe)", "a=totea|rye"},
	{"s.md", "1. \"a a\"\n   - Expected: trigger\n2. \"b b\"\n   - Expected: no trigger", "a a=yes; b b=no"},
	{"s.md", "| Prompt | Deve ativar? |\n|-|-|\n| a | Sim |\n| b | Não |", "a=yes; b=no"},
	{"task.yaml", "inputs: {prompt: a}\ngraders: [{type: trigger, config: {mode: negative}}]", "a=no"},
}

func TestShapes(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for _, shape := range shapes {
		wide, err := utf16.NewEncoder().String(strings.TrimPrefix(shape.text, "\ufeff"))
		requireNoError(t, err)
		for _, text := range []string{shape.text, wide} {
			set, err := Parse(shape.file, []byte(text))
			if err != nil || formatSet(set) != shape.expected {
				t.Errorf("%q: got %q, %v; expected %q", shape.text, formatSet(set), err, shape.expected)
				break
			}
		}
	}
}

func TestFilesForManySkills(t *testing.T) {
	for _, text := range []string{
		`{tea: {positive: [a a], negative: [b b]}, rye: {positive: [b b]}}`,
		`[{skill: tea, should_trigger: [a a], should_not_trigger: [b b]}, {skill: rye, should_trigger: [b b]}]`,
		`[{skill: tea, q: a a, trigger: yes}, {skill: tea, q: b b, trigger: no}, {skill: rye, q: b b, trigger: yes}]`,
	} {
		sets, err := Loader{}.Parse("s.yaml", []byte(text))
		requireNoError(t, err)
		assertEqual(t, text, formatSets(sets), "tea: a a=yes; b b=no\nrye: b b=yes")
		_, err = Parse("s.yaml", []byte(text))
		assertError(t, text, err, `sets for several skills, where one is needed: "tea", "rye"`)
	}
}

func TestASkippedCaseIsNamedInItsOwnSet(t *testing.T) {
	const text = `{skills: {tea: [{q: a, expect: yes}], rye: [{q: b, expect: yes}, {q: c, expect: either}]}}`
	sets, err := Loader{}.Parse("s.yaml", []byte(text))
	requireNoError(t, err)
	assertEqual(t, "tea", strings.Join(sets[0].Skipped, ""), "")
	assertMentions(t, sets[1].Skipped, `the case "c"`)
}

func TestRejectionsNameTheLocationAndCause(t *testing.T) {
	const ok = `{"query":"a","should_trigger":true}`
	for _, c := range []struct{ file, text, expected string }{
		{"s.json", " ", "holds no cases"},
		{"s.json", "[]", "holds no cases"},
		{"s.json", "\n[" + ok + ",\n" + `{"query":"a ","label":false}]`, `line 3: the query "a" repeats line 2`},
		{"s.json", "[" + ok + ",\n" + `{"query":"b"}]`, `line 2: the query "b" has no label`},
		{"s.json", `["a"]`, "has no label"},
		{"s.json", `[{"q":"a","":1}]`, "has no label"},
		{"s.json", `[{"query":"a","should_trigger":"maybe"}]`, `"should_trigger" is "maybe"`},
		{"s.json", `[{"query":"a","should_trigger":"WAHR"}]`, `"should_trigger" is "WAHR"`},
		{"s.json", `[{"query":"a","should_trigger":null}]`, "not a clear label"},
		{"s.json", `[{"query":"a","should_trigger":-1}]`, "not a clear label"},
		{"s.json", `[{"query":"a","expected_skill":[["x"]]}]`, "holds a list"},
		{"s.json", `[{"query":"a","expected":"a long answer"}]`, "not a clear label"},
		{"s.json", `{"positive":[{"query":"a","should_trigger":false}]}`, "labelled both"},
		{"s.json", `[{"should_trigger":true}]`, "without a query"},
		{"s.json", `[{"query":"a","query":"b","should_trigger":true}]`, `two "query" fields`},
		{"s.json", "[ // a comment\n" + ok + "\n" + ok + "]", "line 3: not valid JSON"},
		{"s.json", "[" + ok + ",\n" + ok + "]", `line 2: the query "a" repeats line 1; keep one`},
		{"s.json", strings.Repeat("[", 200) + strings.Repeat("]", 200), "nested more than 100 levels"},
		{"s.toml", "[[case]]\nprompt = 'a'\nexpect = tru", "line 3: not valid TOML"},
		{"s.json", "[\n{\"query\":\"caf\xe9\"}]", "line 2: not UTF-8"},
		{"s.json", `[{"query":"` + strings.Repeat("x", MaxQueryBytes+1) + `"}]`, "over the limit"},
		{"s.json", strings.Repeat(" ", MaxFileBytes+1), "larger than the limit"},
		{"s.ini", "query = 1", "its extension is none of"},
		{"s.jsonl", ok + "\n\n{", "line 3: not valid JSON"},
		{"s.yaml", `[{q: a, expected: trigger}, {q: b, expected: triger}]`, `"expected" is "triger"`},
		{"s.yaml", `[{q: a, expected: trigger}, {q: b, expected: maybe}]`, `"expected" is "maybe"`},
		{"s.yaml", `[{q: a, expected: trigger}, {q: b, expected: implicit}]`, `"expected" is "implicit"`},
		{"s.yaml", `[{q: a, expected: trigger}, {q: b, expected: ask}, {q: c, expected: ignore}]`, `is "ask"`},
		{"s.yaml", `[{wish: a a, story: b b, trigger: yes}]`,
			`"wish", "story" is the prompt; rename one "query", or pass --query-key "wish"`},
		{"s.yaml", `[{q: a, good: true}]`, `pass --label-key "good" if every case is a positive`},
		{"s.yaml", `{skill: tea, evals: [{prompt: a, skills: [tea], expected_output: b}]}`, "has no label"},
		{"s.yaml", `{tea: [a a], rye: [b b]}`, `holds lists under "tea", "rye", but none of labelled prompts`},
		{"s.yaml", `{checks: {positive_cases: [a a], negatvie_cases: [b b]}}`, `"negatvie_cases" looks mistyped`},
		{"s.yaml", "positive:\n- Note: this", "put the whole text in quotes"},
		{"s.yaml", "- query: a\n  should_trigger: [", "not valid YAML"},
		{"s.yaml", "positive: [a]\n---\nnegative: [b]", "line 3: a second YAML document"},
		{"s.yaml", "a: &a [*a, *a, *a]", "nested more than"},
		{"s.yaml", "tests: file://more.yaml", `the tests are in "file://more.yaml"`},
		{"s.yaml", `{positive: [a], hard_negatives: [{q: b, should_trigger: perhaps}]}`, `"should_trigger" is "perhaps"`},
		{"s.yaml", `{positive: [a], decoys: [It is noon here]}`, `"decoys": it has no label, and could hold the negatives`},
		{"s.yaml", `[{q: a, expected: load}, {q: b, expected: skip}, {q: c, expected: format_only}]`, `is "format_only"`},
		{"s.yaml", `[{q: a, should_trigger: true, expect: none}]`, `by "should_trigger" and "expect"`},
		{"s.yaml", `[{q: a, trigger: yes, should_trigger_on_codex: no}]`, `by "trigger" and "should_trigger_on_codex"`},
		{"s.yaml", `[{q: a, expected_skill: tea, expected_agent: rye}]`, "for different skills"},
		{"s.yaml", `[{q: a, expected_skill: tea, must_not_load: [tea]}]`, "labelled both"},
		{"s.yaml", `[{q: a, expected_skill: tea, type: positive}, {q: b, expected_skill: tea, type: negative}]`,
			`by "expected_skill" and "type"`},
		{"triggers.yaml", `[{q: a, skill: tea, role: x}, {q: b, skill: tea, role: x}, {q: c, skill: tea, role: decoy}]`,
			`"role" could be one`},
		{"s.yaml", `{hits: [{q: a, outcome: x}], negative: [b]}`, "no positive was read"},
		{"s.csv", "query,expected_skill\na,\nb,", `no positive was read, and "expected_skill" is blank`},
		{"s.md", "## Should trigger\n- a a\n## Should not trigger\nAnything about bread.", "line 3: no prompt was read"},
		{"s.md", "## Should trigger\n<<<<<<< HEAD\n- a a\n=======\n- b b\n>>>>>>> x", "line 2: a merge conflict"},
		{"s.md", "| Prompt | Expected skill |\n|-|-|\n| a | tea (should not trigger) |", "not a clear label"},
		{"s.yaml", "skill: tea\ntasks: [tasks/*.yaml]", "line 2: the tasks are in other files"},
		{"s.csv", "a,b\n1,2", "no header row"},
		{"s.csv", "title\nshould_trigger,query\ntrue,a, b", "line 3: 3 fields"},
		{"s.csv", "should_trigger,query\ntrue,\"a\nfalse,b", "line 2:"},
		{"s.csv", "query,expected\na,trigger\nb,", "line 3:"},
		{"s.md", "# Prompts\n\n- Brew a pot of tea", "line 3: the query \"Brew a pot of tea\" has no label"},
	} {
		_, err := Parse(c.file, []byte(c.text))
		assertError(t, c.text, err, c.file+": ")
		assertError(t, c.text, err, c.expected)
	}
}

func TestExplicitKeysResolveAmbiguousFields(t *testing.T) {
	loader := Loader{Keys: Keys{Query: "wish", Label: "Good one"}}
	for file, text := range map[string]string{
		"s.yaml": `{all: [{wish: a, text: z z, good_one: yes, label: x}, {wish: b, text: y y, good_one: no}]}`,
		"s.csv":  "wish,story,good one\na,z z,1\nb,y y,0",
	} {
		sets, err := loader.Parse(file, []byte(text))
		requireNoError(t, err)
		assertEqual(t, file, formatSets(sets), "s: a=yes; b=no")
	}
	_, err := Loader{Keys: Keys{Label: "god"}}.Open(filepath.Join(examplesDir, "plain.json"))
	assertError(t, "a key that no case has", err, `--label-key: no case has a field "god"`)
}

func TestPatternsAreMatchedAgainstTheSkills(t *testing.T) {
	loader := Loader{Skills: []Skill{{Name: "cafe:tea"}, {Name: "cafe:iced-tea"}, {Name: "bread"}}}
	grader := func(pattern string) string {
		return "execution: {prompt: a}\ngraders: [{type: tool_used, tool: Skill, input_match: '" + pattern + "'}]"
	}
	for text, expected := range map[string]string{
		grader(`tea`):               "a=tocafe:tea|cafe:iced-tea",
		grader(`"skill":"(.*:)?te`): "a=tocafe:tea",
		grader(`\b(jam|honey)\b`):   "a=tojam|honey",

		`[{vars: {q: a}, assert: [{type: not-skill-used, value: {pattern: "cafe:*"}}]}]`: "a=no!cafe:tea!cafe:iced-tea",
	} {
		sets, err := loader.Parse("case.yaml", []byte(text))
		requireNoError(t, err)
		assertEqual(t, text, formatSet(sets[0]), expected)
	}
	_, err := loader.Parse("case.yaml", []byte(grader(`\d+`)))
	assertError(t, "no match", err, "no known skill matches")
}

func FuzzParse(f *testing.F) {
	for _, shape := range shapes {
		f.Add(filepath.Ext(shape.file), []byte(shape.text))
	}
	f.Add(".yaml", []byte(`[{q: a, trigger: 1, files: {a: b}, history: [{role: user, content: [{type: text}]}]}]`))
	f.Fuzz(func(t *testing.T, extension string, data []byte) {
		sets, err := Loader{}.Parse("set"+extension, data)
		if err == nil && len(sets) == 0 {
			t.Fatal("no set and no error")
		}
		for _, set := range sets {
			if len(set.Cases) == 0 || slices.ContainsFunc(set.Cases, func(c Case) bool { return c.Query == "" }) {
				t.Fatalf("an empty set or query: %+v", set)
			}
		}
	})
}
