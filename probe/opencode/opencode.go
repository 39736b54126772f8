// Package opencode drives OpenCode, through its HTTP server.
//
// The gate's first layer is a plugin that asks trigger-probe before every tool, and blocks the call if no answer comes.
// The second has three parts, since permissions alone miss a bare redirection and the user's own tools: every
// permission must be asked for, the shell is one that runs nothing, and the user's tools are disarmed.
package opencode

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// CLI describes OpenCode.
var CLI = &server.CLI{
	Name:    "OpenCode",
	Program: "opencode",
	Package: "opencode-ai",
	Login:   "opencode auth login",

	Tools: map[string]server.Tool{
		"skill": {Action: routing.PicksSkill, Main: "name"},

		"read": {Action: routing.Looks, Main: "filePath", Paths: []string{"filePath"}},
		"glob": {Action: routing.Looks, Main: "pattern", Paths: []string{"path"}, Patterns: []string{"pattern"}},
		"grep": {Action: routing.Looks, Main: "pattern", Paths: []string{"path"}, Patterns: []string{"include"}},

		"write":       {Action: routing.Works, Main: "filePath"},
		"edit":        {Action: routing.Works, Main: "filePath"},
		"apply_patch": {Action: routing.Works},

		"question": {Action: routing.Asks, Main: "questions.0.question"},

		"bash":     {Main: "command"},
		"webfetch": {Main: "url"},
		"task":     {Main: "subagent_type"},
	},
	NothingFound: []string{"No files found", "File not found"},

	SkillFolders:     []string{".opencode/skills", ".agents/skills", ".claude/skills"},
	UserSkillFolders: userSkillFolders,
	ProjectSettings:  projectSettings(),
	// It writes to a project's settings, and to its .git.
	CopiesProject: true,

	ProcessPerFolder:   true,
	SessionsPerProcess: 100,

	NewBackend: newBackend,
}

func projectSettings() []string {
	names := []string{"opencode.json", "opencode.jsonc"}
	for _, part := range slices.Concat(names, pluginFolders, toolFolders, []string{"agent", "agents"}) {
		names = append(names, ".opencode/"+part)
	}
	return names
}

// backend is the server.Backend of OpenCode.
type backend struct {
	*server.Setup
	// The rehearsal sets these.
	model  *model
	hidden map[string]bool // the skills that load, but that the model is not shown
}

// model is the one that runs will use.
type model struct {
	name       string
	credential string
	// priced is set if the CLI knows what it costs.
	priced bool
}

func newBackend(setup *server.Setup) (server.Backend, error) {
	b := &backend{Setup: setup}
	return b, b.writeGate()
}

// The names under which the stand-in is configured.
const (
	standInProvider = "trigger-probe"
	standInModel    = standInProvider + "/stand-in"
)

// Rehearse implements server.Backend.
func (b *backend) Rehearse(ctx context.Context) (*server.Findings, error) {
	plugins, err := b.makeHome(rehearsing)
	if err != nil {
		return nil, err
	}
	standIn, err := server.NewStandIn(server.ChatStream("bash", server.Object{"command": b.Canary()}))
	if err != nil {
		return nil, err
	}
	defer standIn.Close()
	p, err := b.start(ctx, rehearsing, b.Dir, standIn)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if b.model == nil {
		b.model, err = b.findModel(ctx, p)
		if err != nil {
			return nil, err
		}
	}
	c, err := p.open(ctx, standInModel)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if err := b.ProveGate(ctx, c, standIn.RefusedFirst); err != nil {
		return nil, err
	}
	findings := b.describe(p, server.SystemPrompt(standIn.First()))
	findings.UserHooks = plugins
	findings.Skills, err = b.shownSkills(ctx, p, server.SystemPrompt(standIn.First()))
	return findings, err
}

