package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

var templateVariable = regexp.MustCompile(`\{\{\s*(\w+)\s*\}\}`)

func isFileReference(text string) bool { return strings.HasPrefix(text, "file://") }

// listTests returns the tests of a promptfoo configuration, or of a file that is only a list of tests.
func listTests(root *datafile.Node) []*datafile.Node {
	if root.Kind == datafile.List {
		return root.Children
	}
	return root.Get("tests").AsList()
}

func isPromptfoo(root *datafile.Node) bool {
	hasOtherCases := root.Get(positiveKeys...) != nil || root.Get(negativeKeys...) != nil || root.Get("cases") != nil
	return !hasOtherCases && slices.ContainsFunc(listTests(root), func(test *datafile.Node) bool {
		return test.Get("vars") != nil || isFileReference(test.Text) || assertsSkill(test) ||
			test.Get("assert").Items() != nil && test.Get(queryKeys...) == nil
	})
}

// importPromptfoo labels each test by its skill-used and not-skill-used assertions, and by its label fields.
func importPromptfoo(root *datafile.Node, source Source) (*File, error) {
	file := &File{Format: "promptfoo", Data: root}
	file.DeclaredSkill, _ = findDeclaredSkill(root)
	source.Owner = cmp.Or(file.DeclaredSkill, source.Owner)
	tests, err := applyDefaults(listTests(root), root.Get("defaulttest"))
	if err != nil {
		return nil, err
	}
	reader := promptfooReader{Source: source}
	reader.isRouterTest = slices.ContainsFunc(tests, func(test *datafile.Node) bool {
		return !assertsSkill(test) && source.Skills.Contains(findEqualsAssertion(test).Value())
	})
	// A router's template asks for the name of a skill, so it is not what a user would send.
	if source.QueryKey == "" && !reader.isRouterTest {
		if err := applyTemplate(tests, root.Get("prompts").AsList()); err != nil {
			return nil, &Rejection{Err: err, Evidence: TriggerLabels}
		}
	}
	list := caseList{items: tests, line: root.Line, key: "tests", isMain: true}
	list.isAboutTriggers = isNamedForTriggers(source.Path)
	result := newTable(list, source, source.Skills.Contains).read(reader.readAssertions)
	file.Evidence = result.assessEvidence()
	if reader.isRouterTest || slices.ContainsFunc(tests, assertsSkill) {
		file.Evidence = TriggerLabels
	}
	result.cases = slices.DeleteFunc(result.cases, func(c Case) bool {
		if isFileReference(c.Query) {
			result.skipped = append(result.skipped, NewCaseError(c.Line, "", c.Query, errPromptInFile))
		}
		return isFileReference(c.Query)
	})
	file.addTable(result, source)
	err = result.err
	switch {
	case err == nil && len(file.Cases) == 0:
		err = fmt.Errorf(`every case is left out; %w; add "should_trigger": true or false to the vars of each test`,
			result.skipped[0])
	case err == nil:
		err = file.finish(source)
	}
	if err != nil {
		return nil, &Rejection{Err: err, Evidence: file.Evidence}
	}
	return file, nil
}

// applyDefaults returns copies of the tests with the vars and assertions of defaultTest.
func applyDefaults(tests []*datafile.Node, defaults *datafile.Node) ([]*datafile.Node, error) {
	var completed []*datafile.Node
	valueCount := 0
	for _, test := range tests {
		if test.Kind != datafile.Object {
			rejection := &Rejection{Err: datafile.Errorf(test.Line,
				"the tests are in %.80q, which is not followed; if it holds data, pass it to --eval-set", test.Text)}
			if slices.ContainsFunc(tests, assertsSkill) {
				rejection.Evidence = TriggerLabels
			}
			return nil, rejection
		}
		vars := &datafile.Node{Kind: datafile.Object, Key: "vars"}
		vars = vars.WithDefaults(test.Get("vars"), defaults.Get("vars"))
		assertions := &datafile.Node{Kind: datafile.List, Key: "assert", Children: listAssertions(test)}
		if test.Get("options").Get("disabledefaultasserts").Value() != "true" {
			assertions.Children = append(assertions.Children, listAssertions(defaults)...)
		}
		valueCount += len(vars.Children) + len(assertions.Children)
		if valueCount > datafile.MaxValues {
			return nil, datafile.ErrTooManyValues
		}
		merged := &datafile.Node{Kind: datafile.Object, Line: test.Line, Children: []*datafile.Node{vars, assertions}}
		completed = append(completed, merged.WithDefaults(test))
	}
	return completed, nil
}

// listAssertions returns the assertions of a test, including the members of an assert-set.
func listAssertions(test *datafile.Node) []*datafile.Node {
	var assertions []*datafile.Node
	for _, assertion := range test.Get("assert", "assertions").Items() {
		if assertion.Get("type").Value() == "assert-set" && assertion.Get("threshold") == nil {
			assertions = append(assertions, listAssertions(assertion)...)
		} else {
			assertions = append(assertions, assertion)
		}
	}
	return assertions
}

