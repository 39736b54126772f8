package batch

import (
	"fmt"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// chooseSampling saves runs wherever that makes no decision weaker. It returns the reason for the notice.
func (o *Options) chooseSampling(earlier *routing.Batch) (why string) {
	s := &o.Settings
	defaults := routing.DefaultSettings()
	least := routing.DefaultMinimums()
	isTuning := o.HeldOut != ""
	resumesAdaptive := earlier != nil && earlier.Settings.Sampling != routing.Fixed
	s.Sampling = routing.Fixed
	switch {
	case o.ExactRuns, s.StopEarly, s.RunsPerQuery != defaults.RunsPerQuery:
		return ""
	case s.Threshold != defaults.Threshold:
		return "the threshold is not 0.5"
	case o.Shard.Count > 0:
		return "what reads the shards cannot add any"
	case o.Journal != "" && !resumesAdaptive && !isTuning:
		return "what reads your --journal cannot add any"
	case earlier != nil && earlier.Settings == defaults:
		return "the journal that is resumed did"
	case o.Gate != nil && (o.Gate.Precision > least.Precision || o.Gate.Recall > least.Recall):
		return "a minimum is above 0.9"
	case o.Gate != nil, resumesAdaptive && earlier.Settings.Sampling == routing.ForGate:
		s.Sampling = routing.ForGate
	default:
		s.Sampling = routing.Adaptive
	}
	return ""
}

// samplingNote says how many runs a query gets.
func (o *Options) samplingNote(whyFixed string) string {
	most := o.Settings.RunsPerQuery
	switch {
	case o.HeldOut != "":
		return fmt.Sprintf("Each wording runs each tuning query once, and up to %d times where any is wrong", most)
	case whyFixed != "":
		return fmt.Sprintf("Every query gets %d runs, since %s", most, whyFixed)
	case o.Settings.StopEarly:
		return "A query stops once its pass or fail cannot change"
	case o.Settings.Sampling == routing.Fixed:
		return "Every query gets exactly " + text.Count(most, "run")
	case o.Settings.Sampling == routing.ForGate:
		return fmt.Sprintf("Runs are adaptive, for a gate: all of a skill's queries get %d as soon as one run "+
			"disagrees with its label, and adversarial cases always", most)
	case o.Alternatives.count() > 1:
		return fmt.Sprintf("Runs are adaptive: two of a query in each variant, and %d where any disagrees with its label",
			most)
	}
	return fmt.Sprintf("Runs are adaptive: two of a query if they agree with its label, else up to %d", most)
}
