package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trigger-probe/internal/testkit"
)

func TestReportNamesTheFilesThatNoLongerMatchARecord(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "See [the guide](guide.md) and [the list](list.md).")
	w.Write("skills/pdf/guide.md", "Fill the form.")
	w.Write("skills/pdf/list.md", "One form.")
	w.Write(".trigger-probe.yaml", "lint: {disable: [body-size]}")
	w.Git("init")
	record := filepath.Join(w.Temp, "record.json")
	w.Run("lint", "--report", record).Exits(0)
	w.Run("report", record, "--check").Exits(0, "4 of 4 examined files").Lacks("no longer matches")
	w.Run("report", record, "--format", "json").Exits(0).Conforms("lint").Has(
		`record.examined.#(path=="skills/pdf/guide.md").sha256`, fmt.Sprintf(`"%x"`, sha256.Sum256([]byte("Fill the form."))))

	original := w.Dir
	w.Dir = filepath.Join(w.Root, "copy")
	w.Must(os.CopyFS(w.Dir, os.DirFS(original)))
	w.Write("skills/pdf/guide.md", "Sign the form.")
	w.Write(".trigger-probe.yaml", "")
	removePaths(w, "skills/pdf/list.md")
	mismatches := []string{
		"skills/pdf/guide.md no longer matches the record: its content has changed",
		"skills/pdf/list.md no longer matches the record: it does not exist",
		".trigger-probe.yaml no longer matches",
	}
	w.Run("report", record).Exits(0, mismatches...).Lacks("SKILL.md no longer")
	w.Run("report", record, "--format", "json").Exits(0, mismatches...).Conforms("lint")
	w.Run("report", record, "--check").Exits(2, "files that have changed since")

	w.Dir = w.Home
	w.Run("report", record, "--check").Exits(0, "Unchanged in "+original+": 4 of 4")
}

func TestARecordOfAChangeMatchesItsCheckout(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Fill the form.")
	w.Write(".trigger-probe.yaml", "lint: {disable: [body-size]}")
	lintBranch(w)
	writeLintSkill(w, "pdf", "Fill each form.")
	removePaths(w, ".trigger-probe.yaml")
	lintCommit(w)
	record := filepath.Join(w.Temp, "record.json")
	w.Run("lint", "--base", "main", "--report", record).Exits(0)
	w.Write("skills/pdf/SKILL.md", strings.ReplaceAll(w.Read("skills/pdf/SKILL.md"), "\n", "\r\n"))
	w.Run("report", record, "--check").Exits(0, "1 of 1 examined file")
	writeLintSkill(w, "pdf", "Sign each form.")
	w.Run("report", record, "--check").Exits(2, "skills/pdf/SKILL.md no longer matches")
}

func TestReportVerifiesARecordWithoutFileDigests(t *testing.T) {
	t.Parallel()
	record, err := filepath.Abs("../../testdata/lint-records/without-file-digests.json")
	w := testkit.Bare(t)
	w.Must(err)
	w.Run("report", record).Exits(0, "ended as rejected", "matches its digest", "no digest for them: 3 files")
	w.Run("report", record, "--check", "--format", "json").Exits(1).Conforms("lint")
}
