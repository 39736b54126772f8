package opencode

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// conversation is the server.Conversation of OpenCode.
type conversation struct {
	*server.Inbox
	process *process
	id      string
	model   string // as provider/model, or empty for the default

	// held is the plugin's question whether to call the model again. It can overtake the end of the turn before.
	held      *server.Message
	madeCalls bool // in this turn
}

// Open implements server.Server.
func (p *process) Open(ctx context.Context, _ string) (server.Conversation, error) {
	return p.open(ctx, p.backend.Options.Model)
}

func (p *process) open(ctx context.Context, model string) (*conversation, error) {
	if model != "" && !strings.Contains(model, "/") {
		return nil, p.backend.Failure(routing.ErrModel, "OpenCode names a model as PROVIDER/MODEL, not as "+model)
	}
	// Without a title, the CLI would ask the model for one.
	created, err := p.post(ctx, "/session", server.Object{"title": "Session", "permission": p.rules})
	if err != nil {
		return nil, err
	}
	id := created.Get("id").Str
	return &conversation{Inbox: p.inboxes.Open(id), process: p, id: id, model: model}, nil
}

func (c *conversation) message(text string) server.Object {
	message := server.Object{"parts": []server.Object{{"type": "text", "text": text}}}
	if provider, model, ok := strings.Cut(c.model, "/"); ok {
		message["model"] = server.Object{"providerID": provider, "modelID": model}
	}
	return message
}

// Send implements server.Conversation.
func (c *conversation) Send(ctx context.Context, prompt server.Prompt) error {
	_, err := c.process.post(ctx, "/session/"+c.id+"/prompt_async", c.message(prompt.Query))
	return err
}

// tell makes a request whose answer is of no interest. A process that is gone shows in the inbox.
func (c *conversation) tell(path string, body server.Object) {
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		_, _ = c.process.post(ctx, path, body)
	}()
}

// Handle implements server.Conversation.
func (c *conversation) Handle(run *server.Run, m server.Message) {
	switch m.Kind {
	case askRequest:
		c.refuseHeld()
		c.held = &m
	case askTool:
		id := m.Data.Get("callID").Str
		c.readCall(run, id, m.Data.Get("tool").Str, m.Data.Get("args"))
		m.Reply(verdict(run.Allows(id, m.Data.Get("tool").Str, m.Data.Get("args"))))
	case "message.part.updated":
		c.readPart(run, m.Data.Get("part"))
	case "permission.asked":
		c.answerPermission(run, m.Data)
	case "question.asked":
		c.tell("/question/"+m.Data.Get("id").Str+"/reject", server.Object{})
	case "session.status":
		if status := m.Data.Get("status"); status.Get("type").Str == "retry" {
			run.AbandonTurn()
			run.Retry(0, status.Get("message").Str)
		}
	case "session.error":
		c.readError(run, m.Data.Get("error"))
	case "session.idle":
		run.End()
	}
	if c.held != nil && !run.InTurn() {
		c.held.Reply(verdict(!run.Stopped()))
		c.held = nil
	}
}

func (c *conversation) refuseHeld() {
	if c.held != nil {
		c.held.Reply(verdict(false))
		c.held = nil
	}
}

func (c *conversation) readCall(run *server.Run, id, tool string, input gjson.Result) {
	c.madeCalls = true
	run.BeginTurn("")
	run.Call(id, tool, input)
}

func (c *conversation) readPart(run *server.Run, part gjson.Result) {
	switch part.Get("type").Str {
	case "step-start":
		run.BeginTurn("")
	case "text":
		if run.InTurn() { // or else it is the prompt
			run.Say(part.Get("text").Str)
		}
	case "tool":
		c.readTool(run, part)
	case "step-finish":
		tokens := part.Get("tokens")
		run.Bill(routing.Tokens{
			Input:      tokens.Get("input").Int(),
			CacheWrite: tokens.Get("cache.write").Int(),
			CacheRead:  tokens.Get("cache.read").Int(),
			Output:     tokens.Get("output").Int() + tokens.Get("reasoning").Int(),
		}, part.Get("cost").Float())
		run.EndTurn(!c.madeCalls && part.Get("reason").Str == "stop")
		c.madeCalls = false
	}
}

func (c *conversation) readTool(run *server.Run, part gjson.Result) {
	id := part.Get("callID").Str
	state := part.Get("state")
	switch state.Get("status").Str {
	case "pending":
		run.BeginCall(id, part.Get("tool").Str)
	case "running":
		c.readCall(run, id, part.Get("tool").Str, state.Get("input"))
	default:
		run.Result(id, cmp.Or(state.Get("output").Str, state.Get("error").Str))
	}
}

func (c *conversation) answerPermission(run *server.Run, request gjson.Result) {
	reply := server.Object{"reply": "reject", "message": server.SecondRefusal}
	if run.HasAllowed(request.Get("tool.callID").Str) && request.Get("permission").Str != "external_directory" {
		reply = server.Object{"reply": "once"}
	}
	c.tell("/permission/"+request.Get("id").Str+"/reply", reply)
}

func (c *conversation) readError(run *server.Run, problem gjson.Result) {
	said := cmp.Or(problem.Get("data.message").Str, problem.Get("name").Str)
	if problem.Get("name").Str == "ProviderAuthError" {
		run.FailAs(routing.ErrCredentials, said)
	}
	run.Fail(int(problem.Get("data.statusCode").Int()), said)
	run.End()
}

// Interrupt implements server.Conversation. The CLI gives no cost for a message that is cut short.
// Where dollars are counted, and may be capped, the message is therefore read to its end.
func (c *conversation) Interrupt(ctx context.Context, run *server.Run) {
	for c.process.backend.model.priced && run.InTurn() && !run.Over() {
		message, err := c.Next(ctx)
		if err != nil {
			break
		}
		c.Handle(run, message)
	}
	c.tell("/session/"+c.id+"/abort", server.Object{})
	c.refuseHeld()
}

// Close implements server.Conversation.
func (c *conversation) Close() {
	c.refuseHeld()
	c.Inbox.Close()
}
