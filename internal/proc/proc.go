// Package proc starts processes that cannot outlive their parent, even a
// killed one, and ends them together with their descendants.
package proc

import (
	"os/exec"
	"time"
)

// termGrace is the time between asking a process to end and killing it.
const termGrace = 2 * time.Second

// Tree is a started process and its descendants.
type Tree struct {
	group
	exited chan struct{}
	err    error
}

// Start runs cmd out of reach of the terminal's Ctrl-C.
func (k *Keeper) Start(cmd *exec.Cmd) (*Tree, error) {
	// A descendant that holds the output pipes must not keep Wait from returning.
	cmd.WaitDelay = time.Second
	t := &Tree{exited: make(chan struct{})}
	if err := k.start(cmd, &t.group); err != nil {
		return nil, err
	}
	go func() {
		t.err = cmd.Wait()
		close(t.exited)
	}()
	return t, nil
}

// Wait returns once the process has exited and its output has been copied.
func (t *Tree) Wait() error {
	<-t.exited
	return t.err
}

// Stop calls ask, which should make the process exit, and gives it the grace
// period before signalling it. Whatever it leaves behind is killed.
func (t *Tree) Stop(ask func(), grace time.Duration) {
	t.Remember()
	ask()
	if !t.exitsWithin(grace) {
		t.Remember()
		t.terminate()
		t.exitsWithin(termGrace)
	}
	t.kill()
	<-t.exited
}

// Release lets go of a process that has exited. What it left running ends with the Keeper.
func (t *Tree) Release() { t.release() }

func (t *Tree) exitsWithin(d time.Duration) bool {
	select {
	case <-t.exited:
		return true
	case <-time.After(d):
		return false
	}
}
