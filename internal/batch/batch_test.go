package batch_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"trigger-probe/internal/batch"
	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
	"trigger-probe/probe"
	"trigger-probe/probe/claude"
)

func options(t *testing.T) (*testkit.World, batch.Options) {
	w := testkit.Bare(t)
	w.Enter()
	o := batch.DefaultOptions()
	o.Settings.RunsPerQuery = 1
	o.Env.Simulated = true
	o.Env.Driver = &fake.Driver{Driver: &claude.Driver{}, Scenario: &fake.Scenario{Skills: []fake.Skill{
		{Name: "office:sheet", Description: "Edit spreadsheets."},
	}}}
	return w, o
}

func sweepPlan(w *testkit.World, o batch.Options) *batch.Plan {
	w.Helper()
	w.Must(o.SelectSweep(batch.SweepRequest{}))
	plan, err := batch.NewPlan(o)
	w.Must(err)
	return plan
}

// recorder is a user who notes what happens, in order.
func recorder(answer bool, seen *[]string) batch.User {
	return batch.User{
		Tell:     func(line string) { *seen = append(*seen, line) },
		Progress: func(probe.Progress) { *seen = append(*seen, "progress") },
		Confirm: func() bool {
			*seen = append(*seen, "question")
			return answer
		},
	}
}

func TestTheNoticeComesBeforeTheQuestionAndANoLeavesNothing(t *testing.T) {
	w, o := options(t)
	w.Set("sheet", "sum", "!chat")
	o.Journal = "j"
	var seen []string
	_, err := sweepPlan(w, o).Run(t.Context(), recorder(false, &seen))
	want := []string{
		"Probing office:sheet: 2 queries, up to 2 runs (cap 100), 8 at a time, at most 1.5 min.",
		"Every query gets exactly 1 run.",
		"The model is simulated, so nothing is billed.",
		`"sheet" is taken to mean office:sheet`,
		"question",
	}
	if !errors.Is(err, batch.ErrDeclined) || !slices.Equal(seen, want) {
		t.Errorf("%v: %q", err, seen)
	}
	if _, err := os.Stat("j"); err == nil || len(w.Litter()) > 0 {
		t.Errorf("a journal or these are left: %q", w.Litter())
	}
}

func TestTwoSpellingsOfOneSkillAreOneTarget(t *testing.T) {
	w, o := options(t)
	w.Set("sheet", "sum", "!chat")
	w.Set("office__sheet", "chart", "sum")
	var seen []string
	b, err := sweepPlan(w, o).Run(t.Context(), recorder(true, &seen))
	w.Must(err)
	if len(b.Targets) != 1 || len(b.Trials) != 3 {
		t.Errorf("%d trials of %+v", len(b.Trials), b.Targets)
	}

	w.Set("office__sheet", "chat")
	_, err = sweepPlan(w, o).Run(t.Context(), recorder(true, &seen))
	if err == nil || !strings.Contains(err.Error(), "labelled both to trigger office:sheet and not to") {
		t.Errorf("labels that contradict each other gave %v", err)
	}
}

func TestShardsShareOutEveryCaseOnce(t *testing.T) {
	w, o := options(t)
	w.Set("a", "1", "2", "3", "!4")
	w.Set("b", "4", "5", "!1")
	var planned []int
	for index := 1; index <= 3; index++ {
		o.Shard = batch.Shard{Index: index, Count: 3}
		planned = append(planned, sweepPlan(w, o).PlannedQueries)
	}
	if !slices.Equal(planned, []int{2, 2, 1}) {
		t.Errorf("the shards have %v queries", planned)
	}
}
