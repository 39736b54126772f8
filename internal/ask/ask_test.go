package ask_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/costguard"
	"trigger-probe/internal/ask"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
	"trigger-probe/probe"
	"trigger-probe/probe/claude"
	"trigger-probe/routing"
)

var scenario = &fake.Scenario{
	Model:  "served-model",
	Skills: []fake.Skill{{Name: "pdf", Description: "Fill PDF forms."}},
	Answers: []fake.Answer{
		{IfAsked: "in words", Fault: fake.Prose},
		{IfAsked: "wrongly", Fault: fake.InvalidObject},
		{IfAsked: "never", Fault: fake.Hang},
		{IfAsked: "no credit", Fault: "no_credit"},
		{IfAsked: "bad key", Fault: "bad_key"},
		{IfAsked: "throttled", Fault: "throttle", Object: json.RawMessage(`{"colour":"red"}`)},
		{IfAsked: "of \"grass\"\n", Object: json.RawMessage(`{"colour":"green"}`)},
		{IfAsked: "Name a colour", Object: json.RawMessage(`{"colour":"blue"}`)},
	},
}

func job(texts ...string) ask.Job {
	const schema = `{"type":"object","required":["colour"],"properties":{"colour":{"type":"string"}}}`
	j := ask.Job{Purpose: "Naming colours"}
	for _, text := range texts {
		j.Questions = append(j.Questions, probe.Question{System: "Name a colour.", Text: text, Schema: []byte(schema)})
	}
	return j
}

func optionsIn(w *testkit.World) ask.Options {
	w.Enter()
	o := ask.DefaultOptions()
	o.Workers = 2
	o.Env.Driver = &fake.Driver{Driver: &claude.Driver{}, Scenario: scenario}
	if w.CLI != "" {
		o.Env.Driver = &claude.Driver{Command: []string{w.CLI}}
	}
	return o
}

func silentUser() batch.User {
	return batch.User{Tell: func(string) {}, Progress: func(probe.Progress) {}}
}

// summary gives each result's object, or its kind of error.
func summary(outcome *ask.Outcome) string {
	var parts []string
	for _, result := range outcome.Results {
		failure, failed := errors.AsType[*routing.Failure](result.Err)
		switch {
		case failed:
			parts = append(parts, string(failure.Kind))
		case result.Err != nil:
			parts = append(parts, result.Err.Error())
		default:
			parts = append(parts, string(result.Object))
		}
	}
	return strings.Join(parts, ", ")
}

func expect(w *testkit.World, o ask.Options, user batch.User, j ask.Job, want string) *ask.Outcome {
	w.Helper()
	outcome, err := o.Run(context.Background(), user, j)
	w.Must(err)
	if got := summary(outcome); got != want {
		w.Errorf("got %s, want %s: %+v", got, want, outcome.Results)
	}
	if litter := w.Litter(); len(litter) > 0 {
		w.Errorf("left behind: %q", litter)
	}
	return outcome
}

func TestEachQuestionGetsItsOwnResult(t *testing.T) {
	testkit.Both(t, scenario, func(w *testkit.World) {
		j := job("of \"grass\"\nin May", "in words", "wrongly", "throttled", "of the sky")
		outcome := expect(w, optionsIn(w), silentUser(), j,
			`{"colour":"green"}, prose, invalid_object, {"colour":"red"}, {"colour":"blue"}`)
		for i, result := range outcome.Results {
			if result.Model != "served-model" || result.CostUSD <= 0 || result.Tokens.Output == 0 {
				w.Errorf("result %d lacks its model or its cost: %+v", i, result)
			}
		}
		if outcome.Calls != 5 || outcome.Stopped != nil {
			w.Errorf("%d calls, stopped by %v", outcome.Calls, outcome.Stopped)
		}
	})
}

func TestAFatalFailureStopsTheRest(t *testing.T) {
	testkit.Both(t, scenario, func(w *testkit.World) {
		o := optionsIn(w)
		o.Workers = 1
		outcome := expect(w, o, silentUser(), job("no credit", "sky"), "allowance, it was not asked")
		if outcome.Stopped == nil || strings.Contains(outcome.Stopped.Error(), "--resume") {
			w.Errorf("stopped by %v", outcome.Stopped)
		}
		expect(w, o, silentUser(), job("bad key", "sky"), "credentials, it was not asked")
	})
}

