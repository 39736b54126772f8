package probe

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"trigger-probe/internal/git"
	"trigger-probe/internal/proc"
	"trigger-probe/internal/skill"
)

// Workspace is the folders and the processes of one batch. Nothing that it starts outlives this program.
type Workspace struct {
	// Project is the user's folder in which runs start, or empty if they start in a temporary one.
	Project string
	// Dir is where runs start, free of symlinks.
	Dir string
	// Scratch is private, and removed with the workspace.
	Scratch string

	keeper  *proc.Keeper
	folders sync.Map // a *caseFolder for each Folder's name

	mu      sync.Mutex
	onClose []func()
}

// Process is a started program with its descendants.
type Process = proc.Tree

// NewWorkspace prepares to run in a project's folder, or in an empty one if project is empty.
func NewWorkspace(project string) (*Workspace, error) {
	scratch, err := claimScratch()
	if err != nil {
		return nil, fmt.Errorf("making a temporary folder: %w", err)
	}
	w := &Workspace{Scratch: scratch}
	if err := w.open(project); err != nil {
		return nil, errors.Join(err, os.RemoveAll(scratch))
	}
	return w, nil
}

func (w *Workspace) open(project string) (err error) {
	if project == "" {
		w.Dir = filepath.Join(w.Scratch, "project")
		err = os.Mkdir(w.Dir, 0o700)
	} else {
		w.Dir, err = skill.Resolve(project)
		w.Project, _ = filepath.Abs(project) // which Resolve has just done
	}
	if err != nil {
		return err
	}
	w.keeper, err = proc.NewKeeper(w.Scratch)
	return err
}

// claimScratch takes the first free name, not a random one: the working
// folder's path is part of the prompt, so successive batches then send the
// same prompt and share its cache. Mkdir fails on a name that anyone else holds.
func claimScratch() (string, error) {
	temp, err := skill.Resolve(os.TempDir())
	if err == nil {
		temp, err = outsideProjects(temp)
	}
	if err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		dir := filepath.Join(temp, fmt.Sprint("work-", n))
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// outsideProjects returns the system's temporary folder, or another if that lies in a project. A CLI looks in
// the folders above its working folder too, so an empty one would not be empty there.
func outsideProjects(temp string) (string, error) {
	candidates := []string{temp, "/tmp", "/var/tmp"}
	if windows := os.Getenv("SystemRoot"); windows != "" {
		candidates = []string{temp, filepath.Join(windows, "Temp")}
	}
	for _, candidate := range candidates {
		dir, err := skill.Resolve(candidate)
		if err == nil && projectFileAbove(dir) == "" {
			return dir, nil
		}
	}
	return "", fmt.Errorf("runs in %s would load %s; set TMPDIR to a folder outside any project",
		temp, projectFileAbove(temp))
}

// projectFileAbove finds what a CLI would load from a folder or from those above it, or is empty.
func projectFileAbove(dir string) string {
	home, _ := os.UserHomeDir()
	home, _ = skill.Resolve(home)
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		names := []string{".git", ".mcp.json", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "opencode.json"}
		if dir != home { // where these folders are the user's own, and load anyway
			names = append(names, ".claude", ".agents", ".codex", ".opencode")
		}
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
	}
	return ""
}

// Top is the top of the repository that Dir is in, or else Dir.
func (w *Workspace) Top() string { return cmp.Or(git.TopOf(w.Dir), w.Dir) }

// Start runs a command out of reach of the terminal's Ctrl-C.
func (w *Workspace) Start(cmd *exec.Cmd) (*Process, error) { return w.keeper.Start(cmd) }

// OnClose has Close call a function, before it ends what is still running. The last one added is called first.
func (w *Workspace) OnClose(cleanUp func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.onClose = append(w.onClose, cleanUp)
}

// Close removes the temporary files. Every Launcher must have been closed.
func (w *Workspace) Close() {
	for _, cleanUp := range slices.Backward(w.onClose) {
		cleanUp()
	}
	w.keeper.Close()
	_ = os.RemoveAll(w.Scratch)
}
