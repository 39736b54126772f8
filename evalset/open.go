package evalset

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"trigger-probe/internal/datafile"
	"trigger-probe/internal/importer"
)

// Found is the result of a search for sets. Each error in it is a *FileError.
type Found struct {
	Sets []Set
	// Unread are files that may be trigger eval sets of the loader's skills, and could not be loaded.
	Unread []error
	// Unmatched are intact files that give no case for the loader's skills. Users should be told of each.
	Unmatched []error
	// PassedOver are files that are something else, such as output evals, results and copies.
	PassedOver []error
}

func (f *Found) addFailure(err error, mayBeSet bool) {
	if mayBeSet {
		f.Unread = append(f.Unread, err)
	} else {
		f.PassedOver = append(f.PassedOver, err)
	}
}

// Open loads the sets that some arguments give, each once. An argument is a file, a directory, a glob (where **
// crosses directories), or a bare name in the [DefaultDirectory]. Each must give a set. A file that is named must load,
// and so must one with trigger labels that a glob matches or that is directly in a directory.
func (l Loader) Open(arguments ...string) (Found, error) {
	o := opener{loadState: l.newState(), isLoaded: map[string]bool{}}
	for _, argument := range arguments {
		if err := o.open(argument); err != nil {
			return Found{Unread: o.Unread}, err
		}
	}
	if l.Keys.Query != "" && !o.usedQueryKey {
		return Found{}, fmt.Errorf("--query-key: no case has a field %q", l.Keys.Query)
	}
	if l.Keys.Label != "" && !o.usedLabelKey {
		return Found{}, fmt.Errorf("--label-key: no case has a field %q", l.Keys.Label)
	}
	return o.Found, nil
}

type opener struct {
	*loadState
	Found
	isLoaded     map[string]bool // by resolved path
	usedQueryKey bool
	usedLabelKey bool
}

func (o *opener) open(argument string) error {
	info, err := os.Stat(argument)
	isBareName := !strings.ContainsAny(argument, `/\.`)
	switch {
	case err == nil && info.IsDir():
		err := o.openDirectory(argument)
		if !isBareName || !errors.Is(err, ErrNotFound) || !slices.Contains(DefaultDirectory().Names(), argument) {
			return err
		}
	case err == nil && findCaseDirectory(argument) != "" && !hasSeveralCases(argument):
		return o.openDirectory(findCaseDirectory(argument))
	case err != nil && strings.ContainsAny(argument, "*?[{"):
		return o.openGlob(argument)
	}
	file, err := o.openFile(DefaultDirectory(), argument)
	if err != nil {
		return err
	}
	o.addFile(file)
	return nil
}

// hasSeveralCases distinguishes an ordinary set that is called case.yaml from a part of a case directory.
func hasSeveralCases(path string) bool {
	set, err := Load(path)
	return err == nil && len(set.Cases) > 1
}

// addFile adds the sets and cases that no earlier argument gave.
func (o *opener) addFile(file parsedFile) {
	o.usedQueryKey = o.usedQueryKey || file.usedQueryKey
	o.usedLabelKey = o.usedLabelKey || file.usedLabelKey
	var paths []string
	for _, set := range file.sets {
		setPath := resolvePath(set.Path)
		set.Cases = slices.DeleteFunc(set.Cases, func(c Case) bool {
			path := setPath
			if c.Path != "" {
				path = resolvePath(c.Path)
			}
			paths = append(paths, path)
			return o.isLoaded[path]
		})
		if len(set.Cases) > 0 {
			o.Sets = append(o.Sets, set)
		}
	}
	for _, path := range paths {
		o.isLoaded[path] = true
	}
}

func acceptAnyPath(string) bool { return true }

