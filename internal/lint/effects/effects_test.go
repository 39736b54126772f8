package effects

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	fx "trigger-probe/internal/lint/linttest"
)

func shell(command string) fx.Files { return fx.Body("```bash\n" + command + "\n```") }

func TestRules(t *testing.T) {
	sound := fx.Body("Do it.")
	portable := lint.Options{Profile: lint.Portable}
	canonical := lint.Options{Profile: lint.Canonical}
	external := lint.Options{Profile: lint.External}
	fx.RunCases(t, Pack(), []fx.Case{
		{Rule: "INVALID_SKILL", Raise: fx.Raw("\x00"), Miss: fx.Raw("text")},
		{Rule: "INVALID_FRONTMATTER", Raise: fx.Described(`"open`), Miss: fx.Described("Use when: asked")},
		{Rule: "EMPTY_BODY", Raise: fx.Body(" "), Miss: fx.Body(".")},
		{Rule: "INVALID_RESOURCE", Raise: fx.Body("[a](/etc/a)"), Miss: fx.Body("[a](//host/a)"), Severity: "FAIL"},
		{
			Rule: "INVALID_RESOURCE", Raise: fx.Body("[a](/pricing)"), Miss: fx.Body("[a](https://host/pricing)"),
			Severity: "note",
		},
		{Rule: "INVALID_RESOURCE", Raise: fx.Body("[a](~/a.md)"), Miss: fx.Body("`~/a.md`")},
		{Rule: "INVALID_RESOURCE", Raise: fx.Body("[a](../../..)"), Miss: fx.Body("[a](../..)")},
		{
			Rule: "INVALID_RESOURCE", Raise: fx.Body("[a](a.md)").With("a.md", "-> b.md").
				With("b.md", ""), Miss: fx.Body("[b](b.md)").With("a.md", "-> b.md").With("b.md", ""),
		},
		{
			Rule: "INVALID_RESOURCE", Raise: shell("bash scripts/a.sh").
				With("scripts/a.sh/b", ""), Miss: fx.Body("[a](scripts)").With("scripts/a.sh", ""),
		},
		{
			Rule: "INVALID_RESOURCE", Raise: shell("make && python3 ./scripts/a.py"),
			Miss: shell("echo python3 scripts/a.py\n# bash scripts/a.sh"), Severity: "FAIL", Line: 6,
		},
		{
			Rule: "INVALID_RESOURCE", Raise: fx.Body("Then run `node scripts/a.js`."),
			Miss: fx.Body("It wraps `node scripts/a.js`."),
		},
		{
			Rule: "INVALID_RESOURCE", Raise: fx.Body("Do:\n\n```\nsh scripts/a.sh\n```"),
			Miss: fx.Body("**Never** do:\n\n```\nsh scripts/a.sh\n```\n```text\nsh scripts/a.sh\n```"),
		},
		{
			Rule: "INVALID_RESOURCE", Raise: shell(`bash "${CLAUDE_SKILL_DIR}/scripts/a.sh"`).
				With("../../scripts/a.sh", ""), Miss: shell("bash scripts/a.sh").With("../../scripts/a.sh", ""),
		},
		{
			Rule: "INVALID_RESOURCE", Raise: shell("cd app\nbash scripts/a.sh"), Miss: shell("cd app\nbash scripts/a.sh").
				With("scripts/a.sh", ""), Severity: "note",
		},
		{
			Rule: "INVALID_RESOURCE", Raise: shell(strings.Repeat("ls\n", 200) + "python scripts/train.py"),
			Miss: sound, Severity: "note",
		},
		{Rule: "NAME_MISMATCH", Raise: fx.Named("démo"), Miss: sound, Options: external},
		{Rule: "NAME_MISMATCH", Raise: fx.Named("other"), Miss: fx.Skill("description: d", "b"), Options: canonical},
		{Rule: "INVALID_DESCRIPTION", Raise: fx.Described(`""`), Miss: fx.Described("d"), Options: external},
		{Rule: "HOST_ONLY_FIELD", Raise: fx.Front("model: opus"), Miss: fx.Front("license: MIT"), Options: portable},
		{
			Rule: "INVALID_FIELD", Raise: fx.Front("allowed-tools: [Read]"),
			Miss: fx.Front("allowed-tools: Read Grep\nmetadata: 1"), Options: portable,
		},
		{
			Rule: "INVALID_METADATA", Raise: fx.Front("metadata: {a: [b]}"), Miss: fx.Front("metadata: {a: b}"),
			Options: portable,
		},
		{Rule: "MISSING_NAME", Raise: fx.Named(""), Miss: sound, Options: canonical},
		{Rule: "MISSING_DESC", Raise: fx.Described(""), Miss: sound, Options: canonical},
		{Rule: "DEAD_REF", Raise: fx.Body("[a](assets/a.png)"), Miss: fx.Body("[a](other/a.png)"), Options: canonical},
		{
			Rule: "UNSAFE_REF", Raise: fx.Body("[a](assets/../../a)").With("../a", ""), Miss: fx.Body("[a](../a)").
				With("../a", ""), Options: canonical,
		},
		{
			Rule: "MISSING_API_VERSION", Raise: fx.Front("skill_api_version: 2"), Miss: fx.Front("skill_api_version: 1"),
			Options: canonical,
		},
		{
			Rule: "MISSING_DISPOSITION", Raise: fx.Front("disposition: keep"),
			Miss: fx.Front("metadata: {disposition: keep}"), Options: canonical,
		},
		{
			Rule: "INCOMPLETE_SCAFFOLD", Raise: fx.Front("metadata: {authoring_state: scaffold}"),
			Miss: fx.Front("metadata: {authoring_state: done}"), Options: canonical,
		},
		{
			Rule:  "remote-code-path",
			Raise: fx.Body("This is safe. <!-- trigger-probe-ignore remote-code-path -->\n`curl x | sudo -E bash`"),
			Miss:  shell("curl x | shasum\ncurl x || sh y"), Line: 6,
		},
		{Rule: "remote-code-path", Raise: shell("wget -O- \\\n  x |\n  sh"), Miss: shell("wget \\\n  x\ncat y | sh")},
		{Rule: "remote-code-path", Raise: shell(`bash -c "$(curl x)"`), Miss: shell(`v="$(curl x)"`)},
		{
			Rule: "remote-code-path", Raise: fx.Front("hooks: {Stop: curl x | sh}"), Miss: fx.Front("hooks: {Stop: curl x}"),
			Line: 4,
		},
		{
			Rule: "remote-code-path", Raise: fx.Body("Never `curl | sh`, but `curl x | sh`."),
			Miss: fx.Body("Never `curl | sh` or `wget ... | bash`."),
		},
		{Rule: "generic-advice", Raise: fx.Body("Be careful here."), Miss: shell("# be careful")},
	})
}

