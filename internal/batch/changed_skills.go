package batch

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"trigger-probe/evalset"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/probe"
)

// skillFile is one path by which a version of a skill is reached.
type skillFile struct {
	*skill.File
	// isLoaded is set if the path is one that the runs load skills from.
	isLoaded bool
}

// skillVersions are the files of one skill in the working tree and at the base. A collection may have several of each.
type skillVersions struct {
	name        string // with its plugin
	now, before []skillFile
}

// listDescriptions returns the distinct texts that the model would be shown for some files.
func listDescriptions(files []skillFile) []string {
	var descriptions []string
	for _, file := range files {
		if !file.ManualOnly() && !file.PathGated() {
			descriptions = append(descriptions, file.Listed())
		}
	}
	slices.Sort(descriptions)
	return slices.Compact(descriptions)
}

func filterLoaded(files []skillFile) []skillFile {
	return slices.DeleteFunc(slices.Clone(files), func(file skillFile) bool { return !file.isLoaded })
}

// isChanged reports whether the model may be shown anything else of the skill than at the base.
func (v *skillVersions) isChanged() bool {
	differ := func(now, before []skillFile) bool {
		return !slices.Equal(listDescriptions(now), listDescriptions(before))
	}
	for i, now := range v.now { // a symlink may now lead to another of the same files
		j := slices.IndexFunc(v.before, func(before skillFile) bool { return before.Path == now.Path })
		if j >= 0 && differ(v.now[i:i+1], v.before[j:j+1]) {
			return true
		}
	}
	return differ(v.now, v.before) || differ(filterLoaded(v.now), filterLoaded(v.before))
}

// isMoved reports whether a path that led to the skill at the base no longer does.
func (v *skillVersions) isMoved() bool {
	return slices.ContainsFunc(v.before, func(before skillFile) bool {
		return !slices.ContainsFunc(v.now, func(now skillFile) bool { return now.Path == before.Path })
	})
}

// isReachable is false if the skill has no file, or if only the base had one that the runs load.
func (v *skillVersions) isReachable() bool {
	return len(filterLoaded(v.now)) > 0 || len(v.now) > 0 && len(filterLoaded(v.before)) == 0
}

// skillHistory holds the versions of the repository's skills.
type skillHistory struct {
	skills []*skillVersions // sorted by name
	// byBareName also has each skill under the name of its directory.
	byBareName map[string][]*skillVersions
}

// findVersions returns the skills that a name can mean.
func (h *skillHistory) findVersions(name string) []*skillVersions {
	found := h.byBareName[skillname.Bare(name)]
	i := slices.IndexFunc(found, func(v *skillVersions) bool { return v.name == name })
	if i >= 0 && name != skillname.Bare(name) {
		return found[i : i+1]
	}
	return found
}

func (h *skillHistory) hasSkillUnder(dir string) bool {
	return slices.ContainsFunc(h.skills, func(v *skillVersions) bool {
		return slices.ContainsFunc(v.now, func(file skillFile) bool {
			resolved, _ := skill.Resolve(file.Path)
			return skill.Within(dir, resolved)
		})
	})
}

// listUnreachableSkills gives each skill that is no longer reachable with the directory that it had at the base.
func (h *skillHistory) listUnreachableSkills() []evalset.Skill {
	var skills []evalset.Skill
	for _, v := range h.skills {
		for _, file := range v.before {
			if !v.isReachable() {
				skills = append(skills, evalset.Skill{Name: file.Name(), Dir: filepath.Dir(file.Path)})
			}
		}
	}
	return skills
}

// skillScope says where a sweep's skills are. Its directories are logical paths.
type skillScope struct {
	searchDirs []string
	// loadedDirs are those that the runs load. With none, they load what is installed, which may be any skill.
	loadedDirs []string
}

