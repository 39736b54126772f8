package main

import (
	"errors"
	"fmt"
	"syscall"

	"trigger-probe/internal/text"
)

const (
	exitOK          = 0
	exitCheckFailed = 1
	exitRefused     = 2 // nothing was spent; the code of every plain error
	exitIncomplete  = 3
	exitInterrupted = 130
	exitReaderLeft  = 141 // as if by SIGPIPE
)

// exitError ends a command with a code other than exitRefused. A nil err means
// that the output has already said why.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit %d", e.code)
	}
	return e.err.Error()
}

// exitCode prints a command's error and chooses the process's exit code.
func (s *streams) exitCode(err error) int {
	if err == nil {
		return exitOK
	}
	exit := exitError{code: exitRefused, err: err}
	errors.As(err, &exit)
	if errors.Is(exit.err, syscall.EPIPE) {
		return exitReaderLeft
	}
	if exit.err != nil {
		fmt.Fprintln(s.err, "trigger-probe:", text.Block(exit.err.Error()))
	}
	return exit.code
}