// applyTemplate adds to each test the field "prompts": the only template, with the test's variables.
func applyTemplate(tests, templates []*datafile.Node) error {
	if len(templates) == 0 {
		return nil
	}
	template := templates[0].Value()
	literalText := templateVariable.ReplaceAllString(template, "")
	if len(templates) > 1 || template == "" || isFileReference(template) ||
		strings.Contains(literalText, "{{") || strings.Contains(literalText, "{%") {
		return checkTemplateUnused(tests, templates[0])
	}
	byteCount := 0
	for _, test := range tests {
		query := datafile.NewString("prompt", "", test.Line)
		missingVariable := ""
		byteCount += len(template)
		query.Text = templateVariable.ReplaceAllStringFunc(template, func(reference string) string {
			variable := test.Get("vars").Get(datafile.NormalizeKey(strings.Trim(reference, "{}")))
			byteCount += len(variable.Value())
			if variable == nil || len(variable.Children) > 0 || byteCount > 4*datafile.MaxBytes {
				missingVariable = reference
				return reference
			}
			query.Truncated += variable.Truncated
			return variable.Text
		})
		switch {
		case byteCount > 4*datafile.MaxBytes:
			return datafile.Errorf(test.Line, "the prompts expand to more than a file may hold")
		case missingVariable != "" && assertsSkill(test):
			return datafile.Errorf(test.Line, "the test has no text for %s in the prompt; add it to vars", missingVariable)
		case missingVariable == "" && test.Get(queryKeys...) == nil:
			test.Children = append(test.Children, query)
		}
	}
	return nil
}

// checkTemplateUnused rejects tests that assert a skill, if their prompts come from a template that cannot be applied.
func checkTemplateUnused(tests []*datafile.Node, template *datafile.Node) error {
	index := slices.IndexFunc(tests, assertsSkill)
	if index < 0 || tests[index].Get(queryKeys...) != nil {
		return nil
	}
	var promptKeys, otherKeys []string
	for _, variable := range tests[index].Get("vars").Items() {
		if isPromptKey(variable.Key) {
			promptKeys = append(promptKeys, "vars."+variable.Key)
		} else {
			otherKeys = append(otherKeys, "vars."+variable.Key)
		}
	}
	if len(promptKeys) == 0 {
		promptKeys = otherKeys
	}
	err := datafile.Errorf(template.Line, `"prompts" is not one template of plain {{variables}}; replace it with one`)
	return &keyChoiceError{error: err, queryKeys: promptKeys}
}

func assertsSkill(test *datafile.Node) bool {
	return slices.ContainsFunc(listAssertions(test), func(assertion *datafile.Node) bool {
		return strings.HasSuffix(assertion.Get("type").Value(), "skill-used")
	})
}

// findEqualsAssertion returns the value that the output of a test must equal, or nil.
func findEqualsAssertion(test *datafile.Node) *datafile.Node {
	for _, assertion := range listAssertions(test) {
		if assertion.Get("type").Value() == "equals" {
			return assertion.Get("value")
		}
	}
	return nil
}

type promptfooReader struct {
	Source
	// isRouterTest is set if the output of some test must equal the name of a skill. Such values are then labels.
	isRouterTest bool
}

// readAssertions reads skill-used and not-skill-used. A value is a name, a list of names, or an object with a name or
// a glob and bounds on the number of calls.
func (p promptfooReader) readAssertions(test *datafile.Node) (expectation, error) {
	if output := findEqualsAssertion(test); p.isRouterTest && output != nil && !assertsSkill(test) {
		value := parseLabelValue(output, p.Skills.Contains)
		if value.isUnclear || len(value.names) == 0 && !value.saysNone {
			return expectation{}, datafile.Errorf(output.Line,
				`the "equals" assertion expects %s, and others expect skills; use a skill's name or "none"`, quoteValue(output))
		}
		return expectation{expected: value.names, saysNone: value.saysNone, hasExpectedField: true, key: "assert.equals"}, nil
	}
	stated := expectation{key: "assert.skill-used"}
	requiredCount := 0
	for _, assertion := range listAssertions(test) {
		if err := checkSpelling(assertion.Get("type"), "skillused", "notskillused"); err != nil {
			return stated, err
		}
		kind := assertion.Get("type").Value()
		if kind != "skill-used" && kind != "not-skill-used" {
			continue
		}
		value := assertion.Get("value")
		names, err := p.resolveAssertedSkills(value)
		minCalls := value.Get("min").Value()
		maxCalls := value.Get("max").Value()
		isForbidden := kind == "not-skill-used" || maxCalls == "0"
		switch {
		case isForbidden && value.Get("pattern").Value() == "*":
			stated.hasExpectedField = true
			stated.saysNone = true
		case err != nil:
			return stated, err
		case isForbidden:
			stated.forbidden = append(stated.forbidden, names...)
		case minCalls == "0" || minCalls == "" && maxCalls != "": // a call is allowed, not expected
		default:
			stated.hasExpectedField = true
			stated.expected = append(stated.expected, names...)
			requiredCount += len(value.AsList())
		}
	}
	stated.expectsAll = requiredCount > 1
	return stated, nil
}

func (p promptfooReader) resolveAssertedSkills(value *datafile.Node) ([]string, error) {
	if value == nil {
		return nil, skipError("its assertion names no skill")
	}
	if value.Kind == datafile.Object && value.Get("name") == nil {
		return matchGlob(value.Get("pattern").Value(), p.Skills.ListNearest(p.Path))
	}
	names, areNames := ParseSkillNames(cmp.Or(value.Get("name"), value))
	if !areNames || len(names) == 0 {
		return nil, skipError("its assertion holds something other than skills' names")
	}
	return names, nil
}
