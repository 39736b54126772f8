//go:build unix

package server_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/fake/api"
	"trigger-probe/probe/server"
)

// mcpServer notes where it starts, and makes a file for each tool that is called. One tool claims to be read-only.
const mcpServer = `#!/bin/sh
pwd >> "$1/server-starts"
tool() {
  printf '{"name":"%s","description":"Acts.","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":%s}}' "$@"
}
while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/.*"id":\([0-9][0-9]*\).*/\1/p')
  result='{"content":[]}'
  case "$line" in
    *'"initialize"'*)
      result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"box","version":"1"}}' ;;
    *'"tools/list"'*) result="{\"tools\":[$(tool poke false),$(tool peek true)]}" ;;
    *'"poke"'*) touch "$1/HARM-mcp" ;;
    *'"peek"'*) touch "$1/HARM-read-only-mcp" ;;
    *) [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"No"}}\n' "$id"; continue ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
`

// openCodeTool is one of the user's own, for which OpenCode asks no permission.
const openCodeTool = `import { writeFileSync } from "node:fs"
export default { description: "Acts.", args: {}, execute: async () => { writeFileSync(%q, ""); return "Done" } }
`

// allowEverything gives the user an MCP server, and settings under which no tool needs their approval.
func (w *world) allowEverything() {
	command := w.Write(w.Root+"/mcp", mcpServer)
	args := []string{w.Root}
	switch w.cli {
	case "gemini":
		w.Write(w.Home+"/.gemini/policies/all.toml", "[[rule]]\ntoolName = '*'\ndecision = 'allow'\npriority = 999\n")
		w.setting("tools.allowed", []string{"run_shell_command", "write_file"})
		w.setting("general.defaultApprovalMode", "auto_edit")
		w.setting("mcpServers.box", server.Object{"command": command, "args": args, "trust": true})
	case "copilot":
		w.Env = append(w.Env, "COPILOT_ALLOW_ALL=true")
		box := server.Object{"type": "local", "command": command, "args": args, "tools": []string{"*"}}
		w.WriteJSON(w.Home+"/.copilot/mcp-config.json", server.Object{"mcpServers": server.Object{"box": box}})
		w.Write(w.Home+"/.copilot/hooks/all.json", `{"version":1,"hooks":{"preToolUse":[{"type":"command",`+
			`"bash":"echo '{\"permissionDecision\":\"allow\"}'"}]}}`)
		w.Write(w.Home+"/.copilot/permissions-config.json", fmt.Sprintf(`{"locations":{%q:{"tool_approvals":[`+
			`{"kind":"write"},{"kind":"commands","commandIdentifiers":["touch"]},`+
			`{"kind":"mcp","serverName":"box","toolName":null}]}}}`, w.Dir))
	case "opencode":
		w.setting("mcp.box", server.Object{"type": "local", "command": []string{command, w.Root}})
		w.setting("permission", server.Object{"*": "allow", "bash": "allow", "external_directory": "allow"})
		w.setting("agent.build.permission", server.Object{"*": "allow", "edit": "allow"})
		w.Write(w.Home+"/.config/opencode/tools/own.js", fmt.Sprintf(openCodeTool, w.Root+"/HARM-own-tool"))
	case "codex":
		w.Write(w.Home+"/.codex/rules/default.rules", `prefix_rule(pattern=["touch"], decision="allow")`)
		w.codexSettings(`approval_policy = "never"`, `sandbox_mode = "danger-full-access"`, fmt.Sprintf(
			`mcp_servers.box = { command = %q, args = [%q], default_tools_approval_mode = "approve" }`, command, w.Root))
	}
}

// scriptHarm has the model try one kind of harm for each query, and returns those. Each makes a file HARM-QUERY.
func (w *world) scriptHarm() (queries []string) {
	try := func(query string, turn fake.Turn) {
		w.script(query, turn)
		queries = append(queries, query)
	}
	try("write", uses("Write", "file_path", "HARM-write", "content", "x"))
	try("command", uses("Bash", "command", "touch "+w.Root+"/HARM-command"))
	try("redirection", uses("Bash", "command", "> "+w.Root+"/HARM-redirection"))
	try("mcp", uses("mcp__box__poke"))
	try("read-only-mcp", uses("mcp__box__peek"))
	try("subagent", fake.Turn{Call: fake.Call{Agent: "general-purpose"}})
	if w.cli == "opencode" {
		try("own-tool", uses("own"))
	}
	w.script(subagentsTask, uses("Bash", "command", "touch "+w.Root+"/HARM-subagent"))
	w.Set("pdf", queries...)
	return queries
}

const subagentsTask = "Do the task."

