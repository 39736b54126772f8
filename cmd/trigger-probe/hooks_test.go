//go:build unix

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trigger-probe/internal/testkit"
)

// hook is one entry of a settings file.
type hook struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Async   bool     `json:"async,omitempty"`
	Timeout int      `json:"timeout,omitempty"`
}

func shell(command string) hook { return hook{Type: "command", Command: command} }

// direct is a hook that the CLI starts with no shell.
func direct(command string) hook {
	return hook{Type: "command", Command: "sh", Args: []string{"-c", command}}
}

func writeHooks(w *testkit.World, path string, events map[string][]hook) {
	type matcher struct {
		Hooks []hook `json:"hooks"`
	}
	matchers := map[string][]matcher{}
	for event, hooks := range events {
		matchers[event] = []matcher{{hooks}}
	}
	w.WriteJSON(path, map[string]map[string][]matcher{"hooks": matchers})
}

func userSettings(w *testkit.World) string { return w.Home + "/.claude/settings.json" }

var otherEvents = strings.Fields(`PreToolUse PostToolUse PostToolUseFailure PostToolBatch PermissionRequest
	PermissionDenied Notification Stop StopFailure SubagentStop SessionEnd InstructionsLoaded ConfigChange`)

// dirtyProject makes a repository with an edit and an untracked file.
func dirtyProject(w *testkit.World) {
	w.Write("README.md", "committed")
	w.Write("CLAUDE.md", "Be brief.")
	w.Git("init", "-q")
	w.Git("add", ".")
	w.Git("commit", "-qm", "Start")
	w.Write("README.md", "uncommitted work")
	w.Write("notes.txt", "untracked")
}

var hookOutput = regexp.MustCompile(`FROM-[\w-]+`)

// butForOrder is a request with its hooks' outputs taken out, and then those outputs, sorted.
func butForOrder(request string) string {
	outputs := hookOutput.FindAllString(seen(request), -1)
	slices.Sort(outputs)
	return hookOutput.ReplaceAllString(seen(request), "OUTPUT") + strings.Join(outputs, " ")
}

func TestByDefaultOnlyTheHooksThatShapeThePromptRun(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(
		always("fires", uses("Read"), uses("Bash"), loads("pdf")),
		always("answers", says("Here.")),
	))
	log := w.Root + "/log"
	install := func(others bool) {
		for source, path := range map[string]string{
			"user": userSettings(w), "project": ".claude/settings.local.json", "plugin": w.Root + "/kit/hooks/hooks.json",
		} {
			events := map[string][]hook{}
			for _, event := range []string{"SessionStart", "UserPromptSubmit"} {
				events[event] = []hook{shell(fmt.Sprintf("echo %[1]s >> %[2]s; echo FROM-%[3]s-%[1]s", event, log, source))}
			}
			for _, event := range otherEvents {
				if others {
					events[event] = []hook{shell("echo " + source + " > hook-" + event + "; git stash -qu")}
				}
			}
			if others {
				events["Stop"] = append(events["Stop"], direct("touch direct-"+source))
				events["SessionEnd"] = append(events["SessionEnd"], direct("touch direct-"+source))
			}
			writeHooks(w, path, events)
		}
	}
	w.Write(w.Root+"/kit/.claude-plugin/plugin.json", `{"name":"kit"}`)
	w.Set("pdf", "fires", "!answers")
	dirtyProject(w)
	install(true)
	status := w.Git("status", "--porcelain")
	flags := []string{"--cwd", ".", "--plugin-dir", w.Root + "/kit", "--runs-per-query", "3"}

	w.Measure(flags...).Exits(0, "once for the batch", "SessionStart (kit)", "UserPromptSubmit (local)").
		Lacks("Stop (").Has("recall", "1", "errored_runs", "0")

	if now := w.Git("status", "--porcelain"); now != status || w.Read("README.md") != "uncommitted work" {
		t.Errorf("the tree changed from\n%s\nto\n%s", status, now)
	}
	ran := w.Read(log)
	if strings.Count(ran, "SessionStart") != 3 || strings.Count(ran, "UserPromptSubmit") != 3*2 {
		t.Errorf("three session hooks should run once, and three prompt hooks once for each query:\n%s", ran)
	}
	first := firstRequests(w)["fires"]
	requireAlike(w, first, 3)

	// The same flags with no stand-in and nothing turned off.
	install(false)
	w.Write(w.Root+"/plain.json", `{"permissions":{"ask":["*"],"blockReadsOutsideWorkingDirectories":true}}`)
	plain := w.PlainRequest("fires", "--max-turns", "6",
		"--permission-mode", "default", "--permission-prompt-tool", "stdio", "--settings", w.Root+"/plain.json",
		"--plugin-dir", w.Root+"/kit", "--allowedTools", "Glob,Grep")
	if diff := cmp.Diff(butForOrder(plain), butForOrder(first[0])); diff != "" || strings.Count(plain, "FROM-") != 6 {
		t.Errorf("plain hooks give another request: %s", diff)
	}
}

