package batch

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/config"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

// baseComparison is how a sweep's skills, eval sets and conditions differ from those at --base.
type baseComparison struct {
	ref     string
	commit  string
	history *skillHistory
	sets    setChanges
	// changedConditions are the files whose change can affect every eval set.
	changedConditions []string
	// formerSetPaths has, for each skill that an eval set covered at the base, a path of that set if it was changed.
	formerSetPaths   map[string]string
	losses           []caseLoss
	unreadSubmodules []string
	formatPath       func(string) string
}

// loadWithBase loads the eval sets, with those of the skills that existed only at the base, and compares both versions.
func (r SweepRequest) loadWithBase(env Environment) (loaded Loaded, comparison *baseComparison, err error) {
	loaded, loadErr := r.Load(env, "")
	dir := "."
	if loadErr == nil {
		dir = filepath.Dir(loaded.Sets[0].Path)
	}
	base, err := openBaseCommit(r.Base, dir)
	if err != nil {
		return loaded, nil, errors.Join(loadErr, fmt.Errorf("--base %s: %w", r.Base, err))
	}
	defer func() { err = errors.Join(err, base.close()) }()
	history, err := base.readSkillHistory(base.newSkillScope(env, loaded.Searched))
	if err != nil {
		return loaded, nil, err
	}
	env.BaseSkills = history.listUnreachableSkills()
	if len(env.BaseSkills) > 0 {
		loaded, loadErr = r.Load(env, "")
	}
	if loadErr != nil {
		return loaded, nil, loadErr
	}
	comparison, err = r.compareWithBase(base, history, env, loaded)
	if err != nil {
		return loaded, nil, fmt.Errorf("--base %s: %w", r.Base, err)
	}
	return loaded, comparison, nil
}

func (r SweepRequest) compareWithBase(
	base *baseCommit, history *skillHistory, env Environment, loaded Loaded,
) (c *baseComparison, err error) {
	c = &baseComparison{
		ref: r.Base, commit: base.commit, history: history,
		unreadSubmodules: base.unreadSubmodules, formatPath: base.formatPath,
	}
	c.sets, err = base.findChangedSets(loaded)
	if err != nil {
		return nil, err
	}
	c.changedConditions, err = base.findChangedConditions(env, history)
	if err != nil {
		return nil, err
	}
	baseConfig, err := base.readConfig()
	if err != nil {
		return nil, err
	}
	baseSelection := r.Selection
	if slices.Equal(r.EvalSets, r.Config.EvalSets) { // no flag overrides the file
		baseSelection.EvalSets = baseConfig.EvalSets
		baseSelection.Keys = evalset.Keys{Query: baseConfig.QueryKey, Label: baseConfig.LabelKey}
	}
	if r.isConfigChanged(baseConfig, env) {
		c.changedConditions = append(c.changedConditions, config.FileName)
	}
	c.losses, err = base.findLostCases(r.Selection, loaded)
	if err != nil {
		return nil, err
	}
	c.formerSetPaths, err = base.findFormerSets(baseSelection, r.Selection, env, loaded)
	return c, err
}

// readConfig returns the defaults that governed the current directory at the base. An invalid file gives none.
func (b *baseCommit) readConfig() (config.Config, error) {
	workingDirectory, _ := skill.Resolve(".")
	for _, path := range config.Candidates(workingDirectory) {
		if !skill.Within(b.repo.Root, path) {
			continue
		}
		data, err := b.readFile(path, config.MaxSize)
		if data != nil || err != nil {
			relative, _ := filepath.Rel(workingDirectory, path)
			parsed, _ := config.Parse(relative, data)
			return parsed, err
		}
	}
	return config.Config{}, nil
}

// isConfigChanged reports whether a default that changes the runs or their labels differs from the base.
func (r SweepRequest) isConfigChanged(before config.Config, env Environment) bool {
	now := r.Config
	isModelUsed := env.Model == now.Model
	areSetsUsed := slices.Equal(r.EvalSets, now.EvalSets)
	areSetsChanged := !slices.Equal(before.EvalSets, now.EvalSets) ||
		before.QueryKey != now.QueryKey || before.LabelKey != now.LabelKey
	return isModelUsed && before.Model != now.Model || areSetsUsed && areSetsChanged ||
		!slices.Equal(before.SkillsDirs, now.SkillsDirs)
}

