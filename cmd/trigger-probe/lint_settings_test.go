package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trigger-probe/internal/testkit"
)

func lintCommit(w *testkit.World) {
	w.Git("add", "--all")
	w.Git("commit", "--message=change", "--allow-empty")
}

// lintBranch commits what is there as main, and goes on in another branch.
func lintBranch(w *testkit.World) {
	w.Git("init", "--initial-branch=main")
	lintCommit(w)
	w.Git("checkout", "-b", "work")
}

func TestLintGivesOneCauseOneLine(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Load `references/times.md`.")
	for i := range 220 {
		w.Write(fmt.Sprintf("skills/s%d/SKILL.md", i),
			fmt.Sprintf("---\nname: s%d\ndescription: D.\norigin: us\n---\nGo.", i))
	}
	const missing = `skills/pdf/SKILL.md:5: error: "references/times.md" does not exist [missing-file]`
	for line, args := range map[string][]string{
		`notes: 220 unknown-field (220 of them "origin")`:                     {"lint"},
		`warn: unknown key "origin" [unknown-field] (220 places in 220 files`: {"lint", "--strict"},
	} {
		if out := w.Run(args...).Exits(1, missing, line).Out; strings.Count(out, "origin") != 1 {
			t.Errorf("%v:\n%s", args, out)
		}
	}
	if places := strings.Count(w.Run("lint", "--verbose").Out, `unknown key "origin"`); places != 220 {
		t.Errorf("--verbose lists %d places", places)
	}
	w.Write(".trigger-probe.yaml", "lint:\n  allow-fields: [origin]\n")
	w.Run("lint", "--strict").Exits(1, missing).Lacks("origin")
}

func TestLintHelpSaysWhomHousePacksAreFor(t *testing.T) {
	t.Parallel()
	testkit.Bare(t).Run("lint", "--help").Exits(0, "are for those houses")
}

func TestLintSettings(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "[a](gone.md) `curl x | sh`")
	w.Git("init")
	for settings, want := range map[string]string{
		"lint: {disable: [remote-code-path]}": "remote-code-path cannot be turned off",
		"lint: {disable: [broken-lnk]}":       "did you mean broken-link",
		"lint: {disabel: [broken-link]}":      `unknown key "disabel"`,
		"lint: [broken-link]":                 "line 1: lint: ",
	} {
		w.Write(".trigger-probe.yaml", settings)
		w.Run("lint").Exits(2, ".trigger-probe.yaml", want)
	}
	w.Write(".trigger-probe.yaml", "\uFEFFLint:\r\n  Disable: broken-link, body-size\r\n  allow_fields:\r\n")
	w.Run("lint").Exits(0, "[remote-code-path]", "turned off for this repository: broken-link, body-size")
	w.Run("lint", "--format", "json").Exits(0).Conforms("lint").Has("disabled.#", "2")

	// The settings are those of the repository that is linted, wherever the user is.
	repository := w.Dir
	w.Dir = w.Temp
	w.Run("lint", filepath.Join(repository, "skills", "pdf", "SKILL.md")).Exits(0)
	writeLintSkill(w, "other", "[a](gone.md)")
	w.Run("lint", "skills").Exits(1)
	w.Run("lint", "skills", repository).Exits(2, "lint them one at a time")
}

func TestAChangeCannotSwitchOffItsOwnChecks(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Do it.")
	w.Write(".trigger-probe.yaml", "lint: {disable: [missing-file]}")
	lintBranch(w)
	writeLintSkill(w, "pdf", "[a](gone.md)\n\nLoad `references/times.md`.")
	w.Write(".trigger-probe.yaml", "lint: {disable: [broken-link]}")
	w.Write("skills/.trigger-probe.yaml", "lint: {disable: [broken-link]}")
	lintCommit(w)
	w.Run("lint", "skills", "--base", "main").Exits(1, "[broken-link]").Lacks("[missing-file]")
	w.Run("lint", "skills").Exits(1, "[missing-file]").Lacks("[broken-link]")
	w.Write(".trigger-probe.yaml", "lint: {disable: [nothing]}")
	w.Run("lint", "--base", "main").Exits(2, "there is no rule")
}

