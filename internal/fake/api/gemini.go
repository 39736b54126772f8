package api

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
)

// gemini is the Gemini API.
type gemini struct{ streams bool }

// Gemini CLI puts the text of a session hook before the prompt. Its driver puts a word joiner before a slash.
var beforePrompt = regexp.MustCompile(`(?s)<hook_context>.*?</hook_context>|^\x{2060}`)

func (g gemini) read(header http.Header, body gjson.Result) asked {
	request := asked{
		body:    body,
		session: sessionIn(body),
		key:     header.Get("X-Goog-Api-Key"),
		tools:   textsOf(body.Get("tools.#.functionDeclarations.#.name")),
		prompt: automaticPrefixes(body.Get("tools").Array(), body.Get("systemInstruction.parts").Array(),
			body.Get("contents.#.parts|@flatten").Array()),
		streams: g.streams,
	}
	for _, text := range textsOf(body.Get(`contents.#(role=="user")#.parts`)) {
		request.texts = append(request.texts, beforePrompt.ReplaceAllString(text, ""))
	}
	return request
}

type geminiRefusal struct {
	code            int
	status, message string
	detail          object
}

var dailyQuota = geminiRefusal{429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", object{
	"@type":      "type.googleapis.com/google.rpc.QuotaFailure",
	"violations": []object{{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}},
}}

var geminiRefusals = map[fake.Fault]geminiRefusal{
	"bad_key":       {400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.", nil},
	"unknown_model": {404, "NOT_FOUND", "The model is not found for API version v1beta.", nil},
	"no_credit":     dailyQuota,
	"usage_limit":   dailyQuota,
	"allowance":     dailyQuota,
	"bad_request":   {400, "INVALID_ARGUMENT", "malformed request", nil},
	"throttle": {429, "RESOURCE_EXHAUSTED", "You exceeded your current quota. Please retry in 1s.",
		object{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "1s"}},
	"overloaded": {503, "UNAVAILABLE", "The model is overloaded.", nil},
}

func (gemini) refuse(w http.ResponseWriter, fault fake.Fault) int {
	r := geminiRefusals[fault]
	problem := object{"code": r.code, "status": r.status, "message": r.message}
	if r.detail != nil {
		problem["details"] = []object{r.detail}
	}
	return sendJSON(w, r.code, object{"error": problem})
}

// message also answers the side request with which the CLI chooses a model.
func (gemini) message(s *fake.Scenario, turn fake.Turn, request asked, usage fake.Usage) fake.Message {
	if strings.Contains(request.body.Get("generationConfig").Raw, "complexity_score") {
		turn.Say = `{"complexity_reasoning":"Simple.","complexity_score":1}`
	}
	return translate(s.Message(turn, usage), request, geminiCall)
}

func (gemini) whole(w http.ResponseWriter, m fake.Message) {
	var parts []object
	for _, block := range m.Content {
		parts = append(parts, geminiPart(block))
	}
	sendJSON(w, http.StatusOK, geminiChunk(m, true, parts...))
}

// streamer sends a call only once it is whole, as the API does.
func (gemini) streamer(w http.ResponseWriter, m fake.Message) func(fake.Event) {
	return func(e fake.Event) {
		switch {
		case e.Type == "content_block_delta" && e.Delta.Text != "":
			sendEvent(w, "", encode(geminiChunk(m, false, object{"text": e.Delta.Text})))
		case e.Type == "content_block_stop" && m.Content[e.Index].Text == nil:
			sendEvent(w, "", encode(geminiChunk(m, false, geminiPart(m.Content[e.Index]))))
		case e.Type == "message_stop":
			sendEvent(w, "", encode(geminiChunk(m, true, object{"text": ""})))
		}
	}
}

func geminiPart(b fake.Block) object {
	if b.Text != nil {
		return object{"text": *b.Text}
	}
	return object{"functionCall": object{"id": b.ID, "name": b.Name, "args": b.Input}}
}

func geminiChunk(m fake.Message, isLast bool, parts ...object) object {
	candidate := object{"content": object{"role": "model", "parts": parts}}
	chunk := object{"candidates": []object{candidate}, "modelVersion": m.Model}
	if isLast {
		candidate["finishReason"] = "STOP"
		chunk["usageMetadata"] = object{
			"promptTokenCount": inputTokens(m.Usage), "cachedContentTokenCount": m.Usage.CacheRead,
			"candidatesTokenCount": m.Usage.Output, "totalTokenCount": inputTokens(m.Usage) + m.Usage.Output,
		}
	}
	return chunk
}
