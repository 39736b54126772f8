package change

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trigger-probe/internal/git/gittest"
	"trigger-probe/internal/lint"
	fx "trigger-probe/internal/lint/linttest"
	"trigger-probe/internal/lint/packs"
)

// branch commits before on main and then after, alone, on another branch.
func branch(t *testing.T, before, after fx.Files) string {
	t.Helper()
	dir := gittest.New(t, before)
	gittest.Run(t, dir, "checkout", "-b", "work")
	gittest.Run(t, dir, "rm", "-r", ".")
	gittest.Commit(t, dir, after)
	return dir
}

func judge(t *testing.T, path, ref string, names ...string) *lint.Report {
	t.Helper()
	selected, err := packs.Select(append(names, "spec", "effects"))
	if err != nil {
		t.Fatal(err)
	}
	options := &lint.Options{Packs: selected, Profile: lint.ClaudeCode, Strict: true, Evidence: true, ListingBudget: 100}
	targets, err := lint.Find([]string{path}, options)
	if err != nil {
		t.Fatal(err)
	}
	return Run(targets, options, ref)
}

func TestScope(t *testing.T) {
	const old = "[a](gone.md)"
	lines := func(n int) fx.Files { return fx.Body(strings.Repeat("a\n", n)) }
	agent := func(body string) fx.Files {
		return fx.Files{".claude/agents/a.md": "---\nname: a\ndescription: Reads.\ntools: Read\n---\n" + body + "\n"}
	}
	sibling := func(description string) fx.Files {
		return fx.Body("a").With("../more/SKILL.md",
			"---\nname: more\ndescription: "+strings.Repeat("x", 100)+description+"\n---\na")
	}
	for name, c := range map[string]struct {
		before, after fx.Files
		want          string // the verdict, then each location
	}{
		"an old defect moves": {fx.Body(old), fx.Body("New.\n\n" + old), "approved; 7 broken-link filed"},
		"a new defect beside it": {
			fx.Body(old), fx.Body(old + "\n\n[b](lost.md)"), "rejected; 5 broken-link filed; 7 broken-link now in the diff",
		},
		"the same defect again": {
			fx.Body(old), fx.Body("See " + old + "\n\nA.\n\n" + old),
			"rejected; 5 broken-link now in the diff; 9 broken-link filed",
		},
		"its sentence is edited": {
			fx.Body(old + " and\nso on."), fx.Body(old + " and\nso forth."), "rejected; 5 broken-link now in the diff",
		},
		"the next sentence is edited": {
			fx.Body(old + ".\nSo on."), fx.Body(old + ".\nSo forth."), "approved; 5 broken-link filed",
		},
		"its list item is cut": {
			fx.Body("- " + old + ".\n  B.\n  C."), fx.Body("- " + old + ".\n  C."), "rejected; 5 broken-link now in the diff",
		},
		"only line ends change": {
			fx.Body(old), fx.Raw(strings.ReplaceAll(fx.Body(old)[fx.Dir+"SKILL.md"], "\n", "\r\n")),
			"approved; 5 broken-link filed",
		},
		"a linked file is deleted": {
			fx.Body("A.\n\n[a](r/a.md)").
				With("r/a.md", "a"), fx.Body("A.\n\n[a](r/a.md)"), "rejected; 7 broken-link newly broken",
		},
		"a named file is deleted": {
			fx.Body("Read `r/a.md`.").With("r/a.md", "a"), fx.Body("Read `r/a.md`."), "rejected; 5 broken-link newly broken",
		},
		"a shared file is deleted": {
			fx.Body("[a](../a.md)").With("../a.md", "a"), fx.Body("[a](../a.md)"), "rejected; 5 broken-link newly broken",
		},
		"an unused file is deleted": {fx.Body("A.").With("r/a.md", "a"), fx.Body("A."), "approved"},
		"a skill is new":            {fx.Files{"README": "a"}, fx.Body(old), "rejected; 5 broken-link now in the diff"},
		"no skill is touched":       {fx.Body(old), fx.Body(old).With("../../README", "a"), "approved"},
		"a field is removed": {
			fx.Body("a"), fx.Skill("name: demo", "a"), "rejected; 1 description-missing newly broken",
		},
		"a limit is crossed":     {lines(400), lines(600), "rejected; 1 body-size newly broken"},
		"an excess grows":        {lines(600), lines(601), "rejected; 1 body-size newly broken"},
		"an excess shrinks":      {lines(600), lines(599), "approved; 1 body-size filed"},
		"a full listing grows":   {sibling(""), sibling("x"), "rejected; 1 listing-budget newly broken"},
		"a full listing shrinks": {sibling("x"), sibling(""), "approved"},
		"a file grows too large": {fx.Body("a"), lines(500_000), "rejected; 1 skill-file newly broken"},
		"a closing tag is edited": {
			agent("<constraints>\n\n- A.\n\n</constraints> "), agent("<constraints>\n\n- A.\n\n</constraints>"),
			"rejected; 6 weak_modal_in_rule now in the diff",
		},
		"text between tags is edited": {
			agent("<constraints>\n\n- A.\n\n</constraints>"), agent("<constraints>\n\n- B.\n\n</constraints>"),
			"approved; 6 weak_modal_in_rule filed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := judge(t, branch(t, c.before, c.after), "main", "subagent")
			got := string(report.Verdict)
			for _, f := range report.Findings {
				for _, at := range f.Locations {
					why := at.Touched
					if why == "" {
						why = at.Severity.Name
					}
					got += fmt.Sprintf("; %d %s %s", at.Line, f.Rule, why)
				}
			}
			if got != c.want {
				t.Errorf("got  %s (%+v)\nwant %s", got, report.Blocker, c.want)
			}
		})
	}
}

