package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// behaviour is one thing that a model may do on a query for pdf, which is a negative if it starts with "!".
type behaviour struct {
	fake.Query
	want string // see outcome
}

// outcome sums up a result of one run: its ending or error kind, its reason, and the skills called.
func outcome(r testkit.Result, i int) string {
	result := r.Get(fmt.Sprint("results.", i))
	kind, _, _ := strings.Cut(result.Get("errors.0").Str, ":")
	parts := []string{result.Get("endings.@keys.0").Str + kind, result.Get("why.reason").Str}
	if result.Get("explicit").Bool() {
		parts[0] = "explicit"
	}
	for _, name := range result.Get("invoked_skills.@keys").Array() {
		parts = append(parts, name.Str)
	}
	if result.Get("triggers").Int() > result.Get("first_turn_triggers").Int() {
		parts = append(parts, "late")
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// comparablePath is a report less what the two CLIs word or price in their own ways.
const comparablePath = `{summary,precision,recall,precision_interval,recall_interval,served_models,` +
	`model_unrecorded_runs,errored_runs,` +
	`total_api_calls,leaks,warnings,"results":results.#.{query,trigger_rate,triggers,runs,errored_runs,pass,` +
	`invoked_skills,served_models,` +
	`model_unrecorded_runs,interval,first_turn_triggers,endings,why,explicit,"explain":explain.#.{ending,calls,` +
	`reply,error.kind}}}|@pretty`

// behave probes pdf once on each behaviour, and requires the same report of the fake CLI and the real one.
func behave(t *testing.T, behaviours []behaviour, code int, flags ...string) {
	t.Helper()
	s := scenario()
	var queries []string
	for _, b := range behaviours {
		queries = append(queries, b.Query.Query)
		if query, isNegative := strings.CutPrefix(b.Query.Query, "!"); isNegative {
			b.Query.Query = query + " on a negative"
			queries[len(queries)-1] = "!" + b.Query.Query
		}
		s.Queries = append(s.Queries, b.Query)
	}
	var reports []string
	testkit.Both(t, s, func(w *testkit.World) {
		w.Set("pdf", queries...)
		args := append([]string{"--runs-per-query", "1", "--num-workers", "4", "--explain"}, flags...)
		if code != 0 {
			args = append(args, "--timeout", w.HangTimeout())
		}
		r := w.Measure(args...).Exits(code).Conforms("report")
		for i, b := range behaviours {
			if got := outcome(r, i); got != b.want {
				w.Errorf("%s: got %q, want %q\n%s", b.Query.Query, got, b.want, r.Get(fmt.Sprint("results.", i, ".explain.@ugly")))
			}
		}
		if left := w.Processes(); len(left) > 0 {
			w.Errorf("still running: %q", left)
		}
		reports = append(reports, r.Get(comparablePath).Raw)
	})
	if len(reports) == 2 && reports[0] != reports[1] {
		t.Errorf("the fake CLI and the real one differ:\n%s", cmp.Diff(reports[0], reports[1]))
	}
}

func TestEndings(t *testing.T) {
	t.Parallel()
	readsSkillFile := usesWith("Read", `{"file_path":".claude/skills/pdf/SKILL.md"}`)
	bash := uses("Bash")
	behave(t, []behaviour{
		{always("fires at once", loads("pdf")), "fired pdf"},
		{always("answers", says("Here is how.")), "answered answered"},
		{always("writes", uses("Write"), says("Done.")), "started_work started_work"},
		{always("asks", uses("AskUserQuestion"), says("Tell me.")), "asked_user asked_user"},
		{always("writes first", uses("Write"), loads("pdf")), "fired pdf late"},
		{always("edits first", bash, uses("Edit"), loads("pdf")), "fired pdf late"},
		{always("asks first", uses("AskUserQuestion"), loads("pdf")), "fired pdf late"},
		{always("reads the file", readsSkillFile, says("Done.")), "answered read_skill_file"},
		{always("!writes", uses("Write"), loads("pdf")), "started_work"},
		{always("!asks", uses("AskUserQuestion"), loads("pdf")), "asked_user"},
		{always("!starts a workflow", uses("Workflow"), loads("pdf")), "started_work"},
		{always("never decides", bash, bash, bash, bash, loads("pdf")), "turn_limit turn_limit"},
		{always("fires in the last turn", bash, bash, bash, loads("pdf")), "fired pdf late"},
		{always("looks in vain", uses("Glob"), uses("Read"), says("No such file.")), "answered missing_files"},
		{always("another tool first", bash, uses("Read"), loads("pdf")), "fired pdf late"},
		{always("another skill first", loads("docx"), loads("pdf")), "fired docx pdf late"},
		{always("a rival wins", loads("docx"), uses("Write")), "started_work rival_won docx"},
		{always("second of parallel calls", together(bash, loads("pdf"))), "fired pdf"},
		{always("first of parallel calls", together(loads("pdf"), loads("docx"))), "fired docx pdf"},
		{always("fires and writes", together(loads("pdf"), uses("Write"))), "fired pdf"},
		{always("asks and fires", together(uses("AskUserQuestion"), loads("pdf"))), "fired pdf"},
		{always("weighs every skill in prose", fake.Turn{Prose: 3000, Call: fake.Call{Skill: "pdf"}}), "fired pdf"},
		{always("no model is named", fake.Turn{Call: fake.Call{Skill: "pdf"}, Model: new("")}), "fired pdf"},
		{always("delegates", fake.Turn{Call: fake.Call{Agent: "pdf"}}, says("I cannot.")), "answered answered"},
	}, 0, "--max-turns", "4")
}

func TestKeepGoing(t *testing.T) {
	t.Parallel()
	behave(t, []behaviour{
		{always("!writes", uses("Write"), loads("pdf")), "fired fired pdf late"},
		{always("!asks", uses("AskUserQuestion"), loads("pdf")), "fired fired pdf late"},
	}, 0, "--keep-going")
}

func TestNamesAndQueries(t *testing.T) {
	t.Parallel()
	behave(t, []behaviour{
		{always("a leading slash", loads("/pdf")), "fired pdf"},
		{always("another case", loads("PDF")), "answered rival_won PDF"},
		{always("a longer name", loads("pdf-tools")), "answered rival_won pdf-tools"},
		{always("a plugin's namesake", loads("office:pdf")), "answered rival_won office:pdf"},
		{always("an alias", loads("sheet")), "answered rival_won office:sheet"},
		{always("only a path", usesWith("Read", `{"file_path":"pdf"}`), says("Use the pdf skill.")),
			"answered missing_files"},
		{always("--help me", loads("pdf")), "fired pdf"},
		{always("日本語 \"quoted\" %PATH% $(x) & 😀\nsecond line", loads("pdf")), "fired pdf"},
		{fake.Query{Query: "/tmp/a.pdf fill it", IfListed: "Installed wording", Runs: [][]fake.Turn{{loads("pdf")}}},
			"fired pdf"},
		{always("/nosuch command", loads("pdf")), "fired pdf"},
		{always("/pdf fill it", suffers("bad_key")), "explicit"},
		{always("/manual go", suffers("bad_key")), "explicit explicit_call"},
		{always("/new", suffers("bad_key")), "explicit explicit_call"},
	}, 0)
}

func TestBrokenStreams(t *testing.T) {
	t.Parallel()
	bash := uses("Bash")
	behave(t, []behaviour{
		{always("cut after the call", then(loads("pdf"), fake.Cut)), "fired pdf"},
		{always("cut after another call", then(bash, fake.Cut), loads("pdf")), "fired pdf"},
		{always("cut inside the call", then(loads("docx"), fake.CutMid), loads("pdf")), "fired pdf"},
		{always("cut in prose", then(says("Let me"), fake.Cut), loads("pdf")), "fired pdf"},
		{always("not streamed", suffers(fake.Cut), together(loads("pdf"), loads("docx"))), "fired docx pdf"},
		{always("not streamed, and no fire", suffers(fake.Cut), says("No.")), "answered answered"},
		{always("not streamed, and a write", suffers(fake.Cut), uses("Write")), "started_work started_work"},
		{always("throttled", suffers("throttle"), suffers("overloaded"), loads("pdf")), "fired pdf"},
		{always("noise", then(bash, fake.Noise), then(loads("pdf"), fake.Noise)), "fired pdf late"},
		{always("a line of 10 MB", fake.Turn{Prose: 2_700_000, Call: fake.Call{Skill: "pdf"}}), "fired pdf"},
		{always("dies after the call", then(loads("pdf"), fake.Crash)), "fired pdf"},
	}, 0)
}

func TestErrorsAreNoMisses(t *testing.T) {
	t.Parallel()
	behave(t, []behaviour{
		{always("works", loads("pdf")), "fired pdf"},
		{always("hangs", suffers(fake.Hang)), "timeout"},
		{always("hangs later", uses("Bash"), then(says("Hm"), fake.Hang)), "timeout"},
		{always("hangs after the call", then(loads("pdf"), fake.Hang)), "fired pdf"},
		{always("crashes", then(says("Hm"), fake.Crash)), "exit"},
		{always("is refused", suffers("bad_request")), "api_error"},
	}, 3)
}

func TestQuietExitAndPhases(t *testing.T) {
	t.Parallel()
	testkit.Both(t, scenario(always("quits", then(says("Hm"), fake.Quit)), always("hangs", suffers(fake.Hang))),
		func(w *testkit.World) {
			w.Set("pdf", "!quits", "!hangs")
			args := w.WithCLI("--runs-per-query", "1", "--timeout", w.HangTimeout())
			if w.API != nil {
				args[len(args)-1] = w.Write("quiet-claude", fmt.Sprintf("#!/bin/sh\n%q \"$@\"\nexit 0\n", w.CLI))
			}
			w.Run(args...).Exits(3, "no_result: the CLI ended without a result",
				"timeout: time ran out before the model's first response").
				Has("results.#.pass", "[null,null]", "precision", "null", "recall", "null", "summary.errored", "2",
					"errored_runs", "2")
		})
}

func TestFatalErrorsStopTheBatch(t *testing.T) {
	t.Parallel()
	for fault, want := range map[fake.Fault]string{
		"bad_key": "credentials: the API answered 401", "unknown_model": "unknown_model:", "no_credit": "allowance:",
		"allowance":   "allowance is spent",
		"usage_limit": "allowance: API Error: 400 You have reached",
	} {
		s, queries := scenario(), []string{}
		for i := range 20 {
			queries = append(queries, fmt.Sprint("query ", i))
			s.Queries = append(s.Queries, always(queries[i], suffers(fault)))
		}
		t.Run(string(fault), func(t *testing.T) {
			testkit.Both(t, s, func(w *testkit.World) {
				w.Set("pdf", queries...)
				if fault == "allowance" {
					w.Env = append(w.Env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy")
				}
				w.Measure("--num-workers", "2").Exits(3, want).Conforms("report").
					Has("total_api_calls", "1", "missing_runs", "40", "served_models", "[]")
			})
		})
	}
}

func TestNotLoggedIn(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario())
	w.Env = append(w.Env, "ANTHROPIC_API_KEY=")
	w.Measure("--skill-name", "pdf", "--query", "q", "--num-workers", "1").Exits(3, "credentials: Not logged in").
		Has("total_api_calls", "1")
}

func TestAHookThatBlocksThePromptIsNoMiss(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("pdf"))))
	w.Write(w.Home+"/.claude/settings.json",
		`{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"exit 2"}]}]}}`)
	probe := []string{"--skill-name", "pdf", "--query", "q", "--runs-per-query", "1"}
	w.Measure(probe...).Exits(3, "never asked the model", "UserPromptSubmit (user)", "the API key from ANTHROPIC_API_KEY")
	w.Measure(append(probe, "--no-hooks")...).Exits(0).Has("recall", "1")
}

