//go:build unix

package server_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
	"trigger-probe/probe"
	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

func (w *world) installSkill(folder, name, description string) string {
	return w.Write(folder+"/"+name+"/SKILL.md", fake.Skill{Name: name, Description: description, Body: "Text."}.File())
}

// ownSkills is the folder in the home that only this CLI reads.
var ownSkills = map[string]string{
	"gemini": "/.gemini/skills", "copilot": "/.copilot/skills",
	"opencode": "/.config/opencode/skills", "codex": "/.codex/skills",
}

// memoryFile is the one that the CLI reads in a project.
func (w *world) memoryFile() string {
	if w.cli == "gemini" {
		return "GEMINI.md"
	}
	return "AGENTS.md"
}

func TestTheModelIsShownWhatAPlainSessionShowsIt(t *testing.T) {
	onEach(t, func(w *world) {
		w.installSkill(w.Home+ownSkills[w.cli], "own", "MARK-own")
		w.installSkill(w.Home+ownSkills[w.cli], "zip", "MARK-zip")
		w.installSkill(w.Home+"/.agents/skills", "art", "MARK-shared")
		w.installSkill(w.Home+"/.claude/skills", "claudes", "MARK-claudes")
		w.installSkill(".agents/skills", "local", `MARK-local <with> "marks" & more`)
		w.installSkill(".agents/skills", "ignored", "MARK-ignored")
		if w.cli != "opencode" { // which keeps either
			w.installSkill(w.Home+ownSkills[w.cli], "art", "MARK-namesake")
		}
		w.Write(".gitignore", "ignored\n")
		w.Write(w.memoryFile(), "MARK-memory")
		w.commit()
		w.Set("pdf", "q")
		w.RunCLI(w.Machine.OneShot("q")...)
		w.Measure(w.once("--cwd", ".")...).Exits(0).Has("errored_runs", "0")

		marks := regexp.MustCompile(`MARK-\w+`)
		requests := w.firstRequests()
		plain, probed := marks.FindAllString(requests[0].Body, -1), marks.FindAllString(requests[1].Body, -1)
		if diff := cmp.Diff(plain, probed); diff != "" || !slices.Contains(plain, "MARK-memory") {
			w.Errorf("a plain session has %q: %s", plain, diff)
		}
		listed := w.Measure("skills", "--cwd", ".").Exits(0).Has(`skills.#(name=="local").[source,description_shown,path]`,
			fmt.Sprintf(`["project","whole",%q]`, w.Path(".agents/skills/local/SKILL.md")),
			"memory_files.#.path", fmt.Sprintf("[%q]", w.Path(w.memoryFile())))
		for _, mark := range marks.FindAllString(strings.Join(plain, " ")+listed.Get("skills").Raw, -1) {
			if mark != "MARK-memory" && slices.Contains(plain, mark) != strings.Contains(listed.Get("skills").Raw, mark) {
				w.Errorf("the listing and the request disagree on %s", mark)
			}
		}
	})
}

const draftWording = "Draft wording: join scans."

// installEverywhere puts the skill in every place from which it could win over a draft, and returns a draft of it.
func (w *world) installEverywhere() (draft string) {
	w.installSkill(w.Home+ownSkills[w.cli], "pdf", installedWording)
	w.installSkill(".agents/skills", "pdf", installedWording)
	w.installSkill(".claude/skills", "pdf", installedWording)
	w.commit()
	return w.installSkill(w.Root+"/drafts", "pdf", draftWording)
}

func (w *world) sentOnlyTheDraft(sessions int) {
	for _, request := range w.API.Requests() {
		if !strings.Contains(request.Body, draftWording) || strings.Contains(request.Body, installedWording) {
			w.Fatal("a request lacks the draft's description, or holds the installed one's")
		}
	}
	if count := len(w.firstRequests()); count != sessions {
		w.Errorf("%d sessions, want %d", count, sessions)
	}
}

