// Package diagnose says why Claude Code does not show the model a skill, or not all of it. It draws on the
// settings, the disk and the CLI's own errors, and never guesses. Probe, skills, audit and lint share it.
package diagnose

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
)

// Unknown is the cause for a skill that is not listed although nothing is found wrong.
const Unknown = "the CLI does not list it, and the cause is unknown: the settings, its files and the CLI's errors " +
	"show nothing wrong"

// Problem is what keeps one skill, or part of it, from the model.
type Problem struct {
	Skill  string
	Folder string // another name that it answers to
	Path   string
	// Listed is true if the model is shown a skill of this name all the same.
	Listed bool
	// Intended is true if the skill's own frontmatter keeps it out.
	Intended bool
	Cause    string
}

// PluginError is one of the CLI's errors in loading a plugin.
type PluginError struct {
	Plugin  string // name@marketplace
	Dir     string // only if it was given as a folder
	Message string
}

// Facts are what is known besides the skills' own files.
type Facts struct {
	Settings     Settings
	PluginErrors []PluginError
	// AllHidden is a cause that holds for every skill, such as a flag that hides the Skill tool.
	AllHidden string
	// LeftOut gives the cause for each source that is not loaded.
	LeftOut map[skill.Source]string
	// Listed holds the paths that the CLI lists. It is nil if no CLI was asked, and the causes then decide.
	Listed map[string]bool
}

// Skill is a skill on disk with its file read.
type Skill struct {
	skill.Located
	File *skill.File // nil if Err is set
	Err  error
}

// Read reads a located skill.
func Read(at skill.Located) Skill {
	file, err := skill.Read(at.Path)
	return Skill{Located: at, File: file, Err: err}
}

// Folder is the name of the skill's folder.
func (s Skill) Folder() string { return filepath.Base(filepath.Dir(s.Path)) }

// Name is the name that it is listed under, if it is listed.
func (s Skill) Name() string {
	if s.File == nil {
		return skillname.InPlugin(s.Plugin.Name, s.Folder())
	}
	return skillname.InPlugin(s.Plugin.Name, s.File.Name())
}

// Problems looks at skills in the order in which they outrank each other.
func (f Facts) Problems(skills []Skill) []Problem {
	var problems []Problem
	var unlisted []Skill
	listed := map[string]Skill{}
	for _, s := range skills {
		_, taken := listed[s.Name()]
		if taken || !f.lists(s) {
			unlisted = append(unlisted, s)
			continue
		}
		listed[s.Name()] = s
		for _, cause := range f.Impairments(s) {
			problems = append(problems, problemOf(s, true, cause))
		}
	}
	for _, s := range unlisted {
		winner, taken := listed[s.Name()]
		cause := f.Hidden(s)
		switch {
		case !taken:
			problem := problemOf(s, false, cmp.Or(cause, displacedInPlugin(s), Unknown))
			problem.Intended = f.Intended(s)
			problems = append(problems, problem)
		case cause == "" && !sameFile(winner.Path, s.Path) && s.Source != skill.FromCollection:
			problems = append(problems, problemOf(winner, true, shadowed(winner, s)))
		}
	}
	return problems
}

func problemOf(s Skill, listed bool, cause string) Problem {
	return Problem{Skill: s.Name(), Folder: s.Folder(), Path: s.Path, Listed: listed, Cause: cause}
}

func (f Facts) lists(s Skill) bool {
	if f.Listed == nil {
		return f.Hidden(s) == ""
	}
	return f.Listed[s.Path]
}

func shadowed(winner, loser Skill) string {
	return fmt.Sprintf("two skills are named %s: the model is shown %s, and not %s",
		winner.Name(), winner.Path, loser.Path)
}

func sameFile(a, b string) bool {
	resolvedA, _ := skill.Resolve(a)
	resolvedB, _ := skill.Resolve(b)
	return resolvedA == resolvedB
}

// Hidden says why the model is not shown a skill at all. It is empty if no cause is known.
func (f Facts) Hidden(s Skill) string {
	if cause := f.NotLoaded(s); cause != "" {
		return cause
	}
	if override := f.Override(s); override.Hides() {
		return override.Text
	}
	return cmp.Or(ManualOnly(s.File), PathGated(s.File), undescribedInPlugin(s), f.AllHidden,
		f.Settings.SkillToolDenied())
}

// Intended reports whether it is the skill's own frontmatter that keeps it from the model.
func (f Facts) Intended(s Skill) bool {
	cause := f.Hidden(s)
	return s.File != nil && cause != "" && (cause == ManualOnly(s.File) || cause == PathGated(s.File))
}

// NotLoaded says why Claude Code does not even know of a skill, or is empty.
func (f Facts) NotLoaded(s Skill) string {
	if cause := cmp.Or(f.pluginProblem(s.Plugin), skill.Misnamed(filepath.Base(s.Path))); cause != "" {
		return cause
	}
	if s.Source != skill.FromCollection { // the skills of a collection are loaded from any depth
		if depth := DepthOf(filepath.Dir(s.Path), "", Disk); depth.TooDeep != "" {
			return depth.TooDeep
		}
	}
	if s.Err != nil {
		return s.Err.Error()
	}
	return f.LeftOut[s.Source]
}

func (f Facts) pluginProblem(plugin skill.Plugin) string {
	if plugin.Dir == "" {
		return ""
	}
	for _, e := range f.PluginErrors {
		if e.Dir == plugin.Dir || e.Dir == "" && strings.HasPrefix(e.Plugin, plugin.Name+"@") {
			return "the CLI says: " + e.Message
		}
	}
	if enabled, source := f.Settings.Get("enabledPlugins", plugin.ID); enabled.Type == gjson.False {
		return fmt.Sprintf("enabledPlugins in %s turns the plugin %s off", source, plugin.ID)
	}
	return RejectedManifest(skill.ReadManifest(plugin.Dir))
}

// Override is the skill's entry in the setting skillOverrides.
func (f Facts) Override(s Skill) Override {
	if s.Plugin.Dir != "" {
		return Override{}
	}
	return f.Settings.Override(s.Folder(), s.Name())
}

// Impairments say why a listed skill is not shown as written, or cannot load.
func (f Facts) Impairments(s Skill) []string {
	if s.File == nil {
		return nil
	}
	var causes []string
	// A CLI's own listing says of each entry how much is shown, and why.
	if override := f.Override(s); override.NameOnly() && f.Listed == nil {
		causes = append(causes, NameOnly(override))
	}
	if cause := BrokenFrontmatter(s.File); cause != "" {
		causes = append(causes, cause)
	}
	if _, cause := ShellInExample(s.File); cause != "" {
		causes = append(causes, cause)
	}
	if denial := f.Settings.Denial("Skill(" + s.Name() + ")"); denial != "" {
		causes = append(causes, denial+", so outside a probe a call of it is refused")
	}
	return causes
}

// NameOnly words an override that drops a description.
func NameOnly(override Override) string {
	return override.Text + ", so the model is shown its name and no description"
}
