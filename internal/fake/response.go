package fake

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	seeded "math/rand/v2"
	"strings"
	"time"
)

// Message is a response of the Messages API.
type Message struct {
	ID         string  `json:"id"`
	Type       string  `json:"type"`
	Role       string  `json:"role"`
	Model      string  `json:"model"`
	Content    []Block `json:"content"`
	StopReason string  `json:"stop_reason,omitempty"`
	Usage      Usage   `json:"usage"`
}

// Block is text or a tool call.
type Block struct {
	Type  string          `json:"type"`
	Text  *string         `json:"text,omitempty"`
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	tokens int
}

// Usage is billed tokens.
type Usage struct {
	Input      int `json:"input_tokens,omitempty"`
	CacheWrite int `json:"cache_creation_input_tokens,omitempty"`
	CacheRead  int `json:"cache_read_input_tokens,omitempty"`
	Output     int `json:"output_tokens"`
}

// Units prices the usage in input tokens.
func (u Usage) Units() float64 {
	return float64(u.Input) + 1.25*float64(u.CacheWrite) + 0.1*float64(u.CacheRead) + 5*float64(u.Output)
}

// Add adds another request's usage.
func (u *Usage) Add(o Usage) {
	*u = Usage{u.Input + o.Input, u.CacheWrite + o.CacheWrite, u.CacheRead + o.CacheRead, u.Output + o.Output}
}

// Event is one event of a streamed response.
type Event struct {
	Type    string   `json:"type"`
	Index   int      `json:"index"`
	Message *Message `json:"message,omitempty"`
	Block   *Block   `json:"content_block,omitempty"`
	Delta   *delta   `json:"delta,omitempty"`
	Usage   *Usage   `json:"usage,omitempty"`
}

type delta struct {
	Type        string `json:"type,omitempty"`
	Text        string `json:"text,omitempty"`
	PartialJSON string `json:"partial_json,omitempty"`
	StopReason  string `json:"stop_reason,omitempty"`
}

// BytesPerToken is the simulated tokenizer.
const BytesPerToken = 4

var defaultInputs = map[string]string{
	"Bash":     `{"command":"ls"}`,
	"Read":     `{"file_path":"README.md"}`,
	"Glob":     `{"pattern":"*.md"}`,
	"Grep":     `{"pattern":"TODO"}`,
	"Write":    `{"file_path":"notes.md","content":"Notes"}`,
	"Edit":     `{"file_path":"README.md","old_string":"a","new_string":"b"}`,
	"Workflow": `{"script":"export const meta = {name: 'work', description: 'Work'}; await agent('Do it.')"}`,
	"AskUserQuestion": `{"questions":[{"question":"Which one?","header":"Choice","multiSelect":false,` +
		`"options":[{"label":"This","description":"This one"},{"label":"That","description":"That one"}]}]}`,
}

// Message is the whole response of a turn, with the given usage of input.
func (s *Scenario) Message(turn Turn, usage Usage) Message {
	m := Message{
		ID: "msg_" + rand.Text(), Type: "message", Role: "assistant", Model: cmp.Or(s.Model, "simulated-model"),
		Content: []Block{}, StopReason: "end_turn", Usage: usage,
	}
	if turn.Model != nil {
		m.Model = *turn.Model
	}
	if text := turn.Say + filler(turn.Prose); text != "" {
		m.Content = append(m.Content, Block{Type: "text", Text: &text, tokens: max(1, len(text)/BytesPerToken)})
	}
	for _, c := range append([]Call{turn.Call}, turn.Calls...) {
		input := cmp.Or(string(c.Input), defaultInputs[c.Tool], "{}")
		switch {
		case c.Skill != "":
			c.Tool, input = "Skill", fmt.Sprintf(`{"skill":%q}`, c.Skill)
		case c.Agent != "":
			c.Tool, input = "Agent", fmt.Sprintf(`{"subagent_type":%q,"description":"Delegate","prompt":"Do the task."}`,
				c.Agent)
		case c.Tool == "":
			continue
		}
		m.StopReason = "tool_use"
		m.Content = append(m.Content, Block{
			Type: "tool_use", ID: "toolu_" + rand.Text(), Name: c.Tool, Input: []byte(input), tokens: cmp.Or(c.Tokens, 80),
		})
	}
	for _, b := range m.Content {
		m.Usage.Output += b.tokens
	}
	return m
}

// Sleep waits, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// Think waits for as long as the model takes to begin a turn.
func (s *Scenario) Think(ctx context.Context, turn Turn) bool {
	return Sleep(ctx, time.Duration(s.FirstResponse+turn.Delay))
}

// Stream emits a message at the scenario's speed, and returns the tokens that
// it got out. It leaves the message unfinished if ctx ends or the fault says so.
func (s *Scenario) Stream(ctx context.Context, m Message, fault Fault, emit func(Event)) (tokens int) {
	start := m
	start.Content, start.StopReason, start.Usage.Output = []Block{}, "", 1
	emit(Event{Type: "message_start", Message: &start})
	began := time.Now()
	for i, b := range m.Content {
		empty, payload := Block{Type: b.Type, ID: b.ID, Name: b.Name, Input: []byte("{}")}, []rune(string(b.Input))
		if b.Text != nil {
			empty.Text, empty.Input, payload = new(""), nil, []rune(*b.Text)
		}
		emit(Event{Type: "content_block_start", Index: i, Block: &empty})
		pieces, before := min(max(2, b.tokens/20), 100), tokens
		for p := range pieces {
			upTo := before + b.tokens*(p+1)/pieces
			if s.TokensPerSecond > 0 &&
				!Sleep(ctx, time.Until(began.Add(time.Duration(float64(upTo)/s.TokensPerSecond*float64(time.Second))))) {
				return tokens
			}
			tokens = upTo
			piece := string(payload[len(payload)*p/pieces : len(payload)*(p+1)/pieces])
			d := &delta{Type: "input_json_delta", PartialJSON: piece}
			if b.Text != nil {
				d = &delta{Type: "text_delta", Text: piece}
			}
			if piece != "" {
				emit(Event{Type: "content_block_delta", Index: i, Delta: d})
			}
			if fault == CutMid {
				return tokens
			}
		}
		emit(Event{Type: "content_block_stop", Index: i})
	}
	if fault == "" || fault == Noise || fault == ExtraUsage {
		emit(Event{Type: "message_delta", Delta: &delta{StopReason: m.StopReason}, Usage: &Usage{Output: tokens}})
		emit(Event{Type: "message_stop"})
	}
	return tokens
}

// filler is prose of so many tokens. It does not repeat itself, which Gemini CLI would take for a loop.
func filler(tokens int) string {
	words := strings.Fields("and but for the not you can has its our new old one two may say")
	random := seeded.New(seeded.NewPCG(1, 1))
	var text strings.Builder
	for range tokens {
		text.WriteString(" " + words[random.IntN(len(words))])
	}
	return text.String()
}
