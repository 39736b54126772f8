package claude

import (
	"cmp"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// actions says what Claude Code's tools do.
var actions = map[string]routing.Action{
	"Skill": routing.PicksSkill,
	"Agent": routing.PicksAgent,
	"Task":  routing.PicksAgent, // its older name

	"Read": routing.Looks,
	"Glob": routing.Looks,
	"Grep": routing.Looks,

	"Write":        routing.Works,
	"Edit":         routing.Works,
	"MultiEdit":    routing.Works,
	"NotebookEdit": routing.Works,
	"Workflow":     routing.Works,

	"AskUserQuestion": routing.Asks,
}

// called describes a tool call.
func (t *translator) called(id, tool string, input gjson.Result) probe.Called {
	call := routing.Call{Tool: tool, Action: actions[tool]}
	switch call.Action {
	case routing.PicksSkill:
		call.Name = t.listing.Canonical(routing.Skills, input.Get("skill").Str)
	case routing.PicksAgent:
		call.Tool = "Agent"
		call.Name = t.listing.Canonical(routing.Agents, input.Get("subagent_type").Str)
	default:
		for _, key := range []string{"file_path", "pattern", "command", "query", "url", "questions.0.question"} {
			call.Input = cmp.Or(call.Input, input.Get(key).Str)
		}
	}
	if call.Action == routing.Looks || tool == "Bash" {
		call.SkillFile = driverkit.SkillFileIn(t.listing, call.Input+" "+input.Get("path").Str)
	}
	return probe.Called{ID: id, Call: call}
}
