package claude

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/routing"
)

// recorded reads a stream from testdata/streams.
func recorded(name string) []string {
	data, _ := os.ReadFile("../../testdata/streams/" + name + ".jsonl")
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

// stream is a run cut down to what is read: Bash in the first turn, a subagent's call, and pdf in the next turn.
var stream = recorded("claude-minimal")

func observeAll(output string, maxTurns int, watched string) *routing.Trial {
	job := routing.Job{Watched: []string{watched}, Positives: []string{watched}}
	observer := probe.NewObserver(&routing.Conditions{Kind: routing.Skills, MaxTurns: maxTurns}, job)
	events := newTranslator(&probe.Listing{}, observer.Observe)
	lines := &lineSplitter{emit: func(line string) {
		if gjson.Valid(line) {
			events.read(gjson.Parse(line))
		}
	}}
	_, _ = lines.Write([]byte(output))
	lines.flush()
	observer.Observe(events.bill())
	return observer.Trial()
}

func TestAStreamOfTheRealCLI(t *testing.T) {
	trial := observeAll(strings.Join(recorded("claude-2.1.358"), "\n"), 6, "pdf")
	want := []routing.Call{
		{Turn: 1, Tool: "Glob", Action: routing.Looks, Input: "*.md", Refused: true, FoundNothing: true},
		{Turn: 2, Tool: "Write", Action: routing.Works, Input: "notes.md", Refused: true},
		{Turn: 3, Tool: "Skill", Action: routing.PicksSkill, Name: "pdf", Refused: true},
	}
	if !slices.Equal(trial.Calls, want) || trial.Ending != routing.Fired || trial.Cost.USD == 0 {
		t.Errorf("%+v", trial)
	}
}

func TestObserverReadsARun(t *testing.T) {
	trial := observeAll(strings.Join(stream, "\r\n"), 6, "pdf") // the result has no newline
	if trial.FiredAt(routing.Skills, "pdf") != 2 || len(trial.Calls) != 2 || trial.Cost.USD != 0.25 ||
		trial.Tokens != (routing.Tokens{Input: 14, Output: 10}) || !slices.Equal(trial.Served,
		[]routing.Served{{Turn: 1, Model: "served"}}) {
		t.Errorf("%+v", trial)
	}
	trial = observeAll(strings.Join(stream, "\n"), 6, "nested")
	if trial.Ending != routing.TurnLimit || trial.Error != nil {
		t.Errorf("a subagent's call is no trigger, and error_max_turns no error: %+v", trial)
	}
}

func TestNoTornOrRepeatedEventChangesTheVerdict(t *testing.T) {
	for i, line := range stream {
		for _, damaged := range []string{line[:len(line)/2], line + "\n" + line, `{"type":"new"}` + "\n" + line} {
			lines := slices.Clone(stream)
			lines[i] = damaged
			trial := observeAll(strings.Join(lines, "\n"), 2, "pdf")
			if trial.Ending != routing.Fired || trial.FiredAt(routing.Skills, "pdf") != 2 {
				t.Errorf("with %s: %+v", damaged, trial)
			}
		}
	}
}

func TestAStreamedMessageEndsOnlyByItsStream(t *testing.T) {
	lines := slices.Concat(stream[1:4], stream[6:7], stream[10:13])
	output := strings.NewReplacer(`"m2"`, `"m1"`, `"content":[`, `"stop_reason":"tool_use","content":[`).
		Replace(strings.Join(lines, "\n"))
	if trial := observeAll(output, 1, "pdf"); trial.FiredAt(routing.Skills, "pdf") != 1 {
		t.Errorf("%+v", trial)
	}
}

func TestLongStringsAreCutAndTheEventSurvives(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		var long strings.Builder
		for long.Len() < 3*maxString {
			long.WriteString([]string{"a", `\`, `"`, "\x01", "é", "\n", "😀"}[rng.IntN(7)])
		}
		line, _ := json.Marshal([]string{long.String(), "kept", long.String(), "last"})
		var got string
		s := &lineSplitter{emit: func(line string) { got = line }}
		for piece := range slices.Chunk(append(line, '\n'), 1+rng.IntN(70_000)) {
			_, _ = s.Write(piece)
		}
		if !gjson.Valid(got) || gjson.Get(got, "1").Str != "kept" || gjson.Get(got, "3").Str != "last" ||
			len(got) > 2*maxString+50 {
			t.Fatalf("%d bytes ending in %q", len(got), got[len(got)-40:])
		}
	}
}

func TestALineOverTheLimitIsSkipped(t *testing.T) {
	huge := `{"type":"result","is_error":true,"x":[` + strings.Repeat("1,", maxLine/2) + "1]}\n"
	if trial := observeAll(huge+strings.Join(stream, "\n"), 6, "pdf"); trial.Ending != routing.Fired {
		t.Errorf("%+v", trial)
	}
}

func FuzzStream(f *testing.F) {
	f.Add(strings.Join(stream, "\n"))
	f.Add(`{"type":"assistant","error":"billing_error",` +
		`"message":{"model":"<synthetic>"}}` + "\n" + `{"type":"system","subtype":"api_retry"}`)
	f.Fuzz(func(t *testing.T, output string) {
		trial := observeAll(output+"\n"+stream[len(stream)-1], 3, "pdf")
		if (trial.Ending == "") == (trial.Error == nil) ||
			(trial.Ending == routing.Fired) != (trial.FiredAt(routing.Skills, "pdf") > 0) {
			t.Errorf("%+v", trial)
		}
	})
}
