package claude

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/skill"
	"trigger-probe/probe/driverkit"
)

// copyPlugin copies the files that the CLI itself reads from a plugin, and links to all else, which its hooks and
// servers may need. Of the skills it takes only those that are wanted.
func copyPlugin(root, target string, isWanted func(skillFile string) bool) error {
	c := pluginCopy{root: root, files: map[string]bool{}, folders: map[string]bool{}}
	for _, located := range skill.Locate(skill.Places{PluginDirs: []string{root}}).Skills {
		c.add(located.Path, isWanted(located.Path))
	}
	components := []string{".claude-plugin", "commands", "agents", "output-styles", "hooks/hooks.json",
		".mcp.json", ".lsp.json", "settings.json"}
	manifest := skill.ReadManifest(root)
	for _, key := range []string{"commands", "agents", "outputStyles", "hooks", "mcpServers", "lspServers"} {
		components = append(components, manifest.Paths(key)...)
	}
	for _, component := range components {
		if filepath.IsLocal(component) {
			c.addComponent(filepath.Join(root, component))
		}
	}
	return c.mirror(root, target)
}

// skillParts are the keys of a manifest that a plugin needs for its skills and subagents.
var skillParts = []string{"name", "version", "description", "skills", "commands", "agents"}

// removePrograms takes the hooks and the servers out of a copy of a plugin, and reports whether it had any.
func removePrograms(dir string) (hadAny bool, err error) {
	for _, name := range []string{"hooks", "monitors", "bin", ".mcp.json", ".lsp.json", "settings.json"} {
		if _, absent := os.Lstat(filepath.Join(dir, name)); absent == nil {
			hadAny = hadAny || name != "bin"
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	manifest := skill.ReadManifest(dir)
	if manifest == "" {
		return hadAny, err
	}
	hadAny = hadAny || manifest.Get("hooks").Exists() || manifest.Get("mcpServers").Exists()
	kept := gjson.Get(string(manifest), "{"+strings.Join(skillParts, ",")+"}")
	return hadAny, errors.Join(err, driverkit.WriteInside(dir, skill.ManifestPath(dir), kept.Raw))
}

type pluginCopy struct {
	root    string
	files   map[string]bool // true for those to copy, and false for those to leave out
	folders map[string]bool // that lead to any of the files
}

func (c pluginCopy) add(file string, wanted bool) {
	c.files[file] = wanted
	for dir := filepath.Dir(file); len(dir) > len(c.root); dir = filepath.Dir(dir) {
		c.folders[dir] = true
	}
}

func (c pluginCopy) addComponent(path string) {
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir // a plugin need not have every component
		}
		name := entry.Name()
		if entry.IsDir() && file != path && (name == "node_modules" || strings.HasPrefix(name, ".")) {
			return fs.SkipDir
		}
		isText := strings.HasSuffix(name, ".md") || strings.HasSuffix(name, ".json")
		if isText && !entry.IsDir() && name != skill.FileName {
			c.add(file, true)
		}
		return nil
	})
}

func (c pluginCopy) mirror(dir, target string) error {
	entries, err := os.ReadDir(dir)
	if err := errors.Join(err, os.MkdirAll(target, 0o700)); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := c.mirrorEntry(filepath.Join(dir, entry.Name()), filepath.Join(target, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (c pluginCopy) mirrorEntry(from, to string) error {
	wanted, isRead := c.files[from]
	if c.folders[from] {
		return c.mirror(from, to)
	}
	if filepath.Base(from) == ".git" || isRead && !wanted {
		return nil
	}
	if isRead {
		if data, err := skill.ReadLimited(from, skill.MaxSize); err == nil {
			return os.WriteFile(to, data, 0o600)
		}
	}
	return driverkit.LinkOrCopy(from, to)
}
