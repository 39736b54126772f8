package testkit

import (
	"fmt"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/fake/api"
	"trigger-probe/internal/testkit/sealed"
)

// Variable names the one that holds a real CLI's path.
func Variable(cli string) string { return "TRIGGER_PROBE_TEST_" + strings.ToUpper(cli) }

// Program returns a real CLI's path, from its Variable. None on the PATH is ever used.
// Without one it skips the test, or fails it if TRIGGER_PROBE_TEST_STRICT is set.
func Program(t testing.TB, cli string) string {
	t.Helper()
	variable := Variable(cli)
	if path := os.Getenv(variable); path != "" {
		return path
	}
	advice := fmt.Sprintf("no real CLI; install one and test with it: %s=$(.ci/install-cli %s) go test -timeout 30m "+
		"./...", variable, cli)
	if os.Getenv("TRIGGER_PROBE_TEST_STRICT") != "" {
		t.Fatal(advice)
	}
	t.Skip(advice)
	return ""
}

// Real is a world in which the real Claude Code talks to a scripted API on loopback.
func Real(t testing.TB, s *fake.Scenario) *World {
	t.Helper()
	w := RealOf(t, s, "claude")
	w.flags = []string{"--claude", w.CLI}
	return w
}

// RealOf is Real for any CLIs, named as --cli does. They share the home and the API, and w.CLI is the first one's.
func RealOf(t testing.TB, s *fake.Scenario, clis ...string) *World {
	t.Helper()
	first := Program(t, clis[0])
	w := Bare(t)
	w.CLI = first
	w.API = &api.Server{Scenario: s, Kill: w.killSession}
	if clis[0] != "claude" {
		w.API.Kill = w.killServers
	}
	server := httptest.NewServer(w.API)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	for _, cli := range slices.Backward(clis) {
		w.Machine = sealed.Machine{CLI: cli, Program: Program(t, cli), Home: w.Home, API: server.URL}
		env, err := w.Machine.SetUp(s)
		w.Must(err)
		w.Env = append(w.Env, env...)
		w.flags = append([]string{"--cli", cli + "=" + w.Machine.Program}, w.flags...)
	}
	return w
}

// killServers kills all that a batch has started in this world, since one process serves many sessions.
func (w *World) killServers(string, fake.Fault) {
	isMark := func(entry string) bool { return strings.HasPrefix(entry, "TRIGGER_PROBE_BATCH=") }
	for _, p := range w.Running() {
		if env, _ := p.Environ(); slices.ContainsFunc(env, isMark) {
			_ = p.Kill()
		}
	}
}
