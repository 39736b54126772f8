package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
)

// process is the server.Server of Codex.
type process struct {
	*server.RPC
	backend *backend
	home    string
	version string
	config  gjson.Result
	// hooksOff is set if the user has turned hooks off. The gate turns them on again.
	hooksOff bool
	servers  []mcpServer
}

// mcpServer is one that is turned on.
type mcpServer struct {
	name   string
	plugin string // the ID of the one that brings it, if any
}

func (b *backend) start(ctx context.Context) (*process, error) {
	if err := b.startDatabases(ctx); err != nil {
		return nil, err
	}
	p, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.getReady(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (b *backend) databases() string { return b.Path("state") }

// startDatabases has them made in an empty home. Codex would otherwise first index all the user's saved sessions.
func (b *backend) startDatabases(ctx context.Context) error {
	if server.Exists(b.databases()) {
		return nil
	}
	if err := os.Mkdir(b.databases(), 0o700); err != nil {
		return err
	}
	p, err := b.connect(ctx, "CODEX_HOME="+b.databases())
	if err == nil {
		p.Close()
	}
	return err
}

func (b *backend) connect(ctx context.Context, env ...string) (*process, error) {
	args := []string{"app-server", "--enable", "hooks", "-c", b.gateSetting(), "-c", "notify=[]"}
	// A snapshot would start the user's shell in a session's folder.
	args = append(args, "--disable", "shell_snapshot", "--disable", "skill_mcp_dependency_install")
	for _, setting := range []string{"sqlite_home", "log_dir"} {
		args = append(args, "-c", setting+"="+server.Encode(b.databases()))
	}
	if len(env) > 0 {
		args = append(args, "--disable", "plugins") // whose catalogue a new home would download
	}
	launch := server.Launch{Args: args, Dir: b.Dir, Env: append(env, server.NoProxy()...)}
	rpc, err := b.Connect(launch, server.Protocol{SessionKey: "threadId", Refusal: refusal})
	if err != nil {
		return nil, err
	}
	hello, err := rpc.Call(ctx, "initialize", server.Object{
		"clientInfo":   server.Object{"name": "trigger-probe", "version": "1"},
		"capabilities": server.Object{"experimentalApi": true},
	})
	if err != nil {
		rpc.Close()
		return nil, err
	}
	rpc.Notify("initialized", server.Object{})
	_, version, _ := strings.Cut(hello.Get("userAgent").Str, "/")
	version, _, _ = strings.Cut(version, " ")
	return &process{RPC: rpc, backend: b, home: hello.Get("codexHome").Str, version: version}, nil
}

func (p *process) getReady(ctx context.Context) error {
	b := p.backend
	read, err := p.Call(ctx, "config/read", server.Object{"cwd": b.Dir, "includeLayers": true})
	if err != nil {
		return err
	}
	p.config = read.Get("config")
	for _, layer := range read.Get("layers").Array() {
		p.hooksOff = p.hooksOff || layer.Get("config.features.hooks").Type == gjson.False
	}
	for name, config := range p.config.Get("mcp_servers").Map() {
		if config.Get("enabled").Type != gjson.False {
			p.servers = append(p.servers, mcpServer{name: name})
		}
	}
	if len(b.Drafts) > 0 {
		roots := server.Object{"extraRoots": []string{b.StagedSkills()}}
		if _, err := p.Call(ctx, "skills/extraRoots/set", roots); err != nil {
			return err
		}
	}
	return p.findPluginServers(ctx)
}

func (p *process) findPluginServers(ctx context.Context) error {
	installed, err := p.Call(ctx, "plugin/installed", server.Object{"cwds": []string{p.backend.Dir}})
	if err != nil {
		return err
	}
	for _, marketplace := range installed.Get("marketplaces").Array() {
		for _, plugin := range marketplace.Get("plugins.#(enabled==true)#").Array() {
			params := server.Object{"pluginName": plugin.Get("name").Str, "marketplacePath": marketplace.Get("path").Str}
			if marketplace.Get("path").Str == "" {
				params = server.Object{
					"pluginName":            cmp.Or(plugin.Get("remotePluginId").Str, plugin.Get("name").Str),
					"remoteMarketplaceName": marketplace.Get("name").Str,
				}
			}
			detail, err := p.Call(ctx, "plugin/read", params)
			if err != nil {
				return err
			}
			for _, name := range detail.Get("plugin.mcpServers").Array() {
				p.servers = append(p.servers, mcpServer{name: name.Str, plugin: plugin.Get("id").Str})
			}
		}
	}
	return nil
}

// threadOptions say what a session is for.
type threadOptions struct {
	standIn   *server.StandIn // nil for a run
	runsHooks func(server.HookKind) bool
}

// Open implements server.Server.
func (p *process) Open(ctx context.Context, dir string) (server.Conversation, error) {
	return p.open(ctx, dir, threadOptions{runsHooks: p.backend.RunsInSessions})
}

const standInProvider = "trigger-probe"

func (p *process) open(ctx context.Context, dir string, options threadOptions) (*conversation, error) {
	config, err := p.threadConfig(ctx, dir, options)
	if err != nil {
		return nil, err
	}
	params := server.Object{
		"cwd":                   dir,
		"ephemeral":             true,
		"permissions":           profileName,
		"approvalPolicy":        "untrusted",
		"approvalsReviewer":     "user",
		"experimentalRawEvents": true, // no other event shows a call that the gate blocks
		"config":                config,
	}
	if model := p.backend.Options.Model; model != "" {
		params["model"] = model
	}
	if options.standIn != nil {
		params["modelProvider"] = standInProvider
	}
	thread, err := p.Call(ctx, "thread/start", params)
	if err != nil {
		return nil, err
	}
	if err := p.checkThread(thread, options); err != nil {
		return nil, err
	}
	id := thread.Get("thread.id").Str
	return &conversation{Inbox: p.Inboxes.Open(id), process: p, id: id, thread: thread}, nil
}

func (p *process) threadConfig(ctx context.Context, dir string, options threadOptions) (json.RawMessage, error) {
	b := p.backend
	config := server.NewEdit(gjson.Parse("{}"))
	if err := p.setHooks(ctx, config, dir, options.runsHooks); err != nil {
		return nil, err
	}
	b.setSandbox(config)
	p.setServers(config, options.standIn == nil && !b.Options.NoMCP)
	if options.standIn != nil {
		config.Set("model_providers."+standInProvider,
			server.Object{"name": standInProvider, "base_url": options.standIn.URL, "wire_api": "responses"})
	}
	rules := p.config.Get("skills.config").Array()
	for _, rule := range rules {
		config.Set("skills.config.-1", rule.Value())
	}
	for _, entry := range b.Installed {
		if entry.Path != "" && b.GivesWay(entry.ListedAs, entry.Path) {
			config.Set("skills.config.-1", server.Object{"path": entry.Path, "enabled": false})
		}
	}
	text, err := config.Text()
	return json.RawMessage(text), err
}

// within keeps a setting's path as one key. A nested object would replace the whole table that the command line gave.
func within(path string) string { return gjson.Escape(path) }

// setServers has every tool of an MCP server or an app need an approval.
func (p *process) setServers(config *server.Edit, start bool) {
	for _, s := range p.servers {
		place := "mcp_servers." + gjson.Escape(s.name)
		if s.plugin != "" {
			place = "plugins." + gjson.Escape(s.plugin) + "." + place
		}
		p.needApproval(config, place)
		if !start {
			config.Set(place+".enabled", false)
		}
		// It would otherwise start in the session's folder, which may be a case's.
		if dir := p.config.Get(place + ".cwd").Str; p.config.Get(place+".command").Exists() && !filepath.IsAbs(dir) {
			config.Set(place+".cwd", filepath.Join(p.backend.Dir, dir))
		}
	}
	p.needApproval(config, "apps._default")
	for app, settings := range p.config.Get("apps").Map() {
		if settings.IsObject() {
			p.needApproval(config, "apps."+gjson.Escape(app))
		}
	}
	if !start {
		config.Set(within("features.apps"), false)
	}
}

func (p *process) needApproval(config *server.Edit, place string) {
	config.Set(place+".default_tools_approval_mode", "prompt")
	for tool := range p.config.Get(place + ".tools").Map() {
		config.Set(place+".tools."+gjson.Escape(tool)+".approval_mode", "prompt")
	}
}
