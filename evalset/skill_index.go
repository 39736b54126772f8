package evalset

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/skillname"
)

// Skill is a skill that sets may be for.
type Skill struct {
	// Name needs its plugin prefix only if a different skill has the same bare name.
	Name string
	Dir  string // the directory of its SKILL.md, or empty
	// Description distinguishes a copy of a skill from another skill of the same name. It may be empty.
	Description string
	// IsDerived is set for test data and for a copy for another host. Only a set in Dir can then belong to it.
	IsDerived bool
}

func (s Skill) isSameAs(other Skill) bool {
	return s.Name == other.Name && s.Description == other.Description
}

// skillIndex finds the caller's skills by name and by directory. It reads no file.
type skillIndex struct {
	list             []Skill           // with absolute directories
	byName           map[string]string // by full name, bare name and directory name
	byDir            map[string]string
	descriptionByDir map[string]string
	isDerivedDir     map[string]bool
	// namesakes has the skills with a directory under each bare name that several different skills share.
	namesakes map[string][]Skill
	// pluginDirs are the directories that are known to hold a plugin manifest.
	pluginDirs map[string]bool
	nearest    map[string][]string // caches ListNearest by directory
}

func newSkillIndex(skills []Skill) *skillIndex {
	x := &skillIndex{
		byName: map[string]string{}, byDir: map[string]string{}, namesakes: map[string][]Skill{},
		pluginDirs: map[string]bool{}, nearest: map[string][]string{}, descriptionByDir: map[string]string{},
		isDerivedDir: map[string]bool{},
	}
	for _, skill := range skills {
		if skill.Dir != "" {
			skill.Dir = getAbsolutePath(skill.Dir)
			x.byDir[skill.Dir] = skill.Name
			x.descriptionByDir[skill.Dir] = skill.Description
			x.isDerivedDir[skill.Dir] = skill.IsDerived
			x.byName[filepath.Base(skill.Dir)] = skill.Name
			x.namesakes[skillname.Bare(skill.Name)] = append(x.namesakes[skillname.Bare(skill.Name)], skill)
		}
		x.list = append(x.list, skill)
	}
	maps.DeleteFunc(x.namesakes, func(_ string, group []Skill) bool {
		return !slices.ContainsFunc(group, func(skill Skill) bool { return !skill.isSameAs(group[0]) })
	})
	isAmbiguous := map[string]bool{}
	for _, skill := range skills {
		bare := skillname.Bare(skill.Name)
		other, exists := x.byName[bare]
		isAmbiguous[bare] = isAmbiguous[bare] || exists && other != skill.Name
		x.byName[bare] = skill.Name
		if isAmbiguous[bare] { // several plugins have one, so the caller resolves the name
			x.byName[bare] = bare
		}
	}
	for _, skill := range skills {
		x.byName[skill.Name] = skill.Name
	}
	return x
}

// find returns the skill that a name means, or "".
func (x *skillIndex) find(name string) string {
	if found := x.byName[name]; found != "" {
		return found
	}
	return x.byName[skillname.Bare(name)]
}

// Contains implements importer.Skills.
func (x *skillIndex) Contains(name string) bool { return x.find(name) != "" }

// ListNearest implements importer.Skills. It returns the skills under the nearest directory above path that has any,
// and does not look beyond a plugin. If no directory has any, it returns all skills.
func (x *skillIndex) ListNearest(path string) []string {
	start := getAbsolutePath(path)
	if _, isCached := x.nearest[start]; !isCached {
		x.nearest[start] = listNames(x.findNearest(x.list, start))
	}
	return x.nearest[start]
}

func (x *skillIndex) findNearest(skills []Skill, path string) []Skill {
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		isOutside := func(skill Skill) bool { return skill.Dir == "" || !isWithin(dir, skill.Dir) }
		inside := slices.DeleteFunc(slices.Clone(skills), isOutside)
		if len(inside) > 0 || x.pluginDirs[dir] || filepath.Base(filepath.Dir(dir)) == "plugins" && dir != path {
			return inside
		}
	}
	return skills
}

// resolveNamesake resolves a bare name that several skills share to the one that is nearest to the file at path.
// The result has no Dir if name is not shared, or if no one skill is nearest.
func (x *skillIndex) resolveNamesake(name, path string) Skill {
	if x.namesakes[name] == nil {
		return Skill{Name: name}
	}
	path = getAbsolutePath(path)
	isExcluded := func(skill Skill) bool { return skill.IsDerived && !isWithin(skill.Dir, path) }
	nearest := x.findNearest(slices.DeleteFunc(slices.Clone(x.namesakes[name]), isExcluded), path)
	if len(nearest) == 0 || slices.ContainsFunc(nearest, func(skill Skill) bool { return !skill.isSameAs(nearest[0]) }) {
		return Skill{Name: name}
	}
	return nearest[0]
}

func listNames(skills []Skill) []string {
	var names []string
	isListed := map[string]bool{}
	for _, skill := range skills {
		if !isListed[skill.Name] {
			isListed[skill.Name] = true
			names = append(names, skill.Name)
		}
	}
	return names
}

// getStem returns a file's name without its extension. It reads __ as the colon that Windows does not allow.
func getStem(path string) string {
	return decodeColons(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

func decodeColons(name string) string { return strings.ReplaceAll(name, "__", ":") }
