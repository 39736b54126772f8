package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"trigger-probe/costguard"
	"trigger-probe/internal/batch"
)

func newSweepCmd(s *streams) *cobra.Command {
	var o measureOptions
	var base string
	cmd := &cobra.Command{
		Use:   "sweep [SKILL...]",
		Short: "Measure every skill that has an eval set, as one batch",
		Long: `Measure every skill that has an eval set, as one batch under one cap.

The sets are those of --eval-set, else those in .trigger-evals, else those
found beside the skills under this folder. A case that several sets share runs
once and is scored for each.`,
		Example: `  trigger-probe sweep --dry-run
  trigger-probe sweep pdf docx
  trigger-probe sweep --skills-dir skills --base origin/main --check`,
		ValidArgsFunction: completeSetNames,
		RunE: func(cmd *cobra.Command, names []string) error {
			options, err := o.options(cmd)
			if err != nil {
				return err
			}
			if base != "" && !cmd.Flags().Changed("max-calls") && !options.Floor {
				options.MaxCalls = costguard.DefaultBaseLimit
				options.Notes = append(options.Notes, fmt.Sprintf(
					"With --base the default cap is %d runs, which include those of the neighbours", options.MaxCalls))
			}
			request := batch.SweepRequest{
				Selection: withDefaults(o.selection, o.env.defaults), Names: names, Base: base, Config: o.env.defaults,
			}
			if err := options.SelectSweep(request); err != nil {
				return err
			}
			return o.measure(cmd, s, options)
		},
	}
	addGroup(cmd, "Cases", func(f *flagSet) {
		f.Var(textFlag(&base), "base",
			"probe only the skills that the changes since this git `ref` can affect, and their neighbours")
	})
	o.addFlags(cmd, s)
	cmd.Flags().Lookup("max-calls").Usage += fmt.Sprintf("; %d with --base", costguard.DefaultBaseLimit)
	return cmd
}