func TestADraftLeavesTheInstalledSkillsAsTheyAre(t *testing.T) {
	onEach(t, func(w *world) {
		w.installSkill(".agents/skills", "local", "LOCAL-SKILL")
		w.installSkill(w.Home+"/.agents/skills", "local", "SHADOWED-SKILL")
		draft := w.installEverywhere()
		w.script("q", uses("Bash", "command", "ls"), loads("pdf"))
		w.Set("pdf", "q")
		changes := w.watchFiles()
		w.Measure(w.once("--cwd", ".", "--skill-path", draft, "--runs-per-query", "3")...).
			Exits(0).Has("results.0.triggers", "3")
		w.sentOnlyTheDraft(3)
		if w.cli != "opencode" { // which keeps either, where Codex lists both
			w.sent(map[string]bool{"LOCAL-SKILL": true, "SHADOWED-SKILL": w.cli == "codex"})
		}
		if changed := changes(); len(changed) > 0 {
			w.Errorf("changed: %q", changed)
		}
		w.leavesNothing()
	})
}

// Which of two skills with one name wins can be a race, which is run anew in every process.
func TestEveryStartShowsTheDraft(t *testing.T) {
	testkit.Long(t)
	const starts = 25
	for _, cli := range allCLIs {
		t.Run(cli.Program, func(t *testing.T) {
			w := newWorld(t, cli.Program)
			options := probe.Options{Drafts: []probe.Draft{{Path: w.installEverywhere()}}}
			w.Enter()
			workspace, err := probe.NewWorkspace(w.Dir)
			w.Must(err)
			defer workspace.Close()
			unshared := *cli
			unshared.SessionsPerProcess = 1
			launcher, err := (&server.Driver{CLI: &unshared, Path: w.CLI}).Prepare(t.Context(), workspace, options)
			w.Must(err)
			defer launcher.Close()
			w.Must(launcher.Activate(t.Context()))

			var runs errgroup.Group
			runs.SetLimit(2)
			for range starts {
				runs.Go(func() error {
					session, err := launcher.Start(t.Context(), nil)
					if err != nil {
						return err
					}
					defer session.Close()
					observer := probe.NewObserver(&launcher.Listing().Conditions, routing.Job{Watched: []string{"pdf"}})
					session.Run(t.Context(), probe.Prompt{Query: "q"}, observer)
					return nil
				})
			}
			w.Must(runs.Wait())
			w.sentOnlyTheDraft(starts)
		})
	}
}

func TestDescriptionsOverTheBudgetAreReported(t *testing.T) {
	onEach(t, func(w *world) {
		for i := range 60 {
			w.installSkill(w.Home+"/.agents/skills", fmt.Sprint("s", i), strings.Repeat("word ", 160)+fmt.Sprintf("END-%d.", i))
		}
		w.Set("pdf", "q")
		w.Measure(w.once()...).Exits(0)
		request := w.firstRequests()[0].Body
		listed := w.Measure("skills").Exits(0)
		whole := 0
		for i := range 60 {
			shown := listed.Get(fmt.Sprintf(`skills.#(name=="s%d").description_shown`, i)).Str
			if isSent := strings.Contains(request, fmt.Sprintf("END-%d.", i)); isSent != (shown == "whole") || shown == "" {
				w.Errorf("s%d is listed as %q, and its end was sent: %v", i, shown, isSent)
			} else if isSent {
				whole++
			}
		}
		if whole == 60 {
			w.Error("the listing was within its budget")
		}
		// A draft keeps the place of the skill that it replaces, and so its share of the budget.
		const last = `skills.#(name=="s9").description_shown`
		draft := w.installSkill(w.Root, "s9", strings.Repeat("draft ", 130))
		w.Measure("skills", "--skill-path", draft).Exits(0).Has(last, listed.Get(last).Raw)
	}, "copilot", "codex")
}
