package lint

import (
	"fmt"
	"strings"

	"trigger-probe/internal/judge"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// NewQualityGate lists the requirements of linting the targets: a result for each, and under Options.Judging an
// answer to each question that could reject it.
func NewQualityGate(targets []Target, options *Options) *routing.QualityGate {
	gate := &routing.QualityGate{}
	for _, target := range targets {
		path := target.RepoPath(target.Path())
		gate.Require(routing.FileRequirement, path)
		if len(options.listQuestionRules(target.Kind)) > 0 {
			gate.Require(routing.JudgedFileRequirement, path)
		}
	}
	return gate
}

// recordEvidence records what a unit's result shows about the requirements that NewQualityGate listed for it.
func (r *Report) recordEvidence(result *Result, options *Options) {
	file := r.QualityGate.Require(routing.FileRequirement, result.RepoPath)
	file.Record(routing.EvidenceMet, "")
	var blockingRules []string
	for _, finding := range result.Findings {
		if r.Gates(finding.Severity) {
			blockingRules = append(blockingRules, finding.Rule)
		}
	}
	if len(blockingRules) > 0 {
		file.Record(routing.EvidenceFailed, "it violates "+strings.Join(blockingRules, ", "))
	}

	rules := options.listQuestionRules(result.Kind)
	if len(rules) == 0 {
		return
	}
	var unanswered []string
	for _, rule := range rules {
		if result.Unanswered[rule.ID] && (r.Strict || r.Gates(rule.SeverityIn(r.Profile))) {
			unanswered = append(unanswered, rule.ID)
		}
	}
	judgedFile := r.QualityGate.Require(routing.JudgedFileRequirement, result.RepoPath)
	if len(unanswered) == 0 {
		judgedFile.Record(routing.EvidenceMet, "")
		return
	}
	advice := "run again"
	if result.Case != nil && len(result.Case.Omitted) > 0 {
		advice = fmt.Sprintf("keep its context (%s) readable and within %d bytes",
			result.Case.Omitted[0].Needs, judge.MaxContext)
	}
	judgedFile.Record(routing.EvidenceMissing, fmt.Sprintf(
		"the judge gave no answer with evidence to %s (%s); %s, or disable the rule in .trigger-probe.yaml",
		text.Count(len(unanswered), "question"), text.Clip(strings.Join(unanswered, ", "), maxRuleListLength), advice))
}

// maxRuleListLength limits the rule IDs in a reason. Result.NotJudged has all of them.
const maxRuleListLength = 120

// deriveVerdict sets the verdict from the quality gate. A proven failure rejects even if other evidence is missing.
func (r *Report) deriveVerdict() {
	switch r.QualityGate.Status() {
	case routing.EvidenceMet:
		r.Verdict = Approved
	case routing.EvidenceFailed:
		r.Verdict = Rejected
	default:
		unmet := r.QualityGate.Unmet()
		reason := unmet[0].Name + ": " + unmet[0].Reason
		if len(unmet) > 1 {
			reason += fmt.Sprintf("; in all, %d requirements lack evidence", len(unmet))
		}
		r.Verdict = Blocked
		r.Blocker = &Blocker{Reason: reason, Operation: "check the evidence"}
	}
}

// Abort makes the verdict BLOCKED for an error that concerns path, and keeps the findings so far.
// Only the first cause is reported.
func (r *Report) Abort(path string, cause Blocker) {
	if r.Aborted {
		return
	}
	r.QualityGate.Require(routing.FileRequirement, path).Record(routing.EvidenceMissing, cause.Reason)
	r.Aborted = true
	r.Verdict = Blocked
	r.Blocker = &cause
}
