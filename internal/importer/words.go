package importer

import (
	"slices"
	"strings"
	"unicode"
)

// Authors compose their keys from a few words: must_not_load, nonTriggerPrompts, "Should NOT activate".
// This file holds that vocabulary.

// WordSet is a set of lower-case words.
type WordSet map[string]bool

// NewWordSet splits each of lists at white space.
func NewWordSet(lists ...string) WordSet {
	set := WordSet{}
	for word := range strings.FieldsSeq(strings.Join(lists, " ")) {
		set[word] = true
	}
	return set
}

// Has reports whether word is in the set.
func (s WordSet) Has(word string) bool { return s[word] }

// HasAny reports whether one of words is in the set.
func (s WordSet) HasAny(words []string) bool { return slices.ContainsFunc(words, s.Has) }

// HasAll reports whether words is not empty and all of them are in the set.
func (s WordSet) HasAll(words []string) bool { return len(words) > 0 && all(words, s.Has) }

func all[T any](items []T, predicate func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !predicate(item) })
}

const (
	triggerVerbList = `trigger triggers triggered triggering fire fires fired firing activate activates activated
		activating activation activations invoke invokes invoked invocation`
	// These verbs are also used of tools, files and patterns.
	otherVerbList = `load loads loaded use used match matches matched route routes routed routing select selected
		selection call called`
	modalList   = "should must expected expect expects want wanted required correct gold primary target"
	negatorList = `not no non never dont shouldnt mustnt doesnt anti forbidden forbid excluded exclude unexpected avoid
		reject rejected disallowed`
	skillNounList = "skill skills agent agents"
	fillerList    = "to be is do does of any one name names id ids first top auto the this also vars metadata owner"
	signList      = "positive positives negative negatives"
	routingList   = triggerVerbList + " routing discovery"
	evalList      = `eval evals evaluation evaluations evalset test tests testing benchmark benchmarks cases queries
		prompts promptfoo promptfooconfig`
)

var (
	triggerVerbs = NewWordSet(triggerVerbList)
	verbs        = NewWordSet(triggerVerbList, otherVerbList)
	modals       = NewWordSet(modalList)
	negators     = NewWordSet(negatorList)
	skillNouns   = NewWordSet(skillNounList)
	fillers      = NewWordSet(fillerList)
	labelWords   = NewWordSet(triggerVerbList, otherVerbList, modalList, negatorList, skillNounList, fillerList, signList)
	// abstainWords say without a negator that a skill should not trigger, as in "Should stay quiet".
	abstainWords = NewWordSet("skip ignore ignored quiet silent abstain")
	// unsureWords say that the author has not decided between yes and no.
	unsureWords = NewWordSet(`ambiguous either borderline optional edge maybe may might sometimes unsure unclear
		uncertain unknown tbd todo partial conditional depends both any boundary gray grey`)

	// RoutingWords say that a path or a key is about triggers.
	RoutingWords = NewWordSet(routingList)
	// EvalWords say that a path may hold an eval set.
	EvalWords = NewWordSet(routingList, evalList)
	// genericWords form names that do not identify a skill.
	genericWords = NewWordSet(routingList, evalList, signList, `case query prompt set sets suite suites skill skills
		data dataset fixtures examples checks spec description train validation holdout heldout dev should not basic
		advanced direct indirect explicit implicit contextual easy hard edge core assets references config smoke golden
		regression scenarios phrases matrix`)
)

// SplitWords splits text at punctuation, spaces and capital letters, and lowers its case.
func SplitWords(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		switch {
		case r == '\'' || r == '’':
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			spaced.WriteByte(' ')
		case unicode.IsUpper(r) && unicode.IsLower(previous):
			spaced.WriteByte(' ')
			spaced.WriteRune(unicode.ToLower(r))
		default:
			spaced.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

// SaysTrigger reports whether one of words is a form of "trigger", "fire", "activate" or "invoke".
func SaysTrigger(words []string) bool { return triggerVerbs.HasAny(words) }

func isGenericWord(word string) bool {
	return genericWords[word] || strings.Trim(word, "v0123456789") == ""
}

// IsGenericName reports whether a name, such as "trigger-eval" or "tests", does not identify a skill.
func IsGenericName(name string) bool {
	words := SplitWords(name)
	return len(words) > 0 && all(words, isGenericWord)
}

// isSentence distinguishes a prompt from a name or an ID. Chinese, Japanese and Thai put no spaces between words.
func isSentence(text string) bool {
	return strings.ContainsFunc(strings.TrimSpace(text), func(r rune) bool {
		return unicode.IsSpace(r) ||
			r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	})
}

// maxKeyBytes is as much as is examined of a key, a heading or a column name.
const maxKeyBytes = 200

func clipKey(key string) string {
	if len(key) <= maxKeyBytes {
		return key
	}
	return strings.ToValidUTF8(key[:maxKeyBytes], "")
}

// Distinct drops repeated texts and keeps the order.
func Distinct(texts []string) []string {
	if len(texts) < 2 {
		return texts
	}
	var kept []string
	seen := map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			kept = append(kept, text)
		}
	}
	return kept
}
