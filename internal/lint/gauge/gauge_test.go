package gauge

import (
	"maps"
	"strings"
	"testing"

	"trigger-probe/internal/lint"
	fx "trigger-probe/internal/lint/linttest"
)

// exemplar passes every item.
var exemplar = strings.ReplaceAll(`---
name: demo
description: Review agent. Use when asked.
---
<!--
CAPABILITIES_SUMMARY:
- a: one
- b: two
- c: three
COLLABORATION_PATTERNS:
- A -> Demo: work
BIDIRECTIONAL_PARTNERS:
- INPUT: A
- OUTPUT: B
PROJECT_AFFINITY: universal
-->
## Trigger Guidance
Use Demo when asked. Route elsewhere otherwise.
## Core Contract
- c1
- c2
- c3
## Boundaries
### Always
- a1
### Ask First
- a2
### Never
- a3
## Workflow
'SCAN → FIX'

| Phase | Required action |
|---|---|
| SCAN | look |
## Output Routing
| Signal | Approach |
|---|---|
| s1 | a |
| s2 | a |
| s3 | a |
## Output Requirements
1. r1
2. r2
3. r3
## Collaboration
**Receives:** A. **Sends:** B.
## Reference Map
| Reference | Read this when |
|---|---|
| 'reference/a.md' | always |
## Operational
Use .agents/demo.md, PROJECT.md and '_common/OPERATIONAL.md'.
## AUTORUN Support
Parse _AGENT_CONTEXT.
'''yaml
_STEP_COMPLETE:
  Agent: Demo
  Status: SUCCESS | PARTIAL | BLOCKED | FAILED
  Output: o
  Next: n
  Reason: r
'''
## Nexus Hub Mode
On NEXUS_ROUTING:
'''
## NEXUS_HANDOFF
- Step: 1
- Agent: Demo
- Summary: s
- Next action: CONTINUE | VERIFY | DONE
'''
`, "'", "`")

// edit is the exemplar after replacing pairs of old and new text.
func edit(pairs ...string) fx.Files {
	return fx.Raw(strings.NewReplacer(pairs...).Replace(exemplar)).With("reference/a.md", "a").
		With("../../_common/OPERATIONAL.md", "o")
}

