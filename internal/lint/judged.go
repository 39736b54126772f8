package lint

import (
	"slices"

	"trigger-probe/internal/judge"
)

// listQuestionRules returns the enabled rules that a model decides for units of that kind, under Options.Judging.
func (o *Options) listQuestionRules(kind Kind) []*Rule {
	var rules []*Rule
	for _, pack := range o.Packs {
		if !o.Judging || pack.Kind != kind {
			continue
		}
		for i := range pack.Rules {
			if rule := &pack.Rules[i]; rule.Question != nil && o.Enables(rule) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// judge fills in what to ask a model about the unit, and returns by rule the hits of any answers.
// The evidence is sought in the unit's own text, so the answers about a
// changed file also tell which of its violations the old file had.
func (u *Unit) judge(result *Result) map[string][]Hit {
	var questions []judge.Question
	for _, rule := range u.listQuestionRules(u.Kind) {
		questions = append(questions, *rule.Question)
	}
	if len(questions) == 0 {
		return nil
	}
	applicable := questions // nothing shows which of them do not apply to an unreadable file
	var judgment judge.Judgment
	if u.File != nil {
		result.Case = judge.NewCase(u.File, u.Root, questions, u.gatherContext())
		applicable = slices.Concat(result.Case.Questions, result.Case.Omitted)
		judgment = result.Case.Verify(u.Answers[u.Path()])
	}
	result.Dropped = judgment.Dropped
	for _, question := range questions {
		if !judgment.Judged[question.ID] {
			result.NotJudged = append(result.NotJudged, question.ID)
		}
	}
	result.Unanswered = map[string]bool{}
	for _, question := range applicable {
		result.Unanswered[question.ID] = !judgment.Judged[question.ID]
	}
	hits := map[string][]Hit{}
	for _, found := range judgment.Findings {
		hits[found.ID] = append(hits[found.ID], Hit{Line: found.Line, EndLine: found.EndLine, Observed: found.Text})
	}
	return hits
}

func (u *Unit) gatherContext() []judge.Document {
	var context []judge.Document
	for _, pack := range u.Packs {
		if pack.Kind == u.Kind && pack.Context != nil {
			context = append(context, pack.Context(u)...)
		}
	}
	return context
}