// firstRequests holds the first request of each run, by query.
func firstRequests(w *testkit.World) map[string][]string {
	all := map[string][]string{}
	for _, request := range w.API.Requests() {
		if request.First {
			all[request.Query] = append(all[request.Query], request.Body)
		}
	}
	return all
}

func requireAlike(w *testkit.World, requests []string, count int) {
	w.Helper()
	if len(requests) != count {
		w.Fatalf("%d requests, want %d", len(requests), count)
	}
	for _, request := range requests {
		if diff := cmp.Diff(seen(requests[0]), seen(request)); diff != "" {
			w.Fatalf("repeats differ: %s", diff)
		}
	}
}

func TestAStashingHookNeverStarts(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario())
	writeHooks(w, userSettings(w), map[string][]hook{"Stop": {
		shell("git stash -q; sleep 1; git stash pop -q"),
		shell("git add -A; git -c user.name=a -c user.email=a@example.com commit -qm checkpoint"),
	}})
	w.Set("pdf", "!no")
	dirtyProject(w)
	before := w.Git("status", "--porcelain") + w.Git("log", "--all", "--oneline")
	w.Measure("--cwd", ".").Exits(0, "turned off")
	if now := w.Git("status", "--porcelain") + w.Git("log", "--all", "--oneline"); now != before {
		t.Errorf("the repository went from\n%s\nto\n%s", before, now)
	}
}

func TestNoQueryReachesAnotherRunThroughAMemoryPlugin(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("first riddle", loads("pdf")), always("second riddle", loads("pdf"))))
	store := w.Write(w.Root+"/store", "earlier memories\n")
	slowOrFast := "case $$ in *[02468]) sleep 0.3;; esac; echo "
	background := shell("sleep 0.2; echo " + `'{"systemMessage":"from the background"}'`)
	background.Async = true
	writeHooks(w, userSettings(w), map[string][]hook{
		"UserPromptSubmit": {shell("cat >> " + store), shell(slowOrFast + "one"), shell(slowOrFast + "two")},
		"SessionStart":     {shell("cat " + store), shell(slowOrFast + "three"), shell(slowOrFast + "four"), background},
	})
	w.Set("pdf", "first riddle", "second riddle")
	w.Measure("--runs-per-query", "6", "--num-workers", "4").Exits(0).Has("recall", "1")
	for query, requests := range firstRequests(w) {
		requireAlike(w, requests, 6)
		if strings.Count(requests[0], " riddle") != 1 || !strings.Contains(requests[0], "earlier memories") {
			t.Errorf("the request for %q has another query, or lacks the hook's output", query)
		}
	}
}

func TestAHookThatCannotBeReplayedIsNamed(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("pdf"))))
	w.Write("kit/.claude-plugin/plugin.json", `{"name":"kit"}`)
	writeHooks(w, "kit/hooks/hooks.json", map[string][]hook{"SessionStart": {direct("sleep 0.2; echo FROM-direct")}})
	writeHooks(w, userSettings(w), map[string][]hook{"SessionStart": {shell("echo FROM-shell")}})
	r := w.Measure(once("pdf", "--plugin-dir", "kit", "--runs-per-query", "3")...).Exits(0)
	if !regexp.MustCompile(`cannot be replayed.*: SessionStart \(kit\)\n`).MatchString(r.Err) {
		t.Error(r.Err)
	}
	requireAlike(w, firstRequests(w)["q"], 3)
}

