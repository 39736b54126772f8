package importer

import (
	"slices"

	"trigger-probe/internal/datafile"
)

// assessEvidence returns the strongest Evidence of a file's tables.
func assessEvidence(tables []tableResult) Evidence {
	evidence := Unrelated
	hasListLabel := map[Label]bool{}
	for _, t := range tables {
		evidence = max(evidence, t.assessEvidence())
		hasListLabel[t.label] = hasListLabel[t.label] || t.hasLabels && t.hasPrompts() && !t.hasNumbers()
	}
	if hasListLabel[Positive] && hasListLabel[Negative] {
		evidence = max(evidence, TriggerLabels)
	}
	return evidence
}

func (t tableResult) assessEvidence() Evidence {
	saysTrigger := func(c *column) bool {
		triggerCount := c.countLabel(Positive, triggerWord) + c.countLabel(Negative, triggerWord)
		return triggerCount > 0 && c.role == expectRole || t.givesLabels(c) ||
			c.normalized == "trigger" && c.countLabel(Positive) > 0 || c.normalized == "class" && c.isMarkerColumn()
	}
	isFilledResult := func(c *column) bool {
		return slices.Contains(resultKeys, c.normalized) && c.blankCount < c.cellCount
	}
	switch {
	case !t.hasLabels && t.holdsPrompts() && !t.hasColumn(outputKeys...):
		return UnlabelledPrompts
	case t.hasLabels && slices.ContainsFunc(t.columns, isFilledResult):
		return RunResults
	case !t.hasLabels || !t.hasPrompts() || len(t.columns) > 0 && !t.hasPromptKey() && !t.isMain:
		return Unrelated
	case t.hasSpecificKey() || t.hasMistypedMarker || slices.ContainsFunc(t.columns, saysTrigger):
		return TriggerLabels
	case t.label != NoLabel && (t.isMain || SaysTrigger(SplitWords(t.labelKey))) && !t.hasNumbers():
		return TriggerLabels
	case t.listsPositives && datafile.NormalizeKey(t.key) == "queries":
		return TriggerLabels
	}
	return GenericLabels
}

func (t tableResult) hasPrompts() bool { return len(t.promptColumns) > 0 || len(t.cases) > 0 }

func (t *table) hasNumbers() bool {
	return slices.ContainsFunc(t.rows, func(r row) bool { return r.item.Literal != "" })
}

// listExpectedNames gives Rejection.ExpectedNames.
func listExpectedNames(tables []tableResult) []string {
	var names []string
	for _, t := range tables {
		for _, r := range t.rows {
			for _, field := range r.cells {
				switch {
				case field.column.role != expectRole:
				case t.label == Positive || field.value.label == Positive && field.value.kind != weakWord:
					return nil
				case field.column.isSpecific && !field.column.holdsNames(false):
					return nil
				case !field.value.isUnclear:
					names = append(names, field.value.names...)
				}
			}
		}
	}
	return names
}
