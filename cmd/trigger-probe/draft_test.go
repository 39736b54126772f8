package main

import (
	"os"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// seen is all of a request that the model reads.
func seen(body string) string { return gjson.Get(body, "[tools,system,messages]").Raw }

func TestTheModelSeesTheDraftAndOnlyTheDraft(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, target, listedAs, replaced string
		flags                            []string
	}{
		{"folder over a user's skill", "pdf", "pdf:pdf", "fill and merge", []string{"--skill-path", "pdf"}},
		{"wording of a user's skill", "pdf", "pdf:pdf", "fill and merge", nil},
		{"wording in an installed plugin", "office:sheet", "office:sheet", "edit spreadsheets", nil},
		{"folder into an installed plugin", "office:sheet", "office:sheet", "edit spreadsheets",
			[]string{"--skill-path", "sheet"}},
		{"folder in a plugin's source", "kit:cut", "kit:cut", "On disk", []string{"--skill-path", "kit/skills/cut"}},
		{"linked folder in a loaded plugin", "kit:linked", "kit:linked", "Behind a link", []string{"--plugin-dir", "kit"}},
		{"not installed", "fresh", "fresh", "Brand new", []string{"--skill-path", "fresh/SKILL.md"}},
		{"not installed, in a project", "fresh", "fresh", "Brand new", []string{"--skill-path", "fresh", "--cwd", "."}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := scenario(fake.Query{Query: "q", IfListed: "Wording one",
				Runs: [][]fake.Turn{{uses("Bash"), loads(c.listedAs)}}})
			testkit.Both(t, s, func(w *testkit.World) {
				for dir, skill := range map[string]fake.Skill{
					"pdf": {Name: "pdf", Description: "Drafted"}, "sheet": {Name: "sheet",
						Description: "Drafted"}, "fresh": {Name: "fresh", Description: "Brand new"},
					"kit/skills/cut": {Name: "cut", Description: "On disk"}, "kit/skills/glue": {Name: "glue",
						Description: "A sibling"},
					"linked": {Name: "linked", Description: "Behind a link"},
				} {
					w.Write(dir+"/SKILL.md", skill.File())
				}
				w.Write("kit/.claude-plugin/plugin.json", `{"name":"kit"}`)
				if strings.Contains(c.name, "linked") {
					w.Must(os.Symlink("../../linked", w.Path("kit/skills/linked")))
				}
				before := w.Snapshot(".")
				try := func(wording string) testkit.Result {
					return w.Measure(once(c.target, append(c.flags, "--description", wording)...)...).Exits(0).
						Has("skill_name", `"`+c.target+`"`, "conditions.listed_as", `"`+c.listedAs+`"`)
				}
				one, two := try("Wording one: use #it").Has("recall", "1"), try("Wording two: use #it").Has("recall", "0")
				if one.Get("conditions.listing_digest").Str != two.Get("conditions.listing_digest").Str {
					w.Error("the neighbours changed")
				}
				if diff := cmp.Diff(before, w.Snapshot(".")); diff != "" {
					w.Errorf("the user's files changed: %s", diff)
				}
				if w.API == nil {
					return
				}
				requests := w.API.Requests()
				for _, r := range requests {
					if strings.Count(r.Body, ": use #it") != 1 || strings.Contains(r.Body, c.replaced) ||
						!strings.Contains(r.Body, "Export office files") {
						w.Error("a request lacks the draft or a neighbour, or holds the installed description")
					}
					if strings.HasPrefix(c.target, "kit:") && !strings.Contains(r.Body, "A sibling") {
						w.Error("the plugin's other skills vanished")
					}
				}
				diff := cmp.Diff(strings.Replace(seen(requests[0].Body), "Wording one", "Wording two", 1),
					seen(requests[len(requests)-1].Body))
				if diff != "" {
					w.Errorf("the drafts' requests differ in more than the description: %s", diff)
				}
			})
		})
	}
}

func TestACollectionIsLoadedBesideWhatIsInstalled(t *testing.T) {
	t.Parallel()
	s := scenario()
	testkit.Both(t, s, func(w *testkit.World) {
		w.Write("skills/pdf/SKILL.md", fake.Skill{Name: "pdf", Description: "Changed."}.File())
		w.Write("skills/docx/SKILL.md", s.Skills[2].File())
		w.Write("skills/group/fresh/SKILL.md", fake.Skill{Name: "fresh", Description: "New."}.File())
		w.Measure("skills", "--skills-dir", "skills").Exits(0).Has(
			`skills.#(name=="pdf")#.[listed_as,source,description]`, `[["pdf:pdf","draft","Changed."]]`,
			`skills.#(name=="docx")#.[listed_as,source]`, `[["docx","user"]]`,
			`skills.#(name=="fresh")#.[listed_as,source]`, `[["fresh","draft"]]`)
		w.Write("skills/twin/SKILL.md", fake.Skill{Name: "fresh", Description: "Twin."}.File())
		w.Measure("skills", "--skills-dir", "skills").Exits(2, "same name")
	})
}

