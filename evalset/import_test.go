package evalset

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestOnlyImportedSetsHaveASummary(t *testing.T) {
	for _, test := range []struct{ file, text, expected string }{
		{"s.json", `[{"query": "a", "should_trigger": true, "note": "x", "owner": "rye", "near_miss_of": "jam"}]`, ""},
		{"s.jsonl", `{"query": "a", "expected_skill": ["tea"]}` + "\n" + `{"query": "b", "expected_skill": "none"}`, ""},
		{"s.yaml", `[{query: a, class: blocked_by_risk}]`, ""},
		{"s.json", `[{"query": "a", "should_trigger": "yes"}]`,
			"{fields [query] [should_trigger] [] [] 1 0}"},
		{"s.yaml", `{positive: [a, b], negative: [c]}`,
			"{lists [] [positive negative] [] [] 2 1}"},
		{"s.yaml", `[{q: a, expected: trigger, context: in a repository}, {q: b, expected: idle}]`,
			"{fields [q] [expected] [context] [idle] 1 1}"},
	} {
		set, err := Parse(test.file, []byte(test.text))
		requireNoError(t, err)
		summary := ""
		if set.Import != nil {
			summary = fmt.Sprint(*set.Import)
		}
		assertEqual(t, test.text, summary, test.expected)
	}
}

func TestCompetingSkillsAreNoLabels(t *testing.T) {
	for _, text := range []string{
		`[{query: a, should_trigger: false, near_miss_of: rye, owner: [jam]}]`,
		`{negative: [{prompt: a, near_miss_of: rye, owner: jam}]}`,
	} {
		set, err := Parse("s.yaml", []byte(text))
		requireNoError(t, err)
		assertEqual(t, text, fmt.Sprint(formatSet(set), set.Cases[0].CompetingSkills), "a=no[rye jam]")
	}
}

func TestAdvisedFlagsLoadTheFile(t *testing.T) {
	flag := regexp.MustCompile(`pass (?:--query-key "([^"]+)")? ?(?:--label-key "([^"]+)")?`)
	for text, expected := range map[string]string{
		`[{q: a, good: true}, {q: b, good: false}]`:                                              "a=yes; b=no",
		`[{wish: a a, story: z z, good: 1}, {wish: b b, story: y y, good: 0}]`:                   "a a=yes; b b=no",
		`[{q: a, trigger: yes, type: negative}, {q: b, trigger: no, type: positive}]`:            "a=yes; b=no",
		`[{q: a, skill: tea}, {q: b, skill: rye}]`:                                               "a=totea; b=torye",
		`{prompts: [x, y], tests: [{vars: {ask: a}, assert: [{type: skill-used, value: tea}]}]}`: "a=totea",
	} {
		_, err := Parse("s.yaml", []byte(text))
		match := flag.FindStringSubmatch(fmt.Sprint(err))
		if match == nil {
			t.Errorf("%s: no flag is advised in %v", text, err)
			continue
		}
		sets, err := Loader{Keys: Keys{Query: match[1], Label: match[2]}}.Parse("s.yaml", []byte(text))
		requireNoError(t, err)
		assertEqual(t, text, formatSet(sets[0]), expected)
	}
	_, err := Parse("s.yaml", []byte(`[{q: a, expected: trigger}, {q: b, expected: it depends on the weather}]`))
	if err == nil || strings.Contains(err.Error(), "-key") {
		t.Errorf("a flag is advised that cannot load the file: %v", err)
	}
}

func TestKnownSkillsMakeValuesLabels(t *testing.T) {
	loader := Loader{Skills: []Skill{{Name: "tea"}, {Name: "rye"}}}
	for _, test := range []struct{ file, text, expected string }{
		{"s.yaml", `[{q: a, expected_specialist: tea, forbid: [rye]}]`, "s: a=totea!rye"},
		{"s.yaml", `[{q: a, expected_skill: tea, expected_pipeline: [rye]}]`, "s: a=totea"},
		{"s.md", "- \"a a\" → tea\n- \"b b\" → none", "s: a a=totea; b b=to(none)"},
		{"s.md", "| Prompt | Expected |\n|-|-|\n| a | Triggers `tea` |\n| b | must not load `rye` |", "s: a=totea; b=no!rye"},
		{"triggers.md", "## tea\n- a a\n## rye\n- b b\n## Should not trigger\n- c c",
			"tea: a a=yes\nrye: b b=yes\ntriggers: c c=no!tea!rye"},
		{"s.yaml", `{skills: {tea: {positive: [a a]}, rye: {positive: [b b]}}, negatives: [c c]}`,
			"tea: a a=yes\nrye: b b=yes\ns: c c=no!tea!rye"},
		{"s.yaml", `{prompts: ["Name a skill for {{ask}}"], tests: [{vars: {ask: a}, assert: [{type: equals, value: tea}]}]}`,
			"s: a=totea"},
		{"s.yaml", `[{q: a, expected_skills: [tea]}, {q: b, selection: negative, forbidden_skills: [tea, rye]}]`,
			"s: a=totea; b=no!tea!rye"},
		{"tea.yaml", `[{q: a, should_trigger: yes}, {q: b, should_trigger: no, forbid: [rye]}]`, "tea: a=yes; b=no"},
		{"s.md", "- PROMPT: a a\n  SKILL: tea\n  EXPECT: trigger", "tea: a a=yes"},
	} {
		sets, err := loader.Parse(test.file, []byte(test.text))
		requireNoError(t, err)
		assertEqual(t, test.text, formatSets(sets), test.expected)
	}
}

