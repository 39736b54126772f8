package probe

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"trigger-probe/internal/git"
)

// fileTime is that of every file of a case, since some tools list files by their age.
var fileTime = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// caseFolder is on disk for as long as it has users.
type caseFolder struct {
	mu    sync.Mutex
	users int
}

// Enter returns the folder for a session to run in, and what to call once the session has ended.
//
// For a nil folder that is Dir. Any other lies beside it, at the same path for each repeat of the case so that repeats
// send the same prompt. Once its files are written, addOwn adds what the CLI needs there, such as staged skills.
func (w *Workspace) Enter(folder *Folder, addOwn func(dir string) error) (dir string, leave func(), err error) {
	if folder == nil {
		return w.Dir, func() {}, nil
	}
	if !filepath.IsLocal(folder.Name) {
		return "", nil, fmt.Errorf("%q cannot be the name of a case's folder", folder.Name)
	}
	parent := filepath.Join(w.Scratch, "cases", folder.Name)
	dir = filepath.Join(parent, "project")
	stored, _ := w.folders.LoadOrStore(folder.Name, &caseFolder{})
	state := stored.(*caseFolder)
	state.mu.Lock()
	defer state.mu.Unlock()
	if state.users == 0 {
		if err := folder.write(dir, addOwn); err != nil {
			return "", nil, errors.Join(fmt.Errorf("writing the case's files: %w", err), os.RemoveAll(parent))
		}
	}
	state.users++
	leave = func() {
		state.mu.Lock()
		defer state.mu.Unlock()
		state.users--
		if state.users == 0 {
			_ = os.RemoveAll(parent) // the workspace removes what is left
		}
	}
	return dir, leave, nil
}

func (f *Folder) write(dir string, addOwn func(dir string) error) error {
	if err := f.writeFiles(dir); err != nil {
		return err
	}
	if !f.Git {
		return addOwn(dir)
	}
	if err := git.CreateFixed(dir, fileTime); err != nil {
		return err
	}
	committed := namesIn(dir)
	if err := addOwn(dir); err != nil {
		return err
	}
	isCommitted := func(name string) bool { return slices.Contains(committed, name) }
	return git.Exclude(dir, slices.DeleteFunc(namesIn(dir), isCommitted))
}

// writeFiles makes none of them executable. A Root refuses a path that leads out of it.
func (f *Folder) writeFiles(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range f.Files {
		path := filepath.FromSlash(file.Path)
		err := errors.Join(
			root.MkdirAll(filepath.Dir(path), 0o700),
			root.WriteFile(path, file.Data, 0o600),
			root.Chtimes(path, fileTime, fileTime),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

func namesIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // which has just been written
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
