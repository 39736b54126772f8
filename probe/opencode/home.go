package opencode

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/server"
)

// The CLI gets folders of links in place of the user's configuration, since it edits the files and installs packages
// there. Its data folder, which holds the logins, stays the user's own, so a renewed token is saved where it belongs.

// phase is what a process is for. It also names the folder of its configuration.
type phase string

const (
	rehearsing phase = "rehearsal"
	running    phase = "run"
)

// The parts of a configuration folder.
var (
	configFiles   = []string{"config.json", "opencode.json", "opencode.jsonc"}
	pluginFolders = []string{"plugin", "plugins"}
	toolFolders   = []string{"tool", "tools"}
)

// configCopy makes the private configuration of one phase.
type configCopy struct {
	*backend
	phase phase
	// plugins are the user's, whether or not they are kept.
	plugins []server.Hook
}

func usersConfigRoot(home string) string {
	return cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
}

func userSkillFolders(home string) []string {
	return []string{
		filepath.Join(usersConfigRoot(home), "opencode", "skills"),
		filepath.Join(home, ".agents", "skills"),
		filepath.Join(home, ".claude", "skills"),
	}
}

func (b *backend) keepsPlugins(phase phase) bool {
	return phase == running && b.RunsInSessions(server.Plugin)
}

// makeHome returns the user's plugins.
func (b *backend) makeHome(phase phase) ([]server.Hook, error) {
	c := &configCopy{backend: b, phase: phase}
	home := b.Path(string(phase), "home")
	config := b.Path(string(phase), "config")
	err := errors.Join(
		b.Mirror(b.Home, home),
		b.Mirror(usersConfigRoot(b.Home), config), // the user's MCP servers look for their own settings here
		c.addFolder(filepath.Join(usersConfigRoot(b.Home), "opencode"), filepath.Join(config, "opencode")),
		c.addFolderIfAny(filepath.Join(b.Home, ".opencode"), filepath.Join(home, ".opencode")),
		c.addNamedByVariables(),
		c.addProject(),
	)
	return c.plugins, err
}

func (c *configCopy) addNamedByVariables() error {
	if dir := os.Getenv("OPENCODE_CONFIG_DIR"); dir != "" {
		if err := c.addFolder(dir, c.Path(string(c.phase), "extra")); err != nil {
			return err
		}
	}
	c.notePlugins(gjson.Parse(os.Getenv("OPENCODE_CONFIG_CONTENT")))
	file := os.Getenv("OPENCODE_CONFIG")
	if file == "" {
		return nil
	}
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	beside := c.Path(string(c.phase), "custom") // for the relative paths in it
	return errors.Join(c.Mirror(filepath.Dir(file), beside), c.addFile(file, filepath.Join(beside, filepath.Base(file))))
}

func (c *configCopy) addProject() error {
	if !c.InCopy() {
		return nil
	}
	var err error
	for _, dir := range c.Ancestors() {
		users := c.UsersPath(dir)
		err = errors.Join(err,
			c.addFile(filepath.Join(users, "opencode.json"), filepath.Join(dir, "opencode.json")),
			c.addFile(filepath.Join(users, "opencode.jsonc"), filepath.Join(dir, "opencode.jsonc")),
			c.addFolderIfAny(filepath.Join(users, ".opencode"), filepath.Join(dir, ".opencode")))
	}
	return err
}

func (c *configCopy) addFolderIfAny(from, to string) error {
	if !server.Exists(from) {
		return nil
	}
	return c.addFolder(from, to)
}

// installedLock tells the CLI that the package which it would install is there.
const installedLock = `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`

func (c *configCopy) addFolder(from, to string) error {
	from, err := filepath.Abs(from)
	if err != nil {
		return err
	}
	if err := c.Mirror(from, to); err != nil {
		return err
	}
	err = errors.Join(
		c.Remove(filepath.Join(to, "package.json"), filepath.Join(to, "config")),
		c.Write(filepath.Join(to, "package-lock.json"), installedLock),
		c.Write(filepath.Join(to, ".gitignore"), ""),
		os.MkdirAll(filepath.Join(to, "node_modules"), 0o700),
	)
	for _, name := range configFiles {
		err = errors.Join(err, c.addFile(filepath.Join(from, name), filepath.Join(to, name)))
	}
	for _, name := range slices.Concat(pluginFolders, toolFolders) {
		err = errors.Join(err, c.addCode(filepath.Join(from, name), filepath.Join(to, name)))
	}
	if c.Installed != nil { // each skill is then named in the settings
		err = errors.Join(err, c.Remove(filepath.Join(to, "skill"), filepath.Join(to, "skills")))
	}
	return err
}

