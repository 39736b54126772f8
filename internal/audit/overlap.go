package audit

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

const (
	// similar is the cosine from which two descriptions are nominated as a collision.
	similar = 0.3
	// alike is the cosine from which the model has next to nothing to tell them apart by.
	alike = 0.7
	// mostCandidates is how many descriptions may match one trigger phrase.
	mostCandidates = 5
)

// OverlapFigures say how crowded the target's trigger phrases are.
type OverlapFigures struct {
	SkillCount             int      `json:"skill_count"`
	MaxCandidatesPerPhrase int      `json:"max_candidates_per_phrase"`
	OverLimitPhrases       []string `json:"over_limit_phrases"`
}

// Collision is a neighbour that competes for the target's requests.
type Collision struct {
	Skill      string   `json:"skill"`
	Similarity float64  `json:"similarity"`
	Terms      []string `json:"shared_terms"`
	Confirmed  bool     `json:"confirmed"`
	Winner     string   `json:"winner,omitempty"` // empty for a tie
	Reason     string   `json:"reason"`

	rival    *indexed
	measured string // what confirms it
	settled  bool   // a description or the routing table says who takes what
}

// contested words what the two compete for. Shared terms say nothing of a collision that only a measurement found.
func (c Collision) contested() string {
	if c.Similarity < similar {
		return "the contested queries"
	}
	return "requests about " + listed(c.Terms)
}

// Route says what one skill should do on one kind of request.
type Route struct {
	Request string `json:"request"`
	Skill   string `json:"skill"`
	Route   string `json:"route"` // trigger, no-trigger or defer-to
	DeferTo string `json:"defer_to,omitempty"`
}

func (r rival) isNominated() bool { return r.similarity >= similar && len(r.shared) > 1 }

// collisions are those that a measurement confirms, then the most similar of the rest.
func (a *Audit) collisions(m *measurement) []Collision {
	var confirmed, nominated []Collision
	rivals := slices.Clone(a.rivals)
	for _, d := range a.metIn(m) {
		if !slices.ContainsFunc(a.rivals, func(r rival) bool { return r.indexed == d }) {
			rivals = append(rivals, a.own.compare(d))
		}
	}
	for _, r := range rivals {
		measured := m.contest(r.Name, r.isNominated())
		if measured == "" && !r.isNominated() {
			continue
		}
		c := Collision{
			Skill:      r.Name,
			Similarity: math.Round(100*r.similarity) / 100,
			Terms:      append([]string{}, r.shared[:min(len(r.shared), 6)]...),
			Confirmed:  measured != "",
			rival:      r.indexed,
			measured:   measured,
		}
		a.decide(&c)
		if c.Confirmed {
			confirmed = append(confirmed, c)
		} else {
			nominated = append(nominated, c)
		}
	}
	return append(confirmed, nominated...)
}

// metIn returns the neighbours that fired in a measurement, or that its cases expect.
func (a *Audit) metIn(m *measurement) []*indexed {
	if m == nil {
		return nil
	}
	names := map[string]bool{}
	for _, leak := range m.Leaks {
		names[leak.Skill] = true
	}
	for i := range m.Results {
		names[m.Results[i].ExpectedSkill] = true
	}
	var met []*indexed
	for _, name := range slices.Sorted(maps.Keys(names)) {
		for _, s := range a.skills[name] {
			if d := a.index.bySkill[s]; s != a.Target && !s.Hidden && !slices.Contains(met, d) {
				met = append(met, d)
			}
		}
	}
	return met
}

// contest words the measured runs in which the target and a rival took each
// other's queries. One lost run confirms a suspicion; without one it takes a lost query.
func (m *measurement) contest(rival string, suspected bool) string {
	if m == nil {
		return ""
	}
	var lost, taken, won int
	if i := slices.IndexFunc(m.Leaks, func(l routing.Leak) bool { return l.Skill == rival }); i >= 0 {
		won = m.Leaks[i].Won
	}
	for _, r := range m.failed {
		if r.Why.Reason == routing.RivalWon && r.Why.Skill == rival {
			lost++
		} else if !r.Explicit && skillname.Same(r.ExpectedSkill, rival) {
			taken++
		}
	}
	var found []string
	if lost > 0 || suspected && won > 0 {
		found = append(found, fmt.Sprintf("%s won %s of the positives", rival, text.Count(won, "run")))
	}
	if taken > 0 {
		found = append(found, fmt.Sprintf("%s fired on %s meant for %s", m.SkillName, text.Count(taken, "query"), rival))
	}
	return strings.Join(found, ", and ")
}

func (a *Audit) decide(c *Collision) {
	own := a.own
	rival := c.rival
	ownRow := a.table.row(own.Name)
	rivalRow := a.table.row(rival.Name)
	wins := func(ownWins bool, reason string) {
		c.Winner = rival.Name
		c.Reason = reason
		if ownWins {
			c.Winner = own.Name
		}
	}
	// Two skills of one bare name cannot be told apart by mentioning it.
	areNamesakes := skillname.Bare(own.Name) == skillname.Bare(rival.Name)
	c.settled = !areNamesakes && (own.names(rival.Name) || rival.names(own.Name))
	const margin = 1.1 // a few more words do not make a description more specific
	switch {
	case ownRow.beats(rival.Name) || rivalRow.beats(own.Name):
		wins(ownRow.beats(rival.Name), "the routing table says so")
		c.settled = true
	case ownRow.layer != nil && rivalRow.layer != nil && *ownRow.layer != *rivalRow.layer:
		wins(*ownRow.layer > *rivalRow.layer, "it is in the higher layer")
		c.settled = true
	case max(own.profile.Weight, rival.profile.Weight) > margin*min(own.profile.Weight, rival.profile.Weight):
		wins(own.profile.Weight > rival.profile.Weight, "its description is the more specific")
	default:
		c.Reason = "neither description is the more specific"
	}
}

