package clis

import (
	"cmp"
	"os"
	"path/filepath"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/probe"
	"trigger-probe/probe/claude"
	"trigger-probe/probe/server"
)

// Installed says where on disk a driver's CLI finds the user's skills and those of the project in cwd.
// A simulated user's skills are written to a temporary folder, which remove removes.
func Installed(driver probe.Driver, cwd string) (places skill.Places, remove func(), err error) {
	remove = func() {}
	project, err := filepath.Abs(cmp.Or(cwd, "."))
	places = placesOf(driver, project)
	if simulated, ok := driver.(*fake.Driver); ok && err == nil {
		driver = simulated.Driver
		places.Config, err = os.MkdirTemp("", "simulated-")
		if err != nil {
			return places, remove, err
		}
		simulated.Home = places.Config
		remove = func() { _ = os.RemoveAll(simulated.Home) }
		err = simulated.Scenario.Install(simulated.Home)
	}
	if claudeCode, ok := driver.(*claude.Driver); ok {
		if !claudeCode.Loads(skill.FromUser) {
			places.Config = ""
		}
		if !claudeCode.Loads(skill.FromProject) {
			places.Project = ""
		}
	}
	return places, remove, err
}

// placesOf leaves out the project if that is empty.
func placesOf(driver probe.Driver, project string) skill.Places {
	other, ok := driver.(*server.Driver)
	if !ok {
		return skill.Places{Config: skill.ConfigDir(), Project: project}
	}
	home, _ := os.UserHomeDir()
	places := skill.Places{UserSkills: other.CLI.UserSkillFolders(home)}
	if project != "" {
		for _, folder := range other.CLI.SkillFolders {
			places.ProjectSkills = append(places.ProjectSkills, filepath.Join(project, folder))
		}
	}
	return places
}

// SkillFolders are those of a project in which a driver's CLI finds skills.
func SkillFolders(driver probe.Driver) []string {
	if other, ok := driver.(*server.Driver); ok {
		return other.CLI.SkillFolders
	}
	return []string{".claude/skills"}
}

// ListProjectConfigPaths returns the files and directories of a project that configure a CLI, its skills aside.
func ListProjectConfigPaths(driver probe.Driver, cwd string) []string {
	if other, ok := driver.(*server.Driver); ok {
		memoryFiles := []string{
			"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "GEMINI.md",
			".github/copilot-instructions.md", ".github/instructions",
		}
		return append(memoryFiles, other.CLI.ProjectSettings...)
	}
	paths := []string{
		"CLAUDE.md", "CLAUDE.local.md", ".mcp.json", ".claude/CLAUDE.md", ".claude/settings.json",
		".claude/settings.local.json", ".claude/rules", ".claude/agents", ".claude/commands", ".claude/output-styles",
	}
	if _, err := os.Stat(filepath.Join(cwd, "CLAUDE.md")); err != nil {
		paths = append(paths, "AGENTS.md") // which Claude Code reads in place of a CLAUDE.md
	}
	return paths
}

// InstalledNames names the user's skills by their folders. It reads none of them, and starts nothing.
func InstalledNames(driver probe.Driver) []string {
	var names []string
	if simulated, ok := driver.(*fake.Driver); ok && simulated.Scenario != nil {
		for _, installed := range simulated.Scenario.Skills {
			names = append(names, installed.Name)
		}
		return names
	}
	for _, found := range skill.Locate(placesOf(driver, "")).Skills {
		names = append(names, skillname.InPlugin(found.Plugin.Name, filepath.Base(filepath.Dir(found.Path))))
	}
	return names
}
