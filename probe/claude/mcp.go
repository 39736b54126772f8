package claude

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/git"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
)

// largestState bounds .claude.json, which holds every project's history.
const largestState = 256 << 20

// managedFolders are where an organisation keeps its settings on Linux, macOS and Windows.
var managedFolders = []string{
	"/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`,
}

// mcpServers names those that a run will start. It reads the configuration files, since asking would start them.
func (l *launcher) mcpServers() []string {
	if l.options.NoMCP {
		return []string{}
	}
	state := l.readState()
	project := projectState(state, l.workspace.Dir)
	names := keysOf(project.Get("mcpServers"))
	if l.driver.Loads(skill.FromUser) {
		names = append(names, keysOf(state.Get("mcpServers"))...)
	}
	if l.driver.Loads(skill.FromProject) {
		names = append(names, l.projectServers(project)...)
	}
	for _, plugin := range l.inspection.plugins() {
		for _, config := range componentsOf(plugin.dir, "mcpServers", ".mcp.json") {
			for _, name := range serversIn(config) {
				names = append(names, "plugin:"+plugin.name+":"+name)
			}
		}
	}
	for _, dir := range managedFolders {
		if filepath.IsAbs(dir) {
			names = append(names, serversIn(readJSON(filepath.Join(dir, "managed-mcp.json")))...)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return holds(project.Get("disabledMcpServers"), name) })
	slices.Sort(names)
	return append([]string{}, slices.Compact(names)...)
}

// readState reads .claude.json, which lies beside the usual configuration folder but inside any other.
func (l *launcher) readState() gjson.Result {
	dir := l.driver.configDir()
	if l.driver.ConfigDir == "" && os.Getenv("CLAUDE_CONFIG_DIR") == "" {
		dir = filepath.Dir(dir)
	}
	data, _ := skill.ReadLimited(filepath.Join(dir, ".claude.json"), largestState)
	return gjson.ParseBytes(data)
}

// projectState is what .claude.json holds for a folder, which is kept under the top of its repository.
func projectState(state gjson.Result, dir string) gjson.Result {
	top := cmp.Or(git.TopOf(dir), dir)
	return state.Get("projects").Get(gjson.Escape(filepath.ToSlash(top)))
}

// projectServers are those of .mcp.json in the working folder and above it. Without a terminal none needs approval.
func (l *launcher) projectServers(project gjson.Result) []string {
	var names []string
	for dir, below := l.workspace.Dir, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		names = append(names, keysOf(readJSON(filepath.Join(dir, ".mcp.json")).Get("mcpServers"))...)
	}
	const key = "disabledMcpjsonServers"
	return slices.DeleteFunc(names, func(name string) bool {
		disables := func(source diagnose.Source) bool { return holds(source.JSON.Get(key), name) }
		return holds(project.Get(key), name) || slices.ContainsFunc(l.inspection.settings, disables)
	})
}

// componentsOf reads a plugin's hooks or servers: from their usual file, and wherever its manifest has them.
func componentsOf(dir, key, usualFile string) []gjson.Result {
	configs := []gjson.Result{readJSON(filepath.Join(dir, usualFile))}
	for _, value := range skill.ReadManifest(dir).Get(key).Array() {
		if value.Type == gjson.String {
			value = readJSON(filepath.Join(dir, value.Str))
		}
		configs = append(configs, value)
	}
	return configs
}

func serversIn(config gjson.Result) []string {
	if servers := config.Get("mcpServers"); servers.IsObject() {
		return keysOf(servers)
	}
	return keysOf(config)
}

func readJSON(path string) gjson.Result { return gjson.Parse(diagnose.Disk(path)) }

func keysOf(object gjson.Result) []string {
	var keys []string
	for key, value := range object.Map() {
		if value.IsObject() {
			keys = append(keys, key)
		}
	}
	return keys
}

func holds(list gjson.Result, name string) bool {
	return slices.ContainsFunc(list.Array(), func(item gjson.Result) bool { return item.Str == name })
}

// connectorNote tells of the servers that no file names, or is empty.
func (l *launcher) connectorNote() string {
	off, _ := l.inspection.settings.Get("disableClaudeAiConnectors")
	hasLogin := l.inspection.hello.Get("account.subscriptionType").Str != ""
	if !hasLogin || l.options.NoMCP || off.Bool() {
		return ""
	}
	return "A run also connects to any connectors of your claude.ai account (--strict-mcp-config leaves them out)"
}

// awaitServers returns the servers once none is still starting. The CLI would
// send the prompt without the slow ones, so runs would differ.
func (p *process) awaitServers(ctx context.Context) (gjson.Result, error) {
	for {
		status, err := p.ask(ctx, request{Subtype: "mcp_status"})
		pending := status.Get(`mcpServers.#(status=="pending").name`)
		if err != nil || !pending.Exists() {
			return status.Get("mcpServers"), err
		}
		select {
		case <-ctx.Done():
			phase := "while the MCP server " + pending.Str + " was starting (--strict-mcp-config leaves servers out)"
			return status, probe.CutShort(ctx, phase)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// unconnectedNote names the servers that runs go without, or is empty.
func unconnectedNote(servers gjson.Result) string {
	var names []string
	for _, server := range servers.Array() {
		if status := server.Get("status").Str; status != "connected" && status != "disabled" {
			names = append(names, server.Get("name").Str+" ("+status+")")
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "MCP servers that did not connect: " + strings.Join(names, ", ")
}
