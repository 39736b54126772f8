package gemini

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
)

// The CLI gets a private home of links to the user's, since it saves every session there.
//
// A login survives that. The CLI saves a renewed Google token by replacing its file, so that token stays in the
// private home, and the user's file keeps the refresh token, which Google does not rotate. It writes its other
// tokens, such as those of MCP servers, in place and so through the links.

// Names in the private folder.
const (
	runHome       = "home"
	rehearsalHome = "rehearsal"
	promptFile    = "system-prompt.md"
)

// ownState are the parts of .gemini that the CLI writes to, or that the gate replaces.
var ownState = []string{
	"tmp", "history", "policies", "projects.json", "projects.json.lock", "state.json",
	"trusted_hooks.json", "policy_integrity.json",
}

func (b *backend) makeHome(name string, adjust func(*server.Edit, gjson.Result)) error {
	home := b.Path(name)
	config := filepath.Join(home, ".gemini")
	if err := b.Mirror(b.user.home, home); err != nil {
		return err
	}
	for _, state := range ownState {
		if err := b.Remove(filepath.Join(config, state)); err != nil {
			return err
		}
	}
	if ripgrep := b.user.path("tmp", "bin"); server.Exists(ripgrep) { // or it would be downloaded again
		if err := b.Link(filepath.Join(config, "tmp", "bin"), ripgrep); err != nil {
			return err
		}
	}
	return errors.Join(
		b.Copy(b.user.path("google_accounts.json"), filepath.Join(config, "google_accounts.json")),
		b.writeSettings(filepath.Join(config, "settings.json"), b.user.user, adjust),
		// A file of its own, since the CLI skips a whole file for one rule that it cannot read.
		b.writePolicy(filepath.Join(config, "policies", "user.toml"), belowTheGate(b.user.rules)),
		b.writePolicy(filepath.Join(config, "policies", "second-layer.toml"), gateRules(b.user.rules)),
		b.linkDrafts(filepath.Join(home, ".agents", "skills")),
		b.linkVariables(),
		b.adjustProject(adjust),
	)
}

// linkDrafts puts the drafts into a folder of skills.
func (b *backend) linkDrafts(skills string) error {
	for _, draft := range b.Drafts {
		folder := filepath.Dir(draft.Staged)
		if err := b.Link(filepath.Join(skills, filepath.Base(folder)), folder); err != nil {
			return err
		}
	}
	return nil
}

// linkVariables has the CLI find the user's .env. It takes the nearest above its folder, which could be anyone's.
func (b *backend) linkVariables() error {
	var candidates []string
	for dir := b.Workspace.Top(); b.user.trusted && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		candidates = append(candidates, filepath.Join(dir, ".gemini", ".env"), filepath.Join(dir, ".env"))
	}
	candidates = append(candidates, b.user.path(".env"), filepath.Join(b.user.home, ".env"), os.DevNull)
	folder := filepath.Join(b.Workspace.Scratch, ".gemini")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	err := os.Symlink(candidates[slices.IndexFunc(candidates, server.Exists)], filepath.Join(folder, ".env"))
	if errors.Is(err, os.ErrExist) { // from another launcher of this workspace
		return nil
	}
	return err
}

// adjustProject changes the copy of the project.
func (b *backend) adjustProject(adjust func(*server.Edit, gjson.Result)) error {
	if !b.InCopy() {
		return nil
	}
	for _, folder := range skillFolders { // a project's skill would win over a draft
		if err := b.Remove(b.GivingWay(filepath.Join(b.Dir, folder))...); err != nil {
			return err
		}
	}
	if !b.user.trusted {
		if err := b.Remove(b.user.listUntrustedPaths(b.Ancestors())...); err != nil {
			return err
		}
	}
	file := filepath.Join(b.Dir, ".gemini", "settings.json")
	if !server.Exists(file) {
		return nil
	}
	return b.writeSettings(file, b.user.project, adjust)
}

// turnedOff are settings that would start programs, call the model on their own, or move the CLI into a container.
var turnedOff = []string{
	"general.enableAutoUpdate", "general.checkpointing.enabled", "general.devtools", "ide.enabled",
	"experimental.autoMemory", "security.enableConseca", "tools.sandbox", "hooksConfig.enabled",
}

