// Package secrets masks keys, tokens and passwords in text, by the rules of Gitleaks.
//
// It takes only the rules from that library. Its scanner would double the size of this program, and its allowlists
// serve to keep a scan quiet, whereas here a false alarm costs a word and a miss costs a secret.
package secrets

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// Placeholder stands where a secret was.
const Placeholder = "[secret]"

// rule has the fields of a rule of Gitleaks that say what a secret is.
type rule struct {
	Regex       string
	SecretGroup int      // if it is 0, the secret is the first group that matched, or else the whole match
	Entropy     float64  // a secret has more bits a character than this
	Keywords    []string // the text must hold one, in lower case

	pattern func() *regexp.Regexp
}

// chatRules cover what people paste into a conversation, and Gitleaks has no rule for.
var chatRules = []rule{
	{Regex: `\bsk-ant-[\w-]{20,}`, Keywords: []string{"sk-ant-"}},
	{Regex: `://[^\s:/@]*:([^\s/]+)@`, Keywords: []string{"://"}},
	{Regex: `(?i)\bbearer +([\w.~+/=-]{16,})`, Entropy: 3, Keywords: []string{"bearer"}},
	{Regex: `(?i)passw(?:or)?d["']? *[=:] *["']?([^\s"']{4,})`, Keywords: []string{"passw"}},
	{Regex: `-----BEGIN[ A-Z]*PRIVATE KEY[ A-Z]*-----\s*([\w\s+/=\\]{16,})`, Keywords: []string{"-----begin"}},
}

// Gitleaks reads code, where a secret ends at a quote, a space or a semicolon. In a sentence any sign may end it.
const (
	endInCode     = `(?:[\x60'"\s;]|\\[nr]|$)`
	endInSentence = `(?:\W|$)`
)

// rules are read on first use, and each is compiled only once a text has its keyword.
var rules = sync.OnceValue(func() []rule {
	var config struct{ Rules []rule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &config); err != nil {
		panic("the rules of Gitleaks cannot be read: " + err.Error())
	}
	isForFileNames := func(r rule) bool { return r.Regex == "" }
	all := append(slices.DeleteFunc(config.Rules, isForFileNames), chatRules...)
	for i, r := range all {
		all[i].pattern = sync.OnceValue(func() *regexp.Regexp {
			return regexp.MustCompile(strings.ReplaceAll(r.Regex, endInCode, endInSentence))
		})
	}
	return all
})

type span struct{ start, end int }

// Mask puts the Placeholder in place of each secret. It is safe for concurrent use.
func Mask(text string) string {
	lower := strings.ToLower(text)
	holds := func(keyword string) bool { return strings.Contains(lower, strings.ToLower(keyword)) }
	var secrets []span
	for _, r := range rules() {
		if len(r.Keywords) == 0 || slices.ContainsFunc(r.Keywords, holds) {
			secrets = append(secrets, r.find(text)...)
		}
	}
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	done := 0
	for _, secret := range secrets {
		if secret.start >= done {
			masked.WriteString(text[done:secret.start] + Placeholder)
		}
		done = max(done, secret.end)
	}
	return masked.String() + text[done:]
}

func (r rule) find(text string) []span {
	var secrets []span
	for _, groups := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		secret := r.secretOf(groups)
		if secret.end > secret.start && entropy(text[secret.start:secret.end]) > r.Entropy {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

func (r rule) secretOf(groups []int) span {
	for group := max(r.SecretGroup, 1); 2*group < len(groups); group++ {
		if found := (span{groups[2*group], groups[2*group+1]}); found.end > found.start {
			return found
		}
	}
	return span{groups[0], groups[1]}
}

// entropy is Shannon's, in bits a byte.
func entropy(text string) float64 {
	var counts [256]float64
	for i := range len(text) {
		counts[text[i]]++
	}
	bits := 0.0
	for _, count := range counts {
		if share := count / float64(len(text)); share > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
