package gauge

import (
	"fmt"
	"strings"

	"trigger-probe/internal/lint"
)

// card is the checklist of one skill. It has no health score: upstream withdrew its own.
type card struct {
	Items []cardItem `json:"items"`
	// Counts holds the items by status, and the open ones by priority.
	Counts map[string]int `json:"counts"`
	// Blocked is true while a P0 item is open.
	Blocked   bool     `json:"blocked"`
	Reasoning cardItem `json:"rr1"`
}

type cardItem struct {
	ID       string          `json:"id"`
	Status   string          `json:"status"`
	Priority string          `json:"priority,omitempty"`
	Evidence []lint.Location `json:"evidence,omitempty"`
}

func newCard(items []lint.Rule, outcomes lint.Outcomes) *card {
	c := &card{Counts: map[string]int{}, Reasoning: grade(reasoningID, outcomes)}
	for _, rule := range items {
		item := grade(rule.ID, outcomes)
		c.Items = append(c.Items, item)
		c.Counts[item.Status]++
		if item.Priority != "" {
			c.Counts[item.Priority]++
		}
	}
	c.Blocked = c.Counts["P0"] > 0
	return c
}

func grade(id string, outcomes lint.Outcomes) cardItem {
	outcome, ran := outcomes[id]
	item := cardItem{ID: id, Status: "PASS", Evidence: outcome.Locations}
	switch {
	case !ran:
		item.Status = "NOT_RUN"
	case outcome.Severity.Level > lint.LevelNote:
		item.Status, item.Priority, _ = strings.Cut(outcome.Severity.Name, " ")
	case outcome.Suppressed > 0:
		item.Status = "SILENCED"
	}
	return item
}

// Summary implements lint.PackReport.
func (c *card) Summary() lint.Summary {
	s := lint.Summary{Counts: c.Counts}
	if n := c.Counts; n["PASS"] < len(c.Items) {
		s.Headline = fmt.Sprintf("%d PASS, %d PARTIAL, %d FAIL of %d items", n["PASS"], n["PARTIAL"], n["FAIL"], len(c.Items))
	}
	if c.Blocked {
		s.Headline += "; blocked by an open P0"
	}
	return s
}
