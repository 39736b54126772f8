package claude

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/routing"
)

// translator turns the lines of one run into neutral events. It does no I/O.
type translator struct {
	listing *probe.Listing
	tell    func(probe.Event)
	// hooksMayContinue is set if a Stop hook could send the model back.
	hooksMayContinue bool

	open     *modelMessage
	messages map[string]*modelMessage
	billed   probe.Billed // by the CLI's own account

	lastAPIError string // the text of the last synthetic message; success can still follow
	failed       bool   // no run can succeed
	finished     bool   // the CLI gave its result
}

// modelMessage is one response. Each of its blocks is a line of its own.
type modelMessage struct {
	tokens     routing.Tokens
	stopReason string
	// streamed is false for a message that came whole, as after a broken stream.
	streamed bool
	// unseenCalls counts the tool calls that began streaming and have not arrived whole.
	unseenCalls int
	// complete is set when no stream event will mark its end: it is then over
	// as soon as the CLI goes on to anything else.
	complete bool
}

func newTranslator(listing *probe.Listing, tell func(probe.Event)) *translator {
	return &translator{listing: listing, tell: tell, messages: map[string]*modelMessage{}}
}

// stopTelling has the remaining lines read only for what they say of the cost.
func (t *translator) stopTelling() { t.tell = func(probe.Event) {} }

func (t *translator) inMessage() bool { return t.open != nil }

func (t *translator) read(line gjson.Result) {
	if line.Get("parent_tool_use_id").Str != "" { // a subagent's
		return
	}
	switch line.Get("type").Str {
	case "stream_event":
		t.readStreamEvent(line)
	case "assistant":
		t.readAssistant(line)
	case "control_request":
		if r := toolRequestOf(line); r.topLevel && r.id != "" {
			t.tell(t.called(r.id, r.tool, r.input)) // in case its own line was torn
		}
		t.endIfComplete()
	case "user":
		t.endIfComplete()
		t.readToolResults(line.Get("message.content"))
	case "system":
		t.readRetry(line)
	case "rate_limit_event":
		t.readAllowance(line.Get("rate_limit_info"))
	case "result":
		t.endIfComplete()
		t.readResult(line)
	}
}

func (t *translator) readStreamEvent(line gjson.Result) {
	event := line.Get("event")
	kind := event.Get("type").Str
	if kind == "message_start" {
		t.begin(event.Get("message")).streamed = true
	}
	m := t.open
	if m == nil {
		return
	}
	switch kind {
	case "content_block_start":
		t.beginBlock(event.Get("content_block"))
	case "message_delta":
		m.tokens.Output = max(m.tokens.Output, event.Get("usage.output_tokens").Int())
		m.stopReason = event.Get("delta.stop_reason").Str
		m.complete = m.stopReason != ""
	case "message_stop":
		m.complete = true
		if line.Get("abandoned_blocks").Exists() {
			t.open = nil
			t.tell(probe.TurnAbandoned{})
		}
	}
	if m.unseenCalls <= 0 {
		t.endIfComplete()
	}
}

// beginBlock tells of work as soon as it starts, since a file's content is the dearest thing that a run can wait for.
func (t *translator) beginBlock(block gjson.Result) {
	if block.Get("type").Str != "tool_use" {
		return
	}
	t.open.unseenCalls++
	if tool := block.Get("name").Str; actions[tool] == routing.Works {
		t.tell(t.called(block.Get("id").Str, tool, gjson.Result{}))
	}
}

// begin returns the message with this id, opening it if it is new.
func (t *translator) begin(message gjson.Result) *modelMessage {
	id := message.Get("id").Str
	if known := t.messages[id]; known != nil {
		return known
	}
	t.end()
	usage := message.Get("usage")
	t.open = &modelMessage{tokens: routing.Tokens{
		Input:      usage.Get("input_tokens").Int(),
		CacheWrite: usage.Get("cache_creation_input_tokens").Int(),
		CacheRead:  usage.Get("cache_read_input_tokens").Int(),
		Output:     usage.Get("output_tokens").Int(),
	}}
	t.messages[strings.Clone(id)] = t.open
	t.lastAPIError = ""
	t.tell(probe.TurnBegan{Model: message.Get("model").Str})
	return t.open
}

func (t *translator) readAssistant(line gjson.Result) {
	message := line.Get("message")
	if message.Get("model").Str == "<synthetic>" {
		t.readSynthetic(line)
		return
	}
	m := t.begin(message)
	for _, block := range message.Get("content").Array() {
		switch block.Get("type").Str {
		case "text":
			t.tell(probe.Said{Text: block.Get("text").Str})
		case "tool_use":
			m.unseenCalls--
			t.tell(t.called(block.Get("id").Str, block.Get("name").Str, block.Get("input")))
		}
	}
	if reason := message.Get("stop_reason").Str; reason != "" && !m.streamed {
		m.stopReason = reason
		m.complete = true
	}
}

// emptyResults are how the read tools say that they found nothing.
var emptyResults = []string{
	"No files found", "No matches found", "File does not exist", "Path does not exist", "Directory does not exist",
}

func (t *translator) readToolResults(blocks gjson.Result) {
	for _, block := range blocks.Array() {
		content := strings.TrimPrefix(block.Get("content").Str, "<tool_use_error>")
		if slices.ContainsFunc(emptyResults, func(start string) bool { return strings.HasPrefix(content, start) }) {
			t.tell(probe.FoundNothing{ID: block.Get("tool_use_id").Str})
		}
	}
}

func (t *translator) endIfComplete() {
	if t.open != nil && t.open.complete {
		t.end()
	}
}

func (t *translator) end() {
	m := t.open
	if m == nil {
		return
	}
	t.open = nil
	if m.stopReason == "refusal" { // the CLI may ask another model, or give an error
		t.tell(probe.TurnAbandoned{})
		return
	}
	t.tell(probe.TurnEnded{Answered: m.stopReason == "end_turn" && m.unseenCalls <= 0, MayGoOn: t.hooksMayContinue})
}

// bill takes the larger count of tokens. The CLI's own can lack an interrupted message, but includes side calls.
func (t *translator) bill() probe.Billed {
	var seen routing.Tokens
	for _, m := range t.messages {
		seen = seen.Plus(m.tokens)
	}
	billed := t.billed
	if seen.Total() >= billed.Tokens.Total() {
		billed.Tokens = seen
	}
	return billed
}
