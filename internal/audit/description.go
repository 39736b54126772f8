package audit

import (
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/terms"
)

// emptyWords say nothing of a task.
const emptyWords = "a an the for with of my skill command helper help tool utility utils assistant stuff todo tbd"

var (
	saysWhen = check.Words("when", "whenever", "if the user", "if a user", "if you", "if asked", "trigger*",
		"activate*", "applies to", "apply to", "any time", "anytime",
		"use for", "use to", "use on", "use if", "use in", "use at", "use with", "use as", "use it", "use this",
		"use only", "use before", "use after", "use during", "use while", "use once",
		"use proactively", "used for", "used to", "used by", "be used", "useful for", "best for", "ideal for", "invoke*",
		"called by", "loaded by", "keywords", "before", "after")
	// properName is a capitalised word within a sentence.
	properName = check.Pattern(` \p{Lu}[\pL+#]+`)
	procedure  = check.Pattern(`(?i)\b(?:always|must) ` +
		`(?:first \w+|(?:run|read|check|call|do|execute|start|ask|create|load|open|write)\b[^.;]{0,80}\bfirst\b)` +
		`|\bstep 1\b.*\bstep 2\b|\bfirst,? (?:run|read|check|call)\b[^.]*\bthen\b`)
	// Telling the model to pick the skill first is a priority, not a procedure.
	selfReference = check.Words("this skill", "this first", "it first")
	unaided       = check.Words("pasted", "pastes", "code snippet*", "explain code", "explain this", "any question",
		"general question*", "simple question*")

	verbs = terms.WordSet(`
		add analyze analyse answer apply assess assist audit automate benchmark build calculate capture change check
		choose classify clean collect combine commit compare compile compose compress compute configure connect
		convert coordinate count create debug decide define delete deploy describe design detect develop diagnose
		discover document download draft draw edit enforce estimate evaluate execute explain explore export extract
		fetch fill find fix format generate get guide handle identify implement import improve inspect install
		integrate investigate launch lint list load look maintain manage map master measure merge migrate monitor
		open optimize orchestrate organize parse perform plan plot predict prepare process produce profile publish
		query read refactor release remove rename render repair report research resolve review rewrite rotate run
		save scaffold scan schedule score search send set show simplify solve sort spawn split start summarize
		summarise sync teach test trace track train transform translate triage turn update upgrade upload validate
		verify visualize write`)
)

// judgeDescription is axis 1.
func (a *Audit) judgeDescription(r *Report, collisions []Collision) {
	w := a.own.wording
	before := len(r.Checks)
	finding := func(token, evidence, advice string) Check {
		id := "description-" + strings.ToLower(strings.ReplaceAll(token, "_", "-"))
		return Check{
			ID: id, Category: Description, Token: token, Location: a.atField("description"), Evidence: evidence, Advice: advice,
		}
	}
	switch {
	case a.Target.Hidden:
		r.abstain("description", "the model is not shown this description, so it routes nothing",
			"audit again if the skill is ever allowed to fire on its own")
		return
	case a.Target.File.WrittenDescription() == "":
		r.fail(finding("NO_DESCRIPTION", "no description is read from the frontmatter, so the model is shown "+quote(w.text),
			"write a `description` that says what the skill does and when to use it; `trigger-probe lint` finds faults in "+
				"the frontmatter"))
		return
	case terms.InEnglish(w.text):
		judgeWording(r, a.own, finding)
	default:
		r.abstain("description", "the rules about wording know only English",
			"read it for a task, an occasion and exclusions, and measure it")
	}
	if warning := a.Target.warning; warning != "" {
		r.advise(finding("NOT_FULLY_SHOWN", warning,
			"put what decides the routing first, and keep the listing within its budget"))
	}
	a.judgePriorities(r, collisions, finding)
	if len(r.Checks) == before && terms.InEnglish(w.text) {
		r.pass(Check{
			ID: "description", Category: Description,
			Evidence: "it names a task, says when, states exclusions and holds no procedure",
		})
	}
}

// judgePriorities fails once, however many twins the skill has.
func (a *Audit) judgePriorities(r *Report, collisions []Collision, finding func(token, evidence, advice string) Check) {
	hasFailed := false
	for _, c := range collisions {
		if c.settled {
			continue
		}
		priority := finding("NO_PRIORITY",
			"neither this description nor that of "+c.Skill+" says which one takes "+c.contested(),
			"name "+c.Skill+" in the description, and say which requests are its own")
		priority.ID += "-" + c.Skill
		// A confirmed collision already fails under overlap.
		fails := !hasFailed && c.Similarity >= alike && !c.Confirmed && a.isTwin(c.rival)
		r.flag(fails, priority)
		hasFailed = hasFailed || fails
	}
}

