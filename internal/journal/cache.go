package journal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"trigger-probe/routing"
)

// CacheDir holds the journals for which the user named no place.
func CacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no folder for the journal (%w); pass --journal PATH", err)
	}
	return filepath.Join(dir, "trigger-probe"), nil
}

// NewPath names a journal of a project in the cache folder.
func NewPath(project string) (string, error) {
	dir, err := CacheDir()
	name := namePrefix(project) + time.Now().UTC().Format("20060102-150405.000") + ".jsonl"
	return filepath.Join(dir, name), err
}

func namePrefix(project string) string { return routing.Digest(project)[:8] + "-" }

// Summary is a journal's first plan, with no trials.
type Summary struct {
	Path string
	*routing.Batch
}

// Cached lists the journals in the cache folder that are of a project or do not say, the newest first.
// It passes over a file that is no journal.
func Cached(project string) ([]Summary, error) {
	dir, err := CacheDir()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	timeOf := func(entry fs.DirEntry) string {
		_, stamp, _ := strings.Cut(entry.Name(), "-")
		return stamp
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(timeOf(b), timeOf(a)) })
	var summaries []Summary
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if b := firstPlan(path); b != nil && (b.Project == project || b.Project == "") {
			summaries = append(summaries, Summary{path, b})
		}
	}
	return summaries, nil
}

func firstPlan(path string) *routing.Batch {
	b, _ := parse(readFirstLine(path))
	return b
}

// readFirstLine returns nil if the file cannot be opened.
func readFirstLine(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, MaxBytes)).ReadBytes('\n')
	return line
}
