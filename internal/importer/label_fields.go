package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"trigger-probe/internal/datafile"
)

// unclearLabelError says that a field could be the label of a case, and cannot be read.
type unclearLabelError struct{ field cell }

func (e *unclearLabelError) Error() string {
	advice := `true, false, skill names or "none"`
	if len(e.field.Children) > 0 {
		return fmt.Sprintf("%q holds a list or a map that is not a clear label; use %s", e.field.Key, advice)
	}
	return fmt.Sprintf("%q is %.60q, which is not a clear label; use %s", e.field.Key, e.field.Text, advice)
}

// readLabelFields adds the fields of a row that are labels by their keys. A generic key beside a label is a
// note, unless it holds a yes, a no or known skills.
func (t *table) readLabelFields(r row, total *expectation) error {
	for _, field := range r.cells {
		if field.column.isMistyped {
			return newTypoError(field.Key, field.Line)
		}
	}
	if _, label := ParseClass(r.find("class").Value()); label != NoLabel {
		if err := t.addExpectation(total, expectation{label: label, key: "class"}); err != nil {
			return err
		}
	}
	var unclear error
	for _, field := range sortLabelCells(r) {
		if total.label == Negative && t.isRemarkOnNegative(r, field) {
			t.noteUnread(field)
			continue
		}
		stated, err := t.interpret(field, total)
		_, isUnclear := errors.AsType[*unclearLabelError](err)
		switch {
		case isUnclear && !field.column.isRequired():
			t.noteUnread(field)
			if field.column.role == expectRole || field.column.isSpecific {
				unclear = cmp.Or(unclear, err)
			}
		case err != nil:
			return err
		case stated.isEmpty() && field.column.isRequired():
			unclear = cmp.Or(unclear, error(&unclearLabelError{field}))
		default:
			if err := t.addExpectation(total, stated); err != nil {
				return err
			}
		}
	}
	if total.label == NoLabel && !total.hasExpectedField {
		return unclear
	}
	return nil
}

// isRemarkOnNegative reports whether the names in a field of a negative are not read as the skill to trigger instead:
// because its key does not say so, or because they are the skill that the case is about.
func (t *table) isRemarkOnNegative(r row, field cell) bool {
	c := field.column
	if c.role != expectRole || field.value.label != NoLabel || c.normalized == "expectedskill" {
		return false
	}
	return !c.isSpecific && !verbs.HasAny(c.words) ||
		slices.Contains(field.value.names, cmp.Or(t.findSubject(r), t.owner, t.fileOwner))
}

// sortLabelCells returns the cells with a label key: a yes or no first, then the required names, the other expected
// names, and the prohibitions.
func sortLabelCells(r row) []cell {
	rank := func(field cell) int {
		switch {
		case field.column.role == forbidRole:
			return 3
		case field.value.label != NoLabel && field.value.kind != weakWord:
			return 0
		case field.column.isRequired():
			return 1
		}
		return 2
	}
	var cells []cell
	for _, field := range r.cells {
		// The fields of an object have cells of their own.
		isLabel := field.column.role == expectRole || field.column.role == forbidRole
		if isLabel && (field.Kind != datafile.Object || field.column.isRequired()) {
			cells = append(cells, field)
		}
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return rank(a) - rank(b) })
	return cells
}

func (t *table) addExpectation(total *expectation, stated expectation) error {
	if stated.isEmpty() {
		return nil
	}
	t.report.LabelFields.add(stated.key)
	return total.add(stated)
}

