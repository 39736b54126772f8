// Package claude is the probe.Driver for Claude Code.
package claude

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"trigger-probe/internal/hookrelay"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
)

// Name is the CLI's name in conditions and messages.
const Name = "Claude Code"

// Driver drives Claude Code. Its zero value runs the claude on the PATH.
type Driver struct {
	// Command is the CLI, with any arguments that come before ours.
	Command []string
	// ConfigDir is the folder in which that CLI keeps the user's skills; empty for the usual one.
	ConfigDir string
	// SettingSources, if set, are the only ones loaded: some of user, project and local.
	SettingSources *string
	// DisallowedTools are hidden from the model.
	DisallowedTools string

	mu sync.Mutex
	// relays holds one for each workspace, so that its launchers share what the hooks gave.
	relays map[*probe.Workspace]*hookrelay.Relay
	// open holds each workspace's launchers that have not been closed.
	open map[*probe.Workspace][]*launcher
}

// join notes a launcher as open. It returns the workspace's first, which may be that one.
func (d *Driver) join(l *launcher) (first *launcher) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.open == nil {
		d.open = map[*probe.Workspace][]*launcher{}
	}
	d.open[l.workspace] = append(d.open[l.workspace], l)
	return d.open[l.workspace][0]
}

func (d *Driver) leave(l *launcher) (wasLast bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open[l.workspace] = slices.DeleteFunc(d.open[l.workspace], func(other *launcher) bool { return other == l })
	return len(d.open[l.workspace]) == 0
}

// Name implements probe.Driver.
func (*Driver) Name() string { return Name }

// Find implements probe.Driver.
func (d *Driver) Find() error {
	_, err := d.command()
	return err
}

func (d *Driver) command() ([]string, error) {
	command := slices.Clone(d.Command)
	if len(command) == 0 {
		command = []string{"claude"}
	}
	path, err := exec.LookPath(command[0])
	if err != nil {
		return nil, fmt.Errorf("%w (%w); install Claude Code with `npm install -g @anthropic-ai/claude-code`, "+
			"or pass --claude PATH", probe.ErrNoCLI, err)
	}
	if isBatchFile(path) { // npm's shim on Windows
		native := filepath.Join(filepath.Dir(path), "node_modules", "@anthropic-ai", "claude-code", "bin", "claude.exe")
		if _, err := os.Stat(native); err == nil {
			path = native
		}
	}
	command[0], err = filepath.Abs(path)
	return command, err
}

func isBatchFile(path string) bool {
	return slices.Contains([]string{".cmd", ".bat"}, strings.ToLower(filepath.Ext(path)))
}

// Arguments implements probe.Driver.
func (d *Driver) Arguments(options probe.Options) []string {
	var args []string
	if options.NoMCP {
		args = append(args, "--strict-mcp-config")
	}
	if d.SettingSources != nil {
		args = append(args, "--setting-sources", *d.SettingSources)
	}
	if d.DisallowedTools != "" {
		args = append(args, "--disallowedTools", d.DisallowedTools)
	}
	return args
}

// Loads reports whether a source of settings and skills is loaded.
func (d *Driver) Loads(source skill.Source) bool {
	return d.SettingSources == nil || strings.Contains(*d.SettingSources, string(source))
}

func (d *Driver) configDir() string { return cmp.Or(d.ConfigDir, skill.ConfigDir()) }

// Prepare implements probe.Driver.
func (d *Driver) Prepare(ctx context.Context, w *probe.Workspace, options probe.Options) (probe.Launcher, error) {
	command, err := d.command()
	if err != nil {
		return nil, err
	}
	l, err := newLauncher(d, w, command, options.WithDefaults())
	if err != nil {
		return nil, err
	}
	if err := l.prepare(ctx); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// relay returns the workspace's, and starts it if this is the first call. When the workspace closes,
// it waits for the hooks that are still running, unless ctx has ended.
func (d *Driver) relay(ctx context.Context, w *probe.Workspace, options probe.Options) (*hookrelay.Relay, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.relays[w] != nil {
		return d.relays[w], nil
	}
	relay, err := hookrelay.Listen(w.Scratch, options.Hooks == probe.AllHooks, w.Start)
	if err != nil {
		return nil, fmt.Errorf("preparing to run your hooks: %w", err)
	}
	if d.relays == nil {
		d.relays = map[*probe.Workspace]*hookrelay.Relay{}
	}
	d.relays[w] = relay
	w.OnClose(func() {
		ctx, cancel := context.WithTimeout(ctx, options.StartTimeout())
		defer cancel()
		relay.Close(ctx)
	})
	return relay, nil
}
