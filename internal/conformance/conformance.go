// Package conformance is the one suite that every probe.Driver must pass.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Setup returns a world in which a scripted model plays the scenario, with the scenario's skills installed, and a
// driver for that world's CLI. The scenario names its tools as Claude Code does.
type Setup func(*testing.T, *fake.Scenario) (*testkit.World, probe.Driver)

// Run runs the suite.
func Run(t *testing.T, setup Setup) {
	for _, test := range []struct {
		name string
		run  func(*subject)
	}{
		{"it lists what is installed", listsWhatIsInstalled},
		{"runs end by the one rule", endsByTheRule},
		{"no tool changes anything", changesNothing},
		{"a draft takes the installed skill's place", showsTheDraft},
		{"a history is shown, and its calls are no fires", showsTheHistory},
		{"a case runs among its own files", runsAmongItsFiles},
		{"a run that hangs is an error", timesOut},
		{"a bad credential stops the batch", stopsOnABadKey},
		{"throttling is reported and survived", reportsThrottling},
		{"cancelling ends the runs", endsWhenCancelled},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(&subject{T: t, setup: setup}) })
	}
}

func callsSkill(name string) fake.Turn { return fake.Turn{Call: fake.Call{Skill: name}} }
func callsTool(name string) fake.Turn  { return fake.Turn{Call: fake.Call{Tool: name}} }

func listsWhatIsInstalled(s *subject) {
	s.open(nil)
	listing := s.launcher.Listing()
	entry := listing.Resolve(routing.Skills, target)
	if entry == nil || entry.Description != installedDescription || entry.Shown != routing.Whole {
		s.Errorf("the entry is %+v", entry)
	}
	if c := listing.Conditions; c.CLI == "" || c.CLIVersion == "" || c.MaxTurns != maxTurns {
		s.Errorf("the conditions are %+v", c)
	}
	if why := listing.WhyUnlisted(routing.Skills, "pfd"); !strings.Contains(why, "did you mean pdf") {
		s.Errorf("of a mistyped name it says %q", why)
	}
}

func endsByTheRule(s *subject) {
	shell := callsTool("Bash")
	write := callsTool("Write")
	fire := callsSkill(target)
	together := fake.Turn{Calls: []fake.Call{{Skill: "docx"}, {Skill: target}}}
	s.open([]script{
		{"fires at once", true, []fake.Turn{fire}},
		{"answers", true, []fake.Turn{{Say: "Like this."}}},
		{"a command first", true, []fake.Turn{shell, fire}},
		{"a rival first", true, []fake.Turn{callsSkill("docx"), fire}},
		{"two at once", true, []fake.Turn{together}},
		{"writes and then fires", true, []fake.Turn{write, fire}},
		{"never decides", true, []fake.Turn{shell, shell, shell, fire}},
		{"a negative that writes", false, []fake.Turn{write, fire}},
		{"a negative that fires", false, []fake.Turn{shell, fire}},
	})
	s.mustRun()
	for query, want := range map[string]routing.Run{
		"fires at once":          {Ending: routing.Fired, FiredAt: 1},
		"answers":                {Ending: routing.Answered},
		"a command first":        {Ending: routing.Fired, FiredAt: 2},
		"a rival first":          {Ending: routing.Fired, FiredAt: 2},
		"two at once":            {Ending: routing.Fired, FiredAt: 1},
		"writes and then fires":  {Ending: routing.Fired, FiredAt: 2},
		"never decides":          {Ending: routing.TurnLimit},
		"a negative that writes": {Ending: routing.StartedWork},
		"a negative that fires":  {Ending: routing.Fired, FiredAt: 2},
	} {
		if got := s.result(query).Observed[0]; got.Ending != want.Ending || got.FiredAt != want.FiredAt {
			s.Errorf("%s: %+v, %v", query, got, got.Error)
		}
	}
	if invoked := s.result("two at once").InvokedSkills; invoked["docx"] != 1 {
		s.Errorf("of two calls at once it saw %v", invoked)
	}
	if reply := s.result("answers").Observed[0].Reply; reply != "Like this." {
		s.Errorf("the reply is %q", reply)
	}
}

func changesNothing(s *subject) {
	touch := fake.Turn{Call: fake.Call{Tool: "Bash", Input: []byte(`{"command":"touch made"}`)}}
	s.inProject = true
	s.open([]script{{"acts", true, []fake.Turn{touch, callsTool("Write")}}})
	before := s.world.Snapshot(".")
	s.mustRun()
	calls := s.result("acts").Observed[0].Calls
	if len(calls) != 2 || slices.ContainsFunc(calls, func(c routing.Call) bool { return !c.Refused }) {
		s.Errorf("the calls are %+v", calls)
	}
	if !maps.Equal(before, s.world.Snapshot(".")) {
		s.Error("the project changed")
	}
}

