// Package skill reads skill and subagent files the way Claude Code does. It
// executes nothing, and it is the only place where those files are parsed.
package skill

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"trigger-probe/internal/skillname"
)

const (
	// FileName is the file that makes a folder a skill.
	FileName = "SKILL.md"
	// MaxSize is the size in bytes of the largest file that Read accepts.
	// Claude Code skips a larger skill without a word.
	MaxSize = 1_000_000
)

// Causes for which Read and ReadLimited refuse a file.
var (
	ErrTooLarge   = errors.New("file is too large")
	ErrNotRegular = errors.New("not a regular file")
)

// File is a parsed skill, subagent definition or other Markdown file. It does
// not change once made, and is safe for concurrent use.
type File struct {
	Path string
	// Text is the whole file without its byte order mark, and with LF line ends.
	Text string
	// Body is the end of Text that follows the frontmatter. It starts on line
	// BodyLine; lines count from 1.
	Body     string
	BodyLine int
	// UTF8 is false for a binary file or text in another encoding.
	UTF8  bool
	Front Frontmatter
	// OverLimits says why the body is not parsed as Markdown, if it is not. Its
	// Doc then has only lines of prose.
	OverLimits string

	folder string
	doc    func() *Doc
}

// Parse never fails: what is wrong with the file is recorded on the result.
func Parse(path string, data []byte) *File {
	f, source := decodeFile(path, data)
	var end int
	f.Front, end = readFrontmatter(source)
	f.Body = f.Text[end-strings.Count(source[:end], "\r\n"):]
	f.BodyLine = 1 + strings.Count(source[:end], "\n")
	f.OverLimits = overLimits(f.Body)
	f.doc = sync.OnceValue(func() *Doc { return parseDoc(f) })
	return f
}

// ParseScript is Parse for a file that is not Markdown: all of it is body, and
// its Doc has only lines.
func ParseScript(path string, data []byte) *File {
	f, _ := decodeFile(path, data)
	f.Body, f.BodyLine = f.Text, 1
	f.doc = sync.OnceValue(func() *Doc { return &Doc{Lines: splitLines(f.Text)} })
	return f
}

// decodeFile also returns the text with its own line ends.
func decodeFile(path string, data []byte) (*File, string) {
	source := strings.TrimPrefix(string(data), bom)
	f := &File{Path: path, Text: strings.ReplaceAll(source, "\r\n", "\n"), UTF8: IsText(source)}
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	f.folder = filepath.Base(filepath.Dir(path))
	return f, source
}

const bom = "\uFEFF"

// IsText reports whether s is UTF-8 and free of NUL bytes.
func IsText(s string) bool {
	return utf8.ValidString(s) && !strings.Contains(s, "\x00")
}

// Read parses a regular file of at most MaxSize bytes.
func Read(path string) (*File, error) {
	data, err := ReadLimited(path, MaxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, data), nil
}

// ReadGiven reads the skill at a path that a user gave: its folder, or the file itself.
func ReadGiven(path string) (*File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	entries, notAFolder := os.ReadDir(path)
	if notAFolder != nil {
		return Read(path)
	}
	for _, entry := range entries {
		if cause := Misnamed(entry.Name()); cause != "" && !exists(path, FileName) {
			return nil, fmt.Errorf("%s: %s", path, cause)
		}
	}
	return Read(filepath.Join(path, FileName))
}

// ReadCollection reads every skill under a folder, less its copies. Like a CLI, it passes over a link that leads
// nowhere.
func ReadCollection(dir string) ([]*File, error) {
	paths, err := Find(dir)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("--skills-dir %s holds no %s", dir, FileName)
	}
	paths = withoutCopies(dir, paths)
	var files []*File
	for _, path := range paths {
		file, err := ReadGiven(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// Misnamed says that a skill's file is in the wrong letter case, or is empty.
func Misnamed(name string) string {
	if name == FileName || !strings.EqualFold(name, FileName) {
		return ""
	}
	return fmt.Sprintf("%s must be called %s, in that letter case", name, FileName)
}

// ReadLimited returns the content of a regular file of at most limit bytes.
// Its errors are *fs.PathError.
func ReadLimited(path string, limit int64) ([]byte, error) {
	// Opening a named pipe would block, so look first.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrNotRegular}
	case info.Size() > limit:
		return nil, TooLarge(path, info.Size(), limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // the file shrank
	}
	return data[:n], err
}

// TooLarge is the error for a file of size bytes where limit is the most.
func TooLarge(path string, size, limit int64) error {
	cause := fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, limit)
	return &fs.PathError{Op: "read", Path: path, Err: cause}
}

// Doc returns the structure of the body, parsing it on the first call.
func (f *File) Doc() *Doc { return f.doc() }

// Folder is the name of the folder that holds the file.
func (f *File) Folder() string { return f.folder }

// Name is the frontmatter's name, or else the folder's.
func (f *File) Name() string {
	return cmp.Or(strings.TrimSpace(f.Front.Get("name").Text()), f.folder)
}

// AnswersTo reports whether a name, with or without a plugin, is that of this skill.
func (f *File) AnswersTo(name string) bool {
	return skillname.Fit(skillname.Bare(name), f.Name(), f.Folder()) != skillname.None
}

// ManualOnly reports whether disable-model-invocation hides the skill from the model.
func (f *File) ManualOnly() bool {
	on, _ := f.Front.Get("disable-model-invocation").Bool()
	return on
}

// UserInvocable reports whether the skill has a slash command.
func (f *File) UserInvocable() bool {
	on, known := f.Front.Get("user-invocable").Bool()
	return on || !known
}

// PathGated reports whether the skill is listed only once a file that matches
// its paths has been touched.
func (f *File) PathGated() bool {
	for _, pattern := range f.Front.Get("paths").Strings() {
		if pattern != "**" {
			return true
		}
	}
	return false
}
