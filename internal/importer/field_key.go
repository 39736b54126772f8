package importer

import (
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

// role is what a field of a case says, judged by its key alone.
type role int

const (
	noRole      role = iota
	expectRole       // a yes or no, or the skills that should trigger: should_load, expected.skill
	forbidRole       // the opposite: must_not_trigger, forbidden_skills
	allowRole        // skills whose trigger is no error: also_ok, acceptable
	subjectRole      // the skill that the case is about: skill, skill_name
)

// Keys in the form that datafile.NormalizeKey gives.
var (
	queryKeys   = strings.Fields("query prompt q text input userprompt")
	subjectKeys = strings.Fields("skillname skill targetskill skillid skillundertest")
	// genericKeys say that the value is expected, but not of what.
	genericKeys = NewWordSet("expected expect expects label want gold expectedlabel 预期 期望 预期结果 期待", arrowKey)
	// outputKeys show that a case judges an answer, and resultKeys that it was already run.
	outputKeys = strings.Fields(`expectedoutput expectedbehavior expectedbehaviour expectedbehaviors assert assertions
		expectations rubric criteria`)
	resultKeys = strings.Fields("triggerrate passed pass actual actualskill triggered didtrigger got fired observed")

	allowWords = NewWordSet("ok acceptable accept accepted allow allowed alternative alternatives alt tolerated may")
	// wrapperWords are the keys of objects that hold some of a case's own fields, as in {vars: {prompt: ...}}.
	wrapperWords = NewWordSet("vars metadata input inputs execution request stimulus")
)

// fieldKey is a classified key.
type fieldKey struct {
	text       string // as written
	normalized string
	words      []string
	role       role
	// isSpecific is set if the key says by itself that it is about skills, as should_trigger does and expected does not.
	isSpecific bool
}

// classifyKey reads a key by its words. A key with an unknown word, such as should_load_references, has no role.
func classifyKey(text string) fieldKey {
	key := fieldKey{text: text, normalized: datafile.NormalizeKey(clipKey(text)), words: SplitWords(clipKey(text))}
	words := key.words
	isModal := modals.HasAny(words)
	isAboutSkills := triggerVerbs.HasAny(words) || skillNouns.HasAny(words)
	isAllowOrLabelWord := func(word string) bool { return allowWords[word] || labelWords[word] }
	switch {
	case slices.Contains(subjectKeys, key.unwrap()) || key.normalized == "skills":
		key.role = subjectRole
	case genericKeys[key.unwrap()]:
		key.role = expectRole
	case slices.Contains(specificLabelKeys, key.normalized), isForeignLabelKey(key):
		key.role = expectRole
		key.isSpecific = true
	case key.normalized == "ambiguouswith",
		allowWords.HasAny(words) && !negators.HasAny(words) && all(words, isAllowOrLabelWord):
		key.role = allowRole
	case !labelWords.HasAll(words):
	case negators.HasAny(words) || slices.Contains(words, "negative"):
		key.role = forbidRole
		key.isSpecific = isAboutSkills
	case isModal:
		key.role = expectRole
		key.isSpecific = isAboutSkills
	case slices.ContainsFunc(words, isPresentVerb) || slices.Contains(words, "positive"):
		key.role = expectRole
	}
	return key
}

// isPresentVerb excludes "triggered", which is the result of a run.
func isPresentVerb(word string) bool { return verbs[word] && !strings.HasSuffix(word, "ed") }

// unwrap returns the normalized key without a prefix such as "vars.".
func (k fieldKey) unwrap() string {
	wrapper, inner, isNested := strings.Cut(k.normalized, ".")
	if isNested && wrapperWords[wrapper] {
		return inner
	}
	return k.normalized
}

// isVague detects a key such as "required" or "target", which is a label only if it holds known skills.
func (k fieldKey) isVague() bool {
	return !k.isSpecific && !verbs.HasAny(k.words) && !genericKeys[k.unwrap()] && k.role == expectRole &&
		!slices.Contains(k.words, "positive")
}

// isRequired reports whether an unclear value is an error even if another field gives a label.
func (k fieldKey) isRequired() bool { return k.role == expectRole && k.isSpecific }

// qualifiesTrigger detects a key such as should_trigger_on_codex, which has no role but could be the label.
func (k fieldKey) qualifiesTrigger() bool {
	return k.role == noRole && modals.HasAny(k.words) && triggerVerbs.HasAny(k.words)
}

// IsLabelKey reports whether an importer reads a field under this key as a label or a result, or checks
// it against a label.
func IsLabelKey(text string) bool {
	key := classifyKey(text)
	return key.role != noRole || key.qualifiesTrigger() || isMistypedLabelKey(key) ||
		slices.Contains(resultKeys, key.normalized) || key.normalized == "assert"
}

var (
	promptWords = NewWordSet(`query prompt q text input utterance message request question task phrase ask says said
		instruction user`)
	// noteWords mark a field that describes a case, and so is not its prompt.
	noteWords = NewWordSet(`id name title description desc note notes comment reason reasoning rationale why because
		explanation category type kind tag tags class source expected expect output answer response result behavior
		behaviour system context language lang locale file path criteria rubric purpose summary`)
)

// isPromptKey reports whether a key such as "utterance" or "user_message" says that it holds the prompt.
func isPromptKey(key string) bool {
	words := SplitWords(dropRemark(clipKey(key)))
	if len(words) == 0 || len(words) > 3 {
		return false
	}
	last := words[len(words)-1]
	return (promptWords[last] || foreignPromptWords[last]) && !noteWords.HasAny(words)
}

// classes are the values of the documented field "class".
var classes = map[string]struct {
	name  string
	label Label
}{
	"shouldtrigger":         {"should_trigger", Positive},
	"shouldnottrigger":      {"should_not_trigger", Negative},
	"askclarifyingquestion": {"ask_clarifying_question", Negative},
	"routetogovernance":     {"route_to_governance", Negative},
	"blockedbyrisk":         {"blocked_by_risk", Negative},
}

// ParseClass returns the canonical name and the label of an audit class, or zero values for any other text.
func ParseClass(text string) (string, Label) {
	class := classes[datafile.NormalizeKey(text)]
	return class.name, class.label
}
