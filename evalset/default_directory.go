package evalset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/importer"
	"trigger-probe/internal/skillname"
)

const defaultDirectoryName = ".trigger-evals"

func isInDefaultDirectory(path string) bool {
	return filepath.Base(filepath.Dir(path)) == defaultDirectoryName
}

// Directory holds one set for each skill, named after it.
type Directory string

// DefaultDirectory is TRIGGER_EVAL_DIR, else .trigger-evals in the current directory.
func DefaultDirectory() Directory {
	return Directory(cmp.Or(os.Getenv("TRIGGER_EVAL_DIR"), defaultDirectoryName))
}

// Files lists the directory's sets in name order. A missing directory has none.
func (f Directory) Files() ([]string, error) {
	entries, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var paths []string
	hasData := map[string]bool{}
	for _, entry := range entries {
		name := entry.Name()
		if importer.HasKnownExtension(name) && !entry.IsDir() && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(string(f), name))
			hasData[getStem(name)] = hasData[getStem(name)] || !importer.IsMarkdown(name)
		}
	}
	isNotes := func(path string) bool {
		return importer.IsMarkdown(path) && (hasData[getStem(path)] || isDocumentation(path) || !hasLabels(path))
	}
	return slices.DeleteFunc(paths, isNotes), nil
}

func hasLabels(path string) bool {
	data, err := readSetFile(path)
	if err == nil {
		_, err = Loader{}.Parse(path, data)
	}
	rejection, isRejected := errors.AsType[*importer.Rejection](err)
	return !isRejected || rejection.Evidence >= importer.GenericLabels
}

// Names lists the skills that the directory's files are named after.
func (f Directory) Names() []string {
	names, _ := f.Files() // an unreadable directory has no names to offer
	for i, path := range names {
		names[i] = getStem(path)
	}
	return names
}

// All loads every set in the directory.
func (f Directory) All() ([]Set, error) { return Loader{}.All(f) }

// For loads the set of a skill: the file of exactly that name, else one whose name differs only by its plugin.
func (f Directory) For(skill string) (Set, error) { return Loader{}.For(f, skill) }

// Open loads a set given as a path, or as a bare name in the directory.
func (f Directory) Open(pathOrName string) (Set, error) {
	file, err := Loader{}.newState().openFile(f, pathOrName)
	return requireOneSet(file.sets, err)
}

// All is [Directory.All] with the loader's keys and skills.
func (l Loader) All(directory Directory) ([]Set, error) {
	paths, err := directory.Files()
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%w in %s; %s", ErrNotFound, directory, directory.formatAdvice("SKILL"))
	}
	var sets []Set
	state := l.newState()
	for _, path := range paths {
		file, err := state.loadNamed(path)
		if err != nil {
			return nil, err
		}
		sets = append(sets, file.sets...)
	}
	return sets, nil
}

// For is [Directory.For] with the loader's keys and skills.
func (l Loader) For(directory Directory, skill string) (Set, error) {
	file, err := l.newState().loadFor(directory, skill)
	own := slices.IndexFunc(file.sets, func(set Set) bool { return skillname.Same(set.Skill, skill) })
	if err == nil && own >= 0 {
		return file.sets[own], nil
	}
	return requireOneSet(file.sets, err)
}

func (l *loadState) openFile(directory Directory, pathOrName string) (parsedFile, error) {
	info, err := os.Stat(pathOrName)
	switch {
	case strings.ContainsAny(pathOrName, `/\`), err == nil && !info.IsDir():
		return l.load(pathOrName)
	case importer.HasKnownExtension(pathOrName):
		return l.loadNamed(filepath.Join(string(directory), pathOrName))
	}
	return l.loadFor(directory, pathOrName)
}

func (l *loadState) loadFor(directory Directory, skill string) (parsedFile, error) {
	paths, err := directory.Files()
	if err != nil {
		return parsedFile{}, err
	}
	skill = strings.ReplaceAll(skill, "__", ":")
	paths = skillname.Best(paths, func(path string) skillname.Match {
		return max(skillname.Fit(skill, getStem(path)), skillname.Fit(getStem(path), skill))
	})
	switch len(paths) {
	case 0:
		return parsedFile{}, fmt.Errorf("%w for %q; %s", ErrNotFound, skill, directory.formatAdvice(skill))
	case 1:
		return l.loadNamed(paths[0])
	}
	return parsedFile{}, fmt.Errorf("%s and %s are both sets for %q; choose one with --eval-set",
		paths[0], paths[1], skill)
}

// PathFor is where a new set for a skill belongs.
func (f Directory) PathFor(skill string) string {
	return filepath.Join(string(f), strings.ReplaceAll(skill, ":", "__")+".json")
}

func (f Directory) formatAdvice(skill string) string {
	return fmt.Sprintf("draft one with `trigger-probe init %s`, "+
		`write %s as [{"query": "...", "should_trigger": true}, ...], or pass --eval-set`, skill, f.PathFor(skill))
}

// loadNamed lets the file's name decide whose set it is, as a copied file may still declare another skill.
func (l *loadState) loadNamed(path string) (parsedFile, error) {
	file, err := l.load(path)
	file.nameAfter(path)
	return file, err
}

func (f *parsedFile) nameAfter(path string) {
	isBesideOwner := len(f.sets) == 1 && f.sets[0].SkillDir != "" && skillname.Bare(f.sets[0].Skill) == getStem(path)
	if len(f.sets) == 1 && !f.isSplitBySkill && !isBesideOwner {
		f.sets[0].Skill = getStem(path)
		f.sets[0].SkillDir = ""
	}
}
