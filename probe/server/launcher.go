package server

import (
	"context"
	"errors"
	"os"
	"sync/atomic"

	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
)

// launcher is the probe.Launcher of every CLI that runs as a server.
type launcher struct {
	setup     *Setup
	arguments []string

	// Prepare sets these.
	backend  Backend
	findings *Findings
	listing  *probe.Listing

	// Activate sets these.
	servers *servers
	replay  *replay
	// descriptions are those on disk, by the skill's name.
	descriptions map[string]string
	// first is the session that Activate opened. It has had no prompt, and serves the first run.
	first atomic.Pointer[session]
}

// prepare rehearses once to see what is installed, and again if it had to put drafts in place.
func (l *launcher) prepare(ctx context.Context) (err error) {
	if err := l.setup.copyProject(); err != nil {
		return err
	}
	l.backend, err = l.setup.CLI.NewBackend(l.setup)
	if err != nil {
		return err
	}
	if err := l.rehearse(ctx); err != nil {
		return err
	}
	l.setup.Installed = l.listing.Skills
	if err := l.setup.stageDrafts(l.listing); err != nil {
		return err
	}
	if len(l.setup.Drafts) == 0 {
		return nil
	}
	if err := l.rehearse(ctx); err != nil {
		return err
	}
	return l.setup.proveDrafts(l.listing)
}

func (l *launcher) rehearse(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, l.setup.Options.StartTimeout())
	defer cancel()
	findings, err := l.backend.Rehearse(ctx)
	if err != nil {
		return driverkit.Checking(l.setup.Program, err)
	}
	l.findings = findings
	l.listing = l.describe(findings.Skills)
	return nil
}

// Listing implements probe.Launcher.
func (l *launcher) Listing() *probe.Listing { return l.listing }

// Activate implements probe.Launcher. The user's session hooks run here, and only here.
func (l *launcher) Activate(ctx context.Context) error {
	if l.listing.Unsafe != "" {
		return errors.New(l.listing.Unsafe)
	}
	if err := l.activate(ctx); err != nil {
		return driverkit.Checking(l.setup.Program, err)
	}
	return nil
}

func (l *launcher) activate(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, l.setup.Options.StartTimeout())
	defer cancel()
	if err := l.backend.Activate(ctx); err != nil {
		return err
	}
	l.replay = &replay{setup: l.setup, backend: l.backend, hooks: l.findings.UserHooks}
	if _, err := l.replay.text(ctx, SessionHook, ""); err != nil {
		return err
	}
	l.servers = newServers(l.setup, l.backend)
	first, err := l.startSession(ctx, nil)
	if err != nil {
		return err
	}
	l.first.Store(first)
	if first.skills != nil {
		l.listing = l.describe(first.skills)
	}
	l.descriptions = descriptionsOnDisk(l.listing)
	return nil
}

// Start implements probe.Launcher.
func (l *launcher) Start(ctx context.Context, folder *probe.Folder) (probe.Session, error) {
	if l.servers == nil {
		return nil, errors.New("the launcher has not been activated")
	}
	if folder != nil && l.listing.NoFiles != "" {
		return nil, errors.New(l.listing.NoFiles)
	}
	if folder == nil {
		if first := l.first.Swap(nil); first != nil {
			return first, nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, l.setup.Options.StartTimeout())
	defer cancel()
	s, err := l.startSession(ctx, folder)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Close implements probe.Launcher.
func (l *launcher) Close() {
	if first := l.first.Swap(nil); first != nil {
		first.Close()
	}
	if l.servers != nil {
		l.servers.close()
	}
	_ = os.RemoveAll(l.setup.Private)
}
