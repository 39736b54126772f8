// Package imaginary shows all that a new CLI needs. Its CLI is a few lines of Go with tool names of its own.
package imaginary

import (
	"context"
	"fmt"
	"testing"

	"trigger-probe/internal/conformance"
	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, func(t *testing.T, scenario *fake.Scenario) (*testkit.World, probe.Driver) {
		return testkit.Bare(t), driver{scenario}
	})
}

type driver struct{ scenario *fake.Scenario }

func (driver) Name() string                     { return "Imaginary" }
func (driver) Find() error                      { return nil }
func (driver) Arguments(probe.Options) []string { return nil }

func (d driver) Prepare(_ context.Context, w *probe.Workspace, options probe.Options) (probe.Launcher, error) {
	listing := &probe.Listing{Conditions: options.Conditions(w)}
	listing.Conditions.CLI = "Imaginary"
	listing.Conditions.CLIVersion = "1"
	listing.NoFiles = "it has no working folder"
	for _, installed := range d.scenario.Skills {
		entry := probe.Entry{Name: installed.Name, ListedAs: installed.Name, Shown: routing.Whole}
		entry.Description = installed.Description
		for _, draft := range options.Drafts {
			if draft.Name == installed.Name {
				entry.Description = draft.Description
			}
		}
		listing.Skills = append(listing.Skills, entry)
	}
	return &cli{d.scenario, listing}, nil
}

// cli is both the launcher and every session, as it has no state. It runs no tool, which is its gate.
type cli struct {
	scenario *fake.Scenario
	listing  *probe.Listing
}

func (c *cli) Listing() *probe.Listing                                     { return c.listing }
func (c *cli) Activate(context.Context) error                              { return nil }
func (c *cli) Start(context.Context, *probe.Folder) (probe.Session, error) { return c, nil }
func (c *cli) Close()                                                      {}

func (c *cli) Run(ctx context.Context, prompt probe.Prompt, observer *probe.Observer) {
	script := c.scenario.Script(c.scenario.Match(prompt.Query, fmt.Sprint(c.listing.Skills, prompt.History)), 0)
	for step := 0; !observer.Decided(); step++ {
		turn := script.Next()
		switch turn.Fault {
		case fake.Hang:
			<-ctx.Done()
			return
		case "bad_key":
			observer.Observe(probe.Failed{Failure: &routing.Failure{Kind: routing.ErrCredentials, Message: "no entry"}})
		case "throttle":
			observer.Observe(probe.Retrying{Cause: "busy", Throttled: true})
		default:
			tell(observer, step, turn)
		}
	}
}

func tell(observer *probe.Observer, step int, turn fake.Turn) {
	observer.Observe(probe.TurnBegan{Model: "dream"})
	observer.Observe(probe.Said{Text: turn.Say})
	answered := true
	for i, wanted := range append(turn.Calls, turn.Call) {
		call := routing.Call{Tool: "conjure"}
		switch {
		case wanted.Skill != "":
			call = routing.Call{Tool: "recall", Action: routing.PicksSkill, Name: wanted.Skill}
		case wanted.Tool == "Write":
			call = routing.Call{Tool: "inscribe", Action: routing.Works}
		case wanted.Tool == "":
			continue
		}
		answered = false
		observer.Observe(probe.Called{ID: fmt.Sprint(step, "-", i), Call: call})
	}
	observer.Observe(probe.TurnEnded{Answered: answered})
}