// judgeOverlap is axis 6.
func (a *Audit) judgeOverlap(r *Report, collisions []Collision, m *measurement) {
	a.judgePhrases(r)
	route := "trigger"
	if a.Target.Hidden {
		route = "no-trigger"
	}
	r.RoutingMatrix = append(r.RoutingMatrix, Route{
		Request: "what its description claims", Skill: a.Target.Name, Route: route,
	})
	for _, c := range collisions {
		a.reportCollision(r, c)
	}
	if len(collisions) > 0 && a.table == nil {
		r.abstain("winners", "winners come from the descriptions alone", "give layers or known winners in a --routing-table")
	}
	a.judgeNames(r, m)
	if m != nil {
		m.judgeConfusion(r)
	}
}

func (a *Audit) reportCollision(r *Report, c Collision) {
	r.Collisions = append(r.Collisions, c)
	own := a.Target.Name
	check := Check{
		ID: "collision-" + own + "-" + c.Skill, Category: Overlap, Location: a.atField("description"),
		Token:    "COLLISION_NOMINATED",
		Evidence: fmt.Sprintf("the descriptions of %s and %s have a similarity of %.2f", own, c.Skill, c.Similarity),
		Advice:   fmt.Sprintf(`measure near misses that have "expected_skill": %q`, c.Skill),
	}
	if c.Confirmed {
		check.Token = "COLLISION_CONFIRMED"
		check.Evidence = c.measured + "; " + check.Evidence
		check.Advice = "say in each description which requests belong to the other, then measure again"
	}
	r.flag(c.Confirmed, check)

	request := c.contested()
	for _, name := range []string{own, c.Skill} {
		if c.Winner == "" || c.Winner == name {
			r.RoutingMatrix = append(r.RoutingMatrix, Route{request, name, "trigger", ""})
			continue
		}
		r.RoutingMatrix = append(r.RoutingMatrix, Route{request, name, "defer-to", c.Winner})
		if !a.table.row(c.Winner).beats(name) {
			r.IndexPatchPlan = append(r.IndexPatchPlan,
				fmt.Sprintf("routing table: add %s to `wins_over` of %s", name, c.Winner))
		}
	}
	if c.Winner == "" {
		r.IndexPatchPlan = append(r.IndexPatchPlan, fmt.Sprintf("routing table: choose a winner of %s and %s", own, c.Skill))
	}
	// The rival's own trigger phrase is the nearest miss that needs no guess at a label.
	for _, t := range c.rival.triggers() {
		if t.quoted && len(t.stems) > 1 && !a.own.matches(t) {
			r.keepForRegression(RegressionCase{Query: t.text, ExpectedSkill: c.Skill})
			break
		}
	}
}

func (a *Audit) judgePhrases(r *Report) {
	figures := &OverlapFigures{SkillCount: len(a.around.Skills), OverLimitPhrases: []string{}}
	r.Overlap = figures
	var triggers []trigger
	if !a.Target.Hidden {
		triggers = a.own.triggers()
	}
	for _, t := range triggers {
		matching := a.index.matching(t)
		figures.MaxCandidatesPerPhrase = max(figures.MaxCandidatesPerPhrase, len(matching), 1)
		if len(matching) <= mostCandidates {
			continue
		}
		var others []string
		for _, d := range matching[:mostCandidates+1] {
			if d != a.own {
				others = append(others, d.Name)
			}
		}
		figures.OverLimitPhrases = append(figures.OverLimitPhrases, t.text)
		// This is no fault: the skills of one product rightly share its name.
		r.advise(Check{
			ID: fmt.Sprint("overlap-phrase-", len(figures.OverLimitPhrases)), Category: Overlap, Token: "OVER_LIMIT_PHRASE",
			Location: a.atField("description"),
			Evidence: fmt.Sprintf("%s matches %d descriptions, such as those of %s",
				quote(t.text), len(matching), listed(others)),
			Advice: "make the phrase more specific, or drop it",
		})
	}
	if len(figures.OverLimitPhrases) == 0 {
		evidence := fmt.Sprintf("among %s, no trigger phrase matches more than %s",
			text.Count(figures.SkillCount, "skill"), text.Count(figures.MaxCandidatesPerPhrase, "description"))
		r.pass(Check{ID: "overlap-phrases", Category: Overlap, Evidence: evidence})
	}
}

// judgeConfusion is an advisory, as a router skill rightly fires before the target.
func (m *measurement) judgeConfusion(r *Report) {
	for i := range m.Results {
		result := &m.Results[i]
		if len(result.InvokedSkills) < 2 {
			continue
		}
		r.advise(Check{
			ID: fmt.Sprint("route-confusion-", m.number(result)), Category: Overlap, Token: "ROUTE_CONFUSION",
			Location: m.place(result),
			Evidence: fmt.Sprintf("%s fired %s", quote(result.Title()), invoked(result, "")),
			Advice:   "unless one leads on to the other, say in the descriptions whose request this is",
		})
	}
}
