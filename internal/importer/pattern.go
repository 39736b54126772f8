package importer

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"trigger-probe/internal/skillname"
)

// filterSkills returns the skills whose full or bare name matches.
func filterSkills(skills []string, matches func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(skills), func(name string) bool {
		return !matches(name) && !matches(skillname.Bare(name))
	})
}

// matchGlob resolves a promptfoo pattern such as "office:*".
func matchGlob(glob string, skills []string) ([]string, error) {
	names := filterSkills(skills, func(name string) bool {
		isMatch, _ := path.Match(strings.ToLower(glob), strings.ToLower(name)) // a bad pattern matches nothing
		return isMatch
	})
	literal := strings.TrimPrefix(glob, "*:")
	switch {
	case len(names) > 0:
		return names, nil
	case IsSkillName(literal):
		return []string{literal}, nil
	}
	return nil, skipError(fmt.Sprintf("no known skill matches its pattern %.60q", glob))
}

var (
	regexpSyntax = regexp.MustCompile(`\\[A-Za-z]|\[[^\]]*\]|\{[\d,]*\}|\(\?[a-zA-Z]*:?`)
	pluginPrefix = regexp.MustCompile(`\w[\w-]*:`)
	// javaScriptSyntax is valid for `claude plugin eval` and not in Go: lookaround, backreferences and \u escapes.
	javaScriptSyntax = regexp.MustCompile(`\(\?<?[=!]|\\[1-9ku]|\[\^\]`)
	nameInRegexp     = regexp.MustCompile(`\w[\w-]*(:\w[\w-]*)?`)
)

// matchToolInput resolves a grader's input_match, a regular expression for the input of the skill tool.
// It matches the skills nearest to the source, and others only by the literal names in the pattern.
func matchToolInput(pattern string, source Source) ([]string, error) {
	isSkill := source.Skills.Contains
	expression, err := regexp.Compile(pattern)
	if err != nil {
		err = fmt.Errorf("its input_match %.60q cannot be read: %w", pattern, err)
		if javaScriptSyntax.MatchString(pattern) {
			return nil, skipError(err.Error())
		}
		return nil, err
	}
	matches := func(name string) bool {
		return expression.MatchString(name) || expression.MatchString(`{"skill":"`+name+`"}`) ||
			expression.MatchString(`{"skill": "`+name+`"}`)
	}
	prefix := pluginPrefix.FindString(pattern) // the known names lack it
	names := filterSkills(source.Skills.ListNearest(source.Path), func(name string) bool {
		return matches(name) || prefix != "" && !strings.Contains(name, ":") && matches(prefix+name)
	})
	isNearby := len(names) > 0
	literals := strings.ReplaceAll(regexpSyntax.ReplaceAllString(pattern, " "), `\`, "")
	for _, word := range nameInRegexp.FindAllString(literals, 100) {
		isSame := func(name string) bool { return skillname.Same(name, word) }
		if word != "skill" && matches(word) && (!isNearby || isSkill(word) && !slices.ContainsFunc(names, isSame)) {
			names = append(names, word)
		}
	}
	if len(names) == 0 {
		return nil, skipError(fmt.Sprintf("no known skill matches its input_match %.60q", pattern))
	}
	return Distinct(names), nil
}
