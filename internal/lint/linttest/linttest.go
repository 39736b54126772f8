// Package linttest runs packs over fixtures.
package linttest

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"trigger-probe/internal/git/gittest"
	"trigger-probe/internal/lint"
)

// Dir is the folder of the skill that Skill makes.
const Dir = "skills/demo/"

// Files maps paths from a repository's top to contents. A content of "-> x"
// makes a symlink to x.
type Files map[string]string

// Raw is a skill whose SKILL.md is exactly source.
func Raw(source string) Files { return Files{Dir + "SKILL.md": source} }

// Skill is a skill with the given lines of frontmatter, whose body starts on
// the second line after them.
func Skill(front, body string) Files { return Raw("---\n" + front + "\n---\n" + body + "\n") }

// Front is a sound skill with more frontmatter, from line 4 on.
func Front(lines string) Files { return Skill(sound+"\n"+lines, "Do it.") }

// Described is a sound skill with this description on line 3.
func Described(description string) Files {
	return Skill("name: demo\ndescription: "+description, "Do it.")
}

// Named is a sound skill with this name on line 2.
func Named(name string) Files { return Skill("name: "+name+"\ndescription: Use when asked.", "Do it.") }

// Body is a sound skill with this body, from line 5 on.
func Body(body string) Files { return Skill(sound, body) }

const sound = "name: demo\ndescription: Use when asked."

// With adds a file to the skill's folder; "../" leads out of it.
func (f Files) With(name, content string) Files {
	more := maps.Clone(f)
	more[filepath.ToSlash(filepath.Join(Dir, name))] = content
	return more
}

// Write puts the files into a new folder that passes for a repository.
func (f Files) Write(t testing.TB) string {
	t.Helper()
	root := t.TempDir()
	gittest.Write(t, root, Files{".git/HEAD": ""})
	gittest.Write(t, root, f)
	for name, content := range f {
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			path := filepath.Join(root, name)
			if err := cmp.Or(os.Remove(path), os.Symlink(target, path)); err != nil {
				t.Skip("no symlinks here:", err)
			}
		}
	}
	return root
}

// Lint lints the files from their top folder, with every pack's evidence.
func Lint(t testing.TB, files Files, options lint.Options, packs ...*lint.Pack) *lint.Report {
	t.Helper()
	t.Chdir(files.Write(t))
	options.Packs, options.Profile, options.Evidence = packs, cmp.Or(options.Profile, lint.ClaudeCode), true
	targets, err := lint.Find([]string{"."}, &options)
	if err != nil {
		t.Fatal(err)
	}
	return lint.Run(targets, &options)
}

// Case is a fixture that raises a rule, and a near miss that must not.
type Case struct {
	Rule        string
	Raise, Miss Files
	Options     lint.Options
	// Severity and Line, if set, are those of the first location raised.
	Severity string
	Line     int
}

// RunCases runs the cases, and fails if a rule with a check has none.
func RunCases(t *testing.T, pack *lint.Pack, cases []Case) {
	t.Helper()
	for _, rule := range pack.Rules {
		if rule.Check != nil && !slices.ContainsFunc(cases, func(c Case) bool { return c.Rule == rule.ID }) {
			t.Errorf("%s has no fixture", rule.ID)
		}
	}
	for _, c := range cases {
		t.Run(c.Rule, func(t *testing.T) {
			if found := locations(t, pack, c, c.Miss); len(found) > 0 {
				t.Errorf("the near miss raised it: %s", found[0].Observed)
			}
			found := locations(t, pack, c, c.Raise)
			if len(found) == 0 {
				t.Fatal("the fixture did not raise it")
			}
			severity, line := found[0].Severity.Name, found[0].Line
			if cmp.Or(c.Severity, severity) != severity || cmp.Or(c.Line, line) != line {
				t.Errorf("got %s on line %d, want %q on line %d: %s", severity, line, c.Severity, c.Line, found[0].Observed)
			}
		})
	}
}

// locations also sees the rules that only feed a score.
func locations(t *testing.T, pack *lint.Pack, c Case, files Files) []lint.Location {
	t.Helper()
	var mu sync.Mutex
	var found []lint.Location
	spy := *pack
	if pack.Report != nil {
		spy.Report = func(u *lint.Unit, outcomes lint.Outcomes) lint.PackReport {
			mu.Lock()
			defer mu.Unlock()
			found = append(found, outcomes[c.Rule].Locations...)
			return pack.Report(u, outcomes)
		}
	}
	for _, finding := range Lint(t, files, c.Options, &spy).Findings {
		if finding.Rule == c.Rule {
			return finding.Locations
		}
	}
	return found
}
