// Package terms finds the words that say what a text is about, and how alike two texts are by them.
package terms

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// WordSet makes a set of space-separated words on first use.
func WordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

// stopWords say nothing of a skill's subject: grammar, and what any description says.
var stopWords = WordSet(`
	a about across after all also always an and any are as ask asked asking asks at based be before between both
	but by can claude could do does e each eg etc even every for from g get gt had has have help helps how i if in
	include includes including into is it its just like lt make may me mention mentions more most must my need
	needed needs new no not of on one only or other out over phrases proactively provide provides request requested
	requests s said say says should skill skills so some someone such t task tasks than that the their them then
	these they this those through to trigger triggered triggers up use used user users uses using via want wants
	was we what when whenever where whether which while who why will with within without work working would you
	your invoke invoked`)

// unspaced reports whether a letter is of a script that is written without spaces.
func unspaced(r rune) bool {
	return r >= 0x2E80 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || r == 'ー')
}

// Words splits text into lower-case words. Each letter of an unspaced script is a word.
func Words(s string) []string {
	s = strings.ToLower(s)
	all := make([]string, 0, len(s)/6)
	start := -1
	for i, r := range s {
		alone := unspaced(r)
		inWord := !alone && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
		if start >= 0 && !inWord {
			all = append(all, s[start:i])
			start = -1
		}
		if alone {
			all = append(all, string(r))
		} else if inWord && start < 0 {
			start = i
		}
	}
	if start >= 0 {
		all = append(all, s[start:])
	}
	return all
}

// Term is a word that says something of the subject.
type Term struct{ Stem, Word string }

// Of gives the terms of a text in order. In an unspaced script they are pairs of letters.
func Of(s string) []Term {
	var terms []Term
	stop := stopWords()
	before := ""
	for _, word := range Words(s) {
		first, _ := utf8.DecodeRuneInString(word)
		switch {
		case unspaced(first) && !unicode.Is(unicode.Hiragana, first): // hiragana is mostly grammar
			if before != "" {
				terms = append(terms, Term{before + word, before + word})
			}
			before = word
			continue
		case !unspaced(first) && !stop[word] && len(word) > 1:
			terms = append(terms, Term{Stem(word), word})
		}
		before = ""
	}
	return terms
}

// Stem cuts an English ending off, so that it is always the start of the word.
func Stem(word string) string {
	for _, ending := range []string{"ions", "ion", "ings", "ing", "ies", "ied", "ed", "es", "s", "e", "y"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= 3 && !strings.HasSuffix(word, "ss") {
			return rest
		}
	}
	return word
}

var (
	englishGrammar = WordSet("the and for with when use this that to of or")
	otherGrammar   = WordSet(`
	de la el los las que para con cuando una und der das wenn mit für le les et pour des du quand em com não uma di
	il che het een voor van yang dan untuk ve için và của się na`)
)

// InEnglish reports whether rules about wording apply to a text.
func InEnglish(s string) bool {
	var english, other, foreign int
	words := Words(s)
	for _, word := range words {
		switch first, _ := utf8.DecodeRuneInString(word); {
		case englishGrammar()[word]:
			english++
		case otherGrammar()[word]:
			other++
		case unicode.IsLetter(first) && !unicode.Is(unicode.Latin, first):
			foreign++
		}
	}
	return other <= english && 5*foreign <= len(words)
}
