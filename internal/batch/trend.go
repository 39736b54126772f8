package batch

import (
	"errors"
	"fmt"
	"slices"

	"trigger-probe/evalset"
	"trigger-probe/internal/journal"
	"trigger-probe/internal/skillname"
	"trigger-probe/routing"
)

// DefaultTrendLength is how many of the project's journals a trend reads.
const DefaultTrendLength = 100

// TrendRequest asks for a trend.
type TrendRequest struct {
	Skill string // empty for all
	// Journals are files, or folders of them. Without any, the Last of this project's are read.
	Journals []string
	Last     int
}

// Trend reads the journals. It starts nothing.
func (r TrendRequest) Trend() (*routing.Trend, error) {
	paths := journal.In(r.Journals)
	var warnings []string
	if len(r.Journals) == 0 {
		paths = projectJournals()
		if len(paths) > r.Last {
			warnings = append(warnings, fmt.Sprintf("these are the last %d of %d journals; raise --last", r.Last, len(paths)))
			paths = paths[:r.Last]
		}
		slices.Reverse(paths)
	}
	batches, unread := journal.History(paths)
	trend := routing.NewTrend(batches, func(name string) bool { return r.Skill == "" || skillname.Same(name, r.Skill) })
	trend.Warnings = append(trend.Warnings, slices.Concat(warnings, unread)...)
	if len(trend.Skills) == 0 && r.Skill != "" && len(batches) > 0 {
		return nil, fmt.Errorf("none of the %d journals measures %q", len(batches), r.Skill)
	}
	if len(batches) == 0 && len(unread) > 0 {
		return nil, errors.New(unread[0])
	}
	return trend, nil
}

// projectJournals are the newest first. Format 1 does not name its project, so such a journal
// counts if it shares a case with the project's sets or with its other journals.
func projectJournals() []string {
	project := currentProject()
	paths := journal.OfProject(project)
	cached, _ := journal.Cached(project) // without the folder there are none
	known := map[routing.CaseID]bool{}
	sets, _ := evalset.DefaultDirectory().All() // without sets, the journals alone tell
	for _, set := range sets {
		for _, c := range set.Cases {
			known[routing.NewCaseID(c.Query)] = true
		}
	}
	for _, summary := range cached {
		for _, c := range summary.Cases {
			known[c.ID] = known[c.ID] || summary.Project != ""
		}
		if summary.Project == "" && sharedCases(summary.Cases, known) > 0 {
			paths = append(paths, summary.Path)
		}
	}
	return paths
}
