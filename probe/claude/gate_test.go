package claude

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
)

func TestGateKeepsReadsInside(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	dir := filepath.Join(root, "work")
	err = errors.Join(err,
		os.MkdirAll(filepath.Join(dir, "sub"), 0o700),
		os.Symlink(root, filepath.Join(dir, "out")),
		os.Symlink("sub", filepath.Join(dir, "in")))
	if err != nil {
		t.Fatal(err)
	}
	allowed := []string{
		"Read a.txt", "Read " + dir + "/new/deep.txt", "Read in/a", "Read ..hidden", "Grep ",
		"Glob **/*.go", "Glob " + dir + "/*", "Glob sub/{a,b}", "ToolSearch ",
	}
	refused := []string{
		"Read " + dir + "-2/a", "Read ../a", "Read out/a", "Read out/../a", "Read ~/a", "Grep out", `Read \\host\share`,
		"Glob /etc/*", "Glob ../*", "Glob out/*", "Glob {..,a}/*", "Glob " + dir + "*/x",
		"Bash ", "WebFetch ", "Agent ", "Workflow ", "Skill unlisted", "NewTool ",
	}
	keys := map[string]string{"Read": "file_path", "Grep": "path", "Glob": "pattern", "Skill": "skill"}
	for i, call := range append(allowed, refused...) {
		tool, value, _ := strings.Cut(call, " ")
		input := gjson.Parse(fmt.Sprintf(`{%q:%q}`, keys[tool], value))
		if got, _ := (gate{dir: dir, listing: &probe.Listing{}}).allows(tool, input); got != (i < len(allowed)) {
			t.Errorf("%s: allowed = %v", call, got)
		}
	}
}

func TestGateLoadsOnlyPlainText(t *testing.T) {
	for _, c := range []struct {
		name, text, args string
		overBudget, want bool
	}{
		{name: "plain text", text: "---\ndescription: d\n---\nSteps.", want: true},
		{name: "hooks", text: "---\nhooks:\n  Stop: []\n---\nSteps."},
		{name: "a fork", text: "---\ncontext: fork\n---\nSteps."},
		{name: "inline shell", text: "Today: !`date`"},
		{name: "shell in its arguments", text: "Steps.", args: "!`date`"},
		{name: "a listing over its budget", text: "Steps.", overBudget: true},
	} {
		path := filepath.Join(t.TempDir(), "SKILL.md")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		g := gate{listing: &probe.Listing{Skills: []probe.Entry{{Name: "s", Path: path}}}, overBudget: c.overBudget}
		allowed, body := g.allows("Skill", gjson.Parse(fmt.Sprintf(`{"skill":"s","args":%q}`, c.args)))
		if allowed != c.want || (body != "") != c.want {
			t.Errorf("%s: allowed = %v, body %q", c.name, allowed, body)
		}
	}
}

// settingsOf reads the settings that a command line gives the CLI.
func settingsOf(t *testing.T, how launch, err error) gjson.Result {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for i, arg := range how.line {
		if arg == "--settings" {
			return readJSON(how.line[i+1])
		}
	}
	t.Fatalf("no settings in %q", how.line)
	return gjson.Result{}
}

func TestEveryProcessGetsTheGatesSecondLine(t *testing.T) {
	l, err := newLauncher(&Driver{}, &probe.Workspace{Scratch: t.TempDir()}, []string{"claude"}, probe.Options{})
	if err != nil {
		t.Fatal(err)
	}
	how, err := l.quietLaunch()
	quiet := settingsOf(t, how, err)
	how, err = l.runLaunch(nil)
	run := settingsOf(t, how, err)
	const guards = "[permissions.ask,permissions.blockReadsOutsideWorkingDirectories,disableSkillShellExecution," +
		"disableAllHooks]"
	for _, settings := range []gjson.Result{quiet, run} {
		if got := settings.Get(guards).Raw; got != `[["*"],true,true,true]` {
			t.Errorf("%s = %s", guards, got)
		}
	}
	if quiet.Get("apiKeyHelper").Raw != `""` || run.Get("apiKeyHelper").Exists() {
		t.Errorf("only a process that calls no model should lose its apiKeyHelper:\n%s\n%s", quiet, run)
	}
}

func TestABatchFileGetsNoTextThatCmdWouldRun(t *testing.T) {
	for model, ok := range map[string]bool{"claude-1": true, "a&calc": false, "%PATH%": false} {
		file := filepath.Join(t.TempDir(), "settings.json")
		_, err := commandLine([]string{"claude.CMD"}, probe.Options{Model: model}, settings{}, file, nil)
		if (err == nil) != ok {
			t.Errorf("%s: %v", model, err)
		}
	}
}

func TestHooksMustBeConfirmedOff(t *testing.T) {
	const managed = `{"policy":{"allDisabled":true,"policyHookCount":1},"hooks":[{"source":"policySettings","event":%q}]}`
	for listing, want := range map[string]string{
		`{"policy":{"allDisabled":true}}`:    "",
		`{"policy":{"allDisabled":false}}`:   "does not confirm",
		`{}`:                                 "does not confirm",
		fmt.Sprintf(managed, "Stop"):         "managed settings",
		fmt.Sprintf(managed, "SessionStart"): "",
	} {
		if got := hooksStillOn(gjson.Parse(listing)); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: %q", listing, got)
		}
	}
}
