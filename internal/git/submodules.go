package git

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// IsSubmodule reports whether the commit records a submodule at path.
func (s *Snapshot) IsSubmodule(path string) bool { return slices.Contains(s.submodules, path) }

// FindSubmodules returns the sorted paths of the submodules that contain dir or are reached from it, also through
// symlinks.
func (s *Snapshot) FindSubmodules(dir string) []string {
	if len(s.submodules) == 0 {
		return nil
	}
	found := map[string]bool{}
	addEnclosing := func(path string) {
		for _, submodule := range s.findEnclosingSubmodules(s.EvalSymlinks(path)) {
			found[submodule] = true
		}
	}
	addEnclosing(dir)
	s.walk(dir, 0, func(path string, entry fs.DirEntry) {
		if !entry.Type().IsRegular() {
			addEnclosing(path)
		}
	})
	return slices.Sorted(maps.Keys(found))
}

// findEnclosingSubmodules returns the submodules that are at path or contain it.
func (s *Snapshot) findEnclosingSubmodules(path string) []string {
	const separator = string(filepath.Separator)
	return slices.DeleteFunc(slices.Clone(s.submodules), func(submodule string) bool {
		return !strings.HasPrefix(path+separator, submodule+separator)
	})
}

// findUnavailableSubmodule returns the submodule that contains path and lacks its recorded commit, or "".
func (s *Snapshot) findUnavailableSubmodule(path string) string {
	for _, submodule := range s.findEnclosingSubmodules(path) {
		if _, err := s.ReadDir(submodule); err != nil {
			return submodule
		}
	}
	return ""
}
