package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

// importLists reads the lists of a file. A case gets its label from the key or heading above its list (the format
// "lists"), or from its own fields (the format "fields").
func importLists(root *datafile.Node, source Source) (*File, error) {
	file := &File{Format: "fields", Data: root}
	declaredSkill, declaringKey := findDeclaredSkill(root)
	file.DeclaredSkill = declaredSkill
	source.Owner = cmp.Or(declaredSkill, source.Owner)
	finder, err := findLists(root, source)
	if err != nil {
		return nil, &Rejection{Err: err, Evidence: TriggerLabels}
	}
	if len(finder.lists) == 1 && finder.lists[0].items[0] == root {
		file.DeclaredSkill, source.Owner = "", "" // the fields of the root are those of its only case
	}
	isSkill := func(name string) bool { return source.Skills.Contains(name) || finder.owners[name] }
	var unread []*table
	for _, list := range finder.lists {
		if len(list.items) > datafile.MaxCases {
			return nil, datafile.ErrTooManyCases
		}
		if list.owner == "" {
			list.ownerKey = declaringKey
		}
		unread = append(unread, newTable(list, source, isSkill))
	}
	tables := readTables(unread)
	if name := root.Get("name").Value(); file.DeclaredSkill == "" && source.Skills.Contains(name) {
		file.DeclaredSkill = name
	}
	file.Skipped = finder.strayPrompts
	err = file.addTables(tables, source)
	if err == nil {
		err = cmp.Or(file.checkBothLabelsRead(tables, finder), file.finish(source))
	}
	file.Evidence = assessEvidence(tables)
	if err != nil {
		return nil, &Rejection{Err: err, Evidence: file.Evidence, ExpectedNames: listExpectedNames(tables)}
	}
	return file, nil
}

// readTables reads the lists of one file, in which a key has the same kind of values throughout.
func readTables(tables []*table) []tableResult {
	hasYes := map[string]bool{}
	for _, t := range tables {
		for _, c := range t.columns {
			hasYes[c.normalized] = hasYes[c.normalized] || c.countClearYes() > 0
		}
	}
	var results []tableResult
	for _, t := range tables {
		for _, c := range t.columns {
			c.hasYesInFile = hasYes[c.normalized]
		}
		results = append(results, t.read(nil))
	}
	return results
}

// addTables adds the cases of the labelled tables, and names the other lists of prompts as skipped.
func (f *File) addTables(tables []tableResult, source Source) error {
	hasStatedPositives := map[string]bool{}
	hasMainList := false
	for _, t := range tables {
		if t.hasLabels && !t.listsPositives {
			hasStatedPositives[t.owner] = hasStatedPositives[t.owner] || t.label != Negative
			hasMainList = hasMainList || t.isMain && t.label != Negative
		}
	}
	for i := range tables {
		t := &tables[i]
		if t.listsPositives && hasStatedPositives[t.owner] { // the file labels its positives, so these are something else
			t.hasLabels = false
		}
		// Cases are often disabled by moving them out of the main list, so beside one, only a labelled key adds to it.
		isExtra := hasMainList && !t.isMain && !t.isLabelledAtRoot
		switch {
		case !t.hasLabels && t.holdsPrompts():
			f.skipList(t.table, "it has no trigger labels")
		case !t.hasLabels:
		case t.isDisabled:
			f.skipList(t.table, "its key says that it is not in use")
		case isExtra && isTypoOfAny(datafile.NormalizeKey(t.key), caseListKeys) && !isPromptKey(t.key):
			return newTypoError(t.key, t.line)
		case isExtra:
			f.skipList(t.table, `it is not part of the main list; to run it, move it under "cases"`)
		case t.err != nil:
			return t.err
		default:
			f.addTable(*t, source)
		}
	}
	if len(f.Cases) == 0 {
		return explainNoCases(tables)
	}
	return nil
}

