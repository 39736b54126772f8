package probe

import "trigger-probe/routing"

// Event is something that happened in a run, in terms that fit every CLI. It is one of the types in this file.
type Event interface{ event() }

// TurnBegan says that the model has begun a message.
type TurnBegan struct {
	Model string // the one that serves it, if the CLI says
}

// Said is text of the model's.
type Said struct{ Text string }

// Called is a top-level tool call. The observer gives it its turn, and counts it as refused until it is Allowed.
// A second event with the same ID only adds the input, so a call can be announced as soon as it begins.
type Called struct {
	ID   string
	Call routing.Call
}

// Allowed says that the gate let a call run.
type Allowed struct {
	ID         string
	LoadedBody string // see routing.Call
}

// FoundNothing says that a call looked for files in vain.
type FoundNothing struct{ ID string }

// TurnEnded says that the model's message is whole.
type TurnEnded struct {
	// Answered is set if the model has nothing more to do.
	Answered bool
	// MayGoOn is set if a hook could still send the model back.
	MayGoOn bool
}

// TurnAbandoned says that a message broke off and is no turn. The calls seen in it stand.
type TurnAbandoned struct{}

// Finished says that the CLI has ended the run by itself, with no error.
type Finished struct{ AtTurnLimit bool }

// Failed says that the run can give no observation.
type Failed struct{ Failure *routing.Failure }

// Retrying says that the CLI is trying a request again.
type Retrying struct {
	Cause     string
	Throttled bool
}

// Billed is what the whole run cost.
type Billed struct {
	Tokens      routing.Tokens
	CostUSD     float64
	CostGuessed bool
	ExtraUsage  bool
}

func (TurnBegan) event()     {}
func (Said) event()          {}
func (Called) event()        {}
func (Allowed) event()       {}
func (FoundNothing) event()  {}
func (TurnEnded) event()     {}
func (TurnAbandoned) event() {}
func (Finished) event()      {}
func (Failed) event()        {}
func (Retrying) event()      {}
func (Billed) event()        {}
