package git

import (
	"io/fs"
	"path/filepath"
)

const (
	// maxSymlinks ends a circular chain, at the length where Linux does.
	maxSymlinks = 40
	// maxSearchSymlinks is how many symlinks to directories FindFiles follows on the way to one file.
	maxSearchSymlinks = 2
	maxTargetBytes    = 4096
)

// EvalSymlinks resolves an absolute path through the symlinks of the commit. The result need not exist, and may be
// outside the repository. It is "" for a circular chain.
func (s *Snapshot) EvalSymlinks(path string) string {
	remaining := maxSymlinks
	return s.evalSymlinks(path, &remaining)
}

func (s *Snapshot) evalSymlinks(path string, remaining *int) string {
	if path == s.root || path == filepath.Dir(path) {
		return path
	}
	parent := s.evalSymlinks(filepath.Dir(path), remaining)
	if parent == "" {
		return ""
	}
	path = filepath.Join(parent, filepath.Base(path))
	if o := s.objects[path]; o == nil || o.mode&fs.ModeSymlink == 0 {
		return path
	}
	data, _, err := s.Read(path, maxTargetBytes)
	*remaining--
	if err != nil || *remaining < 0 {
		return ""
	}
	target := filepath.FromSlash(string(data))
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return s.evalSymlinks(filepath.Clean(target), remaining)
}

// FindFiles returns each path below dir by which the commit reaches a file with the given name, also through symlinks.
func (s *Snapshot) FindFiles(dir, name string) []string {
	var paths []string
	s.walk(dir, 0, func(path string, entry fs.DirEntry) {
		if entry.Name() == name && !entry.IsDir() {
			paths = append(paths, path)
		}
	})
	return paths
}

// walk visits each entry below dir. symlinkCount is the number of symlinks that it has followed to reach dir.
func (s *Snapshot) walk(dir string, symlinkCount int, visit func(path string, entry fs.DirEntry)) {
	for _, entry := range s.directories[s.EvalSymlinks(dir)] {
		path := filepath.Join(dir, entry.Name())
		visit(path, entry)
		if entry.IsDir() {
			s.walk(path, symlinkCount, visit)
		} else if entry.Type()&fs.ModeSymlink != 0 && symlinkCount < maxSearchSymlinks {
			s.walk(path, symlinkCount+1, visit)
		}
	}
}