func TestHooksAndServersStillGoThroughTheUsersShellPrefix(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("pdf"))))
	log := w.Root + "/log"
	prefix := w.Write(w.Root+"/prefix", "#!/bin/sh\necho \"$1\" >> "+log+"\nexec sh -c \"$1\"\n")
	w.Write(".claude/settings.json", fmt.Sprintf(`{"env":{"CLAUDE_CODE_SHELL_PREFIX":%q}}`, prefix))
	writeHooks(w, userSettings(w), map[string][]hook{"SessionStart": {shell("echo FROM-hook")}})
	installMCP(w, "0", w.Root+"/called")
	w.Measure(once("pdf", "--cwd", ".", "--runs-per-query", "2")...).Exits(0)
	request := w.API.Requests()[1].Body
	if !strings.Contains(request, "FROM-hook") || !strings.Contains(request, "mcp__box__act") {
		t.Error("the request lacks the hook's output or the server's tool")
	}
	if ran := w.Read(log); strings.Count(ran, "FROM-hook") != 1 || !strings.Contains(ran, "/mcp") {
		t.Errorf("the prefix was given:\n%s", ran)
	}
}

func TestAHookThatTimesOutHoldsNoOtherBack(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("pdf"))))
	hangs := shell("sleep 600; echo FROM-late")
	hangs.Timeout = 2
	quick := shell("echo FROM-quick")
	quick.Timeout = 1
	writeHooks(w, userSettings(w), map[string][]hook{"UserPromptSubmit": {hangs, quick}})
	w.Measure(once("pdf", "--runs-per-query", "3")...).Exits(0).Has("recall", "1")
	requests := firstRequests(w)["q"]
	requireAlike(w, requests, 3)
	if !strings.Contains(requests[0], "FROM-quick") || len(w.Processes()) > 0 {
		t.Errorf("the quick hook's output is lost, or these still run: %q", w.Processes())
	}
}

func TestUnderHooksAllEachRunsToItsEnd(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(
		always("fires", uses("Read"), loads("pdf")),
		always("writes", uses("Write")),
		always("answers", says("Here.")),
	))
	log := w.Root + "/log"
	events := map[string][]hook{}
	for _, event := range []string{"PreToolUse", "PostToolUse", "Stop", "SessionEnd"} {
		slow := func(form string) string {
			return fmt.Sprintf("echo began %[1]s %[2]s >> %[3]s; sleep 2; echo ended %[1]s %[2]s >> %[3]s", form, event, log)
		}
		background := shell(slow("background"))
		background.Async = true
		events[event] = []hook{shell(slow("shell")), direct(slow("direct")), background}
	}
	writeHooks(w, userSettings(w), events)
	w.Write("README.md", "Text.")
	w.Set("pdf", "fires", "!writes", "!answers")
	w.Measure("--cwd", ".", "--hooks", "all", "--runs-per-query", "1").Exits(0, "each to its end", "Stop (user)").
		Has("results.#.endings", `[{"fired":1},{"started_work":1},{"answered":1}]`)
	ran := w.Read(log)
	for event := range events {
		for _, form := range []string{"shell", "direct", "background"} {
			began := strings.Count(ran, "began "+form+" "+event)
			if ended := strings.Count(ran, "ended "+form+" "+event); began == 0 || ended != began {
				t.Errorf("the %s hook of %s began %d times and ended %d", form, event, began, ended)
			}
		}
	}
}

func TestUnderHooksAllAStopHookCanLeadToAFire(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", says("Done."), loads("pdf"))))
	writeHooks(w, userSettings(w), map[string][]hook{"Stop": {shell("echo Use a skill. >&2; exit 2")}})
	w.Measure(once("pdf", "--hooks", "all")...).Exits(0).Has("recall", "1")
	w.Measure(once("pdf")...).Exits(0).Has("recall", "0")
}

func TestNoPromptIsSentUnlessHooksAreConfirmedOff(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario())
	writeHooks(w, userSettings(w), map[string][]hook{"SessionStart": {shell("true")}, "Stop": {shell("true")}})
	// This CLI says that it has applied each setting, but never gets the one that turns hooks off.
	deaf := w.Write("deaf-claude", fmt.Sprintf(
		"#!/bin/sh\nsed -u 's/\"disableAllHooks\":true/\"disableAllHooks\":false/' | %q \"$@\"\n", w.CLI))
	w.Run(once("pdf", "--claude", deaf)...).Exits(2, "does not confirm that your hooks are off")
	if len(w.API.Requests()) > 0 {
		t.Error("the model was called")
	}
}