func (o *opener) openDirectory(dir string) error {
	var list sourceList
	list.walk(dir, acceptAnyPath)
	isDefault := resolvePath(dir) == resolvePath(string(DefaultDirectory()))
	var direct, nested []*source
	for _, s := range o.parseSources(list.sources) {
		isDirect := len(s.caseNames) == 0 && filepath.Dir(s.path) == filepath.Clean(dir)
		isPage := importer.IsMarkdown(s.path)
		stem := getStem(s.path)
		switch {
		case s.err != nil && isDirect && isDefault && !isPage:
			return s.err
		case s.err != nil:
			if err := o.addSourceFailure(s, isDirect && !isPage || len(s.caseNames) > 0); err != nil {
				return err
			}
		case isDirect:
			if isDefault || o.skills.Contains(stem) || !importer.IsGenericName(stem) && !o.hasOtherOwner(s) {
				s.file.nameAfter(s.path)
			}
			direct = append(direct, s)
		case o.isAboutTriggers(s):
			nested = append(nested, s)
		}
	}
	// A directory with sets of its own keeps old ones in a subdirectory such as "archive".
	nested = slices.DeleteFunc(nested, func(s *source) bool {
		isLocated := o.skills.findOwnerByLocation(filepath.Join(filepath.Dir(s.path), "_")).Name != ""
		if len(direct) == 0 || isLocated || importer.IsGenericName(getStem(s.path)) || s.file.sets[0].Cases[0].Path != "" {
			return false
		}
		o.Unmatched = append(o.Unmatched, o.newFileError(s.path,
			errors.New("its subdirectory is not named after a skill; to run it, pass it to --eval-set")))
		return true
	})
	return o.addSources(dir, slices.Concat(direct, nested))
}

// hasOtherOwner reports whether a file's sets are for a known skill, whatever the file's name.
func (o *opener) hasOtherOwner(s *source) bool { return o.skills.Contains(s.file.sets[0].Skill) }

// isAboutTriggers filters the files in subdirectories, and records why one is passed over.
func (o *opener) isAboutTriggers(s *source) bool {
	names, isRouting := listMeasuredNames(s.file.sets)
	switch evidence := s.file.evidence; {
	case evidence == importer.RunResults:
		o.PassedOver = append(o.PassedOver, o.newFileError(s.path, errRunResults))
	case evidence == importer.TriggerLabels || importer.RoutingWords.HasAny(splitStem(s.path)),
		isRouting && o.namesKnownSkills(names, evidence, s.path):
		return true
	default:
		o.PassedOver = append(o.PassedOver, o.newFileError(s.path, errOffTopic))
	}
	return false
}

func (o *opener) openGlob(glob string) error {
	matches, err := doublestar.FilepathGlob(glob, doublestar.WithNoFollow())
	if err != nil {
		return fmt.Errorf("%s: %w", glob, err)
	}
	slices.Sort(matches)
	isSkipped := func(name string) bool { return skippedDirectories[name] && !strings.Contains(glob, name) }
	var list sourceList
	for _, path := range matches {
		info, err := os.Stat(path)
		switch {
		case slices.ContainsFunc(splitPath(path), isSkipped):
		case err == nil && info.IsDir():
			list.walk(path, acceptAnyPath)
		case findCaseDirectory(path) != "":
			list.addCaseDirectory(findCaseDirectory(path))
		case isSetFile(path):
			list.add(path)
		}
	}
	var loaded []*source
	for _, s := range o.parseSources(list.sources) {
		if s.err == nil {
			loaded = append(loaded, s)
		} else if err := o.addSourceFailure(s, true); err != nil {
			return err
		}
	}
	return o.addSources(glob, loaded)
}

// addSourceFailure records a source that did not load. It returns its error if the user selected the source, and it
// has labels or cannot be decoded.
func (o *opener) addSourceFailure(s *source, isSelected bool) error {
	mayBeSet := o.mayBeSet(s, isSelected)
	o.addFailure(s.err, mayBeSet)
	rejection, isRejected := errors.AsType[*importer.Rejection](s.err)
	hasNoLabel := isRejected && rejection.Evidence < importer.GenericLabels || errors.Is(s.err, datafile.ErrEmpty)
	if mayBeSet && isSelected && !hasNoLabel {
		return s.err
	}
	return nil
}

// addSources adds what a directory or a glob gave, less a skill's benchmarks of its own classifier.
func (o *opener) addSources(argument string, sources []*source) error {
	addedCount := 0
	for _, s := range sources {
		names, isRouting := listMeasuredNames(s.file.sets)
		isBenchmark := isRouting && len(names) > 1 && s.file.evidence == importer.GenericLabels && o.isInSkill(s.path)
		if isBenchmark && !o.namesKnownSkills(names, s.file.evidence, s.path) {
			o.Unmatched = append(o.Unmatched, o.newUnmatchedError(s.path, names))
			continue
		}
		if err := o.readInputs(s.file.sets); err != nil {
			return err
		}
		o.addFile(s.file)
		addedCount++
	}
	if addedCount > 0 {
		return nil
	}
	if cause := cmp.Or(slices.Concat(o.Unread, o.Unmatched, o.PassedOver)...); cause != nil {
		return fmt.Errorf("%w in %s: %w", ErrNotFound, argument, cause)
	}
	return fmt.Errorf("%w in %s", ErrNotFound, argument)
}
