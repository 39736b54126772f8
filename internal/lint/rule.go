// Package lint runs packs of rules over skills and subagent definitions. It
// reads files and executes none, and it knows no rule itself.
package lint

import (
	"fmt"
	"strings"

	"trigger-probe/internal/judge"
)

// Level says what a finding does to the verdict and where it is shown.
type Level int

// The levels, from the least to the most.
const (
	LevelOff      Level = iota // the rule does not run
	LevelScore                 // appears only in the pack's own report
	LevelNote                  // counted, and listed on request
	LevelAdvisory              // listed, and never gates
	LevelWarning               // gates under Options.Strict
	LevelError                 // gates
)

// Severity is a Level under the name that a pack gives it.
type Severity struct {
	Name  string
	Level Level
}

// MarshalText gives the name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.Name), nil }

// UnmarshalText takes a name. The level is only as exact as showing a stored report needs.
func (s *Severity) UnmarshalText(name []byte) error {
	*s = Severity{string(name), LevelAdvisory}
	word, _, _ := strings.Cut(s.Name, " ")
	switch word {
	case "note", "suspicion":
		s.Level = LevelNote
	case "error", "FAIL", "blocking", "debt":
		s.Level = LevelError
	}
	return nil
}

// Severities that several packs use.
var (
	Off     = Severity{"off", LevelOff}
	Note    = Severity{"note", LevelNote}
	Warning = Severity{"warn", LevelWarning}
	Error   = Severity{"error", LevelError}
	// Style is for what changes nothing in Claude Code, or is often meant. It
	// becomes a Note, and a Warning under Options.Strict.
	Style = Severity{"note", LevelWarning}
	// Filed replaces the severity of what a change did not touch.
	Filed = Severity{"filed", LevelAdvisory}
)

// Profile names the host or house whose expectations apply.
type Profile string

// The profiles.
const (
	ClaudeCode Profile = "claude-code"
	Portable   Profile = "portable"
	Canonical  Profile = "canonical"
	External   Profile = "external-observation"
)

// Profiles lists every profile, the default first.
func Profiles() []Profile { return []Profile{ClaudeCode, Portable, Canonical, External} }

// Options are the settings of one run.
type Options struct {
	Packs   []*Pack
	Profile Profile
	Strict  bool
	// Evidence keeps each pack's whole report, which takes much more memory, and the digest of each file that is read.
	Evidence bool

	// Disabled are the ids of the rules that the repository turns off, and
	// AllowedFields the frontmatter keys that it uses for itself.
	Disabled      []string
	AllowedFields []string

	// Judging has each result say what to ask a model. Answers holds what it
	// said, by the path of each unit, once it has been asked.
	Judging bool
	Answers map[string]judge.Answers

	// Deleted holds the absolute paths of the files that the change under
	// review has deleted, if there is such a change.
	Deleted map[string]bool

	ListingBudget int            // characters; 0 means the default model's
	AllowedTerms  []string       // Japanese text that an English-only rule lets pass
	TargetModel   string         // the model that the skills are written for
	AgentProfiles []AgentProfile // the only settings that subagents may use
}

// AgentProfile is a model with the effort that goes with it, if any.
type AgentProfile struct{ Model, Effort string }

// Pack is a set of rules for one kind of unit.
type Pack struct {
	Name string
	// About says in a sentence what the pack checks and whose rules they are.
	About string
	Kind  Kind
	Rules []Rule
	// Report, if set, builds the pack's own view of a unit from what its rules found.
	Report func(*Unit, Outcomes) PackReport
	// Context, if set, gathers the other files that its rules' questions need.
	Context func(*Unit) []judge.Document
	// Explain, if set, puts the counts of all its reports into a sentence.
	Explain func(counts map[string]int) string
}

// PackReport is a pack's own report on one unit. It is written out as JSON.
type PackReport interface {
	Summary() Summary
}

// Summary is the part of a PackReport that text output shows.
type Summary struct {
	Headline string
	Counts   map[string]int // added up over all units
}

// Outcomes holds by rule id the outcome of each of a pack's rules that ran.
type Outcomes map[string]Outcome

// Outcome is what one rule found in one unit.
type Outcome struct {
	Locations  []Location
	Severity   Severity // the highest among them
	Suppressed int
}

// Rule is one thing that a pack looks for.
type Rule struct {
	ID       string
	Severity Severity
	// In replaces Severity under a profile.
	In map[Profile]Severity
	// Help says in a sentence what the rule expects.
	Help string
	// Check is nil for a rule that has a Question for a model, or that only the
	// pack's report computes.
	Check    Check
	Question *judge.Question
	// Unjudged reports that the rule cannot be decided with these options. It
	// is then named as not judged, and never passes.
	Unjudged func(*Options) bool
	// SameAs names a rule of an earlier pack. A place that both report is shown
	// once, and silencing that rule silences this one.
	SameAs string

	Collection   bool // it looks at a folder of skills, not at each of them
	OnUnreadable bool // it also runs when Unit.File is nil
	AlwaysShown  bool // no comment or setting silences it
}

// SeverityIn is the rule's severity under a profile.
func (r *Rule) SeverityIn(profile Profile) Severity {
	if severity, ok := r.In[profile]; ok {
		return severity
	}
	return r.Severity
}

// Check finds the violations of a rule in a unit.
type Check func(*Unit) []Hit

// Hit is one violation.
type Hit struct {
	// File is an absolute path; empty means the unit's own file.
	File string
	// Line is 0 when the hit is about the file as a whole. EndLine may be 0.
	Line, EndLine int
	// Observed says what is there. It holds no line number, so that the same
	// defect reads the same after the text around it has moved.
	Observed string
	// Cause is the same for the hits that one decision settles, if Observed is not.
	Cause string
	// Severity, if set, replaces the rule's.
	Severity Severity
	// Limit names a measure that is Excess beyond what the rule allows. A change
	// answers for such a hit only if it made the excess larger.
	Limit  string
	Excess int
}

// At is a single hit on a line of the unit's own file.
func At(line int, format string, args ...any) []Hit {
	return []Hit{{Line: line, Observed: fmt.Sprintf(format, args...)}}
}
