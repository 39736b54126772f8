package check

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
)

// Type is what a frontmatter field may hold.
type Type struct {
	Name   string // fits after "must be"
	Allows func(skill.Value) bool
}

// Schema gives the type of each known frontmatter key.
type Schema map[string]Type

// Types that several schemas use.
var (
	Anything     = Type{"anything", func(skill.Value) bool { return true }}
	String       = OfKind(skill.String)
	StringOrList = OfKind(skill.String, skill.List)
	Mapping      = OfKind(skill.Map)
	Boolean      = Type{"true or false", func(v skill.Value) bool { _, known := v.Bool(); return known }}
	Effort       = OneOf("low", "medium", "high", "xhigh", "max")
)

// OfKind allows values of the kinds.
func OfKind(kinds ...skill.Kind) Type {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind)
	}
	return Type{strings.Join(names, " or "), func(v skill.Value) bool { return slices.Contains(kinds, v.Kind()) }}
}

// OneOf allows exactly the words.
func OneOf(words ...string) Type {
	return Type{
		"one of " + strings.Join(words, ", "), func(v skill.Value) bool { return slices.Contains(words, v.Text()) },
	}
}

// PortableFields are those of the Agent Skills specification.
var PortableFields = Schema{
	"name":          OfKind(skill.String, skill.Number, skill.Bool),
	"description":   Anything, // Missing covers its type
	"license":       String,
	"allowed-tools": String,
	"compatibility": {"a string of 1 to 500 characters", func(v skill.Value) bool {
		return v.Kind() == skill.String && v.Text() != "" && utf8.RuneCountInString(v.Text()) <= 500
	}},
	"metadata": {"a mapping of strings to strings", func(v skill.Value) bool {
		return v.Kind() == skill.Map &&
			!slices.ContainsFunc(v.Fields(), func(f skill.Field) bool { return f.Kind() != skill.String })
	}},
}

// With returns the schema with more or other fields.
func (s Schema) With(more Schema) Schema {
	joined := maps.Clone(s)
	maps.Copy(joined, more)
	return joined
}

// Unknown reports each key that the schema lacks and the repository does not allow.
func (s Schema) Unknown(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, field := range u.File.Front.Fields {
		_, known := s[field.Key]
		if known || slices.Contains(u.AllowedFields, field.Key) {
			continue
		}
		hit := On(field, "unknown key %s", Quote(field.Key))[0]
		hit.Cause = field.Key
		if meant := s.Meant(u, field.Key); meant != "" {
			hit.Observed += "; did you mean " + Quote(meant) + "?"
		}
		hits = append(hits, hit)
	}
	return hits
}

// Meant is the known key that an unknown one misspells, or "". A key that the file has as well is not meant.
func (s Schema) Meant(u *lint.Unit, key string) string {
	if len(key) > MaxName {
		return ""
	}
	letters := strings.NewReplacer("-", "", "_", "", " ", "")
	typed := letters.Replace(strings.ToLower(key))
	for _, known := range slices.Sorted(maps.Keys(s)) {
		// A short key must match to the letter: "agents" and "path" are keys of their own.
		slips := len(known) / 7
		distance := levenshtein.ComputeDistance(typed, letters.Replace(strings.ToLower(known)))
		if distance <= slips && u.Field(known).Line == 0 {
			return known
		}
	}
	return ""
}

// Wrong reports each known field whose value is not allowed. An empty value
// counts as an absent key.
func (s Schema) Wrong(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, key := range slices.Sorted(maps.Keys(s)) {
		field := u.Field(key)
		if field.Kind() == skill.Null || s[key].Allows(field.Value) {
			continue
		}
		is := string(field.Kind())
		if field.Kind() == skill.String {
			is = Quote(field.Text())
		}
		hits = append(hits, On(field, "%s must be %s, and is %s", key, s[key].Name, is)...)
	}
	return hits
}
