// Package gauge is the 19-item house checklist of simota/agent-skills.
package gauge

import (
	"slices"
	"strings"
	"unicode/utf8"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
)

// A severity here is a status with a priority, P0 being the most urgent.
func fail(priority string) lint.Severity {
	return lint.Severity{Name: "FAIL " + priority, Level: lint.LevelError}
}

func partial(priority string) lint.Severity {
	return lint.Severity{Name: "PARTIAL " + priority, Level: lint.LevelWarning}
}

// item is a row of the checklist. A hit that its check does not grade is
// PARTIAL, and one graded failed is FAIL; both take the row's priority.
func item(id, priority, help string, find lint.Check) lint.Rule {
	return lint.Rule{ID: id, Severity: fail(priority), Help: help, Check: func(u *lint.Unit) []lint.Hit {
		hits := check.As(partial(priority), find(u))
		for i := range hits {
			if hits[i].Severity == failed {
				hits[i].Severity = fail(priority)
			}
		}
		return hits
	}}
}

var failed = fail("")

func failIf(condition bool, hits []lint.Hit) []lint.Hit {
	if condition {
		return check.As(failed, hits)
	}
	return hits
}

// Pack returns the pack.
func Pack() *lint.Pack {
	items := checklist()
	items[0].OnUnreadable = true
	return &lint.Pack{
		Name: "gauge",
		About: "The 19-item checklist of simota/agent-skills, and its check RR-1. An absent section or marker is " +
			"`FAIL`, which gates; a deficient one is `PARTIAL`.",
		Kind:   lint.Skill,
		Rules:  append(slices.Clip(items), reasoningRule()),
		Report: func(_ *lint.Unit, outcomes lint.Outcomes) lint.PackReport { return newCard(items, outcomes) },
	}
}

func checklist() []lint.Rule {
	return []lint.Rule{
		item("F1", "P3", "The frontmatter has an ASCII kebab-case name that is the folder's and starts with neither "+
			"`claude` nor `anthropic`, and a description without angle brackets. FAIL only without frontmatter.",
			frontmatter),
		item("F2", "P0", "The description says what and when. FAIL if it is empty, over 1,024 characters, or holds "+
			"angle brackets or Japanese.",
			description),
		item("L1", "P1", "There is no Japanese beyond `--allow-term`. One to three runs in the body are PARTIAL; more, "+
			"or any in the description or `reference/`, FAIL.",
			language),
		item("H1", "P3", "An HTML comment has `CAPABILITIES_SUMMARY:` with three `- key: text` entries.",
			marker(capabilities, capabilityEntries)),
		item("H2", "P3", "The same comment has `COLLABORATION_PATTERNS:` with `- A -> B: text` entries. Lacking "+
			"`BIDIRECTIONAL_PARTNERS:` with `INPUT:` and `OUTPUT:` is a note.",
			marker(patterns, patternEntries)),
		item("H3", "P3", "The same comment has `PROJECT_AFFINITY:`, then `universal` or a domain rated `(H)`, `(M)` or "+
			"`(L)`.",
			marker(affinity, affinityRating)),
		item("S1", "P2", "A Trigger section says `Use NAME when`, and `Route elsewhere` or `Route to`.",
			section("Trigger", usesName, mentions("Route elsewhere", "Route to"))),
		item("S2", "P1", "A Core Contract or Contract section has three list items.",
			section("Core Contract|Contract", listItems(3))),
		item("S3", "P1", "A Boundaries section has Always, Ask and Never as `###` headings or bold labels, each with "+
			"an item. Two missing FAIL.",
			section("Boundaries", boundaries)),
		item("S4", "P1", "A Workflow section joins its phases with arrows, and has a table with Phase and Action, Rule "+
			"or Read.",
			section("Workflow", phases, table(1, "Phase", "Action|Rule|Read"))),
		item("S5", "P2", "An Output Routing section has a table of three rows with Signal and Approach, Output or "+
			"Read; or Recipes has a Keywords table.",
			unless(recipeKeywords, section("Output Routing", table(3, "Signal", "Approach|Output|Read")))),
		item("S6", "P2", "An Output Requirements section has three list items.",
			section("Output Requirements", listItems(3))),
		item("S7", "P0", "A Collaboration section says what the skill receives and sends, or has a Direction, Handoff "+
			"and Purpose table with arrows. `nexus` is exempt.",
			unless(func(u *lint.Unit) bool {
				return strings.EqualFold(u.File.Name(), "nexus")
			}, section("Collaboration", handoffs))),
		item("S8", "P3", "A Reference Map or References section has a table with Reference or File and When or "+
			"Content, and its files exist. Without `reference/` it may say `N/A` or `No references`.",
			section(referenceMap, mappedFiles)),
		item("S9", "P3", "An Operational section names `.agents/NAME.md`, `PROJECT.md` and `_common/OPERATIONAL.md`.",
			section("Operational", namesJournal, mentionsEach("PROJECT.md", "_common/OPERATIONAL.md"))),
		item("S10", "P1", "The body has at most 500 lines and 7,000 tokens. Above that it is PARTIAL P3; over 700 or "+
			"10,000, PARTIAL P2; over 1,000 or 15,000, FAIL.",
			size),
		item("S11", "P2", "Backticked `reference/` and `_common/` paths resolve. One or two stale ones are PARTIAL; "+
			"any in the Reference Map, a Recipes Read column or a Chain Template is FAIL P1.",
			stalePaths),
		item("A1", "P0", "An AUTORUN section has `_AGENT_CONTEXT`, and `_STEP_COMPLETE` with Agent, Status and its "+
			"values, Output, Next and Reason.",
			section("AUTORUN", mentionsEach("_AGENT_CONTEXT"), block("_STEP_COMPLETE", "Agent", "Status", "SUCCESS",
				"PARTIAL", "BLOCKED", "FAILED", "Output", "Next", "Reason"))),
		item("A2", "P0", "A Nexus section has `NEXUS_ROUTING`, and `NEXUS_HANDOFF` with Step, Agent, Summary, and Next "+
			"action and its values.",
			section("Nexus", mentionsEach("NEXUS_ROUTING"),
				block("NEXUS_HANDOFF", "Step", "Agent", "Summary", "Next action", "CONTINUE", "VERIFY", "DONE"))),
	}
}

