package fake

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// AnswerTool is the tool whose input is the model's answer to a question.
const AnswerTool = "StructuredOutput"

// answerTries is how often the CLI lets a model try to fit the schema.
const answerTries = 5

// Answer scripts a question that asks for a JSON object. The first entry that applies is used.
type Answer struct {
	// IfAsked is text that the question or its system prompt must contain. Empty text fits every question.
	IfAsked string          `json:"if_asked,omitempty"`
	Object  json.RawMessage `json:"object,omitempty"`
	Delay   Duration        `json:"delay,omitempty"`
	Fault   Fault           `json:"fault,omitempty"`
}

// The faults that only an answer can have.
const (
	Prose         Fault = "prose"          // the model answers in words, even when reminded
	InvalidObject Fault = "invalid_object" // its object never fits the schema
)

const proseAnswer = "Here is what I think, in my own words."

func (a Answer) check() error {
	_, isRefusal := Refusals[a.Fault]
	others := []Fault{"", Prose, InvalidObject, Hang, Crash, Quit, ExtraUsage}
	if !isRefusal && !slices.Contains(others, a.Fault) {
		return fmt.Errorf("the answer to %q has the unknown fault %q", a.IfAsked, a.Fault)
	}
	if a.Fault == "" && !strings.HasPrefix(string(a.Object), "{") {
		return fmt.Errorf("the answer to %q needs an object or a fault", a.IfAsked)
	}
	return nil
}

// AnswerTo finds the entry for a question. A question that has none is answered in prose.
func (s *Scenario) AnswerTo(asked string) Answer {
	for _, answer := range s.Answers {
		if strings.Contains(asked, answer.IfAsked) {
			return answer
		}
	}
	return Answer{Fault: Prose}
}

// Script gives the model's turns.
func (a Answer) Script() Script {
	turn := Turn{Delay: a.Delay, Call: Call{Tool: AnswerTool, Input: a.Object}}
	_, isRefusal := Refusals[a.Fault]
	switch {
	case a.Fault == Prose:
		return Script{{Say: proseAnswer, Delay: a.Delay}, {Say: proseAnswer}}
	case a.Fault == InvalidObject:
		turn.Input = json.RawMessage("{}")
		return slices.Repeat(Script{turn}, answerTries)
	case isRefusal || a.Fault == Hang || a.Fault == Crash || a.Fault == Quit:
		return Script{{Fault: a.Fault}, turn}
	}
	turn.Fault = a.Fault
	return Script{turn}
}

// answer acts out a question as the real CLI would relay it. It does not check an object against the schema.
func (c *cli) answer(ctx context.Context, text string) {
	scenario, err := Load(scenarioFile(c.home, ""))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	answer := scenario.AnswerTo(c.systemPrompt + "\n" + text)
	c.maxTurns = 1
	if answer.Fault == InvalidObject {
		c.maxTurns = answerTries
	}
	p := &player{cli: c, scenario: scenario}
	result := p.converse(ctx, answer.Script())
	switch {
	case result["terminal_reason"] == "completed":
		result["result"] = proseAnswer
	case result["terminal_reason"] != "max_turns": // it failed, or was interrupted
	case answer.Fault == InvalidObject:
		result["subtype"] = "error_max_structured_output_retries"
		result["errors"] = []string{"Output does not match required schema"}
	default:
		result = object{"subtype": "success", "terminal_reason": "completed", "structured_output": answer.Object}
	}
	result["type"] = "result"
	result["total_cost_usd"] = p.usage.Units() * usdPerInputUnit
	c.emit(result)
}
