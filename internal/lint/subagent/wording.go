package subagent

import (
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

var (
	actors        = check.Words("claude", "the skill", "audit", "generate", "evaluate")
	subjects      = check.Words("you", "the agent", "the model")
	ownSubjects   = subjects.Or(check.Words("i", "this agent"))
	weakModals    = check.Words("should", "try to", "consider", "might want to")
	bannedPhrases = check.Substrings("helpful assistant", "helps with", "processes data", "please", "if possible")
)

func wordingRules() []lint.Rule {
	return []lint.Rule{
		narrow("actor_or_activity_objective", blocking,
			"An `<objective>` names the output, and opens with none of "+actors.String()+".", func(u *lint.Unit) []lint.Hit {
				sentences := objective(u)
				return opening(sentences[:min(1, len(sentences))], actors)
			}),
		narrow("objective_non_output_clause", debt, "An `<objective>` has at most two sentences.",
			func(u *lint.Unit) []lint.Hit {
				return check.Over(tagged(u, "objective").Line, "the objective", len(objective(u)), 2, "sentences")
			}),
		narrow("banned_subject", debt, "Sentences are orders, and open with none of "+subjects.String()+".",
			func(u *lint.Unit) []lint.Hit {
				return opening(sentences(u), subjects)
			}),
		narrow("description_subject", debt, "The description opens with none of "+ownSubjects.String()+".",
			check.FieldsHold(ownSubjects.Opening, "description")),
		rule("weak_modal_in_rule", debt,
			"A constraints block has MUST, NEVER or ALWAYS, and none of "+weakModals.String()+".", weakConstraints),
		rule("banned_phrase", debt, "Description and prose have none of "+bannedPhrases.String()+".",
			check.FieldsHold(bannedPhrases.Find, "description"), check.InProse(bannedPhrases)),
		without("explaining_claude_to_claude", check.Words("as an ai")),
		without("motivational_prose", check.Substrings("critical task", "careful attention")),
		without("empty_disclaimer", check.Substrings("results may vary")),
		narrow("skill_name_repetition", debt, "No sentence opens with `The` and the subagent's own name.", ownName),
	}
}

func without(id string, phrases check.Phrases) lint.Rule {
	return narrow(id, debt, "Prose does without "+phrases.String()+".", check.InProse(phrases))
}

var sentences = lint.Once(func(u *lint.Unit) (all []skill.Span) {
	for _, paragraph := range u.Doc().Paragraphs {
		all = slices.AppendSeq(all, check.SentencesOf(paragraph.Span, ""))
	}
	return all
})

func opening(sentences []skill.Span, phrases check.Phrases) []lint.Hit {
	var hits []lint.Hit
	for _, s := range sentences {
		if found := phrases.Opening(s.Text); found != "" {
			hits = append(hits, lint.Hit{
				Line: s.Line, EndLine: s.EndLine, Observed: check.Quote(s.Text) + " opens with " + check.Quote(found),
			})
		}
	}
	return hits
}

func ownName(u *lint.Unit) []lint.Hit {
	name := strings.ToLower(check.Name(u))
	if name == "" {
		return nil
	}
	return opening(sentences(u), check.Words("the "+name, "the `"+name+"`", "the "+strings.ReplaceAll(name, "-", " ")))
}

// tagged is the prose between a tag that opens a line and its closing tag.
func tagged(u *lint.Unit, name string) skill.Span {
	var span skill.Span
	var content []string
	opener, closer := "<"+name+">", "</"+name+">"
	for _, line := range u.Doc().Lines {
		prose, opens := strings.CutPrefix(strings.TrimSpace(line.Prose), opener)
		if span.Line == 0 && !opens {
			continue
		} else if span.Line == 0 {
			span.Line = line.Number
		}
		prose, _, closes := strings.Cut(prose, closer)
		content = append(content, prose)
		if closes {
			span.Text, span.EndLine = strings.Join(content, "\n"), line.Number
			return span
		}
	}
	return skill.Span{}
}

func objective(u *lint.Unit) []skill.Span {
	return slices.Collect(check.SentencesOf(tagged(u, "objective"), ""))
}

func weakConstraints(u *lint.Unit) []lint.Hit {
	block := tagged(u, "constraints")
	if block.Line == 0 {
		block = u.Doc().Section("constraints").Span
	}
	hits := slices.DeleteFunc(check.InProse(weakModals)(u), func(hit lint.Hit) bool { return !block.Contains(hit.Line) })
	source := u.Doc().Source(block)
	strong := slices.ContainsFunc([]string{
		"MUST", "NEVER", "ALWAYS",
	}, func(word string) bool { return strings.Contains(source, word) })
	return append(hits, check.When(block.Line > 0 && !strong,
		lint.At(block.Line, "the constraints have no MUST, NEVER or ALWAYS"))...)
}
