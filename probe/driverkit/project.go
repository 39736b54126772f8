package driverkit

import (
	"os"
	"path/filepath"
	"strings"

	"trigger-probe/internal/skill"
	"trigger-probe/probe"
)

// LargestFile bounds a memory file or a file of settings.
const LargestFile = 64 << 20

// FindInProject looks in the workspace's folder, and then above it in the same repository.
func FindInProject(w *probe.Workspace, name string) string {
	for dir := w.Dir; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
		if dir == w.Top() {
			return ""
		}
	}
}

// Memory maps a place in a case's folder to the memory file of the project that belongs there.
type Memory map[string]string

// MemoryToBring chooses the project's memory files for a case's folder. One of the case's own takes their place.
func MemoryToBring(w *probe.Workspace, files []probe.MemoryFile, dir string) Memory {
	memory := Memory{}
	for _, file := range files {
		place, err := filepath.Rel(w.Dir, file.Path)
		if err != nil || !skill.Within(w.Top(), file.Path) {
			continue
		}
		place = strings.ReplaceAll(place, ".."+string(filepath.Separator), "")
		if _, absent := os.Lstat(filepath.Join(dir, place)); absent != nil {
			memory[place] = file.Path
		}
	}
	return memory
}

// CopyTo copies the files, since a CLI may not follow a link to one.
func (m Memory) CopyTo(dir string) error {
	for place, path := range m {
		data, err := skill.ReadLimited(path, LargestFile)
		if err != nil {
			return err
		}
		if err := WriteInside(dir, filepath.Join(dir, place), string(data)); err != nil {
			return err
		}
	}
	return nil
}