func TestUnreadPromptsOfOneSkillAreNotHiddenByAnothers(t *testing.T) {
	const teaCases = "tea: {positive: [a a], negative: [b b]}"
	_, err := teaAndRye.Parse("s.yaml", []byte("{"+teaCases+", rye: {direct: [c c c], near_miss: [d d]}}"))
	assertError(t, "a skill with only negatives", err, `under "direct": it has no trigger labels; no positive of "rye"`)

	sets, err := teaAndRye.Parse("s.yaml", []byte("{"+teaCases+", rye: {direct: c c, adjacent_negative: d d}}"))
	requireNoError(t, err)
	assertMentions(t, sets[0].Skipped, `the text under "adjacent_negative"`)
}

func TestAThirdOutcomeIsSkippedAndNamed(t *testing.T) {
	const text = `[{q: a, expected: trigger}, {q: b, expected: no_trigger}, {q: c, expected: no}, {q: d, expected: %s}]`
	set, err := Parse("s.yaml", fmt.Appendf(nil, text, "no_write"))
	requireNoError(t, err)
	assertEqual(t, "cases", formatSet(set), "a=yes; b=no; c=no")
	assertMentions(t, set.Skipped, `"expected" is "no_write", which is neither yes nor no`)
	for _, value := range []string{"triger", "trigger_quick"} {
		_, err = Parse("s.yaml", fmt.Appendf(nil, text, value))
		assertError(t, value, err, "not a clear label")
	}
}

func TestAnEmptyCellIsNoLabelBesideTheWordNone(t *testing.T) {
	const table = "# prompt<TAB>expected skill\nTea cases\t\nBrew it\ttea\n"
	set, err := Parse("s.tsv", []byte(table))
	requireNoError(t, err)
	assertEqual(t, "without none", formatSet(set), "Tea cases=to; Brew it=totea")
	_, err = Parse("s.tsv", []byte(table+"Say hello\tnone\n"))
	assertError(t, "with none", err, `line 2: "expected skill" is ""`)
}

func TestMarkdownPromptsKeepTheirText(t *testing.T) {
	for prompts, expected := range map[[3]string]string{
		{"`x = 1` - is it right?", "a a", "b b"}:     "`x = 1` - is it right?=yes; a a=yes; b b=yes",
		{"`a a` - a remark", "`b b`", "c c"}:         "a a=yes; b b=yes; c c=yes",
		{`"a a" / "b b"`, `"c c" or "d d"`, `"e e"`}: "a a=yes; b b=yes; c c=yes; d d=yes; e e=yes",
		{`"a a" means "b b"?`, "c c", "d d"}:         `"a a" means "b b"?=yes; c c=yes; d d=yes`,
	} {
		for _, text := range []string{
			"- " + strings.Join(prompts[:], "\n- "),
			"| Prompt |\n|-|\n| " + strings.Join(prompts[:], " |\n| ") + " |",
		} {
			set, err := Parse("s.md", []byte("## Should trigger\n"+text))
			requireNoError(t, err)
			assertEqual(t, text, formatSet(set), expected)
		}
	}
}

func TestAdviceInAPageIsNoCase(t *testing.T) {
	for _, heading := range []string{
		"## If it does not trigger", "## Why it should trigger", "Against the target of triggering on 90% of queries:",
		"- [ ] Skill not invoked\n  - if the arm is not the baseline",
	} {
		page := "## Should trigger\n- a a\n## Should not trigger\n- b b\n## Usage\n" + heading + "\n- Add more words to it"
		set, err := Parse("s.md", []byte(page))
		requireNoError(t, err)
		assertEqual(t, heading, formatSet(set), "a a=yes; b b=no")
	}
}

func TestAWordUnderAKeyOfYesAndNoIsNoSkillName(t *testing.T) {
	const header = "| Prompt | Expected |\n|-|-|\n"
	set, err := Parse("s.md", []byte("## Clear\n"+header+"| a a | trigger |\n| b b | no-trigger |\n"+
		"## Conditional\n"+header+"| c c | clarify |"))
	requireNoError(t, err)
	assertEqual(t, "cases", formatSet(set), "a a=yes; b b=no")
	assertMentions(t, set.Skipped, `under "Conditional"`)
}

