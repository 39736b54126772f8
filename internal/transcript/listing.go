package transcript

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/skillname"
)

// Listing is the skills that the model is shown. It does not change once made.
type Listing struct {
	Time   time.Time
	Skills map[string]Listed
}

// Listed is one skill's entry in a Listing.
type Listed struct {
	Characters int  // as JavaScript counts them
	NameOnly   bool // it has no description, as when the listing is over its budget
}

// listingAfter applies an attachment, which is a whole listing or adds to the one before.
func listingAfter(before *Listing, change gjson.Result, at time.Time) *Listing {
	listing := &Listing{Time: at, Skills: map[string]Listed{}}
	if before != nil && change.Get("isInitial").Type == gjson.False {
		listing.Skills = maps.Clone(before.Skills)
	}
	given := map[string]bool{}
	for _, name := range change.Get("names").Array() {
		given[name.Str] = true
		listing.Skills[strings.Clone(name.Str)] = Listed{}
	}
	name := ""
	var entry Listed
	for line := range strings.Lines(change.Get("content").Str) {
		if next, nameOnly := startsEntry(line, given); next != "" {
			name = strings.Clone(next)
			entry = Listed{NameOnly: nameOnly}
		}
		for _, r := range strings.TrimSuffix(line, "\n") {
			entry.Characters += utf16.RuneLen(r)
		}
		if name != "" {
			listing.Skills[name] = entry
		}
	}
	return listing
}

// startsEntry reads "- name: description". Older versions give no names beside the text, and let a description run
// over lines with bullets of its own. There a name is known by having no space, and by not being cut short.
func startsEntry(line string, given map[string]bool) (name string, nameOnly bool) {
	rest, isBullet := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "- ")
	name, _, hasDescription := strings.Cut(rest, ": ")
	if !given[name] {
		name, _, _ = strings.Cut(name, " (") // other names that it answers to
	}
	if isBullet && (given[name] || len(given) == 0 && !strings.ContainsAny(name, " …")) {
		return name, !hasDescription
	}
	return "", false
}

// Has may be called on nil, which stands for a listing that was not saved.
func (l *Listing) Has(name string) bool {
	if l == nil {
		return false
	}
	_, has := l.Skills[name]
	return has
}

// Names are sorted.
func (l *Listing) Names() []string { return slices.Sorted(maps.Keys(l.Skills)) }

// fullName gives a plugin's skill its plugin, if a call left that out.
func (l *Listing) fullName(called string) string {
	called = strings.Clone(strings.TrimPrefix(strings.TrimSpace(called), "/"))
	if l == nil || l.Has(called) {
		return called
	}
	meant := skillname.Best(l.Names(), func(name string) skillname.Match { return skillname.Fit(called, name) })
	if len(meant) == 1 {
		return meant[0]
	}
	return called
}
