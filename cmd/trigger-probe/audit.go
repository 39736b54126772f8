package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"trigger-probe/internal/audit"
	"trigger-probe/internal/auditrun"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/clis"
	"trigger-probe/internal/render"
	"trigger-probe/internal/text"
)

type auditOptions struct {
	spendOptions
	request auditrun.Request
	format  string
}

func newAuditCmd(s *streams) *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:   "audit [SKILL]",
		Short: "Give a verdict on each skill, from its text and a measurement",
		Long: `Give a verdict on a skill, from its description, its neighbours and a measurement.

SKILL is a name or a folder. Without one, or with a folder of skills, the whole
collection is audited. Nothing is edited, and nothing is spent without --measure,
--floor, --deep or --judge. The verdict is PASS (exit 0), FIX or HOLD (exit 1).
A skill that fires on its own is on HOLD until its held-out test is measured.`,
		Example: `  trigger-probe audit
  trigger-probe audit ./skills/pdf --skills-dir skills
  trigger-probe audit pdf --dry-run
  trigger-probe audit pdf --measure
  trigger-probe audit pdf --journal run.jsonl`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSetNames,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.request.Skill = cmp.Or(args...)
			if len(args) == 1 && args[0] == "" { // as from an unset shell variable
				return errors.New("SKILL is empty; leave it out to audit the collection")
			}
			c := openConsole(s, o.yes)
			defer c.close()
			return c.outcome(o.run(cmd, s, c))
		},
	}
	r := &o.request
	addGroup(cmd, "Audit", func(f *flagSet) {
		f.BoolVar(&r.Measure, "measure", false, "run the held-out test")
		f.BoolVar(&r.Judge, "judge", false, "ask a model what no rule can decide, with one call for each skill")
		addEvalSetFlags(f, &r.Selection)
		f.Var(textFlag(&r.Selection.Split), "split", "the `split` that is held out (default: heldout, test or validation)")
		f.Var(textFlag(&r.Table), "routing-table", "take roles, layers and known winners from this YAML or JSON `file`")
		f.Var(textFlag(&r.Base), "base", "require the floor if the description was widened since this git `ref`")
		f.BoolVar(&r.Deep, "deep", false,
			"probe the nearest skill beside the description of --base, and beside the present one")
		f.Uint64Var(&r.Selection.Seed, "seed", batch.DefaultSeed, "which `pair` of queries the floor takes")
	})
	o.addFlags(cmd)
	cmd.Flags().Lookup("floor").Usage = "run one positive and one negative, twice each"
	cmd.Flags().Lookup("journal").Usage = "take the held-out results from this `file`; with --measure, keep them in it"
	addFormatFlag(cmd, s, &o.format, "table", "json", "markdown", "html")
	return cmd
}

func (o *auditOptions) run(cmd *cobra.Command, s *streams, c *console) (err error) {
	request := o.request
	request.DryRun = o.dryRun
	request.Scenario = o.env.cli.ScenarioPath
	request.Batch, err = o.options(cmd)
	if err := cmp.Or(err, o.env.refuseVariants(cmd)); err != nil {
		return o.refuse(s, c, err)
	}
	request.Selection = withDefaults(request.Selection, o.env.defaults)
	var remove func()
	request.Installed, remove, err = clis.Installed(request.Batch.Env.Driver, request.Batch.Env.Cwd)
	defer remove()
	if err != nil {
		return o.refuse(s, c, err)
	}
	run, err := auditrun.Prepare(c.ctx, request, c.user)
	if err != nil {
		return o.refuse(s, c, err)
	}
	defer run.Close()
	if !run.Plan.WithinLimit {
		run.Plan.Hint = fittingHint(cmd, cmd.Flags().Args(), run.Fit())
	}
	if o.dryRun {
		return o.showPlan(s, run.Plan)
	}
	report, err := run.Report(c.ctx)
	if err != nil {
		return o.refuse(s, c, err)
	}
	c.clearProgress()
	if err := o.write(s, report, run.IsCollection); err != nil {
		return err
	}
	worst := report.Skills[0]
	reasons := strings.Join(worst.Reasons, "; ")
	if run.IsCollection {
		reasons = fmt.Sprintf("the worst of %s is %s: %s", text.Count(len(report.Skills), "skill"), worst.Skill, reasons)
	}
	why := s.unlessShown(o.format, fmt.Errorf("%s: %s", report.Verdict, reasons))
	switch {
	case run.Incomplete:
		return exitError{exitIncomplete, why}
	case !report.OverallPass:
		return exitError{exitCheckFailed, why}
	}
	return nil
}

// refuse prints the report of an audit that could not run.
func (o *auditOptions) refuse(s *streams, c *console, cause error) error {
	if c.user.Interrupted() {
		return cause
	}
	refused := auditrun.Refused(o.request.Skill, cause)
	isListed := o.request.Skill == "" && o.format != "table"
	if err := o.write(s, audit.Collect([]*audit.Report{refused}), isListed); err != nil {
		return err
	}
	return exitError{exitRefused, s.unlessShown(o.format, cause)}
}

func (o *auditOptions) write(s *streams, report *audit.Collection, isCollection bool) error {
	var err error
	switch {
	case o.format == "json" && isCollection:
		err = text.WriteJSON(s.out, report)
	case o.format == "json":
		err = text.WriteJSON(s.out, report.Skills[0])
	case o.format == "table" && !isCollection:
		err = s.terminal().Audit(report.Skills[0])
	default:
		err = s.showDocument(o.format, render.Audits(report, o.format != "table"))
	}
	if err != nil {
		return printingFailed(err)
	}
	return nil
}

func (o *auditOptions) showPlan(s *streams, plan auditrun.Plan) error {
	if o.format != "table" {
		return text.WriteJSON(s.out, plan)
	}
	if err := s.terminal().Plan(plan.Plan, plan.ImportedSets); err != nil || plan.Shares() == "" {
		return err
	}
	_, err := fmt.Fprintln(s.out, plan.Shares())
	return err
}
