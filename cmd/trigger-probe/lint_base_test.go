package main

import (
	"os"
	"path/filepath"
	"testing"

	"trigger-probe/internal/testkit"
)

func writeSymlink(w *testkit.World, path, target string) {
	w.Helper()
	w.Must(os.MkdirAll(filepath.Dir(w.Path(path)), 0o700), os.RemoveAll(w.Path(path)), os.Symlink(target, w.Path(path)))
}

func movePath(w *testkit.World, from, to string) {
	w.Helper()
	w.Must(os.MkdirAll(filepath.Dir(w.Path(to)), 0o700), os.Rename(w.Path(from), w.Path(to)))
}

func removePaths(w *testkit.World, paths ...string) {
	w.Helper()
	for _, path := range paths {
		w.Must(os.RemoveAll(w.Path(path)))
	}
}

func writePDFSkillAt(w *testkit.World, directory, body string) {
	w.Write(directory+"/SKILL.md", "---\nname: pdf\ndescription: Use when asked.\n---\n"+body+"\n")
}

const lostPDFSkill = `the skill "pdf" is no longer found`

func TestLintRejectsALostSkill(t *testing.T) {
	t.Parallel()
	for _, destination := range []string{
		"skills/pdf/SKILL.md.bak", "skills/pdf/skill.md", "skills/pdf/README.md", "skills/pdf/v2/SKILL.md",
		"skills/office/pdf/SKILL.md", "skills/docx/pdf/SKILL.md", "skills/archive/pdf/SKILL.md", "attic/pdf/SKILL.md",
		"skills/node_modules/pdf/SKILL.md",
	} {
		for _, remainder := range []string{".trigger-evals/pdf.json", "skills/pdf/evals/triggers.json"} {
			t.Run(destination+" with "+remainder, func(t *testing.T) {
				t.Parallel()
				w := lintWorld(t, "Fill the form.")
				writeLintSkill(w, "docx", "Open the document.")
				w.Write(remainder, "[]")
				lintBranch(w)
				movePath(w, "skills/pdf/SKILL.md", destination)
				lintCommit(w)
				w.Run("lint", "skills", "--base", "main").Exits(1, "skills/pdf/SKILL.md:1: error: "+lostPDFSkill)
			})
		}
	}
}

func TestLintRejectsTheLossOfTheOnlySkill(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Fill the form.")
	w.Set("pdf", "Merge these scans")
	lintBranch(w)
	removePaths(w, "skills")
	lintCommit(w)
	for _, path := range []string{".", "skills", "skills/pdf", "skills/pdf/SKILL.md"} {
		w.Run("lint", path, "--base", "main").Exits(1, lostPDFSkill, "its eval set .trigger-evals/pdf.json remains")
	}
	w.Run("lint", "--base", "main", "--format", "json").Exits(1).Conforms("lint").Has(
		"findings.#.rule", `["lost-skill"]`, `quality_gate.requirements.#(kind=="skill").[name,status]`,
		`["skills/pdf","failed"]`)
	w.Run("lint", "--base", "main", "--format", "github", "--pack", "gauge").Exits(1, "::error file=skills/pdf/SKILL.md")

	removePaths(w, ".trigger-evals")
	lintCommit(w)
	for _, path := range []string{".", "skills", "skills/pdf", "skills/pdf/SKILL.md"} {
		w.Run("lint", path, "--base", "main").Exits(0, "approved")
	}
	w.Run("lint", "skils", "--base", "main").Exits(2, "cannot lint skils: it does not exist")
	w.Run("lint", "--base", "HEAD").Exits(2, "nothing to lint")
}

