package lint

import (
	"slices"
	"strings"

	"trigger-probe/internal/skill"
)

// Directive silences the rules whose ids follow it, on its own line and the
// next. Outside code it also silences what they say of the file as a whole.
const Directive = "trigger-probe-ignore"

// directives holds by file the rule ids that each line names; line 0 has those
// that count for the whole file.
var directives = Once(func(*Unit) map[string]map[int][]string { return map[string]map[int][]string{} })

func (u *Unit) silenced(rule *Rule, hit Hit) bool {
	if rule.AlwaysShown {
		return false
	}
	byLine, known := directives(u)[hit.File]
	if !known {
		if file, err := u.Read(hit.File); err == nil && strings.Contains(file.Text, Directive) {
			byLine = readDirectives(file)
		}
		directives(u)[hit.File] = byLine
	}
	ids := byLine[hit.Line]
	if hit.Line > 1 {
		ids = slices.Concat(ids, byLine[hit.Line-1])
	}
	return slices.Contains(ids, rule.ID) || slices.Contains(ids, rule.SameAs)
}

func readDirectives(file *skill.File) map[int][]string {
	byLine := map[int][]string{}
	for _, line := range file.Doc().Lines {
		_, rest, found := strings.Cut(line.Text, Directive+" ")
		if !found {
			continue
		}
		// A reason may follow a colon, and an HTML comment ends with "-->".
		rest, _, _ = strings.Cut(rest, ":")
		rest, _, _ = strings.Cut(rest, "--")
		ids := strings.Fields(strings.ReplaceAll(rest, ",", " "))
		byLine[line.Number] = ids
		if line.Fence == nil {
			byLine[0] = append(byLine[0], ids...)
		}
	}
	return byLine
}
