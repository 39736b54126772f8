package probe

import (
	"slices"
	"testing"

	"trigger-probe/routing"
)

func calls(id string, action routing.Action, name string) Called {
	return Called{ID: id, Call: routing.Call{Action: action, Name: name}}
}

var (
	began     = TurnBegan{Model: "m"}
	ended     = TurnEnded{}
	answered  = TurnEnded{Answered: true}
	picksA    = calls("a", routing.PicksSkill, "a")
	picksB    = calls("b", routing.PicksSkill, "b")
	writes    = calls("w", routing.Works, "")
	asks      = calls("q", routing.Asks, "")
	breaksOff = Failed{&routing.Failure{Kind: routing.ErrExit}}
)

func TestTheRuleForEndingARun(t *testing.T) {
	positive := routing.Job{Watched: []string{"a"}, Positives: []string{"a"}}
	negative := routing.Job{Watched: []string{"a"}}
	both := routing.Job{Watched: []string{"a", "b"}, Positives: []string{"a"}}
	for _, c := range []struct {
		name      string
		job       routing.Job
		keepGoing bool
		events    []Event // the last one decides
		want      routing.Ending
	}{
		{"a fire, at the end of its message", positive, false, []Event{began, picksA, picksB, ended}, routing.Fired},
		{"a fire, once work begins", positive, false, []Event{began, picksA, writes}, routing.Fired},
		{"a fire in a broken message", positive, false, []Event{began, picksA, TurnAbandoned{}}, routing.Fired},
		{"a fire before an error", positive, false, []Event{began, picksA, breaksOff}, routing.Fired},
		{"a fire after work", positive, false, []Event{writes, ended, asks, ended, picksA, ended}, routing.Fired},
		{"an answer", positive, false, []Event{began, answered}, routing.Answered},
		{"the turn limit", positive, false, []Event{ended, TurnAbandoned{}, ended, ended}, routing.TurnLimit},
		{"a negative's work", negative, false, []Event{began, writes}, routing.StartedWork},
		{"a negative's question", negative, false, []Event{began, asks, ended}, routing.AskedUser},
		{"--keep-going", negative, true, []Event{writes, ended, picksA, ended}, routing.Fired},
		{"a sweep, until all are decided", both, false, []Event{picksA, ended, writes}, routing.StartedWork},
		{"a sweep, past a negative's end", both, false, []Event{writes, ended, picksA, ended}, routing.StartedWork},
		{"a subagent is no skill", negative, false, []Event{calls("x", routing.PicksAgent, "a"), answered}, routing.Answered},
		{
			"a hook sends the model back", positive, false,
			[]Event{TurnEnded{Answered: true, MayGoOn: true}, picksA, ended}, routing.Fired,
		},
		{"no hook does", positive, false, []Event{TurnEnded{Answered: true, MayGoOn: true}, Finished{}}, routing.Answered},
	} {
		observer := NewObserver(&routing.Conditions{Kind: routing.Skills, MaxTurns: 3, KeepGoing: c.keepGoing}, c.job)
		for i, event := range c.events {
			observer.Observe(event)
			if observer.Decided() != (i == len(c.events)-1) {
				t.Errorf("%s: after event %d, decided = %v", c.name, i+1, observer.Decided())
			}
		}
		if trial := observer.Trial(); trial.Ending != c.want || trial.Error != nil {
			t.Errorf("%s: %+v", c.name, trial)
		}
	}
}

func TestWhatATrialKeeps(t *testing.T) {
	observer := NewObserver(&routing.Conditions{Kind: routing.Skills, MaxTurns: 6}, routing.Job{Watched: []string{"a"}})
	look := calls("l", routing.Looks, "")
	withInput := look
	withInput.Call.Input = " *.pdf "
	for _, event := range []Event{
		began, look, withInput, Allowed{ID: "l"}, FoundNothing{ID: "l"}, FoundNothing{ID: "unknown"}, ended,
		TurnBegan{Model: "fallback"}, Said{Text: "None here."}, answered,
		picksA, Billed{CostUSD: 0.5},
	} {
		observer.Observe(event)
	}
	trial := observer.Trial()
	wantCalls := []routing.Call{{Turn: 1, Action: routing.Looks, Input: "*.pdf", FoundNothing: true}}
	wantServed := []routing.Served{{Turn: 1, Model: "m"}, {Turn: 2, Model: "fallback"}}
	if !slices.Equal(trial.Calls, wantCalls) || !slices.Equal(trial.Served, wantServed) {
		t.Errorf("%+v", trial)
	}
	if trial.Reply != "None here." || trial.Cost.USD != 0.5 || trial.Turns != 2 {
		t.Errorf("%+v", trial)
	}
}

func TestARunThatIsLeftUndecidedIsAnError(t *testing.T) {
	observer := NewObserver(&routing.Conditions{MaxTurns: 6}, routing.Job{Watched: []string{"a"}})
	observer.Observe(began)
	if trial := observer.Trial(); trial.Error == nil || trial.Error.Kind != routing.ErrNoResult {
		t.Errorf("%+v", trial)
	}
}
