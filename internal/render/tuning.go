package render

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// Tuning shows the verdict, the race and the held-out test.
func Tuning(t *routing.Tuning) *Document {
	d := &Document{title: "Tuning " + t.SkillName}
	if t.Simulated {
		d.say(yellow, simulatedNote)
	}
	d.heading(fmt.Sprintf("The race, on %s", text.Count(t.TuningQueries, "query")))
	g := grid{header: []string{"", "Right", "Runs", "", "Description"}, flexible: 4}
	for _, w := range t.Wordings {
		end := cell{}
		if w.Won {
			end = cell{"won", green}
		} else if w.DroppedAfter > 0 {
			end = cell{fmt.Sprint("out after round ", w.DroppedAfter), dim}
		}
		row := cells(plain, w.Variant, number(&w.Right), strconv.Itoa(w.Runs))
		g.rows = append(g.rows, append(row, end, cell{text: w.Description}))
	}
	d.table(g)
	if t.HeldOut != nil {
		d.heading(fmt.Sprintf("The held-out test, on %s", text.Count(t.HeldOutQueries, "query")))
		d.sideBySide(t.HeldOut)
	}
	if t.Neighbours != nil {
		d.heading("The neighbours")
		d.say(plain, neighbourSummary(t.Neighbours))
		d.say(red, limitRequirementLines(t.Neighbours.Check.Reasons)...)
		d.say(yellow, neighbourAlerts(t.Neighbours)...)
	}
	if t.LacksEvidence {
		d.heading("No verdict")
	} else {
		d.heading("Verdict: " + verdict(t.Verdict))
	}
	d.say(plain, tuningAdvice(t))
	d.closing(&t.Outcome, slices.Concat(OutcomeTroubles(&t.Outcome), t.Warnings))
	return d
}

func tuningAdvice(t *routing.Tuning) string {
	switch {
	case t.LacksEvidence:
		return "Some queries have no valid run, so the descriptions cannot be compared. --resume makes those runs."
	case t.Neighbours.ListHarmedSkills() != nil:
		return "The winner is better on its own held-out queries, but takes queries of " +
			strings.Join(t.Neighbours.ListHarmedSkills(), ", ") + ". Narrow it, or keep the present description."
	case t.Verdict == routing.Keep:
		return "No wording did better than the present one, so the held-out queries were not spent."
	case t.Verdict == routing.Better:
		return "This is better than the present description on queries that it was not chosen on: " + t.Winner
	case t.Verdict.Loss():
		return "The winner of the race does worse on the held-out queries. Keep the present description."
	}
	return "The winner's lead does not stand out from the noise on the held-out queries. " +
		"A gain can show only on queries that the present description fails, so add cases like those."
}

// TuningJSON writes one for programs.
func TuningJSON(w io.Writer, t *routing.Tuning) error {
	shown := struct {
		*routing.Tuning
		HeldOut *variantsJSON[*routing.Report] `json:"held_out,omitempty"`
	}{Tuning: t}
	if t.HeldOut != nil {
		shown.HeldOut = probesJSON(t.HeldOut)
	}
	return text.WriteJSON(w, shown)
}
