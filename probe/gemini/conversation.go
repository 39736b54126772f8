package gemini

import (
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// process is the server.Server of Gemini CLI.
type process struct {
	*server.RPC
	setup   *server.Setup
	home    string
	version string
}

func (b *backend) start(ctx context.Context, launch server.Launch, home string) (*process, error) {
	rpc, err := b.Connect(launch, server.Protocol{SessionKey: "sessionId", Refusal: refusal, CheckLine: b.checkLine})
	if err != nil {
		return nil, err
	}
	hello, err := rpc.Call(ctx, "initialize", server.Object{"protocolVersion": 1, "clientCapabilities": server.Object{}})
	if err != nil {
		rpc.Close()
		return nil, err
	}
	return &process{RPC: rpc, setup: b.Setup, home: home, version: hello.Get("agentInfo.version").Str}, nil
}

// checkLine finds a CLI that waits for its user to log in.
func (b *backend) checkLine(line string) error {
	if strings.Contains(line, "authorize the application") {
		return b.Failure(routing.ErrCredentials, "Gemini CLI has no valid Google login")
	}
	return nil
}

const askMethod = "session/request_permission"

func refusal(m server.Message) server.Object {
	if m.Kind != askMethod {
		return nil
	}
	return server.Object{"outcome": server.Object{"outcome": "cancelled"}}
}

// conversation is the server.Conversation of Gemini CLI.
type conversation struct {
	*server.Inbox
	process    *process
	dir        string
	model      string
	transcript *transcript
	calls      map[string]gjson.Result // by ID

	// These count what became of the calls.
	deniedByPolicy int
	asked          int
}

// Open implements server.Server.
func (p *process) Open(ctx context.Context, dir string) (server.Conversation, error) {
	return p.open(ctx, dir)
}

func (p *process) open(ctx context.Context, dir string) (*conversation, error) {
	opened, err := p.Call(ctx, "session/new", server.Object{"cwd": dir, "mcpServers": []string{}})
	if err != nil {
		return nil, err
	}
	session := opened.Get("sessionId").Str
	return &conversation{
		Inbox:      p.Inboxes.Open(session),
		process:    p,
		dir:        dir,
		model:      opened.Get("models.currentModelId").Str,
		transcript: &transcript{home: p.home, session: session, told: map[string]bool{}},
		calls:      map[string]gjson.Result{},
	}, nil
}

const promptMethod = "session/prompt"

// Send implements server.Conversation. The hooks' text stands where a plain session has it.
func (c *conversation) Send(ctx context.Context, prompt server.Prompt) error {
	if len(prompt.History) > 0 {
		if err := c.loadHistory(ctx, prompt); err != nil {
			return err
		}
	}
	text := asPlainText(prompt.Query)
	if prompt.FromSessionHooks != "" {
		text = hookContext(prompt.FromSessionHooks) + "\n\n" + prompt.Query
	}
	parts := []server.Object{{"type": "text", "text": text}}
	if prompt.FromPromptHooks != "" {
		parts = append(parts, server.Object{"type": "text", "text": hookContext(prompt.FromPromptHooks)})
	}
	session := c.transcript.session
	c.process.Ask(session, promptMethod, server.Object{"sessionId": session, "prompt": parts})
	return nil
}

func hookContext(text string) string { return "<hook_context>" + text + "</hook_context>" }

// loadHistory moves to a session with the earlier turns. Its inbox opens once the CLI has played those back.
func (c *conversation) loadHistory(ctx context.Context, prompt server.Prompt) error {
	saved, err := c.transcript.withHistory(prompt.History)
	if err != nil {
		return err
	}
	params := server.Object{"sessionId": saved.session, "cwd": c.dir, "mcpServers": []string{}}
	if _, err := c.process.Call(ctx, "session/load", params); err != nil {
		return err
	}
	c.Close()
	c.Inbox = c.process.Inboxes.Open(saved.session)
	c.transcript = saved
	return nil
}

// Handle implements server.Conversation.
func (c *conversation) Handle(run *server.Run, m server.Message) {
	switch {
	case m.Kind == askMethod:
		c.answer(run, m)
	case m.Reply != nil:
		m.Reply(refusal(m))
	case m.Kind == promptMethod:
		c.end(run, m.Data)
	case m.Kind == "session/update":
		c.readUpdate(run, m.Data.Get("update"))
	}
}

func (c *conversation) answer(run *server.Run, m server.Message) {
	c.asked++
	id := m.Data.Get("toolCall.toolCallId").Str
	call := c.calls[id]
	if !run.Allows(id, call.Get("name").Str, call.Get("args")) {
		m.Reply(refusal(m))
		return
	}
	m.Reply(server.Object{"outcome": server.Object{"outcome": "selected", "optionId": "proceed_once"}})
}

func (c *conversation) readUpdate(run *server.Run, update gjson.Result) {
	text := update.Get("content.text").Str
	switch update.Get("sessionUpdate").Str {
	case "agent_thought_chunk":
		if strings.HasPrefix(text, "[Retry ") {
			run.Retry(0, text)
		} else if !update.Get("_meta.retry").Bool() {
			run.BeginTurn("")
		}
	case "agent_message_chunk", "usage_update":
		run.BeginTurn("")
	case "tool_call":
		c.readMessages(run, false)
	case "tool_call_update":
		c.readMessages(run, false)
		result := update.Get("content.0.content.text").Str
		run.Result(update.Get("toolCallId").Str, result)
		if strings.HasSuffix(result, "denied by policy.") {
			c.deniedByPolicy++
		}
	}
}

func (c *conversation) readMessages(run *server.Run, promptHasEnded bool) {
	if err := c.transcript.readOn(); err != nil {
		run.FailAs(routing.ErrChanged, err.Error())
	}
	for _, message := range c.transcript.takeWhole(promptHasEnded) {
		// The CLI does not say which model served a request, only to which it sent it.
		routedTo := message.Get("model").Str
		if routedTo == c.model {
			routedTo = ""
		}
		run.BeginTurn(routedTo)
		run.Say(message.Get("content").Str)
		calls := message.Get("toolCalls").Array()
		for _, call := range calls {
			c.calls[call.Get("id").Str] = call
			run.Call(call.Get("id").Str, call.Get("name").Str, call.Get("args"))
		}
		run.EndTurn(len(calls) == 0)
		tokens := message.Get("tokens")
		run.Bill(routing.Tokens{
			Input:     tokens.Get("input").Int() - tokens.Get("cached").Int(),
			CacheRead: tokens.Get("cached").Int(),
			Output:    tokens.Get("output").Int() + tokens.Get("thoughts").Int(),
		}, 0)
	}
}

func (c *conversation) end(run *server.Run, answer gjson.Result) {
	switch reason := answer.Get("result.stopReason").Str; {
	case answer.Get("error").Exists():
		run.Fail(int(answer.Get("code").Int()), answer.Get("error").Str)
	case reason != "end_turn":
		run.FailAs(routing.ErrNoResult, "the CLI ended the run early: "+reason)
	}
	c.readMessages(run, true)
	run.End()
}

// Interrupt implements server.Conversation.
func (c *conversation) Interrupt(context.Context, *server.Run) {
	c.process.Notify("session/cancel", server.Object{"sessionId": c.transcript.session})
}
