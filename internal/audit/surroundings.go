package audit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Skill is a skill or a subagent.
type Skill struct {
	Name        string      // with its plugin
	Description string      // as it is listed, before any cut
	File        *skill.File // nil for one that is built into the CLI
	// Hidden is set if the model is never shown it.
	Hidden bool

	warning string // the CLI's, if the description is not shown whole
}

// fit says how well a name means the skill. One that is built into the CLI goes only by its exact name.
func (s *Skill) fit(name string) skillname.Match {
	if s.File != nil {
		return skillname.Fit(name, s.Name, s.File.Folder())
	}
	if name == s.Name {
		return skillname.WithoutPlugin // so that any skill with a file goes first
	}
	return skillname.None
}

// Surroundings are the skills and subagents that are loaded together.
type Surroundings struct {
	Skills, Agents []*Skill
	// NoListing says why the CLI has not confirmed them.
	NoListing error

	listing     *probe.Listing
	problems    []probe.Problem // the CLI's first, then those found on disk
	collections []string
	memoryBytes int
	unreadable  []error
}

func (s *Surroundings) cliMissing() bool { return errors.Is(s.NoListing, probe.ErrNoCLI) }

// Adopt replaces what was found on disk by what the CLI lists. It keeps a skill that is
// not listed only if that is the doing of the skill's own frontmatter.
func (s *Surroundings) Adopt(listing *probe.Listing) {
	onDisk := s.Skills
	s.Skills = adopt(listing.Skills, s.Skills)
	s.Agents = adopt(listing.Agents, s.Agents)
	s.listing = listing
	s.problems = slices.Concat(listing.Problems, s.problems)
	s.NoListing = nil

	intended := map[string]bool{}
	for _, problem := range listing.Problems {
		intended[problem.Path] = intended[problem.Path] || problem.Intended
	}
	for _, found := range onDisk {
		if intended[found.File.Path] {
			s.Skills = append(s.Skills, found)
		}
	}
}

// adopt joins the CLI's entries with the files that were read already.
func adopt(entries []probe.Entry, onDisk []*Skill) []*Skill {
	byPath := map[string]*skill.File{}
	byName := map[string]*skill.File{}
	for _, found := range onDisk {
		byPath[found.File.Path] = found.File
		byName[found.Name] = found.File
	}
	var all []*Skill
	for _, entry := range entries {
		path := cmp.Or(entry.Origin, entry.Path)
		file := byPath[path]
		if file == nil && path != "" {
			file, _ = skill.Read(path) // without its file, a neighbour still has its description
		}
		if source := byName[entry.Name]; file != nil && source != nil && source.Text == file.Text {
			file = source // a collection's skill that is installed unchanged
		}
		all = append(all, &Skill{Name: entry.Name, Description: entry.Description, File: file, warning: entry.Warning})
	}
	return all
}

// Unloaded is a skill on disk that the model is not shown, though its frontmatter does not ask for that.
type Unloaded struct {
	Name, Path string
	Cause      error
}

// Under returns the skills in some folders, or all that have a file if no folder is given.
// It leaves out fixtures, templates and retired skills.
func (s *Surroundings) Under(dirs []string) (loaded []*Skill, unloaded []Unloaded) {
	seen := map[string]bool{}
	isWanted := func(path string) bool {
		holds := func(dir string) bool { return skill.Within(dir, path) && !skill.SetAside(dir, path) }
		resolved, _ := skill.Resolve(path) // a collection often links to its skills from .claude
		isNew := !seen[cmp.Or(resolved, path)]
		seen[cmp.Or(resolved, path)] = true
		return isNew && (len(dirs) == 0 || slices.ContainsFunc(dirs, holds))
	}
	for _, candidate := range s.Skills {
		if candidate.File != nil && isWanted(candidate.File.Path) {
			loaded = append(loaded, candidate)
		}
	}
	for _, problem := range s.problems {
		if !problem.Listed && !problem.Intended && isWanted(problem.Path) {
			unloaded = append(unloaded, Unloaded{problem.Skill, problem.Path, errors.New(problem.Cause)})
		}
	}
	return loaded, unloaded
}

// At returns the skill that was read from a path.
func (s *Surroundings) At(path string) (*Skill, error) {
	for _, candidate := range s.Skills {
		if candidate.File != nil && candidate.File.Path == path {
			return candidate, nil
		}
	}
	for _, problem := range s.problems {
		if problem.Path == path && !problem.Listed {
			return nil, errors.New(problem.Text())
		}
	}
	return nil, fmt.Errorf("%s: %s", Shorten(path), diagnose.Unknown)
}

// Named returns the one skill that answers to a name.
func (s *Surroundings) Named(name string) (*Skill, error) {
	meant := skillname.Best(s.Skills, func(candidate *Skill) skillname.Match { return candidate.fit(name) })
	hidden := (&probe.Listing{Problems: s.problems}).HiddenProblem(name)
	switch {
	case hidden != nil && hidden.Skill == name && (len(meant) == 0 || meant[0].Name != name),
		hidden != nil && len(meant) == 0:
		return nil, errors.New(hidden.Text())
	case len(meant) == 0 && s.listing != nil:
		return nil, errors.New(s.listing.WhyUnlisted(routing.Skills, name))
	case len(meant) == 0:
		return nil, fmt.Errorf("there is no skill named %q%s; give its folder", name, text.Suggest(name, namesOf(s.Skills)))
	case len(meant) > 1 && meant[0].Name != meant[1].Name:
		return nil, fmt.Errorf("%q could mean %s; give the full name or its folder",
			name, strings.Join(namesOf(meant), " or "))
	case meant[0].File == nil:
		return nil, fmt.Errorf("%s is built into the CLI, and has no file to audit; "+
			"measure it with `trigger-probe --skill-name %[1]s`", name)
	}
	return meant[0], nil
}

func namesOf(skills []*Skill) []string {
	var names []string
	for _, s := range skills {
		names = append(names, s.Name)
	}
	return names
}

// strangersIn counts the skills in a folder that are not among the surroundings.
func (x *Auditor) strangersIn(dir string) (n int) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed hides no known skill
	for _, e := range entries {
		if x.folders[e.Name()] {
			continue
		}
		if _, err := os.Stat(filepath.Join(dir, e.Name(), skill.FileName)); err == nil {
			n++
		}
	}
	return n
}
