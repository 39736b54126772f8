package copilot

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// conversation is the server.Conversation of Copilot CLI.
type conversation struct {
	*server.Inbox
	process *process
	id      string
	prompt  server.Prompt
	// unjudged are the calls of the model's last message about which the CLI has not called back.
	unjudged []gjson.Result
	// hookOutputs holds the text that the user's hooks added, by their type.
	hookOutputs map[string]string
}

func (c *conversation) call(ctx context.Context, method string, params server.Object) (gjson.Result, error) {
	params["sessionId"] = c.id
	return c.process.Call(ctx, method, params)
}

const callback = "hooks.invoke"

// refusal never answers the callback with an error, which would let the call run.
func refusal(m server.Message) server.Object {
	switch {
	case m.Kind != callback:
		return nil
	case m.Data.Get("hookType").Str == "preToolUse":
		return server.Object{"output": denial(server.SecondRefusal)}
	}
	return server.Object{}
}

// Send implements server.Conversation.
func (c *conversation) Send(_ context.Context, prompt server.Prompt) error {
	c.prompt = prompt
	c.process.Ask(c.id, "session.send", server.Object{"sessionId": c.id, "prompt": prompt.Query})
	return nil
}

// Handle implements server.Conversation.
func (c *conversation) Handle(run *server.Run, m server.Message) {
	switch {
	case m.Kind == callback:
		m.Reply(c.answer(run, m))
	case m.Reply != nil:
		m.Reply(refusal(m))
	case m.Kind == "session.send" && m.Data.Get("error").Exists():
		run.Fail(0, m.Data.Get("error").Str)
		run.End()
	case m.Kind == "session.event":
		c.readEvent(run, m.Data.Get("event.type").Str, m.Data.Get("event.data"))
	}
}

func (c *conversation) answer(run *server.Run, m server.Message) server.Object {
	hookType := m.Data.Get("hookType").Str
	replayed := map[string]string{sessionStart: c.prompt.FromSessionHooks, promptSubmitted: c.prompt.FromPromptHooks}
	switch {
	case replayed[hookType] != "":
		return server.Object{"output": server.Object{"additionalContext": replayed[hookType]}}
	case hookType == "preToolUse" && c.allows(run, m.Data.Get("input")):
		return server.Object{}
	}
	return refusal(m)
}

// allows judges what the callback names, which lacks the call's ID.
func (c *conversation) allows(run *server.Run, input gjson.Result) bool {
	tool := input.Get("toolName").Str
	arguments := gjson.Parse(input.Get("toolArgs").String())
	i := slices.IndexFunc(c.unjudged, func(call gjson.Result) bool {
		return call.Get("name").Str == tool && reflect.DeepEqual(call.Get("arguments").Value(), arguments.Value())
	})
	if i < 0 {
		return false
	}
	id := c.unjudged[i].Get("toolCallId").Str
	c.unjudged = slices.Delete(c.unjudged, i, i+1)
	return run.Allows(id, tool, arguments)
}

func (c *conversation) readEvent(run *server.Run, kind string, data gjson.Result) {
	if data.Get("parentToolCallId").Exists() { // a subagent's
		return
	}
	switch kind {
	case "assistant.streaming_delta":
		run.BeginTurn("")
	case "assistant.tool_call_delta":
		run.BeginCall(data.Get("toolCallId").Str, data.Get("toolName").Str)
	case "model.model_call_success":
		run.BeginTurn(data.Get("responseChunk.model").Str)
	case "assistant.message":
		c.readMessage(run, data)
	case "assistant.usage":
		run.Bill(tokensOf(data), 0)
	case "tool.execution_complete":
		run.Result(data.Get("toolCallId").Str, cmp.Or(data.Get("result.content").Str, data.Get("error.message").Str))
	case "permission.requested":
		c.answerPermission(run, data)
	case "hook.end":
		c.hookOutputs[data.Get("hookType").Str] = data.Get("output.additionalContext").Str
	case "model.call_failure":
		run.Retry(int(data.Get("statusCode").Int()), data.Get("errorMessage").Str)
	case "session.error":
		c.readError(run, data)
	case "session.idle":
		run.End()
	}
}

func (c *conversation) readMessage(run *server.Run, message gjson.Result) {
	run.BeginTurn("")
	run.Say(message.Get("content").Str)
	c.unjudged = message.Get("toolRequests").Array()
	for _, call := range c.unjudged {
		run.Call(call.Get("toolCallId").Str, call.Get("name").Str, call.Get("arguments"))
	}
	// One response can come as several messages, such as a remark and then the calls.
	if message.Get("chunkIndex").Int()+1 >= message.Get("chunkCount").Int() {
		run.EndTurn(len(c.unjudged) == 0)
	}
}

func tokensOf(usage gjson.Result) routing.Tokens {
	tokens := routing.Tokens{
		CacheRead:  usage.Get("cacheReadTokens").Int(),
		CacheWrite: usage.Get("cacheWriteTokens").Int(),
		Output:     usage.Get("outputTokens").Int(),
	}
	tokens.Input = max(0, usage.Get("inputTokens").Int()-tokens.CacheRead-tokens.CacheWrite)
	return tokens
}

func (c *conversation) answerPermission(run *server.Run, data gjson.Result) {
	request := data.Get("permissionRequest")
	result := server.Object{"kind": "reject", "feedback": server.SecondRefusal}
	if request.Get("kind").Str == "read" && run.HasAllowed(request.Get("toolCallId").Str) {
		result = server.Object{"kind": "approve-once"}
	}
	c.process.Post("session.permissions.handlePendingPermissionRequest",
		server.Object{"sessionId": c.id, "requestId": data.Get("requestId").Str, "result": result})
}

func (c *conversation) readError(run *server.Run, data gjson.Result) {
	said := data.Get("message").Str
	switch data.Get("errorType").Str {
	case "authentication", "authorization":
		run.FailAs(routing.ErrCredentials, said)
	case "quota":
		run.FailAs(routing.ErrAllowance, said)
	default:
		run.Fail(int(data.Get("statusCode").Int()), said)
	}
}

// Interrupt implements server.Conversation.
func (c *conversation) Interrupt(context.Context, *server.Run) {
	c.process.Post("session.abort", server.Object{"sessionId": c.id})
}

// Close implements server.Conversation. It waits, so that the session's MCP servers have ended.
func (c *conversation) Close() {
	c.Inbox.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_, _ = c.call(ctx, "session.destroy", server.Object{}) // the end of the process ends what is left
}
