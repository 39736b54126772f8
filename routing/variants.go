package routing

import (
	"cmp"
	"slices"
)

// SideBySide is the measurement of a batch of several variants.
type SideBySide struct {
	SchemaVersion int `json:"schema_version"`
	Outcome
	// Verdicts set each later variant against the first.
	Verdicts []VariantVerdict `json:"verdicts"`
	// Differing are the queries on which the variants' rates differ, the widest gap first.
	Differing []QueryRow `json:"differing_queries"`
	// Same are the other queries.
	Same     []QueryRow `json:"-"`
	Variants []*Sweep   `json:"-"`
}

// VariantVerdict says how one variant stands to the first, for one skill.
type VariantVerdict struct {
	Variant    string  `json:"variant"`
	SkillName  string  `json:"skill_name"`
	Verdict    Verdict `json:"verdict"`
	PositivesP float64 `json:"positives_p"`
	NegativesP float64 `json:"negatives_p"`
}

// QueryRow is one query of one skill in every variant.
type QueryRow struct {
	SkillName string `json:"skill_name"`
	Query     string `json:"query"`
	About
	ShouldTrigger bool `json:"should_trigger"`
	// Rates and Results go by variant, and are null where it has no valid run, or none at all.
	Rates   []*float64 `json:"trigger_rates"`
	Results []*Result  `json:"-"`

	// unlistedInOne is set if some variant does not show the model the skill, which can never fire there.
	unlistedInOne bool
}

// Title is as that of a Result.
func (q *QueryRow) Title() string { return q.title(q.Query) }

// HasVariants reports whether the batch measures more than one.
func (b *Batch) HasVariants() bool { return len(b.measuredVariants()) > 1 }

// ScoreVariants scores each variant, and tests each later one against the first.
// All the tests share a 5% chance of a false alarm.
func ScoreVariants(b *Batch) *SideBySide {
	ledger := NewLedger(b)
	all := &SideBySide{SchemaVersion: SchemaVersion, Outcome: b.outcome(), Verdicts: []VariantVerdict{}}
	for _, variant := range ledger.variants {
		sweep := ledger.score(variant)
		all.Variants = append(all.Variants, sweep)
		all.add(&sweep.Outcome)
	}
	alpha := alphaOfEach((len(all.Variants) - 1) * len(b.Targets))
	for i := range b.Targets {
		for _, later := range all.Variants[1:] {
			change := pair(&all.Variants[0].Skills[i], &later.Skills[i], pairedInOneBatch)
			if change.PairedQueries == 0 {
				continue
			}
			change.test(alpha)
			all.Verdicts = append(all.Verdicts,
				VariantVerdict{later.Variant, change.SkillName, change.Verdict, change.PositivesP, change.NegativesP})
		}
	}
	all.sortQueries(len(b.Targets))
	return all
}

func (o *Outcome) add(part *Outcome) {
	o.TotalAPICalls += part.TotalAPICalls
	o.ErroredRuns += part.ErroredRuns
	o.MissingRuns += part.MissingRuns
	o.Tokens = o.Tokens.Plus(part.Tokens)
	o.Cost = o.Cost.Plus(part.Cost)
	o.Warnings = appendNew(o.Warnings, part.Warnings...)
}

func (s *SideBySide) sortQueries(targets int) {
	s.Differing = []QueryRow{}
	for i := range targets {
		for _, row := range s.rowsOf(i) {
			if row.gap() > 0 {
				s.Differing = append(s.Differing, *row)
			} else {
				s.Same = append(s.Same, *row)
			}
		}
	}
	slices.SortStableFunc(s.Differing, func(a, b QueryRow) int { return cmp.Compare(b.gap(), a.gap()) })
}

func (s *SideBySide) rowsOf(target int) []*QueryRow {
	var rows []*QueryRow
	byCase := map[CaseID]*QueryRow{}
	unlistedInOne := slices.ContainsFunc(s.Variants, func(v *Sweep) bool { return v.Skills[target].Unmeasured != "" })
	for v, variant := range s.Variants {
		report := &variant.Skills[target]
		for i := range report.Results {
			r := &report.Results[i]
			if byCase[r.Case] == nil {
				byCase[r.Case] = &QueryRow{
					SkillName: report.SkillName, Query: r.Query, About: r.About, ShouldTrigger: r.ShouldTrigger,
					Rates: make([]*float64, len(s.Variants)), Results: make([]*Result, len(s.Variants)),
					unlistedInOne: unlistedInOne,
				}
				rows = append(rows, byCase[r.Case])
			}
			byCase[r.Case].Rates[v] = r.TriggerRate
			byCase[r.Case].Results[v] = r
		}
	}
	return rows
}

// gap is the highest rate less the lowest.
func (q *QueryRow) gap() float64 {
	lowest := 1.0
	highest := 0.0
	if q.unlistedInOne {
		lowest = 0
	}
	for _, rate := range q.Rates {
		if rate != nil {
			lowest = min(lowest, *rate)
			highest = max(highest, *rate)
		}
	}
	return highest - lowest
}

// pairedInOneBatch gives the test every run of a query that got more runs because one of its first runs disagreed.
// The stratum says so, and the test then leaves out the outcomes in which that would not have happened.
func pairedInOneBatch(a, b *Result, settings, _ Settings) stratum {
	if settings.Sampling == Fixed {
		return pairedByCertainRuns(a, b, settings, settings)
	}
	firstA := firstValid(a.Observed)
	firstB := firstValid(b.Observed)
	if firstA.wrong(a.ShouldTrigger)+firstB.wrong(a.ShouldTrigger) == 0 {
		return stratumOf(firstA, firstB)
	}
	s := stratumOf(tallyOf(a.Observed), tallyOf(b.Observed))
	s.ruledOut = &firstRunsAgree{float64(firstA.valid()), float64(firstB.valid()), a.ShouldTrigger}
	return s
}

func firstValid(runs []Run) tally {
	var t tally
	for _, run := range runs {
		if t.valid() < firstRuns {
			t.add(run)
		}
	}
	return t
}
