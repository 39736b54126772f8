// Package config reads a repository's defaults from .trigger-probe.yaml.
//
// The file may come from a stranger's pull request. So it cannot say yes, raise a cap or name a program,
// and its paths stay inside the repository.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"trigger-probe/internal/syntax"

	"trigger-probe/internal/git"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/text"
)

// FileName is that of the file.
const FileName = ".trigger-probe.yaml"

// MaxSize is the most that the file may hold, in bytes.
const MaxSize = 256 << 10

// Config is what the file says. Its paths lead from the current folder. The zero value stands for no file.
type Config struct {
	Path       string
	EvalSets   []string
	SkillsDirs []string
	Model      string
	QueryKey   string
	LabelKey   string
	Lint       Lint
}

// Lint is what a repository exempts itself from.
type Lint struct {
	Disable     []string // ids of rules
	AllowFields []string // frontmatter keys
}

// Candidates are the paths at which the file of an absolute folder may lie, the nearest first.
// They end at the top of its repository. Outside one they end at the current folder, if that lies above.
func Candidates(dir string) []string {
	top := git.TopOf(dir)
	if here, _ := skill.Resolve("."); top == "" && skill.Within(here, dir) {
		top = here
	}
	var paths []string
	for ; ; dir = filepath.Dir(dir) {
		paths = append(paths, filepath.Join(dir, FileName), filepath.Join(dir, ".trigger-probe.yml"))
		if top == "" || dir == top {
			return paths
		}
	}
}

// findFor returns the path of the file that governs a folder, or "" if there is none.
func findFor(dir string) string {
	here, _ := skill.Resolve(".")
	dir, _ = skill.Resolve(dir)
	for _, path := range Candidates(dir) {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			shown, _ := filepath.Rel(here, path)
			return cmp.Or(shown, path)
		}
	}
	return ""
}

// Load reads the file that governs the current folder.
func Load() (Config, error) { return LoadFor(".") }

// LoadFor reads the file that governs a folder.
func LoadFor(dir string) (Config, error) {
	path := findFor(dir)
	if path == "" {
		return Config{}, nil
	}
	data, err := skill.ReadLimited(path, MaxSize)
	if err != nil {
		return Config{}, err
	}
	return Parse(path, data)
}

// Parse reads the data of the file at path. Its errors name the file, the line and the cause.
func Parse(path string, data []byte) (Config, error) {
	c := Config{Path: path}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return c, fmt.Errorf("%s: %w", path, syntax.LocateYAMLError(err))
	}
	if len(document.Content) == 0 {
		return c, nil
	}
	err := readKeys(document.Content[0], map[string]reader{
		"eval-set":   c.paths(&c.EvalSets),
		"skills-dir": c.paths(&c.SkillsDirs),
		"model":      oneText(&c.Model),
		"query-key":  oneText(&c.QueryKey),
		"label-key":  oneText(&c.LabelKey),
		"lint":       c.Lint.read,
	})
	if err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (l *Lint) read(value *yaml.Node) error {
	return readKeys(value, map[string]reader{"disable": names(&l.Disable), "allow-fields": names(&l.AllowFields)})
}

// names is texts for values that hold no comma, so that "a, b" is a list too.
func names(target *[]string) reader {
	return func(value *yaml.Node) error {
		if value.Tag == "!!null" {
			return nil
		}
		var written []string
		err := texts(&written)(value)
		for name := range strings.SplitSeq(strings.Join(written, ","), ",") {
			if strings.TrimSpace(name) != "" {
				*target = append(*target, strings.TrimSpace(name))
			}
		}
		return err
	}
}

// reader takes the value of one key.
type reader func(value *yaml.Node) error

// readKeys takes a key in any letter case, with _ for -, and in the plural.
func readKeys(mapping *yaml.Node, readers map[string]reader) error {
	if mapping.Tag == "!!null" {
		return nil
	}
	if mapping.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: want lines such as `key: value`", mapping.Line)
	}
	known := slices.Sorted(maps.Keys(readers))
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		name := strings.ReplaceAll(strings.ToLower(key.Value), "_", "-")
		if readers[name] == nil {
			name = strings.TrimSuffix(name, "s")
		}
		switch {
		case readers[name] == nil:
			return fmt.Errorf("line %d: unknown key %q%s; the keys are %s",
				key.Line, key.Value, text.Suggest(name, known), strings.Join(known, ", "))
		case seen[name]:
			return fmt.Errorf("line %d: %s is given twice", key.Line, name)
		}
		seen[name] = true
		if err := readers[name](pair[1]); err != nil {
			return fmt.Errorf("line %d: %s: %w", key.Line, name, err)
		}
	}
	return nil
}

func oneText(target *string) reader {
	return func(value *yaml.Node) error {
		if value.Decode(target) != nil || strings.TrimSpace(*target) == "" {
			return errors.New("want one value that is not empty")
		}
		return nil
	}
}

// texts takes one value or a list.
func texts(target *[]string) reader {
	return func(value *yaml.Node) error {
		items := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			items = value.Content
		}
		for _, item := range items {
			var one string
			if oneText(&one)(item) != nil {
				return errors.New("want a value or a list of values, none of them empty")
			}
			*target = append(*target, one)
		}
		return nil
	}
}

func (c *Config) paths(target *[]string) reader {
	return func(value *yaml.Node) error {
		var written []string
		if err := texts(&written)(value); err != nil {
			return err
		}
		for _, path := range written {
			if !c.staysInside(path) {
				return fmt.Errorf("%q leads out of the repository; give such a path as a flag", path)
			}
			*target = append(*target, filepath.Join(filepath.Dir(c.Path), path))
		}
		return nil
	}
}

// staysInside follows the links in the part of a path, or of a glob, that exists.
func (c *Config) staysInside(written string) bool {
	dir, _ := skill.Resolve(filepath.Dir(c.Path))
	repo := git.Repo{Root: cmp.Or(git.TopOf(dir), dir)}
	_, outside := repo.Rel(filepath.Join(dir, written))
	climbsInGlob := strings.ContainsAny(written, "*{") && strings.Contains(written, "..")
	return outside == nil && !filepath.IsAbs(written) && !climbsInGlob
}
