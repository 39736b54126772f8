package routing

import (
	"cmp"
	"slices"
)

// Result is one query's outcome for one target.
type Result struct {
	Query string `json:"query"`
	Case  CaseID `json:"-"`
	About
	ShouldTrigger bool     `json:"should_trigger"`
	TriggerRate   *float64 `json:"trigger_rate"`
	Triggers      int      `json:"triggers"`
	// AcceptedInstead counts the runs in which another of the expected skills fired in this one's place.
	AcceptedInstead     int            `json:"accepted_instead,omitempty"`
	Runs                int            `json:"runs"` // valid ones
	ErroredRuns         int            `json:"errored_runs"`
	Errors              []string       `json:"errors"`
	Pass                *bool          `json:"pass"`
	InvokedSkills       map[string]int `json:"invoked_skills"`
	ServedModels        []string       `json:"served_models"`
	ModelUnrecordedRuns int            `json:"model_unrecorded_runs"`
	Interval            *Interval      `json:"interval"`
	FirstTurnTriggers   int            `json:"first_turn_triggers"`
	// FileReadTriggers counts the triggers that were no call of the skill, but only a read of its SKILL.md.
	FileReadTriggers int     `json:"file_read_triggers,omitempty"`
	Endings          Endings `json:"endings"`
	Why              *Why    `json:"why,omitempty"`
	OnThreshold      bool    `json:"on_threshold,omitempty"`
	Explicit         bool    `json:"explicit,omitempty"`
	MissingRuns      int     `json:"missing_runs,omitempty"`
	ExpectedSkill    string  `json:"expected_skill,omitempty"` // when it is another skill
	Split            string  `json:"split"`                    // TuningSplit for a case that has none
	Class            string  `json:"class,omitempty"`
	Explain          []Run   `json:"explain,omitempty"` // filled by Sweep.Explain

	Observed []Run `json:"-"` // every run that counts, errored ones included

	estimate float64  // see rule.estimate
	allowed  []string // the other skills whose call is no error
	// declaredSplit is the case's own split, which may be empty.
	declaredSplit string
	isHeldOut     bool
}

// Endings counts valid runs by their ending.
type Endings struct {
	Fired       int `json:"fired,omitempty"`
	Answered    int `json:"answered,omitempty"`
	StartedWork int `json:"started_work,omitempty"`
	AskedUser   int `json:"asked_user,omitempty"`
	TurnLimit   int `json:"turn_limit,omitempty"`
}

func (e *Endings) add(ending Ending) {
	switch ending {
	case Fired:
		e.Fired++
	case Answered:
		e.Answered++
	case StartedWork:
		e.StartedWork++
	case AskedUser:
		e.AskedUser++
	case TurnLimit:
		e.TurnLimit++
	}
}

// Title is the query, after whatever tells its case from another with the same query.
func (r *Result) Title() string { return r.title(r.Query) }

// Failed reports whether the query was measured and did not pass.
func (r *Result) Failed() bool { return r.Pass != nil && !*r.Pass }

// Wrong reports whether a valid run went against the label.
func (r *Result) Wrong(run Run) bool {
	return run.Error == nil && run.counts() != r.ShouldTrigger
}

// scorer scores one target's cases under one variant.
type scorer struct {
	batch     *Batch
	ledger    *Ledger
	variant   *Variant
	target    Target
	intervals map[tally]*Interval // a sweep asks for the same few thousands of times
}

func (s *scorer) listed() Listed { return s.variant.Conditions.Listing[s.target.Name] }

func (s *scorer) result(label Label) Result {
	r := Result{
		Case: label.ID, Query: label.Query, ShouldTrigger: label.Positive, Class: label.Class,
		Split: cmp.Or(label.Split, TuningSplit), declaredSplit: label.Split,
		About: label.About, allowed: slices.Concat(label.Instead, label.AlsoOK),
		Errors: []string{}, InvokedSkills: map[string]int{}, ServedModels: []string{},
	}
	if !label.Positive {
		r.ExpectedSkill = label.Expected
	}
	if label.Command != "" {
		r.judgeCommand(label)
		return r
	}
	unit := Unit{s.variant.Name, label.ID}
	rule := s.ledger.ruleFor(unit, label.Watch)
	r.Observed, r.MissingRuns = s.ledger.runsUnder(rule, unit, label.Watch)
	for _, run := range r.Observed {
		r.count(run, s.variant.Conditions.Kind)
	}
	if r.Runs == 0 {
		return r
	}
	settings := s.batch.Settings
	slices.Sort(r.ServedModels)
	r.estimate = rule.estimate(tallyOf(r.Observed))
	r.TriggerRate = ratio(float64(r.Triggers), float64(r.Runs))
	r.OnThreshold = *r.TriggerRate == settings.Threshold && settings.Threshold < 1
	r.Pass = new(settings.triggers(r.Triggers+r.AcceptedInstead, r.Runs) == r.ShouldTrigger)
	r.Interval = s.interval(r.Triggers, r.Runs)
	if r.Failed() {
		r.Why = s.why(&r)
	}
	return r
}

// judgeCommand judges a query that calls a command by name, and so is never sent.
func (r *Result) judgeCommand(label Label) {
	r.Explicit = true
	counts := label.Command == label.Skill || slices.Contains(label.Instead, label.Command)
	r.Pass = new(counts == label.Positive)
	if r.Failed() {
		r.Why = &Why{Reason: ExplicitCall, Skill: label.Command, Text: "the query calls /" + label.Command + " by name"}
	}
}

func (s *scorer) interval(fires, runs int) *Interval {
	counts := tally{fires: fires, misses: runs - fires}
	if s.intervals[counts] == nil {
		s.intervals[counts] = clopperPearson(float64(fires), float64(runs))
	}
	return s.intervals[counts]
}

func (r *Result) count(run Run, kind Kind) {
	if run.Error != nil {
		r.ErroredRuns++
		r.Errors = appendNew(r.Errors, run.Error.Error())
		return
	}
	r.Runs++
	r.Endings.add(run.Ending)
	if run.FiredAt > 0 {
		r.Triggers++
	}
	if run.onlyRead {
		r.FileReadTriggers++
	}
	if run.Instead != "" {
		r.AcceptedInstead++
	}
	if run.FiredAt == 1 {
		r.FirstTurnTriggers++
	}
	for _, name := range picked(run.Calls, kind) {
		r.InvokedSkills[name]++
	}
	if len(run.served) == 0 {
		r.ModelUnrecordedRuns++
	}
	for _, served := range run.served {
		r.ServedModels = appendNew(r.ServedModels, served.Model)
	}
}
