package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"trigger-probe/internal/terms"
)

// index holds what audits ask of the descriptions that the model can be shown. It is built once,
// so that auditing every skill of a collection does not read every other skill again for each.
type index struct {
	shown   []*indexed          // by name
	bySkill map[*Skill]*indexed // hidden ones too

	similar  *terms.Index
	claiming map[string][]*indexed // by each stem in their claims
	phrases  sync.Map              // the result of matching, for each phrase so far
	// mentioning holds, for each stem of a description, the skills whose whole text has it.
	mentioning map[string][]*indexed
	families   map[string]int // how many names start with each word
}

type indexed struct {
	*Skill
	*wording
	name     spelling
	distinct []terms.Term // each stem once, in order
	profile  terms.Profile
}

// rival is a neighbour as one skill sees it.
type rival struct {
	*indexed
	similarity float64 // from 0 to 1
	shared     []string
}

func newIndex(skills []*Skill) *index {
	x := &index{
		bySkill: map[*Skill]*indexed{}, families: map[string]int{},
		claiming: map[string][]*indexed{}, mentioning: map[string][]*indexed{},
	}
	var corpus terms.Corpus
	for _, s := range skills {
		d := &indexed{Skill: s, wording: readWording(s.Description), name: spell(s.Name)}
		x.bySkill[s] = d
		if !s.Hidden {
			d.distinct = corpus.Add(d.terms)
			x.shown = append(x.shown, d)
		}
	}
	slices.SortStableFunc(x.shown, func(a, b *indexed) int { return cmp.Compare(a.Name, b.Name) })
	var profiles []terms.Profile
	for _, d := range x.shown {
		d.profile = corpus.Profile(d.distinct)
		profiles = append(profiles, d.profile)
		x.families[d.name.firstWord]++
		for stem := range strings.FieldsSeq(d.stemmedTerms + d.stemmedWords) {
			addOnce(x.claiming, stem, d)
		}
	}
	x.similar = terms.NewIndex(profiles)
	for _, d := range x.shown {
		x.addMentions(d)
	}
	return x
}

func (x *index) addMentions(d *indexed) {
	whole := d.Description
	if d.File != nil {
		whole = d.File.Text
	}
	for _, word := range terms.Words(whole) {
		if stem := terms.Stem(word); x.claiming[stem] != nil {
			addOnce(x.mentioning, stem, d)
		}
	}
}

// addOnce relies on each skill being added under all its stems before the next.
func addOnce(lists map[string][]*indexed, stem string, d *indexed) {
	if list := lists[stem]; len(list) == 0 || list[len(list)-1] != d {
		lists[stem] = append(list, d)
	}
}

// rivalsOf returns the neighbours that are most like a skill, the most similar first. A hidden skill has none.
func (x *index) rivalsOf(own *indexed) []rival {
	var rivals []rival
	for _, i := range x.similar.Nearest(own.profile, mostListed+1) {
		if x.shown[i] != own && len(rivals) < mostListed {
			rivals = append(rivals, own.compare(x.shown[i]))
		}
	}
	return rivals
}

func (d *indexed) compare(other *indexed) rival {
	similarity, shared := d.profile.Compare(other.profile)
	return rival{other, similarity, shared}
}

// matching returns the descriptions that match a trigger phrase.
func (x *index) matching(t trigger) []*indexed {
	key := fmt.Sprint(t.quoted, t.stems)
	if known, ok := x.phrases.Load(key); ok {
		return known.([]*indexed)
	}
	candidates := x.shown
	for _, stem := range t.stems {
		if len(x.claiming[stem]) < len(candidates) {
			candidates = x.claiming[stem]
		}
	}
	found := slices.DeleteFunc(slices.Clone(candidates), func(d *indexed) bool { return !d.matches(t) })
	x.phrases.Store(key, found)
	return found
}

// Nearest names the neighbours whose descriptions share terms with the target's, the most similar first.
func (a *Audit) Nearest() []string {
	var names []string
	for _, r := range a.rivals {
		names = append(names, r.Name)
	}
	return names
}
