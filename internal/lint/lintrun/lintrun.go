// Package lintrun carries out a lint: it reads the repository's settings, runs the rules, has a model judge
// what they cannot, and keeps the record.
package lintrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"trigger-probe/costguard"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/config"
	"trigger-probe/internal/git"
	"trigger-probe/internal/judge"
	"trigger-probe/internal/judge/judgerun"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/change"
	"trigger-probe/internal/lint/record"
	"trigger-probe/internal/skill"
)

// Request is what the user asked for.
type Request struct {
	lint.Options
	Paths  []string
	Base   string // a git ref
	Record string // the path of a new file
	// ToolVersion goes into the record.
	ToolVersion string
}

// Run is a lint that has spent nothing yet.
type Run struct {
	Request
	// Settings are the repository's: under Base, those of the base.
	Settings config.Config
	Report   *lint.Report

	targets        lint.Targets
	cases          []*judge.Case
	settingsSHA256 string
}

// Start runs the rules that need no model.
func Start(request Request) (*Run, error) {
	r := &Run{Request: request}
	findTargets := lint.Find
	if r.Base != "" {
		findTargets = lint.FindAfterChange
	}
	var err error
	r.targets, err = findTargets(r.Paths, &r.Options)
	if err != nil {
		return nil, err
	}
	settings, err := readSettings(r.Paths, r.Base)
	if err != nil {
		return nil, err
	}
	r.Settings = settings.Config
	r.settingsSHA256 = settings.sha256
	r.Disabled = r.Settings.Lint.Disable
	r.AllowedFields = r.Settings.Lint.AllowFields
	r.Report = r.lint()
	r.cases = casesOf(r.Report)
	if r.Record != "" { // before anything is paid for
		r.blockOnRecord(record.CheckPlace(r.Record))
	}
	return r, nil
}

func (r *Run) lint() *lint.Report {
	if r.Base == "" {
		return lint.Run(r.targets, &r.Options)
	}
	return change.Run(r.targets, &r.Options, r.Base)
}

func casesOf(report *lint.Report) []*judge.Case {
	var cases []*judge.Case
	for _, unit := range report.Units {
		if unit.Case != nil && len(unit.Case.Questions) > 0 {
			cases = append(cases, unit.Case)
		}
	}
	return cases
}

// Plan counts the calls that Judge would make at most.
func (r *Run) Plan(options judgerun.Options) costguard.Plan {
	return judgerun.NewDryRunPlan(options, r.cases)
}

// Judge runs the rules again with a model's answers. A file that gets no answer makes the verdict BLOCKED.
func (r *Run) Judge(ctx context.Context, user batch.User, options judgerun.Options) {
	if r.Report.Aborted {
		return
	}
	if len(r.cases) == 0 {
		user.Tell("There is no subagent definition to judge. For skills, `audit --judge` asks a model.")
	}
	job := judgerun.NewJob(ctx, options, r.cases)
	failure := job.Run(ctx, user, options.MaxCostUSD)
	r.Answers = map[string]judge.Answers{}
	for i, result := range job.Results {
		file := r.cases[i].File
		r.Answers[file.Path] = result.Answers
		if failure == nil && result.Err != nil {
			failure = fmt.Errorf("%s was not judged: %w", filepath.Base(file.Path), result.Err)
		}
	}
	scope := r.Report.Scope
	r.Report = r.lint()
	r.Report.Judge = &job.Summary
	for _, unit := range r.Report.Units {
		r.Report.Judge.Dropped += unit.Dropped
	}
	isSame := func(a, b *judge.Case) bool { return a.Material() == b.Material() }
	if failure == nil && (r.Report.Scope != scope || !slices.EqualFunc(r.cases, casesOf(r.Report), isSame)) {
		failure = errors.New("the files changed while the model was judging them")
	}
	if failure != nil {
		r.Report.Abort(".", lint.Blocker{Reason: failure.Error(), Operation: "ask the model"})
	}
}

// Finish writes the record, if one was asked for.
func (r *Run) Finish() {
	if r.Record == "" {
		return
	}
	sealed, err := record.New(r.Report, r.ToolVersion, r.describeSettingsFile())
	if err == nil {
		err = sealed.Save(r.Record)
	}
	r.blockOnRecord(err)
}

// describeSettingsFile returns nil if there is no settings file.
func (r *Run) describeSettingsFile() *lint.ExaminedFile {
	if r.Settings.Path == "" {
		return nil
	}
	path, _ := filepath.Abs(r.Settings.Path)
	if dir, err := skill.Resolve(filepath.Dir(path)); err == nil { // a change may have deleted it
		path = filepath.Join(dir, filepath.Base(path))
	}
	target := lint.Target{Root: cmp.Or(git.TopOf(path), filepath.Dir(path))}
	if len(r.targets.Units) > 0 {
		target = r.targets.Units[0]
	}
	return &lint.ExaminedFile{Root: target.RepoRoot(), RepoPath: target.RepoPath(path), SHA256: r.settingsSHA256}
}

func (r *Run) blockOnRecord(err error) {
	if err != nil {
		finished := !r.Judging || r.Report.Judge != nil
		cause := lint.Blocker{Reason: err.Error(), Operation: "write the report", JudgingFinished: finished}
		r.Report.Abort(r.Record, cause)
	}
}
