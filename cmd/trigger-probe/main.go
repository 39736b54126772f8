// Command trigger-probe tells a skill author whether Claude Code picks their
// skill on the right prompts, and why not when it does not.
package main

import (
	"os"
	"os/signal"
	"syscall"
)

func main() {
	// A reader that leaves, as head does, must not end a batch that is being paid for.
	// Ignoring the signal would pass that on to the CLI and its hooks.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	s := systemStreams()
	os.Exit(s.exitCode(newRootCmd(s).Execute()))
}
