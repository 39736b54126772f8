package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// How many characters a trial keeps of each kind of text.
const (
	replyLength = 300
	inputLength = 120
	nameLength  = 480
)

// Observer turns one run's events into a trial, and holds the one rule for when a run ends. It does no I/O.
type Observer struct {
	conditions *routing.Conditions
	trial      routing.Trial
	calls      map[string]int // a call's index in the trial, by its ID
	// renamed leads from a driver's name for a skill to the job's, where the two differ.
	renamed map[string]string

	responded bool
	throttled bool
	retrying  string // the cause, until the next response begins

	// onFirstResponse and onFirstThrottle let the pool act while the run goes on.
	onFirstResponse func()
	onFirstThrottle func()
}

// NewObserver watches one job under some conditions.
func NewObserver(conditions *routing.Conditions, job routing.Job) *Observer {
	return &Observer{
		conditions:      conditions,
		trial:           routing.Trial{Job: job},
		calls:           map[string]int{},
		onFirstResponse: func() {},
		onFirstThrottle: func() {},
	}
}

// Watched names the skills that the run looks out for, as the driver's listing does.
func (o *Observer) Watched() []string {
	names := slices.Clone(o.trial.Watched)
	for inDriver, inJob := range o.renamed {
		if i := slices.Index(o.trial.Watched, inJob); i >= 0 {
			names[i] = inDriver
		}
	}
	return names
}

// Decided reports whether there is nothing left to watch for.
func (o *Observer) Decided() bool { return o.trial.Ending != "" || o.trial.Error != nil }

// AllFired reports whether every watched skill has been called. No tool needs to run after that.
func (o *Observer) AllFired() bool {
	return !slices.ContainsFunc(o.trial.Watched, func(name string) bool {
		return o.trial.FiredAt(o.conditions.Kind, name) == 0
	})
}

// Observe takes the next event. Once the run is decided, only Billed counts.
func (o *Observer) Observe(event Event) {
	if billed, ok := event.(Billed); ok {
		o.bill(billed)
	}
	if o.Decided() {
		return
	}
	switch e := event.(type) {
	case TurnBegan:
		o.beginTurn(e.Model)
	case Said:
		o.trial.Reply = excerpt(e.Text, replyLength)
	case Called:
		o.addCall(e)
		o.trial.Ending = o.endingAfter(o.trial.Turns)
	case Allowed:
		o.allow(e)
	case FoundNothing:
		o.callOf(e.ID).FoundNothing = true
	case TurnEnded:
		o.endTurn(e)
	case TurnAbandoned:
		o.trial.Ending = o.endingAfter(o.trial.Turns + 1)
	case Finished:
		o.finish(e)
	case Failed:
		o.trial.Error = e.Failure
	case Retrying:
		o.retry(e)
	}
}

func (o *Observer) bill(e Billed) {
	o.trial.Tokens = e.Tokens
	o.trial.Cost.USD = e.CostUSD
	o.trial.CostGuessed = e.CostGuessed
	o.trial.ExtraUsage = e.ExtraUsage
}

func (o *Observer) beginTurn(model string) {
	o.retrying = ""
	served := o.trial.Served
	if model != "" && (len(served) == 0 || served[len(served)-1].Model != model) {
		next := routing.Served{Turn: o.trial.Turns + 1, Model: excerpt(model, nameLength)}
		o.trial.Served = append(o.trial.Served, next)
	}
	if !o.responded {
		o.responded = true
		o.onFirstResponse()
	}
}

func (o *Observer) addCall(e Called) {
	call := e.Call
	call.Turn = o.trial.Turns + 1
	call.Refused = true
	call.Tool = excerpt(call.Tool, nameLength)
	call.Name = excerpt(cmp.Or(o.renamed[call.Name], call.Name), nameLength)
	call.SkillFile = cmp.Or(o.renamed[call.SkillFile], call.SkillFile)
	call.Input = excerpt(call.Input, inputLength)
	if _, seen := o.calls[e.ID]; !seen {
		o.calls[e.ID] = len(o.trial.Calls)
		o.trial.Calls = append(o.trial.Calls, call)
	} else if known := o.callOf(e.ID); known.Input == "" {
		known.Input = call.Input
	}
}

// callOf returns a call to throw away if the ID is unknown.
func (o *Observer) callOf(id string) *routing.Call {
	if i, seen := o.calls[id]; seen {
		return &o.trial.Calls[i]
	}
	return &routing.Call{}
}

func (o *Observer) allow(e Allowed) {
	call := o.callOf(e.ID)
	call.Refused = false
	call.LoadedBody = e.LoadedBody
}

func (o *Observer) endTurn(e TurnEnded) {
	o.trial.Turns++
	o.trial.Ending = o.endingAfter(o.trial.Turns)
	atLimit := o.trial.Turns >= o.conditions.MaxTurns
	switch {
	case o.Decided():
	case e.Answered && (atLimit || !e.MayGoOn):
		o.trial.Ending = routing.Answered
	case atLimit:
		o.trial.Ending = routing.TurnLimit
	}
}

// endingAfter is empty until the window of every watched skill has closed.
func (o *Observer) endingAfter(finishedTurns int) routing.Ending {
	ending := routing.Fired
	for watch := range o.trial.Watches {
		window := o.conditions.Window(watch, o.trial.Calls, finishedTurns)
		if !window.Closed {
			return ""
		}
		if window.Ending != routing.Fired && ending != routing.StartedWork {
			ending = window.Ending
		}
	}
	return ending
}

func (o *Observer) finish(e Finished) {
	o.trial.Ending = routing.Answered
	if e.AtTurnLimit {
		o.trial.Ending = routing.TurnLimit
	}
}

func (o *Observer) retry(e Retrying) {
	o.retrying = excerpt(e.Cause, inputLength)
	if e.Throttled && !o.throttled {
		o.throttled = true
		o.onFirstThrottle()
	}
}

// phase says what the run was waiting for.
func (o *Observer) phase() string {
	switch {
	case o.retrying != "":
		return "while the CLI was retrying after an API error (" + o.retrying + ")"
	case !o.responded:
		return "before the model's first response"
	}
	return fmt.Sprintf("in turn %d", o.trial.Turns+1)
}

// Trial returns the record of the run. Calls once seen stand, whatever went wrong after them.
func (o *Observer) Trial() *routing.Trial {
	trial := o.trial
	if o.AllFired() {
		trial.Ending = routing.Fired
		trial.Error = nil
	} else if !o.Decided() {
		trial.Error = &routing.Failure{Kind: routing.ErrNoResult, Message: "the CLI ended without a result"}
	}
	return &trial
}

// excerpt copies the start of s, so that a trial does not hold on to a whole event.
func excerpt(s string, n int) string {
	return strings.Clone(text.Clip(strings.ToValidUTF8(strings.TrimSpace(s), ""), n))
}
