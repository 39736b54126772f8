package server

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/otiai10/copy"

	"trigger-probe/internal/git"
	"trigger-probe/internal/skill"
	"trigger-probe/probe/driverkit"
)

// The limits of a project that is copied.
const (
	mostProjectEntries = 200_000
	mostProjectBytes   = 2 << 30
	// largestCopied is the size above which a file is only linked.
	largestCopied = 4 << 20
)

// projectCopy copies a project's files. What git ignores is only linked, so the CLI can still load a local
// skill or setting from it, and the gate keeps the model out.
type projectCopy struct {
	from, to string
	scratch  string // which may lie in the project
	ignored  map[string]bool
	entries  int
	bytes    int64
}

// copyProject moves Dir and Top into a copy of the project, if the CLI needs one.
func (s *Setup) copyProject() error {
	if !s.CLI.CopiesProject || s.Workspace.Project == "" {
		return nil
	}
	c := &projectCopy{from: s.Top, to: s.Path("project", filepath.Base(s.Top)), scratch: s.Workspace.Scratch}
	if err := c.make(); err != nil {
		return fmt.Errorf("%s runs in a copy of the project: %w", s.CLI.Name, err)
	}
	s.Dir = c.to + strings.TrimPrefix(s.Dir, s.Top)
	s.Top = c.to
	return driverkit.OwnFolder(s.Private, s.Dir) // which is a link to the user's own if git ignores it
}

func (c *projectCopy) make() error {
	isRepository := git.TopOf(c.from) != ""
	if isRepository {
		var err error
		c.ignored, err = (&git.Repo{Root: c.from}).Ignored()
		if err != nil {
			return err
		}
	}
	if err := filepath.WalkDir(c.from, c.add); err != nil {
		return err
	}
	if !isRepository {
		return nil
	}
	return git.CreateEmpty(c.to)
}

func (c *projectCopy) add(path string, entry fs.DirEntry, err error) error {
	if err != nil {
		return err
	}
	c.entries++
	if c.entries > mostProjectEntries || c.bytes > mostProjectBytes {
		return fmt.Errorf("%s holds over %d files or %d GiB; give the skills with --skills-dir in place of --cwd",
			c.from, mostProjectEntries, mostProjectBytes>>30)
	}
	target := c.to + strings.TrimPrefix(path, c.from)
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case entry.Name() == ".git" || path == c.scratch:
		return skip(entry, nil)
	case entry.Type() == fs.ModeSymlink:
		return os.Symlink(c.linkTarget(path), target)
	case c.ignored[path] || info.Size() > largestCopied && !entry.IsDir():
		return skip(entry, os.Symlink(path, target))
	case entry.IsDir():
		return os.MkdirAll(target, 0o700)
	case entry.Type().IsRegular():
		c.bytes += info.Size()
		return copy.Copy(path, target, copy.Options{PreserveTimes: true})
	}
	return nil
}

// skip keeps the walk out of an entry.
func skip(entry fs.DirEntry, err error) error {
	if err == nil && entry.IsDir() {
		return fs.SkipDir
	}
	return err
}

// linkTarget keeps a link within the project inside the copy, and has any other lead where it did.
func (c *projectCopy) linkTarget(link string) string {
	resolved, err := filepath.EvalSymlinks(link)
	if err == nil && skill.Within(c.from, resolved) {
		return c.to + strings.TrimPrefix(resolved, c.from)
	}
	return link
}
