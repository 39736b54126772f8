package claude

import (
	"bytes"
)

const (
	// maxString is as much of one JSON string as is kept. Names, paths and
	// descriptions are far shorter; file contents and long replies are not needed.
	maxString = 32 << 10
	// maxLine is the most that a line may hold once its strings are cut. A longer one is skipped.
	maxLine = 16 << 20
)

// lineSplitter is a Writer that emits JSON lines with long strings cut short,
// so that an event of any size keeps its structure and takes little memory.
type lineSplitter struct {
	emit func(line string)

	line     []byte
	inString bool
	length   int // of the open string so far
	escape   int // -1 right after a backslash, else the hex digits still to come
	cutting  bool
}

func (s *lineSplitter) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		body, whole := bytes.CutSuffix(line, []byte("\n"))
		if whole && len(s.line) == 0 && len(body) <= maxString {
			s.emit(string(body))
			continue
		}
		for _, b := range body {
			if s.keeps(b) && len(s.line) <= maxLine {
				s.line = append(s.line, b)
			}
		}
		if whole {
			s.flush()
		}
	}
	return len(p), nil
}

func (s *lineSplitter) keeps(b byte) bool {
	if !s.inString {
		s.inString = b == '"'
		s.length = 0
		return true
	}
	s.length++
	switch {
	case s.escape < 0 && b == 'u':
		s.escape = 4
	case s.escape != 0:
		s.escape = max(s.escape-1, 0)
	case b == '"':
		s.inString = false
		s.cutting = false
	default:
		s.cutting = s.length > maxString // never inside an escape
		if b == '\\' {
			s.escape = -1
		}
	}
	return !s.cutting
}

// flush emits what is left: the last line need not end in a newline.
func (s *lineSplitter) flush() {
	if len(s.line) > 0 && len(s.line) <= maxLine {
		s.emit(string(s.line))
	}
	*s = lineSplitter{emit: s.emit}
}
