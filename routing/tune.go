package routing

import (
	"cmp"
	"slices"
)

// A batch with a HeldOut split is a tuning. Its first variant has the present description, and the others have
// candidates. It has three stages: successive halving selects a winner, the winner is compared with the first variant
// on the held-out cases, and a winner that is better there is checked on the neighbours' positives.

// Keep is the verdict of a tuning in which no candidate did better than the present description.
const Keep Verdict = "keep"

// Tuning is the result of one.
type Tuning struct {
	SchemaVersion int    `json:"schema_version"`
	SkillName     string `json:"skill_name"`
	// Winner is the selected description. It is empty if missing or errored runs prevent a selection.
	Winner  string  `json:"winner"`
	Verdict Verdict `json:"verdict"` // on the winner
	Outcome
	TuningQueries  int       `json:"tuning_queries"`
	HeldOutQueries int       `json:"held_out_queries"`
	Wordings       []Wording `json:"wordings"`
	// HeldOut sets the winner against the present description. It is nil unless a candidate won.
	HeldOut *SideBySide `json:"-"`
	// Neighbours is nil unless the winner is better on the held-out cases.
	Neighbours *NeighbourReport `json:"neighbours,omitempty"`
	// LacksEvidence is set if missing or errored runs prevent a verdict. Verdict is then CannotTell.
	LacksEvidence bool `json:"lacks_evidence,omitempty"`
}

// Wording is how one description did in successive halving.
type Wording struct {
	Variant     string `json:"variant"`
	Description string `json:"description"`
	Runs        int    `json:"runs"`
	// Right is the mean share of a query's runs that agreed with its label, over the queries that all variants measured.
	Right float64 `json:"share_right"`
	// DroppedAfter is the round after which it was eliminated, or 0.
	DroppedAfter int  `json:"dropped_after_round,omitempty"`
	Won          bool `json:"won"`
}

func (v *Variant) getDescription(target string) string {
	return cmp.Or(v.Candidate, v.Conditions.Listing[target].Description)
}

// IsHeldOut reports whether a case of a tuning is held out for every one of its descriptions.
func (b *Batch) IsHeldOut(c Case) bool {
	return !slices.ContainsFunc(b.Variants, func(v Variant) bool {
		return !HeldOutRule{b.HeldOut, v.SelectionCases[b.Targets[0].Name]}.IsHeldOut(c.ID, c.Split)
	})
}

// newSubBatch returns a view of some variants and cases of a tuning, with the trials that observed its target.
func (b *Batch) newSubBatch(variants []Variant, keep func(Case) bool, settings Settings) *Batch {
	view := *b
	view.HeldOut = ""
	view.Neighbours = nil
	view.Requirements = nil
	view.Variants = variants
	view.Settings = settings
	view.Cases = slices.DeleteFunc(slices.Clone(b.Cases), func(c Case) bool { return !keep(c) })
	isInView := map[Unit]bool{}
	for _, c := range view.Cases {
		for _, variant := range variants {
			isInView[Unit{variant.Name, c.ID}] = true
		}
	}
	view.Trials = slices.DeleteFunc(slices.Clone(b.Trials), func(t *Trial) bool {
		return !isInView[t.Unit] || !slices.Contains(t.Watched, b.Targets[0].Name)
	})
	return &view
}

func (b *Batch) newHeldOutStage(winnerIndex int) *Batch {
	return b.newSubBatch([]Variant{b.Variants[0], b.Variants[winnerIndex]}, b.IsHeldOut, b.Settings)
}

// newNeighbourStage returns a batch without targets, in which the present description is the base of the winner.
func (b *Batch) newNeighbourStage(winnerIndex int) *Batch {
	view := *b
	view.HeldOut = ""
	view.Sweep = true
	view.Targets = nil
	view.Cases = nil
	view.Variants = []Variant{b.Variants[winnerIndex], b.Variants[0]}
	view.Neighbours = new(*b.Neighbours)
	view.Neighbours.Base = b.Variants[0].Name
	view.Trials = slices.Clone(b.Trials)
	return &view
}

// NextStage returns the part of a tuning whose runs of the target are to be made next, or nil if there is none.
// The caller adds that part's new trials to the batch.
func (b *Batch) NextStage() *Batch {
	h := b.replayHalving((*Batch).NeedsRuns)
	if h.hasWinner() && h.leaderIndex > 0 && b.newHeldOutStage(h.leaderIndex).NeedsRuns() {
		return b.newHeldOutStage(h.leaderIndex)
	}
	return h.nextRound
}

// NeighbourStage returns the part of a tuning that checks the winner on the neighbours, or nil if no check is needed.
// It is for after the last NextStage. The caller adds that part's new trials to the batch.
func (b *Batch) NeighbourStage() *Batch {
	h := b.replayHalving((*Batch).NeedsRuns)
	if b.Neighbours == nil || !h.hasWinner() || h.leaderIndex == 0 {
		return nil
	}
	if verdict, _ := computeHeldOutVerdict(ScoreVariants(b.newHeldOutStage(h.leaderIndex))); verdict != Better {
		return nil
	}
	return b.newNeighbourStage(h.leaderIndex)
}

