package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"trigger-probe/internal/datafile"
)

var errNoLabel = errors.New("no label")

// tableResult is what one table gave.
type tableResult struct {
	*table
	cases   []Case
	skipped []error
	err     error // of the first case that cannot be read
	// hasLabels is set if some item has a label or a key for one, so that the list is one of trigger cases.
	hasLabels         bool
	hasMistypedMarker bool
}

// assertionReader returns what a row says in fields that only one importer knows. It may be nil.
type assertionReader func(item *datafile.Node) (expectation, error)

func (t *table) read(readAssertions assertionReader) tableResult {
	result := tableResult{table: t}
	isKeyword := func(r row) bool { return r.item.Kind != datafile.Object && !isSentence(r.item.Text) }
	isNumber := func(r row) bool { return r.item.Literal != "" }
	hasMainKey := slices.Contains(mainListKeys, datafile.NormalizeKey(t.key))
	if !t.isMain && (all(t.rows, isKeyword) && !hasMainKey || all(t.rows, isNumber)) {
		return result
	}
	if err := t.checkMarkerSpelling(); err != nil {
		return tableResult{table: t, err: err, hasLabels: true, hasMistypedMarker: true}
	}
	t.listsPositives = readAssertions == nil && t.listsOnlyPositives()
	for _, r := range t.rows {
		c := Case{Line: r.item.Line, Owner: t.owner, Split: t.split, Fields: r.item, subject: t.findSubject(r)}
		labelErr := t.readLabel(r, readAssertions, &c)
		_, isUnclear := errors.AsType[*unclearLabelError](labelErr)
		result.hasLabels = result.hasLabels || !errors.Is(labelErr, errNoLabel) && (!isUnclear || t.hasSpecificKey())
		if errors.Is(labelErr, errNoLabel) && readAssertions != nil {
			labelErr = skipError("it has no skill-used or not-skill-used assertion")
		}
		query, history, err := t.readQuery(r)
		_, isSkipped := errors.AsType[skipError](labelErr)
		switch {
		case isSkipped:
			result.skipped = append(result.skipped, NewCaseError(c.Line, r.find("id").Value(), query, labelErr))
		case result.err != nil && (err != nil || labelErr != nil):
		case err != nil:
			result.err = err
		case labelErr != nil:
			result.err = t.newLabelError(r, query, labelErr)
		default:
			c.Query = query
			if history != nil {
				c.Fields = (&datafile.Node{Kind: datafile.Object, Children: []*datafile.Node{history}}).WithDefaults(r.item)
			}
			result.cases = append(result.cases, c)
		}
	}
	// A list with no prompt at all, such as a skill's own settings, is no list of cases.
	result.hasLabels = result.hasLabels && (result.hasPrompts() || t.isMain || t.label != NoLabel)
	if result.hasLabels {
		t.noteUnreadColumns()
	}
	return result
}

// readLabel labels a case by the first of these that says anything: the chosen field; its list's key together with
// its label fields; its markers; the skill that it is listed for.
func (t *table) readLabel(r row, readAssertions assertionReader, c *Case) error {
	var total expectation
	var err error
	if t.chosenLabel != nil && r.find(t.chosenLabel.normalized) != nil {
		err = t.readChosenField(r, &total)
	} else {
		err = t.readAllFields(r, readAssertions, &total, c)
	}
	if err == nil && total.isEmpty() {
		err = errNoLabel
	}
	if err != nil {
		return err
	}
	t.readAllowedFields(r, &total)
	total.applyTo(c)
	return nil
}

func (t *table) readChosenField(r row, total *expectation) error {
	t.report.UsedLabelKey = true
	field := r.cells[slices.IndexFunc(r.cells, func(field cell) bool { return field.column == t.chosenLabel })]
	stated, err := t.interpret(field, total)
	if err != nil {
		return err
	}
	return t.addExpectation(total, stated)
}

