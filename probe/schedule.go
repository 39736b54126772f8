package probe

import (
	"math"
	"slices"

	"trigger-probe/routing"
)

// reorderUnder is the estimated time left, in seconds, under which runs are
// reordered. It is well inside the five minutes for which a prompt stays cached.
const reorderUnder = 150

// schedule chooses the next run so that repeats read the prompt cache. The
// cache can be read only once the response that wrote it has begun, so a
// model's first response releases its other units, and a unit's first
// response releases its repeats.
type schedule struct {
	ledger  *routing.Ledger
	byUnit  map[routing.Unit]*queue
	queues  []*queue // of the units with runs due or going, in order
	due     int      // runs known to be needed and not started
	seconds average
}

// cache is the prompt cache of one model behind one CLI.
type cache struct {
	asked   bool
	written bool
}

// queue is the state of one unit.
type queue struct {
	unit     routing.Unit
	position int
	cache    *cache
	due      []routing.Job
	going    []int // run indexes
	tried    bool
	released bool
	seconds  average
}

type average struct{ sum, count float64 }

func (a *average) add(value float64) {
	a.sum += value
	a.count++
}

func (a average) or(guess float64) float64 {
	if a.count == 0 {
		return guess
	}
	return a.sum / a.count
}

func newSchedule(ledger *routing.Ledger, units []routing.Unit) *schedule {
	s := &schedule{ledger: ledger, byUnit: map[routing.Unit]*queue{}}
	caches := map[[2]string]*cache{}
	for i, unit := range units {
		conditions := ledger.Conditions(unit)
		key := [2]string{conditions.CLI, conditions.Model}
		if caches[key] == nil {
			caches[key] = &cache{}
		}
		q := &queue{unit: unit, position: i, cache: caches[key]}
		if ledger.HasNewTrial(unit) {
			q.tried = true
			s.release(q)
		}
		s.byUnit[unit] = q
		s.refresh(q)
	}
	return s
}

// refresh asks the ledger which of a unit's runs are due.
func (s *schedule) refresh(q *queue) {
	isGoing := func(job routing.Job) bool { return slices.Contains(q.going, job.Run) }
	s.due -= len(q.due)
	q.due = slices.DeleteFunc(s.ledger.Due(q.unit), isGoing)
	s.due += len(q.due)

	at, isListed := slices.BinarySearchFunc(s.queues, q, func(a, b *queue) int { return a.position - b.position })
	isActive := len(q.due)+len(q.going) > 0
	if isActive && !isListed {
		s.queues = slices.Insert(s.queues, at, q)
	} else if isListed && !isActive {
		s.queues = slices.Delete(s.queues, at, at+1)
	}
}

// next starts a run, or returns nil if none is released.
func (s *schedule) next(workers int) (*queue, routing.Job) {
	q := s.choose(workers)
	if q == nil {
		return nil, routing.Job{}
	}
	job := q.due[0]
	q.due = q.due[1:]
	q.going = append(q.going, job.Run)
	q.tried = true
	q.cache.asked = true
	s.due--
	return q, job
}

// choose takes the earliest unit, which keeps repeats close together however long the batch. Near the end it tries
// every unit once and then takes the longest first, so that no worker is left alone with a long run.
func (s *schedule) choose(workers int) *queue {
	secondsLeft := float64(s.due) * s.seconds.or(math.Inf(1)) / float64(workers)
	var best *queue
	for _, q := range s.queues {
		switch {
		case len(q.due) == 0, q.tried && !q.released, q.cache.asked && !q.cache.written:
		case !q.tried, secondsLeft >= reorderUnder:
			return q
		case best == nil || q.length() > best.length():
			best = q
		}
	}
	return best
}

// length is the time that the unit's runs take. A first run that is still going is a long one.
func (q *queue) length() float64 { return q.seconds.or(math.MaxFloat64) }

// upcoming guesses the units of the next runs, up to a number of them.
func (s *schedule) upcoming(most int) []routing.Unit {
	var soon, later []routing.Unit
	for _, q := range s.queues {
		for i := range q.due {
			if q.released || i == 0 && !q.tried {
				soon = append(soon, q.unit)
			} else {
				later = append(later, q.unit)
			}
		}
		if len(soon) >= most {
			break
		}
	}
	all := slices.Concat(soon, later)
	return all[:min(most, len(all))]
}

func (s *schedule) release(q *queue) {
	q.cache.written = true
	q.released = true
}

// finish takes a run that has ended, and the units that the ledger says it bears on.
func (s *schedule) finish(q *queue, trial *routing.Trial, affected []routing.Unit) {
	s.release(q)
	s.seconds.add(trial.Seconds)
	q.seconds.add(trial.Seconds)
	q.going = slices.DeleteFunc(q.going, func(run int) bool { return run == trial.Run })
	for _, unit := range affected {
		if other := s.byUnit[unit]; other != nil {
			s.refresh(other)
		}
	}
}