func unless(exempt func(*lint.Unit) bool, find lint.Check) lint.Check {
	return func(u *lint.Unit) []lint.Hit {
		if exempt(u) {
			return nil
		}
		return find(u)
	}
}

var angleBrackets = check.FieldsHold(check.Substrings("<", ">").Find, "description")

func frontmatter(u *lint.Unit) []lint.Hit {
	if u.File == nil {
		return check.As(failed, check.Unreadable(u))
	}
	return append(failIf(!u.File.Front.Readable(), check.BrokenFrontmatter(u)), check.All(
		check.Missing("name"), check.NameNotKebab(check.LowerASCII), check.NameDiffers,
		check.FieldsHold(check.ReservedWords.Opening, "name"), check.Missing("description"), angleBrackets,
	)(u)...)
}

var (
	saysWhen = check.Substrings("when", "use this", "use it", "use to", "use for", "trigger", "needs", "needed",
		"applies").Or(check.Words("for"))
	saysWhat = check.Substrings("agent", "specialist", "auditor", "orchestrator", "expert", "framework", "generator",
		"tool",
		"analyzer", "design", "build", "create", "generate", "review", "implement")
)

func description(u *lint.Unit) []lint.Hit {
	written, field := u.File.WrittenDescription(), u.Field("description")
	if written == "" {
		return check.As(failed, check.On(field, "the description is empty"))
	}
	opening, _, _ := strings.Cut(strings.ReplaceAll(written, "\n", "."), ".")
	return slices.Concat(
		check.As(failed, check.All(check.DescriptionTooLong, angleBrackets, japaneseDescription)(u)),
		check.When(!saysWhen.In(written), check.On(field, "the description does not say when to use the skill")),
		check.When(!saysWhat.In(written) && utf8.RuneCountInString(opening) < 30,
			check.On(field, "the description does not say what the skill does")),
	)
}

func size(u *lint.Unit) []lint.Hit {
	hits := check.BodyOver(500, 7000)(u)
	switch {
	case len(hits) == 0:
		return nil
	case len(check.BodyOver(1000, 15000)(u)) > 0:
		return check.As(failed, hits)
	case len(check.BodyOver(700, 10000)(u)) > 0:
		return check.As(partial("P2"), hits)
	}
	return check.As(partial("P3"), hits)
}
