package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// elsewhere is the source of the skills of the user's current folder, when runs start in another.
const elsewhere skill.Source = "elsewhere"

// problems sets the skills on disk against those that are listed. files holds the listed ones' by name.
func (l *launcher) problems(listing *probe.Listing, files map[string]*skill.File) []probe.Problem {
	facts := l.facts()
	known := map[string]bool{} // by resolved path
	isNew := func(path string) bool {
		resolved, err := skill.Resolve(path)
		if err != nil {
			resolved = path
		}
		seen := known[resolved]
		known[resolved] = true
		return !seen
	}
	var skills []diagnose.Skill
	for _, entry := range listing.Skills {
		if files[entry.Name] == nil || filepath.Base(entry.Path) != skill.FileName {
			continue
		}
		listed := listedSkill(entry, files[entry.Name])
		isNew(listed.Path)
		facts.Listed[listed.Path] = true
		skills = append(skills, listed)
	}
	for _, d := range l.staged.drafts {
		if isNew(d.Origin) {
			skills = append(skills, d.OnDisk())
		}
		if d.replaces != nil {
			isNew(d.replaces.Path)
		}
	}
	for _, located := range l.locate() {
		if isNew(located.Path) {
			skills = append(skills, diagnose.Read(located))
		}
	}
	problems := driverkit.DeadLinks(l.options.SkillsDirs)
	for _, problem := range facts.Problems(skills) {
		problems = append(problems, probe.Problem(problem))
	}
	// A command or a built-in skill can take a name too.
	return slices.DeleteFunc(problems, func(p probe.Problem) bool {
		return p.Cause == diagnose.Unknown && listing.Entry(routing.Skills, p.Skill) != nil
	})
}

// listedSkill is an entry as the diagnosis takes it, with the path of the user's own file.
func listedSkill(entry probe.Entry, file *skill.File) diagnose.Skill {
	listed := diagnose.Skill{File: file}
	listed.Path = entry.Path
	if entry.Origin != "" {
		listed.Path = entry.Origin
	}
	if plugin, _, found := strings.Cut(entry.Name, ":"); found {
		listed.Plugin = skill.Plugin{Name: plugin, Dir: installedRoot(listed.Path)}
	}
	return listed
}

func (l *launcher) locate() []skill.Located {
	places := skill.Places{PluginDirs: l.options.PluginDirs, Config: l.driver.configDir()}
	if l.workspace.Project != "" {
		places.Project = l.workspace.Dir
	}
	located := skill.Locate(places).Skills
	// Staging reads the collections, but passes over a file in the wrong letter case.
	for _, inCollection := range skill.Locate(skill.Places{Collections: l.options.SkillsDirs}).Skills {
		if filepath.Base(inCollection.Path) != skill.FileName {
			located = append(located, inCollection)
		}
	}
	here, _ := os.Getwd()
	for _, nearby := range skill.Locate(skill.Places{Project: here}).Skills {
		nearby.Source = elsewhere
		located = append(located, nearby)
	}
	return located
}

func (l *launcher) facts() diagnose.Facts {
	facts := diagnose.Facts{
		Settings: l.inspection.settings,
		Listed:   map[string]bool{},
		LeftOut: map[skill.Source]string{
			elsewhere: "it is a skill of this project, and runs do not start here; pass --cwd .",
		},
	}
	if l.options.Kind == routing.Skills {
		facts.AllHidden = l.allHidden()
	}
	for _, source := range []skill.Source{skill.FromUser, skill.FromProject} {
		if !l.driver.Loads(source) {
			facts.LeftOut[source] = "--setting-sources leaves out " + string(source) + " skills"
		}
	}
	for _, e := range l.inspection.start.Get("plugin_errors").Array() {
		facts.PluginErrors = append(facts.PluginErrors, diagnose.PluginError{
			Plugin:  e.Get("plugin").Str,
			Dir:     l.staged.withOwnPaths(e.Get("path").Str),
			Message: l.staged.withOwnPaths(e.Get("message").Str),
		})
	}
	return facts
}
