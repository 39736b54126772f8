package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"trigger-probe/internal/batch"
	"trigger-probe/internal/render"
	"trigger-probe/probe"
)

// console is the user as a batch knows them. It asks for the yes, shows progress on stderr, and turns signals
// into stops: the first Ctrl-C starts no more runs, and the second, or a SIGTERM, ends them all.
type console struct {
	user batch.User
	ctx  context.Context

	s       *streams
	signals chan os.Signal
	closed  chan struct{}

	mu       sync.Mutex
	began    time.Time
	progress *probe.Progress // nil while no runs are being made
}

// openConsole asks before spending only on a terminal, and not if yes is set.
func openConsole(s *streams, yes bool) *console {
	ctx, cancel := context.WithCancel(context.Background())
	drain := make(chan struct{})
	c := &console{ctx: ctx, s: s, signals: make(chan os.Signal, 2), closed: make(chan struct{})}
	c.user = batch.User{Tell: c.tell, Progress: c.setProgress, Drain: drain}
	if !yes && s.inTTY && (s.errTTY || s.outTTY) {
		c.user.Confirm = c.confirm
	}
	signal.Notify(c.signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(c.signals, syscall.SIGHUP)
	}
	go c.follow(drain, cancel)
	return c
}

func (c *console) follow(drain chan struct{}, cancel func()) {
	defer cancel()
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-c.closed:
			return
		case <-tick.C:
			c.draw()
		case received := <-c.signals:
			isFirst := !c.user.Interrupted()
			if isFirst {
				close(drain)
			}
			if isFirst && received == os.Interrupt && c.hasRunsInFlight() {
				c.tell("Waiting for the runs in flight, which are paid for. Ctrl-C again ends them now.")
			} else {
				cancel()
			}
		}
	}
}

func (c *console) close() {
	signal.Stop(c.signals)
	close(c.closed)
	c.clearProgress()
}

// outcome is the error that ends the command. An interruption goes before any other.
func (c *console) outcome(err error) error {
	if c.user.Interrupted() {
		return exitError{code: exitInterrupted}
	}
	return err
}

func (c *console) confirm() bool {
	c.clearProgress()
	prompt := c.s.err
	if !c.s.errTTY { // a question that nobody sees would look like a hang
		prompt = c.s.out
	}
	fmt.Fprint(prompt, "Start? [y/N] ")
	answered := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(c.s.in).ReadString('\n')
		answered <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answered:
		return answer == "y" || answer == "yes"
	case <-c.ctx.Done():
		return false
	}
}

func (c *console) hasRunsInFlight() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.progress != nil && c.progress.Running > 0
}

func (c *console) tell(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseLine()
	c.s.tell(line)
}

func (c *console) setProgress(p probe.Progress) {
	c.mu.Lock()
	if c.progress == nil {
		c.began = time.Now()
	}
	newlyThrottled := p.Throttled && (c.progress == nil || !c.progress.Throttled)
	c.progress = &p
	c.mu.Unlock()
	if newlyThrottled {
		c.tell("The API is throttling, so fewer runs go at once.")
	}
}

func (c *console) clearProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseLine()
	c.progress = nil
}

func (c *console) eraseLine() {
	if c.s.redraws && c.progress != nil {
		fmt.Fprint(c.s.err, "\r\x1b[K")
	}
}

func (c *console) draw() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.s.redraws && c.progress != nil {
		fmt.Fprint(c.s.err, "\r", render.ProgressLine(*c.progress, time.Since(c.began), c.s.width-1), "\x1b[K")
	}
}
