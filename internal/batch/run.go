package batch

import (
	"context"
	"errors"
	"slices"

	"trigger-probe/internal/journal"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// ErrDeclined says that the user answered no.
var ErrDeclined = errors.New("declined, so nothing was started")

// User is whoever follows a batch, and may stop it.
type User struct {
	Tell func(line string)
	// Confirm asks whether to spend. If it is nil, the answer is yes.
	Confirm  func() bool
	Progress func(probe.Progress)
	// Drain, once closed, starts no more runs.
	Drain <-chan struct{}
}

// Interrupted reports whether the user has asked to stop.
func (u User) Interrupted() bool {
	select {
	case <-u.Drain:
		return true
	default:
		return false
	}
}

// execution is a plan that is being carried out.
type execution struct {
	*Plan
	user      User
	launchers launchers

	batch *routing.Batch
	work  allotment
	// log is nil if no journal is wanted, or until it is known which.
	log     *journal.Writer
	logPath string
	earlier *routing.Batch // what a resumed journal held
}

// Run gives the notice, asks, and makes the planned runs. An error means that
// nothing was spent; whatever goes wrong later is recorded in the batch.
func (p *Plan) Run(ctx context.Context, user User) (*routing.Batch, error) {
	if !p.WithinLimit {
		return nil, OverCap(p.Plan)
	}
	e := &execution{Plan: p, user: user}
	defer e.closeLog()
	if p.idle() { // a shard still owes its journal to the job that merges them
		e.batch = p.guess
		e.batch.Requirements = e.batch.ListRequirements()
		if p.options.Journal == "" || p.options.Resume {
			return e.batch, nil
		}
		return e.batch, e.startLog()
	}
	defer e.launchers.close()
	if err := e.launchers.prepare(ctx, p.options.variants()); err != nil {
		return nil, err
	}
	if err := e.agree(ctx); err != nil {
		return nil, err
	}
	if err := e.startLog(); err != nil {
		return nil, err
	}
	e.spend(ctx)
	return e.batch, nil
}

// agree gives the notice and gets the yes. Only then does it start the user's session hooks and servers.
func (e *execution) agree(ctx context.Context) error {
	if err := e.refuseUnsafe(); err != nil {
		return err
	}
	err := e.settle()
	mayMend := err != nil && !errors.Is(err, journal.ErrInUse) && e.mayMend(e.launchers.all[0].launcher.Listing())
	if err != nil && !mayMend {
		return err
	}
	if mayMend {
		e.batch = e.guess
		e.work.plan = e.Plan.Plan
	}
	agreed := e.work.plan.TotalAPICalls
	told := e.driverNotes()
	if err := e.ask(); err != nil {
		return err
	}
	if agreed == 0 && !mayMend {
		return nil
	}
	if err := e.launchers.activate(ctx); err != nil {
		return err
	}
	if err := e.settle(); err != nil {
		return err
	}
	if e.work.plan.TotalAPICalls > agreed {
		return e.ask()
	}
	for _, note := range e.driverNotes() {
		if !slices.Contains(told, note) {
			e.user.Tell(note)
		}
	}
	return nil
}

func (e *execution) refuseUnsafe() error {
	for _, v := range e.launchers.all {
		listing := v.launcher.Listing()
		if listing.Unsafe != "" {
			return v.failed(errors.New(listing.Unsafe))
		}
		if listing.NoCost != "" && e.options.MaxCostUSD > 0 {
			return v.failed(errors.New("--max-cost-usd cannot be enforced, as " + listing.NoCost))
		}
	}
	return nil
}

// mayMend reports whether a session hook or a server could yet bring a skill that is lacking.
func (e *execution) mayMend(listing *probe.Listing) bool {
	kind := e.options.Env.Kind
	if !listing.MayGrow() || listing.AllHidden != "" {
		return false
	}
	for _, target := range e.written.Targets {
		if listing.Resolve(kind, target.Name) == nil && listing.HiddenProblem(target.Name) == nil {
			return true
		}
	}
	for _, earlier := range e.resumable {
		for name := range earlier.Conditions().Listing {
			if listing.Entry(kind, name) == nil && listing.HiddenProblem(name) == nil {
				return true
			}
		}
	}
	return false
}

func (e *execution) ask() error {
	for _, line := range e.notice() {
		e.user.Tell(line)
	}
	if e.work.plan.TotalAPICalls > 0 && e.user.Confirm != nil && !e.user.Confirm() {
		return ErrDeclined
	}
	return nil
}

// settle works out the batch and its runs from the launchers' latest listings.
func (e *execution) settle() error {
	b, err := e.describe(&e.launchers)
	if err != nil {
		return err
	}
	if e.options.Resume {
		if err := e.takeOverJournal(b); err != nil {
			return err
		}
	}
	e.batch = b
	e.work = e.allocateRuns(b)
	if !e.work.plan.WithinLimit {
		return OverCap(e.work.plan)
	}
	return nil
}

func (e *execution) takeOverJournal(b *routing.Batch) error {
	path, err := e.journalToResume(b)
	if err != nil {
		return err
	}
	if path != e.logPath {
		e.closeLog()
		e.log, e.earlier, err = journal.Resume(path)
		if err != nil {
			return err
		}
		e.logPath = path
	}
	if err := e.earlier.ResumableAs(b); err != nil {
		return cannotResume(path, err)
	}
	b.TakeOver(e.earlier)
	return nil
}

// startLog writes the plan to the journal.
func (e *execution) startLog() (err error) {
	if e.options.NoJournal {
		return nil
	}
	e.batch.Commit = commitOf(e.batch.Project)
	if e.log != nil {
		err = e.log.Plan(e.batch)
	} else {
		err = e.createLog()
	}
	if err != nil {
		return err
	}
	e.batch.Journals = []string{e.logPath}
	if !e.options.Env.Simulated {
		e.user.Tell("Journal: " + e.logPath)
	}
	return nil
}

func (e *execution) createLog() (err error) {
	e.logPath = e.options.Journal
	if e.logPath == "" {
		e.logPath, err = journal.NewPath(e.batch.Project)
	}
	if err == nil {
		e.log, err = journal.Create(e.logPath, e.batch)
	}
	if err == nil && e.options.Journal != "" {
		_ = journal.Remember(e.batch.Project, e.logPath) // without that, only trend and the forecast lack it
	}
	if err == nil && e.batch.HeldOut != "" {
		_ = journal.RememberTuning(e.logPath) // without that, only other checkouts of the project lack it
	}
	return err
}

func (e *execution) closeLog() {
	if e.log == nil {
		return
	}
	stopped := ""
	if e.batch != nil {
		stopped = e.batch.Stopped
	}
	if err := e.log.Close(stopped); err != nil && e.batch != nil {
		e.batch.Warnings = append(e.batch.Warnings, "the journal lacks some of these runs: "+err.Error())
	}
	e.log = nil
	e.logPath = ""
}
