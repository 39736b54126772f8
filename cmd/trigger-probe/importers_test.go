package main

import (
	"fmt"
	"testing"

	"trigger-probe/internal/testkit"
)

func writeDescribedSkill(w *testkit.World, dir, name, description string) {
	w.Write(dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nBody", name, description))
}

func formatTriggerSet(positive, negative string) string {
	return fmt.Sprintf(`[{"query": %q, "should_trigger": true}, {"query": %q, "should_trigger": false}]`,
		positive, negative)
}

// newNotesEnvironment has the skills notes and deploy, each of which triggers on one query.
func newNotesEnvironment(t *testing.T) *testkit.World {
	t.Helper()
	w := testkit.Fake(t, scenario(always("take a note", loads("notes")), always("ship it", loads("deploy"))))
	writeDescribedSkill(w, "skills/notes", "notes", "Take notes.")
	writeDescribedSkill(w, "skills/deploy", "deploy", "Deploy services.")
	return w
}

func probeNotes(w *testkit.World, evalSet string, flags ...string) testkit.Result {
	w.Helper()
	return w.Measure(append([]string{
		"--skill-name", "notes", "--skills-dir", "skills", "--runs-per-query", "1", "--eval-set", evalSet,
	}, flags...)...)
}

func TestImportedLabelsAreThoseOfTheFile(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ name, file, text string }{
		{"promptfoo router test", "routing.yaml", `
- {vars: {query: take a note}, metadata: {skill: notes}, assert: [{type: equals, value: notes}]}
- {vars: {query: ship it}, metadata: {skill: notes}, assert: [{type: equals, value: deploy}]}`},
		{"promptfoo router test that expects none", "routing.yaml", `
- {vars: {query: take a note}, metadata: {skill: notes}, assert: [{type: equals, value: notes}]}
- {vars: {query: say hello}, metadata: {skill: notes}, assert: [{type: equals, value: none}]}`},
		{"Markdown fields with remarks", "cases.md", `
## One
**Prompt:** take a note
**Should activate:** Yes (mostly)
**Expected skill:** notes (first), deploy (maybe)

## Two
**Prompt:** say hello
**Should activate:** No
`},
		{"TSV with a comment header", "cases.tsv", "# prompt<TAB>expected skill\ntake a note\tnotes\nsay hello\tnone\n"},
		{"TOML", "cases.toml", "[[case]]\nquery = 'take a note'\nshould_trigger = true\n" +
			"[[case]]\nquery = 'say hello'\nshould_trigger = false\n"},
		{"JSON with a comment", "cases.json", "// notes\n" + formatTriggerSet("take a note", "say hello")},
		{"JSON with a trailing comma", "cases.json", `[{"query": "take a note", "should_trigger": true,},
			{"query": "say hello", "should_trigger": false},]`},
		{"waza suite", "eval.yaml", "skill: notes\ntasks: [\"tasks/*.yaml\"]\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			w := newNotesEnvironment(t)
			w.Write("evals/"+test.file, test.text)
			w.Write("evals/tasks/1.yaml", "inputs: {prompt: take a note}\nexpected: {should_trigger: true}")
			w.Write("evals/tasks/2.yaml", "inputs: {prompt: say hello}\nexpected: {should_trigger: false}")
			probeNotes(w, "evals/"+test.file).Exits(0).Has("results.#.[should_trigger,pass]", "[[true,true],[false,true]]")
		})
	}
}

func TestAnAcceptableSkillIsNoError(t *testing.T) {
	t.Parallel()
	w := newNotesEnvironment(t)
	w.Write("routing.yaml", `
- {query: take a note, expected_skill: notes}
- {query: ship it, expected_skill: none, acceptable: [deploy]}`)
	w.Measure("--skill-name", "deploy", "--skills-dir", "skills", "--runs-per-query", "1", "--eval-set", "routing.yaml").
		Exits(0, `labels from "expected_skill", "acceptable"`).Has("summary.failed", "0")
}