// StagesLeft returns parts of a tuning that hold every run which may yet be needed: those of the target, and that of
// the neighbours, which may be nil.
func (b *Batch) StagesLeft() (targetStages []*Batch, neighbourStage *Batch) {
	h := b.replayHalving((*Batch).NeedsRuns)
	switch {
	case h.nextRound != nil:
		h.nextRound.Settings.RunsPerQuery = b.Settings.RunsPerQuery
		unstarted := *b
		unstarted.Trials = nil // the winner is not known yet
		if b.Neighbours != nil {
			neighbourStage = unstarted.newNeighbourStage(1)
		}
		return []*Batch{h.nextRound, unstarted.newHeldOutStage(1)}, neighbourStage
	case b.NextStage() == nil:
		return nil, b.NeighbourStage()
	case b.Neighbours != nil:
		neighbourStage = b.newNeighbourStage(h.leaderIndex)
	}
	return []*Batch{b.newHeldOutStage(h.leaderIndex)}, neighbourStage
}

// computeHeldOutVerdict reports false, with CannotTell, unless every held-out query was measured in both variants.
func computeHeldOutVerdict(heldOut *SideBySide) (verdict Verdict, hasEvidence bool) {
	if heldOut.MissingRuns > 0 || len(findUnpairedCases(heldOut.Variants)) > 0 || len(heldOut.Verdicts) == 0 {
		return CannotTell, false
	}
	return heldOut.Verdicts[0].Verdict, true
}

// ScoreTuning reports on a batch that is a tuning.
func ScoreTuning(b *Batch) *Tuning {
	h := b.replayHalving(func(round *Batch) bool { return ScoreVariants(round).MissingRuns > 0 })
	t := &Tuning{
		SchemaVersion: SchemaVersion, SkillName: b.Targets[0].Name, Verdict: CannotTell,
		Outcome: b.outcome(), Wordings: h.wordings,
	}
	t.count(b)
	if h.nextRound != nil {
		t.MissingRuns = ScoreVariants(h.nextRound).MissingRuns
	}
	if !h.hasWinner() {
		t.LacksEvidence = true
		return t
	}
	t.Wordings[h.leaderIndex].Won = true
	t.Winner = t.Wordings[h.leaderIndex].Description
	if h.leaderIndex == 0 {
		t.Verdict = Keep
		return t
	}
	t.HeldOut = ScoreVariants(b.newHeldOutStage(h.leaderIndex))
	t.MissingRuns = t.HeldOut.MissingRuns
	verdict, hasEvidence := computeHeldOutVerdict(t.HeldOut)
	t.Verdict = verdict
	t.LacksEvidence = !hasEvidence
	if verdict == Better && b.Neighbours != nil {
		t.checkNeighbours(b.newNeighbourStage(h.leaderIndex))
	}
	return t
}

// checkNeighbours keeps the verdict Better only if the neighbours' quality gate passes.
func (t *Tuning) checkNeighbours(stage *Batch) {
	t.Neighbours = NewLedger(stage).buildNeighbourReport(map[runKey]bool{})
	t.Neighbours.Check = t.Neighbours.Verdict()
	t.MissingRuns += t.Neighbours.missingRuns
	var gate QualityGate
	gate.add(slices.DeleteFunc(slices.Clone(stage.Requirements), func(r Requirement) bool {
		return r.Kind != NeighbourQueryRequirement
	}))
	gate.add(t.Neighbours.requirements)
	switch gate.Status() {
	case EvidenceFailed:
		t.Verdict = Mixed
	case EvidenceMissing:
		t.Verdict = CannotTell
		t.LacksEvidence = true
	}
}

func (t *Tuning) count(b *Batch) {
	isHeldOut := map[CaseID]bool{}
	for _, c := range b.Cases {
		isHeldOut[c.ID] = b.IsHeldOut(c)
		if isHeldOut[c.ID] {
			t.HeldOutQueries++
		} else {
			t.TuningQueries++
		}
	}
	errored := map[runKey]bool{}
	var served []string
	for _, trial := range b.Trials {
		t.spend(trial)
		key := runKey{trial.Unit, trial.Run}
		errored[key] = true
		if trial.Error == nil {
			delete(errored, key)
		}
		for _, s := range trial.Served {
			served = appendNew(served, s.Model)
		}
		i := slices.IndexFunc(t.Wordings, func(w Wording) bool { return w.Variant == trial.Variant })
		if i >= 0 && !isHeldOut[trial.Case] && slices.Contains(trial.Watched, t.SkillName) {
			t.Wordings[i].Runs++
		}
	}
	t.ErroredRuns = len(errored)
	t.Warnings = append(t.Warnings, b.warnings(&b.Variants[0], served)...)
	for _, variant := range b.Variants {
		if warning := variant.Conditions.Listing[t.SkillName].Warning; warning != "" {
			t.Warnings = append(t.Warnings, variant.Name+": "+warning)
		}
	}
}
