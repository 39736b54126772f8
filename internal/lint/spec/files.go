package spec

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/text"
)

func brokenLinks(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, ref := range check.Walk(u).Refs {
		if ref.Reach != check.Nowhere || ref.Invoked {
			continue
		}
		hit := ref.Graded(u, "leads nowhere")
		actual := inOtherCase(u, ref.Target)
		switch {
		case u.Exists(u.Dir, ref.Target):
			hit.Cause = "counted from the skill's folder"
			hit.Observed += " from this file; it is written as if from the skill's folder"
		case ref.File != u.Path():
		case actual != "" && actual != ref.Target:
			hit.Cause = "another letter case"
			hit.Observed += ", though " + check.Quote(actual) + " exists"
		case u.Exists(u.Dir, "..", ref.Target):
			hit.Cause = "counted from the folder above"
			hit.Observed += `; it lacks a "../"`
		}
		hits = append(hits, hit)
	}
	return hits
}

type place struct {
	file string
	line int
}

// deadLines are those on which a link or a script is reported already.
var deadLines = lint.Once(func(u *lint.Unit) map[place]bool {
	dead := map[place]bool{}
	for _, ref := range check.Walk(u).Refs {
		if ref.Reach == check.Nowhere {
			dead[place{ref.File, ref.Line}] = true
		}
	}
	return dead
})

// deletedCitations goes beyond links. Any other path in a skill's text may mean
// a file of the user's project, but not one that the skill itself had until now.
func deletedCitations(u *lint.Unit) []lint.Hit {
	if len(u.Deleted) == 0 {
		return nil
	}
	var hits []lint.Hit
	for _, file := range check.Walk(u).Files {
		for _, line := range file.Doc().Lines {
			for path := range check.Paths(line.Visible()) {
				isDeleted := u.Deleted[filepath.Join(u.Dir, path)] ||
					u.Deleted[filepath.Join(filepath.Dir(file.Path), path)]
				if isDeleted && !deadLines(u)[place{file.Path, line.Number}] {
					observed := "the change deleted " + check.Quote(path)
					hits = append(hits, lint.Hit{File: file.Path, Line: line.Number, Observed: observed})
				}
			}
		}
	}
	return hits
}

var (
	fileName = check.Pattern(`^[\pL\pN_./-]+\.[A-Za-z]{1,5}$`)
	examples = check.Words("example*")
	// showsSamples marks the name of a skill that is about writing others.
	showsSamples = check.Substrings("skill", "template", "plugin-")
	// sendsToFile comes before a file that the model is to open or run.
	sendsToFile = check.Words("read", "load", "see", "consult", "follow", "open", "run")
	// needNotExist marks a file that is an example, is yet to be written, or belongs to something else.
	needNotExist = check.Words(
		"example*", "e.g.", "such as", "like", "never", "not", "no", "old", "former*", "removed", "retired",
		"creat*", "write", "writes", "save*", "store*", "generat*", "add", "append*", "move*", "extract*",
		"optional*", "if", "exist*", "present", "available", "planned", "todo",
		"skill", "skills", "plugin", "repo", "repository", "project", "upstream", "its", "their")
)

// missingFiles looks at the paths that the prose of SKILL.md names without linking to them.
func missingFiles(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	seen := map[string]bool{}
	for _, line := range u.Doc().Lines {
		for named := range check.Paths(line.Prose) {
			if seen[named] || deadLines(u)[place{u.Path(), line.Number}] || !fileName().MatchString(named) {
				continue
			}
			seen[named] = true
			if !u.Exists(check.Holder(u, named), named) {
				passage := cmp.Or(passages(u)[line.Number], line.Prose)
				hits = append(hits, missingFile(u, named, line.Number, passage)...)
			}
		}
	}
	return hits
}

