package evalset

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func formatPositive(query string) string {
	return `[{"query": "` + query + `", "should_trigger": true}]`
}

func formatErrors(errs []error) []string {
	var texts []string
	for _, err := range errs {
		texts = append(texts, filepath.ToSlash(err.Error()))
	}
	return texts
}

func TestDefaultDirectoryLookup(t *testing.T) {
	const set = `{"skill": "copied", "positive": ["a"]}`
	dir := writeTree(t, map[string]string{
		"pdf.json": set, "office__sheet.yaml": set, "twice.json": set, "twice.yaml": set,
		"README.md": "## Should trigger\n- a a", "pdf.md": "## Should trigger\n- a a", "notes.md": "- a a",
	})
	t.Setenv("TRIGGER_EVAL_DIR", dir)
	directory := DefaultDirectory()
	assertEqual(t, "names", strings.Join(directory.Names(), " "), "office:sheet pdf twice twice")
	for given, expected := range map[string]string{
		"pdf": "pdf", "pdf.json": "pdf", "docs:pdf": "pdf", "office:sheet": "office:sheet", "sheet": "office:sheet",
		filepath.Join(dir, "pdf.json"): "copied",
	} {
		set, err := directory.Open(given)
		requireNoError(t, err)
		assertEqual(t, given, set.Skill, expected)
	}
	_, err := directory.For("docx")
	if !errors.Is(err, ErrNotFound) {
		t.Errorf("a missing set: %v", err)
	}
	_, err = directory.For("twice")
	assertError(t, "two files for one skill", err, "twice.yaml")
}

func TestASetsPathSaysWhoseItIs(t *testing.T) {
	for path, expected := range map[string]string{
		"evals/tea/triggering.json":          "tea",
		"skills/tea/evals/trigger-eval.json": "tea",
		"evals/tea.json":                     "tea",
		"x/.trigger-evals/tests.json":        "tests",
		"evals/triggers.json":                "triggers",
	} {
		set, err := Parse(path, []byte(formatPositive("a")))
		requireNoError(t, err)
		assertEqual(t, path, set.Skill, expected)
	}
}

func TestOpenTakesFilesDirectoriesAndGlobsOnce(t *testing.T) {
	t.Chdir(writeTree(t, map[string]string{
		"flat/tea.json":                formatPositive("a"),
		"flat/answers.json":            `[{"prompt": "z", "expected_output": "z"}]`,
		"flat/archive/tea.json":        formatPositive("old"),
		"deep/rye/triggering.json":     formatPositive("b"),
		"deep/jam/evals/triggers.json": formatPositive("c"),
		"broken/tea.json":              "[",
	}))
	for arguments, expected := range map[string]string{
		"flat":                         "tea: a=yes",
		"deep":                         "jam: c=yes\nrye: b=yes",
		"**/trigger*.json":             "jam: c=yes\nrye: b=yes",
		"flat/tea.json flat/* deep/r*": "tea: a=yes\ntea: old=yes\nrye: b=yes",
	} {
		found, err := Loader{}.Open(strings.Fields(arguments)...)
		requireNoError(t, err)
		assertEqual(t, arguments, formatSets(found.Sets), expected)
	}
	found, err := Loader{}.Open("flat")
	requireNoError(t, err)
	assertMentions(t, formatErrors(found.PassedOver), "flat/answers.json")
	assertMentions(t, formatErrors(found.Unmatched), "flat/archive/tea.json")
	for argument, expected := range map[string]string{
		"broken": "not valid JSON", "b*/*": "not valid JSON", "*.csv": "no eval set in *.csv",
		"flat/answers.json": "has no label",
	} {
		_, err := Loader{}.Open("deep", argument)
		assertError(t, argument, err, expected)
	}
}

func TestDiscover(t *testing.T) {
	const otherData = `{"output_must_match": ["z z"], "words": {"negative": [3]}, ".": 1}`
	root := writeTree(t, map[string]string{
		"outside.json": formatPositive("z"),
		"repo/skills/tea/evals/trigger-eval.json":    formatPositive("a"),
		"repo/skills/tea/evals/evals.json":           `{"evals": [{"prompt": "z", "expected_output": "z"}]}`,
		"repo/skills/tea/evals/results.json":         `[{"query": "a", "should_trigger": true, "trigger_rate": 1}]`,
		"repo/skills/tea/evals/linked.json":          "-> ../../../../outside.json",
		"repo/skills/tea/tests/parser.json":          `[{"input": "1 + 1", "expected": true}]`,
		"repo/skills/tea/references/guide.md":        "## Should not use\n- z z",
		"repo/skills/tea/package.json":               "{",
		"repo/skills/tea/node_modules/x/evals.json":  formatPositive("z"),
		"repo/zcopy/tea/evals/trigger-eval.json":     formatPositive("a"),
		"repo/evals/rye/triggering.json":             formatPositive("b"),
		"repo/evals/rye/broken.json":                 `[{"query": "z", "should_trigger": tru`,
		"repo/evals/jam.triggers.yaml":               formatPositive("c"),
		"repo/evals/routing.json":                    `[{"q": "d", "expect": "tea"}, {"q": "e", "expect": "rye"}]`,
		"repo/evals/logs/tea/before.json":            formatPositive("z"),
		"repo/skills/tea/tests/plan.md":              "## Negative testing\n- z z",
		"repo/skills/tea/tests/checks.json":          otherData,
		"repo/evals/whose.json":                      formatPositive("z"),
		"repo/skills/rye/tests/trigger-prompts.json": `["z z z"]`,
	})
	root = filepath.Join(root, "repo")
	var loader Loader
	for _, name := range []string{"tea", "rye", "jam"} {
		loader.Skills = append(loader.Skills, Skill{Name: name, Dir: filepath.Join(root, "skills", name)})
	}
	found, err := loader.Discover(root)
	requireNoError(t, err)
	assertEqual(t, "sets", formatSets(found.Sets), "jam: c=yes\nrouting: d=totea; e=torye\nrye: b=yes\ntea: a=yes")
	unread := []string{"broken.json: line 1", "linked.json: it is a link", "trigger-prompts"}
	assertMentions(t, formatErrors(found.Unmatched), "whose.json: it seems")
	for _, expected := range unread {
		assertMentions(t, formatErrors(found.Unread), expected)
	}
	if len(found.Unread) != len(unread) {
		t.Errorf("unread: %v", found.Unread)
	}
}

func TestAProjectsOnlySkillOwnsItsSet(t *testing.T) {
	root := writeTree(t, map[string]string{"evals/trigger-eval.json": formatPositive("a")})
	loader := Loader{Skills: []Skill{{Name: "tea", Dir: filepath.Join(root, "skill")}}}
	found, err := loader.Discover(root)
	requireNoError(t, err)
	assertEqual(t, "sets", formatSets(found.Sets), "tea: a=yes")
}
