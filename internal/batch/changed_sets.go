package batch

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"trigger-probe/evalset"
	"trigger-probe/internal/skill"
)

// setChanges are the sets whose files differ from the base, in both versions.
type setChanges struct {
	before, now []evalset.Set
	// touched are cases whose files or transcript changed, whatever their sets say.
	touched []evalset.Set
}

func (b *baseCommit) findChangedSets(loaded Loaded) (setChanges, error) {
	var changes setChanges
	byPath := map[string][]evalset.Set{}
	for _, set := range loaded.Sets {
		byPath[set.Path] = append(byPath[set.Path], set)
		isUntouched := func(c evalset.Case) bool { return !usesAny(c, b.changedPaths) }
		set.Cases = slices.DeleteFunc(slices.Clone(set.Cases), isUntouched)
		if len(set.Cases) > 0 {
			changes.touched = append(changes.touched, set)
		}
	}
	for file, sets := range byPath {
		now, err := os.ReadFile(file)
		if err != nil {
			continue // a folder of cases, each with a file of its own
		}
		located, err := b.repo.LogicalPath(file)
		if err != nil {
			return changes, err
		}
		before, err := b.readFile(located, evalset.MaxFileBytes)
		if err != nil {
			return changes, err
		}
		if !slices.Equal(before, now) {
			changes.before = append(changes.before, parseLike(sets, loaded.loader, before)...)
			changes.now = append(changes.now, parseLike(sets, loaded.loader, now)...)
		}
	}
	return changes, nil
}

// findFormerSets maps each skill that an eval set covered at the base to the path of that set. It reads only the sets
// that may no longer cover it: changed files, and all those of baseSelection if it is not the present selection.
func (b *baseCommit) findFormerSets(baseSelection, selection Selection, env Environment, loaded Loaded,
) (map[string]string, error) {
	var sets []evalset.Set
	if !slices.Equal(baseSelection.EvalSets, selection.EvalSets) {
		former, _ := baseSelection.Load(env, "") // those that no longer load are among the changed files
		sets = former.Sets
	}
	wasSearched := len(baseSelection.EvalSets) == 0 && !b.hasDefaultSets(loaded.loader)
	if wasSearched && !loaded.Searched {
		former := Selection{Keys: selection.Keys}.newLoaded(env, true)
		_ = former.search("") // which may find none
		sets = append(sets, former.Sets...)
	}
	for _, path := range b.changedPaths {
		if !b.couldSelect(baseSelection, path, wasSearched || loaded.Searched) {
			continue
		}
		data, err := b.readFile(path, evalset.MaxFileBytes)
		if err != nil {
			return nil, err
		}
		parsed, _ := loaded.loader.Parse(path, data) // most changed files are no eval sets
		sets = append(sets, parsed...)
	}
	paths := map[string]string{}
	for _, set := range sets {
		for _, name := range set.Subjects() {
			paths[name] = b.formatPath(set.Path)
		}
	}
	return paths, nil
}

// hasDefaultSets reports whether the base had a set in the default directory, which prevents a search.
// A directory outside the repository, or one that git ignores, counts if it has sets now.
func (b *baseCommit) hasDefaultSets(loader evalset.Loader) bool {
	directory := evalset.DefaultDirectory()
	dir, err := b.repo.LogicalPath(string(directory))
	if err != nil || !slices.ContainsFunc(b.changedPaths, func(path string) bool { return skill.Within(dir, path) }) {
		return directory.Names() != nil
	}
	entries, _ := b.snapshot.ReadDir(b.snapshot.EvalSymlinks(dir)) // it may not have existed
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		path := filepath.Join(dir, entry.Name())
		data, _ := b.readFile(path, evalset.MaxFileBytes) // close reports a failure of git
		_, err := loader.Parse(path, data)
		return err == nil
	})
}

// couldSelect reports whether a selection would load a file at a logical path.
func (b *baseCommit) couldSelect(selection Selection, path string, wasSearched bool) bool {
	patterns := selection.EvalSets
	switch {
	case len(patterns) > 0:
	case wasSearched:
		patterns = []string{"."}
	default:
		patterns = []string{string(evalset.DefaultDirectory())}
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		located, err := b.repo.LogicalPath(pattern)
		isMatch, _ := doublestar.PathMatch(located, path)
		return err == nil && (isMatch || skill.Within(located, path))
	})
}

// usesAny reports whether a case is kept in, or may bring, one of some files.
func usesAny(c evalset.Case, files []string) bool {
	var named []string
	for _, written := range append([]string{c.HistoryFile}, c.FilePaths...) {
		if written != "" { // it leads from the set or from its skill, so only its end is known
			named = append(named, strings.TrimSuffix(path.Clean("/"+written), "/")+"/")
		}
	}
	if named == nil && c.Path == "" {
		return false
	}
	caseFolder, _ := skill.Resolve(filepath.Dir(c.Path))
	return slices.ContainsFunc(files, func(file string) bool {
		holds := func(name string) bool { return strings.Contains(filepath.ToSlash(file)+"/", name) }
		return slices.ContainsFunc(named, holds) || c.Path != "" && skill.Within(caseFolder, file)
	})
}

// parseLike reads another version of the file that gave some sets. One that is absent or broken has no cases.
func parseLike(sets []evalset.Set, loader evalset.Loader, data []byte) []evalset.Set {
	parsed, _ := loader.Parse(sets[0].Path, data)
	if len(parsed) == 1 && len(sets) == 1 {
		parsed[0].Skill = sets[0].Skill
	}
	return parsed
}

func (c setChanges) concern(skill string) bool {
	return !reflect.DeepEqual(casesOf(skill, c.before), casesOf(skill, c.now)) || casesOf(skill, c.touched) != nil
}

// casesOf lists the cases written for a skill: all of its own set, and those of a routing set that name it or no skill.
func casesOf(name string, sets []evalset.Set) (cases []evalset.Case) {
	for _, set := range sets {
		if !set.Concerns(name) {
			continue
		}
		for _, c := range set.Cases {
			c.Line = 0
			if set.Skill == name || c.Wants(name) || c.ExpectedSkill == "" {
				cases = append(cases, c)
			}
		}
	}
	return cases
}
