//go:build unix

package server_test

import (
	"testing"

	"trigger-probe/internal/conformance"
	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
	"trigger-probe/probe"
	"trigger-probe/probe/server"
)

func TestConformance(t *testing.T) {
	for _, cli := range allCLIs {
		t.Run(cli.Program, func(t *testing.T) {
			conformance.Run(t, func(t *testing.T, scenario *fake.Scenario) (*testkit.World, probe.Driver) {
				w := testkit.RealOf(t, scenario, cli.Program)
				return w, &server.Driver{CLI: cli, Path: w.CLI}
			})
		})
	}
}
