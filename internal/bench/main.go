// Command bench times trigger-probe beside `claude plugin eval`, or beside another CLI's one-shot command,
// on the real CLI and a simulated model. docs/performance.md describes the method.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

func main() {
	cli := flag.String("cli", "", "the real CLI, as `NAME=PATH` with an absolute path")
	only := flag.String("workloads", "", "`regexp` of the workloads to run")
	who := flag.String("harnesses", "", "`regexp` of the harnesses to run")
	mcpDelay := flag.Duration("serve-mcp", 0, "be the slow MCP server (used by the benchmark itself)")
	flag.Parse()
	if *mcpDelay > 0 {
		serveMCP(*mcpDelay)
		return
	}
	if err := run(*cli, *only, *who); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(cli, only, who string) error {
	wanted, err := regexp.Compile(only)
	entered, err2 := regexp.Compile(who)
	err = errors.Join(err, err2)
	if err != nil {
		return err
	}
	name, program, _ := strings.Cut(cli, "=")
	if !filepath.IsAbs(program) {
		return errors.New(`pass --cli "claude=$(.ci/install-cli claude)"`)
	}
	root, err := os.MkdirTemp("", "b")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	r := rig{cli: name, program: program, product: filepath.Join(root, "trigger-probe")}
	out, err := exec.Command("go", "build", "-o", r.product, "trigger-probe/cmd/trigger-probe").CombinedOutput()
	if err != nil {
		return fmt.Errorf("building: %w\n%s", err, out)
	}

	fmt.Println("The model is simulated.\n\n| Workload | Harness | Runs | Rates right | Wall | Runs' own time | " +
		"Billed | Cold runs | Speed | Cost |\n|---|---|---|---|---|---|---|---|---|---|")
	for _, w := range workloadsOf(name) {
		var base *score
		for i, e := range w.entrants {
			if !wanted.MatchString(w.name) || !entered.MatchString(e.name) {
				continue
			}
			r.dir, err = os.MkdirTemp(root, "")
			if err != nil {
				return err
			}
			s, err := r.race(w, e)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", e.name, w.name, err)
			}
			if i == 0 && len(w.entrants) > 1 {
				base = &s
			}
			fmt.Printf("| %s | %s | %d | %s | %s |\n", w.name, e.name, s.runs, s.right, s.against(base))
		}
	}
	return nil
}

// serveMCP is a server that is slow to start and offers nothing.
func serveMCP(delay time.Duration) {
	time.Sleep(delay)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if id := gjson.Get(lines.Text(), "id"); id.Exists() {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":"2025-06-18","capabilities":{},`+
				`"serverInfo":{"name":"slow","version":"1"}}}`+"\n", id.Raw)
		}
	}
}
