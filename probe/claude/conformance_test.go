package claude_test

import (
	"testing"

	"trigger-probe/internal/conformance"
	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
	"trigger-probe/probe"
	"trigger-probe/probe/claude"
)

func TestConformanceOnTheFakeCLI(t *testing.T) {
	conformance.Run(t, func(t *testing.T, scenario *fake.Scenario) (*testkit.World, probe.Driver) {
		return testkit.Bare(t), &fake.Driver{Driver: &claude.Driver{}, Scenario: scenario}
	})
}

func TestConformanceOnTheRealCLI(t *testing.T) {
	conformance.Run(t, func(t *testing.T, scenario *fake.Scenario) (*testkit.World, probe.Driver) {
		w := testkit.Real(t, scenario)
		return w, &claude.Driver{Command: []string{w.CLI}}
	})
}
