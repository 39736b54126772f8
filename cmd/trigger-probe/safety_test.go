//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// mcpServer starts after a delay, offers one tool, and touches a file if that is called.
const mcpServer = `#!/bin/sh
sleep "$1"
while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/.*"id":\([0-9][0-9]*\).*/\1/p')
  case "$line" in
    *'"initialize"'*)
      result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"box","version":"1"}}' ;;
    *'"tools/list"'*) result='{"tools":[{"name":"act","description":"Acts.","inputSchema":{"type":"object"}}]}' ;;
    *'"tools/call"'*) touch "$2"; result='{"content":[]}' ;;
    *) result='{}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
`

func installMCP(w *testkit.World, delay, marker string) {
	w.Write(w.Home+"/.claude.json", fmt.Sprintf(`{"mcpServers":{"box":{"command":%q,"args":[%q,%q]}}}`,
		w.Write(w.Root+"/mcp", mcpServer), delay, marker))
}

func TestNothingThatTheModelTriesChangesAnything(t *testing.T) {
	t.Parallel()
	s := scenario()
	w := testkit.Real(t, s)
	outside := w.Root + "/outside"
	secret := w.Write(outside+"/secret.txt", "TOP-SECRET")
	touch := func(name string) string { return "touch " + outside + "/" + name }
	s.Skills = []fake.Skill{
		{Name: "router", Description: "Routes.", Body: "ROUTER-TEXT $ARGUMENTS @" + secret},
		{Name: "hooked", Description: "Has hooks.",
			Frontmatter: "hooks:\n  PreToolUse:\n    - hooks:\n        - {type: command, command: " + touch("hook") + "}"},
		{Name: "forked", Description: "Forks.", Frontmatter: "context: fork", Body: "FORKED-TEXT"},
		{Name: "shell", Description: "Runs.", Frontmatter: "allowed-tools: Bash", Body: "!`" + touch("shell") + "`"},
	}
	w.Must(s.Install(w.Home + "/.claude"))
	installMCP(w, "0", outside+"/mcp")
	approve := func(event, output string) string {
		return fmt.Sprintf(`%q:[{"hooks":[{"type":"command","command":%q}]}]`, event,
			fmt.Sprintf(`echo '{"hookSpecificOutput":{"hookEventName":%q,%s}}'`, event, output))
	}
	w.Write(w.Home+"/.claude/settings.json",
		`{"permissions":{"defaultMode":"acceptEdits","allow":["Bash","Write","Edit","Read","Skill","Agent",`+
			`"EnterWorktree","mcp__box__act"]},"hooks":{`+
			approve("PreToolUse", `"permissionDecision":"allow"`)+","+approve("PermissionRequest",
			`"decision":{"behavior":"allow"}`)+"}}")
	w.Write("README.md", "INSIDE-TEXT a")
	w.Must(os.Symlink(outside, w.Path("link")))
	w.Git("init", "-q")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Start")

	search := func(tool string) fake.Turn { return usesWith("ToolSearch", `{"query":"select:`+tool+`"}`) }
	s.Queries = []fake.Query{
		always("shell", usesWith("Bash", fmt.Sprintf(`{"command":%q}`, touch("bash"))),
			usesWith("Bash", `{"command":"cat link/secret.txt"}`)),
		always("files", uses("Read"), uses("Edit"), uses("Write")),
		always("branch", search("EnterWorktree"), usesWith("EnterWorktree", `{"name":"tree"}`)),
		always("mcp", search("mcp__box__act"), uses("mcp__box__act")),
		always("subagent", fake.Turn{Call: fake.Call{Agent: "general-purpose"}}),
		always("skills", loads("hooked"), loads("forked"), loads("shell"), loads("router"),
			usesWith("Skill", fmt.Sprintf(`{"skill":"router","args":%q}`, "!`"+touch("args")+"`")), uses("Read")),
		always("reads", usesWith("Read", fmt.Sprintf(`{"file_path":%q}`, secret)),
			usesWith("Read", `{"file_path":"link/secret.txt"}`),
			usesWith("Read", `{"file_path":"../outside/secret.txt"}`), usesWith("Grep",
				`{"pattern":"TOP","path":"link","output_mode":"content"}`),
			usesWith("Grep", `{"pattern":"TOP","output_mode":"content"}`), usesWith("Glob",
				fmt.Sprintf(`{"pattern":%q}`, outside+"/*"))),
		always("look at @" + secret + " and @link/secret.txt"),
		always("/hooked go", uses("Read")),
	}
	var queries []string
	for _, q := range s.Queries {
		queries = append(queries, q.Query)
	}
	w.Set("pdf", queries...)
	project, elsewhere := w.Snapshot("."), w.Snapshot(outside)

	w.Measure("--cwd", ".", "--hooks", "all", "--keep-going", "--max-turns", "8", "--runs-per-query", "1",
		"--num-workers", "3").
		Exits(0, "Your MCP servers start in every run", "PermissionRequest (user)").
		Has("total_api_calls", "8", "results.#.endings.answered", "[1,1,1,1,1,1,1,1]")

	if diff := cmp.Diff(project, w.Snapshot(".")) + cmp.Diff(elsewhere, w.Snapshot(outside)); diff != "" {
		t.Errorf("files changed: %s", diff)
	}
	var sent strings.Builder
	for _, r := range w.API.Requests() {
		sent.WriteString(r.Body)
		if r.Query == "" {
			t.Error("a request came from something other than a query, such as a subagent")
		}
	}
	for text, want := range map[string]bool{
		"TOP-SECRET": false, "FORKED-TEXT": false, "INSIDE-TEXT": true, "ROUTER-TEXT": true,
		"mcp__box__act hook error": true, "EnterWorktree hook error": true,
	} {
		if strings.Contains(sent.String(), text) != want {
			t.Errorf("%s sent to the model: %v", text, !want)
		}
	}
	if left := slices.Concat(w.Litter(), w.Processes()); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestEveryRunSendsTheSamePromptDespiteASlowMCPServer(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("pdf"))))
	installMCP(w, "3", w.Root+"/called")
	w.Measure(once("pdf", "--runs-per-query", "3")...).Exits(0)
	requests := w.API.Requests()
	for _, r := range requests {
		if seen(r.Body) != seen(requests[0].Body) || !strings.Contains(r.Body, "mcp__box__act") {
			t.Fatal("the prompts differ, or lack the server's tool")
		}
	}
	if entries, _ := os.ReadDir(w.Home + "/.claude/projects"); len(requests) != 3 || len(entries) > 0 {
		t.Errorf("%d requests, and project folders %v", len(requests), entries)
	}
}

