package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"

	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Driver drives one CLI.
type Driver struct {
	CLI *CLI
	// Path is that of the program, or empty for the one on the PATH.
	Path string
}

// Name implements probe.Driver.
func (d *Driver) Name() string { return d.CLI.Name }

// Find implements probe.Driver.
func (d *Driver) Find() error {
	_, err := d.program()
	return err
}

func (d *Driver) program() (string, error) {
	if runtime.GOOS == "windows" {
		return "", errors.New(d.CLI.Name + " cannot be probed on Windows, as its gate needs links and a POSIX shell; use WSL")
	}
	path, err := exec.LookPath(cmp.Or(d.Path, d.CLI.Program))
	if err != nil {
		return "", fmt.Errorf("%w (%w); install %s with `npm install -g %s`, or pass --cli %s=PATH",
			probe.ErrNoCLI, err, d.CLI.Name, d.CLI.Package, d.CLI.Program)
	}
	return filepath.Abs(path)
}

// Arguments implements probe.Driver. The one option that applies goes by its name in this program.
func (d *Driver) Arguments(options probe.Options) []string {
	if options.NoMCP {
		return []string{"--strict-mcp-config"}
	}
	return nil
}

// Prepare implements probe.Driver.
func (d *Driver) Prepare(ctx context.Context, w *probe.Workspace, options probe.Options) (probe.Launcher, error) {
	if options.Kind == routing.Agents {
		return nil, fmt.Errorf("subagents cannot be probed in %s; only skills can", d.CLI.Name)
	}
	program, err := d.program()
	if err != nil {
		return nil, err
	}
	setup, err := newSetup(d.CLI, program, w, options.WithDefaults())
	if err != nil {
		return nil, err
	}
	l := &launcher{setup: setup, arguments: d.Arguments(options)}
	if err := l.prepare(ctx); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}
