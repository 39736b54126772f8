package change

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"trigger-probe/internal/git"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
)

// openRepository finds the repository whose commits are compared: the one that holds the first path, or else its first
// unit. A symlink belongs to the repository that holds the link.
func openRepository(targets lint.Targets) (*git.Repo, error) {
	start, err := filepath.Abs(targets.Paths[0])
	if err != nil {
		return nil, err
	}
	if info, err := os.Lstat(start); err == nil && info.Mode()&fs.ModeSymlink != 0 && !isRepositoryRoot(start) {
		start = filepath.Dir(start)
	}
	start = FindExistingDirectory(start)
	if resolved, _ := skill.Resolve(start); git.TopOf(resolved) == "" && len(targets.Units) > 0 {
		start = targets.Units[0].Dir
	}
	return git.OpenForRef(start)
}

func isRepositoryRoot(path string) bool { return git.TopOf(path) == path }

// FindExistingDirectory returns path if it is a directory, and otherwise its nearest ancestor that is one.
func FindExistingDirectory(path string) string {
	for path != filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			break
		}
		path = filepath.Dir(path)
	}
	return path
}

// open finds the repository and the commits, and returns the merge base.
func (r *review) open(targets lint.Targets, ref string) (mergeBase string, err error) {
	r.repo, err = openRepository(targets)
	if err != nil {
		return "", err
	}
	if err := r.locateTargets(); err != nil {
		return "", err
	}
	if err := r.locateRoots(targets.Paths); err != nil {
		return "", err
	}
	baseID, err := r.repo.Resolve(ref)
	if err != nil {
		return "", err
	}
	r.headID, err = r.repo.Resolve("HEAD")
	if err != nil {
		return "", err
	}
	r.scope = baseID + ".." + r.headID
	if err := r.stillCommitted(); err != nil {
		return "", err
	}
	return r.repo.MergeBase(ref)
}

// locateTargets gives each target its path from the root of the repository.
func (r *review) locateTargets() error {
	r.logicalPaths = map[string]string{}
	for i := range r.targets {
		t := &r.targets[i]
		if _, err := r.repo.Rel(t.Path()); err != nil {
			return r.refuseOutside(t.Show(t.Path()))
		}
		logicalPath, err := r.repo.LogicalPath(filepath.Join(t.Shown, t.Name))
		if err != nil {
			return err
		}
		r.logicalPaths[t.Path()] = logicalPath
		if t.Root != r.repo.Root {
			t.Superproject = r.repo.Root
		}
		t.Shown = t.RepoPath(t.Dir)
	}
	return nil
}

func (r *review) locateRoots(paths []string) error {
	for _, path := range paths {
		root, err := r.repo.LogicalPath(path)
		if resolved, _ := skill.Resolve(path); resolved != "" && skill.Within(resolved, r.repo.Root) {
			root = r.repo.Root
		} else if err != nil {
			return r.refuseOutside(path)
		}
		if filepath.Base(root) == skill.FileName {
			root = filepath.Dir(root)
		}
		r.roots = append(r.roots, root)
	}
	return nil
}

func (r *review) refuseOutside(path string) error {
	return refuse(checkTarget, "%s leads outside the repository %s", path, r.repo.Root)
}

func (r *review) stillCommitted() error {
	head, err := r.repo.Resolve("HEAD")
	if err != nil {
		return err
	}
	if head != r.headID {
		return refuse("git rev-parse", "HEAD moved to %s during the run", head)
	}
	paths, err := r.repo.Uncommitted()
	if err != nil {
		return err
	}
	extents := map[string]bool{}
	for _, t := range r.targets {
		extents[extent(t)] = extents[extent(t)] || t.Kind != lint.Collection
	}
	for _, path := range paths {
		// A unit that was deleted and not yet committed is no target any more.
		dirty := isDefinition(path) && r.isUnderRoot(path)
		for above := range addAncestors([]string{path}) {
			dirty = dirty || extents[above]
		}
		if dirty {
			return refuse("git status", "%s has uncommitted work; commit it, or lint without --base", r.formatPath(path))
		}
	}
	return nil
}

// isDefinition reports whether path is named like the file of a skill or a subagent.
func isDefinition(path string) bool {
	return filepath.Base(path) == skill.FileName || lint.IsMarkdown(path) && skill.InAgentsFolder(path)
}

// isUnderRoot reports whether a path without symlinks is in one of the linted paths.
func (r *review) isUnderRoot(path string) bool {
	return slices.ContainsFunc(r.roots, func(root string) bool {
		resolved, err := skill.Resolve(root)
		return skill.Within(root, path) || err == nil && skill.Within(resolved, path)
	})
}
