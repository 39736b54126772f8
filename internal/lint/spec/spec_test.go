package spec

import (
	"fmt"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/lint"
	fx "trigger-probe/internal/lint/linttest"
	"trigger-probe/internal/testkit"
)

func TestRules(t *testing.T) {
	sound := fx.Body("Do it.")
	asPortable := lint.Options{Profile: lint.Portable}
	strict := lint.Options{Strict: true}
	source := sound[fx.Dir+"SKILL.md"]
	x := func(n int) string { return strings.Repeat("é", n) }
	const manifest = ".claude-plugin/plugin.json"
	settings := func(json string) fx.Files {
		return fx.Files{".claude/skills/demo/SKILL.md": source, ".claude/settings.json": json}
	}
	fx.RunCases(t, Pack(), []fx.Case{
		{Rule: "skill-file", Raise: fx.Raw(source + "\xe9"), Miss: fx.Raw("\uFEFF" + source + "é")},
		{Rule: "skill-file", Raise: fx.Files{fx.Dir + "skill.md": source}, Miss: sound},
		{Rule: "skill-file", Raise: fx.Files{fx.Dir + "notes.md": source}, Miss: sound.With("../shared/notes.md", "")},
		{Rule: "skill-file", Raise: fx.Raw("-> gone.md"), Miss: fx.Raw("-> real.md").With("real.md", source)},
		{
			Rule: "frontmatter", Raise: fx.Raw("\n" + source), Miss: fx.Raw(strings.ReplaceAll(source, "\n", "\r\n")),
			Severity: "error", Line: 1,
		},
		{
			Rule: "frontmatter", Raise: fx.Described("Fill.\n  Use when: asked"),
			Miss: fx.Described("Fill.\n  Use when asked"), Severity: "error", Line: 4,
		},
		{Rule: "frontmatter", Raise: fx.Described("a --- b"), Miss: fx.Described("a -- b"), Severity: "error", Line: 3},
		{
			Rule: "frontmatter", Raise: fx.Described("Use when: asked"), Miss: fx.Described(`"Use when: asked"`),
			Severity: "note", Line: 3,
		},
		{Rule: "frontmatter", Raise: fx.Described("Use when: asked"), Miss: sound, Options: strict, Severity: "warn"},
		{Rule: "frontmatter", Raise: fx.Described("Use when: asked"), Miss: sound, Options: asPortable, Severity: "error"},
		{
			Rule: "frontmatter", Raise: fx.Front("description: again"), Miss: fx.Front("license: MIT"), Severity: "warn",
			Line: 4,
		},
		{
			Rule: "description-cut", Raise: fx.Described("Post in #release."), Miss: fx.Described(`"Post in #release."`),
			Line: 3,
		},
		{Rule: "description-cut", Raise: fx.Described("Post in\n  #release."), Miss: fx.Described("Write C#.\n# a comment")},
		{Rule: "name-missing", Raise: fx.Named(`" "`), Miss: sound, Severity: "note"},
		{
			Rule: "name-missing", Raise: fx.Skill("description: d", "b"), Miss: fx.Raw("No frontmatter."),
			Options: asPortable, Severity: "error",
		},
		{Rule: "name-format", Raise: fx.Named("Demo"), Miss: fx.Named("données-ｐｄｆ-2"), Severity: "note", Line: 2},
		{Rule: "name-format", Raise: fx.Named("a--b"), Miss: fx.Named("a-b")},
		{Rule: "name-format", Raise: fx.Named(x(65)), Miss: fx.Named(x(64))},
		{Rule: "name-directory", Raise: fx.Named("other"), Miss: fx.Named("ｄｅｍｏ")},
		{Rule: "reserved-word", Raise: fx.Named("my-claude"), Miss: fx.Described("For Claude.")},
		{
			Rule: "reserved-directory", Raise: fx.Files{".claude/skills/Synced/SKILL.md": source},
			Miss: fx.Files{"skills/synced/SKILL.md": source, ".claude-plugin/plugin.json": "{}"},
		},
		{
			Rule: "too-deep", Severity: "error",
			Raise: fx.Files{".claude/skills/group/demo/SKILL.md": source},
			Miss:  fx.Files{".claude/skills/demo/SKILL.md": source, ".claude/skills/demo/template/SKILL.md": source},
		},
		{
			Rule: "too-deep", Severity: "error",
			Raise: fx.Files{"skills/group/demo/SKILL.md": source, manifest: `{"name":"p"}`},
			Miss:  fx.Files{"skills/group/demo/SKILL.md": source, manifest: `{"name":"p","skills":"./skills/group"}`},
		},
		{Rule: "too-deep", Raise: fx.Files{"skills/group/demo/SKILL.md": source}, Miss: sound, Severity: "note"},
		{
			Rule: "plugin-manifest", Severity: "error",
			Raise: sound.With("../../"+manifest, `{"name":"p","skills":["demo"]}`),
			Miss:  sound.With("../../"+manifest, `{"name":"p","skills":["./skills/demo"]}`),
		},
		{
			Rule: "hidden-by-settings", Raise: settings(`{"skillOverrides":{"demo":"off"}}`),
			Miss: settings(`{"skillOverrides":{"demo":"on"}}`),
		},
		{Rule: "hidden-by-settings", Raise: settings(`{"skillOverrides":{"demo":"name-only"}}`), Miss: settings(`{}`)},
		{
			Rule: "hidden-by-settings", Raise: settings(`{"permissions":{"deny":["Skill"]}}`),
			Miss: settings(`{"permissions":{"deny":["Skill(a)"]}}`),
		},
		{
			Rule: "shell-in-example", Raise: fx.Body("```md\nSum: !`python3 totals.py`\n```"),
			Miss: fx.Body("Sum: !`date`\n```\nhi!`x`\n```"), Line: 6,
		},
		{
			Rule: "shell-in-example", Raise: fx.Body("```md\n!`npx info`\n```"),
			Miss: fx.Body("```json\n!`npx info`\n```"),
		},
		{
			Rule: "shell-in-example", Raise: fx.Body("```\n# Plan\n!`date`\n```"),
			Miss: fx.Body("```\n# Plan\n!`cat part.md`\n```"),
		},
		{Rule: "unknown-field", Raise: fx.Front("user_invocable: true"), Miss: sound, Severity: "note"},
		{Rule: "description-missing", Raise: fx.Described("[a, b]"), Miss: fx.Described("a, b"), Severity: "warn"},
		{Rule: "description-length", Raise: fx.Described(x(1025)), Miss: fx.Described(x(1024))},
		{Rule: "xml-tag", Raise: fx.Described("Takes a <file>."), Miss: fx.Described("If a < b and c > d.")},
		{
			Rule: "unknown-field", Raise: fx.Front("user_invocable: false"), Miss: fx.Front("user-invocable: false"),
			Severity: "warn", Line: 4,
		},
		{
			Rule: "unknown-field", Raise: fx.Front("model: opus"), Miss: fx.Front("license: MIT"), Options: asPortable,
			Severity: "error",
		},
		{
			Rule: "field-value", Raise: fx.Front("background: maybe"),
			Miss: fx.Front("background: Off\nargument-hint: [file]\nmetadata: {n: 1}"), Severity: "error",
		},
		{Rule: "field-value", Raise: fx.Front("effort: huge"), Miss: fx.Front("effort: xhigh\npaths:")},
		{
			Rule: "field-value", Raise: fx.Front("compatibility: " + x(501)), Miss: fx.Front("compatibility: " + x(500)),
			Severity: "note",
		},
		{
			Rule: "field-value", Raise: fx.Front("metadata: {n: 1}"), Miss: fx.Front(`metadata: {n: "1"}`),
			Options: asPortable, Severity: "error",
		},
		{
			Rule: "listing-truncated", Raise: fx.Described("d\nwhen_to_use: " + x(1533)),
			Miss: fx.Described("d\nwhen_to_use: " + x(1532)),
		},
		{
			// "- demo: Use when asked.\n- more: Use when asked." has 47 characters.
			Rule: "listing-budget", Options: lint.Options{ListingBudget: 47},
			Raise: sound.With("../more2/SKILL.md", source),
			Miss: sound.With("../more/SKILL.md", source).
				With("../manual/SKILL.md", "---\ndisable-model-invocation: true\n---\n"),
		},
		{
			Rule: "manual-only", Raise: fx.Front("disable-model-invocation: yes"),
			Miss: fx.Front("disable-model-invocation: no"),
		},
		{
			Rule: "unreachable", Raise: fx.Front("disable-model-invocation: true\nuser-invocable: false"),
			Miss: fx.Front("user-invocable: false"),
		},
		{Rule: "path-gated", Raise: fx.Front("paths: ['*.go']"), Miss: fx.Front("paths: []")},
		{Rule: "fork-only-field", Raise: fx.Front("agent: Explore"), Miss: fx.Front("agent: Explore\ncontext: fork")},
		{Rule: "body-size", Raise: fx.Body(strings.Repeat("a\n", 500)), Miss: fx.Body(strings.Repeat("a\n", 499))},
		{Rule: "body-size", Raise: fx.Body(x(17503)), Miss: fx.Body(x(17502))},
		{
			Rule: "broken-link", Raise: fx.Body("a\n[b](b.md)"),
			Miss: fx.Body("`[b](b.md)` [c](https://c) [d](#d) [e]({dir}/e.md)\n```\n[f](f.md)\n```\n<!-- [g](g.md) " +
				"-->\n\n[h]: h.md"), Line: 6,
		},
		{
			Rule: "broken-link", Raise: fx.Body("[b](B.md)").With("b.md", ""), Miss: fx.Body("[b](a%20b.md#top) [dir](.)").
				With("a b.md", ""),
		},
		{
			Rule: "broken-link", Raise: fx.Body("[a](r/a.md)").With("r/a.md", "[b](r/b.md)").
				With("r/b.md", ""), Miss: fx.Body("[a](r/a.md)").With("r/a.md", "[b](b.md)").With("r/b.md", ""),
		},
		{
			Rule: "broken-link", Raise: fx.Body("[a](a.md)").With("a.md", "-> a.md"), Miss: fx.Body("[a](a.md)").
				With("a.md", "[back](SKILL.md)"),
		},
		{Rule: "broken-link", Raise: fx.Body("Write [the title](url)."), Miss: sound, Severity: "note"},
		{Rule: "broken-link", Raise: fx.Body("[a](url)"), Miss: sound, Options: asPortable, Severity: "error"},
		{
			Rule: "broken-link", Raise: fx.Body("[a](templates/a.md)").With("templates/a.md", "[b](b.md)"),
			Miss: sound, Severity: "note",
		},
		{
			Rule: "missing-file", Raise: fx.Body("Load `references/times.md`."), Severity: "error", Line: 5,
			Miss: fx.Body("Load `references/times.md`.").With("references/times.md", ""),
		},
		{
			Rule: "missing-file", Raise: fx.Body("Load `references/times.md`.").With("references/Times.md", ""),
			Miss: fx.Body("Load `references/times.md`.").With("../../references/times.md", ""), Severity: "error",
		},
		{
			Rule: "missing-file", Raise: fx.Body("See FORMS.md.").With("forms.md", ""), Severity: "error",
			Miss: fx.Body("Edit `src/main.go`, then `docs/plan.md`, and see [references/a.md](a.md).").With("a.md", ""),
		},
		{
			Rule: "missing-file", Raise: fx.Body("- The tea skill has more\n  (`references/a.md`)."), Severity: "note",
			Miss: fx.Body("Read `reference/notes.md` in the project."),
		},
		{
			Rule: "broken-link", Raise: fx.Body("[a](a.md)").With("a.md", "[Usage](docs/usage.md)"),
			Miss: sound, Severity: "note",
		},
		{
			Rule: "broken-link", Raise: fx.Body("```md\n```sh\nls\n```\n\n[a](a.md)\n\n```"),
			Miss: sound, Severity: "note",
		},
		{
			Rule: "broken-link", Raise: fx.Body("```md\n```sh\nls\n```\n```\n```\n\n[a](a.md)"),
			Miss: sound, Severity: "error",
		},
		{Rule: "broken-link", Raise: fx.Body("```\n├── a.md\n```\n[a](a.md)"), Miss: sound, Severity: "note"},
		{
			Rule: "broken-link", Raise: fx.Body("```\n├── SKILL.md\n└── a.md\n```\n[a](a.md)"),
			Miss: sound, Severity: "error",
		},
		{Rule: "broken-link", Raise: fx.Body("[a](a.md), created by `init`"), Miss: sound, Severity: "note"},
		{Rule: "missing-file", Raise: fx.Body("See `references/01-06.md`."), Miss: sound, Severity: "note"},
		{
			Rule: "missing-file", Raise: fx.Body("| Kind | Example |\n|---|---|\n| Guide | `references/a.md` |"),
			Miss: sound, Severity: "note",
		},
		{
			Rule: "missing-file", Raise: fx.Body("| Kind | File |\n|---|---|\n| Guide | `references/a.md` |"),
			Miss: sound, Severity: "error",
		},
		{Rule: "missing-file", Raise: fx.Body("Save it as `references/plan.md`."), Miss: sound, Severity: "note"},
		{
			Rule: "missing-file", Raise: fx.Body("Load the tea skill.\n\nRead `references/a.md`.").
				With("../tea/references/a.md", ""),
			Miss: sound, Severity: "note",
		},
		{
			Rule: "unknown-field", Raise: fx.Front("origin: us"), Miss: fx.Front("team: us"), Severity: "note",
			Options: lint.Options{AllowedFields: []string{"team"}},
		},
		{
			Rule: "deep-reference", Raise: fx.Body("[a](a.md)").With("a.md", "[b](b.md)").
				With("b.md", ""), Miss: fx.Body("[a](a.md) `b.md`").With("a.md", "[b](b.md)").With("b.md", ""),
		},
	})
}