// passages holds by line the paragraph that it belongs to. A row of a table with a column of examples says so.
var passages = lint.Once(func(u *lint.Unit) map[int]string {
	byLine := map[int]string{}
	for _, paragraph := range u.Doc().Paragraphs {
		for line := paragraph.Line; line <= paragraph.EndLine; line++ {
			byLine[line] = paragraph.Text
		}
	}
	for _, table := range u.Doc().Tables {
		if slices.ContainsFunc(table.Header.Cells, examples.In) {
			for _, row := range table.Rows {
				byLine[row.Line] = "For example: " + strings.Join(row.Cells, " | ")
			}
		}
	}
	return byLine
})

// missingFile decides by the passage that names it how sure it is that a file should be there.
func missingFile(u *lint.Unit, named string, line int, passage string) []lint.Hit {
	before, after, _ := strings.Cut(passage, named)
	if strings.HasPrefix(strings.TrimPrefix(after, "`"), "](") {
		return nil // it is only the text of a link
	}
	switch actual := inOtherCase(u, named); actual {
	case "", u.Name:
	case named:
		return lint.At(line, "%s is a symlink that leads nowhere", check.Quote(named))
	default:
		return lint.At(line, "%s does not exist, though %s does", check.Quote(named), check.Quote(actual))
	}
	folder, _, inFolder := strings.Cut(named, "/")
	isReference := folder == "references" || folder == "reference" && u.Exists(u.Dir, "references")
	if !inFolder || folder == ".." || !isReference && !u.Exists(u.Dir, folder) {
		return nil
	}
	hits := lint.At(line, "%s does not exist", check.Quote(named))
	hits[0].Cause = named + " in " + u.Folder
	before = before[max(0, len(before)-300):]
	isOrder := sendsToFile.In(before) && len(before) <= len("**Always read** `")
	isMeant := strings.HasPrefix(folder, "reference") && lint.IsMarkdown(named) || sendsToFile.In(before)
	mayBeExample := needNotExist.In(before+" "+text.Clip(after, 30)) || showsSamples.In(u.Folder)
	isSiblings := slices.ContainsFunc(slices.Concat(siblingsIn(u, before+" "+text.Clip(after, 60)), namedSkills(u)),
		func(sibling string) bool { return u.Exists(u.Dir, "..", sibling, named) })
	if !isMeant || check.Placeholder().MatchString(named) || mayBeExample && !isOrder || isSiblings {
		return check.As(lint.Style, hits)
	}
	return hits
}

// inOtherCase is the path in the skill's folder that differs only in letter case, or "".
func inOtherCase(u *lint.Unit, named string) string {
	actual := ""
	for name := range strings.SplitSeq(named, "/") {
		entries, _ := u.List(filepath.Join(u.Dir, actual)) // what cannot be listed has no such entry
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
		if i < 0 {
			return ""
		}
		actual = path.Join(actual, entries[i].Name())
	}
	return actual
}

// siblingsIn returns the folders beside the skill's that some prose names.
func siblingsIn(u *lint.Unit, prose string) []string {
	endsName := func(r rune) bool { return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := slices.Compact(slices.Sorted(strings.FieldsFuncSeq(prose, endsName)))
	return slices.DeleteFunc(words, func(word string) bool { return !u.Exists(u.Dir, "..", word) })
}

var skillName = check.Pattern("[\\w-]+[`*]* skill\\b")

// namedSkills are the siblings that the body calls a skill, as in "load the tea skill".
var namedSkills = lint.Once(func(u *lint.Unit) []string {
	return siblingsIn(u, strings.Join(skillName().FindAllString(u.File.Body, -1), " "))
})

func deepReferences(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, file := range check.Walk(u).Files {
		depth := len(file.Via)
		if depth > 2 && lint.IsMarkdown(file.Path) && !strings.Contains(u.File.Body, file.Via[depth-1]) {
			hits = append(hits, lint.Hit{File: file.Path, Observed: "reached only through " + file.Via[depth-2]})
		}
	}
	return hits
}