func TestAFiledFindingIsRecordedTheSameEverywhere(t *testing.T) {
	before := fx.Body("[a](gone.md)").With("../ISSUES.md", "")
	dir := branch(t, before, before.With("notes.txt", "new"))
	// The base moves on, and is still compared from where the branch left it.
	gittest.Run(t, dir, "checkout", "main")
	gittest.Commit(t, dir, fx.Body("Fixed."))
	gittest.Run(t, dir, "checkout", "work")
	clone := t.TempDir()
	gittest.Run(t, clone, "clone", dir, ".")

	report := judge(t, dir, "main")
	f := report.Findings[0]
	want := &lint.IssuesEntry{
		Path: "skills/ISSUES.md", Heading: "instructions:skill:definition:skills/demo/SKILL.md:broken-link",
	}
	if f.Severity != lint.Filed || len(f.BaseRefEvidence) != 82 || f.BaseRefEvidence != report.Scope ||
		!cmp.Equal(f.IssuesEntry, want) {
		t.Errorf("got %+v, %+v", f, f.IssuesEntry)
	}
	t.Chdir(filepath.Join(clone, fx.Dir))
	here, _ := json.Marshal(judge(t, dir, "main", "all"))
	there, _ := json.Marshal(judge(t, ".", "origin/main", "all"))
	if diff := cmp.Diff(string(here), string(there)); diff != "" || len(here) == 0 {
		t.Errorf("a clone gives other bytes: %s", diff)
	}
}

func TestBlocked(t *testing.T) {
	write := func(files fx.Files) func(*testing.T, string) {
		return func(t *testing.T, dir string) { t.Helper(); gittest.Write(t, dir, files) }
	}
	for name, c := range map[string]struct {
		prepare           func(t *testing.T, dir string)
		path, ref, reason string
	}{
		"an edit": {write(fx.Body("c")), ".", "main", "skills/demo/SKILL.md has uncommitted work"},
		"an untracked file": {
			write(fx.Files{fx.Dir + "new.md": ""}), ".", "main", "skills/demo/new.md has uncommitted work",
		},
		"a change elsewhere": {write(fx.Files{"README": ""}), ".", "main", ""},
		"a deleted skill": {func(t *testing.T, dir string) {
			t.Helper()
			gittest.Run(t, dir, "rm", "-r", "skills/more")
		}, ".", "main", "skills/more/SKILL.md has uncommitted work"},
		"an unknown ref":      {write(nil), ".", "nope", `"nope" names no commit`},
		"an unchanged file":   {write(nil), fx.Dir + "SKILL.md", "HEAD", "is unchanged"},
		"an unchanged folder": {write(nil), fx.Dir, "HEAD", ""},
		"no repository": {func(t *testing.T, dir string) {
			t.Helper()
			if err := os.Rename(filepath.Join(dir, ".git"), filepath.Join(t.TempDir(), "moved")); err != nil {
				t.Fatal(err)
			}
		}, ".", "main", "find the git repository"},
		"a symlink out": {func(t *testing.T, dir string) {
			t.Helper()
			err := os.Symlink(filepath.Join(gittest.New(t, fx.Body("a")), fx.Dir), filepath.Join(dir, "skills/a-link"))
			if err != nil {
				t.Skip("no symlinks here:", err)
			}
		}, ".", "main", "leads outside the repository"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			more := "---\nname: more\ndescription: d\n---\na"
			dir := branch(t, fx.Body("a").With("../more/SKILL.md", more), fx.Body("b").With("../more/SKILL.md", more))
			c.prepare(t, dir)
			report := judge(t, filepath.Join(dir, c.path), c.ref)
			if b := report.Blocker; c.reason == "" && report.Verdict != lint.Approved ||
				c.reason != "" && (report.Verdict != lint.Blocked || !strings.Contains(b.Reason,
					c.reason) || b.Operation == "" || b.JudgingFinished) {
				t.Errorf("got %s: %+v", report.Verdict, b)
			}
		})
	}
}

func TestALostObjectBlocks(t *testing.T) {
	dir := branch(t, fx.Body("a"), fx.Body("b").With("a.txt", ""))
	gittest.Commit(t, dir, fx.Body("[a](a.txt)"))
	const emptyBlob = "e6/9de29bb2d1d6434b8b29ae775ad8c2e48c5391"
	if err := os.Remove(filepath.Join(dir, ".git/objects", emptyBlob)); err != nil {
		t.Skip("git stores objects in another way:", err)
	}
	if b := judge(t, dir, "main").Blocker; b == nil || !strings.HasPrefix(b.Operation, "git ") {
		t.Errorf("got %+v", b)
	}
}

func TestACommitDuringTheRunBlocksAndKeepsTheFindings(t *testing.T) {
	dir := branch(t, fx.Body("a"), fx.Body("b"))
	commits := lint.Rule{ID: "commits", Severity: lint.Error, Check: func(*lint.Unit) []lint.Hit {
		gittest.Commit(t, dir, nil)
		return lint.At(0, "found")
	}}
	options := &lint.Options{Packs: []*lint.Pack{{Kind: lint.Skill, Rules: []lint.Rule{commits}}}}
	targets, err := lint.Find([]string{dir}, options)
	if err != nil {
		t.Fatal(err)
	}
	report := Run(targets, options, "main")
	b := report.Blocker
	if b == nil || !b.JudgingFinished || !strings.Contains(b.Reason, "HEAD moved") || len(report.Findings) != 1 {
		t.Errorf("got %+v with %d findings", b, len(report.Findings))
	}
}
