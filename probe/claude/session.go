package claude

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/hookrelay"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

const (
	// resultGrace is how long to wait for the cost after an interrupt. It takes about 30 ms.
	resultGrace = 2 * time.Second
	// holdLimit is how long the stream may be silent before held requests are answered anyway.
	holdLimit = 2 * time.Second
)

// session is the probe.Session of Claude Code: one process, for one prompt.
type session struct {
	*process
	launcher *launcher
	dir      string // its working folder
	leaveDir func()
	hello    gjson.Result // the answer to initialize
	servers  gjson.Result
	// hooksOn says whether the CLI would run the user's hooks at present.
	hooksOn bool
	// keepsHooks is set once a run has begun in which all hooks are to run.
	keepsHooks bool

	// held are the CLI's requests about tools that have no answer yet. The CLI asks while the message still
	// streams. Holding the answer until that ends keeps it from loading a skill or calling the model again in a
	// run that is about to end.
	held []gjson.Result
}

// startSession starts a process, installs the gate, and waits until it is ready for its prompt.
func (l *launcher) startSession(ctx context.Context, folder *probe.Folder) (*session, error) {
	how := l.launch
	if folder != nil {
		var err error
		how, err = l.caseLaunch()
		if err != nil {
			return nil, err
		}
	}
	dir, leaveDir, err := l.workspace.Enter(folder, l.addProjectFiles)
	if err != nil {
		return nil, err
	}
	how.dir = dir
	p, err := startProcess(l.workspace, how)
	if err != nil {
		leaveDir()
		return nil, err
	}
	s := &session{process: p, launcher: l, dir: dir, leaveDir: leaveDir, hooksOn: p.relay != nil}
	if err := s.getReady(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *session) getReady(ctx context.Context) (err error) {
	callbacks := []string{askBeforeTools}
	if s.hooksOn {
		callbacks = append(callbacks, askBeforePrompt)
	}
	s.hello, err = s.installGate(ctx, callbacks...)
	if err != nil {
		return err
	}
	// The session hooks are over. A session that never gets a prompt must run no others.
	if err := s.turnHooksOff(ctx); err != nil {
		return err
	}
	s.awaitHooks(ctx)
	s.servers, err = s.awaitServers(ctx)
	return err
}

func (s *session) turnHooksOff(ctx context.Context) error {
	if s.hooksOn {
		if _, err := s.ask(ctx, switchHooks(true)); err != nil {
			return err
		}
		s.hooksOn = false
	}
	if s.launcher.options.Hooks == probe.AllHooks {
		return nil
	}
	return s.confirmHooksOff(ctx)
}

// Run implements probe.Session.
func (s *session) Run(ctx context.Context, prompt probe.Prompt, observer *probe.Observer) {
	events := newTranslator(s.launcher.listing, observer.Observe)
	err := s.sendPrompt(ctx, prompt, observer)
	wasSent := err == nil
	if wasSent {
		events.hooksMayContinue = s.keepsHooks
		err = s.watch(ctx, events, observer)
	}
	if failure, ok := errors.AsType[*routing.Failure](err); ok && ctx.Err() == nil {
		observer.Observe(probe.Failed{Failure: failure})
	}
	if !wasSent {
		return
	}
	events.stopTelling()
	if s.keepsHooks && !errors.Is(ctx.Err(), context.Canceled) {
		s.letHooksEnd(ctx, events)
	}
	s.interrupt(events)
	observer.Observe(events.bill())
}

func (s *session) sendPrompt(ctx context.Context, prompt probe.Prompt, observer *probe.Observer) error {
	if err := s.checkUnchanged(observer.Watched()); err != nil {
		return err
	}
	if err := s.sendHistory(ctx, prompt.History); err != nil {
		return err
	}
	s.keepsHooks = s.relay != nil && s.launcher.options.Hooks == probe.AllHooks
	isPromptHook := func(hook userHook) bool { return hook.Event == hookrelay.UserPromptSubmit }
	if s.keepsHooks || s.relay != nil && slices.ContainsFunc(s.launcher.hooks, isPromptHook) {
		s.hooksOn = true
		if _, err := s.ask(ctx, switchHooks(false)); err != nil {
			return err
		}
	}
	s.passedOver = nil
	s.send(promptFor(prompt.Query))
	return nil
}

// watch reads the run until it is decided.
func (s *session) watch(ctx context.Context, events *translator, observer *probe.Observer) error {
	silence := time.NewTimer(holdLimit)
	defer silence.Stop()
	for !observer.Decided() && !events.finished {
		line, err := s.next(ctx, silence.C)
		silence.Reset(holdLimit)
		isSilent := errors.Is(err, errSilence)
		switch {
		case isSilent:
		case err != nil:
			return err
		case asksAboutPrompt(line):
			if err := s.releasePrompt(ctx, line); err != nil {
				return err
			}
		default:
			events.read(line)
			if isRequest(line) {
				s.held = append(s.held, line)
			}
		}
		if !observer.Decided() && (isSilent || !events.inMessage()) {
			s.answerHeld(observer)
		}
	}
	return nil
}

// releasePrompt lets the prompt go to the model. Its own hooks have started by now, so all others can go off.
func (s *session) releasePrompt(ctx context.Context, line gjson.Result) error {
	var err error
	if !s.keepsHooks {
		err = s.turnHooksOff(ctx)
	}
	s.awaitHooks(ctx)
	s.send(reply(line, err == nil && ctx.Err() == nil))
	return err
}

func (s *session) answerHeld(observer *probe.Observer) {
	g := gate{dir: s.dir, listing: s.launcher.listing, overBudget: s.launcher.overBudget()}
	for _, line := range s.held {
		r := toolRequestOf(line)
		allowed, loadedBody := g.allows(r.tool, r.input)
		allowed = allowed && !observer.AllFired()
		if allowed {
			observer.Observe(probe.Allowed{ID: r.id, LoadedBody: loadedBody})
		}
		s.send(reply(line, allowed))
	}
	s.held = nil
}

// letHooksEnd waits until an interrupt would cut no hook short. Once the CLI
// waits for us or has its result it starts no more, so those are the last.
func (s *session) letHooksEnd(run context.Context, events *translator) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(run), s.launcher.options.StartTimeout())
	defer cancel()
	stopWatching := context.AfterFunc(run, func() {
		if errors.Is(run.Err(), context.Canceled) {
			cancel()
		}
	})
	defer stopWatching()
	messages := len(events.messages)
	for len(s.held) == 0 && !events.finished && !events.failed && len(events.messages) == messages {
		line, err := s.next(run, nil)
		if err != nil {
			break
		}
		events.read(line)
		if isRequest(line) {
			break
		}
	}
	s.awaitHooks(ctx)
}

