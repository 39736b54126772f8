package server

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Hook is one of the user's hooks that a plain session would run.
type Hook struct {
	Name string // without its command, which may hold secrets
	Kind HookKind
	// Identity changes when its command does.
	Identity string
	// Managed is set if an organisation's policy keeps it from being turned off.
	Managed bool
}

// HookKind says what a hook does to the prompt.
type HookKind int

// The kinds.
const (
	OtherHook   HookKind = iota
	SessionHook          // adds text when a session starts
	PromptHook           // adds text to a prompt
	// Plugin is code that may do anything, and is loaded whole or not at all.
	Plugin
	// NeverRuns is a hook that the CLI does not run in the mode in which it is driven.
	NeverRuns
)

// Replays reports whether hooks of a kind are run by Backend.RunHooks, and not in each session.
func (s *Setup) Replays(kind HookKind) bool {
	use := Hook{Kind: kind}.use(s.Options.Hooks)
	return use == probe.HookOnceABatch || use == probe.HookOnceAQuery
}

// RunsInSessions reports whether the CLI itself is to run hooks of a kind.
func (s *Setup) RunsInSessions(kind HookKind) bool {
	use := Hook{Kind: kind}.use(s.Options.Hooks)
	return use == probe.HookEveryRun || use == probe.HookNotReplayed
}

func (h Hook) use(mode probe.HookMode) probe.HookUse {
	switch {
	case h.Managed:
		return probe.HookEveryRun
	case mode == probe.NoHooks, h.Kind == NeverRuns:
		return probe.HookOff
	case h.Kind == SessionHook:
		return probe.HookOnceABatch
	case h.Kind == PromptHook:
		return probe.HookOnceAQuery
	case h.Kind == Plugin:
		return probe.HookNotReplayed
	case mode == probe.AllHooks:
		return probe.HookEveryRun
	}
	return probe.HookOff
}

// describeHooks gives the hooks as a listing has them, and a digest of those that run.
func describeHooks(hooks []Hook, mode probe.HookMode) (listed []probe.Hook, digests map[string]string) {
	digests = map[string]string{}
	for _, hook := range hooks {
		use := hook.use(mode)
		listed = append(listed, probe.Hook{Name: hook.Name, Use: use})
		if use != probe.HookOff {
			digests[hook.Name] = routing.Digest(digests[hook.Name], hook.Identity)
		}
	}
	return listed, digests
}

// CheckManaged refuses to rehearse beside hooks that cannot be turned off, unless the user has asked for all hooks.
func (s *Setup) CheckManaged(hooks []Hook) error {
	var names []string
	for _, hook := range hooks {
		if hook.Managed {
			names = append(names, hook.Name)
		}
	}
	if len(names) == 0 || s.Options.Hooks == probe.AllHooks {
		return nil
	}
	return errors.New("your organisation's hooks cannot be turned off, and would run in every session: " +
		strings.Join(names, ", ") + "; pass --hooks all to accept that")
}

// replay runs the hooks that shape the prompt once, and keeps what they gave.
type replay struct {
	setup   *Setup
	backend Backend
	hooks   []Hook
	outputs sync.Map // a *hookOutput for each hookInput
}

type hookInput struct {
	kind  HookKind
	query string
}

type hookOutput struct {
	ready chan struct{} // closed once the fields below are set
	text  string
	err   error
}

func (r *replay) text(ctx context.Context, kind HookKind, query string) (string, error) {
	isOfKind := func(hook Hook) bool { return hook.Kind == kind && !hook.Managed }
	if !r.setup.Replays(kind) || !slices.ContainsFunc(r.hooks, isOfKind) {
		return "", nil
	}
	stored, isKnown := r.outputs.LoadOrStore(hookInput{kind, query}, &hookOutput{ready: make(chan struct{})})
	output := stored.(*hookOutput)
	if !isKnown {
		limited, cancel := context.WithTimeout(ctx, r.setup.Options.StartTimeout())
		defer cancel()
		output.text, output.err = r.backend.RunHooks(limited, kind, query)
		close(output.ready)
	}
	<-output.ready
	return output.text, output.err
}

// Blocked is the failure of a run whose prompt a hook has blocked.
func Blocked(reason string) error {
	return &routing.Failure{Kind: routing.ErrNoResult, Message: "a hook blocks the prompt: " + text.Clip(reason, 300)}
}
