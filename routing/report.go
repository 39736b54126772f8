package routing

import (
	"cmp"
	"maps"
	"slices"
)

// SchemaVersion is that of the reports' JSON.
const SchemaVersion = 1

// Report is the measurement of one target.
type Report struct {
	SchemaVersion       int      `json:"schema_version"`
	SkillName           string   `json:"skill_name"`
	Variant             string   `json:"variant,omitempty"`
	RequestedModel      *string  `json:"requested_model"`
	ServedModels        []string `json:"served_models"`
	ModelUnrecordedRuns int      `json:"model_unrecorded_runs"`
	Results             []Result `json:"results"`
	Summary             Summary  `json:"summary"`
	Figures
	Outcome
	Leaks        []Leak       `json:"leaks"`
	Splits       []Split      `json:"splits"`
	SplitMetrics SplitMetrics `json:"split_metrics"`
	// EvalSetSHA256 is null unless the cases come from exactly one eval-set file.
	EvalSetSHA256 *string          `json:"eval_set_sha256"`
	Conditions    TargetConditions `json:"conditions"`
	Unmeasured    string           `json:"unmeasured,omitempty"` // why nothing was run for it
	Check         *Check           `json:"check,omitempty"`
	// QualityGate is set by Judge in a probe. A sweep has one for all its skills.
	QualityGate *QualityGate `json:"quality_gate,omitempty"`
}

// Summary counts queries. Errored ones have no valid run.
type Summary struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errored int `json:"errored"`
	// ModelLabelled and FromTranscripts count the cases that no person wrote.
	ModelLabelled   int `json:"model_labelled,omitempty"`
	FromTranscripts int `json:"from_transcripts,omitempty"`
}

// Outcome is what a batch cost and how far it got, for one target or for all.
type Outcome struct {
	TotalAPICalls int      `json:"total_api_calls"` // runs started
	ErroredRuns   int      `json:"errored_runs"`
	MissingRuns   int      `json:"missing_runs"` // planned, and never started
	Tokens        Tokens   `json:"tokens"`
	Cost          Cost     `json:"cost_usd"`
	Simulated     bool     `json:"simulated"`
	Stopped       string   `json:"stopped,omitempty"`
	MissingShards []int    `json:"missing_shards,omitempty"`
	Journals      []string `json:"journals"`
	Warnings      []string `json:"warnings"`
	// ImportedSets are those of the whole batch. The report of one skill in a sweep does not repeat them.
	ImportedSets []ImportedSet `json:"imported_sets,omitempty"`
}

// Incomplete reports whether runs errored or the batch ended before its plan.
// A shard can be complete on its own.
func (o *Outcome) Incomplete() bool { return o.ErroredRuns > 0 || o.MissingRuns > 0 || o.Stopped != "" }

func (o *Outcome) spend(t *Trial) {
	o.TotalAPICalls++
	o.Tokens = o.Tokens.Plus(t.Tokens)
	o.Cost = o.Cost.Plus(t.Cost)
}

// Leak is another skill that was called on the target's positives.
type Leak struct {
	Skill   string `json:"skill"`
	Queries int    `json:"queries"`
	Runs    int    `json:"runs"`
	Won     int    `json:"won"` // runs in which the target never fired
}

// Split holds the figures of one split.
type Split struct {
	Name string `json:"name"`
	Figures
}

// TargetConditions are what one target's figures depend on, besides the model's own variation.
type TargetConditions struct {
	Conditions // without the listing
	Settings
	ListedAs          string     `json:"listed_as"`
	Shown             Visibility `json:"description_shown,omitempty"`
	Description       string     `json:"description,omitempty"`
	DescriptionDigest string     `json:"description_digest"`
	ListingDigest     string     `json:"listing_digest"` // of the other entries
	SetDigest         string     `json:"set_digest"`
}

// conditions takes the sorted names of the listing.
func (s *scorer) conditions(listed []string) TargetConditions {
	conditions := s.variant.Conditions
	var others []string
	for _, name := range listed {
		if entry := conditions.Listing[name]; name != s.target.Name && !entry.BuiltIn {
			others = append(others, name, entry.Digest)
		}
	}
	conditions.Listing = nil
	own := s.listed()
	return TargetConditions{
		Conditions:        conditions,
		Settings:          s.batch.Settings,
		ListedAs:          own.ListedAs,
		Shown:             own.Shown,
		Description:       own.Description,
		DescriptionDigest: own.DescriptionDigest,
		ListingDigest:     Digest(others...),
		SetDigest:         s.target.SetDigest,
	}
}