func TestFindingsShowWhatTheModelSees(t *testing.T) {
	for want, files := range map[string]fx.Files{
		`never sees "#release when asked."`:     fx.Described("Post in #release when asked."),
		`sees the description "Do it."`:         fx.Described(`"unclosed`),
		`sees the description "---"`:            fx.Raw("\n---\ndescription: d\n---\n"),
		`the model sees "Do it."`:               fx.Skill("name: demo", "Do it."),
		`never sees "lost"`:                     fx.Described("d\nwhen_to_use: " + strings.Repeat("x", 1531) + "lost"),
		`did you mean "user-invocable"?`:        fx.Front("user_invocable: true"),
		"skill.md must be called SKILL.md":      {fx.Dir + "skill.md": ""},
		"a no-break space":                      fx.Described("d\nmodel:\u00a0opus"),
		"lines end with CR alone":               fx.Raw("---\rname: demo\r---\r"),
		"with CRLF line ends":                   fx.Raw("---\r\nname: demo\r\ndescription: Use when: asked\r\n---\r\n"),
		"1000001 bytes, and the limit is 10000": fx.Raw(strings.Repeat("x", 1_000_001)),
	} {
		findings := fx.Lint(t, files, lint.Options{}, Pack()).Findings
		if len(findings) != 1 || !strings.Contains(findings[0].Locations[0].Observed, want) {
			t.Errorf("want one finding with %q, got %+v", want, findings)
		}
	}
}

