package routing

import (
	"fmt"
	"slices"
	"strings"
)

// minHeldOutCases is how many measured cases of each label the held-out split needs before a check applies to it.
const minHeldOutCases = 3

// Minimums are the least precision and recall that pass a check.
type Minimums struct {
	Precision float64 `json:"min_precision"`
	Recall    float64 `json:"min_recall"`
}

// DefaultMinimums are 0.9 each.
func DefaultMinimums() Minimums { return Minimums{Precision: 0.9, Recall: 0.9} }

// Check is the verdict on one target.
type Check struct {
	Minimums
	Passed  bool     `json:"passed"`
	Reasons []string `json:"reasons"` // why it did not pass
	Notes   []string `json:"notes"`   // intervals that straddle a minimum
}

// Judge checks each target, sets the QualityGate from those checks and the batch's other requirements, and reports
// whether it passed.
func (s *Sweep) Judge(least Minimums) bool {
	s.QualityGate = &QualityGate{}
	s.QualityGate.add(s.requirements)
	for i := range s.Skills {
		report := &s.Skills[i]
		report.Check = least.Check(report)
		requirement := s.QualityGate.Require(SkillRequirement, report.SkillName)
		reasons := strings.Join(report.Check.Reasons, "; ")
		switch {
		case requirement.Status != "": // the plan found that the runs are no evidence about it
			report.Check.Reasons = append(report.Check.Reasons, requirement.Reason)
			report.Check.Passed = false
		case report.Check.Passed:
			requirement.Record(EvidenceMet, "")
		case report.ErroredRuns+report.MissingRuns+len(report.MissingShards) > 0:
			requirement.Record(EvidenceMissing, reasons)
		default:
			requirement.Record(EvidenceFailed, report.SkillName+": "+reasons)
		}
	}
	if s.Neighbours != nil {
		s.Neighbours.Check = s.Neighbours.Verdict()
	}
	if s.Single {
		s.Skills[0].QualityGate = s.QualityGate
		s.Skills[0].Check.Passed = s.QualityGate.Passed()
	}
	return s.QualityGate.Passed()
}

// Check judges point estimates, of all cases and of the held-out ones. Anything that was not fully measured fails.
func (least Minimums) Check(r *Report) *Check {
	c := &Check{Minimums: least, Reasons: []string{}, Notes: []string{}}
	if r.Unmeasured != "" {
		c.Reasons = append(c.Reasons, "not measured: "+r.Unmeasured)
		return c
	}
	c.failIf(r.Positives == 0, "no positive query was measured")
	c.failIf(r.Negatives == 0, "no negative query was measured")
	c.failIf(r.ErroredRuns > 0, fmt.Sprint("errored runs: ", r.ErroredRuns))
	c.failIf(r.MissingRuns > 0, fmt.Sprint("runs never started: ", r.MissingRuns))
	c.failIf(len(r.MissingShards) > 0, fmt.Sprint("missing shards: ", r.MissingShards))
	c.applyMinimums("", r.Figures)
	c.noteStraddling("precision", r.PrecisionInterval, least.Precision)
	c.noteStraddling("recall", r.RecallInterval, least.Recall)
	if len(c.Reasons) == 0 {
		c.applyToWorstCase(r.Results)
	}
	c.applyToHeldOut(r)
	if r.Conditions.Sampling == Adaptive {
		c.Notes = append(c.Notes, "the runs were not planned for a gate, so this is less sure; "+
			"measuring again with --resume --check adds those that it needs")
	}
	c.Passed = len(c.Reasons) == 0
	return c
}

func (c *Check) failIf(failed bool, reason string) {
	if failed {
		c.Reasons = append(c.Reasons, reason)
	}
}

// isBelow allows for rounding, since a sum of rates can be slightly under an exact 0.9.
func isBelow(value, minimum float64) bool { return value < minimum-1e-9 }

// applyMinimums starts each reason with prefix.
func (c *Check) applyMinimums(prefix string, figures Figures) {
	apply := func(name string, value *float64, minimum float64) {
		if value == nil {
			c.Reasons = append(c.Reasons, prefix+name+" is not defined")
		} else if isBelow(*value, minimum) {
			c.Reasons = append(c.Reasons, fmt.Sprintf("%s%s %.3g is under %g", prefix, name, *value, minimum))
		}
	}
	apply("precision", figures.Precision, c.Precision)
	apply("recall", figures.Recall, c.Recall)
}

func (c *Check) noteStraddling(name string, interval *Interval, minimum float64) {
	if interval != nil && interval.Low < minimum && minimum < interval.High {
		note := fmt.Sprintf("the interval of %s (%.2f-%.2f) straddles %g", name, interval.Low, interval.High, minimum)
		c.Notes = append(c.Notes, note)
	}
}

// applyToWorstCase requires the minimums to hold when the cases that are not in the figures as written count as wrong:
// explicit calls that contradict their labels, and cases that were run without their files or history.
func (c *Check) applyToWorstCase(results []Result) {
	results = slices.Clone(results)
	var explicitCount, missingInputCount int
	for i := range results {
		r := &results[i]
		switch {
		case r.Explicit && r.Failed():
			explicitCount++
		case r.MissingInput && !r.Explicit:
			missingInputCount++
		default:
			continue
		}
		r.Runs = 1
		r.estimate = 1
		if r.ShouldTrigger {
			r.estimate = 0
		}
	}
	if explicitCount+missingInputCount > 0 {
		prefix := fmt.Sprintf("counting as wrong the failed explicit calls (%d) and the cases whose files or history "+
			"are missing (%d), ", explicitCount, missingInputCount)
		c.applyMinimums(prefix, figuresOf(results, func(*Result) bool { return true }))
	}
}

func (c *Check) applyToHeldOut(r *Report) {
	heldOut := figuresOf(r.Results, func(result *Result) bool { return result.isHeldOut })
	isEveryCase := heldOut.Positives == r.Positives && heldOut.Negatives == r.Negatives
	if !isEveryCase && min(heldOut.Positives, heldOut.Negatives) >= minHeldOutCases {
		c.applyMinimums("held-out ", heldOut)
	}
}
