//go:build unix

package proc

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Keeper answers for the processes that it starts. A watchdog process holds
// the other end of a pipe from it, and cleans up when that pipe closes: macOS
// has no parent-death signal, and that of Linux skips grandchildren.
type Keeper struct {
	watchdog *exec.Cmd
	pipe     io.Writer // a line for each child: its id, negated once it is gone
	mark     string    // an environment entry that every descendant inherits
}

// watchdogCommand is the first argument with which this program starts itself as the watchdog.
const watchdogCommand = "__watchdog"

// Any program that imports this package can be the watchdog, with no help from its main function.
func init() {
	if len(os.Args) == 4 && os.Args[1] == watchdogCommand {
		watch(os.Args[2], os.Args[3])
		os.Exit(0)
	}
}

// NewKeeper starts the watchdog, which also removes the scratch folder if this process dies.
func NewKeeper(scratch string) (*Keeper, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	k := &Keeper{mark: "TRIGGER_PROBE_BATCH=" + rand.Text()}
	k.watchdog = exec.Command(self, watchdogCommand, k.mark, scratch)
	k.watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	k.pipe, err = k.watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	return k, k.watchdog.Start()
}

func (k *Keeper) start(cmd *exec.Cmd, g *group) error {
	cmd.Env = append(cmd.Environ(), k.mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	g.pid = cmd.Process.Pid
	g.watchdog = k.pipe
	fmt.Fprintln(k.pipe, g.pid)
	return nil
}

// Close ends what the stopped trees left running in the background, and the watchdog.
func (k *Keeper) Close() {
	killMarked(k.mark)
	_ = k.watchdog.Process.Kill()
	_ = k.watchdog.Wait()
}

// killMarked finds orphans by their environment, where the system shows it.
func killMarked(mark string) {
	pids, _ := process.Pids()
	for _, pid := range pids {
		if env, _ := (&process.Process{Pid: pid}).Environ(); slices.Contains(env, mark) {
			_ = syscall.Kill(int(pid), syscall.SIGKILL)
		}
	}
}

// watch waits for the parent to die, then ends its children.
func watch(mark, scratch string) {
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	groups := map[int]*group{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if pid, _ := strconv.Atoi(lines.Text()); pid > 1 {
			groups[pid] = &group{pid: pid}
		} else {
			delete(groups, -pid)
		}
	}
	for _, g := range groups {
		g.Remember()
		g.terminate() // on SIGTERM the CLI removes its locks and sockets
	}
	deadline := time.Now().Add(2 * termGrace)
	for pid, g := range groups {
		for alive(pid) && time.Now().Before(deadline) {
			time.Sleep(20 * time.Millisecond)
		}
		g.signal(syscall.SIGKILL)
	}
	killMarked(mark)
	_ = os.RemoveAll(scratch)
}

func alive(pid int) bool {
	status, err := (&process.Process{Pid: int32(pid)}).Status()
	return err == nil && !slices.Contains(status, process.Zombie)
}
