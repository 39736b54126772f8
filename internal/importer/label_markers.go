package importer

import (
	"fmt"
	"slices"
	"strings"
)

// A marker is a field that could be a label by its value and not by its key, as in "type": "negative".

// kindKeys make a tick, a cross or a boolean a marker. Under other keys, those are results or options.
var kindKeys = NewWordSet("type kind category polarity")

// isMarkerColumn reports whether some values of a column without a label key say whether to trigger.
func (c *column) isMarkerColumn() bool {
	isOutcome := slices.Contains(resultKeys, c.normalized) || slices.Contains(c.words, "sentiment")
	hasMarker := c.countLabel(Negative, signWord, triggerWord, weakWord)+c.countLabel(Positive, signWord, triggerWord) > 0
	hasMarker = hasMarker || kindKeys[c.unwrap()] && c.countLabel(Negative) > 0 && c.countLabel(Positive) > 0
	return c.role == noRole && !isOutcome && hasMarker
}

// givesLabels reports whether a marker column is read as the label of cases that have no other. It must fill every
// row, and have a negative: "type": "trigger" alone is a kind of test. Among output evals it must speak of triggers.
func (t *table) givesLabels(c *column) bool {
	triggerCount := c.countLabel(Positive, triggerWord) + c.countLabel(Negative, triggerWord)
	labelCount := c.countLabel(Positive) + c.countLabel(Negative)
	hasBothLabels := c.countLabel(Positive) > 0 && c.countLabel(Negative) > 0
	isAboutTriggers := t.isAboutTriggers || triggerCount > 0
	switch {
	case !c.isMarkerColumn() || c.cellCount != len(t.rows) || !t.hasPromptKey() && !t.isMain:
		return false
	case labelCount == c.cellCount:
		return triggerCount == labelCount && c.countLabel(Positive) < labelCount ||
			hasBothLabels && (isAboutTriggers || !t.hasColumn(outputKeys...))
	}
	return isAboutTriggers && hasBothLabels && c.countClearYes() > 0
}

// checkMarkerSpelling returns an error for a value such as "negtive" in a column of "positive" and "negative".
func (t *table) checkMarkerSpelling() error {
	for _, r := range t.rows {
		for _, field := range r.cells {
			if field.value.label != NoLabel || len(t.promptColumns) == 0 || !field.column.isMarkerColumn() {
				continue
			}
			if err := checkSpelling(field.Node, "positive", "negative", "trigger", "notrigger"); err != nil {
				return err
			}
		}
	}
	return nil
}

// readMarkers labels a case by its markers. It skips a case whose marker is a third category.
func (t *table) readMarkers(r row, total *expectation) error {
	var unknown error
	for _, field := range r.cells {
		switch {
		case !t.givesLabels(field.column):
		case field.value.label == NoLabel:
			unknown = skipError(fmt.Sprintf("%q is %s, which is neither yes nor no", field.Key, quoteValue(field.Node)))
		default:
			if err := t.addExpectation(total, expectation{label: field.value.label, key: field.Key}); err != nil {
				return err
			}
		}
	}
	if total.isEmpty() {
		return unknown
	}
	return nil
}

// checkOtherFields compares the label of a case with its markers and its keys such as should_trigger_on_codex.
func (t *table) checkOtherFields(r row, total *expectation, subject string) error {
	isPositive := total.label == Positive || total.label == NoLabel && len(total.expected) > 0
	for _, field := range r.cells {
		c := field.column
		label := field.value.label
		isContradicted := false
		switch {
		case label == NoLabel || field.value.kind == weakWord:
		case c.qualifiesTrigger():
			if negators.HasAny(c.words) {
				label = label.invert()
			}
			isContradicted = isPositive != (label == Positive)
		case !c.isMarkerColumn():
		case label == Positive: // without a negative in the column, "trigger" is the kind of test
			isContradicted = !isPositive && c.countLabel(Negative) > 0
		default:
			isContradicted = isPositive && !t.expectsCompetingSkill(total, subject, c)
		}
		if isContradicted {
			return &contradictionError{total.key, field.Key}
		}
	}
	return nil
}

// expectsCompetingSkill reports whether a case that is marked as a negative names the skill that should trigger
// instead. That is clear under a key such as route_to, if the case is about another skill, or if the list's other
// negatives expect none.
func (t *table) expectsCompetingSkill(total *expectation, subject string, marker *column) bool {
	if len(total.expected) == 0 {
		return false
	}
	if slices.Contains(SplitWords(total.key), "route") {
		return true
	}
	if subject != "" {
		return !slices.Contains(total.expected, subject)
	}
	if marker.marksCaseWithoutSkill == nil {
		marker.marksCaseWithoutSkill = new(slices.ContainsFunc(t.rows, func(r row) bool {
			isMarked := func(field cell) bool { return field.column == marker && field.value.label == Negative }
			namesSkill := func(field cell) bool { return field.column.role == expectRole && len(field.value.names) > 0 }
			return slices.ContainsFunc(r.cells, isMarked) && !slices.ContainsFunc(r.cells, namesSkill)
		}))
	}
	return *marker.marksCaseWithoutSkill
}

// metadataWords name the fields that group cases and cannot be labels.
var metadataWords = NewWordSet("lang language locale difficulty priority weight model")

// findPossibleLabel returns a column that could hold labels in a vocabulary of the author's own, or nil. Such a
// column has a label key, a yes or no, a word such as "negative", or a few values that repeat.
func (t *table) findPossibleLabel() *column {
	const maxCategoryCount = 4
	for _, c := range t.columns {
		valueCount := len(c.parsedByText)
		isCategorical := valueCount > 1 && valueCount <= maxCategoryCount && valueCount < c.cellCount &&
			c.countLabel(Positive) < c.cellCount && !metadataWords.HasAny(c.words)
		hasBoolean := c.countLabel(Positive, booleanWord) > 0 && valueCount <= 2 && !metadataWords.HasAny(c.words)
		if c.role == expectRole || c.role == noRole && (isCategorical || hasBoolean || c.countLabel(Negative) > 0) {
			return c
		}
	}
	for _, r := range t.rows {
		if id := r.find("id"); slices.ContainsFunc(SplitWords(id.Value()), isNegativePrefix) {
			return t.byKey["id"]
		}
	}
	return nil
}

func isNegativePrefix(word string) bool {
	return strings.HasPrefix(word, "neg") && len(word) < 6 || word == "negative"
}

// qualifierKeys restrict a case or describe its input, in ways that no importer applies.
var qualifierKeys = NewWordSet(`ambiguous skip disabled enabled xfail context setup precondition preconditions fixture
	fixtures fixturefiles`)

// noteUnreadColumns names the columns without a role that name skills, or that qualify a label or an input.
func (t *table) noteUnreadColumns() {
	for _, c := range t.columns {
		hasBoolean := c.countLabel(Positive, booleanWord)+c.countLabel(Negative, booleanWord) > 0
		isAboutSkills := triggerVerbs.HasAny(c.words) || skillNouns.HasAny(c.words)
		namesSkills := len(c.knownNames) > len(c.unknownNames) && !noteWords.HasAny(c.words[max(len(c.words)-1, 0):])
		couldMatter := namesSkills || hasBoolean && isAboutSkills || qualifierKeys[c.normalized] && c.blankCount < c.cellCount
		isIgnoredLabel := t.chosenLabel != nil && (c.role == expectRole || c.role == forbidRole)
		if (c.role == noRole && couldMatter || isIgnoredLabel) && !slices.Contains(t.report.LabelFields, c.text) {
			t.report.UnreadFields.add(c.text)
		}
	}
}
