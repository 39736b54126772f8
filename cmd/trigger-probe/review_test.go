//go:build unix

package main

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"trigger-probe/internal/testkit"
)

func TestInitAsksAboutEachCaseOnATerminal(t *testing.T) {
	t.Parallel()
	w := testkit.Fake(t, drafting(usableCases))
	const set = ".trigger-evals/pdf.json"
	if screen, code := onTerminal(w, "n\n", "init", "pdf"); code != 2 || w.Read(set) != "" {
		t.Errorf("exit %d after a no:\n%s", code, screen)
	}
	screen, code := onTerminal(w, "y\n\nd\na\nf\nr\n", "init", "pdf")
	if code != 0 || !strings.Contains(screen, "4/6  should NOT fire pdf, but office:sheet") {
		t.Errorf("exit %d:\n%s", code, screen)
	}
	setHas(w, set, "#.should_trigger", "[true,true,true,false,false]", "#.expected_skill", "[]",
		"#.split", `["heldout","tuning","heldout","heldout","tuning"]`)
}

func TestExportAsksAboutEachCaseOnATerminal(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	p := w.Command("usage", w.Write("day.jsonl", workday().String()), "--export", "pdf")
	p.Stderr = nil // the cases still go to a pipe
	terminal, err := pty.Start(p.Cmd)
	w.Must(err)
	defer terminal.Close()
	_, err = terminal.WriteString("f\nd\n\n")
	w.Must(err)
	screen, _ := io.ReadAll(terminal)
	p.Finish().Exits(0).Has("#.query", `["Sign the form","Tidy the letter"]`, "#.should_trigger", "[false,false]")
	if !strings.Contains(string(screen), "it was called by hand next") {
		t.Errorf("%s", screen)
	}
}
