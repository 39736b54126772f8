package evalset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"trigger-probe/internal/importer"
)

// Keys names the fields to read where an importer cannot tell. A dot steps into an object, as in "vars.ask".
// A list of cases that lacks the field is read as if none had been named.
type Keys struct {
	Query string
	Label string
}

// Loader reads sets. Its zero value works; with Skills it reads more of them.
type Loader struct {
	Keys Keys
	// Skills are all the skills that sets may be for. They show whose set a file beside one is, which words in
	// a set are names, and what a pattern such as input_match stands for.
	Skills []Skill

	index *skillIndex
}

// WithIndex returns a loader that indexes its Skills once for all calls. It is not safe for concurrent use, and
// ignores later changes to Skills and to the current directory.
func (l Loader) WithIndex() Loader {
	l.index = newSkillIndex(l.Skills)
	return l
}

// loadState is the state of one call of a Loader.
type loadState struct {
	keys   Keys
	skills *skillIndex
	inputs *inputReader
}

func (l Loader) newState() *loadState {
	skills := l.index
	if skills == nil {
		skills = newSkillIndex(l.Skills)
	}
	return &loadState{keys: l.Keys, skills: skills, inputs: newInputReader(skills)}
}

// Parse reads the sets in one file's data: one for each skill that it has lists for, or one routing set.
// The extension of path gives the syntax, and any other is read as JSON. Parse reads no file: the files and
// history_file that a case names stay unread until [Loader.ReadFiles], and a suite whose cases are in other files
// is an error.
func (l Loader) Parse(path string, data []byte) ([]Set, error) {
	state := l.newState()
	file, err := state.parse(data, state.newSource(path, nil, ""))
	return file.sets, err
}

// ReadFiles completes the cases that Parse returned with the files and history that they name. It modifies sets.
// What is missing or unsafe goes into a case's Problems; only a size over a limit is an error.
// Every function of this package that takes its sets from disk has already done this.
func (l Loader) ReadFiles(sets []Set) error { return l.newState().readInputs(sets) }

// Parse is [Loader.Parse] for a file that holds one set.
func Parse(path string, data []byte) (Set, error) { return requireOneSet(Loader{}.Parse(path, data)) }

// Load reads the file at path, which holds one set. Its errors name the file, the line and the cause.
func Load(path string) (Set, error) {
	file, err := Loader{}.newState().load(path)
	return requireOneSet(file.sets, err)
}

func requireOneSet(sets []Set, err error) (Set, error) {
	if err != nil {
		return Set{}, err
	}
	if len(sets) > 1 {
		var skills []string
		for _, set := range sets {
			skills = append(skills, set.Skill)
		}
		return Set{}, fmt.Errorf("%s holds sets for several skills, where one is needed: %s",
			sets[0].Path, importer.QuoteNames(slices.Compact(skills)))
	}
	return sets[0], nil
}

// load reads a file, and the inputs that its cases name.
func (l *loadState) load(path string) (parsedFile, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !exists(path) {
		return parsedFile{}, fmt.Errorf("%w: %s does not exist", ErrNotFound, path)
	}
	file, err := l.parseFile(path)
	if err != nil {
		return parsedFile{}, err
	}
	return file, l.readInputs(file.sets)
}

// parseFile reads a file's sets, but not yet the inputs that their cases name.
func (l *loadState) parseFile(path string) (parsedFile, error) {
	data, err := readSetFile(path)
	if err != nil {
		return parsedFile{}, l.newFileError(path, err)
	}
	directory := resolvePath(filepath.Dir(path))
	rootPath := findReadRoot(directory)
	root, err := os.OpenRoot(rootPath)
	if err != nil { // a set that refers to no other file needs no access to its repository
		return l.parse(data, l.newSource(path, nil, ""))
	}
	defer root.Close()
	return l.parse(data, l.newSource(path, root.FS(), filepath.ToSlash(getRelativePath(rootPath, directory))))
}

func (l *loadState) readInputs(sets []Set) error {
	for _, set := range sets {
		if err := l.inputs.readSet(set); err != nil {
			return l.newFileError(set.Path, err)
		}
	}
	return nil
}

func readSetFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
}
