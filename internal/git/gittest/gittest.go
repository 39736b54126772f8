// Package gittest makes throwaway git repositories for tests.
package gittest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// New returns a repository whose branch main holds the files in one commit.
func New(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	Run(t, dir, "init", "--initial-branch=main")
	Commit(t, dir, files)
	return dir
}

// Commit writes the files and commits every change in the working tree.
func Commit(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	Write(t, dir, files)
	Run(t, dir, "add", "--all")
	Run(t, dir, "commit", "--allow-empty", "--message=change")
}

// AddSubmodule commits a new submodule with the given files at path, which is relative to the repository in dir.
func AddSubmodule(t testing.TB, dir, path string, files map[string]string) {
	t.Helper()
	Run(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", New(t, files), path)
	Commit(t, dir, nil)
}

// Write writes files, named with slashes, under dir.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(content), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
}

// Run runs git in dir, free of the user's configuration and environment.
func Run(t testing.TB, dir string, args ...string) {
	t.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}
	cmd := exec.CommandContext(t.Context(), "git", append(identity, args...)...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}
