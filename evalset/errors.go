package evalset

import (
	"errors"
	"io/fs"
)

// ErrNotFound is wrapped by every error that says there is no such set.
var ErrNotFound = errors.New("no eval set")

// FileError says why a file gave no set.
type FileError struct {
	Path string
	Err  error
	// Skill is the one to which the file belongs by its path, or "" if it could be for any.
	Skill string
}

func (e *FileError) Error() string { return e.Path + ": " + e.Err.Error() }

func (e *FileError) Unwrap() error { return e.Err }

// newFileError returns a *FileError, or nil if err is nil.
func (l *loadState) newFileError(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && pathError.Path == path {
		err = pathError.Err
	}
	return &FileError{Path: path, Err: err, Skill: l.skills.findOwnerByPath(path).Name}
}
