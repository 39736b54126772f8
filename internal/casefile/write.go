package casefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The modes of a new file.
const (
	Shared  fs.FileMode = 0o644
	Private fs.FileMode = 0o600
)

// CheckNew fails if Create would for the path's sake, so that this is known before any work is done.
func CheckNew(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return errExists(path)
	}
	dir := filepath.Dir(path)
	for isAbsent(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s cannot be written, as %s is not a folder", path, dir)
	}
	return nil
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func errExists(path string) error { return fmt.Errorf("%s exists, and is never overwritten", path) }

// Create writes a new file, whole or not at all, and makes its folder.
func Create(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temporary, err := writeBeside(path, data, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	if os.Link(temporary, path) == nil { // unlike a rename, a link takes no name that is in use
		return nil
	}
	// Either the name is in use, or this file system has no links. There an empty file claims the name.
	claim, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return errExists(path)
	}
	if err != nil {
		return err
	}
	return errors.Join(claim.Close(), os.Rename(temporary, path))
}

// replace changes a file's content in one step. It keeps the file's mode, and any link to it.
func replace(path string, data []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	temporary, err := writeBeside(target, data, info.Mode().Perm())
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	return os.Rename(temporary, target)
}

// writeBeside writes a hidden file in the folder of a path.
func writeBeside(path string, data []byte, mode fs.FileMode) (name string, err error) {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	_ = file.Chmod(mode) // a file system may have no modes, and the file is private until then
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
