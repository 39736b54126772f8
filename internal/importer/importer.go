// Package importer reads eval sets that were written for other harnesses.
//
// Each importer reports the fields that it read. It rejects a file if a field that could be a label is unread or
// contradicts the one read, or if it finds no positive and the file does not state that all cases are negatives.
package importer

import (
	"errors"
	"io/fs"

	"trigger-probe/internal/datafile"
)

// MaxQueryBytes is the limit of one query.
const MaxQueryBytes = 256 << 10

// Label says whether a skill should trigger.
type Label int

// The labels. A case with NoLabel expects the skills that it names, or no skill if it names none.
const (
	NoLabel Label = iota
	Positive
	Negative
)

func (l Label) invert() Label {
	return [...]Label{NoLabel: NoLabel, Positive: Negative, Negative: Positive}[l]
}

// Skills are the skills that a file can name.
type Skills interface {
	// Contains reports whether name, with or without a plugin prefix, is that of a skill.
	Contains(name string) bool
	// ListNearest returns the skills that a pattern in the file at path can match.
	ListNearest(path string) []string
}

// Source is a file to import, with its context.
type Source struct {
	Path string
	// QueryKey and LabelKey, if set, name the fields to read. A list that lacks the field ignores the key.
	QueryKey string
	LabelKey string
	Skills   Skills
	// Owner is the skill to which the file belongs by its path, or "".
	Owner string
	// Files holds the files that the source can refer to, and Directory is the source's directory in it.
	// Files is nil if no other file may be read.
	Files     fs.FS
	Directory string
}

// Case is one imported case.
type Case struct {
	Query string
	Line  int
	Path  string // of its file relative to the source's directory, if that is not the source
	Owner string // the skill whose set it is in, if the file holds sets of several
	Split string // given by the key of its list

	Label     Label
	Expected  []string // any of these skills should trigger
	Forbidden []string
	Allowed   []string // a trigger of these skills is no error
	SaysNone  bool     // a word such as "none" says that no skill should trigger

	// Fields holds the documented fields that are not labels, such as id, history and files.
	Fields *datafile.Node
	// FixtureDirectory, relative to the source's directory, is where the paths in Fields are also looked up.
	FixtureDirectory string
	Problems         []string
	MissingInput     bool

	subject string // the value of its "skill" field
	// alsoForbidden are the skills that a case forbids besides saying no. They count if the file has no skill of its own.
	alsoForbidden []string
}

// IsPositive reports whether some skill should trigger.
func (c Case) IsPositive() bool {
	return c.Label == Positive || c.Label == NoLabel && len(c.Expected) > 0
}

// Skipped is a case or a list that is left out of a file that still loads.
type Skipped struct {
	Owner string
	Err   error
}

// File is the result of an import.
type File struct {
	Format  string
	Cases   []Case
	Skipped []Skipped
	// DeclaredSkill is the skill that the file says it is for, or "".
	DeclaredSkill string
	// Data is all that was decoded, from one file or several.
	Data *datafile.Node

	Evidence Evidence
	Report
}

// Import reads the decoded data of a source. Its error is a *Rejection, unless the file is over a limit.
func Import(root *datafile.Node, source Source) (*File, error) {
	file, err := selectAndImport(root, source)
	if rejection, isRejected := errors.AsType[*Rejection](err); isRejected {
		addFlagAdvice(rejection, root, source)
	}
	return file, err
}

func selectAndImport(root *datafile.Node, source Source) (*File, error) {
	switch {
	case isPluginCase(root):
		return importPluginCase(root, source)
	case isWazaSuite(root):
		return importWazaSuite(root, source)
	case isWazaTask(root):
		return importWazaTask(root)
	case isPromptfoo(root):
		return importPromptfoo(root, source)
	}
	return importLists(root, source)
}