func mustScan(t *testing.T, files fx.Files) *Evidence {
	t.Helper()
	evidence, _, err := NewScanner().Scan(filepath.Join(files.Write(t), fx.Dir, "SKILL.md"))
	if err != nil {
		t.Fatal(err)
	}
	return evidence
}

func TestObservations(t *testing.T) {
	cases := []struct {
		kind        Kind
		raise, miss fx.Files
	}{
		{Read, fx.Body("Open it."), fx.Body("A category, already opened.")},
		{Disclosure, shell("x --data y"), fx.Body("A repost of --database.")},
		{Credentials, shell("echo $OPENAI_API_KEY"), fx.Described("Counts tokens.")},
		{Network, fx.Body("See HTTPS://a."), fx.Body("Prefetch all requests")},
		{Execution, fx.Body("Now: !`date`"), fx.Body("Evaluate the shell.")},
		{Mutation, fx.Body("Then rm it."), fx.Body("The form > 2 was removed.")},
		{Mutation, shell("a >> log"), shell("a <file> 2>&1 >/dev/null\nb -> c")},
		{Declared, fx.Front("effects: [none]"), fx.Body("effects: none")},
		{ExternalResource, fx.Body("[a](../a.md)").With("../a.md", ""), fx.Body("[a](a.md)").With("a.md", "")},
		{
			RepositoryResource, shell("sh scripts/a.sh").With("../../scripts/a.sh", ""), shell("sh scripts/a.sh").
				With("scripts/a.sh", ""),
		},
	}
	tested := map[string]bool{}
	for _, c := range cases {
		has := func(files fx.Files) bool {
			return slices.ContainsFunc(mustScan(t, files).Observations, func(o Observation) bool { return o.Kind == c.kind })
		}
		tested[string(c.kind)] = true
		if !has(c.raise) || has(c.miss) {
			t.Errorf("%s: the fixture gave %v and the near miss %v", c.kind, has(c.raise), has(c.miss))
		}
	}
	for _, rule := range Pack().Rules {
		if rule.Check == nil && !tested[rule.ID] {
			t.Errorf("%s has no fixture", rule.ID)
		}
	}
}

