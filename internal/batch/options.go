// Package batch joins the parts of a measurement. It chooses and labels the cases, plans the runs, gives the notice,
// has a driver make the runs, and keeps the journal. It prints nothing itself.
package batch

import (
	"context"
	"fmt"
	"path/filepath"

	"trigger-probe/costguard"
	"trigger-probe/evalset"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Environment says which CLI is started, where, and what it is given to load.
type Environment struct {
	Driver probe.Driver
	probe.Options
	Cwd string // absolute; empty for a temporary folder
	// Installed names the skills that are found on disk without asking the CLI.
	Installed []string
	// BaseSkills are those that existed at --base. Their eval sets are loaded even if the skills no longer exist.
	BaseSkills []evalset.Skill
	// SkillFolders are those in Cwd that the CLI loads skills from.
	SkillFolders []string
	// ProjectConfigPaths are the files and directories in Cwd that configure the CLI, its skills aside.
	ProjectConfigPaths []string
	// Workspace, if set, is shared with other batches, whose session hooks then need not run again.
	Workspace *probe.Workspace
}

// Options describe a batch.
type Options struct {
	Env Environment
	// Alternatives make variants of Env.
	Alternatives Alternatives
	// Settings get their Sampling from the other options.
	Settings routing.Settings
	// ExactRuns is set if the user asked for the number of runs.
	ExactRuns bool
	// Gate is set if the figures will be held to minimums.
	Gate *routing.Minimums
	// HeldOut, if set, makes the batch a tuning.
	HeldOut string
	Workers int

	Sweep bool
	Sets  []evalset.Set
	// Skills are those to measure; nil means all that the sets are about.
	Skills []string
	// Covered are all the skills that have a set, measured now or not.
	Covered []string
	// Change, if set, has the neighbours of changed descriptions tried too.
	Change *Change
	Shard  Shard
	// Requirements are those of a quality gate that follow from the selection.
	Requirements []routing.Requirement
	// AdHoc is set if the only set was made of queries that were given as flags.
	AdHoc bool

	Floor      bool
	MaxCalls   int
	MaxCostUSD float64

	Journal   string // empty for one in the user's cache folder
	Resume    bool
	NoJournal bool
	// Purpose tells apart batches on the same sets, so that Resume finds the right journal in the cache folder.
	Purpose string

	// Notes are what the user should know of how the cases were chosen.
	Notes []string
	// Warnings go into the report too.
	Warnings []string
}

// Shard is part Index of Count, from 1. The zero value is a whole batch.
type Shard struct{ Index, Count int }

// DefaultOptions have all but a driver and the cases.
func DefaultOptions() Options {
	return Options{
		Env:      Environment{Options: probe.Options{}.WithDefaults()},
		Settings: routing.DefaultSettings(),
		Workers:  probe.DefaultWorkers,
		MaxCalls: costguard.DefaultLimit,
	}
}

// request is the same for the invocations that ask for the same thing.
func (o *Options) request(env Environment) string {
	parts := []string{
		o.Purpose, env.Model, env.Cwd,
		fmt.Sprint(o.Skills, env.Drafts, env.SkillsDirs, env.PluginDirs, env.Driver.Arguments(env.Options)),
		fmt.Sprint(env.MaxTurns, env.KeepGoing, env.Hooks),
	}
	for _, set := range o.Sets {
		path, _ := filepath.Abs(set.Path)
		parts = append(parts, path)
	}
	return routing.Digest(parts...)
}

// openWorkspace returns the shared workspace or a new one, and what to call once it is no longer needed.
func (e Environment) openWorkspace() (w *probe.Workspace, release func(), err error) {
	if e.Workspace != nil {
		return e.Workspace, func() {}, nil
	}
	if err := e.Driver.Find(); err != nil {
		return nil, nil, err
	}
	w, err = probe.NewWorkspace(e.Cwd)
	if err != nil {
		return nil, nil, err
	}
	return w, w.Close, nil
}

// Inspect is the function of that name for one environment.
func (e Environment) Inspect(ctx context.Context) (*probe.Listing, error) {
	listings, err := Inspect(ctx, []Variant{{Env: e}})
	if err != nil {
		return nil, err
	}
	return listings[0], nil
}
