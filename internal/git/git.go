// Package git asks the git command about a repository. It changes nothing in one that it did not create.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is a working tree.
type Repo struct {
	// Root is its top folder, absolute and free of symlinks.
	Root string
}

// Error is a git command that failed.
type Error struct {
	Operation string
	ExitCode  int // -1 if git did not start
	Stderr    string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: %s", e.Operation, e.Stderr)
}

// TopOf finds the top of the repository that holds an absolute path, or returns "". It starts no process.
func TopOf(dir string) string {
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// Open finds the repository that holds dir.
func Open(dir string) (*Repo, error) {
	out, err := (&Repo{Root: dir}).run("rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("find the git repository of %s: %w", dir, err)
	}
	root, err := filepath.EvalSymlinks(strings.TrimSuffix(string(out), "\n"))
	if err != nil {
		return nil, err
	}
	return &Repo{Root: root}, nil
}

// OpenForRef finds the repository in which a ref that the user typed names a commit: that of the current directory if
// dir is in one of its submodules, and otherwise the one that holds dir.
func OpenForRef(dir string) (*Repo, error) {
	repo, err := Open(dir)
	if err != nil {
		return nil, err
	}
	workingDirectory, _ := filepath.Abs(".")
	current := TopOf(resolveExisting(workingDirectory))
	for enclosing := repo; enclosing.Root != current; {
		out, err := enclosing.run("rev-parse", "--show-superproject-working-tree")
		if err != nil || len(out) == 0 {
			return repo, err
		}
		enclosing = &Repo{Root: resolveExisting(strings.TrimSuffix(string(out), "\n"))}
	}
	return &Repo{Root: current}, nil
}

// Resolve returns the full id of the commit that ref names. Only here does a
// caller's text reach git as a revision, and never as an option.
func (r *Repo) Resolve(ref string) (string, error) {
	out, err := r.run("rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%q names no commit in %s: %w", ref, r.Root, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// MergeBase returns the full id of the commit at which HEAD left ref.
func (r *Repo) MergeBase(ref string) (string, error) {
	id, err := r.Resolve(ref)
	if err != nil {
		return "", err
	}
	out, err := r.run("merge-base", id, "HEAD")
	if err != nil {
		return "", fmt.Errorf("%q and HEAD share no commit (a shallow clone needs more history): %w", ref, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Show returns the file that a path of the working tree led to in a commit, through that commit's symlinks and
// submodules. It fails with ErrSubmodule if the commit of the submodule that held the file is not available.
func (r *Repo) Show(commit, path string) (data []byte, exists bool, err error) {
	id, err := r.Resolve(commit)
	if err != nil {
		return nil, false, err
	}
	path, err = r.LogicalPath(path)
	if err != nil {
		return nil, false, err
	}
	snapshot, err := r.Snapshot(id)
	if err != nil {
		return nil, false, err
	}
	defer func() { err = errors.Join(err, snapshot.Close()) }()
	resolved := snapshot.EvalSymlinks(path)
	if snapshot.findUnavailableSubmodule(resolved) != "" {
		return nil, false, fmt.Errorf("read %s at %s: %w", path, id, ErrSubmodule)
	}
	data, _, err = snapshot.Read(resolved, math.MaxInt32)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return data, err == nil, err
}

// LogicalPath makes a path absolute, and resolves only the symlinks that lead into the repository. Those inside it
// stay in the path, since each commit may point them elsewhere. The path need not exist.
func (r *Repo) LogicalPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if parent := filepath.Dir(abs); parent != abs {
		if logicalParent, err := r.LogicalPath(parent); err == nil {
			return filepath.Join(logicalParent, filepath.Base(abs)), nil
		}
	}
	relative, err := r.Rel(abs)
	if err != nil {
		return "", err
	}
	return filepath.Join(r.Root, relative), nil
}

// Rel turns a path into the repository's own, with slashes. It follows the
// symlinks in the part of the path that exists, and fails if they lead outside.
func (r *Repo) Rel(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(r.Root, resolveExisting(abs))
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the repository %s", path, r.Root)
	}
	return filepath.ToSlash(rel), nil
}

func resolveExisting(abs string) string {
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		return resolved
	}
	if parent := filepath.Dir(abs); parent != abs {
		return filepath.Join(resolveExisting(parent), filepath.Base(abs))
	}
	return abs
}

func (r *Repo) command(args ...string) *exec.Cmd {
	global := []string{"-C", r.Root, "--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=false"}
	cmd := exec.Command("git", append(global, args...)...)
	// A git hook exports the first three for its own repository and folder; the
	// last would override the options of a diff.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_DIFF_OPTS"}, name)
	})
	return cmd
}

func (r *Repo) run(args ...string) ([]byte, error) {
	out, err := r.command(args...).Output()
	if err == nil {
		return out, nil
	}
	failure := &Error{Operation: "git " + args[0], ExitCode: -1, Stderr: err.Error()}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failure.ExitCode = exit.ExitCode()
		if stderr := bytes.TrimSpace(exit.Stderr); len(stderr) > 0 {
			failure.Stderr = string(stderr)
		}
	}
	return nil, failure
}
