package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trigger-probe/internal/testkit"
)

func lintWorld(t *testing.T, body string) *testkit.World {
	t.Helper()
	w := testkit.Bare(t)
	writeLintSkill(w, "pdf", body)
	return w
}

func writeLintSkill(w *testkit.World, name, body string) {
	w.Write("skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: Use when asked.\n---\n"+body+"\n")
}

func TestLintIsBriefOnAHealthyCollection(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Read the form. Be careful.")
	writeLintSkill(w, "docx", "Open the document.")
	want := "notes: 1 generic-advice (--verbose lists them)\n" +
		"effects: of the lines, by their words alone, 2 may read files (these are no findings)\n" +
		"approved: 0 gating findings in 2 skills. Static checks do not show that a skill is safe or works.\n"
	if got := w.Run("lint").Exits(0).Out; got != want {
		t.Errorf("got:\n%s", got)
	}
	w.Run("lint", "--verbose").Exits(0, "skills/pdf/SKILL.md:5: suspicion: ")
}

func TestLintGoesOnPastFilesThatItCannotRead(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "[a](gone.md) [b](data.json)")
	w.Write("skills/pdf/data.json", "\x00")
	w.Write("skills/binary/SKILL.md", "\xff\xfe-\x00")
	w.Write("skills/large/SKILL.md", strings.Repeat("x", 1_000_001))
	w.Must(os.MkdirAll(w.Path("skills/folder/SKILL.md"), 0o700))
	w.Run("lint", "skills").Exits(1,
		"skills/binary/SKILL.md:1: error: SKILL.md cannot be used: not UTF-8 text [skill-file]",
		"skills/large/SKILL.md:1: error: SKILL.md cannot be used: file is too large",
		"skills/folder/SKILL.md:1: error: SKILL.md cannot be used: not a regular file",
		`skills/pdf/SKILL.md:5: error: the link to "gone.md" leads nowhere [broken-link]`,
		"limitation: skills/pdf/data.json was not read: not UTF-8 text",
		"rejected: 4 gating findings in 4 skills")
	for _, pack := range []string{"spec", "effects", "gauge", "agentops"} {
		w.Run("lint", "skills/binary", "--pack", pack).Exits(1, "not UTF-8")
	}
}

func TestLintFindsTheUnitOfAPath(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Do it.")
	w.Write("skills/pdf/references/a.md", "")
	w.Write(".claude/agents/a.md", "---\nname: a\ndescription: Reads.\ntools: Read\n---\nRead.\n")
	w.Write("notes.md", "")
	w.Run("lint", "skills/pdf/references/a.md", "skills/pdf", "skills/pdf/SKILL.md", ".claude/agents/a.md").
		Exits(0, "in 1 skill.")
	w.Run("lint", "--pack", "spec,subagent").Exits(0, "in 1 skill and 1 subagent", "not judged: ")
	for want, args := range map[string][]string{
		"add --pack subagent":             {".claude"},
		"lies in no skill":                {"notes.md"},
		"cannot lint gone":                {"gone"},
		"there are none":                  {"skills", "--pack", "subagent"},
		`there is no pack "specs"`:        {"--pack", "specs"},
		`"--profile" flag: want one of`:   {"--profile", "strict"},
		`"--base" flag: it is empty`:      {"--base", ""},
		`--agent-profile ":high" names n`: {"--agent-profile", ":high"},
	} {
		w.Run(append([]string{"lint"}, args...)...).Exits(2, want)
	}
}

