package driverkit

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"

	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// LongestMessage is how many characters of the CLI's own words a failure keeps.
const LongestMessage = 300

// ResumeAdvice ends the message of a spent allowance.
const ResumeAdvice = "; continue with --resume once there is allowance again"

// Failure joins what the CLI said with what the user can do about it. login is the command with which they log in.
func Failure(kind routing.ErrorKind, said, login string) *routing.Failure {
	message := strings.Clone(text.Clip(strings.TrimSpace(said), LongestMessage))
	switch kind {
	case routing.ErrCredentials:
		message += "; check the API key or token, or log in with `" + login + "`"
	case routing.ErrAllowance:
		message += ResumeAdvice
	case routing.ErrModel:
		message += "; check --model"
	}
	return &routing.Failure{Kind: kind, Message: message}
}

// ExitFailure describes a process that has ended without a result.
func ExitFailure(process *probe.Process, stderr *Tail) *routing.Failure {
	failure := &routing.Failure{Kind: routing.ErrNoResult, Message: "the CLI ended without a result"}
	if err := process.Wait(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		failure = &routing.Failure{Kind: routing.ErrExit, Message: "the CLI failed (" + err.Error() + ")"}
	}
	if said := stderr.String(); said != "" {
		failure.Message += ": " + said
	}
	return failure
}

// Checking words a failure of the CLI before any run.
func Checking(program string, err error) error {
	if failure, ok := errors.AsType[*routing.Failure](err); ok {
		err = errors.New(failure.Message)
	}
	return fmt.Errorf("checking %s: %w", program, err)
}

// Tail is a Writer that keeps only the end of what it is given.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	const keep = 400
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p[max(0, len(p)-keep):]...)
	t.data = t.data[max(0, len(t.data)-keep):]
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(strings.Fields(strings.ToValidUTF8(string(t.data), "")), " ")
}
