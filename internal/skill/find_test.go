package skill

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDiscover(t *testing.T) {
	outside, root := t.TempDir(), t.TempDir()
	write(t, outside, "linked/SKILL.md", "")
	for _, name := range []string{
		"skills/real/SKILL.md", "skills/real/agents/grader.md", "skills/lower/skill.md", "node_modules/x/SKILL.md",
		".claude/agents/team/reviewer.md", ".claude/agents/README.md", "docs/agents/guide.md", "docs/skill.md",
	} {
		write(t, root, name, "")
	}
	for link, target := range map[string]string{
		"skills/linked": filepath.Join(outside, "linked"), "skills/alias": "real", "skills/dangling": "gone",
		"skills/self": "self", "skills/up": "..", ".claude/skills": "../skills", "docs/elsewhere": outside,
	} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skip("no symlinks here:", err)
		}
	}
	got, err := Discover(root)
	if err != nil {
		t.Fatal(err)
	}
	want := Found{
		Skills:   []string{filepath.Join(root, "skills/linked/SKILL.md"), filepath.Join(root, "skills/real/SKILL.md")},
		Agents:   []string{filepath.Join(root, ".claude/agents/team/reviewer.md")},
		Misnamed: []string{filepath.Join(root, "skills/lower/skill.md")},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	team, err := Discover(filepath.Join(root, ".claude/agents/team"))
	if agents := team.Agents; err != nil || !cmp.Equal(agents, want.Agents) {
		t.Errorf("below the agents folder: %v, %v", agents, err)
	}
	if _, err := Find(filepath.Join(root, "missing")); err == nil {
		t.Error("a missing root gave no error")
	}
}
