package skill

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf16"
)

// MaxListed is how many characters of Listed the model is shown, unless the
// user's skillListingMaxDescChars setting says otherwise.
const MaxListed = 1536

// Description is the description as the model sees it, without when_to_use.
// When the frontmatter yields none, it is the first line of the body.
func (f *File) Description() string {
	return forListing(cmp.Or(f.WrittenDescription(), firstLine(f.Body), "Skill"))
}

// WrittenDescription is the frontmatter's description, trimmed, or "".
func (f *File) WrittenDescription() string {
	return strings.TrimSpace(f.Front.Get("description").Text())
}

// Listed is the skill's text in the model's listing, before the cut at MaxListed.
func (f *File) Listed() string {
	v := f.Front.Get("when_to_use")
	when := v.Text()
	if v.Kind() == List {
		when = strings.Join(v.Strings(), ",")
	}
	if when == "" {
		return f.Description()
	}
	return f.Description() + " - " + forListing(when)
}

// firstLine is Claude Code's stand-in for a missing description: the first
// line that is not blank, without a heading's marks, in 100 UTF-16 units.
func firstLine(body string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
	line = strings.TrimSpace(line)
	if title := strings.TrimLeft(line, "#"); title != strings.TrimSpace(title) {
		line = strings.TrimSpace(title)
	}
	if units := utf16.Encode([]rune(line)); len(units) > 100 {
		return string(utf16.Decode(units[:97])) + "..."
	}
	return line
}

// forListing turns each run of line breaks, tabs and invisible characters into
// one space, and escapes angle brackets.
func forListing(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	inRun := false
	for _, r := range s {
		control := isControl(r) || unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Join_Control, r)
		switch {
		case control && inRun:
		case control:
			b.WriteByte(' ')
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		default:
			b.WriteRune(r)
		}
		inRun = control
	}
	return b.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029'
}
