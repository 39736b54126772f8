package batch

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// SelectTune loads the cases of a tuning into the options. The request's Split is the one that is held out. collection
// selects the eval sets of the neighbours, unless the request's own selection has other skills' sets too.
func (o *Options) SelectTune(r ProbeRequest, candidates []string, collection Selection) error {
	if len(candidates) == 0 {
		return errors.New("give a wording to try with --description, which can be repeated")
	}
	requestedSplit := r.Split
	r.Split = ""
	if err := o.SelectProbe(r); err != nil {
		return err
	}
	name := o.Skills[0]
	if o.Env.Drafts == nil { // the present description is staged as the others are
		o.Env.Drafts = []probe.Draft{{Name: name}}
	}
	o.Alternatives.Descriptions = append([]string{""}, candidates...)
	set := Loaded{Sets: o.Sets}.Joined()
	otherSets, err := o.loadNeighbourSets(name, r.Selection, collection)
	if err != nil {
		return fmt.Errorf("loading the eval sets of the neighbours: %w", err)
	}
	o.loadMissingNeighbours(name, subjectsOf(otherSets))
	o.Change = &Change{
		skills: []changedSkill{{name: name, text: strings.Join(candidates, " ")}},
		sets:   slices.Concat(o.Sets, otherSets),
	}
	if len(set.Splits()) == 0 && requestedSplit == "" {
		set = set.SplitInTwo(r.Seed, func(c evalset.Case) bool { return c.Wants(name) })
		o.Notes = append(o.Notes, fmt.Sprintf("The set has no splits, so --seed %d holds out half of each label", r.Seed))
	}
	o.HeldOut, err = routing.SelectHeldOutSplit(set.Splits(), requestedSplit)
	if err != nil {
		return fmt.Errorf("%s: %w", set.Path, err)
	}
	o.Sets = []evalset.Set{set}
	o.Purpose += " tune"
	return nil
}

// loadNeighbourSets returns the sets of the first selection that has any about another skill than name.
func (o *Options) loadNeighbourSets(name string, selections ...Selection) ([]evalset.Set, error) {
	isOther := func(subject string) bool { return !skillname.Same(subject, name) }
	for _, selection := range selections {
		loaded, err := selection.Load(o.Env, "")
		if errors.Is(err, evalset.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		o.requireSets(loaded)
		if slices.ContainsFunc(subjectsOf(loaded.Sets), isOther) {
			return loaded.Sets, nil
		}
	}
	return nil, nil
}

// loadMissingNeighbours has the runs load the neighbours that are under the current directory and are not installed,
// unless the user chose what to load. A neighbour that is not listed cannot be checked.
func (o *Options) loadMissingNeighbours(target string, neighbours []string) {
	env := &o.Env
	if len(env.SkillsDirs)+len(env.PluginDirs) > 0 || env.Cwd != "" || len(neighbours) == 0 || !canSearch() {
		return
	}
	workingDirectory, _ := filepath.Abs(".")
	files, _ := skill.ReadCollection(workingDirectory) // without any, only the installed skills are neighbours
	loadedNames := append(slices.Clone(env.Installed), target)
	for _, file := range files {
		isSkill := func(name string) bool { return file.AnswersTo(skillname.Bare(name)) }
		isMissing := slices.ContainsFunc(neighbours, isSkill) && !slices.ContainsFunc(loadedNames, isSkill)
		if isMissing && !skill.SetAside(workingDirectory, file.Path) {
			env.SkillsDirs = append(env.SkillsDirs, filepath.Dir(file.Path))
			loadedNames = append(loadedNames, file.Name())
		}
	}
	if len(env.SkillsDirs) > 0 {
		env.SkillsOnly = true
		o.Notes = append(o.Notes, fmt.Sprintf("Loaded as neighbours: %s under this directory with an eval set; "+
			"--skills-dir chooses others", text.Count(len(env.SkillsDirs), "skill")))
	}
}

// checkTuning refuses a tuning that cannot tell its descriptions apart. path is that of its eval set.
func checkTuning(b *routing.Batch, path string) error {
	if b.HeldOut == "" {
		return nil
	}
	name := b.Targets[0].Name
	hasDescription := func(v routing.Variant) bool { return v.Conditions.Listing[name].Shown != routing.Dropped }
	if !slices.ContainsFunc(b.Variants, hasDescription) {
		return fmt.Errorf("no request would hold a description, so none can do better than another: %s",
			b.Conditions().Listing[name].Warning)
	}
	// On a side without both labels, a description could win by always or never triggering.
	for _, side := range []string{"tuning", "held-out"} {
		var positiveCount, negativeCount int
		for _, label := range b.Labels()[name] {
			switch {
			case b.IsHeldOut(*label.Case) != (side == "held-out"):
			case label.Positive:
				positiveCount++
			default:
				negativeCount++
			}
		}
		if positiveCount == 0 || negativeCount == 0 {
			return fmt.Errorf("%s: the %s cases need both labels, and have %s and %s; "+
				"a case that is known to have selected one of the descriptions is not held out",
				path, side, text.Count(positiveCount, "positive"), text.Count(negativeCount, "negative"))
		}
	}
	return nil
}
