package lint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/git"
	"trigger-probe/internal/skill"
)

// Kind is a kind of unit.
type Kind string

// The kinds.
const (
	Skill      Kind = "skill"
	Subagent   Kind = "subagent"
	Collection Kind = "collection" // a folder of skills that are listed together
)

// Target says where a unit is. Dir and Root are absolute and free of symlinks.
type Target struct {
	Kind Kind
	Dir  string
	// Name is the unit's file in Dir, and empty for a Collection.
	Name string
	// Folder is what Dir is called on the way there: a symlink's own name.
	Folder string
	// Root is the top of the repository, or without one a folder above Dir.
	Root string
	// Superproject is the repository under review, if Root is one of its submodules.
	Superproject string
	// Shown is Dir as the user would write it.
	Shown string
	// Named is true if the user named the file itself.
	Named bool
	// SetAside is true for a copy, a fixture, a template or a retired skill that a search came upon.
	SetAside bool
}

// Path is the unit's own file, or the folder of a Collection.
func (t Target) Path() string { return filepath.Join(t.Dir, t.Name) }

// Show writes an absolute path as the user would, with slashes.
func (t Target) Show(path string) string {
	return filepath.ToSlash(filepath.Join(t.Shown, relative(t.Dir, path)))
}

// RepoRoot is the directory to which RepoPath is relative.
func (t Target) RepoRoot() string { return cmp.Or(t.Superproject, t.Root) }

// RepoPath writes an absolute path from RepoRoot, with slashes.
func (t Target) RepoPath(path string) string { return filepath.ToSlash(relative(t.RepoRoot(), path)) }

func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		return rel
	}
	return path
}

// ID names the unit in the keys of its findings.
func (t Target) ID() string {
	return "instructions:" + string(t.Kind) + ":definition:" + t.RepoPath(t.Path())
}

// Targets is what lies under the paths that the user gave.
type Targets struct {
	Units []Target
	// Paths are the paths as the user gave them.
	Paths []string
	// Limitations name what was left out, and why.
	Limitations []string
}

// Find returns the units under the paths that the options' packs apply to,
// each once and in order. A file inside a skill stands for that skill.
func Find(paths []string, options *Options) (Targets, error) {
	f := finder{options: options}
	targets, err := f.findTargets(paths)
	if err == nil && len(targets.Units) == 0 {
		err = NewNoUnitsError(paths, options)
	}
	return targets, err
}

// FindAfterChange is Find for paths whose units a change may have removed: a path may be empty or may not exist.
func FindAfterChange(paths []string, options *Options) (Targets, error) {
	f := finder{options: options, allowsEmpty: true}
	return f.findTargets(paths)
}

// NewNoUnitsError reports that the paths contain no unit that the options' packs apply to.
func NewNoUnitsError(paths []string, options *Options) error {
	advice := "the chosen packs check only subagent definitions, and there are none"
	if options.ChecksKind(Skill) {
		advice = "there is no skill; for subagent definitions, add --pack subagent"
	}
	return fmt.Errorf("nothing to lint in %s: %s", strings.Join(paths, ", "), advice)
}

// ChecksKind reports whether one of the packs applies to units of that kind.
func (o *Options) ChecksKind(kind Kind) bool {
	return slices.ContainsFunc(o.Packs, func(p *Pack) bool { return p.Kind == kind })
}

type finder struct {
	Targets
	options     *Options
	allowsEmpty bool
	seen        map[string]bool // by Target.Path
}

func (f *finder) findTargets(paths []string) (Targets, error) {
	f.Paths = paths
	f.seen = map[string]bool{}
	for _, path := range paths {
		if err := f.addPath(filepath.Clean(path)); err != nil {
			return Targets{}, err
		}
	}
	slices.SortFunc(f.Units, func(a, b Target) int {
		return cmp.Or(strings.Compare(a.Shown, b.Shown), strings.Compare(a.Name, b.Name))
	})
	return f.Targets, nil
}

func (f *finder) addPath(path string) error {
	info, err := os.Stat(path)
	if f.allowsEmpty && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot lint %s: %w", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return f.addFile(path)
	}
	start, err := skill.Resolve(path)
	if err != nil {
		return err
	}
	found, err := skill.Discover(path)
	if err != nil {
		return fmt.Errorf("cannot lint %s: %w", path, err)
	}
	for _, err := range found.Unreadable {
		f.Limitations = append(f.Limitations, "not searched: "+err.Error())
	}
	skills := slices.Concat(found.Skills, found.Misnamed)
	if len(skills)+len(found.Agents) == 0 && !f.allowsEmpty {
		skills = []string{filepath.Join(path, skill.FileName)} // reported as absent
	}
	var errs []error
	copies := skill.Copies(path, skills)
	siblings := map[string]int{}
	for _, file := range skills {
		dir := filepath.Dir(file)
		target := Target{Kind: Skill, Shown: dir, Name: skill.FileName}
		target.SetAside = copies[file] || skill.SetAside(path, file)
		errs = append(errs, f.add(target, start))
		if dir == path || target.SetAside {
			continue
		}
		parent := filepath.Dir(dir)
		siblings[parent]++
		if siblings[parent] == 2 {
			errs = append(errs, f.add(Target{Kind: Collection, Shown: parent}, start))
		}
	}
	for _, file := range found.Agents {
		target := Target{Kind: Subagent, Shown: filepath.Dir(file), Name: filepath.Base(file)}
		errs = append(errs, f.add(target, start))
	}
	return errors.Join(errs...)
}

func (f *finder) addFile(path string) error {
	abs, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	name := filepath.Base(path)
	if strings.EqualFold(name, skill.FileName) {
		return f.add(Target{Kind: Skill, Shown: dir, Name: skill.FileName, Named: true}, "")
	}
	if !skill.InAgentsFolder(abs) {
		shown := dir
		for up := filepath.Dir(abs); up != filepath.Dir(up); up = filepath.Dir(up) {
			if present(up, skill.FileName) {
				return f.add(Target{Kind: Skill, Shown: shown, Name: skill.FileName}, "")
			}
			shown = filepath.Join(shown, "..")
		}
	}
	if !IsMarkdown(path) || !f.options.ChecksKind(Subagent) && !skill.InAgentsFolder(abs) {
		return fmt.Errorf("cannot lint %s: it is no %s and lies in no skill; "+
			"for a subagent's .md file add --pack subagent", path, skill.FileName)
	}
	return f.add(Target{Kind: Subagent, Shown: dir, Name: name, Named: true}, "")
}

// add completes a target that was found under the resolved folder start, if any.
func (f *finder) add(t Target, start string) error {
	if !f.options.ChecksKind(t.Kind) && (t.Kind != Collection || !f.options.ChecksKind(Skill)) {
		return nil
	}
	abs, err := filepath.Abs(t.Shown)
	if err != nil {
		return err
	}
	t.Folder = filepath.Base(abs)
	t.Dir, err = skill.Resolve(abs)
	if err != nil || f.seen[t.Path()] {
		return err
	}
	f.seen[t.Path()] = true
	t.Root = git.TopOf(t.Dir)
	if t.Root == "" {
		t.Root = standInRoot(t.Dir, start)
	}
	f.Units = append(f.Units, t)
	return nil
}

// standInRoot bounds a unit that is in no repository, such as an installed
// plugin's skill: it takes in the unit's siblings, the folder that holds
// "skills", and whatever the user named.
func standInRoot(dir, start string) string {
	root := filepath.Dir(dir)
	if filepath.Base(root) == "skills" {
		root = filepath.Dir(root)
	}
	if start != "" && skill.Within(start, root) {
		return start
	}
	return root
}

func present(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
