package server

import (
	"context"
	"io"
	"os/exec"
	"time"

	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// exitGrace is how long a CLI may take to exit once it has been asked to.
const exitGrace = 5 * time.Second

// Launch says how to start a CLI.
type Launch struct {
	Args []string
	Dir  string
	Env  []string // added to the user's
}

// Process is a started CLI.
type Process struct {
	// Stdout must be read to its end, or closed.
	Stdout io.ReadCloser
	stdin  io.WriteCloser
	stderr driverkit.Tail
	tree   *probe.Process
	exited chan struct{}
}

// Start starts the CLI.
func (s *Setup) Start(launch Launch) (*Process, error) {
	stdout, writer := io.Pipe()
	p := &Process{Stdout: stdout, exited: make(chan struct{})}
	cmd := exec.Command(s.Program, launch.Args...)
	cmd.Dir = launch.Dir
	cmd.Env = append(cmd.Environ(), launch.Env...)
	cmd.Stdout = writer
	cmd.Stderr = &p.stderr
	var err error
	p.stdin, err = cmd.StdinPipe()
	if err == nil {
		p.tree, err = s.Workspace.Start(cmd)
	}
	if err != nil {
		return nil, &routing.Failure{Kind: routing.ErrExit, Message: "the CLI did not start: " + err.Error()}
	}
	go func() {
		_ = p.tree.Wait()
		close(p.exited)
		writer.Close()
	}()
	return p, nil
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Lost says why the process no longer answers. The cause is what was seen of that.
func (p *Process) Lost(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return probe.CutShort(ctx, "while the CLI was starting")
	}
	select {
	case <-p.exited:
		return driverkit.ExitFailure(p.tree, &p.stderr)
	case <-time.After(2 * time.Second): // in which its output is closed
		return &routing.Failure{Kind: routing.ErrExit, Message: "the CLI no longer answers: " + cause.Error()}
	}
}

// Close ends the process and all that it started. It closes its input, and signals it only after a grace period.
func (p *Process) Close() { p.closeWithin(exitGrace) }

// Terminate is Close for a CLI that does not read its input.
func (p *Process) Terminate() { p.closeWithin(0) }

func (p *Process) closeWithin(grace time.Duration) {
	p.tree.Stop(func() { p.stdin.Close() }, grace)
}
