package evalset

import (
	"os"
	"path/filepath"
	"strings"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func getAbsolutePath(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return filepath.Clean(path)
	}
	return absolute
}

// resolvePath returns the absolute path without symlinks, or only the absolute path if they cannot be resolved.
func resolvePath(path string) string {
	resolved, err := filepath.EvalSymlinks(getAbsolutePath(path))
	if err != nil {
		return getAbsolutePath(path)
	}
	return resolved
}

// getRelativePath requires a path that is within dir.
func getRelativePath(dir, path string) string {
	relative, _ := filepath.Rel(dir, path) // it cannot fail for such a path
	return relative
}

// isWithin reports whether path is dir or is below it. Both are absolute, or both relative.
func isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && relative != ".." && !strings.HasPrefix(relative, ".."+string(filepath.Separator))
}

func splitPath(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

// findAncestorWith returns the nearest directory at or above dir that holds name, or "". It stops below the home
// directory, which some people keep in git.
func findAncestorWith(dir, name string) string {
	home, err := os.UserHomeDir()
	if err == nil {
		home = resolvePath(home)
	}
	for ; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, name)) {
			return dir
		}
	}
	return ""
}
