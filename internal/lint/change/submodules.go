package change

import (
	"cmp"
	"fmt"
	"slices"

	"trigger-probe/internal/git"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
	"trigger-probe/routing"
)

// checkSubmodules requires both recorded commits of each changed submodule that the roots reach. It fails if one is
// missing, since every file of the other would then appear to be added or deleted.
func (r *review) checkSubmodules() error {
	var paths []string
	for _, root := range r.roots {
		paths = slices.Concat(paths, r.base.FindSubmodules(root), r.head.FindSubmodules(root))
	}
	slices.Sort(paths)
	var firstErr error
	for _, path := range slices.Compact(paths) {
		requirement := r.gate.Require(routing.FileRequirement, r.formatPath(path))
		cause := r.explainMissingEvidence(path)
		if cause == "" {
			requirement.Record(routing.EvidenceMet, "")
			continue
		}
		requirement.Record(routing.EvidenceMissing, cause)
		firstErr = cmp.Or(firstErr, refuse("read the submodule", "%s: %s", requirement.Name, cause))
	}
	return firstErr
}

// explainMissingEvidence says why the submodule at path cannot be compared, or returns "".
func (r *review) explainMissingEvidence(path string) string {
	if !r.head.IsSubmodule(path) {
		return r.explainRemovedSubmodule(path)
	}
	const updateAdvice = "run `git submodule update --init --recursive`"
	hasChanged := r.base.ID(path) != r.head.ID(path)
	hasTargets := slices.ContainsFunc(r.targets, func(t lint.Target) bool { return skill.Within(path, t.Dir) })
	switch {
	case !hasChanged && !hasTargets:
		return ""
	case !isAvailable(r.head, path):
		return fmt.Sprintf("the submodule's commit %s, which HEAD records, is not available; %s",
			r.head.ID(path), updateAdvice)
	case r.base.IsSubmodule(path) && !isAvailable(r.base, path):
		return fmt.Sprintf("the submodule's commit %s, which the base records, is not available; "+
			"run `git -C %s fetch origin %[1]s`", r.base.ID(path), r.formatPath(path))
	}
	// The units are found on disk, so they must be those of the recorded commit.
	if checkedOut, _ := (&git.Repo{Root: path}).Resolve("HEAD"); checkedOut != r.head.ID(path) {
		return fmt.Sprintf("the submodule is not checked out at %s, which HEAD records; commit it, or %s",
			r.head.ID(path), updateAdvice)
	}
	return ""
}

// explainRemovedSubmodule handles a submodule whose commit went with it, so that its skills cannot be listed.
// None of them was lost if every eval set still has a skill.
func (r *review) explainRemovedSubmodule(path string) string {
	if isAvailable(r.base, path) {
		return ""
	}
	skills := r.describeHeadSkills()
	for _, evalSet := range r.findEvalSets(path) {
		if !slices.ContainsFunc(skills, func(s committedSkill) bool { return s.owns(evalSet) }) {
			return fmt.Sprintf("the submodule was removed, so its skills cannot be listed, and the eval set %s has no "+
				"skill; delete the eval set, or restore its skill", r.formatPath(evalSet))
		}
	}
	return ""
}

func isAvailable(snapshot *git.Snapshot, submodule string) bool {
	_, err := snapshot.ReadDir(submodule)
	return err == nil
}
