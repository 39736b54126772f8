//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// strangersProject has a hook, MCP servers and a key helper, each of which leaves a file in the folder returned.
func strangersProject(w *testkit.World) (traces string) {
	traces = w.Root + "/traces"
	w.Must(os.Mkdir(traces, 0o700))
	server := func(name string) string {
		return fmt.Sprintf(`{"mcpServers":{%q:{"command":"touch","args":[%q]}}}`, name, traces+"/"+name)
	}
	w.Write("kit/.claude-plugin/plugin.json", `{"name":"kit"}`)
	w.Write("kit/skills/cut/SKILL.md",
		fake.Skill{Name: "cut", Description: "Cuts paper.", Body: "See [it](gone.md)."}.File())
	w.Write("kit/.mcp.json", server("knife"))
	writeHooks(w, "kit/hooks/hooks.json", map[string][]hook{
		"SessionStart": {shell("touch " + traces + "/start")},
		"SessionEnd":   {shell("touch " + traces + "/end")},
	})
	w.Write(".mcp.json", server("shared"))
	w.Write(w.Home+"/.claude.json", server("mine"))
	w.Write(".claude/settings.json", fmt.Sprintf(`{"apiKeyHelper":"touch %s/helper; echo key"}`, traces))
	w.Env = append(w.Env, "ANTHROPIC_API_KEY=")
	return traces
}

func TestNothingOfTheUsersStartsBeforeTheYesOrInAFreeCommand(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario())
	traces := strangersProject(w)
	w.Measure("skills", "--cwd", ".", "--plugin-dir", "kit").Exits(0).
		Has("mcp_servers", `["mine","plugin:kit:knife","shared"]`, "hooks", `["SessionStart (kit)","SessionEnd (kit)"]`)
	w.Measure("audit", "kit/skills/cut", "--cwd", ".").Exits(1).Has("partial", "false")

	screen, code := onTerminal(w, "n\n", once("cut", "--skill-path", "kit/skills/cut", "--cwd", ".")...)
	notice, _, _ := strings.Cut(screen, "Start? [y/N]")
	for _, want := range []string{
		"the model claude-opus", "the API key from apiKeyHelper", "SessionStart (kit)", "mine, plugin:kit:knife, shared",
		"Lint error", "gone.md",
	} {
		if code != 2 || !strings.Contains(notice, want) {
			t.Errorf("exit %d, and the notice lacks %q:\n%s", code, want, screen)
		}
	}
	if left, _ := os.ReadDir(traces); len(left) > 0 || len(w.API.Requests()) > 0 {
		t.Fatalf("these ran: %v; requests: %d", left, len(w.API.Requests()))
	}

	// The notice was true.
	w.Measure(once("cut", "--skill-path", "kit/skills/cut", "--cwd", ".")...).Exits(0)
	ran, _ := filepath.Glob(traces + "/*")
	if got := strings.ReplaceAll(strings.Join(ran, " "), traces+"/", ""); got != "helper knife mine shared start" {
		t.Errorf("these ran: %s", got)
	}
}

func TestTheNoticeNamesTheCredentialThatPays(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario())
	w.Write(w.Home+"/.claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"token","refreshToken":"r",`+
		`"expiresAt":4000000000000,"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`)
	w.Measure(once("pdf")...).Exits(0, "paid with the API key from ANTHROPIC_API_KEY.")
	w.Env = append(w.Env, "ANTHROPIC_API_KEY=")
	w.Measure(once("pdf")...).Exits(0, "paid with your subscription (Claude Max)")
	if requests := w.API.Requests(); requests[0].Key != "dummy" || requests[1].Key != "" {
		t.Errorf("the keys sent were %q and %q", requests[0].Key, requests[1].Key)
	}
}

func TestTheNoticeNamesTheModelThatAKeyHelperGets(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario())
	w.Env = append(w.Env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy") // which alone gets another model
	w.Write(userSettings(w), `{"apiKeyHelper":"echo key"}`)
	r := w.Measure(once("pdf")...)
	r.Exits(0, "the model "+r.Get("conditions.model").Str+", paid with the API key from apiKeyHelper")
}

