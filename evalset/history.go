package evalset

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
	"trigger-probe/internal/importer"
)

const (
	roleUser      = "user"
	roleAssistant = "assistant"

	blockText       = "text"
	blockToolUse    = "tool_use"
	blockToolResult = "tool_result"
)

// toolName is what the Messages API takes as the name or the ID of a tool call.
var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)

func getRole(turn *datafile.Node) string { return strings.ToLower(turn.Get("role").Value()) }

func isConversationTurn(turn *datafile.Node) bool { return getRole(turn) != "system" }

// readHistory reads the turns that a case holds, or notes the file that holds them.
func (c *Case) readHistory(history, file *datafile.Node) error {
	switch {
	case file.IsBlank():
	case file.Kind != datafile.Scalar:
		c.addMissingInput("history_file is left out: it is not a path")
	case !history.IsBlank():
		c.addMissingInput("history_file is left out: the case also has a history")
	default:
		c.HistoryFile = file.Value()
	}
	if history.IsBlank() {
		return nil
	}
	isMalformed := func(turn *datafile.Node) bool { return getRole(turn) == "" || turn.Get("content") == nil }
	if history.Kind != datafile.List || slices.ContainsFunc(history.Children, isMalformed) {
		c.addMissingInput(`history is left out: it is not a list of {"role": ..., "content": ...}`)
		return nil
	}
	var builder historyBuilder
	for _, turn := range history.Children {
		content := turn.Get("content")
		isTruncated := func(n *datafile.Node) bool { return cmp.Or(n.CheckComplete(), n.Get("text").CheckComplete()) != nil }
		if slices.ContainsFunc(content.AsList(), isTruncated) {
			builder.recordOmission("text that YAML drops; put the whole text in quotes")
			c.MissingInput = true
		}
		builder.add(getRole(turn), content)
	}
	messages, problems, err := builder.finish()
	c.History = messages
	c.MissingInput = c.MissingInput || len(messages) == 0 && slices.ContainsFunc(history.Children, isConversationTurn)
	c.Problems = append(c.Problems, problems...)
	return err
}

// historyBuilder collects turns, and makes of them a history that the Messages API accepts.
type historyBuilder struct {
	messages  []Message
	omissions []string
}

func (c *historyBuilder) recordOmission(what string) {
	c.omissions = append(c.omissions, "left out of the history: "+what)
}

func (c *historyBuilder) add(role string, content *datafile.Node) {
	if role != roleUser && role != roleAssistant {
		c.recordOmission(fmt.Sprintf("a turn with the role %.30q", role))
		return
	}
	var blocks []Block
	for _, part := range content.AsList() {
		block, ok := c.readBlock(role, part)
		if ok {
			blocks = append(blocks, block)
		}
	}
	c.messages = appendTurn(c.messages, Message{Role: role, Blocks: blocks})
}

// appendTurn drops an empty turn, and joins one to the turn before it if they have the same role.
func appendTurn(messages []Message, turn Message) []Message {
	last := len(messages) - 1
	switch {
	case len(turn.Blocks) == 0:
	case last >= 0 && messages[last].Role == turn.Role:
		messages[last].Blocks = append(messages[last].Blocks, turn.Blocks...)
	default:
		messages = append(messages, turn)
	}
	return messages
}

func (c *historyBuilder) readBlock(role string, part *datafile.Node) (Block, bool) {
	kind := part.Get("type").Value()
	switch {
	case part.Kind == datafile.Scalar || part.Kind == datafile.Null:
		return Block{Type: blockText, Text: part.Text}, !part.IsBlank()
	case kind == blockText && part.Get("text") != nil && len(part.Get("text").Children) == 0:
		return Block{Type: blockText, Text: part.Get("text").Text}, !part.Get("text").IsBlank()
	case kind == blockToolUse && role == roleAssistant:
		return c.readToolUse(part)
	case kind == blockToolResult && role == roleUser:
		return c.readToolResult(part), true
	}
	c.recordOmission(fmt.Sprintf("a block of the type %.30q in a turn of the %s", kind, role))
	return Block{}, false
}

