package text

import (
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/pretty"
)

// readable is the most JSON that is worth indenting.
const readable = 8 << 20

// WriteJSON writes a value as JSON that is also safe on a terminal: JSON itself
// leaves C1 controls and direction overrides unescaped.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(jsonWriter{w})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// jsonWriter is given each value whole.
type jsonWriter struct{ w io.Writer }

func (j jsonWriter) Write(compact []byte) (int, error) {
	data := escapeUnsafe(compact)
	if len(data) <= readable {
		data = pretty.Pretty(data)
	}
	_, err := j.w.Write(data)
	return len(compact), err
}

func escapeUnsafe(data []byte) []byte {
	var escaped []byte
	from := 0
	for i, b := range data {
		if b < unicode.MaxASCII || !utf8.RuneStart(b) {
			continue
		}
		if r, size := utf8.DecodeRune(data[i:]); unsafe(r) {
			escaped, from = fmt.Appendf(escaped, `%s\u%04x`, data[from:i], r), i+size
		}
	}
	if from == 0 {
		return data
	}
	return append(escaped, data[from:]...)
}
