package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

// maxKeyCandidates bounds the imports that are repeated to verify a flag.
const maxKeyCandidates = 3

// keyChoiceError is an error that naming a field with --query-key or --label-key may resolve.
type keyChoiceError struct {
	error
	queryKeys []string
	labelKeys []string
}

func (e *keyChoiceError) Unwrap() error { return e.error }

// addFlagAdvice appends to a rejection the flags with which the file does load.
func addFlagAdvice(rejection *Rejection, root *datafile.Node, source Source) {
	if flags := findWorkingFlags(rejection, root, source); len(flags) > 0 {
		rejection.Err = fmt.Errorf("%w, or pass %s", rejection.Err, strings.Join(flags, ", or "))
	}
}

// findWorkingFlags repeats the import with each key that err proposes.
func findWorkingFlags(err error, root *datafile.Node, source Source) []string {
	choice, ok := errors.AsType[*keyChoiceError](err)
	if !ok {
		return nil
	}
	flag, chosen, keys := "--query-key", &source.QueryKey, choice.queryKeys
	if len(keys) == 0 {
		flag, chosen, keys = "--label-key", &source.LabelKey, choice.labelKeys
	}
	if *chosen != "" {
		return nil
	}
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == "" }) // no flag can name it
	var flags []string
	for _, key := range keys[:min(len(keys), maxKeyCandidates)] {
		*chosen = key
		argument := fmt.Sprintf("%s %q", flag, key)
		file, err := selectAndImport(root, source)
		switch others := findWorkingFlags(err, root, source); {
		case len(others) > 0:
			flags = append(flags, argument+" "+others[0])
		case err != nil:
		case chosen == &source.LabelKey && all(file.Cases, Case.IsPositive):
			flags = append(flags, argument+" if every case is a positive")
		default:
			flags = append(flags, argument)
		}
	}
	return flags
}

// listLabelCandidates returns the keys of the columns that could label every row, those with a label key first.
func (t *table) listLabelCandidates() []string {
	var candidates []*column
	for _, c := range t.columns {
		yesCount := c.countClearYes()
		isBoolean := yesCount > 0 || c.role == forbidRole && c.countLabel(Negative) > 0
		isForSkills := len(c.knownNames) > len(c.unknownNames) && c.role != forbidRole || c.role == subjectRole ||
			c.role == expectRole && c.holdsNames(genericKeys[c.unwrap()])
		if c.cellCount == len(t.rows) && c.unclearCount == 0 && (isBoolean || isForSkills) && !c.isPrompt {
			candidates = append(candidates, c)
		}
	}
	rank := map[role]int{expectRole: 0, forbidRole: 1, noRole: 2, allowRole: 3, subjectRole: 4}
	slices.SortStableFunc(candidates, func(a, b *column) int { return rank[a.role] - rank[b.role] })
	var keys []string
	for _, c := range candidates {
		keys = append(keys, c.text)
	}
	return keys
}