func (c *historyBuilder) readToolUse(part *datafile.Node) (Block, bool) {
	block := Block{Type: blockToolUse, ID: part.Get("id").Value(), Name: part.Get("name").Value(), Input: []byte("{}")}
	input := part.Get("input")
	hasInput := !input.IsBlank()
	if !toolName.MatchString(block.ID) || !toolName.MatchString(block.Name) ||
		hasInput && input.Kind != datafile.Object {
		c.recordOmission("a tool call without a valid id, name or input")
		return Block{}, false
	}
	if hasInput {
		block.Input = input.AppendJSON(nil)
	}
	return block, true
}

func (c *historyBuilder) readToolResult(part *datafile.Node) Block {
	var texts []string
	for _, item := range part.Get("content").AsList() {
		switch {
		case item.Kind == datafile.Scalar || item.Kind == datafile.Null:
			texts = append(texts, item.Text)
		case item.Get("type").Value() == blockText && item.Get("text") != nil:
			texts = append(texts, item.Get("text").Text)
		default:
			c.recordOmission("a part of a tool result that is not text")
		}
	}
	block := Block{Type: blockToolResult, ToolUseID: part.Get("tooluseid").Value(), Text: strings.Join(texts, "\n")}
	block.IsError = importer.ParseBoolean(part.Get("iserror").Value()) == importer.Positive
	if block.IsError && strings.TrimSpace(block.Text) == "" {
		block.Text = "Error" // the API refuses an error without content
	}
	return block
}

// finish returns the history, and what had to be left out of it.
func (c *historyBuilder) finish() ([]Message, []string, error) {
	turns := c.trimTurns()
	var messages []Message
	used := map[string]bool{}
	called := map[string]bool{} // by the turn before
	size := 0
	for i, turn := range turns {
		if turn.Role == roleUser {
			turn.Blocks = c.filterResults(turn.Blocks, called)
		} else {
			turn.Blocks = c.filterAnsweredCalls(turn.Blocks, turns[i+1:], used)
			called = collectCallIDs(turn.Blocks)
		}
		for _, block := range turn.Blocks {
			size += len(block.Text) + len(block.Input) + len(block.ID) + len(block.Name) + len(block.ToolUseID)
		}
		messages = appendTurn(messages, turn)
	}
	if size > MaxHistoryBytes {
		return nil, nil, errLongHistory
	}
	return messages, importer.Distinct(c.omissions), nil
}

// trimTurns returns the turns from the user's first text to the assistant's last.
func (c *historyBuilder) trimTurns() []Message {
	hasText := func(turn Message, role string) bool {
		return turn.Role == role && slices.ContainsFunc(turn.Blocks, func(b Block) bool { return b.Type == blockText })
	}
	start := 0
	for start < len(c.messages) && !hasText(c.messages[start], roleUser) {
		start++
	}
	end := len(c.messages)
	for end > start && !hasText(c.messages[end-1], roleAssistant) {
		end--
	}
	if start > 0 {
		c.recordOmission("what comes before the user's first prompt")
	}
	if end < len(c.messages) {
		c.recordOmission("what follows the assistant's last text, as the query is the user's next turn")
	}
	return c.messages[start:end]
}

// filterAnsweredCalls drops the tool calls that the next turn does not answer, or whose ID was used before.
func (c *historyBuilder) filterAnsweredCalls(blocks []Block, later []Message, used map[string]bool) []Block {
	answered := map[string]bool{}
	if len(later) > 0 {
		for _, block := range later[0].Blocks {
			answered[block.ToolUseID] = true
		}
	}
	var kept []Block
	for _, block := range blocks {
		switch {
		case block.Type != blockToolUse:
			kept = append(kept, block)
		case used[block.ID]:
			c.recordOmission("a tool call with the id of an earlier one")
		case !answered[block.ID]:
			c.recordOmission("a tool call without a result")
		default:
			used[block.ID] = true
			kept = append(kept, block)
		}
	}
	return kept
}

func collectCallIDs(blocks []Block) map[string]bool {
	calls := map[string]bool{}
	for _, block := range blocks {
		calls[block.ID] = block.Type == blockToolUse
	}
	return calls
}

// filterResults keeps one result for each call, and puts the results first as the API requires.
func (c *historyBuilder) filterResults(blocks []Block, called map[string]bool) []Block {
	var results, texts []Block
	for _, block := range blocks {
		switch {
		case block.Type == blockText:
			texts = append(texts, block)
		case called[block.ToolUseID]:
			delete(called, block.ToolUseID)
			results = append(results, block)
		default:
			c.recordOmission("a tool result without a call")
		}
	}
	return append(results, texts...)
}
