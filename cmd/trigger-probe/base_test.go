package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/git/gittest"
	"trigger-probe/internal/testkit"
)

const pdfEvalSet = `[{"query": "scan", "should_trigger": true}, {"query": "chat", "should_trigger": false}]`

// newMarkerScenario triggers pdf on "scan" only while its description has the word "scans".
func newMarkerScenario() *fake.Scenario {
	scan := always("scan", loads("pdf"))
	scan.IfListed = "scans"
	return &fake.Scenario{Queries: []fake.Query{scan, always("sum", loads("xlsx"))}}
}

func formatSkill(name, description string) string {
	return fake.Skill{Name: name, Description: description}.File()
}

func checkAgainstMain(w *testkit.World, flags ...string) testkit.Result {
	w.Helper()
	return w.Measure(slices.Concat([]string{"sweep", "--base", "main", "--check", "--runs-per-query", "1"}, flags)...)
}

func TestASkillThatBecomesUnreachableFailsTheCheck(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		skillsDir, evalSetPath, from, to string
		flags                            []string
	}{
		"renamed file": {
			"skills", ".trigger-evals/pdf.json", "skills/pdf/SKILL.md", "skills/pdf/SKILL.md.bak",
			[]string{"--skills-dir", "skills"},
		},
		"renamed file beside its set": {
			"skills", "skills/pdf/evals/triggers.json", "skills/pdf/SKILL.md", "skills/pdf/README.md", nil,
		},
		"moved out of the directory": {
			"skills", ".trigger-evals/pdf.json", "skills/pdf", "other/pdf", []string{"--skills-dir", "skills"},
		},
		"moved out of the project's skills": {
			".claude/skills", ".trigger-evals/pdf.json", ".claude/skills/pdf", "other/pdf", []string{"--cwd", "."},
		},
		"moved too deep": {
			".claude/skills", ".trigger-evals/pdf.json", ".claude/skills/pdf", ".claude/skills/group/pdf",
			[]string{"--cwd", "."},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := testkit.Fake(t, newMarkerScenario())
			w.Write(test.skillsDir+"/pdf/SKILL.md", formatSkill("pdf", "Merges scans."))
			w.Write(test.evalSetPath, pdfEvalSet)
			commitAll(w)
			w.Write(test.to+"/../.keep", "")
			w.Must(os.Rename(w.Path(test.from), w.Path(test.to)))
			checkAgainstMain(w, append(test.flags, "--journal", w.Root+"/j")...).Exits(1, "Check FAILED: pdf ").
				Conforms("sweep").Has("total_api_calls", "0")
			w.Run("report", w.Root+"/j", "--check", "--format", "junit").Exits(1, `name="skill pdf"`, "<failure")
		})
	}
}

func TestASkillThatMovesAndStaysListedNeedsNoRun(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newMarkerScenario())
	writeSkill(w, "pdf", "Merges scans.")
	w.Write(".trigger-evals/pdf.json", pdfEvalSet)
	commitAll(w)
	w.Write("skills/office/.keep", "")
	w.Git("mv", "skills/pdf", "skills/office/pdf")
	checkAgainstMain(w, "--skills-dir", "skills").Exits(0).
		Has("total_api_calls", "0", `quality_gate.requirements.#(name=="pdf").status`, `"met"`)
}

func TestASymlinkThatLeadsToAnotherVersionIsAChange(t *testing.T) {
	t.Parallel()
	for link, flags := range map[string][]string{
		"skills/pdf": {"--skills-dir", "skills"}, ".claude/skills/pdf": {"--cwd", "."},
	} {
		w := testkit.Fake(t, newMarkerScenario())
		good := w.Write("versions/v1/SKILL.md", formatSkill("pdf", "Merges scans."))
		bad := w.Write("versions/v2/SKILL.md", formatSkill("pdf", "Does things."))
		w.Write(".trigger-evals/pdf.json", pdfEvalSet)
		w.Write(link+"/../.keep", "")
		w.Must(os.Symlink(filepath.Dir(good), w.Path(link)))
		commitAll(w)
		checkAgainstMain(w, flags...).Exits(0).Has("total_api_calls", "0")
		w.Must(os.Remove(w.Path(link)), os.Symlink(filepath.Dir(bad), w.Path(link)))
		checkAgainstMain(w, flags...).Exits(1, "Check FAILED for pdf")
	}
}