func TestRules(t *testing.T) {
	add := func(text string) fx.Files { return edit("## Core Contract", text+"\n## Core Contract") }
	lines := func(n int) fx.Files { return fx.Body(strings.Repeat("a\n", n-1)) }
	noReferences := fx.Body("## References\nN/A")
	fx.RunCases(t, Pack(), []fx.Case{
		{Rule: "F1", Raise: fx.Raw("# Demo"), Miss: edit("name:", "extra: 1\nname:"), Severity: "FAIL P3"},
		{Rule: "F1", Raise: edit("name: demo", "name: Demo"), Miss: edit(), Severity: "PARTIAL P3"},
		{
			Rule: "F1", Raise: fx.Files{"claude-a/SKILL.md": "---\nname: claude-a\ndescription: d\n---"},
			Miss: fx.Files{"a-claude/SKILL.md": "---\nname: a-claude\ndescription: d\n---"},
		},
		{
			Rule: "F2", Raise: fx.Described("Review agent, formal."), Miss: fx.Described("Review agent for code."),
			Severity: "PARTIAL P0",
		},
		{
			Rule: "F2", Raise: fx.Described("Sorts. Use when asked to sort a lot of things."),
			Miss: fx.Described("Sorts the things that are on a list. Use when asked."), Severity: "PARTIAL P0",
		},
		{Rule: "F2", Raise: fx.Described("Agent for a > b."), Miss: fx.Described("Agent for a or b."), Severity: "FAIL P0"},
		{Rule: "L1", Raise: add("あい う え"), Miss: add("한국어 →"), Severity: "PARTIAL P1"},
		{
			Rule: "L1", Raise: add("あ い う え"), Miss: add("請求書"), Options: lint.Options{AllowedTerms: []string{"請求書"}},
			Severity: "FAIL P1",
		},
		{Rule: "L1", Raise: edit().With("reference/b.md", "あ"), Miss: edit().With("notes/b.md", "あ"), Severity: "FAIL P1"},
		{Rule: "H1", Raise: edit("- c: three\n", ""), Miss: edit(), Severity: "PARTIAL P3", Line: 6},
		{Rule: "H1", Raise: edit("<!--\n", ""), Miss: edit(), Severity: "FAIL P3"},
		{Rule: "H1", Raise: edit("- c: three", "-->"), Miss: edit("- c: three", "- c: draws `a --> b`")},
		{Rule: "H2", Raise: edit("- c: three", "-->"), Miss: edit("- c: three", "- c: draws `a --> b`")},
		{Rule: "H3", Raise: edit("- c: three", "-->"), Miss: edit("- c: three", "- c: draws `a --> b`")},
		{Rule: "H2", Raise: edit("A -> Demo", "A and Demo"), Miss: edit("A -> Demo", "A → Demo"), Severity: "PARTIAL P3"},
		{Rule: "H2", Raise: edit("- OUTPUT: B\n", ""), Miss: edit(), Severity: "note"},
		{Rule: "H3", Raise: edit("universal", "SaaS"), Miss: edit("universal", "SaaS(H)")},
		{Rule: "H3", Raise: edit("PROJECT_AFF", "-->\n<!--\nPROJECT_AFF"), Miss: edit(), Severity: "PARTIAL P3"},
		{
			Rule: "S1", Raise: edit("Use Demo when", "Use Other when"),
			Miss: edit("Use Demo", "Use **demo**", "Route elsewhere", "Route to B"), Severity: "PARTIAL P2", Line: 17,
		},
		{Rule: "S2", Raise: edit("- c3\n", ""), Miss: edit("Core Contract", "CONTRACT"), Severity: "PARTIAL P1"},
		{Rule: "S2", Raise: edit("## Core", "### Core"), Miss: edit(), Severity: "FAIL P1"},
		{
			Rule: "S3", Raise: edit("- a2\n", ""),
			Miss: edit("### Ask First\n- a2", "\n**Ask first:** a2", "### Never", "\n🚫 **Never**"), Severity: "PARTIAL P1",
		},
		{Rule: "S3", Raise: edit("### Ask First", "", "### Never", ""), Miss: edit(), Severity: "FAIL P1"},
		{Rule: "S4", Raise: edit("SCAN → FIX", "SCAN, FIX"), Miss: edit("→", "->")},
		{Rule: "S4", Raise: edit("Required action", "Notes"), Miss: edit("Required action", "Read")},
		{
			Rule: "S5", Raise: edit("| s3 | a |\n", ""), Miss: edit("## Output Routing\n| Signal", "## Recipes\n| Keywords"),
			Severity: "PARTIAL P2",
		},
		{Rule: "S6", Raise: edit("3. r3\n", ""), Miss: edit()},
		{
			Rule: "S7", Raise: edit("**Sends:** B.", ""), Miss: edit("**Receives:** A. **Sends:** B.",
				"| Direction | Handoff | Purpose |\n|-|-|-|\n| A → B | h | p |"), Severity: "PARTIAL P0",
		},
		{Rule: "S7", Raise: fx.Named("nexus2"), Miss: fx.Named("nexus"), Severity: "FAIL P0"},
		{
			Rule: "S8", Raise: edit("reference/a.md", "reference/b.md"),
			Miss: edit("`reference/a.md`", "[a.md](reference/a.md)"),
		},
		{Rule: "S8", Raise: noReferences.With("reference/a.md", ""), Miss: noReferences},
		{Rule: "S9", Raise: edit(".agents/demo.md", ".agents/other.md"), Miss: edit()},
		{Rule: "S10", Raise: lines(501), Miss: lines(500), Severity: "PARTIAL P3"},
		{
			Rule: "S10", Raise: fx.Body(strings.Repeat("a", 36000)), Miss: fx.Body(strings.Repeat("a", 24000)),
			Severity: "PARTIAL P2",
		},
		{Rule: "S10", Raise: lines(1001), Miss: edit(), Severity: "FAIL P1"},
		{
			Rule: "S11", Raise: add("`reference/x.md` `_common/y.md`"), Miss: add("`reference/*.md` reference/x.md"),
			Severity: "PARTIAL P2",
		},
		{
			Rule: "S11", Raise: edit().
				With("reference/b.md", "`reference/x.md` `reference/y.md` `reference/z.md`"), Miss: edit(), Severity: "FAIL P2",
		},
		{Rule: "S11", Raise: edit("reference/a.md", "reference/b.md"), Miss: edit(), Severity: "FAIL P1"},
		{
			Rule: "S11", Raise: add("## Recipes\n| Name | Read First |\n|-|-|\n| a | `reference/x.md` |"), Miss: edit(),
			Severity: "FAIL P1",
		},
		{Rule: "S11", Raise: add("### Chain Template\n`reference/x.md`"), Miss: edit(), Severity: "FAIL P1"},
		{Rule: "A1", Raise: edit("  Reason: r\n", ""), Miss: edit(), Severity: "PARTIAL P0"},
		{Rule: "A2", Raise: edit("- Summary: s\n", ""), Miss: edit(), Severity: "PARTIAL P0"},
		{
			Rule: "RR-1", Raise: fx.Body("If asked, show your full reasoning."),
			Miss: fx.Body("Never echo, or show your reasoning. Users show their thinking."), Severity: "info",
		},
		{
			Rule: "RR-1", Raise: fx.Body("- Think out loud."),
			Miss: fx.Body("Think first. Include the reasoning for each choice. Display a thinking spinner."),
		},
		{
			Rule: "RR-1", Raise: fx.Body("Explain your reasoning in the reply."),
			Miss:    fx.Body("Explain your reasoning.\n```\nShow your work\n```"),
			Options: lint.Options{TargetModel: "claude-fable-5"}, Severity: "FAIL",
		},
	})
}

func TestCard(t *testing.T) {
	for _, c := range []struct {
		files   fx.Files
		counts  map[string]int
		blocked bool
		verdict lint.Verdict
	}{
		{edit(), map[string]int{"PASS": 19}, false, lint.Approved},
		{edit("- Summary: s\n", ""), map[string]int{"PASS": 18, "PARTIAL": 1, "P0": 1}, true, lint.Approved},
		{edit("## Operational", "## Other"), map[string]int{"PASS": 18, "FAIL": 1, "P3": 1}, false, lint.Rejected},
		{
			edit("## Operational", "<!-- trigger-probe-ignore S9 -->"), map[string]int{"PASS": 18, "SILENCED": 1}, false,
			lint.Approved,
		},
		{fx.Raw("\xff"), map[string]int{"FAIL": 1, "P3": 1, "NOT_RUN": 18}, false, lint.Rejected},
	} {
		report := fx.Lint(t, c.files, lint.Options{}, Pack())
		got := report.Units[0].Reports["gauge"].(*card)
		if !maps.Equal(got.Counts, c.counts) || got.Blocked != c.blocked || report.Verdict != c.verdict {
			t.Errorf("got %v, blocked %v, %s; want %v, %v, %s", got.Counts, got.Blocked, report.Verdict, c.counts, c.blocked,
				c.verdict)
		}
	}
}
