package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"trigger-probe/internal/journal"
)

func newReportCmd(s *streams) *cobra.Command {
	var o outputOptions
	cmd := &cobra.Command{
		Use:   "report JOURNAL...",
		Short: "Merge journals and print their report, with no model call",
		Example: `  trigger-probe report run.jsonl --format html > report.html
  trigger-probe report shard-*.jsonl --check --format markdown`,
		Args: journalArgs(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			b, err := journal.Read(paths...)
			if err != nil {
				return err
			}
			return o.show(cmd, s, b, true)
		},
	}
	o.addFlags(cmd, s)
	return cmd
}

// journalArgs words a wrong number of journals.
func journalArgs(count cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if count(cmd, args) != nil {
			return fmt.Errorf("usage: %s; every probe and sweep prints the path of its journal", cmd.UseLine())
		}
		return nil
	}
}
