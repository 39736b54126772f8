package batch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// loadProjectSkills has the runs load the skills under the current directory, if nothing else was given to load.
// The sets were matched to those skills, which need not be installed.
func (o *Options) loadProjectSkills(loaded Loaded) error {
	e := &o.Env
	hasPath := func(d probe.Draft) bool { return d.Path != "" }
	isGiven := len(e.SkillsDirs)+len(e.PluginDirs) > 0 || e.Cwd != "" || slices.ContainsFunc(e.Drafts, hasPath)
	if isGiven || e.Kind != routing.Skills || !loaded.needsProjectSkills {
		return nil
	}
	dirs, err := selectProjectSkills(loaded.projectSkills, loaded.Sets)
	if err != nil || len(dirs) == 0 { // without any, the installed skills are measured
		return err
	}
	root, _ := filepath.Abs(".")
	e.SkillsDirs = []string{root}
	e.SkillsOnly = true
	note := "The skills under this directory are loaded"
	if all, _ := skill.Find(root); len(dirs) < len(all) {
		e.SkillsDirs = dirs
		note += fmt.Sprintf(", less %d that are test data or further copies", len(all)-len(dirs))
	}
	o.Notes = append(o.Notes, note+"; --skills-dir chooses others")
	return nil
}

// hasImpliedOwner reports whether a set was given to a skill for being the only or the nearest one.
func hasImpliedOwner(set evalset.Set) bool {
	path, _ := filepath.Abs(set.Path)
	return set.SkillDir != "" && !skill.Within(set.SkillDir, path)
}

// selectProjectSkills returns the directories of the skills to load: one for each full name, and no copy of a
// plugin's skill. It fails if the sets need two different skills of one name.
func selectProjectSkills(skills []localSkill, sets []evalset.Set) ([]string, error) {
	skills = slices.DeleteFunc(slices.Clone(skills), func(s localSkill) bool { return s.isDerived })
	getDepth := func(s localSkill) int { return strings.Count(s.dir, string(filepath.Separator)) }
	slices.SortStableFunc(skills, func(a, b localSkill) int { return cmp.Compare(getDepth(a), getDepth(b)) })
	groups := groupByName(skills)
	var dirs []string
	isChosen := map[string]bool{}
	for _, s := range skills {
		if isChosen[s.getFullName()] {
			continue
		}
		isChosen[s.getFullName()] = true
		group := groups[s.file.Name()]
		namesakes := slices.DeleteFunc(slices.Clone(group), func(other localSkill) bool {
			return other.plugin != s.plugin || other.plugin == "" && slices.ContainsFunc(group, other.isPublishedAs)
		})
		if len(namesakes) == 0 {
			continue
		}
		chosen, err := chooseNamesake(namesakes, sets)
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, chosen.dir)
	}
	return dirs, nil
}

// chooseNamesake returns the one of several skills with the same full name that the sets are for, else the first.
func chooseNamesake(namesakes []localSkill, sets []evalset.Set) (localSkill, error) {
	if len(namesakes) == 1 {
		return namesakes[0], nil
	}
	var needed []localSkill
	for _, set := range sets {
		index := slices.IndexFunc(namesakes, func(s localSkill) bool { return s.dir == set.SkillDir })
		switch {
		case index >= 0:
			needed = append(needed, namesakes[index])
		case set.SkillDir == "" && len(set.Subjects()) > 0 && set.Concerns(namesakes[0].getFullName()):
			needed = append(needed, namesakes...) // the set could be for any of them
		}
	}
	if len(needed) == 0 {
		return namesakes[0], nil
	}
	for _, other := range needed {
		if !other.isCopyOf(needed[0]) {
			return localSkill{}, newNamesakeError(needed[0], other)
		}
	}
	return namesakes[slices.IndexFunc(namesakes, needed[0].isCopyOf)], nil
}

func newNamesakeError(a, b localSkill) error {
	return fmt.Errorf("two different skills are named %q: %s and %s; rename one, or give --skills-dir a directory "+
		"that holds only one", a.file.Name(), a.file.Path, b.file.Path)
}
