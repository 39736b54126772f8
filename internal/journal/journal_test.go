package journal

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"trigger-probe/routing"
)

const (
	formatOne   = "../../testdata/journals/v1.jsonl"
	formatTwo   = "../../testdata/journals/v2.jsonl"
	formatThree = "../../testdata/journals/v3.jsonl"
)

func textOf(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// released is a journal as format 1 wrote it. Every later release must read it whole.
func released(t testing.TB) string { return textOf(t, formatOne) }

func mustRead(t *testing.T, path string) *routing.Batch {
	t.Helper()
	b, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	b.Journals = nil
	return b
}

// rewrite writes a batch to a new journal, and returns its path.
func rewrite(t *testing.T, b *routing.Batch) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "copy.jsonl")
	w, err := Create(path, b)
	if err != nil {
		t.Fatal(err)
	}
	for _, trial := range b.Trials {
		_ = w.Add(trial) // Close reports it
	}
	for _, search := range b.NeighbourSearches {
		_ = w.AddNeighbourSearch(search)
	}
	if err := w.Close(b.Stopped); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFormatOneReadsWhole(t *testing.T) {
	b := mustRead(t, formatOne)
	sweep := routing.Score(b)
	r := sweep.Skills[0]
	if *r.Recall != 0.5 || r.ErroredRuns != 1 || r.MissingRuns != 1 || r.Stopped != "interrupted" {
		t.Errorf("%+v", r)
	}
	c := r.Conditions
	if c.DescriptionDigest != "03" || c.SetDigest != "05" || c.Cwd != "/project" || c.CLIVersion != "simulated" {
		t.Errorf("%+v", c)
	}
	if sweep.Skills[1].Unmeasured != "not listed" || !r.Results[2].Explicit {
		t.Errorf("%+v", sweep.Skills)
	}
	stored := cmpopts.IgnoreUnexported(routing.Trial{})
	if diff := cmp.Diff(b, mustRead(t, rewrite(t, b)), cmpopts.EquateEmpty(), stored); diff != "" {
		t.Errorf("written in the present format, it reads otherwise: %s", diff)
	}
}

func TestFormatTwoKeepsEveryByteOfItsPlanAndTrials(t *testing.T) {
	stored := strings.Replace(textOf(t, formatTwo), `journal":2`, `journal":3`, 1)
	if rewritten := textOf(t, rewrite(t, mustRead(t, formatTwo))); !strings.HasPrefix(rewritten, stored) {
		t.Error(cmp.Diff(stored, rewritten))
	}
}

func TestFormatTwoHasNoEvidenceForANeighbourQueryWithoutATrial(t *testing.T) {
	lines := strings.SplitAfter(textOf(t, formatTwo), "\n")
	isNeighbourTrial := func(line string) bool { return strings.Contains(line, `"watched":["docx"]`) }
	for journal, expected := range map[string]routing.EvidenceStatus{
		textOf(t, formatTwo): routing.EvidenceFailed,
		strings.Join(slices.DeleteFunc(lines, isNeighbourTrial), ""): routing.EvidenceMissing,
	} {
		b, err := parse([]byte(journal))
		if err != nil {
			t.Fatal(err)
		}
		if unmet := routing.Score(b).UnmetRequirements; len(unmet) != 1 || unmet[0].Status != expected {
			t.Errorf("unmet requirements = %+v, expected one that is %s", unmet, expected)
		}
	}
}

func TestFormatThreeReadsWholeAndWritesAlike(t *testing.T) {
	b := mustRead(t, formatThree)
	path := rewrite(t, b)
	if diff := cmp.Diff(textOf(t, formatThree), textOf(t, path)); diff != "" {
		t.Error(diff)
	}
	if _, err := Create(path, b); err == nil {
		t.Error("a journal was overwritten")
	}
}

func TestAJournalHasOneWriterAtATime(t *testing.T) {
	path := rewrite(t, mustRead(t, formatTwo))
	first, _, err := Resume(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := Resume(path); !errors.Is(err, ErrInUse) {
		t.Errorf("a second writer got %v", err)
	}
	if err := first.Close(""); err != nil {
		t.Fatal(err)
	}
	next, _, err := Resume(path)
	if err != nil {
		t.Fatal(err)
	}
	_ = next.Close("")
}

func TestAJournalCutAnywhereKeepsItsWholeLinesAndResumes(t *testing.T) {
	text := released(t)
	plan, _, _ := strings.Cut(text, "\n")
	for cut := len(plan); cut < len(text); cut++ {
		whole := min(strings.Count(text[:cut+1], "\n")-1, 3)
		for _, journal := range []string{text[:cut], text[:cut] + "\n" + plan + "\n", text[:cut] + "\n" + plan[:9]} {
			if b, err := parse([]byte(journal)); err != nil || len(b.Trials) != whole {
				t.Fatalf("cut at %d: %v, want %d trials", cut, err, whole)
			}
		}
	}
}

func TestSavedAgainByAnEditor(t *testing.T) {
	b, err := parse([]byte("\ufeff" + strings.ReplaceAll(released(t), "\n", "\r\n\r\n")))
	if err != nil || len(b.Trials) != 3 {
		t.Error(err)
	}
}

func TestRefusals(t *testing.T) {
	text := released(t)
	edit := func(from, to string) string { return strings.Replace(text, from, to, 1) }
	for want, r := range map[string]string{
		"not a journal":                  `{"results":[]}`,
		"format 4 is newer":              edit(`journal":1`, `journal":4`),
		"line 2 is a trial of a case":    strings.Replace(textOf(t, formatThree), `{"id":"`, `{"id":"other`, 99),
		"line 2 is damaged (it is not":   edit(`{"trial"`, `{"tri`),
		"line 2 is damaged (a trial":     edit(`"run":0`, `"run":-1`),
		"line 1 is damaged (runs per":    edit(`"runs_per_query":2`, `"runs_per_query":2000000000`),
		"line 6 is damaged (it starts a": text + edit(`"max_turns":6`, `"max_turns":2`),
	} {
		if _, err := parse([]byte(r)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAJournalOverTheLimitIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.jsonl")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "limit of 1 GiB") {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(released(f))
	f.Add(textOf(f, formatTwo))
	f.Add(textOf(f, formatThree))
	f.Fuzz(func(t *testing.T, text string) {
		b, err := parse([]byte(text))
		if err != nil {
			return
		}
		for _, r := range routing.Score(b).Skills {
			if r.Recall != nil && !(*r.Recall >= 0 && *r.Recall <= 1) {
				t.Errorf("recall %v", *r.Recall)
			}
		}
		_, _ = routing.Compare(b, b) // must not panic
	})
}