// findModel asks the rehearsal's process. If the stand-in has become the default there, it asks one without it.
func (b *backend) findModel(ctx context.Context, rehearsal *process) (*model, error) {
	found, err := rehearsal.chosenModel(ctx)
	if err != nil || found.name != standInModel {
		return found, err
	}
	p, err := b.start(ctx, rehearsing, b.Dir, nil)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.chosenModel(ctx)
}

// chosenModel is the one that the CLI notes on a message which gets no reply.
func (p *process) chosenModel(ctx context.Context) (*model, error) {
	c, err := p.open(ctx, p.backend.Options.Model)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	message := c.message(server.RehearsalQuery)
	message["noReply"] = true
	saved, err := p.post(ctx, "/session/"+c.id+"/message", message)
	if err != nil {
		return nil, err
	}
	providers, err := p.get(ctx, "/config/providers")
	providerID := saved.Get("info.model.providerID").Str
	modelID := saved.Get("info.model.modelID").Str
	found := &model{name: providerID + "/" + modelID, credential: "your credential for " + providerID}
	for _, provider := range providers.Get("providers").Array() {
		if provider.Get("id").Str == providerID {
			cost := provider.Get("models").Map()[modelID].Get("cost")
			found.priced = cost.Get("input").Float()+cost.Get("output").Float() > 0
		}
	}
	return found, err
}

var memoryHeading = regexp.MustCompile(`(?m)^Instructions from: (/.+)$`)

func (b *backend) describe(p *process, systemPrompt string) *server.Findings {
	findings := &server.Findings{}
	findings.Conditions.CLIVersion = p.version
	findings.Conditions.Model = b.model.name
	findings.Conditions.MCPServers = p.servers
	findings.Credential = b.model.credential
	findings.NoHistory = "OpenCode cannot be given earlier turns"
	if !b.model.priced {
		findings.NoCost = "OpenCode knows no price for " + b.model.name
	}
	for _, match := range memoryHeading.FindAllStringSubmatch(systemPrompt, -1) {
		findings.MemoryFiles = append(findings.MemoryFiles, probe.MemoryFile{Path: match[1]})
	}
	return findings
}

// shownSkills are those that load, less those that the user's permissions keep out of the prompt.
func (b *backend) shownSkills(ctx context.Context, p *process, systemPrompt string) ([]probe.Entry, error) {
	b.hidden = map[string]bool{}
	loaded, err := p.Skills(ctx)
	for _, entry := range loaded {
		b.hidden[entry.ListedAs] = !strings.Contains(systemPrompt, "<name>"+entry.ListedAs+"</name>")
	}
	return slices.DeleteFunc(loaded, func(entry probe.Entry) bool { return b.hidden[entry.ListedAs] }), err
}

// Skills implements server.SkillLister.
func (p *process) Skills(ctx context.Context) ([]probe.Entry, error) {
	loaded, err := p.get(ctx, "/skill")
	entries := []probe.Entry{}
	for _, row := range loaded.Array() {
		entry := probe.Entry{
			ListedAs: row.Get("name").Str, Description: row.Get("description").Str,
			Path: row.Get("location").Str, Shown: routing.Whole,
		}
		if entry.Path == "<built-in>" {
			entry.Source = probe.SourceBuiltIn
		}
		if row.Get("description").Type == gjson.String && !p.backend.hidden[entry.ListedAs] {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b probe.Entry) int { return cmp.Compare(a.ListedAs, b.ListedAs) })
	return entries, err
}

// Activate implements server.Backend.
func (b *backend) Activate(context.Context) error {
	_, err := b.makeHome(running)
	return err
}

// RunHooks implements server.Backend.
func (b *backend) RunHooks(context.Context, server.HookKind, string) (string, error) {
	return "", fmt.Errorf("%s has plugins, and no hooks to replay", CLI.Name)
}

// Serve implements server.Backend.
func (b *backend) Serve(ctx context.Context, dir string) (server.Server, error) {
	return b.start(ctx, running, dir, nil)
}