func TestASkillPublishedTwiceIsShownOnce(t *testing.T) {
	t.Parallel()
	testkit.Both(t, &fake.Scenario{}, func(w *testkit.World) {
		w.Write("repo/kit/.claude-plugin/plugin.json", `{"name":"kit"}`)
		for _, dir := range []string{"repo/cut", "repo/glue", "repo/kit/skills/cut", "repo/kit/skills/glue"} {
			name := path.Base(dir)
			w.Write(dir+"/SKILL.md", fake.Skill{Name: name,
				Description: map[string]string{"cut": "Use when trimming paper, card or cloth.",
					"glue": "Use when joining wood with adhesive."}[name], Body: "Steps."}.File())
		}
		const shown = `skills.#(source!="built-in")#.[name,description]|@ugly`
		w.Measure("skills", "--skills-dir", "repo").Exits(0).Has(shown+"|#.0", `["kit:cut","kit:glue"]`)
		w.Measure("skills", "--skills-dir", "repo", "--skill-path", "repo/cut", "--description", "New.").Exits(0).
			Has(shown+"|#", "2", shown+"|0", `["kit:cut","New."]`)
		for _, audit := range []testkit.Result{
			w.Measure("audit", "repo/cut", "--skills-dir", "repo"), w.Run("audit", "repo/cut", "--skills-dir", "repo"),
		} {
			audit.Exits(1).Has("run_status", `"NEEDS_CONTEXT"`, `checks.#(status=="FAIL")#`, "[]")
		}
	})
}

func TestASkillThatTheCLIRefusesIsNamed(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario())
	w.Write("skills/broken/SKILL.md", fake.Skill{Name: "broken", Description: "In a bad plugin."}.File())
	w.Write("skills/broken/.claude-plugin/plugin.json", `{"name":"broken","skills":[{"path":"SKILL.md"}]}`)
	w.Measure("skills", "--skills-dir", "skills").Exits(0, "the CLI says: ", "skills: Invalid input")
	w.Measure(once("broken", "--skill-path", "skills/broken")...).Exits(2, "skills: Invalid input")
}

func TestAnEditDuringABatchStopsIt(t *testing.T) {
	t.Parallel()
	s := scenario()
	s.FirstResponse = fake.Duration(300e6)
	testkit.Both(t, s, func(w *testkit.World) {
		w.Write(".claude/skills/local/SKILL.md", fake.Skill{Name: "local", Description: "Before."}.File())
		p := w.Start(once("local", "--cwd", ".", "--runs-per-query", "50", "--num-workers", "1", "--journal", "j")...)
		w.Eventually("the batch starts", func() bool { return w.Read("j") != "" })
		w.Must(os.Rename(w.Write("next", fake.Skill{Name: "local", Description: "After."}.File()),
			w.Path(".claude/skills/local/SKILL.md")))
		p.Finish().Exits(3, "the description of local changed while the batch ran")
	})
}

func TestAnOddNameOrADeadLinkDoesNotStopACollection(t *testing.T) {
	t.Parallel()
	testkit.Both(t, &fake.Scenario{}, func(w *testkit.World) {
		w.Write("skills/design/SKILL.md", "---\nname: ui:design\ndescription: Design screens.\n---\n")
		w.Write("skills/up/SKILL.md", "---\nname: ../../up\ndescription: Climb out.\n---\n")
		w.Write("skills/tea/SKILL.md", "---\nname: tea\ndescription: Brew tea.\n---\n")
		w.Must(os.Mkdir(w.Path("skills/gone"), 0o700), os.Symlink("nowhere", w.Path("skills/gone/SKILL.md")))
		w.Measure("skills", "--skills-dir", "skills").Exits(0).Has(
			`skills.#(source=="draft")#.description`, `["Design screens.","Brew tea.","Climb out."]`,
			"problems.#.skill", `["gone"]`)
		if litter := w.Litter(); len(litter) > 0 {
			w.Errorf("left behind: %v", litter)
		}
	})
}
