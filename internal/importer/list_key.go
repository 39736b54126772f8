package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

// The keys of a file's main lists, in the form that datafile.NormalizeKey gives.
var (
	caseListKeys = strings.Fields("queries cases testcases evals evalqueries evalset tests prompts examples items")
	positiveKeys = strings.Fields("shouldtrigger shouldtriggerprompts shouldtriggerqueries positive positives")
	negativeKeys = strings.Fields(`shouldnottrigger shouldnottriggerprompts shouldnottriggerqueries negative negatives
		nearneighbor nearneighbors nearmiss nearmisses`)
	mainListKeys = slices.Concat(caseListKeys, positiveKeys, negativeKeys)
)

// adviceWordList marks a heading about a test's outcome, such as "If it does not trigger".
const adviceWordList = "if why how scoring troubleshooting"

var (
	clauseSeparator = regexp.MustCompile(`[():—–/,（]| - `)
	keyRemarkStart  = regexp.MustCompile(`[(:—–（]| - `)
	// caseNouns can follow "positive" and "negative" in a label, which "numbers" cannot.
	caseNouns = NewWordSet("and or vs near control controls samples requests inputs utterances")
	// elsewhereWords negate "should trigger", as in "Should trigger another skill".
	elsewhereWords = NewWordSet("none nothing other others another different instead elsewhere sibling siblings")
	// nonCaseWords mark a list that holds something other than prompts.
	nonCaseWords = NewWordSet(`pattern patterns keyword keywords terms words signals regex concepts hints criteria
		conditions assertions expectations notes behavior behaviour behaviors rubric tags rules references steps
		files history result results outcome false`, adviceWordList)
	// disabledWords mark cases that their author has taken out of use.
	disabledWords = NewWordSet("disabled retired archived archive deprecated removed skip skipped todo old")
)

// classifyListKey returns the label that a key or a heading gives to the cases under it.
func classifyListKey(key string) Label {
	key = clipKey(key)
	switch normalized := datafile.NormalizeKey(key); {
	case slices.Contains(positiveKeys, normalized):
		return Positive
	case slices.Contains(negativeKeys, normalized):
		return Negative
	case dropRemark(key) == key || isNonCaseKey(key):
		return classifyClause(key)
	}
	return cmp.Or(classifyClause(dropRemark(key)), classifyClause(key))
}

// dropRemark removes the remark from a key such as "Should not trigger (false positives)".
func dropRemark(key string) string {
	if match := keyRemarkStart.FindStringIndex(key); match != nil {
		return key[:match[0]]
	}
	return key
}

// isNonCaseKey reports whether a key says that something other than prompts is under it.
func isNonCaseKey(key string) bool { return nonCaseWords.HasAny(SplitWords(dropRemark(clipKey(key)))) }

// classifyClause looks for "positive", "negative", "near miss", or a verb after a modal or a negator.
func classifyClause(clause string) Label {
	words := SplitWords(clauseSeparator.ReplaceAllString(clause, " and "))
	isPositive := false
	isNegative := false
	hasSign := false
	previous := "" // the last word that is not a filler
	for i, word := range words {
		isOfCases := i+1 == len(words) || isGenericWord(words[i+1]) || caseNouns[words[i+1]]
		switch {
		case word == "positive" && isOfCases || word == "positives":
			isPositive, hasSign = true, true
		case word == "negative" && isOfCases || word == "negatives",
			previous == "near" && (strings.HasPrefix(word, "miss") || strings.HasPrefix(word, "neighbo")):
			isNegative, hasSign = true, true
		case verbs[word] && negators[previous], abstainWords[word] && (modals[previous] || previous == "stay"):
			isNegative = true
		case verbs[word] && modals[previous] && !strings.HasPrefix(word, "rout"):
			isPositive = true
		}
		if !fillers[word] || word == "of" { // "the target of triggering" has no modal
			previous = word
		}
	}
	// Without "trigger" or a sign, one word of another topic rules a label out, as in "output_must_match".
	isOnTopic := func(word string) bool {
		return labelWords[word] || genericWords[word] || caseNouns[word] || abstainWords[word] || word == "stay"
	}
	switch {
	case !isPositive && !isNegative && isSentence(clause):
		return classifyForeignHeading(clause)
	case isPositive == isNegative || nonCaseWords.HasAny(words):
		return NoLabel
	case !hasSign && !triggerVerbs.HasAny(words) && !all(words, isOnTopic):
		return NoLabel
	case !hasSign && unsureWords.HasAny(words[:1]): // "May not trigger"
		return NoLabel
	case isNegative || !hasSign && elsewhereWords.HasAny(words):
		return Negative
	case negators.HasAny(words):
		return NoLabel
	}
	return Positive
}

// isDisabledKey reports whether a key such as "retired_cases" says that its cases are not in use.
func isDisabledKey(key string) bool {
	words := SplitWords(clipKey(key))
	isAboutCases := func(word string) bool { return disabledWords[word] || genericWords[word] || labelWords[word] }
	isAbstention := classifyListKey(key) == Negative && !negators.HasAny(words) && abstainWords.HasAny(words)
	return disabledWords.HasAny(words) && all(words, isAboutCases) && !isAbstention
}
