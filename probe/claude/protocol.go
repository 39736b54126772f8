package claude

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// message is a line that we send to the CLI.
type message struct {
	Type      string    `json:"type"`
	RequestID string    `json:"request_id,omitempty"`
	Request   *request  `json:"request,omitempty"`
	Response  *response `json:"response,omitempty"`
	Message   *prompt   `json:"message,omitempty"`
	// ShouldQuery is false for a message that the model is not to be asked about.
	ShouldQuery *bool `json:"shouldQuery,omitempty"`
	// Verbatim has the CLI expand nothing in the message, and attach nothing to it.
	Verbatim bool `json:"client_composed,omitempty"`
}

type request struct {
	Subtype  string          `json:"subtype"`
	Detail   string          `json:"detail,omitempty"`
	Hooks    json.RawMessage `json:"hooks,omitempty"`
	Settings *hookSwitch     `json:"settings,omitempty"`
	// These two are for a question.
	SystemPrompt []string        `json:"systemPrompt,omitempty"`
	Schema       json.RawMessage `json:"jsonSchema,omitempty"`
}

type hookSwitch struct {
	Off bool `json:"disableAllHooks"`
}

type response struct {
	Subtype   string    `json:"subtype"`
	RequestID string    `json:"request_id"`
	Response  *decision `json:"response,omitempty"`
	Error     string    `json:"error,omitempty"`
}

// decision answers a tool's callback with Hook, a prompt's with Decision, and a permission prompt with the rest.
type decision struct {
	Hook         *hookDecision   `json:"hookSpecificOutput,omitempty"`
	Decision     string          `json:"decision,omitempty"`
	Behavior     string          `json:"behavior,omitempty"`
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
	Message      string          `json:"message,omitempty"`
}

type hookDecision struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

type prompt struct {
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"` // text, or a list of blocks
}

const (
	// askBeforeTools has the CLI ask us before every tool, and block the tool if we fail to answer.
	askBeforeTools = `"PreToolUse":[{"hookCallbackIds":["gate"],"onFailure":"block"}]`
	// askBeforePrompt does the same before a prompt goes to the model.
	askBeforePrompt = `"UserPromptSubmit":[{"hookCallbackIds":["prompt"],"onFailure":"block","timeout":600}]`
)

func initialize(callbacks ...string) request {
	return request{Subtype: "initialize", Hooks: json.RawMessage("{" + strings.Join(callbacks, ",") + "}")}
}

func switchHooks(off bool) request {
	return request{Subtype: "apply_flag_settings", Settings: &hookSwitch{Off: off}}
}

func promptFor(query string) message {
	if strings.HasPrefix(query, "/") {
		// The CLI sends a query that starts with a path without the skill
		// listing, and runs a command past the gate. A space prevents both.
		query = " " + query
	}
	content, _ := json.Marshal(query) // a string always can be
	return message{Type: "user", Message: &prompt{Role: "user", Content: content}}
}

func isRequest(line gjson.Result) bool { return line.Get("type").Str == "control_request" }

func asksAboutPrompt(line gjson.Result) bool {
	return isRequest(line) && line.Get("request.callback_id").Str == "prompt"
}

// toolRequest is the tool call that a control request asks about.
type toolRequest struct {
	id       string
	tool     string
	input    gjson.Result
	topLevel bool
}

func toolRequestOf(line gjson.Result) toolRequest {
	r := line.Get("request")
	input := r.Get("input")
	if r.Get("subtype").Str == "hook_callback" {
		r = input
		input = r.Get("tool_input")
	}
	return toolRequest{
		id:       r.Get("tool_use_id").Str,
		tool:     r.Get("tool_name").Str,
		input:    input,
		topLevel: r.Get("agent_id").Str == "",
	}
}

// reply answers a control request of the CLI.
func reply(line gjson.Result, allow bool) message {
	r := &response{Subtype: "success", RequestID: line.Get("request_id").Str}
	subtype := line.Get("request.subtype").Str
	switch {
	case asksAboutPrompt(line) && allow:
		r.Response = &decision{}
	case asksAboutPrompt(line):
		r.Response = &decision{Decision: "block"}
	case subtype == "hook_callback" && allow:
		r.Response = &decision{Hook: &hookDecision{Event: "PreToolUse", Decision: "allow"}}
	case subtype == "hook_callback":
		r.Response = &decision{Hook: &hookDecision{Event: "PreToolUse", Decision: "deny", Reason: refusal}}
	case subtype == "can_use_tool" && allow:
		r.Response = &decision{Behavior: "allow", UpdatedInput: json.RawMessage(line.Get("request.input").Raw)}
	case subtype == "can_use_tool":
		r.Response = &decision{Behavior: "deny", Message: refusal}
	default:
		r.Subtype = "error"
		r.Error = "not supported"
	}
	return message{Type: "control_response", Response: r}
}
