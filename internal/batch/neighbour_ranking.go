package batch

import (
	"cmp"
	"slices"

	"trigger-probe/internal/skillname"
	"trigger-probe/internal/terms"
	"trigger-probe/routing"
)

const (
	// nearestSkillCount is how many of the most similar skills are required for each changed skill.
	nearestSkillCount = 5
	// requiredPositiveCount is how many positives of each required skill must be run.
	requiredPositiveCount = 2
)

// neighbourRanker orders other skills' positives by how likely a changed skill is to trigger on them.
type neighbourRanker struct {
	changed      []rankedChange
	descriptions map[string]string // by skill
	positives    []routing.Case
}

type rankedChange struct {
	name            string
	text            string
	competingSkills map[string]bool // by name without its plugin
}

// neighbour is a skill that has positives.
type neighbour struct {
	name        string
	positives   []routing.Case
	description terms.Profile
	queries     terms.Profile
	// rank is its best position among the neighbours of any changed skill.
	rank       int
	isRequired bool
}

// rankPositives is breadth-first: every skill's most similar positive comes before any skill's second.
func (r neighbourRanker) rankPositives() (required, optional []routing.Case) {
	neighbours := r.rankNeighbours()
	for round := 0; len(neighbours) > 0; round++ {
		for _, n := range neighbours {
			if n.isRequired && round < requiredPositiveCount {
				required = append(required, n.positives[round])
			} else {
				optional = append(optional, n.positives[round])
			}
		}
		neighbours = slices.DeleteFunc(neighbours, func(n *neighbour) bool { return len(n.positives) == round+1 })
	}
	return required, optional
}

// groupPositives returns the skills in order of name, each with its distinct positives.
func (r neighbourRanker) groupPositives() []*neighbour {
	var neighbours []*neighbour
	byName := map[string]*neighbour{}
	isSeen := map[[2]string]bool{}
	for _, c := range r.positives {
		if byName[c.Expected] == nil {
			byName[c.Expected] = &neighbour{name: c.Expected}
			neighbours = append(neighbours, byName[c.Expected])
		}
		if key := [2]string{c.Expected, string(c.ID)}; !isSeen[key] {
			isSeen[key] = true
			byName[c.Expected].positives = append(byName[c.Expected].positives, c)
		}
	}
	slices.SortFunc(neighbours, func(a, b *neighbour) int { return cmp.Compare(a.name, b.name) })
	return neighbours
}

// rankNeighbours sorts the skills, and the positives of each, the most similar first. A skill is as similar to a
// changed description as its own description or its positives are, whichever is more.
func (r neighbourRanker) rankNeighbours() []*neighbour {
	neighbours := r.groupPositives()
	var corpus terms.Corpus
	var changedTerms, descriptionTerms, queryTerms [][]terms.Term
	for _, changed := range r.changed {
		changedTerms = append(changedTerms, corpus.Add(terms.Of(changed.text)))
	}
	for _, n := range neighbours {
		var all []terms.Term
		for _, c := range n.positives {
			all = append(all, terms.Of(c.Query)...)
		}
		descriptionTerms = append(descriptionTerms, corpus.Add(terms.Of(r.descriptions[n.name])))
		queryTerms = append(queryTerms, corpus.Add(all))
	}
	allChanged := corpus.Profile(listDistinctTerms(slices.Concat(changedTerms...)))
	for i, n := range neighbours {
		n.description = corpus.Profile(descriptionTerms[i])
		n.queries = corpus.Profile(queryTerms[i])
		n.rank = len(neighbours)
		n.sortPositives(&corpus, allChanged)
	}
	for i, changed := range r.changed {
		changed.rankAgainst(corpus.Profile(changedTerms[i]), neighbours)
	}
	slices.SortStableFunc(neighbours, func(a, b *neighbour) int { return cmp.Compare(a.rank, b.rank) })
	return neighbours
}

func listDistinctTerms(all []terms.Term) []terms.Term { return new(terms.Corpus).Add(all) }

func (n *neighbour) sortPositives(corpus *terms.Corpus, changed terms.Profile) {
	similarities := map[routing.CaseID]float64{}
	for _, c := range n.positives {
		similarities[c.ID], _ = changed.Compare(corpus.Profile(listDistinctTerms(terms.Of(c.Query))))
	}
	slices.SortStableFunc(n.positives, func(a, b routing.Case) int {
		return cmp.Compare(similarities[b.ID], similarities[a.ID])
	})
}

// rankAgainst updates each neighbour's rank and isRequired for one changed skill.
func (c rankedChange) rankAgainst(profile terms.Profile, neighbours []*neighbour) {
	others := slices.DeleteFunc(slices.Clone(neighbours), func(n *neighbour) bool { return n.name == c.name })
	similarities := map[*neighbour]float64{}
	for _, n := range others {
		byDescription, _ := profile.Compare(n.description)
		byQueries, _ := profile.Compare(n.queries)
		similarities[n] = max(byDescription, byQueries)
	}
	slices.SortStableFunc(others, func(a, b *neighbour) int { return cmp.Compare(similarities[b], similarities[a]) })
	for rank, n := range others {
		isNamed := c.competingSkills[skillname.Bare(n.name)]
		n.rank = min(n.rank, rank)
		n.isRequired = n.isRequired || isNamed || rank < nearestSkillCount
	}
}