// keepChanged narrows a sweep to the skills that the change can affect, and lists what else it must have evidence for.
func (o *Options) keepChanged(c *baseComparison, requestedNames []string, sets []evalset.Set) {
	candidates := o.Skills
	if candidates == nil {
		candidates = o.Covered
	}
	var withoutFile []string
	o.Skills = []string{}
	for _, name := range candidates {
		versions := c.history.findVersions(name)
		if len(versions) > 0 && !slices.ContainsFunc(versions, (*skillVersions).isReachable) {
			o.require(routing.SkillRequirement, name, routing.EvidenceFailed, fmt.Sprintf(
				"%s is no longer at %s or anywhere else that is loaded, and its eval set remains; "+
					"restore the skill, or remove the set", name, c.formatPath(versions[0].before[0].Path)))
			continue
		}
		if slices.ContainsFunc(versions, (*skillVersions).isMoved) {
			o.require(routing.SkillRequirement, name, "", "")
		}
		isChanged := slices.ContainsFunc(versions, (*skillVersions).isChanged) || c.sets.concern(name)
		if isChanged || len(c.changedConditions) > 0 {
			o.Skills = append(o.Skills, name)
		} else if len(versions) == 0 {
			withoutFile = append(withoutFile, name)
		}
	}
	if len(withoutFile) > 0 {
		o.Notes = append(o.Notes,
			"The repository has no SKILL.md for these, so only their sets were compared: "+strings.Join(withoutFile, ", "))
	}
	for _, dir := range c.unreadSubmodules {
		if len(withoutFile) > 0 || c.history.hasSkillUnder(dir) {
			o.require(routing.FileRequirement, c.formatPath(dir), routing.EvidenceMissing,
				"this submodule is not checked out at the commit that HEAD records; run `git submodule update --init`")
		}
	}
	if len(requestedNames) == 0 {
		o.requireFormerSets(c)
	}
	o.requireLostCases(c)
	if len(c.changedConditions) > 0 {
		o.Notes = append(o.Notes, "Every eval set is measured, since these can affect any run and have changed: "+
			text.Clip(strings.Join(c.changedConditions, ", "), 300))
	}
	o.Notes = append(o.Notes, fmt.Sprintf("Changed since %s: %d of %s with an eval set",
		c.ref, len(o.Skills), text.Count(len(candidates), "skill")))
	o.Change = c.newChange(o, requestedNames, sets)
}

// requireFormerSets fails the skills that are still listed, and have lost the eval sets that they had at the base.
func (o *Options) requireFormerSets(c *baseComparison) {
	for _, v := range c.history.skills {
		answersTo := func(name string) bool { return slices.Contains(c.history.findVersions(name), v) }
		if len(listDescriptions(filterLoaded(v.now))) == 0 {
			continue
		}
		for name, path := range c.formerSetPaths {
			if answersTo(name) && !slices.ContainsFunc(o.Covered, answersTo) {
				o.require(routing.EvalSetRequirement, path, routing.EvidenceFailed, fmt.Sprintf(
					"%s had the eval set %s at the base, and none is loaded for it now; restore the set, "+
						"name it with --eval-set, or remove the skill", v.name, path))
			}
		}
	}
}

// newChange returns nil if no description that the runs would load has changed. requestedNames, if there are any,
// limit it to those skills.
func (c *baseComparison) newChange(o *Options, requestedNames []string, sets []evalset.Set) *Change {
	change := &Change{baseVariant: "base " + c.commit[:12], sets: sets, history: c.history}
	for _, v := range c.history.skills {
		files := slices.Concat(v.now, v.before)
		isInstalled := slices.ContainsFunc(o.Env.Installed, func(name string) bool { return skillname.Same(name, v.name) })
		isRequested := len(requestedNames) == 0 || slices.ContainsFunc(requestedNames, files[0].AnswersTo)
		// A skill that is unreachable and has an eval set has failed already, and can take no query.
		hasFailed := !v.isReachable() && slices.ContainsFunc(o.Covered, files[0].AnswersTo)
		if v.isChanged() && isRequested && !hasFailed && (isInstalled || len(filterLoaded(files)) > 0) {
			change.skills = append(change.skills,
				changedSkill{name: v.name, text: strings.Join(listDescriptions(files), " "), versions: v})
		}
	}
	if len(change.skills) == 0 {
		return nil
	}
	return change
}
