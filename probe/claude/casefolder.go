package claude

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/hookrelay"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
)

// A case with files runs in a folder of its own. The CLI must load the same there as in the workspace's folder,
// and must start nothing of the user's among files that may be a stranger's.

// addProjectFiles gives a case's folder the settings, skills and memory files of the workspace's folder.
func (l *launcher) addProjectFiles(dir string) error {
	isUsers := func(file probe.MemoryFile) bool { return skill.Within(l.driver.configDir(), file.Path) }
	memory := driverkit.MemoryToBring(l.workspace, slices.DeleteFunc(slices.Clone(l.listing.MemoryFiles), isUsers), dir)
	for _, name := range []string{".claude", ".mcp.json"} {
		if from := driverkit.FindInProject(l.workspace, name); from != "" {
			if err := driverkit.LinkOrCopy(from, filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return memory.CopyTo(dir)
}

// launchInCaseFolder is runLaunch for a case's folder. The relay's stand-in then starts hooks and MCP servers in the
// workspace's folder, so it is needed even if no hook runs.
func (l *launcher) launchInCaseFolder(ctx context.Context, hookRelay *hookrelay.Relay) (launch, error) {
	relay, err := l.driver.relay(ctx, l.workspace, l.options)
	if err != nil {
		return launch{}, err
	}
	s := l.runSettings(hookRelay)
	s.Env = l.relayVariables(relay)
	// This path is in the system prompt, which is then the same in every folder.
	s.MemoryDir = l.inspection.start.Get("memory_paths.auto").Str
	s.Env[hookrelay.FolderVariable] = l.workspace.Dir
	for _, name := range helperSettings {
		if command, _ := l.inspection.settings.Get(name); command.Str != "" {
			s.helpers[name] = fmt.Sprintf("cd '%s' || exit\n%s", strings.ReplaceAll(l.workspace.Dir, "'", `'\''`), command.Str)
		}
	}
	return l.launchWith(hookRelay, s, "case-settings.json")
}

// whyNoFiles names what the CLI would start inside a case's folder whatever we do, or is empty.
func (l *launcher) whyNoFiles(listing *probe.Listing) string {
	const risk = " would start among the case's files, which could then be run; "
	for _, hook := range l.hooks {
		if hook.Direct && hook.isProgram && hook.use != probe.HookOff {
			return "the hook " + hook.name + risk + "pass --hooks none"
		}
	}
	if hookrelay.CanStandIn {
		return ""
	}
	if len(listing.Conditions.MCPServers) > 0 {
		return "your MCP servers" + risk + "pass --strict-mcp-config"
	}
	isSet := func(name string) bool {
		command, _ := l.inspection.settings.Get(name)
		return command.Str != ""
	}
	if i := slices.IndexFunc(helperSettings, isSet); i >= 0 {
		return "your " + helperSettings[i] + risk + "leave its settings out with --setting-sources"
	}
	return ""
}