func TestACallThatHangsTimesOut(t *testing.T) {
	testkit.Both(t, scenario, func(w *testkit.World) {
		o := optionsIn(w)
		o.Env.Timeout = 500 * time.Millisecond
		expect(w, o, silentUser(), job("never"), "timeout")
	})
}

func TestLimitsAndTheUserStopCalls(t *testing.T) {
	w := testkit.Fake(t, scenario)
	o := optionsIn(w)
	o.Workers = 1
	const onlyFirst = `{"colour":"blue"}, it was not asked`

	capped := o
	capped.MaxCostUSD = 1e-9
	outcome := expect(w, capped, silentUser(), job("a", "b"), onlyFirst)
	if !errors.Is(outcome.Stopped, costguard.ErrOverBudget) {
		t.Errorf("stopped by %v", outcome.Stopped)
	}

	drain := make(chan struct{})
	interrupting := silentUser()
	interrupting.Drain = drain
	interrupting.Progress = func(p probe.Progress) {
		if p.Running == 1 {
			close(drain)
		}
	}
	expect(w, o, interrupting, job("a", "b"), onlyFirst)

	var told []string
	declining := batch.User{Confirm: func() bool { return false }}
	declining.Tell = func(line string) { told = append(told, line) }
	_, err := o.Run(t.Context(), declining, job("a", "b"))
	const notice = "[Naming colours: 2 calls (cap 100), 1 at a time, at most 10 min. " +
		"The model is simulated, so nothing is billed.]"
	if !errors.Is(err, batch.ErrDeclined) || fmt.Sprint(told) != notice {
		t.Errorf("%v after %q", err, told)
	}

	o.MaxCalls = 1
	_, err = o.Run(t.Context(), silentUser(), job("a", "b"))
	if err == nil || !strings.Contains(err.Error(), "--max-calls 2") {
		t.Errorf("over the cap: %v", err)
	}
}

func TestAQuestionShowsAndStartsNothingOfTheUsers(t *testing.T) {
	w := testkit.Real(t, scenario)
	marker := filepath.Join(w.Root, "ran")
	helperRan := filepath.Join(w.Root, "helper-ran")
	hook := fmt.Sprintf(`[{"hooks":[{"type":"command","command":"touch %s"}]}]`, marker)
	w.Write(".claude/settings.json", fmt.Sprintf(`{"env":{"CLAUDE_CODE_DISABLE_ATTACHMENTS":""},
		"apiKeyHelper":"touch %s; echo key",
		"hooks":{"SessionStart":%s,"UserPromptSubmit":%[2]s,"PreToolUse":%[2]s,"Stop":%[2]s,"SessionEnd":%[2]s}}`,
		helperRan, hook))
	w.Write(".mcp.json", fmt.Sprintf(`{"mcpServers":{"notes":{"command":"touch","args":[%q]}}}`, marker))
	w.Write("CLAUDE.md", "PRIVATE memory")
	secret := w.Write("secret.txt", "PRIVATE file")
	w.Env = append(w.Env, "CLAUDE_CODE_ENTRYPOINT=claude-desktop")
	o := optionsIn(w)
	o.Env.Cwd = w.Dir
	o.Env.Model = "claude-sonnet-4-6"

	user := silentUser()
	user.Confirm = func() bool {
		_, err := os.Stat(helperRan)
		return err != nil && len(w.API.Requests()) == 0
	}
	expect(w, o, user, job("/pdf See @secret.txt and @"+secret), `{"colour":"blue"}`)

	requests := w.API.Requests()
	body := requests[0].Body
	if len(requests) != 1 || strings.Contains(body, "PRIVATE") || strings.Contains(body, "Fill PDF forms") {
		t.Errorf("%d requests, the first: %s", len(requests), body)
	}
	for _, tool := range gjson.Get(body, "tools").Array() {
		if tool.Get("name").Str != fake.AnswerTool && !tool.Get("defer_loading").Bool() {
			t.Errorf("the model is offered %s", tool.Get("name"))
		}
	}
	if model := gjson.Get(body, "model").Str; model != o.Env.Model {
		t.Errorf("asked %s", model)
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("a hook or a server ran")
	}
}