func (b *Batch) outcome() Outcome {
	return Outcome{
		Simulated: b.Conditions().Simulated, Stopped: b.Stopped, MissingShards: b.Shards.Missing(),
		Journals: append([]string{}, b.Journals...), Warnings: []string{}, ImportedSets: b.ImportedSets,
	}
}

func (s *scorer) report(labels []Label, listed []string) Report {
	r := Report{
		SchemaVersion: SchemaVersion,
		SkillName:     s.target.Name,
		Variant:       s.variant.Name,
		ServedModels:  []string{},
		Results:       make([]Result, 0, len(labels)),
		Outcome:       s.batch.outcome(),
		Splits:        []Split{},
		Conditions:    s.conditions(listed),
		Unmeasured:    s.variant.Unlisted[s.target.Name],
	}
	if model := s.variant.Conditions.RequestedModel; model != "" {
		r.RequestedModel = &model
	}
	if digest := s.target.EvalSetSHA256; digest != "" {
		r.EvalSetSHA256 = &digest
	}
	if s.batch.Sweep {
		r.ImportedSets = nil
	}
	if r.Unmeasured != "" {
		labels = nil
	}
	heldOutRule, hasHeldOutSplit := s.variant.findHeldOutRule(s.target.Name, labels)
	var splits []string
	for _, label := range labels {
		result := s.result(label)
		result.isHeldOut = hasHeldOutSplit && heldOutRule.IsHeldOut(label.ID, label.Split)
		r.add(result)
		for _, trial := range s.ledger.trials[Unit{s.variant.Name, label.ID}] {
			if slices.Contains(trial.Watched, s.target.Name) {
				r.spend(trial)
			}
		}
		if label.Split != "" {
			splits = appendNew(splits, label.Split)
		}
	}
	slices.Sort(r.ServedModels)
	r.Figures = figuresOf(r.Results, func(*Result) bool { return true })
	r.SplitMetrics = computeSplitMetrics(r.Results)
	r.Leaks = s.leaks(r.Results)
	for _, name := range splits {
		inSplit := func(result *Result) bool { return result.declaredSplit == name }
		r.Splits = append(r.Splits, Split{name, figuresOf(r.Results, inSplit)})
	}
	r.Warnings = append(r.Warnings, s.warnings(&r)...)
	return r
}

func (r *Report) add(result Result) {
	r.Results = append(r.Results, result)
	r.Summary.add(&result)
	r.ServedModels = appendNew(r.ServedModels, result.ServedModels...)
	r.ModelUnrecordedRuns += result.ModelUnrecordedRuns
	r.ErroredRuns += result.ErroredRuns
	r.MissingRuns += result.MissingRuns
}

func (s *Summary) add(r *Result) {
	s.Total++
	switch r.Source {
	case SourceModel:
		s.ModelLabelled++
	case SourceTranscript:
		s.FromTranscripts++
	}
	switch {
	case r.Pass == nil:
		s.Errored++
	case *r.Pass:
		s.Passed++
	default:
		s.Failed++
	}
}

func (s *scorer) leaks(results []Result) []Leak {
	found := map[string]Leak{}
	for i := range results {
		r := &results[i]
		for name, runs := range r.InvokedSkills {
			if !r.ShouldTrigger || name == s.target.Name || slices.Contains(r.allowed, name) {
				continue
			}
			leak := found[name]
			leak.Skill = name
			leak.Queries++
			leak.Runs += runs
			for _, run := range r.Observed {
				if r.Wrong(run) && firedAt(run.Calls, s.variant.Conditions.Kind, name) > 0 {
					leak.Won++
				}
			}
			found[name] = leak
		}
	}
	return append([]Leak{}, slices.SortedFunc(maps.Values(found), func(a, b Leak) int {
		return cmp.Or(b.Won-a.Won, b.Runs-a.Runs, cmp.Compare(a.Skill, b.Skill))
	})...)
}
