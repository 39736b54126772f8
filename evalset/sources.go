package evalset

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/importer"
)

// skippedDirectories hold third-party files.
var skippedDirectories = importer.NewWordSet(".git node_modules vendor .venv venv __pycache__ site-packages")

// source is a file, or the directory that holds some `claude plugin eval` cases.
type source struct {
	path      string
	caseNames []string // of the case directories in it
	// These are set by parseSources, unless the walk could not list path.
	file parsedFile
	err  error
}

// sourceList collects each source once, in the order found.
type sourceList struct {
	sources []*source
	byPath  map[string]*source
}

func (s *sourceList) add(path string) *source {
	if s.byPath == nil {
		s.byPath = map[string]*source{}
	}
	key := resolvePath(path)
	if s.byPath[key] == nil {
		s.byPath[key] = &source{path: path}
		s.sources = append(s.sources, s.byPath[key])
	}
	return s.byPath[key]
}

func (s *sourceList) addCaseDirectory(dir string) {
	parent := s.add(filepath.Join(dir, ".."))
	parent.caseNames = append(parent.caseNames, filepath.Base(getAbsolutePath(dir)))
}

// walk adds the case directories below dir, and the files that isCandidate accepts. It follows no directory symlink.
func (s *sourceList) walk(dir string, isCandidate func(path string) bool) {
	if isCaseDirectory(dir) {
		s.addCaseDirectory(dir)
		return
	}
	entries, err := os.ReadDir(dir)
	if err != nil && isCandidate(filepath.Join(dir, "_.json")) {
		s.add(dir).err = err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.IsDir() && !skippedDirectories[entry.Name()] && !isOtherCheckout(path):
			s.walk(path, isCandidate)
		case isSetFile(path) && isCandidate(path):
			s.add(path)
		}
	}
}

func isInSkippedDirectory(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if skippedDirectories[filepath.Base(dir)] || isOtherCheckout(dir) {
			return true
		}
	}
	return false
}

// isOtherCheckout reports whether dir holds the worktrees that Claude Code makes, which repeat the repository, or is a
// hidden clone of a tool, such as the one that a workflow checks an action out to.
func isOtherCheckout(dir string) bool {
	name := filepath.Base(dir)
	if strings.HasPrefix(name, ".") && name != ".claude" {
		info, err := os.Stat(filepath.Join(dir, ".git")) // a submodule has a file there
		return err == nil && info.IsDir()
	}
	return name == "worktrees" && filepath.Base(filepath.Dir(dir)) == ".claude"
}

// isSetFile accepts a dangling symlink, so that it is reported.
func isSetFile(path string) bool {
	if !importer.HasKnownExtension(path) || isDocumentation(path) || strings.HasPrefix(filepath.Base(path), ".") {
		return false
	}
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

// isDocumentation reports whether a Markdown file is one that describes sets, and so may only look like one.
func isDocumentation(path string) bool {
	name := strings.ToLower(getStem(path))
	return importer.IsMarkdown(path) && (name == "skill" || name == "changelog" || strings.HasPrefix(name, "readme"))
}

func isCaseDirectory(dir string) bool {
	contains := func(name string) bool { return exists(filepath.Join(dir, name)) }
	return contains(importer.PluginCaseFile) ||
		contains(importer.PluginPromptFile) && contains(importer.PluginGradersDirectory)
}

// GetCaseDirectory returns the directory of the `claude plugin eval` case that a file would define by its path, or "".
func GetCaseDirectory(file string) string {
	dir := filepath.Dir(file)
	switch name := filepath.Base(file); {
	case filepath.Base(dir) == importer.PluginGradersDirectory:
		dir = filepath.Dir(dir)
	case name != importer.PluginCaseFile && name != importer.PluginPromptFile:
		return ""
	}
	return dir
}

// findCaseDirectory returns the case directory that a file belongs to, or "".
func findCaseDirectory(file string) string {
	if dir := GetCaseDirectory(file); dir != "" && isCaseDirectory(dir) {
		return dir
	}
	return ""
}

// parseSources parses each source, and returns those that are not members of another's suite.
func (l *loadState) parseSources(sources []*source) []*source {
	isMember := map[string]bool{}
	for _, s := range sources {
		switch {
		case s.err != nil:
			s.err = l.newFileError(s.path, s.err)
		case len(s.caseNames) > 0:
			s.file, s.err = l.parseCaseDirectories(s.path, importer.Distinct(s.caseNames))
		default:
			s.file, s.err = l.parseFile(s.path)
		}
		for _, set := range s.file.sets {
			for _, c := range set.Cases {
				isMember[c.Path] = true
			}
		}
	}
	return slices.DeleteFunc(sources, func(s *source) bool { return isMember[filepath.Clean(s.path)] })
}

// parseCaseDirectories makes one set of the case directories in parent. No symlink is followed out of parent.
func (l *loadState) parseCaseDirectories(parent string, names []string) (parsedFile, error) {
	root, err := os.OpenRoot(parent)
	if err != nil {
		return parsedFile{}, l.newFileError(parent, err)
	}
	defer root.Close()
	l.skills.pluginDirs[findAncestorWith(getAbsolutePath(parent), filepath.Join(".claude-plugin", "plugin.json"))] = true
	file, err := importer.ImportPluginCases(names, l.newSource(parent, root.FS(), "."))
	var parsed parsedFile
	if err == nil {
		parsed, err = l.buildSets(parent, parent, file, true)
	}
	return parsed, l.newFileError(parent, err)
}
