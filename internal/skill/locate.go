package skill

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// ConfigDir is where Claude Code keeps the user's settings and skills.
func ConfigDir() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

// Places say where skills are looked for. Paths are absolute, and an empty one is left out.
type Places struct {
	Collections []string // folders with skills at any depth
	PluginDirs  []string
	Config      string // the user's Claude Code folder
	Project     string // the folder in which Claude Code starts
	// UserSkills and ProjectSkills are the folders of skills that another CLI reads.
	UserSkills    []string
	ProjectSkills []string
}

// Source is the kind of place that a skill comes from.
type Source string

// The sources.
const (
	FromCollection Source = "collection"
	FromPlugin     Source = "plugin"
	FromUser       Source = "user"
	FromProject    Source = "project"
)

// Located is the file of a skill or subagent in one of the Places. Claude Code may or may not load it.
type Located struct {
	Path   string
	Source Source
	Plugin Plugin // zero outside a plugin
}

// Plugin is a plugin on disk.
type Plugin struct {
	Name string
	Dir  string
	ID   string // name@marketplace, if it was installed from one
}

// Installation is what lies in some Places. Of two files with one name, the earlier is the one that loads.
type Installation struct {
	Skills     []Located
	Agents     []Located
	Unreadable []error
}

// Locate finds the skills and subagents in the places.
func Locate(places Places) *Installation {
	in := &Installation{}
	for _, dir := range places.Collections {
		found, err := Discover(dir)
		found.Skills = withoutCopies(dir, found.Skills)
		in.add(found, err, FromCollection, Plugin{})
	}
	for _, dir := range places.PluginDirs {
		in.addPlugin(Plugin{Name: PluginName(dir), Dir: dir})
	}
	if places.Config != "" {
		in.addFolder(filepath.Join(places.Config, "skills"), FromUser, Plugin{})
		in.addFolder(filepath.Join(places.Config, "agents"), FromUser, Plugin{})
		for _, plugin := range installedPlugins(places.Config) {
			in.addPlugin(plugin)
		}
	}
	for _, dir := range projectFolders(places.Project) {
		in.addFolder(filepath.Join(dir, ".claude", "skills"), FromProject, Plugin{})
		in.addFolder(filepath.Join(dir, ".claude", "agents"), FromProject, Plugin{})
	}
	for _, dir := range places.ProjectSkills {
		in.addFolder(dir, FromProject, Plugin{})
	}
	for _, dir := range places.UserSkills {
		in.addFolder(dir, FromUser, Plugin{})
	}
	return in
}

// projectFolders are a folder and those above it, up to the top of its repository but short of the user's home.
func projectFolders(dir string) []string {
	home, _ := os.UserHomeDir()
	var folders []string
	for dir != "" && dir != home {
		folders = append(folders, dir)
		if exists(dir, ".git") || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return folders
}

// installedPlugins follows the CLI's record of installations, as its cache also holds old versions.
func installedPlugins(config string) []Plugin {
	record, _ := ReadLimited(filepath.Join(config, "plugins", "installed_plugins.json"), MaxSize)
	var plugins []Plugin
	gjson.GetBytes(record, "plugins").ForEach(func(id, installs gjson.Result) bool {
		name, _, _ := strings.Cut(id.Str, "@")
		for _, install := range installs.Array() {
			if dir := install.Get("installPath").Str; dir != "" {
				plugins = append(plugins, Plugin{Name: name, Dir: dir, ID: id.Str})
			}
		}
		return true
	})
	return plugins
}

func (in *Installation) addPlugin(plugin Plugin) {
	if exists(plugin.Dir, FileName) {
		in.Skills = append(in.Skills, Located{filepath.Join(plugin.Dir, FileName), FromPlugin, plugin})
	}
	folders := slices.Concat([]string{"skills", "agents"}, ReadManifest(plugin.Dir).Paths("skills"))
	for i, folder := range folders {
		isNew := slices.Index(folders, folder) == i && (i == 0 || !strings.HasPrefix(folder, "skills/"))
		if isNew && folder != "." && filepath.IsLocal(folder) {
			in.addFolder(filepath.Join(plugin.Dir, folder), FromPlugin, plugin)
		}
	}
}

func (in *Installation) addFolder(dir string, source Source, plugin Plugin) {
	found, err := discover(dir, false)
	in.add(found, err, source, plugin)
}

func (in *Installation) add(found Found, err error, source Source, plugin Plugin) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		in.Unreadable = append(in.Unreadable, err)
	}
	in.Unreadable = append(in.Unreadable, found.Unreadable...)
	// A folder of skills may itself hold plugins.
	locate := func(path, skillPath string) Located {
		if plugin.Dir != "" {
			return Located{path, source, plugin}
		}
		if dir := PluginOf(skillPath); dir != "" {
			return Located{path, source, Plugin{Name: PluginName(dir), Dir: dir}}
		}
		return Located{Path: path, Source: source}
	}
	for _, path := range slices.Concat(found.Skills, found.Misnamed) {
		in.Skills = append(in.Skills, locate(path, path))
	}
	for _, path := range found.Agents {
		// An agent lies one folder below its plugin, whose top may hold a skill.
		top := filepath.Dir(filepath.Dir(path))
		in.Agents = append(in.Agents, locate(path, filepath.Join(top, FileName)))
	}
}
