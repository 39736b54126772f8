// Package hookrelay runs the user's Claude Code hooks on the CLI's behalf.
//
// The CLI starts a stand-in for each hook that is a shell command, and the stand-in asks the Relay for the hook's
// output. So a hook that shapes the prompt runs once and is replayed in a fixed order, any other is held back unless
// it is wanted, and no hook is cut short when its CLI is interrupted.
package hookrelay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/proc"
)

// The events whose hooks shape the prompt.
const (
	SessionStart     = "SessionStart"
	UserPromptSubmit = "UserPromptSubmit"
)

// ShapesPrompt reports whether the hooks of an event add to what the model is first given.
func ShapesPrompt(event string) bool { return event == SessionStart || event == UserPromptSubmit }

// CanStandIn is false on Windows, where the CLI runs hooks and servers through shells of its own choosing.
const CanStandIn = runtime.GOOS != "windows"

const (
	// defaultTimeout is the CLI's for a hook that sets none.
	defaultTimeout = 10 * time.Minute
	// backgroundWait is how long a prompt waits for the output of a hook that the CLI itself does not wait for.
	backgroundWait = 5 * time.Second
	// longestSocketPath is a little under the limit of macOS.
	longestSocketPath = 100
)

// Hook is what the user's settings say of one hook.
type Hook struct {
	Event      string
	Command    string
	Timeout    time.Duration // 0 for the CLI's default
	Background bool
	// Direct hooks are started by the CLI itself, with no stand-in.
	Direct bool
}

// Relay serves the stand-ins of every session of a batch.
type Relay struct {
	// Program is the stand-in, to be given as PrefixVariable. It is empty unless CanStandIn.
	Program string

	runsAll  bool
	start    func(*exec.Cmd) (*proc.Tree, error)
	listener net.Listener

	mu         sync.Mutex
	changed    chan struct{} // closed and replaced at every change of what follows
	hooks      []Hook
	recordings map[string]*recording
	sessions   map[string]map[string]*round // by session and event
	mostHooks  map[string]int               // the most that one round of each event has had
	running    map[*proc.Tree]bool
}

// recording is the one execution of a hook.
type recording struct {
	output output
	done   bool
}

// Listen starts a relay in a new folder under scratch. With runsAll it also runs the hooks that shape no prompt.
func Listen(scratch string, runsAll bool, start func(*exec.Cmd) (*proc.Tree, error)) (*Relay, error) {
	r := &Relay{
		runsAll:    runsAll,
		start:      start,
		changed:    make(chan struct{}),
		recordings: map[string]*recording{},
		sessions:   map[string]map[string]*round{},
		mostHooks:  map[string]int{},
		running:    map[*proc.Tree]bool{},
	}
	if !CanStandIn {
		return r, nil
	}
	// The CLI takes " -" for the start of the program's flags.
	if len(scratch)+len("/hooks0123456789/socket") > longestSocketPath || strings.Contains(scratch, " -") {
		scratch = "/tmp"
	}
	dir, err := os.MkdirTemp(scratch, "hooks")
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	r.Program = filepath.Join(dir, programName)
	r.listener, err = net.Listen("unix", filepath.Join(dir, socketName))
	if err := errors.Join(err, os.Symlink(self, r.Program)); err != nil {
		return nil, err
	}
	go r.accept()
	return r, nil
}

// Expect tells the relay of the user's hooks.
func (r *Relay) Expect(hooks []Hook) { r.update(func() { r.hooks = hooks }) }

// Close waits, for as long as ctx allows, until no hook is running. It ends those that still are.
func (r *Relay) Close(ctx context.Context) {
	r.waitFor(ctx, func() bool { return len(r.running) == 0 })
	if r.listener == nil {
		return
	}
	_ = r.listener.Close()
	_ = os.RemoveAll(filepath.Dir(r.Program))
	r.mu.Lock()
	defer r.mu.Unlock()
	for tree := range r.running {
		tree.Stop(func() {}, 0)
	}
}

func (r *Relay) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	close(r.changed)
	r.changed = make(chan struct{})
}

// waitFor reports whether the condition came to hold before ctx ended. The condition is called under the lock.
func (r *Relay) waitFor(ctx context.Context, condition func() bool) bool {
	for {
		r.mu.Lock()
		holds := condition()
		changed := r.changed
		r.mu.Unlock()
		if holds {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

func (r *Relay) waitAtMost(ctx context.Context, limit time.Duration, condition func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return r.waitFor(ctx, condition)
}

func (r *Relay) accept() {
	for {
		connection, err := r.listener.Accept()
		if err != nil {
			return
		}
		go r.serve(connection)
	}
}

// standInCall is one stand-in that waits for its hook's output.
type standInCall struct {
	request
	hook  Hook
	round *round
	// identity tells the hooks of one event apart.
	identity string
}

func (r *Relay) serve(connection net.Conn) {
	defer connection.Close()
	call := &standInCall{}
	if json.NewDecoder(connection).Decode(&call.request) != nil {
		return
	}
	alive, exited := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, connection)
		exited()
	}()
	reply := func(out output) {
		_ = json.NewEncoder(connection).Encode(out)
		<-alive.Done()
	}
	r.arrive(call)
	defer r.leave(call)
	switch {
	case ShapesPrompt(call.hook.Event):
		r.replyInTurn(alive, call, r.recorded(alive, call), reply)
	case r.runsAll:
		reply(r.execute(call))
	default:
		reply(output{})
	}
}

// recorded returns a hook's output. The first call for a session hook, or for a prompt hook and a prompt, runs it.
func (r *Relay) recorded(alive context.Context, call *standInCall) output {
	key := strings.Join([]string{call.hook.Event, call.identity, gjson.GetBytes(call.Input, "prompt").Str}, "\x00")
	var rec *recording
	var isFirst bool
	r.update(func() {
		isFirst = r.recordings[key] == nil
		if isFirst {
			r.recordings[key] = &recording{}
		}
		rec = r.recordings[key]
	})
	keep := func(out output) {
		r.update(func() {
			if !rec.done {
				*rec = recording{output: out, done: true}
			}
		})
	}
	if isFirst {
		go func() { keep(r.execute(call)) }()
	}
	limit := defaultTimeout
	if call.hook.Background {
		limit = backgroundWait
	}
	if !r.waitAtMost(alive, limit, func() bool { return rec.done }) && isFirst {
		keep(output{ExitCode: 1}) // this run goes on without the output, so every other must too
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return rec.output
}

// execute runs a hook to its end, or until its own timeout.
func (r *Relay) execute(call *standInCall) output {
	var stdout, stderr bytes.Buffer
	cmd := call.command()
	cmd.Stdin = bytes.NewReader(call.Input)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	var tree *proc.Tree
	var err error
	r.update(func() { // under the lock, so that Close misses none
		tree, err = r.start(cmd)
		if err == nil {
			r.running[tree] = true
		}
	})
	if err != nil {
		return output{Stderr: []byte(err.Error()), ExitCode: 1}
	}
	defer r.update(func() { delete(r.running, tree) })
	timeout := time.AfterFunc(call.timeout(), func() { tree.Stop(func() {}, 0) })
	code := exitCode(tree.Wait())
	if timeout.Stop() {
		tree.Release()
	}
	return output{stdout.Bytes(), stderr.Bytes(), code}
}

func (c *standInCall) timeout() time.Duration { return cmp.Or(c.hook.Timeout, defaultTimeout) }