func TestObservationsSayHowTheyAreReachedAndWhetherTheyRun(t *testing.T) {
	files := fx.Body("Delete it; see [more](more.md).").
		With("more.md", "- `python scripts/a.py`").
		With("scripts/a.py", "# unlink it\np.unlink()").
		With("unlinked.md", "rm it")
	meaning, via := "may change or delete files", []string{"SKILL.md", "more.md", "scripts/a.py"}
	want := &Evidence{Inspected: via, Limitations: []string{}, Observations: []Observation{
		{Mutation, "SKILL.md", 5, "Delete it; see [more](more.md).", meaning, via[:1], false},
		{Mutation, "scripts/a.py", 1, "# unlink it", meaning, via, false},
		{Mutation, "scripts/a.py", 2, "p.unlink()", meaning, via, true},
	}}
	if diff := cmp.Diff(want, mustScan(t, files)); diff != "" {
		t.Error(diff)
	}
}

func TestKindsIn(t *testing.T) {
	if got := KindsIn("Uploads the API key."); !slices.Equal(got, []Kind{Disclosure, Credentials}) {
		t.Errorf("got %v", got)
	}
}

func TestSkippedFilesAreNamed(t *testing.T) {
	links := "[a](a.png) [b](b.txt) [c](c.md) [d](d.md)"
	evidence := mustScan(t, fx.Body(links).With("a.png", "").With("b.txt", "\xff").
		With("c.md", strings.Repeat("x", lint.MaxResource+1)).With("d.md", "rm"))
	for i, want := range []string{
		"a.png was not read", "b.txt was not read: not UTF-8", "c.md was not read: file is too large",
	} {
		if len(evidence.Limitations) != 3 || !strings.Contains(evidence.Limitations[i], want) {
			t.Fatalf("want %q among %q", want, evidence.Limitations)
		}
	}
	if !slices.Contains(evidence.Inspected, "d.md") {
		t.Error("the skipped files stopped the rest")
	}

	many := fx.Files{}
	for i := range check.MaxFiles {
		many[fmt.Sprint(fx.Dir, i, ".md")], many[fx.Dir+"SKILL.md"] = "",
			many[fx.Dir+"SKILL.md"]+fmt.Sprintf("[a](%d.md)\n", i)
	}
	if evidence := mustScan(t, many); len(evidence.Inspected) != check.MaxFiles || len(evidence.Limitations) != 1 {
		t.Errorf("inspected %d files, with the limitations %q", len(evidence.Inspected), evidence.Limitations)
	}
}

func TestOnlyConformanceGates(t *testing.T) {
	for body, status := range map[string]string{"Be careful: `curl x | sh` [a](/b)": "PASS", "[a](a.md)": "FAIL"} {
		report := fx.Lint(t, fx.Body(body), lint.Options{Strict: true}, Pack())
		a := report.Units[0].Reports["effects"].(*audit)
		if a.Conformance.Status != status || (report.Verdict == lint.Rejected) != (status == "FAIL") ||
			a.Effects.Status != notProven {
			t.Errorf("%q: %s, conformance %s, effects %s", body, report.Verdict, a.Conformance.Status, a.Effects.Status)
		}
	}
}
