package main

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"trigger-probe/costguard"
	"trigger-probe/internal/batch"
)

func newTuneCmd(s *streams) *cobra.Command {
	var o measureOptions
	var name string
	cmd := &cobra.Command{
		Use:   "tune",
		Short: "Race some descriptions, and judge the winner on held-out cases",
		Long: `Race the present description and each --description on the tuning cases, and
judge the winner once against the present one on the held-out cases. A winner
that is better there must also take no query of another skill.

A set with no splits is split by --seed. Nothing is edited.`,
		Example: `  trigger-probe tune --skill-path skills/pdf \
    --description "Fill, merge and OCR PDF files and scans." \
    --description "Use for any task that reads or writes a PDF."`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := o.options(cmd)
			if err := cmp.Or(err, o.env.refuseVariants(cmd, "description")); err != nil {
				return err
			}
			request := batch.ProbeRequest{Selection: withDefaults(o.selection, o.env.defaults), Name: name}
			request.Draft.Path = o.env.skillPath
			collection := withDefaults(batch.Selection{}, o.env.defaults)
			if err := options.SelectTune(request, o.env.descriptions, collection); err != nil {
				return err
			}
			return o.measure(cmd, s, options)
		},
	}
	addGroup(cmd, "What to tune", func(f *flagSet) {
		f.Var(textFlag(&name), "skill-name", "the `skill` (default: the one that --skill-path or a lone set gives)")
		o.env.addDraftFlags(f)
		f.Lookup("description").Usage = "a `wording` to try; can be repeated"
	})
	addGroup(cmd, "Cases", func(f *flagSet) {
		addEvalSetFlags(f, &o.selection)
		f.Var(textFlag(&o.selection.Split), "split", "the `split` that is held out (default: heldout, test or validation)")
		f.Uint64Var(&o.selection.Seed, "seed", batch.DefaultSeed, "which `half` to hold out of a set with no splits")
	})
	o.spendOptions.addFlags(cmd)
	o.batch.MaxCalls = costguard.DefaultTuneLimit
	cmd.Flags().Lookup("max-calls").DefValue = strconv.Itoa(o.batch.MaxCalls)
	addFormatFlag(cmd, s, &o.output.format, "table", "json", "markdown", "html")
	addGroup(cmd, "Output", o.output.addExplainFlag)
	_ = cmd.RegisterFlagCompletionFunc("skill-name", completeSetNames)
	return cmd
}
