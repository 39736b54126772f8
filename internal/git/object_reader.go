package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
)

// objectReader reads the blobs of one repository through `git cat-file --batch`, which it starts on first use.
type objectReader struct {
	repo *Repo

	mu        sync.Mutex
	process   *exec.Cmd
	requests  io.WriteCloser
	responses *bufio.Reader
	err       error
}

// readBlob returns the size of a blob, and its content if that is at most limit bytes.
func (r *objectReader) readBlob(id string, limit int64) (data []byte, size int64, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.process == nil && r.err == nil {
		r.err = r.start()
	}
	if r.err == nil {
		data, size, r.err = r.requestBlob(id, limit)
	}
	return data, size, r.err
}

func (r *objectReader) start() error {
	process := r.repo.command("cat-file", "--batch")
	responses, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	r.requests, err = process.StdinPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	r.process = process
	r.responses = bufio.NewReader(responses)
	return nil
}

func (r *objectReader) requestBlob(id string, limit int64) (data []byte, size int64, err error) {
	if _, err := fmt.Fprintln(r.requests, id); err != nil {
		return nil, 0, err
	}
	header, err := r.responses.ReadString('\n')
	if err != nil {
		return nil, 0, err
	}
	if _, err := fmt.Sscanf(header, id+" blob %d\n", &size); err != nil {
		return nil, 0, fmt.Errorf("unexpected response %q", header)
	}
	// A line break follows the content.
	if size > limit {
		_, err = io.CopyN(io.Discard, r.responses, size+1)
		return nil, size, err
	}
	data = make([]byte, size+1)
	_, err = io.ReadFull(r.responses, data)
	return data[:size], size, err
}

func (r *objectReader) close() error {
	err := r.err
	exitCode := -1
	if r.process != nil {
		err = errors.Join(err, r.requests.Close(), r.process.Wait())
		exitCode = r.process.ProcessState.ExitCode()
	}
	if err != nil {
		return &Error{Operation: "git cat-file", ExitCode: exitCode, Stderr: err.Error()}
	}
	return nil
}
