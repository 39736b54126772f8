//go:build unix

package proc

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
)

// group is a process group, and the descendants that left it: the CLI runs
// hooks in groups of their own. Signalling errors mean "already gone".
type group struct {
	pid      int
	mu       sync.Mutex // for strays
	strays   []*process.Process
	watchdog io.Writer
}

// Remember notes the present descendants, which can no longer be traced once
// their parent has exited.
func (g *group) Remember() {
	g.mu.Lock()
	defer g.mu.Unlock()
	pids, _ := process.Pids()
	children := map[int32][]int32{}
	for _, pid := range pids {
		if parent, err := (&process.Process{Pid: pid}).Ppid(); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	for queue := slices.Clone(children[int32(g.pid)]); len(queue) > 0; queue = queue[1:] {
		if p, err := process.NewProcess(queue[0]); err == nil {
			g.strays = append(g.strays, p)
		}
		queue = append(queue, children[queue[0]]...)
		delete(children, queue[0])
	}
}

func (g *group) terminate() { g.signal(syscall.SIGTERM) }

func (g *group) kill() {
	g.signal(syscall.SIGKILL)
	g.release()
}

// release takes the group from the watchdog, as its id may come to mean another.
func (g *group) release() { fmt.Fprintln(g.watchdog, -g.pid) }

func (g *group) signal(sig syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	_ = syscall.Kill(-g.pid, sig)
	for _, p := range g.strays {
		if same, _ := p.IsRunning(); same { // compares start times, in case the id was reused
			_ = p.SendSignal(sig)
		}
	}
}
