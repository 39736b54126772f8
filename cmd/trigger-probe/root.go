package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"trigger-probe/evalset"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// version is set by the release build.
var version string

type probeOptions struct {
	measureOptions
	skill     string
	agent     string
	queries   []string
	negatives []string
}

const rootHelp = `Measure whether Claude Code picks a skill on the right prompts, and why not.

Write .trigger-evals/<skill>.json with prompts that should fire the skill, and
near misses:

  [{"query": "Fill in this PDF form", "should_trigger": true},
   {"query": "Convert this CSV to JSON", "should_trigger": false}]

Each run is a real "claude -p" on your own login, in which no tool can change
anything. With --cli it probes Codex, Copilot, Gemini CLI or OpenCode instead.`

func newRootCmd(s *streams) *cobra.Command {
	o := &probeOptions{}
	cmd := &cobra.Command{
		Use:   "trigger-probe",
		Short: "Measure whether Claude Code picks a skill on the right prompts, and why not",
		Long:  rootHelp,
		Example: `  trigger-probe demo                          # simulated, and free
  trigger-probe --skill-name pdf --dry-run    # what it would cost
  trigger-probe --skill-name pdf --explain
  trigger-probe --skill-path ./skills/pdf --query "Merge these two PDFs"`,
		Args:          refuseArguments,
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().NFlag() == 0 {
				return cmd.Help()
			}
			return o.run(cmd, s)
		},
	}
	o.addFlags(cmd, s)
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	cmd.SetOut(s.out)
	cmd.SetErr(s.err)
	cmd.AddCommand(
		newDemoCmd(s),
		newInitCmd(s),
		newUsageCmd(s),
		newSweepCmd(s),
		newTuneCmd(s),
		newReportCmd(s),
		newCompareCmd(s),
		newTrendCmd(s),
		newSkillsCmd(s),
		newAuditCmd(s),
		newLintCmd(s),
	)
	showFlagsInGroups(cmd, s.width)
	for _, each := range append(cmd.Commands(), cmd) {
		refuseRepeats(each.Flags())
	}
	return cmd
}

func (o *probeOptions) addFlags(cmd *cobra.Command, s *streams) {
	addGroup(cmd, "What to measure", func(f *flagSet) {
		f.Var(textFlag(&o.skill), "skill-name",
			"the `skill` to probe (default: the one that --eval-set, --skill-path or a lone set gives)")
		f.Var(textFlag(&o.agent), "agent-name", "probe this `subagent` instead of a skill; it is never started")
		o.env.addDraftFlags(f)
		f.StringArrayVar(&o.queries, "query", nil, "try this `prompt` without an eval set; can be repeated")
		f.StringArrayVar(&o.negatives, "negative-query", nil, "the same for a `prompt` that should not fire the skill")
	})
	o.measureOptions.addFlags(cmd, s)
	cmd.MarkFlagsMutuallyExclusive("query", "eval-set")
	cmd.MarkFlagsMutuallyExclusive("negative-query", "eval-set")
	for _, other := range []string{"skill-name", "skill-path", "description"} {
		cmd.MarkFlagsMutuallyExclusive("agent-name", other)
	}
	_ = cmd.RegisterFlagCompletionFunc("skill-name", completeSetNames)
}

func refuseArguments(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var commands []string
	for _, c := range cmd.Commands() {
		commands = append(commands, c.Name())
	}
	return fmt.Errorf("there is no command %q%s; a skill is given with --skill-name or --skill-path",
		args[0], text.Suggest(args[0], commands))
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(version, info.Main.Version, "devel")
	}
	return cmp.Or(version, "devel")
}

func completeSetNames(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return evalset.DefaultDirectory().Names(), cobra.ShellCompDirectiveNoFileComp
}

func (o *probeOptions) run(cmd *cobra.Command, s *streams) error {
	options, err := o.options(cmd)
	if err != nil {
		return err
	}
	if o.agent != "" {
		options.Env.Kind = routing.Agents
	}
	selection := withDefaults(o.selection, o.env.defaults)
	err = options.SelectProbe(batch.ProbeRequest{
		Selection:       selection,
		Name:            cmp.Or(o.skill, o.agent),
		Queries:         o.queries,
		NegativeQueries: o.negatives,
		Draft:           o.env.draft(),
	})
	if errors.Is(err, batch.ErrSeveralSkills) && o.dryRun && o.env.descriptions == nil {
		err = options.SelectSweep(batch.SweepRequest{Selection: selection}) // it prices them all
	}
	if err != nil {
		return err
	}
	return o.measure(cmd, s, options)
}
