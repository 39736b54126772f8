// Package firstset drafts an eval set for a skill with one model call. It prints nothing itself.
package firstset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"trigger-probe/evalset"
	"trigger-probe/internal/ask"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/casefile"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/usage"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// leastOfALabel is how many positives, and how many negatives, a new set needs.
const leastOfALabel = 3

// Options say what to draft.
type Options struct {
	Ask   ask.Options
	Skill string // a name or a folder
	// Selection says where the repository keeps its sets, if not in the usual folder.
	Selection batch.Selection
	Append    bool
}

// Job is a draft that has started nothing yet.
type Job struct {
	Options
	// Path is the file that Write will create or add to.
	Path string
	// ProbeFlags have a probe find the skill and its set.
	ProbeFlags []string
	Notes      []string

	name     string
	existing *evalset.Set
}

// NewJob finds the skill and its set on disk. It starts no process.
func NewJob(o Options) (*Job, error) {
	j := &Job{Options: o}
	if err := j.findSkill(); err != nil {
		return nil, err
	}
	if j.ProbeFlags == nil {
		j.ProbeFlags = []string{"--skill-name", j.name}
	}
	return j, j.findSet()
}

// Draft is what the model's answer gave.
type Draft struct {
	Cases []casefile.Case
	// Err says why the call gave no set, in which case there are no Cases.
	Err     error
	Model   string
	CostUSD float64

	subject *subject
}

// Skill is the name under which the model is shown the skill.
func (d *Draft) Skill() string { return d.subject.name }

// Draft gives the notice, asks, and makes the call. An error means that nothing was spent.
func (j *Job) Draft(ctx context.Context, user batch.User) (*Draft, error) {
	listing, err := j.Ask.Inspect(ctx)
	if err != nil {
		return nil, err
	}
	subject, err := j.subjectIn(listing)
	if err != nil {
		return nil, err
	}
	outcome, err := j.Ask.Run(ctx, user, ask.Job{
		Purpose:   fmt.Sprintf("Drafting cases for %s into %s", subject.name, j.Path),
		Questions: []probe.Question{subject.question()},
		Listing:   listing,
	})
	if err != nil {
		return nil, err
	}
	result := outcome.Results[0]
	draft := &Draft{Model: result.Model, CostUSD: result.CostUSD, subject: subject}
	draft.Cases, draft.Err = j.casesOf(result, subject, listing, user)
	return draft, nil
}

func (j *Job) subjectIn(listing *probe.Listing) (*subject, error) {
	entry := listing.Resolve(routing.Skills, j.name)
	if entry == nil {
		return nil, errors.New(listing.WhyUnlisted(routing.Skills, j.name))
	}
	s := &subject{name: entry.Name, description: entry.Description, neighbours: neighboursOf(entry, listing.Skills)}
	if file, err := skill.Read(cmp.Or(entry.Origin, entry.Path)); err == nil { // a built-in skill has none
		s.body = file.Body
	}
	if j.existing != nil {
		s.existing = j.existing.Cases
	}
	return s, nil
}

func (j *Job) casesOf(result ask.Result, s *subject, listing *probe.Listing, user batch.User) ([]casefile.Case, error) {
	if failure, ok := errors.AsType[*routing.Failure](result.Err); ok {
		return nil, errors.New(failure.Message)
	}
	if result.Err != nil {
		return nil, result.Err
	}
	drafted, err := parseAnswer(result.Object)
	if err != nil {
		return nil, err
	}
	kept, dropped := s.sift(drafted, listing)
	for _, line := range dropped {
		user.Tell(line)
	}
	switch {
	case j.existing != nil && len(kept) == 0:
		return nil, errors.New("the model gave too few cases: none that is new and usable")
	case j.existing == nil && fewerOfTheLabels(kept) < leastOfALabel:
		return nil, fmt.Errorf("the model gave too few cases: %s are usable, and a set needs %d of each",
			casefile.Describe(kept), leastOfALabel)
	}
	return kept, nil
}

func fewerOfTheLabels(cases []casefile.Case) int {
	return min(casefile.Count(cases, true), casefile.Count(cases, false))
}

// Write gives the draft's cases their splits, and writes them. The author may have changed them since.
func (j *Job) Write(draft *Draft) error {
	if splits := j.splits(draft.Cases); len(splits) > 0 {
		draft.subject.assignSplits(draft.Cases, splits)
	}
	if j.existing != nil {
		return casefile.Append(j.Path, draft.Cases)
	}
	data, err := casefile.Encode(draft.Cases)
	if err != nil {
		return err
	}
	return casefile.Create(j.Path, data, casefile.Shared)
}

// splits are an existing set's own, which may be none. A new set gets two, if each can have both labels.
func (j *Job) splits(cases []casefile.Case) []string {
	if j.existing != nil {
		return slices.DeleteFunc(j.existing.Splits(), func(name string) bool { return name == usage.Split })
	}
	if fewerOfTheLabels(cases) < 2 {
		return nil
	}
	return []string{"heldout", "tuning"}
}
