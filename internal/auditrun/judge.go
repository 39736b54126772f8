package auditrun

import (
	"context"
	"errors"

	"trigger-probe/costguard"
	"trigger-probe/internal/ask"
	"trigger-probe/internal/audit"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/judge"
	"trigger-probe/internal/judge/judgerun"
	"trigger-probe/routing"
)

// judged are the subjects that there is something to ask about, with their cases.
func (r *Run) judged() (subjects []*subject, cases []*judge.Case) {
	for _, s := range r.subjects {
		if c := s.Case(); c != nil {
			subjects = append(subjects, s)
			cases = append(cases, c)
		}
	}
	return subjects, cases
}

// planJudging counts the judge's calls, and unless it is a dry run prepares them.
func (r *Run) planJudging(ctx context.Context) costguard.Plan {
	options := judgerun.Options{Options: ask.DefaultOptions(), Scenario: r.Scenario}
	env := r.Batch.Env
	options.Env.Driver = env.Driver
	options.Env.Model = env.Model
	options.Env.Simulated = env.Simulated
	options.Env.Timeout = max(env.Timeout, ask.DefaultTimeout)
	options.Workers = r.Batch.Workers
	options.MaxCalls = r.Batch.MaxCalls
	_, cases := r.judged()
	if r.DryRun {
		return judgerun.NewDryRunPlan(options, cases)
	}
	r.judging = judgerun.NewJob(ctx, options, cases)
	return r.judging.Plan()
}

// judge comes after every batch of runs, and makes no call if one of those was declined or stopped.
// An error means that nothing was spent.
func (r *Run) judge(ctx context.Context, b *Batch, skipped *audit.Attempt) error {
	if skipped != nil {
		r.judging.Skip(skipped.Err)
	} else if err := r.judging.Run(ctx, r.user, b.options.MaxCostUSD); err != nil && r.spent.TotalAPICalls == 0 {
		return err
	}
	summary := &r.judging.Summary
	subjects, cases := r.judged()
	for i, result := range r.judging.Results {
		judgment := cases[i].Verify(result.Answers)
		subjects[i].evidence.Judged = &audit.Judged{Judgment: judgment, Err: result.Err}
		summary.Dropped += judgment.Dropped
		r.Incomplete = r.Incomplete || result.Err != nil && !errors.Is(result.Err, batch.ErrDeclined)
	}
	r.spent.Judge = summary
	r.spent.TotalAPICalls += summary.Calls
	r.spent.Cost = r.spent.Cost.Plus(routing.Cost{USD: summary.CostUSD})
	return nil
}
