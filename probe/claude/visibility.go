package claude

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

const overBudget = "the listing is over its budget. " +
	"Remove some skills, or raise skillListingBudgetFraction in the settings"

// visibility says how much of a description is shown, and why if not all. Where no setting says, it is inferred
// from the entry's token count, which the CLI derives from its line of the listing at three or four UTF-16 units
// a token, depending on the model.
func visibility(entry probe.Entry, settings diagnose.Settings) (shown routing.Visibility, warning string) {
	if entry.Plugin == "" {
		if override := settings.Override(folderOf(entry.Path), entry.ListedAs); override.NameOnly() {
			return routing.Dropped, entry.Name + " is listed by name only: " + override.Text
		}
	}
	units := func(s string) int { return len(utf16.Encode([]rune(s))) }
	limit := settings.MaxDescription()
	name := len("- ") + units(entry.ListedAs)
	description := units(entry.Description)
	heading := name
	for _, alias := range entry.Aliases { // "folder (name)", where the two differ
		heading = max(heading, name+len(" ()")+units(alias))
	}
	shortened := 4*entry.Tokens+2 < name+len(": ")+min(description, limit)
	cut := "the description of " + entry.Name + " is cut short, so the model never sees its end: "
	switch {
	case shortened && 3*entry.Tokens-2 <= heading:
		return routing.Dropped, entry.Name + " is listed by name only: " + overBudget
	case entry.Path != "" && shortened:
		return routing.Cut, cut + overBudget
	case entry.Path != "" && description > limit:
		return routing.Cut, cut + fmt.Sprintf("it is over the %d characters of skillListingMaxDescChars", limit)
	}
	return routing.Whole, ""
}

// overBudget reports whether any skill has lost its description for want of room.
func (l *launcher) overBudget() bool {
	return slices.ContainsFunc(l.listing.Skills, func(entry probe.Entry) bool {
		return entry.Shown == routing.Dropped && strings.HasSuffix(entry.Warning, overBudget)
	})
}

// noteUnrepaired corrects the entry of a skill whose invalid YAML this version of the CLI does not repair.
// It then lists the body's first line.
func noteUnrepaired(entry *probe.Entry, file *skill.File, command probe.Command) {
	if file.Front.State != skill.Repaired || command.Name == "" {
		return
	}
	firstLine := skill.Parse(file.Path, []byte(file.Body)).Description()
	if !strings.Contains(command.Description, firstLine) || strings.Contains(file.Description(), firstLine) {
		return
	}
	entry.Description = firstLine
	entry.Shown = routing.Whole
	entry.Warning = fmt.Sprintf("%s is listed as %q: %s", entry.Name, firstLine, file.Front.Problem)
}
