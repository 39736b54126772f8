package routing

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Verdict says how a second batch stands to a first.
type Verdict string

// The verdicts.
const (
	Better     Verdict = "better"
	Worse      Verdict = "worse"
	Mixed      Verdict = "mixed"
	CannotTell Verdict = "cannot_tell"
)

// Loss reports whether something got significantly worse.
func (v Verdict) Loss() bool { return v == Worse || v == Mixed }

func (v Verdict) with(o Verdict) Verdict {
	switch {
	case v == CannotTell || v == o:
		return o
	case o == CannotTell:
		return v
	}
	return Mixed
}

// Comparison sets batch B against batch A.
type Comparison struct {
	SchemaVersion int           `json:"schema_version"`
	Verdict       Verdict       `json:"verdict"`
	Alpha         float64       `json:"alpha"` // of each test
	Skills        []SkillChange `json:"skills"`
	Differences   []Difference  `json:"differences"`
	Simulated     bool          `json:"simulated"`
	Incomplete    bool          `json:"incomplete"` // a batch has errored runs, missing runs or missing shards
	Warnings      []string      `json:"warnings"`
}

// SkillChange compares one target.
type SkillChange struct {
	SkillName       string   `json:"skill_name"`
	Verdict         Verdict  `json:"verdict"`
	Precision       Change   `json:"precision"`
	Recall          Change   `json:"recall"`
	PositivesP      float64  `json:"positives_p"`
	NegativesP      float64  `json:"negatives_p"`
	SmallestLoss    *float64 `json:"smallest_detectable_loss"`
	PairedQueries   int      `json:"paired_queries"`
	UnpairedQueries int      `json:"unpaired_queries"`
	Flips           []Flip   `json:"flips"`

	positives, negatives strata
}

// Flip is a query that passed in one batch and failed in the other.
type Flip struct {
	Query string `json:"query"`
	About
	ShouldTrigger bool    `json:"should_trigger"`
	RateA         float64 `json:"rate_a"`
	RateB         float64 `json:"rate_b"`
	PassesNow     bool    `json:"passes_now"`
	Why           *Why    `json:"why,omitempty"` // of its failure in B
}

// Title is as that of a Result.
func (f Flip) Title() string { return f.title(f.Query) }

// Compare pairs two batches by target and case. Positives and negatives are
// tested apart, sharing a 5% chance of a false alarm among all targets.
func Compare(a, b *Batch) (*Comparison, error) {
	if a.HasVariants() || b.HasVariants() {
		return nil, errors.New("a journal of several variants cannot be compared with another; `report` compares its own")
	}
	return compare(Score(a), Score(b), Differences(a, b))
}

func compare(before, after *Sweep, all differences) (*Comparison, error) {
	c := &Comparison{
		SchemaVersion: SchemaVersion,
		Verdict:       CannotTell,
		Simulated:     before.Simulated || after.Simulated,
		Warnings:      []string{},
	}
	all.add(Difference{What: "served models"},
		strings.Join(before.ServedModels, ", "), strings.Join(after.ServedModels, ", "))
	c.Differences = all

	compared := map[string]bool{}
	for i := range before.Skills {
		was := &before.Skills[i]
		j := slices.IndexFunc(after.Skills, func(r Report) bool { return r.SkillName == was.SkillName })
		if j < 0 {
			continue
		}
		if change := pair(was, &after.Skills[j], pairedByCertainRuns); change.PairedQueries > 0 {
			c.Skills = append(c.Skills, change)
			compared[was.SkillName] = true
		}
	}
	if len(c.Skills) == 0 {
		return nil, errors.New("the two journals have no measured query of the same skill in common")
	}
	c.noteGaps("A", before, compared)
	c.noteGaps("B", after, compared)
	c.Alpha = alphaOfEach(len(c.Skills))
	for i := range c.Skills {
		change := &c.Skills[i]
		change.Precision, change.Recall = changes(change.positives, change.negatives)
		change.SmallestLoss = change.positives.smallestLoss(c.Alpha)
		change.test(c.Alpha)
		c.Verdict = c.Verdict.with(change.Verdict)
	}
	if c.Verdict == CannotTell && (before.isAdaptive() || after.isAdaptive()) {
		c.Warnings = append(c.Warnings, "adaptive runs leave only two of each query to compare; "+
			"measure the versions as variants of one batch, with a repeated --description or --model, or with `tune`")
	}
	return c, nil
}

