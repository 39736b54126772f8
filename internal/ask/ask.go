// Package ask puts questions to the model, behind the same notice, yes and caps as a batch of runs.
// It prints nothing itself.
package ask

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"trigger-probe/costguard"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
)

// DefaultTimeout is the time for one call. A whole answer takes longer than a run, which ends at its first decision.
const DefaultTimeout = 5 * time.Minute

// Options say who is asked, and within which limits.
type Options struct {
	// Env gives the driver, the model, the working folder, and the Timeout of one call.
	Env        batch.Environment
	Workers    int
	MaxCalls   int
	MaxCostUSD float64
}

// DefaultOptions have all but a driver.
func DefaultOptions() Options {
	o := Options{Env: batch.DefaultOptions().Env, Workers: probe.DefaultWorkers, MaxCalls: costguard.DefaultLimit}
	o.Env.Timeout = DefaultTimeout
	return o
}

// Job is what one command wants to know.
type Job struct {
	// Purpose begins the notice, as in "Drafting cases for pdf".
	Purpose string
	// Questions with no Model go to that of the options.
	Questions []probe.Question
	// Listing is that of Inspect, if the caller needed it to word the questions.
	Listing *probe.Listing
}

// Plan sets a number of calls against the cap. It starts no process.
func (o Options) Plan(calls int) costguard.Plan {
	return costguard.NewPlan(costguard.Request{
		Queries:      calls,
		RunsPerQuery: 1,
		Calls:        calls,
		Workers:      min(o.Workers, calls),
		Timeout:      o.Env.Timeout,
		MaxCalls:     o.MaxCalls,
		Cwd:          o.Env.Cwd,
	})
}

// Inspect says which model would answer, who would pay, and which skills there are.
// It calls no model, and starts nothing of the user's.
func (o Options) Inspect(ctx context.Context) (*probe.Listing, error) {
	if _, err := o.asker(); err != nil {
		return nil, err
	}
	env := o.Env
	env.Hooks = probe.NoHooks
	env.NoMCP = true
	return env.Inspect(ctx)
}

func (o Options) asker() (probe.Asker, error) {
	asker, can := o.Env.Driver.(probe.Asker)
	if !can {
		return nil, errors.New("this CLI cannot be asked for a structured answer; use Claude Code")
	}
	return asker, nil
}

// Run gives the notice, asks for the yes, and makes the calls. An error means that nothing was spent;
// whatever goes wrong later is in the outcome.
func (o Options) Run(ctx context.Context, user batch.User, job Job) (*Outcome, error) {
	plan := o.Plan(len(job.Questions))
	if !plan.WithinLimit {
		return nil, fmt.Errorf("%s would be over the cap of %d, so nothing was started; add %s",
			text.Count(plan.TotalAPICalls, "call"), plan.Limit, strings.Join(plan.Fit(), " "))
	}
	if len(job.Questions) == 0 {
		return &Outcome{}, nil
	}
	asker, err := o.asker()
	if err != nil {
		return nil, err
	}
	if err := o.agree(ctx, user, job, plan); err != nil {
		return nil, err
	}
	workspace := o.Env.Workspace
	if workspace == nil {
		workspace, err = probe.NewWorkspace(o.Env.Cwd)
		if err != nil {
			return nil, err
		}
		defer workspace.Close()
	}
	c := &calls{options: o, user: user, asker: asker, workspace: workspace}
	return c.makeAll(ctx, job.Questions), nil
}

func (o Options) agree(ctx context.Context, user batch.User, job Job, plan costguard.Plan) (err error) {
	listing := job.Listing
	if listing == nil {
		listing, err = o.Inspect(ctx)
		if err != nil {
			return err
		}
	}
	if listing.Unsafe != "" {
		cause, _, _ := strings.Cut(listing.Unsafe, ";") // its advice is about a flag that only runs have
		return errors.New(cause)
	}
	if listing.NoCost != "" && o.MaxCostUSD > 0 {
		return errors.New("--max-cost-usd cannot be enforced, as " + listing.NoCost)
	}
	for _, line := range notice(job.Purpose, plan, listing) {
		user.Tell(line)
	}
	if user.Confirm != nil && !user.Confirm() {
		return batch.ErrDeclined
	}
	return nil
}

func notice(purpose string, plan costguard.Plan, listing *probe.Listing) []string {
	size := fmt.Sprintf("%d calls (cap %d), %d at a time", plan.TotalAPICalls, plan.Limit, plan.NumWorkers)
	if plan.TotalAPICalls == 1 {
		size = "1 call"
	}
	lines := []string{
		fmt.Sprintf("%s: %s, at most %g min.", purpose, size, plan.EstimatedMaxMinutes),
		batch.WhoPays(listing),
	}
	if managed := listing.HookNames(probe.HookNotReplayed); len(managed) > 0 {
		lines = append(lines, "Hooks of your organisation that cannot be turned off: "+strings.Join(managed, ", "))
	}
	return lines
}
