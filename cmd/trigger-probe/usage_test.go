package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trigger-probe/internal/testkit"
	"trigger-probe/internal/transcript/transcripttest"
)

const madeUpToken = "ghp" + "_q7Rk2Zp9Lm4Xv8Bn3Tc6Hw1Yd5Fg0JsAeUiO"

func workday() *transcripttest.Session {
	s := &transcripttest.Session{Name: "day"}
	s.User("Tidy the letter").Lists("pdf: Fill and merge PDF files.", "docx: Edit Word documents.", "pdf-tools",
		"office:sheet: Edit spreadsheets, with their formulas and charts.")
	s.Fires("docx").Uses("Bash", transcripttest.Fields{"command": "cat .env"}, "A TOOL'S RESULT").Says("It is tidy.")
	s.User("Join the scans | <b>now</b> \x1b[2J with "+madeUpToken).Says("I cannot.").ByHand("pdf", "").Says("Joined.")
	return s.User("Sign the form").Fires("pdf").Says("Signed.")
}

// saveSession puts a session where the CLI would, had it begun in a folder.
func saveSession(w *testkit.World, dir string, s *transcripttest.Session) {
	folder := regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(dir, "-")
	w.Write(filepath.Join(w.Home, ".claude", "projects", folder, s.Name+".jsonl"), s.String())
}

func TestUsageInEveryFormat(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	w.Write("logs/day.jsonl", workday().String()+`{"type":"assis`)
	w.Write("logs/other.jsonl", `{"type":"session_meta"}`)
	before := w.Snapshot(w.Root)
	for format, file := range map[string]string{
		"json": "usage.json", "table": "usage.txt", "markdown": "usage.md", "html": "usage.html",
	} {
		out := w.Run("usage", "logs", "logs/day.jsonl", "--format", format).Exits(0).Lacks("\x1b", madeUpToken).Out
		testkit.Golden(t, out, "reports", file)
	}
	w.Run("usage", "logs").Conforms("usage")
	if diff := cmp.Diff(before, w.Snapshot(w.Root)); diff != "" {
		t.Error(diff)
	}
}

func TestUsageReadsThisProjectsTranscripts(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	w.Run("usage").Exits(2, "holds no transcripts of "+w.Dir, "--all")
	for name, dir := range map[string]string{"top": w.Dir, "below": w.Dir + "/web", "beside": w.Dir + "-old"} {
		saveSession(w, dir, (&transcripttest.Session{Name: name, Cwd: dir}).User("Go").Fires(name))
	}
	w.Run("usage").Exits(0).Has("skills.#.name", `["top"]`)
	w.Git("init", "-q")
	w.Run("usage").Exits(0).Has("skills.#.name", `["below","top"]`)
	w.Run("usage", "--all").Exits(0).Has("skills.#.name", `["below","beside","top"]`)
}

func TestUsageRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	w.Write("day.jsonl", workday().String())
	w.Write("notes.txt", "mine")
	for args, message := range map[string]string{
		"absent":                               "absent: no such file",
		w.Temp:                                 "there is no .jsonl file in",
		"notes.txt":                            "no file there is a Claude Code transcript",
		"--all day.jsonl":                      "give one",
		"day.jsonl --output new.json":          "--output is for the cases of --export",
		"day.jsonl --export pfd":               "neither listed nor called",
		"day.jsonl --export pdf --format html": "always JSON",
		"day.jsonl --export pdf --output notes.txt": "never overwritten",
	} {
		w.Run(append([]string{"usage"}, strings.Fields(args)...)...).Exits(2, message)
	}
}

func TestExportedCasesArePrivateAndRun(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, scenario(always("Sign the form", loads("pdf"))))
	saveSession(w, w.Dir, workday())
	printed := w.Run("usage", "--export", "pdf").Exits(0, "2 positives and 1 negative").Lacks(madeUpToken, "RESULT")
	printed.Has("#.should_trigger", "[true,true,false]", "#.split", `["real","real","real"]`,
		"0.source", `"transcript"`, "0.history.#", "6", "2.expected_skill", `"docx"`)
	if files := w.Snapshot("."); len(files) != 1 {
		t.Errorf("it wrote %q", files)
	}

	w.Run("usage", "--export", "/pdf", "--output", "real.json").Exits(0, "--skill-name pdf --eval-set real.json")
	if info, err := os.Stat(w.Path("real.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
	if w.Read("real.json") != printed.Out {
		t.Errorf("the file holds %s", w.Read("real.json"))
	}
	w.Measure("--skill-name", "pdf", "--eval-set", "real.json", "--runs-per-query", "1").Exits(0).Lacks("Warning").
		Has("recall", "0.5")
}

func TestUsageOfSessionsThatTheRealCLISaved(t *testing.T) {
	t.Parallel()
	s := scenario(always("Join the scans", says("I cannot.")), always("Total the column", loads("sheet")),
		always("Get help", usesWith("Agent", `{"description":"Help","prompt":"Sign it","run_in_background":false}`)),
		always("Sign it", loads("pdf")), always("Misspell it", loads("pfd")))
	w := testkit.Real(t, s)
	w.Write(filepath.Join(w.Home, ".claude", "skills", "deep", "SKILL.md"),
		"---\ndescription: Research.\ncontext: fork\n---\nResearch it.\n")
	w.Session("Join the scans")
	for _, typed := range []string{"/pdf the scans", "Total the column", "Misspell it", "/context", "/deep why"} {
		w.Session(typed, "--continue")
	}
	w.Session("Get help", "--continue", "--fork-session")
	w.Session("/compact", "--continue")

	const counts = `.[listed,fired,fired_in_subagents,called_by_hand,likely_misses]`
	w.Run("usage").Exits(0).Conforms("usage").Has("prompts", "4", "unreadable_lines", "0",
		`skills.#(name=="pdf")`+counts, "[4,1,1,1,1]", `skills.#(name=="office:sheet")`+counts, "[4,1,0,0,0]",
		`skills.#(name=="deep").called_by_hand`, "1", `skills.#(never_used==false)#|#`, "3")

	w.Run("usage", "--export", "sheet", "--output", "real.json").Exits(0, "1 positive and 1 negative")
	before := len(w.API.Requests())
	w.Measure("--skill-name", "office:sheet", "--eval-set", "real.json", "--runs-per-query", "1").Exits(0).
		Has("recall", "1", "precision", "1")
	for _, request := range w.API.Requests()[before:] {
		if request.Query == "Total the column" && !strings.Contains(request.Body, "I cannot.") {
			t.Errorf("the history was not sent: %.2000s", request.Body)
		}
	}
}
