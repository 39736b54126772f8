package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"trigger-probe/internal/git/gittest"
)

func openSnapshot(t *testing.T, repo *Repo, ref string) *Snapshot {
	t.Helper()
	id, err := repo.Resolve(ref)
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := repo.Snapshot(id)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := snapshot.Close(); err != nil {
			t.Error(err)
		}
	})
	return snapshot
}

func TestSnapshotReadsTheRecordedCommitOfASubmodule(t *testing.T) {
	dir := gittest.New(t, map[string]string{"README.md": ""})
	gittest.AddSubmodule(t, dir, "skills", map[string]string{"pdf/SKILL.md": "old", "docx/SKILL.md": "same"})
	gittest.Commit(t, filepath.Join(dir, "skills"), map[string]string{"pdf/SKILL.md": "new"})
	gittest.Commit(t, dir, nil)
	t.Chdir(dir)
	repo, err := OpenForRef("skills/pdf")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(repo.Root, "skills", "pdf", "SKILL.md")
	base := openSnapshot(t, repo, "HEAD~")
	if data, _, err := base.Read(path, 100); string(data) != "old" || err != nil {
		t.Errorf("content at the base = %q, error %v", data, err)
	}
	if changed := base.Changed(openSnapshot(t, repo, "HEAD")); len(changed) != 1 || !changed[path] {
		t.Errorf("changed files = %v, expected only %s", changed, path)
	}

	gittest.Run(t, dir, "submodule", "deinit", "--force", "skills")
	if _, err := openSnapshot(t, repo, "HEAD").ReadDir(filepath.Join(repo.Root, "skills")); !errors.Is(err, ErrSubmodule) {
		t.Errorf("error for a submodule that is not checked out = %v", err)
	}
}

func TestFindFilesFollowsTheSymlinksOfTheCommit(t *testing.T) {
	dir := gittest.New(t, map[string]string{"versions/v1/SKILL.md": "one", "skills/README.md": ""})
	for link, target := range map[string]string{"skills/pdf": "../versions/v1", "skills/loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("symlinks are not available:", err)
		}
	}
	gittest.Commit(t, dir, nil)
	repo, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	snapshot := openSnapshot(t, repo, "HEAD")
	linked := filepath.Join(repo.Root, "skills", "pdf", "SKILL.md")
	paths := snapshot.FindFiles(filepath.Join(repo.Root, "skills"), "SKILL.md")
	if !slices.Equal(paths, []string{linked}) {
		t.Errorf("paths = %v, expected only %s", paths, linked)
	}
	if resolved := snapshot.EvalSymlinks(linked); resolved != filepath.Join(repo.Root, "versions", "v1", "SKILL.md") {
		t.Errorf("resolved path = %s", resolved)
	}
}
