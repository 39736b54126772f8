// Package driverkit holds what every driver needs, whatever its CLI: the limits of what a run may read, the reading
// of drafts, folders made of links, and the wording of failures.
package driverkit

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// MayLoad lets a skill load only if it is plain text. It also returns the digest of the skill's body.
func MayLoad(entry *probe.Entry) (allowed bool, body string) {
	file, err := skill.Read(entry.Path)
	if err != nil || !file.PlainText() {
		return false, ""
	}
	return true, routing.Digest(file.Body)
}

// GlobInside reports whether a search for a pattern, starting at a path, stays in a folder.
func GlobInside(dir, path, pattern string) bool {
	literal := pattern
	if i := strings.IndexAny(pattern, "*?[{"); i >= 0 {
		literal = pattern[:strings.LastIndexAny(pattern[:i], `/\`)+1]
	}
	if !rooted(literal) {
		literal = filepath.Join(path, literal)
	}
	return !climbs(pattern) && Inside(dir, path) && Inside(dir, literal)
}

// Inside reports whether a path, which need not exist, stays in a folder once symlinks are followed.
// The folder must be free of symlinks.
func Inside(dir, path string) bool {
	path = strings.TrimSpace(path)
	if climbs(path) || strings.HasPrefix(path, "~") {
		return false
	}
	if !rooted(path) {
		path = filepath.Join(dir, path)
	}
	for !strings.HasPrefix(path, `\\`) { // merely looking at a network share would reach out
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			rel, err := filepath.Rel(dir, resolved)
			return err == nil && !climbs(rel)
		}
		if !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
			break
		}
		path = filepath.Dir(path)
	}
	return false
}

func rooted(path string) bool {
	return filepath.VolumeName(path) != "" || strings.HasPrefix(path, "/") || strings.HasPrefix(path, `\`)
}

// climbs finds "..", which means one thing before symlinks are followed and another after.
func climbs(path string) bool {
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return strings.ContainsRune(`/\{,}`, r) }) {
		if part == ".." {
			return true
		}
	}
	return false
}

var skillFilePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([^/\\\s"']+)[/\\](?i:SKILL\.md)\b`)
})

// SkillFileIn names the listed skill whose SKILL.md a path or a command names, or is empty.
func SkillFileIn(listing *probe.Listing, text string) string {
	for _, match := range skillFilePath().FindAllStringSubmatch(text, -1) {
		if entry := listing.Resolve(routing.Skills, match[1]); entry != nil {
			return entry.Name
		}
	}
	return ""
}