func (f *File) addTable(t tableResult, source Source) {
	f.Cases = append(f.Cases, t.cases...)
	for _, err := range t.skipped {
		f.Skipped = append(f.Skipped, Skipped{t.owner, err})
	}
	f.merge(t.report)
	if t.label != NoLabel || t.listsPositives && len(t.columns) == 0 {
		f.Format = "lists"
	}
	for _, key := range []string{t.labelKey, t.ownerKey} {
		f.UsedLabelKey = f.UsedLabelKey || key != "" && datafile.NormalizeKey(key) == datafile.NormalizeKey(source.LabelKey)
	}
}

func (f *File) skipList(t *table, cause string) {
	f.Skipped = append(f.Skipped, Skipped{t.owner, t.newListError(cause)})
}

func (t *table) newListError(cause string) error {
	return datafile.Errorf(t.line, "the list of %d under %.60q: %s", len(t.rows), t.key, cause)
}

// holdsPrompts reports whether a list without labels has prompts that its author may expect to run.
func (t *table) holdsPrompts() bool {
	words := SplitWords(clipKey(t.key))
	isForPrompts := t.isMain || t.hasLabelledSibling || EvalWords.HasAny(words) || unsureWords.HasAny(words)
	isPrompt := func(r row) bool { return len(SplitWords(clipKey(r.item.Text))) > 2 }
	return t.hasPromptKey() || isForPrompts && slices.ContainsFunc(t.rows, isPrompt)
}

// checkBothLabelsRead rejects a file that gave no negative, if something that was not read could hold them.
func (f *File) checkBothLabelsRead(tables []tableResult, finder *listFinder) error {
	if !all(f.Cases, Case.IsPositive) {
		return nil
	}
	if heading := finder.labelledKeys[Negative]; heading != nil && IsMarkdown(finder.Path) {
		return datafile.Errorf(heading.Line, "no prompt was read under %.60q; put its prompts in a list or a table",
			heading.Key)
	}
	for _, t := range tables {
		words := SplitWords(clipKey(t.key))
		isExplained := t.isDisabled || unsureWords.HasAny(words) || t.judgesOutputs()
		isListOfCases := !IsMarkdown(finder.Path) || t.hasPromptKey() || modals.HasAny(words) || negators.HasAny(words)
		if !t.hasLabels && t.holdsPrompts() && isListOfCases && !isExplained {
			return t.newListError(`it has no label, and could hold the negatives; rename it "should_trigger", ` +
				`"should_not_trigger" or "disabled"`)
		}
	}
	return nil
}

// judgesOutputs reports whether the table has a field such as expected_output or "Expected action".
func (t *table) judgesOutputs() bool {
	return t.hasColumn(outputKeys...) || slices.ContainsFunc(t.columns, func(c *column) bool {
		return c.role == noRole && modals.HasAny(c.words) && c.isMostlyProse() && !triggerVerbs.HasAny(c.words)
	})
}

// explainNoCases explains a file that gave no case, by the list that came nearest.
func explainNoCases(tables []tableResult) error {
	var keys []string
	for _, t := range tables {
		if t.hasLabels && len(t.skipped) > 0 {
			return fmt.Errorf("every case is left out; %w", t.skipped[0])
		}
		keys = append(keys, t.key)
	}
	for _, t := range tables {
		if t.holdsPrompts() || t.isMain {
			return cmp.Or(t.err, t.newListError(`it is not in use, or has no label; rename it "cases"`))
		}
	}
	if len(tables) == 0 {
		return errors.New(`holds no list of cases; write one such as [{"query": "...", "should_trigger": true}]`)
	}
	return fmt.Errorf(`holds lists under %s, but none of labelled prompts; put them under "should_trigger" and `+
		`"should_not_trigger"`, QuoteNames(Distinct(keys)))
}

func isNamedForTriggers(path string) bool { return RoutingWords.HasAny(splitStem(path)) }

func splitStem(path string) []string {
	return SplitWords(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}
