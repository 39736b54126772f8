package batch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
)

// Loaded are the sets that a selection gave.
type Loaded struct {
	Sets []evalset.Set
	// Searched is set if no set was named and the default directory had none, so that the current one was searched.
	Searched bool
	// Unread has an *evalset.FileError for each file that may be a set of the skills, and could not be loaded.
	Unread []error

	unmatched     []error // sets that load, and are for none of the skills
	loader        evalset.Loader
	scope         ownerScope
	projectSkills []localSkill // under the current directory; nil if only the default directory was read
	// needsProjectSkills is set if nothing but projectSkills says which skills the sets are for.
	needsProjectSkills bool
}

// Load loads the sets that the selection gives, else those of the default directory, else those that a search finds.
// With a skill's name it keeps only the sets about that skill.
func (s Selection) Load(env Environment, name string) (Loaded, error) {
	directory := evalset.DefaultDirectory()
	needsSearch := len(s.EvalSets) == 0 && directory.Names() == nil && os.Getenv("TRIGGER_EVAL_DIR") == "" && canSearch()
	loaded := s.newLoaded(env, needsSearch || len(s.EvalSets) > 0 && canSearch())
	var err error
	switch {
	case len(s.EvalSets) > 0:
		err = loaded.open(s.EvalSets, name)
	case needsSearch:
		err = loaded.search(name)
	default:
		err = loaded.readDirectory(directory, name)
	}
	loaded.needsProjectSkills = loaded.Searched || name == "" && slices.ContainsFunc(loaded.Sets, hasImpliedOwner)
	return loaded, err
}

// newLoaded prepares a load. With readsProject, the skills under the current directory are known to it too.
func (s Selection) newLoaded(env Environment, readsProject bool) Loaded {
	var loaded Loaded
	if readsProject {
		loaded.projectSkills = readSkillsUnder(".")
	}
	loaded.scope = newOwnerScope(env, loaded.projectSkills, s.EvalSets)
	loaded.loader = evalset.Loader{Keys: s.Keys, Skills: loaded.scope.known}.WithIndex()
	return loaded
}

func firstFew[T any](all []T) []T { return all[:min(len(all), mostWarnings)] }

func (l *Loaded) readDirectory(directory evalset.Directory, name string) (err error) {
	if name == "" {
		l.Sets, err = l.loader.All(directory)
		return err
	}
	set, err := l.loader.For(directory, name)
	if errors.Is(err, evalset.ErrNotFound) {
		return fmt.Errorf("%w%s", err, text.Suggest(name, directory.Names()))
	}
	l.Sets = []evalset.Set{set}
	return err
}

