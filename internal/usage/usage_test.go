package usage_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trigger-probe/internal/transcript/transcripttest"
	"trigger-probe/internal/usage"
)

type (
	session = transcripttest.Session
	fields  = transcripttest.Fields
)

func write(t testing.TB, contents ...string) usage.Files {
	t.Helper()
	dir := t.TempDir()
	for i, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".jsonl")), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := usage.At([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func read(t testing.TB, files usage.Files) *usage.Tally {
	t.Helper()
	tally, err := (&usage.Reader{Files: files, Export: "pdf"}).Read()
	if err != nil {
		t.Fatal(err)
	}
	return tally
}

func counts(report *usage.Report) (lines []string) {
	for _, s := range report.Skills {
		lines = append(lines, fmt.Sprintf("%s: listed %d, fired %d on %d, by hand %d, missed %d",
			s.Name, s.Listed, s.Fired, s.PromptsFired, s.CalledByHand, s.LikelyMisses))
	}
	return lines
}

func begun() *session {
	return (&session{Name: "a", PromptID: "p"}).User("Merge these").Lists("pdf: Fill forms", "docx: Edit documents")
}

func TestWhatIsALikelyMiss(t *testing.T) {
	subagent := (&session{Name: "sub", Subagent: true, PromptID: "p"}).User("Do it").Fires("pdf")
	// A fork gives the rows that it copies the promptId of its first new prompt.
	relabelled := begun().Uses("Agent", nil, "ok").ByHand("pdf", "").User("Get help").Uses("Agent", nil, "ok")
	onceMore := begun().Says("No")
	onceMore.Name = "fork"
	for name, c := range map[string]struct {
		sessions []*session
		want     int
	}{
		"by hand next":               {[]*session{begun().Says("No").ByHand("pdf", "")}, 1},
		"after another skill":        {[]*session{begun().Fires("docx").ByHand("pdf", "")}, 1},
		"after a built-in command":   {[]*session{begun().Says("No").BuiltIn("model").ByHand("pdf", "")}, 1},
		"with no saved listing":      {[]*session{new(session).User("a").Says("No").ByHand("pdf", "")}, 1},
		"twice":                      {[]*session{begun().Says("No").ByHand("pdf", "").ByHand("pdf", "")}, 1},
		"in two forks":               {[]*session{begun().Says("No").ByHand("pdf", ""), onceMore.ByHand("pdf", "")}, 1},
		"a later prompt's subagent":  {[]*session{relabelled, subagent}, 1},
		"it fired":                   {[]*session{begun().Fires("pdf").ByHand("pdf", "")}, 0},
		"it fired in a subagent":     {[]*session{begun().Uses("Agent", nil, "ok").ByHand("pdf", ""), subagent}, 0},
		"the model had not replied":  {[]*session{begun().ByHand("pdf", "")}, 0},
		"the model was not shown it": {[]*session{begun().Says("No").ByHand("manual", "")}, 0},
		"in a new conversation":      {[]*session{begun().Says("No").BuiltIn("clear").ByHand("pdf", "")}, 0},
	} {
		var contents []string
		for _, s := range c.sessions {
			contents = append(contents, s.String())
		}
		report := read(t, write(t, contents...)).Report()
		if got := report.Skills[0].LikelyMisses; got != c.want {
			t.Errorf("%s: %q", name, counts(report))
		}
	}
}

// madeUp is a session of random turns. Each prompt is followed by so many tool calls.
func madeUp(random *rand.Rand, name string, prompts, toolCalls int) *session {
	var entries []string
	for i := range 40 {
		entries = append(entries, fmt.Sprintf("skill-%d: %s", i, strings.Repeat("Does one thing well. ", 10)))
	}
	s := &session{Name: name}
	for i := range prompts {
		s.User(fmt.Sprint("Prompt ", i, " of ", name))
		if i == 0 {
			s.Lists(entries...)
		}
		for range toolCalls {
			s.Uses("Read", fields{"file_path": "main.go"}, strings.Repeat("\tif err != \"nil\" {\n", random.IntN(400)))
		}
		skill := fmt.Sprint("skill-", random.IntN(5))
		switch random.IntN(6) {
		case 0:
			s.Fires(skill)
		case 1:
			s.Says("Done").ByHand(skill, "")
		case 2:
			s.Says("Done").Compacts().Lists(entries[random.IntN(9):]...)
		}
		s.Says("Done")
	}
	return s
}

func TestCopiesOfASessionChangeNoCount(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := madeUp(random, "a", 15, 0)
		want := counts(read(t, write(t, s.String())).Report())

		contents := []string{s.String()}
		for range 4 {
			from := random.IntN(len(s.Lines))
			copied := strings.Join(s.Lines[from:], "\n")
			contents = append(contents, copied[:random.IntN(len(copied))], s.String()[:random.IntN(len(s.String()))])
		}
		random.Shuffle(len(contents), func(i, j int) { contents[i], contents[j] = contents[j], contents[i] })
		if diff := cmp.Diff(want, counts(read(t, write(t, contents...)).Report())); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}

func exported(t *testing.T, s *session) (lines []string) {
	t.Helper()
	export, err := read(t, write(t, s.String())).Export()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range export.Cases {
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(c.Query, c.ShouldTrigger, c.History, c.ExpectedSkill)))
	}
	return lines
}

