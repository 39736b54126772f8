package check

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
)

// Role says how a line is meant.
type Role int

// The roles, from the least to the most like a command.
const (
	Inert      Role = iota // a comment, data, an example, or code in another language
	Prose                  // Markdown text
	Unlabelled             // in a fence without a language
	Script                 // in a program that is no shell script
	Shell                  // in a shell script or fence, or injected while the skill loads
)

var (
	shellLanguages = []string{"bash", "sh", "shell", "zsh", "!"}
	scriptRoles    = map[string]Role{".sh": Shell, ".py": Script, ".js": Script, ".ts": Script, ".go": Script}
	changesFolder  = Words("cd", "clone")
	// notAnOrder opens a line that introduces a fence nobody is meant to run.
	notAnOrder = Words("example*", "for example", "e.g.", "never", "do not", "don't", "avoid")
)

// Roles yields each line of a file's body with its role.
func Roles(file *skill.File) iter.Seq2[skill.Line, Role] {
	return func(yield func(skill.Line, Role) bool) {
		markdown := lint.IsMarkdown(file.Path)
		codeRole := scriptRoles[strings.ToLower(filepath.Ext(file.Path))] // of the script, or the latest fence
		introduction := ""
		lines := file.Doc().Lines
		for _, line := range lines[min(file.BodyLine-1, len(lines)):] {
			own := codeRole
			trimmed := strings.TrimSpace(line.Text)
			switch {
			case markdown && line.Fence == nil:
				own = Prose
				if skill.InjectsShell(line.Text) {
					own = Shell
				}
				if trimmed != "" {
					introduction = trimmed
				}
			case markdown && line.Number == line.Fence.Line:
				codeRole = fenceRole(line.Fence, introduction)
				own = Inert
			case strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, "//"):
				own = Inert
			}
			if !yield(line, own) {
				return
			}
		}
	}
}

func fenceRole(fence *skill.Fence, introduction string) Role {
	switch {
	case fence.Lang != "!" && notAnOrder.Opening(strings.TrimLeft(introduction, "#*_->0123456789. ")) != "":
		return Inert
	case fence.Lang == "":
		return Unlabelled
	case slices.Contains(shellLanguages, fence.Lang):
		return Shell
	}
	return Inert
}

var (
	invocation = Pattern(`\b(?:bash|sh|python3?|node|exec)[ \t]+["']?` +
		`(\./|<skill-dir>/|\$\{CLAUDE_SKILL_DIR\}"?/)?(scripts/[\w./-]+\.(?:sh|py|js))\b`)
	// These two match the text before an invocation that counts.
	commandPosition = Pattern("(?:^[ \t]*\\$?|[;&|(`]|\\b(?:then|do|else|if|exec|run))[ \t]*$")
	prosePosition   = Pattern("(?i)(?:^[ \t>]*(?:[-*+]|\\d+[.)])?|\\b(?:run|execute|invoke|use):?)[ \t*`]*$")
)

// Invocations returns the scripts that a file tells the model to run.
func Invocations(u *lint.Unit, file *skill.File) []Ref {
	if !strings.Contains(file.Body, "scripts/") {
		return nil
	}
	var refs []Ref
	moved := false
	for line, role := range Roles(file) {
		moved = moved || changesFolder.In(line.Text)
		text := line.Text
		position := commandPosition
		if role == Prose {
			text = line.Prose
			position = prosePosition
		}
		if role == Inert || !strings.Contains(text, "scripts/") {
			continue
		}
		last := 0
		for _, at := range invocation().FindAllStringSubmatchIndex(text, -1) {
			before := text[last:at[0]]
			last = at[0]
			if !position().MatchString(before) {
				continue
			}
			ref := Ref{File: file.Path, Line: line.Number, Target: text[at[4]:at[5]], Invoked: true}
			ref.resolve(u, u.Dir)
			ref.InSkill = at[2] >= 0 && text[at[2]] != '.'
			if ref.Reach == Nowhere && !ref.InSkill {
				ref.resolve(u, Holder(u, ref.Target))
				if ref.Reach == Nowhere && moved && !u.Exists(u.Dir, "scripts") {
					ref.Reach = Elsewhere
				}
			}
			refs = append(refs, ref)
		}
	}
	return refs
}
