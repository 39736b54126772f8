package server

import (
	"cmp"
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// describe completes the backend's findings, for the given skills.
func (l *launcher) describe(skills []probe.Entry) *probe.Listing {
	listing := l.findings.Listing
	listing.Conditions = l.conditions()
	listing.Agents = []probe.Entry{}
	listing.Skills = l.setup.describeSkills(skills)
	listing.Problems = l.problems(listing.Skills)
	listing.Hooks, listing.Conditions.Hooks = describeHooks(l.findings.UserHooks, l.setup.Options.Hooks)
	listing.NoFiles = l.whyNoFiles(&listing)
	listing.Notes = slices.Concat(l.setup.notes(), listing.Notes)
	if why := listing.Conditions.NoReading; why != "" {
		listing.Notes = append(listing.Notes, "The model cannot read files here: "+why)
	}
	listing.MemoryFiles = []probe.MemoryFile{}
	for _, file := range l.findings.MemoryFiles {
		path := l.setup.UsersPath(file.Path)
		text, _ := ReadText(path)
		listing.MemoryFiles = append(listing.MemoryFiles, probe.MemoryFile{Path: path})
		listing.Conditions.MemoryFiles[l.setup.portablePath(path)] = routing.Digest(text)
	}
	return &listing
}

func (l *launcher) conditions() routing.Conditions {
	found := l.findings.Conditions
	conditions := l.setup.Options.Conditions(l.setup.Workspace)
	conditions.CLI = l.setup.CLI.Name
	conditions.CLIVersion = found.CLIVersion
	conditions.NoReading = found.NoReading
	conditions.Model = found.Model
	conditions.Effort = cmp.Or(found.Effort, "default")
	conditions.Options = slices.Concat(l.arguments, conditions.Options)
	conditions.MemoryFiles = map[string]string{}
	conditions.MCPServers = []string{}
	if !l.setup.Options.NoMCP {
		conditions.MCPServers = append(conditions.MCPServers, found.MCPServers...)
		slices.Sort(conditions.MCPServers)
	}
	return conditions
}

func (s *Setup) notes() []string {
	var notes []string
	if s.InCopy() {
		notes = append(notes, s.CLI.Name+" runs in a temporary copy of the project, without what git ignores")
	}
	if len(s.Options.PluginDirs) > 0 {
		notes = append(notes, s.CLI.Name+" is given only the skills of --plugin-dir")
	}
	for _, draft := range s.Drafts {
		if draft.Replaces != nil {
			notes = append(notes, "A draft is shown in place of "+draft.Replaces.Path)
		}
	}
	return notes
}

// portablePath names a memory file in the same way on every machine.
func (s *Setup) portablePath(path string) string {
	if skill.Within(s.Workspace.Top(), path) {
		relative, _ := filepath.Rel(s.Workspace.Dir, path) // both are absolute
		return filepath.ToSlash(relative)
	}
	if home := s.UsersPath(s.Home); skill.Within(home, path) {
		return "~" + filepath.ToSlash(strings.TrimPrefix(path, home))
	}
	return path
}

// describeSkills gives the skills their names and paths as the user knows them.
func (s *Setup) describeSkills(found []probe.Entry) []probe.Entry {
	skills := []probe.Entry{}
	for _, entry := range found {
		entry.Name = entry.ListedAs
		entry.Path = s.UsersPath(entry.Path)
		file, err := skill.Read(entry.Path)
		if err == nil {
			entry.BodyDigest = routing.Digest(file.Body)
		}
		if err == nil && file.Folder() != entry.Name {
			entry.Aliases = []string{file.Folder()}
		}
		if draft := s.draftAt(entry.Path); draft != nil {
			entry.Name = draft.Name
			entry.Source = probe.SourceDraft
			entry.Origin = draft.Origin
		}
		if entry.Source == probe.SourceBuiltIn {
			entry.Path = ""
		}
		entry.Source = cmp.Or(entry.Source, s.sourceOf(entry.Path))
		skills = append(skills, entry)
	}
	return skills
}

func (s *Setup) sourceOf(path string) string {
	if s.Workspace.Project != "" && skill.Within(s.Workspace.Top(), path) {
		return string(skill.FromProject)
	}
	return string(skill.FromUser)
}

// problems adds, to those that the CLI names, the skills on disk that it leaves out without a word.
func (l *launcher) problems(listed []probe.Entry) []probe.Problem {
	causes := map[string]string{}
	paths := l.skillsOnDisk()
	for _, problem := range l.findings.Problems {
		path := l.setup.UsersPath(problem.Path)
		causes[path] = problem.Cause
		paths = append(paths, path)
	}
	slices.Sort(paths)
	problems := driverkit.DeadLinks(l.setup.Options.SkillsDirs)
	for _, path := range slices.Compact(paths) {
		file, err := skill.Read(path)
		isListed := slices.ContainsFunc(listed, func(e probe.Entry) bool { return e.Path == path })
		if err == nil && !isListed && !l.setup.isReplaced(path) && !l.setup.CLI.IsBundled(path) {
			problems = append(problems, l.problemOf(file, causes[path], listed))
		}
	}
	return problems
}

func (l *launcher) skillsOnDisk() []string {
	folders := slices.Concat(l.setup.CLI.UserSkillFolders(l.setup.Home), l.findings.SkillFolders)
	for _, name := range l.setup.CLI.SkillFolders {
		folders = append(folders, filepath.Join(l.setup.Workspace.Dir, name))
	}
	var paths []string
	for _, folder := range folders {
		found, _ := skill.Find(folder) // which need not exist
		for _, path := range found {
			paths = append(paths, l.setup.UsersPath(path))
		}
	}
	for _, draft := range l.setup.Drafts {
		paths = append(paths, draft.Staged)
	}
	return paths
}

func (l *launcher) problemOf(file *skill.File, cause string, listed []probe.Entry) probe.Problem {
	problem := probe.Problem{Skill: file.Name(), Folder: file.Folder(), Path: file.Path, Cause: cause}
	if draft := l.setup.draftAt(file.Path); draft != nil {
		problem.Skill = draft.Name
		problem.Path = draft.Origin
	}
	namesake := slices.IndexFunc(listed, func(e probe.Entry) bool { return e.ListedAs == file.Name() })
	switch {
	case cause != "":
	case namesake >= 0:
		problem.Listed = true
		problem.Cause = fmt.Sprintf("%s is shown in place of %s",
			cmp.Or(listed[namesake].Path, "a built-in skill"), problem.Path)
	case file.Front.Get("name").Text() == "" || file.WrittenDescription() == "":
		problem.Cause = l.setup.CLI.Name + " needs frontmatter with a name and a description"
	case file.ManualOnly():
		problem.Intended = true
		problem.Cause = "it sets disable-model-invocation"
	default:
		problem.Cause = l.setup.CLI.Name + " leaves it out without a word; its settings may turn the skill off, " +
			"or the skill may lie deeper than it looks"
	}
	return problem
}

// Visibility compares a description with what a request holds of it. The reason completes a warning.
func Visibility(entry *probe.Entry, shown, reason string) {
	switch {
	case slices.Equal(strings.Fields(shown), strings.Fields(entry.Description)):
		entry.Shown = routing.Whole
	case strings.TrimSpace(shown) == "":
		entry.Shown = routing.Dropped
		entry.Warning = entry.ListedAs + " is listed by name only: " + reason
	default:
		entry.Shown = routing.Cut
		entry.Warning = "the description of " + entry.ListedAs + " is cut short, so the model never sees its end: " + reason
	}
}

var skillTag = regexp.MustCompile(`(?s)<skill>\s*<name>([^<]*)</name>\s*` +
	`(?:<description>(.*?)</description>\s*)?(?:<location>([^<]*)</location>\s*)?</skill>`)

// SkillsInPrompt reads the <available_skills> of a system prompt. Descriptions are left as they stand there.
func SkillsInPrompt(prompt string) []probe.Entry {
	var entries []probe.Entry
	for _, match := range skillTag.FindAllStringSubmatch(prompt, -1) {
		entries = append(entries, probe.Entry{
			ListedAs: html.UnescapeString(match[1]), Description: match[2], Path: match[3], Shown: routing.Whole,
		})
	}
	return entries
}

func descriptionsOnDisk(listing *probe.Listing) map[string]string {
	descriptions := map[string]string{}
	for _, entry := range listing.Skills {
		descriptions[entry.Name] = descriptionAt(entry.Path)
	}
	return descriptions
}

func descriptionAt(path string) string {
	file, err := skill.Read(path)
	if err != nil {
		return ""
	}
	return file.WrittenDescription()
}
