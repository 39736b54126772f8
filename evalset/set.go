// Package evalset turns eval-set files into labelled cases.
//
// [Load] reads one file. A [Loader] also reads directories, globs and files for many skills, and finds the sets
// of a repository. A strict parser reads the documented format, and importers read the others; see [Import].
// A set may be untrusted, so nothing in it is run and no path in it is followed out of its repository.
package evalset

import (
	"encoding/json"
	"slices"

	"trigger-probe/internal/skillname"
)

// Label is what a case's author expects of it.
type Label int

const (
	// Routed cases carry no yes or no. ExpectedSkill alone should trigger, or no skill at all when it is empty.
	Routed Label = iota
	// Positive cases should trigger ExpectedSkill if they name one, else the set's own skill.
	Positive
	// Negative cases should not trigger NotSkills if they name any, else the set's own skill.
	Negative
)

// Case is one labelled query, with the conversation and the files that come before it.
// Cases may share their History and Files, so do not change those in place.
type Case struct {
	Query         string // trimmed; two cases of a set share one only if their history or files differ
	Label         Label
	ExpectedSkill string
	AnyOf         []string // further skills, any of which will do instead of ExpectedSkill
	AlsoOK        []string // skills whose call is no error
	NotSkills     []string // named skills that should not trigger
	NoSkill       bool     // it says in a word, such as "none", that no skill should trigger
	// CompetingSkills are those that its `near_miss_of` and `owner` fields name. They are no labels.
	CompetingSkills []string
	Split           string // lower case
	Class           string // one of the audit's classes, or empty
	ID              string
	Source          string // who wrote it, such as "model" or "transcript"
	Line            int
	Path            string // of its file, when that is not the set's

	History  []Message // empty, or turns that alternate from the user's to the assistant's
	Files    []File    // sorted by path
	Git      bool      // the working directory should be a repository
	Problems []string  // what the case asks for and does not get
	// MissingInput is set if a file or a history that the case names could not be read, so that its runs are no evidence
	// about the case as written. An input that is left out for safety does not set it.
	MissingInput bool

	// What the set names on disk, as written. [Loader.ReadFiles] turns these into History and Files.
	HistoryFile string
	FilePaths   []string

	fixtureDirectory string // where FilePaths are also looked up
}

// Message is one turn of a conversation. Its encoding/json (v1) bytes are hashed into case IDs, so the tags and the
// order of the fields of Message and Block must not change.
type Message struct {
	Role   string  `json:"Role"` // "user" or "assistant"
	Blocks []Block `json:"Blocks"`
}

// Block is a part of a turn, as in the Messages API.
type Block struct {
	Type      string          `json:"Type"`      // "text", "tool_use" or "tool_result"
	Text      string          `json:"Text"`      // of text, or of a tool_result
	ID        string          `json:"ID"`        // of a tool_use
	Name      string          `json:"Name"`      // of a tool_use
	Input     json.RawMessage `json:"Input"`     // of a tool_use; always an object
	ToolUseID string          `json:"ToolUseID"` // of a tool_result
	IsError   bool            `json:"IsError"`   // of a tool_result
}

// File is one file of a case's working directory.
type File struct {
	Path string // relative, with slashes
	Data []byte

	digest string // of Data, if many cases may share it
}

// WantsTrigger reports whether the case is a positive for some skill.
func (c Case) WantsTrigger() bool {
	return c.Label == Positive || c.Label == Routed && c.ExpectedSkill != ""
}

// Wants reports whether the case is a positive for a skill, if it is in that skill's set.
func (c Case) Wants(skill string) bool {
	isSkill := func(name string) bool { return skillname.Same(name, skill) }
	return c.WantsTrigger() && (c.ExpectedSkill == "" || slices.ContainsFunc(c.namedSubjects(), isSkill))
}

// needsOwner reports whether the label speaks of the set's own skill.
func (c Case) needsOwner() bool {
	return c.Label == Positive && c.ExpectedSkill == "" || c.Label == Negative && len(c.NotSkills) == 0
}

// namedSubjects lists the skills that the case was written to measure by name.
func (c Case) namedSubjects() []string {
	switch {
	case c.Label == Negative:
		return c.NotSkills
	case c.ExpectedSkill == "":
		return nil
	}
	return append([]string{c.ExpectedSkill}, c.AnyOf...)
}

// Set is the cases of one file for one skill, or a routing set, whose cases name their skills.
type Set struct {
	Path  string // a file, or the directory that holds `claude plugin eval` cases
	Skill string // whose set it is; a routing set's Skill need not exist
	// SkillDir is the absolute directory of Skill, if the set's path chose it: the set is in it, or it is the only skill
	// of the set's project, or the nearest of several with one name.
	SkillDir string
	Cases    []Case
	Skipped  []string // cases that were left out, each with its location and cause
	// SHA256 is the digest of the file's data in canonical JSON: items in order, keys sorted, no spaces, UTF-8 unescaped.
	SHA256 string
	// Import is nil for a file in the documented format.
	Import *Import
}

// Subjects names the skills that the set was written to measure: its own
// skill or, for a routing set, those that its cases name.
func (s Set) Subjects() []string {
	var named []string
	seen := map[string]bool{}
	ownNegatives := false
	for _, c := range s.Cases {
		if c.Label != Negative && (c.needsOwner() || c.ExpectedSkill == s.Skill) {
			return []string{s.Skill}
		}
		ownNegatives = ownNegatives || c.needsOwner()
		for _, name := range c.namedSubjects() {
			if !seen[name] {
				seen[name] = true
				named = append(named, name)
			}
		}
	}
	if len(named) == 0 && ownNegatives {
		return []string{s.Skill}
	}
	return named
}

// Concerns reports whether the set is about a skill, or is all negatives that hold for any.
func (s Set) Concerns(skill string) bool {
	subjects := s.Subjects()
	isSkill := func(name string) bool { return skillname.Same(name, skill) }
	return len(subjects) == 0 || slices.ContainsFunc(subjects, isSkill)
}
