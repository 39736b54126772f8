package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"trigger-probe/costguard"
	"trigger-probe/internal/ask"
	"trigger-probe/internal/clis"
	"trigger-probe/internal/config"
	"trigger-probe/internal/text"
)

// askOptions are the flags of a command that puts questions to the model, and makes no runs.
type askOptions struct {
	ask    ask.Options
	cli    clis.Choice
	dryRun bool
	yes    bool
}

const askHeading = "Asking the model"

func (o *askOptions) addFlags(cmd *cobra.Command) {
	o.ask = ask.DefaultOptions()
	addGroup(cmd, askHeading, func(f *flagSet) {
		f.BoolVar(&o.dryRun, "dry-run", false, "print the calls and the time at most, and start nothing")
		f.BoolVarP(&o.yes, "yes", "y", false, "do not ask before spending")
		f.Var(textFlag(&o.ask.Env.Model), "model", "the `model` to ask (default: the CLI's)")
		f.Var(timeoutFlag(&o.ask.Env.Timeout), "timeout", "the `time` for one call, in seconds or as a duration")
		f.Var(textFlag(&o.cli.ClaudePath), "claude", "`path` of the Claude Code CLI (default: claude on the PATH)")
		f.Var(textFlag(&o.cli.ScenarioPath), "fake", "simulate the CLI and the model from this `scenario` file")
	})
}

// addCapFlags comes after addFlags, in a command that can make more than one call.
func (o *askOptions) addCapFlags(cmd *cobra.Command) {
	addGroup(cmd, askHeading, func(f *flagSet) {
		f.Var(countFlag(&o.ask.MaxCalls, mostCalls), "max-calls", "the cap on calls, `N`")
		f.Var(amountFlag(&o.ask.MaxCostUSD), "max-cost-usd", "start no more calls once they have cost this `amount`")
		f.Var(countFlag(&o.ask.Workers, mostWorkers), "num-workers", "make `N` calls at once")
	})
}

// options checks the flags, and fills in the repository's defaults. It starts nothing.
func (o *askOptions) options(defaults config.Config) (options ask.Options, err error) {
	options = o.ask
	options.Env.Model = cmp.Or(options.Env.Model, defaults.Model)
	if strings.HasPrefix(options.Env.Model, "-") {
		return options, fmt.Errorf("%q is no name of a model", options.Env.Model)
	}
	options.Env.Simulated = o.cli.ScenarioPath != ""
	options.Env.Driver, err = o.cli.Driver()
	return options, err
}

// showCallPlan is what --dry-run prints.
func showCallPlan(s *streams, asJSON bool, plan costguard.Plan) error {
	if asJSON {
		return text.WriteJSON(s.out, plan)
	}
	return s.terminal().CallPlan(plan)
}
