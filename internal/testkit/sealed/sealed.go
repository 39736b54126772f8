// Package sealed sets up a home folder in which a real CLI knows a scenario's skills and talks only to a scripted API.
// It needs no test, so the benchmark can use it too.
package sealed

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"trigger-probe/internal/fake"
)

// Others names the CLIs besides Claude Code, as --cli does.
var Others = []string{"gemini", "copilot", "opencode", "codex"}

// Key is the API key that every CLI is given.
const Key = "dummy"

// Machine is where a CLI is to run.
type Machine struct {
	CLI     string // "claude", or one of Others
	Program string
	Home    string
	API     string // the URL of an api.Server
}

// SetUp writes the CLI's settings and the scenario's skills into the home folder.
// It returns the variables that the CLI needs besides PATH, HOME and TMPDIR. Several CLIs can share one home.
func (m Machine) SetUp(s *fake.Scenario) (env []string, err error) {
	switch m.CLI {
	case "claude":
		env = []string{
			"ANTHROPIC_API_KEY=" + Key, "ANTHROPIC_BASE_URL=" + m.API, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		}
		return env, s.Install(filepath.Join(m.Home, ".claude"))
	case "gemini":
		env = []string{"GEMINI_API_KEY=" + Key, "GOOGLE_GEMINI_BASE_URL=" + m.API, "GEMINI_CLI_TRUST_WORKSPACE=true"}
		err = m.writeSettings(geminiSettings)
	case "copilot":
		env = []string{
			"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + m.API + "/v1", "COPILOT_PROVIDER_API_KEY=" + Key,
			"COPILOT_MODEL=claude-sonnet-4.5",
			// It unpacks itself there, which takes too long to do for every home.
			"COPILOT_PKG_CACHE_HOME=" + filepath.Join(filepath.Dir(m.Program), "cache"),
		}
	case "opencode":
		env = []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true"}
		err = errors.Join(m.writeSettings(fmt.Sprintf(openCodeSettings, m.API+"/v1", Key)), m.linkRipgrep())
	case "codex":
		env = []string{"SCRIPTED_API_KEY=" + Key}
		err = m.writeSettings(fmt.Sprintf(codexSettings, m.API+"/v1"))
	default:
		return nil, fmt.Errorf("%q is no known CLI", m.CLI)
	}
	return env, errors.Join(err, s.Install(filepath.Join(m.Home, ".agents")))
}

// OneShot is the arguments with which a user has the CLI answer one prompt, and then exit.
func (m Machine) OneShot(prompt string) []string {
	switch m.CLI {
	case "opencode":
		return []string{"run", prompt}
	case "codex":
		return []string{"exec", "--skip-git-repo-check", prompt}
	}
	return []string{"-p", prompt}
}

// SettingsFile is the file of the user's own settings.
func (m Machine) SettingsFile() string {
	return filepath.Join(m.Home, map[string]string{
		"claude":   ".claude/settings.json",
		"gemini":   ".gemini/settings.json",
		"copilot":  ".copilot/settings.json",
		"opencode": ".config/opencode/opencode.json",
		"codex":    ".codex/config.toml",
	}[m.CLI])
}

func (m Machine) writeSettings(text string) error {
	if err := os.MkdirAll(filepath.Dir(m.SettingsFile()), 0o700); err != nil {
		return err
	}
	return os.WriteFile(m.SettingsFile(), []byte(text), 0o600)
}

// linkRipgrep gives OpenCode the one that .ci/install-cli has put beside it, where it would keep its own download.
func (m Machine) linkRipgrep() error {
	bin := filepath.Join(m.Home, ".cache", "opencode", "bin")
	if err := os.MkdirAll(bin, 0o700); err != nil {
		return err
	}
	return os.Symlink(filepath.Join(filepath.Dir(m.Program), "rg"), filepath.Join(bin, "rg"))
}

// With a model named, Gemini CLI makes no request to choose one.
const geminiSettings = `{
  "model": {"name": "gemini-3.8-flash"},
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}
`

const openCodeSettings = `{
  "model": "scripted/model",
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": %q, "apiKey": %q},
    "models": {"model": {"cost": {"input": 1, "output": 5, "cache_read": 0.1}}}
  }}
}
`

// CodexDescriptions is the line of Codex's settings without which it shows the model no descriptions.
const CodexDescriptions = "features.omit_skill_descriptions = false\n"

// The settings have no table, so that a line which is added at the end stays at the top level.
const codexSettings = CodexDescriptions + `model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = %q, wire_api = "responses", env_key = "SCRIPTED_API_KEY" }
analytics.enabled = false
`
