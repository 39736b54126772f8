package server

import (
	"errors"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Edit changes a copy of some settings, and keeps all that it is not told to change. Its paths are those of gjson.
type Edit struct {
	text string
	err  error
}

// NewEdit starts from what ReadSettings gave.
func NewEdit(settings gjson.Result) *Edit { return &Edit{text: settings.Raw} }

// Set adds or replaces a value.
func (e *Edit) Set(path string, value any) {
	e.keep(sjson.Set(e.text, path, value))
}

// Delete removes values, if they are there.
func (e *Edit) Delete(paths ...string) {
	for _, path := range paths {
		e.keep(sjson.Delete(e.text, path))
	}
}

func (e *Edit) keep(text string, err error) {
	e.text = text
	e.err = errors.Join(e.err, err)
}

// Text gives the result.
func (e *Edit) Text() (string, error) { return e.text, e.err }

// Save writes the result in the private folder.
func (e *Edit) Save(setup *Setup, path string) error {
	if e.err != nil {
		return e.err
	}
	return setup.Write(path, e.text)
}
