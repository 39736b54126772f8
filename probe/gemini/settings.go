package gemini

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/skill"
	"trigger-probe/probe/server"
)

// userSettings are what a plain session would load. Gemini CLI has no way to be asked for them.
type userSettings struct {
	home       string // which holds .gemini
	user       gjson.Result
	project    gjson.Result // empty unless the user trusts the project
	system     gjson.Result
	trusted    bool
	distrust   string // why the project is not trusted, with advice; empty without a project
	extensions []extension
	rules      []rule
}

// extension is one that is turned on.
type extension struct {
	dir      string
	manifest gjson.Result
	hooks    gjson.Result
}

func (e extension) name() string { return e.manifest.Get("name").Str }

func systemFolder() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/GeminiCli"
	}
	return "/etc/gemini-cli"
}

func getSystemSettingsPath() string {
	return cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(systemFolder(), "settings.json"))
}

func readUserSettings(setup *server.Setup) (u *userSettings, err error) {
	u = &userSettings{home: usersHome(setup.Home), project: gjson.Parse("{}")}
	u.user, err = server.ReadSettings(u.path("settings.json"))
	if err != nil {
		return nil, err
	}
	u.system, err = server.ReadSettings(getSystemSettingsPath())
	if err != nil {
		return nil, err
	}
	usualDir := u.home // whose extensions a run in an empty folder gets
	if setup.Workspace.Project != "" {
		usualDir = setup.Workspace.Dir
		if err := u.readProject(usualDir); err != nil {
			return nil, err
		}
	}
	if err := u.readExtensions(usualDir); err != nil {
		return nil, err
	}
	u.rules, err = u.readRules()
	return u, err
}

func (u *userSettings) path(names ...string) string {
	return filepath.Join(u.home, ".gemini", filepath.Join(names...))
}

// get gives the value that wins.
func (u *userSettings) get(path string) gjson.Result {
	for _, settings := range []gjson.Result{u.system, u.project, u.user} {
		if value := settings.Get(path); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

func (u *userSettings) readProject(dir string) (err error) {
	u.distrust, err = u.checkTrust(dir)
	if err != nil {
		return err
	}
	u.trusted = u.distrust == ""
	if u.trusted {
		u.project, err = server.ReadSettings(filepath.Join(dir, ".gemini", "settings.json"))
	}
	return err
}

// readExtensions keeps those that are turned on in a folder. The CLI would go by a run's temporary one.
func (u *userSettings) readExtensions(dir string) error {
	enablement, err := server.ReadSettings(u.path("extensions", "extension-enablement.json"))
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(u.path("extensions")) // which need not exist
	for _, entry := range entries {
		e := extension{dir: u.path("extensions", entry.Name())}
		// The CLI skips an extension whose files it cannot read.
		install, _ := server.ReadSettings(filepath.Join(e.dir, ".gemini-extension-install.json"))
		if install.Get("type").Str == "link" {
			e.dir = install.Get("source").Str
		}
		e.manifest, _ = server.ReadSettings(filepath.Join(e.dir, "gemini-extension.json"))
		e.hooks, _ = server.ReadSettings(filepath.Join(e.dir, "hooks", "hooks.json"))
		if e.name() != "" && isEnabled(enablement.Map()[e.name()].Get("overrides").Array(), dir) {
			u.extensions = append(u.extensions, e)
		}
	}
	return nil
}

// isEnabled follows the last rule that covers a folder. A rule is like "!/home/me/*".
func isEnabled(rules []gjson.Result, dir string) bool {
	enabled := true
	for _, rule := range rules {
		path, turnsOff := strings.CutPrefix(rule.Str, "!")
		path, coversBelow := strings.CutSuffix(path, "*")
		path = filepath.Clean(path)
		if path == dir || coversBelow && skill.Within(path, dir) {
			enabled = !turnsOff
		}
	}
	return enabled
}

// usersHome is the folder that holds .gemini.
func usersHome(home string) string { return cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home) }

func userSkillFolders(home string) []string {
	home = usersHome(home)
	return []string{filepath.Join(home, ".gemini", "skills"), filepath.Join(home, ".agents", "skills")}
}

func (u *userSettings) extensionSkillFolders() (folders []string) {
	for _, e := range u.extensions {
		folders = append(folders, filepath.Join(e.dir, "skills"))
	}
	return folders
}

// servers names the MCP servers, and something that would start in a session's own folder.
func (u *userSettings) servers(noMCP bool) (names []string, startsInFolder string) {
	if u.get("tools.discoveryCommand").Str != "" {
		startsInFolder = "the tools.discoveryCommand of your settings"
	}
	if noMCP {
		return nil, startsInFolder
	}
	if u.get("mcp.serverCommand").Str != "" {
		names = append(names, "mcp")
		startsInFolder = server.MCPInFolder("mcp")
	}
	all := map[string]bool{}
	for _, settings := range []gjson.Result{u.user, u.project} {
		for name := range settings.Get("mcpServers").Map() {
			all[name] = true
		}
	}
	unchangeable := []gjson.Result{u.system}
	for _, e := range u.extensions {
		unchangeable = append(unchangeable, e.manifest)
	}
	for _, settings := range unchangeable {
		for name, config := range settings.Get("mcpServers").Map() {
			all[name] = true
			if config.Get("command").Exists() && !strings.HasPrefix(config.Get("cwd").Str, "${extensionPath}") {
				startsInFolder = server.MCPInFolder(name)
			}
		}
	}
	for _, excluded := range u.get("mcp.excluded").Array() {
		delete(all, excluded.Str)
	}
	return slices.AppendSeq(names, maps.Keys(all)), startsInFolder
}

// The ways to log in.
const (
	googleLogin = "oauth-personal"
	apiKey      = "gemini-api-key"
	vertex      = "vertex-ai"
)

// authType is the one that a plain session would use, or empty for an API key or a gateway.
func (u *userSettings) authType() string {
	switch chosen := u.get("security.auth.selectedType").Str; {
	case chosen != "":
		return chosen
	case os.Getenv("GOOGLE_GENAI_USE_GCA") == "true":
		return googleLogin
	case os.Getenv("GOOGLE_GENAI_USE_VERTEXAI") == "true":
		return vertex
	}
	return ""
}

func (u *userSettings) credential() string {
	switch authType := u.authType(); authType {
	case googleLogin:
		return "your Google login"
	case vertex:
		return "your Vertex AI account"
	case apiKey, "":
		return "your Gemini API key"
	default:
		return fmt.Sprintf("your login (%s)", authType)
	}
}
