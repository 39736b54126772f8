package git

import (
	"path/filepath"
	"strings"
)

// Ignored holds the absolute paths that git ignores. A folder that is ignored whole stands for all that it holds.
func (r *Repo) Ignored() (map[string]bool, error) {
	out, err := r.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(string(out), "\x00") {
		if name != "" {
			ignored[filepath.Join(r.Root, filepath.FromSlash(name))] = true
		}
	}
	return ignored, err
}
