package batch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"trigger-probe/internal/skill"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// describe gives the labelled cases the names that the CLIs list, and records each variant's conditions.
func (p *Plan) describe(l *launchers) (*routing.Batch, error) {
	all := l.all
	names := l.agreeOnNames(p.written)
	first := all[0].launcher.Listing()
	b, err := resolve(p.written, names)
	if err != nil {
		return nil, err
	}
	b.Started = time.Now().UTC().Truncate(time.Second)
	b.DigestSets()
	if p.options.Change != nil {
		p.options.Change.selectFromListing(b, p.options.Env, first)
	}
	for _, v := range all {
		variant := variantOf(b, v.launcher.Listing())
		p.describeSelection(&variant, b, v.Env)
		variant.Name = v.Name
		variant.Request = p.options.request(v.Env)
		b.Variants = append(b.Variants, variant)
	}
	if err := cmp.Or(anyTargetListed(b), p.options.checkBatch(b)); err != nil {
		return nil, err
	}
	b.Warnings = slices.Concat(b.Warnings, unknownLabels(b, first), unsentQueries(b, l.listings()))
	if b.Sweep {
		b.WithoutSet = withoutSet(first, p.options.Covered)
	}
	keepShard(b, p.options.Shard)
	b.Requirements = b.ListRequirements()
	for _, v := range all {
		if err := checkRunnable(b, v.launcher.Listing()); err != nil {
			return nil, v.failed(err)
		}
	}
	return b, nil
}

// checkBatch refuses a batch that cannot lead to the verdict that was asked for.
func (o *Options) checkBatch(b *routing.Batch) error {
	if b.HeldOut != "" {
		return cmp.Or(o.checkEvidenceIsObtainable(b), checkTuning(b, o.Sets[0].Path))
	}
	return o.checkEvidenceIsObtainable(b)
}

// describeSelection records a variant's candidate description, and the cases that selected each target's description.
func (p *Plan) describeSelection(variant *routing.Variant, b *routing.Batch, env Environment) {
	if len(env.Drafts) == 1 {
		variant.Candidate = env.Drafts[0].Description
	}
	variant.SelectionCases = map[string][]routing.CaseID{}
	for _, target := range b.Targets {
		description := variant.Conditions.Listing[target.Name].Description
		if cases := p.selectionHistory().FindCases(target.Name, description); cases != nil {
			variant.SelectionCases[target.Name] = cases
		}
	}
}

// listedName resolves a name, and leaves one that fits no entry as it is.
func listedName(listing *probe.Listing) func(string) string {
	return func(name string) string {
		if entry := listing.Resolve(listing.Conditions.Kind, name); entry != nil {
			return entry.Name
		}
		return name
	}
}

func variantOf(b *routing.Batch, listing *probe.Listing) routing.Variant {
	variant := routing.Variant{Conditions: listing.AllConditions(), Unlisted: map[string]string{}}
	kind := variant.Conditions.Kind
	for _, entry := range listing.Entries(kind) {
		listed := variant.Conditions.Listing[entry.Name]
		listed.Description = unescapeDescription(entry)
		variant.Conditions.Listing[entry.Name] = listed
	}
	check := func(name string) {
		if _, isListed := variant.Conditions.Listing[name]; !isListed && variant.Unlisted[name] == "" {
			variant.Unlisted[name] = listing.WhyUnlisted(kind, name)
		}
	}
	for _, target := range b.Targets {
		check(target.Name)
	}
	for _, requirement := range b.Requirements {
		if requirement.Kind == routing.SkillRequirement {
			check(requirement.Name)
		}
	}
	if b.Neighbours != nil {
		for _, c := range b.Neighbours.Cases {
			check(c.Expected)
		}
	}
	return variant
}

// unescapeDescription undoes the listing's escapes of angle brackets, unless the skill's file has such escapes itself.
func unescapeDescription(entry probe.Entry) string {
	unescape := strings.NewReplacer("&lt;", "<", "&gt;", ">").Replace
	unescaped := unescape(entry.Description)
	if unescaped == entry.Description {
		return unescaped
	}
	file, err := skill.Read(entry.Path)
	if err == nil && unescape(file.WrittenDescription()) != file.WrittenDescription() {
		return entry.Description
	}
	return unescaped
}

// anyTargetListed fails if there are targets, the model is shown none of them, and nothing else is to be checked.
func anyTargetListed(b *routing.Batch) error {
	const mostShown = 5
	isAboutSkill := func(r routing.Requirement) bool { return r.Kind == routing.SkillRequirement }
	hasNeighbours := b.HeldOut == "" && b.Neighbours != nil && len(b.Neighbours.Cases) > 0
	if hasNeighbours || slices.ContainsFunc(b.Requirements, isAboutSkill) {
		return nil
	}
	var causes []error
	for _, target := range b.Targets {
		if slices.ContainsFunc(b.Variants, func(v routing.Variant) bool { return v.Unlisted[target.Name] == "" }) {
			return nil
		}
		causes = append(causes, errors.New(b.Variants[0].Unlisted[target.Name]))
	}
	return errors.Join(causes[:min(len(causes), mostShown)]...)
}

func withoutSet(listing *probe.Listing, covered []string) []string {
	hasSet := map[string]bool{}
	for _, name := range covered {
		hasSet[listedName(listing)(name)] = true
	}
	var names []string
	for _, entry := range listing.Entries(listing.Conditions.Kind) {
		if entry.Source != probe.SourceBuiltIn && !hasSet[entry.Name] {
			names = append(names, entry.Name)
		}
	}
	return names
}

// unknownLabels finds an expected_skill that is mistyped or not installed, which makes a negative of its query.
func unknownLabels(b *routing.Batch, listing *probe.Listing) []string {
	kind := listing.Conditions.Kind
	var unknown, targets []string
	seen := map[string]bool{"": true}
	for _, target := range b.Targets {
		targets = append(targets, target.Name)
		seen[target.Name] = true
	}
	for _, c := range b.Cases {
		if !seen[c.Expected] && listing.Entry(kind, c.Expected) == nil {
			unknown = append(unknown, c.Expected+text.Suggest(c.Expected, targets))
		}
		seen[c.Expected] = true
	}
	if len(unknown) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("some queries expect a %s that the model is not shown, and count as negatives: %s",
		kind, text.Clip(strings.Join(unknown, ", "), 300))}
}
