package check

import (
	"path/filepath"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/skill"
)

// Lengths of a SKILL.md in lines. The longer it is, the more of it is explanation.
const (
	LongestRecipe    = 40  // up to here, every command is a step
	LongestProcedure = 150 // beyond this it is a guide, whose commands are examples
)

// Graded is Hit for a reference that cannot be followed. Under the default
// profile, one that is likely an example or is meant so is only a note.
func (r Ref) Graded(u *lint.Unit, is string) lint.Hit {
	hit := r.Hit(is)
	// Two skills that lack a file of one name are two causes, unless one is a copy or the file is shared.
	if skill.Within(u.Dir, r.written()) {
		hit.Cause = hit.Observed + " in " + u.Folder
	}
	if u.Profile == lint.ClaudeCode && r.mayBeMeant(u) {
		hit.Severity = lint.Style
	}
	return hit
}

// written is where a link points, whether or not anything is there.
func (r Ref) written() string { return filepath.Join(filepath.Dir(r.File), r.Target) }

var (
	// sampleFile holds text for some other place, and its links start from there.
	sampleFile = Substrings("template", "example", "sample", "assets/")
	// Placeholder matches a path that stands for any.
	Placeholder = Pattern(`(?i)^[^.]*[^./]$|path/to|\.\.\.|…|xxx|\bxx\b|nnn|yyyy|\d{4}-?\d\d-?\d\d|[\[\]*\\]` +
		`|/(?:file(?:name)?|name|topic|foo|bar|x|\d+-\d+)\.\w+$`)
	ownFiles = Substrings("reference", "scripts/", "skill.md")
	madeBy   = Words("created", "generated", "written", "saved", "save", "write", "output*")
)

// namedInProse holds the paths in the prose of SKILL.md, and whether a line says that the file is yet to be made.
var namedInProse = lint.Once(func(u *lint.Unit) map[string]bool {
	named := map[string]bool{}
	for _, line := range u.Doc().Lines {
		for path := range Paths(line.Prose) {
			isMade := madeBy.In(line.Prose) && !ownFiles.In(path) && !u.Exists(u.Dir, path)
			named[path] = named[path] || isMade
		}
	}
	return named
})

func (r Ref) mayBeMeant(u *lint.Unit) bool {
	isMadeLater, isNamed := namedInProse(u)[strings.TrimPrefix(r.Target, "./")]
	switch {
	case u.Deleted[r.written()], r.Invoked && u.Deleted[filepath.Join(u.Dir, r.Target)]:
		return false
	case r.Reach == Symlinked:
		return skill.Within(u.Root, r.Path)
	case r.Reach == Absolute && u.Exists(u.Root, r.Target): // as GitHub reads it
		return true
	case r.Reach == Nowhere && (isMadeLater || Placeholder().MatchString(r.Target)):
		return true
	case !r.Invoked && inNestedFence(u, r.File)[r.Line]:
		return true
	case r.Invoked:
		// A guide's commands mostly run the scripts of the user's project.
		lines := len(u.Doc().Lines)
		hasScripts := u.Exists(u.Dir, "scripts")
		inGuide := r.File != u.Path() || lines > LongestProcedure || lines > LongestRecipe && !hasScripts
		isListed := isNamed && hasScripts
		return inGuide && !r.InSkill && !isListed
	case r.File == u.Path():
		// A whole folder that is absent outside the skill may come with its installation.
		leadsFar := !skill.Within(u.Dir, r.written()) && !u.Exists(filepath.Dir(r.written()))
		// A file at the top that a drawing of a folder shows is one that the skill has the model write.
		isDrawn := filepath.Dir(r.Target) == "." && drawnFiles(u)[filepath.Base(r.Target)]
		return r.Reach == Nowhere && !ownFiles.In(r.Target) && (leadsFar || isDrawn)
	}
	isNearby := r.Reach != Absolute && skill.Within(u.Dir, r.written()) && u.Exists(filepath.Dir(r.written()))
	isSkillFile := filepath.Ext(r.Target) != "" && (ownFiles.In(r.Target) || isNearby)
	// A skill about writing skills shows samples of them.
	isSample := sampleFile.In(PackagePath(u, r.File)) || strings.Contains(u.Folder, "skill-")
	return !isSkillFile || isSample || copiedPages(u, r.File)
}

// drawnFiles are the names in drawings of folders, unless those may show the skill's own.
var drawnFiles = lint.Once(func(u *lint.Unit) map[string]bool {
	drawn := map[string]bool{}
	for _, line := range u.Doc().Lines {
		_, entry, _ := strings.Cut(line.Text, "── ")
		name, _, _ := strings.Cut(entry, " ")
		drawn[name] = true
	}
	if drawn[skill.FileName] {
		return nil
	}
	return drawn
})

// inNestedFence gives the lines of a file that its author meant as fenced. Markdown ends a fenced sample
// at the first fence inside it, which turns the rest of the sample into prose.
var inNestedFence = perFile(func(file *skill.File) map[int]bool {
	fenced := map[int]bool{}
	depth := 0
	for _, line := range file.Doc().Lines {
		rest, isFence := strings.CutPrefix(strings.TrimSpace(line.Text), "```")
		switch {
		case !isFence || strings.Contains(strings.TrimLeft(rest, "`"), "`"):
			fenced[line.Number] = depth > 0
		case depth == 0 || strings.Trim(rest, "`") != "":
			depth++
		default:
			depth--
		}
	}
	if depth > 0 { // the fences do not pair up this way either
		return nil
	}
	return fenced
})

// copiedPages tells a supporting file that likely comes from a site or a project, and has kept the links
// that it had there. Such a page links to the web a good deal.
var copiedPages = perFile(func(file *skill.File) bool {
	const mostWebLinks = 3
	return strings.Count(file.Text, "](http") > mostWebLinks
})

// perFile is lint.Once for each of a unit's files. One that cannot be read gives the zero value.
func perFile[T any](compute func(*skill.File) T) func(u *lint.Unit, path string) T {
	results := lint.Once(func(*lint.Unit) map[string]T { return map[string]T{} })
	return func(u *lint.Unit, path string) T {
		file, err := u.Read(path)
		if _, known := results(u)[path]; !known && err == nil {
			results(u)[path] = compute(file)
		}
		return results(u)[path]
	}
}