func TestNoRowOfATableIsLost(t *testing.T) {
	const header = "| Prompt | Should trigger |\n|-|-|\n"
	for _, test := range []struct{ file, text string }{
		{"s.md", header + "| a a | yes |\n\n<!-- near misses -->\n| #2 b | no |"},
		{"s.md", header + "| a a | yes |\n\n" + header + "| #2 b | no |"},
		{"s.md", "## Should trigger\n- a a\n\nBut not these:\n- c c c\n## Should not trigger\n- #2 b"},
		{"s.tsv", "# prompt\tshould_trigger\na a\tyes\n# c\tno\n#2 b\tno\n"},
		{"s.csv", "# Cases\nprompt,should_trigger\na a,yes\n#2 b,no\n"},
	} {
		set, err := Parse(test.file, []byte(test.text))
		requireNoError(t, err)
		assertEqual(t, test.text, formatSet(set), "a a=yes; #2 b=no")
	}
}

func TestAPhraseWithoutSpacesIsNoSkillName(t *testing.T) {
	_, err := Parse("s.yaml", []byte(`[{q: a, expected: 高概率触发}, {q: b, expected: 高概率触发}]`))
	assertError(t, "a phrase", err, "not a clear label")
	set, err := Parse("s.yaml", []byte(`[{q: a, expected_skill: 翻译}]`))
	requireNoError(t, err)
	assertEqual(t, "under a key for skills", formatSet(set), "a=to翻译")
}

func TestWazaSuiteReadsItsTasksOnce(t *testing.T) {
	t.Chdir(filepath.Join(examplesDir, "waza"))
	for _, argument := range []string{"eval.yaml", ".", "**/*.yaml"} {
		found, err := Loader{}.Open(argument)
		requireNoError(t, err)
		assertEqual(t, argument, formatSets(found.Sets), "tea: Bake a rye loaf=no; Brew the tea on this label=yes")
		assertEqual(t, "fixture", formatFiles(found.Sets[0].Cases[1]), "label.txt=oolong")
		assertMentions(t, found.Sets[0].Skipped, "describes.yaml: no grader says")
	}
}

func TestWazaTasksStayInTheRepository(t *testing.T) {
	const task = "inputs: {prompt: a}\nexpected: {should_trigger: true}"
	root := writeTree(t, map[string]string{
		"outside/task.yaml":     task,
		"repo/.git/HEAD":        "",
		"repo/parent.yaml":      "tasks: [../outside/*.yaml]",
		"repo/link.yaml":        "tasks: [links/*.yaml]",
		"repo/links/task.yaml":  "-> ../../outside/task.yaml",
		"repo/missing.yaml":     "tasks: [gone/*.yaml]",
		"repo/evals/inner.yaml": "tasks: [../shared/*.yaml]",
		"repo/shared/task.yaml": task,
	})
	for name, expected := range map[string]string{
		"parent.yaml": "outside the repository", "link.yaml": "escapes", "missing.yaml": "no file in the repository matches",
	} {
		_, err := Load(filepath.Join(root, "repo", name))
		assertError(t, name, err, expected)
	}
	set, err := Load(filepath.Join(root, "repo", "evals", "inner.yaml"))
	requireNoError(t, err)
	assertEqual(t, "a parent directory in the repository", formatSet(set), "a=yes")
}

func TestMissingInputIsNotSetForSafety(t *testing.T) {
	root := writeTree(t, map[string]string{
		"secret": "", "repo/.git/config": "", "repo/.env": "", "repo/notes": "no transcript", "repo/app/a": "",
		"repo/app/.npmrc": "", "repo/config": "-> .git/config",
	})
	for fields, expected := range map[string]bool{
		"files: [gone]": true, "files: [../secret]": true, "files: 3": true, "files: {../up: x}": true,
		"files: [{from: a}]": true, "history: hello": true, "history: [{role: user, content: a}]": true,
		"history_file: gone": true, "history_file: notes": true, "history_file: [a]": true,
		"files: [app]": false, "files: [.env]": false, "files: [config]": false, "files: {.mcp.json: x}": false,
		"history_file: .env": false, "also_ok: any tea skill": false,
		"history: [{role: system, content: a}, {role: user, content: b}, {role: assistant, content: c}]": false,
	} {
		sets, err := Loader{}.Parse(filepath.Join(root, "repo", "s.yaml"), []byte(formatSetWith(fields)))
		requireNoError(t, err)
		requireNoError(t, Loader{}.ReadFiles(sets))
		if c := sets[0].Cases[0]; c.MissingInput != expected || len(c.Problems) == 0 {
			t.Errorf("%s: MissingInput = %v with the problems %q, expected %v", fields, c.MissingInput, c.Problems, expected)
		}
	}
}
