package routing

import (
	"cmp"
	"maps"
	"slices"
)

// None heads the matrix's last row and column.
const None = "none"

// Matrix sets the skill that should have fired against those that did.
type Matrix struct {
	Columns []string    `json:"columns"`
	Rows    []MatrixRow `json:"rows"`
}

// MatrixRow counts the valid runs of one skill's queries. A run that called
// two skills counts under both.
type MatrixRow struct {
	Expected string `json:"expected"`
	Runs     int    `json:"runs"`
	Fired    []int  `json:"fired"` // by column
}

// noSkill stands for none while counting, as a skill could be called "none".
const noSkill = ""

func (l *Ledger) matrix(variant *Variant) Matrix {
	type cell struct{ expected, fired string }
	runs := map[string]int{}
	cells := map[cell]int{}
	rank := map[string]int{} // targets come first, then other skills by name, then none
	for _, id := range l.labels.order {
		if isEmpty(l.targetWatches(variant, id)) {
			continue
		}
		for _, trial := range l.longestTrials(variant, id) {
			rows, columns := l.expectedAndFired(id, picked(trial.Calls, variant.Conditions.Kind))
			for _, row := range rows {
				runs[row]++
				for _, column := range columns {
					cells[cell{row, column}]++
					rank[column] = 0
				}
			}
		}
	}
	for i, target := range l.batch.Targets {
		if variant.Unlisted[target.Name] == "" {
			rank[target.Name] = i - len(l.batch.Targets)
		}
	}
	rank[noSkill] = 1
	byRank := func(x, y string) int { return cmp.Or(rank[x]-rank[y], cmp.Compare(x, y)) }
	columns := slices.SortedFunc(maps.Keys(rank), byRank)

	m := Matrix{Columns: append(slices.Clone(columns[:len(columns)-1]), None), Rows: []MatrixRow{}}
	for _, name := range slices.SortedFunc(maps.Keys(runs), byRank) {
		row := MatrixRow{Expected: cmp.Or(name, None), Runs: runs[name]}
		for _, column := range columns {
			row.Fired = append(row.Fired, cells[cell{name, column}])
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}

// expectedAndFired gives the rows and the columns of one run. Of several skills that would do, the row is the one
// that fired. A call that is no error, and was not the expected one, has no column.
func (l *Ledger) expectedAndFired(id CaseID, called []string) (rows, columns []string) {
	var allowed []string
	for _, c := range l.labels.entries[id] {
		wanted := c.Wanted()
		allowed = slices.Concat(allowed, wanted, c.AlsoOK)
		if len(wanted) > 0 {
			first := slices.IndexFunc(wanted, func(name string) bool { return slices.Contains(called, name) })
			rows = appendNew(rows, wanted[max(first, 0)])
		}
	}
	columns = slices.DeleteFunc(called, func(name string) bool {
		return slices.Contains(allowed, name) && !slices.Contains(rows, name)
	})
	return orNone(rows), orNone(columns)
}

// longestTrials picks, for each run of a case, the valid trial that watched the most targets.
func (l *Ledger) longestTrials(variant *Variant, id CaseID) []*Trial {
	best := make([]*Trial, l.batch.Settings.RunsPerQuery)
	for _, trial := range l.trials[Unit{variant.Name, id}] {
		if trial.Run >= len(best) || !observesAny(&variant.Conditions, trial) {
			continue
		}
		if best[trial.Run] == nil || len(trial.Watched) > len(best[trial.Run].Watched) {
			best[trial.Run] = trial
		}
	}
	return slices.DeleteFunc(best, func(t *Trial) bool { return t == nil })
}

func observesAny(conditions *Conditions, trial *Trial) bool {
	for watch := range trial.Watches {
		if run := conditions.runOf(trial, watch); run.Error == nil && !conditions.outdated(run) {
			return true
		}
	}
	return false
}

func orNone(names []string) []string {
	if len(names) == 0 {
		return []string{noSkill}
	}
	return names
}
