package agentops

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"trigger-probe/internal/lint"
	fx "trigger-probe/internal/lint/linttest"
)

// long is a skill of n lines whose body ends with tail.
func long(n int, tail string) fx.Files {
	return fx.Body(strings.Repeat("a\n", n-5-strings.Count(tail, "\n")) + tail)
}

const fullOutput = "## Output\nThe directory, filename and schema; validate it, then handoff."

func TestRules(t *testing.T) {
	sound, canonical := fx.Body("Do it."), lint.Options{Profile: lint.Canonical}
	bodies := func(rule, raise, miss string) fx.Case {
		return fx.Case{Rule: rule, Raise: fx.Body(raise), Miss: fx.Body(miss)}
	}
	stored := "../../.agents/ao/verdicts/sha256/abcdef12" + strings.Repeat("0", 54) + "99.json"
	fx.RunCases(t, Pack(), []fx.Case{
		{Rule: "MISSING_SKILL", Raise: fx.Files{fx.Dir + "a.md": ""}, Miss: sound, Severity: "FAIL"},
		{Rule: "INVALID_FRONTMATTER", Raise: fx.Raw("# a"), Miss: sound, Severity: "reported"},
		{Rule: "MISSING_NAME", Raise: fx.Named(""), Miss: sound, Options: canonical, Severity: "FAIL"},
		{Rule: "MISSING_DESC", Raise: fx.Described(""), Miss: sound},
		{Rule: "NAME_MISMATCH", Raise: fx.Named("demos"), Miss: sound},
		{
			Rule: "DEAD_REF", Raise: fx.Body("[a](./references/a.md)"), Miss: fx.Body("[a](references/a.md)").
				With("references/a.md", ""),
		},
		{
			Rule: "UNSAFE_REF", Raise: fx.Body("[a](scripts/a)").
				With("scripts/a", "-> ../SKILL.md"), Miss: fx.Body("[a](scripts/a)").With("scripts/a", ""),
		},
		{Rule: "MISSING_API_VERSION", Raise: sound, Miss: fx.Front("skill_api_version: 1"), Options: canonical},
		{
			Rule: "MISSING_DISPOSITION", Raise: fx.Front("metadata: {disposition: ''}"),
			Miss: fx.Front("metadata: {disposition: keep}"), Options: canonical,
		},
		{
			Rule: "INCOMPLETE_SCAFFOLD", Raise: fx.Front("metadata: {authoring_state: scaffold}"),
			Miss: fx.Front("authoring_state: scaffold"), Options: canonical,
		},
		{
			Rule: "UNLINKED_REF", Raise: fx.Body("See `references/a.md`.").
				With("references/a.md", ""), Miss: fx.Body("Read `references/a.md`.").With("references/a.md", ""),
		},
		{
			Rule: "SCRIPT_REF_MISSING", Raise: fx.Body("See `scripts/a.sh`."),
			Miss: fx.Body("scripts/b.sh https://h/scripts/a.sh\n```\nscripts/a.sh\n```").With("../../scripts/b.sh", ""),
		},

		{
			Rule: "description-has-triggers", Raise: fx.Described(">\n  Use when asked."),
			Miss: fx.Described("|\n  Use when asked."), Severity: "WARN",
		},
		{
			Rule: "description-has-triggers", Raise: fx.Front("metadata: {triggers: [a, b]}"),
			Miss: fx.Front("metadata: {triggers: [a, b, c]}"),
		},
		{Rule: "constraints-frontloaded", Raise: long(101, "a"), Miss: long(100, "a")},
		{
			Rule: "constraints-frontloaded", Raise: long(120, "## Constraints"+strings.Repeat("\na", 35)),
			Miss: long(120, "## ⚠️ Limits"+strings.Repeat("\na", 36)),
		},
		bodies("rationale-present", "## Constraints\n- a, because\n- b\n- c", "## Constraints\n- a,\n  because\n- b"),
		bodies("verification-checkpoints", "## Process\n### a\n### b\nwait for it", "## Process\n### a\n### b\nWait for it"),
		{
			Rule: "output-spec-explicit", Raise: fx.Body(strings.Replace(fullOutput, "; validate", "\n## Other\nvalidate",
				1)), Miss: fx.Body("## Returns\n" + fullOutput), Severity: "FAIL",
		},
		{
			Rule: "output-spec-explicit", Raise: fx.Front("output_contract: ''"), Miss: fx.Front("output_contract: a.json"),
			Options: canonical, Severity: "WARN",
		},
		{Rule: "quality-rubric", Raise: long(101, "## Checks\n- a\n- b"), Miss: long(101, "## Checks\n- a\n- b\n- c")},
		{Rule: "references-modularization", Raise: long(251, "a"), Miss: long(250, "a")},
		{Rule: "trigger-clarity", Raise: fx.Described("|\n  Use when asked."), Miss: fx.Described("'Use when: asked.'")},

		bodies("intent", "The aim.", "The goal."),
		bodies("boundary", "Write a scope.", "Write scope."),
		bodies("evidence", "Proof.", "Evidence."),
		bodies("decision", "Choose.", "Chosen."),
		bodies("constraint", "Guard rail.", "Guardrail."),
		bodies("next_action", "Next step.", "Next steps."),

		bodies("causal-insight-line", "Why: a <!-- because -->", "**Why:** a"),
		bodies("named-failure-mode", "It fails.", "It fails when cold."),
		bodies("frozen-prompts", "Copy-paste.", "Copy-paste-only."),
		bodies("named-loop-stop-condition", "Repeat.\n### b\nAt most 3.", "Repeat until the tests pass."),
		bodies("quantified-rules", "At least some lines.", "Keep 20 lines."),
		bodies("negative-space", "In scope.", "Out of scope."),
		bodies("anti-pattern-with-corrective", "Avoid a.\n## b\nInstead b.", "Avoid a; instead b."),
		{
			Rule: "provenance-citation", Raise: fx.Body("See docs/a.md."), Miss: fx.Body("See docs/a.md.").
				With("../../docs/a.md", ""),
		},
		bodies("measurable-done", "It exits.", "It exits 0."),
		bodies("router-shape", "## Model\nA mode.", "| Mode |\n|-|\n| a |"),
		{Rule: "trigger-rich-description", Raise: fx.Described("Use if asked."), Miss: sound},
		bodies("runnable-commands", "```\nshow a\n```", "```\nsh a\n```"),

		bodies("dead-citation", "See `tests/a.go`.", "See `src/a.go`.\n```\ntests/a.go\n```"),
		{
			Rule: "dead-citation", Raise: fx.Body("abcdef…98").
				With(stored, ""), Miss: fx.Body("abcdef...99 abcdef12… abcdef7").With(stored, ""),
		},
		bodies("loop-missing-stop-condition", "Iterate until happy. Then 3.", "Iterate, 3 times. A loophole."),
		bodies("dispatch-loop-missing-budget", "Loop, spawning workers.", "Loop, spawning 4 workers."),
		bodies("noop-phrase", "Read carefully.", "```\ncarefully\n```"),
		bodies("negation-without-positive", "- Never guess; avoid haste.", "- Never guess; ask.\n- Avoid a, prefer b."),
		// As upstream, any period ends a clause, and only "-" and "*" start a bullet.
		bodies("negation-without-positive", "- Never edit it.", "- Never edit go.mod."),
		bodies("negation-without-positive", "Rules:\n- Never guess.", "1. Ask.\n2. Never guess."),
		bodies("dead-citation", "See docs/runs/<id>.md.", "See ./docs/a.md and site/docs/a.md."),
		{Rule: "dead-citation", Raise: fx.Front("source: docs/a.md"), Miss: fx.Front("source: skills/demo"), Line: 4},
		bodies("step-missing-done-condition", "## The process\n### a\nDo.",
			"## The process\n### a\nDone when b.\n## Other\n### c"),
	})
}

