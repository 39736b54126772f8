package routing

// firstRuns is how many runs every query gets under adaptive sampling.
const firstRuns = 2

// rule says when one skill needs no more runs of one query. It goes by the runs' indexes and never by the order in
// which they end, so that a resumed batch equals a whole one.
type rule struct {
	Settings
	positive bool
	// agreeing, unless 0, stops after so many runs if they all agree with the label.
	agreeing int
	// decided stops once no further run can change the pass or fail.
	decided bool
}

// settled reports whether the rule stops here. With open runs still to come back, it reports whether they could
// bring it to that.
func (r rule) settled(t tally, open int) bool {
	if r.agreeing > 0 && t.wrong(r.positive) == 0 && t.valid()+open >= r.agreeing {
		return true
	}
	runs := r.RunsPerQuery - t.errors
	return r.decided && (r.triggers(t.fires+open, runs) || !r.triggers(runs-t.misses-open, runs))
}

// certainRuns is the number of runs that every query gets, whatever they show.
func (s Settings) certainRuns() int {
	r := rule{Settings: s, decided: s.StopEarly}
	if s.Sampling != Fixed {
		r.agreeing = firstRuns
	}
	n := 1
	for n < s.RunsPerQuery && !r.settled(tally{}, n) {
		n++
	}
	return n
}

// estimate is the rate with which a query counts in precision and recall. It needs a valid run.
//
// A rule that looks at the runs drags a plain average toward 0 or 1. The first run alone has no such bias, so this is
// the chance that it fired, given the count: the share of the orders that reach the count and begin with a fire.
func (r rule) estimate(final tally) float64 {
	plain := float64(final.fires) / float64(final.valid())
	if r.agreeing == 0 && !r.decided || final.fires == 0 || final.misses == 0 {
		return plain
	}
	type orders struct{ all, fireFirst float64 }
	// goOn[m] counts the orders that reach the present number of fires and m misses, and do not stop there.
	goOn := make([]orders, final.misses+1)
	var here orders
	for fires := range final.fires + 1 {
		for misses := range final.misses + 1 {
			here = goOn[misses]
			if misses > 0 {
				here.all += goOn[misses-1].all
				here.fireFirst += goOn[misses-1].fireFirst
			}
			if fires+misses == 1 {
				here = orders{all: 1, fireFirst: float64(fires)}
			}
			goOn[misses] = here
			if r.settled(tally{fires, misses, final.errors}, 0) {
				goOn[misses] = orders{}
			}
		}
	}
	if here.all == 0 { // errors came late, and changed the rule
		return plain
	}
	return here.fireFirst / here.all
}
