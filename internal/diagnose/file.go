package diagnose

import (
	"fmt"
	"path/filepath"
	"strings"

	"trigger-probe/internal/skill"
	"trigger-probe/internal/text"
)

// ManualOnly says that a skill's own frontmatter keeps it from the model, or is empty.
func ManualOnly(file *skill.File) string {
	if !file.ManualOnly() {
		return ""
	}
	return "it sets disable-model-invocation, so the model is not shown it and it never fires on its own"
}

// PathGated says that a skill is not listed when a session starts, or is empty.
func PathGated(file *skill.File) string {
	if !file.PathGated() {
		return ""
	}
	return "it has `paths`, so the model is shown it only after touching a matching file"
}

// BrokenFrontmatter says that Claude Code reads the frontmatter in part or not at all, or is empty.
func BrokenFrontmatter(file *skill.File) string {
	if file.Front.Readable() && !file.Front.EndsEarly {
		return ""
	}
	return fmt.Sprintf("%s; the model sees the description %q", file.Front.Problem, text.Clip(file.Description(), 80))
}

// ShellInExample finds inline shell inside fenced code. Its author means an example, but Claude Code runs it.
// The line is 0 if there is none.
func ShellInExample(file *skill.File) (line int, cause string) {
	if !skill.InjectsShell(file.Body) {
		return 0, ""
	}
	for _, l := range file.Doc().Lines {
		if l.Fence == nil || l.Number == l.Fence.Line || !skill.InjectsShell(l.Text) {
			continue
		}
		command, isWholeLine := strings.CutPrefix(strings.TrimSpace(l.Text), "!`")
		isAlone := l.Fence.EndLine == l.Fence.Line+2 && l.Fence.Lang != "md" && l.Fence.Lang != "markdown"
		if isWholeLine && (isAlone || strings.HasPrefix(command, "cat ")) {
			continue // the fence is there for the command's output, or is a template that includes a file
		}
		return l.Number, fmt.Sprintf("Claude Code runs %q when it loads the skill, even inside a fenced example, "+
			"and the skill does not load if that fails", text.Clip(strings.TrimSpace(l.Text), 80))
	}
	return 0, ""
}

// Depth says how a skill's folder lies in a "skills" folder that Claude Code reads.
type Depth struct {
	// TooDeep says that Claude Code does not look that far down, or is empty.
	TooDeep string
	// Installed is true below .claude or a plugin. Other "skills" folders may be meant for an installer.
	Installed bool
}

// DepthOf looks at the folders above a skill's, up to root. With an empty root it goes all the way.
func DepthOf(dir, root string, read ReadFile) Depth {
	for above := dir; above != root && above != filepath.Dir(above); above = filepath.Dir(above) {
		if manifestOf(above, read) != "" {
			break // a plugin that lies in a folder of skills is loaded as a plugin
		}
		if above != dir && read(filepath.Join(above, skill.FileName)) != "" {
			break // a file of another skill, such as a template
		}
		if above != dir && filepath.Base(above) == "skills" {
			return depthBelow(above, dir, read)
		}
	}
	return Depth{}
}

func depthBelow(skills, dir string, read ReadFile) Depth {
	top := filepath.Dir(skills)
	folder, _ := filepath.Rel(top, dir)
	folder = filepath.ToSlash(folder)
	manifest := manifestOf(top, read)
	// A marketplace may name its plugins' skills itself.
	marketplace := read(filepath.Join(top, ".claude-plugin", "marketplace.json"))
	group := filepath.ToSlash(filepath.Dir(folder))
	if manifest.Loads(folder) || strings.Contains(marketplace, folder) || strings.Contains(marketplace, group+`"`) {
		return Depth{}
	}
	levels := "one folder"
	if extra := strings.Count(folder, "/") - 1; extra > 1 {
		levels = text.Count(extra, "folder")
	}
	return Depth{
		TooDeep: fmt.Sprintf("it lies %s too deep: Claude Code looks only for skills/NAME/%s; move it to skills/%s",
			levels, skill.FileName, filepath.Base(dir)),
		Installed: manifest != "" || filepath.Base(top) == ".claude",
	}
}

func manifestOf(dir string, read ReadFile) skill.Manifest {
	return skill.Manifest(read(skill.ManifestPath(dir)))
}

// undescribedInPlugin says that a plugin's skill is left out, or is empty. Elsewhere the body's first line is shown.
func undescribedInPlugin(s Skill) string {
	if s.Plugin.Dir == "" || s.File.WrittenDescription() != "" || s.File.Front.Get("when_to_use").Text() != "" {
		return ""
	}
	cause := "a plugin's skill is listed only with a description, and none is read from its frontmatter"
	if s.File.Front.Problem != "" {
		cause += ": " + s.File.Front.Problem
	}
	return cause
}

// displacedInPlugin names the other file of a plugin that the CLI loads in place of a skill, or is empty.
func displacedInPlugin(s Skill) string {
	if s.Plugin.Dir == "" || s.File == nil {
		return ""
	}
	above := filepath.Join(s.Plugin.Dir, "skills", skill.FileName)
	if s.Path != above && Disk(above) != "" {
		return "its plugin has a skills/SKILL.md, so that whole folder is taken for one skill; give that file a folder"
	}
	for _, name := range []string{s.Folder(), s.File.Name()} {
		command := filepath.Join("commands", name+".md")
		if Disk(filepath.Join(s.Plugin.Dir, command)) != "" {
			return fmt.Sprintf("its plugin's %s has the same name and takes its place; rename one of them", command)
		}
	}
	return ""
}
