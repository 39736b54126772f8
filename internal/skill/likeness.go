package skill

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Likeness says whether two files are one skill published twice, as on its own and inside a plugin.
type Likeness int

// The degrees of likeness.
const (
	Unrelated Likeness = iota
	// Outdated files have one name and body, but the description was edited in only one.
	Outdated
	// Copy files have one name and description, so the model cannot tell them apart.
	Copy
)

// LikenessTo compares two skill files.
func (f *File) LikenessTo(other *File) Likeness {
	switch {
	case f.Name() != other.Name():
		return Unrelated
	case f.Listed() == other.Listed():
		return Copy
	case f.Body == other.Body && strings.TrimSpace(f.Body) != "":
		return Outdated
	}
	return Unrelated
}

// Copies finds the skill files under root that have a source elsewhere: those for another host, as in
// .kiro/skills, a build's output, a translation under docs, or a retired version.
func Copies(root string, paths []string) map[string]bool {
	mayBeCopy := func(path string) bool {
		between, _ := filepath.Rel(root, filepath.Dir(filepath.Dir(path)))
		folders := strings.Split(between, string(filepath.Separator))
		return SetAside(root, path) || slices.ContainsFunc(folders, holdsCopies)
	}
	folderOf := func(path string) string { return filepath.Base(filepath.Dir(path)) }
	hasSource := map[string]bool{}
	for _, path := range paths {
		if !mayBeCopy(path) {
			hasSource[folderOf(path)] = true
		}
	}
	hasSources := len(hasSource) > 0
	copies := map[string]bool{}
	for _, path := range paths {
		if !mayBeCopy(path) {
			continue
		}
		_, notALink := os.Readlink(path)
		copies[path] = hasSource[folderOf(path)] || hasSources && notALink == nil
		hasSource[folderOf(path)] = true // among copies alone, the first stands for the source
	}
	return copies
}

func withoutCopies(root string, paths []string) []string {
	copies := Copies(root, paths)
	return slices.DeleteFunc(paths, func(path string) bool { return copies[path] })
}

func holdsCopies(folder string) bool {
	isHidden := strings.HasPrefix(folder, ".") && strings.Trim(folder, ".") != ""
	return isHidden && folder != ".claude" || slices.Contains([]string{"dist", "build", "docs"}, folder)
}
