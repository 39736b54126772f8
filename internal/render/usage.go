package render

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"trigger-probe/internal/text"
	"trigger-probe/internal/usage"
)

// usageSection is one table of a usage report.
type usageSection struct {
	heading string
	lead    string
	grid
	more int // rows that are left out
}

// Usage shows what transcripts say of each skill. A long report quotes more misses, and has more rows.
func Usage(r *usage.Report, long bool) *Document {
	missesOfEach := 3
	mostRows := 20
	if long {
		missesOfEach = 10
		mostRows = 5000
	}
	d := &Document{title: text.Count(r.Prompts, "prompt") + " in " + text.Count(r.Transcripts, "transcript")}
	if !r.FirstPrompt.IsZero() {
		d.title += fmt.Sprintf(", %s to %s", dayOf(r.FirstPrompt), dayOf(r.LastPrompt))
	}
	d.say(yellow, r.Warnings...)
	for _, section := range []usageSection{missesSection(r, missesOfEach), unusedSection(r), usedSection(r)} {
		if len(section.rows) == 0 {
			continue
		}
		d.heading(section.heading)
		if section.lead != "" {
			d.say(dim, section.lead)
		}
		more := section.more + max(len(section.rows)-mostRows, 0)
		section.rows = section.rows[:min(len(section.rows), mostRows)]
		d.table(section.grid)
		if more > 0 {
			d.say(dim, fmt.Sprintf("And %d more; --format html shows more.", more))
		}
	}
	d.say(dim, usageNotes(r)...)
	return d
}

func dayOf(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Format(time.DateOnly)
}

func usageNotes(r *usage.Report) []string {
	var notes []string
	if len(r.Skills) == 0 {
		notes = append(notes, "No skill was listed or called.")
	}
	if unknown := r.Prompts - r.PromptsWithListing; unknown > 0 {
		notes = append(notes, fmt.Sprintf("For %s the CLI saved no listing, so no skill counts as listed there.",
			text.Count(unknown, "prompt")))
	}
	if r.UnreadableLines > 0 {
		notes = append(notes, "Passed over: "+text.Count(r.UnreadableLines, "unreadable line")+".")
	}
	if r.OtherFiles > 0 {
		notes = append(notes, "Passed over: "+text.Count(r.OtherFiles, "file")+" with no message of Claude Code.")
	}
	return notes
}

func missesSection(r *usage.Report, missesOfEach int) usageSection {
	section := usageSection{
		heading: "Likely misses",
		lead: "You called the skill by hand just after this prompt. If that was not simply your next step, " +
			"usage --export SKILL makes a case of it.",
		grid: grid{header: []string{"Skill", "Date", "Prompt"}, flexible: 2},
	}
	for _, s := range r.Skills {
		shown := s.LatestMisses[:min(len(s.LatestMisses), missesOfEach)]
		section.more += s.LikelyMisses - len(shown)
		for _, miss := range shown {
			section.rows = append(section.rows, cells(plain, s.Name, dayOf(miss.Time), cmp.Or(miss.Prompt, "(an image)")))
		}
	}
	return section
}

func unusedSection(r *usage.Report) usageSection {
	section := usageSection{
		heading: "Listed and never used",
		lead:    "Each request of those prompts carried the skill's entry, at about so many tokens.",
		grid:    grid{header: []string{"Skill", "Prompts", "Tokens", "Last listed"}},
	}
	for _, s := range r.Skills {
		if s.NeverUsed {
			section.rows = append(section.rows,
				cells(plain, s.Name, strconv.Itoa(s.Listed), listingCost(s), dayOf(s.LastListed)))
		}
	}
	return section
}

func usedSection(r *usage.Report) usageSection {
	section := usageSection{
		heading: "Used",
		grid:    grid{header: []string{"Skill", "Listed", "Fired", "By hand", "Misses", "Last fired", "Tokens"}},
	}
	for _, s := range r.Skills {
		if !s.NeverUsed {
			section.rows = append(section.rows, cells(plain,
				s.Name, strconv.Itoa(s.Listed), strconv.Itoa(s.Fired), strconv.Itoa(s.CalledByHand),
				strconv.Itoa(s.LikelyMisses), dayOf(s.LastFired), listingCost(s),
			))
		}
	}
	return section
}

func listingCost(s *usage.Skill) string {
	switch {
	case s.NameOnly:
		return "name only"
	case s.ListingTokens == 0:
		return "-"
	}
	return strconv.Itoa(s.ListingTokens)
}
