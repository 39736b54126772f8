// Package output writes a lint report for people and for programs.
package output

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/text"
)

// screenful is how many lines a report may take, unless its errors alone take more.
const screenful = 60

// Lines is the report for people: a line for each cause, what each rule expects, and a summary.
// Verbose lists every place instead, notes included.
func Lines(r *lint.Report, verbose bool) []string {
	shown := violations(r, verbose)
	ending := summary(r, verbose)
	help := expectations(shown)
	if verbose {
		return blocks(group(shown, byPlace), help, headlines(r), ending)
	}
	full := blocks(group(shown, byCause), help, headlines(r), ending)
	if len(full) <= screenful {
		return full
	}
	grave, minor := splitErrors(shown)
	errors := group(grave, byFinding)
	warnings := group(minor, byRule)
	folded := blocks(slices.Concat(errors, warnings), help, headlines(r), ending)
	room := screenful - len(errors) - 1 // the verdict takes the last line
	if len(folded) <= screenful || room < 0 || len(headlines(r)) > 0 {
		return folded
	}
	rest := slices.Concat(warnings, ending[:len(ending)-1])
	if len(rest) <= room {
		return slices.Concat(errors, warnings, ending)
	}
	return slices.Concat(errors, rest[:room], []string{verdict(r) + " --verbose shows more."})
}

// blocks puts an empty line between the blocks that are not empty.
func blocks(all ...[]string) []string {
	var lines []string
	for _, block := range all {
		if len(lines) > 0 && len(block) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}

func expectations(shown []violation) []string {
	var lines []string
	for _, v := range shown {
		if line := v.finding.Rule + ": " + v.finding.Expected; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func headlines(r *lint.Report) []string {
	var lines []string
	for _, unit := range r.Units {
		for _, pack := range r.Packs {
			if headline := unit.Summaries[pack].Headline; headline != "" {
				lines = append(lines, fmt.Sprintf("%s: %s: %s", unit.Path, pack, headline))
			}
		}
	}
	return lines
}

// summary ends with the verdict.
func summary(r *lint.Report, verbose bool) []string {
	lines := formatRelinkedUnits(r)
	for _, limitation := range r.Limitations {
		if !verbose && len(r.Limitations) > 1 {
			lines = append(lines, fmt.Sprintf("limitation: %s (and %d more)", limitation, len(r.Limitations)-1))
			break
		}
		lines = append(lines, "limitation: "+limitation)
	}
	if notes := countNotes(r); notes != "" && !verbose {
		lines = append(lines, "notes: "+notes+" (--verbose lists them)")
	}
	for _, pack := range r.Packs {
		counts, isExplained := r.Explained[pack]
		if !isExplained {
			counts = text.Tally(r.Counts[pack])
		}
		if counts != "" {
			lines = append(lines, pack+": "+counts)
		}
	}
	if len(r.Disabled) > 0 {
		lines = append(lines, "turned off for this repository: "+strings.Join(r.Disabled, ", "))
	}
	if r.Judge != nil {
		lines = append(lines, "judge: "+r.Judge.String())
	}
	if len(r.NotJudged) > 0 {
		lines = append(lines, "not judged: "+strings.Join(r.NotJudged, ", "))
	}
	return append(lines, verdict(r))
}

// formatRelinkedUnits names each unit by its link too, since its findings have only the resolved path.
func formatRelinkedUnits(r *lint.Report) []string {
	var lines []string
	for _, unit := range r.Units {
		if unit.LinkedFrom != "" {
			lines = append(lines, fmt.Sprintf("%s now leads to %s, which is judged as new", unit.LinkedFrom, unit.Path))
		}
	}
	return lines
}

// countNotes counts the notes of each rule, and names the commonest of its short causes.
func countNotes(r *lint.Report) string {
	byRule := map[string]map[string]int{}
	for _, v := range violations(r, true) {
		if v.Severity.Level != lint.LevelNote {
			continue
		}
		if byRule[v.finding.Rule] == nil {
			byRule[v.finding.Rule] = map[string]int{}
		}
		byRule[v.finding.Rule][v.Hit.Cause]++
	}
	var parts []string
	for _, rule := range slices.Sorted(maps.Keys(byRule)) {
		counts := byRule[rule]
		var total int
		var commonest string
		for _, cause := range slices.Sorted(maps.Keys(counts)) {
			total += counts[cause]
			if counts[cause] > counts[commonest] {
				commonest = cause
			}
		}
		part := fmt.Sprint(total, " ", rule)
		if commonest != "" && !strings.Contains(commonest, " ") {
			part += fmt.Sprintf(" (%d of them %q)", counts[commonest], text.Clip(commonest, 40))
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func verdict(r *lint.Report) string {
	if b := r.Blocker; b != nil {
		progress := "judging did not finish"
		if b.JudgingFinished {
			progress = "judging had finished"
		}
		if b.ExitCode != 0 {
			progress = fmt.Sprintf("exit code %d; %s", b.ExitCode, progress)
		}
		return fmt.Sprintf("%s: %s (%s; %s)", r.Verdict, b.Reason, b.Operation, progress)
	}
	units := map[lint.Kind]int{}
	for _, unit := range r.Units {
		units[unit.Kind]++
	}
	var gating, filed int
	for _, f := range r.Findings {
		if f.Gating {
			gating++
		}
		for _, at := range f.Locations {
			if at.Severity.Name == lint.Filed.Name {
				filed++
			}
		}
	}
	var checked []string
	for _, kind := range []lint.Kind{lint.Skill, lint.Subagent} {
		if units[kind] > 0 || kind == lint.Skill && units[lint.Subagent] == 0 {
			checked = append(checked, text.Count(units[kind], string(kind)))
		}
	}
	line := fmt.Sprintf("%s: %s in %s", r.Verdict, text.Count(gating, "gating finding"), strings.Join(checked, " and "))
	if r.Suppressed > 0 {
		line += fmt.Sprintf(", %d silenced", r.Suppressed)
	}
	if r.Scope != "" {
		line += fmt.Sprintf(", %s filed; %d unchanged in %s", text.Count(filed, "older violation"), r.Unchanged, r.Scope)
	}
	return line + ". Static checks do not show that a skill is safe or works."
}
