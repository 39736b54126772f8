package server

import (
	"fmt"
	"path/filepath"

	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
)

// A case with files runs in a folder of its own. The CLI must list the same there as in the workspace's folder,
// and must start nothing of the user's among files that may be a stranger's.

// enter returns the folder for a session, and what to call once the session has ended.
func (l *launcher) enter(folder *probe.Folder) (dir string, leave func(), err error) {
	if folder == nil {
		return l.setup.Dir, func() {}, nil
	}
	return l.setup.Workspace.Enter(folder, l.addProjectFiles)
}

// addProjectFiles gives a case's folder the project's memory files, and those of its skills that are listed.
func (l *launcher) addProjectFiles(dir string) error {
	memory := driverkit.MemoryToBring(l.setup.Workspace, l.listing.MemoryFiles, dir)
	for _, entry := range l.listing.Skills {
		if entry.Source != string(skill.FromProject) {
			continue
		}
		if err := driverkit.CheckName(entry.ListedAs); err != nil {
			return err
		}
		link := filepath.Join(dir, ".agents", "skills", entry.ListedAs)
		if err := driverkit.LinkInside(dir, link, filepath.Dir(entry.Path)); err != nil {
			return err
		}
	}
	return memory.CopyTo(dir)
}

// whyNoFiles says why a case with a folder cannot be run, or is empty.
func (l *launcher) whyNoFiles(listing *probe.Listing) string {
	const risk = " would start among the case's files, which could then be run"
	if l.findings.StartsInFolder != "" {
		return l.findings.StartsInFolder + risk
	}
	if hooks := listing.HookNames(probe.HookNotReplayed, probe.HookEveryRun); len(hooks) > 0 {
		return hooks[0] + ", which --hooks none leaves out," + risk
	}
	for _, name := range l.setup.CLI.ProjectSettings {
		if path := driverkit.FindInProject(l.setup.Workspace, name); path != "" {
			return fmt.Sprintf("%s would not load %s in the case's folder; give the skills with --skills-dir "+
				"in place of --cwd", l.setup.CLI.Name, path)
		}
	}
	return ""
}

// MCPInFolder words an MCP server whose folder cannot be set, for Findings.StartsInFolder.
func MCPInFolder(name string) string {
	return "the MCP server " + name + ", which --strict-mcp-config leaves out,"
}
