package lint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"trigger-probe/internal/skill"
)

// Tree holds the files that rules see: the disk, or one commit. Paths are
// absolute and lead through no symlink. It must be safe for concurrent use.
type Tree interface {
	// ReadDir returns the entries sorted by name.
	ReadDir(path string) ([]fs.DirEntry, error)
	ReadLink(path string) (string, error)
	// ReadFile refuses a file of more than limit bytes.
	ReadFile(path string, limit int64) ([]byte, error)
}

// Disk is the Tree of this machine's files.
type Disk struct{}

// ReadDir implements Tree.
func (Disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// ReadLink implements Tree.
func (Disk) ReadLink(path string) (string, error) { return os.Readlink(path) }

// ReadFile implements Tree.
func (Disk) ReadFile(path string, limit int64) ([]byte, error) { return skill.ReadLimited(path, limit) }

// Workspace lints units in one Tree and remembers what they share.
type Workspace struct {
	tree     Tree
	options  *Options
	folders  cache[folderListing]
	listings cache[Listing]
}

// NewWorkspace returns a Workspace that is safe for concurrent use.
func NewWorkspace(tree Tree, options *Options) *Workspace {
	return &Workspace{tree: tree, options: options}
}

type cache[T any] struct{ values sync.Map }

func (c *cache[T]) get(key string, compute func() T) T {
	value, ok := c.values.Load(key)
	if !ok {
		value, _ = c.values.LoadOrStore(key, compute())
	}
	return value.(T)
}

type folderListing struct {
	entries []fs.DirEntry
	err     error
}

// Entry is what a path leads to.
type Entry struct {
	Path    string      // absolute and free of symlinks
	Type    fs.FileMode // type bits only
	Symlink bool        // whether one lay on the way
}

const (
	maxSymlinks = 40   // ends a circular chain, at the length where Linux does
	maxPath     = 1024 // bytes beyond the unit's folder; macOS allows no more in all
)

// Lookup follows an absolute path. Names must match in letter case on every
// system, so that a link which works only on macOS or Windows is found out there.
func (u *Unit) Lookup(path string) (Entry, error) {
	if len(path) > len(u.Dir)+maxPath {
		return Entry{}, fs.ErrNotExist
	}
	hops := maxSymlinks
	return u.lookup(filepath.Clean(path), &hops)
}

// Exists reports whether an absolute path may lead somewhere. A folder that
// cannot be listed gets the benefit of the doubt.
func (u *Unit) Exists(path ...string) bool {
	_, err := u.Lookup(filepath.Join(path...))
	return !errors.Is(err, fs.ErrNotExist)
}

func (u *Unit) lookup(path string, hops *int) (Entry, error) {
	if skill.Within(path, u.Dir) || filepath.Dir(path) == path {
		return Entry{Path: path, Type: fs.ModeDir}, nil
	}
	parent, err := u.lookup(filepath.Dir(path), hops)
	if err != nil {
		return Entry{}, err
	}
	if !parent.Type.IsDir() {
		return Entry{}, fs.ErrNotExist
	}
	entries, err := u.List(parent.Path)
	if err != nil {
		return Entry{}, err
	}
	i, found := slices.BinarySearchFunc(entries, filepath.Base(path), func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	if !found {
		return Entry{}, fs.ErrNotExist
	}
	entry := Entry{filepath.Join(parent.Path, entries[i].Name()), entries[i].Type(), parent.Symlink}
	if entry.Type&fs.ModeSymlink == 0 {
		return entry, nil
	}
	target, err := u.workspace.tree.ReadLink(entry.Path)
	*hops--
	if err != nil || *hops < 0 {
		return Entry{}, fs.ErrNotExist
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent.Path, target)
	}
	entry, err = u.lookup(filepath.Clean(target), hops)
	entry.Symlink = true
	return entry, err
}

// List returns the sorted entries of a folder. The caller must not change them.
func (u *Unit) List(dir string) ([]fs.DirEntry, error) {
	listing := u.workspace.folders.get(dir, func() folderListing {
		entries, err := u.workspace.tree.ReadDir(dir)
		return folderListing{entries, err}
	})
	return listing.entries, listing.err
}

// Member is a file of a skill.
type Member struct {
	fs.DirEntry
	Path string // absolute
}

// Members lists everything but folders under a folder of the unit, such as
// "scripts" or ".". It follows no symlink and leaves out .git and node_modules.
func (u *Unit) Members(folder string) []Member {
	entry, err := u.Lookup(filepath.Join(u.Dir, folder))
	if err != nil || entry.Symlink || !entry.Type.IsDir() {
		return nil
	}
	entries, _ := u.List(entry.Path) // a folder that cannot be listed shows no members
	var members []Member
	for _, e := range entries {
		if !e.IsDir() {
			members = append(members, Member{e, filepath.Join(entry.Path, e.Name())})
		} else if e.Name() != ".git" && e.Name() != "node_modules" {
			members = append(members, u.Members(filepath.Join(folder, e.Name()))...)
		}
	}
	return members
}