func audit(t *testing.T, files fx.Files, options lint.Options) (*report, lint.Verdict) {
	t.Helper()
	whole := fx.Lint(t, files, options, Pack())
	return whole.Units[0].Reports["agentops"].(*report), whole.Verdict
}

func TestRubric(t *testing.T) {
	sound := fx.Body("Do it.")
	ladders := map[string]map[int]fx.Files{
		"trigger_quality": {0: fx.Described(""), 1: fx.Described("a"), 2: sound, 3: fx.Described("Not for b.")},
		"kernel_clarity": {
			0: long(801, "a"), 1: long(501, "# a\n# b"), 2: long(221, "# a\n# b\n# c"), 3: long(220, "# a\n# b\n# c"),
		},
		"progressive_disclosure": {
			0: long(101, "a"), 1: sound.With("references/a", ""), 2: sound, 3: fx.Body("references/ references/").
				With("references/a", ""),
		},
		"helper_scripts": {
			1: sound.With("scripts/a", ""), 2: sound.With("scripts/doctor", ""), 3: sound.With("scripts/doctor", "").
				With("scripts/a", ""),
		},
		"validation": {
			0: sound, 1: fx.Body("Lint it."), 3: fx.Body("Lint it.").With("scripts/test", "").With("SELF-TEST.md", ""),
		},
		"self_test": {
			1: sound.With("SELF-TEST.md", "a"), 2: sound.With("a/b.feature", ""), 3: sound.With("SELF-TEST.md", "non-trigger"),
		},
		"assets_templates": {1: sound, 2: sound.With("assets/a", ""), 3: sound.With("assets/a-template", "")},
		"subagents_roles": {
			1: sound, 2: sound.With("subagents/a", "").With("subagents/b", ""), 3: sound.With("subagents/a", "").
				With("subagents/b", "").With("subagents/c", ""),
		},
		"safety_boundaries": {0: sound, 1: fx.Body("Never, never."), 3: fx.Body("Never; do not; scope; auth.")},
		"packaging":         {1: sound.With("a", "-> SKILL.md"), 2: sound.With("scripts/a", ""), 3: sound},
	}
	for i, row := range rubric {
		t.Run(row.id, func(t *testing.T) {
			if len(ladders[row.id]) == 0 {
				t.Error("no fixture")
			}
			for want, files := range ladders[row.id] {
				if r, _ := audit(t, files, lint.Options{}); r.Rubric.Categories[i].Score != want {
					t.Errorf("got %+v, want %d", r.Rubric.Categories[i], want)
				}
			}
		})
	}
}