func TestARunStopsPayingAtItsDecision(t *testing.T) {
	t.Parallel()
	s := scenario(always("fires", loads("pdf"), uses("Bash")),
		always("writes", fake.Turn{Call: fake.Call{Tool: "Write", Tokens: 60_000}}))
	s.TokensPerSecond = 200
	w := testkit.Real(t, s)
	w.Set("pdf", "fires", "!writes")
	r := w.Measure("--runs-per-query", "3", "--model", "sonnet").Exits(0, "is an alias").
		Has("requested_model", `"sonnet"`, "served_models", `["served-1"]`, "precision", "1", "recall", "1")
	requests, written := w.API.Requests(), map[string]int{}
	for _, request := range requests {
		if request.Usage.CacheWrite > 0 {
			written[request.Query]++
		}
	}
	if len(requests) != 6 || written["fires"] != 1 || written["writes"] != 1 {
		t.Errorf("%d requests, with cache writes %v; want one request a run and one write a query", len(requests), written)
	}
	if r.Get("cost_usd").Float() <= 0 || r.Get("tokens.cache_read").Int() == 0 {
		t.Errorf("no cost was taken: %s", r.Get("tokens"))
	}
	if strings.Contains(w.Read(w.Home+"/.claude.json"), "skillUsage") {
		t.Error("the target was loaded, which counts as use")
	}
}
