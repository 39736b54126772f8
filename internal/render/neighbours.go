package render

import (
	"cmp"
	"fmt"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// neighbourSummary says which neighbours were tried. It is empty if no description changed.
func neighbourSummary(n *routing.NeighbourReport) string {
	if n == nil {
		return ""
	}
	var tried []string
	for _, skill := range n.Skills {
		tried = append(tried, fmt.Sprintf("%s %d of %d", skill.Skill, skill.Passed, skill.Queries))
	}
	summary := fmt.Sprintf("Descriptions changed: %s. Neighbours' positives that pass: %s. Not tried: %s",
		text.Clip(strings.Join(n.Changed, ", "), 300),
		cmp.Or(text.Clip(strings.Join(tried, ", "), 400), "none was run"),
		text.Count(n.NotTried, "skill"))
	if len(n.LeftOut) > 0 {
		summary += ". Left out: " + text.Count(len(n.LeftOut), "positive")
	}
	return summary
}

// neighbourAlerts name the misrouted queries that fail no check. A proven one is among the unmet requirements.
func neighbourAlerts(n *routing.NeighbourReport) []string {
	if n == nil {
		return nil
	}
	var lines []string
	for _, query := range n.Taken {
		if query.PassesAtBase != nil && !query.Proven {
			lines = append(lines, query.Text())
		}
	}
	return lines
}
