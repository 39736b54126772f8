package routing

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestErrorsStayOutOfRatesAndATriggerStands(t *testing.T) {
	b := newBatch(4, "pdf")
	b.label("a", true)
	b.label("b", false)
	b.record("a", "pdf !", "!", "docx", "")
	b.record("b", "!", "!")
	r := Score(b).Skills[0]
	a := r.Results[0]
	if a.Triggers != 1 || a.Runs != 3 || a.ErroredRuns != 1 || a.Why.Reason != RivalWon || a.Why.Skill != "docx" {
		t.Errorf("a: %+v", a)
	}
	if got := r.Results[1]; got.Pass != nil || got.TriggerRate != nil || got.MissingRuns != 2 {
		t.Errorf("b: %+v", got)
	}
	if r.Summary != (Summary{Total: 2, Failed: 1, Errored: 1}) ||
		*r.Precision != 1 || !slices.Equal(r.Leaks, []Leak{{"docx", 1, 1, 1}}) {
		t.Errorf("report: %+v", r)
	}
}

func TestNothingFiredIsNullAndSaidSo(t *testing.T) {
	b := newBatch(1, "pdf")
	b.label("a", true)
	b.record("a", "pdf-tools")
	r := Score(b).Skills[0]
	if r.Precision != nil || *r.Recall != 0 || !strings.Contains(r.Warnings[0], "never fired. Likely causes: pdf-tools") {
		t.Errorf("%+v", r)
	}
}

func TestRateOnTheThresholdTriggers(t *testing.T) {
	b := newBatch(2, "pdf")
	b.label("yes", true)
	b.label("no", false)
	b.record("yes", "pdf", "")
	b.record("no", "a b c d pdf", "")
	r := Score(b).Skills[0]
	if !*r.Results[0].Pass || *r.Results[1].Pass || !r.Results[0].OnThreshold {
		t.Errorf("%+v", r.Results)
	}
	all := strings.Join(r.Warnings, "\n")
	if !strings.Contains(all, "exactly on the threshold") || !strings.Contains(all, "last two turns") {
		t.Error(all)
	}
}

func TestClopperPearsonMatchesPublishedValues(t *testing.T) {
	for _, c := range [][4]float64{{0, 10, 0, 0.3085}, {5, 10, 0.1871, 0.8129}, {10, 10, 0.6915, 1}} {
		if got := clopperPearson(c[0], c[1]); math.Abs(got.Low-c[2]) > 1e-4 || math.Abs(got.High-c[3]) > 1e-4 {
			t.Errorf("%g/%g: %v", c[0], c[1], got)
		}
	}
}

func TestSweepScoresEachSkillAtItsOwnFire(t *testing.T) {
	b := newBatch(1, "pdf", "docx")
	b.add(
		Case{Query: "plain", Expected: "pdf"},
		Case{Query: "routed", Expected: "pdf", Exclusive: true},
		Case{Query: "both", Expected: "pdf", Exclusive: true},
		Case{Query: "both", Expected: "docx"},
		Case{Query: "nobody", Exclusive: true},
	)
	b.record("plain", "docx")
	b.record("routed", "pdf docx")
	b.record("both", "pdf !")
	b.record("nobody", "")
	s := Score(b)
	pdf, docx := s.Skills[0], s.Skills[1]
	if diff := cmp.Diff(map[string]int{"pdf": 1}, pdf.Results[1].InvokedSkills); diff != "" {
		t.Error(diff)
	}
	var labels []string
	for _, r := range docx.Results {
		labels = append(labels, fmt.Sprint(r.Query, " ", r.ShouldTrigger, " ", r.Triggers))
	}
	if diff := cmp.Diff([]string{"routed false 1", "both true 0", "nobody false 0"}, labels); diff != "" {
		t.Error(diff)
	}
	if pdf.ErroredRuns != 0 || docx.ErroredRuns != 1 || s.ErroredRuns != 1 || s.TotalAPICalls != 4 {
		t.Errorf("errored %d, %d, %d", pdf.ErroredRuns, docx.ErroredRuns, s.ErroredRuns)
	}
	want := Matrix{[]string{"pdf", "docx", None},
		[]MatrixRow{{"pdf", 3, []int{2, 2, 0}}, {"docx", 1, []int{1, 0, 0}}, {None, 1, []int{0, 0, 1}}}}
	if diff := cmp.Diff(want, s.Matrix); diff != "" {
		t.Error(diff)
	}
	lacking := Job{Unit: unitOf("both"), Query: "both", Watched: []string{"docx"}, Positives: []string{"docx"}}
	if diff := cmp.Diff([]Job{lacking}, NewLedger(b).Due(unitOf("both"))); diff != "" {
		t.Errorf("a resume should watch only what is lacking: %s", diff)
	}
}

func TestATrialIsReusedOnlyForSkillsThatItWatched(t *testing.T) {
	b := newBatch(1, "pdf")
	b.add(Case{Query: "q", Expected: "pdf", Exclusive: true})
	b.record("q", "pdf")
	b.Targets = append(b.Targets, Target{Name: "docx"})
	if r := Score(b).Skills[1].Results[0]; r.Runs != 0 || r.MissingRuns != 1 {
		t.Errorf("%+v", r)
	}
}

