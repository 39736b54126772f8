package render

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// ListingsJSON writes what the model is shown in each of the named variants.
func ListingsJSON(w io.Writer, names []string, listings []*probe.Listing) error {
	var all struct {
		Variants []listingJSON `json:"variants"`
	}
	for i, listing := range listings {
		all.Variants = append(all.Variants, jsonOfListing(names[i], listing))
	}
	return text.WriteJSON(w, all)
}

// Listings shows how much of each skill the model is shown in each of the named variants.
func Listings(names []string, listings []*probe.Listing) *Document {
	d := &Document{title: fmt.Sprintf("What the model is shown, in %d variants", len(listings))}
	for i, listing := range listings {
		d.say(plain, names[i]+": "+listingSummary(listing))
	}
	rows := shownBySkill(listings)
	g := grid{header: append([]string{"Skill"}, names...)}
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		g.rows = append(g.rows, append(cells(plain, name), rows[name]...))
	}
	d.table(g)
	if len(rows) == 0 {
		d.say(plain, "None of them finds a skill but its own built-in ones.")
	} else {
		d.say(dim, "A dash marks a skill that is not installed for that CLI. Built-in skills are left out.")
	}
	warnings := text.OnceEach(names, func(i int) []string { return listingWarnings(listings[i]) })
	sayWarnings(func(s style, line string) { d.say(s, line) }, warnings)
	return d
}

var shownWords = map[routing.Visibility]string{routing.Whole: "whole", routing.Cut: "cut", routing.Dropped: "name only"}

// shownBySkill has a cell for each variant. Only some CLIs know plugins, so a skill's row goes by its name without
// the plugin, unless one variant has two of that name.
func shownBySkill(listings []*probe.Listing) map[string][]cell {
	shown := make([]map[string]cell, len(listings))
	isAmbiguous := map[string]bool{}
	for i, listing := range listings {
		shown[i] = shownIn(listing)
		seen := map[string]bool{}
		for name := range shown[i] {
			bare := skillname.Bare(name)
			isAmbiguous[bare] = isAmbiguous[bare] || seen[bare]
			seen[bare] = true
		}
	}
	rows := map[string][]cell{}
	for i := range listings {
		for name, how := range shown[i] {
			if bare := skillname.Bare(name); !isAmbiguous[bare] {
				name = bare
			}
			if rows[name] == nil {
				rows[name] = slices.Repeat(cells(dim, "-"), len(listings))
			}
			rows[name][i] = how
		}
	}
	return rows
}

func shownIn(listing *probe.Listing) map[string]cell {
	shown := map[string]cell{}
	for _, problem := range listing.Problems {
		if !problem.Listed {
			shown[problem.Skill] = cell{"not listed", red}
		}
	}
	for _, entry := range listing.Skills {
		if entry.Source != probe.SourceBuiltIn {
			shown[entry.Name] = cell{shownWords[entry.Shown], shownTones[entry.Shown]}
		}
	}
	return shown
}
