package subagent

import (
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

var (
	launchOrders = check.Substrings("always invoke", "use proactively", "must be used")
	noWrites     = check.Substrings("never modify files", "never modify any files")
	verifierName = check.Substrings("auditor", "reviewer", "verifier")
	inheritWord  = check.Substrings("inherit")
)

func configurationRules() []lint.Rule {
	format := rule("native_definition_format", blocking,
		"The file has readable frontmatter, a body, and a name of lower-case words joined by hyphens.", definitionFormat)
	format.OnUnreadable = true
	return []lint.Rule{
		format,
		rule("harness_field_missing", blocking, "The frontmatter has `name` and `description`.",
			check.Missing("name"), check.Missing("description")),
		rule("unsupported_configuration", blocking,
			"Every key and value is one that Claude Code supports; a plugin's subagent has no `hooks`, `mcpServers` or "+
				"`permissionMode`.",
			fields.Unknown, fields.Wrong, ignoredInPlugins),
		rule("claude_in_frontmatter", blocking, "Name and description do not hold the word Claude.",
			check.FieldsHold(check.Words("claude").Find, "name", "description")),
		profileRule("independent_model_control", "`model` and `effort` each belong to some `--agent-profile`.",
			strayProfileValues),
		profileRule("partial_profile_configuration", "`model` and `effort` together are one whole `--agent-profile`.",
			partialProfile),
		narrow("inferred_launch", blocking, "The description leaves the launch to the caller: no "+launchOrders.String()+".",
			check.FieldsHold(launchOrders.Find, "description")),
		narrow("delegated_user_decision", blocking, "`tools` does not list AskUserQuestion, which a subagent never gets.",
			lists("AskUserQuestion")),
		narrow("prompt_only_restriction", blocking,
			"A subagent told never to modify files has no Write, Edit or NotebookEdit.", func(u *lint.Unit) []lint.Hit {
				return check.When(available(u, "Write", "Edit", "NotebookEdit"), check.InProse(noWrites)(u))
			}),
		narrow("verifier_mutation_grant", blocking,
			"An auditor, reviewer or verifier lists neither Edit nor NotebookEdit.", func(u *lint.Unit) []lint.Hit {
				return check.When(verifierName.In(check.Name(u)), lists("Edit", "NotebookEdit")(u))
			}),
		narrow("step_lacks_capability", blocking,
			"A subagent that runs a script has Bash, and `skills` names no manual-only skill.", scriptsWithoutBash,
			manualOnlySkills),
		narrow("retired_configuration", debt, "`tools` lists Agent, not its old name Task.", lists("Task")),
		narrow("tool_grant_unjustified", debt, "There is a `tools` list, or the body says why all tools are inherited.",
			func(u *lint.Unit) []lint.Hit {
				return check.When(u.File.Front.Readable() && u.Field("tools").Line == 0 && !inheritWord.In(u.File.Body),
					lint.At(0, "it inherits every tool and does not say why"))
			}),
	}
}

var fields = check.Schema{
	"name": check.Anything, "description": check.Anything, // harness_field_missing covers their types
	"tools": check.StringOrList, "disallowedTools": check.StringOrList, "skills": check.StringOrList,
	"model": {Name: "sonnet, opus, haiku, fable, inherit or a full model id", Allows: func(v skill.Value) bool {
		alias := strings.TrimSuffix(v.Text(), "[1m]")
		return slices.Contains([]string{"sonnet", "opus", "haiku", "fable", "inherit"}, alias) ||
			strings.Contains(alias, "claude-")
	}},
	"maxTurns": {Name: "a positive whole number", Allows: func(v skill.Value) bool {
		return strings.Trim(v.Text(), "0") != "" && strings.Trim(v.Text(), "0123456789") == ""
	}},
	"permissionMode": check.OneOf("default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan"),
	"mcpServers":     check.OfKind(skill.List, skill.Map), "hooks": check.Mapping,
	"memory": check.OneOf("user", "project", "local"), "background": check.Boolean, "effort": check.Effort,
	"isolation": check.OneOf("worktree"), "initialPrompt": check.String,
	"color": check.OneOf("red", "blue", "green", "yellow", "purple", "orange", "pink", "cyan"),
}

func definitionFormat(u *lint.Unit) []lint.Hit {
	if u.File == nil {
		return check.Unreadable(u)
	}
	return check.All(check.BrokenFrontmatter, check.EmptyBody, check.NameNotKebab(check.LowerASCII))(u)
}

func ignoredInPlugins(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, key := range []string{"hooks", "mcpServers", "permissionMode"} {
		if field := u.Field(key); field.Line > 0 && u.InPlugin() {
			hits = append(hits, check.On(field, "%s is ignored in a plugin's subagent", key)...)
		}
	}
	return hits
}

func profileRule(id, help string, find lint.Check) lint.Rule {
	r := rule(id, blocking, help+" Not judged without that flag.", find)
	r.Unjudged = func(o *lint.Options) bool { return len(o.AgentProfiles) == 0 }
	return r
}

func strayProfileValues(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	known := map[string][]string{}
	for _, p := range u.AgentProfiles {
		known["model"] = append(known["model"], p.Model)
		known["effort"] = append(known["effort"], p.Effort)
	}
	for _, key := range []string{"model", "effort"} {
		if field := u.Field(key); field.Text() != "" && !slices.Contains(known[key], field.Text()) {
			hits = append(hits, check.On(field, "%s %s is in no profile", key, check.Quote(field.Text()))...)
		}
	}
	return hits
}

func partialProfile(u *lint.Unit) []lint.Hit {
	model := u.Field("model")
	effort := u.Field("effort")
	set := lint.AgentProfile{Model: model.Text(), Effort: effort.Text()}
	if set == (lint.AgentProfile{}) || slices.Contains(u.AgentProfiles, set) || len(strayProfileValues(u)) > 0 {
		return nil
	}
	return lint.At(max(model.Line, effort.Line), "model %s with effort %s is no whole profile", check.Quote(set.Model),
		check.Quote(set.Effort))
}

var toolArguments = check.Pattern(`\([^)]*\)?`)

// tools are the names under "tools", without arguments as in Bash(git *).
var tools = lint.Once(func(u *lint.Unit) []string {
	return strings.Fields(toolArguments().ReplaceAllString(strings.Join(u.Field("tools").Strings(), " "), " "))
})

func lists(names ...string) lint.Check {
	return func(u *lint.Unit) (hits []lint.Hit) {
		for _, name := range names {
			if slices.Contains(tools(u), name) {
				hits = append(hits, check.On(u.Field("tools"), "tools lists %s", name)...)
			}
		}
		return hits
	}
}

// available reports whether the subagent gets one of the tools. Denying only
// some uses of a tool, as Bash(rm *) does, leaves it available.
func available(u *lint.Unit, names ...string) bool {
	denied := strings.Fields(strings.Join(u.Field("disallowedTools").Strings(), " "))
	all := u.Field("tools").Line == 0 || slices.Contains(tools(u), "*")
	return slices.ContainsFunc(names, func(name string) bool {
		return (all || slices.Contains(tools(u), name)) && !slices.Contains(denied, name)
	})
}

func scriptsWithoutBash(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, ref := range check.Invocations(u, u.File) {
		hits = append(hits, ref.Hit("cannot run without Bash"))
	}
	return check.When(!available(u, "Bash"), hits)
}

// skillsBeside is the folder of skills beside the "agents" folder that holds the subagent.
func skillsBeside(u *lint.Unit) string {
	agents := u.Dir
	for filepath.Base(agents) != "agents" && agents != filepath.Dir(agents) {
		agents = filepath.Dir(agents)
	}
	return filepath.Join(filepath.Dir(agents), "skills")
}

func manualOnlySkills(u *lint.Unit) []lint.Hit {
	skills := skillsBeside(u)
	ownPlugin := filepath.Base(filepath.Dir(skills)) + ":"
	field := u.Field("skills")
	var hits []lint.Hit
	for _, name := range field.Strings() {
		if u.Listing(filepath.Join(skills, strings.TrimPrefix(name, ownPlugin))).ManualOnly {
			hits = append(hits, check.On(field, "the manual-only skill %s cannot be preloaded", check.Quote(name))...)
		}
	}
	return hits
}
