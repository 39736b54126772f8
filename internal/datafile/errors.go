package datafile

import (
	"bytes"
	"errors"
	"fmt"
)

// Limits of one file.
const (
	MaxBytes = 16 << 20
	MaxCases = 50_000
	// MaxValues bounds the fields and list items, whether or not they are cases.
	MaxValues = 500_000
	maxDepth  = 100
)

var (
	// ErrEmpty is the error for a file that has no value.
	ErrEmpty = errors.New(`holds no cases; write a list such as [{"query": "...", "should_trigger": true}]`)
	// ErrTooManyCases is the error for a file over MaxCases.
	ErrTooManyCases = fmt.Errorf("more than the limit of %d cases; split it", MaxCases)
	// ErrTooManyValues is the error for a file over MaxValues.
	ErrTooManyValues = fmt.Errorf("more than the limit of %d cases, or of %d fields and list items; split it",
		MaxCases, MaxValues)

	errNotRegular = errors.New("it is not a regular file")
)

// LineError is an error at a line of a file.
type LineError struct {
	Line int // 1-based
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

// Errorf returns a *LineError.
func Errorf(line int, format string, args ...any) error {
	return &LineError{Line: line, Err: fmt.Errorf(format, args...)}
}

func newDepthError(line int) error {
	return Errorf(line, "values are nested more than %d levels deep", maxDepth)
}

// LineAt returns the 1-based line of a byte offset in text.
func LineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}

// lineCounter converts increasing byte offsets to lines in linear total time.
type lineCounter struct {
	text   []byte
	offset int
	line   int // of offset
}

func (c *lineCounter) advanceTo(offset int) int {
	if offset > c.offset {
		c.line += bytes.Count(c.text[c.offset:offset], []byte("\n"))
		c.offset = offset
	}
	return c.line
}

// checkDelimiterCount bounds the input of a recursive parser that builds its whole tree before it returns.
func checkDelimiterCount(text []byte) error {
	if bytes.Count(text, []byte(","))+bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > MaxValues {
		return ErrTooManyValues
	}
	return nil
}
