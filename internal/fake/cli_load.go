package fake

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
)

// listingBudget is the characters that skills may take: the real CLI's at a
// context of a million tokens, less what its own skills use.
const listingBudget = 24_000

type loadOptions struct {
	settings string // the file of --settings
	sources  string
	plugins  []string
	added    []string
}

// loaded is what the fake CLI found on disk. The user's own configuration is never read.
type loaded struct {
	facts  diagnose.Facts
	skills []*loadedSkill
	agents []object
	// sources are the settings as get_settings gives them.
	sources []object
}

type loadedSkill struct {
	diagnose.Skill
	name    string
	aliases []string
	line    string // of the listing; empty if the model is not shown the skill
}

var sourceNames = map[skill.Source]string{
	skill.FromUser: "userSettings", skill.FromProject: "projectSettings", skill.FromPlugin: "plugin",
}

func load(home string, o loadOptions) *loaded {
	l := &loaded{agents: []object{}}
	places := []skill.Places{{PluginDirs: o.plugins}}
	if strings.Contains(o.sources, "user") {
		places[0].Config = home
	}
	if cwd, err := os.Getwd(); err == nil && strings.Contains(o.sources, "project") {
		for _, dir := range append([]string{cwd}, o.added...) {
			places = append(places, skill.Places{Project: dir})
		}
		l.addSettings("projectSettings", filepath.Join(cwd, ".claude", "settings.json"))
	}
	l.addSettings("flagSettings", o.settings)

	pluginDirs := map[string]string{} // the first plugin of a name is the only one loaded
	for _, place := range places {
		found := skill.Locate(place)
		for _, located := range slices.Concat(found.Skills, found.Agents) {
			if _, known := pluginDirs[located.Plugin.Name]; !known {
				pluginDirs[located.Plugin.Name] = located.Plugin.Dir
			}
			switch {
			case pluginDirs[located.Plugin.Name] != located.Plugin.Dir:
			case strings.EqualFold(filepath.Base(located.Path), skill.FileName):
				l.addSkill(diagnose.Read(located))
			default:
				l.addAgent(diagnose.Read(located))
			}
		}
	}
	l.fitBudget()
	return l
}

func (l *loaded) addSettings(source, path string) {
	if settings := gjson.Parse(diagnose.Disk(path)); settings.IsObject() {
		l.facts.Settings = append(l.facts.Settings, diagnose.Source{Name: source, JSON: settings})
		l.sources = append(l.sources, object{"source": source, "settings": settings.Value()})
	}
}

func (l *loaded) addSkill(s diagnose.Skill) {
	if l.facts.NotLoaded(s) != "" || s.File.PathGated() || l.facts.Override(s).Value == "off" {
		return
	}
	added := &loadedSkill{Skill: s, name: s.Name()}
	alias := s.Folder()
	if s.Plugin.Name != "" {
		alias = s.File.Name()
	}
	if alias != added.name && alias != s.Plugin.Name && l.find(alias) == nil {
		added.aliases = []string{alias}
	}
	if !slices.ContainsFunc(l.skills, func(other *loadedSkill) bool { return other.name == added.name }) {
		l.skills = append(l.skills, added)
	}
}

func (l *loaded) addAgent(s diagnose.Skill) {
	if s.File != nil {
		l.agents = append(l.agents, object{
			"name": s.Name(), "agentType": s.Name(), "description": s.File.Description(),
			"source": sourceOf(s), "path": s.Path,
		})
	}
}

func sourceOf(s diagnose.Skill) string {
	if s.Plugin.Name != "" {
		return sourceNames[skill.FromPlugin]
	}
	return sourceNames[s.Source]
}

// find takes a name as the model would call it.
func (l *loaded) find(name string) *loadedSkill {
	for _, s := range l.skills {
		if skillname.Fit(name, s.name, s.aliases...) >= skillname.Alias {
			return s
		}
	}
	return nil
}

// fitBudget lists every name, and as many descriptions as fit.
func (l *loaded) fitBudget() {
	left := listingBudget
	for _, s := range l.skills {
		if l.facts.Hidden(s.Skill) != "" {
			continue
		}
		s.line = "- " + s.name
		description := ": " + text.Clip(s.File.Listed(), l.facts.Settings.MaxDescription())
		if len(description) <= left && !l.facts.Override(s.Skill).NameOnly() {
			s.line += description
		}
		left -= len(s.line)
	}
}

func (l *loaded) commands() []object {
	commands := []object{
		{"name": "clear", "aliases": []string{"new", "reset"}, "builtin": true},
		{"name": "compact", "builtin": true},
	}
	for _, s := range l.skills {
		commands = append(commands, object{"name": s.name, "description": s.File.Description(), "aliases": s.aliases})
	}
	return commands
}

func (l *loaded) listed() (entries []object, total int) {
	for _, s := range l.skills {
		if s.line == "" {
			continue
		}
		tokens := (len(utf16.Encode([]rune(s.line))) + 1) / 3
		total += tokens
		entries = append(entries, object{
			"name": s.name, "source": sourceOf(s.Skill), "pluginName": s.Plugin.Name, "path": s.Path, "tokens": tokens,
		})
	}
	return entries, total
}

func (l *loaded) text() string {
	var b strings.Builder
	for _, s := range l.skills {
		b.WriteString(s.line + "\n")
	}
	return b.String()
}
