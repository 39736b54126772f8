package evalset

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

// readFiles reads the files that a case holds, and records the paths of those that it names.
func (c *Case) readFiles(field *datafile.Node) error {
	if field.IsBlank() {
		return nil
	}
	const otherShape = "files is left out: it is neither a map of paths to text nor a list of paths"
	var inline []File
	var paths []string
	for _, item := range field.Children {
		name := item.Key
		content := item
		if field.Kind == datafile.List {
			name = item.Get("path", "name").Value()
			content = item.Get("content")
		}
		switch {
		case field.Kind == datafile.List && item.Kind == datafile.Scalar:
			paths = append(paths, item.Value())
		case field.Kind == datafile.List && len(item.Children) == 1 && item.Get("path").Value() != "":
			paths = append(paths, name)
		case name == "" || content == nil || content.Kind != datafile.Scalar && content.Kind != datafile.Null:
			c.addMissingInput(otherShape)
			return nil
		case content.Truncated != "":
			c.addMissingInput(formatOmittedFile(name, "YAML drops a part of it; put its text in quotes"))
		default:
			inline = append(inline, File{Path: name, Data: []byte(content.Text)})
		}
	}
	if field.Kind == datafile.Scalar {
		c.addMissingInput(otherShape)
	}
	if len(inline)+len(paths) > MaxFixtureFiles {
		return errManyFiles
	}
	safe, err := filterSafeFiles(inline)
	c.Files = safe.files
	c.FilePaths = paths
	c.Problems = append(c.Problems, safe.problems...)
	c.MissingInput = c.MissingInput || safe.hasMissingFile
	return err
}

func formatOmittedFile(name, cause string) string {
	return fmt.Sprintf("the file %.120q is left out: %s", name, cause)
}

// filterSafeFiles returns the files that are safe to write into one directory on any system, sorted by path.
func filterSafeFiles(files []File) (fixture, error) {
	var kept []File
	var problems []string
	hasMissingFile := false
	byPath := map[string]File{}
	directories := map[string]bool{}
	isFile := func(key string) bool { return byPath[key].Path != "" }
	size := 0
	for _, file := range files {
		written := file.Path
		file.Path = cleanPath(written)
		key := foldPath(file.Path)
		earlier, exists := byPath[key]
		cause := explainUnsafePath(file.Path)
		switch {
		case cause != "":
			problems = append(problems, formatOmittedFile(written, cause))
			hasMissingFile = hasMissingFile || escapesDirectory(file.Path)
		case strings.HasSuffix(written, "/"):
			problems = append(problems, formatOmittedFile(written, "it is a directory"))
			hasMissingFile = true
		case exists && earlier.Path == file.Path && slices.Equal(earlier.Data, file.Data):
		case exists || directories[key] || slices.ContainsFunc(listParentDirectories(key), isFile):
			problems = append(problems, formatOmittedFile(written, "another file or directory has its path"))
		default:
			byPath[key] = file
			for _, dir := range listParentDirectories(key) {
				directories[dir] = true
			}
			size += len(file.Data)
			kept = append(kept, file)
		}
	}
	if size > MaxFixtureBytes {
		return fixture{}, errLargeFixture
	}
	if len(kept) > MaxFixtureFiles {
		return fixture{}, errManyFiles
	}
	isEscaping := findEscapingImports(kept)
	kept = slices.DeleteFunc(kept, func(file File) bool {
		if isEscaping[file.Path] {
			problems = append(problems, formatOmittedFile(file.Path, "it has an @import that may lead out of the directory"))
		}
		return isEscaping[file.Path]
	})
	slices.SortFunc(kept, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return fixture{kept, problems, hasMissingFile}, nil
}

// cleanPath reads a backslash as Windows does.
func cleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

// listParentDirectories lists the directories above a clean, relative path.
func listParentDirectories(name string) []string {
	var directories []string
	for i, r := range name {
		if r == '/' {
			directories = append(directories, name[:i])
		}
	}
	return directories
}
