package fake

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"trigger-probe/probe"
	"trigger-probe/probe/claude"
)

// Driver is that of Claude Code, with the fake CLI in place of the real one.
type Driver struct {
	*claude.Driver
	Scenario *Scenario
	// Home is the simulated user's folder. If it is empty, each workspace gets one.
	Home string

	installing sync.Mutex
}

// Find implements probe.Driver.
func (*Driver) Find() error { return nil }

// Prepare implements probe.Driver.
func (d *Driver) Prepare(ctx context.Context, w *probe.Workspace, options probe.Options) (probe.Launcher, error) {
	if err := d.install(w); err != nil {
		return nil, err
	}
	options.Simulated = true
	return d.Driver.Prepare(ctx, w, options)
}

// Ask implements probe.Asker.
func (d *Driver) Ask(ctx context.Context, w *probe.Workspace, question probe.Question) (probe.Answer, error) {
	if err := d.install(w); err != nil {
		return probe.Answer{}, err
	}
	return d.Driver.Ask(ctx, w, question)
}

// install sets up the simulated user's folder, and puts the fake CLI in place of the real one.
func (d *Driver) install(w *probe.Workspace) error {
	d.installing.Lock()
	defer d.installing.Unlock()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	home := cmp.Or(d.Home, filepath.Join(w.Scratch, "simulation"))
	if _, err := os.Stat(scenarioFile(home, "")); err != nil {
		if err := errors.Join(d.Scenario.split(home), d.Scenario.Install(home)); err != nil {
			return err
		}
	}
	if fakeCLI := []string{self, command, home}; !slices.Equal(d.Command, fakeCLI) { // calls under way are reading it
		d.Command = fakeCLI
		d.ConfigDir = home
	}
	return nil
}

// split writes a scenario for each query, since a process plays only one. That of the empty query is for all others.
func (s *Scenario) split(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries := map[string][]Query{"": nil}
	for _, q := range s.Queries {
		entries[q.Query] = append(entries[q.Query], q)
	}
	for query, queries := range entries {
		part := Scenario{Model: s.Model, FirstResponse: s.FirstResponse, TokensPerSecond: s.TokensPerSecond}
		part.Queries = queries
		if query == "" {
			part.Answers = s.Answers
		}
		data, err := json.Marshal(part)
		if err := errors.Join(err, os.WriteFile(scenarioFile(dir, query), data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func scenarioFile(dir, query string) string {
	return filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(query)))))
}
