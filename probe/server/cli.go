// Package server is the probe.Driver for a CLI that runs as a server, with many independent sessions in one process.
// It stages the drafts, keeps the processes, replays the hooks and decides which tools run.
// A package for each CLI, such as probe/gemini, adds that CLI's settings and protocol as a Backend.
//
// The gate of each such CLI has two layers. Before any prompt, the first is proven in a rehearsal: a session in which
// a stand-in for the model asks for a harmless command.
package server

import (
	"context"
	"path/filepath"

	"trigger-probe/probe"
)

// CLI describes one agent CLI.
type CLI struct {
	Name    string // in conditions and messages
	Program string // on the PATH, and after --cli
	Package string // on npm
	Login   string // the command with which a user logs in

	Tools map[string]Tool
	// NothingFound are the starts of the results by which its tools say that they looked in vain.
	NothingFound []string

	// SkillFolders hold a project's skills.
	SkillFolders []string
	// UserSkillFolders hold the skills of the user who has that home folder.
	UserSkillFolders func(home string) []string
	// BundledFolder names the folder among the user's skills into which the CLI unpacks its own, if it does.
	BundledFolder string
	// ProjectSettings are the files and folders of a project that bring settings, hooks, plugins or MCP servers.
	ProjectSettings []string
	// CopiesProject is set if the CLI writes to a project, or cannot be told to leave out a part of it.
	CopiesProject bool

	// ProcessPerFolder is set if a case's folder needs a process of its own.
	ProcessPerFolder bool
	// SessionsPerProcess bounds what a process holds on to.
	SessionsPerProcess int

	// NewBackend writes the first layer of the gate. It starts nothing.
	NewBackend func(*Setup) (Backend, error)
}

// IsBundled reports whether a SKILL.md is one of those that the CLI has unpacked.
func (c *CLI) IsBundled(path string) bool {
	return filepath.Base(filepath.Dir(filepath.Dir(path))) == c.BundledFolder
}

// Backend is one CLI under one set of conditions.
type Backend interface {
	// Rehearse proves the gate, and finds out what the model would be shown.
	// It starts no hook, plugin or MCP server of the user's. It is called again once the drafts are staged.
	Rehearse(context.Context) (*Findings, error)
	// Activate gets the settings ready for runs.
	Activate(context.Context) error
	// RunHooks runs the user's hooks of one kind in Setup.Dir, and returns the text that they add to a prompt.
	RunHooks(ctx context.Context, kind HookKind, query string) (string, error)
	// Serve starts a process for runs in a folder.
	Serve(ctx context.Context, dir string) (Server, error)
}

// Server is a running CLI.
type Server interface {
	// Open starts a session. It is called from several goroutines at once.
	Open(ctx context.Context, dir string) (Conversation, error)
	Exited() bool
	Close()
}

// SkillLister is a Server whose plugins can change its skills, so that a rehearsal does not show them all.
type SkillLister interface {
	Skills(context.Context) ([]probe.Entry, error)
}

// Conversation is one session. One goroutine uses it at a time.
type Conversation interface {
	// Send starts the model, and does not wait for it.
	Send(context.Context, Prompt) error
	// Next waits for the session's next message.
	Next(context.Context) (Message, error)
	// Handle tells the run what a message means, and answers it if it is a request.
	Handle(*Run, Message)
	// Interrupt stops the model. The message that confirms this must end the run.
	Interrupt(context.Context, *Run)
	Close()
}

// Prompt is a probe.Prompt with the text that the user's hooks add.
type Prompt struct {
	probe.Prompt
	FromSessionHooks string
	FromPromptHooks  string
}

// Findings are what a rehearsal shows.
type Findings struct {
	// Listing needs the CLI's version, the model, the MCP servers and whatever else only the backend knows.
	// Its paths are those that the CLI names.
	probe.Listing
	UserHooks []Hook
	// StartsInFolder names what the CLI would start inside a case's folder, with the way to leave it out.
	StartsInFolder string
	// SkillFolders hold more of the user's skills than CLI.UserSkillFolders, such as those of extensions.
	SkillFolders []string
}

// What the model is told of a refused call. Neither says anything of skills or of being measured.
// They differ so that a rehearsal can tell which layer refused.
const (
	FirstRefusal  = "This tool is not available here."
	SecondRefusal = "This tool cannot be used here."
)

// Object is a JSON object on its way to a CLI.
type Object map[string]any
