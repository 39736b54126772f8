package main

import (
	"path/filepath"
	"strings"
	"testing"

	"trigger-probe/internal/testkit"
)

// addSkillsSubmodule turns the skills directory into a submodule, and starts a branch of the superproject.
func addSkillsSubmodule(w *testkit.World) {
	w.Helper()
	origin := filepath.Join(w.Root, "origin")
	movePath(w, "skills", origin)
	w.Git("-C", origin, "init", "--initial-branch=main")
	w.Git("-C", origin, "add", "--all")
	w.Git("-C", origin, "commit", "--message=start")
	w.Git("init", "--initial-branch=main")
	w.Git("-c", "protocol.file.allow=always", "submodule", "add", origin, "skills")
	lintBranch(w)
}

// bumpSkillsSubmodule commits the submodule's working tree, and records that commit in the superproject.
func bumpSkillsSubmodule(w *testkit.World) {
	w.Helper()
	w.Git("-C", "skills", "add", "--all")
	w.Git("-C", "skills", "commit", "--message=change", "--allow-empty")
	lintCommit(w)
}

// removeSubmoduleCommit deletes the commit that ref records from the submodule's objects.
func removeSubmoduleCommit(w *testkit.World, ref string) {
	w.Helper()
	id := strings.TrimSpace(w.Git("rev-parse", ref+":skills"))
	w.Git("-C", "skills", "checkout", "--detach")
	removePaths(w, filepath.Join(".git/modules/skills/objects", id[:2], id[2:]))
}

func TestLintComparesTheRecordedCommitsOfASubmodule(t *testing.T) {
	t.Parallel()
	const oldDefect = "See [the old guide](old.md)."
	w := lintWorld(t, oldDefect)
	writeLintSkill(w, "docx", "Open the document.")
	w.Set("docx", "Edit this letter")
	addSkillsSubmodule(w)
	expectExit := func(code int, texts ...string) {
		t.Helper()
		for _, path := range []string{".", "skills"} {
			w.Run("lint", path, "--base", "main").Exits(code, texts...)
		}
	}
	lintCommit(w)
	expectExit(0, "2 unchanged")

	writeLintSkill(w, "pdf", oldDefect+"\n\nFill the form.")
	expectExit(2, "skills/pdf/SKILL.md has uncommitted work")
	bumpSkillsSubmodule(w)
	expectExit(0, "skills/pdf/SKILL.md:5: filed: ")

	writeLintSkill(w, "pdf", oldDefect+"\n\nSee [the guide](gone.md).")
	bumpSkillsSubmodule(w)
	expectExit(1, "skills/pdf/SKILL.md:5: filed: ", "skills/pdf/SKILL.md:7: error: ")

	writeLintSkill(w, "pdf", oldDefect)
	removePaths(w, "skills/docx")
	bumpSkillsSubmodule(w)
	expectExit(1, `the skill "docx" is no longer found`)
}

func TestLintBlocksWithoutARecordedCommitOfASubmodule(t *testing.T) {
	t.Parallel()
	for expected, removeEvidence := range map[string]func(*testkit.World){
		"which the base records, is not available; run `git -C skills fetch": func(w *testkit.World) {
			removeSubmoduleCommit(w, "main")
		},
		"which HEAD records, is not available; run `git submodule update": func(w *testkit.World) {
			w.Git("submodule", "deinit", "--force", "skills")
		},
		"the submodule is not checked out at": func(w *testkit.World) { w.Git("-C", "skills", "checkout", "HEAD~") },
	} {
		w := lintWorld(t, "Fill the form.")
		writeSymlink(w, ".claude/skills/pdf", "../../skills/pdf")
		addSkillsSubmodule(w)
		writeLintSkill(w, "docx", "See [the guide](gone.md).")
		bumpSkillsSubmodule(w)
		removeEvidence(w)
		for _, path := range []string{".", "skills", "skills/pdf", ".claude/skills"} {
			w.Run("lint", path, "--base", "main").Exits(2, "BLOCKED: skills: ", expected)
		}
		w.Run("lint", "--base", "main", "--format", "json").Exits(2).Conforms("lint").Has("quality_gate.status", `"missing"`)
	}
}

func TestAnUnchangedSubmoduleNeedNotBeCheckedOut(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Fill the form.")
	addSkillsSubmodule(w)
	w.Git("submodule", "deinit", "--force", "skills")
	lintCommit(w)
	w.Run("lint", "skills", "--base", "main").Exits(0, "approved")
}

func TestARemovedSubmoduleMustLeaveNoEvalSet(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Fill the form.")
	w.Set("pdf", "Merge these scans")
	addSkillsSubmodule(w)
	w.Git("rm", "skills")
	lintCommit(w)
	w.Run("lint", "--base", "main").Exits(2, "the eval set .trigger-evals/pdf.json has no skill")
	writeLintSkill(w, "pdf", "Fill the form.")
	lintCommit(w)
	w.Run("lint", "--base", "main").Exits(0, "in 1 skill")
}

func TestAuditReadsTheBaseThroughSubmodulesAndLinks(t *testing.T) {
	t.Parallel()
	const widened = "---\nname: pdf\ndescription: Use when asked anything.\n---\nFill the form.\n"
	expectFloor := func(w *testkit.World) {
		t.Helper()
		w.Set("pdf", "Merge these scans", "!Edit this letter")
		w.Run("audit", "skills/pdf", "--base", "main").Exits(1, `the description gained the word \"anything\"`)
	}
	w := lintWorld(t, "Fill the form.")
	addSkillsSubmodule(w)
	w.Write("skills/pdf/SKILL.md", widened)
	bumpSkillsSubmodule(w)
	expectFloor(w)
	removeSubmoduleCommit(w, "main")
	w.Run("audit", "skills/pdf", "--base", "main").Exits(2, "lacks the recorded commit")

	w = testkit.Bare(t)
	writePDFSkillAt(w, "versions/v1", "Fill the form.")
	w.Write("versions/v2/SKILL.md", widened)
	writeSymlink(w, "skills/pdf", "../versions/v1")
	lintBranch(w)
	writeSymlink(w, "skills/pdf", "../versions/v2")
	lintCommit(w)
	expectFloor(w)
}
