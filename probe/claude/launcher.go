package claude

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"trigger-probe/internal/hookrelay"
	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
)

// launcher is the probe.Launcher of Claude Code.
type launcher struct {
	driver    *Driver
	workspace *probe.Workspace
	command   []string
	options   probe.Options
	dir       string // for its settings and its copies of skills
	closing   sync.WaitGroup

	// Prepare sets these.
	staged     *staging
	inspection *inspection
	hooks      []userHook
	listing    *probe.Listing

	// Activate sets these.
	launch       launch
	caseLaunch   func() (launch, error) // for a case with a folder of its own
	descriptions map[string]string
	// first is the session that Activate asked. It has had no prompt, and serves the first run.
	first atomic.Pointer[session]
}

func newLauncher(d *Driver, w *probe.Workspace, command []string, options probe.Options) (*launcher, error) {
	dir, err := driverkit.ClaimFolder(w, "claude")
	l := &launcher{driver: d, workspace: w, command: command, options: options, dir: dir}
	l.staged = newStaging(l)
	return l, err
}

// prepare inspects the CLI once to see what is installed, and again if it had to put drafts in place.
// What is installed is taken from the workspace's first launcher, whose drafts would pass for installed by now.
func (l *launcher) prepare(ctx context.Context) error {
	first := l.driver.join(l)
	installed := first.staged.installed
	if first == l {
		if err := l.look(ctx); err != nil {
			return err
		}
		installed = l.listing
	}
	if err := l.staged.stageAll(installed); err != nil {
		return err
	}
	if first == l && len(l.staged.byPath) == 0 {
		return nil
	}
	if err := l.look(ctx); err != nil {
		return err
	}
	return l.staged.prove(l.listing)
}

func (l *launcher) look(ctx context.Context) error {
	found, err := l.inspect(ctx)
	if err != nil {
		return err
	}
	if found.standsOnLogin() {
		withKey, err := l.inspect(ctx, "ANTHROPIC_API_KEY=placeholder")
		if err != nil {
			return err
		}
		found.usage = withKey.usage
		found.applied = withKey.applied
	}
	if place := found.settings.Variable("CLAUDE_CODE_DISABLE_ATTACHMENTS", os.Getenv); place != "" {
		return errors.New(place + ", so the model is shown no skills or subagents at all; unset it")
	}
	l.inspection = found
	l.hooks = found.userHooks(l.options.Hooks)
	l.listing = l.describe(found.hello, found.usage)
	return nil
}

// addedDir holds the staged skills of runs in a project. Its path is in the prompt, so all launchers share it.
func (l *launcher) addedDir() string { return filepath.Join(l.workspace.Scratch, "shared") }

// Listing implements probe.Launcher.
func (l *launcher) Listing() *probe.Listing { return l.listing }

// Activate implements probe.Launcher. The user's session hooks run here, and only here.
func (l *launcher) Activate(ctx context.Context) error {
	if l.listing.Unsafe != "" {
		return errors.New(l.listing.Unsafe)
	}
	batchContext := ctx
	relay, err := l.hookRelay(ctx)
	if err != nil {
		return err
	}
	l.caseLaunch = sync.OnceValues(func() (launch, error) { return l.launchInCaseFolder(batchContext, relay) })
	l.launch, err = l.runLaunch(relay)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, l.options.StartTimeout())
	defer cancel()
	first, err := l.startSession(ctx, nil)
	if err != nil {
		return driverkit.Checking(l.command[0], err)
	}
	l.first.Store(first)
	usage, err := first.ask(ctx, contextUsage)
	if err != nil {
		return driverkit.Checking(l.command[0], err)
	}
	l.listing = l.describe(first.hello, usage)
	if note := unconnectedNote(first.servers); note != "" {
		l.listing.Notes = append(l.listing.Notes, note)
	}
	l.descriptions = descriptions(first.hello, l.options.Kind)
	return l.staged.prove(l.listing)
}

// hookRelay returns nil if no hook is to run.
func (l *launcher) hookRelay(ctx context.Context) (*hookrelay.Relay, error) {
	hasUnlisted := l.inspection.hooks.Get("policy.policyHookCount").Int() > 0
	wanted := anyHookRuns(l.hooks) || hasUnlisted && l.options.Hooks == probe.AllHooks
	if !wanted || l.options.Hooks == probe.NoHooks {
		return nil, nil
	}
	relay, err := l.driver.relay(ctx, l.workspace, l.options)
	if err != nil {
		return nil, err
	}
	expected := make([]hookrelay.Hook, len(l.hooks))
	for i, hook := range l.hooks {
		expected[i] = hook.Hook
	}
	relay.Expect(expected)
	return relay, nil
}

// Start implements probe.Launcher.
func (l *launcher) Start(ctx context.Context, folder *probe.Folder) (probe.Session, error) {
	if l.launch.line == nil {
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
	ctx, cancel := context.WithTimeout(ctx, l.options.StartTimeout())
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
	l.closing.Wait()
	_ = os.RemoveAll(l.dir)
	if !l.driver.leave(l) {
		return
	}
	_ = os.RemoveAll(l.addedDir())
	if l.workspace.Project != "" {
		return
	}
	_ = os.RemoveAll(filepath.Join(l.workspace.Dir, ".claude"))
	l.forgetFolder(l.workspace.Dir)
}

// forgetFolder removes what the CLI makes for every working folder, if that is empty.
func (l *launcher) forgetFolder(dir string) {
	project := filepath.Join(l.driver.configDir(), "projects", strings.Map(projectRune, dir))
	_ = os.Remove(filepath.Join(project, "memory"))
	_ = os.Remove(project)
}

func projectRune(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '-'
}
