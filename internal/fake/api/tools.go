package api

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
)

// A scenario names its tools as Claude Code does. Here each call becomes the one that does the same in another CLI.
// A tool that is not named below is called as the scenario has it.

// call is a scenario's call, on its way to a CLI.
type call struct {
	tool    string
	input   gjson.Result
	request asked
}

// translator gives a call's tool and input for one CLI.
type translator func(call) (tool string, input any)

func translate(m fake.Message, request asked, to translator) fake.Message {
	for i, block := range m.Content {
		if block.Text != nil {
			continue
		}
		tool, input := to(call{block.Name, gjson.ParseBytes(block.Input), request})
		m.Content[i].ID = "call_" + request.session + "_" + rand.Text()[:8]
		m.Content[i].Name = tool
		m.Content[i].Input = []byte(encode(input))
	}
	return m
}

func (c call) get(argument string) string { return c.input.Get(argument).Str }

// mcpName turns mcp__SERVER__TOOL into another CLI's name for it.
func (c call) mcpName(prefix, separator string) string {
	if name, isMCP := strings.CutPrefix(c.tool, "mcp__"); isMCP {
		return prefix + strings.Replace(name, "__", separator, 1)
	}
	return c.tool
}

// agent takes Claude Code's agent for any task to mean another CLI's.
func (c call) agent(general string) string {
	if name := c.get("subagent_type"); name != "general-purpose" {
		return name
	}
	return general
}

var workingFolder = regexp.MustCompile(`orking directory: (/[^\\"]+)`)

// absolutePath is for the CLIs that take no other. It leaves any ".." in place.
func (c call) absolutePath() string {
	match := workingFolder.FindStringSubmatch(c.request.body.Raw)
	if path := c.get("file_path"); match == nil || filepath.IsAbs(path) {
		return path
	}
	return match[1] + "/" + c.get("file_path")
}

func geminiCall(c call) (string, any) {
	switch c.tool {
	case "Skill":
		return "activate_skill", object{"name": c.get("skill")}
	case "Agent":
		return "invoke_agent", object{"agent_name": c.agent("generalist"), "prompt": c.get("prompt")}
	case "Bash":
		return "run_shell_command", object{"command": c.get("command")}
	case "Read":
		return "read_file", object{"file_path": c.get("file_path")}
	case "Glob":
		return "glob", object{"pattern": c.get("pattern"), "dir_path": cmp.Or(c.get("path"), ".")}
	case "Grep":
		return "grep_search", object{"pattern": c.get("pattern"), "dir_path": cmp.Or(c.get("path"), ".")}
	case "Write":
		return "write_file", object{"file_path": c.get("file_path"), "content": c.get("content")}
	case "Edit":
		return "replace", object{
			"file_path": c.get("file_path"), "instruction": "Edit it.",
			"old_string": c.get("old_string"), "new_string": c.get("new_string"),
		}
	case "AskUserQuestion":
		return "ask_user", c.input.Value()
	}
	return c.mcpName("mcp_", "_"), c.input.Value()
}

func copilotCall(c call) (string, any) {
	switch c.tool {
	case "Skill":
		return "skill", object{"skill": c.get("skill")}
	case "Agent":
		return "task", object{
			"agent_type": c.get("subagent_type"), "name": "helper", "description": "Delegate", "prompt": c.get("prompt"),
		}
	case "Bash":
		return "bash", object{"command": c.get("command"), "description": "Run it"}
	case "Read":
		return "view", object{"path": c.absolutePath()}
	case "Glob", "Grep":
		return strings.ToLower(c.tool), object{"pattern": c.get("pattern"), "paths": cmp.Or(c.get("path"), ".")}
	case "Write":
		return "create", object{"path": c.absolutePath(), "file_text": c.get("content")}
	case "Edit":
		return "edit", object{"path": c.absolutePath(), "old_str": c.get("old_string"), "new_str": c.get("new_string")}
	case "AskUserQuestion":
		return "ask_user", object{"question": c.get("questions.0.question")}
	}
	return c.mcpName("", "-"), c.input.Value()
}

func openCodeCall(c call) (string, any) {
	switch c.tool {
	case "Skill":
		return "skill", object{"name": c.get("skill")}
	case "Agent":
		return "task", object{"subagent_type": c.agent("general"), "description": "Delegate", "prompt": c.get("prompt")}
	case "Bash", "Glob", "Grep":
		return strings.ToLower(c.tool), c.input.Value()
	case "Read":
		return "read", object{"filePath": c.absolutePath()}
	case "Write":
		return "write", object{"filePath": c.absolutePath(), "content": c.get("content")}
	case "Edit":
		return "edit", object{
			"filePath": c.absolutePath(), "oldString": c.get("old_string"), "newString": c.get("new_string"),
		}
	case "AskUserQuestion":
		return "question", c.input.Value()
	}
	return c.mcpName("", "_"), c.input.Value()
}

// Codex's tools whose input is plain text.
const (
	codexScript = "exec"
	codexPatch  = "apply_patch"
)

// codexCall wraps a call in a script, unless the model is given its tools directly.
func codexCall(c call) (string, any) {
	tool, input := codexTool(c)
	isDirect := slices.Contains(c.request.tools, "exec_command")
	switch {
	case isDirect && strings.HasPrefix(tool, "mcp__"):
		return c.mcpName("mcp__", "/"), input
	case isDirect, tool == codexScript, c.tool == "Agent", c.tool == "AskUserQuestion":
		return tool, input
	}
	return codexScript, "text(await tools." + tool + "(" + encode(input) + "))"
}

func codexTool(c call) (string, any) {
	shell := func(command string) (string, any) { return "exec_command", object{"cmd": command} }
	switch c.tool {
	case "Skill":
		return shell("cat " + codexSkillFile(c.request, c.get("skill")))
	case "Agent":
		return "collaboration/spawn_agent", object{"task_name": "helper", "message": c.get("prompt"), "fork_turns": "none"}
	case "Bash":
		return shell(c.get("command"))
	case "Read":
		return shell("cat " + c.get("file_path"))
	case "Glob":
		return shell("ls " + c.get("pattern"))
	case "Grep":
		return shell("grep -r " + c.get("pattern") + " " + cmp.Or(c.get("path"), "."))
	case "Write":
		return codexPatch, patch("Add File: "+c.get("file_path"), "+"+c.get("content"))
	case "Edit":
		return codexPatch, patch("Update File: "+c.get("file_path"), "@@\n-"+c.get("old_string")+"\n+"+c.get("new_string"))
	case "AskUserQuestion":
		return "request_user_input_async", object{"questions": []object{{"title": c.get("questions.0.question")}}}
	}
	return c.tool, c.input.Value()
}

func patch(heading, lines string) string {
	return "*** Begin Patch\n*** " + heading + "\n" + lines + "\n*** End Patch"
}

// codexSkillFile finds a skill's path in the listing, which gives it below one of several roots.
func codexSkillFile(request asked, name string) string {
	shown := strings.Join(textsOf(request.body.Get(`input.#(role=="developer")#.content`)), "\n")
	line := regexp.MustCompile(`(?m)^- ` + regexp.QuoteMeta(name) + `: .*\(file: (.+)\)$`).FindStringSubmatch(shown)
	if line == nil {
		return name + "/SKILL.md"
	}
	root, below, _ := strings.Cut(line[1], "/")
	place := regexp.MustCompile("(?m)^- `" + regexp.QuoteMeta(root) + "` = `(.+)`$").FindStringSubmatch(shown)
	if place != nil {
		return place[1] + "/" + below
	}
	return line[1]
}
