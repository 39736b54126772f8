package main

import (
	"github.com/spf13/cobra"

	"trigger-probe/internal/batch"
	"trigger-probe/internal/render"
	"trigger-probe/internal/text"
)

const mostTrendJournals = 100_000

func newTrendCmd(s *streams) *cobra.Command {
	request := batch.TrendRequest{Last: batch.DefaultTrendLength}
	var format string
	cmd := &cobra.Command{
		Use:   "trend [SKILL]",
		Short: "Show this project's measurements over time, for free",
		Long: `List this project's journals by date, commit and model. It marks significant
losses, and says what changed from one measurement to the next.`,
		Example: `  trigger-probe trend pdf
  trigger-probe trend --journal nightly --format html > trend.html`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSetNames,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				request.Skill = args[0]
			}
			trend, err := request.Trend()
			if err != nil {
				return err
			}
			if format == "json" {
				return text.WriteJSON(s.out, trend)
			}
			return s.showDocument(format, render.Trend(trend))
		},
	}
	addGroup(cmd, "Journals", func(f *flagSet) {
		f.Var(textsFlag{&request.Journals}, "journal",
			"read this `path`, a journal or a folder of them, in place of the project's; can be repeated")
		f.Var(countFlag(&request.Last, mostTrendJournals), "last", "read the project's last `N` journals")
	})
	addFormatFlag(cmd, s, &format, "table", "json", "markdown", "html")
	return cmd
}
