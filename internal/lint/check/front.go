package check

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
)

// Limits of the Agent Skills specification, in characters.
const (
	MaxName        = 64
	MaxDescription = 1024
)

// On is a single hit on a field with its value.
func On(field skill.Field, format string, args ...any) []lint.Hit {
	return []lint.Hit{{Line: field.Line, EndLine: field.EndLine, Observed: fmt.Sprintf(format, args...)}}
}

// Unreadable reports a unit whose own file could not be read.
func Unreadable(u *lint.Unit) []lint.Hit {
	if u.Err == nil {
		return nil
	}
	if !errors.Is(u.Err, fs.ErrNotExist) {
		return lint.At(0, "%s cannot be used: %v", u.Name, u.Err)
	}
	entries, _ := u.List(u.Dir) // only to word the message
	for _, entry := range entries {
		if entry.Name() == u.Name {
			return lint.At(0, "%s is a symlink that leads nowhere", u.Name)
		}
		if cause := skill.Misnamed(entry.Name()); cause != "" {
			return lint.At(0, "%s", cause)
		}
	}
	return lint.At(0, "the folder holds no %s", u.Name)
}

// BrokenFrontmatter reports frontmatter that Claude Code reads in part or not at all.
func BrokenFrontmatter(u *lint.Unit) []lint.Hit {
	cause := diagnose.BrokenFrontmatter(u.File)
	if cause == "" {
		return nil
	}
	if u.Kind == lint.Subagent {
		cause = u.File.Front.Problem
	}
	return []lint.Hit{{Line: u.File.Front.ProblemLine, Observed: cause, Cause: u.File.Front.Problem}}
}

// EmptyBody reports a file with nothing after its frontmatter.
func EmptyBody(u *lint.Unit) []lint.Hit {
	if strings.TrimSpace(u.File.Body) != "" {
		return nil
	}
	return lint.At(0, "the body is empty")
}

// Missing reports a key that is absent, blank or no string. It is silent when
// the frontmatter is unreadable, which is one defect and not several.
func Missing(key string) lint.Check {
	return func(u *lint.Unit) []lint.Hit {
		switch field := u.Field(key); {
		case !u.File.Front.Readable():
			return nil
		case field.Line == 0:
			return lint.At(0, "there is no %s", key)
		case field.Kind() != skill.String:
			return On(field, "%s is %s", key, field.Kind())
		case strings.TrimSpace(field.Text()) == "":
			return On(field, "%s is blank", key)
		}
		return nil
	}
}

// Name is the frontmatter's name in NFKC form, or "".
func Name(u *lint.Unit) string { return norm.NFKC.String(strings.TrimSpace(u.Field("name").Text())) }

// NameDiffers reports a name that is not the folder's.
func NameDiffers(u *lint.Unit) []lint.Hit {
	if name := Name(u); name != "" && name != norm.NFKC.String(u.Folder) {
		return On(u.Field("name"), "the name %s differs from the folder's, %s", Quote(name), Quote(u.Folder))
	}
	return nil
}

// NameNotKebab reports a name that is too long, or is not words of the allowed
// characters joined by single hyphens.
func NameNotKebab(allowed func(rune) bool) lint.Check {
	return func(u *lint.Unit) []lint.Hit {
		name := Name(u)
		field := u.Field("name")
		for _, r := range name {
			if r != '-' && !allowed(r) {
				return On(field, "the name %s holds %q", Quote(name), r)
			}
		}
		if name != "" && strings.Contains("-"+name+"-", "--") {
			return On(field, "the name %s has a leading, trailing or doubled hyphen", Quote(name))
		}
		return Over(field.Line, "the name", utf8.RuneCountInString(name), MaxName, "characters")
	}
}

// LowerASCII allows a to z and digits.
func LowerASCII(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

// ReservedWords may not be in the name of a skill that is uploaded to Anthropic.
var ReservedWords = Substrings("claude", "anthropic")

// DescriptionTooLong reports a description of over MaxDescription characters.
func DescriptionTooLong(u *lint.Unit) []lint.Hit {
	n := utf8.RuneCountInString(u.File.WrittenDescription())
	return Over(u.Field("description").Line, "the description", n, MaxDescription, "characters")
}

// FieldsHold reports each of the fields in whose text find returns something.
func FieldsHold(find func(string) string, keys ...string) lint.Check {
	return func(u *lint.Unit) []lint.Hit {
		var hits []lint.Hit
		for _, key := range keys {
			field := u.Field(key)
			if found := find(strings.TrimSpace(field.Text())); found != "" {
				hits = append(hits, On(field, "the %s has %s", key, Quote(found))...)
			}
		}
		return hits
	}
}

// DescriptionLacks reports a description that holds none of the phrases.
func DescriptionLacks(phrases Phrases) lint.Check {
	return func(u *lint.Unit) []lint.Hit {
		if phrases.In(u.File.WrittenDescription()) {
			return nil
		}
		return On(u.Field("description"), "the description has none of %s", phrases)
	}
}