func TestLintAccountsForEachSkillOfTheBase(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change   func(*testkit.World)
		exitCode int
	}{
		"deleted with its eval set": {func(w *testkit.World) { removePaths(w, ".claude", ".trigger-evals") }, 0},
		"moved to a collection":     {func(w *testkit.World) { movePath(w, ".claude/skills/pdf", "skills/pdf") }, 0},
		"its directory is renamed": {func(w *testkit.World) {
			movePath(w, ".claude/skills/pdf", ".claude/skills/pdf-tools")
		}, 0},
		"moved to a plugin": {func(w *testkit.World) {
			w.Write("kit/.claude-plugin/plugin.json", `{"name": "kit", "skills": ["./extra"]}`)
			movePath(w, ".claude/skills/pdf", "kit/extra/pdf")
		}, 0},
		"renamed with its eval set": {func(w *testkit.World) {
			removePaths(w, ".claude")
			writeLintSkill(w, "scans", "Fill the form.")
			movePath(w, ".trigger-evals/pdf.json", ".trigger-evals/scans.json")
		}, 0},
		"renamed without its eval set": {func(w *testkit.World) {
			removePaths(w, ".claude")
			writeLintSkill(w, "scans", "Fill the form.")
		}, 1},
		"moved out of the skills directory": {func(w *testkit.World) { movePath(w, ".claude/skills", ".claude/skill") }, 1},
		"replaced by a dead link": {func(w *testkit.World) {
			writeSymlink(w, ".claude/skills/pdf", "../gone")
			removePaths(w, ".trigger-evals")
		}, 1},
		"its parent is replaced by a dead link": {func(w *testkit.World) {
			writeSymlink(w, ".claude/skills", "../gone")
			removePaths(w, ".trigger-evals")
		}, 1},
		"ignored by git": {func(w *testkit.World) {
			w.Write(".gitignore", "/.claude/skills/pdf/SKILL.md")
			w.Git("rm", "--cached", ".claude/skills/pdf/SKILL.md")
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testkit.Bare(t)
			writeLintSkill(w, "docx", "Open the document.")
			writePDFSkillAt(w, ".claude/skills/pdf", "Fill the form.")
			w.Write(".claude/skills/pdf/notes.txt", "")
			w.Set("pdf", "Merge these scans")
			lintBranch(w)
			c.change(w)
			lintCommit(w)
			w.Run("lint", "--base", "main", "--format", "json").Exits(c.exitCode).
				Has("findings.#(rule==\"lost-skill\")#|#", map[int]string{0: "0", 1: "1"}[c.exitCode])
		})
	}
}

func TestASkillOfTheSameNameDoesNotReplaceALostOne(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	for _, plugin := range []string{"backend", "frontend"} {
		w.Write(plugin+"/.claude-plugin/plugin.json", `{"name": "`+plugin+`"}`)
		writePDFSkillAt(w, plugin+"/skills/pdf", "Fill the form.")
	}
	w.Set("backend__pdf", "Merge these scans")
	lintBranch(w)
	removePaths(w, "backend")
	movePath(w, "frontend/skills/pdf/SKILL.md", "frontend/skills/pdf/SKILL.md.bak")
	writePDFSkillAt(w, "backend/skills/pdf", "Fill the form.")
	lintCommit(w)
	w.Run("lint", "--base", "main").Exits(1, "frontend/skills/pdf/SKILL.md.bak remains")

	w.Git("reset", "--hard", "main")
	removePaths(w, "backend")
	lintCommit(w)
	w.Run("lint", "--base", "main").Exits(1, "backend__pdf.json remains")
}

func TestLintJudgesTheNewTargetOfALink(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	writePDFSkillAt(w, "versions/v1", "Fill the form.")
	writePDFSkillAt(w, "versions/v2", "Fill each form.")
	writePDFSkillAt(w, "versions/v3", "See [the guide](gone.md).")
	writePDFSkillAt(w, "archive/v0", "See [the guide](gone.md).")
	w.Write("versions/v4/README.md", "")
	writeSymlink(w, "skills/pdf", "../versions/v1")
	lintBranch(w)
	for target, expected := range map[string]struct {
		exitCode int
		output   string
	}{
		"versions/v2": {0, "approved: 0 gating findings in 1 skill"},
		"versions/v3": {1, `the link to "gone.md" leads nowhere`},
		"archive/v0":  {1, `the link to "gone.md" leads nowhere`},
		"versions/v4": {1, lostPDFSkill},
		"versions/v5": {1, lostPDFSkill},
	} {
		writeSymlink(w, "skills/pdf", "../"+target)
		lintCommit(w)
		for _, path := range []string{".", "skills", "skills/pdf"} {
			w.Run("lint", path, "--base", "main").Exits(expected.exitCode, expected.output, "skills/pdf/SKILL.md")
		}
		w.Run("lint", "--base", "main", "--format", "json").Exits(expected.exitCode).Conforms("lint")
	}
}

func TestANewLinkToALintedSkillKeepsItsOldFindingsFiled(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "See [the guide](gone.md).")
	lintBranch(w)
	writeSymlink(w, ".claude/skills", "../skills")
	lintCommit(w)
	w.Run("lint", "--base", "main").Exits(0, "1 unchanged")
	w.Run("lint", ".claude/skills", "--base", "main").Exits(1, "[broken-link]")
}

func TestLintBlocksOnAChangedSkillThatIsNotCheckedOut(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Fill the form.")
	writeLintSkill(w, "docx", "Open the document.")
	lintBranch(w)
	writeLintSkill(w, "pdf", "See [the guide](gone.md).")
	lintCommit(w)
	w.Git("sparse-checkout", "set", "skills/docx")
	w.Run("lint", "--base", "main").Exits(2, "skills/pdf/SKILL.md has changed, but is not checked out")
}
