package api

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
)

// openAI is what OpenAI's two APIs share.
type openAI struct{}

type openAIRefusal struct {
	status              int
	kind, code, message string
}

var noQuota = openAIRefusal{429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota."}

var openAIRefusals = map[fake.Fault]openAIRefusal{
	"bad_key":       {401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."},
	"unknown_model": {404, "invalid_request_error", "model_not_found", "The model does not exist."},
	"no_credit":     noQuota,
	"usage_limit":   noQuota,
	"allowance":     {429, "usage_limit_reached", "usage_limit_reached", "The usage limit has been reached."},
	"bad_request":   {400, "invalid_request_error", "invalid_value", "malformed request"},
	"throttle":      {429, "requests", "rate_limit_exceeded", "Rate limit reached. Please try again in 1s."},
	"overloaded":    {503, "server_error", "", "The engine is currently overloaded."},
}

func (openAI) refuse(w http.ResponseWriter, fault fake.Fault) int {
	r := openAIRefusals[fault]
	if fake.Refusals[fault].Passing {
		w.Header().Set("Retry-After", "1")
	}
	return sendJSON(w, r.status, object{"error": object{"type": r.kind, "code": r.code, "message": r.message}})
}

// whole refuses, since every CLI that uses these APIs streams.
func (o openAI) whole(w http.ResponseWriter, _ fake.Message) { o.refuse(w, "bad_request") }

func bearerToken(header http.Header) string {
	return strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
}

func inputTokens(u fake.Usage) int { return u.Input + u.CacheWrite + u.CacheRead }

// chat is the Chat Completions API.
type chat struct{ openAI }

// Copilot CLI puts the time before a prompt, and may put reminders after it.
var copilotTags = regexp.MustCompile(`(?s)<current_datetime>.*?</current_datetime>|<system_reminder>.*`)

func (chat) read(header http.Header, body gjson.Result) asked {
	request := asked{
		body:    body,
		session: cmp.Or(header.Get("X-Session-Id"), sessionIn(body)),
		key:     bearerToken(header),
		tools:   textsOf(body.Get("tools.#.function.name")),
		prompt:  automaticPrefixes(body.Get("tools").Array(), body.Get("messages").Array()),
		streams: body.Get("stream").Bool(),
	}
	for _, text := range textsOf(body.Get(`messages.#(role=="user")#.content`)) {
		request.texts = append(request.texts, copilotTags.ReplaceAllString(text, ""))
	}
	return request
}

func (chat) message(s *fake.Scenario, turn fake.Turn, request asked, usage fake.Usage) fake.Message {
	if slices.Contains(request.tools, "view") {
		return translate(s.Message(turn, usage), request, copilotCall)
	}
	return translate(s.Message(turn, usage), request, openCodeCall)
}

func (chat) streamer(w http.ResponseWriter, m fake.Message) func(fake.Event) {
	send := func(choice, usage object) {
		choice["index"] = 0
		sendEvent(w, "", encode(object{
			"id": m.ID, "object": "chat.completion.chunk", "created": 1, "model": m.Model,
			"choices": []object{choice}, "usage": usage,
		}))
	}
	calls := 0
	sendCall := func(call object) {
		call["index"] = calls - 1
		send(object{"delta": object{"tool_calls": []object{call}}}, nil)
	}
	return func(e fake.Event) {
		switch {
		case e.Type == "message_start":
			send(object{"delta": object{"role": "assistant"}}, nil)
		case e.Type == "content_block_start" && e.Block.Text == nil:
			calls++
			sendCall(object{"id": e.Block.ID, "type": "function", "function": object{"name": e.Block.Name, "arguments": ""}})
		case e.Type == "content_block_delta" && e.Delta.Text != "":
			send(object{"delta": object{"content": e.Delta.Text}}, nil)
		case e.Type == "content_block_delta":
			sendCall(object{"function": object{"arguments": e.Delta.PartialJSON}})
		case e.Type == "message_stop":
			reason := "stop"
			if calls > 0 {
				reason = "tool_calls"
			}
			send(object{"delta": object{}, "finish_reason": reason}, object{
				"prompt_tokens": inputTokens(m.Usage), "prompt_tokens_details": object{"cached_tokens": m.Usage.CacheRead},
				"completion_tokens": m.Usage.Output, "total_tokens": inputTokens(m.Usage) + m.Usage.Output,
			})
			sendEvent(w, "", "[DONE]")
		}
	}
}

// responses is the Responses API.
type responses struct{ openAI }

func (responses) read(header http.Header, body gjson.Result) asked {
	request := asked{
		body:    body,
		session: cmp.Or(header.Get("Session-Id"), sessionIn(body)),
		key:     bearerToken(header),
		texts:   textsOf(body.Get(`input.#(role=="user")#.content`)),
		tools:   textsOf(body.Get(`[tools.#.name,input.#(type=="additional_tools").tools.#.name]`)),
		streams: body.Get("stream").Bool(),
	}
	if thread := header.Get("Thread-Id"); thread != request.session {
		request.agent = thread
		request.texts = textsOf(body.Get(`input.#(type=="agent_message")#.content.#.encrypted_content`))
	}
	// An item's ID differs in every session, and is no part of the prompt.
	items := body.Get("input.#.{tools,content,input,arguments,output}").Array()
	request.prompt = automaticPrefixes(body.Get("tools").Array(), body.Get("instructions").Array(), items)
	return request
}

func (responses) message(s *fake.Scenario, turn fake.Turn, request asked, usage fake.Usage) fake.Message {
	return translate(s.Message(turn, usage), request, codexCall)
}

func (responses) streamer(w http.ResponseWriter, m fake.Message) func(fake.Event) {
	send := func(kind string, event object) {
		event["type"] = kind
		sendEvent(w, kind, encode(event))
	}
	return func(e fake.Event) {
		switch e.Type {
		case "message_start":
			send("response.created", object{"response": object{"id": m.ID}})
		case "content_block_start":
			send("response.output_item.added", object{"output_index": e.Index, "item": responseItem(m, *e.Block)})
		case "content_block_delta":
			if e.Delta.Text != "" {
				send("response.output_text.delta", object{"output_index": e.Index, "delta": e.Delta.Text})
			}
		case "content_block_stop":
			send("response.output_item.done", object{"output_index": e.Index, "item": responseItem(m, m.Content[e.Index])})
		case "message_stop":
			send("response.completed", object{"response": object{"id": m.ID, "model": m.Model, "usage": object{
				"input_tokens": inputTokens(m.Usage), "input_tokens_details": object{"cached_tokens": m.Usage.CacheRead},
				"output_tokens": m.Usage.Output, "total_tokens": inputTokens(m.Usage) + m.Usage.Output,
			}}})
		}
	}
}

// responseItem takes a call's name as NAMESPACE/NAME or NAME. The input of a free-form tool is a JSON string.
func responseItem(m fake.Message, b fake.Block) object {
	if b.Text != nil {
		content := []object{{"type": "output_text", "text": *b.Text}}
		return object{"type": "message", "id": m.ID, "role": "assistant", "content": content}
	}
	item := object{"type": "function_call", "call_id": b.ID, "name": b.Name, "arguments": string(b.Input)}
	if b.Name == codexScript || b.Name == codexPatch {
		item = object{"type": "custom_tool_call", "call_id": b.ID, "name": b.Name, "input": gjson.ParseBytes(b.Input).Str}
	}
	if namespace, name, ok := strings.Cut(b.Name, "/"); ok {
		item["namespace"] = namespace
		item["name"] = name
	}
	return item
}
