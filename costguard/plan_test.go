package costguard

import (
	"strings"
	"testing"
	"time"
)

func TestPlanAgainstCaps(t *testing.T) {
	for name, c := range map[string]struct {
		request Request
		limit   int
		seconds float64
		fit     string // empty when within the limit
	}{
		"at the cap":           {Request{Queries: 20, Calls: 100}, 100, 13 * 90, ""},
		"over the cap":         {Request{Queries: 21, Calls: 105}, 100, 14 * 90, "--max-calls 105"},
		"raised":               {Request{Queries: 21, Calls: 105, MaxCalls: 105}, 105, 14 * 90, ""},
		"floor":                {Request{Queries: 2, Calls: 4, Floor: true}, 5, 90, ""},
		"floor is not raised":  {Request{Queries: 2, Calls: 10, Floor: true, MaxCalls: 50}, 5, 180, "--runs-per-query 2"},
		"floor on a large set": {Request{Queries: 20, Calls: 100, Floor: true}, 5, 13 * 90, "--sample 2 --runs-per-query 2"},
	} {
		c.request.Workers, c.request.Timeout = 8, 90*time.Second
		p := NewPlan(c.request)
		if p.Limit != c.limit || p.EstimatedMaxSeconds != c.seconds || p.WithinLimit != (c.fit == "") {
			t.Errorf("%s: got %+v", name, p)
		}
		if got := strings.Join(p.Fit(), " "); c.fit != "" && got != c.fit {
			t.Errorf("%s: Fit() = %q, want %q", name, got, c.fit)
		}
	}
}

func TestBudgetStopsAtItsLimit(t *testing.T) {
	b := Budget{LimitUSD: 1}
	if err := b.Spend(0.5); err != nil {
		t.Fatal(err)
	}
	if b.Spend(0.5) == nil {
		t.Error("reaching the limit did not stop the batch")
	}
	if err := new(Budget).Spend(1e6); err != nil {
		t.Errorf("no limit: %v", err)
	}
}
