// Package gemini drives Gemini CLI, through the Agent Client Protocol.
//
// The gate's first layer is an admin policy that denies every tool but those that trigger-probe is asked about.
// The second is the same policy at the user's tier, in a private home that has none of the user's approvals.
package gemini

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"trigger-probe/probe"
	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// The tools that the driver itself names.
const (
	skillTool = "activate_skill"
	shellTool = "run_shell_command"
	writeTool = "write_file"
)

// CLI describes Gemini CLI.
var CLI = &server.CLI{
	Name:    "Gemini CLI",
	Program: "gemini",
	Package: "@google/gemini-cli",
	Login:   "gemini",

	Tools:        tools,
	NothingFound: []string{"No files found", "No matches found", "File not found", "Directory is empty"},

	SkillFolders:     skillFolders,
	UserSkillFolders: userSkillFolders,
	ProjectSettings:  []string{".gemini/settings.json", ".gemini/.env", ".gemini/agents"},
	CopiesProject:    true,

	// It takes its own folder for the session's when it looks for git.
	ProcessPerFolder: true,
	// A session cannot be closed, and keeps its MCP servers until the process ends.
	SessionsPerProcess: 16,

	NewBackend: newBackend,
}

var skillFolders = []string{".gemini/skills", ".agents/skills"}

var tools = map[string]server.Tool{
	skillTool: {Action: routing.PicksSkill, Main: "name"},

	"read_file":      {Action: routing.Looks, Main: "file_path", Paths: []string{"file_path"}},
	"list_directory": {Action: routing.Looks, Main: "dir_path", Paths: []string{"dir_path"}},
	"glob":           {Action: routing.Looks, Main: "pattern", Paths: []string{"dir_path"}, Patterns: []string{"pattern"}},
	"grep_search": {
		Action: routing.Looks, Main: "pattern", Paths: []string{"dir_path"}, Patterns: []string{"include_pattern"},
	},

	writeTool: {Action: routing.Works, Main: "file_path"},
	"replace": {Action: routing.Works, Main: "file_path"},

	shellTool:           {Main: "command"},
	"google_web_search": {Main: "query"},
	"web_fetch":         {Main: "prompt"},
	"invoke_agent":      {Main: "agent_name"},
	// The system prompt has the model name its topic before it works.
	"update_topic": {Main: "title", Harmless: true},
}

// backend is the server.Backend of Gemini CLI.
type backend struct {
	*server.Setup
	user *userSettings
}

func newBackend(setup *server.Setup) (server.Backend, error) {
	user, err := readUserSettings(setup)
	if err != nil {
		return nil, err
	}
	b := &backend{Setup: setup, user: user}
	return b, b.writePolicy(b.gateFile(), gateRules(user.rules))
}

func (b *backend) gateFile() string { return b.Path("gate", "policy.toml") }

// Rehearse implements server.Backend. The CLI has a stand-in for the model of its own, which reads a file.
func (b *backend) Rehearse(ctx context.Context) (*server.Findings, error) {
	if err := b.user.checkSystemPolicies(); err != nil {
		return nil, b.GateFailure(err.Error())
	}
	hooks := b.user.describeHooks(b.Setup)
	if err := b.CheckManaged(hooks); err != nil {
		return nil, err
	}
	launch, err := b.rehearsalLaunch()
	if err != nil {
		return nil, err
	}
	p, err := b.start(ctx, launch, b.Path(rehearsalHome))
	if err != nil {
		return nil, err
	}
	defer p.Close()
	c, err := p.open(ctx, b.Dir)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if err := b.ProveGate(ctx, c, func() bool { return c.deniedByPolicy > 0 && c.asked == 0 }); err != nil {
		return nil, err
	}
	prompt, err := server.ReadText(b.Path(promptFile))
	if err == nil && prompt == "" {
		err = errors.New("this version of Gemini CLI does not write out its system prompt")
	}
	if err != nil {
		return nil, err
	}
	findings := b.describe(prompt, c)
	findings.Conditions.CLIVersion = p.version
	findings.UserHooks = hooks
	return findings, nil
}

var memoryHeading = regexp.MustCompile(`(?m)^--- Context from: (.+) ---$`)

func (b *backend) describe(systemPrompt string, c *conversation) *server.Findings {
	findings := &server.Findings{SkillFolders: b.user.extensionSkillFolders()}
	findings.Conditions.Model = c.model
	findings.Conditions.MCPServers, findings.StartsInFolder = b.user.servers(b.Options.NoMCP)
	findings.Credential = b.user.credential()
	findings.NoCost = "Gemini CLI gives no cost in dollars"
	findings.Commands = commands
	b.describeDistrust(findings)
	findings.Skills = server.SkillsInPrompt(systemPrompt)
	for i, entry := range findings.Skills {
		if strings.Contains(entry.Path, "/bundle/builtin/") || strings.Contains(entry.Path, "/skills/builtin/") {
			findings.Skills[i].Source = probe.SourceBuiltIn
		}
	}
	if len(findings.Skills) == 0 {
		findings.AllHidden = "Gemini CLI shows the model no skill; see skills.enabled in its settings"
	}
	for _, match := range memoryHeading.FindAllStringSubmatch(systemPrompt+"\n"+c.transcript.opening, -1) {
		findings.MemoryFiles = append(findings.MemoryFiles, probe.MemoryFile{Path: match[1]})
	}
	return findings
}

// commands are those that the CLI would run itself if a prompt began with one.
var commands = []probe.Command{
	{Name: "about", BuiltIn: true},
	{Name: "extensions", BuiltIn: true},
	{Name: "help", BuiltIn: true},
	{Name: "init", BuiltIn: true},
	{Name: "memory", BuiltIn: true},
	{Name: "restore", BuiltIn: true},
}

// Activate implements server.Backend.
func (b *backend) Activate(context.Context) error { return b.makeHome(runHome, b.runSettings) }

// Serve implements server.Backend.
func (b *backend) Serve(ctx context.Context, dir string) (server.Server, error) {
	launch := b.launch(runHome, dir, b.Options.NoMCP)
	// Without a valid login it would open a browser.
	launch.Env = append(launch.Env, "NO_BROWSER=true")
	return b.start(ctx, launch, b.Path(runHome))
}
