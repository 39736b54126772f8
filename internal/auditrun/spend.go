package auditrun

import (
	"context"
	"errors"

	"trigger-probe/internal/audit"
	"trigger-probe/internal/batch"
	"trigger-probe/routing"
)

// spendAll runs the batches in turn, and starts none after one that was
// declined or stopped. An error means that nothing was spent.
func (r *Run) spendAll(ctx context.Context) error {
	if shares := r.Plan.Shares(); shares != "" {
		r.user.Tell(shares)
	}
	var skipped *audit.Attempt // the outcome of every batch that is left
	for _, b := range r.Plan.Batches {
		isFree := b.outcome == nil && b.TotalAPICalls == 0
		if skipped == nil && !r.shareBudget(b) && !isFree {
			skipped = notStarted("as --max-cost-usd was reached")
			r.Incomplete = true
		}
		if b.outcome == nil {
			return r.judge(ctx, b, skipped)
		}
		if skipped != nil {
			*b.outcome = *skipped
			continue
		}
		measured, err := r.spendOne(ctx, b)
		declined := errors.Is(err, batch.ErrDeclined)
		*b.outcome = audit.Attempt{Batch: measured, Err: err, Declined: declined}
		// A floor that cannot start is only skipped.
		isVital := r.Measure || r.Deep || r.user.Interrupted()
		switch {
		case declined:
			skipped = b.outcome
		case err != nil && r.spent.TotalAPICalls == 0 && isVital:
			return err
		case r.user.Interrupted():
			skipped = notStarted("as the audit was interrupted")
		case err != nil:
			skipped = b.outcome
			r.Incomplete = true
		case measured.Stopped != "":
			skipped = notStarted("after the " + b.Name + " stopped: " + measured.Stopped)
		}
	}
	return nil
}

func notStarted(why string) *audit.Attempt {
	return &audit.Attempt{Err: errors.New("not started, " + why)}
}

// shareBudget gives a batch the money that is left, and reports whether there is any.
func (r *Run) shareBudget(b *Batch) bool {
	if r.Batch.MaxCostUSD == 0 {
		return true
	}
	b.options.MaxCostUSD = r.Batch.MaxCostUSD - r.spent.Cost.USD
	return b.options.MaxCostUSD > 0
}

func (r *Run) spendOne(ctx context.Context, b *Batch) (*routing.Batch, error) {
	plan, err := batch.NewPlan(b.options)
	if err != nil {
		return nil, err
	}
	for _, note := range plan.Notes {
		r.user.Tell(note)
	}
	measured, err := plan.Run(ctx, r.user)
	if err != nil {
		return nil, err
	}
	for _, trial := range measured.Trials[measured.Resumed:] {
		r.spent.TotalAPICalls++
		r.spent.Cost = r.spent.Cost.Plus(trial.Cost)
	}
	r.Incomplete = r.Incomplete || routing.Score(measured).Incomplete()
	return measured, nil
}
