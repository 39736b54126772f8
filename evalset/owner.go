package evalset

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/importer"
	"trigger-probe/internal/skillname"
)

// assignOwner sets Skill, unless the cases have, and SkillDir. It also resolves the names that namesakes share.
func (x *skillIndex) assignOwner(set *Set, declared string) {
	located := x.findOwnerByPath(set.Path)
	if set.Skill == "" {
		set.Skill = x.chooseOwner(*set, declared, located.Name)
	}
	qualified := map[string]string{}
	qualify := func(name string) string {
		if _, isCached := qualified[name]; !isCached {
			qualified[name] = x.resolveNamesake(name, set.Path).Name
		}
		return qualified[name]
	}
	owner := x.resolveNamesake(set.Skill, set.Path)
	set.Skill, set.SkillDir = owner.Name, owner.Dir
	if located.Dir != "" && skillname.Same(set.Skill, located.Name) {
		set.SkillDir = located.Dir
	}
	for i := range set.Cases {
		c := &set.Cases[i]
		c.ExpectedSkill = qualify(c.ExpectedSkill)
		for _, names := range [][]string{c.AnyOf, c.AlsoOK, c.NotSkills, c.CompetingSkills} {
			for j := range names {
				names[j] = qualify(names[j])
			}
		}
	}
}

// chooseOwner decides whose set it is, from the skill that the file declares and the one that its path gives.
func (x *skillIndex) chooseOwner(set Set, declared, located string) string {
	stem := getStem(set.Path)
	needsOwner := slices.ContainsFunc(set.Cases, Case.needsOwner)
	// A routing set may be in a repository that is named after one of its skills.
	isRoutingSet := !needsOwner && len(set.Subjects()) > 1 && x.findEnclosingSkill(set.Path).Name == ""
	switch {
	case x.Contains(declared) || isInDefaultDirectory(set.Path) || isRoutingSet:
		return cmp.Or(declared, stem)
	case x.findOwnerByLocation(set.Path).Name != "":
		return located
	case needsOwner && importer.IsGenericName(stem):
		return cmp.Or(declared, located, getProjectName(set.Path), stem)
	}
	return cmp.Or(declared, stem)
}

// findOwnerByPath returns the skill that a file is located at, else the only skill of its project if its name is
// generic. Dir is as Set.SkillDir.
func (x *skillIndex) findOwnerByPath(path string) Skill {
	if owner := x.findOwnerByLocation(path); owner.Name != "" || !importer.IsGenericName(getStem(path)) {
		return owner
	}
	project := findProjectDirectory(getAbsolutePath(path))
	skills := slices.DeleteFunc(slices.Clone(x.list), func(skill Skill) bool {
		return skill.Dir == "" || skill.IsDerived || !isWithin(project, skill.Dir) ||
			testDirectories.HasAny(splitPath(filepath.Dir(getRelativePath(project, skill.Dir))))
	})
	if len(listNames(skills)) != 1 {
		return Skill{}
	}
	return slices.MinFunc(skills, func(a, b Skill) int { return len(a.Dir) - len(b.Dir) })
}

// findOwnerByLocation returns the skill that a file is named after, is beside, or is in a directory named after.
func (x *skillIndex) findOwnerByLocation(path string) Skill {
	enclosing := x.findEnclosingSkill(path)
	name := x.findInName(getStem(path))
	const maxNamedLevels = 3
	dir := filepath.Dir(getAbsolutePath(path))
	isInGenericDirectory := importer.IsGenericName(filepath.Base(dir))
	for level := 0; name == "" && level < maxNamedLevels && dir != enclosing.Dir; level++ {
		// Further up, a directory may be a repository that is named after one of its skills.
		if level == 0 || isInGenericDirectory || importer.IsGenericName(filepath.Base(filepath.Dir(dir))) {
			name = x.findInName(decodeColons(filepath.Base(dir)))
		}
		dir = filepath.Dir(dir)
	}
	if enclosing.Name != "" && (name == "" || skillname.Same(name, enclosing.Name)) {
		return enclosing
	}
	return x.resolveNamesake(cmp.Or(name, x.findGenericSkillName(path)), path)
}

// findInName returns the skill in a name such as "tea", "tea.triggers" or "eval-tea".
func (x *skillIndex) findInName(name string) string {
	if importer.IsGenericName(name) {
		return ""
	}
	starts := []int{0}
	ends := []int{len(name)}
	for i, r := range name {
		if strings.ContainsRune("-_.", r) && importer.IsGenericName(name[:i]) {
			starts = append(starts, i+1)
		}
		if strings.ContainsRune("-_.", r) && importer.IsGenericName(name[i:]) {
			ends = slices.Insert(ends, 1, i)
		}
	}
	for _, start := range starts {
		for _, end := range ends {
			part := name[start:max(start, end)]
			if found := cmp.Or(x.find(part), x.find(strings.ReplaceAll(part, "_", "-"))); found != "" {
				return found
			}
		}
	}
	return ""
}

// findGenericSkillName finds a skill with a generic name, such as "dev", in dev.eval.yaml and in evals/dev/cases.json.
func (x *skillIndex) findGenericSkillName(path string) string {
	stem := getStem(path)
	if !importer.IsGenericName(stem) {
		return ""
	}
	for end := len(stem); end > 0; end = strings.LastIndexAny(stem[:end], "-_.") {
		if found := x.find(stem[:end]); found != "" && (end == len(stem) || stem[end] == '.' || !importer.EvalWords[found]) {
			return found
		}
	}
	if dir := filepath.Dir(path); testDirectories[filepath.Base(filepath.Dir(dir))] {
		return x.find(filepath.Base(dir))
	}
	return ""
}

// findEnclosingSkill returns the nearest skill whose directory holds path.
func (x *skillIndex) findEnclosingSkill(path string) Skill {
	for dir := getAbsolutePath(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if x.byDir[dir] != "" {
			return Skill{Name: x.byDir[dir], Dir: dir}
		}
	}
	return Skill{}
}

// findProjectDirectory returns the nearest directory above a file that has no generic name, such as "evals".
func findProjectDirectory(path string) string {
	dir := filepath.Dir(path)
	for importer.IsGenericName(filepath.Base(dir)) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// getProjectName returns "tea" for evals/tea/triggering.json and for tea/evals/triggering.json.
func getProjectName(path string) string {
	name := decodeColons(filepath.Base(findProjectDirectory(path)))
	if !importer.IsSkillName(name) {
		return ""
	}
	return name
}
