package evalset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/importer"
)

// inputReader reads the files and transcripts that cases name, each file once.
type inputReader struct {
	skills      *skillIndex
	contents    map[string]File    // by real path
	transcripts map[string]history // by real path
	fixtures    map[string]fixture // by the set's directory and the paths that a case names
	totalBytes  int
	totalFiles  int
}

type history struct {
	messages []Message
	problems []string
}

type fixture struct {
	files          []File
	problems       []string
	hasMissingFile bool
}

func newInputReader(skills *skillIndex) *inputReader {
	return &inputReader{
		skills:      skills,
		contents:    map[string]File{},
		transcripts: map[string]history{},
		fixtures:    map[string]fixture{},
	}
}

// readSet gives the cases of a set their files and history.
func (r *inputReader) readSet(set Set) error {
	var scope *readScope
	for i := range set.Cases {
		c := &set.Cases[i]
		if c.HistoryFile == "" && len(c.FilePaths) == 0 {
			continue
		}
		if scope == nil || c.Path != "" {
			scope = newReadScope(set, c, r.skills)
		}
		if err := cmp.Or(r.addHistory(c, scope), r.addFiles(c, scope)); err != nil {
			return c.wrapError(err)
		}
		c.Problems = importer.Distinct(c.Problems)
	}
	return nil
}

func (r *inputReader) addHistory(c *Case, scope *readScope) error {
	if c.HistoryFile == "" {
		return nil
	}
	source, err := scope.locate(c.HistoryFile)
	saved, isRead := r.transcripts[source]
	if err == nil && !isRead {
		saved, err = r.readHistory(scope, source)
	}
	if errors.As(err, new(limitError)) {
		return err
	}
	if err != nil {
		saved.problems = []string{fmt.Sprintf("history_file %.120q is left out: %s", c.HistoryFile, describeCause(err))}
	}
	c.History = saved.messages
	c.MissingInput = c.MissingInput || len(saved.messages) == 0 && !errors.As(err, new(privatePathError))
	c.Problems = append(c.Problems, saved.problems...)
	return nil
}

func (r *inputReader) readHistory(scope *readScope, source string) (history, error) {
	data, err := scope.read(source, MaxTranscriptBytes)
	if err != nil {
		return history{}, err
	}
	if len(data) > MaxTranscriptBytes {
		return history{}, errLongTranscript
	}
	// The turns point into the transcript's text, so all of it stays in memory.
	r.totalBytes += len(data)
	if r.totalBytes > maxTotalBytes {
		return history{}, errLargeTotal
	}
	messages, problems, err := readTranscript(data)
	if err != nil {
		return history{}, err
	}
	r.transcripts[source] = history{messages, problems}
	return r.transcripts[source], nil
}

func (r *inputReader) addFiles(c *Case, scope *readScope) error {
	if len(c.FilePaths) == 0 {
		return nil
	}
	key := strings.Join(slices.Concat(scope.bases, []string{""}, c.FilePaths), "\x00")
	found, isRead := r.fixtures[key]
	if !isRead || len(c.Files) > 0 {
		builder := fixtureBuilder{inputReader: r, scope: scope, fixture: fixture{files: slices.Clone(c.Files)}}
		for _, name := range c.FilePaths {
			err := builder.add(name, getDestination(name), true)
			if err != nil {
				return err
			}
		}
		safe, err := filterSafeFiles(builder.files)
		if err != nil {
			return err
		}
		found = fixture{safe.files, append(builder.problems, safe.problems...), builder.hasMissingFile || safe.hasMissingFile}
	}
	if len(c.Files) == 0 {
		r.fixtures[key] = found
	}
	c.Files = found.files
	c.MissingInput = c.MissingInput || found.hasMissingFile
	c.Problems = append(c.Problems, found.problems...)
	return nil
}

// getDestination returns where a named file goes in the working directory: its path as written, less any leading "../".
func getDestination(name string) string {
	parts := strings.Split(cleanPath(name), "/")
	for len(parts) > 0 && parts[0] == ".." {
		parts = parts[1:]
	}
	return path.Clean(strings.Join(parts, "/"))
}

// fixtureBuilder collects the files of one case.
type fixtureBuilder struct {
	*inputReader
	fixture
	scope      *readScope
	entryCount int
	byteCount  int
}

// add copies a file or a directory to destination. It returns only errors of limits; the others become problems.
func (c *fixtureBuilder) add(name, destination string, isNamed bool) error {
	c.entryCount++
	c.totalFiles++
	if c.entryCount > MaxFixtureFiles {
		return errManyFiles
	}
	if c.totalFiles > maxTotalFiles {
		return errManyInTotal
	}
	err := c.copy(name, destination, isNamed)
	if err == nil || errors.As(err, new(limitError)) {
		return err
	}
	if !isNamed {
		name = destination
	}
	c.hasMissingFile = c.hasMissingFile || explainPrivatePath(destination) == "" && !errors.As(err, new(privatePathError))
	c.problems = append(c.problems, formatOmittedFile(name, describeCause(err)))
	return nil
}

// copy takes a path that the set names or, inside a directory, an absolute one.
func (c *fixtureBuilder) copy(name, destination string, isNamed bool) error {
	find := c.scope.resolve
	if isNamed {
		find = c.scope.locate
	}
	source, err := find(name)
	if err != nil {
		return err
	}
	if explainPrivatePath(destination) != "" {
		return privatePathError(explainPrivatePath(destination))
	}
	entries, isDirectory, err := c.scope.list(source)
	switch {
	case err != nil:
		return err
	case !isDirectory:
		return c.copyFile(source, destination)
	case !isNamed && source != name:
		return privatePathError("it is a symlink to a directory")
	}
	for _, entry := range entries {
		err := c.add(filepath.Join(source, entry), path.Join(destination, entry), false)
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *fixtureBuilder) copyFile(source, destination string) error {
	file, isRead := c.contents[source]
	if !isRead {
		read, err := c.scope.read(source, MaxFixtureBytes)
		if err != nil {
			return err
		}
		file = File{Data: read, digest: digestOfData(read)}
		c.contents[source] = file
		c.totalBytes += len(read)
	}
	c.byteCount += len(file.Data)
	if c.byteCount > MaxFixtureBytes {
		return errLargeFixture
	}
	if c.totalBytes > maxTotalBytes {
		return errLargeTotal
	}
	file.Path = destination
	c.files = append(c.files, file)
	return nil
}

// describeCause formats an error without this machine's paths.
func describeCause(err error) string {
	var pathErr *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "it does not exist"
	case errors.As(err, &pathErr):
		return pathErr.Err.Error()
	}
	return err.Error()
}
