package importer

import (
	"cmp"
	"fmt"
	"strings"
)

// Evidence says how far the content of a file shows it to be a trigger eval set.
type Evidence int

// The degrees of Evidence.
const (
	// Unrelated files have no prompts, or judge outputs.
	Unrelated Evidence = iota
	// UnlabelledPrompts are prompts without a label field.
	UnlabelledPrompts
	// GenericLabels could also be expected outputs, as in "expected": true.
	GenericLabels
	// TriggerLabels are stated to be about triggers, as in "should_trigger": true.
	TriggerLabels
	// RunResults are cases with the outcome of a run.
	RunResults
)

// Rejection is the error for a decoded file that is not imported.
type Rejection struct {
	Err      error
	Evidence Evidence
	// ExpectedNames has each name that a label expects, once per case. It is nil if any label is a yes.
	ExpectedNames []string
	// IsUnsupported is set if the file is valid, and each of its cases needs something that is never done.
	IsUnsupported bool
}

func (r *Rejection) Error() string { return r.Err.Error() }

func (r *Rejection) Unwrap() error { return r.Err }

// skipError says why a case is left out of a file that still loads.
type skipError string

func (e skipError) Error() string { return string(e) }

const errPromptInFile = skipError("its prompt is in another file")

// QuoteNames quotes the first few of names for a message.
func QuoteNames(names []string) string {
	const maxQuoted = 8
	var quoted []string
	for _, name := range names[:min(len(names), maxQuoted)] {
		quoted = append(quoted, fmt.Sprintf("%.40q", name))
	}
	if len(names) > maxQuoted {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-maxQuoted))
	}
	return strings.Join(quoted, ", ")
}

// NewCaseError prefixes err with the line of a case, and its id or else its query.
func NewCaseError(line int, id, query string, err error) error {
	return fmt.Errorf("line %d: the case %.80q: %w", line, cmp.Or(id, query), err)
}
