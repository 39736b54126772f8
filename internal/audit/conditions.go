package audit

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"trigger-probe/routing"
)

// drift is how things differ now from when some results were measured.
type drift struct {
	// invalid says why the results no longer describe the target, or is nil.
	invalid    error
	neighbours []string
	others     []string
}

// keepPresentVariant leaves a batch the first of its variants that has the target's present description.
// Of several, as for two models, it takes the one whose other conditions differ least from the present ones.
func (a *Audit) keepPresentVariant(b *routing.Batch, measuredAs string) {
	if !b.HasVariants() {
		return
	}
	all := b.Variants
	best := 0
	fewest := math.MaxInt
	for i := range all {
		b.Variants = all[i : i+1]
		if d := a.driftSince(b, measuredAs); d.invalid == nil && len(d.others) < fewest {
			best = i
			fewest = len(d.others)
		}
	}
	kept := all[best]
	b.Variants = []routing.Variant{kept}
	b.Trials = slices.DeleteFunc(slices.Clone(b.Trials), func(t *routing.Trial) bool { return t.Variant != kept.Name })
}

// driftSince asks the conditions of a batch what has changed. measuredAs is the target's name there.
func (a *Audit) driftSince(b *routing.Batch, measuredAs string) drift {
	then := b.Conditions()
	scope := routing.Scope{Targets: map[string]bool{measuredAs: true}, Loaded: b.Loaded()}
	var d drift
	for _, difference := range then.Differences(a.presentConditions(then, measuredAs), scope) {
		switch {
		case difference.Part == routing.DescriptionPart, difference.Part == routing.ShownPart:
			d.invalid = fmt.Errorf("the description in %s has changed since the results were measured",
				Shorten(a.Target.File.Path))
		case difference.Skill == measuredAs:
			// Its body cannot bear on its own call, and a draft is listed under another name than once installed.
		case difference.Skill != "":
			d.neighbours = append(d.neighbours, difference.Skill)
		case !difference.AllowsResume:
			d.others = append(d.others, difference.String())
		}
	}
	return d
}

// presentConditions are the CLI's. With no CLI, only the target's description is known to differ from then.
func (a *Audit) presentConditions(then *routing.Conditions, measuredAs string) *routing.Conditions {
	now := *then
	now.Listing = map[string]routing.Listed{}
	maps.Copy(now.Listing, then.Listing)
	own := routing.NewListed("", a.Target.Description, then.Listing[measuredAs].Shown)
	if listing := a.around.listing; listing != nil {
		now = listing.AllConditions()
		own = now.Listing[a.Target.Name]
		delete(now.Listing, a.Target.Name)
	}
	now.Listing[measuredAs] = own
	return &now
}

func (d drift) report(r *Report) {
	if len(d.neighbours) > 0 {
		r.leave("holdout-neighbours",
			"these neighbours are new, changed or gone since the results were measured: "+listed(d.neighbours),
			"measure again with --measure")
	}
	if len(d.others) > 0 {
		r.Holdout.Notes = append(r.Holdout.Notes, "measured under other conditions than this audit's: "+listed(d.others))
	}
}
