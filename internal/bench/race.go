package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/fake/api"
	"trigger-probe/internal/testkit/sealed"
)

// rig is where one harness runs one workload.
type rig struct {
	cli, program string // the real CLI's name and path
	product      string
	dir, plugin  string
}

type score struct {
	wall, own, billed float64
	runs              int
	right             string // how many of the rates were
	cold              int    // runs whose first request wrote to the prompt cache
}

func (s score) against(base *score) string {
	own := ""
	ratios := " | "
	if s.own > 0 {
		own = fmt.Sprintf("%.0f s", s.own)
	}
	if base != nil {
		ratios = fmt.Sprintf("%.2fx | %.2f", base.wall/s.wall, s.billed/base.billed)
	}
	return fmt.Sprintf("%.1f s | %s | %.0fk | %d | %s", s.wall, own, s.billed/1000, s.cold, ratios)
}

func (r rig) race(w workload, e entrant) (s score, err error) {
	scenario := w.scenario(r.cli)
	model := &api.Server{Scenario: scenario, Capacity: w.capacity}
	server := httptest.NewServer(model)
	defer server.Close()
	env, err := r.prepare(w, scenario, server.URL)
	if err != nil {
		return s, err
	}
	commands, err := e.commands(r, w)
	if err != nil {
		return s, err
	}
	began := time.Now()
	out, err := r.runAll(commands, env)
	s.wall = time.Since(began).Seconds()
	server.Close() // so that every request has been billed

	s.own = ownTime(out.Get("journals.0").Str)
	runsOf := map[string]int{}
	for _, request := range model.Requests() {
		s.billed += request.Usage.Units()
		if request.First {
			runsOf[request.Query]++
			s.runs++
			s.cold += min(request.Usage.CacheWrite, 1)
		}
	}
	if e.rates == nil {
		if runsOf[""] > 0 {
			err = errors.Join(err, errors.New("the model did not recognise the queries, and so skipped their work"))
		}
		return s, err
	}
	rates := e.rates(out)
	if len(rates) != len(w.queries) { // errored runs fail the exit code too, but show as wrong rates
		return s, errors.Join(err, errors.New("it gave no report"))
	}
	right := 0
	for i, rate := range rates { // a rate is right if it is that of the runs which the model was asked for
		if rate.Type == gjson.Number && math.Abs(rate.Num-w.queries[i].rate(runsOf[prompt(i)])) < 0.001 {
			right++
		}
	}
	s.right = fmt.Sprintf("%d/%d", right, len(rates))
	return s, nil
}

// runAll runs as many commands at once as trigger-probe has workers, and returns what the first one printed.
func (r rig) runAll(commands [][]string, env []string) (gjson.Result, error) {
	outputs := make([][]byte, len(commands))
	var group errgroup.Group
	group.SetLimit(workers)
	for i, line := range commands {
		group.Go(func() (err error) {
			var stderr bytes.Buffer
			cmd := exec.Command(line[0], line[1:]...)
			cmd.Dir = r.workingDir()
			cmd.Env = env
			cmd.Stderr = &stderr
			outputs[i], err = cmd.Output()
			if err != nil {
				return fmt.Errorf("%w\n%s", err, &stderr)
			}
			return nil
		})
	}
	err := group.Wait()
	return gjson.ParseBytes(outputs[0]), err
}

func (r rig) workingDir() string { return filepath.Join(r.dir, "work") }

// prepare gives a harness a new home, and returns its whole environment.
// Claude Code's harnesses load the skills as one plugin; the other CLIs find them in the home.
func (r *rig) prepare(w workload, scenario *fake.Scenario, apiURL string) ([]string, error) {
	home := filepath.Join(r.dir, "home")
	temp := filepath.Join(r.dir, "tmp")
	err := errors.Join(os.Mkdir(home, 0o700), os.Mkdir(temp, 0o700), os.Mkdir(r.workingDir(), 0o700))
	if r.cli == "claude" {
		r.plugin = filepath.Join(r.dir, "skills", plugin)
		err = errors.Join(err, scenario.Install(r.dir), r.addSlowServer(w.mcpDelay))
		scenario = &fake.Scenario{}
	}
	env, setUpErr := sealed.Machine{CLI: r.cli, Program: r.program, Home: home, API: apiURL}.SetUp(scenario)
	env = append(env, "OPENCODE_DB=:memory:") // several OpenCodes that start at once fail to create one on disk
	return append(env, "PATH=/usr/bin:/bin", "HOME="+home, "TMPDIR="+temp), errors.Join(err, setUpErr)
}

func (r rig) addSlowServer(delay time.Duration) error {
	self, err := os.Executable()
	if delay == 0 || err != nil {
		return err
	}
	settings := fmt.Sprintf(`{"mcpServers":{"slow":{"command":%q,"args":["-serve-mcp",%q]}}}`, self, delay)
	return writeFile(settings, r.plugin, ".mcp.json")
}
