package batch

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"trigger-probe/internal/skill"
)

// conditionKind says which part of a file reaches a run, and how it refers to other files.
type conditionKind int

const (
	// memoryFile is text that the model is given whole. It imports files with "@".
	memoryFile conditionKind = iota
	// settingsFile is JSON, whose commands name scripts.
	settingsFile
	// commandFile and agentFile are listed by their frontmatter.
	commandFile
	agentFile
	// scriptFile is a program, or any other file that a setting or a program names.
	scriptFile
)

// conditionFile is a file that shapes the request of every run.
type conditionFile struct {
	path string
	kind conditionKind
	// rootDir is its project or plugin, from which the paths in settings lead.
	rootDir string
}

// pluginPart is a part of a plugin, at its default path or at those that a key of the manifest gives.
type pluginPart struct {
	defaultPath, manifestKey string
	// startsProcesses parts are not loaded under SkillsOnly.
	startsProcesses bool
}

var pluginParts = []pluginPart{
	{defaultPath: ".claude-plugin/plugin.json"},
	{defaultPath: "settings.json"},
	{defaultPath: "agents", manifestKey: "agents"},
	{defaultPath: "commands", manifestKey: "commands"},
	{defaultPath: "output-styles", manifestKey: "outputStyles"},
	{defaultPath: "hooks/hooks.json", manifestKey: "hooks", startsProcesses: true},
	{defaultPath: ".mcp.json", manifestKey: "mcpServers", startsProcesses: true},
}

// listConditionFiles returns the configuration files of --cwd and of the loaded plugins, deleted ones included.
func (b *baseCommit) listConditionFiles(env Environment, history *skillHistory) []conditionFile {
	var files []conditionFile
	add := func(rootDir, relativePath, partName string) {
		for _, path := range b.listFilesUnder(filepath.Join(rootDir, relativePath)) {
			if kind, isRead := classifyConditionFile(path, partName); isRead {
				files = append(files, conditionFile{path, kind, rootDir})
			}
		}
	}
	for _, dir := range b.listProjectDirs(env) {
		for _, path := range env.ProjectConfigPaths {
			add(dir, path, filepath.Base(path))
		}
	}
	for _, dir := range b.listPluginDirs(env, history) {
		manifest := skill.ReadManifest(dir)
		for _, part := range pluginParts {
			if part.startsProcesses && env.SkillsOnly {
				continue
			}
			for _, path := range append(manifest.Paths(part.manifestKey), part.defaultPath) {
				add(dir, path, part.defaultPath)
			}
		}
	}
	return files
}

// classifyConditionFile reports false for a file that the CLI does not read in a directory of the given name.
func classifyConditionFile(path, partName string) (kind conditionKind, isRead bool) {
	isMarkdown := filepath.Ext(path) == ".md"
	switch {
	case partName == "commands":
		return commandFile, isMarkdown
	case partName == "agents":
		return agentFile, isMarkdown
	case isMarkdown:
		return memoryFile, true
	case filepath.Ext(path) == ".json":
		return settingsFile, true
	}
	return scriptFile, partName != "rules" && partName != "output-styles"
}

// listFilesUnder returns start itself and the paths below it, on disk or changed since the base.
func (b *baseCommit) listFilesUnder(start string) []string {
	paths := []string{start}
	// The separator makes the walk follow a symlink to a directory.
	_ = filepath.WalkDir(start+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" {
			return filepath.SkipDir
		}
		paths = append(paths, filepath.Clean(path))
		return nil
	})
	for _, path := range b.changedPaths {
		if skill.Within(start, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (b *baseCommit) listPluginDirs(env Environment, history *skillHistory) []string {
	var dirs []string
	for _, dir := range env.PluginDirs {
		if located, err := b.repo.LogicalPath(dir); err == nil {
			dirs = append(dirs, located)
		}
	}
	for _, v := range history.skills {
		for _, file := range filterLoaded(v.now) {
			if dir := skill.PluginOf(file.Path); dir != "" {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

var (
	// memoryImport ends before a fragment, Markdown emphasis or punctuation. A space in the path is escaped.
	memoryImport = regexp.MustCompile(`(?:^|[^\pL\pN])@((?:\\ |[^\s#*])*[\pL\pN])`)
	// commandWord matches a possible path, after a variable such as $CLAUDE_PROJECT_DIR if there is one.
	commandWord = regexp.MustCompile(`(?:\$\{?\w+\}?\\?"?/)?([\pL\pN_.@+/-]+)`)
)

// findReferencedFiles returns the files that the content of a condition file imports, runs or names. They need not
// exist.
func (b *baseCommit) findReferencedFiles(file conditionFile, content string) []conditionFile {
	var referenced []conditionFile
	add := func(path string, kind conditionKind) {
		referenced = append(referenced, conditionFile{path, kind, file.rootDir})
	}
	dir := filepath.Dir(file.path)
	switch file.kind {
	case memoryFile:
		for _, match := range memoryImport.FindAllStringSubmatch(content, -1) {
			add(filepath.Join(dir, strings.ReplaceAll(match[1], `\ `, " ")), memoryFile)
		}
	case settingsFile:
		for _, match := range commandWord.FindAllStringSubmatch(content, -1) {
			if path := filepath.Join(file.rootDir, match[1]); filepath.Base(path) != skill.FileName {
				add(path, scriptFile)
			}
		}
	case scriptFile:
		// A program can build a path in any way, so a file counts if the program has its name: a changed file anywhere,
		// or one beside the program, which may be imported without its extension.
		if slices.Contains([]string{".md", ".txt"}, filepath.Ext(file.path)) { // text that a program only prints
			break
		}
		isMentioned := indexFileNames(content)
		entries, _ := os.ReadDir(dir) // a deleted directory has none
		for _, entry := range entries {
			name := entry.Name()
			stem, hasSameExtension := strings.CutSuffix(name, filepath.Ext(file.path))
			isModule := hasSameExtension && isMentioned[stem]
			if isModule || isMentioned[name] && name != skill.FileName {
				add(filepath.Join(dir, name), scriptFile)
			}
		}
		for _, path := range b.changedPaths {
			if name := filepath.Base(path); isMentioned[name] && name != skill.FileName {
				add(path, scriptFile)
			}
		}
	}
	return referenced
}

func indexFileNames(content string) map[string]bool {
	names := map[string]bool{}
	for _, match := range commandWord.FindAllStringSubmatch(content, -1) {
		names[filepath.Base(match[1])] = true
	}
	return names
}
