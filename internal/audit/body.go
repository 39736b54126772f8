package audit

import (
	"fmt"
	"regexp"

	"trigger-probe/internal/lint/check"
)

var (
	pinnedModel = check.Pattern(
		`(?i)\bclaude-(?:[a-z]+-)?\d[\w.-]*|\b(?:opus|sonnet|haiku)[ -]\d(?:\.\d)?\b|\bgpt-\d[\w.-]*`)

	sensitivities = []struct {
		id, what, advice string
		pattern          func() *regexp.Regexp
	}{
		{
			"version", "a model version", "use a tier alias such as `sonnet`, or revisit the line when that model is retired",
			pinnedModel,
		},
		{
			"threshold", "a threshold on a score", "if the model gives the score, set the threshold again for each new model",
			check.Pattern(`(?i)\b(?:scores?|confidence|rating)\b[^.|]{0,20}` +
				`(?:[<>]=?|[≥≤]|\b(?:above|below|at least|under|over|exceeds))\s*\d`),
		},
		{
			"parsing", "a strict form of output", "check that a new model still keeps to the form, or parse it leniently",
			check.Pattern(`(?i)\b(?:output|respond|reply|return|answer)(?: with| in)? (?:only|exactly) ` +
				`(?:valid |raw |the |this |one )*(?:json|xml|yaml|format|word|line)` +
				`|\b(?:output|response|reply) (?:is|will be) parsed\b` +
				`|\bmust match (?:this|the) (?:regex|format|pattern) exactly`),
		},
	}
	maySensitive = check.Substrings("claude-", "opus", "sonnet", "haiku", "gpt-", "score", "confidence", "rating",
		"only", "exactly", "parsed")
)

// judgeMigration is axis 10. It is silent when it finds nothing.
func (a *Audit) judgeMigration(r *Report) {
	file := a.Target.File
	if model := file.Front.Get("model"); pinnedModel().MatchString(model.Text()) {
		r.advise(Check{
			ID: "model-pinned", Category: Migration, Token: "MODEL_SENSITIVE", Location: a.at(model.Line),
			Evidence: "the skill runs on the pinned model " + quote(model.Text()),
			Advice:   "use a tier alias such as `sonnet`, or remove the key",
		})
	}
	for _, s := range sensitivities {
		found := 0
		for line := range check.Roles(file) {
			if !maySensitive.In(line.Text) || !s.pattern().MatchString(line.Text) {
				continue
			}
			r.advise(Check{
				ID: fmt.Sprintf("model-%s-%d", s.id, line.Number), Category: Migration, Token: "MODEL_SENSITIVE",
				Location: a.at(line.Number),
				Evidence: s.what + ": " + quote(line.Text), Advice: s.advice,
			})
			found++
			if found == 3 { // the advice is the same for the rest
				break
			}
		}
	}
}

const mostLines = 300

// judgeDisclosure is axis 11.
func (a *Audit) judgeDisclosure(r *Report) {
	lines := len(a.Target.File.Doc().Lines)
	c := Check{ID: "disclosure", Category: Disclosure, Evidence: fmt.Sprintf("SKILL.md has %d lines", lines)}
	if lines <= mostLines {
		r.pass(c)
		return
	}
	c.Token = "LONG_SKILL"
	c.Location = a.at(mostLines + 1)
	c.Advice = "move detail into references/, and keep the safety rules in SKILL.md"
	r.advise(c)
}
