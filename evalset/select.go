package evalset

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

func splitName(s string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(s))) }

// Splits names the set's splits in the order in which they first appear.
func (s Set) Splits() []string {
	var names []string
	for _, c := range s.Cases {
		if c.Split != "" && !slices.Contains(names, c.Split) {
			names = append(names, c.Split)
		}
	}
	return names
}

// InSplit keeps the cases of one split, which may be none.
func (s Set) InSplit(name string) Set {
	name = splitName(name)
	s.Cases = slices.DeleteFunc(slices.Clone(s.Cases), func(c Case) bool { return c.Split != name })
	return s
}

// Sample keeps n cases in their order: as near half positives as the set
// allows, and always the same ones for the same seed.
func (s Set) Sample(n int, seed uint64, positive func(Case) bool) Set {
	return s.keepIndexes(s.sampleIndexes(n, seed, positive))
}

// SampleEach keeps the union of one Sample for each of the skills.
func (s Set) SampleEach(n int, seed uint64, skills []string) Set {
	var indexes []int
	for _, skill := range skills {
		indexes = append(indexes, s.sampleIndexes(n, seed, func(c Case) bool { return c.Wants(skill) })...)
	}
	return s.keepIndexes(indexes)
}

func (s Set) sampleIndexes(n int, seed uint64, positive func(Case) bool) []int {
	n = min(n, len(s.Cases))
	var positives, negatives []int
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(s.Cases)) {
		if positive(s.Cases[i]) {
			positives = append(positives, i)
		} else {
			negatives = append(negatives, i)
		}
	}
	positiveCount := max(min((n+1)/2, len(positives)), n-len(negatives))
	return slices.Concat(positives[:positiveCount], negatives[:n-positiveCount])
}

func (s Set) keepIndexes(indexes []int) Set {
	slices.Sort(indexes)
	var cases []Case
	for _, i := range slices.Compact(indexes) {
		cases = append(cases, s.Cases[i])
	}
	s.Cases = cases
	return s
}

// SplitInTwo puts half of each label into the split "heldout", and the rest into "tuning".
// It orders the cases by a hash of seed and query, so that a new case moves at most one other across.
func (s Set) SplitInTwo(seed uint64, positive func(Case) bool) Set {
	s.Cases = slices.Clone(s.Cases)
	byLabel := map[bool][]*Case{}
	rank := map[*Case]string{}
	for i := range s.Cases {
		c := &s.Cases[i]
		byLabel[positive(*c)] = append(byLabel[positive(*c)], c)
		rank[c] = digestOfData(fmt.Appendln(nil, seed, c.Query))
	}
	for _, cases := range byLabel {
		slices.SortStableFunc(cases, func(a, b *Case) int { return cmp.Compare(rank[a], rank[b]) })
		for i, c := range cases {
			c.Split = "tuning"
			if i >= len(cases)/2 {
				c.Split = "heldout"
			}
		}
	}
	return s
}
