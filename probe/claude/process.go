package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/hookrelay"
	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// exitGrace is how long the CLI may take to exit once its stdin closes. It
// needs under two seconds, and signalling it sooner can leave stale locks.
const exitGrace = 5 * time.Second

// process is one CLI, spoken to in JSON lines. One goroutine uses it at a time.
type process struct {
	tree     *probe.Process
	lines    chan gjson.Result // closed once the process has exited
	outbox   chan message      // so that a process that stops reading blocks nobody
	stderr   driverkit.Tail
	requests int
	// passedOver are the lines that came while ask waited for an answer.
	passedOver []gjson.Result

	relay     *hookrelay.Relay
	sessionID atomic.Pointer[string] // known once a hook has started
}

func startProcess(w *probe.Workspace, how launch) (*process, error) {
	p := &process{lines: make(chan gjson.Result, 64), outbox: make(chan message, 1024), relay: how.relay}
	p.sessionID.Store(new(""))
	stdout := &lineSplitter{emit: p.receive}
	cmd := how.cmd()
	cmd.Stdout = stdout
	cmd.Stderr = &p.stderr
	stdin, err := cmd.StdinPipe()
	if err == nil {
		p.tree, err = w.Start(cmd)
	}
	if err != nil {
		return nil, &routing.Failure{Kind: routing.ErrExit, Message: "the CLI did not start: " + err.Error()}
	}
	go func() {
		defer stdin.Close()
		encoder := json.NewEncoder(stdin)
		for m := range p.outbox {
			_ = encoder.Encode(m) // a process that is gone shows as the end of its lines
		}
	}()
	go func() {
		_ = p.tree.Wait()
		stdout.flush()
		close(p.lines)
	}()
	return p, nil
}

// receive tells the relay of hooks at once, since the CLI may be waiting on it.
func (p *process) receive(text string) {
	if !gjson.Valid(text) {
		return
	}
	line := gjson.Parse(text)
	if p.relay == nil {
		p.lines <- line
		return
	}
	switch line.Get("subtype").Str {
	case "hook_started":
		session := line.Get("session_id").Str
		p.sessionID.Store(&session)
		p.relay.Started(session, line.Get("hook_event").Str)
	case "hook_response":
		p.relay.Finished(line.Get("session_id").Str, line.Get("hook_event").Str)
	case "hook_progress":
	default:
		p.lines <- line
	}
}

func (p *process) send(m message) {
	select {
	case p.outbox <- m:
	default: // it has long stopped reading, and the run will time out
	}
}

func (p *process) request(r request) (id string) {
	p.requests++
	id = strconv.Itoa(p.requests)
	p.send(message{Type: "control_request", RequestID: id, Request: &r})
	return id
}

// errSilence says that no line came for as long as was allowed.
var errSilence = errors.New("the CLI is silent")

// next returns the next line. Its error is errSilence, the error of ctx, or the failure of a CLI that has exited.
func (p *process) next(ctx context.Context, silence <-chan time.Time) (gjson.Result, error) {
	if len(p.passedOver) > 0 {
		line := p.passedOver[0]
		p.passedOver = p.passedOver[1:]
		return line, nil
	}
	select {
	case <-ctx.Done():
		p.tree.Remember()
		return gjson.Result{}, ctx.Err()
	case <-silence:
		return gjson.Result{}, errSilence
	case line, open := <-p.lines:
		if !open {
			return gjson.Result{}, p.exitFailure()
		}
		return line, nil
	}
}

// await waits for a line while the model is not being asked. It refuses whatever the CLI asks for meanwhile.
func (p *process) await(ctx context.Context, isIt func(gjson.Result) bool) (gjson.Result, error) {
	var others []gjson.Result
	defer func() { p.passedOver = append(others, p.passedOver...) }()
	for {
		line, err := p.next(ctx, nil)
		switch {
		case err != nil && ctx.Err() != nil:
			return line, probe.CutShort(ctx, "while the CLI was starting")
		case err != nil || isIt(line):
			return line, err
		case isRequest(line):
			p.send(reply(line, false))
		default:
			others = append(others, line)
		}
	}
}

// ask makes a request, and waits for its answer.
func (p *process) ask(ctx context.Context, r request) (gjson.Result, error) {
	id := p.request(r)
	line, err := p.await(ctx, func(line gjson.Result) bool { return line.Get("response.request_id").Str == id })
	if err != nil {
		return line, err
	}
	if line.Get("response.subtype").Str != "success" {
		message := fmt.Sprintf("the CLI refused the request %s (%s); update Claude Code",
			r.Subtype, line.Get("response.error").Str)
		return line, &routing.Failure{Kind: routing.ErrChanged, Message: message}
	}
	return line.Get("response.response"), nil
}

// installGate returns the CLI's answer to initialize, once that confirms the callbacks.
func (p *process) installGate(ctx context.Context, callbacks ...string) (gjson.Result, error) {
	hello, err := p.ask(ctx, initialize(callbacks...))
	if err != nil {
		return hello, err
	}
	if !hello.Get("hooks_applied").Bool() || !hello.Get("hook_on_failure_supported").Bool() {
		message := fmt.Sprintf("Claude Code %s cannot guarantee that refused tools do not run; "+
			"update Claude Code to 2.1.317 or later", hello.Get("claude_code_version").Str)
		return hello, &routing.Failure{Kind: routing.ErrChanged, Message: message}
	}
	return hello, nil
}

// awaitHooks waits, for as long as ctx allows, until no hook of this process is running.
func (p *process) awaitHooks(ctx context.Context) {
	if p.relay != nil {
		p.relay.Settle(ctx, *p.sessionID.Load())
	}
}

// interrupt stops the model and takes the run's cost. Merely closing stdin would leave it calling the API.
func (p *process) interrupt(events *translator) {
	if events.finished {
		return
	}
	p.request(request{Subtype: "interrupt"})
	deadline := time.After(resultGrace)
	for !events.finished {
		line, err := p.next(context.Background(), deadline)
		if err != nil {
			return
		}
		events.read(line)
	}
}

// exitFailure describes a process whose lines ended without a result.
func (p *process) exitFailure() *routing.Failure {
	failure := driverkit.ExitFailure(p.tree, &p.stderr)
	if strings.Contains(failure.Message, "unknown option") {
		failure.Message += "; update Claude Code"
	}
	return failure
}

// close ends the process and all that it started, and signals it only after the grace period.
func (p *process) close(grace time.Duration) {
	go func() {
		for range p.lines { // unread output would keep the process from exiting
		}
	}()
	p.tree.Stop(func() { close(p.outbox) }, grace)
	if p.relay != nil {
		p.relay.Forget(*p.sessionID.Load())
	}
}
