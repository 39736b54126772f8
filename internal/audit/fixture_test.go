package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trigger-probe/evalset"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// sound is a description that no axis has anything to say about.
const sound = "Fills PDF forms. Use when the user has a fillable document. Not for spreadsheets."

// files are those of a project, by their path in its .claude folder.
type files map[string]string

func skillText(description, frontmatter, body string) string {
	return fmt.Sprintf("---\ndescription: %q\n%s\n---\n%s\n", description, frontmatter, body)
}

func described(description string) files { return files{}.skill("pdf", description) }
func withBody(body string) files         { return files{"skills/pdf/SKILL.md": skillText(sound, "", body)} }
func withFront(front string) files       { return files{"skills/pdf/SKILL.md": skillText(sound, front, "")} }
func shell(command string) files         { return withBody("```bash\n" + command + "\n```") }

func (f files) with(path, content string) files {
	f[path] = content
	return f
}

func (f files) skill(name, description string) files {
	return f.with("skills/"+name+"/SKILL.md", skillText(description, "", ""))
}

func (f files) write(t testing.TB) string {
	t.Helper()
	project := t.TempDir()
	for name, content := range f {
		path := filepath.Join(project, ".claude", name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return project
}

// open prepares the audit of a skill, with table.yaml as the routing table if there is one.
func (f files) open(t testing.TB, name string) *Audit {
	t.Helper()
	project := f.write(t)
	around := Survey(Places{Places: skill.Places{Project: project}})
	around.NoListing = probe.ErrNoCLI
	target, err := around.Named(name)
	must(t, err)
	var table *Table
	if f["table.yaml"] != "" {
		table, err = ReadTable(filepath.Join(project, ".claude", "table.yaml"))
		must(t, err)
	}
	return NewAuditor(around, table).Of(target)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scripted is a case with the skills that fire in each of its runs. "" is a run in which none does, and "!" one
// that errors.
type scripted struct {
	positive        bool
	expected, class string
	runs            []string
}

func repeated(n int, positive bool, fires string) []scripted {
	return slices.Repeat([]scripted{{positive: positive, runs: []string{fires, fires, fires}}}, n)
}

// perfect is a held-out test that passes, large enough to bear one more case that fails.
func perfect(more ...scripted) []scripted {
	return slices.Concat(repeated(10, true, "pdf"), repeated(5, false, ""), more)
}

// evidenceOf makes up the measurement of a script, whose cases have three runs each.
func evidenceOf(a *Audit, script []scripted) Evidence {
	if script == nil {
		return Evidence{CasesErr: evalset.ErrNotFound}
	}
	name := a.Target.Name
	cases := &Cases{Set: evalset.Set{Path: "set.json", Skill: name}}
	listing := map[string]routing.Listed{name: routing.NewListed(name, a.Target.Description, routing.Whole)}
	b := &routing.Batch{
		Settings: routing.Settings{RunsPerQuery: 3, Threshold: 0.5},
		Variants: []routing.Variant{{Conditions: routing.Conditions{Kind: routing.Skills, Listing: listing}}},
		Targets:  []routing.Target{{Name: name}},
	}
	for i, s := range script {
		query := fmt.Sprint("query ", i)
		c := evalset.Case{Query: query, Label: evalset.Positive, Line: i + 1, Class: s.class}
		labelled := routing.Case{ID: routing.NewCaseID(query), Position: i, Query: query, Expected: name}
		if !s.positive {
			c.Label = evalset.Negative
			c.ExpectedSkill = s.expected
			labelled.Expected = s.expected
			labelled.Against = []string{name}
		}
		cases.Cases = append(cases.Cases, c)
		b.Cases = append(b.Cases, labelled)
		for run, fires := range s.runs {
			job := routing.Job{Unit: routing.Unit{Case: labelled.ID}, Query: query, Run: run, Watched: []string{name}}
			b.Trials = append(b.Trials, trialOf(job, fires))
		}
	}
	return Evidence{Cases: cases, HeldOut: &Attempt{Batch: b}}
}

func trialOf(job routing.Job, fires string) *routing.Trial {
	if fires == "!" {
		return &routing.Trial{Job: job, Error: &routing.Failure{Kind: routing.ErrTimeout}}
	}
	trial := &routing.Trial{Job: job, Ending: routing.Answered}
	for name := range strings.FieldsSeq(fires) {
		trial.Calls = append(trial.Calls, routing.Call{Turn: 1, Action: routing.PicksSkill, Name: name})
	}
	return trial
}

// outcome is FAIL or note for the gravest check with a token, PASS for a plain one, and empty if there is none.
// It also holds every finding to saying where it is and what to do.
func outcome(t *testing.T, r *Report, token string) (found string) {
	t.Helper()
	for _, c := range r.Checks {
		if (c.Status != Passed || c.Advisory) && (c.Location == "" || c.Advice == "") || c.Evidence == "" {
			t.Errorf("a finding lacks its place, evidence or advice: %+v", c)
		}
		switch {
		case c.Token != token || found == "FAIL":
		case c.Advisory:
			found = "note"
		default:
			found = string(c.Status)
		}
	}
	return found
}