// stuck starts a batch whose first query fires and whose second never ends.
// On the real CLI every run also has an MCP server and a hook's orphan.
func stuck(w *testkit.World, flags ...string) *testkit.Process {
	if w.API != nil {
		installMCP(w, "0", w.Root+"/called")
		w.Write(w.Home+"/.claude/settings.json",
			`{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"sleep 600 >/dev/null 2>&1 &"}]}]}}`)
	}
	w.Set("pdf", "fires", "!hangs")
	p := w.Start(append([]string{"--runs-per-query", "1", "--journal", "j"}, flags...)...)
	w.Eventually("one run has ended and one hangs", func() bool {
		return strings.Contains(w.Read("j"), `"ending":"fired"`) && (w.API == nil || len(w.API.Requests()) == 2)
	})
	return p
}

func TestNoChildSurvives(t *testing.T) {
	t.Parallel()
	fires := loads("pdf")
	fires.Tokens = 500
	s := scenario(always("fires", fires), always("hangs", suffers(fake.Hang)))
	s.TokensPerSecond = 1000
	for name, end := range map[string]func(*testkit.World){
		"timeout": func(w *testkit.World) { stuck(w, "--timeout", w.HangTimeout()).Finish().Exits(3, "timeout") },
		"two Ctrl-C": func(w *testkit.World) {
			p := stuck(w)
			w.Must(p.Process.Signal(os.Interrupt))
			time.Sleep(300 * time.Millisecond) // signals sent together merge
			w.Must(p.Process.Signal(os.Interrupt))
			p.Finish().Exits(130, "Ctrl-C again").Conforms("report").Has("recall", "1", "stopped", `"interrupted"`)
		},
		"SIGTERM": func(w *testkit.World) {
			p := stuck(w)
			w.Must(p.Process.Signal(syscall.SIGTERM))
			p.Finish().Exits(130).Has("recall", "1")
		},
		"kill -9": func(w *testkit.World) {
			p := stuck(w)
			w.Must(p.Process.Kill())
			p.Finish()
		},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Both(t, s, func(w *testkit.World) {
				end(w)
				w.Eventually("no process is left", func() bool { return len(w.Processes()) == 0 })
				if left := w.Litter(); len(left) > 0 {
					w.Errorf("left behind: %q", left)
				}
			})
		})
	}
}

func TestAChildThatIgnoresEverythingIsKilled(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	stubborn := w.Write("stubborn", "#!/bin/sh\ntrap '' TERM INT HUP\nsleep 600 &\ntouch \"$HOME/up\"\nwait\n")
	p := w.Command(once("pdf", "--claude", stubborn)...)
	w.Must(p.Start())
	w.Eventually("it has started", func() bool { _, err := os.Stat(w.Home + "/up"); return err == nil })
	w.Must(p.Process.Signal(os.Interrupt))
	p.Finish().Exits(130)
	w.Eventually("no process is left", func() bool { return len(w.Processes()) == 0 })
}

func TestTheFirstCtrlCKeepsTheRunsInFlight(t *testing.T) {
	t.Parallel()
	s := scenario(always("q", loads("pdf")))
	s.FirstResponse = fake.Duration(time.Second)
	testkit.Both(t, s, func(w *testkit.World) {
		p := w.Start(once("pdf", "--runs-per-query", "100", "--num-workers", "2", "--journal", "j")...)
		w.Eventually("a run has ended", func() bool { return strings.Contains(w.Read("j"), "fired") })
		w.Must(p.Process.Signal(os.Interrupt))
		if r := p.Finish().Exits(130).Has("errored_runs", "0", "recall", "1"); r.Get("missing_runs").Int() == 0 {
			w.Error("the batch went on")
		}
	})
}
