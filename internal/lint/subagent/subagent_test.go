package subagent

import (
	"slices"
	"testing"

	"trigger-probe/internal/lint"
	fx "trigger-probe/internal/lint/linttest"
)

func agent(front, body string) fx.Files {
	return fx.Files{".claude/agents/a.md": "---\n" + front + "\n---\n" + body + "\n"}
}

func TestRules(t *testing.T) {
	const head = "name: log-reader\ndescription: Reads logs.\n"
	front := func(lines string) fx.Files { return agent(head+lines, "Read the log.") }
	body := func(text string) fx.Files { return agent(head+"tools: Read", text) }
	bodies := func(rule, raise, miss string) fx.Case {
		return fx.Case{Rule: rule, Raise: body(raise), Miss: body(miss)}
	}
	described := func(text string) fx.Files { return agent("name: a\ndescription: "+text, "b") }
	preloads := func(manual string) fx.Files {
		return front("skills: [deploy]").
			With("../../.claude/skills/deploy/SKILL.md", "---\ndisable-model-invocation: "+manual+"\n---\n")
	}
	inPlugin := fx.Files{
		"agents/a.md": front("permissionMode: plan")[".claude/agents/a.md"], ".claude-plugin/plugin.json": "{}",
	}
	profiles := lint.Options{AgentProfiles: []lint.AgentProfile{{Model: "opus", Effort: "high"}, {Model: "haiku"}}}
	fx.RunCases(t, Pack(), []fx.Case{
		{
			Rule: "native_definition_format", Raise: agent("name: a:b", "b"), Miss: agent("name: a-b", "b"),
			Severity: "blocking",
		},
		{Rule: "native_definition_format", Raise: body(""), Miss: body("b")},
		{Rule: "native_definition_format", Raise: body("\xff"), Miss: body("ÿ")},
		{Rule: "harness_field_missing", Raise: agent("name: a", "b"), Miss: described("d")},
		{
			Rule: "unsupported_configuration", Raise: front("allowed-tools: Read"),
			Miss: front("tools: Read\nmaxTurns: 10\nmodel: claude-opus-5\ncolor: cyan"),
		},
		{Rule: "unsupported_configuration", Raise: front("maxTurns: 0"), Miss: front("model: inherit"), Line: 4},
		{Rule: "unsupported_configuration", Raise: inPlugin, Miss: front("permissionMode: plan")},
		{Rule: "claude_in_frontmatter", Raise: described("Helps Claude."), Miss: described("Helps Claudette.")},
		{Rule: "independent_model_control", Raise: front("model: sonnet"), Miss: front("model: opus"), Options: profiles},
		{
			Rule: "partial_profile_configuration", Raise: front("model: haiku\neffort: high"),
			Miss: front("model: opus\neffort: high"), Options: profiles,
		},
		{Rule: "inferred_launch", Raise: described("Use PROACTIVELY."), Miss: body("Use proactively.")},
		{
			Rule: "delegated_user_decision", Raise: front("tools: Read, AskUserQuestion"),
			Miss: front("disallowedTools: AskUserQuestion"),
		},
		{
			Rule: "prompt_only_restriction", Raise: agent(head+"disallowedTools: Write, Edit", "NEVER modify files."),
			Miss: agent(head+"tools: [Read, Write]\ndisallowedTools: Write", "NEVER modify files."),
		},
		{
			Rule: "verifier_mutation_grant", Raise: agent("name: a-reviewer\ntools: Edit", "b"),
			Miss: agent("name: a-reviewer\ntools: Write", "b"),
		},
		{
			Rule: "step_lacks_capability", Raise: body("Run `bash scripts/a.sh`."),
			Miss: agent(head+"tools: Read, Bash(bash *)", "Run `bash scripts/a.sh`."),
		},
		{Rule: "step_lacks_capability", Raise: preloads("true"), Miss: preloads("false")},
		{
			Rule: "retired_configuration", Raise: front("tools: Task(a, b)"), Miss: front("tools: TaskList, Agent(Task)"),
			Severity: "debt",
		},
		{Rule: "tool_grant_unjustified", Raise: front(""), Miss: agent(head, "Inherit all tools, since any may be needed.")},
		{
			Rule: "actor_or_activity_objective", Raise: body("<objective>\n\nAudit the log.\n</objective>"),
			Miss: body("<objective>A verdict. Audit it.</objective>"), Line: 8,
		},
		bodies("objective_non_output_clause", "<objective>A. B. C.</objective>",
			"<objective>A, e.g. this. B.</objective>\nC."),
		{
			Rule: "banned_subject", Raise: body("<role>\nRead it. Then stop.\nYou are kind."),
			Miss: body("Your log is what you read.\n```\nYou are kind.\n```"), Line: 8,
		},
		{Rule: "description_subject", Raise: described("I read logs."), Miss: described("Inspects logs.")},
		bodies("weak_modal_in_rule", "<constraints>\n- NEVER guess; consider it.\n</constraints>",
			"<constraints>\n- NEVER guess.\n</constraints>\nConsider it."),
		bodies("weak_modal_in_rule", "## Constraints\n- never guess", "## Notes\n- never guess"),
		bodies("banned_phrase", "Please read.", "<!-- please -->\nRead."),
		bodies("explaining_claude_to_claude", "As an AI, read.", "As an aid, read."),
		bodies("motivational_prose", "A critical task.", "A critical path."),
		bodies("empty_disclaimer", "Results may vary.", "Results may be empty."),
		bodies("skill_name_repetition", "The log reader reads.", "The log is long. Be the log-reader."),
	})
}

func TestWhatNeedsJudgmentIsNamedAndDebtRejects(t *testing.T) {
	report := fx.Lint(t, agent("name: a\ndescription: Reads.\ntools: Read", "Please read."), lint.Options{}, Pack())
	if len(Pack().Rules) != 44+23 {
		t.Errorf("%d rules, and the two standards have 67 rows", len(Pack().Rules))
	}
	if len(report.NotJudged) != 46 || !slices.Contains(report.NotJudged, "independent_model_control") {
		t.Errorf("not judged: %v", report.NotJudged)
	}
	key := "instructions:subagent:definition:.claude/agents/a.md:banned_phrase"
	if report.Verdict != lint.Rejected || report.Findings[0].Key != key {
		t.Errorf("%s: %+v", report.Verdict, report.Findings)
	}
}
