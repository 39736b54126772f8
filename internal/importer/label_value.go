package importer

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"trigger-probe/internal/datafile"
)

// wordKind says how a value states its label.
type wordKind int

const (
	booleanWord wordKind = iota // true, no, 1, a tick
	signWord                    // positive, negative
	triggerWord                 // trigger, do_not_activate
	weakWord                    // load, implicit, near-miss: elsewhere these are names or categories
)

// labelValue is the parsed value of a field. The zero value is that of a blank field.
type labelValue struct {
	label     Label
	kind      wordKind // of label
	names     []string
	negated   []string // the names that follow "not", "-" or "!"
	saysNone  bool
	isEither  bool // the author accepts both outcomes
	isUnclear bool
}

// Values in the form that datafile.NormalizeKey gives.
var (
	yesWords    = NewWordSet("true yes y 1 是 はい да sí sim oui ja")
	noWords     = NewWordSet("false no n 0 否 いいえ нет não non nein")
	noneWords   = NewWordSet("none neither null noskill noskills nothing na — – 无")
	eitherWords = NewWordSet("ambiguous either borderline optional edgecase contextdependent")
	// These are the usual categories of trigger tests.
	positiveCategories = NewWordSet("explicit implicit contextual direct indirect obvious paraphrase paraphrased")
	negativeCategories = NewWordSet("nearmiss hardnegative unrelated distractor offtopic outofscope")
)

const (
	tickMarks  = "✅✓✔"
	crossMarks = "❌✗✘"
	// maxValueBytes is as much as is examined of one label.
	maxValueBytes = 2000
)

var (
	// valueRemarkStart ends a yes or no, as in "Yes (mostly)" or "Should not trigger; it answers directly".
	valueRemarkStart = regexp.MustCompile(`[(—–→,;。]|[.:](\s|$)|\s-+>?\s`)
	parenthesis      = regexp.MustCompile(`\([^()]*\)`)
	dashRemark       = regexp.MustCompile(`\s(—|–|--?)\s.*`)
	nameSeparator    = regexp.MustCompile(`[,;|→+]|\s(or|and|then|/|->)\s`)
	lowerCaseName    = regexp.MustCompile(`^[a-z][a-z0-9]{2,}([-:][a-z0-9]+)*$|^[a-z0-9]+([-:][a-z0-9]+)+$`)
)

// parseLabelValue parses a yes or no, one or more skill names, or a word for no skill.
func parseLabelValue(field *datafile.Node, isSkill func(string) bool) labelValue {
	if field.Kind != datafile.List && len(field.Children) == 0 {
		return parseLabelText(field.Value(), isSkill)
	}
	var merged labelValue
	for _, item := range field.Children {
		value := parseLabelText(item.Value(), isSkill)
		if value.kind == weakWord && IsSkillName(item.Value()) {
			value = labelValue{names: []string{item.Value()}}
		}
		if field.Kind == datafile.Object || len(item.Children) > 0 || value.label != NoLabel {
			return labelValue{isUnclear: true}
		}
		merged.merge(value)
	}
	return merged
}

// merge adds one item of a list. A list of a name and "none" accepts both outcomes.
func (v *labelValue) merge(item labelValue) {
	v.names = append(v.names, item.names...)
	v.negated = append(v.negated, item.negated...)
	v.saysNone = v.saysNone || item.saysNone
	v.isEither = v.isEither || item.isEither || v.saysNone && len(v.names) > 0
	v.isUnclear = v.isUnclear || item.isUnclear
}

func parseLabelText(text string, isSkill func(string) bool) labelValue {
	if len(text) > maxValueBytes {
		return labelValue{isUnclear: true}
	}
	text = unquote(norm.NFKC.String(text))
	if strings.Trim(text, "-") == "" {
		return labelValue{}
	}
	head, remark := text, ""
	if match := valueRemarkStart.FindStringIndex(text); match != nil && match[0] > 0 {
		head, remark = text[:match[0]], text[match[1]:]
	}
	head = unquote(strings.TrimSpace(head))
	label, kind := parseYesOrNo(head)
	if label == NoLabel || kind != booleanWord && isSkill(head) {
		return parseNames(text, isSkill)
	}
	value := labelValue{label: label, kind: kind}
	if name := trimName(strings.TrimSuffix(remark, ")")); label == Positive && isSkill(name) {
		value.names = []string{name}
	}
	return value
}

