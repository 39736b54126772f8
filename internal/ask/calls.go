package ask

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"trigger-probe/costguard"
	"trigger-probe/internal/batch"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// ErrNotAsked is the error of a question that came after a stop.
var ErrNotAsked = errors.New("it was not asked")

var errExtraUsage = errors.New("the subscription's allowance is spent, and further calls would be billed as " +
	"extra usage; try again once there is allowance, or allow a sum with --max-cost-usd")

// Result is what came of one question. It has an Object or an Err.
type Result struct {
	probe.Answer
	// Err is ErrNotAsked, or says why the call gave no object. The latter is usually a *routing.Failure.
	Err error
}

// Outcome is what came of a job.
type Outcome struct {
	Results []Result // one for each question, in their order
	Calls   int      // those that were started
	Tokens  routing.Tokens
	CostUSD float64
	// Stopped says why some questions were not asked, or is nil.
	Stopped error
}

// calls is a job that is being carried out.
type calls struct {
	options   Options
	user      batch.User
	asker     probe.Asker
	workspace *probe.Workspace

	mu       sync.Mutex
	outcome  Outcome
	budget   costguard.Budget
	progress probe.Progress
	stop     error // once it is set, no further call starts
	warned   map[string]bool
}

func (c *calls) makeAll(ctx context.Context, questions []probe.Question) *Outcome {
	c.outcome.Results = make([]Result, len(questions))
	c.budget.LimitUSD = c.options.MaxCostUSD
	c.progress.Waiting = len(questions)
	c.warned = map[string]bool{}
	var workers errgroup.Group
	workers.SetLimit(max(c.options.Workers, 1))
	for i, question := range questions {
		workers.Go(func() error {
			c.outcome.Results[i] = c.makeOne(ctx, question)
			return nil
		})
	}
	_ = workers.Wait() // each error is in its result
	return &c.outcome
}

func (c *calls) makeOne(ctx context.Context, question probe.Question) Result {
	if !c.begin(ctx) {
		return Result{Err: ErrNotAsked}
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.options.Env.Timeout, DefaultTimeout))
	defer cancel()
	question.Model = cmp.Or(question.Model, c.options.Env.Model)
	answer, err := c.asker.Ask(ctx, c.workspace, question)
	result := Result{answer, err}
	c.end(result)
	return result
}

// begin reports whether another call may start, and counts it.
func (c *calls) begin(ctx context.Context) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.user.Interrupted() || ctx.Err() != nil {
		c.stop = cmp.Or(c.stop, probe.ErrInterrupted)
	}
	if c.stop != nil {
		c.outcome.Stopped = c.stop
		return false
	}
	c.outcome.Calls++
	c.progress.Waiting--
	c.progress.Running++
	c.user.Progress(c.progress)
	return true
}

// end adds up a call's cost, and sees whether it is a reason to stop.
func (c *calls) end(result Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outcome.Tokens = c.outcome.Tokens.Plus(result.Tokens)
	c.outcome.CostUSD += result.CostUSD

	hasLimit := c.options.MaxCostUSD > 0
	if failure, ok := errors.AsType[*routing.Failure](result.Err); ok && failure.Kind.Fatal() {
		c.stop = cmp.Or(c.stop, result.Err)
	}
	if result.ExtraUsage && !hasLimit {
		c.stop = cmp.Or(c.stop, errExtraUsage)
	}
	c.stop = cmp.Or(c.stop, c.budget.Spend(result.CostUSD))
	c.warnOnce(result.ExtraUsage, routing.ExtraUsageBilled)
	c.warnOnce(result.CostGuessed && hasLimit, routing.CostIsAGuess)

	c.progress.Running--
	c.progress.Done++
	c.progress.Cost.USD = c.outcome.CostUSD
	if result.Err != nil {
		c.progress.Errored++
	}
	c.user.Progress(c.progress)
}

func (c *calls) warnOnce(applies bool, warning string) {
	if applies && !c.warned[warning] {
		c.warned[warning] = true
		c.user.Tell("Warning: " + warning)
	}
}
