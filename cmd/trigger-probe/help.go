package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

type flagSet = pflag.FlagSet

// groupKey is the annotation that holds the heading under which a flag is shown.
const groupKey = "group"

// addGroup adds the flags that define adds, under a heading of the help.
func addGroup(cmd *cobra.Command, heading string, define func(*flagSet)) {
	group := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	group.SortFlags = false
	define(group)
	cmd.Flags().SortFlags = false
	group.VisitAll(func(flag *pflag.Flag) {
		flag.Annotations = map[string][]string{groupKey: {heading}}
		cmd.Flags().AddFlag(flag)
	})
}

// showFlagsInGroups has the help of a command and its subcommands list flags under their headings.
func showFlagsInGroups(root *cobra.Command, width int) {
	cobra.AddTemplateFunc("flagGroups", func(cmd *cobra.Command) string { return flagGroups(cmd.Flags(), width) })
	const plainList = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), plainList, "{{flagGroups .}}", 1))
}

func flagGroups(flags *flagSet, width int) string {
	var headings []string
	groups := map[string]*flagSet{}
	flags.VisitAll(func(flag *pflag.Flag) {
		heading := "Flags"
		if given := flag.Annotations[groupKey]; given != nil {
			heading = given[0]
		}
		if !slices.Contains(headings, heading) {
			headings = append(headings, heading)
			groups[heading] = pflag.NewFlagSet(heading, pflag.ContinueOnError)
			groups[heading].SortFlags = false
		}
		groups[heading].AddFlag(flag)
	})
	var sections []string
	for _, heading := range headings {
		sections = append(sections, heading+":\n"+groups[heading].FlagUsagesWrapped(width))
	}
	return strings.TrimRight(strings.Join(sections, "\n"), " \n")
}
