package packs

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"trigger-probe/internal/lint"
	fx "trigger-probe/internal/lint/linttest"
	"trigger-probe/internal/lint/output"
)

var update = flag.Bool("update", false, "rewrite docs/lint-rules.md")

const referenceHead = `# Lint rules

<!-- Generated from the rules by: go test ./internal/lint/packs -update -->

[lint.md](lint.md) says how to run these and what each severity does. A severity after a profile's name replaces the
first under that ` + "`--profile`" + `. Phrases match in any letter case, and N is a whole number.
`

func TestTheRuleReferenceIsCurrent(t *testing.T) {
	const path = "../../../docs/lint-rules.md"
	want := referenceHead + string(output.RuleTables(All()))
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is stale (%v); run: go test ./internal/lint/packs -update", path, err)
	}
}

func TestRulesAreWellFormed(t *testing.T) {
	earlier := map[string]bool{}
	for _, pack := range All() {
		own := map[string]bool{}
		for _, rule := range pack.Rules {
			if own[rule.ID] || rule.Help == "" || rule.Severity.Name == "" || rule.SameAs != "" && !earlier[rule.SameAs] {
				t.Errorf("%s/%s is repeated, lacks help or a severity, or is the same as no earlier rule", pack.Name, rule.ID)
			}
			own[rule.ID] = true
		}
		for id := range own {
			earlier[id] = true
		}
	}
}

func TestOneDefectIsOneFindingUntilItIsSilenced(t *testing.T) {
	const link = "[a](gone.md)"
	for body, want := range map[string]string{
		link: "broken-link:5 ",
		link + " <!-- trigger-probe-ignore broken-link -->":                        "",
		"<!-- trigger-probe-ignore xml-tag, broken-link: generated -->\n" + link:   "",
		"<!-- trigger-probe-ignore broken-link -->\n" + link + "\n" + link:         "broken-link:7 ",
		"<!-- trigger-probe-ignore body-size: not broken-link -->\n" + link:        "broken-link:6 ",
		strings.Repeat("a\n", 500) + "<!-- trigger-probe-ignore body-size -->":     "",
		strings.Repeat("a\n", 500) + "```\n# trigger-probe-ignore body-size \n```": "body-size:1 ",
	} {
		got := ""
		for _, f := range fx.Lint(t, fx.Body(body), lint.Options{}, All()[:2]...).Findings {
			for _, at := range f.Locations {
				got += fmt.Sprintf("%s:%d ", f.Rule, at.Line)
			}
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", body[max(0, len(body)-80):], got, want)
		}
	}
}

// sample is a stretch of a skill with a bit of everything that the packs look at.
const sample = "## Workflow\n\n### Step\n\nRepeat the **check** until it passes, because the format may change. " +
	"Never guess; " +
	"read [the guide](references/guide.md) and `reference/a.md` instead, and think about which of the listed " +
	"options applies to the request.\n\n" +
	"- Open the file and look at its first lines\n- Do not delete it\n- Compare the result with the expected output\n\n" +
	"| Phase | Action |\n|---|---|\n| one | look at the input |\n\n```bash\npython3 scripts/run.py --input data.csv " +
	"> out.txt\n```\n\n"

// FuzzLint holds every pack to the locations that the output formats rely on.
func FuzzLint(f *testing.F) {
	f.Add("---\nname: demo\ndescription: a #b\ntools: Task\n---\n" + sample)
	f.Add("<objective>A.</objective>\n<!--\nCAPABILITIES_SUMMARY:\n-->\n## Boundaries\n**Never**\n## " +
		"References\n|File|When|\n|-|-|\n|a.md|")
	f.Add("---\n---")
	root := fx.Raw("").With("../../agents/a.md", "").Write(f)
	options := &lint.Options{Packs: All(), Profile: lint.Canonical, Evidence: true}
	targets, err := lint.Find([]string{root}, options)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, source string) {
		workspace := lint.NewWorkspace(sameFile{content: source}, options)
		for _, target := range targets.Units {
			for _, finding := range workspace.Load(target).Lint().Findings {
				for _, at := range finding.Locations {
					if at.Line < 1 || at.Line > 1+strings.Count(source, "\n")+strings.Count(source, "\r") || at.Observed == "" {
						t.Errorf("%s: %+v", finding.Rule, at)
					}
				}
			}
		}
	})
}

// sameFile is the disk, with one content in every file.
type sameFile struct {
	lint.Disk
	content string
}

func (s sameFile) ReadFile(string, int64) ([]byte, error) { return []byte(s.content), nil }

// BenchmarkAllPacks lints skills of 13 kB, each with a reference file and a script.
func BenchmarkAllPacks(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n, "-skills"), func(b *testing.B) {
			files := fx.Files{}
			for i := range n {
				dir := fmt.Sprintf("skills/s%d/", i)
				files[dir+"SKILL.md"] = fmt.Sprintf("---\nname: s%d\ndescription: Use when asked.\n---\n",
					i) + strings.Repeat(sample, 27)
				files[dir+"references/guide.md"] = strings.Repeat("Some words about the format of the file.\n\n", 100)
				files[dir+"scripts/run.py"] = strings.Repeat("print(open(path).read())\n", 50)
			}
			root, options := files.Write(b), &lint.Options{Packs: All(), Profile: lint.ClaudeCode}
			for b.Loop() {
				targets, err := lint.Find([]string{root}, options)
				if err != nil {
					b.Fatal(err)
				}
				output.Lines(lint.Run(targets, options), false)
			}
		})
	}
}