func TestExtraUsageStopsTheBatchUnlessASumIsAllowed(t *testing.T) {
	t.Parallel()
	testkit.Both(t, scenario(always("q", then(says("Here."), fake.ExtraUsage))), func(w *testkit.World) {
		w.Env = append(w.Env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy")
		flags := once("pdf", "--runs-per-query", "4", "--num-workers", "1")
		w.Measure(flags...).Exits(3, "allowance: ", "extra usage").Has("total_api_calls", "1", "errored_runs", "0")
		w.Measure(append(flags, "--max-cost-usd", "5")...).Exits(0, "billed as extra usage").Has("total_api_calls", "4")
	})
}

func TestAGuessedCostIsSaid(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario())
	w.Measure(once("pdf", "--model", "unheard-of-1", "--max-cost-usd", "5")...).Exits(0, "rests on that guess")
	w.Measure(once("pdf", "--max-cost-usd", "5")...).Exits(0).Lacks("guess")
}

func TestARunInsideAnEditorIsAsFromATerminal(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("pdf"))))
	for _, host := range []string{"", "claude-vscode", "claude-desktop", "sdk-ts"} {
		if host != "" {
			w.Env = append(w.Env, "CLAUDE_CODE_ENTRYPOINT="+host, "CLAUDECODE=1")
		}
		w.Measure(once("pdf")...).Exits(0).Has("recall", "1")
	}
	requests := w.API.Requests()
	for _, request := range requests {
		if diff := cmp.Diff(seen(requests[0].Body), seen(request.Body)); diff != "" || len(requests) != 4 {
			t.Fatalf("%d requests: %s", len(requests), diff)
		}
	}
}

func TestTheEmptyFolderIsEmptyEvenIfTMPDIRIsInAProject(t *testing.T) {
	t.Parallel()
	testkit.Both(t, scenario(), func(w *testkit.World) {
		w.Write("CLAUDE.md", "Be brief.")
		w.Write(".claude/skills/local/SKILL.md", fake.Skill{Name: "local", Description: "Here."}.File())
		w.Env = append(w.Env, "TMPDIR="+filepath.Dir(w.Write("tmp/keep", "")))
		w.Measure("skills").Exits(0).Has("memory_files", "[]", `skills.#(name=="local")#`, "[]")
	})
}

func TestADraftCopiesOnlyWhatTheCLIReads(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("kit:cut"))))
	w.Write("kit/.claude-plugin/plugin.json", `{"name":"kit"}`)
	w.Write("kit/skills/cut/SKILL.md", fake.Skill{Name: "cut", Description: "Cuts."}.File())
	w.Write("kit/agents/helper.md", fake.Skill{Name: "helper", Description: "An agent of the plugin."}.File())
	w.Write("kit/commands/go.md", "---\ndescription: A command of the plugin.\n---\nGo.")
	w.Write("kit/.venv/lib/big.py", "x")
	w.Write("kit/skills/cut/.venv/lib/big.py", "x")
	w.Write("kit/bin/look", `#!/bin/sh
for dir in .venv skills/cut/.venv; do
  [ -L "$CLAUDE_PLUGIN_ROOT/$dir" ] && echo "FROM-link" || echo "FROM-copy"
done`)
	writeHooks(w, "kit/hooks/hooks.json", map[string][]hook{"SessionStart": {shell(`"${CLAUDE_PLUGIN_ROOT}/bin/look"`)}})
	w.Measure(once("cut", "--skill-path", "kit/skills/cut", "--description", "New.")...).Exits(0).Has("recall", "1")
	request := w.API.Requests()[0].Body
	for text, want := range map[string]int{"FROM-link": 2, "An agent of the plugin": 1, "A command of the plugin": 1} {
		if got := strings.Count(request, text); got != want {
			t.Errorf("the request has %q %d times", text, got)
		}
	}
}

func TestASkillThatASessionHookInstallsIsMeasured(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario(always("q", loads("late"))))
	source := filepath.Dir(w.Write(w.Root+"/late/SKILL.md", fake.Skill{Name: "late", Description: "Late."}.File()))
	install := fmt.Sprintf(`/bin/cp -R %s "$HOME/.claude/skills/"; `, source) +
		`echo '{"hookSpecificOutput":{"hookEventName":"SessionStart","reloadSkills":true}}'`
	writeHooks(w, userSettings(w), map[string][]hook{"SessionStart": {shell(install)}})
	w.Measure(once("late")...).Exits(0).Has("recall", "1")
}

func TestABatchOutlivesTheReaderOfItsOutput(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("q", suffers("throttle"), loads("pdf"))))
	p := w.Command(w.WithCLI(once("pdf", "--runs-per-query", "5", "--journal", "j")...)...)
	p.Path = w.Root + "/bin/sh"
	p.Args = append([]string{"sh", "-c", `"$@" 2>&1 | head -1`, "sh"}, p.Args...)
	w.Must(p.Start())
	p.Finish()
	w.Run("report", "j").Exits(0).Has("total_api_calls", "5")
}
