// Package clis turns the user's choice of a CLI into its driver. It is the one place that knows them all.
package clis

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/probe/claude"
	"trigger-probe/probe/codex"
	"trigger-probe/probe/copilot"
	"trigger-probe/probe/gemini"
	"trigger-probe/probe/opencode"
	"trigger-probe/probe/server"
)

// Choice is what the user said of the CLI.
type Choice struct {
	CLI             string // NAME or NAME=PATH; empty for Claude Code
	ClaudePath      string
	ScenarioPath    string
	SettingSources  *string // separated by commas
	DisallowedTools string
}

// Default is the CLI that is probed unless another is named.
const Default = "claude"

// others are all but Claude Code.
var others = []*server.CLI{codex.CLI, copilot.CLI, gemini.CLI, opencode.CLI}

// Names are those that --cli takes.
func Names() []string {
	names := []string{Default}
	for _, cli := range others {
		names = append(names, cli.Program)
	}
	return names
}

// nameIn gives the name in a NAME[=PATH].
func nameIn(choice string) string {
	name, _, _ := strings.Cut(choice, "=")
	return cmp.Or(strings.ToLower(strings.TrimSpace(name)), Default)
}

// Driver checks the choice. It starts nothing.
func (c Choice) Driver() (probe.Driver, error) {
	name := nameIn(c.CLI)
	_, path, hasPath := strings.Cut(c.CLI, "=")
	if hasPath && path == "" {
		return nil, fmt.Errorf("--cli %s has no path after the =", c.CLI)
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[2:]) // which a shell leaves as it is after NAME=
	}
	if name == Default {
		c.ClaudePath = cmp.Or(path, c.ClaudePath)
		return c.claudeDriver()
	}
	i := slices.IndexFunc(others, func(cli *server.CLI) bool { return cli.Program == name })
	switch {
	case i < 0:
		return nil, fmt.Errorf("--cli takes NAME or NAME=PATH, and %q is none of %s%s",
			name, strings.Join(Names(), ", "), text.Suggest(name, Names()))
	case c.ScenarioPath != "":
		return nil, fmt.Errorf("--fake simulates only Claude Code, not %s", others[i].Name)
	case c.SettingSources != nil || c.DisallowedTools != "":
		return nil, fmt.Errorf("--setting-sources and --disallowed-tools are Claude Code's, and %s has no such option",
			others[i].Name)
	}
	return &server.Driver{CLI: others[i], Path: path}, nil
}

func (c Choice) claudeDriver() (probe.Driver, error) {
	if strings.HasPrefix(c.DisallowedTools, "-") {
		return nil, fmt.Errorf("%q is no name of a tool", c.DisallowedTools)
	}
	sources, err := cleanSources(c.SettingSources)
	if err != nil {
		return nil, err
	}
	driver := &claude.Driver{SettingSources: sources, DisallowedTools: c.DisallowedTools}
	switch {
	case c.ScenarioPath != "" && c.ClaudePath != "":
		return nil, errors.New("--fake and --claude each choose the CLI; give one")
	case c.ScenarioPath != "":
		scenario, err := fake.Load(c.ScenarioPath)
		return &fake.Driver{Driver: driver, Scenario: scenario}, err
	case c.ClaudePath != "":
		driver.Command = []string{c.ClaudePath}
	}
	return driver, nil
}

func cleanSources(given *string) (*string, error) {
	if given == nil {
		return nil, nil
	}
	sources := strings.FieldsFunc(strings.ToLower(*given), func(r rune) bool { return r == ',' || r == ' ' })
	for _, source := range sources {
		if !slices.Contains([]string{"user", "project", "local"}, source) {
			return nil, fmt.Errorf("--setting-sources takes user, project and local, not %q", source)
		}
	}
	return new(strings.Join(sources, ",")), nil
}