// parseYesOrNo reads a word, a mark or a phrase of label words. It returns NoLabel for any other text.
func parseYesOrNo(text string) (Label, wordKind) {
	normalized := datafile.NormalizeKey(text)
	words := SplitWords(text)
	isAbstainOrLabelWord := func(word string) bool { return abstainWords[word] || labelWords[word] || word == "stay" }
	switch {
	case strings.HasPrefix(text, "-") || noneWords[normalized]: // -1 is not 1
		return NoLabel, booleanWord
	case text == "+", len(words) == 0 && strings.ContainsAny(text, tickMarks), len(words) == 1 && yesWords[words[0]]:
		return Positive, booleanWord
	case len(words) == 0 && strings.ContainsAny(text, crossMarks), len(words) == 1 && noWords[words[0]]:
		return Negative, booleanWord
	case normalized == "positive":
		return Positive, signWord
	case normalized == "negative":
		return Negative, signWord
	case positiveCategories[normalized]:
		return Positive, weakWord
	case negativeCategories[normalized]:
		return Negative, weakWord
	case normalized == "shouldtrigger":
		return Positive, triggerWord
	case normalized == "notrigger" || normalized == "shouldnottrigger":
		return Negative, triggerWord
	case len(words) == 0 || !all(words, isAbstainOrLabelWord):
		return parseForeignValue(text), triggerWord
	}
	kind := weakWord
	if triggerVerbs.HasAny(words) {
		kind = triggerWord
	}
	isNegated := negators.HasAny(words) || slices.Contains(words, "negative")
	switch {
	case isNegated && abstainWords.HasAny(words):
		return NoLabel, kind
	case isNegated || abstainWords.HasAny(words):
		return Negative, kind
	case verbs.HasAny(words) && !strings.HasPrefix(words[0], "rout"), normalized == "should":
		return Positive, kind
	}
	return NoLabel, kind
}

// parseNames reads a text such as "pdf or docx (not xlsx)". A remark in parentheses or after a dash is dropped,
// unless it negates a trigger.
func parseNames(text string, isSkill func(string) bool) labelValue {
	if noneWords[datafile.NormalizeKey(strings.Trim(text, "()."))] {
		return labelValue{saysNone: true}
	}
	remarks := append(parenthesis.FindAllString(text, -1), dashRemark.FindString(text))
	names := dashRemark.ReplaceAllString(parenthesis.ReplaceAllString(text, ""), "")
	var merged labelValue
	for _, part := range nameSeparator.Split(names, -1) {
		merged.merge(parseName(strings.TrimSpace(part), isSkill))
	}
	isPlausible := func(name string) bool { return names == text || isSkill(name) || lowerCaseName.MatchString(name) }
	isNegation := func(remark string) bool {
		label, _ := parseYesOrNo(strings.TrimLeft(remark, " -"))
		return label == Negative && (verbs.HasAny(SplitWords(remark)) || !skillNouns.HasAny(SplitWords(remark))) ||
			classifyClause(remark) == Negative
	}
	if !all(merged.names, isPlausible) || len(merged.names) > 0 && slices.ContainsFunc(remarks, isNegation) {
		merged.isUnclear = true
	}
	return merged
}

// parseName reads one name. A known skill may stand among label words, as in "should not trigger pdf".
func parseName(text string, isSkill func(string) bool) labelValue {
	name := trimName(text)
	normalized := datafile.NormalizeKey(name)
	switch {
	case isSkill(name) || IsSkillName(name):
		return labelValue{names: []string{name}}
	case noneWords[normalized]:
		return labelValue{saysNone: true}
	case eitherWords[normalized]:
		return labelValue{isEither: true}
	case len(name) > 1 && strings.ContainsAny(name[:1], "-!") && IsSkillName(name[1:]):
		return labelValue{negated: []string{name[1:]}}
	}
	skill, words := extractSkill(text, isSkill)
	switch {
	case skill == "" || len(words) > 0 && !labelWords.HasAll(words) || strings.ContainsAny(text, crossMarks):
		return labelValue{isUnclear: true}
	case negators.HasAny(words) || slices.Contains(words, "negative"):
		return labelValue{negated: []string{skill}}
	}
	return labelValue{names: []string{skill}}
}

// extractSkill returns the known skill that is the only one in text, or "", and the other words of text.
func extractSkill(text string, isSkill func(string) bool) (skill string, otherWords []string) {
	skillCount := 0
	for token := range strings.FieldsSeq(text) {
		if name := trimName(strings.TrimRight(token, ":,")); isSkill(name) {
			skill = name
			skillCount++
		} else {
			otherWords = append(otherWords, SplitWords(token)...)
		}
	}
	if skillCount != 1 {
		return "", SplitWords(text)
	}
	return skill, otherWords
}

func trimName(text string) string { return strings.TrimLeft(strings.Trim(text, " `*\"'."), "/$") }

// IsSkillName reports whether text has the form of a skill's name, and is not a word for yes, no, none or either.
func IsSkillName(text string) bool {
	normalized := datafile.NormalizeKey(text)
	if yesWords[normalized] || noWords[normalized] || noneWords[normalized] || eitherWords[normalized] {
		return false
	}
	for i, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !strings.ContainsRune("-_:.", r)) {
			return false
		}
	}
	return text != ""
}

// ParseSkillNames reads a field that lists skills. It reports false if the field holds anything else.
func ParseSkillNames(field *datafile.Node) ([]string, bool) {
	if field == nil {
		return nil, true
	}
	value := parseLabelValue(field, IsSkillName)
	if value.isUnclear || value.isEither || value.label != NoLabel || len(value.negated) > 0 {
		return nil, false
	}
	return value.names, true
}

// ParseBoolean reads a word such as true, yes or 0. It returns NoLabel for any other text.
func ParseBoolean(text string) Label {
	if label, kind := parseYesOrNo(text); kind == booleanWord {
		return label
	}
	return NoLabel
}

// IsNegativeMarker reports whether text, under any key, says that its case is a negative.
func IsNegativeMarker(text string) bool {
	if len(text) > maxMarkerBytes {
		return false
	}
	label, kind := parseYesOrNo(text)
	return label == Negative && (kind == signWord || kind == triggerWord)
}
