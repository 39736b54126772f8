package probe

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// Listing is what a CLI loads and shows the model.
type Listing struct {
	// Conditions lack their Listing, which AllConditions adds.
	Conditions  routing.Conditions
	Credential  string // which one pays, never its value
	Skills      []Entry
	SkillTokens int
	Agents      []Entry
	MemoryFiles []MemoryFile
	Hooks       []Hook
	// Commands are all that a user can call by name, whether or not the model sees them.
	Commands []Command
	// MentionSign is set if the user calls a skill with this sign and its name, anywhere in a prompt, and not as /name.
	MentionSign string

	Problems []Problem
	// AllHidden says why the model is shown nothing of the kind that is watched for, or is empty.
	AllHidden string
	// Unsafe says why no prompt may be sent, or is empty.
	Unsafe string
	// NoHistory and NoFiles say why a case with a history, or with a folder, cannot be run. They are empty if it can.
	NoHistory string
	NoFiles   string
	// NoCost says why runs will have no cost in dollars, or is empty.
	NoCost string
	// Notes are whatever else the user should know, such as how a draft is listed.
	Notes []string
}

// Entry is a skill or subagent that the model is shown.
type Entry struct {
	// Name is ListedAs, except for a draft, which goes by the name that it will have once installed.
	Name        string             `json:"name"`
	ListedAs    string             `json:"listed_as"`
	Aliases     []string           `json:"aliases,omitempty"`
	Source      string             `json:"source"`
	Plugin      string             `json:"plugin,omitempty"`
	Path        string             `json:"path,omitempty"`
	Origin      string             `json:"origin,omitempty"` // the user's file, if Path is a temporary copy
	Tokens      int                `json:"tokens,omitempty"` // if the CLI counts them
	Description string             `json:"description"`      // in full, however much of it is shown
	Shown       routing.Visibility `json:"description_shown"`
	// Warning says why the description is not shown whole.
	Warning    string `json:"warning,omitempty"`
	BodyDigest string `json:"-"`
}

// Sources that every driver shares.
const (
	SourceBuiltIn = "built-in"
	SourceDraft   = "draft"
)

// Problem is what keeps one skill, or part of it, from the model.
type Problem struct {
	Skill  string `json:"skill"`
	Folder string `json:"-"` // another name that it answers to
	Path   string `json:"path"`
	// Listed is true if the model is shown a skill of this name all the same.
	Listed bool `json:"listed"`
	// Intended is true if the skill's own frontmatter keeps it out.
	Intended bool   `json:"intended"`
	Cause    string `json:"cause"`
}

// Text puts the problem in words.
func (p Problem) Text() string {
	if p.Listed {
		return fmt.Sprintf("%s: %s", p.Skill, p.Cause)
	}
	return fmt.Sprintf("the model is not shown %s (%s): %s", p.Skill, p.Path, p.Cause)
}

// Hook is one of the user's hooks. Its name leaves out its command, which may hold secrets.
type Hook struct {
	Name string
	Use  HookUse
}

// HookUse says how often a hook runs.
type HookUse int

// The uses.
const (
	HookOff        HookUse = iota
	HookOnceABatch         // and its output is replayed
	HookOnceAQuery         // and its output is replayed
	HookNotReplayed
	HookEveryRun // under AllHooks
)

// Command is a slash command.
type Command struct {
	Name        string
	Description string
	Aliases     []string
	BuiltIn     bool
}

// MemoryFile is a rule or memory file that is always loaded.
type MemoryFile struct {
	Path   string `json:"path"`
	Tokens int    `json:"tokens,omitempty"`
}

// Entries are the skills or the subagents.
func (l *Listing) Entries(kind routing.Kind) []Entry {
	if kind == routing.Agents {
		return l.Agents
	}
	return l.Skills
}

// AllConditions are the Conditions with their listing.
func (l *Listing) AllConditions() routing.Conditions {
	conditions := l.Conditions
	conditions.Listing = map[string]routing.Listed{}
	for _, entry := range l.Entries(conditions.Kind) {
		listed := routing.NewListed(entry.ListedAs, entry.Description, entry.Shown)
		listed.Warning = entry.Warning
		listed.Body = entry.BodyDigest
		listed.BuiltIn = entry.Source == SourceBuiltIn
		conditions.Listing[entry.Name] = listed
	}
	return conditions
}

// HookNames names the hooks that are used in one of the given ways, each name once.
func (l *Listing) HookNames(uses ...HookUse) []string {
	names := []string{}
	for _, hook := range l.Hooks {
		if slices.Contains(uses, hook.Use) && !slices.Contains(names, hook.Name) {
			names = append(names, hook.Name)
		}
	}
	return names
}

// MayGrow reports whether something starts at activation that could add skills.
func (l *Listing) MayGrow() bool {
	return len(l.Conditions.MCPServers)+len(l.HookNames(HookOnceABatch, HookNotReplayed)) > 0
}

