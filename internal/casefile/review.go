package casefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"trigger-probe/internal/text"
)

// Reviewer is the author at a terminal.
type Reviewer struct {
	In  io.Reader
	Out io.Writer
}

// Review shows each case, and returns those that the author keeps, with their labels. A nil Reviewer keeps all.
func (r *Reviewer) Review(skill string, cases []Case) ([]Case, error) {
	if r == nil {
		return cases, nil
	}
	answers := bufio.NewScanner(r.In)
	var kept []Case
	for i, c := range cases {
		r.show(skill, c, fmt.Sprintf("%d/%d", i+1, len(cases)))
		switch r.choice(answers) {
		case "a":
			kept = append(kept, c)
		case "f":
			kept = append(kept, c.flipped())
		case "d":
		case "r":
			return append(kept, cases[i:]...), nil
		default:
			return nil, errors.New("the review was left unfinished, so nothing was written")
		}
	}
	if len(kept) == 0 {
		return nil, errors.New("every case was dropped, so nothing was written")
	}
	return kept, nil
}

func (c Case) flipped() Case {
	c.ShouldTrigger = !c.ShouldTrigger
	c.ExpectedSkill = ""
	if c.Note != "" {
		c.Note += "; the label was flipped in review"
	}
	return c
}

func (r *Reviewer) show(skill string, c Case, position string) {
	label := "should fire " + skill
	if !c.ShouldTrigger {
		label = "should NOT fire " + skill
	}
	if c.ExpectedSkill != "" {
		label += ", but " + c.ExpectedSkill
	}
	if c.Note != "" {
		label += " (" + c.Note + ")"
	}
	fmt.Fprintf(r.Out, "\n%s  %s\n", position, text.Line(label))
	for _, turn := range c.History {
		fmt.Fprintf(r.Out, "    %s: %s\n", turn.Role, text.Clip(text.Line(turn.Content), 200))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		fmt.Fprintf(r.Out, "    file %s\n", text.Clip(text.Line(name+": "+c.Files[name]), 200))
	}
	fmt.Fprintf(r.Out, "  > %s\n", text.Clip(text.Line(c.Query), 2000))
}

// choice is the first letter of an answer that is understood, or empty once the input has ended.
func (r *Reviewer) choice(answers *bufio.Scanner) string {
	for {
		fmt.Fprint(r.Out, "[a]ccept (Enter), [f]lip, [d]rop, or accept the [r]est? ")
		if !answers.Scan() {
			return ""
		}
		answer := strings.ToLower(strings.TrimSpace(answers.Text()))
		for _, word := range []string{"accept", "flip", "drop", "rest"} {
			if strings.HasPrefix(word, answer) {
				return word[:1]
			}
		}
	}
}
