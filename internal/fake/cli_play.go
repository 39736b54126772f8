package fake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	retryDelay      = 50 * time.Millisecond
	maxRetries      = 10
	systemTokens    = 12_000
	usdPerInputUnit = 3e-6
)

// player acts out one run as the real CLI would relay it.
type player struct {
	*cli
	scenario *Scenario
	cached   bool // whether an earlier request has written this prompt to the cache
	usage    Usage
}

func (c *cli) play(ctx context.Context, query string) {
	file := scenarioFile(c.home, query)
	scenario, err := Load(file)
	if errors.Is(err, fs.ErrNotExist) {
		scenario, err = Load(scenarioFile(c.home, ""))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	entry := scenario.Match(query, c.loaded.text()+c.history.String())
	run := claimRun(file, entry)
	p := &player{cli: c, scenario: scenario, cached: run > 0}
	c.emit(object{"type": "system", "subtype": "init", "model": c.model})
	result := p.converse(ctx, scenario.Script(entry, run))
	result["type"], result["total_cost_usd"] = "result", p.usage.Units()*usdPerInputUnit
	c.emit(result)
}

// claimRun numbers the runs of an entry across processes.
func claimRun(file string, entry int) (n int) {
	for entry >= 0 && errors.Is(os.Mkdir(fmt.Sprint(file, "-", entry, "-", n), 0o700), fs.ErrExist) {
		n++
	}
	return n
}

// converse returns the run's result event.
func (p *player) converse(ctx context.Context, script Script) object {
	retries, streamed := 0, true
	for turns := 0; turns < p.maxTurns; {
		turn := script.Next()
		if refusal, refused := Refusals[turn.Fault]; refused && ctx.Err() == nil {
			retries++
			if !refusal.Retried || retries > maxRetries {
				return p.fail(turn.Fault, refusal)
			}
			p.emit(object{
				"type": "system", "subtype": "api_retry", "attempt": retries, "error_status": refusal.Status, "error": refusal.Kind,
			})
			Sleep(ctx, retryDelay)
			continue
		}
		if !p.scenario.Think(ctx, turn) {
			return aborted("aborted_streaming")
		}
		m := p.respond(ctx, turn, streamed)
		if ctx.Err() != nil {
			return aborted("aborted_streaming")
		}
		retries, streamed = 0, turn.Fault != Cut || len(m.Content) > 0
		if turn.Fault == CutMid {
			continue
		}
		if m.StopReason == "end_turn" && turn.Fault != Cut {
			return object{"subtype": "success", "is_error": false, "terminal_reason": "completed"}
		}
		for _, b := range m.Content {
			if b.Type == "tool_use" && !p.useTool(ctx, b) {
				return aborted("aborted_tools")
			}
		}
		if m.StopReason == "tool_use" {
			turns++
		}
	}
	return object{"subtype": "error_max_turns", "is_error": true, "terminal_reason": "max_turns"}
}

func aborted(reason string) object {
	return object{"subtype": "error_during_execution", "is_error": true, "terminal_reason": reason}
}

func (p *player) fail(fault Fault, r Refusal) object {
	if fault == "allowance" {
		p.emit(object{
			"type": "rate_limit_event", "rate_limit_info": object{"status": "rejected", "rateLimitType": "five_hour"},
		})
	}
	said := fmt.Sprintf("API Error: %d %s", r.Status, r.Message)
	p.synthetic(r.Kind, said)
	return object{
		"subtype": "success", "is_error": true, "terminal_reason": "api_error", "api_error_status": r.Status, "result": said,
	}
}

func (p *player) synthetic(kind, said string) {
	p.emit(object{
		"type": "assistant", "error": kind,
		"message": Message{ID: "synthetic", Model: "<synthetic>", Content: []Block{{Type: "text", Text: &said}}},
	})
}

// respond relays one response, and suffers its fault.
func (p *player) respond(ctx context.Context, turn Turn, streamed bool) Message {
	_, listing := p.loaded.listed()
	usage := Usage{CacheRead: systemTokens, CacheWrite: listing}
	if p.cached {
		usage = Usage{CacheRead: systemTokens + listing}
	}
	m := p.scenario.Message(turn, usage)
	relay := func(i int, stop string) {
		part := m
		part.Content, part.StopReason = m.Content[i:i+1], stop
		p.emit(object{"type": "assistant", "message": part, "parent_tool_use_id": nil})
	}
	if turn.Fault == Noise {
		p.makeNoise()
	}
	switch {
	case turn.Fault == Hang && len(m.Content) == 0:
	case streamed:
		m.Usage.Output = p.scenario.Stream(ctx, m, turn.Fault, func(e Event) {
			if e.Type == "content_block_stop" {
				relay(e.Index, "")
			}
			p.emit(object{"type": "stream_event", "event": e, "parent_tool_use_id": nil})
		})
	default:
		for i := range m.Content {
			relay(i, m.StopReason)
		}
	}
	p.cached = true
	p.usage.Add(m.Usage)

	switch turn.Fault {
	case ExtraUsage:
		info := object{"status": "rejected", "isUsingOverage": true}
		p.emit(object{"type": "rate_limit_event", "rate_limit_info": info})
	case Hang:
		<-ctx.Done()
	case Crash:
		os.Exit(137)
	case Quit:
		os.Exit(0)
	case Cut, CutMid:
		p.emit(object{
			"type": "stream_event", "event": Event{Type: "message_stop"}, "abandoned_blocks": object{"api_message_id": m.ID},
		})
		if turn.Fault == Cut && m.StopReason == "tool_use" {
			p.synthetic("server_error", "API Error: the response was cut off")
		}
	}
	return m
}

func (p *player) makeNoise() {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprint(os.Stderr, strings.Repeat("warning: something is noisy\n", 200_000))
	fmt.Print("not JSON\n", `{"type":"assistant","message":{"id":"torn","content":[{"type":"tool_use","na`, "\n\n",
		`{"type":"from_the_future"}`, "\n")
}

// useTool asks the host about a call, and reports false if interrupted meanwhile.
func (p *player) useTool(ctx context.Context, b Block) bool {
	input, outcome := gjson.ParseBytes(b.Input), "Unknown skill"
	if b.Name != "Skill" || p.loaded.find(strings.TrimPrefix(input.Get("skill").Str, "/")) != nil {
		p.emit(object{"type": "control_request", "request_id": b.ID, "request": object{
			"subtype": "hook_callback", "input": object{"tool_name": b.Name, "tool_input": b.Input, "tool_use_id": b.ID},
		}})
		select {
		case <-ctx.Done():
			return false
		case answer := <-p.answers:
			outcome = "Refused"
			if answer.Get("hookSpecificOutput.permissionDecision").Str == "allow" {
				outcome = look(b.Name, input)
			}
		}
	}
	p.emit(object{
		"type": "user", "message": object{
			"content": []object{{"type": "tool_result", "tool_use_id": b.ID, "content": outcome}},
		},
	})
	return true
}

// look stands in for the read tools. A search finds something in any folder that has files.
func look(tool string, input gjson.Result) string {
	switch tool {
	case "Read":
		if _, err := os.Stat(input.Get("file_path").Str); err != nil {
			return "File does not exist."
		}
	case "Glob", "Grep":
		entries, _ := os.ReadDir(".")
		if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != ".claude" }) {
			return "No files found"
		}
	}
	return "Done"
}
