// Package probe makes the runs of a batch: it holds the pool of workers, the order of the runs, and the rule for
// when a run is decided. Everything about one CLI lies behind a Driver, such as the one in probe/claude.
//
// In this package a run is one prompt to one fresh session. The gate is what keeps a run's tools from acting.
package probe

import (
	"context"
	"errors"

	"trigger-probe/routing"
)

// ErrNoCLI is wrapped by the error that says a driver's CLI was not found.
var ErrNoCLI = errors.New("the CLI was not found")

// Driver is one agent CLI. It must be comparable, as a pointer is.
type Driver interface {
	// Name is the CLI's in conditions and messages.
	Name() string
	// Find checks that the CLI is installed. It starts nothing.
	Find() error
	// Arguments are the CLI's own for those of the options that change what it loads or offers.
	Arguments(Options) []string
	// Prepare stages the drafts and finds out what the model would be shown.
	// It calls no model, and starts none of the user's hooks, MCP servers or helpers.
	// A workspace may have several launchers open at once, one for each variant.
	Prepare(context.Context, *Workspace, Options) (Launcher, error)
}

// Launcher starts sessions under one set of conditions.
type Launcher interface {
	// Listing is the latest that is known: that of Prepare, and then that of Activate.
	Listing() *Listing
	// Activate starts what the user has agreed to, such as session hooks. It comes before any Start,
	// and calls no model.
	Activate(context.Context) error
	// Start returns a session whose gate is proven. It is called from several goroutines at once.
	// The folder is one for Workspace.Enter, and may be nil. Its error should be a *routing.Failure.
	Start(context.Context, *Folder) (Session, error)
	// Close comes after that of every session.
	Close()
}

// Session serves at most one run.
type Session interface {
	// Run sends the prompt, and tells the observer what happens until that has decided or the context ends.
	// It then stops the model, tells the observer what was billed, and returns.
	Run(context.Context, Prompt, *Observer)
	// Close ends all that the session started.
	Close()
}

// CutShort is the failure of a step whose context has ended. The phase completes "time ran out ...".
func CutShort(ctx context.Context, phase string) *routing.Failure {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &routing.Failure{Kind: routing.ErrTimeout, Message: "time ran out " + phase}
	}
	return &routing.Failure{Kind: routing.ErrInterrupted, Message: "the batch was stopped " + phase}
}
