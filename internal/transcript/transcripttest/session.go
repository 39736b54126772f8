// Package transcripttest writes made-up transcripts in the form that Claude Code saves.
package transcripttest

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"
)

// Fields are those of a JSON object.
type Fields = map[string]any

// Session is a transcript being written. Each row is the child of the one before, a second later.
type Session struct {
	Name string // its rows' UUIDs start with this
	Cwd  string
	// Subagent marks the rows that follow as a subagent's.
	Subagent bool
	// Last is the UUID of the last row. Setting it to an earlier one is a rewind.
	Last     string
	PromptID string
	Lines    []string
}

// String is the file's content.
func (s *Session) String() string { return strings.Join(s.Lines, "\n") + "\n" }

// Row adds a row of any type.
func (s *Session) Row(kind string, fields Fields) *Session {
	start := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	row := Fields{
		"type": kind, "uuid": fmt.Sprint(s.Name, "-", len(s.Lines)), "parentUuid": nil, "isSidechain": s.Subagent,
		"timestamp": start.Add(time.Duration(len(s.Lines)) * time.Second), "cwd": s.Cwd,
	}
	if s.Last != "" {
		row["parentUuid"] = s.Last
	}
	if kind == "user" && s.PromptID != "" {
		row["promptId"] = s.PromptID
	}
	maps.Copy(row, fields)
	s.Last = fmt.Sprint(row["uuid"])
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(row) // tests give only what JSON can hold
	s.Lines = append(s.Lines, strings.TrimSpace(line.String()))
	return s
}

// User adds a row of the user with some content, and with any further fields.
func (s *Session) User(content any, more ...Fields) *Session {
	fields := Fields{"message": Fields{"role": "user", "content": content}}
	for _, extra := range more {
		maps.Copy(fields, extra)
	}
	return s.Row("user", fields)
}

// Assistant adds a message of the model.
func (s *Session) Assistant(blocks ...Fields) *Session {
	return s.Row("assistant", Fields{"message": Fields{"role": "assistant", "model": "a-model", "content": blocks}})
}

// Says adds the model's text.
func (s *Session) Says(text string) *Session {
	return s.Assistant(Fields{"type": "text", "text": text})
}

// Uses adds a tool call and its result.
func (s *Session) Uses(tool string, input Fields, result string) *Session {
	id := fmt.Sprint("toolu_", len(s.Lines))
	s.Assistant(Fields{"type": "tool_use", "id": id, "name": tool, "input": input})
	isError := strings.HasPrefix(result, "<tool_use_error>")
	return s.User([]Fields{{"type": "tool_result", "tool_use_id": id, "content": result, "is_error": isError}})
}

// Fires adds the model's call of a skill, and the skill's body.
func (s *Session) Fires(skill string) *Session {
	s.Uses("Skill", Fields{"skill": skill}, "Launching skill: "+skill)
	return s.User("The skill's body", Fields{"isMeta": true, "sourceToolUseID": "toolu"})
}

// ByHand adds a skill's slash command, and the skill's body.
func (s *Session) ByHand(skill, arguments string) *Session {
	s.User(fmt.Sprintf("<command-message>%s</command-message>\n<command-name>/%[1]s</command-name>\n"+
		"<command-args>%s</command-args>", skill, arguments))
	return s.User("The skill's body", Fields{"isMeta": true})
}

// BuiltIn adds a command that the CLI answers by itself.
func (s *Session) BuiltIn(command string) *Session {
	s.User("<local-command-caveat>Run directly</local-command-caveat>", Fields{"isMeta": true})
	s.User(fmt.Sprintf("<command-name>/%s</command-name>\n<command-message>%[1]s</command-message>", command))
	return s.User("<local-command-stdout>Done</local-command-stdout>")
}

// Lists adds a whole listing. Each entry is like "pdf: Fill forms".
func (s *Session) Lists(entries ...string) *Session {
	var names []string
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry, ": ")
		names = append(names, name)
	}
	return s.Row("attachment", Fields{"attachment": Fields{
		"type": "skill_listing", "isInitial": true, "names": names, "content": "- " + strings.Join(entries, "\n- "),
	}})
}

// Compacts adds a compaction with its summary.
func (s *Session) Compacts() *Session {
	s.Row("system", Fields{"subtype": "compact_boundary", "parentUuid": nil, "content": "Conversation compacted"})
	return s.User("This session is being continued. A summary.", Fields{"isCompactSummary": true})
}
