package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"trigger-probe/internal/batch"
	"trigger-probe/internal/render"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// outputOptions are the flags of every command that prints a report.
type outputOptions struct {
	format   string
	explain  bool
	check    bool
	minimums routing.Minimums
}

func (o *outputOptions) addFlags(cmd *cobra.Command, s *streams) {
	o.minimums = routing.DefaultMinimums()
	addFormatFlag(cmd, s, &o.format, "table", "json", "markdown", "junit", "html")
	addGroup(cmd, "Output", func(f *flagSet) {
		o.addExplainFlag(f)
		f.BoolVar(&o.check, "check", false, "exit 1 unless every skill reaches the least precision and recall")
		f.Var(shareFlag(&o.minimums.Precision), "min-precision", "the least `precision` that passes; implies --check")
		f.Var(shareFlag(&o.minimums.Recall), "min-recall", "the least `recall` that passes; implies --check")
	})
}

func (o *outputOptions) addExplainFlag(f *flagSet) {
	f.BoolVar(&o.explain, "explain", false, "show what the model did in each run that went wrong")
}

func (o *outputOptions) checking(cmd *cobra.Command) bool {
	return o.check || cmd.Flags().Changed("min-precision") || cmd.Flags().Changed("min-recall")
}

// runAndShow runs a batch and prints its report.
func (o *outputOptions) runAndShow(cmd *cobra.Command, s *streams, plan *batch.Plan, yes bool) error {
	c := openConsole(s, yes)
	b, err := plan.Run(c.ctx, c.user)
	c.close()
	if err == nil {
		err = o.show(cmd, s, b, false)
	}
	return c.outcome(err)
}

// shown is how a report that has been printed came out.
type shown struct {
	outcome  *routing.Outcome
	troubles []string
	gateResult
}

// gateResult sums up the quality gates of a report. Its zero value stands for a pass, or for no gate.
type gateResult struct {
	hasFailure    bool
	lacksEvidence bool
	// hasMisroutedQuery is a failure that no further run could undo.
	hasMisroutedQuery bool
}

// show prints a batch's report, and returns the error that gives its exit code.
func (o *outputOptions) show(cmd *cobra.Command, s *streams, b *routing.Batch, needsAllShards bool) error {
	write := o.writeSweep
	if b.HeldOut != "" {
		write = o.writeTuning
	} else if b.HasVariants() {
		write = o.writeVariants
	}
	if b.HeldOut != "" && (o.format == "junit" || o.checking(cmd)) {
		return errors.New("this is the journal of a tuning, which has no JUnit report and no --check")
	}
	o.check = o.checking(cmd)
	result, err := write(s, b)
	if err != nil {
		return printingFailed(err)
	}
	var why error
	if len(result.troubles) > 0 {
		why = s.unlessShown(o.format, errors.New(strings.Join(result.troubles, "\n")))
	}
	switch {
	case result.hasMisroutedQuery:
		return exitError{exitCheckFailed, why}
	case result.lacksEvidence, result.outcome.Incomplete(), needsAllShards && len(result.outcome.MissingShards) > 0:
		return exitError{exitIncomplete, why}
	case result.hasFailure:
		return exitError{exitCheckFailed, why}
	}
	return nil
}

// finish adds the check and the explanations that were asked for.
func (o *outputOptions) finish(reports ...*routing.Sweep) (result gateResult) {
	isMissing := func(r routing.Requirement) bool { return r.Status == routing.EvidenceMissing }
	for _, report := range reports {
		if o.check && !report.Judge(o.minimums) {
			result.hasFailure = true
			result.lacksEvidence = result.lacksEvidence || slices.ContainsFunc(report.QualityGate.Unmet(), isMissing)
			result.hasMisroutedQuery = result.hasMisroutedQuery || report.Neighbours.ListHarmedSkills() != nil
		}
		if o.explain {
			report.Explain()
		}
	}
	return result
}

func printingFailed(err error) error {
	return exitError{exitIncomplete, fmt.Errorf("printing the report: %w", err)}
}

func (o *outputOptions) writeSweep(s *streams, b *routing.Batch) (shown, error) {
	report := routing.Score(b)
	result := shown{outcome: &report.Outcome, gateResult: o.finish(report)}
	result.troubles = render.Troubles(report)
	switch {
	case o.format == "table":
		return result, s.terminal().Report(report)
	case o.format == "markdown":
		return result, render.Markdown(s.out, report)
	case o.format == "junit":
		return result, render.JUnit(s.out, report)
	case o.format == "html":
		return result, render.HTML(s.out, report)
	case report.Single:
		return result, text.WriteJSON(s.out, &report.Skills[0])
	}
	return result, text.WriteJSON(s.out, report)
}

func (o *outputOptions) writeVariants(s *streams, b *routing.Batch) (shown, error) {
	report := routing.ScoreVariants(b)
	result := shown{outcome: &report.Outcome, gateResult: o.finish(report.Variants...)}
	result.troubles = render.VariantTroubles(report)
	switch o.format {
	case "json":
		return result, render.VariantsJSON(s.out, report)
	case "junit":
		return result, render.VariantsJUnit(s.out, report)
	case "html":
		return result, render.VariantsHTML(s.out, report)
	}
	return result, s.showDocument(o.format, render.Variants(report))
}

func (o *outputOptions) writeTuning(s *streams, b *routing.Batch) (shown, error) {
	report := routing.ScoreTuning(b)
	if report.HeldOut != nil {
		o.finish(report.HeldOut.Variants...)
	}
	result := shown{outcome: &report.Outcome, troubles: render.OutcomeTroubles(&report.Outcome)}
	if report.LacksEvidence {
		result.lacksEvidence = true
		result.troubles = append(result.troubles, "There is no verdict, since some queries have no valid run")
	}
	if o.format == "json" {
		return result, render.TuningJSON(s.out, report)
	}
	return result, s.showDocument(o.format, render.Tuning(report))
}

func (s *streams) showDocument(format string, d *render.Document) error {
	switch format {
	case "markdown":
		return d.Markdown(s.out)
	case "html":
		return d.HTML(s.out)
	}
	return s.terminal().Document(d)
}
