package audit

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"trigger-probe/internal/skillname"
	"trigger-probe/internal/terms"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// judgeNames asks for a measured negative for each neighbour whose name is near the target's.
func (a *Audit) judgeNames(r *Report, m *measurement) {
	if a.Target.Hidden {
		return
	}
	// A first word that many skills share is a family's name, and confuses nobody.
	inFamily := a.index.families[a.own.name.firstWord] > mostCandidates
	near := a.metIn(m)
	untested := 0
	for _, d := range a.index.shown {
		if d == a.own || a.own.name.nearness(&d.name, inFamily) == "" || slices.Contains(near, d) {
			continue
		}
		untested++
		if untested > mostListed {
			r.leave("name-proximity", "more near names have no measured negative", "add a case for each of those above")
			break
		}
		near = append(near, d)
	}
	for _, d := range near {
		if how := a.own.name.nearness(&d.name, inFamily); how != "" {
			a.judgeNearName(r, m, d.Name, how)
		}
	}
}

func (a *Audit) judgeNearName(r *Report, m *measurement, name, how string) {
	own := a.Target.Name
	c := Check{ID: "name-proximity-" + name, Category: Overlap}
	result := m.negativeFor(name)
	switch {
	case result == nil:
		r.leave(c.ID, fmt.Sprintf("the name %s %s, and no measured negative expects it", name, how), fmt.Sprintf(
			`add a held-out case with "should_trigger": false and "expected_skill": %q, and run with --measure`, name))
	case result.Failed():
		c.Token = "NAME_PROXIMITY_RISK"
		c.Location = m.place(result)
		c.Evidence = fmt.Sprintf("the name %s %s, and %s fired on its query %s", name, how, own, quote(result.Title()))
		c.Advice = "rename one of them, or say in the description which requests belong to " + name
		r.fail(c)
	default:
		c.Evidence = fmt.Sprintf("the name %s %s, but %s stayed out of its queries", name, how, own)
		r.pass(c)
	}
	r.RoutingMatrix = append(r.RoutingMatrix, Route{Request: "what " + name + " claims", Skill: own, Route: "no-trigger"})
}

// spelling is a name without its plugin, in the forms in which names are compared.
type spelling struct {
	words       string // joined by hyphens
	sortedWords string
	firstWord   string
	letters     uint64 // a bit for each that occurs
}

func spell(name string) spelling {
	const longest = 128 // twice what the format allows; the distance is quadratic
	words := terms.Words(text.Clip(skillname.Bare(name), longest))
	s := spelling{words: strings.Join(words, "-"), sortedWords: strings.Join(slices.Sorted(slices.Values(words)), "-")}
	s.firstWord, _, _ = strings.Cut(s.words, "-")
	for _, letter := range s.words {
		s.letters |= 1 << (letter % 61)
	}
	return s
}

// nearness words how two names are alike, or is empty.
func (s *spelling) nearness(other *spelling, inFamily bool) string {
	a, b := s.words, other.words
	edits := min(min(len(a), len(b))/4, 2)
	// An edit changes the length by at most one, and the letters by two. That spares most pairs the distance.
	mayBeClose := max(len(a)-len(b), len(b)-len(a)) <= edits && bits.OnesCount64(s.letters^other.letters) <= 2*edits
	switch {
	case a == "" || b == "":
		return ""
	case mayBeClose && a == b:
		return "differs only in its plugin or punctuation"
	case mayBeClose && s.sortedWords == other.sortedWords:
		return "has the same words in another order"
	case mayBeClose && levenshtein.ComputeDistance(a, b) <= edits:
		return "is spelled almost the same"
	case s.firstWord == other.firstWord && (!inFamily || extends(a, b) || extends(b, a)):
		return "starts the same"
	}
	return ""
}

// extends reports whether a name is another with more words.
func extends(longer, shorter string) bool {
	return len(longer) > len(shorter) && longer[len(shorter)] == '-' && strings.HasPrefix(longer, shorter)
}

// negativeFor returns a measured negative that expects a skill, a failed one if there is any.
func (m *measurement) negativeFor(name string) (found *routing.Result) {
	if m == nil {
		return nil
	}
	for i := range m.Results {
		r := &m.Results[i]
		if r.Runs > 0 && skillname.Same(r.ExpectedSkill, name) && (found == nil || r.Failed()) {
			found = r
		}
	}
	return found
}