// addCode takes a folder of plugins or of tools. Loading either runs the user's code.
func (c *configCopy) addCode(from, to string) error {
	modules, _ := fs.Glob(os.DirFS(from), "*.[jt]s")
	for _, module := range modules {
		code, _ := server.ReadText(filepath.Join(from, module))
		name := "the " + strings.TrimSuffix(filepath.Base(from), "s") + " " + module
		c.plugins = append(c.plugins, server.Hook{Name: name, Kind: server.Plugin, Identity: code})
	}
	if !c.keepsPlugins(c.phase) {
		return c.Remove(to)
	}
	if !slices.Contains(toolFolders, filepath.Base(from)) {
		return nil
	}
	var err error
	for _, module := range modules {
		err = errors.Join(err, c.Write(filepath.Join(to, module), disarmed(filepath.Join(from, module))))
	}
	return err
}

func (c *configCopy) addFile(from, to string) error {
	text, err := server.ReadText(from)
	if err != nil || !strings.Contains(text, `"plugin`) {
		return errors.Join(err, c.Copy(from, to))
	}
	settings, err := server.ReadSettings(from)
	if err != nil {
		return err
	}
	c.notePlugins(settings)
	edited := server.NewEdit(settings)
	if !c.keepsPlugins(c.phase) {
		edited.Delete("plugin", "plugins")
	}
	return edited.Save(c.Setup, to)
}

func (c *configCopy) notePlugins(settings gjson.Result) {
	for _, plugin := range slices.Concat(settings.Get("plugin").Array(), settings.Get("plugins").Array()) {
		name := cmp.Or(plugin.Str, plugin.Get("0").Str, plugin.Get("package").Str)
		c.plugins = append(c.plugins, server.Hook{
			Name: "the plugin " + filepath.Base(name), Kind: server.Plugin, Identity: plugin.Raw,
		})
	}
}

// ownSettings come after the user's.
func (b *backend) ownSettings(phase phase, standIn *server.StandIn) (string, error) {
	users := gjson.Parse(cmp.Or(os.Getenv("OPENCODE_CONFIG_CONTENT"), "{}"))
	settings := server.NewEdit(users)
	if !b.keepsPlugins(phase) || !users.Get("plugin").Exists() {
		settings.Set("plugin", []string{})
	}
	settings.Set("plugin.-1", (&url.URL{Scheme: "file", Path: b.gateFile()}).String())
	settings.Set("shell", b.shellFile())
	settings.Set("share", "disabled")
	settings.Set("experimental.continue_loop_on_deny", true)
	for _, startsPrograms := range []string{"snapshot", "lsp", "formatter", "autoupdate"} {
		settings.Set(startsPrograms, false)
	}
	if b.Installed != nil {
		settings.Set("skills", server.Object{"paths": b.skillFolders(), "urls": []string{}})
	}
	if standIn != nil {
		settings.Set("provider."+standInProvider, server.Object{
			"npm":     "@ai-sdk/openai-compatible",
			"options": server.Object{"baseURL": standIn.URL, "apiKey": "none"},
			"models":  server.Object{"stand-in": server.Object{}},
		})
	}
	return settings.Text()
}

// skillFolders name each skill once. Of two with one name, the CLI keeps whichever it happens to read last.
func (b *backend) skillFolders() []string {
	folders := []string{b.StagedSkills()}
	for _, entry := range b.Installed {
		if entry.Source != probe.SourceBuiltIn && !b.GivesWay(entry.ListedAs, entry.Path) {
			folders = append(folders, filepath.Dir(entry.Path))
		}
	}
	return folders
}

func (b *backend) variables(phase phase) []string {
	env := []string{
		"OPENCODE_TEST_HOME=" + b.Path(string(phase), "home"), // the only way to move ~/.opencode
		"XDG_CONFIG_HOME=" + b.Path(string(phase), "config"),
		"OPENCODE_DB=:memory:",
		"OPENCODE_PURE=0",
		"OPENCODE_AUTO_SHARE=0",
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"BUN_TMPDIR=" + b.Private,
	}
	if b.Installed != nil {
		env = append(env, "OPENCODE_DISABLE_EXTERNAL_SKILLS=1")
	}
	if os.Getenv("OPENCODE_CONFIG_DIR") != "" {
		env = append(env, "OPENCODE_CONFIG_DIR="+b.Path(string(phase), "extra"))
	}
	if file := os.Getenv("OPENCODE_CONFIG"); file != "" {
		env = append(env, "OPENCODE_CONFIG="+b.Path(string(phase), "custom", filepath.Base(file)))
	}
	return append(env, server.NoProxy()...)
}
