package batch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/importer"
	"trigger-probe/internal/skill"
	"trigger-probe/routing"
)

// maxLostQueryChecks bounds the searches in one file, each of which takes time in its size.
const maxLostQueryChecks = 200

// caseLoss is a changed file or case directory that gave cases at the base, and no longer gives them.
type caseLoss struct {
	path     string
	subjects []string
	// unreadQuery is one that the file still holds. It is empty if the whole set was removed.
	unreadQuery string
}

// lossFinder compares the cases that changed files gave at the base with those that are loaded.
type lossFinder struct {
	*baseCommit
	loaded Loaded
	// queriesByPath has the loaded queries of each file, and isLoaded all of them.
	queriesByPath map[string][]string
	isLoaded      map[string]bool
	// suiteDirectories are those of the loaded sets whose cases have files of their own.
	suiteDirectories []string
}

// findLostCases examines the changed files that a selection can load. A case that was deleted from its set is no loss.
func (b *baseCommit) findLostCases(selection Selection, loaded Loaded) ([]caseLoss, error) {
	f := b.newLossFinder(loaded)
	var losses []caseLoss
	isExamined := map[string]bool{}
	for _, path := range slices.Sorted(slices.Values(b.changedPaths)) {
		directory := evalset.GetCaseDirectory(path)
		find := f.findFileLoss
		if directory != "" {
			path, find = directory, f.findCaseDirectoryLoss
		}
		if isExamined[path] || !b.couldSelect(selection, path, loaded.Searched) && !f.isInSuite(path) {
			continue
		}
		isExamined[path] = true
		loss, err := find(path)
		if err != nil {
			return nil, err
		}
		if loss != nil {
			loss.path = b.formatPath(path)
			losses = append(losses, *loss)
		}
	}
	return losses, nil
}

func (b *baseCommit) newLossFinder(loaded Loaded) *lossFinder {
	f := &lossFinder{baseCommit: b, loaded: loaded, queriesByPath: map[string][]string{}, isLoaded: map[string]bool{}}
	for _, set := range loaded.Sets {
		path, _ := b.repo.LogicalPath(set.Path) // a set outside the repository has no changed file
		for _, c := range set.Cases {
			f.isLoaded[c.Query] = true
			f.queriesByPath[path] = append(f.queriesByPath[path], c.Query)
		}
		if set.Cases[0].Path == "" {
			continue
		}
		if importer.HasKnownExtension(path) {
			path = filepath.Dir(path)
		}
		f.suiteDirectories = append(f.suiteDirectories, path)
		for _, c := range set.Cases {
			member, _ := b.repo.LogicalPath(c.Path)
			f.queriesByPath[member] = []string{c.Query}
		}
	}
	return f
}

func (f *lossFinder) isInSuite(path string) bool {
	return slices.ContainsFunc(f.suiteDirectories, func(directory string) bool { return skill.Within(directory, path) })
}

func (f *lossFinder) findFileLoss(path string) (*caseLoss, error) {
	if !importer.HasKnownExtension(path) {
		return nil, nil
	}
	before, err := f.readFile(path, evalset.MaxFileBytes)
	if err != nil || before == nil {
		return nil, err
	}
	now, err := skill.ReadLimited(path, evalset.MaxFileBytes)
	isDeleted := err != nil
	sets := f.parseFormerSets(path, before, isDeleted)
	var former, lost []string
	for _, set := range sets {
		for _, c := range set.Cases {
			former = append(former, c.Query)
			if !f.isLoaded[c.Query] {
				lost = append(lost, c.Query)
			}
		}
	}
	if len(lost) == 0 {
		return f.findReassignment(sets, now), nil
	}
	if query := findUnreadQuery(lost, former, f.queriesByPath[path], before, now); query != "" {
		return &caseLoss{unreadQuery: query}, nil
	}
	if f.queriesByPath[path] == nil && !isSuiteMember(sets[0]) {
		return &caseLoss{subjects: subjectsOf(sets)}, nil
	}
	return nil, nil
}

// findReassignment reports a loss if the set of one skill has become that of another. now is the file's data.
func (f *lossFinder) findReassignment(formerSets []evalset.Set, now []byte) *caseLoss {
	subjects := subjectsOf(formerSets)
	if len(subjects) != 1 || isSuiteMember(formerSets[0]) {
		return nil
	}
	sets, err := f.loaded.loader.Parse(formerSets[0].Path, now)
	if err != nil || slices.Contains(subjectsOf(sets), subjects[0]) {
		return nil
	}
	return &caseLoss{subjects: subjects}
}

func isSuiteMember(set evalset.Set) bool { return set.Import != nil && set.Import.Format == "waza" }

