package codex

import (
	"cmp"
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
)

func kindOf(hook gjson.Result) server.HookKind {
	switch hook.Get("eventName").Str {
	case "sessionStart":
		return server.SessionHook
	case "userPromptSubmit":
		return server.PromptHook
	}
	return server.OtherHook
}

// describeHooks gives those that a plain session would run: the user has trusted them, and not turned them off.
func (p *process) describeHooks(hooks []gjson.Result) []server.Hook {
	var described []server.Hook
	for _, hook := range hooks {
		isManaged := hook.Get("isManaged").Bool()
		isOn := hook.Get("enabled").Bool() && hook.Get("trustStatus").Str == "trusted" && !p.hooksOff
		if p.isGate(hook) || !isOn && !isManaged {
			continue
		}
		described = append(described, server.Hook{
			Name:     hook.Get("eventName").Str + " (" + cmp.Or(hook.Get("pluginId").Str, hook.Get("source").Str) + ")",
			Kind:     kindOf(hook),
			Identity: hook.Get("currentHash").Str,
			Managed:  isManaged,
		})
	}
	return described
}

// RunHooks implements server.Backend. The CLI runs them, in a session with a stand-in for the model.
func (b *backend) RunHooks(ctx context.Context, kind server.HookKind, query string) (string, error) {
	p, err := b.start(ctx)
	if err != nil {
		return "", err
	}
	defer p.Close()
	standIn, err := server.NewStandIn(standInStream(""))
	if err != nil {
		return "", err
	}
	defer standIn.Close()
	isWanted := func(other server.HookKind) bool { return other == kind }
	c, err := p.open(ctx, b.Dir, threadOptions{standIn: standIn, runsHooks: isWanted})
	if err != nil {
		return "", err
	}
	defer c.Close()
	_, err = b.Play(ctx, c, cmp.Or(query, server.RehearsalQuery))
	if c.blockedBy != "" {
		return "", server.Blocked(c.blockedBy)
	}
	return strings.Join(c.hookTexts, "\n\n"), err
}

// readHook keeps what a hook of the user's adds to the prompt.
func (c *conversation) readHook(hook gjson.Result) {
	if kindOf(hook) == server.OtherHook || hook.Get("source").Str == "system" {
		return
	}
	if status := hook.Get("status").Str; status == "blocked" || status == "stopped" {
		c.blockedBy = cmp.Or(hook.Get("entries.0.text").Str, status)
	}
	for _, text := range hook.Get(`entries.#(kind=="context")#.text`).Array() {
		c.hookTexts = append(c.hookTexts, text.Str)
	}
}
