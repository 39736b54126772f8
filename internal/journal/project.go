package journal

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/routing"
)

// linkExtension marks a file in the cache folder that holds the path of a journal kept elsewhere.
const linkExtension = ".path"

// Remember notes in the cache folder where the user keeps a journal of a project.
func Remember(project, path string) error {
	link, err := NewPath(project)
	if err != nil {
		return err
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return err
	}
	return os.WriteFile(link+linkExtension, []byte(path), 0o600)
}

// OfProject lists the paths of the journals that were written in a project and still exist, the newest first.
// It reads none of them.
func OfProject(project string) []string {
	dir, _ := CacheDir()
	entries, _ := os.ReadDir(dir) // without the folder there are none
	var paths []string
	for _, entry := range slices.Backward(entries) {
		if !strings.HasPrefix(entry.Name(), namePrefix(project)) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if strings.HasSuffix(path, linkExtension) {
			target, _ := os.ReadFile(path)
			path = string(target)
		}
		if _, err := os.Stat(path); err == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// tuningsKey stands for a project to which every tuning belongs, so that another checkout finds it too.
const tuningsKey = "tunings"

// RememberTuning notes in the cache directory where the journal of a tuning is.
func RememberTuning(path string) error { return Remember(tuningsKey, path) }

// ReadTunings returns the tunings among a project's journals, and those given to RememberTuning. It skips a journal
// that cannot be read.
func ReadTunings(project string) []*routing.Batch {
	paths := slices.Concat(OfProject(project), OfProject(tuningsKey))
	slices.Sort(paths)
	var tunings []*routing.Batch
	for _, path := range slices.Compact(paths) {
		if !gjson.GetBytes(readFirstLine(path), "batch.held_out").Exists() {
			continue
		}
		if b, err := Read(path); err == nil {
			tunings = append(tunings, b)
		}
	}
	return tunings
}

// History reads journals as batches, the oldest first, with the shards of one batch merged.
// It names those that it cannot read, and goes on.
func History(paths []string) (batches []*routing.Batch, unread []string) {
	var all []*routing.Batch
	for _, path := range paths {
		b, err := Read(path)
		if err != nil {
			unread = append(unread, fmt.Sprint("not read: ", err))
			continue
		}
		if info, err := os.Stat(path); err == nil { // format 1 has no time
			b.Started = cmp.Or(b.Started, info.ModTime().UTC())
		}
		all = append(all, b)
	}
	slices.SortStableFunc(all, func(a, b *routing.Batch) int { return a.Started.Compare(b.Started) })
	for _, b := range all {
		if !slices.ContainsFunc(batches, func(whole *routing.Batch) bool { return joinShard(whole, b) }) {
			batches = append(batches, b)
		}
	}
	return batches, unread
}

// joinShard merges a shard into a batch that lacks it, and reports whether it did.
func joinShard(whole, shard *routing.Batch) bool {
	isLacked := len(shard.Shards.Present) > 0 && slices.Contains(whole.Shards.Missing(), shard.Shards.Present[0])
	return isLacked && whole.Commit == shard.Commit && whole.Merge(shard) == nil
}
