package check

import (
	"errors"
	"io/fs"
	"iter"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
)

// Reach says where a reference leads.
type Reach int

// The places that a reference can lead to.
const (
	InPackage    Reach = iota // a file or folder of the skill
	InRepository              // elsewhere in the repository
	Nowhere
	Absolute // a path from / or ~, which is not followed
	Outside  // out of the repository
	Symlinked
	Special // a device or pipe, or a folder that is run as a script
	Unknown // under a folder that cannot be listed
	// Elsewhere is a script that the skill seems to expect in some other folder.
	Elsewhere
)

// Ref is a link, or a script that a file tells the model to run.
type Ref struct {
	File    string // the absolute path of the file that it stands in
	Line    int
	Target  string // as written, without anchor or query
	Invoked bool
	InSkill bool // it is written from a placeholder for the skill's folder
	Reach   Reach
	lint.Entry
}

// Hit reports the reference; is completes a sentence about it.
func (r Ref) Hit(is string) lint.Hit {
	noun := "the link to "
	if r.Invoked {
		noun = "the script "
	}
	return lint.Hit{File: r.File, Line: r.Line, Observed: noun + Quote(r.Target) + " " + is}
}

// Links returns the links of a Markdown file that name a path.
func Links(u *lint.Unit, file *skill.File) []Ref {
	var refs []Ref
	for _, link := range file.Doc().Links {
		target := link.Text
		if end := strings.IndexAny(target, "#?"); end >= 0 {
			target = target[:end]
		}
		if target == "" || strings.ContainsAny(target, ":<>${}") || strings.HasPrefix(target, "//") {
			continue
		}
		if decoded, err := url.PathUnescape(target); err == nil {
			target = decoded
		}
		ref := Ref{File: file.Path, Line: link.Line, Target: target, Reach: Absolute}
		if target[0] != '/' && target[0] != '~' {
			ref.resolve(u, filepath.Dir(file.Path))
		}
		refs = append(refs, ref)
	}
	return refs
}

func (r *Ref) resolve(u *lint.Unit, from string) {
	var err error
	r.Entry, err = u.Lookup(filepath.Join(from, r.Target))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.Reach = Nowhere
	case err != nil:
		r.Reach = Unknown
	case r.Symlink:
		r.Reach = Symlinked
	case !skill.Within(u.Root, r.Path):
		r.Reach = Outside
	case !r.Type.IsRegular() && (r.Invoked || !r.Type.IsDir()):
		r.Reach = Special
	case skill.Within(u.Dir, r.Path):
		r.Reach = InPackage
	default:
		r.Reach = InRepository
	}
}

// MaxFiles is how many files of one skill a Walk reads.
const MaxFiles = 256

var textExtensions = []string{".md", ".sh", ".py", ".js", ".ts", ".go", ".yaml", ".yml", ".json", ".txt"}

// Package is what can be reached from a SKILL.md.
type Package struct {
	Files []Reached // in breadth-first order
	Refs  []Ref     // of all those files
}

// Reached is a file with the shortest chain of files that leads to it. The
// chain starts at SKILL.md and ends with the file, in paths from the skill's folder.
type Reached struct {
	*skill.File
	Via []string
}

// Walk follows links and invocations from SKILL.md, within the skill's folder.
var Walk = lint.Once(func(u *lint.Unit) *Package {
	p := &Package{Files: []Reached{{u.File, []string{u.Name}}}}
	seen := map[string]bool{u.Path(): true}
	for i := 0; i < len(p.Files); i++ {
		from := p.Files[i]
		for _, ref := range append(Links(u, from.File), Invocations(u, from.File)...) {
			p.Refs = append(p.Refs, ref)
			if ref.Reach == Unknown {
				u.Skip(filepath.Join(filepath.Dir(ref.File), ref.Target), errors.New("its folder cannot be listed"))
			}
			if ref.Reach != InPackage || ref.Type.IsDir() || seen[ref.Path] {
				continue
			}
			seen[ref.Path] = true
			file, err := p.read(u, ref.Path)
			if err != nil {
				u.Skip(ref.Path, err)
				continue
			}
			p.Files = append(p.Files, Reached{file, append(slices.Clip(from.Via), PackagePath(u, ref.Path))})
		}
	}
	return p
})

func (p *Package) read(u *lint.Unit, path string) (*skill.File, error) {
	if !slices.Contains(textExtensions, strings.ToLower(filepath.Ext(path))) {
		return nil, errors.New("not a kind of text file that is inspected")
	}
	if len(p.Files) >= MaxFiles {
		return nil, errors.New("the skill reaches too many files")
	}
	return u.Read(path)
}

// PackagePath writes a path under the unit's folder from there, with slashes.
func PackagePath(u *lint.Unit, path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path[len(u.Dir):], string(filepath.Separator)))
}

// Paths yields the words of a line that could be relative paths of files or
// folders. A leading placeholder for the skill's folder is dropped.
func Paths(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(line, endsPath) {
			word = strings.TrimRight(strings.Trim(word, "*"), ".:")
			for _, prefix := range []string{"${CLAUDE_SKILL_DIR}/", "<skill-dir>/", "{baseDir}/", "./"} {
				word = strings.TrimPrefix(word, prefix)
			}
			word, _, _ = strings.Cut(word, "#")
			isPath := strings.ContainsAny(word, "./") && !strings.ContainsAny(word, ":*<>${}~") && word[0] != '/'
			if isPath && !yield(word) {
				return
			}
		}
	}
}

func endsPath(r rune) bool {
	switch r {
	case ' ', '\t', '`', '"', '\'', '(', ')', '[', ']', ',', ';', '|', '=', '!', '?':
		return true
	}
	return r > unicode.MaxASCII && !unicode.IsLetter(r)
}

// Resolves reports whether a path exists from the skill's folder or the repository's.
func Resolves(u *lint.Unit, path string) bool { return u.Exists(u.Dir, path) || u.Exists(u.Root, path) }

// Holder is the nearest folder from which a path exists: the skill's, or one
// above it such as its plugin's. If there is none, it is the repository's.
func Holder(u *lint.Unit, path string) string {
	dir := u.Dir
	for dir != u.Root && dir != filepath.Dir(dir) && !u.Exists(dir, path) {
		dir = filepath.Dir(dir)
	}
	return dir
}
