package batch

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"trigger-probe/evalset"
	"trigger-probe/internal/skillname"
)

// ownerScope holds the skills that sets may be for. It keeps a set beside one skill from being measured against
// another of the same name.
type ownerScope struct {
	known []evalset.Skill
	// project has the skills under the current directory, by absolute directory.
	project map[string]localSkill
	// loaded has, by bare name, the skills that a flag makes the runs load.
	loaded     map[string][]localSkill
	staged     []localSkill
	isBaseName map[string]bool
	isFullName map[string]bool // of a known skill with a directory
}

func newOwnerScope(env Environment, projectSkills []localSkill, evalSetPaths []string) ownerScope {
	scope := ownerScope{
		project: map[string]localSkill{}, staged: env.readStagedSkills(),
		isBaseName: map[string]bool{}, isFullName: map[string]bool{},
	}
	collections := env.readCollections()
	scope.loaded = groupByName(collections)
	for _, s := range scope.staged {
		scope.loaded[s.file.Name()] = []localSkill{s}
	}
	for _, s := range projectSkills {
		scope.project[s.dir] = s
	}
	local := slices.Concat(collections, scope.staged)
	for _, path := range evalSetPaths {
		local = append(local, readEnclosingSkill(path)...)
	}
	local = slices.DeleteFunc(local, func(s localSkill) bool { return scope.project[s.dir].file != nil })
	named := toEvalSetSkills(append(local, projectSkills...))
	for _, s := range named {
		scope.isFullName[s.Name] = true
	}
	scope.known = slices.Clone(env.BaseSkills)
	for _, s := range env.BaseSkills {
		scope.isBaseName[s.Name] = true
	}
	for _, name := range env.Installed {
		scope.known = append(scope.known, evalset.Skill{Name: name})
	}
	scope.known = append(scope.known, named...)
	return scope
}

// resolve adds the plugin to the name of a staged skill that has a namesake.
func (o ownerScope) resolve(name string) string {
	for _, s := range o.staged {
		if s.file.AnswersTo(name) && o.isFullName[s.getFullName()] {
			return s.getFullName()
		}
	}
	return name
}

// isSameSkill is skillname.Same, except that the full names of two known skills are never the same.
func (o ownerScope) isSameSkill(a, b string) bool {
	return a == b || skillname.Same(a, b) && (!o.isFullName[a] || !o.isFullName[b])
}

// checkOwnerIsLoaded returns an error if a set is beside a skill of the project, and the runs load a different skill of
// that name instead. A skill from outside the project, or derived from one in it, counts as a version of the set's own.
func (o ownerScope) checkOwnerIsLoaded(set evalset.Set) error {
	owner, isInProject := o.project[set.SkillDir]
	if !isInProject || o.isBaseName[owner.file.Name()] {
		return nil
	}
	loaded := o.loaded[owner.file.Name()]
	isVersion := func(s localSkill) bool {
		inProject, isInProject := o.project[s.dir]
		return s.dir == owner.dir || s.isCopyOf(owner) || !owner.isDerived && (!isInProject || inProject.isDerived)
	}
	switch {
	case slices.ContainsFunc(loaded, isVersion):
		return nil
	case len(loaded) > 0:
		return fmt.Errorf("it belongs to %s, and the runs load the different skill %s", owner.file.Path, loaded[0].file.Path)
	case !owner.isDerived:
		return nil
	}
	for _, s := range o.project {
		if !s.isDerived && s.isCopyOf(owner) {
			return nil
		}
	}
	return errors.New("its skill is test data, or a copy with another description; to run it, pass --skills-dir " +
		filepath.Dir(owner.file.Path))
}

// checkDistinctOwners fails if two sets that are measured under one name are beside different skills.
func (o ownerScope) checkDistinctOwners(sets []evalset.Set) error {
	ownerByName := map[string]localSkill{}
	for _, set := range sets {
		owner, isInProject := o.project[set.SkillDir]
		if !isInProject {
			continue
		}
		if first, exists := ownerByName[set.Skill]; exists && !first.isCopyOf(owner) {
			return newNamesakeError(first, owner)
		}
		ownerByName[set.Skill] = owner
	}
	return nil
}
