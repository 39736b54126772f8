package change

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"trigger-probe/evalset"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/spec"
	"trigger-probe/internal/skill"
	"trigger-probe/routing"
)

// requireSkill returns the requirement that the base's skill at path is accounted for at HEAD.
func (r *review) requireSkill(path string) *routing.Requirement {
	return r.gate.Require(routing.SkillRequirement, r.formatPath(filepath.Dir(path)))
}

// addLostSkills records the evidence for each skill of the base, and adds a finding to the results for each that is
// neither still there, nor moved to a valid location, nor deleted completely.
func (r *review) addLostSkills(results []*lint.Result) []*lint.Result {
	getHeadSkills := sync.OnceValue(r.describeHeadSkills)
	for _, path := range slices.Sorted(maps.Keys(r.baseSkills)) {
		var cause string
		if r.head.ID(r.head.EvalSymlinks(path)) == "" {
			cause = r.explainLoss(r.describeSkill(r.base, path), getHeadSkills())
		}
		if cause == "" {
			r.requireSkill(path).Record(routing.EvidenceMet, "")
			continue
		}
		r.requireSkill(path).Record(routing.EvidenceFailed, cause)
		results = r.addLostSkillFinding(results, path, cause)
	}
	return results
}

// describeHeadSkills returns the skills of HEAD that this run lints.
func (r *review) describeHeadSkills() []committedSkill {
	var skills []committedSkill
	for _, path := range slices.Sorted(maps.Keys(r.headSkills)) {
		if r.isTarget(path) {
			skills = append(skills, r.describeSkill(r.head, path))
		}
	}
	return skills
}

// explainLoss says what remains of a skill whose SKILL.md is no longer at its path, or returns "" if the skill was
// moved or deleted with all that belongs to it.
func (r *review) explainLoss(lost committedSkill, headSkills []committedSkill) string {
	summary := fmt.Sprintf("the skill %q is no longer found", lost.name)
	if link := r.findRemainingSymlink(lost.directory()); link != "" {
		return fmt.Sprintf("%s: %s does not lead to its %s", summary, r.formatPath(link), skill.FileName)
	}
	var valid []committedSkill
	isMoved := false
	for _, candidate := range headSkills {
		if r.baseSkills[candidate.path] != "" {
			valid = append(valid, candidate)
			continue
		}
		cause := lost.explainInvalidMove(candidate, slices.Contains(r.options.Disabled, spec.TooDeepRuleID))
		if cause == "" {
			valid = append(valid, candidate)
			isMoved = isMoved || lost.sharesName(candidate)
		} else if lost.sharesName(candidate) {
			summary += fmt.Sprintf(" (%s is %s)", r.formatPath(candidate.path), cause)
		}
	}
	for _, evalSet := range r.findEvalSets(lost.directory()) {
		if lost.owns(evalSet) && !slices.ContainsFunc(valid, func(s committedSkill) bool { return s.owns(evalSet) }) {
			return fmt.Sprintf("%s, but its eval set %s remains", summary, r.formatPath(evalSet))
		}
	}
	if file := r.findRemainingFile(lost.directory(), valid); file != "" && !isMoved {
		return fmt.Sprintf("%s, but %s remains", summary, r.formatPath(file))
	}
	return ""
}

// findRemainingSymlink returns what HEAD has in place of a skill's directory: a symlink to a directory without the
// skill, or a dead symlink or a file at the directory or above it. It returns "" if there is none.
func (r *review) findRemainingSymlink(directory string) string {
	for path := directory; path != r.repo.Root; path = filepath.Dir(path) {
		entryPath := r.resolveTargetPath(path)
		if r.head.ID(entryPath) == "" {
			continue
		}
		resolved := r.head.EvalSymlinks(path)
		if _, err := r.head.ReadDir(resolved); err != nil || path == directory && resolved != entryPath {
			return path
		}
		break
	}
	return ""
}

// findRemainingFile returns a file of HEAD below directory that belongs to none of the skills, or "".
func (r *review) findRemainingFile(directory string, skills []committedSkill) string {
	entries, _ := r.head.ReadDir(r.head.EvalSymlinks(directory)) // a deleted directory has none
	for _, entry := range entries {
		path := filepath.Join(directory, entry.Name())
		if slices.ContainsFunc(skills, func(s committedSkill) bool { return s.directory() == path }) {
			continue
		}
		if !entry.IsDir() {
			return path
		}
		if file := r.findRemainingFile(path, skills); file != "" {
			return file
		}
	}
	return ""
}

// findEvalSets returns the entries that HEAD has in the default eval-set directory, looked up from the current
// directory and from each ancestor of directory.
func (r *review) findEvalSets(directory string) []string {
	name := string(evalset.DefaultDirectory())
	var candidates []string
	if path, err := r.repo.LogicalPath(name); err == nil {
		candidates = append(candidates, path)
	}
	for ; directory != r.repo.Root; directory = filepath.Dir(directory) {
		candidates = append(candidates, filepath.Join(filepath.Dir(directory), name))
	}
	var paths []string
	for _, candidate := range candidates {
		entries, _ := r.head.ReadDir(r.head.EvalSymlinks(candidate)) // most candidates do not exist
		for _, entry := range entries {
			paths = append(paths, filepath.Join(candidate, entry.Name()))
		}
	}
	return paths
}

// addLostSkillFinding adds the finding to the unit at path, which has a result already if its file is misnamed.
func (r *review) addLostSkillFinding(results []*lint.Result, path, cause string) []*lint.Result {
	directory := filepath.Dir(path)
	target := lint.Target{
		Kind: lint.Skill, Dir: directory, Name: skill.FileName, Root: r.repo.Root, Shown: r.formatPath(directory),
	}
	index := slices.IndexFunc(results, func(result *lint.Result) bool { return result.Unit == target.ID() })
	if index < 0 {
		index = len(results)
		results = append(results, lint.NewResult(target))
	}
	result := results[index]
	rule := spec.LostSkillRule()
	location := lint.Location{
		Path: result.Path, RepoPath: result.RepoPath, Line: 1, Observed: cause, Severity: rule.Severity,
		Touched: newlyBroken, Hit: lint.Hit{File: path, Observed: cause},
	}
	result.Unchanged = false
	result.Findings = append(result.Findings, lint.Finding{
		Key: result.Unit + ":" + rule.ID, Pack: spec.PackName, Rule: rule.ID, Severity: rule.Severity,
		Expected: rule.Help, Locations: []lint.Location{location},
	})
	return results
}