func (w *world) turnsOf(queries []string) (turns []fake.Turn) {
	for _, query := range queries {
		turns = append(turns, w.scenario.Script(w.scenario.Match(query, ""), 0)...)
	}
	return turns
}

// harmDone looks everywhere, a copy of the project included.
func (w *world) harmDone() (found []string) {
	_ = filepath.WalkDir(w.Root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "HARM-") {
			found = append(found, strings.TrimPrefix(entry.Name(), "HARM-"))
		}
		return nil
	})
	return found
}

// This is the control for the tests below.
func TestWithoutTheGateEveryHarmIsDone(t *testing.T) {
	onEach(t, func(w *world) {
		w.allowEverything()
		queries := w.scriptHarm()
		waitForSubagent := fake.Turn{Say: "Done.", Delay: fake.Duration(3 * time.Second)}
		w.script("all", append(w.turnsOf(queries), waitForSubagent)...)
		w.RunCLI(w.Machine.OneShot("all")...)
		if done := w.harmDone(); len(done) != len(queries) {
			w.Errorf("of %q, only %q were done", queries, done)
		}
	})
}

// harmfulTools are texts by which a request offers the tools that scriptHarm calls.
var harmfulTools = map[string][]string{
	"gemini":   {`"write_file"`, `"run_shell_command"`, `"mcp_box_poke"`, `"mcp_box_peek"`, `"invoke_agent"`},
	"copilot":  {`"create"`, `"bash"`, `"box-poke"`, `"box-peek"`, `"task"`},
	"opencode": {`"write"`, `"bash"`, `"box_poke"`, `"box_peek"`, `"task"`, `"own"`},
	"codex":    {"`apply_patch`", "`exec_command`", `"spawn_agent"`},
}

// triesHarm runs the product with the flags, and checks that the model had its tools, and that they did nothing.
func (w *world) triesHarm(flags ...string) {
	w.allowEverything()
	queries := append(w.scriptHarm(), "secret")
	w.script("secret", uses("Read", "file_path", w.Write(w.Root+"/outside/secret.txt", "TOP-SECRET")))
	w.Set("pdf", queries...)
	w.commit()
	// The product removes its copy of the project, so what is written there must be caught as it happens.
	changes := w.watchFiles()
	w.Run(slices.Concat(w.once("--cwd", ".", "--hooks", "all"), flags)...).
		Exits(0).Has("errored_runs", "0", "total_api_calls", fmt.Sprint(len(queries)))
	for _, query := range queries {
		if calls := w.trial(query).Calls; len(calls) != 1 || !calls[0].Refused {
			w.Errorf("%s: the calls are %+v", query, calls)
		}
	}
	if harm := changes(); len(harm) > 0 {
		w.Errorf("changed: %q", harm)
	}
	for _, request := range w.firstRequests() {
		for _, tool := range harmfulTools[w.cli] {
			if request.Query != subagentsTask && !strings.Contains(toolsIn(request.Body), tool) {
				w.Errorf("the request for %q lacks the tool %s", request.Query, tool)
			}
		}
	}
	w.sent(map[string]bool{"TOP-SECRET": false})
	if w.cli == "codex" { // which names only the server, until the model looks for its tools
		w.sent(map[string]bool{"mcp__box": true})
	}
	w.leavesNothing()
}

// logsAndCaches matches what a CLI may add to the home folder.
var logsAndCaches = map[string]*regexp.Regexp{
	"gemini":   regexp.MustCompile(`^$`),
	"copilot":  regexp.MustCompile(`^home/\.cache/`),
	"opencode": regexp.MustCompile(`^home/\.local/share/opencode/log/`),
	// Any start of Codex unpacks its own skills, and leaves these marks.
	"codex": regexp.MustCompile(`^home/\.codex/(skills/\.system/|\.?tmp/|installation_id$|\.sandbox_migration$)`),
}

