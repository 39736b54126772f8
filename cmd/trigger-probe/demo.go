package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"trigger-probe/internal/batch"
	"trigger-probe/internal/demo"
)

func newDemoCmd(s *streams) *cobra.Command {
	var output outputOptions
	cmd := &cobra.Command{
		Use:   "demo [probe|sweep]",
		Short: "Show a probe and a sweep on a simulated model, for free",
		Long: `Run the real batch, gate and report on a built-in example and a simulated model.

With no argument it shows both as tables. In any other --format it shows the probe.`,
		ValidArgs: []string{"probe", "sweep"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, parts []string) error {
			if !cmd.Flags().Changed("format") {
				output.format = "table"
			}
			if len(parts) > 0 || output.format != "table" {
				return runDemo(cmd, s, &output, len(parts) > 0 && parts[0] == "sweep")
			}
			if err := runDemo(cmd, s, &output, false); err != nil {
				return err
			}
			fmt.Fprintln(s.out)
			return runDemo(cmd, s, &output, true)
		},
	}
	output.addFlags(cmd, s)
	cmd.Flags().Lookup("format").Usage = "output `format`: table, json, markdown, junit, html (default table)"
	return cmd
}

func runDemo(cmd *cobra.Command, s *streams, output *outputOptions, sweep bool) error {
	options, err := demo.Options(sweep)
	if err != nil {
		return err
	}
	plan, err := batch.NewPlan(options)
	if err != nil {
		return err
	}
	return output.runAndShow(cmd, s, plan, true)
}
