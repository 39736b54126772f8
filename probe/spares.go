package probe

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"trigger-probe/routing"
)

// place is all that a session depends on. It can serve any unit with the same place.
type place struct {
	variant string
	folder  *Folder
}

// spare is a session that is started ahead of its run, so that no worker waits for a start-up.
type spare struct {
	place   place
	ready   chan struct{} // closed once the fields below are set
	session Session
	err     error
	seconds float64
}

// close waits for the start-up to end.
func (s *spare) close() {
	<-s.ready
	if s.session != nil {
		s.session.Close()
	}
}

// spares are the sessions that no run has taken. Only the pool's own goroutine uses it.
type spares struct {
	work  *Work
	group *errgroup.Group
	cores chan struct{} // a place for each start-up that may use the processor at once
	idle  []*spare      // the oldest first
}

func newSpares(work *Work, group *errgroup.Group) *spares {
	return &spares{work: work, group: group, cores: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))}
}

func (all *spares) placeOf(unit routing.Unit) place {
	return place{unit.Variant, all.work.Inputs[unit.Case].Folder}
}

// take returns a session for a unit, which may still be starting.
func (all *spares) take(ctx context.Context, unit routing.Unit) *spare {
	i := slices.IndexFunc(all.idle, func(s *spare) bool { return s.place == all.placeOf(unit) })
	if i < 0 {
		return all.start(ctx, unit)
	}
	taken := all.idle[i]
	all.idle = slices.Delete(all.idle, i, i+1)
	return taken
}

// prepare starts a session for each of the units that has none waiting.
func (all *spares) prepare(ctx context.Context, units []routing.Unit) {
	waiting := map[place]int{}
	for _, s := range all.idle {
		waiting[s.place]++
	}
	for _, unit := range units {
		waiting[all.placeOf(unit)]--
		// Spares of other places wait for later runs, and must not keep the next ones from having theirs.
		if waiting[all.placeOf(unit)] < 0 && len(all.idle) < 2*len(units) {
			all.idle = append(all.idle, all.start(ctx, unit))
		}
	}
}

func (all *spares) start(ctx context.Context, unit routing.Unit) *spare {
	s := &spare{place: all.placeOf(unit), ready: make(chan struct{})}
	all.group.Go(func() error {
		defer close(s.ready)
		began := time.Now()
		release := all.takeCore()
		defer release()
		if ctx.Err() != nil {
			s.err = CutShort(ctx, "before the CLI started")
			return nil
		}
		s.session, s.err = all.work.Launchers[unit.Variant].Start(ctx, s.place.folder)
		s.seconds = time.Since(began).Seconds()
		return nil
	})
	return s
}

// takeCore spaces start-ups out. Runs end in bursts, and a burst of start-ups
// would starve the runs in flight. One that takes longer than a CLI itself
// needs is waiting on a server, and gives up its place.
func (all *spares) takeCore() (release func()) {
	all.cores <- struct{}{}
	release = sync.OnceFunc(func() { <-all.cores })
	time.AfterFunc(600*time.Millisecond, release)
	return release
}

func (all *spares) close() {
	for _, s := range all.idle {
		all.group.Go(func() error {
			s.close()
			return nil
		})
	}
	all.idle = nil
}
