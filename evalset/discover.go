package evalset

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"trigger-probe/internal/importer"
)

// Discover finds the sets for the loader's Skills below root and in the skills' own directories. It examines files
// beside a skill, named after one or in a directory named after one, and in directories such as "evals" and "tests".
// One file that cannot be read does not stop it.
func (l Loader) Discover(root string) (Found, error) {
	if _, err := os.ReadDir(root); err != nil {
		return Found{}, err
	}
	d := discovery{loadState: l.newState(), pathByDigest: map[[sha256.Size]byte]string{}}
	roots := []string{root}
	for _, skill := range l.Skills {
		if skill.Dir != "" && !isWithin(resolvePath(root), resolvePath(skill.Dir)) && exists(skill.Dir) {
			roots = append(roots, skill.Dir)
		}
	}
	var list sourceList
	for _, dir := range roots {
		start := len(list.sources)
		list.walk(dir, func(path string) bool { return d.isCandidate(dir, path) })
		var inside []*source
		for _, s := range list.sources[start:] {
			if len(s.caseNames) > 0 || isWithin(resolvePath(dir), resolvePath(s.path)) || !exists(resolvePath(s.path)) {
				inside = append(inside, s)
			} else if d.isNamedAsSet(s.path) || testDirectories.HasAny(splitPath(s.path)) {
				d.Unread = append(d.Unread, d.newFileError(s.path, fmt.Errorf("it is a link that leads out of %s", dir)))
			}
		}
		for _, s := range d.parseSources(inside) {
			d.addSource(s)
		}
	}
	return d.Found, nil
}

// DiscoverFile returns the sets that Discover(".") would find in a file with this path and data.
func (l Loader) DiscoverFile(path string, data []byte) []Set {
	d := discovery{loadState: l.newState(), pathByDigest: map[[sha256.Size]byte]string{}}
	file, err := d.parse(data, d.newSource(path, nil, ""))
	if err == nil && isSetFile(path) && d.isCandidate(".", path) && !isInSkippedDirectory(path) {
		d.addSource(&source{path: path, file: file})
	}
	return d.Sets
}

type discovery struct {
	*loadState
	Found
	pathByDigest map[[sha256.Size]byte]string
}

var (
	outputDirectories = importer.NewWordSet(`logs results reports runs outputs artifacts snapshots archive archived
		baselines workflows recordings`)
	guideDirectories = importer.NewWordSet("docs references templates")

	errRunResults = errors.New("it holds the results of a run")
	errOffTopic   = errors.New("nothing in it says that it is about triggers")
)

func (d *discovery) isCandidate(root, path string) bool {
	relative := getRelativePath(root, path)
	directories := splitPath(filepath.Dir(relative))
	holdsOutputs := func(name string) bool { return outputDirectories[name] && !d.skills.Contains(name) }
	if slices.ContainsFunc(directories, holdsOutputs) {
		return false
	}
	if importer.IsMarkdown(path) {
		// Guides and plans also have lists under "Negative cases", so a page must be named or located as a test.
		isNamedAsTest := importer.SaysTrigger(splitStem(path)) || testDirectories.HasAny(splitStem(path))
		return testDirectories.HasAny(directories) && !slices.Contains(directories, "fixtures") ||
			isNamedAsTest && !guideDirectories.HasAny(directories)
	}
	return importer.EvalWords.HasAny(importer.SplitWords(relative)) || d.skills.findOwnerByLocation(path).Name != ""
}

func (d *discovery) addSource(s *source) {
	if s.err != nil {
		d.addDiscoveryFailure(s)
		return
	}
	evidence := s.file.evidence
	names, isRouting := listMeasuredNames(s.file.sets)
	isAboutTriggers := evidence == importer.TriggerLabels || importer.RoutingWords.HasAny(splitStem(s.path)) ||
		d.isNamedForTriggers(s.path)
	switch {
	case evidence == importer.RunResults:
		d.PassedOver = append(d.PassedOver, d.newFileError(s.path, errRunResults))
	case isRouting && len(names) > 0 && !d.namesKnownSkills(names, evidence, s.path):
		d.Unmatched = append(d.Unmatched, d.newUnmatchedError(s.path, names))
	case !isAboutTriggers && (!isRouting || !slices.ContainsFunc(s.file.sets, expectsSkill)):
		d.PassedOver = append(d.PassedOver, d.newFileError(s.path, errOffTopic))
	default:
		for _, set := range s.file.sets {
			d.addSet(set)
		}
	}
}

// addDiscoveryFailure only names a page or a fixture without labels, and a suite whose cases are never run.
func (d *discovery) addDiscoveryFailure(s *source) {
	rejection, isRejected := errors.AsType[*importer.Rejection](s.err)
	isPageOrFixture := importer.IsMarkdown(s.path) || isInFixtureDirectory(s.path)
	isIntact := isRejected && (rejection.IsUnsupported || isPageOrFixture && rejection.Evidence < importer.GenericLabels)
	mayBeSet := d.mayBeSet(s, false) && !d.isTestData(s.path)
	if mayBeSet && isIntact {
		d.Unmatched = append(d.Unmatched, s.err)
	} else {
		d.addFailure(s.err, mayBeSet)
	}
}

func expectsSkill(set Set) bool { return slices.ContainsFunc(set.Cases, Case.WantsTrigger) }

func (l *loadState) newUnmatchedError(path string, names []string) error {
	unknown := slices.DeleteFunc(importer.Distinct(slices.Clone(names)), l.skills.Contains)
	return l.newFileError(path, fmt.Errorf(`it seems to be for %s, and there is no such skill; `+
		`say whose set it is with "skill_name", or pass the file to --eval-set`, importer.QuoteNames(unknown)))
}

func (d *discovery) addSet(set Set) {
	if subjects := set.Subjects(); len(subjects) > 0 && !slices.ContainsFunc(subjects, d.skills.Contains) {
		d.Unmatched = append(d.Unmatched, d.newUnmatchedError(set.Path, subjects))
		return
	}
	if err := d.readInputs([]Set{set}); err != nil {
		d.Unread = append(d.Unread, err)
		return
	}
	digest := hashCases(set, d.skills.descriptionByDir[set.SkillDir])
	if original := d.pathByDigest[digest]; original != "" {
		d.PassedOver = append(d.PassedOver, d.newFileError(set.Path, fmt.Errorf("it is a copy of %s", original)))
		return
	}
	d.pathByDigest[digest] = set.Path
	d.Sets = append(d.Sets, set)
}

// hashCases is the same for two copies of a set, as of a skill that is published for several CLIs.
func hashCases(set Set, ownerDescription string) [sha256.Size]byte {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	_ = encoder.Encode(append(set.Subjects(), ownerDescription)) // writing to a hash cannot fail
	for _, c := range set.Cases {
		c.Line = 0
		c.Path = ""
		// Inputs on disk are identified by their names, as many cases may share large ones.
		if len(c.FilePaths) > 0 {
			c.Files = nil
		}
		if c.HistoryFile != "" {
			c.History = nil
		}
		_ = encoder.Encode(c)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
