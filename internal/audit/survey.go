package audit

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
)

// Places say where skills are looked for.
type Places struct {
	skill.Places
	Draft *skill.File // takes the place of any namesake
}

// Survey reads the skills and subagents on disk. Of two with one name it keeps
// the one that a measurement would load.
func Survey(places Places) *Surroundings {
	if places.Draft != nil && skill.PluginOf(places.Draft.Path) != "" {
		places.PluginDirs = append([]string{skill.PluginOf(places.Draft.Path)}, places.PluginDirs...)
	}
	found := skill.Locate(places.Places)
	s := &surveyor{
		Surroundings: &Surroundings{unreadable: found.Unreadable, collections: places.Collections},
		seen:         map[string]bool{},
		namesakes:    map[string][]*skill.File{},
	}
	configs := places.configFolders()
	facts := diagnose.Facts{Settings: diagnose.ReadSettings(diagnose.Disk, configs...)}
	var skills []diagnose.Skill
	if places.Draft != nil {
		draft := asInstalled(places.Draft, found.Skills)
		s.addSkill(draft)
		skills = append(skills, draft)
	}
	for _, located := range found.Skills {
		if places.Draft != nil && located.Path == places.Draft.Path {
			continue
		}
		onDisk := diagnose.Read(located)
		s.note(onDisk.Err)
		skills = append(skills, onDisk)
		if facts.Hidden(onDisk) == "" || facts.Intended(onDisk) {
			s.addSkill(onDisk)
		}
	}
	for _, problem := range facts.Problems(skills) {
		s.problems = append(s.problems, probe.Problem(problem))
	}
	for _, located := range found.Agents {
		s.addAgent(diagnose.Read(located))
	}
	s.addMemory(configs, places.Project)
	return s.Surroundings
}

// configFolders are the user's and the project's.
func (p Places) configFolders() []string {
	var folders []string
	if p.Config != "" {
		folders = append(folders, p.Config)
	}
	if own := filepath.Join(p.Project, ".claude"); p.Project != "" && own != p.Config {
		folders = append(folders, own)
	}
	return folders
}

// asInstalled gives a draft the place that it has among the installed skills, if it has one.
func asInstalled(draft *skill.File, located []skill.Located) diagnose.Skill {
	s := diagnose.Skill{File: draft, Located: skill.Located{Path: draft.Path, Source: skill.FromCollection}}
	if i := slices.IndexFunc(located, func(at skill.Located) bool { return at.Path == draft.Path }); i >= 0 {
		s.Located = located[i]
	}
	if diagnose.DepthOf(filepath.Dir(draft.Path), "", diagnose.Disk).Installed {
		s.Source = skill.FromProject
	}
	return s
}

type surveyor struct {
	*Surroundings
	seen      map[string]bool          // paths, and names with their kind
	namesakes map[string][]*skill.File // by name without a plugin
}

// isNew reports whether none of the keys has been seen, and marks them.
func (s *surveyor) isNew(keys ...string) bool {
	isNew := true
	for _, key := range keys {
		isNew = isNew && !s.seen[key]
		s.seen[key] = true
	}
	return isNew
}

// addSkill adds a skill once. A collection often links to its skills from a
// second place, or copies them into plugins, and a skill is not its own rival.
func (s *surveyor) addSkill(found diagnose.Skill) {
	file := found.File
	resolved, _ := skill.Resolve(file.Path)
	isAlike := func(other *skill.File) bool { return file.LikenessTo(other) != skill.Unrelated }
	if !s.isNew(cmp.Or(resolved, file.Path), "skill "+found.Name()) ||
		slices.ContainsFunc(s.namesakes[file.Name()], isAlike) {
		return
	}
	s.namesakes[file.Name()] = append(s.namesakes[file.Name()], file)
	s.Skills = append(s.Skills, &Skill{
		Name: found.Name(), Description: file.Listed(), File: file, Hidden: file.ManualOnly(),
	})
}

func (s *surveyor) addAgent(found diagnose.Skill) {
	s.note(found.Err)
	if found.File != nil && s.isNew(found.Path, "agent "+found.Name()) {
		s.Agents = append(s.Agents, &Skill{Name: found.Name(), Description: found.File.Description(), File: found.File})
	}
}

// addMemory counts the rule and memory files that are always loaded.
func (s *surveyor) addMemory(configs []string, project string) {
	var paths []string
	if project != "" {
		paths = append(paths, filepath.Join(project, "CLAUDE.md"), filepath.Join(project, "CLAUDE.local.md"))
	}
	for _, config := range configs {
		paths = append(paths, filepath.Join(config, "CLAUDE.md"))
		_ = filepath.WalkDir(filepath.Join(config, "rules"), func(path string, _ fs.DirEntry, _ error) error {
			if filepath.Ext(path) == ".md" {
				paths = append(paths, path)
			}
			return nil
		})
	}
	for _, path := range paths {
		file, err := skill.Read(path)
		s.note(err)
		if err == nil && !file.PathGated() {
			s.memoryBytes += len(file.Text)
		}
	}
}

func (s *surveyor) note(err error) {
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		s.unreadable = append(s.unreadable, err)
	}
}