func (t *table) readAllFields(r row, readAssertions assertionReader, total *expectation, c *Case) error {
	err := t.addExpectation(total, expectation{label: t.label, key: t.labelKey})
	if err != nil || t.chosenLabel != nil {
		return err
	}
	if readAssertions != nil {
		asserted, err := readAssertions(r.item)
		if err := cmp.Or(err, t.addExpectation(total, asserted)); err != nil {
			return err
		}
	}
	isAsserted := t.label == NoLabel && !total.isEmpty()
	err = t.readLabelFields(r, total)
	unclear, isUnclear := errors.AsType[*unclearLabelError](err)
	switch {
	case isAsserted && isUnclear && !unclear.field.column.isRequired():
		return nil
	case isAsserted, err != nil && (!isUnclear || unclear.field.column.isRequired()):
		return err
	case total.label != NoLabel || total.hasExpectedField:
		return t.checkOtherFields(r, total, cmp.Or(c.subject, t.owner, t.fileOwner))
	case t.listsPositives:
		return cmp.Or(t.readSubjectAsLabel(r, total), t.checkOtherFields(r, total, c.subject))
	}
	if markerErr := t.readMarkers(r, total); markerErr != nil || total.label != NoLabel {
		return markerErr
	}
	if err == nil && len(total.forbidden) > 0 && t.hasRole(allowRole, subjectRole) && c.subject != total.forbidden[0] {
		return errNoLabel // its other names may be the expected skills
	}
	return err
}

// listsOnlyPositives reports whether the table only pairs skills with prompts, which are then their positives.
// A "queries" list beside a "skill" says so by itself. The other forms need a file that is about triggers.
func (t *table) listsOnlyPositives() bool {
	if t.label != NoLabel || t.hasColumn(outputKeys...) {
		return false
	}
	if len(t.columns) == 0 {
		words := SplitWords(clipKey(t.key))
		isUnderOwner := t.isAboutTriggers && t.isOwnerCertain && t.owner != "" && t.key == t.ownerHeading
		return isUnderOwner || (t.isOwnerCertain || t.ownerKey != "") && promptListWords.HasAll(words)
	}
	subject := slices.IndexFunc(t.columns, func(c *column) bool {
		return c.role == subjectRole && c.normalized != "skills"
	})
	if subject < 0 || !t.isAboutTriggers || !t.hasPromptKey() || t.hasRole(expectRole) {
		return false
	}
	// If some case has no skill, the file writes its negatives that way.
	return t.columns[subject].noneCount+t.columns[subject].blankCount > 0 || t.findPossibleLabel() == nil
}

var promptListWords = NewWordSet("queries prompts phrases utterances triggers trigger test eval")

func (t *table) readSubjectAsLabel(r row, total *expectation) error {
	if len(t.columns) == 0 {
		return t.addExpectation(total, expectation{label: Positive, key: cmp.Or(t.ownerKey, t.key)})
	}
	for _, field := range r.cells {
		if field.column.role == subjectRole {
			stated, err := t.interpret(field, &expectation{})
			return cmp.Or(err, t.addExpectation(total, stated))
		}
	}
	return nil
}

// findSubject returns the one skill that a field such as "skill" names, or "".
func (t *table) findSubject(r row) string {
	for _, field := range r.cells {
		if field.column.role == subjectRole && field.Kind == datafile.Scalar && IsSkillName(field.Value()) {
			return field.Value()
		}
	}
	return ""
}

func (t *table) hasRole(roles ...role) bool {
	return slices.ContainsFunc(roles, func(r role) bool { return t.roles[r] })
}

func (t *table) hasSpecificKey() bool { return t.hasSpecificColumn || t.chosenLabel != nil }

// newLabelError locates an error in the label of a row.
func (t *table) newLabelError(r row, query string, err error) error {
	unclear, isUnclear := errors.AsType[*unclearLabelError](err)
	_, isLocated := errors.AsType[*datafile.LineError](err)
	switch {
	case isLocated:
	case isUnclear:
		err = datafile.Errorf(unclear.field.Line, "%w", err)
	case errors.Is(err, errNoLabel):
		cause := ""
		if possible := t.findPossibleLabel(); possible != nil && t.hasRole(subjectRole) {
			cause = fmt.Sprintf(", and %q could be one", possible.text)
		}
		err = datafile.Errorf(r.item.Line, `the query %.80q has no label%s; add "should_trigger": true or false`,
			query, cause)
	default:
		err = datafile.Errorf(r.item.Line, "the query %.80q: %w; correct one of them", query, err)
	}
	return &keyChoiceError{error: err, labelKeys: t.listLabelCandidates()}
}
