//go:build unix

package server_test

import (
	"bufio"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
)

// hookEvents are each CLI's names for the start of a session, a prompt, and the end of the model's work.
var hookEvents = map[string][3]string{
	"gemini":  {"SessionStart", "BeforeAgent", "AfterAgent"},
	"copilot": {"sessionStart", "userPromptSubmitted", "agentStop"},
	"codex":   {"SessionStart", "UserPromptSubmit", "Stop"},
}

// installHooks adds one for each event. Each counts its runs in a file, and the first two add text.
func (w *world) installHooks() {
	hooks := server.Object{}
	for i, event := range hookEvents[w.cli] {
		name := []string{"session", "prompt", "stop"}[i]
		output := server.Object{"additionalContext": "FROM-" + name + "-HOOK"}
		if w.cli != "copilot" {
			output["hookEventName"] = event
			output = server.Object{"hookSpecificOutput": output}
		}
		if name == "stop" {
			output = server.Object{}
		}
		command := fmt.Sprintf("cat > /dev/null; echo >> %s/%s-runs; echo '%s'", w.Root, name, server.Encode(output))
		hooks[event] = []server.Object{{"hooks": []server.Object{{"type": "command", "command": command}}}}
		if w.cli == "copilot" {
			hooks[event] = []server.Object{{"type": "command", "bash": command}}
		}
	}
	switch w.cli {
	case "gemini":
		w.setting("hooks", hooks)
	case "copilot":
		w.WriteJSON(w.Home+"/.copilot/hooks/mine.json", server.Object{"version": 1, "hooks": hooks})
	case "codex":
		w.WriteJSON(w.Home+"/.codex/hooks.json", server.Object{"hooks": hooks})
		w.trustCodexHooks()
	}
}

// trustCodexHooks does what a user does in Codex's review of new hooks.
func (w *world) trustCodexHooks() {
	cmd := exec.Command(w.CLI, "app-server")
	cmd.Dir = w.Dir
	cmd.Env = w.Env
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	w.Must(inErr, outErr, cmd.Start())
	fmt.Fprintln(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`)
	fmt.Fprintln(stdin, `{"id":2,"method":"hooks/list","params":{}}`)
	var answer gjson.Result
	for lines := bufio.NewScanner(stdout); answer.Get("id").Int() != 2 && lines.Scan(); {
		answer = gjson.Parse(lines.Text())
	}
	for _, hook := range answer.Get("result.data.0.hooks").Array() {
		w.codexSettings(fmt.Sprintf("hooks.state.%q.trusted_hash = %q", hook.Get("key").Str, hook.Get("currentHash").Str))
	}
	w.Must(stdin.Close(), cmd.Wait())
}

func (w *world) runsOf(name string) int { return len(w.Read(w.Root + "/" + name + "-runs")) }

func TestHooksThatShapeThePromptAreReplayed(t *testing.T) {
	onEach(t, func(w *world) {
		w.installHooks()
		w.Set("pdf", "one", "two")
		var before [3]int
		for _, mode := range []struct {
			name string
			runs [3]int // of the session hook, the prompt hook and the other
		}{{"none", [3]int{0, 0, 0}}, {"prompt", [3]int{1, 2, 0}}, {"all", [3]int{1, 2, 4}}} {
			earlier := len(w.firstRequests())
			w.Measure(w.once("--hooks", mode.name, "--runs-per-query", "2")...).
				Exits(0).Has("errored_runs", "0")
			for i, name := range []string{"session", "prompt", "stop"} {
				if runs := w.runsOf(name) - before[i]; runs != mode.runs[i] {
					w.Errorf("--hooks %s: the %s hook ran %d times", mode.name, name, runs)
				}
				before[i] = w.runsOf(name)
			}
			for _, request := range w.firstRequests()[earlier:] {
				for _, text := range []string{"FROM-session-HOOK", "FROM-prompt-HOOK"} {
					if count := strings.Count(request.Body, text); count != mode.runs[0] {
						w.Errorf("--hooks %s: a request has %s %d times", mode.name, text, count)
					}
				}
			}
		}
	}, "gemini", "copilot", "codex")
}

const openCodePlugin = `import { appendFileSync } from "node:fs"
appendFileSync(%q, "\n")
export const Mine = async () => ({
  "experimental.chat.system.transform": async (_, output) => { output.system.push("FROM-PLUGIN") },
})
`

func (w *world) installPlugin() {
	w.Write(w.Home+"/.config/opencode/plugins/mine.js", fmt.Sprintf(openCodePlugin, w.Root+"/session-runs"))
}

func TestOpenCodesPluginsLoadWholeOrNotAtAll(t *testing.T) {
	onEach(t, func(w *world) {
		w.installPlugin()
		w.Set("pdf", "q")
		w.Measure(w.once("--hooks", "none")...).Exits(0).Lacks("mine.js")
		w.sent(map[string]bool{"FROM-PLUGIN": false})
		if w.runsOf("session") > 0 {
			w.Error("the plugin was loaded")
		}
		w.Measure(w.once()...).Exits(0, "cannot be replayed", "the plugin mine.js")
		w.sent(map[string]bool{"FROM-PLUGIN": true})
	}, "opencode")
}

func TestNothingOfTheUsersStartsBeforeTheYes(t *testing.T) {
	onEach(t, func(w *world) {
		w.allowEverything()
		if w.cli == "opencode" {
			w.installPlugin()
		} else {
			w.installHooks()
		}
		w.Measure("skills", "--hooks", "all").Exits(0).Has(`skills.#(name=="pdf").description_shown`, `"whole"`)
		if w.runsOf("session")+w.runsOf("prompt")+w.runsOf("stop")+len(w.API.Requests()) > 0 {
			w.Error("a hook ran, or the model was called")
		}
		w.Set("pdf", "q")
		w.Measure(w.once("--strict-mcp-config")...).Exits(0).Has("errored_runs", "0")
		if server.Exists(w.Root + "/server-starts") {
			w.Error("the MCP server started")
		}
	})
}