// interpret returns what one field says, given what the fields before it have said.
func (t *table) interpret(field cell, earlier *expectation) (expectation, error) {
	c := field.column
	value := field.value
	isGeneric := genericKeys[c.unwrap()] || c == t.chosenLabel
	// A field is secondary if it need not be read, as another has labelled the case.
	isSecondary := !c.isRequired() && c.role != forbidRole && (earlier.label != NoLabel || earlier.hasExpectedField)
	if _, hasPlus := c.parsedByText["+"]; hasPlus && field.Value() == "-" { // elsewhere it is an empty cell
		value = labelValue{label: Negative}
	}
	if value.label == Positive && value.kind == weakWord && c.countLabel(Negative)+c.noneCount == 0 {
		// Without a no in the column, "select" is a name.
		value = labelValue{names: []string{field.Value()}, isUnclear: !IsSkillName(field.Value()) || c.countClearYes() > 0}
	}
	isAnyLabel := c.unwrap() == "label" && c != t.chosenLabel && c.noneCount == 0 // it may be a title
	names := slices.Concat(value.names, value.negated)
	stated := expectation{key: field.Key}
	switch {
	case value.isUnclear, !c.isSpecific && c != t.chosenLabel && c.isMostlyProse():
		return stated, &unclearLabelError{field}
	case (value.isEither || isGeneric && c.isThirdOutcome(value)) && !isSecondary && c.role != forbidRole:
		return stated, skipError(fmt.Sprintf("%q is %s, which is neither yes nor no", field.Key, quoteValue(field.Node)))
	case value.label != NoLabel:
		if isSecondary && value.kind == weakWord || c.role == forbidRole && !c.takesBoolean() {
			return stated, &unclearLabelError{field}
		}
		stated.label = value.label
	case len(value.names) == 1 && isGeneric && !isSecondary && c.inferOpposite(value.names[0]) != NoLabel:
		stated.label = c.inferOpposite(value.names[0])
		t.report.InferredValues.add(value.names[0])
		value.names = nil
	case !all(names, t.isSkill) && (isSecondary || !c.holdsNames(isGeneric && !isAnyLabel)), value.isEither:
		return stated, &unclearLabelError{field}
	case len(names) == 0 && !value.saysNone && !c.takesBlankAsNone(field, isGeneric):
		return stated, nil
	}
	if c.role == forbidRole {
		return invertExpectation(stated, value, field, earlier)
	}
	stated.expected = value.names
	stated.forbidden = value.negated
	stated.saysNone = value.saysNone
	stated.hasExpectedField = stated.label == NoLabel && (len(value.names) > 0 || len(value.negated) == 0)
	stated.expectsAll = field.Kind == datafile.List && c.mayExpectAll()
	// Null means no skill at all, which no list of forbidden skills narrows. An empty list only expects nothing.
	stated.isExclusive = stated.hasExpectedField && len(names) == 0 && (field.Kind != datafile.List || isGeneric)
	return stated, nil
}

// invertExpectation completes the reading of a field under a key such as must_not_trigger.
func invertExpectation(stated expectation, value labelValue, field cell, earlier *expectation) (expectation, error) {
	if len(value.negated) > 0 || stated.label != NoLabel && value.kind != booleanWord {
		return stated, &unclearLabelError{field} // a double negation
	}
	stated.label = stated.label.invert()
	if stated.label == NoLabel && !earlier.isExclusive {
		stated.forbidden = value.names
	}
	return stated, nil
}

// takesBoolean distinguishes "should_not_trigger": true from "excluded": true, which is about the case.
func (c *column) takesBoolean() bool {
	return c.isSpecific || verbs.HasAny(c.words) || slices.Contains(c.words, "negative")
}

// takesBlankAsNone reports whether a blank value means that no skill should trigger. An empty text does not if other
// cases say so in a word, as it may be a title or a case that is not labelled yet.
func (c *column) takesBlankAsNone(field cell, isGeneric bool) bool {
	if c.noneCount > 0 && field.Kind == datafile.Scalar && field.Text == "" && field.Literal == "" {
		return false
	}
	hasNames := len(c.knownNames)+len(c.unknownNames) > 0 && c.holdsNames(isGeneric)
	isForNames := skillNouns.HasAny(c.words) || isGeneric ||
		field.Kind == datafile.List && (c.isSpecific || slices.Contains(c.words, "load"))
	return hasNames || isForNames && c.countClearYes() == 0
}

// mayExpectAll reports whether a list under a key such as should_load may mean all its skills, not any of them.
func (c *column) mayExpectAll() bool {
	saysAny := slices.Contains(c.words, "any") || slices.Contains(c.words, "one")
	return !saysAny && (verbs.HasAny(c.words) || slices.Contains(c.words, "skills"))
}

// readAllowedFields adds the skills under keys such as "acceptable". The documented keys are left to the caller.
func (t *table) readAllowedFields(r row, total *expectation) {
	for _, field := range r.cells {
		c := field.column
		if c.role != allowRole || c == t.chosenLabel || c.normalized == "alsook" || c.normalized == "ambiguouswith" {
			continue
		}
		names, areNames := ParseSkillNames(field.Node)
		isPlausible := func(name string) bool { return t.isSkill(name) || lowerCaseName.MatchString(name) }
		switch {
		case !areNames || !all(names, isPlausible) || intersects(names, total.forbidden):
			t.report.UnreadFields.add(field.Key)
		case len(names) > 0:
			total.allowed = append(total.allowed, names...)
			t.report.LabelFields.add(field.Key)
		}
	}
}

// noteUnread names a field with a label key that was not read, unless it is a note in prose.
func (t *table) noteUnread(field cell) {
	isProse := field.value.isUnclear && !field.column.isSpecific && field.column.isMostlyProse()
	if !isProse && !field.IsBlank() && !field.value.saysNone {
		t.report.UnreadFields.add(field.Key)
	}
}

func quoteValue(field *datafile.Node) string {
	if field.Kind == datafile.Scalar {
		return fmt.Sprintf("%.40q", field.Value())
	}
	return fmt.Sprintf("%.80s", field.AppendJSON(nil))
}
