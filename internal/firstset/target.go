package firstset

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/casefile"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/probe"
)

// findSkill takes a folder, the name of a skill that the CLI will list, or that of one under the current folder.
func (j *Job) findSkill() error {
	given := j.Skill
	_, notAFolder := os.Stat(filepath.Join(given, skill.FileName))
	if notAFolder == nil || strings.ContainsAny(strings.TrimPrefix(given, "/"), `/\`) || given == skill.FileName {
		file, err := skill.ReadGiven(given)
		if err != nil {
			return fmt.Errorf("%w; give a folder that holds a %s, or a skill's name", err, skill.FileName)
		}
		j.showFile(file)
		return nil
	}
	j.name = strings.TrimPrefix(given, "/")
	env := j.Ask.Env
	isIt := func(installed string) bool { return skillname.Fit(j.name, installed) != skillname.None }
	if j.loadsMore() || slices.ContainsFunc(env.Installed, isIt) {
		return nil
	}
	return j.findNearby()
}

// loadsMore reports whether the user has said what to load beside the installed skills.
func (j *Job) loadsMore() bool {
	env := j.Ask.Env
	return env.Cwd != "" || len(env.SkillsDirs)+len(env.PluginDirs) > 0
}

// findNearby leaves a name that it does not find to the CLI, which also has skills of plugins and of its own.
func (j *Job) findNearby() error {
	here, _ := skill.Resolve(".")
	home, _ := os.UserHomeDir()
	home, _ = skill.Resolve(home)
	if here == home || here == filepath.Dir(here) { // neither is a project
		return nil
	}
	var files []*skill.File
	paths, _ := skill.Find(".")
	for _, path := range paths {
		if file, err := skill.Read(path); err == nil && file.AnswersTo(j.name) {
			files = append(files, file)
		}
	}
	for _, other := range files {
		if other.LikenessTo(files[0]) != skill.Copy {
			return fmt.Errorf("%s and %s are both called %q; give the folder of one", files[0].Path, other.Path, j.name)
		}
	}
	if len(files) > 0 {
		j.showFile(files[0])
	}
	return nil
}

// showFile has the CLI list a skill from its file. The skills beside it in a "skills" folder are its neighbours.
func (j *Job) showFile(file *skill.File) {
	env := &j.Ask.Env
	dir := shortPath(filepath.Dir(file.Path))
	j.name = file.Name()
	env.Drafts = []probe.Draft{{Name: j.name, Path: dir}}
	j.ProbeFlags = []string{"--skill-path", dir}

	absolute, _ := filepath.Abs(dir)
	collection := filepath.Dir(absolute)
	isInPlugin := skill.PluginOf(file.Path) != "" // whose other skills come along anyway
	if j.loadsMore() || isInPlugin || filepath.Base(collection) != "skills" {
		return
	}
	if siblings, _ := skill.Find(collection); len(siblings) > 1 {
		env.SkillsDirs = []string{collection}
		env.SkillsOnly = true
		j.ProbeFlags = append(j.ProbeFlags, "--skills-dir", filepath.Join(dir, ".."))
	}
}

// shortPath leads from the current folder to what lies under it.
func shortPath(path string) string {
	here, _ := skill.Resolve(".")
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// findSet looks for the skill's set where a probe would, and checks that the cases can be written.
func (j *Job) findSet() error {
	loaded, err := j.Selection.Load(j.Ask.Env, j.name)
	if err != nil && !errors.Is(err, evalset.ErrNotFound) {
		return fmt.Errorf("a set that may be for %s cannot be read, and is never overwritten: %w", j.name, err)
	}
	isAnothers := func(set evalset.Set) bool { return !skillname.Same(set.Skill, j.name) }
	if sets := slices.DeleteFunc(loaded.Sets, isAnothers); err == nil && len(sets) > 0 {
		return j.takeSet(sets[0])
	}

	j.Path = evalset.DefaultDirectory().PathFor(j.name)
	if !filepath.IsLocal(j.name) || strings.ContainsAny(j.name, `/\`) {
		return fmt.Errorf("%q cannot be the name of a set's file", j.name)
	}
	if len(j.Selection.EvalSets) > 0 { // the repository's defaults would have a probe look elsewhere
		j.ProbeFlags = append(j.ProbeFlags, "--eval-set", j.Path)
	} else if others, err := j.Selection.Load(j.Ask.Env, ""); err == nil && others.Searched {
		j.Notes = append(j.Notes, fmt.Sprintf("Warning: once %s exists, sets elsewhere, such as %s, need --eval-set",
			filepath.Dir(j.Path), others.Sets[0].Path))
	}
	return casefile.CheckNew(j.Path)
}

func (j *Job) takeSet(set evalset.Set) error {
	if !j.Append {
		return fmt.Errorf("%s already has a set, %s, which is never overwritten; --append adds new cases to it",
			j.name, set.Path)
	}
	j.Path = set.Path
	j.existing = &set
	return casefile.CheckAppend(set.Path)
}