// newSkillScope leaves out the directories that are outside the repository, which have no base version.
func (b *baseCommit) newSkillScope(env Environment, wasSearched bool) skillScope {
	locateAll := func(dirs []string) (located []string) {
		for _, dir := range dirs {
			if path, err := b.repo.LogicalPath(dir); err == nil {
				located = append(located, path)
			}
		}
		return located
	}
	dirs := slices.Concat(env.SkillsDirs, env.PluginDirs)
	for _, projectDir := range b.listProjectDirs(env) {
		for _, name := range env.SkillFolders {
			dirs = append(dirs, filepath.Join(projectDir, name))
		}
	}
	scope := skillScope{loadedDirs: locateAll(dirs)}
	scope.searchDirs = slices.Clone(scope.loadedDirs)
	switch {
	case len(dirs) == 0 && wasSearched:
		scope.searchDirs = locateAll([]string{"."})
	case len(dirs) == 0 || env.Cwd != "":
		scope.searchDirs = append(scope.searchDirs, b.repo.Root)
	}
	return scope
}

// listProjectDirs returns --cwd and its ancestors in the repository, from all of which a CLI reads its configuration.
func (b *baseCommit) listProjectDirs(env Environment) []string {
	if env.Cwd == "" {
		return nil
	}
	var dirs []string
	dir, err := b.repo.LogicalPath(env.Cwd)
	for ; err == nil && skill.Within(b.repo.Root, dir) && !slices.Contains(dirs, dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

func (s skillScope) isLoaded(path string) bool {
	if len(s.loadedDirs) == 0 {
		return !skill.SetAside(s.searchDirs[0], path)
	}
	return slices.ContainsFunc(s.loadedDirs, func(dir string) bool { return skill.Within(dir, path) })
}

// readSkillHistory reads both versions of every path in the scope that leads to a SKILL.md in either.
func (b *baseCommit) readSkillHistory(scope skillScope) (*skillHistory, error) {
	var paths []string
	for _, dir := range scope.searchDirs {
		found, _ := skill.Find(dir) // a directory may exist only at the base
		paths = slices.Concat(paths, found, b.snapshot.FindFiles(dir, skill.FileName))
	}
	slices.Sort(paths)
	history := &skillHistory{byBareName: map[string][]*skillVersions{}}
	byName := map[string]*skillVersions{}
	for _, path := range slices.Compact(paths) {
		if file, err := skill.Read(path); err == nil {
			v := history.findOrAddVersions(file, byName)
			v.now = append(v.now, skillFile{file, scope.isLoaded(path)})
		}
		data, err := b.readFile(path, skill.MaxSize)
		if err != nil {
			return nil, err
		}
		if data != nil {
			file := skill.Parse(path, data)
			v := history.findOrAddVersions(file, byName)
			v.before = append(v.before, skillFile{file, scope.isLoaded(path)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		history.skills = append(history.skills, byName[name])
	}
	return history, nil
}

func (h *skillHistory) findOrAddVersions(file *skill.File, byName map[string]*skillVersions) *skillVersions {
	name := file.Name()
	if plugin := skill.PluginOf(file.Path); plugin != "" {
		name = skillname.InPlugin(skill.PluginName(plugin), name)
	}
	if byName[name] == nil {
		byName[name] = &skillVersions{name: name}
	}
	for _, key := range []string{file.Name(), file.Folder()} {
		if !slices.Contains(h.byBareName[key], byName[name]) {
			h.byBareName[key] = append(h.byBareName[key], byName[name])
		}
	}
	return byName[name]
}

// listBaseDrafts hides each present version, then stages each base version. A later draft replaces an earlier one.
func listBaseDrafts(changed []*skillVersions) []probe.Draft {
	var hidden, restored []probe.Draft
	for _, v := range changed {
		for _, file := range v.now {
			unlisted := fmt.Sprintf("---\nname: %q\ndisable-model-invocation: true\n---\n", file.Name())
			hidden = append(hidden, probe.Draft{Path: file.Path, Text: unlisted, MayBeUnlisted: true})
		}
		before := v.before
		if len(filterLoaded(v.now))+len(filterLoaded(v.before)) > 0 {
			before = filterLoaded(v.before)
		}
		for _, file := range before {
			restored = append(restored, probe.Draft{Path: file.Path, Text: file.Text, MayBeUnlisted: true})
		}
	}
	return append(hidden, restored...)
}
