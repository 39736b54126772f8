package audit

import (
	"cmp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"trigger-probe/routing"
)

// Collection is the audits of several skills, the worst first.
type Collection struct {
	SchemaVersion int     `json:"schema_version"`
	Verdict       Verdict `json:"verdict"` // HOLD if any is, else FIX if any is
	OverallPass   bool    `json:"overall_pass"`
	Simulated     bool    `json:"simulated"`
	Partial       bool    `json:"partial"`
	// Spending is that of all the skills, which share their runs. Their own is zero.
	Spending
	Skills []*Report `json:"skills"`
}

// Collect sorts some reports and sums them up.
func Collect(reports []*Report) *Collection {
	c := &Collection{SchemaVersion: routing.SchemaVersion, Verdict: Pass, Skills: reports}
	ranks := map[*Report][]int{}
	for _, r := range reports {
		ranks[r] = r.rank()
		c.Simulated = c.Simulated || r.Simulated
		c.Partial = c.Partial || r.Partial
		if c.Verdict != Hold && r.Verdict != Pass {
			c.Verdict = r.Verdict
		}
	}
	c.OverallPass = c.Verdict == Pass
	slices.SortFunc(reports, func(a, b *Report) int {
		return cmp.Or(slices.Compare(ranks[a], ranks[b]), cmp.Compare(a.Skill, b.Skill), cmp.Compare(a.Path, b.Path))
	})
	return c
}

// rank is lower for a worse audit. What is known to be wrong goes before what has only not been measured.
func (r *Report) rank() []int {
	const (
		couldNotRun = iota
		routesBadly
		hasFaults
		unmeasured
		passed
	)
	faults := len(r.Faults())
	switch {
	case r.Holdout == nil:
		return []int{couldNotRun}
	case r.Verdict == Hold && r.Score != nil && *r.Score < 90:
		return []int{routesBadly, *r.Score}
	case faults > 0:
		return []int{hasFaults, -faults}
	case r.Verdict == Hold:
		return []int{unmeasured}
	}
	return []int{passed}
}

// InParallel calls do with each number below n, on all processors.
func InParallel(n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // there are no errors
}
