// Package syntax holds the parts of YAML and Markdown parsing that the readers of skills, eval sets and
// configuration files share.
package syntax

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v4"
)

// YAMLError is a YAML syntax error with its location.
type YAMLError struct {
	Line  int // 1-based
	Cause string
}

func (e *YAMLError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// LocateYAMLError converts an error of the YAML library. Line is the start of the construct that could not be
// parsed, or 1 if err has no position.
func LocateYAMLError(err error) *YAMLError {
	loadError, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &YAMLError{Line: 1, Cause: err.Error()}
	}
	line := loadError.Mark.Line
	if loadError.Stage == yaml.ScannerStage && loadError.ContextMark.Line > 0 {
		line = loadError.ContextMark.Line // an unterminated scalar is detected only at the end of the input
	}
	return &YAMLError{Line: max(line, 1), Cause: loadError.Message}
}
