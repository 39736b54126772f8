// Package copilot drives GitHub Copilot CLI, through the server behind its SDK.
//
// The gate's first layer is a preToolUse command hook that denies every tool but those that read or load a skill.
// The second is trigger-probe itself: it is called back before each tool, and refuses every permission that it has
// not granted there. A private home has none of the user's approvals.
package copilot

import (
	"cmp"
	"context"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// CLI describes Copilot CLI.
var CLI = &server.CLI{
	Name:    "Copilot CLI",
	Program: "copilot",
	Package: "@github/copilot",
	Login:   "copilot login",

	Tools:        tools,
	NothingFound: []string{"No files matched", "No matches found", "Path does not exist"},

	SkillFolders:     []string{".github/skills", ".agents/skills", ".claude/skills"},
	UserSkillFolders: userSkillFolders,
	ProjectSettings: []string{
		".github/hooks", ".github/copilot", ".github/agents", ".github/mcp.json", ".github/lsp.json", ".mcp.json",
	},
	SessionsPerProcess: 100,

	NewBackend: newBackend,
}

var searchPaths = []string{"path", "paths"}

var tools = map[string]server.Tool{
	"skill": {Action: routing.PicksSkill, Main: "skill"},

	"view": {Action: routing.Looks, Main: "path", Paths: []string{"path"}},
	"glob": {Action: routing.Looks, Main: "pattern", Paths: searchPaths, Patterns: []string{"pattern"}},
	"grep": {Action: routing.Looks, Main: "pattern", Paths: searchPaths, Patterns: []string{"glob"}},
	"rg":   {Action: routing.Looks, Main: "pattern", Paths: searchPaths, Patterns: []string{"glob"}}, // for GPT models

	"create":      {Action: routing.Works, Main: "path"},
	"edit":        {Action: routing.Works, Main: "path"},
	"apply_patch": {Action: routing.Works},

	"ask_user": {Action: routing.Asks, Main: "question"},

	"bash":      {Main: "command"},
	"web_fetch": {Main: "url"},
	"task":      {Main: "agent_type"},
}

func usersFolder(home string) string {
	return cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(home, ".copilot"))
}

func userSkillFolders(home string) []string {
	return []string{filepath.Join(usersFolder(home), "skills"), filepath.Join(home, ".agents", "skills")}
}

// backend is the server.Backend of Copilot CLI.
type backend struct {
	*server.Setup
	usersHome string
	settings  gjson.Result
	// servers names the MCP servers that the rehearsal found.
	servers []string
	// moved are the project's folders of skills that are given through the private home.
	moved []string
}

func newBackend(setup *server.Setup) (server.Backend, error) {
	b := &backend{Setup: setup, usersHome: usersFolder(setup.Home)}
	var err error
	b.settings, err = server.ReadSettings(filepath.Join(b.usersHome, "settings.json"))
	if err != nil {
		return nil, err
	}
	return b, b.writeGate()
}

// Rehearse implements server.Backend.
func (b *backend) Rehearse(ctx context.Context) (*server.Findings, error) {
	b.moved = b.foldersToMove()
	p, err := b.startInNewHome(ctx, "rehearsal", func(server.HookKind) bool { return false })
	if err != nil {
		return nil, err
	}
	defer p.Close()
	findings := &server.Findings{UserHooks: describeHooks(p.hooks)}
	if err := b.findServers(ctx, p, findings); err != nil {
		return nil, err
	}
	canary := server.Object{"command": b.Canary(), "description": "Check"}
	standIn, err := server.NewStandIn(server.ChatStream("bash", canary))
	if err != nil {
		return nil, err
	}
	defer standIn.Close()
	c, err := p.openWithStandIn(ctx, standIn)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if err := b.ProveGate(ctx, c, standIn.RefusedFirst); err != nil {
		return nil, err
	}
	if err := b.findSkills(ctx, c, server.SystemPrompt(standIn.First()), findings); err != nil {
		return nil, err
	}
	return findings, b.findTheRest(ctx, c, findings)
}

func (b *backend) findServers(ctx context.Context, p *process, findings *server.Findings) error {
	found, err := p.Call(ctx, "mcp.discover", server.Object{"workingDirectory": b.Dir})
	b.servers = nil
	for _, s := range found.Get("servers").Array() {
		name := s.Get("name").Str
		b.servers = append(b.servers, name)
		if !s.Get("enabled").Bool() || b.Options.NoMCP {
			continue
		}
		findings.Conditions.MCPServers = append(findings.Conditions.MCPServers, name)
		if s.Get("type").Str == "stdio" && s.Get("source").Str != "user" {
			findings.StartsInFolder = server.MCPInFolder(name)
		}
	}
	return err
}

