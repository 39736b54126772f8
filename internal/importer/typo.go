package importer

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"trigger-probe/internal/datafile"
)

// specificLabelKeys are the usual normalized keys of a label. They are too long to resemble another key by chance.
var specificLabelKeys = strings.Fields(`shouldtrigger expectedtrigger expecttrigger shouldactivate shouldinvoke
	shouldfire expectedskill expectskill expectedagent`)

// longKeyLength is the length from which two wrong letters are a typo.
const longKeyLength = 11

// isTypo allows one wrong letter or one transposition, and two wrong letters in a long word.
func isTypo(typed, correct string) bool {
	if len(correct) < 5 || len(typed) > len(correct)+2 || len(typed) < len(correct)-2 {
		return false
	}
	switch levenshtein.ComputeDistance(typed, correct) {
	case 1:
		return true
	case 2:
		return len(correct) >= longKeyLength || isAnagram(typed, correct)
	}
	return false
}

func isAnagram(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}

// isTypoOfAny reports whether a normalized key is none of knownKeys, but a typo of one.
func isTypoOfAny(key string, knownKeys []string) bool {
	return !slices.Contains(knownKeys, key) &&
		slices.ContainsFunc(knownKeys, func(correct string) bool { return isTypo(key, correct) })
}

func isMistypedLabelKey(key fieldKey) bool {
	return key.role == noRole && !strings.Contains(key.normalized, ".") &&
		isTypoOfAny(key.normalized, specificLabelKeys)
}

// isMistypedListKey reports whether a key would give its list a label, but for a typo.
func isMistypedListKey(key string) bool {
	words := SplitWords(clipKey(key))
	if labelWords.HasAll(words) || nonCaseWords.HasAny(words) || classifyListKey(key) != NoLabel {
		return false
	}
	if isTypoOfAny(datafile.NormalizeKey(key), slices.Concat(positiveKeys, negativeKeys)) {
		return true
	}
	for i, word := range words {
		for _, correct := range []string{"positive", "negative", "trigger", "should"} {
			if !labelWords[word] && isTypo(word, correct) {
				return classifyListKey(strings.Join(slices.Concat(words[:i], []string{correct}, words[i+1:]), " ")) != NoLabel
			}
		}
	}
	return false
}

// isMistypedOrUnsure reports whether a value that has the form of a name is a typo of a label, or a word such as maybe.
func isMistypedOrUnsure(value string) bool {
	normalized := datafile.NormalizeKey(value)
	return unsureWords.HasAll(SplitWords(value)) || isAnagram(normalized, "true") || isAnagram(normalized, "yes") ||
		isTypoOfAny(normalized, strings.Fields("false trigger notrigger shouldtrigger activate positive negative"))
}

// checkSpelling returns an error if the value of a field is a typo of one of knownValues, which are normalized.
func checkSpelling(field *datafile.Node, knownValues ...string) error {
	if isTypoOfAny(datafile.NormalizeKey(clipKey(field.Value())), knownValues) {
		return datafile.Errorf(field.Line, "%q is %q, which looks mistyped; correct it", field.Key, field.Value())
	}
	return nil
}

func newTypoError(key string, line int) error {
	return datafile.Errorf(line, "the key %q looks mistyped, and what it holds would be lost; correct or rename it", key)
}
