package git

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// Uncommitted returns the absolute paths of the files that are changed, staged,
// or untracked and not ignored. A changed submodule gives its own path, and its uncommitted files.
func (r *Repo) Uncommitted() ([]string, error) {
	// The last option overrides an "ignore" setting in .gitmodules.
	out, err := r.run("status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames",
		"--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	var paths []string
	for record := range strings.SplitSeq(string(out), "\x00") {
		if len(record) <= len("XY ") {
			continue
		}
		path := filepath.Join(r.Root, record[len("XY "):])
		paths = append(paths, path)
		if record[0] != '?' && TopOf(path) == path {
			inSubmodule, err := (&Repo{Root: path}).Uncommitted()
			if err != nil {
				return nil, err
			}
			paths = append(paths, inSubmodule...)
		}
	}
	return paths, nil
}

// Hunk is Count added or changed lines from line Start on. With a Count of 0,
// lines were only removed, after line Start.
type Hunk struct{ Start, Count int }

// Hunks compares the file that path leads to in s with the one that it leads to in other. A change of line ends alone
// is none. If the two are stored in different repositories, as after a move into a submodule, every line has changed.
func (s *Snapshot) Hunks(other *Snapshot, path string) ([]Hunk, error) {
	before := s.objects[s.EvalSymlinks(path)]
	after := other.objects[other.EvalSymlinks(path)]
	if before == nil || after == nil {
		return nil, &fs.PathError{Op: "compare", Path: path, Err: fs.ErrNotExist}
	}
	repo := after.reader.repo
	if before.reader.repo.Root != repo.Root {
		data, _, err := after.reader.readBlob(after.id, math.MaxInt32)
		return []Hunk{{Start: 1, Count: bytes.Count(data, []byte("\n")) + 1}}, err
	}
	// Each option pins something that the user's configuration could change.
	out, err := repo.run("diff", "--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic",
		"--text", "--ignore-cr-at-eol", "--no-color", "--no-ext-diff", "--no-textconv",
		"--end-of-options", before.id, after.id, "--")
	if err != nil {
		return nil, err
	}
	start := bytes.Index(out, []byte("\n@@ "))
	if start < 0 {
		return nil, nil
	}
	parsed, err := diff.ParseHunks(out[start+1:])
	if err != nil {
		return nil, fmt.Errorf("read the output of git diff: %w", err)
	}
	hunks := make([]Hunk, len(parsed))
	for i, h := range parsed {
		hunks[i] = Hunk{int(h.NewStartLine), int(h.NewLines)}
	}
	return hunks, nil
}
