package probe

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"trigger-probe/routing"
)

// ErrInterrupted is why a batch stops when its user asks it to.
var ErrInterrupted = errors.New("interrupted")

const (
	// failuresBeforeGivingUp is how many runs may fail before the model has ever responded.
	failuresBeforeGivingUp = 10
	// typicalRunSeconds is how long a run of one turn takes.
	typicalRunSeconds = 6
)

// Work is some runs to make. Only Ledger and Launchers are needed. Its functions are called from one goroutine.
type Work struct {
	// Ledger says which runs are due, and is given each trial.
	Ledger *routing.Ledger
	// Units are those to run; nil means all of the ledger's.
	Units []routing.Unit
	// Launchers holds an activated launcher for each variant, by its name.
	Launchers map[string]Launcher
	// Inputs holds what comes with the query, for the cases that have more.
	Inputs  map[routing.CaseID]Input
	Workers int
	Timeout time.Duration // of one run

	// OnTrial hears of each trial once the ledger has it. After an error no more runs start.
	OnTrial func(*routing.Trial) error
	// OnProgress hears of every change.
	OnProgress func(Progress)
	// Drain, once closed, starts no more runs and lets those in flight end.
	Drain <-chan struct{}
}

// Progress is the state of some Work.
type Progress struct {
	Done, Errored, Running, Waiting int
	Workers                         int  // fewer than asked for while the API throttles
	Throttled                       bool // at any time
	Cost                            routing.Cost
}

// pool owns order, throttling and stopping. Other goroutines only start, run or
// close one session each, and hand what they learn back through updates.
type pool struct {
	Work
	schedule *schedule
	spares   *spares
	throttle throttle
	group    errgroup.Group
	updates  chan func()
	abort    context.CancelFunc
	// withoutCost is true of the variants whose CLI gives none.
	withoutCost map[string]bool

	progress        Progress
	startSeconds    average
	shortestSeconds float64 // of any run
	modelResponded  bool
	stopReason      error
	stopping        chan struct{} // closed once there is a stopReason
}

// Run makes the runs that the ledger lacks, and returns why it stopped short, if it did.
// Cancelling ctx ends the runs in flight.
func Run(ctx context.Context, work Work) error {
	work, err := work.withDefaults()
	if err != nil {
		return err
	}
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	p := &pool{
		Work:            work,
		schedule:        newSchedule(work.Ledger, work.Units),
		throttle:        throttle{most: work.Workers, workers: work.Workers},
		updates:         make(chan func()),
		abort:           abort,
		withoutCost:     map[string]bool{},
		shortestSeconds: typicalRunSeconds,
		stopping:        make(chan struct{}),
	}
	for variant, launcher := range work.Launchers {
		p.withoutCost[variant] = launcher.Listing().NoCost != ""
	}
	p.spares = newSpares(&p.Work, &p.group)
	p.loop(ctx)
	p.reportProgress()
	abort()
	p.spares.close()
	return errors.Join(p.group.Wait(), p.stopReason)
}

func (w Work) withDefaults() (Work, error) {
	if w.Ledger == nil || w.Workers < 0 {
		return w, errors.New("probe.Work needs a ledger, and no fewer than zero workers")
	}
	if w.Units == nil {
		w.Units = w.Ledger.Units()
	}
	for _, unit := range w.Units {
		if w.Launchers[unit.Variant] == nil {
			return w, fmt.Errorf("probe.Work has no launcher for the variant %q", unit.Variant)
		}
	}
	if w.OnTrial == nil {
		w.OnTrial = func(*routing.Trial) error { return nil }
	}
	if w.OnProgress == nil {
		w.OnProgress = func(Progress) {}
	}
	w.Workers = cmp.Or(w.Workers, DefaultWorkers)
	w.Timeout = cmp.Or(w.Timeout, DefaultTimeout)
	return w, nil
}

func (p *pool) loop(ctx context.Context) {
	for {
		select { // a stop must win over the next start
		case <-p.Drain:
			p.stop(ErrInterrupted)
		case <-ctx.Done():
			p.stop(ErrInterrupted)
		default:
		}
		if p.progress.Running == 0 && (p.stopReason != nil || p.schedule.due == 0) {
			return
		}
		var drain <-chan struct{}
		if p.stopReason == nil {
			drain = p.Drain
			p.dispatch(ctx)
		}
		p.reportProgress()
		select { // cancelling ctx ends every run, which brings an update
		case update := <-p.updates:
			update()
		case <-drain:
		}
	}
}

