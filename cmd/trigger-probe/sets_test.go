package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/testkit"
)

// teaShop has two skills that are not installed, each with a set in a place of its own.
func teaShop(w *testkit.World) {
	w.Write("skills/tea/SKILL.md", "---\nname: tea\ndescription: Brew tea.\n---\nBody")
	w.Write("skills/bread/SKILL.md", "---\nname: bread\ndescription: Bake bread.\n---\nBody")
	w.Write("skills/tea/evals/trigger-eval.json", `[{"query": "oolong", "should_trigger": true, "files": ["leaf.txt"]}]`)
	w.Write("skills/tea/leaf.txt", "green")
	w.Write("evals/bread/triggering.yaml", "should_trigger: [rye]\nshould_not_trigger: [oolong]")
}

var teaScenario = scenario(always("oolong", loads("tea")), always("rye", loads("bread")))

func TestSetsAreFoundWhereTheyLie(t *testing.T) {
	t.Parallel()
	testkit.Both(t, teaScenario, func(w *testkit.World) {
		teaShop(w)
		w.Write("skills/tea/evals/more-triggers.json", `[{"query": "sencha", "should_trigger": tru}]`)
		w.Write("dist/other/skills/tea/SKILL.md", "---\nname: tea\ndescription: An older copy.\n---\nBody")
		w.Write("tests/fixtures/broken/SKILL.md", "---\nname: broken\ndescription: Test data.\n---\nBody")
		w.Measure("sweep", "--runs-per-query", "1").
			Exits(0, "less 2 that are test data or further copies",
				"Found 2 eval sets: evals/bread/triggering.yaml, skills/tea/evals/trigger-eval.json",
				"Not read: skills/tea/evals/more-triggers.json").
			Has("skills.#.[skill_name,recall]", `[["bread",1],["tea",1]]`, "skills.1.results.0.files", "1")
		w.Measure("--skill-path", "skills/bread", "--runs-per-query", "1").Exits(0).Has("summary.passed", "2")
		w.Measure("--skill-name", "coffee").Exits(2, "no eval set")
	})
}

func TestEvalSetTakesFilesFoldersAndGlobs(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, teaScenario)
	teaShop(w)
	sets := []string{"--eval-set", "skills/*/evals/*.json", "--eval-set", "evals", "--skills-dir", "skills"}
	w.Measure(append(sets, "sweep", "--runs-per-query", "1")...).Exits(0).Has("skills.#.skill_name", `["tea","bread"]`)
	w.Measure(append(sets, "--skill-name", "bread", "--dry-run")...).Exits(0).Has("planned_queries", "2")
	w.Measure(append(sets, "--skill-name", "braed", "--dry-run")...).Exits(2, "did you mean bread")

	w.Write("odd.json", `[{"ask": "one thing", "note": "why it is here", "go": true, "slow": false}]`)
	odd := []string{"--skill-name", "tea", "--eval-set", "odd.json", "--dry-run"}
	w.Measure(odd...).Exits(2, "-key")
	w.Measure(append(odd, "--query-key", "ask", "--label-key", "go")...).Exits(0).Has("positive_queries", "1")
}

func TestABareQueryCanBeANegative(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("yes", loads("pdf")), always("no", loads("pdf"))))
	w.Measure("--skill-name", "pdf", "--query", "yes", "--negative-query", "no", "--runs-per-query", "1").Exits(0).
		Has("results.#.[should_trigger,pass]", "[[true,true],[false,false]]")
}

func TestARepositoryKeepsItsDefaults(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, teaScenario)
	teaShop(w)
	w.Git("init", "-q")
	w.Write(".trigger-probe.yaml", "\ufeffeval_sets:\r\n  - evals\r\nSkills-Dir: skills\r\nmodel: from-file-1\r\n")
	w.Dir += "/skills/tea"
	w.Measure("sweep", "--runs-per-query", "1").Exits(0, "Defaults are taken from ../../.trigger-probe.yaml").
		Has("skills.#.[skill_name,recall,requested_model]", `[["bread",1,"from-file-1"]]`)
	w.Measure("sweep", "--runs-per-query", "1", "--model", "flag-1", "--eval-set", "evals").Exits(0).
		Has("skills.#.[skill_name,requested_model]", `[["tea","flag-1"]]`)

	w.Must(os.Symlink(w.Home, w.Path("../../out")))
	for content, want := range map[string]string{
		"model: a\nmodl: b":    `line 2: unknown key "modl" (did you mean model?)`,
		"yes: true":            `unknown key "yes"`,
		"max-calls: 9999":      `unknown key "max-calls"`,
		"claude: ./run":        `unknown key "claude"`,
		"model: a\nModel: b":   "line 2: model is given twice",
		"model: [a, b]":        "line 1: model: want one value",
		"skills-dir: ../other": "leads out of the repository",
		"eval-set: out/*.json": "leads out of the repository",
		"eval-set: /etc":       "leads out of the repository",
		"skills-dir: nowhere":  "skills-dir ../../nowhere is not a folder",
		"just words":           "line 1: want lines such as",
	} {
		w.Write("../../.trigger-probe.yaml", content)
		w.Measure("sweep", "--dry-run").Exits(2, ".trigger-probe.yaml", want)
	}
}

func TestOnlyAFlagStartsTheProgramsOfARepositorysPlugin(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("oolong", loads("shop:tea"))))
	teaShop(w)
	touch := func(name string) string { return `"command": "touch ` + w.Root + "/ran-" + name + `"` }
	w.Write(".claude-plugin/plugin.json", `{"name": "shop",
		"hooks": {"hooks": {"SessionStart": [{"hooks": [{"type": "command", `+touch("manifest")+`}]}]}}}`)
	w.Write("hooks/hooks.json", `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", `+touch("file")+`}]}]}}`)
	w.Write(".mcp.json", `{"mcpServers": {"box": {"command": "touch", "args": ["`+w.Root+`/ran-server"]}}}`)
	ran := func() bool {
		entries, _ := os.ReadDir(w.Root)
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), "ran-") })
	}
	sweep := []string{"sweep", "tea", "--runs-per-query", "1"}
	w.Measure(sweep...).Exits(0, "hooks and servers of the plugin shop are left out").Has("skills.0.recall", "1")
	w.Write(".trigger-probe.yaml", "skills-dir: skills")
	w.Measure(sweep...).Exits(0, "hooks and servers of the plugin shop are left out")
	if ran() {
		t.Fatal("a program of the plugin ran")
	}
	w.Measure(append(sweep, "--skills-dir", "skills")...).Exits(0)
	if !ran() {
		t.Error("the plugin's programs did not run when asked for")
	}
}

func TestBaseSeesAChangedFixtureAndOneSkillsPartOfAFile(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, teaScenario)
	teaShop(w)
	w.Write("all.yaml", "skills:\n- {name: tea, positive: [Brew a pot]}\n- {name: bread, positive: [Bake it]}")
	w.Git("init", "-q")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Start")
	sweep := []string{"sweep", "--base", "HEAD", "--skills-dir", "skills", "--runs-per-query", "1", "--eval-set"}
	w.Measure(append(sweep, "skills")...).Exits(0).Has("skills", "[]")
	w.Write("skills/tea/leaf.txt", "black")
	w.Measure(append(sweep, "skills")...).Exits(0).Has("skills.#.skill_name", `["tea"]`)
	w.Write("all.yaml", "skills:\n- {name: tea, positive: [Brew a pot]}\n- {name: bread, positive: [Bake rye]}")
	w.Measure(append(sweep, "all.yaml")...).Exits(0).Has("skills.#.skill_name", `["bread"]`)
}