func TestTheRecordedCommitsOfASubmoduleAreCompared(t *testing.T) {
	t.Parallel()
	for _, evalSetPath := range []string{".trigger-evals/pdf.json", "skills/pdf/evals/triggers.json"} {
		w := testkit.Fake(t, newMarkerScenario())
		w.Write("README.md", "")
		commitAll(w)
		gittest.AddSubmodule(t, w.Dir, "skills", map[string]string{"pdf/SKILL.md": formatSkill("pdf", "Merges scans.")})
		w.Write(evalSetPath, pdfEvalSet)
		gittest.Commit(t, w.Path("skills"), nil)
		gittest.Commit(t, w.Dir, nil)
		w.Git("checkout", "-qb", "change")
		checkAgainstMain(w, "--skills-dir", "skills").Exits(0).Has("total_api_calls", "0")

		gittest.Commit(t, w.Path("skills"), map[string]string{"pdf/SKILL.md": formatSkill("pdf", "Does things.")})
		gittest.Commit(t, w.Dir, nil)
		checkAgainstMain(w, "--skills-dir", "skills").Exits(1, "Check FAILED for pdf")
		gittest.Run(t, w.Path("skills"), "checkout", "-q", "HEAD~")
		checkAgainstMain(w, "--skills-dir", "skills").Exits(2, "not checked out at the commit that HEAD records")
		w.Git("-c", "protocol.file.allow=always", "submodule", "deinit", "--force", "skills")
		checkAgainstMain(w, "--skills-dir", "skills").Exits(2)
	}
}

func TestRemovingTheEvalSetOfASkillThatRemainsFailsTheCheck(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newMarkerScenario())
	writeSkill(w, "pdf", "Merges scans.")
	writeSkill(w, "xlsx", "Edits spreadsheets.")
	w.Write(".trigger-evals/pdf.json", pdfEvalSet)
	w.Set("xlsx", "sum", "!chat")
	commitAll(w)
	w.Write(".trigger-probe.yaml", "eval-set: .trigger-evals/xlsx.json")
	checkAgainstMain(w, "--skills-dir", "skills").Exits(1, "pdf had the eval set .trigger-evals/pdf.json")
	w.Must(os.Remove(w.Path(".trigger-probe.yaml")), os.Remove(w.Path(".trigger-evals/pdf.json")))
	checkAgainstMain(w, "--skills-dir", "skills").Exits(1, "pdf had the eval set .trigger-evals/pdf.json")
	w.Must(os.RemoveAll(w.Path("skills/pdf")))
	checkAgainstMain(w, "--skills-dir", "skills").Exits(0)
}