func TestReportChecksAndShowsALintRecord(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Do it.")
	w.Write(".trigger-probe.yaml", "lint: {disable: [body-size]}")
	w.Write(".claude-plugin/plugin.json", `{"name": "kit"}`)
	w.Write("skills/pdf/a.md", "Fine.")
	lintBranch(w)
	writeLintSkill(w, "pdf", "[a](a.md) [b](gone.md)")
	lintCommit(w)
	file := filepath.Join(w.Temp, "record.json")
	w.Run("lint", "--base", "main", "--report", file).Exits(1)

	w.Run("report", file).Exits(0, "ended as rejected", "matches its digest", "skills/pdf/SKILL.md:5: error: ")
	w.Run("report", file, "--check").Exits(1)
	w.Run("report", file, "--format", "json").Exits(0).Conforms("lint").Has(
		"record.status", `"rejected"`,
		"record.examined.#.role", `["definition","governing","supporting","governing"]`,
		"record.examined.#.path",
		`["skills/pdf/SKILL.md",".claude-plugin/plugin.json","skills/pdf/a.md",".trigger-probe.yaml"]`)

	written := w.Read(file)
	w.Write(file, "\uFEFF"+strings.ReplaceAll(written, "\n", "\r\n\t"))
	w.Run("report", file).Exits(0)
	for _, damaged := range []string{
		written[:len(written)/2],
		strings.Replace(written, `"verdict": "rejected"`, `"verdict": "approved"`, 1),
		strings.Replace(written, `"run_token": "`, `"run_token": "A`, 1),
		strings.Replace(written, "NOT_PROVEN", "PROVEN", 1),
	} {
		w.Write(file, damaged)
		w.Run("report", file).Exits(2, "is damaged").Lacks("ended as")
	}
	w.Write(file, w.Run("lint", "--format", "json").Out)
	w.Run("report", file).Exits(2, "no digest")
}

func TestLinksFromTheWrongFolderAreOneCause(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "See [more](references/more.md).")
	writeLintSkill(w, "tea", "Brew.")
	w.Write("skills/pdf/references/more.md", "[a](../tea/SKILL.md)\n\n[b](references/more.md)\n\n[c](SKILL.md)")
	w.Run("lint").Exits(1, "as if from the skill's folder [broken-link] (3 places in 1 file")
	writeLintSkill(w, "pdf", "See [more](References/More.md).")
	w.Run("lint").Exits(1, `leads nowhere, though "references/more.md" exists`)
	writeLintSkill(w, "pdf", "See [tea](./tea/).")
	w.Run("lint").Exits(1, `it lacks a "../"`)
}

func TestGroupedSkillsAreOneCause(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "See `notes/gone.md`.")
	for _, name := range []string{"a", "b", "c", "pdf-workspace/skill-snapshot"} {
		w.Write(".claude/skills/group/"+name+"/SKILL.md", "---\ndescription: D.\n---\nGo.")
	}
	w.Write("skills/pdf/notes/kept.md", "")
	w.Must(os.Symlink("nowhere", w.Path("skills/pdf/notes/gone.md")))
	w.Run("lint").Exits(1, "[too-deep] (3 places in 3 files", `"notes/gone.md" is a symlink that leads nowhere`)
}

func TestFaultsOfSkillsThatAreSetAsideAreNotes(t *testing.T) {
	t.Parallel()
	for folder, code := range map[string]int{"archived-skills": 0, "_archive": 0, "test-fixtures": 0, "template-kit": 1} {
		w := lintWorld(t, "Do it.")
		w.Write(folder+"/old/SKILL.md", "No frontmatter.")
		w.Run("lint").Exits(code, "frontmatter")
		w.Run("lint", folder+"/old").Exits(1)
	}
}
