package routing

import (
	"fmt"
	"slices"
)

// Reason is the cause of a failure.
type Reason string

// The reasons. A miss with no other cause takes its Ending as its reason.
const (
	RivalWon      Reason = "rival_won"
	ReadSkillFile Reason = "read_skill_file"
	MissingFiles  Reason = "missing_files"
	NotShown      Reason = "description_not_shown"
	WronglyFired  Reason = "fired"
	ExplicitCall  Reason = "explicit_call"
)

// Why is the commonest cause among a failed query's wrong runs.
type Why struct {
	Reason Reason `json:"reason"`
	Skill  string `json:"skill,omitempty"` // the rival, or the skill that led on to the target
	Runs   int    `json:"runs"`
	Text   string `json:"text"`
	// Sweep.Explain fills these in where a rival won.
	Description      string `json:"description,omitempty"`
	RivalDescription string `json:"rival_description,omitempty"`
}

func (s *scorer) why(r *Result) *Why {
	counts := map[Why]int{}
	var top Why
	for _, run := range r.Observed {
		if !r.Wrong(run) {
			continue
		}
		why := s.whyRun(run, r)
		counts[why]++
		if counts[why] > counts[top] {
			top = why
		}
	}
	top.Runs = counts[top]
	return &top
}

func (s *scorer) whyRun(run Run, r *Result) Why {
	others := picked(run.Calls, s.variant.Conditions.Kind)
	others = slices.DeleteFunc(others, func(name string) bool { return name == s.target.Name })
	switch {
	case run.FiredAt > 0 && len(others) > 0:
		return Why{Reason: WronglyFired, Skill: others[0], Text: "it fired along with " + others[0]}
	case run.onlyRead:
		return Why{Reason: WronglyFired, Text: fmt.Sprintf("it read the SKILL.md in turn %d", run.FiredAt)}
	case run.FiredAt > 0:
		return Why{Reason: WronglyFired, Text: fmt.Sprintf("it fired in turn %d", run.FiredAt)}
	case s.listed().Shown == Dropped:
		return Why{Reason: NotShown, Text: "the description was not shown to the model"}
	case len(others) > 0 && slices.Contains(r.allowed, others[0]):
		text := others[0] + " fired, which is no error, but does not do in this skill's place"
		return Why{Reason: RivalWon, Skill: others[0], Text: text}
	case len(others) > 0:
		return Why{Reason: RivalWon, Skill: others[0], Text: others[0] + " won"}
	case slices.ContainsFunc(run.Calls, func(c Call) bool { return c.SkillFile == s.target.Name }):
		return Why{Reason: ReadSkillFile, Text: "it went to read the skill's SKILL.md instead of calling the skill"}
	case run.Ending != StartedWork && lookedInVain(run.Calls):
		text := "it looked for files that the folder lacks"
		if !s.variant.Conditions.InProject && r.Files == 0 {
			text += ` (give the case "files", or try --cwd)`
		}
		return Why{Reason: MissingFiles, Text: text}
	}
	return Why{Reason: Reason(run.Ending), Text: run.Ending.Text()}
}

// lookedInVain reports whether the model searched or read, and never found anything.
func lookedInVain(calls []Call) bool {
	looked := false
	for _, c := range calls {
		if c.Action == Looks {
			if !c.FoundNothing && !c.Refused {
				return false
			}
			looked = true
		}
	}
	return looked
}

// Text puts an ending in words.
func (e Ending) Text() string {
	switch e {
	case Answered:
		return "it answered directly"
	case StartedWork:
		return "it started the work itself"
	case AskedUser:
		return "it asked a question"
	case TurnLimit:
		return "it ran out of turns"
	}
	return "it fired"
}
