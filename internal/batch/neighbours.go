package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Change is a set of changed descriptions, whose neighbours are to be checked.
type Change struct {
	skills []changedSkill
	// sets are all the eval sets. They give the neighbours' positives, and name competing skills.
	sets []evalset.Set
	// baseVariant and history are empty in a tuning.
	baseVariant string
	history     *skillHistory
}

type changedSkill struct {
	name string
	// text has every version of its description.
	text     string
	versions *skillVersions // nil in a tuning
}

// listPositives returns the neighbours with every positive of the eval sets, not yet ranked.
func (c *Change) listPositives(caseInputs inputs) *routing.Neighbours {
	neighbours := &routing.Neighbours{Base: c.baseVariant, Cases: []routing.Case{}}
	for _, changed := range c.skills {
		neighbours.Changed = append(neighbours.Changed, changed.name)
	}
	for _, set := range c.sets {
		for _, written := range set.Cases {
			if written.WantsTrigger() && !written.MissingInput {
				positive := caseOf(set, written, nil)
				neighbours.Cases = append(neighbours.Cases, positive)
				caseInputs.add(positive.ID, written)
			}
		}
	}
	return neighbours
}

func (c *Change) listBaseDrafts() []probe.Draft {
	var versions []*skillVersions
	for _, changed := range c.skills {
		versions = append(versions, changed.versions)
	}
	return listBaseDrafts(versions)
}

// estimateDescriptions returns the description of each skill that is likely to be listed, without asking a CLI.
func (c *Change) estimateDescriptions(b *routing.Batch) map[string]string {
	descriptions := map[string]string{}
	names := slices.Clone(b.Neighbours.Changed)
	for _, positive := range b.Neighbours.Cases {
		names = append(names, positive.Expected)
	}
	for _, name := range names {
		var versions []*skillVersions
		if c.history != nil {
			versions = c.history.findVersions(name)
		}
		var texts []string
		for _, v := range versions {
			texts = append(texts, listDescriptions(v.now)...)
		}
		if len(versions) == 0 || len(texts) > 0 {
			descriptions[name] = strings.Join(texts, " ")
		}
	}
	return descriptions
}

// selectFromListing is selectNeighbours for the skills that a CLI lists and the cases that it can run.
func (c *Change) selectFromListing(b *routing.Batch, env Environment, listing *probe.Listing) {
	descriptions := map[string]string{}
	for _, entry := range listing.Skills {
		if entry.Source != probe.SourceBuiltIn {
			descriptions[entry.Name] = entry.Description
		}
	}
	unlisted := map[string]bool{}
	b.Neighbours.Cases = slices.DeleteFunc(b.Neighbours.Cases, func(positive routing.Case) bool {
		if _, isListed := descriptions[positive.Expected]; !isListed {
			unlisted[positive.Expected] = true
		}
		return checkCaseRunnable(&positive, listing) != nil
	})
	if len(unlisted) > 0 {
		b.Warnings = append(b.Warnings, "these have eval sets and are not listed, so they were not checked as neighbours "+
			"(--skills-dir loads skills): "+text.Clip(strings.Join(slices.Sorted(maps.Keys(unlisted)), ", "), 300))
	}
	for _, changed := range c.skills {
		if reason := changed.explainWrongVersion(b, env, listing); reason != "" {
			b.Requirements = append(b.Requirements, routing.Requirement{
				Kind: routing.SkillRequirement, Name: listedName(listing)(changed.name),
				Status: routing.EvidenceMissing, Reason: reason,
			})
		}
	}
	c.selectNeighbours(b, descriptions)
	b.Neighbours.NotTried += len(unlisted)
}

// explainWrongVersion says why the runs would not have the working tree's description of a changed skill, or is empty.
func (s changedSkill) explainWrongVersion(b *routing.Batch, env Environment, listing *probe.Listing) string {
	if s.versions == nil || len(listDescriptions(s.versions.now)) == 0 {
		return ""
	}
	const advice = "; pass --skills-dir or --plugin-dir to load the working tree"
	entry := listing.Resolve(routing.Skills, s.name)
	if entry == nil {
		_, isTarget := b.Target(s.name)
		if isTarget || env.Cwd != "" || len(env.SkillsDirs)+len(env.PluginDirs) > 0 {
			return "" // the CLI was given the skill, and its listing is the evidence
		}
		return "its description changed, and it is not installed" + advice
	}
	path := cmp.Or(entry.Origin, entry.Path)
	file, err := skill.Read(path)
	if err != nil || slices.Contains(listDescriptions(s.versions.now), file.Listed()) {
		return ""
	}
	return fmt.Sprintf("the CLI loads it from %s, whose description is not that of the working tree%s", path, advice)
}

