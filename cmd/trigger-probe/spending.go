package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"trigger-probe/costguard"
	"trigger-probe/evalset"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/clis"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// Limits on flags, far above any real use.
const (
	mostCalls   = 10_000_000
	mostWorkers = 64
	mostTurns   = 100
)

// spendOptions are the flags of every command that can call the model.
type spendOptions struct {
	batch  batch.Options
	env    environmentOptions
	dryRun bool
	yes    bool
}

func (o *spendOptions) addFlags(cmd *cobra.Command) {
	o.batch = batch.DefaultOptions()
	b := &o.batch
	addGroup(cmd, "Spending", func(f *flagSet) {
		f.BoolVar(&o.dryRun, "dry-run", false, "print the calls and the time at most, and start nothing")
		f.BoolVarP(&o.yes, "yes", "y", false, "do not ask before spending")
		f.BoolVar(&b.Floor, "floor", false,
			fmt.Sprintf("the smallest check: a cap of %d runs that nothing raises", costguard.FloorLimit))
		f.Var(countFlag(&b.MaxCalls, mostCalls), "max-calls", "the cap on runs, `N`")
		f.Var(amountFlag(&b.MaxCostUSD), "max-cost-usd", "start no more runs once they have cost this `amount`")
		f.Var(textFlag(&b.Journal), "journal", "keep the trials in this new `file` (default: one in your cache folder)")
		f.BoolVar(&b.Resume, "resume", false, "make only the runs that the journal lacks (default: this batch's latest)")
	})
	o.env.addFlags(cmd)
	e := &o.env.env
	addGroup(cmd, "Runs", func(f *flagSet) {
		f.Var(countFlag(&b.Settings.RunsPerQuery, routing.MaxRunsPerQuery), "runs-per-query",
			"run each query exactly `N` times (default: as few as settle it, and at most 5)")
		f.Lookup("runs-per-query").DefValue = "" // the usage has said it
		f.BoolVar(&b.Settings.StopEarly, "stop-early", false, "stop repeating a query once its pass or fail cannot change")
		f.Var(thresholdFlag(&b.Settings.Threshold), "trigger-threshold",
			"the `rate` from which a query counts as triggering")
		f.Var(countFlag(&b.Workers, mostWorkers), "num-workers", "let `N` runs talk to the model at once")
		f.Var(timeoutFlag(&e.Timeout), "timeout", "the `time` for one run, in seconds or as a duration")
		f.Var(countFlag(&e.MaxTurns, mostTurns), "max-turns", "watch each run for `N` turns")
		f.BoolVar(&e.KeepGoing, "keep-going", false,
			"watch a negative on after the model starts work or asks a question")
	})
}

// options checks the flags. The caller adds the sets.
func (o *spendOptions) options(cmd *cobra.Command) (options batch.Options, err error) {
	options = o.batch
	options.ExactRuns = cmd.Flags().Changed("runs-per-query")
	options.Env, options.Alternatives, err = o.env.environments(cmd)
	if err != nil {
		return options, err
	}
	for _, cli := range options.Alternatives.CLIs {
		options.Env.Installed = append(options.Env.Installed, clis.InstalledNames(cli.Driver)...)
		options.Env.SkillFolders = append(options.Env.SkillFolders, clis.SkillFolders(cli.Driver)...)
		options.Env.ProjectConfigPaths = append(options.Env.ProjectConfigPaths,
			clis.ListProjectConfigPaths(cli.Driver, options.Env.Cwd)...)
	}
	if path := o.env.defaults.Path; path != "" {
		options.Notes = []string{"Defaults are taken from " + path}
	}
	return options, err
}

// planBatch counts a batch's runs and, if they are over the cap, words the command that fits.
func planBatch(cmd *cobra.Command, options batch.Options) (*batch.Plan, error) {
	plan, err := batch.NewPlan(options)
	if err != nil || plan.WithinLimit {
		return plan, err
	}
	plan.Hint = fittingHint(cmd, cmd.Flags().Args(), plan.Fit())
	if options.Floor {
		plan.Hint = formatFloorHint(cmd, plan, options)
	}
	return plan, nil
}

// formatFloorHint narrows a batch to one skill and one eval set, since --sample applies to each.
func formatFloorHint(cmd *cobra.Command, plan *batch.Plan, options batch.Options) string {
	if options.Change != nil {
		return "the required runs of the neighbours do not fit into a floor; leave out --floor"
	}
	skills := plan.ListTargets()
	if len(skills) < 2 && len(options.Sets) < 2 {
		return plan.Hint
	}
	set := options.Sets[slices.IndexFunc(options.Sets, func(set evalset.Set) bool { return set.Concerns(skills[0]) })]
	var args []string
	if cmd.Name() == "sweep" {
		args = skills[:1]
	}
	return fmt.Sprintf("a floor holds one skill and one eval set, so of %s and %s this keeps only %s in %s; %s",
		text.Count(len(skills), "skill"), text.Count(len(options.Sets), "eval set"), skills[0], set.Path,
		fittingHint(cmd, args, append(plan.Fit(), "--eval-set", set.Path)))
}

// showPlan prints a dry run.
func showPlan(s *streams, format string, plan *batch.Plan) error {
	if plan.NeighbourNote != "" {
		s.tell(plan.NeighbourNote)
	}
	if format == "table" {
		return s.terminal().Plan(plan.Plan, plan.ImportedSets)
	}
	s.tell(plan.Sampling + ".")
	for _, line := range routing.FormatImportedSets(plan.ImportedSets) {
		s.tell(line)
	}
	return text.WriteJSON(s.out, struct {
		costguard.Plan
		ImportedSets []routing.ImportedSet `json:"imported_sets,omitempty"`
	}{plan.Plan, plan.ImportedSets})
}
