package audit

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/skill"
)

func TestSurveyFindsEachSkillOnce(t *testing.T) {
	const file = "---\ndescription: x\n---\n"
	plugins := files{}.with("on/skills/sheet/SKILL.md", file).with("off/skills/slides/SKILL.md", file).write(t)
	installed := fmt.Sprintf(`{"plugins": {"office@shop": [{"installPath": %q}], "old@shop": [{"installPath": %q}]}}`,
		filepath.Join(plugins, ".claude", "on"), filepath.Join(plugins, ".claude", "off"))
	config := filepath.Join(described("the user's").with("plugins/installed_plugins.json", installed).
		with("settings.json", `{"enabledPlugins": {"old@shop": false}}`).write(t), ".claude")
	project := described("the project's").skill("docx", sound).write(t)
	for name, to := range map[string]string{
		"alias": filepath.Join(project, ".claude", "skills", "docx"), "dangling": "nowhere", "loop": "loop",
	} {
		if err := os.Symlink(to, filepath.Join(project, ".claude", "skills", name)); err != nil {
			t.Skip(err)
		}
	}
	var got []string
	for _, s := range Survey(Places{Places: skill.Places{Config: config, Project: project}}).Skills {
		got = append(got, s.Name+"="+s.Description)
	}
	if want := []string{"pdf=the user's", "office:sheet=x", "docx=" + sound}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

// BenchmarkStatic audits a whole collection but for the CLI. Its skills have 10 kB, and draw on 3,000 words.
func BenchmarkStatic(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			vocabulary, zipf := make([]string, 3000), rand.NewZipf(random, 1.1, 10, 2999)
			for i := range vocabulary {
				for range 4 + random.IntN(6) {
					vocabulary[i] += string(rune('a' + random.IntN(26)))
				}
			}
			words := func(n int) string {
				picked := make([]string, n)
				for i := range picked {
					picked[i] = vocabulary[zipf.Uint64()]
				}
				return strings.Join(picked, " ")
			}
			f := files{}
			for i := range n {
				description := fmt.Sprintf("Fills %s. Use when %s, %s or %q.", words(25), words(4), words(4), words(2))
				f[fmt.Sprintf("skills/s%d/SKILL.md", i)] = skillText(description, "", strings.Repeat(words(130)+"\n\n", 10))
			}
			project := f.write(b)
			for b.Loop() {
				around := Survey(Places{Places: skill.Places{Project: project}})
				auditor := NewAuditor(around, nil)
				InParallel(n, func(i int) { auditor.Of(around.Skills[i]).Report(Evidence{}) })
			}
		})
	}
}
