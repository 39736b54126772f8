package batch

import (
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
)

// localSkill is a skill file that eval sets may be for.
type localSkill struct {
	file   *skill.File
	dir    string // absolute
	plugin string // the name of the plugin that loads it, or ""
	// isDerived is set for test data, and for a copy of another file for another host or in a build's output.
	isDerived bool
}

func newLocalSkill(file *skill.File) localSkill {
	dir, _ := filepath.Abs(filepath.Dir(file.Path))
	s := localSkill{file: file, dir: dir}
	if plugin := skill.PluginOf(filepath.Join(dir, skill.FileName)); plugin != "" {
		s.plugin = skill.PluginName(plugin)
	}
	return s
}

func (s localSkill) getFullName() string { return skillname.InPlugin(s.plugin, s.file.Name()) }

func (s localSkill) isCopyOf(other localSkill) bool {
	return s.file.LikenessTo(other.file) == skill.Copy
}

// isPublishedAs reports whether other is a copy of s in a plugin.
func (s localSkill) isPublishedAs(other localSkill) bool {
	return other.plugin != "" && other.isCopyOf(s)
}

// readSkillsUnder leaves it to staging to report what cannot be read.
func readSkillsUnder(dir string) []localSkill {
	var skills []localSkill
	paths, _ := skill.Find(dir)
	isCopy := skill.Copies(dir, paths)
	for _, path := range paths {
		if file, err := skill.Read(path); err == nil {
			s := newLocalSkill(file)
			s.isDerived = isCopy[path] || isTestData(dir, path)
			skills = append(skills, s)
		}
	}
	return skills
}

func isTestData(root, path string) bool {
	between, _ := filepath.Rel(root, filepath.Dir(filepath.Dir(path))) // path is under root
	names := strings.Split(filepath.ToSlash(between), "/")
	return slices.Contains(names, "fixtures") || slices.Contains(names, "testdata")
}

// readEnclosingSkill returns the skill whose directory holds path, if there is one.
func readEnclosingSkill(path string) []localSkill {
	dir, _ := filepath.Abs(path)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if file, err := skill.Read(filepath.Join(dir, skill.FileName)); err == nil {
			return []localSkill{newLocalSkill(file)}
		}
	}
	return nil
}

// readStagedSkills returns the skills that --skill-path gives.
func (e Environment) readStagedSkills() []localSkill {
	var skills []localSkill
	for _, draft := range e.Drafts {
		if file, err := skill.ReadGiven(draft.Path); draft.Path != "" && err == nil {
			skills = append(skills, newLocalSkill(file))
		}
	}
	return skills
}

// readCollections returns the skills in the directories that the runs load.
func (e Environment) readCollections() []localSkill {
	dirs := slices.Concat(e.SkillsDirs, e.PluginDirs)
	for _, relative := range e.SkillFolders {
		if dir := filepath.Join(e.Cwd, relative); e.Cwd != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	var skills []localSkill
	for _, dir := range dirs {
		skills = append(skills, readSkillsUnder(dir)...)
	}
	return skills
}

// groupByName indexes skills by their name without a plugin.
func groupByName(skills []localSkill) map[string][]localSkill {
	groups := map[string][]localSkill{}
	for _, s := range skills {
		groups[s.file.Name()] = append(groups[s.file.Name()], s)
	}
	return groups
}

// toEvalSetSkills names each skill with its plugin if a different skill has the same bare name.
func toEvalSetSkills(skills []localSkill) []evalset.Skill {
	groups := groupByName(slices.DeleteFunc(slices.Clone(skills), func(s localSkill) bool { return s.isDerived }))
	var named []evalset.Skill
	for _, s := range skills {
		group := groups[s.file.Name()]
		// A copy outside a plugin is loaded as the plugin's skill.
		if index := slices.IndexFunc(group, s.isPublishedAs); s.plugin == "" && index >= 0 {
			s.plugin = group[index].plugin
		}
		name := s.file.Name()
		isListedBeside := func(other localSkill) bool {
			return other.plugin != s.plugin && (other.plugin != "" || !other.isCopyOf(s))
		}
		if slices.ContainsFunc(group, isListedBeside) {
			name = s.getFullName()
		}
		named = append(named, evalset.Skill{Name: name, Dir: s.dir, Description: s.file.Listed(), IsDerived: s.isDerived})
	}
	return named
}
