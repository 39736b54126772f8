package lint

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/skill"
)

// MaxResource is the size in bytes of the largest supporting file that is read.
const MaxResource = 2 << 20

// ErrNotText is the cause for a binary file, or text in another encoding.
var ErrNotText = errors.New("not UTF-8 text")

// Unit is a Target with its files at hand. One goroutine uses it at a time.
type Unit struct {
	Target
	*Options
	// File is the unit's own file. It is nil for a Collection, and when Err
	// says why it could not be read.
	File *skill.File
	Err  error

	workspace   *Workspace
	files       map[string]readResult
	digests     map[string]string // by path, under Options.Evidence
	memos       map[*byte]any
	limitations map[string]bool
}

type readResult struct {
	file *skill.File
	err  error
}

// Load reads a target's own file.
func (w *Workspace) Load(target Target) *Unit {
	u := &Unit{
		Target: target, Options: w.options, workspace: w,
		files: map[string]readResult{}, memos: map[*byte]any{}, limitations: map[string]bool{},
		digests: map[string]string{},
	}
	if target.Kind == Collection {
		return u
	}
	u.File, u.Err = u.read(u.Path(), skill.MaxSize)
	u.files[u.Path()] = readResult{u.File, u.Err}
	w.listings.get(u.Path(), func() Listing { return listingOf(u.File) })
	return u
}

// Skip records that a file was not read, and why.
func (u *Unit) Skip(path string, cause error) {
	u.limitations[u.Show(path)+" was not read: "+cause.Error()] = true
}

// Limitations names what the rules so far could not look at, in order.
func (u *Unit) Limitations() []string {
	limitations := slices.Collect(maps.Keys(u.limitations))
	for path, read := range u.files {
		if read.file != nil && read.file.OverLimits != "" {
			limitations = append(limitations,
				u.Show(path)+" was read as plain lines, without its links and sections: "+read.file.OverLimits)
		}
	}
	slices.Sort(limitations)
	return limitations
}

// listExaminedFiles returns the unit's own file, and then the others that have been read, in order.
func (u *Unit) listExaminedFiles() []ExaminedFile {
	var paths []string
	for path, read := range u.files {
		if read.file != nil && path != u.Path() {
			paths = append(paths, path)
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(u.RepoPath(a), u.RepoPath(b)) })
	if u.Kind != Collection {
		paths = slices.Insert(paths, 0, u.Path())
	}
	files := make([]ExaminedFile, len(paths))
	for i, path := range paths {
		files[i] = ExaminedFile{Root: u.RepoRoot(), RepoPath: u.RepoPath(path), SHA256: u.digests[path]}
	}
	return files
}

// ExaminedFile is a file that rules have read.
type ExaminedFile struct {
	Root     string // the absolute path to which RepoPath is relative
	RepoPath string
	SHA256   string // empty if the file could not be read
}

// HashContent returns the SHA-256 of a file's bytes in hexadecimal, as sha256sum prints it.
func HashContent(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Read parses a supporting file, once. Its error is a bare cause, without the path.
func (u *Unit) Read(path string) (*skill.File, error) {
	result, ok := u.files[path]
	if !ok {
		result.file, result.err = u.read(path, MaxResource)
		u.files[path] = result
	}
	return result.file, result.err
}

func (u *Unit) read(path string, limit int64) (*skill.File, error) {
	var data []byte
	entry, err := u.Lookup(path)
	if err == nil {
		data, err = u.workspace.tree.ReadFile(entry.Path, limit)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, err
	}
	if u.Evidence {
		u.digests[path] = HashContent(data)
	}
	parse := skill.ParseScript
	if IsMarkdown(path) {
		parse = skill.Parse
	}
	if file := parse(path, data); file.UTF8 {
		return file, nil
	}
	return nil, ErrNotText
}

// IsMarkdown goes by the extension.
func IsMarkdown(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }

// Field is a frontmatter field of the unit's own file.
func (u *Unit) Field(key string) skill.Field { return u.File.Front.Get(key) }

// Doc is the structure of the unit's own file.
func (u *Unit) Doc() *skill.Doc { return u.File.Doc() }

// InPlugin reports whether a plugin's folder, rather than a .claude folder, holds the unit.
func (u *Unit) InPlugin() bool {
	for dir := u.Dir; filepath.Base(dir) != ".claude"; dir = filepath.Dir(dir) {
		if _, err := u.Lookup(filepath.Join(dir, ".claude-plugin")); err == nil {
			return true
		}
		if dir == u.Root || dir == filepath.Dir(dir) {
			break
		}
	}
	return false
}

// Listing is what rules may know of another skill.
type Listing struct {
	Text       string // empty if the model is not shown the skill at the start
	ManualOnly bool
}

// Listing describes the skill in a folder; it is zero if there is none.
func (u *Unit) Listing(dir string) Listing {
	path := filepath.Join(dir, skill.FileName)
	return u.workspace.listings.get(path, func() Listing {
		file, _ := u.read(path, skill.MaxSize) // its own unit reports what is wrong with it
		return listingOf(file)
	})
}

func listingOf(f *skill.File) Listing {
	if f == nil || f.ManualOnly() || f.PathGated() {
		return Listing{ManualOnly: f != nil && f.ManualOnly()}
	}
	return Listing{Text: f.Listed()}
}

// Once wraps a computation that several rules share, so that it runs once a unit.
func Once[T any](compute func(*Unit) T) func(*Unit) T {
	key := new(byte)
	return func(u *Unit) T {
		if _, done := u.memos[key]; !done {
			u.memos[key] = compute(u)
		}
		return u.memos[key].(T)
	}
}
