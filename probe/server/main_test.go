//go:build unix

// The tests of this package run the whole program on the real CLIs, each in a sealed home with a scripted API.
package server_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/fake/api"
	"trigger-probe/internal/journal"
	"trigger-probe/internal/testkit"
	"trigger-probe/probe/codex"
	"trigger-probe/probe/copilot"
	"trigger-probe/probe/gemini"
	"trigger-probe/probe/opencode"
	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

var allCLIs = []*server.CLI{gemini.CLI, copilot.CLI, opencode.CLI, codex.CLI}

// TestMain builds the program, if there is a CLI to run it on.
func TestMain(m *testing.M) {
	isGiven := func(cli *server.CLI) bool { return os.Getenv(testkit.Variable(cli.Program)) != "" }
	if slices.ContainsFunc(allCLIs, isGiven) {
		testkit.Main(m)
	} else {
		m.Run()
	}
}

// world is a user's machine with one CLI. Its scenario may be changed until the first command runs.
type world struct {
	*testkit.World
	cli      string
	scenario *fake.Scenario
}

const installedWording = "Installed wording: fill and merge PDF files."

func newWorld(t *testing.T, cli string) *world {
	scenario := &fake.Scenario{Model: "served-1", Skills: []fake.Skill{
		{Name: "pdf", Description: installedWording, Body: "PDF-BODY"},
		{Name: "docx", Description: "Edit Word documents.", Body: "DOCX-BODY"},
	}}
	return &world{testkit.RealOf(t, scenario, cli), cli, scenario}
}

// onEach runs a test on the named CLIs, or on all four.
func onEach(t *testing.T, test func(*world), names ...string) {
	t.Parallel()
	for _, cli := range allCLIs {
		if len(names) == 0 || slices.Contains(names, cli.Program) {
			t.Run(cli.Program, func(t *testing.T) {
				t.Parallel()
				test(newWorld(t, cli.Program))
			})
		}
	}
}

// script says what the model does on a query.
func (w *world) script(query string, turns ...fake.Turn) {
	w.scenario.Queries = append(w.scenario.Queries, fake.Query{Query: query, Runs: [][]fake.Turn{turns}})
}

func loads(skill string) fake.Turn { return fake.Turn{Call: fake.Call{Skill: skill}} }

// uses takes the tool's arguments as pairs of a name and a value.
func uses(tool string, pairs ...string) fake.Turn {
	input := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		input[pair[0]] = pair[1]
	}
	return fake.Turn{Call: fake.Call{Tool: tool, Input: json.RawMessage(server.Encode(input))}}
}

// once is the arguments for one run of each query of the set, unless the flags say otherwise.
// It clears the journal.
func (w *world) once(flags ...string) []string {
	w.Must(os.RemoveAll(w.journal()))
	for _, usual := range [][]string{{"--runs-per-query", "1"}, {"--num-workers", "4"}} {
		if !slices.Contains(flags, usual[0]) {
			flags = append(flags, usual...)
		}
	}
	return append(flags, "--skill-name", "pdf", "--journal", w.journal())
}

func (w *world) journal() string { return w.Root + "/journal.jsonl" }

// trial is the last that the journal has of a query.
func (w *world) trial(query string) *routing.Trial {
	w.Helper()
	stored, err := journal.Read(w.journal())
	w.Must(err)
	for _, trial := range slices.Backward(stored.Trials) {
		if trial.Query == query {
			return trial
		}
	}
	w.Fatalf("%q was not run", query)
	return nil
}

// setting sets a value in the user's settings, which must be JSON.
func (w *world) setting(path string, value any) {
	settings, err := server.ReadSettings(w.Machine.SettingsFile())
	w.Must(err)
	edit := server.NewEdit(settings)
	edit.Set(path, value)
	text, err := edit.Text()
	w.Must(err)
	w.Write(w.Machine.SettingsFile(), text)
}

// codexSettings adds lines at the top level of Codex's settings.
func (w *world) codexSettings(lines ...string) {
	w.Write(w.Machine.SettingsFile(), w.Read(w.Machine.SettingsFile())+strings.Join(lines, "\n")+"\n")
}

// commit makes the current folder a repository.
func (w *world) commit() {
	w.Git("init", "-q")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Start")
}

// wrapCLI has a line of shell run before each start of the CLI, and returns the flag for that.
func (w *world) wrapCLI(line string) []string {
	script := w.Write(w.Root+"/wrapper", "#!/bin/sh\n"+line+"\nexec "+server.Quote(w.CLI)+` "$@"`+"\n")
	return []string{"--cli", w.cli + "=" + script}
}

// firstRequests are those that began a session.
func (w *world) firstRequests() []api.Request {
	return slices.DeleteFunc(w.API.Requests(), func(r api.Request) bool { return !r.First })
}

// sent checks which texts the model was given, in any request.
func (w *world) sent(want map[string]bool) {
	w.Helper()
	for text, wanted := range want {
		holds := func(r api.Request) bool { return strings.Contains(r.Body, text) }
		if slices.ContainsFunc(w.API.Requests(), holds) != wanted {
			w.Errorf("%q was sent to the model: %v", text, !wanted)
		}
	}
}

// toolsIn names the tools of a request. Codex describes most of its own inside that for scripts.
func toolsIn(request string) string {
	return gjson.Get(request, `[tools,input.#(type=="additional_tools").tools]`).Raw
}

func (w *world) leavesNothing() {
	w.Helper()
	w.Eventually("no process is left", func() bool { return len(w.Processes()) == 0 })
	if left := w.Litter(); len(left) > 0 {
		w.Errorf("left behind: %q", left)
	}
}
