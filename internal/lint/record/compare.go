package record

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/git"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/text"
)

// Comparison says whether the files on disk are still those that a record examined.
type Comparison struct {
	Directories []string // in which the files were looked up
	MatchCount  int
	Mismatches  []Mismatch
	// NoDigestCount counts the files that cannot be compared.
	NoDigestCount int
}

// Mismatch is a file that differs from the one that was examined.
type Mismatch struct {
	Path   string
	Reason string
}

// CompareFiles compares the examined files with those on disk.
func (r *Record) CompareFiles() Comparison {
	var comparison Comparison
	directories := map[string]string{} // by the recorded root
	seen := map[Examined]bool{}
	for _, file := range r.Seal.Examined {
		file.Role = "" // one file can have two roles
		if file.AtBase || seen[file] {
			continue
		}
		seen[file] = true
		if file.SHA256 == "" {
			comparison.NoDigestCount++
			continue
		}
		if directories[file.Root] == "" {
			directories[file.Root] = r.selectDirectory(file.Root)
			comparison.Directories = append(comparison.Directories, directories[file.Root])
		}
		if reason := r.explainMismatch(file, directories[file.Root]); reason != "" {
			comparison.Mismatches = append(comparison.Mismatches, Mismatch{Path: file.Path, Reason: reason})
		} else {
			comparison.MatchCount++
		}
	}
	return comparison
}

// selectDirectory returns the current repository if it is another checkout of the recorded root, or if that root is
// not on this machine. Otherwise it returns the recorded root.
func (r *Record) selectDirectory(root string) string {
	workingDirectory, _ := skill.Resolve(".")
	current := cmp.Or(git.TopOf(workingDirectory), workingDirectory)
	if !exists(root) {
		return current
	}
	wasExamined := slices.ContainsFunc(r.Seal.Examined, func(file Examined) bool { return file.Root == current })
	hasDefinition := slices.ContainsFunc(r.Seal.Examined, func(file Examined) bool {
		return file.Root == root && file.Role == definitionRole && exists(filepath.Join(current, file.Path))
	})
	if hasDefinition && !wasExamined {
		return current
	}
	return root
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// explainMismatch returns "" if the file in directory has the recorded digest.
func (r *Record) explainMismatch(file Examined, directory string) string {
	data, err := skill.ReadLimited(filepath.Join(directory, file.Path), lint.MaxResource)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "it does not exist"
	case err != nil:
		return "it cannot be read: " + errors.Unwrap(err).Error()
	case lint.HashContent(data) == file.SHA256:
		return ""
	// A change is read from git, which may check out a text file with other line ends.
	case r.Scope != "" && lint.HashContent(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))) == file.SHA256:
		return ""
	}
	return "its content has changed"
}

// Lines is the comparison for people.
func (c Comparison) Lines() []string {
	var lines []string
	if len(c.Directories) > 0 {
		lines = append(lines, fmt.Sprintf("Unchanged in %s: %d of %s.", strings.Join(c.Directories, ", "),
			c.MatchCount, text.Count(c.MatchCount+len(c.Mismatches), "examined file")))
	}
	for _, mismatch := range c.Mismatches {
		lines = append(lines, fmt.Sprintf("%s no longer matches the record: %s", mismatch.Path, mismatch.Reason))
	}
	if c.NoDigestCount > 0 {
		lines = append(lines, fmt.Sprintf("Not compared, as the record has no digest for them: %s.",
			text.Count(c.NoDigestCount, "file")))
	}
	return lines
}
