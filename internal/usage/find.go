package usage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"trigger-probe/internal/git"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/transcript"
)

// Files are the transcripts to read.
type Files struct {
	Paths []string // sorted
	Bytes int64
	// Warnings name the folders that could not be listed.
	Warnings []string
}

func projectsFolder() string { return filepath.Join(skill.ConfigDir(), "projects") }

// Everywhere finds the user's transcripts of every project.
func Everywhere() (Files, error) {
	if _, err := os.Stat(projectsFolder()); err != nil {
		return Files{}, fmt.Errorf("there are no transcripts in %s; give a file or a folder", projectsFolder())
	}
	return At([]string{projectsFolder()})
}

// OfProject finds the user's transcripts of sessions that began in the current repository, or else in this folder.
func OfProject() (Files, error) {
	here, err := skill.Resolve(".")
	if err != nil {
		return Files{}, err
	}
	top := git.TopOf(here)
	project := cmp.Or(top, here)
	own := folderName(project)
	// The CLI cuts a longer name here, and adds a hash.
	const longestName = 200
	folders, _ := os.ReadDir(projectsFolder()) // a user with no such folder has no transcripts
	var paths []string
	for _, folder := range folders {
		if !strings.HasPrefix(folder.Name(), own[:min(len(own), longestName)]) {
			continue
		}
		// A name does not tell app/old from app-old, so the transcripts must say where they began.
		path := filepath.Join(projectsFolder(), folder.Name())
		began := beganIn(path)
		if folder.Name() == own || began == project || top != "" && began != "" && skill.Within(top, began) {
			paths = append(paths, path)
		}
	}
	files, err := At(paths)
	if errors.Is(err, errNoFiles) {
		err = fmt.Errorf("%s holds no transcripts of %s; pass --all for every project, or give a file or a folder",
			projectsFolder(), project)
	}
	return files, err
}

// folderName is the CLI's for a project. It replaces each UTF-16 unit that is no plain letter or digit.
func folderName(project string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(project)) {
		if 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' || '0' <= unit && unit <= '9' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '-')
		}
	}
	return string(name)
}

// beganIn is the working folder of the first session in a folder that names one, or is empty.
func beganIn(folder string) (cwd string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !isTranscriptName(entry.Name()) {
			continue
		}
		file, err := os.Open(filepath.Join(folder, entry.Name()))
		if err != nil {
			continue
		}
		_, _ = transcript.Scan(file, func(row *transcript.Row) error {
			cwd = row.Cwd
			if cwd != "" {
				return fs.SkipAll
			}
			return nil
		})
		file.Close()
		if cwd != "" {
			return filepath.Clean(cwd)
		}
	}
	return ""
}

func isTranscriptName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".jsonl") }

var errNoFiles = errors.New("no .jsonl file")

// At takes files of any name, and finds the .jsonl files under folders. It takes each file once.
func At(paths []string) (Files, error) {
	var files Files
	taken := map[string]bool{}
	take := func(path string, size int64) {
		resolved, _ := skill.Resolve(path)
		if !taken[cmp.Or(resolved, path)] {
			taken[cmp.Or(resolved, path)] = true
			files.Paths = append(files.Paths, path)
			files.Bytes += size
		}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return Files{}, err
		case info.IsDir():
			files.Warnings = append(files.Warnings, walk(path, take)...)
		case info.Mode().IsRegular():
			take(path, info.Size())
		default:
			return Files{}, fmt.Errorf("%s is neither a file nor a folder", path)
		}
	}
	if len(files.Paths) == 0 {
		return Files{}, fmt.Errorf("there is %w in %s", errNoFiles, strings.Join(paths, ", "))
	}
	slices.Sort(files.Paths)
	return files, nil
}

func walk(folder string, take func(path string, size int64)) (warnings []string) {
	root := folder + string(filepath.Separator) // so that a link to a folder is followed here, and only here
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			warnings = append(warnings, "Not read: "+err.Error())
		} else if isTranscriptName(entry.Name()) {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				take(path, info.Size())
			}
		}
		return nil
	})
	return warnings
}
