package diagnose

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/skill"
)

// Source is one source of Claude Code's settings.
type Source struct {
	Name string // a file's path, or words for it
	JSON gjson.Result
}

// Settings are the user's sources. A later one outranks an earlier one.
type Settings []Source

// ReadFile returns the text of a file, or "" if there is none to read.
type ReadFile func(path string) string

// Disk reads this machine's files.
func Disk(path string) string {
	data, _ := skill.ReadLimited(path, skill.MaxSize)
	return strings.TrimPrefix(string(data), "\uFEFF")
}

// ReadSettings reads the settings in Claude Code folders, such as the user's and then a project's .claude.
func ReadSettings(read ReadFile, dirs ...string) Settings {
	var settings Settings
	for _, dir := range dirs {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			path := filepath.Join(dir, name)
			if text := read(path); gjson.Valid(text) {
				settings = append(settings, Source{path, gjson.Parse(text)})
			}
		}
	}
	return settings
}

// Get returns the value that counts for a path of keys, and the name of its source.
func (s Settings) Get(keys ...string) (value gjson.Result, source string) {
	for _, from := range slices.Backward(s) {
		value = from.JSON
		for _, key := range keys {
			value = value.Get(gjson.Escape(key))
		}
		if value.Exists() {
			return value, from.Name
		}
	}
	return gjson.Result{}, ""
}

// MaxDescription is how many characters of a description the model is shown.
func (s Settings) MaxDescription() int {
	limit, _ := s.Get("skillListingMaxDescChars")
	return cmp.Or(max(int(limit.Int()), 0), skill.MaxListed)
}

// Denial words the first rule that denies one of the given ones, or is empty.
func (s Settings) Denial(rules ...string) string {
	for _, from := range s {
		for _, rule := range from.JSON.Get("permissions.deny").Array() {
			if slices.Contains(rules, rule.Str) {
				return fmt.Sprintf("%s denies %q (permissions.deny)", from.Name, rule.Str)
			}
		}
	}
	return ""
}

// SkillToolDenied words the rule that keeps every skill from the model, or is empty.
func (s Settings) SkillToolDenied() string {
	if denial := s.Denial("Skill", "Skill(*)", "*"); denial != "" {
		return denial + ", so the model is shown no skill"
	}
	return ""
}

// Override is an entry of the setting skillOverrides.
type Override struct {
	Value string // empty if there is none
	Text  string
}

// Hides reports whether the model is not shown the skill at all.
func (o Override) Hides() bool { return o.Value == "off" || o.Value == "user-invocable-only" }

// NameOnly reports whether the model is shown the skill without its description.
func (o Override) NameOnly() bool { return o.Value == "name-only" }

// Override finds the entry for a skill that goes by one of the names. Plugins' skills have none.
func (s Settings) Override(names ...string) Override {
	for _, name := range names {
		value, source := s.Get("skillOverrides", name)
		if value.Exists() {
			return Override{value.Str, fmt.Sprintf("skillOverrides in %s sets %s to %q", source, name, value.Str)}
		}
	}
	return Override{}
}

// Variable names the place that switches on one of Claude Code's variables, or is empty if it is off.
func (s Settings) Variable(name string, getenv func(string) string) string {
	value, source := s.Get("env", name)
	text := value.String()
	if !value.Exists() {
		text = getenv(name)
		source = "the environment"
	}
	if !slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(text))) {
		return ""
	}
	return fmt.Sprintf("%s is set in %s", name, source)
}