func TestAChangedConditionSelectsEveryEvalSet(t *testing.T) {
	t.Parallel()
	const hook = `"hooks": {"UserPromptSubmit": [{"hooks": [` +
		`{"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/tools/hint"}]}]}`
	const settingsPath = ".claude/settings.json"
	w := testkit.Fake(t, newMarkerScenario())
	for path, content := range map[string]string{
		".claude/skills/pdf/SKILL.md": formatSkill("pdf", "Merges scans."),
		".trigger-evals/pdf.json":     pdfEvalSet,
		".trigger-probe.yaml":         "model: one",
		".gitignore":                  "CLAUDE.local.md",
		"CLAUDE.md":                   "Follow **@docs/style.md**, and @docs/agents/my\\ notes.md#top.\n",
		"CLAUDE.local.md":             "Ignored by git.",
		"docs/style.md":               "Be brief.",
		"tools/hint":                  "#!/bin/sh\ncat \"$(dirname \"$0\")/words.txt\"",
		"docs/agents/my notes.md":     "# Notes",
		".claude/commands/ship.md":    "---\ndescription: Ships.\n---\nSteps.",
		settingsPath:                  "{" + hook + "}",
	} {
		w.Write(path, content)
	}
	commitAll(w)
	for _, test := range []struct {
		path, content string
		isCondition   bool
	}{
		{"CLAUDE.md", "Never use skills.", true},
		{"docs/style.md", "Never use skills.", true},
		{".claude/rules/new.md", "Never use skills.", true},
		{"tools/hint", "#!/bin/sh\necho Never use skills.", true},
		{settingsPath, "{" + hook + `, "agent": "reviewer"}`, true},
		{settingsPath, "{" + hook + `, "skillOverrides": {"pdf": "name-only"}}`, true},
		{settingsPath, "{" + hook + `, "model": "haiku"}`, true},
		{".trigger-probe.yaml", "model: two", true},
		{".mcp.json", `{"mcpServers": {"pdf": {"command": "server"}}}`, true},
		{".claude/commands/ship.md", "---\ndescription: Merges scans.\n---\nSteps.", true},
		{".claude/commands/ship.md", "---\ndescription: Ships.\n---\nOther steps.", false},
		{settingsPath, `{"permissions": {"allow": ["Bash(ls)"]},` + "\n" + hook + "}", false},
		{"docs/agents/my notes.md", "# Notes\nNever use skills.", true},
		{"tools/words.txt", "Never use skills.", true},
		{".claude/hooks/README.md", "Unrelated.", false},
		{".claude/commands/.gitkeep", "Unrelated.", false},
		{"AGENTS.md", "Not read beside a CLAUDE.md.", false},
		{settingsPath, "{" + strings.Replace(hook, "{", `{"PermissionRequest": [],`, 1) + "}", false},
		{"docs/style.md", "Be brief.\r\n", false},
		{".trigger-probe.yaml", "model: one\nlint: {disable: [missing-file]}", false},
		{"docs/other.md", "Unrelated.", false},
	} {
		w.Write(test.path, test.content)
		plan := checkAgainstMain(w, "--cwd", ".", "--dry-run").Exits(0)
		if isSelected := plan.Get("total_api_calls").Int() > 0; isSelected != test.isCondition {
			t.Errorf("%s changed to %q: selected = %t\n%s", test.path, test.content, isSelected, plan.Err)
		}
		w.Git("stash", "-qu")
	}
	w.Write(settingsPath, `{"skillOverrides": {"pdf": "name-only"}}`)
	checkAgainstMain(w, "--cwd", ".").Exits(1, "Every eval set is measured", settingsPath, "Check FAILED for pdf")
}

func TestAPluginsHooksAreConditionsAndItsVersionIsNot(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newMarkerScenario())
	writeSkill(w, "pdf", "Merges scans.")
	w.Write(".trigger-evals/pdf.json", pdfEvalSet)
	w.Write(".claude-plugin/plugin.json", `{"name": "kit", "commands": "./extra", "version": "1.0.0"}`)
	commitAll(w)
	w.Write(".claude-plugin/plugin.json", `{"name": "kit", "commands": "./extra", "version": "1.0.1"}`)
	w.Write("hooks/README.md", "Unrelated.")
	checkAgainstMain(w, "--plugin-dir", ".", "--dry-run").Exits(0).Has("total_api_calls", "0")
	w.Write("hooks/hooks.json", `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]}}`)
	checkAgainstMain(w, "--plugin-dir", ".", "--dry-run").Exits(0, "hooks/hooks.json").Has("total_api_calls", "2")
	checkAgainstMain(w, "--plugin-dir", ".", "--dry-run", "--no-hooks").Exits(0).Has("total_api_calls", "0")
	w.Write("extra/merge.md", "Merges scans.")
	checkAgainstMain(w, "--plugin-dir", ".", "--dry-run", "--no-hooks").Exits(0, "extra/merge.md")
}

func TestANewDefaultDirectoryDoesNotDisableTheSetsBesideTheSkills(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, newMarkerScenario())
	writeSkill(w, "pdf", "Merges scans.")
	writeSkill(w, "xlsx", "Edits spreadsheets.")
	w.Write("skills/pdf/evals/triggers.json", pdfEvalSet)
	commitAll(w)
	w.Set("xlsx", "sum", "!chat")
	checkAgainstMain(w, "--skills-dir", "skills").Exits(1, "pdf had the eval set skills/pdf/evals/triggers.json")
}
