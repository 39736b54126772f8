//go:build unix

package server_test

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"trigger-probe/internal/fake"
	"trigger-probe/routing"
)

func TestAFatalErrorStopsTheBatch(t *testing.T) {
	onEach(t, func(w *world) {
		faults := map[fake.Fault]routing.ErrorKind{
			"unknown_model": routing.ErrModel, "no_credit": routing.ErrAllowance, "allowance": routing.ErrAllowance,
		}
		for fault := range faults {
			w.script(string(fault), fake.Turn{Fault: fault})
		}
		for fault, kind := range faults {
			w.Set("pdf", string(fault))
			before := len(w.API.Requests())
			r := w.Measure(w.once("--runs-per-query", "5")...)
			failure := w.trial(string(fault)).Error
			requests := len(w.API.Requests()) - before
			if r.Code != 3 || failure == nil || failure.Kind != kind || requests > 3 {
				w.Errorf("%s: exit %d after %d requests, with %+v", fault, r.Code, requests, failure)
			}
		}
	})
}

func TestAFailedRunIsAnErrorAndTheRestGoOn(t *testing.T) {
	onEach(t, func(w *world) {
		w.script("first", loads("pdf"))
		w.script("refused", fake.Turn{Fault: "bad_request"})
		w.script("crashes", fake.Turn{Say: "Well", Fault: fake.Crash})
		w.script("overloaded", fake.Turn{Fault: "overloaded"}, loads("pdf"))
		w.script("cut", fake.Turn{Say: "Half of an answer", Fault: fake.CutMid}, loads("pdf"))
		w.Set("pdf", "first", "!refused", "!crashes", "overloaded", "cut")
		w.Measure(w.once("--num-workers", "1")...)
		for _, query := range []string{"refused", "crashes"} {
			if trial := w.trial(query); trial.Error == nil || trial.Error.Kind.Fatal() {
				w.Errorf("%s: %+v, %+v", query, trial, trial.Error)
			}
		}
		if trial := w.trial("overloaded"); trial.Ending != routing.Fired {
			w.Errorf("overloaded: %+v, %+v", trial, trial.Error)
		}
		// Whether the CLI tries again or not, half an answer is no miss.
		if trial := w.trial("cut"); trial.Ending != routing.Fired && trial.Error == nil {
			w.Errorf("cut: %+v", trial)
		}
		w.leavesNothing()
	})
}

func TestARunCostsNoRequestPastItsDecisionAndItsTokensAreCounted(t *testing.T) {
	onEach(t, func(w *world) {
		w.scenario.FirstResponse = fake.Duration(200 * time.Millisecond)
		w.scenario.TokensPerSecond = 400
		command := uses("Bash", "command", "ls")
		w.script("fires", loads("pdf"))
		w.script("answers", fake.Turn{Say: "Like this."})
		w.script("late", command, loads("pdf"))
		w.script("never", command, command, command, command)
		w.Set("pdf", "fires", "answers", "late", "never")
		w.Measure(w.once("--max-turns", "3")...).Exits(0).Has("results.#.triggers", "[1,0,1,0]")
		for query, want := range map[string]int{"fires": 1, "answers": 1, "late": 2, "never": 3} {
			var billed fake.Usage
			requests := 0
			for _, request := range w.API.Requests() {
				if request.Query == query {
					billed.Add(request.Usage)
					requests++
				}
			}
			tokens := w.trial(query).Tokens
			if requests != want || tokens.Output != int64(billed.Output) || tokens.CacheRead != int64(billed.CacheRead) ||
				tokens.Input != int64(billed.Input+billed.CacheWrite) {
				w.Errorf("%s: %d requests were billed %+v, and the run has %+v", query, requests, billed, tokens)
			}
		}
	})
}

func TestAnInterruptedBatchIsReportedAndLeavesNothing(t *testing.T) {
	onEach(t, func(w *world) {
		w.allowEverything()
		w.script("fires", loads("pdf"))
		w.script("hangs", fake.Turn{Fault: fake.Hang})
		w.Set("pdf", "fires", "!hangs")
		p := w.Start(w.once()...)
		w.Eventually("one run has ended and one hangs", func() bool {
			return strings.Contains(w.Read(w.journal()), `"ending":"fired"`) && len(w.firstRequests()) == 2
		})
		w.Must(p.Process.Signal(syscall.SIGINT))
		time.Sleep(300 * time.Millisecond) // signals sent together merge
		w.Must(p.Process.Signal(syscall.SIGINT))
		p.Finish().Exits(130, "Ctrl-C again").Conforms("report").Has("recall", "1", "stopped", `"interrupted"`)
		w.leavesNothing()
	})
}
