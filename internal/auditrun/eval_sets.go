package auditrun

import (
	"errors"
	"fmt"
	"slices"

	"trigger-probe/evalset"
	"trigger-probe/internal/audit"
	"trigger-probe/internal/skillname"
)

func (r *Run) loadCases(subjects []*subject) error {
	name := ""
	if !r.IsCollection {
		name = subjects[0].Target.Name
	}
	loaded, err := r.Selection.Load(r.Batch.Env, name)
	if errors.Is(err, evalset.ErrNotFound) {
		for _, s := range subjects {
			s.evidence.CasesErr = err
		}
		return nil
	}
	if err != nil {
		return err
	}
	for _, note := range loaded.Notes() {
		r.user.Tell(note)
	}
	sets := indexSets(loaded.Sets, subjects)
	audit.InParallel(len(subjects), func(i int) {
		s := subjects[i]
		own := loaded
		if r.IsCollection {
			own.Sets = sets.about(s.Target.Name)
		}
		if unread := loaded.ListUnread(s.Target.Name); len(unread) > 0 {
			s.evidence.CasesErr = errors.Join(unread...) // the other sets are no evidence about the cases in these
			return
		}
		if len(own.Sets) == 0 {
			s.evidence.CasesErr = fmt.Errorf("%w for %q; write one, or pass --eval-set", evalset.ErrNotFound, s.Target.Name)
			return
		}
		s.evidence.Cases, s.evidence.CasesErr = s.HeldOut(own.Joined(), r.Selection.Split)
	})
	return nil
}

// setIndex holds sets by the names of the skills that they are about, as the sets write them.
type setIndex struct {
	own, routing map[string][]evalset.Set
	isSkill      map[string]bool
}

func indexSets(sets []evalset.Set, subjects []*subject) setIndex {
	x := setIndex{map[string][]evalset.Set{}, map[string][]evalset.Set{}, map[string]bool{}}
	for _, s := range subjects {
		x.isSkill[s.Target.Name] = true
	}
	for _, set := range sets {
		names := set.Subjects()
		for _, name := range names {
			if !x.isSkill[name] {
				name = skillname.Bare(name)
			}
			if len(names) == 1 {
				x.own[name] = append(x.own[name], set)
			} else {
				x.routing[name] = append(x.routing[name], set)
			}
		}
	}
	return x
}

// about returns a skill's own sets, or else those for several skills that name it.
func (x setIndex) about(name string) []evalset.Set {
	for _, byName := range []map[string][]evalset.Set{x.own, x.routing} {
		sets := byName[name]
		if bare := skillname.Bare(name); !x.isSkill[bare] {
			isOthers := func(set evalset.Set) bool { return !set.Concerns(name) }
			sets = slices.Concat(sets, slices.DeleteFunc(slices.Clone(byName[bare]), isOthers))
		}
		if len(sets) > 0 {
			return sets
		}
	}
	return nil
}
