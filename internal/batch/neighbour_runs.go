package batch

import (
	"cmp"
	"context"
	"errors"

	"trigger-probe/costguard"
	"trigger-probe/routing"
)

// checkNeighbours makes the neighbour runs of a stage, unless stopErr has already stopped the batch, and records a
// finished search. It returns whether the search is unfinished or lacks a required run, and why the batch stopped.
func (s *spending) checkNeighbours(ctx context.Context, stage *routing.Batch, stopErr error) (bool, error) {
	ledger := routing.NewLedger(stage)
	if stopErr == nil {
		trialCount := len(stage.Trials)
		stopErr = s.runNeighbours(ctx, ledger)
		if stage != s.batch {
			s.batch.Trials = append(s.batch.Trials, stage.Trials[trialCount:]...)
		}
	}
	remaining := ledger.PlanNeighbourRuns(s.work.plan.Limit)
	// Like the cap on runs, the cap on cost ends the search. Any other stop leaves it to --resume.
	if stopErr != nil && !errors.Is(stopErr, costguard.ErrOverBudget) && remaining.MaxRuns > 0 {
		return true, stopErr
	}
	search := ledger.FinishNeighbourSearch()
	s.batch.NeighbourSearches = []routing.NeighbourSearch{search}
	if s.log != nil {
		stopErr = cmp.Or(s.log.AddNeighbourSearch(search), stopErr)
	}
	return remaining.RequiredQueries > 0, stopErr
}

func (s *spending) runNeighbours(ctx context.Context, ledger *routing.Ledger) error {
	countRemainingRuns := func() int { return s.work.plan.TotalAPICalls - s.done.Done }
	// Optional queries share the cap with a resumed journal's trials, so only a higher cap extends a finished search.
	optionalBudget := s.work.plan.Limit - s.batch.Resumed - s.done.Done
	if err := s.run(ctx, ledger, ledger.StartNeighbourRuns(countRemainingRuns(), optionalBudget)); err != nil {
		return err
	}
	if ledger.StartBaseRuns(countRemainingRuns()) == nil {
		return nil
	}
	s.user.Tell("A changed skill triggers on queries of a neighbour. Running those under the base descriptions.")
	if s.batch.HeldOut == "" { // a tuning already has its base: the present description
		if err := s.switchToBase(ctx); err != nil {
			return err
		}
	}
	return s.run(ctx, ledger, ledger.StartBaseRuns(countRemainingRuns()))
}

// switchToBase replaces the only launcher with one that has the base descriptions, and adds that variant to the batch.
func (s *spending) switchToBase(ctx context.Context) error {
	only := s.launchers.all[0]
	options := only.Env.Options
	options.Drafts = s.options.Change.listBaseDrafts()
	only.launcher.Close() // so that the base is staged at the same paths
	s.launchers.all = nil
	base, err := only.Env.Driver.Prepare(ctx, only.workspace, options)
	if err != nil {
		return err
	}
	b := s.batch
	only.Name = b.Neighbours.Base
	only.launcher = base
	s.launchers.all = []*launched{only}
	if err := base.Activate(ctx); err != nil {
		return err
	}
	if b.Variant(only.Name) != nil {
		return nil // the resumed journal has it
	}
	variant := variantOf(b, base.Listing())
	variant.Name = only.Name
	b.Variants = append(b.Variants, variant)
	if s.log == nil {
		return nil
	}
	return s.log.Plan(b)
}