func TestEveryOutputStatesHowASetWasImported(t *testing.T) {
	t.Parallel()
	w := newNotesEnvironment(t)
	w.Write("skills/notes/evals/triggers.yaml", `
- {prompt: take a note, expected: trigger, context: in a meeting}
- {prompt: ship it, expected: idle}
- {prompt: say hello, expected: idle}`)
	statement := []string{"as fields, queries from", "prompt", "1 positive, 2 negative", "fields not read", "idle"}
	journal := w.Root + "/journal.jsonl"
	result := w.Measure("sweep", "--runs-per-query", "1", "--journal", journal).Exits(0, statement...).Conforms("sweep")
	result.Has("imported_sets", `[{"path":"skills/notes/evals/triggers.yaml","format":"fields","query_fields":["prompt"],`+
		`"label_fields":["expected"],"unread_fields":["context"],"inferred_values":["idle"],"positives":1,"negatives":2}]`)
	w.Measure("sweep", "--dry-run").Exits(0, statement...).Has("imported_sets.0.negatives", "2")
	w.Measure("audit", "skills/notes", "--measure", "--dry-run").Has("imported_sets.0.negatives", "2")
	for _, format := range []string{"table", "markdown", "html", "junit"} {
		w.Run("report", journal, "--format", format).Exits(0, statement...)
	}
}

func TestQueriesListedForASkillAreItsPositives(t *testing.T) {
	t.Parallel()
	w := newNotesEnvironment(t)
	w.Write("set.json", `[{"skill": "notes", "queries": ["a", "b"]}]`)
	probeNotes(w, "set.json", "--dry-run").Exits(0).Has("positive_queries", "2", "planned_queries", "2")
	probeNotes(w, "set.json", "--dry-run", "--label-key", "skill").Exits(0).Has("positive_queries", "2")
}

func TestAContradictionIsRejectedWithAFlagThatWorks(t *testing.T) {
	t.Parallel()
	w := newNotesEnvironment(t)
	w.Write("set.yaml", "- {prompt: take a note, expected_skill: notes, type: positive}\n"+
		"- {prompt: say hello, expected_skill: notes, type: negative}")
	probeNotes(w, "set.yaml").Exits(2, "set.yaml: line 2", `"expected_skill" and "type"`, `--label-key "type"`)
	probeNotes(w, "set.yaml", "--label-key", "type").Exits(0, `fields not read: "expected_skill"`).
		Has("results.#.[should_trigger,pass]", "[[true,true],[false,true]]")
}

func TestABenchmarkOfAClassifierIsSkipped(t *testing.T) {
	t.Parallel()
	w := newNotesEnvironment(t)
	w.Write("skills/notes/evals/triggers.json", formatTriggerSet("take a note", "say hello"))
	w.Write("skills/notes/evals/benchmark.json", `[{"input": "buy milk", "expected": "errand"},
		{"input": "an app for cats", "expected": "idea"}, {"input": "release on Friday", "expected": "deploy"}]`)
	w.Measure("sweep", "--check", "--runs-per-query", "1").Exits(0, "Skipped: skills/notes/evals/benchmark.json").
		Has("skills.#.skill_name", `["notes"]`)
}

func TestADamagedSetHasNoEvidence(t *testing.T) {
	t.Parallel()
	w := newNotesEnvironment(t)
	w.Write("skills/notes/evals/triggers.json", formatTriggerSet("take a note", "say hello"))
	w.Write("skills/deploy/evals/triggers.json", formatTriggerSet("ship it", "say hello"))
	w.Write("skills/deploy/evals/cases.json", "")
	w.Measure("sweep", "--check").Exits(2, "skills/deploy/evals/cases.json")
	w.Measure("--skill-name", "notes", "--check", "--runs-per-query", "1").Exits(0)
	w.Measure("audit", "skills/deploy", "--measure").Exits(2, "skills/deploy/evals/cases.json")
}

func TestASkillWithAGenericNameGetsItsSet(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario())
	for _, name := range []string{"commit", "dev"} {
		writeDescribedSkill(w, "skills/"+name, name, "Does "+name+".")
		w.Write("evals/"+name+".eval.yaml", formatTriggerSet(name+" it", "say hello"))
	}
	w.Measure("sweep", "--runs-per-query", "1").Exits(0).Has("skills.#.skill_name", `["commit","dev"]`)
}

