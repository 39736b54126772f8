package evalset

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"slices"

	"trigger-probe/internal/datafile"
	"trigger-probe/internal/importer"
)

// A search meets many files that are not trigger eval sets of the known skills. This file tells them apart.

var (
	testDirectories    = importer.NewWordSet("eval evals evaluation evaluations test tests testing")
	fixtureDirectories = importer.NewWordSet("fixtures testdata")
	// reportWords name the files that a run leaves behind, and those that only describe sets.
	reportWords = importer.NewWordSet("result results report reports output outputs runs baseline schema template")

	triggerKeyInText = regexp.MustCompile(`(?i)(should|expect|must)\w{0,2}[ _-]?(not[ _-]?)?` +
		`(trig|fire|activat|invoke|load|skill)|skill-used|negatives?["']?\s*[:=]|no[nt]?[_-]trigger`)
	expectedNameInText = regexp.MustCompile(`(?i)(?:expect\w*|label)["']?\s*[:=][\s\["']*([\w:.-]+)`)
	outputKeyInText    = regexp.MustCompile(
		`(?i)expected_?(output|behaviou?r)|assert|expectations|rubric|criteria|graders`)
	genericKeyInText = regexp.MustCompile(`(?i)\b(expected|label)["']?\s*[:=]\s*["']?\w+["']?\s*[,}\n]`)
	// unclosedJSON matches an indented JSON text whose last line is not its closing bracket.
	unclosedJSON    = regexp.MustCompile(`(?s)\A\s*[{\[].*\n[ \t]+\S[^\n]*\s*\z`)
	resultKeyInText = regexp.MustCompile(`"(trigger_rate|triggered|passed|pass)"\s*:`)
)

func splitStem(path string) []string { return importer.SplitWords(getStem(path)) }

// isNamedAsSet reports whether a file's name has only generic words, one of them such as "eval", or names a skill.
func (l *loadState) isNamedAsSet(path string) bool {
	stem := getStem(path)
	return l.skills.findInName(stem) != "" || l.skills.findGenericSkillName(path) != "" ||
		importer.IsGenericName(stem) && importer.EvalWords.HasAny(splitStem(path))
}

// isNamedForTriggers reports whether a path says that its file tests triggers, as evals/triggers.json does.
func (l *loadState) isNamedForTriggers(path string) bool {
	skillWords := importer.NewWordSet(importer.SplitWords(l.skills.findInName(getStem(path)))...)
	words := slices.DeleteFunc(splitStem(path), skillWords.Has)
	directories := splitPath(filepath.Dir(path))
	isTestWord := func(word string) bool { return importer.EvalWords[word] && !importer.RoutingWords[word] }
	isTest := testDirectories.HasAny(directories) || slices.ContainsFunc(words, isTestWord)
	if parent := directories[len(directories)-1]; importer.IsGenericName(parent) {
		words = append(words, importer.SplitWords(parent)...)
	}
	return isTest && importer.RoutingWords.HasAny(words) && l.isNamedAsSet(path) && !guideDirectories.HasAny(directories)
}

// namesKnownSkills reports whether names, which the labels of a file expect, are skills. One known name is enough for
// labels that are stated to be about triggers. Other labels may be the classes of a classifier, so most must be known.
func (l *loadState) namesKnownSkills(names []string, evidence importer.Evidence, path string) bool {
	names = importer.Distinct(names)
	knownCount := len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !l.skills.Contains(name) }))
	switch {
	case evidence == importer.TriggerLabels:
		return knownCount > 0
	case l.isNamedForTriggers(path):
		return knownCount > 0 && 2*knownCount >= len(names)
	}
	return 2*knownCount > len(names)
}

