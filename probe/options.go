package probe

import (
	"cmp"
	"time"

	"trigger-probe/routing"
)

// What a zero value stands for in Options and Work.
const (
	DefaultMaxTurns = 6
	DefaultTimeout  = 90 * time.Second
	DefaultWorkers  = 8
)

// HookMode says which of the user's hooks run.
type HookMode string

// The modes.
const (
	PromptHooks HookMode = "prompt" // only those that shape the prompt
	AllHooks    HookMode = "all"
	NoHooks     HookMode = "none"
)

// Options say what a CLI loads and how its runs are watched. The zero value is usable.
type Options struct {
	Kind     routing.Kind
	Model    string // empty for the CLI's default
	MaxTurns int
	// KeepGoing watches a negative on after the model starts work or asks a question.
	KeepGoing bool
	Timeout   time.Duration // of one run from its prompt on, and of one start-up
	Hooks     HookMode
	NoMCP     bool
	// Simulated marks the runs of a driver whose model is scripted.
	Simulated bool

	// SkillsDirs and PluginDirs are absolute paths of what to load beside the installed skills.
	SkillsDirs []string
	PluginDirs []string
	Drafts     []Draft
	// DraftsDiffer says that other launchers show other versions of the drafts in the same workspace, at the same time.
	DraftsDiffer bool
	// SkillsOnly loads the plugins under SkillsDirs without their hooks and servers.
	// It is for folders that the user did not name.
	SkillsOnly bool
}

// WithDefaults fills in what is zero.
func (o Options) WithDefaults() Options {
	o.Kind = cmp.Or(o.Kind, routing.Skills)
	o.MaxTurns = cmp.Or(o.MaxTurns, DefaultMaxTurns)
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.Hooks = cmp.Or(o.Hooks, PromptHooks)
	return o
}

// StartTimeout is the time allowed for a start-up.
func (o Options) StartTimeout() time.Duration { return max(o.Timeout, 15*time.Second) }

// Conditions are those that follow from the options and the working folder alone. A driver adds the rest.
func (o Options) Conditions(w *Workspace) routing.Conditions {
	conditions := routing.Conditions{
		Kind:           o.Kind,
		Simulated:      o.Simulated,
		RequestedModel: o.Model,
		MaxTurns:       o.MaxTurns,
		KeepGoing:      o.KeepGoing,
		InProject:      w.Project != "",
		Cwd:            w.Project,
	}
	switch o.Hooks {
	case NoHooks:
		conditions.Options = []string{"--no-hooks"}
	case AllHooks:
		conditions.Options = []string{"--hooks", "all"}
	}
	return conditions
}

// Draft is one skill to show the model in another version than is installed, if any is.
type Draft struct {
	Name string // of the skill that it stands for; needed without a Path
	Path string // its folder or its SKILL.md
	// Text is used in place of the file at Path, which then need not exist.
	Text string
	// Description is used in place of its own.
	Description string
	// MayBeUnlisted makes it no error that the model is not shown the draft.
	MayBeUnlisted bool
}
