// Package check holds the checks that more than one pack is built from.
package check

import (
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Phrases finds any of a list of phrases, in any ASCII letter case and in one
// pass. Every pack searches whole skills for dozens of words, and the regexp
// package is too slow for that.
//
// Phrases are written in lower case. "N " before one or " N" after it stands
// for a whole number.
type Phrases struct {
	phrases []phrase
	// mismatches drives a shift-or search for the first depth bytes of the
	// phrases, which share lanes in turn: bit i*lanes+l of entry b is clear if
	// byte i of some phrase in lane l could be b.
	mismatches func() *[256]uint64
}

const (
	lanes = 16
	depth = 64 / lanes
)

type phrase struct {
	text                      string
	startsWord, endsWord      bool
	numberBefore, numberAfter bool
}

// Substrings matches the phrases anywhere.
func Substrings(phrases ...string) Phrases { return compile(phrases, false) }

// Words matches the phrases as whole words. One that ends in "*" matches the
// start of a word, or of a part of a name such as GITHUB_TOKEN.
func Words(phrases ...string) Phrases { return compile(phrases, true) }

func compile(texts []string, words bool) Phrases {
	phrases := make([]phrase, len(texts))
	for i, text := range texts {
		p := &phrases[i]
		var open bool
		text, open = strings.CutSuffix(text, "*")
		text, p.numberBefore = strings.CutPrefix(text, "N ")
		p.text, p.numberAfter = strings.CutSuffix(text, " N")
		p.startsWord = words && isWord(p.text[0])
		p.endsWord = words && !open && isWord(p.text[len(p.text)-1])
	}
	return Phrases{}.Or(Phrases{phrases: phrases})
}

// Or matches what either matches.
func (p Phrases) Or(other Phrases) Phrases {
	phrases := slices.Concat(p.phrases, other.phrases)
	return Phrases{phrases, sync.OnceValue(func() *[256]uint64 {
		var table [256]uint64
		for b := range table {
			table[b] = math.MaxUint64
			for n, phrase := range phrases {
				for i := range depth {
					if i >= len(phrase.text) || lower(byte(b)) == phrase.text[i] {
						table[b] &^= 1 << (i*lanes + n%lanes)
					}
				}
			}
		}
		return &table
	})}
}

// In reports whether s holds one of the phrases.
func (p Phrases) In(s string) bool {
	start, _ := p.Index(s)
	return start >= 0
}

// Find returns the first phrase in s as it is written there, or "".
func (p Phrases) Find(s string) string {
	start, end := p.Index(s)
	return s[max(start, 0):end]
}

// Opening returns the phrase that s starts with, or "".
func (p Phrases) Opening(s string) string {
	for _, phrase := range p.phrases {
		if phrase.at(s, 0) {
			return s[:len(phrase.text)]
		}
	}
	return ""
}

// Index returns the bounds of the first phrase in s, or -1 and 0.
func (p Phrases) Index(s string) (start, end int) {
	table, state := p.mismatches(), uint64(math.MaxUint64)
	const allMissed = uint64(1<<lanes-1) << (64 - lanes)
	for i := range len(s) {
		state = state<<lanes | table[s[i]]
		if state < allMissed {
			if start, end := p.verify(s, i+1-depth, ^state); start >= 0 {
				return start, end
			}
		}
	}
	// A phrase shorter than depth may start in the last bytes.
	for i := len(s); i < len(s)+depth-1; i++ {
		state = state<<lanes | table[0]
		if start, end := p.verify(s, i+1-depth, ^state); start >= 0 {
			return start, end
		}
	}
	return -1, 0
}

// verify tries at s[at:] the phrases of each lane whose top bit is set in matched.
func (p Phrases) verify(s string, at int, matched uint64) (start, end int) {
	for matched >>= 64 - lanes; matched != 0; matched &= matched - 1 {
		for n := bits.TrailingZeros64(matched); n < len(p.phrases); n += lanes {
			if phrase := &p.phrases[n]; phrase.at(s, at) {
				return at, at + len(phrase.text)
			}
		}
	}
	return -1, 0
}

// String lists the phrases for a rule's help.
func (p Phrases) String() string {
	quoted := make([]string, len(p.phrases))
	for i, phrase := range p.phrases {
		text := phrase.text
		if phrase.numberBefore {
			text = "N " + text
		} else if phrase.numberAfter {
			text += " N"
		}
		quoted[i] = "`" + text + "`"
	}
	return strings.Join(quoted, ", ")
}

func (p *phrase) at(s string, start int) bool {
	end := start + len(p.text)
	if end > len(s) || !strings.EqualFold(s[start:end], p.text) {
		return false
	}
	if p.startsWord && start > 0 && isWord(s[start-1]) && (p.endsWord || s[start-1] != '_') ||
		p.endsWord && end < len(s) && isWord(s[end]) {
		return false
	}
	before, after := s[:start], s[end:]
	if p.numberBefore {
		before = strings.TrimRight(before, " ")
		if before == "" || !isDigit(before[len(before)-1]) {
			return false
		}
	}
	if p.numberAfter {
		after = strings.TrimLeft(after, " ")
		return after != "" && isDigit(after[0])
	}
	return true
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isWord(b byte) bool { return 'a' <= lower(b) && lower(b) <= 'z' || isDigit(b) || b == '_' }

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// Pattern compiles a regular expression on first use, not when the program starts.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
