package copilot

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
)

// The hooks that shape the prompt.
const (
	sessionStart    = "sessionStart"
	promptSubmitted = "userPromptSubmitted"
)

func kindOf(hook gjson.Result) server.HookKind {
	switch hook.Get("hookType").Str {
	case sessionStart:
		return server.SessionHook
	case promptSubmitted:
		return server.PromptHook
	}
	return server.OtherHook
}

func isManaged(hook gjson.Result) bool { return hook.Get("origin").Str == "policy" }

func describeHooks(hooks []gjson.Result) []server.Hook {
	var described []server.Hook
	for _, hook := range hooks {
		source := hook.Get("origin").Str
		if source == "plugin" {
			source = hook.Get("source").Str
		}
		identity, _ := server.ReadText(hook.Get("source").Str) // the CLI names its file, and not its command
		described = append(described, server.Hook{
			Name:     hook.Get("hookType").Str + " (" + source + ")",
			Kind:     kindOf(hook),
			Identity: identity,
			Managed:  isManaged(hook),
		})
	}
	return described
}

// enabledHooks lists the user's hooks that a session would run. A repository's are among them only if it is trusted.
func (p *process) enabledHooks(ctx context.Context) ([]gjson.Result, error) {
	found, err := p.Call(ctx, "hooks.discover", server.Object{"projectPaths": []string{p.backend.Dir}})
	return found.Get("hooks.#(enabled==true)#").Array(), err
}

// startInNewHome starts a process whose sessions run only some kinds of hook.
func (b *backend) startInNewHome(ctx context.Context, home string, runs func(server.HookKind) bool) (*process, error) {
	if err := b.makeHome(home); err != nil {
		return nil, err
	}
	p, err := b.start(ctx, home)
	if err != nil {
		return nil, err
	}
	if err := p.turnHooksOff(ctx, runs); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *process) turnHooksOff(ctx context.Context, runs func(server.HookKind) bool) (err error) {
	p.hooks, err = p.enabledHooks(ctx)
	if err != nil {
		return err
	}
	if err := p.backend.CheckManaged(describeHooks(p.hooks)); err != nil {
		return err
	}
	var keys []string
	for _, hook := range p.hooks {
		if !runs(kindOf(hook)) && !isManaged(hook) {
			keys = append(keys, hook.Get("disableKey").Str)
		}
	}
	if err := p.backend.writeSettings(p.home, keys); err != nil {
		return err
	}
	return p.checkHooks(ctx, runs)
}

// checkHooks confirms that no other hook is on.
func (p *process) checkHooks(ctx context.Context, runs func(server.HookKind) bool) error {
	enabled, err := p.enabledHooks(ctx)
	for _, hook := range enabled {
		if !runs(kindOf(hook)) && !isManaged(hook) {
			return fmt.Errorf("the hook %s cannot be turned off", describeHooks([]gjson.Result{hook})[0].Name)
		}
	}
	// A session would run a repository's hooks whether or not the user trusts it.
	p.runsRepositoryHooks = slices.ContainsFunc(enabled, func(hook gjson.Result) bool {
		return hook.Get("origin").Str == "repository"
	})
	return err
}

// RunHooks implements server.Backend. The CLI runs them, in a session with a stand-in for the model.
func (b *backend) RunHooks(ctx context.Context, kind server.HookKind, query string) (string, error) {
	home := "hooks-" + rand.Text()
	defer func() { _ = b.Remove(b.Path(home)) }() // the workspace removes what is left
	p, err := b.startInNewHome(ctx, home, func(other server.HookKind) bool { return other == kind })
	if err != nil {
		return "", err
	}
	defer p.Close()
	standIn, err := server.NewStandIn(server.ChatStream("", nil))
	if err != nil {
		return "", err
	}
	defer standIn.Close()
	c, err := p.openWithStandIn(ctx, standIn)
	if err != nil {
		return "", err
	}
	defer c.Close()
	if _, err := b.Play(ctx, c, cmp.Or(query, server.RehearsalQuery)); err != nil {
		return "", err
	}
	if kind == server.SessionHook {
		return c.hookOutputs[sessionStart], nil
	}
	return c.hookOutputs[promptSubmitted], nil
}
