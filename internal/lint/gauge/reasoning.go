package gauge

import (
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
)

const reasoningID = "RR-1"

var (
	informational = lint.Severity{Name: "info", Level: lint.LevelAdvisory}

	reasoningTopic = check.Substrings("reasoning", "think", "thought", "monologue", "deliberation", "your work")
	negation       = check.Words("not", "never", "don't", "no", "avoid", "without")
	// reasoningOrder matches a clause from its start. The group is the word after
	// the object, by which "reasoning for a choice" and "thinking indicator" are told.
	reasoningOrder = check.Pattern(`(?is)^(?:(?:always|please|then|and|first|also)\s+)*(?:` +
		`(?:show|echo|transcribe|reproduce|narrate|verbalize|output|include|display|reveal|expose|print|render)\s.{0,29}?` +
		`\b(?:reasoning|thinking|thought process|chain[ -]of[ -]thought|internal monologue|deliberation)` +
		`|show your work|think(?:ing)? out loud|walk\b.{1,20}through your (?:thoughts?|reasoning)` +
		`|(?:write|give|provide|put|emit|share|state|do|add)\s.*?\b(?:reasoning (?:trace|aloud)|step-by-step reasoning ` +
		`in|reasoning in your (?:response|output|answer))` +
		`|explain your (?:reasoning|thinking)\b.*\b(?:response|reply|answer|output|user)` +
		`)\b[\s-]*(\w*)`)
	innocentSequel = check.Words("for", "behind", "why", "effort", "budget", "token*", "indicator*", "spinner*",
		"state", "panel*", "mode*", "block*")
)

func reasoningRule() lint.Rule {
	return lint.Rule{
		ID: reasoningID, Severity: informational, Check: reasoningOrders,
		Help: "No clause orders the model to print its private reasoning. FAIL with `--target-model` Fable 5, which " +
			"may refuse such a skill.",
	}
}

func reasoningOrders(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, paragraph := range u.Doc().Paragraphs {
		if !reasoningTopic.In(paragraph.Text) {
			continue
		}
		for sentence := range check.SentencesOf(paragraph.Span, ";") {
			for clause := range check.SentencesOf(sentence, ",:*") {
				m := reasoningOrder().FindStringSubmatch(clause.Text)
				if m != nil && !negation.In(m[0]) && innocentSequel.Opening(m[1]) == "" {
					hits = append(hits, lint.Hit{
						Line: clause.Line, EndLine: clause.EndLine, Observed: "an order to print reasoning: " + check.Quote(clause.Text),
					})
				} else if negation.In(clause.Text) {
					break // "Never echo, print or show your reasoning"
				}
			}
		}
	}
	model := strings.ToLower(strings.Join(strings.FieldsFunc(u.TargetModel, isSeparator), ""))
	if model == "fable" || strings.Contains(model, "fable5") {
		return check.As(lint.Severity{Name: "FAIL", Level: lint.LevelError}, hits)
	}
	return hits
}

func isSeparator(r rune) bool { return r == '-' || r == ' ' }
