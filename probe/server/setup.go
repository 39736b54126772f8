package server

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
)

// Setup is what a Backend works with.
type Setup struct {
	CLI       *CLI
	Program   string
	Workspace *probe.Workspace
	Options   probe.Options
	// Home is the user's own.
	Home string
	// Private is the folder for all that the backend writes.
	Private string
	// Dir is where runs start, unless their case has a folder. Top is the top of its repository, or else Dir.
	Dir string
	Top string

	// Drafts are empty during the first rehearsal.
	Drafts []*Draft
	// Installed are the skills that the first rehearsal found. It is nil until then.
	Installed []probe.Entry
}

func newSetup(cli *CLI, program string, w *probe.Workspace, options probe.Options) (*Setup, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	private, err := driverkit.ClaimFolder(w, cli.Program)
	if err != nil {
		return nil, err
	}
	return &Setup{
		CLI: cli, Program: program, Workspace: w, Options: options,
		Home: home, Private: private, Dir: w.Dir, Top: w.Top(),
	}, nil
}

// InCopy reports whether Dir lies in a copy of the user's project, which the backend may change.
func (s *Setup) InCopy() bool { return s.Dir != s.Workspace.Dir }

// Path names something in the private folder.
func (s *Setup) Path(names ...string) string {
	return filepath.Join(s.Private, filepath.Join(names...))
}

// Write writes a file in the private folder. Like Remove and Link, it never follows a link to the user's own files.
func (s *Setup) Write(path, text string) error { return driverkit.WriteInside(s.Private, path, text) }

// Remove removes paths in the private folder.
func (s *Setup) Remove(paths ...string) error { return driverkit.RemoveInside(s.Private, paths...) }

// Link makes a link in the private folder.
func (s *Setup) Link(path, target string) error { return driverkit.LinkInside(s.Private, path, target) }

// Mirror makes a fresh folder of links to the entries of one of the user's.
func (s *Setup) Mirror(from, to string) error {
	if err := s.Remove(to); err != nil {
		return err
	}
	return driverkit.Mirror(from, to)
}

// UsersPath is the path by which the user knows a file that the CLI has named.
func (s *Setup) UsersPath(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if resolved, err := skill.Resolve(path); err == nil {
		path = resolved
	}
	if s.InCopy() && skill.Within(s.Top, path) {
		return s.Workspace.Top() + strings.TrimPrefix(path, s.Top)
	}
	return path
}

// Ancestors are Dir and the folders above it, up to Top.
func (s *Setup) Ancestors() []string {
	dirs := []string{s.Dir}
	for dir := s.Dir; dir != s.Top; {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// ReadText reads a file of the user's. One that does not exist is empty.
func ReadText(path string) (string, error) {
	data, err := skill.ReadLimited(path, driverkit.LargestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimPrefix(string(data), "\uFEFF"), err
}

// ReadSettings reads a JSON object that may have comments. A file that does not exist, or is blank, has no settings.
func ReadSettings(path string) (gjson.Result, error) {
	text, err := ReadText(path)
	if err != nil || strings.TrimSpace(text) == "" {
		return gjson.Parse("{}"), err
	}
	plain, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return gjson.Result{}, fmt.Errorf("%s: %w", path, err)
	}
	return gjson.ParseBytes(plain), nil
}

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Quote makes one word of a POSIX shell.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// Copy copies a file of the user's into the private folder, if there is one.
func (s *Setup) Copy(from, to string) error {
	if !Exists(from) {
		return nil
	}
	text, err := ReadText(from)
	if err != nil {
		return err
	}
	return s.Write(to, text)
}
