package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"trigger-probe/internal/datafile"
)

// A case of `claude plugin eval` is a directory with case.yaml, or prompt.md and graders/*.md, or both.
const (
	PluginCaseFile         = "case.yaml"
	PluginPromptFile       = "prompt.md"
	PluginGradersDirectory = "graders"

	pluginEvalFormat = "claude plugin eval"
)

func isPluginCase(root *datafile.Node) bool {
	return root.Get("graders") != nil && root.Get("execution").Get("prompt") != nil
}

// importPluginCase reads a case.yaml that is complete by itself.
func importPluginCase(root *datafile.Node, source Source) (*File, error) {
	s := newSuite(pluginEvalFormat, "prompt")
	c, err := s.readPluginCase(root, source)
	if err := s.addCase("", root, c, err); err != nil {
		return nil, err
	}
	s.Data = root
	return s.finishSuite()
}

// ImportPluginCases reads the case directories of those names in source.Directory as one file.
func ImportPluginCases(directories []string, source Source) (*File, error) {
	s := newSuite(pluginEvalFormat, "prompt")
	for _, directory := range directories {
		var c Case
		root, name, err := readCaseDirectory(source.Files, path.Join(source.Directory, directory))
		if err == nil {
			root = root.WithDefaults(newObject("", datafile.NewString("name", directory, 1)))
			c, err = s.readPluginCase(root, source)
		}
		if _, isSkipped := errors.AsType[skipError](err); isSkipped {
			name = ""
		}
		if err := s.addCase(path.Join(directory, name), root, c, err); err != nil {
			return nil, err
		}
	}
	return s.finishSuite()
}

func (s *suite) readPluginCase(root *datafile.Node, source Source) (Case, error) {
	stated, err := readToolGraders(root.Get("graders").Items(), source)
	if err != nil {
		return Case{}, err
	}
	c, err := readPrompt(root.Get("execution").Get("prompt"), "execution.prompt or a prompt.md")
	if err != nil {
		return c, err
	}
	context := root.Get("context")
	if !context.Get("scaffoldscript").IsBlank() {
		return c, skipError("its scaffold is a script, which is never run")
	}
	if !context.Get("adddirs").IsBlank() {
		c.Problems = append(c.Problems, "add_dirs is not applied")
		c.MissingInput = true
	}
	if !cmp.Or(root.Get("appendsystemprompt"), root.Get("execution").Get("appendsystemprompt")).IsBlank() {
		c.Problems = append(c.Problems, "append_system_prompt is not applied")
	}
	s.LabelFields.add(stated.key)
	stated.applyTo(&c)
	c.Fields = newObject("", datafile.NewString("id", root.Get("name").Value(), 1), context.Get("historyfile"))
	return c, nil
}

// readToolGraders reads the tool_used graders of the skill tool.
func readToolGraders(graders []*datafile.Node, source Source) (expectation, error) {
	stated := expectation{key: "graders.tool_used"}
	for _, grader := range graders {
		err := cmp.Or(checkSpelling(grader.Get("type"), "toolused"), checkSpelling(grader.Get("tool"), "skill"))
		if err != nil {
			return stated, fmt.Errorf("in a grader, %w", err)
		}
		if grader.Get("type").Value() != "tool_used" || grader.Get("tool").Value() != "Skill" {
			continue
		}
		pattern := grader.Get("inputmatch").Value()
		isForbidden := grader.Get("max").Value() == "0"
		if isForbidden && pattern == "" {
			stated.hasExpectedField = true
			stated.saysNone = true
			continue
		}
		if !isForbidden && grader.Get("min").Value() == "0" { // a call is allowed, not expected
			continue
		}
		names, err := matchToolInput(pattern, source)
		switch {
		case err != nil:
			return stated, err
		case isForbidden:
			stated.forbidden = append(stated.forbidden, names...)
		default:
			stated.expectsAll = len(stated.expected) > 0
			stated.hasExpectedField = true
			stated.expected = append(stated.expected, names...)
		}
	}
	if stated.isEmpty() {
		return stated, errNotATriggerTest
	}
	// One grader may require any skill, and another forbid one of them.
	isForbidden := NewWordSet(stated.forbidden...)
	if others := slices.DeleteFunc(slices.Clone(stated.expected), isForbidden.Has); len(others) > 0 {
		stated.expected = others
	}
	return stated, nil
}

// readCaseDirectory joins the files of a case into the tree of one case.yaml. It also returns the name of the file
// that holds the prompt, or of the one at fault.
func readCaseDirectory(files fs.FS, directory string) (root *datafile.Node, name string, err error) {
	exists := func(name string) bool {
		_, err := fs.Lstat(files, path.Join(directory, name))
		return err == nil
	}
	root = newObject("")
	name = PluginCaseFile
	if exists(PluginCaseFile) {
		root, err = readYAML(files, path.Join(directory, PluginCaseFile))
		if err != nil {
			return nil, name, err
		}
	}
	graders := &datafile.Node{Kind: datafile.List, Key: "graders", Children: root.Get("graders").Items()}
	entries, err := fs.ReadDir(files, path.Join(directory, PluginGradersDirectory))
	if err != nil && exists(PluginGradersDirectory) {
		return nil, PluginGradersDirectory, err
	}
	for _, entry := range entries {
		graderName := path.Join(PluginGradersDirectory, entry.Name())
		if path.Ext(graderName) != ".md" {
			continue
		}
		grader, _, err := readPage(files, path.Join(directory, graderName))
		if err != nil {
			return nil, graderName, err
		}
		graders.Children = append(graders.Children, grader)
	}
	joined := newObject("", graders)
	if exists(PluginPromptFile) {
		name = PluginPromptFile
		frontmatter, prompt, err := readPage(files, path.Join(directory, PluginPromptFile))
		if err != nil {
			return nil, name, err
		}
		joined.Children = append(joined.Children, newObject("execution", prompt).WithDefaults(root.Get("execution")))
		joined = joined.WithDefaults(frontmatter)
	}
	return joined.WithDefaults(root), name, nil
}

// readPage returns the frontmatter of a Markdown file, and its body under the key "prompt".
func readPage(files fs.FS, name string) (frontmatter, body *datafile.Node, err error) {
	text, err := readText(files, name)
	if err != nil {
		return nil, nil, err
	}
	frontmatter, bodyText, err := splitFrontmatter(text)
	if err == nil && bytes.HasPrefix(bodyText, []byte("---\n")) {
		err = datafile.Errorf(1, `the frontmatter has no closing "---"; add it`)
	}
	start := len(bodyText) - len(bytes.TrimLeft(bodyText, " \t\n"))
	return frontmatter, datafile.NewString("prompt", string(bodyText), datafile.LineAt(bodyText, start)), err
}
