package routing

import (
	"fmt"
	"slices"
	"strings"
)

// warnings are those about one target.
func (s *scorer) warnings(r *Report) []string {
	var found []string
	if warning := s.listed().Warning; warning != "" {
		found = append(found, warning)
	}
	var fires, reads, late, onThreshold, turnLimits int
	lateFrom := max(1, s.variant.Conditions.MaxTurns-2)
	for i := range r.Results {
		result := &r.Results[i]
		fires += result.Triggers
		reads += result.FileReadTriggers
		if result.OnThreshold {
			onThreshold++
		}
		for _, run := range result.Observed {
			if run.FiredAt > lateFrom {
				late++
			}
		}
		if result.ShouldTrigger {
			turnLimits += result.Endings.TurnLimit
		}
	}
	if fires == 0 && r.Positives > 0 && *r.Recall == 0 {
		found = append(found, s.neverFired(r, turnLimits > 0))
	}
	if reads > 0 {
		found = append(found, fmt.Sprintf("%s fired only by a read of its SKILL.md, which is how %s loads a skill; "+
			"a model may also read one just to learn what it is", r.SkillName, s.variant.Conditions.CLI))
	}
	if late > 0 {
		found = append(found, fmt.Sprintf("%d of %d fires of %s came in the last two turns, "+
			"so later ones may have been missed; raise --max-turns", late, fires, r.SkillName))
	}
	if onThreshold > 0 {
		found = append(found, fmt.Sprintf("%s sits exactly on the threshold in %d of its queries, "+
			"which counts as triggering; an odd --runs-per-query avoids ties", r.SkillName, onThreshold))
	}
	return found
}

func (s *scorer) neverFired(r *Report, ranOutOfTurns bool) string {
	var causes []string
	if len(r.Leaks) > 0 {
		causes = append(causes, r.Leaks[0].Skill+" takes its queries")
	}
	if s.listed().Shown == Dropped {
		causes = append(causes, "the model saw only its name")
	} else {
		causes = append(causes, "the description does not match how the queries ask")
	}
	causes = append(causes, "the model can do these tasks unaided")
	if !s.variant.Conditions.InProject {
		causes = append(causes, "the queries need files or earlier turns (see the cases' files and history, and --cwd)")
	}
	if ranOutOfTurns {
		causes = append(causes, "the runs need more turns (--max-turns)")
	}
	return fmt.Sprintf("%s never fired. Likely causes: %s", r.SkillName, strings.Join(causes, "; "))
}

// Warnings about the cost, which are also given while a batch runs.
const (
	CostIsAGuess = "the CLI does not know this model's prices, so the cost is its guess, " +
		"and --max-cost-usd rests on that guess"
	ExtraUsageBilled = "the subscription's allowance is spent, so runs were billed as extra usage"
)

// warnings are those about the whole batch.
func (b *Batch) warnings(variant *Variant, served []string) []string {
	found := slices.Clone(b.Warnings)
	conditions := &variant.Conditions
	if conditions.NoReading != "" {
		found = append(found, "the model cannot read files in these runs: "+conditions.NoReading)
	}
	// A full ID has a version in it, or its provider before a slash.
	if asked := conditions.RequestedModel; asked != "" && !strings.ContainsAny(asked, "0123456789/") {
		found = append(found, fmt.Sprintf("--model %s is an alias, whose meaning changes over time; "+
			"pass a full model ID to get figures that can be compared", asked))
	}
	if len(served) > 1 {
		found = append(found, "more than one model answered: "+strings.Join(served, ", "))
	}
	if strings.Contains(conditions.CLIVersion, versionSeparator) {
		found = append(found, "the runs come from more than one CLI version: "+conditions.CLIVersion)
	}
	if slices.ContainsFunc(b.Trials, func(t *Trial) bool { return t.CostGuessed }) {
		found = append(found, CostIsAGuess)
	}
	if slices.ContainsFunc(b.Trials, func(t *Trial) bool { return t.ExtraUsage }) {
		found = append(found, ExtraUsageBilled)
	}
	return found
}
