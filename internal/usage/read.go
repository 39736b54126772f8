// Package usage learns from saved transcripts which skills were listed, fired and called by hand.
// It calls no model, starts no process and writes no file.
package usage

import (
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"trigger-probe/internal/skillname"
	"trigger-probe/internal/transcript"
)

// mostWorkers is past the point where the disk is the limit.
const mostWorkers = 8

func newWorkers() *errgroup.Group {
	workers := &errgroup.Group{}
	workers.SetLimit(min(runtime.GOMAXPROCS(0), mostWorkers))
	return workers
}

// Reader reads transcripts, several at a time.
type Reader struct {
	Files Files
	// Export names the skill whose cases will be asked for, if any.
	Export string
	// BytesRead may be watched while Read runs.
	BytesRead atomic.Int64
}

// Read fails only if no file is a transcript. What else goes wrong is in the report's warnings.
func (r *Reader) Read() (*Tally, error) {
	tally := newTally(r.Files, r.Export)
	workers := newWorkers()
	for file := range r.Files.Paths {
		workers.Go(func() error {
			summary, err := r.readFile(file, tally)
			tally.addFile(summary, err)
			return nil
		})
	}
	_ = workers.Wait() // each error is in the tally
	if tally.transcripts == 0 {
		const cause = "no file there is a Claude Code transcript, with its messages as one JSON object on each line"
		causes := append([]string{cause}, tally.warnings()...)
		return nil, errors.New(strings.Join(causes, "\n"))
	}
	return tally, nil
}

func (r *Reader) readFile(file int, tally *Tally) (transcript.Summary, error) {
	path := r.Files.Paths[file]
	opened, err := os.Open(path)
	if err != nil {
		return transcript.Summary{}, err
	}
	defer opened.Close()
	s := &session{tally: tally, file: file}
	return transcript.Turns(countingReader{opened, &r.BytesRead}, path, s.add)
}

type countingReader struct {
	io.Reader
	total *atomic.Int64
}

func (c countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.total.Add(int64(n))
	return n, err
}

// session follows one file, for what depends on the order of its turns.
type session struct {
	tally *Tally
	file  int

	// lastPrompt is what the person last typed, built-in commands aside, if that was a prompt and the model replied.
	lastPrompt *transcript.Turn
	listing    *transcript.Listing
	names      *nameSet // of that listing
	// hasLoaded is set once the skill to export has been called, after which the model need not call it again.
	hasLoaded bool
}

func (s *session) add(turn *transcript.Turn) {
	t := s.tally
	t.mu.Lock()
	defer t.mu.Unlock()
	if turn.Listing != s.listing {
		s.listing = turn.Listing
		s.names = t.addListing(turn.Listing)
	}
	t.addThread(turn)
	switch {
	case turn.Kind == transcript.Prompt:
		t.addPrompt(turn.ID, prompt{
			listed: s.names, time: turn.Time.Unix(), file: int32(s.file), line: int32(turn.Line),
			replied: turn.Replied, afterLoad: s.hasLoaded,
		})
		s.lastPrompt = nil
		if turn.Replied {
			s.lastPrompt = turn
		}
	case turn.Kind == transcript.ByHand:
		t.addHandCall(turn, s.lastPrompt)
		s.lastPrompt = nil
		s.noteLoad(turn.Command)
	case turn.Command == "clear":
		s.lastPrompt = nil
		s.hasLoaded = false
	}
	for _, call := range turn.Calls {
		t.addCall(call, turn)
		s.noteLoad(call.Skill)
	}
}

func (s *session) noteLoad(skill string) {
	s.hasLoaded = s.hasLoaded || skillname.Same(skill, s.tally.export)
}
