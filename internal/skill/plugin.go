package skill

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// Manifest is the text of a plugin's plugin.json, which need not be valid.
type Manifest string

// ManifestPath is where the plugin in dir keeps its manifest.
func ManifestPath(dir string) string { return filepath.Join(dir, ".claude-plugin", "plugin.json") }

// ReadManifest returns the manifest of the plugin in dir. It is empty if there is none.
func ReadManifest(dir string) Manifest {
	data, _ := ReadLimited(ManifestPath(dir), MaxSize)
	return Manifest(strings.TrimPrefix(string(data), bom))
}

// Get reads a key.
func (m Manifest) Get(key string) gjson.Result { return gjson.Get(string(m), key) }

// Paths are those that a key names, cleaned and with slashes.
func (m Manifest) Paths(key string) []string {
	var paths []string
	for _, value := range m.Get(key).Array() {
		if value.Type == gjson.String {
			paths = append(paths, path.Clean(value.Str))
		}
	}
	return paths
}

// Loads reports whether the plugin looks for a skill in a folder, given from its top and with slashes.
func (m Manifest) Loads(folder string) bool {
	if folder == "." || path.Dir(folder) == "skills" {
		return true
	}
	for _, named := range m.Paths("skills") {
		if folder == named || path.Dir(folder) == named {
			return true
		}
	}
	return false
}

// PluginName is the prefix of the skills of the plugin in dir: the name in its manifest, else the folder's.
func PluginName(dir string) string {
	return cmp.Or(ReadManifest(dir).Get("name").Str, filepath.Base(dir))
}

// ExpandPluginDirs replaces each directory of plugins with its children that have a manifest, as Claude Code's
// --plugin-dir does.
func ExpandPluginDirs(dirs []string) []string {
	var expanded []string
	for _, dir := range dirs {
		var children []string
		entries, _ := os.ReadDir(dir) // the CLI reports a directory that cannot be read
		for _, entry := range entries {
			if child := filepath.Join(dir, entry.Name()); ReadManifest(child) != "" {
				children = append(children, child)
			}
		}
		if children == nil || ReadManifest(dir) != "" || exists(dir, "skills") {
			children = []string{dir}
		}
		expanded = append(expanded, children...)
	}
	return expanded
}

// PluginOf returns the folder of the plugin whose manifest loads a skill file, or "".
func PluginOf(file string) string {
	for dir, below := filepath.Dir(file), file; dir != below; dir, below = filepath.Dir(dir), dir {
		manifest := ReadManifest(dir)
		if manifest == "" {
			continue
		}
		folder, _ := filepath.Rel(dir, filepath.Dir(file))
		if manifest.Loads(filepath.ToSlash(folder)) {
			return dir
		}
		break
	}
	return ""
}
