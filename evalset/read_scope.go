package evalset

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"trigger-probe/internal/datafile"
)

var errOutsideScope = errors.New("its path leads out of the set's repository or directory")

// readScope is the part of the disk that one set may read. Its paths are absolute and free of symlinks.
type readScope struct {
	root  string
	bases []string // where a relative path is looked up, in order
}

// privatePathError says that a path is left out for safety.
type privatePathError string

func (e privatePathError) Error() string { return string(e) }

// findReadRoot returns the repository of dir. Outside one, it is the enclosing skill's directory, else dir.
func findReadRoot(dir string) string {
	return cmp.Or(findAncestorWith(dir, ".git"), findAncestorWith(dir, "SKILL.md"), dir)
}

// newReadScope looks paths up from the file of c, from its fixture directory, and from the directory of set's skill.
func newReadScope(set Set, c *Case, skills *skillIndex) *readScope {
	dir := resolvePath(filepath.Dir(cmp.Or(c.Path, set.Path)))
	s := &readScope{root: findReadRoot(dir), bases: []string{dir}}
	if c.fixtureDirectory != "" {
		s.root = findReadRoot(resolvePath(filepath.Dir(set.Path)))
		s.bases = []string{resolvePath(c.fixtureDirectory), dir}
	}
	if enclosing := findAncestorWith(dir, "SKILL.md"); enclosing != "" {
		s.bases = append(s.bases, enclosing)
	}
	for _, known := range skills.list {
		if known.Dir != "" && known.Name == skills.find(set.Skill) {
			s.bases = append(s.bases, resolvePath(known.Dir))
		}
	}
	s.bases = slices.DeleteFunc(s.bases, func(base string) bool { return !isWithin(s.root, base) })
	return s
}

// locate returns the real path of a file or directory that the set names.
func (s *readScope) locate(name string) (string, error) {
	if name == "" {
		return "", fs.ErrNotExist
	}
	name = cleanPath(name)
	if isAbsolute(name) {
		return "", errors.New("its path is absolute; write it relative to the set")
	}
	cause := errOutsideScope
	for _, base := range s.bases {
		path := filepath.Join(base, filepath.FromSlash(name))
		if !isWithin(s.root, path) {
			continue
		}
		if exists(path) {
			return s.resolve(path)
		}
		cause = fs.ErrNotExist
	}
	return "", cause
}

// resolve follows links, and refuses a path that ends outside the scope or at a file such as .git/config.
func (s *readScope) resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if !isWithin(s.root, resolved) {
		return "", errOutsideScope
	}
	// A skill may itself lie under .claude, so below the set's or the skill's directory only the rest counts.
	from := s.root
	for _, base := range s.bases {
		if isWithin(base, resolved) && !cliNames[filepath.Base(base)] {
			from = base
		}
	}
	cause := explainPrivatePath(filepath.ToSlash(getRelativePath(from, resolved)))
	if cause != "" {
		return "", privatePathError(cause)
	}
	return resolved, nil
}

// read opens a resolved path through os.Root, so that a link made in the meantime cannot lead out either.
func (s *readScope) read(path string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return datafile.ReadRegularFile(root.FS(), filepath.ToSlash(getRelativePath(s.root, path)), limit)
}

// list returns the sorted names in a directory, up to one more than a case may have.
func (s *readScope) list(path string) (names []string, isDirectory bool, err error) {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return nil, false, err
	}
	directory, err := os.OpenInRoot(s.root, getRelativePath(s.root, path))
	if err != nil {
		return nil, true, err
	}
	defer directory.Close()
	names, err = directory.Readdirnames(MaxFixtureFiles + 1)
	if errors.Is(err, io.EOF) {
		return nil, true, nil
	}
	slices.Sort(names)
	return names, true, err
}
