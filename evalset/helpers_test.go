package evalset

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const examplesDir = "../testdata/sets"

// formatSet writes each case as query=label, where "to" is Routed. After the expected skill come "|" and the others
// that will do, "~" and those that are no error, and "!" and those that should not trigger.
func formatSet(set Set) string {
	var parts []string
	for _, c := range set.Cases {
		part := c.Query + "=" + []string{"to", "yes", "no"}[c.Label] + c.ExpectedSkill
		for i, names := range [][]string{c.AnyOf, c.AlsoOK, c.NotSkills} {
			for _, name := range names {
				part += "|~!"[i:i+1] + name
			}
		}
		if c.NoSkill {
			part += "(none)"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func formatSets(sets []Set) string {
	var parts []string
	for _, set := range sets {
		parts = append(parts, set.Skill+": "+formatSet(set))
	}
	return strings.Join(parts, "\n")
}

// writeTree makes a temporary directory of files. A text that starts with "-> " makes a link.
func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		target, isLink := strings.CutPrefix(text, "-> ")
		if !isLink {
			requireNoError(t, os.WriteFile(path, []byte(text), 0o600))
			continue
		}
		err := os.Symlink(target, path)
		if err != nil {
			t.Skipf("cannot make links here: %v", err)
		}
	}
	return root
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertEqual(t *testing.T, name, got, expected string) {
	t.Helper()
	if got != expected {
		t.Errorf("%s:\n got %s\nwant %s", name, got, expected)
	}
}

func assertError(t *testing.T, name string, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("%.100s: got the error %.300v, expected %q in it", name, err, expected)
	}
}

func assertMentions(t *testing.T, notes []string, expected string) {
	t.Helper()
	if !strings.Contains(strings.Join(notes, "\n"), expected) {
		t.Errorf("%q is not among %q", expected, notes)
	}
}
