package agentops

import (
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

// element is a scored rule, which reports that the skill lacks something.
func element(id, help string, present func(*lint.Unit) bool) lint.Rule {
	return lint.Rule{
		ID: id, Help: help, Check: func(u *lint.Unit) []lint.Hit { return check.When(!present(u), lint.At(0, "missing")) },
	}
}

func density() []lint.Rule {
	field := func(id string, words ...string) lint.Rule {
		phrases := check.Substrings(words...)
		return element(id, "Density: the file has one of "+phrases.String()+".", func(u *lint.Unit) bool {
			return phrases.In(u.File.Text)
		})
	}
	return []lint.Rule{
		field("intent", "intent", "goal", "behavior", "capability"),
		field("boundary", "boundary", "bounded context", "write scope", "non-goal"),
		field("evidence", "evidence", "test", "verdict", "validation", "acceptance"),
		field("decision", "decision", "rationale", "why", "because", "chosen"),
		field("constraint", "constraint", "guardrail", "limit", "scope"),
		field("next_action", "next_action", "next action", "next steps", "completion marker", "report completion"),
	}
}

var (
	loopWords = check.Words("repeat", "repeats", "repeated", "iterate", "iterates", "iterating", "iteration",
		"iterations", "loop", "loops", "looping")
	capWords  = check.Words("at most N", "no more than N", "max N", "maximum N", "max of N", "maximum of N")
	stopWords = capWords.Or(check.Words("stop when", "stop after", "stop if", "stop condition*", "stops when",
		"stops after", "halt when", "halt after",
		"give up after", "exit when", "exit 0", "exit code 0", "N iterations", "N attempts", "N passes", "N times",
		"N rounds"))
	untilWord     = check.Words("until")
	untilDone     = check.Pattern(`(?i)\b(?:exits? 0|pass(?:es)?|green|zero findings|\d+)\b`)
	dispatchWords = check.Words("agent", "agents", "subagent*", "worker", "workers", "lane", "lanes", "dispatch*",
		"spawn*", "swarm*")
	budgetWords = capWords.Or(check.Words("budget*", "timebox*", "deadline*",
		"N agents", "N subagents", "N workers", "N lanes", "N dispatches", "N attempts", "N iterations"))
	negations   = check.Words("do not", "don't", "never", "avoid")
	antiPattern = negations.Or(check.Substrings("anti-pattern"))
	correctives = check.Substrings("instead", "corrective", "rather than", "replace with")
	routerTitle = check.Words("modes", "routing", "router")
	routerCell  = check.Words("mode", "trigger")
	commands    = check.Words("bash", "python3", "ao", "sh")
	triggerRich = check.Substrings("triggers:", "use when")
)

func craft() []lint.Rule {
	says := func(id string, phrases check.Phrases) lint.Rule {
		return element(id, "Craft: the body has one of "+phrases.String()+".", inAPassage(func(p passage) bool {
			return phrases.In(p.Text)
		}))
	}
	return []lint.Rule{
		says("causal-insight-line", check.Substrings("insight:", "**why", "because", "why this works")),
		says("named-failure-mode", check.Substrings("failure mode", "fails when", "failure behavior", "known failure")),
		says("frozen-prompts", check.Substrings("copy-paste-only", "copy-paste only", "copy paste only", "frozen prompt",
			"verbatim prompt")),
		element("named-loop-stop-condition", "Craft: some section names a loop and when it stops.",
			inAPassage(func(p passage) bool { return p.loops && stops(p.Text) })),
		says("quantified-rules", capWords.Or(check.Words("at least N", "within N", "<= N", ">= N",
			"N lines", "N files", "N attempts", "N iterations", "N passes", "N seconds", "N minutes", "N checks", "N bullets"))),
		says("negative-space", check.Substrings("non-goal", "not for", "not ideal for", "do not use", "not when",
			"out of scope", "does not", "never")),
		element("anti-pattern-with-corrective", "Craft: some section forbids a thing and says what to do instead.",
			inAPassage(func(p passage) bool { return correctives.In(p.Text) && antiPattern.In(p.Text) })),
		element("provenance-citation", "Craft: some cited path or digest resolves.", func(u *lint.Unit) bool {
			return slices.ContainsFunc(citations(u), func(c citation) bool { return c.resolves })
		}),
		says("measurable-done", check.Substrings("done when", "complete when", "passes when", "exit 0", "exits 0",
			"exit code 0", "exit nonzero", "exits nonzero", "validator command")),
		element("router-shape", "Craft: a heading has "+routerTitle.String()+", or a table has "+routerCell.String()+".",
			routes),
		element("trigger-rich-description", "Craft: the description has one of "+triggerRich.String()+".",
			func(u *lint.Unit) bool {
				return triggerRich.In(u.File.WrittenDescription())
			}),
		element("runnable-commands",
			"Craft: a fence is tagged as shell, or has a line that starts with one of "+commands.String()+".", runnable),
	}
}

// passage is the body from one heading of any level to the next, without HTML comments.
type passage struct {
	skill.Span
	title string
	loops bool
}

var passages = lint.Once(func(u *lint.Unit) []passage {
	doc := u.Doc()
	starts := append([]skill.Heading{{Span: skill.Span{Text: "the opening", Line: u.File.BodyLine}}}, doc.Headings...)
	all := make([]passage, len(starts))
	var text []byte
	for i, h := range starts {
		end := len(doc.Lines)
		if i+1 < len(starts) {
			end = starts[i+1].Line - 1
		}
		text = text[:0]
		for _, line := range doc.Lines[min(h.Line-1, end):end] {
			text = append(append(text, line.Visible()...), '\n')
		}
		all[i] = passage{Span: skill.Span{Text: string(text), Line: h.Line}, title: h.Text}
		all[i].loops = loopWords.In(all[i].Text)
	}
	return all
})

func inAPassage(holds func(passage) bool) func(*lint.Unit) bool {
	return func(u *lint.Unit) bool { return slices.ContainsFunc(passages(u), holds) }
}

func stops(text string) bool {
	if stopWords.In(text) {
		return true
	}
	for sentence := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '.' || r == '\n' }) {
		if start, end := untilWord.Index(sentence); start >= 0 && untilDone().MatchString(sentence[end:]) {
			return true
		}
	}
	return false
}

func routes(u *lint.Unit) bool {
	inRow := func(row skill.Row) bool { return slices.ContainsFunc(row.Cells, routerCell.In) }
	return slices.ContainsFunc(u.Doc().Headings, func(h skill.Heading) bool { return routerTitle.In(h.Text) }) ||
		slices.ContainsFunc(u.Doc().Tables, func(t skill.Table) bool {
			return inRow(t.Header) || slices.ContainsFunc(t.Rows, inRow)
		})
}

func runnable(u *lint.Unit) bool {
	return slices.ContainsFunc(u.Doc().Lines, func(line skill.Line) bool {
		return line.Fence != nil && (slices.Contains([]string{"bash", "sh", "shell", "console", "zsh"}, line.Fence.Lang) ||
			commands.Opening(strings.TrimSpace(line.Text)) != "")
	})
}
