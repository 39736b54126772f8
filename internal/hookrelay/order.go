package hookrelay

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// longestOrderWait bounds the wait for the other hooks of an event.
	longestOrderWait = 10 * time.Second
	// longestReceiptWait bounds the wait for the CLI to say that it has a hook's output.
	longestReceiptWait = 2 * time.Second
)

// round counts the hooks of one event in one session. The CLI starts them all at once, and gives the model
// their output in the order in which they end. So the relay lets them end one at a time.
type round struct {
	started  int // by the CLI's own account
	finished int // by the CLI's own account, which leaves out background hooks
	// inBackground counts the background hooks that have had their output.
	inBackground int
	waiting      []*standInCall
	// complete is set once every hook is either waiting or finished.
	complete bool
}

func (r *Relay) round(session, event string) *round {
	if r.sessions[session] == nil {
		r.sessions[session] = map[string]*round{}
	}
	if r.sessions[session][event] == nil {
		r.sessions[session][event] = &round{}
	}
	return r.sessions[session][event]
}

// Started takes the CLI's word that it has started a hook.
func (r *Relay) Started(session, event string) {
	r.update(func() {
		round := r.round(session, event)
		round.started++
		r.mostHooks[event] = max(r.mostHooks[event], round.started)
	})
}

// Finished takes the CLI's word that it has a hook's output.
func (r *Relay) Finished(session, event string) {
	r.update(func() { r.round(session, event).finished++ })
}

// Settle waits, for as long as ctx allows, until a session's CLI has the output of every hook that it has started.
func (r *Relay) Settle(ctx context.Context, session string) bool {
	return r.waitFor(ctx, func() bool {
		for event, round := range r.sessions[session] {
			if round.finished+round.inBackground+r.unseen(event) < round.started {
				return false
			}
		}
		return true
	})
}

// Forget drops a session whose CLI has exited.
func (r *Relay) Forget(session string) { r.update(func() { delete(r.sessions, session) }) }

// unseen counts an event's hooks of which neither a stand-in nor the CLI will report the end.
func (r *Relay) unseen(event string) int {
	count := 0
	for _, hook := range r.hooks {
		if hook.Event == event && hook.Background && hook.Direct {
			count++
		}
	}
	return count
}

func (r *Relay) arrive(call *standInCall) {
	input := gjson.ParseBytes(call.Input)
	event := input.Get("hook_event_name").Str
	// Two plugins may have the same command, which means each one's own script.
	call.identity = call.Command + "\x00" + call.variable("CLAUDE_PLUGIN_ROOT")
	r.update(func() {
		call.hook = Hook{Event: event}
		isIt := func(hook Hook) bool { return hook.Event == event && hook.Command == call.Command }
		if i := slices.IndexFunc(r.hooks, isIt); i >= 0 {
			call.hook = r.hooks[i]
		}
		call.round = r.round(input.Get("session_id").Str, event)
		call.round.waiting = append(call.round.waiting, call)
	})
}

func (r *Relay) leave(call *standInCall) {
	r.update(func() {
		round := call.round
		round.waiting = slices.DeleteFunc(round.waiting, func(other *standInCall) bool { return other == call })
		if call.hook.Background {
			round.inBackground++
		}
	})
}

// replyInTurn hands a hook its output once those before it have had theirs, and returns when the CLI has it.
func (r *Relay) replyInTurn(alive context.Context, call *standInCall, out output, reply func(output)) {
	round := call.round
	event := call.hook.Event
	r.waitAtMost(alive, min(longestOrderWait, call.timeout()/2), func() bool {
		// An earlier round tells how many hooks to expect, in case the CLI's word of them lags behind.
		accounted := len(round.waiting) + round.finished + r.unseen(event)
		round.complete = round.complete || round.started > 0 && accounted >= r.mostHooks[event]
		return round.complete
	})
	var finishedBefore int
	r.waitFor(alive, func() bool {
		finishedBefore = round.finished
		return slices.MinFunc(round.waiting, comesFirst) == call
	})
	reply(out)
	received := func() bool { return round.finished > finishedBefore }
	if !call.hook.Background && !r.waitAtMost(context.Background(), longestReceiptWait, received) {
		r.update(func() { call.hook.Background = true }) // as a hook can also say in its output
	}
}

// comesFirst puts a hook with a shorter timeout first, so that waiting for a slow one never uses that timeout up.
func comesFirst(a, b *standInCall) int {
	return cmp.Or(cmp.Compare(a.timeout(), b.timeout()), cmp.Compare(a.identity, b.identity))
}
