package codex

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// conversation is the server.Conversation of Codex.
type conversation struct {
	*server.Inbox
	process *process
	id      string
	thread  gjson.Result
	turn    string

	// prompted is set once the CLI has taken the prompt. Items before that are earlier turns.
	prompted  bool
	madeCalls bool // in this response

	hookTexts []string
	blockedBy string
}

// Send implements server.Conversation.
func (c *conversation) Send(ctx context.Context, prompt server.Prompt) error {
	items := slices.Concat(hookItems(prompt.FromSessionHooks), historyItems(prompt.History),
		hookItems(prompt.FromPromptHooks))
	if len(items) > 0 {
		if _, err := c.process.Call(ctx, "thread/inject_items", server.Object{"threadId": c.id, "items": items}); err != nil {
			return err
		}
	}
	input := []server.Object{{"type": "text", "text": prompt.Query}}
	// Its answer is awaited even past the end of ctx, since a turn that has no ID cannot be interrupted.
	patient, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	started, err := c.process.Call(patient, "turn/start", server.Object{"threadId": c.id, "input": input})
	c.turn = started.Get("turn.id").Str
	return err
}

func messageItem(role, text string) server.Object {
	kind := "input_text"
	if role == "assistant" {
		kind = "output_text"
	}
	return server.Object{"type": "message", "role": role, "content": []server.Object{{"type": kind, "text": text}}}
}

func hookItems(text string) []server.Object {
	if text == "" {
		return nil
	}
	return []server.Object{messageItem("developer", text)}
}

func historyItems(history []probe.Message) []server.Object {
	var items []server.Object
	for _, turn := range history {
		for _, block := range turn.Blocks {
			item := messageItem(turn.Role, block.Text)
			switch block.Type {
			case "tool_use":
				item = server.Object{
					"type": "function_call", "call_id": block.ID, "name": block.Name, "arguments": string(block.Input),
				}
			case "tool_result":
				item = server.Object{"type": "function_call_output", "call_id": block.ToolUseID, "output": block.Text}
			}
			items = append(items, item)
		}
	}
	return items
}

// Handle implements server.Conversation.
func (c *conversation) Handle(run *server.Run, m server.Message) {
	if m.Reply != nil {
		m.Reply(refusal(m))
		return
	}
	switch m.Kind {
	case "item/started":
		if m.Data.Get("item.type").Str == "userMessage" {
			c.prompted = true
		} else if c.prompted {
			run.BeginTurn("")
		}
	case "rawResponseItem/completed":
		if c.prompted {
			c.readItem(run, m.Data.Get("item"))
		}
	case "rawResponse/completed":
		c.endResponse(run, m.Data.Get("usage"))
	case "model/rerouted":
		run.BeginTurn(m.Data.Get("toModel").Str)
	case "hook/completed":
		c.readHook(m.Data.Get("run"))
	case "error":
		readError(run, m.Data.Get("error"), m.Data.Get("willRetry").Bool())
	case "turn/completed":
		if problem := m.Data.Get("turn.error"); problem.IsObject() {
			readError(run, problem, false)
		}
		run.End()
	}
}

// scriptTool takes JavaScript, in which the model calls the other tools.
const scriptTool = "exec"

func (c *conversation) readItem(run *server.Run, item gjson.Result) {
	id := item.Get("call_id").Str
	tool := item.Get("name").Str
	switch kind := item.Get("type").Str; {
	case kind == "message" && item.Get("role").Str == "assistant":
		run.BeginTurn("")
		run.Say(item.Get("content.0.text").Str)
	case kind == "custom_tool_call" && tool == scriptTool:
		c.readScript(run, id, item.Get("input").Str)
	case kind == "custom_tool_call" || kind == "function_call" || kind == "tool_search_call":
		arguments := item.Get("arguments").String()
		c.beginCalls(run)
		if tool != shellTool || !tellSkills(run, id, arguments) {
			run.Call(id, cmp.Or(tool, "tool_search"), gjson.Parse(arguments))
		}
	}
}

func (c *conversation) beginCalls(run *server.Run) {
	c.madeCalls = true
	run.BeginTurn("")
}

var (
	scriptedCall = regexp.MustCompile(`\btools(?:\.|\[["'])(\w+)`)
	// scriptedCommand finds the start of a command, only to show it.
	scriptedCommand = regexp.MustCompile(`\bcmd["']?\s*:\s*["'` + "`" + `]([^"` + "`" + `]*)`)
)

// readScript goes by the script's text. The gate stops a script at its first call, and so hides the others.
func (c *conversation) readScript(run *server.Run, id, script string) {
	c.beginCalls(run)
	var tools []string
	for _, match := range scriptedCall.FindAllStringSubmatch(script, -1) {
		if !slices.Contains(tools, match[1]) {
			tools = append(tools, match[1])
		}
	}
	if len(tools) == 0 {
		tools = []string{scriptTool}
	}
	if i := slices.Index(tools, shellTool); i >= 0 && tellSkills(run, id, script) {
		tools = slices.Delete(tools, i, i+1)
	}
	input := server.Object{}
	if match := scriptedCommand.FindStringSubmatch(script); match != nil {
		input["cmd"] = match[1]
	}
	for _, tool := range tools {
		run.Call(id+" "+tool, tool, gjson.Parse(server.Encode(input)))
	}
}

// tellSkills takes a read of a SKILL.md for a call of that skill, as Codex has no tool for one.
func tellSkills(run *server.Run, id, text string) (toldAny bool) {
	names := skillsRead(run.Listing(), text)
	for _, name := range names {
		call := routing.Call{Tool: shellTool, Action: routing.PicksSkill, Name: name, SkillFile: name}
		run.Tell(probe.Called{ID: fmt.Sprint(id, " skill ", name), Call: call})
	}
	return len(names) > 0
}

func (c *conversation) endResponse(run *server.Run, usage gjson.Result) {
	tokens := routing.Tokens{
		CacheRead:  usage.Get("cachedInputTokens").Int(),
		CacheWrite: usage.Get("cacheWriteInputTokens").Int(),
		Output:     usage.Get("outputTokens").Int(),
	}
	tokens.Input = max(0, usage.Get("inputTokens").Int()-tokens.CacheRead-tokens.CacheWrite)
	run.Bill(tokens, 0)
	run.BeginTurn("")
	run.EndTurn(!c.madeCalls)
	c.madeCalls = false
}

func readError(run *server.Run, problem gjson.Result, willRetry bool) {
	info := problem.Get("codexErrorInfo")
	status := int(info.Get("*.httpStatusCode").Int())
	said := strings.TrimSpace(problem.Get("message").Str + " " + problem.Get("additionalDetails").Str)
	switch {
	case info.Str == "usageLimitExceeded" || strings.HasSuffix(info.Str, "SpendLimitExceeded"):
		run.FailAs(routing.ErrAllowance, said)
	case info.Str == "unauthorized" && !willRetry:
		run.FailAs(routing.ErrCredentials, said)
	case info.Str == "modelNotFound":
		run.FailAs(routing.ErrModel, said)
	case willRetry:
		run.Retry(status, said)
	default:
		run.Fail(status, said)
	}
}

// Interrupt implements server.Conversation.
func (c *conversation) Interrupt(context.Context, *server.Run) {
	c.process.Post("turn/interrupt", server.Object{"threadId": c.id, "turnId": c.turn})
}

// Close implements server.Conversation.
func (c *conversation) Close() {
	c.Inbox.Close()
	c.process.Post("thread/unsubscribe", server.Object{"threadId": c.id})
}