func (b *backend) writeSettings(path string, from gjson.Result, adjust func(*server.Edit, gjson.Result)) error {
	settings := server.NewEdit(from)
	settings.Delete("tools.allowed", "policyPaths", "adminPolicyPaths", "hooks")
	for _, setting := range turnedOff {
		settings.Set(setting, false)
	}
	for name, config := range from.Get("mcpServers").Map() {
		place := "mcpServers." + gjson.Escape(name)
		settings.Delete(place + ".trust")
		// It would otherwise start in the session's folder, which may be a case's.
		if dir := config.Get("cwd").Str; config.Get("command").Exists() && !isFixed(dir) {
			settings.Set(place+".cwd", filepath.Join(b.Workspace.Dir, dir))
		}
	}
	adjust(settings, from)
	return settings.Save(b.Setup, path)
}

func isFixed(dir string) bool { return filepath.IsAbs(dir) || strings.HasPrefix(dir, "$") }

func (b *backend) runSettings(settings *server.Edit, from gjson.Result) {
	settings.Set("model.maxSessionTurns", b.Options.MaxTurns)
	if authType := b.user.authType(); authType != "" {
		settings.Set("security.auth.selectedType", authType)
	}
	if !b.RunsInSessions(server.OtherHook) || b.user.get("hooksConfig.enabled").Type == gjson.False {
		return
	}
	settings.Set("hooksConfig.enabled", true)
	for event, groups := range from.Get("hooks").Map() {
		if kindOf(event) == server.OtherHook {
			settings.Set("hooks."+gjson.Escape(event), groups.Value())
		}
	}
}

func rehearsalSettings(settings *server.Edit, _ gjson.Result) {
	settings.Delete("tools.discoveryCommand", "mcp.serverCommand", "security.auth.enforcedType",
		"model.maxSessionTurns", "experimental.gemmaModelRouter", "telemetry")
	settings.Set("security.auth.selectedType", apiKey)
	settings.Set("privacy.usageStatisticsEnabled", false)
}

// none is a name that no MCP server and no extension has.
const none = "none"

func (b *backend) launch(home, dir string, noMCP bool) server.Launch {
	args := []string{"--acp", "--approval-mode", "default", "--admin-policy", b.gateFile()}
	if b.Options.Model != "" {
		args = append(args, "--model", b.Options.Model)
	}
	if noMCP {
		args = append(args, "--allowed-mcp-server-names", "trigger-probe-"+none)
	}
	for _, e := range b.user.extensions {
		args = append(args, "--extensions", e.name())
	}
	if len(b.user.extensions) == 0 {
		args = append(args, "--extensions", none)
	}
	return server.Launch{Args: args, Dir: dir, Env: []string{
		"GEMINI_CLI_HOME=" + b.Path(home),
		"GEMINI_CLI_NO_RELAUNCH=true",
		"GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_SANDBOX=false",
		"GEMINI_CLI_IDE_WORKSPACE_PATH=",
		"GEMINI_WRITE_SYSTEM_MD=",
	}}
}

// rehearsalLaunch has a second layer that allows the stand-in's calls, so that only the first can deny them.
// There are two calls since the user's settings may remove either tool.
func (b *backend) rehearsalLaunch() (server.Launch, error) {
	calls := []server.Object{
		{"functionCall": server.Object{"name": shellTool, "args": server.Object{"command": b.Canary()}}},
		{"functionCall": server.Object{"name": "write_todos", "args": server.Object{"todos": []string{}}}},
	}
	script := response(calls) + response([]server.Object{{"text": "Done."}})
	allow := []rule{{"toolName": []string{shellTool, "write_todos"}, "decision": "allow", "priority": protectPriority}}

	launch := b.launch(rehearsalHome, b.Dir, true)
	launch.Args = append(launch.Args, "--fake-responses-non-strict", b.Path("responses.jsonl"))
	launch.Env = append(launch.Env,
		"GEMINI_API_KEY=placeholder", "GEMINI_TELEMETRY_ENABLED=false", "GEMINI_WRITE_SYSTEM_MD="+b.Path(promptFile))
	return launch, errors.Join(
		b.makeHome(rehearsalHome, rehearsalSettings),
		b.writePolicy(b.Path(rehearsalHome, ".gemini", "policies", "second-layer.toml"), allow),
		b.Write(b.Path("responses.jsonl"), script),
		b.Remove(b.Path(promptFile)),
	)
}

func response(parts []server.Object) string {
	candidate := server.Object{"content": server.Object{"role": "model", "parts": parts}, "finishReason": "STOP"}
	chunk := server.Object{"candidates": []server.Object{candidate}}
	return server.Encode(server.Object{"method": "generateContentStream", "response": []server.Object{chunk}}) + "\n"
}
