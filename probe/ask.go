package probe

import (
	"context"
	"encoding/json"

	"trigger-probe/routing"
)

// Asker is a Driver that can also put a question to the model. Not every driver is one.
type Asker interface {
	// Ask makes one call, in which the model sees only the question and has no tool. No hook or MCP server starts,
	// nothing in the text is expanded, and no session is saved. It may be called from several goroutines at once,
	// and ends with its context.
	//
	// A call that gives no object fails with a *routing.Failure. The Answer then still says what was billed.
	Ask(context.Context, *Workspace, Question) (Answer, error)
}

// Question asks the model for one JSON object.
type Question struct {
	System string // the whole system prompt
	Text   string // which may be a stranger's
	// Schema is the JSON Schema of the answer. Its root must be an object with a required property.
	Schema json.RawMessage
	Model  string // empty for the CLI's default
}

// Answer is what came of a Question.
type Answer struct {
	// Object fits the schema, as far as the CLI checks that. A driver may cut any string in it at 32 KiB.
	Object json.RawMessage
	Model  string // the one that served the call
	Billed
}

// The ways in which only a question can fail. Neither is fatal.
const (
	ErrProse         routing.ErrorKind = "prose"          // the model answered in words
	ErrInvalidObject routing.ErrorKind = "invalid_object" // its object did not fit the schema
)
