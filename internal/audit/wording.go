package audit

import (
	"slices"
	"strings"

	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/terms"
	"trigger-probe/internal/text"
)

// wording is a description, split into what it claims and what it rules out.
type wording struct {
	text             string       // as much as the model is shown
	claims, excludes []string     // sentences, or parts of them
	terms            []terms.Term // of the claims

	// Unquoted triggers are sought in the stems of the terms, and quoted ones in those of all the words.
	stemmedTerms, stemmedWords string
}

var (
	exclusion = check.Words("do not", "don't", "don’t", "does not", "doesn't", "not for", "not when", "not if",
		"not to", "not on", "not a", "not intended",
		"not meant", "not be used", "never use", "never for", "never trigger", "skip when", "skip if", "skip for", "skip:",
		"avoid for", "avoid when",
		"except", "unless", "excludes", "excluding", "out of scope")
	// A sentence that opens with redirectOpening and holds redirect sends the reader to another skill.
	redirectOpening = check.Words("for", "if")
	redirect        = check.Words("use", "see", "prefer")
	ownUse          = check.Words("use this", "use it", "use when")
	instead         = check.Words("instead.", "instead)", "instead;")
)

func readWording(description string) *wording {
	w := &wording{text: text.Clip(description, skill.MaxListed)}
	for span := range check.SentencesOf(skill.Span{Text: w.text}, "") {
		sentence := strings.TrimSpace(span.Text)
		cut, _ := exclusion.Index(sentence)
		redirects := redirectOpening.Opening(sentence) != "" && redirect.In(sentence) && !ownUse.In(sentence)
		if redirects || cut < 0 && instead.In(sentence+".") {
			cut = 0
		}
		if cut >= 0 {
			w.excludes = append(w.excludes, sentence[cut:])
			sentence = sentence[:cut]
		}
		if sentence != "" {
			w.claims = append(w.claims, sentence)
			w.terms = append(w.terms, terms.Of(sentence)...)
		}
	}
	w.stemmedTerms = joined(stemsOf(w.terms))
	w.stemmedWords = joined(stems(strings.Join(w.claims, " "), true))
	return w
}

// names reports whether the description refers to a skill. A name that is also
// a plain word counts only where it is marked as a name, or in an exclusion.
func (w *wording) names(name string) bool {
	name = strings.ToLower(skillname.Bare(name))
	if strings.Trim(name, "* ") == "" {
		return false
	}
	if !strings.Contains(strings.ToLower(w.text), name) {
		return false
	}
	marked := check.Words("`"+name+"`", "/"+name, ":"+name, name+" skill", "use "+name, "see "+name, "over "+name,
		"prefer "+name, "defer to "+name, "defers to "+name)
	if strings.Contains(name, "-") {
		marked = check.Words(name)
	}
	return marked.In(w.text) || slices.ContainsFunc(w.excludes, check.Words(name).In)
}

// trigger is a phrase on which a description says that the skill should fire.
type trigger struct {
	text   string
	quoted bool
	stems  []string
}

// stems are what a phrase is matched by: all its words if it is quoted, else its terms.
func stems(phrase string, quoted bool) []string {
	if !quoted {
		return stemsOf(terms.Of(phrase))
	}
	words := terms.Words(phrase)
	for i, word := range words {
		words[i] = terms.Stem(word)
	}
	return words
}

// matches reports whether the claims hold a trigger's words in their order.
func (w *wording) matches(t trigger) bool {
	if t.quoted {
		return strings.Contains(w.stemmedWords, joined(t.stems))
	}
	return strings.Contains(w.stemmedTerms, joined(t.stems))
}

var (
	quotation   = check.Pattern(`"([^"]{2,200})"|“([^”]{2,200})”|「([^」]{1,200})」|(?:^|[\s(\[])'([^']{2,200})'`)
	triggerList = check.Words("when", "whenever", "use for", "use to", "use this skill for", "trigger*", "keywords")
	listBreak   = check.Pattern(`[,;:()]| or `)
)

func quotations(s string) (found []string) {
	for _, match := range quotation().FindAllStringSubmatch(s, -1) {
		found = append(found, strings.Join(match[1:], ""))
	}
	return found
}

// triggers are the quoted phrases, and the clauses of two terms or more that follow a word such as "when".
func (w *wording) triggers() []trigger {
	var all []trigger
	add := func(phrase string, quoted bool) {
		t := trigger{strings.Trim(phrase, " .,"), quoted, stems(phrase, quoted)}
		if (len(t.stems) > 1 || quoted && len(t.stems) > 0) && !slices.ContainsFunc(all, t.equals) {
			all = append(all, t)
		}
	}
	for _, phrase := range quotations(strings.Join(w.claims, " ")) {
		add(phrase, true)
	}
	for _, claim := range w.claims {
		if start, end := triggerList.Index(claim); start >= 0 {
			_, rest, _ := strings.Cut(claim[end:], " ")
			for _, clause := range listBreak().Split(quotation().ReplaceAllString(rest, ","), -1) {
				add(clause, false)
			}
		}
	}
	return all
}

func (t trigger) equals(other trigger) bool { return slices.Equal(t.stems, other.stems) }

// joined writes words so that a search for one such text in another matches whole words only.
func joined(words []string) string { return " " + strings.Join(words, " ") + " " }

func stemsOf(found []terms.Term) []string {
	stems := make([]string, len(found))
	for i, t := range found {
		stems[i] = t.Stem
	}
	return stems
}
