package change

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"trigger-probe/internal/git"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
)

// findSkills maps each path by which a commit reaches a SKILL.md under the roots to the file that it resolves to.
// It omits fixtures, templates, archived skills and installed packages.
func (r *review) findSkills(snapshot *git.Snapshot) map[string]string {
	skills := map[string]string{}
	if !r.options.ChecksKind(lint.Skill) {
		return skills
	}
	for _, root := range r.roots {
		for _, path := range snapshot.FindFiles(root, skill.FileName) {
			resolved := snapshot.EvalSymlinks(path)
			if snapshot.ID(resolved) != "" && !skill.SetAside(root, path) && !isInstalledPackage(root, path) {
				skills[path] = resolved
			}
		}
	}
	return skills
}

func isInstalledPackage(root, path string) bool {
	for ; path != root; path = filepath.Dir(path) {
		if filepath.Base(path) == "node_modules" {
			return true
		}
	}
	return false
}

// resolveTargetPath returns the Target.Path of the unit that a logical path leads to at HEAD.
func (r *review) resolveTargetPath(path string) string {
	return filepath.Join(r.head.EvalSymlinks(filepath.Dir(path)), filepath.Base(path))
}

// isTarget reports whether a logical path leads to one of the targets at HEAD.
func (r *review) isTarget(path string) bool { return r.logicalPaths[r.resolveTargetPath(path)] != "" }

// markRelinkedTargets finds the units that a changed symlink puts in place of another version, or first brings under
// the roots. Their files may be unchanged, but all of their content is new to the users of that symlink.
func (r *review) markRelinkedTargets() {
	reachedAtBase := map[string]bool{}
	for _, resolved := range r.baseSkills {
		reachedAtBase[resolved] = true
	}
	paths := slices.Sorted(maps.Keys(r.headSkills))
	for _, t := range r.targets {
		if t.Kind == lint.Subagent {
			paths = append(paths, r.logicalPaths[t.Path()])
		}
	}
	r.relinked = map[string]string{}
	for _, path := range paths {
		before := r.base.EvalSymlinks(path)
		after := r.head.EvalSymlinks(path)
		isAlias := r.base.ID(before) == "" && reachedAtBase[after]
		if before != after && !isAlias {
			r.relinked[r.resolveTargetPath(path)] = path
		}
	}
	for i := range r.targets {
		t := &r.targets[i]
		if link, found := r.relinked[t.Path()]; found {
			t.Folder = filepath.Base(filepath.Dir(link))
			t.SetAside = t.SetAside && filepath.Dir(link) == t.Dir // a version in an archive is in use once it is linked
		}
	}
}

// checkTargets fails if the units that were found on disk do not represent the change.
func (r *review) checkTargets() error {
	for _, t := range r.targets {
		if t.Superproject != "" && !r.head.IsSubmodule(t.Root) {
			return r.refuseOutside(t.RepoPath(t.Path()))
		}
		if t.Named && !r.isEdited(t) {
			return refuse(checkTarget, "%s is unchanged, so there is nothing to judge", t.RepoPath(t.Path()))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.headSkills)) {
		resolved := r.headSkills[path]
		if r.isTarget(path) || !r.changed[filepath.Dir(resolved)] && r.baseSkills[path] == resolved {
			continue
		}
		if onDisk, _ := skill.Resolve(path); onDisk != resolved {
			return refuse(checkTarget, "%s has changed, but is not checked out as HEAD has it", r.formatPath(path))
		}
	}
	return nil
}

// checkRoots fails for a path that is absent from both commits, or if the paths hold no unit in either.
func (r *review) checkRoots(givenPaths []string) error {
	hasUnits := len(r.targets) > 0 || len(r.baseSkills) > 0 || r.deletesDefinition()
	for _, root := range r.roots {
		isUnavailable := func(submodule string) bool { return !isAvailable(r.base, submodule) }
		if slices.ContainsFunc(r.base.FindSubmodules(root), isUnavailable) {
			hasUnits = true // checkSubmodules has accepted it as unchanged or removed
			continue
		}
		_, baseErr := r.base.ReadDir(r.base.EvalSymlinks(root))
		if _, diskErr := os.Stat(root); diskErr != nil && baseErr != nil {
			return refuse(checkTarget, "cannot lint %s: it does not exist", r.formatPath(root))
		}
	}
	if !hasUnits {
		return refuse(checkTarget, "%v", lint.NewNoUnitsError(givenPaths, r.options))
	}
	return nil
}

// deletesDefinition reports whether the change deletes the file of a skill or subagent under the roots.
func (r *review) deletesDefinition() bool {
	for path := range r.changed {
		// Without its siblings on disk, a deleted directory can be recognised only by its name.
		isInAgentsDirectory := lint.IsMarkdown(path) && filepath.Base(filepath.Dir(path)) == "agents"
		if r.head.ID(path) == "" && (isDefinition(path) || isInAgentsDirectory) && r.isUnderRoot(path) {
			return true
		}
	}
	return false
}