func TestExportLabelsOnlyWhatTheTranscriptShows(t *testing.T) {
	s := new(session).User("unlisted").Says("1").Compacts().Lists("pdf: Fill forms", "docx: Edit documents")
	s.User("nothing").Says("thinking aloud").Uses("Bash", fields{"command": "env"}, "A RESULT").Says("2")
	s.User("interrupted").BuiltIn("model")
	s.User("other").Fires("docx").Says("3")
	s.User("missed").Says("4")
	beforeRewind := s.Last
	s.ByHand("pdf", "this").Says("5")
	s.User("already loaded").Says("6")
	s.User("fired").Fires("pdf").Says("7")
	s.Last = beforeRewind
	s.User("rewound").Fires("pdf").Says("8")
	want := []string{
		"rewound true [{user nothing} {assistant 2} {user other} {assistant 3} {user missed} {assistant 4}]",
		"fired true [{user missed} {assistant 4} {user /pdf this} {assistant 5} {user already loaded} {assistant 6}]",
		"missed true [{user nothing} {assistant 2} {user other} {assistant 3}]",
		"other false [{user nothing} {assistant 2}] docx",
		"nothing false []",
	}
	if diff := cmp.Diff(want, exported(t, s)); diff != "" {
		t.Error(diff)
	}
}

func TestNoCutLeavesAPartOfASecret(t *testing.T) {
	const token = "ghp" + "_q7Rk2Zp9Lm4Xv8Bn3Tc6Hw1Yd5Fg0JsAeUiO"
	for _, before := range []int{0, 180, 380, 980} {
		text := strings.Repeat("a ", before/2) + token + strings.Repeat(" b", 2000)
		s := begun().Says(text).User(text).Says("No").ByHand("pdf", "")
		shown := exported(t, s)
		shown = append(shown, read(t, write(t, s.String())).Report().Skills[0].LatestMisses[0].Prompt)
		if slices.ContainsFunc(shown, func(line string) bool { return strings.Contains(line, token[:6]) }) {
			t.Errorf("a secret after %d characters is shown", before)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, shape := range []struct {
		name                      string
		files, prompts, toolCalls int
	}{{"small", 10, 15, 12}, {"ten-times", 100, 15, 12}, {"only-prompts", 100, 1000, 0}} {
		b.Run(shape.name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 0))
			var contents []string
			for i := range shape.files {
				contents = append(contents, madeUp(random, fmt.Sprint("s", i), shape.prompts, shape.toolCalls).String())
			}
			files := write(b, contents...)
			b.SetBytes(files.Bytes)
			for b.Loop() {
				read(b, files).Report()
			}
		})
	}
}
