// Package costguard holds a batch to its caps: on calls before it starts, and
// on money while it runs.
package costguard

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	// DefaultLimit is the number of runs allowed unless the user raises it.
	DefaultLimit = 100
	// DefaultBaseLimit replaces DefaultLimit in a sweep of changed skills, which also runs their neighbours' positives.
	DefaultBaseLimit = 200
	// DefaultTuneLimit replaces DefaultLimit in a tuning. It fits three candidates, 20 queries and the neighbours.
	DefaultTuneLimit = 400
	// FloorLimit is the number of runs allowed in floor mode. Nothing raises it.
	FloorLimit = 5
)

// Request describes the batch that a user asks for.
type Request struct {
	Queries, Positives int
	RunsPerQuery       int
	Calls              int // runs that this invocation would start, at most
	Workers            int
	Timeout            time.Duration
	Floor              bool
	MaxCalls           int // 0 means DefaultLimit
	Cwd                string
	CLIArguments       []string
}

// Add counts a query with the runs that it may need. One that needs none is left out.
func (r *Request) Add(runs int, positive bool) {
	if runs == 0 {
		return
	}
	r.Queries++
	r.Calls += runs
	if positive {
		r.Positives++
	}
}

// Limit is the cap on calls.
func (r *Request) Limit() int {
	limit := cmp.Or(r.MaxCalls, DefaultLimit)
	if r.Floor {
		return min(limit, FloorLimit)
	}
	return limit
}

// Plan is what a dry run prints.
type Plan struct {
	PlannedQueries      int      `json:"planned_queries"`
	PositiveQueries     int      `json:"positive_queries"`
	RunsPerQuery        int      `json:"runs_per_query"`
	TotalAPICalls       int      `json:"total_api_calls"`
	WithinLimit         bool     `json:"within_limit"`
	Limit               int      `json:"limit"`
	Mode                string   `json:"mode"`
	NumWorkers          int      `json:"num_workers"`
	TimeoutPerCallS     float64  `json:"timeout_per_call_s"`
	EstimatedMaxSeconds float64  `json:"estimated_max_seconds"`
	EstimatedMaxMinutes float64  `json:"estimated_max_minutes"`
	Cwd                 string   `json:"cwd"`
	CLIArguments        []string `json:"extra_claude_args"`
	Hint                string   `json:"hint,omitempty"`
	// Sampling says in words how many runs a query gets.
	Sampling string  `json:"-"`
	Variants int     `json:"variants,omitempty"` // if there are several
	Likely   *Likely `json:"likely,omitempty"`
}

// Likely is what earlier journals lead one to expect of a plan. No cap rests on it.
type Likely struct {
	Runs     int      `json:"runs"`
	CostUSD  *float64 `json:"cost_usd"` // nil if the CLI records no cost
	Minutes  float64  `json:"minutes"`
	Journals int      `json:"from_journals"`
}

func (l *Likely) add(other *Likely) {
	if other != nil {
		l.Runs += other.Runs
		if other.CostUSD == nil {
			l.CostUSD = nil
		} else if l.CostUSD != nil {
			*l.CostUSD += *other.CostUSD
		}
		l.Minutes = math.Round(10*(l.Minutes+other.Minutes)) / 10
		l.Journals = max(l.Journals, other.Journals)
	}
}

func (l *Likely) String() string {
	dollars := ""
	if l.CostUSD != nil {
		dollars = fmt.Sprintf(", $%.2f", *l.CostUSD)
	}
	return fmt.Sprintf("Likely: %d runs%s and %g min, going by this project's earlier journals",
		l.Runs, dollars, l.Minutes)
}

// NewPlan sets a request against its cap.
func NewPlan(r Request) Plan {
	workers := max(r.Workers, 1)
	seconds := math.Ceil(float64(r.Calls)/float64(workers)) * r.Timeout.Seconds()
	p := Plan{
		PlannedQueries:      r.Queries,
		PositiveQueries:     r.Positives,
		RunsPerQuery:        r.RunsPerQuery,
		TotalAPICalls:       r.Calls,
		WithinLimit:         r.Calls <= r.Limit(),
		Limit:               r.Limit(),
		Mode:                "full",
		NumWorkers:          workers,
		TimeoutPerCallS:     r.Timeout.Seconds(),
		EstimatedMaxSeconds: seconds,
		EstimatedMaxMinutes: math.Round(seconds/6) / 10,
		Cwd:                 cmp.Or(r.Cwd, "(isolated temp directory)"),
		CLIArguments:        append([]string{}, r.CLIArguments...),
	}
	if r.Floor {
		p.Mode = "floor"
	}
	return p
}

// Sum is the plan of batches that run one after another, under one cap of maxCalls.
func Sum(plans []Plan, maxCalls int) Plan {
	if len(plans) == 1 {
		return plans[0]
	}
	sum := NewPlan(Request{MaxCalls: maxCalls})
	likely := &Likely{CostUSD: new(0.0)}
	for _, p := range plans {
		sum.PlannedQueries += p.PlannedQueries
		sum.PositiveQueries += p.PositiveQueries
		sum.TotalAPICalls += p.TotalAPICalls
		sum.EstimatedMaxSeconds += p.EstimatedMaxSeconds
		sum.EstimatedMaxMinutes += p.EstimatedMaxMinutes
		sum.RunsPerQuery = max(sum.RunsPerQuery, p.RunsPerQuery)
		sum.NumWorkers = p.NumWorkers
		sum.TimeoutPerCallS = p.TimeoutPerCallS
		sum.Cwd = p.Cwd
		sum.Sampling = p.Sampling
		likely.add(p.Likely)
		sum.CLIArguments = p.CLIArguments
	}
	if len(plans) > 0 && !slices.ContainsFunc(plans, func(p Plan) bool { return p.Likely == nil }) {
		sum.Likely = likely
	}
	sum.WithinLimit = sum.TotalAPICalls <= sum.Limit
	return sum
}

// Fit returns the flags that bring a plan within its cap. A floor is cut down
// to size; any other plan has its cap raised, since fewer runs would be
// another measurement than the one asked for.
func (p Plan) Fit() []string {
	if p.Mode != "floor" {
		return []string{"--max-calls", fmt.Sprint(p.TotalAPICalls)}
	}
	variants := max(p.Variants, 1)
	if runs := p.Limit / variants / max(p.PlannedQueries, 1); runs >= 2 {
		return []string{"--runs-per-query", fmt.Sprint(runs)}
	}
	sample := min(2, p.Limit)
	return []string{"--sample", fmt.Sprint(sample), "--runs-per-query", fmt.Sprint(max(1, p.Limit/variants/sample))}
}
