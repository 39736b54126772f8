package skill

import (
	"strings"
	"unicode"
)

// PlainText reports whether loading the skill does nothing but show the model
// text: it has no hooks, no "context: fork" and no inline shell. When in doubt
// it says no.
func (f *File) PlainText() bool {
	return f.UTF8 && f.Front.inert() && !mayInjectShell(f.Text)
}

func (fm *Frontmatter) inert() bool {
	if fm.State == Absent {
		return true
	}
	if !fm.Readable() || fm.EndsEarly {
		return false
	}
	for _, field := range fm.Fields {
		switch key := strings.ToLower(field.Key); key {
		case "hooks", "<<", "":
			return false
		case "context":
			if field.Kind() != String || strings.Contains(strings.ToLower(field.Text()), "fork") {
				return false
			}
		}
	}
	// Two YAML parsers can disagree on where a value ends, so a line that only
	// looks like one of those keys counts too.
	for line := range strings.Lines(yamlText(fm.source)) {
		key, value, _ := strings.Cut(strings.ToLower(line), ":")
		key = strings.Trim(key, " \t\n\"'?{,")
		if key == "hooks" || key == "context" && strings.Contains(value, "fork") {
			return false
		}
	}
	return true
}

// mayInjectShell is InjectsShell, and also true where substituting an empty
// argument for a $placeholder could complete one of the two forms.
func mayInjectShell(text string) bool {
	if InjectsShell(text) || strings.Contains(text, "!$") {
		return true
	}
	for word := range strings.FieldsFuncSeq(text, isScriptSpace) {
		if _, rest, ok := strings.Cut(word, "$"); ok &&
			(strings.Contains(rest, "!`") || strings.Contains(word, "`$") && strings.Contains(rest, "!")) {
			return true
		}
	}
	return false
}

// InjectsShell reports whether text holds a command that Claude Code runs while
// it loads a skill: a fence opened with ```! or a word opened with !`.
func InjectsShell(text string) bool {
	if !strings.Contains(text, "!`") {
		return strings.Contains(text, "```!")
	}
	for word := range strings.FieldsFuncSeq(text, isScriptSpace) {
		if strings.HasPrefix(word, "!`") || strings.Contains(word, "```!") {
			return true
		}
	}
	return false
}

// isScriptSpace covers \s of JavaScript, and two characters that Claude Code strips.
func isScriptSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u180E'
}