// isTwin reports whether a very similar skill is really another, with nothing to tell it by. A namesake, or one
// in another folder of a collection, is rather the same skill published for another host or in another bundle.
func (a *Audit) isTwin(other *indexed) bool {
	if other.name.sortedWords == a.own.name.sortedWords || a.isInOtherBundle(other.File) {
		return false
	}
	if !terms.InEnglish(a.own.text) { // no rule knows which of its words pick out a subject
		return a.own.text == other.text
	}
	if a.own.hasWordBeyond(other) && other.hasWordBeyond(a.own) {
		return false // whether those words tell the two apart is a matter of judgment
	}
	return !a.own.setApartFrom(other) && !other.setApartFrom(a.own)
}

func (d *indexed) hasWordBeyond(other *indexed) bool {
	theirs := strings.Fields(other.stemmedWords)
	isOwn := func(stem string) bool { return !slices.Contains(theirs, stem) }
	return slices.ContainsFunc(strings.Fields(d.stemmedWords), isOwn)
}

func (a *Audit) isInOtherBundle(other *skill.File) bool {
	bundle := func(file *skill.File) string { return filepath.Dir(filepath.Dir(file.Path)) }
	holdsBoth := func(dir string) bool { return skill.Within(dir, a.Target.File.Path) && skill.Within(dir, other.Path) }
	return other != nil && bundle(other) != bundle(a.Target.File) && slices.ContainsFunc(a.around.collections, holdsBoth)
}

// setApartFrom reports whether the description says more often than the other something that picks out a subject:
// a word that only its name has, a product's name, or a number, as with two versions.
func (d *indexed) setApartFrom(other *indexed) bool {
	lead := map[string]int{}
	for stem := range strings.FieldsSeq(d.stemmedWords) {
		lead[stem]++
	}
	for stem := range strings.FieldsSeq(other.stemmedWords) {
		lead[stem]--
	}
	isShared := func(word string) bool { return slices.Contains(stems(other.Name, false), word) }
	subjects := slices.DeleteFunc(stems(d.Name, false), isShared)
	for stem, n := range lead {
		startsIt := func(word string) bool { return strings.HasPrefix(stem, word) }
		if n > 0 && (strings.ContainsAny(stem, "0123456789") || slices.ContainsFunc(subjects, startsIt)) {
			return true
		}
	}
	return slices.ContainsFunc(d.claims, func(claim string) bool {
		isOwn := func(name string) bool { return !strings.Contains(strings.ToLower(other.text), strings.ToLower(name)) }
		return slices.ContainsFunc(properName().FindAllString(claim, -1), isOwn)
	})
}

func judgeWording(r *Report, own *indexed, finding func(token, evidence, advice string) Check) {
	w := own.wording
	claims := strings.Join(w.claims, " ")
	when := saysWhen.In(claims) || len(quotations(claims)) > 0
	hasVerb := slices.ContainsFunc(terms.Words(claims), isVerb)
	// No list holds every verb, and a subject implies its occasions. So only a mere title fails.
	isTitle := !hasVerb && !when && own.onlyRepeatsItsName()
	if !hasVerb {
		r.flag(isTitle, finding("NO_TASK", "no verb names a task in "+quote(w.text),
			`start with what the skill does, such as "Fills PDF forms"`))
	}
	if !when && !isTitle {
		r.advise(finding("NO_WHEN", "it does not say when to use the skill: "+quote(w.text),
			`add a sentence that starts "Use when", in the words that a user would type; if it is only ever called by `+
				`name, `+makeExplicit))
	}
	if len(w.excludes) == 0 {
		r.advise(finding("NO_EXCLUSIONS", "it rules nothing out",
			`add a sentence that starts "Not for", and names the nearest requests that are not the skill's`))
	}
	if steps := procedure().FindString(w.text); steps != "" && !selfReference.In(steps) {
		r.advise(finding("PROCEDURE",
			"it gives an instruction, which the model reads in every session and may follow without "+
				"loading the skill: "+quote(steps),
			"move the instruction into the body"))
	}
	if phrase := unaided.Find(claims); phrase != "" {
		r.advise(finding("HANDLED_UNAIDED", quote(phrase)+" is input that the model tends to handle without a skill",
			"say what the skill adds, and measure positives of that kind"))
	}
}

// onlyRepeatsItsName is true of a description such as "PDF helper".
func (d *indexed) onlyRepeatsItsName() bool {
	known := slices.Concat(stems(d.Name, false), stems(emptyWords, false))
	return !slices.ContainsFunc(stems(d.text, false), func(stem string) bool { return !slices.Contains(known, stem) })
}

func isVerb(word string) bool {
	root := terms.Stem(word)
	if strings.HasPrefix(word[len(root):], "ion") {
		return false
	}
	return verbs()[word] || verbs()[root] || verbs()[root+"e"] || verbs()[root+"y"] ||
		len(word) > 5 && strings.HasSuffix(word, "ing") && !strings.HasSuffix(word, "thing")
}
