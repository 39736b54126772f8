package importer

import (
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

// column is one key of a table, with counts of its values.
type column struct {
	fieldKey
	isMistyped bool
	isPrompt   bool

	cellCount     int
	textCount     int // strings, as opposed to numbers and lists
	sentenceCount int
	blankCount    int
	unclearCount  int
	noneCount     int
	// labelCounts counts the yes and no values.
	labelCounts [Negative + 1][weakWord + 1]int
	hasList     bool
	// hasYesInFile is set if the column of this key holds a clear yes in some list of the file.
	hasYesInFile bool
	// knownNames and unknownNames are the distinct names in it that are and are not those of skills.
	knownNames   map[string]bool
	unknownNames map[string]bool

	parsedByText map[string]labelValue
	// These cache the results of holdsNames and table.expectsCompetingSkill.
	acceptsNames          *bool
	marksCaseWithoutSkill *bool
}

func newColumn(key string) *column {
	c := &column{fieldKey: classifyKey(key)}
	c.isMistyped = isMistypedLabelKey(c.fieldKey)
	return c
}

func (c *column) countText(field *datafile.Node) {
	c.cellCount++
	if field.Kind == datafile.Scalar && field.Literal == "" {
		c.textCount++
	}
	if isSentence(field.Text) {
		c.sentenceCount++
	}
}

func (c *column) parse(field *datafile.Node, isSkill func(string) bool) labelValue {
	if field.Kind != datafile.Scalar {
		return parseLabelValue(field, isSkill)
	}
	if c.parsedByText == nil {
		c.parsedByText = map[string]labelValue{}
	}
	value, isParsed := c.parsedByText[field.Text]
	if !isParsed {
		value = parseLabelValue(field, isSkill)
		c.parsedByText[field.Text] = value
	}
	return value
}

func (c *column) countValue(field cell, isSkill func(string) bool) {
	c.hasList = c.hasList || field.Kind == datafile.List
	c.labelCounts[field.value.label][field.value.kind]++
	switch {
	case field.value.isUnclear:
		c.unclearCount++
		return
	case field.IsBlank():
		c.blankCount++
	case field.value.saysNone:
		c.noneCount++
	}
	if c.knownNames == nil {
		c.knownNames, c.unknownNames = map[string]bool{}, map[string]bool{}
	}
	for _, name := range slices.Concat(field.value.names, field.value.negated) {
		if isSkill(name) {
			c.knownNames[name] = true
		} else {
			c.unknownNames[name] = true
		}
	}
}

// countLabel counts the values that give a label with one of kinds, or with any kind if there are none.
func (c *column) countLabel(label Label, kinds ...wordKind) int {
	count := 0
	for kind, kindCount := range c.labelCounts[label] {
		if len(kinds) == 0 || slices.Contains(kinds, wordKind(kind)) {
			count += kindCount
		}
	}
	return count
}

func (c *column) countClearYes() int {
	return c.countLabel(Positive, booleanWord, signWord, triggerWord)
}

// isMostlyProse reports whether fewer than half of the values can be labels.
func (c *column) isMostlyProse() bool { return 2*c.unclearCount > c.cellCount-c.blankCount }

// holdsNames reports whether the values that have the form of names are skills, even those that are not known.
// isGeneric is set for a key that does not restrict its values, such as "expected".
func (c *column) holdsNames(isGeneric bool) bool {
	if c.acceptsNames == nil {
		c.acceptsNames = new(c.classifyNames(isGeneric))
	}
	return *c.acceptsNames
}

func (c *column) classifyNames(isGeneric bool) bool {
	hasCompoundName := false
	hasPhrase := false // in a language that puts no spaces between words
	areLowerCase := true
	for name := range c.unknownNames {
		if isMistypedOrUnsure(name) {
			return false
		}
		hasCompoundName = hasCompoundName || strings.ContainsAny(name, "-:")
		hasPhrase = hasPhrase || isSentence(name)
		areLowerCase = areLowerCase && lowerCaseName.MatchString(name)
	}
	isAboutSkills := c.isSpecific || slices.Contains(c.words, "load")
	switch {
	case len(c.unknownNames) == 0 || skillNouns.HasAny(c.words):
		return true
	case c.countClearYes() > 0, c.hasYesInFile && len(c.knownNames) == 0,
		c.countLabel(Negative) > 0 && (c.countLabel(Positive) > 0 || !areLowerCase):
		return false // beside "trigger", "ask" is a third outcome
	case len(c.knownNames) > 0 || isGeneric:
		return !hasPhrase
	}
	hasVerbAndModal := verbs.HasAny(c.words) && modals.HasAny(c.words)
	return areLowerCase && (isAboutSkills && c.hasList || (isAboutSkills || hasVerbAndModal) && hasCompoundName)
}

// isThirdOutcome reports whether a value is a rare other word, such as "ask" among "trigger" and "no_trigger".
func (c *column) isThirdOutcome(value labelValue) bool {
	labelCount := c.countClearYes() + c.countLabel(Negative)
	if len(value.names) != 1 || c.countClearYes() == 0 || c.countLabel(Negative) == 0 || 4*labelCount < 3*c.cellCount {
		return false
	}
	name := value.names[0]
	return c.unknownNames[name] && !isMistypedOrUnsure(name) && !verbs.HasAny(SplitWords(name))
}

// inferOpposite reads a name in a column that has only one other value, a yes or a no, as the opposite of that value.
// It returns NoLabel in any other column, and for a word that may mean the same as the other value.
func (c *column) inferOpposite(name string) Label {
	yesCount := c.countLabel(Positive)
	noCount := c.countLabel(Negative)
	words := SplitWords(name)
	isOnlyName := len(c.unknownNames) == 1 && c.unknownNames[name] && len(c.knownNames) == 0
	switch {
	case !isOnlyName || c.hasList || c.noneCount+c.blankCount+c.unclearCount > 0 || (yesCount > 0) == (noCount > 0):
		return NoLabel
	case isMistypedOrUnsure(name) || unsureWords.HasAny(words) || strings.ContainsAny(name, "0123456789"):
		return NoLabel
	case noCount > 0 && !negators.HasAny(words) && !otherNoWords.HasAny(words):
		return Positive
	case c.countClearYes() > 0 && (negators.HasAny(words) || !verbs.HasAny(words) && !otherYesWords.HasAny(words)):
		return Negative
	}
	return NoLabel
}

var (
	otherNoWords  = NewWordSet("other clarify refuse decline defer handoff")
	otherYesWords = NewWordSet("always strong weak pass")
)
