package routing

import "slices"

// Window is the part of a run that a probe of one skill alone would watch. A run that watches several skills goes
// on until each one's window has closed, and each skill is scored on its own window.
type Window struct {
	Calls  []Call
	Ending Ending // empty while nothing has decided it
	// Closed is set once later events can change nothing.
	Closed bool
}

// Window finds a skill's window among the calls of a run in which the model has finished so many turns.
//
// A fire closes it at the end of that message, so that parallel calls are seen. For a negative, so does a question,
// and the start of work closes it at once. A positive is watched on past both, as the skill may yet be called.
func (c *Conditions) Window(watch Watch, calls []Call, finishedTurns int) Window {
	stopsAtWork := !watch.Positive && !c.KeepGoing
	var ending Ending
	for i := range calls {
		call := &calls[i]
		if ending != "" && call.Turn > calls[i-1].Turn {
			return Window{calls[:i], ending, true}
		}
		switch {
		case call.Picks(c.Kind, watch.Skill):
			ending = Fired
		case call.Action == Works && ending == Fired && !c.KeepGoing:
			return Window{calls[:i+1], Fired, true} // a file's content is the dearest thing to wait for
		case call.Action == Works && stopsAtWork:
			return Window{calls[:i+1], StartedWork, true}
		case call.Action == Asks && stopsAtWork && ending == "":
			ending = AskedUser
		}
	}
	closed := ending != "" && calls[len(calls)-1].Turn <= finishedTurns
	return Window{calls, ending, closed}
}

// Run is a trial as one skill sees it, cut to that skill's Window.
type Run struct {
	Index   int      `json:"run"`
	FiredAt int      `json:"fired_in_turn,omitempty"`
	Ending  Ending   `json:"ending,omitempty"`
	Error   *Failure `json:"error,omitempty"`
	Calls   []Call   `json:"calls,omitempty"`
	Reply   string   `json:"reply,omitempty"`
	// Instead is the skill that fired in this one's place, if the case accepts it.
	Instead string `json:"fired_instead,omitempty"`

	served []Served
	// onlyRead is set if the skill fired by a read of its file, in a CLI that has no tool for calling one.
	onlyRead bool
}

// counts reports whether the skill fired, or one that does in its place.
func (r *Run) counts() bool { return r.FiredAt > 0 || r.Instead != "" }

func (c *Conditions) runOf(t *Trial, watch Watch) Run {
	window := c.Window(watch, t.Calls, t.Turns)
	run := Run{Index: t.Run, Ending: t.Ending, Error: t.Error, Calls: window.Calls, Reply: t.Reply, served: t.Served}
	if window.Ending != Fired && !window.Closed {
		if run.Error == nil && !c.KeepGoing {
			run.Ending = missEnding(run)
		}
		for _, name := range watch.Instead {
			if firedAt(run.Calls, c.Kind, name) > 0 {
				run.Instead = name
				run.Error = nil // the call stands
			}
		}
		return run
	}
	// What the window holds stands, even if an error followed.
	run.Ending = window.Ending
	run.Error = nil
	run.FiredAt = firedAt(run.Calls, c.Kind, watch.Skill)
	isCall := func(call Call) bool { return call.Picks(c.Kind, watch.Skill) && call.SkillFile == "" }
	run.onlyRead = run.FiredAt > 0 && !slices.ContainsFunc(run.Calls, isCall)
	lastTurn := run.Calls[len(run.Calls)-1].Turn
	if run.FiredAt > 0 || t.Turns > lastTurn {
		run.Reply = ""
	}
	if later := slices.IndexFunc(run.served, func(s Served) bool { return s.Turn > lastTurn }); later >= 0 {
		run.served = run.served[:later]
	}
	return run
}

// missEnding names a miss by what the model first did instead. What follows a refusal says little of real use.
func missEnding(run Run) Ending {
	for _, call := range run.Calls {
		switch call.Action {
		case Works:
			return StartedWork
		case Asks:
			return AskedUser
		}
	}
	return run.Ending
}

// stoppedTooSoon reports whether a positive's miss comes from a run that watched the skill only as far as a negative.
func stoppedTooSoon(t *Trial, watch Watch, run Run) bool {
	stopped := t.Ending == StartedWork || t.Ending == AskedUser
	return stopped && watch.Positive && !run.counts() && !slices.Contains(t.Positives, watch.Skill)
}

// outdated reports whether the model was given a skill's body that has since changed.
func (c *Conditions) outdated(run Run) bool {
	for i := range run.Calls {
		call := &run.Calls[i]
		if call.LoadedBody == "" || call.Turn == run.FiredAt {
			continue
		}
		if now := c.Listing[call.Name].Body; now != "" && now != call.LoadedBody {
			return true
		}
	}
	return false
}
