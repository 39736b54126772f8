package batch

import (
	"cmp"
	"fmt"
	"slices"

	"trigger-probe/evalset"
	"trigger-probe/routing"
)

// label turns the sets into the targets and cases of a batch, with skills named as the user wrote them.
func (o *Options) label() (*routing.Batch, inputs) {
	given := newInputs()
	b := &routing.Batch{
		Sweep:        o.Sweep,
		Project:      currentProject(),
		HeldOut:      o.HeldOut,
		Targets:      []routing.Target{},
		Cases:        []routing.Case{},
		Warnings:     o.Warnings,
		AdHoc:        o.AdHoc,
		Requirements: o.Requirements,
	}
	names := o.Skills
	if names == nil {
		names = subjectsOf(o.Sets)
	}
	setDigests := indexSetDigests(o.Sets)
	isTarget := map[string]bool{}
	for _, name := range names {
		b.Targets = append(b.Targets, routing.Target{Name: name, EvalSetSHA256: setDigests.find(name)})
		isTarget[name] = true
	}
	for _, set := range o.Sets {
		subjects := set.Subjects()
		if isTarget[set.Skill] && !slices.Contains(subjects, set.Skill) {
			subjects = append(subjects, set.Skill)
		}
		for _, c := range set.Cases {
			labelled := caseOf(set, c, subjects)
			labelled.Position = len(b.Cases)
			b.Cases = append(b.Cases, labelled)
			given.add(labelled.ID, c)
		}
	}
	b.ImportedSets = ListImportedSets(o.Sets)
	if o.Change != nil {
		b.ImportedSets = ListImportedSets(o.Change.sets) // which include those of the targets
		b.Neighbours = o.Change.listPositives(given)
	}
	nameLookalikes(b)
	return b, given
}

// setDigestIndex has the distinct digests of the eval-set files that are about each skill.
type setDigestIndex map[string][]string

func indexSetDigests(sets []evalset.Set) setDigestIndex {
	index := setDigestIndex{}
	for _, set := range sets {
		for _, name := range append(set.Subjects(), set.Skill) {
			if !slices.Contains(index[name], set.SHA256) {
				index[name] = append(index[name], set.SHA256)
			}
		}
	}
	return index
}

// find returns "" unless the skill has exactly one file.
func (index setDigestIndex) find(name string) string {
	if len(index[name]) != 1 {
		return ""
	}
	return index[name][0]
}

// caseOf labels one case. subjects are the skills that its set's plain negatives count against.
func caseOf(set evalset.Set, c evalset.Case, subjects []string) routing.Case {
	labelled := routing.Case{
		ID:    routing.NewCaseID(c.Query, c.Context()...),
		Query: c.Query,
		About: routing.About{
			Name: c.ID, Source: c.Source, Problems: c.Problems,
			HistoryTurns: len(c.History), Files: len(c.Files), Git: c.Git, MissingInput: c.MissingInput,
		},
		Expected:  c.ExpectedSkill,
		AnyOf:     c.AnyOf,
		AlsoOK:    c.AlsoOK,
		Exclusive: c.Label == evalset.Routed || c.NoSkill || c.ExpectedSkill != "",
		Split:     c.Split,
		Class:     c.Class,
		Place:     fmt.Sprintf("%s: line %d", cmp.Or(c.Path, set.Path), c.Line),
	}
	labelled.Against = c.NotSkills
	if c.Label == evalset.Negative && len(c.NotSkills) == 0 {
		labelled.Against = subjects
	} else if c.Label == evalset.Positive && c.ExpectedSkill == "" {
		labelled.Expected = set.Skill
	}
	return labelled
}

// naming says what the names and the queries that a user wrote stand for.
type naming struct {
	skill   func(name string) string
	command func(query string) string
}

// resolve returns a copy of the labelled batch with the names resolved. It still has the cases of every shard.
func resolve(written *routing.Batch, names naming) (*routing.Batch, error) {
	b := written.Renamed(names.skill)
	for _, cases := range caseLists(b) {
		for i := range *cases {
			(*cases)[i].Command = names.command((*cases)[i].Query)
		}
	}
	return b, b.Contradiction()
}

func caseLists(b *routing.Batch) []*[]routing.Case {
	if b.Neighbours == nil {
		return []*[]routing.Case{&b.Cases}
	}
	return []*[]routing.Case{&b.Cases, &b.Neighbours.Cases}
}

// keepShard deals out whole cases, so that repeats share a machine and its prompt cache.
func keepShard(b *routing.Batch, shard Shard) {
	if shard.Count == 0 {
		return
	}
	b.Shards = shard.shards()
	order := map[routing.CaseID]int{}
	for _, cases := range caseLists(b) {
		*cases = slices.DeleteFunc(*cases, func(c routing.Case) bool {
			if _, dealt := order[c.ID]; !dealt {
				order[c.ID] = len(order)
			}
			return order[c.ID]%shard.Count != shard.Index-1
		})
	}
}

func (s Shard) shards() routing.Shards {
	if s.Count == 0 {
		return routing.Shards{}
	}
	return routing.Shards{Count: s.Count, Present: []int{s.Index}}
}
