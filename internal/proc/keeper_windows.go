package proc

import (
	"cmp"
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Keeper answers for the processes that it starts. This process joins a Job
// Object that kills its members when its last handle closes, so children are
// inside it from their first instruction.
type Keeper struct{}

// NewKeeper joins the job. Its handle stays open until this process exits.
func NewKeeper(string) (*Keeper, error) {
	_, err := newJob(windows.CurrentProcess())
	return &Keeper{}, err
}

// Close has nothing to do: each tree's own job holds its orphans.
func (*Keeper) Close() {}

func newJob(member windows.Handle) (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, fmt.Errorf("creating a job object: %w", err)
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = windows.AssignProcessToJobObject(job, member)
	}
	if err != nil {
		_ = windows.CloseHandle(job)
		return 0, fmt.Errorf("joining a job object: %w", err)
	}
	return job, nil
}

// group is a nested job that holds one child and its descendants.
type group struct{ job windows.Handle }

func (*Keeper) start(cmd *exec.Cmd, g *group) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		return err
	}
	var jobErr error
	err := cmd.Process.WithHandle(func(child uintptr) { g.job, jobErr = newJob(windows.Handle(child)) })
	err = cmp.Or(err, jobErr)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return err
}

// Remember has nothing to do: the job knows its members.
func (*group) Remember() {}

func (g *group) terminate() { _ = windows.TerminateJobObject(g.job, 1) }

func (g *group) kill() { _ = windows.CloseHandle(g.job) }

// release keeps the job, which ends with this process.
func (*group) release() {}
