package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// fittingHint is the present command, made real and with some flags replaced, as a shell would take it.
func fittingHint(cmd *cobra.Command, args, flags []string) string {
	words := append(strings.Fields(cmd.CommandPath()), args...)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if name := "--" + flag.Name; name != "--dry-run" && !slices.Contains(flags, name) {
			words = append(words, wordsOf(flag)...)
		}
	})
	return "this fits: " + shellLine(append(words, flags...)...)
}

// shellLine quotes the words that need it.
func shellLine(words ...string) string {
	words = slices.Clone(words)
	needsNoQuotes := regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	for i, word := range words {
		if !needsNoQuotes.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func wordsOf(flag *pflag.Flag) []string {
	name := "--" + flag.Name
	if flag.Value.Type() == "bool" {
		if flag.Value.String() == "true" {
			return []string{name}
		}
		return nil
	}
	values := []string{flag.Value.String()}
	if list, ok := flag.Value.(listFlag); ok {
		values = list.GetSlice()
	}
	var words []string
	for _, value := range values {
		words = append(words, name, value)
	}
	return words
}
