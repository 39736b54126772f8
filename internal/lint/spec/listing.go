package spec

import (
	"cmp"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

// DefaultBudget is the listing's size in characters for Claude Code's default model.
const DefaultBudget = 30_000

// repaired reports what Claude Code puts up with and other hosts do not.
func repaired(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	front := &u.File.Front
	if front.State == skill.Repaired && !front.EndsEarly {
		hits = lint.At(front.ProblemLine, "%s; Claude Code repairs this, and other hosts may not", front.Problem)
		// Some versions do not repair a file with CRLF line ends, and the problem then says so.
		if u.Profile != lint.Portable && !strings.Contains(front.Problem, "CRLF") {
			hits = check.As(lint.Style, hits)
		}
	}
	seen := map[string]bool{}
	for _, field := range front.Fields {
		if seen[field.Key] {
			again := check.On(field, "%s is given again; Claude Code keeps the last", check.Quote(field.Key))
			hits = append(hits, again...)
		}
		seen[field.Key] = true
	}
	if u.Profile == lint.Portable {
		return hits
	}
	return check.As(lint.Warning, hits)
}

func descriptionCut(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, key := range []string{"description", "when_to_use"} {
		field := u.Field(key)
		if !field.Plain() {
			continue
		}
		for line := range strings.Lines(strings.ReplaceAll(field.Source, "\t", " ")) {
			kept, lost, cut := strings.Cut(line, " #")
			// A line of its own is a real comment, unless it reads like "#release".
			comment := strings.TrimSpace(kept) == "" && strings.HasPrefix(lost, " ") || line[0] == '#'
			if cut && !comment && !strings.Contains(lost, lint.Directive) {
				hits = append(hits, check.On(field, "YAML drops the end of %s: the model never sees %s", key,
					check.Quote("#"+lost))...)
				break
			}
		}
	}
	return hits
}

func descriptionMissing(u *lint.Unit) []lint.Hit {
	hits := check.Missing("description")(u)
	for i := range hits {
		hits[i].Cause = hits[i].Observed
		hits[i].Observed += "; the model sees " + check.Quote(u.File.Description())
	}
	return hits
}

func listingTruncated(u *lint.Unit) []lint.Hit {
	if u.File.ManualOnly() {
		return nil
	}
	listed := []rune(u.File.Listed())
	limit := settingsBeside(u).MaxDescription()
	hits := check.Over(u.Field("description").Line, "the listed text", len(listed), limit, "characters")
	for i := range hits {
		// An ellipsis takes the last place.
		hits[i].Observed += "; the model never sees " + check.Quote(string(listed[limit-1:]))
	}
	return hits
}

// listingBudget reports the first skill that no longer fits.
func listingBudget(u *lint.Unit) []lint.Hit {
	budget := cmp.Or(u.ListingBudget, DefaultBudget)
	total := -1 // the last line has no line break
	first := ""
	entries, _ := u.List(u.Dir) // the search for skills has reported a folder that cannot be listed
	for _, entry := range entries {
		dir := filepath.Join(u.Dir, entry.Name())
		listed := utf8.RuneCountInString(u.Listing(dir).Text)
		if listed == 0 {
			continue
		}
		total += len("- : \n") + utf8.RuneCountInString(entry.Name()) + min(listed, skill.MaxListed)
		if total > budget && first == "" {
			first = filepath.Join(dir, skill.FileName)
		}
	}
	hits := check.Over(0, "the listing of this skill and its siblings", total, budget, "characters")
	for i := range hits {
		hits[i].File = first
	}
	// From any other folder, users may well install only a few.
	loadsTogether := filepath.Base(filepath.Dir(u.Dir)) == ".claude" ||
		u.Exists(u.Dir, "..", ".claude-plugin", "plugin.json")
	if !loadsTogether && u.ListingBudget == 0 {
		return check.As(lint.Style, hits)
	}
	return hits
}
