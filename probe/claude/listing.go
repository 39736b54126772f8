package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// describe joins a CLI's answers to initialize and get_context_usage with what the inspection found.
func (l *launcher) describe(hello, usage gjson.Result) *probe.Listing {
	listing := &probe.Listing{
		Conditions:  l.conditions(hello, usage),
		Credential:  credential(l.inspection.hello.Get("account"), l.inspection.keyHelper()),
		SkillTokens: int(usage.Get("skills.tokens").Int()),
		Skills:      []probe.Entry{},
		Agents:      agentsOf(hello, usage),
		MemoryFiles: []probe.MemoryFile{},
		Commands:    commandsOf(hello),
		AllHidden:   l.allHidden(),
		Notes:       slices.Clone(l.staged.notes),
	}
	listing.Hooks, listing.Conditions.Hooks = describeHooks(l.hooks)
	if l.options.Hooks != probe.AllHooks {
		listing.Unsafe = hooksStillOn(l.inspection.hooks)
	}
	if note := l.connectorNote(); note != "" {
		listing.Notes = append(listing.Notes, note)
	}
	for _, file := range usage.Get("memoryFiles").Array() {
		path := file.Get("path").Str
		listing.MemoryFiles = append(listing.MemoryFiles, probe.MemoryFile{Path: path, Tokens: tokensOf(file)})
		data, _ := skill.ReadLimited(path, largestState)
		listing.Conditions.MemoryFiles[l.portablePath(path)] = routing.Digest(string(data))
	}
	listing.NoFiles = l.whyNoFiles(listing)
	listing.Problems = l.problems(listing, l.addSkills(listing, usage))
	return listing
}

func (l *launcher) conditions(hello, usage gjson.Result) routing.Conditions {
	conditions := l.options.Conditions(l.workspace)
	conditions.CLI = Name
	conditions.CLIVersion = hello.Get("claude_code_version").Str
	conditions.Model = usage.Get("model").Str
	conditions.Effort = cmp.Or(l.inspection.applied.Get("effort").String(), "default")
	conditions.Options = append(l.driver.Arguments(l.options), conditions.Options...)
	conditions.MCPServers = l.mcpServers()
	conditions.MemoryFiles = map[string]string{}
	return conditions
}

// portablePath names a memory file in the same way on every machine.
func (l *launcher) portablePath(path string) string {
	if inConfig, err := filepath.Rel(l.driver.configDir(), path); err == nil && filepath.IsLocal(inConfig) {
		if strings.HasPrefix(inConfig, "projects") { // under a name made from the working folder's path
			inConfig = filepath.Join("memory", filepath.Base(path))
		}
		return "~/.claude/" + filepath.ToSlash(inConfig)
	}
	if relative, err := filepath.Rel(l.workspace.Dir, path); err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}

// allHidden says why the model is shown nothing of the kind that is watched for, or is empty.
func (l *launcher) allHidden() string {
	settings := l.inspection.settings
	hidden := strings.FieldsFunc(l.driver.DisallowedTools, func(r rune) bool { return r == ',' || r == ' ' })
	if l.options.Kind == routing.Agents {
		return settings.Denial("Agent", "Task")
	}
	if slices.Contains(hidden, "Skill") {
		return "--disallowed-tools hides the Skill tool, so the model is shown no skill"
	}
	for _, variable := range []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		if place := settings.Variable(variable, os.Getenv); place != "" {
			return place + ", so the model is shown no skill"
		}
	}
	return settings.SkillToolDenied()
}

func commandsOf(hello gjson.Result) []probe.Command {
	var commands []probe.Command
	for _, c := range hello.Get("commands").Array() {
		command := probe.Command{
			Name:        c.Get("name").Str,
			Description: c.Get("description").Str,
			BuiltIn:     c.Get("builtin").Bool(),
		}
		for _, alias := range c.Get("aliases").Array() {
			command.Aliases = append(command.Aliases, alias.Str)
		}
		commands = append(commands, command)
	}
	return commands
}

func agentsOf(hello, usage gjson.Result) []probe.Entry {
	details := map[string]gjson.Result{}
	for _, agent := range usage.Get("agents").Array() {
		details[agent.Get("agentType").Str] = agent
	}
	agents := []probe.Entry{}
	for _, agent := range hello.Get("agents").Array() {
		name := agent.Get("name").Str
		entry := newEntry(name, details[name])
		entry.Description = agent.Get("description").Str
		entry.Shown = routing.Whole
		agents = append(agents, entry)
	}
	return agents
}

// addSkills returns the file of each skill that has one, by the skill's name.
func (l *launcher) addSkills(listing *probe.Listing, usage gjson.Result) map[string]*skill.File {
	type commandKey struct {
		name    string
		builtIn bool
	}
	commands := map[commandKey]probe.Command{}
	for _, command := range listing.Commands {
		commands[commandKey{command.Name, command.BuiltIn}] = command
	}
	files := map[string]*skill.File{}
	listed := map[string]bool{}
	for _, row := range usage.Get("skills.skillFrontmatter").Array() {
		entry := newEntry(row.Get("name").Str, row)
		if listed[entry.ListedAs] { // shadowed by the one before
			continue
		}
		listed[entry.ListedAs] = true
		command := commands[commandKey{entry.ListedAs, entry.Source == probe.SourceBuiltIn}]
		entry.Aliases = command.Aliases
		entry.Description = command.Description
		file, err := skill.Read(entry.Path)
		if err == nil {
			entry.Description = file.Listed() // a command's lacks when_to_use, and has its source added
			entry.BodyDigest = routing.Digest(file.Body)
		}
		l.staged.nameAsDraft(&entry)
		entry.Shown, entry.Warning = visibility(entry, l.inspection.settings)
		if err == nil {
			noteUnrepaired(&entry, file, command)
			files[entry.Name] = file
		}
		listing.Skills = append(listing.Skills, entry)
	}
	return files
}

func newEntry(name string, row gjson.Result) probe.Entry {
	return probe.Entry{
		Name:     name,
		ListedAs: name,
		Source:   cmp.Or(sourceName(row.Get("source").Str), probe.SourceBuiltIn),
		Plugin:   row.Get("pluginName").Str,
		Path:     row.Get("path").Str,
		Tokens:   tokensOf(row),
	}
}

func tokensOf(row gjson.Result) int { return int(row.Get("tokens").Int()) }

func sourceName(source string) string { return strings.TrimSuffix(source, "Settings") }