func (l *Loaded) open(arguments []string, name string) error {
	if name != "" && len(arguments) == 1 && slices.Contains(evalset.Directory(arguments[0]).Names(), name) {
		return l.readDirectory(evalset.Directory(arguments[0]), name) // whatever state the directory's other sets are in
	}
	found, err := l.loader.Open(arguments...)
	l.Sets, l.Unread, l.unmatched = found.Sets, found.Unread, found.Unmatched
	if errors.Is(err, evalset.ErrNotFound) && len(arguments) == 1 {
		err = fmt.Errorf("%w%s", err, text.Suggest(arguments[0], evalset.DefaultDirectory().Names()))
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(arguments, isDirectoryOrGlob) {
		l.dropSetsOfNamesakes()
	}
	if len(l.Sets) > 1 {
		l.keepAbout(l.scope.resolve(name))
	}
	if len(l.Sets) == 0 {
		return l.explainNoSets(fmt.Errorf("%w for %q%s in %s", evalset.ErrNotFound, name,
			text.Suggest(name, subjectsOf(found.Sets)), strings.Join(arguments, ", ")))
	}
	return l.scope.checkDistinctOwners(l.Sets)
}

func isDirectoryOrGlob(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || strings.ContainsAny(path, "*?[{")
}

// canSearch is false in the user's home directory and at the root of a disk, which are no projects.
func canSearch() bool {
	current, _ := skill.Resolve(".")
	home, _ := os.UserHomeDir()
	home, _ = skill.Resolve(home)
	return current != home && current != filepath.Dir(current)
}

func (l *Loaded) search(name string) error {
	found, err := l.loader.Discover(".")
	if err != nil {
		return err
	}
	l.Sets, l.Unread, l.unmatched = found.Sets, found.Unread, found.Unmatched
	l.Searched = true
	l.dropSetsOfNamesakes()
	l.keepAbout(l.scope.resolve(name))
	if len(l.Sets) == 0 {
		return l.explainNoSets(l.readDirectory(evalset.DefaultDirectory(), name))
	}
	return l.scope.checkDistinctOwners(l.Sets)
}

func (l *Loaded) explainNoSets(err error) error {
	return errors.Join(slices.Concat([]error{err}, firstFew(l.Unread), firstFew(l.unmatched))...)
}

// dropSetsOfNamesakes drops each set that is beside a skill for which the runs load another, or none.
func (l *Loaded) dropSetsOfNamesakes() {
	l.Sets = slices.DeleteFunc(l.Sets, func(set evalset.Set) bool {
		err := l.scope.checkOwnerIsLoaded(set)
		if err != nil {
			l.unmatched = append(l.unmatched, &evalset.FileError{Path: set.Path, Err: err, Skill: set.Skill})
		}
		return err != nil
	})
}

// keepAbout drops the sets and the unread files that are not about a skill. An empty name keeps all.
func (l *Loaded) keepAbout(name string) {
	if name == "" {
		return
	}
	isSkill := func(other string) bool { return l.scope.isSameSkill(name, other) }
	l.Sets = slices.DeleteFunc(slices.Clone(l.Sets), func(set evalset.Set) bool {
		return !slices.ContainsFunc(set.Subjects(), isSkill)
	})
	l.Unread = l.ListUnread(name)
}

// ListUnread returns the unread files that may be sets of one of the named skills.
func (l Loaded) ListUnread(names ...string) []error {
	return slices.DeleteFunc(slices.Clone(l.Unread), func(err error) bool {
		file, ok := errors.AsType[*evalset.FileError](err)
		isOwner := func(name string) bool { return skillname.Same(file.Skill, name) }
		return ok && file.Skill != "" && !slices.ContainsFunc(names, isOwner)
	})
}

// Joined is all the sets as one.
func (l Loaded) Joined() evalset.Set {
	joined := l.Sets[0]
	joined.Cases = slices.Clone(joined.Cases)
	for _, set := range l.Sets[1:] {
		for _, c := range set.Cases {
			c.Path = cmp.Or(c.Path, set.Path)
			joined.Cases = append(joined.Cases, c)
		}
	}
	return joined
}

// Notes say which sets a search found, and what could not be read.
func (l Loaded) Notes() []string {
	var notes []string
	if l.Searched {
		var paths []string
		for _, set := range l.Sets {
			paths = append(paths, set.Path)
		}
		notes = append(notes, fmt.Sprintf("Found %s: %s",
			text.Count(len(l.Sets), "eval set"), text.Clip(strings.Join(slices.Compact(paths), ", "), 1000)))
	}
	return append(notes, l.listOmissions()...)
}

// listOmissions names the files and the cases that are not run.
func (l Loaded) listOmissions() []string {
	var lines []string
	for _, err := range l.Unread {
		lines = append(lines, "Not read: "+err.Error())
	}
	for _, err := range l.unmatched {
		lines = append(lines, "Skipped: "+err.Error())
	}
	for _, set := range l.Sets {
		for _, skipped := range firstFew(set.Skipped) {
			lines = append(lines, "Skipped: "+skipped)
		}
		if more := len(set.Skipped) - mostWarnings; more > 0 {
			lines = append(lines, fmt.Sprintf("Skipped: %d more in %s", more, set.Path))
		}
	}
	return slices.Compact(lines)
}
