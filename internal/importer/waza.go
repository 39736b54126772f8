package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"trigger-probe/internal/datafile"
)

// wazaFixtureDirectory holds the files that the tasks of a suite name.
const wazaFixtureDirectory = "fixtures"

// isWazaSuite detects an eval.yaml whose "tasks" are globs of task files.
func isWazaSuite(root *datafile.Node) bool {
	globs := root.Get("tasks").Items()
	return len(globs) > 0 && all(globs, func(glob *datafile.Node) bool {
		return strings.HasSuffix(glob.Value(), ".yaml") || strings.HasSuffix(glob.Value(), ".yml")
	})
}

func isWazaTask(root *datafile.Node) bool {
	return root.Get("inputs").Get("prompt") != nil &&
		(root.Get("expected").Get("shouldtrigger") != nil || root.Get("graders") != nil)
}

// importWazaSuite reads each task that the globs match as one case.
func importWazaSuite(root *datafile.Node, source Source) (*File, error) {
	s := newSuite("waza", "inputs.prompt")
	s.DeclaredSkill, _ = findDeclaredSkill(root)
	s.Data.Children = []*datafile.Node{root}
	names, err := expandTaskGlobs(root.Get("tasks"), source)
	if err != nil {
		return nil, &Rejection{Err: err, Evidence: GenericLabels}
	}
	for _, name := range names {
		var c Case
		task, err := readYAML(source.Files, path.Join(source.Directory, name))
		if err == nil {
			c, err = s.readWazaTask(task, root.Get("graders").Items())
		}
		c.FixtureDirectory = wazaFixtureDirectory
		if err := s.addCase(name, task, c, err); err != nil {
			return nil, err
		}
	}
	return s.finishSuite()
}

// expandTaskGlobs returns the paths of the task files, relative to the suite.
func expandTaskGlobs(globs *datafile.Node, source Source) ([]string, error) {
	if source.Files == nil {
		return nil, datafile.Errorf(globs.Line, "the tasks are in other files, which only a load from disk reads")
	}
	var names []string
	for _, glob := range globs.Children {
		base, pattern := doublestar.SplitPattern(path.Clean(glob.Value()))
		files, err := fs.Sub(source.Files, path.Join(source.Directory, base))
		if err != nil || path.IsAbs(base) {
			return nil, datafile.Errorf(glob.Line, "the tasks %.80q are outside the repository; move them into it", glob.Value())
		}
		matches, err := doublestar.Glob(files, pattern, doublestar.WithNoFollow())
		if err != nil || len(matches) == 0 {
			return nil, datafile.Errorf(glob.Line, "no file in the repository matches the tasks %.80q; correct the glob",
				glob.Value())
		}
		slices.Sort(matches)
		for _, match := range matches {
			names = append(names, path.Join(base, match))
		}
		if len(names) > datafile.MaxCases {
			return nil, datafile.ErrTooManyCases
		}
	}
	return Distinct(names), nil
}

func importWazaTask(root *datafile.Node) (*File, error) {
	s := newSuite("waza", "inputs.prompt")
	c, err := s.readWazaTask(root, nil)
	c.FixtureDirectory = path.Join("..", wazaFixtureDirectory)
	if err := s.addCase("", root, c, err); err != nil {
		return nil, err
	}
	s.Data = root
	return s.finishSuite()
}

// readWazaTask labels a task by expected.should_trigger and by its trigger and skill_invocation graders.
func (s *suite) readWazaTask(task *datafile.Node, suiteGraders []*datafile.Node) (Case, error) {
	var statements []expectation
	if field := task.Get("expected").Get("shouldtrigger"); field != nil {
		statements = append(statements, expectation{label: ParseBoolean(field.Value()), key: "expected.should_trigger"})
	}
	for _, grader := range slices.Concat(task.Get("graders").Items(), suiteGraders) {
		config := cmp.Or(grader.Get("config"), grader)
		if err := checkSpelling(grader.Get("type"), "trigger", "skillinvocation"); err != nil {
			return Case{}, err
		}
		switch grader.Get("type").Value() {
		case "trigger":
			label, _ := parseYesOrNo(config.Get("mode").Value())
			statements = append(statements, expectation{label: label, key: "graders.trigger"})
			if skillPath := config.Get("skillpath").Value(); path.Base(skillPath) == "SKILL.md" {
				if name := path.Base(path.Dir(skillPath)); IsSkillName(name) {
					s.DeclaredSkill = cmp.Or(s.DeclaredSkill, name)
				}
			}
		case "skill_invocation":
			stated := expectation{key: "graders.skill_invocation", expectsAll: true}
			stated.expected, _ = ParseSkillNames(config.Get("requiredskills"))
			stated.forbidden, _ = ParseSkillNames(config.Get("forbiddenskills"))
			stated.saysNone = config.Get("requiredskills") != nil && stated.isEmpty() && config.Get("requiredskills").IsBlank()
			stated.hasExpectedField = len(stated.expected) > 0 || stated.saysNone
			statements = append(statements, stated)
		}
	}
	c, promptErr := readPrompt(task.Get("inputs").Get("prompt"), "inputs.prompt")
	switch {
	case len(statements) == 0 && (task.Get("inputs") != nil || task.Get("prompt") != nil):
		return c, errNotATriggerTest
	case promptErr != nil && task.Get("inputs").Get("promptfile") != nil:
		return c, errPromptInFile
	case promptErr != nil:
		return c, promptErr
	}
	var total expectation
	for _, stated := range statements {
		s.LabelFields.add(stated.key)
		err := total.add(stated)
		if stated.isEmpty() {
			err = errors.New(stated.key + " is not a clear label")
		}
		if err != nil {
			return c, datafile.Errorf(c.Line, "%w; correct the task", err)
		}
	}
	total.applyTo(&c)
	c.Fields = newObject("", task.Get("id"), task.Get("inputs").Get("files"))
	return c, nil
}
