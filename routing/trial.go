package routing

import (
	"slices"
	"time"
)

// Unit is one case under one variant. Its runs are repeats of each other.
type Unit struct {
	Variant string `json:"variant,omitempty"`
	Case    CaseID `json:"case"`
}

// Job is one run to make.
type Job struct {
	Unit
	Query string `json:"query"`
	Run   int    `json:"run"` // which repeat of the unit, from 0
	// Watched are the skills to look out for. The run goes on until each is decided.
	Watched []string `json:"watched"`
	// Positives are those among them that should fire.
	Positives []string `json:"positives,omitempty"`
}

// Watches gives each watched skill with its label.
func (j *Job) Watches(yield func(Watch) bool) {
	for _, name := range j.Watched {
		if !yield(Watch{Skill: name, Positive: slices.Contains(j.Positives, name)}) {
			return
		}
	}
}

// Trial is the record of one run. It has an Ending or an Error, never both.
type Trial struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started,omitzero"`
	Job
	Calls   []Call   `json:"calls,omitempty"`
	Turns   int      `json:"turns,omitempty"` // messages that the model finished
	Reply   string   `json:"reply,omitempty"` // the start of the model's last text
	Ending  Ending   `json:"ending,omitempty"`
	Error   *Failure `json:"error,omitempty"`
	Served  []Served `json:"served,omitempty"`
	Tokens  Tokens   `json:"tokens"`
	Cost    Cost     `json:"cost_usd"`
	Seconds float64  `json:"seconds"`
	// CostGuessed is set if the CLI does not know the model's prices.
	CostGuessed bool `json:"cost_guessed,omitempty"`
	// ExtraUsage is set if the run was charged on top of a subscription whose allowance is spent.
	ExtraUsage bool `json:"extra_usage,omitempty"`

	isNew bool // made by this invocation, so not to be tried again
}

// Action is what a tool call does, whatever the CLI calls the tool. Most tools have none.
type Action string

// The actions.
const (
	PicksSkill Action = "skill"
	PicksAgent Action = "agent"
	Looks      Action = "look" // reads or searches files
	Works      Action = "work" // writes a file, or sets other work going
	Asks       Action = "question"
)

// Action is that of a call which picks a target of this kind.
func (k Kind) Action() Action {
	if k == Agents {
		return PicksAgent
	}
	return PicksSkill
}

// Call is one top-level tool call.
type Call struct {
	Turn   int    `json:"turn"`
	Tool   string `json:"tool"` // the CLI's name for it, only to be shown
	Action Action `json:"action,omitempty"`
	// Name is the skill or subagent called, with an alias resolved.
	Name string `json:"name,omitempty"`
	// Input is the start of any other tool's path, pattern or command.
	Input string `json:"input,omitempty"`
	// SkillFile is the skill whose file the call is after. With PicksSkill, the skill was picked only by that read.
	SkillFile    string `json:"skill_file,omitempty"`
	Refused      bool   `json:"refused,omitempty"`
	FoundNothing bool   `json:"found_nothing,omitempty"`
	// LoadedBody is the digest of the body that the model was given, if the skill loaded.
	LoadedBody string `json:"loaded_body,omitempty"`
}

// Picks reports whether the call picks a target.
func (c *Call) Picks(kind Kind, name string) bool { return c.Name == name && c.Action == kind.Action() }

// picked names the targets of a kind that were called, once each, in order.
func picked(calls []Call, kind Kind) []string {
	var names []string
	for _, c := range calls {
		if c.Action == kind.Action() && c.Name != "" {
			names = appendNew(names, c.Name)
		}
	}
	return names
}

// FiredAt returns the turn in which the target was first called, or 0.
func (t *Trial) FiredAt(kind Kind, name string) int { return firedAt(t.Calls, kind, name) }

func firedAt(calls []Call, kind Kind, name string) int {
	for i := range calls {
		if calls[i].Picks(kind, name) {
			return calls[i].Turn
		}
	}
	return 0
}

// Ending is how a run that did not fail came to its end.
type Ending string

// The endings.
const (
	Fired       Ending = "fired"        // every watched skill was called
	Answered    Ending = "answered"     // the model finished its reply
	StartedWork Ending = "started_work" // it began the work itself
	AskedUser   Ending = "asked_user"   // it called the tool that asks a question
	TurnLimit   Ending = "turn_limit"
)

// ErrorKind sorts the ways in which a run can fail.
type ErrorKind string

// The kinds of error.
const (
	ErrTimeout     ErrorKind = "timeout"
	ErrExit        ErrorKind = "exit"      // the CLI failed or was killed
	ErrNoResult    ErrorKind = "no_result" // it ended quietly without a result
	ErrAPI         ErrorKind = "api_error" // its result was an error
	ErrInterrupted ErrorKind = "interrupted"
	ErrCredentials ErrorKind = "credentials"
	ErrModel       ErrorKind = "unknown_model"
	ErrAllowance   ErrorKind = "allowance"
	ErrChanged     ErrorKind = "changed" // the CLI no longer shows or confirms what it did at the start
)

// Fatal reports whether every further run would fail in the same way.
func (k ErrorKind) Fatal() bool {
	return k == ErrCredentials || k == ErrModel || k == ErrAllowance || k == ErrChanged
}

// Failure says why a run is no observation.
type Failure struct {
	Kind    ErrorKind `json:"kind"`
	Message string    `json:"message"`
}

func (f *Failure) Error() string { return string(f.Kind) + ": " + f.Message }

// Served is the model that answered from a turn on.
type Served struct {
	Turn  int    `json:"turn"`
	Model string `json:"model"`
}

// Tokens are billed tokens, by price.
type Tokens struct {
	Input      int64 `json:"input"`
	CacheWrite int64 `json:"cache_write"`
	CacheRead  int64 `json:"cache_read"`
	Output     int64 `json:"output"`
}

// Plus adds two counts.
func (t Tokens) Plus(o Tokens) Tokens {
	return Tokens{t.Input + o.Input, t.CacheWrite + o.CacheWrite, t.CacheRead + o.CacheRead, t.Output + o.Output}
}

// Total counts tokens of every price alike.
func (t Tokens) Total() int64 { return t.Input + t.CacheWrite + t.CacheRead + t.Output }
