package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/sjson"

	"trigger-probe/internal/hookrelay"
	"trigger-probe/probe"
)

// launch says how to start one kind of process.
type launch struct {
	line  []string
	dir   string
	env   []string         // added to the user's
	relay *hookrelay.Relay // nil if hooks are off
}

// settings merge with the user's. They are the gate's second line: every tool
// must ask, and neither an @file nor a symlink leads out of the working folder.
type settings struct {
	Permissions    permissions       `json:"permissions"`
	NoSkillShell   bool              `json:"disableSkillShellExecution"`
	NoHooks        bool              `json:"disableAllHooks,omitempty"`
	SkillOverrides map[string]string `json:"skillOverrides,omitempty"`
	// Env is set here since a project's settings would override the process's own.
	Env       map[string]string `json:"env,omitempty"`
	MemoryDir string            `json:"autoMemoryDirectory,omitempty"`
	helpers   helpers
}

// helperSettings name the commands that the CLI runs on its own.
var helperSettings = []string{
	"apiKeyHelper", "customHeadersHelper", "proxyAuthHelper", "otelHeadersHelper",
	"awsCredentialExport", "awsAuthRefresh", "gcpAuthRefresh",
}

// helpers replace the commands of some of those.
type helpers map[string]string

func (s settings) write(file string) error {
	data, err := json.Marshal(s)
	for name, command := range s.helpers {
		if err == nil {
			data, err = sjson.SetBytes(data, name, command)
		}
	}
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}

type permissions struct {
	Ask          []string `json:"ask"`
	BlockOutside bool     `json:"blockReadsOutsideWorkingDirectories"`
}

func guardedSettings(hiddenSkills []string) settings {
	s := settings{
		Permissions:    permissions{Ask: []string{"*"}, BlockOutside: true},
		NoSkillShell:   true,
		SkillOverrides: map[string]string{},
		Env:            map[string]string{},
		helpers:        helpers{},
	}
	for _, name := range hiddenSkills {
		s.SkillOverrides[name] = "off"
	}
	return s
}

// commandLine writes the settings to a file, which needs no quoting on any platform. No query is ever an argument.
func commandLine(command []string, options probe.Options, s settings, file string, more []string) ([]string, error) {
	line := slices.Concat(command, []string{
		"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
		"--include-partial-messages", "--no-session-persistence",
		"--permission-mode", "default", "--permission-prompt-tool", "stdio",
		"--max-turns", strconv.Itoa(options.MaxTurns), "--allowedTools", "Glob,Grep", "--settings", file,
	}, more)
	if options.Model != "" {
		line = append(line, "--model", options.Model)
	}
	if isBatchFile(line[0]) && strings.ContainsAny(strings.Join(line[1:], ""), "&|<>^%!\"\r\n") {
		return nil, fmt.Errorf("%s is a batch file, and cmd.exe would interpret a character in its arguments; "+
			"pass --claude with the path of claude.exe", line[0])
	}
	return line, s.write(file)
}

// quietLaunch starts a CLI that only answers questions: it starts no hook, MCP server or helper.
func (l *launcher) quietLaunch() (launch, error) {
	s := guardedSettings(l.staged.hiddenSkills)
	s.NoHooks = true
	for _, name := range helperSettings {
		s.helpers[name] = ""
	}
	options := l.options
	options.NoMCP = true
	file := filepath.Join(l.dir, "quiet-settings.json")
	line, err := commandLine(l.command, options, s, file, slices.Concat(l.staged.args(), l.driver.Arguments(options)))
	return launch{line: line, dir: l.workspace.Dir}, err
}

// runLaunch starts a CLI for a run. Without a relay its hooks are off.
func (l *launcher) runLaunch(relay *hookrelay.Relay) (launch, error) {
	return l.launchWith(relay, l.runSettings(relay), "settings.json")
}

func (l *launcher) runSettings(relay *hookrelay.Relay) settings {
	s := guardedSettings(l.staged.hiddenSkills)
	s.NoHooks = relay == nil
	if relay != nil {
		s.Env = l.relayVariables(relay)
	}
	return s
}

func (l *launcher) launchWith(relay *hookrelay.Relay, s settings, settingsName string) (launch, error) {
	args := slices.Concat(l.staged.args(), l.driver.Arguments(l.options))
	if relay != nil {
		args = append(args, "--include-hook-events")
	}
	line, err := commandLine(l.command, l.options, s, filepath.Join(l.dir, settingsName), args)
	return launch{line: line, dir: l.workspace.Dir, relay: relay}, err
}

func (l *launcher) relayVariables(relay *hookrelay.Relay) map[string]string {
	env := map[string]string{
		// The CLI would give SessionEnd hooks a second and a half.
		"CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS": fmt.Sprint(l.options.StartTimeout().Milliseconds()),
	}
	if relay.Program == "" {
		return env
	}
	env[hookrelay.PrefixVariable] = relay.Program
	env[hookrelay.UserPrefixVariable] = os.Getenv(hookrelay.PrefixVariable)
	if prefix, _ := l.inspection.settings.Get("env", hookrelay.PrefixVariable); prefix.Exists() {
		env[hookrelay.UserPrefixVariable] = prefix.Str
	}
	return env
}

// hostVariables tell the CLI that it runs inside another session or an editor. It would then offer other
// agents and tools, pay for a title in each run, or ignore the user's key.
var hostVariables = []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT"}

func (l launch) cmd() *exec.Cmd {
	cmd := exec.Command(l.line[0], l.line[1:]...)
	cmd.Dir = l.dir
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(hostVariables, name)
	})
	cmd.Env = append(cmd.Env, l.env...)
	return cmd
}
