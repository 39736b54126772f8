// Package testkit gives tests a user's machine in miniature: a home, a project
// and a CLI, with an environment built from nothing.
package testkit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/fake/api"
	"trigger-probe/internal/testkit/sealed"
)

// IsLong reports whether TRIGGER_PROBE_TEST_LONG is set.
func IsLong() bool { return os.Getenv("TRIGGER_PROBE_TEST_LONG") != "" }

// Long skips a test that takes long, unless TRIGGER_PROBE_TEST_LONG is set.
func Long(t testing.TB) {
	t.Helper()
	if !IsLong() {
		t.Skip("it takes long; set TRIGGER_PROBE_TEST_LONG=1, as .ci/run does")
	}
}

// World is where a test runs the product.
type World struct {
	testing.TB
	Root string
	Home string // it holds the scenario's skills
	Dir  string // the user's current folder
	Temp string
	Env  []string
	// These are set only with a real CLI.
	API     *api.Server
	CLI     string
	Machine sealed.Machine

	flags []string // that choose the CLI
}

// Bare is a world with no CLI at all.
func Bare(t testing.TB) *World {
	t.Helper()
	// Not t.TempDir: the CLI binds sockets here, and their paths must be short.
	root, err := os.MkdirTemp("", "w")
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	w := &World{
		TB: t, Root: root, Home: filepath.Join(root, "home"), Dir: filepath.Join(root, "dir"),
		Temp: filepath.Join(root, "tmp"),
	}
	w.Must(os.Mkdir(w.Home, 0o700), os.Mkdir(w.Dir, 0o700), os.Mkdir(w.Temp, 0o700))
	w.Env = []string{
		"PATH=" + w.tools(), "HOME=" + w.Home, "TMPDIR=" + w.Temp, "GORACE=atexit_sleep_ms=0",
	}
	return w
}

// tools makes a PATH of just the programs that tests use, so that it holds no claude.
func (w *World) tools() string {
	dir := filepath.Join(w.Root, "bin")
	w.Must(os.Mkdir(dir, 0o700))
	for _, name := range []string{"sh", "bash", "git", "cat", "touch", "sleep", "ls", "sed", "head"} {
		if path, err := exec.LookPath(name); err == nil {
			w.Must(os.Symlink(path, filepath.Join(dir, name)))
		}
	}
	return dir
}

// Fake is a world in which the fake CLI plays a scenario.
func Fake(t testing.TB, s *fake.Scenario) *World {
	t.Helper()
	w := Bare(t)
	w.flags = []string{"--fake", w.WriteJSON(filepath.Join(w.Root, "scenario.json"), s)}
	return w
}

// Both runs a test on the fake CLI and on the real one.
func Both(t *testing.T, s *fake.Scenario, test func(*World)) {
	t.Helper()
	t.Run("fake", func(t *testing.T) { test(Fake(t, s)) })
	t.Run("real", func(t *testing.T) { test(Real(t, s)) })
}

// killSession kills the CLI of a session, which records its process id in this world's home.
func (w *World) killSession(session string, _ fake.Fault) {
	files, _ := filepath.Glob(filepath.Join(w.Home, ".claude", "sessions", "*.json"))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		if gjson.GetBytes(data, "sessionId").Str == session {
			if p, err := os.FindProcess(int(gjson.GetBytes(data, "pid").Int())); err == nil {
				_ = p.Kill()
			}
		}
	}
}

// Must fails the test on any error.
func (w *World) Must(errs ...error) {
	w.Helper()
	if err := errors.Join(errs...); err != nil {
		w.Fatal(err)
	}
}

// Path resolves a path against Dir.
func (w *World) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Dir, path)
}

// Write writes a file, which may be a script, and returns its absolute path.
func (w *World) Write(path, content string) string {
	w.Helper()
	path = w.Path(path)
	w.Must(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700))
	return path
}

// WriteJSON is Write for a value.
func (w *World) WriteJSON(path string, value any) string {
	w.Helper()
	data, err := json.Marshal(value)
	w.Must(err)
	return w.Write(path, string(data))
}

// Read returns a file's content, or "" if there is none.
func (w *World) Read(path string) string {
	data, _ := os.ReadFile(w.Path(path))
	return string(data)
}

// Set writes a skill's eval set. A query that starts with "!" is a negative.
func (w *World) Set(skill string, queries ...string) {
	w.Helper()
	type labelled struct {
		Query    string `json:"query"`
		Positive bool   `json:"should_trigger"`
	}
	var cases []labelled
	for _, query := range queries {
		query, negative := strings.CutPrefix(query, "!")
		cases = append(cases, labelled{query, !negative})
	}
	w.WriteJSON(filepath.Join(".trigger-evals", skill+".json"), cases)
}

// Snapshot maps everything under a folder to its content.
func (w *World) Snapshot(dir string) map[string]string {
	w.Helper()
	files := map[string]string{}
	w.Must(filepath.WalkDir(w.Path(dir), func(path string, _ fs.DirEntry, err error) error {
		files[path] = w.Read(path)
		return err
	}))
	return files
}

// Git runs git in Dir.
func (w *World) Git(args ...string) string {
	w.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = w.Dir, w.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// CLIVersion asks the real CLI for its version.
func (w *World) CLIVersion() string {
	w.Helper()
	cmd := exec.Command(w.CLI, "--version")
	cmd.Dir = w.Dir
	cmd.Env = w.Env
	out, err := cmd.Output()
	w.Must(err)
	version, _, _ := strings.Cut(string(out), " ")
	return version
}

// PlainRequest gives the real CLI a query with no gate, and returns the first request that it makes.
func (w *World) PlainRequest(query string, args ...string) string {
	w.Helper()
	before := len(w.API.Requests())
	args = append(strings.Fields(
		"-p --no-session-persistence --input-format stream-json --output-format stream-json --verbose"), args...)
	cmd := exec.CommandContext(w.Context(), w.CLI, args...)
	cmd.Dir = w.Dir
	cmd.Env = w.Env
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"type":"user","message":{"role":"user","content":%q}}`+"\n", query))
	if out, err := cmd.CombinedOutput(); len(w.API.Requests()) == before {
		w.Fatalf("%v: %s", err, out)
	}
	return w.API.Requests()[before].Body
}

// Lists reports whether a request shows the model a skill with its description.
func Lists(request, name string) bool { return strings.Contains(request, `\n- `+name+`: `) }

// HangTimeout is a value for --timeout that only a run which hangs reaches.
func (w *World) HangTimeout() string {
	if w.API != nil {
		return "20s"
	}
	return "3s"
}

// Enter gives the test's own process this world's environment and nothing else, until the test ends.
// It is for tests that start a CLI themselves, and cannot be parallel.
func (w *World) Enter() {
	w.Chdir(w.Dir)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		w.Setenv(name, "") // which restores it afterwards
		w.Must(os.Unsetenv(name))
	}
	for _, entry := range w.Env {
		name, value, _ := strings.Cut(entry, "=")
		w.Setenv(name, value)
	}
}
