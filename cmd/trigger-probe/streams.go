package main

import (
	"fmt"
	"io"
	"os"

	"trigger-probe/internal/render"
	"trigger-probe/internal/text"

	"golang.org/x/term"
)

// streams are the standard streams and what is known of their terminals.
type streams struct {
	in       io.Reader
	out, err io.Writer

	inTTY, outTTY, errTTY bool
	color                 bool // whether stdout takes colour
	redraws               bool // whether a line of stderr can be drawn over
	width                 int  // columns of stdout
}

func systemStreams() *streams {
	s := &streams{
		in: os.Stdin, out: os.Stdout, err: os.Stderr,
		inTTY:  term.IsTerminal(int(os.Stdin.Fd())),
		outTTY: term.IsTerminal(int(os.Stdout.Fd())),
		errTTY: term.IsTerminal(int(os.Stderr.Fd())),
		width:  80,
	}
	s.color = s.outTTY && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	s.redraws = s.errTTY && os.Getenv("TERM") != "dumb"
	if w, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && w > 0 {
		s.width = w
	}
	return s
}

func (s *streams) terminal() render.Terminal {
	return render.Terminal{Out: s.out, Width: s.width, Color: s.color}
}

// tell writes a line for the user to stderr.
func (s *streams) tell(line string) { fmt.Fprintln(s.err, text.Line(line)) }

// unlessShown drops the reason for a failure if a table on the terminal has
// given it. Any other output may never be read by a person.
func (s *streams) unlessShown(format string, why error) error {
	if format == "table" && s.outTTY {
		return nil
	}
	return why
}
