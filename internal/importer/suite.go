package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"trigger-probe/internal/datafile"
)

// errNotATriggerTest is the cause for skipping a case of a suite that only judges an output.
const errNotATriggerTest = skipError("no grader says whether a skill should trigger")

// memberError is an error in one of the files of a suite.
type memberError struct {
	Path string // relative to the suite's directory
	Err  error
}

func (e *memberError) Error() string { return fmt.Sprintf("%s: %v", e.Path, e.Err) }

func (e *memberError) Unwrap() error { return e.Err }

// suite collects cases that each have a file or a directory of their own.
type suite struct {
	File
	// firstTriggerSkip is the cause for skipping the first case that does test a trigger.
	firstTriggerSkip error
}

func newSuite(format, queryField string) *suite {
	s := &suite{File: File{Format: format, Data: &datafile.Node{Kind: datafile.List}, Evidence: TriggerLabels}}
	s.QueryFields.add(queryField)
	return s
}

// addCase adds the case at path, or skips it if err is a skipError. path is "" for a case in the source itself.
func (s *suite) addCase(path string, data *datafile.Node, c Case, err error) error {
	s.Data.Children = append(s.Data.Children, data)
	_, isSkipped := errors.AsType[skipError](err)
	isTriggerTest := !errors.Is(err, errNotATriggerTest)
	if err != nil && path != "" {
		err = &memberError{filepath.FromSlash(path), err}
	}
	switch {
	case isSkipped:
		s.Skipped = append(s.Skipped, Skipped{Err: err})
		if s.firstTriggerSkip == nil && isTriggerTest {
			s.firstTriggerSkip = err
		}
	case err != nil:
		return &Rejection{Err: err, Evidence: TriggerLabels}
	default:
		c.Path = filepath.FromSlash(path)
		s.Cases = append(s.Cases, c)
	}
	return nil
}

// finishSuite rejects a suite without a case. A grader states its label, so one with only negatives is accepted.
func (s *suite) finishSuite() (*File, error) {
	switch {
	case len(s.Cases) > datafile.MaxCases:
		return nil, datafile.ErrTooManyCases
	case len(s.Cases) > 0:
		s.mergeRepeats()
		return &s.File, nil
	case s.firstTriggerSkip != nil:
		err := fmt.Errorf("every case is left out; %s", s.firstTriggerSkip.Error())
		return nil, &Rejection{Err: err, Evidence: TriggerLabels, IsUnsupported: true}
	}
	return nil, &Rejection{Err: errNotATriggerTest}
}

func readText(files fs.FS, name string) ([]byte, error) {
	data, err := datafile.ReadRegularFile(files, name, datafile.MaxBytes)
	if err != nil {
		return nil, err
	}
	return datafile.DecodeText(data)
}

func readYAML(files fs.FS, name string) (*datafile.Node, error) {
	text, err := readText(files, name)
	if err != nil {
		return nil, err
	}
	return datafile.DecodeYAML(text)
}

// newObject returns an object of the fields that are not nil.
func newObject(key string, fields ...*datafile.Node) *datafile.Node {
	object := &datafile.Node{Kind: datafile.Object, Key: key}
	for _, field := range fields {
		if field != nil {
			object.Children = append(object.Children, field)
		}
	}
	return object
}

// readPrompt returns a case with the query in field.
func readPrompt(field *datafile.Node, key string) (Case, error) {
	if field.Value() == "" {
		return Case{}, fmt.Errorf("a case without a prompt; give it %s", key)
	}
	return Case{Query: field.Value(), Line: field.Line}, CheckQuery(field)
}