func (s *Sweep) isAdaptive() bool { return s.Skills[0].Conditions.Sampling != Fixed }

// alphaOfEach shares 5% among some pairs of reports, each with a test of its positives and one of its negatives.
func alphaOfEach(pairs int) float64 { return 0.025 / float64(pairs) }

func (c *Comparison) noteGaps(side string, s *Sweep, compared map[string]bool) {
	if s.Incomplete() || len(s.MissingShards) > 0 {
		c.Incomplete = true
		c.Warnings = append(c.Warnings, fmt.Sprintf(
			"%s is incomplete (errored runs: %d, runs never started: %d, missing shards: %d)",
			side, s.ErroredRuns, s.MissingRuns, len(s.MissingShards)))
	}
	var alone []string
	for _, r := range s.Skills {
		if r.Unmeasured != "" && side == "B" {
			c.Incomplete = true
			c.Warnings = append(c.Warnings, "not measured in B: "+r.Unmeasured)
		} else if !compared[r.SkillName] {
			alone = append(alone, r.SkillName)
		}
	}
	if len(alone) > 0 {
		c.Warnings = append(c.Warnings, "in "+side+" with nothing to compare: "+strings.Join(alone, ", "))
	}
}

// pairing chooses the runs of one query that a test may use.
type pairing func(a, b *Result, settingsA, settingsB Settings) stratum

func pair(a, b *Report, paired pairing) SkillChange {
	c := SkillChange{SkillName: a.SkillName, Flips: []Flip{}}
	later := make(map[CaseID]*Result, len(b.Results))
	for i := range b.Results {
		later[b.Results[i].Case] = &b.Results[i]
	}
	c.UnpairedQueries = len(later)
	for i := range a.Results {
		was := &a.Results[i]
		now := later[was.Case]
		if now == nil {
			c.UnpairedQueries++
			continue
		}
		s := paired(was, now, a.Conditions.Settings, b.Conditions.Settings)
		if was.ShouldTrigger != now.ShouldTrigger || s.runsA == 0 || s.runsB == 0 {
			continue
		}
		c.PairedQueries++
		c.UnpairedQueries--
		if was.ShouldTrigger {
			c.positives = append(c.positives, s)
		} else {
			c.negatives = append(c.negatives, s)
		}
		if *was.Pass != *now.Pass {
			flip := Flip{was.Query, now.About, was.ShouldTrigger, *was.TriggerRate, *now.TriggerRate, *now.Pass, now.Why}
			c.Flips = append(c.Flips, flip)
		}
	}
	return c
}

func pairedByCertainRuns(a, b *Result, settingsA, settingsB Settings) stratum {
	return stratumOf(certain(a, settingsA), certain(b, settingsB))
}

// certain counts only the runs that happen whatever came before them: the test assumes fixed sample sizes.
func certain(r *Result, s Settings) tally {
	var t tally
	limit := s.certainRuns()
	for _, run := range r.Observed {
		if run.Index < limit {
			t.add(run)
		}
	}
	return t
}

func (c *SkillChange) test(alpha float64) {
	c.PositivesP = c.positives.pValue()
	c.NegativesP = c.negatives.pValue()
	direction := func(p float64, improved bool) Verdict {
		switch {
		case p >= alpha:
			return CannotTell
		case improved:
			return Better
		}
		return Worse
	}
	c.Verdict = direction(c.PositivesP, c.positives.z() > 0).with(direction(c.NegativesP, c.negatives.z() < 0))
}
