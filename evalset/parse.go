package evalset

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"

	"trigger-probe/internal/datafile"
	"trigger-probe/internal/importer"
)

// parsedFile is a file's sets, with what a search needs to know about them.
type parsedFile struct {
	sets     []Set
	evidence importer.Evidence
	// isSplitBySkill is set if the cases, not the file or its path, say whose sets they are.
	isSplitBySkill bool
	usedQueryKey   bool
	usedLabelKey   bool
}

func (l *loadState) newSource(path string, files fs.FS, directory string) importer.Source {
	return importer.Source{
		Path: path, QueryKey: l.keys.Query, LabelKey: l.keys.Label, Skills: l.skills,
		Owner: l.skills.findOwnerByPath(path).Name, Files: files, Directory: directory,
	}
}

// parse reads the data of one file. Its error is a *FileError.
func (l *loadState) parse(data []byte, source importer.Source) (parsedFile, error) {
	if isInDefaultDirectory(source.Path) {
		source.Owner = getStem(source.Path)
	}
	file, isImported, err := parseOrImport(data, source)
	var parsed parsedFile
	if err == nil {
		parsed, err = l.buildSets(source.Path, filepath.Dir(source.Path), file, isImported)
	}
	return parsed, l.newFileError(source.Path, err)
}

func parseOrImport(data []byte, source importer.Source) (file *importer.File, isImported bool, err error) {
	root, err := importer.Decode(data, source)
	switch {
	case err != nil:
		return nil, false, err
	case root.IsBlank() && !importer.IsMarkdown(source.Path):
		return nil, false, datafile.ErrEmpty
	case root.Kind == datafile.List && len(root.Children) > MaxCases:
		return nil, false, datafile.ErrTooManyCases
	}
	isRedirected := cmp.Or(source.QueryKey, "query") != "query" || source.LabelKey != ""
	if !isRedirected && !importer.IsDelimited(source.Path) {
		if cases, ok := parseDocumented(root); ok {
			file := &importer.File{Cases: cases, Data: root, Evidence: importer.TriggerLabels}
			file.UsedQueryKey = source.QueryKey != ""
			return file, false, nil
		}
	}
	file, err = importer.Import(root, source)
	return file, true, err
}

// buildSets makes one set for each skill that the file has cases of. The paths of its cases start at directory.
func (l *loadState) buildSets(path, directory string, file *importer.File, isImported bool) (parsedFile, error) {
	parsed := parsedFile{evidence: file.Evidence, usedQueryKey: file.UsedQueryKey, usedLabelKey: file.UsedLabelKey}
	indexByOwner := map[string]int{}
	type ownedKey struct {
		owner string
		caseKey
	}
	firstByKey := map[ownedKey]*importer.Case{}
	for i := range file.Cases {
		imported := &file.Cases[i]
		c, key, err := newCase(*imported)
		if first := firstByKey[ownedKey{imported.Owner, key}]; err == nil && first != nil {
			err = newRepeatError(first, imported)
		}
		firstByKey[ownedKey{imported.Owner, key}] = imported
		if err != nil {
			return parsedFile{}, &importer.Rejection{Err: err, Evidence: file.Evidence}
		}
		if imported.Path != "" {
			c.Path = filepath.Join(directory, imported.Path)
		}
		if imported.FixtureDirectory != "" && len(c.FilePaths) > 0 {
			c.fixtureDirectory = filepath.Join(directory, filepath.FromSlash(imported.FixtureDirectory))
		}
		if _, exists := indexByOwner[imported.Owner]; !exists {
			indexByOwner[imported.Owner] = len(parsed.sets)
			parsed.sets = append(parsed.sets, Set{Path: path, Skill: imported.Owner})
		}
		set := &parsed.sets[indexByOwner[imported.Owner]]
		set.Cases = append(set.Cases, c)
	}
	for _, skip := range file.Skipped {
		set := &parsed.sets[indexByOwner[skip.Owner]] // the first set, if that skill has none
		set.Skipped = append(set.Skipped, fmt.Sprintf("%s: %v", path, skip.Err))
	}
	digest := file.Data.SHA256()
	for i := range parsed.sets {
		set := &parsed.sets[i]
		parsed.isSplitBySkill = parsed.isSplitBySkill || set.Skill != ""
		set.SHA256 = digest
		l.skills.assignOwner(set, file.DeclaredSkill)
		if isImported {
			set.Import = newImport(file, set.Cases)
		}
	}
	return parsed, nil
}

func newRepeatError(first, c *importer.Case) error {
	if c.Path != "" {
		return fmt.Errorf("%s repeats the prompt of %s with another label; keep one", c.Path, first.Path)
	}
	return datafile.Errorf(c.Line, "the query %.80q repeats line %d; keep one", c.Query, first.Line)
}
