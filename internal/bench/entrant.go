package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/journal"
)

// entrant is a harness with its flags.
type entrant struct {
	name string
	// commands writes the workload in the harness's format, and returns the command lines that run it.
	commands func(r rig, w workload) ([][]string, error)
	// rates reads each query's trigger rate from what it printed. It is nil for a harness that measures none.
	rates func(out gjson.Result) []gjson.Result
}

func writeFile(content string, path ...string) error {
	file := filepath.Join(path...)
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o600))
}

func product(label string, flags ...string) entrant {
	return entrant{
		name: "trigger-probe, " + label,
		commands: func(r rig, w workload) ([][]string, error) {
			type labelled struct {
				Query    string `json:"query"`
				Positive bool   `json:"should_trigger"`
				History  []turn `json:"history,omitempty"`
			}
			var cases []labelled
			for i, q := range w.queries {
				cases = append(cases, labelled{prompt(i), q.positive, w.historyOf(i)})
			}
			data, err := json.Marshal(cases)
			line := []string{
				r.product, "--cli", r.cli + "=" + r.program, "--skill-name", nameIn(r.cli, target), "--eval-set", "set.json",
			}
			if r.plugin != "" {
				line = append(line, "--plugin-dir", r.plugin)
			}
			if w.runs > 0 {
				line = append(line, "--runs-per-query", strconv.Itoa(w.runs))
			}
			return [][]string{append(line, flags...)}, errors.Join(err, writeFile(string(data), r.workingDir(), "set.json"))
		},
		rates: func(out gjson.Result) []gjson.Result { return out.Get("results.#.trigger_rate").Array() },
	}
}

// peer is the harness that ships in the CLI. Every case is graded on "the target was called", so its score is the
// trigger rate.
var peer = entrant{
	name: "claude plugin eval, 5 workers",
	commands: func(r rig, w workload) (_ [][]string, err error) {
		for i := range w.queries {
			err = errors.Join(err, writePeerCase(filepath.Join(r.plugin, "evals", fmt.Sprintf("q%02d", i)), prompt(i),
				w.historyOf(i)))
		}
		line := []string{
			r.program, "plugin", "eval", r.plugin, "--ablation", "none", "--concurrency", "5",
			"--runs", strconv.Itoa(cmp.Or(w.runs, 5)), "--threshold", "0", "--trust-plugin", "--no-publish", "--json",
		}
		if w.mcpDelay > 0 {
			line = append(line, "--mocks", "off")
		}
		return [][]string{line}, err
	},
	rates: func(out gjson.Result) []gjson.Result { return out.Get("cases.#.aggregates.score").Array() },
}

// oneShotFlags have a CLI do a whole task without a terminal. The prompt follows them.
var oneShotFlags = map[string]string{
	"codex":    "exec --skip-git-repo-check --sandbox workspace-write",
	"copilot":  "--allow-all-tools --prompt",
	"gemini":   "--approval-mode yolo --prompt",
	"opencode": "run --auto",
}

// oneShot runs a CLI's plain command to its end, five times for each query.
var oneShot = entrant{
	name: fmt.Sprintf("one-shot command, %d workers", workers),
	commands: func(r rig, w workload) (lines [][]string, _ error) {
		for range 5 {
			for i := range w.queries {
				words := []string{prompt(i)}
				if r.cli == "opencode" { // which puts quotes around an argument that has spaces
					words = strings.Fields(prompt(i))
				}
				lines = append(lines, slices.Concat([]string{r.program}, strings.Fields(oneShotFlags[r.cli]), words))
			}
		}
		return lines, nil
	},
}

func writePeerCase(dir, query string, history []turn) error {
	definition := fmt.Sprintf(`schema_version: "1.1"
name: %s
execution: {prompt: %q, max_turns: 10, allowed_tools: [Read, Glob, Grep, Skill]}
graders: [{name: fired, type: tool_used, tool: Skill, input_match: '"%s"'}]
`, filepath.Base(dir), query, target)
	if history == nil {
		return writeFile(definition, dir, "case.yaml")
	}
	var transcript strings.Builder
	parent := "null"
	for i, t := range history {
		id := fmt.Sprintf(`"00000000-0000-4000-8000-%012d"`, i)
		fmt.Fprintf(&transcript, `{"type":%q,"uuid":%s,"parentUuid":%s,"timestamp":"2026-01-01T00:00:00.000Z",`+
			`"message":{"role":%[1]q,"content":[{"type":"text","text":%[4]q}]}}`+"\n", t.Role, id, parent, t.Content)
		parent = id
	}
	return errors.Join(
		writeFile(definition+"context: {history_file: history.jsonl}\n", dir, "case.yaml"),
		writeFile(transcript.String(), dir, "history.jsonl"),
	)
}

// ownTime adds up the runs' seconds in a journal, or is 0 without one.
func ownTime(path string) (seconds float64) {
	if b, err := journal.Read(path); err == nil {
		for _, t := range b.Trials {
			seconds += t.Seconds
		}
	}
	return seconds
}
