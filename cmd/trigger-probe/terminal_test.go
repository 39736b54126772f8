//go:build unix

package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// onTerminal runs a command on a terminal of 80 columns, types a line, and returns all that was shown.
func onTerminal(w *testkit.World, typed string, args ...string) (screen string, code int) {
	p := w.Command(w.WithCLI(args...)...)
	p.Stdout, p.Stderr = nil, nil
	terminal, err := pty.StartWithSize(p.Cmd, &pty.Winsize{Rows: 40, Cols: 80})
	w.Must(err)
	defer terminal.Close()
	_, err = terminal.WriteString(typed)
	w.Must(err)
	shown, _ := io.ReadAll(terminal) // ends with an error when the last writer has gone
	return string(shown), p.Finish().Code
}

func TestColouredTablesAndHelpFitTheTerminal(t *testing.T) {
	t.Parallel()
	s := scenario()
	s.Skills[0].Description = strings.Repeat("word ", 40)
	w := testkit.Fake(t, s)
	for _, args := range [][]string{{"skills"}, {"--help"}, {"sweep", "--help"}} {
		screen, _ := onTerminal(w, "", args...)
		for line := range strings.SplitSeq(screen, "\r\n") {
			if twwidth.Width(line) > 80 {
				t.Errorf("%q", line)
			}
		}
	}
}

func TestOnATerminal(t *testing.T) {
	t.Parallel()
	s := scenario()
	s.FirstResponse = fake.Duration(600 * time.Millisecond)
	w := testkit.Fake(t, s)
	for _, c := range []struct {
		typed, flag, env string
		code             int
		has, lacks       []string
	}{
		{"n\n", "--explain", "", 2, []string{"up to 1 run (cap 100)", "Start? [y/N]", "declined"}, []string{"FAIL"}},
		{"y\n", "--explain", "", 0, []string{"0/1 runs, 1 going", "\x1b[1;31mFAIL", `it answered: "Done."`}, nil},
		{"", "--yes", "NO_COLOR=1", 0, []string{"FAIL"}, []string{"Start?", "\x1b[1", "\x1b[0m"}},
	} {
		if c.env != "" {
			w.Env = append(w.Env, c.env)
		}
		screen, code := onTerminal(w, c.typed, once("pdf", c.flag)...)
		for i, text := range append(c.has, c.lacks...) {
			if code != c.code || strings.Contains(screen, text) != (i < len(c.has)) {
				t.Errorf("typing %q: exit %d, wrong about %q:\n%q", c.typed, code, text, screen)
			}
		}
	}
}
