package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"trigger-probe/internal/journal"
	"trigger-probe/internal/render"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

func newCompareCmd(s *streams) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Say whether journal B is better or worse than journal A",
		Long: `Say whether journal B is better or worse than journal A, allowing for noise.

A and B are each a journal, or a folder that holds the journals of a batch's shards.
It exits 1 on a significant loss.`,
		Example: "  trigger-probe compare before.jsonl after.jsonl",
		Args:    journalArgs(cobra.ExactArgs(2)),
		RunE: func(_ *cobra.Command, paths []string) error {
			c, err := compareJournals(paths[0], paths[1])
			if err != nil {
				return err
			}
			switch format {
			case "table":
				err = s.terminal().Comparison(c)
			case "markdown":
				err = render.ComparisonMarkdown(s.out, c)
			default:
				err = text.WriteJSON(s.out, c)
			}
			switch {
			case err != nil:
				return err
			case c.Incomplete:
				return exitError{exitIncomplete, errors.New(strings.Join(c.Warnings, "\n"))}
			case c.Verdict.Loss():
				return exitError{code: exitCheckFailed}
			}
			return nil
		},
	}
	addFormatFlag(cmd, s, &format, "table", "json", "markdown")
	return cmd
}

func compareJournals(pathA, pathB string) (*routing.Comparison, error) {
	a, err := journal.Read(pathA)
	if err != nil {
		return nil, err
	}
	b, err := journal.Read(pathB)
	if err != nil {
		return nil, err
	}
	return routing.Compare(a, b)
}
