package probe

// throttle is how many runs may go at once. Each throttled run takes a worker
// away, and each whole round of runs without throttling brings one back.
type throttle struct {
	most    int
	workers int
	// goodRuns have ended since the number of workers last changed.
	goodRuns int
}

func (t *throttle) backOff() {
	t.workers = max(1, t.workers-1)
	t.goodRuns = 0
}

func (t *throttle) addGoodRun() {
	t.goodRuns++
	if t.goodRuns >= t.workers {
		t.workers = min(t.most, t.workers+1)
		t.goodRuns = 0
	}
}
