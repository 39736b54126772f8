package auditrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"trigger-probe/internal/audit"
	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// findSubjects finds the skills to audit and their neighbours.
func (r *Run) findSubjects(ctx context.Context) (err error) {
	var table *audit.Table
	if r.Table != "" {
		table, err = audit.ReadTable(r.Table)
		if err != nil {
			return fmt.Errorf("--routing-table: %w", err)
		}
	}
	env := &r.Batch.Env
	places := audit.Places{Places: r.Installed}
	dirs := r.chooseCollection()
	if r.IsCollection && (r.Batch.Floor || r.Base != "") {
		return errors.New("--floor, --deep and --base are about one skill; name it")
	}
	if !r.IsCollection && isPath(r.Skill) {
		places.Draft, err = skill.ReadGiven(r.Skill)
		if err != nil {
			return fmt.Errorf("%w; give a folder that holds a %s, or a skill's name", err, skill.FileName)
		}
		env.Drafts = []probe.Draft{{Name: places.Draft.Name(), Path: places.Draft.Path, MayBeUnlisted: true}}
	}
	places.Collections = env.SkillsDirs
	places.PluginDirs = env.PluginDirs
	r.around = audit.Survey(places)
	if err := r.askCLI(ctx); err != nil {
		return err
	}
	targets, err := r.targets(places.Draft, dirs)
	if err != nil {
		return errors.Join(err, r.around.NoListing)
	}
	auditor := audit.NewAuditor(r.around, table)
	readSelectionHistory := sync.OnceValue(r.readSelectionHistory)
	auditor.FindSelectionCases = func(skill, description string) []routing.CaseID {
		return readSelectionHistory().FindCases(skill, description)
	}
	r.subjects = make([]*subject, len(targets))
	audit.InParallel(len(targets), func(i int) { r.subjects[i] = &subject{Audit: auditor.Of(targets[i])} })
	return nil
}

// chooseCollection returns the folders whose skills are audited, if no one skill is asked for.
// With none, the collection is all that is installed.
func (r *Run) chooseCollection() []string {
	env := &r.Batch.Env
	given := slices.Concat(env.SkillsDirs, env.PluginDirs)
	dir, _ := filepath.Abs(r.Skill)
	home, _ := os.UserHomeDir()
	_, noOwnFile := os.Stat(filepath.Join(dir, skill.FileName))
	r.IsCollection = r.Skill == ""
	switch {
	case r.Skill != "" && (noOwnFile == nil || !isFolderName(r.Skill)):
		return nil
	case r.Skill == "" && len(given) > 0:
		return given
	case r.Skill == "" && env.Cwd != "":
		return []string{env.Cwd}
	case dir == home || dir == filepath.Dir(dir):
		return nil
	}
	if found, _ := skill.Find(dir); len(found) == 0 {
		return nil
	}
	r.IsCollection = true
	if !slices.ContainsFunc(given, func(other string) bool { return skill.Within(other, dir) }) {
		// Nobody has asked for the hooks and servers of the plugins that may lie there.
		env.SkillsOnly = env.SkillsOnly || len(given) == 0
		env.SkillsDirs = append(slices.Clone(env.SkillsDirs), dir)
	}
	return []string{dir}
}

// isFolderName keeps a folder that happens to be called like a skill from being taken for a collection.
func isFolderName(given string) bool { return given == "skills" || isPath(given) }

func (r *Run) targets(draft *skill.File, dirs []string) ([]*audit.Skill, error) {
	if draft != nil {
		target, err := r.around.At(draft.Path)
		return []*audit.Skill{target}, err
	}
	if !r.IsCollection {
		target, err := r.around.Named(strings.TrimPrefix(r.Skill, "/"))
		return []*audit.Skill{target}, err
	}
	targets, unloaded := r.around.Under(dirs)
	for _, s := range unloaded {
		report := audit.Refused(s.Name, audit.Blocked, s.Cause)
		report.Path = audit.Shorten(s.Path)
		r.refused = append(r.refused, report)
	}
	if len(targets)+len(unloaded) == 0 {
		return nil, errors.New("there is no skill to audit here; give a folder of skills, or a skill's name")
	}
	return targets, nil
}

func isPath(given string) bool {
	_, absent := os.Stat(filepath.Join(given, skill.FileName))
	hasSeparator := strings.ContainsAny(strings.TrimPrefix(given, "/"), `/\`)
	return absent == nil || hasSeparator || given == "." || given == skill.FileName
}

// askCLI has the CLI confirm the neighbours. Only a measurement cannot do without it.
func (r *Run) askCLI(ctx context.Context) error {
	if r.DryRun {
		if err := r.Batch.Env.Driver.Find(); err != nil {
			r.user.Tell("Before anything can be measured: " + err.Error())
		}
		return nil
	}
	var listing *probe.Listing
	err := r.openWorkspace()
	if err == nil {
		listing, err = r.Batch.Env.Inspect(ctx)
	}
	if err != nil && (r.Measure || r.Deep || r.user.Interrupted()) {
		return err
	}
	r.around.NoListing = err
	if err == nil {
		r.around.Adopt(listing)
		r.listing = listing
	}
	return nil
}