// parseFormerSets returns the sets that the base's version of a file gave, if it was loaded.
func (f *lossFinder) parseFormerSets(path string, data []byte, isDeleted bool) []evalset.Set {
	workingDirectory, _ := skill.Resolve(".")
	relative, _ := filepath.Rel(workingDirectory, path)
	defaultDirectory, _ := f.repo.LogicalPath(string(evalset.DefaultDirectory()))
	sets, _ := f.loaded.loader.Parse(relative, data) // most changed files are no eval sets
	switch {
	case len(sets) == 0, f.queriesByPath[path] != nil, isSuiteMember(sets[0]) && f.isInSuite(path):
		return sets
	case filepath.Dir(path) == defaultDirectory:
		return sets
	case !f.loaded.Searched && !isDeleted: // the selection may not have loaded it at the base either
		return nil
	}
	return slices.DeleteFunc(f.loaded.loader.DiscoverFile(relative, data), func(set evalset.Set) bool {
		return f.loaded.scope.checkOwnerIsLoaded(set) != nil
	})
}

// findUnreadQuery returns a lost query whose text was neither deleted from a file nor edited, or "".
// former and present are all the queries that the file gave and gives.
func findUnreadQuery(lost, former, present []string, before, now []byte) string {
	textBefore := joinWords(string(before))
	textNow := joinWords(string(now))
	wasLoaded := map[string]bool{}
	for _, query := range former {
		wasLoaded[query] = true
	}
	var added []string
	for _, query := range present {
		if !wasLoaded[query] {
			added = append(added, joinWords(query))
		}
	}
	lost = lost[:min(len(lost), maxLostQueryChecks)]
	for _, query := range lost {
		words := joinWords(query)
		count := strings.Count(textNow, words)
		// A query that runs into the next one, as in a list that lost a bullet, is no edit of either.
		isEdit := func(other string) bool {
			rest := strings.Replace(other, words, " ", 1)
			return rest != other && !slices.ContainsFunc(lost, func(second string) bool {
				return strings.Contains(rest, joinWords(second))
			})
		}
		if count > 0 && count >= strings.Count(textBefore, words) && !slices.ContainsFunc(added, isEdit) {
			return query
		}
	}
	return ""
}

// joinWords reduces a text to its words, so that quoting and line breaks do not matter.
func joinWords(text string) string { return " " + strings.Join(importer.SplitWords(text), " ") + " " }

// findCaseDirectoryLoss examines a directory of `claude plugin eval`, which holds one case.
func (f *lossFinder) findCaseDirectoryLoss(directory string) (*caseLoss, error) {
	loader := f.loaded.loader
	loader.Keys = evalset.Keys{} // a case directory has no such fields
	entries, _ := os.ReadDir(directory)
	if _, err := loader.Open(directory); len(entries) == 0 || err == nil { // it was deleted, or is still a case
		return nil, nil
	}
	temporary, err := os.MkdirTemp("", "trigger-probe-base-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temporary)
	copied := filepath.Join(temporary, "case")
	if err := f.copyCaseDirectory(directory, copied); err != nil {
		return nil, err
	}
	found, _ := loader.Open(copied) // it may have been no trigger test
	if len(found.Sets) == 0 || f.isLoaded[found.Sets[0].Cases[0].Query] {
		return nil, nil
	}
	return &caseLoss{unreadQuery: found.Sets[0].Cases[0].Query}, nil
}

// copyCaseDirectory writes the files that defined a case at the base to destination.
func (f *lossFinder) copyCaseDirectory(directory, destination string) error {
	names := []string{importer.PluginCaseFile, importer.PluginPromptFile}
	graders, _ := f.snapshot.ReadDir(filepath.Join(directory, importer.PluginGradersDirectory)) // it may have none
	for _, grader := range slices.DeleteFunc(graders, fs.DirEntry.IsDir) {
		names = append(names, filepath.Join(importer.PluginGradersDirectory, filepath.Base(grader.Name())))
	}
	if err := os.MkdirAll(filepath.Join(destination, importer.PluginGradersDirectory), 0o700); err != nil {
		return err
	}
	for _, name := range names {
		data, err := f.readFile(filepath.Join(directory, name), evalset.MaxFileBytes)
		if err == nil && data != nil {
			err = os.WriteFile(filepath.Join(destination, name), data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// requireLostCases lists the cases that no longer load, and the removed sets of skills whose requests have changed.
func (o *Options) requireLostCases(c *baseComparison) {
	isChanged := func(name string) bool {
		return slices.ContainsFunc(c.history.findVersions(name), func(v *skillVersions) bool {
			return v.isReachable() && (v.isChanged() || len(c.changedConditions) > 0)
		})
	}
	for _, loss := range c.losses {
		if loss.unreadQuery != "" {
			o.require(routing.EvalSetRequirement, loss.path, routing.EvidenceMissing, fmt.Sprintf(
				"the query %.80q was a case at the base, and is still there but no longer read as one; "+
					"correct the case, or delete it", loss.unreadQuery))
		} else if index := slices.IndexFunc(loss.subjects, isChanged); index >= 0 {
			o.require(routing.EvalSetRequirement, loss.path, routing.EvidenceFailed, fmt.Sprintf(
				"the change affects %s and removes its eval set %s; restore the set, or remove it in a change of its own",
				loss.subjects[index], loss.path))
		}
	}
}
