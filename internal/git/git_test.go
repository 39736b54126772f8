package git

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"trigger-probe/internal/git/gittest"
)

func TestShowAtTheMergeBase(t *testing.T) {
	dir := gittest.New(t, map[string]string{"a b/[a].md": "old"})
	gittest.Run(t, dir, "checkout", "-b", "work")
	gittest.Commit(t, dir, map[string]string{"a b/[a].md": "new", "added.md": "x"})
	repo, err := Open(filepath.Join(dir, "a b"))
	if err != nil {
		t.Fatal(err)
	}
	base, err := repo.MergeBase("main")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a b/[a].md": "old", "added.md": "", "a b": "", "gone/x.md": ""} {
		data, exists, err := repo.Show(base, filepath.Join(dir, name))
		if err != nil || string(data) != want || exists != (want != "") {
			t.Errorf("%s: got %q, %v, %v", name, data, exists, err)
		}
	}
	if _, _, err := repo.Show(base, t.TempDir()); err == nil {
		t.Error("a path outside the repository gave no error")
	}
}

func TestARefIsNeverAnOption(t *testing.T) {
	repo, err := Open(gittest.New(t, map[string]string{"a": "a"}))
	if err != nil {
		t.Fatal(err)
	}
	out := filepath.Join(t.TempDir(), "out")
	for _, ref := range []string{"--output=" + out, "--all", "-h", "", "no-such-branch"} {
		_, err := repo.MergeBase(ref)
		if failure, ok := errors.AsType[*Error](err); !ok || failure.ExitCode != 128 {
			t.Errorf("%q: got %v", ref, err)
		}
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("git wrote a file")
	}
}