// selectNeighbours orders the positives of the listed skills, and adds the required ones to the batch's requirements.
// descriptions has an entry for each listed skill. The result depends on no shard or cap.
func (c *Change) selectNeighbours(b *routing.Batch, descriptions map[string]string) {
	neighbours := b.Neighbours
	isUseless := func(positive routing.Case) bool {
		_, isListed := descriptions[positive.Expected]
		isForbidden := func(name string) bool {
			return !slices.Contains(positive.Wanted(), name) && !slices.Contains(positive.AlsoOK, name)
		}
		return !isListed || positive.Command != "" || !slices.ContainsFunc(neighbours.Changed, isForbidden)
	}
	ranker := neighbourRanker{descriptions: descriptions, positives: slices.DeleteFunc(neighbours.Cases, isUseless)}
	competingSkills := indexCompetingSkills(c.sets)
	canTrigger := false
	for i, changed := range c.skills {
		name := neighbours.Changed[i]
		description, isListed := descriptions[name]
		canTrigger = canTrigger || isListed
		ranker.changed = append(ranker.changed,
			rankedChange{name, changed.text + " " + description, competingSkills[skillname.Bare(changed.name)]})
	}
	required, optional := ranker.rankPositives()
	if !canTrigger { // a skill that is not listed takes no query, so a search would find none
		optional = nil
	}
	neighbours.Cases = append(append([]routing.Case{}, required...), optional...)
	untried := maps.Clone(descriptions)
	for i := range neighbours.Cases {
		neighbours.Cases[i].Position = i
		delete(untried, neighbours.Cases[i].Expected)
		if i < len(required) {
			b.Requirements = append(b.Requirements, neighbours.Cases[i].NeighbourRequirement())
		}
	}
	for _, name := range neighbours.Changed {
		delete(untried, name)
	}
	for _, target := range b.Targets {
		delete(untried, target.Name)
	}
	neighbours.NotTried = len(untried)
}

// indexCompetingSkills maps each skill to those that any case names together with it: as its expected skill, in
// near_miss_of or owner, or as the skill of a set that is about only one. All names are without their plugins.
func indexCompetingSkills(sets []evalset.Set) map[string]map[string]bool {
	index := map[string]map[string]bool{}
	for _, set := range sets {
		subjects := set.Subjects()
		if len(subjects) > 1 {
			subjects = nil
		}
		for _, c := range set.Cases {
			group := slices.Concat(subjects, c.CompetingSkills, c.NotSkills, []string{c.ExpectedSkill})
			for _, name := range group {
				name = skillname.Bare(name)
				if index[name] == nil {
					index[name] = map[string]bool{}
				}
				for _, other := range group {
					index[name][skillname.Bare(other)] = true
				}
			}
		}
	}
	return index
}

// formatNeighbourPlan says which neighbours are required, and how the others are tried. It is empty without neighbours.
func formatNeighbourPlan(b *routing.Batch, plan routing.NeighbourPlan) string {
	if b.Neighbours == nil {
		return ""
	}
	var names []string
	required := b.ListRequiredNeighbourCases()
	for _, c := range required {
		if !slices.Contains(names, c.Expected) {
			names = append(names, c.Expected)
		}
	}
	line := "Descriptions changed: " + text.Clip(strings.Join(b.Neighbours.Changed, ", "), 300) + ". "
	if b.HeldOut != "" {
		line = "A winner that is better on the held-out cases is checked on the neighbours. "
	}
	switch {
	case len(required) > 0:
		line += fmt.Sprintf("Required: %s of %s",
			text.Count(len(required), "positive"), text.Clip(strings.Join(names, ", "), 300))
	case b.Shards.Count > 1:
		line += "No neighbour query is required in this shard"
	default:
		line += "No neighbour query is required, since no other listed skill has positives"
	}
	if plan.OptionalQueries > 0 {
		line += fmt.Sprintf(". As far as the cap allows, one run each of %s",
			text.Count(plan.OptionalQueries, "more positive"))
	}
	return line
}
