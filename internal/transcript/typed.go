package transcript

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// notTyped are how the texts start that the CLI saves as the user's, although no person wrote them to the model.
var notTyped = []string{
	"<local-command-", "<task-notification", "<teammate-message", "<bash-input>", "<bash-stdout>", "<bash-stderr>",
	"<user-memory-input>", "<system-reminder>", "<ide_", "[Request interrupted by user", "Unknown skill: ",
	"Unknown slash command: ",
}

// Input is what a person typed: a prompt, or a slash command.
type Input struct {
	Text    string // a command is as it was typed; a prompt of only an image has none
	Command string // its name, without the slash

	isSkill bool // the command's tags come in the order that they have for a skill, and not for a built-in one
}

// Typed returns what a person typed in a row, if anything. That may have been while the model was working.
func (r *Row) Typed() (input Input, isTyped bool) {
	var content gjson.Result
	origin := r.origin
	switch {
	case r.InSubagent || r.isMeta || r.isSummary:
		return input, false
	case r.Type == User:
		content = r.Content()
	case r.attachment.Get("commandMode").Str == "prompt" && !r.attachment.Get("isMeta").Bool():
		content = r.attachment.Get("prompt")
		origin = r.attachment.Get("origin.kind").Str
	default:
		return input, false
	}
	if origin != "" && origin != "human" {
		return input, false
	}
	text, isTyped := typedText(content)
	input.Text = text
	input.isSkill = strings.HasPrefix(text, "<command-message>")
	if input.isSkill || strings.HasPrefix(text, "<command-name>") {
		input.Command = strings.TrimPrefix(between(text, "command-name"), "/")
		input.Text = strings.TrimSpace("/" + input.Command + " " + between(text, "command-args"))
		return input, input.Command != ""
	}
	return input, isTyped
}

func typedText(content gjson.Result) (text string, isTyped bool) {
	var texts []string
	for _, block := range content.Array() {
		kind, text := readBlock(block)
		startsIt := func(start string) bool { return strings.HasPrefix(text, start) }
		switch {
		case kind == "tool_result":
			return "", false
		case kind == "image" || kind == "document":
			isTyped = true
		case text != "" && !slices.ContainsFunc(notTyped, startsIt):
			isTyped = true
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n"), isTyped
}

// readBlock takes a block, or the plain text that stands for one.
func readBlock(block gjson.Result) (kind, text string) {
	if block.Type == gjson.String {
		return "text", strings.TrimSpace(block.Str)
	}
	kind = block.Get("type").Str
	if kind == "text" {
		text = strings.TrimSpace(block.Get("text").Str)
	}
	return kind, text
}

func between(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inside)
}

// Reply is what the model said in a row, without its thinking and its tool calls.
func (r *Row) Reply() string {
	if r.Type != Assistant || !r.IsSaid() {
		return ""
	}
	var texts []string
	for _, block := range r.Content().Array() {
		if _, text := readBlock(block); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}
