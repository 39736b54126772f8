package git

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrSubmodule is the cause for a path inside a submodule whose recorded commit is not available.
var ErrSubmodule = errors.New("it is in a submodule that is not checked out, or that lacks the recorded commit")

// Snapshot gives the files of a commit under the paths that they have in the working tree. It includes each submodule
// at the commit that is recorded for it. It is safe for concurrent use, and must be closed.
type Snapshot struct {
	root        string
	objects     map[string]*object // by absolute path
	directories map[string][]fs.DirEntry
	readers     []*objectReader // one for the repository, and one for each submodule
	submodules  []string        // absolute paths, whether or not their commits are available
}

// object is an entry of a git tree. It does not know its size: asking for that
// would make a partial clone download every file.
type object struct {
	name, id string
	mode     fs.FileMode
	reader   *objectReader
}

func (o *object) Name() string       { return o.name }
func (o *object) Size() int64        { return 0 }
func (o *object) Mode() fs.FileMode  { return o.mode }
func (o *object) ModTime() time.Time { return time.Time{} }
func (o *object) IsDir() bool        { return o.mode.IsDir() }
func (o *object) Sys() any           { return nil }

const submoduleMode = "160000"

var fileModes = map[string]fs.FileMode{
	"040000": fs.ModeDir, submoduleMode: fs.ModeDir, "120000": fs.ModeSymlink, "100755": 0o111,
}

// Snapshot lists the commit with the given full id.
func (r *Repo) Snapshot(id string) (*Snapshot, error) {
	s := &Snapshot{root: r.Root, objects: map[string]*object{}, directories: map[string][]fs.DirEntry{}}
	if err := s.addCommit(r, id); err != nil {
		return nil, err
	}
	for _, entries := range s.directories {
		// Git sorts a directory as if its name ended with a slash.
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return s, nil
}

func (s *Snapshot) addCommit(repo *Repo, id string) error {
	out, err := repo.run("ls-tree", "-r", "-t", "-z", "--end-of-options", id)
	if err != nil {
		return err
	}
	reader := &objectReader{repo: repo}
	s.readers = append(s.readers, reader)
	s.directories[repo.Root] = nil
	for record := range strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }) {
		meta, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(meta) // mode, type, id
		if len(fields) != 3 {
			return &Error{Operation: "git ls-tree", Stderr: fmt.Sprintf("unexpected record %q", record)}
		}
		path := filepath.Join(repo.Root, name)
		o := &object{name: filepath.Base(path), id: fields[2], mode: fileModes[fields[0]] | 0o644, reader: reader}
		s.objects[path] = o
		s.directories[filepath.Dir(path)] = append(s.directories[filepath.Dir(path)], fs.FileInfoToDirEntry(o))
		if fields[0] != submoduleMode {
			continue
		}
		s.submodules = append(s.submodules, path)
		if TopOf(path) == path {
			_ = s.addCommit(&Repo{Root: path}, o.id) // on failure, ReadDir returns ErrSubmodule
		}
	}
	return nil
}

// Close ends the snapshot's git processes. It returns an error if git failed to
// deliver a file, in which case the results of earlier reads are not to be trusted.
func (s *Snapshot) Close() error {
	var errs []error
	for _, reader := range s.readers {
		errs = append(errs, reader.close())
	}
	return errors.Join(errs...)
}

// ID identifies the content of a file or directory, and is "" if there is none.
func (s *Snapshot) ID(path string) string {
	if o := s.objects[path]; o != nil {
		return o.id
	}
	return ""
}

// Changed returns the files that differ in other, and whether each is still there.
func (s *Snapshot) Changed(other *Snapshot) map[string]bool {
	changed := map[string]bool{}
	for _, side := range []*Snapshot{s, other} {
		for path, o := range side.objects {
			before, after := s.objects[path], other.objects[path]
			if !o.IsDir() && (before == nil || after == nil || before.id != after.id || before.mode != after.mode) {
				changed[path] = after != nil
			}
		}
	}
	return changed
}

// ReadDir returns the entries of a directory, sorted by name.
func (s *Snapshot) ReadDir(path string) ([]fs.DirEntry, error) {
	if entries, ok := s.directories[path]; ok {
		return entries, nil
	}
	if o := s.objects[path]; o != nil && o.IsDir() {
		return nil, ErrSubmodule
	}
	return nil, fs.ErrNotExist
}

// Read returns the size of a file, or of a symlink's target, and its content
// if that is at most limit bytes. A directory counts as no file.
func (s *Snapshot) Read(path string, limit int64) (data []byte, size int64, err error) {
	o := s.objects[path]
	if o == nil || o.IsDir() {
		return nil, 0, fs.ErrNotExist
	}
	return o.reader.readBlob(o.id, limit)
}
