package batch

import (
	"cmp"
	"context"
	"errors"

	"trigger-probe/costguard"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// errExtraUsage stops a batch that would go on at the user's expense, with no limit given.
var errExtraUsage = &routing.Failure{
	Kind: routing.ErrAllowance,
	Message: "the subscription's allowance is spent, and further runs would be billed as extra usage; " +
		"continue with --resume once there is allowance again, or allow a sum with --max-cost-usd",
}

// spending is the state of a batch's runs.
type spending struct {
	*execution
	budget costguard.Budget
	// done is the progress of the parts that have ended.
	done probe.Progress
	told map[string]bool
}

// spend makes the targets' runs first, so that a cap on money can leave out only the neighbours'.
func (e *execution) spend(ctx context.Context) {
	s := &spending{execution: e, budget: costguard.Budget{LimitUSD: e.options.MaxCostUSD}, told: map[string]bool{}}
	var err error
	neighbourStage := e.batch
	if e.batch.HeldOut != "" {
		err = s.tune(ctx)
		neighbourStage = e.batch.NeighbourStage()
	} else {
		err = s.run(ctx, routing.NewLedger(e.batch), e.work.own)
	}
	isNeighbourRunMissing := false
	if neighbourStage != nil && neighbourStage.Neighbours != nil {
		isNeighbourRunMissing, err = s.checkNeighbours(ctx, neighbourStage, err)
	}
	// Reaching a limit, or one Ctrl-C, during the very last runs leaves nothing undone.
	isGraceful := errors.Is(err, costguard.ErrOverBudget) || errors.Is(err, errExtraUsage) ||
		errors.Is(err, probe.ErrInterrupted) && ctx.Err() == nil
	if err != nil && (!isGraceful || isNeighbourRunMissing || e.batch.NeedsRuns()) {
		e.batch.Stopped = err.Error()
	}
}

// tune runs one stage after another.
func (s *spending) tune(ctx context.Context) error {
	for stage := s.batch.NextStage(); stage != nil; stage = s.batch.NextStage() {
		before := len(stage.Trials)
		ledger := routing.NewLedger(stage)
		err := s.run(ctx, ledger, ledger.Units())
		s.batch.Trials = append(s.batch.Trials, stage.Trials[before:]...)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *spending) run(ctx context.Context, ledger *routing.Ledger, units []routing.Unit) error {
	if len(units) == 0 {
		return nil
	}
	before := s.done
	return probe.Run(ctx, probe.Work{
		Ledger:    ledger,
		Units:     units,
		Launchers: s.launchers.byName(),
		Inputs:    s.inputs.byCase,
		Workers:   s.options.Workers,
		Timeout:   s.options.Env.Timeout,
		Drain:     s.user.Drain,
		OnTrial:   s.account,
		OnProgress: func(progress probe.Progress) {
			progress.Done += before.Done
			progress.Errored += before.Errored
			progress.Cost = progress.Cost.Plus(before.Cost)
			s.done = progress
			s.user.Progress(progress)
		},
	})
}

// account stores a trial and adds up its cost. An error stops the batch.
func (s *spending) account(trial *routing.Trial) error {
	var stop error
	if s.log != nil {
		stop = s.log.Add(trial)
	}
	hasLimit := s.options.MaxCostUSD > 0
	if trial.ExtraUsage && !hasLimit {
		stop = cmp.Or(stop, error(errExtraUsage))
	}
	s.warnOnce(trial.ExtraUsage && hasLimit, routing.ExtraUsageBilled)
	s.warnOnce(trial.CostGuessed && hasLimit, routing.CostIsAGuess)
	return cmp.Or(stop, s.budget.Spend(trial.Cost.USD))
}

func (s *spending) warnOnce(applies bool, warning string) {
	if applies && !s.told[warning] {
		s.told[warning] = true
		s.user.Tell("Warning: " + warning)
	}
}
