package auditrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"trigger-probe/costguard"
	"trigger-probe/evalset"
	"trigger-probe/internal/audit"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Plan is what an audit would spend. One cap holds for all its batches.
type Plan struct {
	costguard.Plan
	Batches      []*Batch              `json:"batches"`
	ImportedSets []routing.ImportedSet `json:"imported_sets,omitempty"`
}

// Batch is one of the measurements of an audit.
type Batch struct {
	Name string `json:"name"`
	costguard.Plan

	options batch.Options
	outcome *audit.Attempt // nil for the judge, which makes no runs
}

// Shares words the runs of each batch. It is empty unless there are several.
func (p Plan) Shares() string {
	if len(p.Batches) < 2 {
		return ""
	}
	var shares []string
	for _, b := range p.Batches {
		shares = append(shares, fmt.Sprintf("%s for the %s", text.Count(b.TotalAPICalls, "run"), b.Name))
	}
	return "In all: " + strings.Join(shares, ", ") + "."
}

// plan lists the batches that the request asks for.
func (r *Run) plan(ctx context.Context) error {
	r.Plan.Batches = []*Batch{}
	if subjects := r.measurable(); len(subjects) > 0 {
		// Only one skill is audited with the floor or --deep.
		if err := r.addFloor(subjects[0]); err != nil {
			return err
		}
		r.addHeldOut(subjects)
		if err := r.addDeep(subjects[0]); err != nil {
			return err
		}
	}
	var plans []costguard.Plan
	for _, b := range r.Plan.Batches {
		plan, err := batch.NewPlan(b.options)
		if err != nil {
			return err
		}
		b.Plan = plan.Plan
		for _, set := range plan.ImportedSets {
			isSame := func(other routing.ImportedSet) bool { return reflect.DeepEqual(other, set) }
			if !slices.ContainsFunc(r.Plan.ImportedSets, isSame) {
				r.Plan.ImportedSets = append(r.Plan.ImportedSets, set)
			}
		}
		plans = append(plans, plan.Plan)
	}
	if r.Judge {
		plan := r.planJudging(ctx)
		r.Plan.Batches = append(r.Plan.Batches, &Batch{Name: "judge", Plan: plan})
		plans = append(plans, plan)
	}
	r.Plan.Plan = costguard.Sum(plans, r.Batch.MaxCalls)
	return nil
}

// add plans to measure a set in a journal of its own, which --resume never takes for that of another batch.
func (r *Run) add(name string, set evalset.Set, outcome *audit.Attempt) *batch.Options {
	b := &Batch{Name: name, options: r.Batch, outcome: outcome}
	b.options.Purpose = name
	b.options.Sets = []evalset.Set{set}
	b.options.Skills = []string{set.Skill}
	b.options.Floor = false
	b.options.Journal = ""
	b.options.Resume = false
	r.Plan.Batches = append(r.Plan.Batches, b)
	return &b.options
}

func (r *Run) addFloor(s *subject) error {
	e := &s.evidence
	isRequired := e.Change != nil && e.Change.Widened != ""
	if !r.Batch.Floor && (!r.Measure || !isRequired) {
		return nil
	}
	set, err := e.Cases.Floor(r.Selection.Seed)
	if err != nil {
		return err
	}
	e.Floor = &audit.Attempt{Err: r.around.NoListing}
	if e.Floor.Err == nil {
		options := r.add("floor", set, e.Floor)
		options.Floor = true
		options.Settings.RunsPerQuery = audit.FloorRuns
		options.Settings.StopEarly = false
	}
	return nil
}

// addHeldOut measures all the subjects in one batch, so that a query which several share runs once.
func (r *Run) addHeldOut(subjects []*subject) {
	if !r.Measure {
		return
	}
	outcome := &audit.Attempt{}
	var sets []evalset.Set
	var names, tooFew []string
	for _, s := range subjects {
		cases := s.evidence.Cases
		if cases == nil {
			continue
		}
		if shortfall := cases.Shortfall(); shortfall != "" {
			tooFew = append(tooFew, s.Target.Name+": "+shortfall)
		}
		if len(cases.Cases) > 0 {
			s.evidence.HeldOut = outcome
			sets = append(sets, cases.Set)
			names = append(names, cases.Skill)
		}
	}
	if len(tooFew) > 0 {
		r.user.Tell("The verdict will be HOLD for " + text.Clip(strings.Join(tooFew, "; "), 400))
	}
	if len(sets) == 0 {
		return
	}
	options := r.add("held-out test", sets[0], outcome)
	options.Sweep = r.IsCollection
	options.Sets = sets
	options.Skills = names
	options.Covered = names
	options.Journal = r.Batch.Journal
	options.Resume = r.Batch.Resume
}

// addDeep probes the nearest skill that has a set. Both batches stage the
// target as a draft, so that only its description differs.
func (r *Run) addDeep(s *subject) error {
	if !r.Deep {
		return nil
	}
	deep := &audit.Deep{}
	s.evidence.Deep = deep
	old := s.evidence.Change.Old
	target := s.Target
	set, err := r.nearestSet(s)
	switch {
	case old == nil || old.ManualOnly():
		r.skipDeep(deep, "the model was shown no description of the skill at --base",
			"measure its neighbours with `trigger-probe sweep`")
	case old.Description() == target.File.Description():
		r.skipDeep(deep, "`description` is the same as at --base", "choose an older --base, or leave out --deep")
	case errors.Is(err, evalset.ErrNotFound):
		r.skipDeep(deep, "no skill with a similar description has an eval set", "write one for the nearest skill")
	case err != nil:
		return err
	default:
		deep.Neighbour = set.Skill
		now := probe.Draft{Name: target.Name, Path: target.File.Path}
		before := now
		before.Description = cmp.Or(old.WrittenDescription(), old.Description())
		r.addCompared("old description", set, &deep.Old, before)
		r.addCompared("new description", set, &deep.New, now)
	}
	return nil
}

// addCompared makes every run, since a comparison of two batches cannot add any.
func (r *Run) addCompared(name string, set evalset.Set, outcome *audit.Attempt, draft probe.Draft) {
	options := r.add(name, set, outcome)
	options.Env.Drafts = []probe.Draft{draft}
	options.ExactRuns = true
}

func (r *Run) nearestSet(s *subject) (evalset.Set, error) {
	for _, name := range s.Nearest() {
		loaded, err := batch.Selection{Keys: r.Selection.Keys}.Load(r.Batch.Env, name)
		if errors.Is(err, evalset.ErrNotFound) {
			continue
		}
		if err != nil {
			return evalset.Set{}, err
		}
		set := loaded.Joined()
		set.Skill = name
		return set, nil
	}
	return evalset.Set{}, evalset.ErrNotFound
}

func (r *Run) skipDeep(deep *audit.Deep, reason, advice string) {
	deep.Skipped = &audit.Gap{Reason: reason, Advice: advice}
	if r.DryRun {
		r.user.Tell("--deep has nothing to measure: " + reason)
	}
}

// Fit returns the flags that bring the plan within its cap.
func (r *Run) Fit() []string {
	flags := []string{"--max-calls", fmt.Sprint(r.Plan.TotalAPICalls)}
	if r.Measure {
		flags = append(flags, "--measure")
	}
	return flags
}