// described is a collection whose descriptions have about so many characters in all.
func described(characters int) *fake.Scenario {
	s := &fake.Scenario{}
	for i := range characters / 300 {
		s.Skills = append(s.Skills, fake.Skill{Name: fmt.Sprint("s", i), Description: strings.Repeat("word ", 59) + "ends"})
	}
	return s
}

func TestTheBudgetIsThatOfTheDefaultModel(t *testing.T) {
	for characters, isOver := range map[int]bool{13_739: false, DefaultBudget: true} {
		scenario := described(characters)
		files := fx.Files{}
		for _, s := range scenario.Skills {
			files[".claude/skills/"+s.Name+"/SKILL.md"] = s.File()
		}
		findings := fx.Lint(t, files, lint.Options{}, Pack()).Findings
		if (len(findings) > 0) != isOver || isOver && findings[0].Severity != lint.Warning {
			t.Errorf("%d characters: %+v", characters, findings)
		}
	}
}

func TestTheRealCLIHasTheSameBudget(t *testing.T) {
	request := testkit.Real(t, described(2*DefaultBudget)).PlainRequest("hello")
	_, listing, _ := strings.Cut(request, `\n- s0`)
	listing, _, _ = strings.Cut(listing, `\n\n`)
	if len(listing) < DefaultBudget*95/100 || len(listing) > DefaultBudget*105/100 {
		t.Errorf("the listing has about %d characters", len(listing))
	}
}

func TestFixturesAndRetiredSkillsGetOnlyNotes(t *testing.T) {
	for dir, want := range map[string]lint.Verdict{
		"test-fixtures/bad/": lint.Approved, "_archive/skills/old/": lint.Approved,
		"skills/tests/": lint.Rejected, "testing/bad/": lint.Rejected,
	} {
		files := fx.Files{dir + "SKILL.md": "No frontmatter."}
		if got := fx.Lint(t, files, lint.Options{}, Pack()).Verdict; got != want {
			t.Errorf("%s: %s", dir, got)
		}
		if fx.Lint(t, files, lint.Options{Strict: true}, Pack()).Verdict != lint.Rejected {
			t.Errorf("%s passes under --strict", dir)
		}
	}
}
