package server

import (
	"context"
	"errors"
	"time"

	"trigger-probe/probe"
	"trigger-probe/routing"
)

// stopGrace is how long a CLI may take to confirm an interrupt, and to say what the run cost.
const stopGrace = 5 * time.Second

// session is the probe.Session of every CLI that runs as a server.
type session struct {
	launcher     *launcher
	dir          string
	conversation Conversation
	// skills are those of its server, if that is a SkillLister.
	skills []probe.Entry

	releaseServer func()
	leaveDir      func()
}

func (l *launcher) startSession(ctx context.Context, folder *probe.Folder) (*session, error) {
	dir, leaveDir, err := l.enter(folder)
	if err != nil {
		return nil, err
	}
	server, releaseServer, err := l.servers.take(ctx, dir)
	if err != nil {
		leaveDir()
		return nil, err
	}
	s := &session{launcher: l, dir: dir, releaseServer: releaseServer, leaveDir: leaveDir}
	if err := s.open(ctx, server); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *session) open(ctx context.Context, server Server) error {
	if lister, ok := server.(SkillLister); ok {
		skills, err := lister.Skills(ctx)
		if err != nil {
			return err
		}
		setup := s.launcher.setup
		if err := setup.proveDrafts(&probe.Listing{Skills: setup.describeSkills(skills)}); err != nil {
			return &routing.Failure{Kind: routing.ErrChanged, Message: err.Error()}
		}
		s.skills = skills
	}
	conversation, err := server.Open(ctx, s.dir)
	if err == nil {
		s.conversation = conversation
	}
	return err
}

// Run implements probe.Session.
func (s *session) Run(ctx context.Context, given probe.Prompt, observer *probe.Observer) {
	l := s.launcher
	prompt, err := s.promptFor(ctx, given, observer)
	if err != nil {
		tellFailure(ctx, observer, err)
		return
	}
	converse(ctx, s.conversation, prompt, newRun(l.setup, s.dir, l.listing, observer))
}

func (s *session) promptFor(ctx context.Context, given probe.Prompt, observer *probe.Observer) (Prompt, error) {
	l := s.launcher
	if len(given.History) > 0 && l.listing.NoHistory != "" {
		return Prompt{}, errors.New(l.listing.NoHistory)
	}
	// A description that is edited while the batch runs would mix two versions in one report.
	for _, name := range observer.Watched() {
		entry := l.listing.Entry(routing.Skills, name)
		if entry != nil && descriptionAt(entry.Path) != l.descriptions[name] {
			message := "the description of " + name + " changed while the batch ran"
			return Prompt{}, &routing.Failure{Kind: routing.ErrChanged, Message: message}
		}
	}
	fromSession, err := l.replay.text(ctx, SessionHook, "")
	if err != nil {
		return Prompt{}, err
	}
	fromPrompt, err := l.replay.text(ctx, PromptHook, given.Query)
	return Prompt{Prompt: given, FromSessionHooks: fromSession, FromPromptHooks: fromPrompt}, err
}

// converse sends a prompt, follows the run until it is decided, and then stops the model.
func converse(ctx context.Context, c Conversation, prompt Prompt, run *Run) {
	err := c.Send(ctx, prompt)
	for err == nil && !run.over && !run.observer.Decided() {
		err = handleNext(ctx, c, run)
	}
	if err != nil {
		tellFailure(ctx, run.observer, err)
	}
	run.stopped = true
	if !run.over {
		c.Interrupt(ctx, run)
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	for !run.over {
		if handleNext(grace, c, run) != nil {
			break
		}
	}
	run.observer.Observe(run.billed)
}

func handleNext(ctx context.Context, c Conversation, run *Run) error {
	message, err := c.Next(ctx)
	if err == nil {
		c.Handle(run, message)
	}
	return err
}

// tellFailure leaves it to the pool to word a run that was cut short.
func tellFailure(ctx context.Context, observer *probe.Observer, err error) {
	if ctx.Err() != nil {
		return
	}
	failure, ok := errors.AsType[*routing.Failure](err)
	if !ok {
		failure = &routing.Failure{Kind: routing.ErrExit, Message: err.Error()}
	}
	observer.Observe(probe.Failed{Failure: failure})
}

// Close implements probe.Session.
func (s *session) Close() {
	if s.conversation != nil {
		s.conversation.Close()
	}
	s.releaseServer()
	s.leaveDir()
}