// matching returns the entries that fit a name best, if at least as well as least.
func (l *Listing) matching(kind routing.Kind, name string, least skillname.Match) []*Entry {
	// A command that the model is not shown keeps its name, and no other skill answers to it.
	if kind == routing.Skills && slices.ContainsFunc(l.Commands, func(c Command) bool { return c.Name == name }) {
		least = skillname.Exact
	}
	entries := l.Entries(kind)
	pointers := make([]*Entry, len(entries))
	for i := range entries {
		pointers[i] = &entries[i]
	}
	return skillname.Best(pointers, func(e *Entry) skillname.Match {
		match := max(skillname.Fit(name, e.Name, e.Aliases...), skillname.Fit(name, e.ListedAs))
		if match < least {
			return skillname.None
		}
		return match
	})
}

func onlyOne(entries []*Entry) *Entry {
	if len(entries) != 1 {
		return nil
	}
	return entries[0]
}

// Entry finds an entry by its exact name, or returns nil.
func (l *Listing) Entry(kind routing.Kind, name string) *Entry {
	entries := l.Entries(kind)
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name }); i >= 0 {
		return &entries[i]
	}
	return nil
}

// Resolve finds the one entry that answers to a name as a person would give
// it: in full, by an alias, or without its plugin. It returns nil if none does.
func (l *Listing) Resolve(kind routing.Kind, name string) *Entry {
	if entry := l.Entry(kind, name); entry != nil {
		return entry
	}
	return onlyOne(l.matching(kind, name, skillname.WithoutPlugin))
}

// Canonical names the entry that the CLI takes a call to mean. Any other name is returned as called.
func (l *Listing) Canonical(kind routing.Kind, called string) string {
	name := strings.TrimPrefix(strings.TrimSpace(called), "/")
	if entry := onlyOne(l.matching(kind, name, skillname.Alias)); entry != nil {
		return entry.Name
	}
	return name
}

// Command names the command that a query calls by name, or is empty.
func (l *Listing) Command(query string) string {
	if l.MentionSign != "" {
		return l.mentioned(query)
	}
	name := SlashWord(query)
	if name == "" {
		return ""
	}
	if entry := onlyOne(l.matching(routing.Skills, name, skillname.Alias)); entry != nil {
		return entry.Name
	}
	for _, command := range l.Commands {
		if skillname.Fit(name, command.Name, command.Aliases...) >= skillname.Alias {
			return command.Name
		}
	}
	return ""
}

func (l *Listing) mentioned(query string) string {
	endsName := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_:", r)
	}
	for _, rest := range strings.Split(query, l.MentionSign)[1:] {
		if end := strings.IndexFunc(rest, endsName); end >= 0 {
			rest = rest[:end]
		}
		if i := slices.IndexFunc(l.Skills, func(e Entry) bool { return e.ListedAs == rest }); i >= 0 {
			return l.Skills[i].Name
		}
	}
	return ""
}

// SlashWord is the word after a query's leading slash, or empty.
func SlashWord(query string) string {
	if !strings.HasPrefix(query, "/") {
		return ""
	}
	return strings.Fields(query)[0][1:]
}

// HiddenProblem finds why a skill on disk that answers to a name is not listed, or returns nil.
func (l *Listing) HiddenProblem(name string) *Problem {
	hidden := skillname.Best(l.Problems, func(p Problem) skillname.Match {
		if p.Listed {
			return skillname.None
		}
		return skillname.Fit(name, p.Skill, p.Folder)
	})
	if len(hidden) == 0 {
		return nil
	}
	return &hidden[0]
}

// WhyUnlisted explains why Resolve found nothing.
func (l *Listing) WhyUnlisted(kind routing.Kind, name string) string {
	if meant := l.matching(kind, name, skillname.WithoutPlugin); len(meant) > 1 {
		return fmt.Sprintf("%q could mean %s or %s; give the full name", name, meant[0].Name, meant[1].Name)
	}
	if problem := l.HiddenProblem(name); problem != nil && kind == routing.Skills {
		return problem.Text()
	}
	if l.AllHidden != "" {
		return l.AllHidden
	}
	if kind == routing.Skills && l.Command("/"+name) != "" {
		return fmt.Sprintf("%q can be called as /%s, but the model is not shown it, and the cause is unknown",
			name, name)
	}
	var names []string
	for _, entry := range l.Entries(kind) {
		names = append(names, entry.Name)
	}
	reason := fmt.Sprintf("the model is shown no %s named %q%s", kind, name, text.Suggest(name, names))
	if kind == routing.Agents {
		return reason
	}
	return reason + ", and none was found on disk; `trigger-probe skills` lists what it is shown, " +
		"and --skill-path probes a skill that is not installed"
}
