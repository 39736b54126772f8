package skill

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Found is what lies under a folder. Paths start with that folder and are sorted.
type Found struct {
	Skills []string // SKILL.md files
	Agents []string // subagent definitions
	// Misnamed are skill files in another letter case, which Claude Code does
	// not load where file names are case-sensitive.
	Misnamed []string
	// Unreadable holds a *fs.PathError for each folder that could not be listed.
	Unreadable []error
}

// Find returns every SKILL.md under root, as Discover finds them.
func Find(root string) ([]string, error) {
	found, err := Discover(root)
	return found.Skills, err
}

// Discover walks root, leaving out .git and node_modules, and fails only if
// root itself cannot be listed. It follows a symlink that is a skill's folder,
// a "skills" or "agents" folder, or directly inside a "skills" folder. Each
// folder is visited once, under its real path if that lies within root.
//
// A subagent definition is a Markdown file, other than a README, under an
// "agents" folder that belongs to .claude or to a plugin, or that root names.
func Discover(root string) (Found, error) { return discover(root, true) }

func discover(root string, insideSkills bool) (Found, error) {
	abs, err := filepath.Abs(root)
	if err != nil {
		return Found{}, err
	}
	w := walker{seen: map[string]bool{}, insideSkills: insideSkills}
	w.links = []folder{{root, filepath.Base(abs) == "agents" || InAgentsFolder(abs)}}
	for i := 0; i < len(w.links); i++ {
		resolved, err := Resolve(w.links[i].path)
		if err == nil {
			err = w.walk(w.links[i], resolved)
		}
		if err != nil && i == 0 {
			return Found{}, err
		} else if err != nil {
			w.Unreadable = append(w.Unreadable, err)
		}
	}
	slices.Sort(w.Skills)
	slices.Sort(w.Agents)
	slices.Sort(w.Misnamed)
	return w.Found, nil
}

// Resolve makes a path absolute and free of symlinks.
func Resolve(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

// Within reports whether a clean path is dir or lies under it.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

type folder struct {
	path   string
	agents bool // whether its Markdown files are subagent definitions
}

type walker struct {
	Found
	seen  map[string]bool // by resolved path
	links []folder        // walked after all real folders
	// insideSkills is false to leave out a skill's own folders, which can be huge.
	insideSkills bool
}

func (w *walker) walk(dir folder, resolved string) error {
	if w.seen[resolved] {
		return nil
	}
	w.seen[resolved] = true
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		return err
	}
	isSkill := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == FileName })
	dir.agents = dir.agents && !isSkill
	if isSkill && !w.insideSkills && !exists(dir.path, ".claude-plugin") {
		w.Skills = append(w.Skills, filepath.Join(dir.path, FileName))
		return nil
	}
	for _, entry := range entries {
		name := entry.Name()
		child := folder{filepath.Join(dir.path, name), dir.agents || name == "agents" && holdsAgents(resolved)}
		switch {
		case name == ".git" || name == "node_modules":
		case name == FileName:
			w.Skills = append(w.Skills, child.path)
		case entry.IsDir():
			if err := w.walk(child, filepath.Join(resolved, name)); err != nil {
				w.Unreadable = append(w.Unreadable, err)
			}
		case entry.Type()&os.ModeSymlink != 0 && leadsToSkills(child.path):
			w.links = append(w.links, child)
		case dir.agents && filepath.Ext(name) == ".md" && !strings.EqualFold(name, "README.md"):
			w.Agents = append(w.Agents, child.path)
		case !isSkill && strings.EqualFold(name, FileName) && filepath.Base(filepath.Dir(resolved)) == "skills":
			w.Misnamed = append(w.Misnamed, child.path)
		}
	}
	return nil
}

func leadsToSkills(link string) bool {
	if info, err := os.Stat(link); err != nil || !info.IsDir() {
		return false // dangling, circular or a file
	}
	name := filepath.Base(link)
	return name == "skills" || name == "agents" || name == ".claude" ||
		filepath.Base(filepath.Dir(link)) == "skills" || exists(link, FileName)
}

// holdsAgents tells the home of subagents from a docs/agents folder or a
// skill's private prompts. A plugin need not have a manifest.
func holdsAgents(dir string) bool {
	return filepath.Base(dir) == ".claude" || filepath.Base(filepath.Dir(dir)) == "plugins" ||
		exists(dir, ".claude-plugin") || exists(dir, "skills") || exists(dir, "commands")
}

// InAgentsFolder reports whether an absolute path lies where subagents are defined.
func InAgentsFolder(abs string) bool {
	for parent := filepath.Dir(abs); parent != abs; abs, parent = parent, filepath.Dir(parent) {
		if filepath.Base(abs) == "agents" && holdsAgents(parent) {
			return true
		}
	}
	return false
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

var (
	// retiredWords mark a folder wherever they stand in its name, as in "archived-skills".
	retiredWords = []string{"fixture", "fixtures", "testdata", "archive", "archived", "deprecated", "retired"}
	// asideWords do so only at its end, as "template-engines" may well be a category.
	asideWords = []string{"tests", "evals", "template", "templates", "assets", "references", "backup", "backups"}
)

// SetAside reports whether a skill's file under root is a fixture, a template or retired. It goes by the
// names of the folders between them.
func SetAside(root, file string) bool {
	between, err := filepath.Rel(root, filepath.Dir(filepath.Dir(file)))
	if err != nil || !filepath.IsLocal(between) {
		return false
	}
	own := strings.Trim(filepath.Base(filepath.Dir(file)), "_")
	if slices.Contains([]string{"template", "skill-template", "skill-snapshot"}, own) {
		return true
	}
	dir := root
	for name := range strings.SplitSeq(between, string(filepath.Separator)) {
		dir = filepath.Join(dir, name)
		isExample := name == "examples" && exists(filepath.Dir(dir), FileName)
		// A plugin may well be called "db-backup".
		if isExample || soundsAside(name) && !exists(dir, ".claude-plugin") {
			return true
		}
	}
	return false
}

func soundsAside(folder string) bool {
	words := strings.FieldsFunc(strings.ToLower(folder), func(r rune) bool { return strings.ContainsRune("-_. ", r) })
	for i, word := range words {
		if slices.Contains(retiredWords, word) || i == len(words)-1 && slices.Contains(asideWords, word) {
			return true
		}
	}
	return false
}
