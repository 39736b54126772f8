package driverkit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/otiai10/copy"

	"trigger-probe/probe"
)

// A folder of links stands for one of the user's. The functions here change it without ever changing theirs.

// ClaimFolder makes a launcher's own folder. It takes the first free name,
// so that launchers that follow each other have the same paths.
func ClaimFolder(w *probe.Workspace, name string) (string, error) {
	for n := 1; ; n++ {
		dir := filepath.Join(w.Scratch, fmt.Sprint(name, "-", n))
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// LinkOrCopy copies only where it cannot link.
func LinkOrCopy(from, to string) error {
	if os.Symlink(from, to) == nil {
		return nil
	}
	return copy.Copy(from, to) // on Windows, where links need a privilege
}

// Mirror makes a folder with a link to each entry of another, which need not exist. It leaves out .git.
func Mirror(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		if err := LinkOrCopy(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// OwnFolder makes dir, which lies below root, a real folder. Each link on the way becomes a folder of links.
func OwnFolder(root, dir string) error {
	relative, err := filepath.Rel(root, dir)
	if err != nil {
		return err
	}
	if !filepath.IsLocal(relative) {
		return fmt.Errorf("%s lies outside %s", dir, root)
	}
	reached := root
	for name := range strings.SplitSeq(relative, string(filepath.Separator)) {
		reached = filepath.Join(reached, name)
		if err := unfoldLink(reached); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, 0o700)
}

// unfoldLink turns a link to a folder into a folder of links. It leaves anything else alone.
func unfoldLink(dir string) error {
	target, _ := os.Readlink(dir)
	if target == "" {
		return nil
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		target = resolved
	}
	if err := os.Remove(dir); err != nil {
		return err
	}
	return Mirror(target, dir)
}

// RemoveInside removes paths that lie below root, and leaves what they link to.
func RemoveInside(root string, paths ...string) error {
	for _, path := range paths {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := makeRoom(root, path); err != nil {
			return err
		}
	}
	return nil
}

func makeRoom(root, path string) error {
	if err := OwnFolder(root, filepath.Dir(path)); err != nil {
		return err
	}
	return os.RemoveAll(path)
}

// WriteInside writes a file below root, in place of whatever is there.
func WriteInside(root, path, text string) error {
	if err := makeRoom(root, path); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// LinkInside makes a link below root, in place of whatever is there.
func LinkInside(root, path, target string) error {
	if err := makeRoom(root, path); err != nil {
		return err
	}
	return LinkOrCopy(target, path)
}
