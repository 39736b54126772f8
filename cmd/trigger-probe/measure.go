package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"trigger-probe/internal/batch"
	"trigger-probe/internal/config"
	"trigger-probe/routing"
)

const mostSampled = 1_000_000

// measureOptions are the flags that a probe and a sweep share.
type measureOptions struct {
	spendOptions
	output    outputOptions
	selection batch.Selection
	shard     shard
}

type shard batch.Shard

func (s shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func parseShard(given string) (s shard, _ error) {
	index, count, _ := strings.Cut(given, "/")
	s.Index, _ = strconv.Atoi(index)
	s.Count, _ = strconv.Atoi(count)
	if s.Index < 1 || s.Index > s.Count || s.Count > routing.MaxShards {
		return s, errors.New("want I/N with I from 1 to N, such as 1/4")
	}
	return s, nil
}

func addEvalSetFlags(f *flagSet, selection *batch.Selection) {
	f.Var(textsFlag{&selection.EvalSets}, "eval-set",
		"the eval sets: a `path` of a file or a folder, a glob, or a name in .trigger-evals; can be repeated")
	f.Var(textFlag(&selection.Keys.Query), "query-key", "the `field` that holds a case's prompt, if it cannot be told")
	f.Var(textFlag(&selection.Keys.Label), "label-key", "the `field` that holds a case's label, if it cannot be told")
}

// withDefaults fills in what the flags leave open from the repository's file.
func withDefaults(selection batch.Selection, defaults config.Config) batch.Selection {
	if len(selection.EvalSets) == 0 {
		selection.EvalSets = defaults.EvalSets
		selection.Keys.Query = cmp.Or(selection.Keys.Query, defaults.QueryKey)
		selection.Keys.Label = cmp.Or(selection.Keys.Label, defaults.LabelKey)
	}
	return selection
}

func (o *measureOptions) addFlags(cmd *cobra.Command, s *streams) {
	addGroup(cmd, "Cases", func(f *flagSet) {
		addEvalSetFlags(f, &o.selection)
		f.Var(textFlag(&o.selection.Split), "split", "run only the cases of this `split`")
		f.Var(countFlag(&o.selection.Sample, mostSampled), "sample", "run `N` cases of each set, with both labels")
		f.Uint64Var(&o.selection.Seed, "seed", batch.DefaultSeed, "which `sample` to take")
		f.Var(checked[shard]{&o.shard, parseShard}, "shard",
			"run part `I/N` of the queries; \"report\" merges the parts' journals")
	})
	o.spendOptions.addFlags(cmd)
	o.output.addFlags(cmd, s)
}

func (o *measureOptions) measure(cmd *cobra.Command, s *streams, options batch.Options) error {
	options.Shard = batch.Shard(o.shard)
	if o.output.checking(cmd) && o.shard.Count > 1 {
		return errors.New("one shard can never pass a check; run `trigger-probe report --check` on all their journals")
	}
	if o.output.checking(cmd) {
		options.Gate = &o.output.minimums
	}
	plan, err := planBatch(cmd, options)
	if err != nil {
		return err
	}
	for _, note := range plan.Notes {
		s.tell(note)
	}
	if o.dryRun {
		return showPlan(s, o.output.format, plan)
	}
	return o.output.runAndShow(cmd, s, plan, o.yes)
}
