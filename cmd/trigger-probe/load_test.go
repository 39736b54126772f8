//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

// finishWatching samples the product's own peak memory, in kB, and its open descriptors.
func finishWatching(p *testkit.Process) (r testkit.Result, memory, descriptors int) {
	done := make(chan testkit.Result)
	go func() { done <- p.Finish() }()
	for dir := fmt.Sprint("/proc/", p.Process.Pid); ; {
		select {
		case r = <-done:
			return r, memory, descriptors
		case <-time.After(10 * time.Millisecond):
		}
		status, _ := os.ReadFile(dir + "/status")
		if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
			memory, _ = strconv.Atoi(strings.Fields(rest)[0])
		}
		open, _ := os.ReadDir(dir + "/fd")
		descriptors = max(descriptors, len(open))
	}
}

func TestMemoryOnAHundredRunsWithHugeLines(t *testing.T) {
	t.Parallel()
	testkit.Long(t)
	huge := fake.Turn{Prose: 2_700_000, Call: fake.Call{Skill: "pdf"}, Fault: fake.Noise}
	w := testkit.Fake(t, scenario(always("huge 0", huge), always("huge 1", huge)))
	w.Set("pdf", append(numbered("huge ", 2), numbered("!other ", 18)...)...)
	r, memory, _ := finishWatching(w.Start("--yes", "--runs-per-query", "5"))
	r.Exits(0).Has("total_api_calls", "100", "recall", "1")
	t.Logf("peak memory %d kB", memory)
	if memory == 0 || memory > 50_000 {
		t.Error("over 50 MB")
	}
}

func TestTwoThousandRunsWithFaultsAreAllAccountedFor(t *testing.T) {
	t.Parallel()
	testkit.Long(t)
	rng := rand.New(rand.NewPCG(1, 2))
	s, queries := scenario(), numbered("query ", 100)
	var fires, errors int
	for _, query := range queries {
		q := fake.Query{Query: query}
		for range 20 {
			run := []fake.Turn{uses("Bash"), loads("pdf")}
			switch n := rng.IntN(200); {
			case n < 1:
				run[1], errors = suffers(fake.Hang), errors+1
			case n < 10:
				run[1], errors = suffers([]fake.Fault{fake.Crash, fake.Quit, "bad_request"}[n%3]), errors+1
			case n < 20:
				run, fires = slices.Insert(run, 0, suffers("throttle")), fires+1
			case n < 60:
				run[1] = says("No.")
			default:
				fires++
			}
			q.Runs = append(q.Runs, run)
		}
		s.Queries = append(s.Queries, q)
	}
	w := testkit.Fake(t, s)
	w.Set("pdf", queries...)
	r, _, descriptors := finishWatching(w.Start("--runs-per-query", "20", "--max-calls", "2000", "--timeout", "25",
		"--journal", "j"))
	r.Exits(3, "throttling").Has("total_api_calls", "2000", "missing_runs", "0", "errored_runs", fmt.Sprint(errors))
	counted := 0
	for _, triggers := range r.Get("results.#.triggers").Array() {
		counted += int(triggers.Int())
	}
	if counted != fires {
		t.Errorf("%d fires, want %d", counted, fires)
	}
	if w.Run("report", "j").Out != r.Out {
		t.Error("the journal gives another report")
	}
	temp, _ := os.ReadDir(w.Temp)
	if left := w.Processes(); len(left) > 0 || len(temp) > 0 || descriptors > 300 {
		t.Errorf("processes %q, files %v, up to %d descriptors", left, temp, descriptors)
	}
}

func TestADryRunOfAThousandSkillsTakesLittleMemory(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	writeManySets(w, 1000)
	p := w.Command("sweep", "--dry-run")
	w.Must(p.Start())
	p.Finish().Exits(0).Has("planned_queries", "20000")
	if kB := p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; kB > 200_000 {
		t.Errorf("it took %d kB", kB)
	}
}
