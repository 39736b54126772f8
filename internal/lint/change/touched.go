package change

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

// Why a change answers for a violation.
const (
	inDiff      = "now in the diff"
	newlyBroken = "newly broken"
)

// scopeFindings files each violation that the change did not touch, and reports
// whether it touched any.
func (r *review) scopeFindings(unit *lint.Unit, result *lint.Result) (touchedAny bool, err error) {
	if len(result.Findings) == 0 {
		return false, nil
	}
	old := map[string][]lint.Hit{}
	for _, finding := range r.before.Load(unit.Target).Lint().Findings {
		for _, at := range finding.Locations {
			id := identity(result.Kind, &finding, at)
			old[id] = append(old[id], at.Hit)
		}
	}
	lines := touchedLines{review: r, unit: unit, byFile: map[string]map[int]bool{}}
	for i := range result.Findings {
		finding := &result.Findings[i]
		for j := range finding.Locations {
			at := &finding.Locations[j]
			at.Touched, err = lines.reason(at.Hit)
			if err != nil {
				return false, err
			}
			id := identity(result.Kind, finding, *at)
			if at.Touched == "" && len(old[id]) > 0 && at.Hit.Excess <= old[id][0].Excess {
				at.Severity = filed(at.Severity)
				old[id] = old[id][1:]
			} else {
				at.Touched = cmp.Or(at.Touched, newlyBroken)
				touchedAny = true
			}
		}
		finding.Severity = lint.Highest(finding.Locations)
		if finding.Severity == lint.Filed {
			finding.BaseRefEvidence = r.scope
			finding.IssuesEntry = &lint.IssuesEntry{Path: r.issuesFile(unit.Target), Heading: finding.Key}
		}
	}
	return touchedAny, nil
}

// identity is the same for a violation at the base and at HEAD.
func identity(kind lint.Kind, finding *lint.Finding, at lint.Location) string {
	if kind == lint.Collection {
		at.RepoPath = "" // which skill tips a folder over a limit is beside the point
	}
	// A note that the change turns into an error is a new violation.
	isNote := fmt.Sprint(at.Severity.Level == lint.LevelNote)
	return strings.Join([]string{finding.Pack, finding.Rule, isNote, at.Identity()}, "\x00")
}

// filed leaves a note as it is: there is nothing in it to fix.
func filed(s lint.Severity) lint.Severity {
	if s.Level == lint.LevelNote {
		return s
	}
	return lint.Filed
}

// issuesFile is the nearest ISSUES.md above a unit, or else one at the top.
func (r *review) issuesFile(t lint.Target) string {
	const name = "ISSUES.md"
	dir := t.Dir
	for dir != t.Root && r.head.ID(filepath.Join(dir, name)) == "" {
		dir = filepath.Dir(dir)
	}
	return t.RepoPath(filepath.Join(dir, name))
}

// touchedLines holds the touched text of a unit's files.
type touchedLines struct {
	*review
	unit   *lint.Unit
	byFile map[string]map[int]bool
}

// reason is inDiff for a hit on touched text, and otherwise "". Absences and
// limits stand on no text: the comparison with the base decides them.
func (t touchedLines) reason(hit lint.Hit) (string, error) {
	if t.relinked[t.unit.Path()] != "" {
		return inDiff, nil
	}
	baseID := t.base.ID(t.base.EvalSymlinks(hit.File))
	headID := t.head.ID(t.head.EvalSymlinks(hit.File))
	if baseID == "" && (headID != "" || t.changed[hit.File] && t.base.ID(hit.File) == "") {
		return inDiff, nil
	}
	if hit.Line == 0 || hit.Limit != "" || baseID == headID {
		return "", nil
	}
	lines, known := t.byFile[hit.File]
	if !known {
		var err error
		lines, err = t.read(hit.File)
		if err != nil {
			return "", err
		}
		t.byFile[hit.File] = lines
	}
	for line := hit.Line; line <= max(hit.Line, hit.EndLine); line++ {
		if lines[line] {
			return inDiff, nil
		}
	}
	return "", nil
}

func (t touchedLines) read(path string) (map[int]bool, error) {
	file, err := t.unit.Read(path)
	if err != nil {
		return nil, err
	}
	hunks, err := t.base.Hunks(t.head, path)
	if err != nil {
		return nil, err
	}
	edited := map[int]bool{}
	cutAfter := map[int]bool{}
	for _, hunk := range hunks {
		cutAfter[hunk.Start] = hunk.Count == 0
		for n := range hunk.Count {
			edited[hunk.Start+n] = true
		}
	}
	return widen(file, edited, cutAfter), nil
}

// widen adds to the edited lines the rest of each sentence, list item, field
// and fence that was edited or had lines cut out, and the other tag of a pair.
func widen(file *skill.File, edited, cutAfter map[int]bool) map[int]bool {
	touched := map[int]bool{}
	spread := func(first, last int) {
		hit := false
		for n := first; n <= last; n++ {
			hit = hit || edited[n] || cutAfter[n] && n < last
		}
		for n := first; hit && n <= last; n++ {
			touched[n] = true
		}
	}
	doc := file.Doc()
	for _, field := range file.Front.Fields {
		spread(field.Line, field.EndLine)
	}
	for _, fence := range doc.Fences {
		spread(fence.Line, fence.EndLine)
	}
	for _, paragraph := range doc.Paragraphs {
		if paragraph.Item {
			spread(paragraph.Line, paragraph.EndLine)
		}
		for sentence := range check.SentencesOf(paragraph.Span, "") {
			spread(sentence.Line, sentence.EndLine)
		}
	}
	opened := map[string]int{} // the line of the latest opening tag of each name
	for _, line := range doc.Lines {
		touched[line.Number] = touched[line.Number] || edited[line.Number]
		tag, isTag := strings.CutPrefix(strings.TrimSpace(line.Prose), "<")
		name, closes := strings.CutPrefix(tag, "/")
		first := opened[name]
		if isTag && !closes {
			opened[name] = line.Number
		} else if isTag && first > 0 && (edited[first] || edited[line.Number]) {
			touched[first] = true
			touched[line.Number] = true
		}
	}
	return touched
}