// mayBeSet reports whether a source that failed to load may be a trigger eval set of the known skills.
// isSelected is set if the user chose the file by its directory or a glob, so that its name is no evidence.
func (l *loadState) mayBeSet(s *source, isSelected bool) bool {
	if !isSelected && reportWords.HasAny(splitStem(s.path)) && !l.isNamedAsSet(s.path) {
		return false
	}
	if rejection, isRejected := errors.AsType[*importer.Rejection](s.err); isRejected {
		return l.mayBeRejectedSet(s.path, rejection, isSelected)
	}
	data, err := readSetFile(s.path)
	isNamed := isSelected || l.isNamedAsSet(s.path)
	switch {
	case len(s.caseNames) > 0 || !importer.HasKnownExtension(s.path): // a directory
		return true
	case err != nil || errors.Is(s.err, datafile.ErrEmpty):
		return isNamed || importer.RoutingWords.HasAny(splitStem(s.path))
	case resultKeyInText.Match(data):
		return false
	case triggerKeyInText.Match(data) || l.isNamedForTriggers(s.path) || l.expectsKnownSkill(data):
		return true
	}
	// The file may have been cut before its first label.
	isInTestDirectory := testDirectories.HasAny(splitPath(filepath.Dir(s.path)))
	isOtherEval := outputKeyInText.Match(data) && !unclosedJSON.Match(data) || genericKeyInText.Match(data)
	return (isSelected || isNamed && isInTestDirectory) && !isOtherEval
}

// mayBeRejectedSet is mayBeSet for a file that was decoded.
func (l *loadState) mayBeRejectedSet(path string, rejection *importer.Rejection, isSelected bool) bool {
	switch {
	case rejection.Evidence == importer.RunResults:
		return false
	case rejection.Evidence >= importer.GenericLabels && len(rejection.ExpectedNames) > 0 &&
		(!isSelected || l.isInSkill(path)):
		return l.namesKnownSkills(rejection.ExpectedNames, rejection.Evidence, path)
	case rejection.Evidence == importer.TriggerLabels:
		return true
	case rejection.Evidence == importer.GenericLabels:
		return isSelected || l.isNamedForTriggers(path)
	}
	// It has no label. YAML and CSV stay valid when they are cut before the first one.
	data, _ := readSetFile(path) // a directory of cases has no text
	text := bytes.TrimSpace(data)
	lastLine := text[bytes.LastIndexByte(text, '\n')+1:]
	isCut := (isSelected || l.isNamedAsSet(path)) && triggerKeyInText.Match(lastLine)
	return len(text) > 0 && (isCut || l.isNamedForTriggers(path)) && !outputKeyInText.Match(text)
}

func isInFixtureDirectory(path string) bool {
	return fixtureDirectories.HasAny(splitPath(filepath.Dir(path)))
}

// isTestData reports whether a file is a fixture of the repository's own tests, which may be invalid on purpose.
func (l *loadState) isTestData(path string) bool {
	return isInFixtureDirectory(path) &&
		(!l.isNamedAsSet(path) || l.skills.isDerivedDir[l.skills.findEnclosingSkill(path).Dir])
}

func (l *loadState) isInSkill(path string) bool { return l.skills.findEnclosingSkill(path).Name != "" }

// expectsKnownSkill searches text that cannot be decoded for a field such as "expected": "pdf".
func (l *loadState) expectsKnownSkill(data []byte) bool {
	const maxMatches = 100
	return slices.ContainsFunc(expectedNameInText.FindAllSubmatch(data, maxMatches), func(match [][]byte) bool {
		return l.skills.Contains(string(match[1]))
	})
}

// listMeasuredNames returns the subjects of a file's sets, and whether every one is named by a case.
func listMeasuredNames(sets []Set) (names []string, isRouting bool) {
	isOwnPositive := func(c Case) bool { return c.Label == Positive && c.needsOwner() }
	isRouting = true
	for _, set := range sets {
		names = append(names, set.Subjects()...)
		isRouting = isRouting && !slices.ContainsFunc(set.Cases, isOwnPositive)
	}
	return names, isRouting
}
