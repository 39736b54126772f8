package routing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file is the one held-out rule of --check, audit and tune.

// TuningSplit is the split that reports give a case which has none, and the one that tune selects a description on.
const TuningSplit = "tuning"

// heldOutSplits are in order of preference.
var heldOutSplits = []string{"heldout", "held-out", "held_out", "holdout", "hold-out", "hold_out", "test", "validation"}

// selectionSplits are declared, by their names, to be what the description was selected on.
var selectionSplits = []string{TuningSplit, "train", "training"}

// HeldOutRule decides which cases of one skill are held out.
type HeldOutRule struct {
	// Split is empty for an eval set without splits, all of which is a candidate.
	Split string
	// SelectionCases are those on which an earlier tuning selected the skill's description.
	SelectionCases []CaseID
}

// SelectHeldOutSplit returns requested, or the preferred name among splits if requested is empty. For an eval set
// without splits it returns "".
func SelectHeldOutSplit(splits []string, requested string) (string, error) {
	candidates := heldOutSplits
	if requested != "" {
		candidates = []string{strings.ToLower(strings.TrimSpace(requested))}
	}
	for _, name := range candidates {
		if slices.Contains(splits, name) {
			return name, nil
		}
	}
	available := cmp.Or(strings.Join(splits, ", "), "none")
	switch {
	case requested != "":
		return "", fmt.Errorf("it has no split %q; its splits are: %s", requested, available)
	case len(splits) > 0:
		return "", fmt.Errorf("it has no split named heldout, test or validation; choose one with --split: %s", available)
	}
	return "", nil
}

// IsInSplit reports whether a case of the given split is held out unless it selected the description.
func (r HeldOutRule) IsInSplit(split string) bool { return r.Split == "" || split == r.Split }

// IsHeldOut reports whether a case is in the split, and is not known to have selected the description.
func (r HeldOutRule) IsHeldOut(id CaseID, split string) bool {
	return r.IsInSplit(split) && !slices.Contains(selectionSplits, split) && !slices.Contains(r.SelectionCases, id)
}

// findHeldOutRule returns the rule for a target's labels, and false if none of their splits is held out. The splits are
// those of the positives, since a negative may come from the eval set of another skill.
func (v *Variant) findHeldOutRule(target string, labels []Label) (HeldOutRule, bool) {
	var splits []string
	for _, label := range labels {
		if label.Positive {
			splits = appendNew(splits, label.Split)
		}
	}
	rule := HeldOutRule{SelectionCases: v.SelectionCases[target]}
	if len(splits) == 1 { // the set has no splits, or --split chose this one
		rule.Split = splits[0]
		return rule, true
	}
	var err error
	rule.Split, err = SelectHeldOutSplit(splits, "")
	return rule, err == nil
}
