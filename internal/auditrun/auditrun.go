// Package auditrun carries out an audit: it finds the skill, gathers the evidence, and runs the batches asked for.
package auditrun

import (
	"context"
	"errors"

	"trigger-probe/evalset"
	"trigger-probe/internal/audit"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/journal"
	"trigger-probe/internal/judge/judgerun"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Request is what the user asked for.
type Request struct {
	Skill string // a name or a folder; empty for a whole collection
	// Batch is what every batch starts from. Its Floor asks for the floor, and its Journal is one to read
	// unless Measure is set.
	Batch     batch.Options
	Installed skill.Places
	Selection batch.Selection // its Split is the one that is held out

	Measure bool
	// Judge puts the matters of judgment to a model. Scenario is the file that a simulated one plays.
	Judge    bool
	Scenario string
	Deep     bool
	Base     string // a git ref
	Table    string // the path of a routing table
	// DryRun starts no process.
	DryRun bool
}

// Run is an audit that has spent nothing yet. It must be closed.
type Run struct {
	Request
	Plan Plan

	// IsCollection is set if no one skill was asked for.
	IsCollection bool

	user     batch.User
	around   *audit.Surroundings
	listing  *probe.Listing // nil if the CLI was not asked, or did not answer
	subjects []*subject
	refused  []*audit.Report // of a collection's skills that are not loaded
	judging  *judgerun.Job
	spent    audit.Spending
	// Incomplete is set if runs that it made errored, or if it stopped early.
	Incomplete bool
}

// subject is a skill under audit.
type subject struct {
	*audit.Audit
	evidence audit.Evidence
}

// Prepare does all that is free.
func Prepare(ctx context.Context, request Request, user batch.User) (*Run, error) {
	r := &Run{Request: request, user: user}
	r.Batch.Gate = new(routing.DefaultMinimums())
	if err := r.prepare(ctx); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Run) prepare(ctx context.Context) error {
	// A dry run prices the held-out test, unless it is told of other work or given the results.
	hasResults := !r.Batch.Resume && journal.CheckNew(r.Batch.Journal) != nil
	if r.DryRun && !r.Batch.Floor && !r.Deep && !r.Judge && !hasResults {
		r.Measure = true
	}
	switch {
	case r.Deep && r.Base == "":
		return errors.New("--deep needs --base REF, which gives the old description")
	case r.Batch.Resume && !r.Measure:
		return errors.New("--resume needs --measure; --journal alone reads a journal")
	}
	for _, note := range r.Batch.Notes { // once, and not for each batch
		r.user.Tell(note)
	}
	r.Batch.Notes = nil
	if err := r.findSubjects(ctx); err != nil {
		return err
	}
	if err := r.gather(); err != nil {
		return err
	}
	return r.plan(ctx)
}

// Report makes the planned calls and judges the skills. An error means that nothing was spent.
func (r *Run) Report(ctx context.Context) (*audit.Collection, error) {
	if !r.Plan.WithinLimit {
		return nil, batch.OverCap(r.Plan.Plan)
	}
	if err := r.spendAll(ctx); err != nil {
		return nil, err
	}
	reports := make([]*audit.Report, len(r.subjects))
	audit.InParallel(len(reports), func(i int) {
		reports[i] = r.subjects[i].Report(r.subjects[i].evidence)
		reports[i].Simulated = reports[i].Simulated || r.Batch.Env.Simulated
	})
	if !r.IsCollection {
		reports[0].Spending = r.spent
	}
	collection := audit.Collect(append(reports, r.refused...))
	collection.Spending = r.spent
	return collection, nil
}

// Refused is the report of an audit that could not run.
func Refused(given string, cause error) *audit.Report {
	if errors.Is(cause, evalset.ErrNotFound) {
		return audit.Refused(given, audit.NeedsContext, cause)
	}
	return audit.Refused(given, audit.Blocked, cause)
}

// openWorkspace makes one for all the batches, so that the user's session hooks run once.
func (r *Run) openWorkspace() (err error) {
	env := &r.Batch.Env
	if err := env.Driver.Find(); err != nil {
		return err
	}
	env.Workspace, err = probe.NewWorkspace(env.Cwd)
	return err
}

// Close ends what the audit started.
func (r *Run) Close() {
	if workspace := r.Batch.Env.Workspace; workspace != nil {
		workspace.Close()
	}
}