// Close implements probe.Session.
func (s *session) Close() {
	grace := exitGrace
	if s.keepsHooks {
		grace += s.launcher.options.StartTimeout() // for the SessionEnd hooks
	} else if s.hooksOn {
		s.request(switchHooks(true))
	}
	s.close(grace)
	if s.dir != s.launcher.workspace.Dir {
		s.launcher.forgetFolder(s.dir)
	}
	s.leaveDir()
}

// checkUnchanged catches a description edited while the batch runs, which would mix two versions in one report.
func (s *session) checkUnchanged(watched []string) error {
	l := s.launcher
	now := descriptions(s.hello, l.options.Kind)
	if s.dir != l.workspace.Dir && !maps.Equal(now, l.descriptions) {
		message := "the CLI loads other skills in a case's own folder than in " + l.workspace.Dir +
			"; give the skills with --skills-dir in place of --cwd"
		return &routing.Failure{Kind: routing.ErrChanged, Message: message}
	}
	for _, name := range watched {
		entry := l.listing.Entry(l.options.Kind, name)
		if entry != nil && now[entry.ListedAs] != l.descriptions[entry.ListedAs] {
			message := "the description of " + name + " changed while the batch ran"
			return &routing.Failure{Kind: routing.ErrChanged, Message: message}
		}
	}
	return nil
}

func descriptions(hello gjson.Result, kind routing.Kind) map[string]string {
	list := hello.Get("commands")
	if kind == routing.Agents {
		list = hello.Get("agents")
	}
	found := map[string]string{}
	for _, entry := range list.Array() {
		found[entry.Get("name").Str] += strings.TrimSpace(entry.Get("description").Str)
	}
	return found
}
