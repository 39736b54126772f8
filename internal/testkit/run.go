package testkit

import (
	"bytes"
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/tidwall/gjson"
)

// binaryVariable names the build to test. Setting it shows that a new test fails on an older one.
const binaryVariable = "TRIGGER_PROBE_TEST_BINARY"

// patience bounds every wait. It catches hangs; it is no measure of speed.
const patience = 5 * time.Minute

// Main builds the product, and runs tests that start it. The test binary would take twice as long to start.
func Main(m *testing.M) {
	if os.Getenv(binaryVariable) == "" {
		dir, err := os.MkdirTemp("", "build")
		if err != nil {
			log.Panic(err)
		}
		defer os.RemoveAll(dir)
		build := exec.Command("go", "build", "-buildvcs=false", "-o", dir, "trigger-probe/cmd/trigger-probe")
		build.Stderr = os.Stderr
		if err := build.Run(); err != nil {
			log.Panic(err)
		}
		os.Setenv(binaryVariable, filepath.Join(dir, "trigger-probe"))
	}
	m.Run()
}

// Process is the product, started.
type Process struct {
	*exec.Cmd
	world    *World
	out, err bytes.Buffer
}

// Result is what the product printed, and its exit code.
type Result struct {
	Out, Err string
	Code     int
	world    *World
}

// Command prepares the product with exactly these arguments.
func (w *World) Command(args ...string) *Process {
	w.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	w.Cleanup(cancel)
	p := &Process{Cmd: exec.CommandContext(ctx, os.Getenv(binaryVariable), args...), world: w}
	p.Dir = w.Dir
	p.Env = w.Env
	p.Stdout = &p.out
	p.Stderr = &p.err
	return p
}

// WithCLI adds the flag that chooses this world's CLI.
func (w *World) WithCLI(args ...string) []string { return slices.Concat(args, w.flags) }

// Start starts a command that uses this world's CLI.
func (w *World) Start(args ...string) *Process {
	w.Helper()
	p := w.Command(w.WithCLI(args...)...)
	w.Must(p.Start())
	return p
}

// Finish waits for a started process.
func (p *Process) Finish() Result {
	_ = p.Wait()
	return Result{p.out.String(), p.err.String(), p.ProcessState.ExitCode(), p.world}
}

// Measure runs a command that uses this world's CLI.
func (w *World) Measure(args ...string) Result {
	w.Helper()
	return w.Start(args...).Finish()
}

// Run runs the product with exactly these arguments.
func (w *World) Run(args ...string) Result {
	w.Helper()
	p := w.Command(args...)
	w.Must(p.Start())
	return p.Finish()
}

// Exits checks the exit code, and that each text was printed on either stream.
func (r Result) Exits(code int, texts ...string) Result {
	r.world.Helper()
	if r.Code != code {
		r.world.Fatalf("exit %d, want %d\n%.3000s\n%.3000s", r.Code, code, r.Err, r.Out)
	}
	for _, text := range texts {
		if !strings.Contains(r.Out+r.Err, text) {
			r.world.Errorf("the output lacks %q\n%.3000s\n%.3000s", text, r.Err, r.Out)
		}
	}
	return r
}

// Lacks checks that none of the texts was printed on either stream.
func (r Result) Lacks(texts ...string) Result {
	r.world.Helper()
	for _, text := range texts {
		if strings.Contains(r.Out+r.Err, text) {
			r.world.Errorf("the output has %q\n%.3000s\n%.3000s", text, r.Err, r.Out)
		}
	}
	return r
}

// Get reads a gjson path from stdout.
func (r Result) Get(path string) gjson.Result { return gjson.Get(r.Out, path) }

// Has checks pairs of a gjson path and the compact JSON expected there.
func (r Result) Has(pairs ...string) Result {
	r.world.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := r.Get(pair[0]).Get("@ugly").Raw; got != pair[1] {
			r.world.Errorf("%s = %s, want %s", pair[0], got, pair[1])
		}
	}
	return r
}

// Conforms validates stdout against a schema in docs/schema. The test must run two folders below the root.
func (r Result) Conforms(name string) Result {
	r.world.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join("..", "..", "docs", "schema", name+".schema.json"))
	r.world.Must(err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(r.Out))
	r.world.Must(err)
	r.world.Must(schema.Validate(value))
	return r
}

// Eventually waits for a condition.
func (w *World) Eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience / 5); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatal("gave up waiting until " + what)
		}
	}
}

// Processes lists the command lines of those that run with this world's home.
func (w *World) Processes() []string {
	var lines []string
	for _, p := range w.Running() {
		line, _ := p.Cmdline()
		lines = append(lines, line)
	}
	return lines
}

// Running finds the processes that have this world's home.
func (w *World) Running() []*process.Process {
	all, _ := process.Processes()
	return slices.DeleteFunc(all, func(p *process.Process) bool {
		env, _ := p.Environ()
		return !slices.Contains(env, "HOME="+w.Home)
	})
}

// Litter lists the temporary files, locks and transcripts that the product or the CLI left.
func (w *World) Litter() []string {
	var found []string
	for _, pattern := range []string{
		"tmp/work-*", "tmp/*/*.sock", "home/.claude.json.lock", "home/.claude/sessions/*", "home/.claude/projects/*/*.jsonl",
	} {
		matches, _ := filepath.Glob(filepath.Join(w.Root, pattern))
		found = append(found, matches...)
	}
	return found
}