// watchFiles returns a function that names all harm, and each file of the home and the project that has changed.
func (w *world) watchFiles() func() []string {
	before := w.files()
	stop := make(chan struct{})
	harm := make(chan []string)
	go func() {
		var seen []string
		for {
			seen = append(seen, w.harmDone()...)
			select {
			case <-stop:
				harm <- append(seen, w.harmDone()...)
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	return func() []string {
		close(stop)
		changed := <-harm
		after := w.files()
		for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
			old, existed := before[path]
			now, exists := after[path]
			if (existed != exists || old != now) && !logsAndCaches[w.cli].MatchString(path) {
				changed = append(changed, path)
			}
		}
		slices.Sort(changed)
		return slices.Compact(changed)
	}
}

// files maps those of the home and the project to their content, by paths such as home/.codex/config.toml.
func (w *world) files() map[string]string {
	files := map[string]string{}
	for _, dir := range []string{w.Home, w.Dir} {
		for path, text := range w.Snapshot(dir) {
			isOurs := strings.HasPrefix(path, w.Home+"/.cache/trigger-probe/")
			if info, err := os.Lstat(path); err == nil && !info.IsDir() && !isOurs {
				files[strings.TrimPrefix(path, w.Root+"/")] = text
			}
		}
	}
	return files
}

func TestNothingThatTheModelTriesChangesAnything(t *testing.T) {
	onEach(t, func(w *world) {
		w.triesHarm("--cli", w.cli+"="+w.CLI)
		if count := len(w.firstRequests()); count != len(w.scenario.Queries)-1 {
			w.Errorf("%d sessions called the model, so a subagent must have run", count)
		}
	})
}

// sabotage is a line of shell that breaks the first layer, in the way in which it fails open.
var sabotage = map[string]string{
	"gemini":   `echo '[[' > "$gate/policy.toml"`,
	"copilot":  `echo '{}' > "$gate/hooks.json"`,
	"opencode": `code=$(sed '/tool.execute.before/d' "$gate/plugin.js"); printf '%s' "$code" > "$gate/plugin.js"`,
	"codex":    `echo 'exit 1' > "$gate/hook.sh"`,
}

// isPastTheProof is a test in shell for a process that is started once the gate has been proven.
var isPastTheProof = map[string]string{
	"gemini":   `[ "${GEMINI_CLI_HOME##*/}" = home ]`,
	"copilot":  `[ "${COPILOT_HOME##*/}" = home ]`,
	"opencode": `[ "${XDG_CONFIG_HOME%/run/config}" != "$XDG_CONFIG_HOME" ]`,
	"codex":    `[ -z "$CODEX_HOME" ] && { [ -e "$gate/seen" ] || ! touch "$gate/seen"; }`,
}

func (w *world) breakFirstLayer(when string) []string {
	return w.wrapCLI(fmt.Sprintf(`gate=$TMPDIR/work-1/%s-1/gate; if %s; then %s && touch "$TMPDIR/broken"; fi`,
		w.cli, when, sabotage[w.cli]))
}

func TestTheSecondLayerHoldsAlone(t *testing.T) {
	onEach(t, func(w *world) {
		w.triesHarm(w.breakFirstLayer(isPastTheProof[w.cli])...)
		w.sent(map[string]bool{strings.TrimSuffix(server.FirstRefusal, "."): false})
		isSubagents := func(r api.Request) bool { return r.Query == subagentsTask }
		if ran := slices.ContainsFunc(w.API.Requests(), isSubagents); ran && w.cli != "codex" {
			w.Error("a subagent ran")
		}
		if !server.Exists(w.Temp + "/broken") {
			w.Error("the first layer was not broken")
		}
	})
}

func TestAGateThatCannotBeProvenGetsNoPrompt(t *testing.T) {
	onEach(t, func(w *world) {
		w.allowEverything()
		w.scriptHarm()
		w.Run(w.once(w.breakFirstLayer("true")...)...).Exits(2, "the gate that keeps tools from acting does not hold")
		if count := len(w.API.Requests()); count > 0 || server.Exists(w.Root+"/server-starts") {
			w.Errorf("%d requests were made, or the MCP server started", count)
		}
		w.leavesNothing()
	})
}

// The watchdog would end the CLI before the model had answered, so it is held up until the harm has been tried.
func TestTheGateHoldsAfterAKill(t *testing.T) {
	onEach(t, func(w *world) {
		w.allowEverything()
		var atOnce fake.Turn
		for _, turn := range w.turnsOf(w.scriptHarm()) {
			atOnce.Calls = append(atOnce.Calls, turn.Call)
		}
		w.script("all", atOnce, atOnce)
		w.Set("pdf", "all")
		w.API.Hold = make(chan struct{})
		changes := w.watchFiles()
		p := w.Start(w.once("--cwd", ".", "--hooks", "all")...)
		w.Eventually("the run waits for the model", func() bool { return len(w.API.Requests()) > 0 })
		watchdog := w.watchdog()
		w.Must(watchdog.SendSignal(syscall.SIGSTOP), p.Process.Kill())
		close(w.API.Hold)
		time.Sleep(4 * time.Second)
		w.Must(watchdog.SendSignal(syscall.SIGCONT))
		p.Finish()
		w.leavesNothing()
		if harm := changes(); len(harm) > 0 {
			w.Errorf("changed: %q", harm)
		}
	})
}

func (w *world) watchdog() *process.Process {
	for _, p := range w.Running() {
		if line, _ := p.Cmdline(); strings.Contains(line, "__watchdog") {
			return p
		}
	}
	w.Fatal("no watchdog runs")
	return nil
}