func TestAnExecutableScriptEarnsItsPoint(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no executable bit")
	}
	dir := filepath.Join(fx.Body("Do it.").With("scripts/a", "").Write(t), fx.Dir)
	if err := os.Chmod(filepath.Join(dir, "scripts/a"), 0o700); err != nil {
		t.Fatal(err)
	}
	options := &lint.Options{Packs: []*lint.Pack{Pack()}}
	targets, err := lint.Find([]string{dir}, options)
	if err != nil {
		t.Fatal(err)
	}
	if score, reason := packaging(lint.NewWorkspace(lint.Disk{}, options).Load(targets.Units[0])); score != 3 {
		t.Errorf("got %d: %s", score, reason)
	}
}

func TestOnlyTheTwoPassesDecide(t *testing.T) {
	const house = "\nskill_api_version: 1\nmetadata: {disposition: keep}"
	good := "name: demo\ndescription: 'Triggers: a'"
	suspicious := fullOutput + "\n\nNever guess. Loop carefully."
	for name, c := range map[string]struct {
		files   fx.Files
		options lint.Options
		own     string
		verdict lint.Verdict
	}{
		"low scores and suspicions": {fx.Skill(good, suspicious), lint.Options{Strict: true}, "PASS", lint.Approved},
		"outside, first pass": {
			fx.Skill(good, fullOutput+" [a](assets/a)"), lint.Options{Strict: true}, "PASS", lint.Approved,
		},
		"outside, warning":        {fx.Body(fullOutput), lint.Options{}, "WARN", lint.Approved},
		"outside, strict warning": {fx.Body(fullOutput), lint.Options{Strict: true}, "WARN", lint.Rejected},
		"outside, failure":        {fx.Skill(good, "a"), lint.Options{}, "FAIL", lint.Rejected},
		"house, second pass": {
			fx.Skill(good+house, "a"), lint.Options{Profile: lint.Canonical, Strict: true}, "WARN", lint.Approved,
		},
		"house, first pass": {
			fx.Skill(good, fullOutput), lint.Options{Profile: lint.Canonical}, "FAIL", lint.Rejected,
		},
	} {
		if r, verdict := audit(t, c.files, c.options); r.Verdict != c.own || verdict != c.verdict {
			t.Errorf("%s: got %s and %s", name, r.Verdict, verdict)
		}
	}
	r, _ := audit(t, fx.Body("Never, because it fails when cold."), lint.Options{})
	if want := "; craft 4/12; missing: frozen-prompts, "; !strings.Contains(r.Summary().Headline, want) {
		t.Errorf("got %q, want %q in it", r.Summary().Headline, want)
	}
}
