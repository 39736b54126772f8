package claude

import (
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/routing"
)

// block is a probe.Block as the Messages API spells it.
type block struct {
	Type      string          `json:"type"`
	Text      *string         `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
}

// sendHistory gives the CLI the earlier turns, for which it calls no model.
func (s *session) sendHistory(ctx context.Context, history []probe.Message) error {
	for i, turn := range history {
		s.send(earlierTurn(turn, i == 0))
		if turn.Role != "user" {
			continue
		}
		// Without this wait, the assistant's next turn would overtake the user's.
		result, err := s.await(ctx, func(line gjson.Result) bool { return line.Get("type").Str == "result" })
		if err != nil {
			return err
		}
		if result.Get("is_error").Bool() || result.Get("num_turns").Int() > 0 {
			message := "the CLI did not take the case's history without answering it; update Claude Code"
			return &routing.Failure{Kind: routing.ErrChanged, Message: message}
		}
		s.passedOver = nil
	}
	return nil
}

// earlierTurn keeps the CLI from expanding a command or an @ mention in the user's text.
//
// It looks for those only in the last block, and drops that block if it is empty. It also has a switch for this,
// but that would move the listing away from the first turn, where a real session has it.
func earlierTurn(turn probe.Message, isFirst bool) message {
	var blocks []block
	hasText := false
	for _, b := range turn.Blocks {
		written := block{Type: b.Type, ID: b.ID, Name: b.Name, Input: b.Input, ToolUseID: b.ToolUseID, IsError: b.IsError}
		if b.Type == "text" {
			written.Text = &b.Text
			hasText = true
		} else {
			written.Content = b.Text
		}
		blocks = append(blocks, written)
	}
	m := message{Type: turn.Role}
	if turn.Role == "user" {
		m.ShouldQuery = new(false)
		m.Verbatim = !isFirst
		if hasText {
			blocks = append(blocks, block{Type: "text", Text: new("")})
		}
	}
	content, _ := json.Marshal(blocks) // a tool's input is valid JSON
	m.Message = &prompt{Role: turn.Role, Content: content}
	return m
}