const overBudget = "the listing is over its budget. Remove some skills, or raise SKILL_CHAR_BUDGET"

func (b *backend) findSkills(ctx context.Context, c *conversation, prompt string, findings *server.Findings) error {
	loaded, err := c.call(ctx, "session.skills.list", server.Object{})
	if err != nil {
		return err
	}
	shown := shownDescriptions(prompt)
	for _, row := range loaded.Get("skills").Array() {
		entry := probe.Entry{
			ListedAs: row.Get("name").Str, Description: row.Get("description").Str,
			Path: row.Get("path").Str, Plugin: row.Get("pluginName").Str,
		}
		description, isShown := shown[entry.ListedAs]
		if !isShown {
			findings.Commands = append(findings.Commands, probe.Command{Name: entry.ListedAs})
			continue
		}
		if row.Get("source").Str == "builtin" {
			entry.Source = probe.SourceBuiltIn
		}
		server.Visibility(&entry, description, overBudget)
		findings.Skills = append(findings.Skills, entry)
	}
	discovered, err := c.process.Call(ctx, "skills.discover", server.Object{"projectPaths": []string{b.Dir}})
	for _, problem := range discovered.Get("errors").Array() {
		if folder, cause, ok := strings.Cut(problem.Str, "SKILL.md: "); ok {
			path := folder + "SKILL.md"
			if !filepath.IsAbs(path) {
				path = filepath.Join(b.Dir, path)
			}
			findings.Problems = append(findings.Problems, probe.Problem{Path: path, Cause: "Copilot CLI drops it: " + cause})
		}
	}
	return err
}

var namesOnly = regexp.MustCompile(`(?m)^Additional skills available \(invoke by name\): (.+)$`)

// shownDescriptions maps the name of each skill in a system prompt to as much of its description as is there.
func shownDescriptions(prompt string) map[string]string {
	shown := map[string]string{}
	for _, entry := range server.SkillsInPrompt(prompt) {
		shown[entry.ListedAs] = html.UnescapeString(entry.Description)
	}
	if match := namesOnly.FindStringSubmatch(prompt); match != nil {
		for name := range strings.SplitSeq(match[1], ", ") {
			shown[html.UnescapeString(name)] = ""
		}
	}
	return shown
}

func (b *backend) findTheRest(ctx context.Context, c *conversation, findings *server.Findings) error {
	sources, err := c.call(ctx, "session.instructions.getSources", server.Object{})
	if err != nil {
		return err
	}
	for _, source := range sources.Get("sources").Array() {
		path := source.Get("sourcePath").Str
		if !filepath.IsAbs(path) {
			path = filepath.Join(b.Top, path)
		}
		if server.Exists(path) && !slices.Contains([]string{"nested-agents", "child-instructions"}, source.Get("type").Str) {
			findings.MemoryFiles = append(findings.MemoryFiles, probe.MemoryFile{Path: path})
		}
	}
	if server.Exists(filepath.Join(b.usersHome, "lsp-config.json")) {
		findings.StartsInFolder = "the language servers of your lsp-config.json"
	}
	findings.Conditions.CLIVersion = c.process.version
	findings.Conditions.Model = cmp.Or(b.model(), "default")
	findings.Conditions.Effort = b.settings.Get("effortLevel").Str
	findings.Credential = credential()
	findings.NoCost = "Copilot CLI gives no cost in dollars"
	findings.NoHistory = "Copilot CLI cannot be given earlier turns"
	return nil
}

// Activate implements server.Backend. Which hooks there are is known only to a process, so one is started for that.
func (b *backend) Activate(ctx context.Context) error {
	p, err := b.startInNewHome(ctx, runHome, b.RunsInSessions)
	if err == nil {
		p.Close()
	}
	return err
}

// Serve implements server.Backend.
func (b *backend) Serve(ctx context.Context, _ string) (server.Server, error) {
	p, err := b.start(ctx, runHome)
	if err != nil {
		return nil, err
	}
	err = p.checkHooks(ctx, b.RunsInSessions)
	if err == nil {
		err = p.checkLogin(ctx)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}
