package probe

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"trigger-probe/routing"
)

// stub is a launcher whose sessions all do the same.
type stub struct {
	run      func(*Observer)
	startErr error
	open     atomic.Int32
}

func (s *stub) Listing() *Listing                               { return &Listing{} }
func (s *stub) Activate(context.Context) error                  { return nil }
func (s *stub) Run(_ context.Context, _ Prompt, with *Observer) { s.run(with) }
func (s *stub) Close()                                          { s.open.Add(-1) }

func (s *stub) Start(context.Context, *Folder) (Session, error) {
	if s.startErr != nil {
		return nil, s.startErr
	}
	s.open.Add(1)
	return s, nil
}

func answersAfter(wait time.Duration, observer *Observer) {
	observer.Observe(began)
	time.Sleep(wait)
	observer.Observe(answered)
}

func workOn(b *routing.Batch, launcher *stub) Work {
	return Work{Ledger: routing.NewLedger(b), Launchers: map[string]Launcher{"": launcher}}
}

func TestWorkNeedsOnlyALedgerAndALauncher(t *testing.T) {
	b := positives(4)
	launcher := &stub{run: func(o *Observer) { answersAfter(0, o) }}
	if err := Run(t.Context(), workOn(b, launcher)); err != nil || len(b.Trials) != 20 || launcher.open.Load() != 0 {
		t.Errorf("%v, %d trials, %d sessions left open", err, len(b.Trials), launcher.open.Load())
	}
	if err := Run(t.Context(), Work{Ledger: routing.NewLedger(b)}); err == nil {
		t.Error("work with no launcher was accepted")
	}
}

func TestThrottlingTakesWorkersAwayAndGoodRunsBringThemBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const capacity = 3
		var running, throttled atomic.Int32
		launcher := &stub{run: func(o *Observer) {
			defer running.Add(-1)
			if running.Add(1) > capacity {
				throttled.Add(1)
				o.Observe(Retrying{Throttled: true})
			}
			answersAfter(time.Second, o)
		}}
		work := workOn(positives(40), launcher)
		var workers []int
		work.OnProgress = func(p Progress) { workers = append(workers, p.Workers) }
		if err := Run(t.Context(), work); err != nil {
			t.Fatal(err)
		}
		// With no backing off, five runs in eight would be throttled.
		if throttled.Load() > 200/3 {
			t.Errorf("%d of 200 runs were throttled", throttled.Load())
		}
		fewest := slices.Min(workers)
		if after := workers[slices.Index(workers, fewest):]; fewest > capacity || slices.Max(after) <= fewest {
			t.Errorf("the workers went %v", slices.Compact(workers))
		}
	})
}

func TestABatchGivesUpIfNoSessionEverStarts(t *testing.T) {
	b := positives(20)
	work := workOn(b, &stub{startErr: errors.New("no such program")})
	work.Workers = 1
	err := Run(t.Context(), work)
	if err == nil || !strings.Contains(err.Error(), "no such program") || len(b.Trials) != failuresBeforeGivingUp {
		t.Errorf("%v after %d trials", err, len(b.Trials))
	}
}

func TestAnErrorFromOnTrialStartsNoMoreRuns(t *testing.T) {
	b := positives(20)
	work := workOn(b, &stub{run: func(o *Observer) { answersAfter(0, o) }})
	work.Workers = 1
	full := errors.New("the disk is full")
	work.OnTrial = func(*routing.Trial) error { return full }
	if err := Run(t.Context(), work); !errors.Is(err, full) || len(b.Trials) != 1 {
		t.Errorf("%v after %d trials", err, len(b.Trials))
	}
}
