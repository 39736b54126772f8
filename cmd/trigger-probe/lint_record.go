package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/record"
	"trigger-probe/internal/text"
)

// showRecord is `report` for a file that `lint --report` wrote. Like lint, it prints text even in a pipe.
func showRecord(cmd *cobra.Command, s *streams, o *outputOptions, paths []string) error {
	if len(paths) > 1 {
		return errors.New("a lint record cannot be merged with other files; give it alone")
	}
	sealed, data, err := record.Read(paths[0])
	if err != nil {
		return err
	}
	comparison := sealed.CompareFiles()
	switch {
	case o.format == "table" || !cmd.Flags().Changed("format"):
		err = showLines(s, sealed.Lines(comparison, o.explain))
	case o.format == "json":
		for _, line := range comparison.Lines() { // stdout must keep the content that the digest covers
			fmt.Fprintln(s.err, text.Line(line))
		}
		err = text.WriteJSON(s.out, json.RawMessage(data))
	default:
		err = fmt.Errorf("a lint record cannot be shown as %s; choose table or json", o.format)
	}
	if err != nil || !o.check {
		return err
	}
	if sealed.Verdict == lint.Approved && len(comparison.Mismatches) > 0 {
		return errors.New("the record approves files that have changed since; run `trigger-probe lint` again")
	}
	return exitOf(sealed.Verdict)
}