func TestCheckNeverPassesOnLessThanAFullMeasurement(t *testing.T) {
	for want, spoil := range map[string]func(*Batch){
		"":                     func(*Batch) {},
		"no negative":          func(b *Batch) { b.Cases = b.Cases[:1] },
		"errored runs":         func(b *Batch) { b.Trials[3].Error = &Failure{ErrExit, "x"} },
		"never started":        func(b *Batch) { b.Trials = b.Trials[1:] },
		"missing shards: [2]":  func(b *Batch) { b.Shards = Shards{2, []int{1}} },
		"recall 0.5 is under":  func(b *Batch) { b.Trials[0].Calls = nil },
		"precision is not":     func(b *Batch) { b.Trials[0].Calls, b.Trials[1].Calls = nil, nil },
		"not measured: absent": func(b *Batch) { b.Variants[0].Unlisted = map[string]string{"pdf": "absent"} },
	} {
		b := newBatch(2, "pdf")
		b.label("yes", true)
		b.label("no", false)
		b.record("yes", "pdf", "pdf")
		b.record("no", "", "")
		spoil(b)
		s := Score(b)
		passed := s.Judge(DefaultMinimums())
		c := s.Skills[0].Check
		if passed != (want == "") || !strings.Contains(strings.Join(c.Reasons, ";"), want) || passed && len(c.Notes) != 2 {
			t.Errorf("%q: %+v", want, c)
		}
	}
}

func TestCompareVerdicts(t *testing.T) {
	version := func(onPositives, onNegatives string) *Batch {
		b := newBatch(5, "s")
		for i, script := range []string{onPositives, onPositives, onNegatives, onNegatives} {
			b.label(fmt.Sprint("q", i), i < 2)
			b.record(fmt.Sprint("q", i), slices.Repeat([]string{script}, 5)...)
		}
		return b
	}
	for want, pair := range map[Verdict][2]*Batch{
		CannotTell: {version("s", ""), version("s", "")},
		Worse:      {version("s", ""), version("s", "s")},
		Better:     {version("", ""), version("s", "")},
		Mixed:      {version("", ""), version("s", "s")},
	} {
		pair[1].Conditions().CLIVersion = "9"
		c, err := Compare(pair[0], pair[1])
		if err != nil || c.Verdict != want || c.Differences[0].What != "CLI version" ||
			(len(c.Skills[0].Flips) == 0) != (want == CannotTell) {
			t.Errorf("%s: %+v, %v", want, c, err)
		}
	}
	if _, err := Compare(version("s", ""), newBatch(5, "other")); err == nil {
		t.Error("batches with nothing in common were compared")
	}
}

func TestTheEstimateLiesInsideItsIntervalWhenErrorsFallOnTheMisses(t *testing.T) {
	b := newBatch(5, "s")
	for i := range 8 {
		b.label(fmt.Sprint("hit ", i), true)
		b.record(fmt.Sprint("hit ", i), "s", "s", "s", "s", "s")
		b.label(fmt.Sprint("miss ", i), true)
		b.record(fmt.Sprint("miss ", i), "", "!", "!", "!", "!")
	}
	r := Score(b).Skills[0]
	if *r.Recall != 0.5 || !r.RecallInterval.covers(*r.Recall) {
		t.Errorf("recall %v, interval %v", *r.Recall, r.RecallInterval)
	}
}

func TestEachSkillIsScoredOnItsOwnWindow(t *testing.T) {
	for script, want := range map[string][2]Ending{ // as a positive, and as a negative
		"write s":   {Fired, StartedWork},
		"write+s":   {Fired, StartedWork},
		"s+write":   {Fired, Fired},
		"ask s":     {Fired, AskedUser},
		"ask+s":     {Fired, Fired},
		"ask+write": {AskedUser, StartedWork},
		"write":     {StartedWork, StartedWork},
		"write !":   {"", StartedWork},
		"ask !":     {"", AskedUser},
	} {
		for i, positive := range []bool{true, false} {
			b := newBatch(1, "s")
			b.label("q", positive)
			b.record("q", script)
			if got := Score(b).Skills[0].Results[0].Observed[0].Ending; got != want[i] {
				t.Errorf("%q, positive %v: %q, want %q", script, positive, got, want[i])
			}
		}
	}
}

func TestAMissThatWasMadeByStoppingIsRunAgain(t *testing.T) {
	b := newBatch(1, "s")
	b.label("q", true)
	b.record("q", "write")
	b.Trials[0].Ending = StartedWork // as when it was a negative
	if runs := NewLedger(b).MostRuns(unitOf("q")); runs != 1 || Score(b).Skills[0].Results[0].Runs != 1 {
		t.Errorf("%d runs are needed; until then the miss should count", runs)
	}
}

func TestABodyIsAConditionOnlyOfTheTrialsThatLoadedIt(t *testing.T) {
	b := newBatch(3, "s")
	b.label("q", true)
	b.record("q", "s", "router s", "s other")
	b.Trials[1].Calls[0].LoadedBody = "old"
	b.Trials[2].Calls[0].LoadedBody = "old"
	b.Conditions().Listing = map[string]Listed{"router": {Body: "new"}, "s": {Body: "new"}}
	if due := NewLedger(b).Due(unitOf("q")); len(due) != 1 || due[0].Run != 1 {
		t.Errorf("due: %+v", due)
	}
}