func TestAProjectsOnlySkillIsMeasuredOnANamedSet(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("take a note", loads("notes"))))
	writeDescribedSkill(w, "skills/notes", "notes", "Take notes.")
	w.Write("evals/triggers.md", "## Should trigger\n- take a note\n## Should not trigger\n- say hello\n")
	w.Measure("--eval-set", "evals/triggers.md", "--runs-per-query", "1").Exits(0).
		Has("skill_name", `"notes"`, "summary.passed", "2")
}

func writePluginSkill(w *testkit.World, plugin, name, description string) {
	w.Write("plugins/"+plugin+"/.claude-plugin/plugin.json", fmt.Sprintf(`{"name": %q}`, plugin))
	writeDescribedSkill(w, "plugins/"+plugin+"/skills/"+name, name, description)
}

func TestAPluginsEvalsAreOnlyForItsOwnSkills(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario())
	writePluginSkill(w, "desk", "notes", "Take notes.")
	writePluginSkill(w, "ops", "deploy", "Deploy services.")
	w.Write("plugins/desk/evals/one/case.yaml",
		"execution: {prompt: take a note}\ngraders: [{type: tool_used, tool: Skill}]")
	w.Measure("audit").Has("skills.#.skill", `["desk:notes","ops:deploy"]`).
		Has("skills.#.holdout_test.eval_set", `["plugins/desk/evals"]`)
}

func TestTwoSkillsOfOneNameAreNotMeasuredOnEachOthersSets(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("review the API", loads("review")), always("review the CSS", loads("review"))))
	writeDescribedSkill(w, "backend/review", "review", "Review server code.")
	writeDescribedSkill(w, "frontend/review", "review", "Review user interfaces.")
	w.Write("frontend/review/evals/triggers.json", formatTriggerSet("review the CSS", "say hello"))
	w.Measure("--skill-path", "backend/review").Exits(2, "it belongs to frontend/review/SKILL.md")
	w.Measure("sweep", "--runs-per-query", "1").Exits(0, "Review user interfaces.").Lacks("Review server code.")

	w.Write("backend/review/evals/triggers.json", formatTriggerSet("review the API", "say hello"))
	w.Measure("sweep", "--check").Exits(2, "backend/review/SKILL.md", "frontend/review/SKILL.md")
	w.Measure("sweep", "--skills-dir", "backend", "--runs-per-query", "1").Exits(0).
		Has("skills.0.results.#.query", `["review the API","say hello"]`)

	writeDescribedSkill(w, "frontend/review", "review", "Review server code.")
	w.Measure("sweep", "--check", "--runs-per-query", "1").Exits(0, "less 1 that are test data or further copies")
}

func TestNamesakesInPluginsEachGetTheirOwnSet(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("review the API", loads("api:review")),
		always("review the CSS", loads("web:review")), always("review the essay", loads("review"))))
	writePluginSkill(w, "api", "review", "Review server code.")
	writePluginSkill(w, "web", "review", "Review user interfaces.")
	writeDescribedSkill(w, "skills/review", "review", "Review prose.")
	w.Write("plugins/api/skills/review/evals/triggers.json", formatTriggerSet("review the API", "review the CSS"))
	w.Write("plugins/web/evals/review.json", formatTriggerSet("review the CSS", "review the essay"))
	w.Write("skills/review/evals/triggers.json", formatTriggerSet("review the essay", "review the API"))
	w.Measure("sweep", "--check", "--runs-per-query", "1").Exits(0).
		Has("skills.#.[skill_name,recall]", `[["api:review",1],["web:review",1],["review",1]]`)
	for flag, value := range map[string]string{"--skill-name": "api:review", "--skill-path": "plugins/api/skills/review"} {
		w.Measure(flag, value, "--runs-per-query", "1").Exits(0).
			Has("results.#.[query,pass]", `[["review the API",true],["review the CSS",true]]`)
	}
	w.Measure("sweep", "--plugin-dir", "plugins/api", "--runs-per-query", "1").Exits(0, "Skipped: plugins/web/evals").
		Has("skills.#.skill_name", `["api:review"]`)
}