func (p *pool) reportProgress() {
	p.progress.Workers = p.throttle.workers
	p.progress.Waiting = p.schedule.due
	if p.stopReason != nil {
		p.progress.Waiting = 0
	}
	p.OnProgress(p.progress)
}

func (p *pool) stop(reason error) {
	if p.stopReason == nil {
		p.stopReason = reason
		close(p.stopping)
	}
}

func (p *pool) dispatch(ctx context.Context) {
	for p.progress.Running < p.throttle.workers {
		q, job := p.schedule.next(p.throttle.workers)
		if q == nil {
			break
		}
		session := p.spares.take(ctx, job.Unit)
		observer := p.newObserver(q, job)
		p.progress.Running++
		p.group.Go(func() error {
			defer session.close()
			p.work(ctx, session, observer, q)
			return nil
		})
	}
	freeWorkers := max(0, p.throttle.workers-p.progress.Running)
	p.spares.prepare(ctx, p.schedule.upcoming(freeWorkers+p.sparesWanted()))
}

// sparesWanted is twice the number of runs that could end during one start-up, since
// runs end in bursts, and the shortest are left for last.
func (p *pool) sparesWanted() int {
	workers := float64(p.throttle.workers)
	endingPerStart := workers * p.startSeconds.or(1) / max(p.shortestSeconds, 0.001)
	return int(min(workers, math.Ceil(2*endingPerStart)))
}

func (p *pool) newObserver(q *queue, job routing.Job) *Observer {
	observer := NewObserver(p.Ledger.Conditions(job.Unit), job)
	observer.onFirstResponse = func() {
		p.updates <- func() {
			p.modelResponded = true
			p.schedule.release(q)
		}
	}
	observer.onFirstThrottle = func() {
		p.updates <- func() {
			p.progress.Throttled = true
			p.throttle.backOff()
		}
	}
	return observer
}

// work runs on a goroutine of its own. A session that failed to start costs its job an errored trial.
func (p *pool) work(ctx context.Context, s *spare, observer *Observer, q *queue) {
	if !p.awaitStart(s) {
		p.updates <- func() { p.progress.Running-- }
		return
	}
	began := time.Now()
	if s.err != nil {
		observer.Observe(Failed{asFailure(s.err)})
	} else {
		p.runSession(ctx, s.session, observer)
	}
	trial := observer.Trial()
	trial.ID = rand.Text()
	trial.Cost.Unrecorded = p.withoutCost[trial.Variant]
	trial.Started = began.UTC().Truncate(time.Millisecond)
	trial.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	p.updates <- func() {
		p.startSeconds.add(s.seconds)
		p.finish(q, trial)
	}
}

// awaitStart reports false if the batch stopped before the session was ready: nothing more is to be spent.
func (p *pool) awaitStart(s *spare) bool {
	select {
	case <-s.ready:
	case <-p.stopping:
	}
	select {
	case <-p.stopping:
		return false
	default:
		return true
	}
}

func (p *pool) runSession(ctx context.Context, session Session, observer *Observer) {
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	job := &observer.trial.Job
	session.Run(ctx, Prompt{History: p.Inputs[job.Case].History, Query: job.Query}, observer)
	if ctx.Err() != nil {
		observer.Observe(Failed{CutShort(ctx, observer.phase())})
	}
}

func asFailure(err error) *routing.Failure {
	if failure, ok := errors.AsType[*routing.Failure](err); ok {
		return failure
	}
	return &routing.Failure{Kind: routing.ErrExit, Message: err.Error()}
}

func (p *pool) finish(q *queue, trial *routing.Trial) {
	affected := p.Ledger.Record(trial)
	p.schedule.finish(q, trial, affected)
	p.shortestSeconds = min(p.shortestSeconds, trial.Seconds)
	p.progress.Running--
	p.progress.Done++
	p.progress.Cost = p.progress.Cost.Plus(trial.Cost)
	if trial.Error == nil {
		p.throttle.addGoodRun()
	} else {
		p.noteFailure(trial.Error)
	}
	if err := p.OnTrial(trial); err != nil {
		p.stop(err)
	}
}

func (p *pool) noteFailure(failure *routing.Failure) {
	p.progress.Errored++
	if failure.Kind.Fatal() {
		p.stop(failure)
		p.abort()
	} else if !p.modelResponded && p.progress.Done >= failuresBeforeGivingUp && p.schedule.due > 0 {
		p.stop(fmt.Errorf("%d runs failed and the model has not responded once; the last error was %w",
			p.progress.Done, failure))
	}
}
