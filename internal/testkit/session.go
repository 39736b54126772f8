package testkit

import "os/exec"

// RunCLI runs the real CLI as a user would, with no gate, and returns what it printed.
func (w *World) RunCLI(args ...string) string {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), w.CLI, args...)
	cmd.Dir = w.Dir
	cmd.Env = w.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s %q: %v\n%s", w.Machine.CLI, args, err, out)
	}
	return string(out)
}

// Session types something into the real CLI, which saves its transcript.
func (w *World) Session(typed string, args ...string) {
	w.Helper()
	w.API.ForgetSessions()
	w.RunCLI(append([]string{"-p", typed, "--allowedTools", "Skill,Agent"}, args...)...)
}