func TestLintFormatsKeepUsersTextAsText(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	w.Git("init")
	w.Write("skills/a,b c%/SKILL.md", "---\ndescription: \"d\"\n\"k\\e[2J\\n::error::{0}[x](1)%\": 1\n---\nDo it.\n")
	w.Dir = w.Path("skills")
	w.Run("lint", "-v").Exits(0, `a,b c%/SKILL.md:3: note: unknown key "k\x1b[2J ::error::{0}[x](1)%" [unknown-field]`)
	w.Run("lint", "--format", "github", "--strict").Exits(1,
		`::error file=skills/a%2Cb c%25/SKILL.md,line=3,title=unknown-field (warn)::unknown key "k\x1b[2J `+
			`::error::{0}[x](1)%25"%0AEvery key`)
	w.Run("lint", "--format", "sarif", "--strict").Exits(1).Has(
		"version", `"2.1.0"`,
		"runs.0.results.1.ruleId", `"spec/unknown-field"`,
		"runs.0.results.1.level", `"error"`,
		"runs.0.results.1.message.text", `"unknown key \"k\\\\x1b\\[2J ::error::{{0}}\\[x\\](1)%\""`,
		"runs.0.results.1.locations.0.physicalLocation",
		`{"artifactLocation":{"uri":"skills/a,b%20c%25/SKILL.md"},"region":{"startLine":3}}`)
	w.Run("lint", "--format", "json").Exits(0).
		Has("findings.1.locations.0.observed", `"unknown key \"k\u001b[2J\n::error::{0}[x](1)%\""`)
}

func TestLintJSONHoldsEachPacksOwnReport(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Be careful: `curl x | sh` [a](gone.md)")
	w.Write("skills/binary/SKILL.md", "\xff")
	w.Write(".claude/agents/a.md", "You read.")
	w.Run("lint", "--pack", "all", "--format", "json").Exits(1).Conforms("lint").Has(
		`units.#(path=="skills/pdf/SKILL.md").reports.[gauge.items.#,agentops.pass2.checks.#,`+
			`agentops.rubric.categories.#]`, `[19,8,10]`,
		`units.#(path=="skills/pdf/SKILL.md").reports.effects.[schema_version,conformance.status,effects.status,`+
			`behavior.trials_run,authoring.suspicions.#]`,
		`["skill-audit.v2","FAIL","NOT_PROVEN",0,1]`)
	w.Run("lint", "--list-rules").Exits(0, "broken-link (error): ", "wrapper_logic (blocking): If a skill")
	w.Run("lint", "--list-rules", "--pack", "gauge", "--format", "json").Exits(0).Has("#", "20")
}

func TestLintJudgesAChange(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "[old](gone.md)")
	commit := func(body string) {
		writeLintSkill(w, "pdf", body)
		w.Git("add", "--all")
		w.Git("commit", "--message=change")
	}
	w.Git("init", "--initial-branch=main")
	commit("[old](gone.md)")
	w.Git("checkout", "-b", "work")
	commit("[old](gone.md)\n\nMore.")
	w.Run("lint", "--base", "main").
		Exits(0, "skills/pdf/SKILL.md:5: filed: ", "approved: 0 gating findings in 1 skill, 1 older violation filed")
	w.Run("lint", "--base", "main", "--format", "json").Exits(0).Conforms("lint").
		Has("findings.0.issuesEntry.path", `"ISSUES.md"`)
	commit("[old](gone.md)\n\n[new](lost.md)")
	w.Run("lint", "--base", "main").Exits(1, "skills/pdf/SKILL.md:7: error: ")
	w.Run("lint", "--changed", "--format", "json").Exits(2).Conforms("lint").
		Has("blocked.[operation,exit_code]", `["git rev-parse",128]`)
	writeLintSkill(w, "pdf", "Not committed.")
	w.Run("lint", "--base", "main").Exits(2, "BLOCKED: skills/pdf/SKILL.md has uncommitted work")
}

func TestLintWritesAReportOnlyToANewFileOutsideGit(t *testing.T) {
	t.Parallel()
	w := lintWorld(t, "Do it.")
	w.Git("init")
	before, outside := w.Snapshot("."), filepath.Join(w.Temp, "report.json")
	w.Run("lint", "--report", "report.json").Exits(2, "BLOCKED", "would lie in the git tree")
	w.Run("lint", "--report", outside).Exits(0)
	written := w.Read(outside)
	w.Run("lint", "--report", outside, "--pack", "gauge").Exits(2, "BLOCKED", "judging had finished", "[S1]")
	if !strings.Contains(written, "skill-audit.v2") || w.Read(outside) != written || len(w.Snapshot(".")) != len(before) {
		t.Errorf("the report is missing or was overwritten, or the tree changed: %.200s", written)
	}
}
