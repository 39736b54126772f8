// Package journal keeps what was paid for: a batch's plan and each of its
// trials, as JSON lines that are only ever appended.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gofrs/flock"

	"trigger-probe/routing"
)

// Version is that of the format that is written.
const Version = 3

// record is one line. Each invocation writes a Batch, its trials, a NeighbourSearch if it finishes
// one, and Stopped if it ends early.
type record struct {
	Version         int                      `json:"trigger_probe_journal,omitempty"`
	Batch           *routing.Batch           `json:"batch,omitempty"`
	Trial           *routing.Trial           `json:"trial,omitempty"`
	NeighbourSearch *routing.NeighbourSearch `json:"neighbour_search,omitempty"`
	Stopped         string                   `json:"stopped,omitempty"`
}

// Writer appends to a journal, and keeps any other Writer from it. After a failed
// write it writes nothing more, so that a torn line is always the last of its invocation.
type Writer struct {
	file *os.File
	lock *flock.Flock
	// lead goes before the next line.
	lead string
	err  error
}

// ErrInUse is wrapped by the error for a journal that has a Writer already.
var ErrInUse = errors.New("another trigger-probe is writing to the journal")

// CheckNew fails if a new journal at path would replace a file.
func CheckNew(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("the journal %s exists and is never overwritten; "+
			"continue it with --resume, or choose another path", path)
	}
	return nil
}

// Create starts a journal that only its owner can read. If it fails, it leaves no file.
func Create(path string, b *routing.Batch) (*Writer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("starting the journal: %w; choose another place with --journal", err)
	}
	w, err := open(path, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	if err := w.Plan(b); err != nil {
		_ = w.Close("")
		return nil, errors.Join(err, os.Remove(path))
	}
	return w, nil
}

// Resume takes an existing journal, and returns what it holds once nobody else can add to it.
// Nothing is written until Plan.
func Resume(path string) (*Writer, *routing.Batch, error) {
	w, err := open(path, 0)
	if err != nil {
		return nil, nil, err
	}
	w.lead = "\n" // its last line may be torn
	earlier, err := Read(path)
	if err != nil {
		return nil, nil, errors.Join(err, w.Close(""))
	}
	return w, earlier, nil
}

func open(path string, flags int) (*Writer, error) {
	file, err := os.OpenFile(path, flags|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("opening the journal: %w", err)
	}
	lockPath := path
	if runtime.GOOS == "windows" { // where a lock would keep readers out too
		lockPath += ".lock"
	}
	w := &Writer{file: file, lock: flock.New(lockPath)}
	// An error means a file system without locks, on which a journal must still work.
	if locked, err := w.lock.TryLock(); !locked && err == nil {
		_ = file.Close()
		return nil, fmt.Errorf("%w %s; wait for it to end", ErrInUse, path)
	}
	return w, nil
}

func (w *Writer) write(r record) error {
	if w.err != nil {
		return w.err
	}
	line, err := json.Marshal(r)
	if err == nil {
		_, err = w.file.Write(slices.Concat([]byte(w.lead), line, []byte("\n")))
	}
	if err != nil {
		w.err = fmt.Errorf("writing the journal: %w", err)
	}
	w.lead = ""
	return w.err
}

// Plan appends the batch without its trials. The last plan is the one that is reported.
func (w *Writer) Plan(b *routing.Batch) error { return w.write(record{Version: Version, Batch: b}) }

// Add appends a trial.
func (w *Writer) Add(t *routing.Trial) error { return w.write(record{Trial: t}) }

// AddNeighbourSearch appends the record of a finished search. It applies to the latest plan only.
func (w *Writer) AddNeighbourSearch(search routing.NeighbourSearch) error {
	return w.write(record{NeighbourSearch: &search})
}

// Close notes why the batch stopped, if it did, and returns the first error of any write.
func (w *Writer) Close(stopped string) error {
	if stopped != "" {
		_ = w.write(record{Stopped: stopped})
	}
	return errors.Join(w.err, w.file.Sync(), w.file.Close(), w.lock.Close())
}
