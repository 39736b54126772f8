package main

import (
	"testing"

	"trigger-probe/internal/testkit"
)

const (
	notesList = "## Should trigger\n- take a note\n## Should not trigger\n- say hello\n- ship it\n"
	wazaTask  = "inputs: {prompt: ship it}\n"
)

// newLostCaseRepository commits the skill notes with one plain set, and the given files.
func newLostCaseRepository(t *testing.T, files map[string]string) *testkit.World {
	t.Helper()
	w := newNotesEnvironment(t)
	w.Write("skills/notes/evals/triggers.json", formatTriggerSet("take a note", "what time is it"))
	for path, text := range files {
		w.Write(path, text)
	}
	w.Git("init", "-q")
	w.Git("add", "-A")
	w.Git("commit", "-qm", "base")
	return w
}

func TestACaseThatNoLongerLoadsHasNoEvidence(t *testing.T) {
	t.Parallel()
	page := map[string]string{"evals/notes.md": notesList}
	waza := map[string]string{
		"evals/notes/eval.yaml":    "skill: notes\ntasks: [tasks/*.yaml]",
		"evals/notes/tasks/a.yaml": "inputs: {prompt: say hello}\nexpected: {should_trigger: false}",
		"evals/notes/tasks/b.yaml": wazaTask + "expected: {should_trigger: false}",
	}
	plugin := map[string]string{
		"evals/one/prompt.md":    "ship it",
		"evals/one/graders/a.md": "---\ntype: tool_used\ntool: Skill\ninput_match: notes\nmax: 0\n---",
	}
	const pageStart = "## Should trigger\n- take a note\n## Should not trigger\n"
	for name, test := range map[string]struct {
		base map[string]string
		// The change writes text to path, or deletes path if text is empty.
		path, text   string
		expectedCode int
	}{
		"lost bullet":         {page, "evals/notes.md", pageStart + "- say hello\n-ship it\n", 2},
		"unclosed fence":      {page, "evals/notes.md", pageStart + "- say hello\n```\n- ship it\n", 2},
		"deleted case":        {page, "evals/notes.md", pageStart + "- say hello\n", 0},
		"extended query":      {page, "evals/notes.md", pageStart + "- say hello twice\n- Ship it!\n", 0},
		"deleted set":         {page, "evals/notes.md", "", 1},
		"set of another":      {page, "evals/notes.md", "---\nskill: deploy\n---\n" + notesList, 1},
		"truncated waza task": {waza, "evals/notes/tasks/b.yaml", wazaTask, 2},
		"deleted waza task":   {waza, "evals/notes/tasks/b.yaml", "", 0},
		"deleted prompt":      {plugin, "evals/one/prompt.md", "", 2},
		"edited prompt":       {plugin, "evals/one/prompt.md", "say hello", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newLostCaseRepository(t, test.base)
			writeDescribedSkill(w, "skills/notes", "notes", "Take notes of any kind.")
			if test.text == "" {
				w.Git("rm", "-q", test.path)
			} else {
				w.Write(test.path, test.text)
			}
			expectedText := [...]string{"", "removes its eval set evals/notes.md", "no longer read as one"}
			w.Measure("sweep", "--base", "HEAD", "--check").Exits(test.expectedCode, expectedText[test.expectedCode])
		})
	}
}

func TestASecondSetCanBeRemovedInAChangeOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newLostCaseRepository(t, map[string]string{"evals/notes.md": notesList})
	w.Git("rm", "-q", "evals/notes.md")
	w.Measure("sweep", "--base", "HEAD", "--check").Exits(0, "0 of 1 skill")
}

func TestAFixtureCopyDoesNotTakeTheSetOfItsSkill(t *testing.T) {
	t.Parallel()
	w := newNotesEnvironment(t)
	writeDescribedSkill(w, "tests/fixtures/old/notes", "notes", "An older description.")
	w.Write("tests/triggers.yaml", "{notes: {positive: [take a note]}, deploy: {positive: [ship it]}}")
	w.Measure("sweep", "--runs-per-query", "1").Exits(0).Has("skills.#.skill_name", `["notes","deploy"]`)
}
