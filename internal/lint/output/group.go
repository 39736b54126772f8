package output

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/effects"
	"trigger-probe/internal/text"
)

// violation is a location with its finding.
type violation struct {
	lint.Location
	finding *lint.Finding
}

func (v violation) place() string { return fmt.Sprintf("%s:%d", v.Path, v.Line) }

func (v violation) isRemoteCode() bool { return v.finding.Rule == string(effects.RemoteCode) }

func (v violation) message() string {
	if v.finding.ModelJudged {
		return "model-judged: " + v.Observed
	}
	return v.Observed
}

func violations(r *lint.Report, withNotes bool) []violation {
	var all []violation
	for i := range r.Findings {
		for _, at := range r.Findings[i].Locations {
			if withNotes || at.Severity.Level > lint.LevelNote {
				all = append(all, violation{at, &r.Findings[i]})
			}
		}
	}
	return all
}

// splitErrors puts remote code first among the rest, so that it is the last to be cut.
func splitErrors(all []violation) (errors, rest []violation) {
	var remoteCode []violation
	for _, v := range all {
		switch {
		case v.Severity.Level == lint.LevelError:
			errors = append(errors, v)
		case v.isRemoteCode():
			remoteCode = append(remoteCode, v)
		default:
			rest = append(rest, v)
		}
	}
	return errors, append(remoteCode, rest...)
}

// A grouping gives one key to the violations of a rule that are to share a line.
type grouping func(violation) string

func byPlace(v violation) string { return v.place() + v.Observed }
func byRule(violation) string    { return "" }

func byCause(v violation) string {
	if v.isRemoteCode() { // mostly a tool's own installer, so one look at all the places will do
		return ""
	}
	return cmp.Or(v.Hit.Cause, v.Hit.Limit, v.Observed)
}

// byFinding joins what one rule found in one skill, and the skills in which that starts alike.
func byFinding(v violation) string {
	first := slices.IndexFunc(v.finding.Locations, func(at lint.Location) bool { return at.Severity == v.Severity })
	return byCause(violation{v.finding.Locations[first], v.finding})
}

// group writes a line for each group: its first violation, and where the others are.
func group(all []violation, keyOf grouping) []string {
	type key struct{ rule, severity, rest string }
	var order []key
	groups := map[key][]violation{}
	seen := map[key]bool{} // the skills of one plugin all report its manifest
	for _, v := range all {
		k := key{v.finding.Rule, v.Severity.Name, keyOf(v)}
		self := key{k.rule, k.severity, byPlace(v)}
		if groups[k] == nil {
			order = append(order, k)
		}
		if !seen[self] || groups[k] == nil {
			groups[k] = append(groups[k], v)
		}
		seen[self] = true
	}
	var lines []string
	for _, k := range order {
		first := groups[k][0]
		line := fmt.Sprintf("%s: %s: %s [%s]", first.place(), k.severity, first.message(), k.rule)
		lines = append(lines, line+others(groups[k]))
	}
	return lines
}

func others(group []violation) string {
	files := map[string]bool{}
	var places []string
	for _, v := range group {
		files[v.Path] = true
		places = append(places, v.place())
	}
	switch {
	case len(group) == 1:
		return ""
	case len(group) == 2 || group[0].isRemoteCode(): // which is never only counted
		return " (also at " + strings.Join(places[1:], ", ") + ")"
	}
	return fmt.Sprintf(" (%d places in %s; --verbose lists them)", len(group), text.Count(len(files), "file"))
}
