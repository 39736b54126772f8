package copilot

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
)

// process is the server.Server of Copilot CLI.
type process struct {
	*server.RPC
	backend *backend
	home    string
	version string
	// hooks are those that were on when it started.
	hooks               []gjson.Result
	runsRepositoryHooks bool
}

func (b *backend) start(ctx context.Context, home string) (*process, error) {
	launch := server.Launch{
		Args: []string{"--headless", "--stdio", "--no-auto-update", "--log-level", "none"},
		Dir:  b.Dir,
		Env:  []string{"COPILOT_HOME=" + b.Path(home), "COPILOT_ALLOW_ALL=", "USE_TGREP=false"},
	}
	if b.Options.NoMCP {
		launch.Args = append(launch.Args, "--disable-builtin-mcps")
	}
	if home != runHome {
		launch.Args = append(launch.Args, "--no-auto-login")
		launch.Env = append(launch.Env, server.NoProxy()...)
		launch.Env = append(launch.Env, "COPILOT_PROVIDER_API_KEY_COMMAND=")
	}
	rpc, err := b.Connect(launch, server.Protocol{HasHeaders: true, SessionKey: "sessionId", Refusal: refusal})
	if err != nil {
		return nil, err
	}
	hello, err := rpc.Call(ctx, "connect", server.Object{})
	if err != nil {
		rpc.Close()
		return nil, err
	}
	return &process{RPC: rpc, backend: b, home: b.Path(home), version: hello.Get("version").Str}, nil
}

// Open implements server.Server.
func (p *process) Open(ctx context.Context, dir string) (server.Conversation, error) {
	b := p.backend
	params := server.Object{}
	if model := b.model(); model != "" {
		params["model"] = model
	}
	if effort := b.settings.Get("effortLevel").Str; effort != "" {
		params["reasoningEffort"] = effort
	}
	if hasOwnProvider() {
		params["provider"] = b.ownProvider()
	}
	if b.Options.NoMCP {
		params["disabledMcpServers"] = b.allServers()
	}
	return p.open(ctx, dir, params)
}

// allServers are the user's MCP servers and those that are built in.
func (b *backend) allServers() []string {
	return slices.Concat(b.servers, []string{"github-mcp-server", "githubiq"})
}

func (p *process) openWithStandIn(ctx context.Context, standIn *server.StandIn) (*conversation, error) {
	return p.open(ctx, p.backend.Dir, server.Object{
		"model":              cmp.Or(p.backend.model(), "stand-in"),
		"provider":           server.Object{"type": "openai", "baseUrl": standIn.URL},
		"disabledMcpServers": p.backend.allServers(),
	})
}

func (p *process) open(ctx context.Context, dir string, params server.Object) (*conversation, error) {
	maps.Copy(params, server.Object{
		"workingDirectory":      dir,
		"streaming":             true,
		"enableConfigDiscovery": true,
		"enableSessionStore":    false,
		"enableFileHooks":       p.runsRepositoryHooks && dir == p.backend.Dir,
		"hookDirectories":       []string{p.backend.gateFolder()},
		"hooks":                 true,
		"requestPermission":     true,
		"requestUserInput":      true, // without which the model is not offered ask_user
	})
	created, err := p.Call(ctx, "session.create", params)
	if err != nil {
		return nil, err
	}
	id := created.Get("sessionId").Str
	c := &conversation{Inbox: p.Inboxes.Open(id), process: p, id: id, hookOutputs: map[string]string{}}
	if err := c.getReady(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// getReady leaves out the folders of skills that have been moved, and waits for the MCP servers.
func (c *conversation) getReady(ctx context.Context) error {
	if moved := c.process.backend.moved; len(moved) > 0 {
		options := server.Object{"ignoredSkillsLocations": moved}
		if _, err := c.call(ctx, "session.options.update", options); err != nil {
			return err
		}
		if _, err := c.call(ctx, "session.skills.reload", server.Object{}); err != nil {
			return err
		}
	}
	_, err := c.call(ctx, "session.tools.initializeAndValidate", server.Object{})
	return err
}
