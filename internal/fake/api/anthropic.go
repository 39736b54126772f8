package api

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
)

// anthropic is the Messages API.
type anthropic struct{}

func (anthropic) read(header http.Header, body gjson.Result) asked {
	blocks := slices.Concat(body.Get("tools").Array(), body.Get("system").Array())
	for _, message := range body.Get("messages").Array() {
		blocks = append(blocks, message.Get("content").Array()...)
	}
	request := asked{
		body:    body,
		session: cmp.Or(header.Get("X-Claude-Code-Session-Id"), "unnamed"),
		agent:   header.Get("X-Claude-Code-Agent-Id"),
		key:     header.Get("X-Api-Key"),
		texts:   textsOf(body.Get(`messages.#(role=="user")#.content`)),
		tools:   textsOf(body.Get("tools.#.name")),
		prompt:  prefixes(blocks),
		streams: body.Get("stream").Bool(),
	}
	if slices.Contains(request.tools, fake.AnswerTool) {
		request.question = strings.Join(textsOf(body.Get("[system,messages.0.content]")), "\n")
	}
	return request
}

func (anthropic) refuse(w http.ResponseWriter, fault fake.Fault) int {
	if fault == "allowance" { // the CLI heeds these only under a subscription's token
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
	}
	r := fake.Refusals[fault]
	return sendJSON(w, r.Status, object{"type": "error", "error": object{"type": r.Type, "message": r.Message}})
}

// message has the model make do when a harness hides a tool: Glob for Bash, prose for Write.
func (anthropic) message(s *fake.Scenario, turn fake.Turn, request asked, usage fake.Usage) fake.Message {
	switch {
	case slices.Contains(request.tools, turn.Tool):
	case turn.Tool == "Bash":
		turn.Tool, turn.Input = "Glob", nil
	case turn.Tool == "Write":
		turn.Prose, turn.Call = cmp.Or(turn.Tokens, 80), fake.Call{}
	}
	return s.Message(turn, usage)
}

func (anthropic) whole(w http.ResponseWriter, m fake.Message) { sendJSON(w, http.StatusOK, m) }

func (anthropic) streamer(w http.ResponseWriter, _ fake.Message) func(fake.Event) {
	return func(e fake.Event) { sendEvent(w, e.Type, encode(e)) }
}
