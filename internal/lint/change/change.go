// Package change lints a branch against its base: findings on what the change
// touched keep their severity, and older ones are filed.
package change

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"trigger-probe/internal/git"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
	"trigger-probe/routing"
)

// DefaultBase is the branch that a clone's remote checks out by default.
const DefaultBase = "origin/HEAD"

// Run judges the commits from the merge base with ref up to HEAD. It reads
// both sides from git, so one change gives one report wherever it is checked
// out. What keeps it from judging makes the verdict BLOCKED.
func Run(targets lint.Targets, options *lint.Options, ref string) *lint.Report {
	r := review{options: options, targets: slices.Clone(targets.Units), gate: &routing.QualityGate{}}
	results, err := r.judge(targets, ref)
	finished := err == nil
	if finished {
		err = r.stillCommitted()
	}
	report := lint.NewReport(r.gate, results, nil, options)
	report.Scope = r.scope
	if err != nil {
		report.Abort(".", blocker(err, finished))
	}
	return report
}

// refusal is a cause for BLOCKED that is no failed git command.
type refusal struct{ operation, reason string }

func (r refusal) Error() string { return r.reason }

func refuse(operation, format string, args ...any) error {
	return refusal{operation, fmt.Sprintf(format, args...)}
}

const checkTarget = "check the target"

func blocker(cause error, finished bool) lint.Blocker {
	b := lint.Blocker{Reason: cause.Error(), Operation: "read the repository", JudgingFinished: finished}
	if failure, ok := errors.AsType[*git.Error](cause); ok {
		b.Operation = failure.Operation
		b.ExitCode = failure.ExitCode
		b.Stderr = failure.Stderr
	} else if refused, ok := errors.AsType[refusal](cause); ok {
		b.Operation = refused.operation
	}
	return b
}

type review struct {
	options *lint.Options
	targets []lint.Target
	gate    *routing.QualityGate
	repo    *git.Repo
	headID  string
	scope   string
	// roots are the linted paths, and logicalPaths holds by Target.Path the path by which each target was found.
	// Both are absolute, and keep the repository's symlinks.
	roots        []string
	logicalPaths map[string]string

	base, head             *git.Snapshot
	before, after          *lint.Workspace
	baseSkills, headSkills map[string]string // see findSkills
	changed                map[string]bool   // each changed file, and every directory above it
	relinked               map[string]string // by Target.Path, the path of the link; see markRelinkedTargets
}

func (r *review) judge(targets lint.Targets, ref string) (results []*lint.Result, err error) {
	if len(targets.Limitations) > 0 {
		return nil, refuse(checkTarget, "%s", targets.Limitations[0])
	}
	baseID, err := r.open(targets, ref)
	if err != nil {
		return nil, err
	}
	r.base, err = r.repo.Snapshot(baseID)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.base.Close()) }()
	r.head, err = r.repo.Snapshot(r.headID)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.head.Close()) }()

	r.compareCommits()
	r.gate = lint.NewQualityGate(r.targets, r.options)
	for _, path := range slices.Sorted(maps.Keys(r.baseSkills)) {
		r.requireSkill(path)
	}
	if err := r.checkSubmodules(); err != nil {
		return nil, err
	}
	if err := r.checkRoots(targets.Paths); err != nil {
		return nil, err
	}
	if err := r.checkTargets(); err != nil {
		return nil, err
	}
	results, err = lint.Each(r.targets, r.judgeUnit)
	if err != nil {
		return results, err
	}
	return r.addLostSkills(results), nil
}

// compareCommits finds the changed files, the skills of both commits, and the targets of changed symlinks.
func (r *review) compareCommits() {
	files := r.base.Changed(r.head)
	r.changed = addAncestors(slices.Collect(maps.Keys(files)))
	atHead := *r.options
	atHead.Deleted = map[string]bool{}
	for path, exists := range files {
		if !exists {
			atHead.Deleted[path] = true
		}
	}
	r.before = lint.NewWorkspace(commitTree{r.base}, r.options)
	r.after = lint.NewWorkspace(commitTree{r.head}, &atHead)
	r.baseSkills = r.findSkills(r.base)
	r.headSkills = r.findSkills(r.head)
	r.markRelinkedTargets()
}

// formatPath writes an absolute path from the root of the repository.
func (r *review) formatPath(path string) string { return lint.Target{Root: r.repo.Root}.RepoPath(path) }

// extent is what belongs to a unit: a skill's whole folder, or a subagent's file.
func extent(t lint.Target) string {
	if t.Kind == lint.Subagent {
		return t.Path()
	}
	return t.Dir
}

func addAncestors(paths []string) map[string]bool {
	set := map[string]bool{}
	for _, path := range paths {
		for ; !set[path]; path = filepath.Dir(path) {
			set[path] = true
		}
	}
	return set
}

// isEdited reports whether the change edits a unit, also through a symlink.
func (r *review) isEdited(t lint.Target) bool {
	return t.Kind != lint.Collection &&
		(r.changed[extent(t)] || r.relinked[t.Path()] != "" || r.changed[r.head.EvalSymlinks(t.Path())])
}

func (r *review) judgeUnit(t lint.Target) (*lint.Result, error) {
	edited := r.isEdited(t)
	// A unit that git ignores is no part of any change.
	if edited || t.Kind == lint.Collection || r.head.ID(t.Path()) != "" {
		unit := r.after.Load(t)
		result := unit.Lint()
		if link := r.relinked[t.Path()]; link != "" && link != t.Path() {
			result.LinkedFrom = r.formatPath(link)
		}
		touched, err := r.scopeFindings(unit, result)
		if err != nil || edited || touched {
			return result, err
		}
	}
	result := lint.NewResult(t)
	result.Unchanged = true
	return result, nil
}

// commitTree is a commit as a lint.Tree.
type commitTree struct{ *git.Snapshot }

func (t commitTree) ReadLink(path string) (string, error) {
	target, err := t.ReadFile(path, lint.MaxResource)
	return filepath.FromSlash(string(target)), err
}

func (t commitTree) ReadFile(path string, limit int64) ([]byte, error) {
	data, size, err := t.Read(path, limit)
	if size > limit {
		return nil, skill.TooLarge(path, size, limit)
	}
	return data, err
}
