package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"trigger-probe/internal/judge/judgerun"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/change"
	"trigger-probe/internal/lint/lintrun"
	"trigger-probe/internal/lint/output"
	"trigger-probe/internal/lint/packs"
	"trigger-probe/internal/lint/spec"
	"trigger-probe/internal/text"
)

type lintOptions struct {
	lintrun.Request
	asking               askOptions
	packs, agentProfiles []string
	format               string
	changed              bool
	listRules, verbose   bool
}

func newLintCmd(s *streams) *cobra.Command {
	var o lintOptions
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check the files of skills and subagents",
		Long: `Check the skills and subagent definitions under each PATH (default: this folder).
Files are read and never run, and no model is called without --judge.
Exit 0: approved; 1: rejected; 2: bad input or BLOCKED.

The default packs suit everybody. gauge, agentops and subagent are the styles of three
particular houses, and are for those houses: on any other collection they flood the report.

A comment silences a rule on its own line and the next:
  <!-- trigger-probe-ignore broken-link: the build writes this file -->
.trigger-probe.yaml does so for a repository:
  lint: {disable: [body-size], allow-fields: [origin]}`,
		Example: `  trigger-probe lint .claude/skills
  trigger-probe lint --base origin/main --format github
  trigger-probe lint .claude/agents --judge --base origin/main --report ../record.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := o.complete(cmd, paths); err != nil {
				return err
			}
			if o.listRules {
				return o.printRules(s)
			}
			return o.run(s)
		},
	}
	addGroup(cmd, "Rules", func(f *flagSet) {
		f.StringSliceVar(&o.packs, "pack", packs.Default(),
			"rule `packs`: spec and effects; the house styles gauge, agentops and subagent; or all")
		f.Var(choiceFlag(&o.Profile, lint.Profiles()...), "profile",
			"the `host` or house whose expectations apply: claude-code, portable, canonical or external-observation")
		f.BoolVar(&o.Strict, "strict", false, "reject on warnings too, and on notes about style")
		f.Var(textFlag(&o.Base), "base", "gate only on what the commits since `REF` touched, and file older findings")
		f.BoolVar(&o.changed, "changed", false, "short for --base "+change.DefaultBase)
		f.BoolVar(&o.listRules, "list-rules", false, "print the rules and exit")
		f.Var(countFlag(&o.ListingBudget, math.MaxInt32), "listing-budget", fmt.Sprintf(
			"`characters` in the skill listing (default: $SLASH_COMMAND_TOOL_CHAR_BUDGET, else %d)", spec.DefaultBudget))
		f.StringSliceVar(&o.AllowedTerms, "allow-term", nil, "gauge: Japanese `terms` that L1 lets pass")
		f.StringVar(&o.TargetModel, "target-model", "",
			"gauge: the `model` that the skills are for; Fable 5 makes RR-1 fail")
		f.StringSliceVar(&o.agentProfiles, "agent-profile", nil,
			"subagent: the allowed settings, each as `MODEL[:EFFORT]`")
	})
	addGroup(cmd, "Output", func(f *flagSet) {
		// Text even in a pipe: hooks and CI logs are read by people.
		f.Var(choiceFlag(&o.format, "text", "json", "sarif", "github"), "format",
			"output `format`: text, json, sarif or github")
		f.BoolVarP(&o.verbose, "verbose", "v", false, "list every place, note and limitation instead of counting them")
		f.Var(textFlag(&o.Record), "report",
			"also write the JSON report with a digest to `FILE`, which must be new and outside any git tree")
	})
	addGroup(cmd, askHeading, func(f *flagSet) {
		f.BoolVar(&o.Judging, "judge", false,
			"put the subagent pack's questions to a model, with one call for each definition")
	})
	o.asking.addFlags(cmd)
	o.asking.addCapFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("base", "changed")
	return cmd
}

// complete checks the flags and fills in the options that follow from them.
func (o *lintOptions) complete(cmd *cobra.Command, paths []string) (err error) {
	o.Paths = paths
	if len(paths) == 0 {
		o.Paths = []string{"."}
	}
	o.ToolVersion = buildVersion()
	switch {
	case o.asking.dryRun && !o.Judging:
		return errors.New("--dry-run prices --judge; without that, lint spends nothing")
	case o.listRules && !cmd.Flags().Changed("pack"):
		o.packs = []string{"all"}
	case o.Judging: // the one pack that has questions
		o.packs = append(o.packs, "subagent")
	}
	o.Packs, err = packs.Select(o.packs)
	if err != nil {
		return err
	}
	o.Evidence = o.format == "json" || o.Record != ""
	if o.changed {
		o.Base = change.DefaultBase
	}
	// Claude Code, too, passes over a value that is no number.
	budget, _ := strconv.Atoi(os.Getenv("SLASH_COMMAND_TOOL_CHAR_BUDGET"))
	o.ListingBudget = cmp.Or(o.ListingBudget, max(budget, 0))
	for _, profile := range o.agentProfiles {
		model, effort, _ := strings.Cut(profile, ":")
		if model == "" {
			return fmt.Errorf("--agent-profile %q names no model; write MODEL or MODEL:EFFORT", profile)
		}
		o.AgentProfiles = append(o.AgentProfiles, lint.AgentProfile{Model: model, Effort: effort})
	}
	return nil
}

func (o *lintOptions) printRules(s *streams) error {
	if o.format == "json" {
		return output.RuleListJSON(s.out, o.Packs)
	}
	_, err := s.out.Write(output.RuleList(o.Packs))
	return err
}

func (o *lintOptions) run(s *streams) error {
	// Little outlives a skill, so by default the collector would run all the time.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	run, err := lintrun.Start(o.Request)
	if err != nil {
		return err
	}
	if !o.Judging || run.Report.Aborted && o.asking.dryRun {
		return o.finish(s, run)
	}
	judging := judgerun.Options{Scenario: o.asking.cli.ScenarioPath}
	judging.Options, err = o.asking.options(run.Settings)
	if err != nil {
		return err
	}
	if o.asking.dryRun {
		return showCallPlan(s, o.format == "json", run.Plan(judging))
	}
	c := openConsole(s, o.asking.yes)
	run.Judge(c.ctx, c.user, judging)
	c.close()
	return c.outcome(o.finish(s, run))
}

func (o *lintOptions) finish(s *streams, run *lintrun.Run) error {
	if !o.asking.dryRun {
		run.Finish()
	}
	var err error
	switch o.format {
	case "json":
		err = text.WriteJSON(s.out, run.Report)
	case "sarif":
		err = output.SARIF(s.out, run.Report)
	case "github":
		_, err = s.out.Write(output.GitHub(run.Report, o.verbose))
	default:
		err = showLines(s, output.Lines(run.Report, o.verbose))
	}
	return cmp.Or(err, exitOf(run.Report.Verdict))
}

func exitOf(verdict lint.Verdict) error {
	switch verdict {
	case lint.Approved:
		return nil
	case lint.Rejected:
		return exitError{code: exitCheckFailed}
	}
	return exitError{code: exitRefused}
}

// showLines keeps each line whole in a pipe, where a program may look for it.
func showLines(s *streams, lines []string) error {
	if s.outTTY {
		return s.terminal().Lines(lines)
	}
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(text.Line(line) + "\n")
	}
	_, err := io.WriteString(s.out, out.String())
	return err
}