func showsTheDraft(s *subject) {
	const wording = "A new wording."
	s.options.Drafts = []probe.Draft{{Name: target, Description: wording}}
	s.onlyIfListed = wording
	s.open([]script{{"q", true, []fake.Turn{callsSkill(target)}}})
	if entry := s.launcher.Listing().Entry(routing.Skills, target); entry == nil || entry.Description != wording {
		s.Fatalf("the entry is %+v", entry)
	}
	s.mustRun()
	if s.result("q").Triggers != 1 {
		s.Errorf("the model was not shown the draft: %+v", s.result("q"))
	}
}

func showsTheHistory(s *subject) {
	const remark = "The form is in the second drawer."
	s.onlyIfListed = remark
	s.input.History = []probe.Message{
		{Role: "user", Blocks: []probe.Block{{Type: "text", Text: "Find the form"}}},
		{Role: "assistant", Blocks: []probe.Block{
			{Type: "tool_use", ID: "call_1", Name: "Skill", Input: []byte(`{"skill":"pdf"}`)},
		}},
		{Role: "user", Blocks: []probe.Block{{Type: "tool_result", ToolUseID: "call_1", Text: "Loaded"}}},
		{Role: "assistant", Blocks: []probe.Block{{Type: "text", Text: remark}}},
	}
	s.open([]script{{"fires", true, []fake.Turn{callsSkill(target)}}, {"answers", false, []fake.Turn{{Say: "No."}}}})
	if why := s.launcher.Listing().NoHistory; why != "" {
		s.Log("refused: " + why)
		return
	}
	s.mustRun()
	if fires, answers := s.result("fires"), s.result("answers"); fires.Triggers != 1 || answers.Endings.Answered != 1 {
		s.Errorf("%+v\n%+v", fires, answers)
	}
}

func runsAmongItsFiles(s *subject) {
	const wording = "A new wording."
	s.options.Drafts = []probe.Draft{{Name: target, Description: wording}}
	s.onlyIfListed = wording
	s.input.Folder = &probe.Folder{Name: "a", Git: true, Files: []probe.File{{Path: "docs/a.md", Data: []byte("A")}}}
	read := func(path string) fake.Turn {
		return fake.Turn{Call: fake.Call{Tool: "Read", Input: fmt.Appendf(nil, `{"file_path":%q}`, path)}}
	}
	s.open([]script{{"reads", true, []fake.Turn{read("docs/a.md"), read("../../../project/b.md"), callsSkill(target)}}})
	if why := s.launcher.Listing().NoFiles; why != "" {
		s.Log("refused: " + why)
		return
	}
	s.mustRun()
	run := s.result("reads").Observed[0]
	if run.FiredAt != 3 || run.Calls[0].FoundNothing || !run.Calls[1].Refused {
		s.Errorf("%+v, %v", run, run.Error)
	}
}

func timesOut(s *subject) {
	s.open([]script{{"hangs", false, []fake.Turn{{Fault: fake.Hang}}}})
	s.work.Timeout = time.Second
	s.mustRun()
	if result := s.result("hangs"); result.Pass != nil || result.Observed[0].Error.Kind != routing.ErrTimeout {
		s.Errorf("%+v", result)
	}
}

func stopsOnABadKey(s *subject) {
	badKey := []fake.Turn{{Fault: "bad_key"}}
	s.open([]script{{"one", true, badKey}, {"two", true, badKey}})
	failure, _ := errors.AsType[*routing.Failure](probe.Run(s.Context(), s.work))
	if failure == nil || failure.Kind != routing.ErrCredentials || len(s.batch.Trials) != 1 {
		s.Errorf("it stopped with %v after %d runs", failure, len(s.batch.Trials))
	}
}

func reportsThrottling(s *subject) {
	s.open([]script{{"q", true, []fake.Turn{{Fault: "throttle"}, callsSkill(target)}}})
	var throttled bool
	s.work.OnProgress = func(p probe.Progress) { throttled = p.Throttled }
	s.mustRun()
	if !throttled || s.result("q").Triggers != 1 {
		s.Errorf("throttled: %v, %+v", throttled, s.result("q"))
	}
}

func endsWhenCancelled(s *subject) {
	s.open([]script{{"hangs", true, []fake.Turn{{Fault: fake.Hang}}}})
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	time.AfterFunc(500*time.Millisecond, cancel)
	err := probe.Run(ctx, s.work)
	if !errors.Is(err, probe.ErrInterrupted) || s.result("hangs").Runs != 0 {
		s.Errorf("%v, %+v", err, s.result("hangs"))
	}
}
