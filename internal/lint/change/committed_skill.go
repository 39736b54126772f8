package change

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/git"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
)

// committedSkill is the name and the location of a skill in one commit.
type committedSkill struct {
	path   string // of its SKILL.md, with the repository's symlinks
	name   string
	plugin string // the name of the plugin whose manifest loads it, or ""
	// tooDeep is set if it is in a group of skills or in another skill, where Claude Code does not look.
	tooDeep bool
}

func (r *review) describeSkill(snapshot *git.Snapshot, path string) committedSkill {
	read := func(path string) string {
		data, _, _ := snapshot.Read(snapshot.EvalSymlinks(path), skill.MaxSize) // Close reports a failure of git
		return string(data)
	}
	s := committedSkill{path: path, name: skill.Parse(path, []byte(read(path))).Name()}
	s.tooDeep = diagnose.DepthOf(s.directory(), r.repo.Root, read).TooDeep != ""
	for dir := s.directory(); skill.Within(r.repo.Root, dir); dir = filepath.Dir(dir) {
		if manifest := skill.Manifest(read(skill.ManifestPath(dir))); manifest != "" {
			if relative, _ := filepath.Rel(dir, s.directory()); manifest.Loads(filepath.ToSlash(relative)) {
				s.plugin = cmp.Or(manifest.Get("name").Str, filepath.Base(dir))
			}
			break
		}
		if dir == r.repo.Root {
			break
		}
		isInOtherSkill := dir != s.directory() && read(filepath.Join(dir, skill.FileName)) != ""
		s.tooDeep = s.tooDeep || isInOtherSkill
	}
	return s
}

func (s committedSkill) directory() string { return filepath.Dir(s.path) }

// names are those of its frontmatter and of its directory.
func (s committedSkill) names() []string { return []string{s.name, filepath.Base(s.directory())} }

func (s committedSkill) sharesName(other committedSkill) bool {
	return slices.ContainsFunc(s.names(), func(name string) bool { return slices.Contains(other.names(), name) })
}

// owns reports whether the eval set at path is named after the skill. A file name has "__" for the ":" of a plugin.
func (s committedSkill) owns(evalSet string) bool {
	stem := strings.TrimSuffix(filepath.Base(evalSet), filepath.Ext(evalSet))
	return slices.ContainsFunc(s.names(), func(name string) bool {
		return skillname.Same(strings.ReplaceAll(stem, "__", ":"), skillname.InPlugin(s.plugin, name))
	})
}

func (s committedSkill) isInSkillsDirectory() bool {
	return filepath.Base(filepath.Dir(s.directory())) == "skills"
}

// isInstalled reports whether Claude Code loads it from where it is, as a project's or a plugin's skill.
func (s committedSkill) isInstalled() bool {
	return s.plugin != "" || strings.HasSuffix(filepath.ToSlash(filepath.Dir(s.directory())), "/.claude/skills")
}

// explainInvalidMove says why a skill is not found at the destination as it was at its own location, or returns "".
func (s committedSkill) explainInvalidMove(destination committedSkill, allowsAnyDepth bool) string {
	switch {
	case destination.tooDeep && !s.tooDeep && !allowsAnyDepth:
		return "too deep"
	case s.isInstalled() && !destination.tooDeep && destination.plugin == "" && !destination.isInSkillsDirectory():
		return "in no skills directory"
	}
	return ""
}
