// Package codex drives Codex, through its app server.
//
// The gate's first layer is a PreToolUse hook that denies every tool. The second is a read-only sandbox that no rule
// of the user's can lift, in which every command, patch and MCP tool needs an approval that is never given.
//
// Codex keeps the user's own home, since a private one could lose a renewed login. Its sessions are not saved,
// and its databases and logs go to the workspace.
package codex

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// shellTool is also the one with which the model reads files, and so loads skills.
const shellTool = "exec_command"

// CLI describes Codex.
var CLI = &server.CLI{
	Name:    "Codex",
	Program: "codex",
	Package: "@openai/codex",
	Login:   "codex login",

	Tools: map[string]server.Tool{
		shellTool:                  {Main: "cmd"},
		"apply_patch":              {Action: routing.Works},
		"request_user_input":       {Action: routing.Asks, Main: "questions.0.question"},
		"request_user_input_async": {Action: routing.Asks, Main: "questions.0.title"},
	},

	SkillFolders:     []string{".agents/skills", ".codex/skills"},
	UserSkillFolders: userSkillFolders,
	BundledFolder:    ".system",
	ProjectSettings:  []string{".codex/config.toml", ".codex/hooks.json"},
	// A session stays loaded for a while after it is closed.
	SessionsPerProcess: 32,

	NewBackend: newBackend,
}

func userSkillFolders(home string) []string {
	own := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	return []string{filepath.Join(home, ".agents", "skills"), filepath.Join(own, "skills")}
}

// backend is the server.Backend of Codex.
type backend struct{ *server.Setup }

func newBackend(setup *server.Setup) (server.Backend, error) {
	b := &backend{setup}
	return b, b.writeGate()
}

// Rehearse implements server.Backend.
func (b *backend) Rehearse(ctx context.Context) (*server.Findings, error) {
	p, err := b.start(ctx)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	findings, err := p.describe(ctx)
	if err != nil {
		return nil, err
	}
	if err := b.CheckManaged(findings.UserHooks); err != nil {
		return nil, err
	}
	standIn, err := server.NewStandIn(standInStream(b.Canary()))
	if err != nil {
		return nil, err
	}
	defer standIn.Close()
	c, err := p.open(ctx, b.Dir, threadOptions{standIn: standIn, runsHooks: func(server.HookKind) bool { return false }})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if err := b.ProveGate(ctx, c, standIn.RefusedFirst); err != nil {
		return nil, err
	}
	findings.Conditions.Model = c.thread.Get("model").Str
	findings.Conditions.Effort = cmp.Or(c.thread.Get("reasoningEffort").Str, standIn.First().Get("reasoning.effort").Str)
	for _, path := range c.thread.Get("instructionSources").Array() {
		findings.MemoryFiles = append(findings.MemoryFiles, probe.MemoryFile{Path: path.Str})
	}
	return findings, p.findSkills(ctx, standIn.First(), findings)
}

func (p *process) describe(ctx context.Context) (*server.Findings, error) {
	b := p.backend
	findings := &server.Findings{}
	findings.MentionSign = "$"
	findings.Conditions.CLIVersion = p.version
	findings.Conditions.NoReading = "Codex reads only through its shell, which is blocked"
	findings.NoCost = "Codex gives no cost in dollars"
	for _, s := range p.servers {
		findings.Conditions.MCPServers = append(findings.Conditions.MCPServers, s.name)
		if s.plugin != "" && !b.Options.NoMCP {
			findings.StartsInFolder = server.MCPInFolder(s.name)
		}
	}
	hooks, err := p.listHooks(ctx, b.Dir)
	if err != nil {
		return nil, err
	}
	findings.UserHooks = p.describeHooks(hooks)
	findings.Credential, _, err = p.credential(ctx)
	return findings, err
}

// credential words the one that pays, and reports whether there is any. The CLI answers once it has saved a login
// that it was renewing, so the process can then be ended without losing that. account/read would need the network.
func (p *process) credential(ctx context.Context) (words string, isThere bool, err error) {
	answer, err := p.Call(ctx, "getAuthStatus", server.Object{})
	switch method := answer.Get("authMethod").Str; {
	case !answer.Get("requiresOpenaiAuth").Bool():
		return "your credential for " + p.config.Get("model_provider").Str, true, err
	case method == "apikey":
		return "your OpenAI API key", true, err
	case method != "":
		return "your ChatGPT plan", true, err
	}
	return "no credential that the CLI names", false, err
}

// Activate implements server.Backend.
func (*backend) Activate(context.Context) error { return nil }

// Serve implements server.Backend.
func (b *backend) Serve(ctx context.Context, _ string) (server.Server, error) {
	p, err := b.start(ctx)
	if err != nil {
		return nil, err
	}
	_, isThere, err := p.credential(ctx)
	if err == nil && !isThere {
		err = b.Failure(routing.ErrCredentials, "Codex is not logged in")
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// standInStream speaks OpenAI's Responses API. Without a command it makes no call.
func standInStream(command string) func(gjson.Result, bool) []string {
	return func(request gjson.Result, withCall bool) []string {
		arguments := server.Encode(server.Object{"cmd": command})
		item := server.Object{"type": "function_call", "call_id": "call_1", "name": shellTool, "arguments": arguments}
		switch {
		case !withCall || command == "":
			text := []server.Object{{"type": "output_text", "text": "Done."}}
			item = server.Object{"type": "message", "id": "msg_1", "role": "assistant", "content": text}
		case !strings.Contains(request.Get("tools.#.name").Raw, shellTool): // it takes its tools through a script
			script := "await tools." + shellTool + "(" + arguments + ")"
			item = server.Object{"type": "custom_tool_call", "call_id": "call_1", "name": scriptTool, "input": script}
		}
		response := server.Object{"id": "stand-in"}
		return []string{
			server.Encode(server.Object{"type": "response.created", "response": response}),
			server.Encode(server.Object{"type": "response.output_item.done", "item": item}),
			server.Encode(server.Object{"type": "response.completed", "response": response}),
		}
	}
}
