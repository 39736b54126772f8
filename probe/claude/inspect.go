package claude

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/diagnose"
	"trigger-probe/probe/driverkit"
)

// inspection is what a CLI says of itself when nothing of the user's is started.
type inspection struct {
	hello    gjson.Result // the answer to initialize
	usage    gjson.Result // to get_context_usage
	hooks    gjson.Result // to get_hooks_listing
	applied  gjson.Result // what follows from the settings, such as the effort
	start    gjson.Result // the system/init line, which has the plugins and their errors
	settings diagnose.Settings
}

var contextUsage = request{Subtype: "get_context_usage", Detail: "summary"}

// inspect asks a CLI that is started for nothing else. It calls no model.
func (l *launcher) inspect(ctx context.Context, env ...string) (*inspection, error) {
	ctx, cancel := context.WithTimeout(ctx, l.options.StartTimeout())
	defer cancel()
	how, err := l.quietLaunch()
	if err != nil {
		return nil, err
	}
	how.env = env
	p, err := startProcess(l.workspace, how)
	if err != nil {
		return nil, driverkit.Checking(l.command[0], err)
	}
	defer l.closing.Go(func() { p.close(exitGrace) })
	found, err := l.askAbout(ctx, p)
	if err != nil {
		return nil, driverkit.Checking(l.command[0], err)
	}
	return found, nil
}

func (l *launcher) askAbout(ctx context.Context, p *process) (found *inspection, err error) {
	found = &inspection{}
	found.hello, err = p.installGate(ctx, askBeforeTools, askBeforePrompt)
	if err != nil {
		return nil, err
	}
	found.usage, err = p.ask(ctx, contextUsage)
	if err != nil {
		return nil, err
	}
	found.hooks, err = p.ask(ctx, request{Subtype: "get_hooks_listing"})
	if err != nil {
		return nil, err
	}
	answer, err := p.ask(ctx, request{Subtype: "get_settings"})
	if err != nil {
		return nil, err
	}
	found.applied = answer.Get("applied")
	found.settings = l.userSettings(answer.Get("sources"))

	// Only a message brings the system/init line. This one goes to no model, and await would block it if it did.
	note := promptFor("Start.")
	note.ShouldQuery = new(false)
	p.send(note)
	found.start, err = p.await(ctx, func(line gjson.Result) bool {
		return line.Get("subtype").Str == "init" || line.Get("type").Str == "result"
	})
	return found, err
}

// userSettings are all sources but our own.
func (l *launcher) userSettings(sources gjson.Result) diagnose.Settings {
	names := map[string]string{
		"userSettings":    filepath.Join(l.driver.configDir(), "settings.json"),
		"projectSettings": filepath.Join(l.workspace.Dir, ".claude", "settings.json"),
		"localSettings":   filepath.Join(l.workspace.Dir, ".claude", "settings.local.json"),
		"policySettings":  "your organisation's managed settings",
	}
	var settings diagnose.Settings
	for _, source := range sources.Array() {
		if id := source.Get("source").Str; id != "flagSettings" {
			settings = append(settings, diagnose.Source{Name: cmp.Or(names[id], id), JSON: source.Get("settings")})
		}
	}
	return settings
}

// loadedPlugin is a plugin that the CLI has loaded from a folder.
type loadedPlugin struct{ name, dir string }

func (i *inspection) plugins() []loadedPlugin {
	var plugins []loadedPlugin
	for _, plugin := range i.start.Get("plugins").Array() {
		if dir := plugin.Get("path").Str; filepath.IsAbs(dir) {
			plugins = append(plugins, loadedPlugin{plugin.Get("name").Str, dir})
		}
	}
	return plugins
}
