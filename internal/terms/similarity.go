package terms

import (
	"math"
	"slices"
)

// Corpus knows how rare each term is among some texts. The zero value is empty.
type Corpus struct {
	texts   int
	holders map[string]int // how many texts have each stem
}

// Add counts a text's terms, and returns them with each stem once.
func (c *Corpus) Add(text []Term) []Term {
	if c.holders == nil {
		c.holders = map[string]int{}
	}
	c.texts++
	var distinct []Term
	seen := map[string]bool{}
	for _, term := range text {
		if !seen[term.Stem] {
			seen[term.Stem] = true
			c.holders[term.Stem]++
			distinct = append(distinct, term)
		}
	}
	return distinct
}

// Profile is a text with its terms weighted by their rarity.
type Profile struct {
	terms   []Term
	squares map[string]float64 // of the weights, by stem
	// Weight is the sum of the squares, which is larger for a more specific text.
	Weight float64
}

// Profile weighs what Add returned, once every text has been added.
func (c *Corpus) Profile(distinct []Term) Profile {
	// This is the inverse document frequency. The unseen texts keep a shared term
	// from looking commonplace merely because there are only two or three.
	const unseen = 20
	p := Profile{terms: distinct, squares: make(map[string]float64, len(distinct))}
	for _, term := range distinct {
		weight := math.Log(float64(c.texts+unseen) / float64(max(c.holders[term.Stem], 1)))
		p.squares[term.Stem] = weight * weight
		p.Weight += weight * weight
	}
	return p
}

// Compare returns the cosine of two texts, from 0 to 1, and the other's words whose stems they share.
func (p Profile) Compare(other Profile) (similarity float64, shared []string) {
	var common float64
	for _, term := range other.terms {
		if square, has := p.squares[term.Stem]; has {
			common += square
			shared = append(shared, term.Word)
		}
	}
	if common == 0 {
		return 0, nil
	}
	return common / math.Sqrt(p.Weight*other.Weight), shared
}

// Index finds the texts that are most like another, without comparing it with each.
type Index struct {
	norms   []float64
	holders map[string][]int // the texts that have each stem
}

// NewIndex indexes profiles of one corpus.
func NewIndex(profiles []Profile) *Index {
	x := &Index{holders: map[string][]int{}}
	for i, profile := range profiles {
		x.norms = append(x.norms, math.Sqrt(profile.Weight))
		for _, term := range profile.terms {
			x.holders[term.Stem] = append(x.holders[term.Stem], i)
		}
	}
	return x
}

// Nearest returns the positions of at most n texts that share terms with a profile, the most similar first.
func (x *Index) Nearest(p Profile, n int) []int {
	scores := make([]float64, len(x.norms))
	for _, term := range p.terms {
		square := p.squares[term.Stem]
		for _, i := range x.holders[term.Stem] {
			scores[i] += square
		}
	}
	var best []int
	for i := range scores {
		if scores[i] == 0 {
			continue
		}
		scores[i] /= x.norms[i]
		at := len(best)
		for at > 0 && scores[best[at-1]] < scores[i] {
			at--
		}
		if at < n {
			best = slices.Insert(best, at, i)
			best = best[:min(len(best), n)]
		}
	}
	return best
}
