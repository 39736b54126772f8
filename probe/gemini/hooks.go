package gemini

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/server"
)

// Under the protocol the CLI runs no SessionStart hook, so the hooks that shape the prompt are run here.

// userHook is one command of the user's settings or of an extension.
type userHook struct {
	event   string
	source  string
	command string
	timeout time.Duration
	// ofExtension is set for one that cannot be left out by itself.
	ofExtension bool
}

func kindOf(event string) server.HookKind {
	switch event {
	case "SessionStart":
		return server.SessionHook
	case "BeforeAgent":
		return server.PromptHook
	case "BeforeTool", "AfterTool", "Notification":
		return server.NeverRuns
	}
	return server.OtherHook
}

// kind is OtherHook for a prompt hook that the CLI will run itself.
func (h userHook) kind(setup *server.Setup) server.HookKind {
	if h.ofExtension && kindOf(h.event) == server.PromptHook && setup.RunsInSessions(server.OtherHook) {
		return server.OtherHook
	}
	return kindOf(h.event)
}

func (u *userSettings) hooks(dir string) []userHook {
	if u.get("hooksConfig.enabled").Type == gjson.False {
		return nil
	}
	hooks := slices.Concat(u.hooksIn(u.user, "user"), u.hooksIn(u.project, "project"), u.hooksIn(u.system, "system"))
	for _, e := range u.extensions {
		variables := strings.NewReplacer("${extensionPath}", e.dir, "${workspacePath}", dir,
			"${/}", "/", "${pathSeparator}", "/")
		for _, hook := range u.hooksIn(e.hooks, e.name()) {
			hook.command = variables.Replace(hook.command)
			hook.ofExtension = true
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

func (u *userSettings) hooksIn(settings gjson.Result, source string) []userHook {
	var disabled []string
	for _, from := range []gjson.Result{u.user, u.project, u.system} {
		for _, name := range from.Get("hooksConfig.disabled").Array() {
			disabled = append(disabled, name.Str)
		}
	}
	var hooks []userHook
	events := settings.Get("hooks").Map()
	for _, event := range slices.Sorted(maps.Keys(events)) {
		for _, group := range events[event].Array() {
			matcher := group.Get("matcher").Str
			if event == "SessionStart" && !slices.Contains([]string{"", "*", "startup"}, matcher) {
				continue
			}
			for _, hook := range group.Get("hooks").Array() {
				command := hook.Get("command").Str
				if command == "" || slices.Contains(disabled, cmp.Or(hook.Get("name").Str, command)) {
					continue
				}
				timeout := time.Duration(cmp.Or(hook.Get("timeout").Int(), 60_000)) * time.Millisecond
				hooks = append(hooks, userHook{event: event, source: source, command: command, timeout: timeout})
			}
		}
	}
	return hooks
}

func (u *userSettings) describeHooks(setup *server.Setup) []server.Hook {
	forcedOn := u.system.Get("hooksConfig.enabled").Bool()
	var described []server.Hook
	for _, hook := range u.hooks(setup.Workspace.Dir) {
		described = append(described, server.Hook{
			Name:     hook.event + " (" + hook.source + ")",
			Kind:     hook.kind(setup),
			Identity: hook.command,
			Managed:  forcedOn && (hook.ofExtension || hook.source == "system"),
		})
	}
	return described
}

// RunHooks implements server.Backend.
func (b *backend) RunHooks(ctx context.Context, kind server.HookKind, query string) (string, error) {
	var texts []string
	for _, hook := range b.user.hooks(b.Workspace.Dir) {
		if hook.kind(b.Setup) != kind {
			continue
		}
		text, err := b.runHook(ctx, hook, query)
		if err != nil {
			return "", err
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(strings.Join(texts, "\n")), nil
}

// runHook follows the CLI: a hook that fails or runs out of time adds nothing, and only a prompt hook can block.
func (b *backend) runHook(ctx context.Context, hook userHook, query string) (string, error) {
	dir := b.Workspace.Dir
	input := server.Object{
		"hook_event_name": hook.event, "session_id": "trigger-probe", "transcript_path": "", "cwd": dir,
		"timestamp": time.Now().UTC().Format(time.RFC3339), "source": "startup", "prompt": query,
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("bash", "-c", hook.command)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GEMINI_PROJECT_DIR="+dir, "GEMINI_CWD="+dir, "CLAUDE_PROJECT_DIR="+dir)
	cmd.Stdin = strings.NewReader(server.Encode(input))
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	process, err := b.Workspace.Start(cmd)
	if err != nil {
		return "", err
	}
	limited, cancel := context.WithTimeout(ctx, hook.timeout)
	defer cancel()
	keepRunning := context.AfterFunc(limited, func() { process.Stop(func() {}, 0) })
	_ = process.Wait() // its exit code is read below
	if keepRunning() {
		process.Release()
	}
	if ctx.Err() != nil {
		return "", probe.CutShort(ctx, "while a hook ran")
	}
	output := gjson.Parse(stdout.String())
	decision := output.Get("decision").Str
	blocks := cmd.ProcessState.ExitCode() == 2 || decision == "deny" || decision == "block" ||
		output.Get("continue").Type == gjson.False
	if blocks && kindOf(hook.event) == server.PromptHook {
		return "", server.Blocked(cmp.Or(output.Get("reason").Str, stderr.String()))
	}
	return output.Get("hookSpecificOutput.additionalContext").Str, nil
}
