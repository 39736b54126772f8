package server

import (
	"context"
	"sync"

	"github.com/tidwall/gjson"
)

// Message is something that a CLI says of a session.
type Message struct {
	Kind string
	Data gjson.Result
	// Reply answers a request. It is nil for anything else.
	Reply func(Object)
}

// Inboxes sorts a process's messages by session.
type Inboxes struct {
	// Refuse answers a request that no run will see.
	Refuse func(Message)

	mu     sync.Mutex
	open   map[string]*Inbox
	ending error
}

// Inbox holds the messages of one session. It has no limit, so that a slow run holds up no other.
type Inbox struct {
	all     *Inboxes
	session string
	waiting []Message
	arrived chan struct{}
}

// Open starts to keep a session's messages.
func (all *Inboxes) Open(session string) *Inbox {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.open == nil {
		all.open = map[string]*Inbox{}
	}
	all.open[session] = &Inbox{all: all, session: session, arrived: make(chan struct{}, 1)}
	return all.open[session]
}

// Deliver never waits.
func (all *Inboxes) Deliver(session string, message Message) {
	all.mu.Lock()
	inbox := all.open[session]
	if inbox != nil {
		inbox.waiting = append(inbox.waiting, message)
		inbox.wake()
	}
	all.mu.Unlock()
	if inbox == nil && message.Reply != nil {
		all.Refuse(message)
	}
}

// End says why no more messages will come.
func (all *Inboxes) End(reason error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.ending = reason
	for _, inbox := range all.open {
		inbox.wake()
	}
}

func (inbox *Inbox) wake() {
	select {
	case inbox.arrived <- struct{}{}:
	default:
	}
}

// Next waits for a message. Those that came before the end are all given.
func (inbox *Inbox) Next(ctx context.Context) (Message, error) {
	for ctx.Err() == nil {
		message, isOne, ending := inbox.take()
		if isOne {
			return message, nil
		}
		if ending != nil {
			return Message{}, ending
		}
		select {
		case <-ctx.Done():
		case <-inbox.arrived:
		}
	}
	return Message{}, ctx.Err()
}

func (inbox *Inbox) take() (message Message, isOne bool, ending error) {
	inbox.all.mu.Lock()
	defer inbox.all.mu.Unlock()
	if len(inbox.waiting) == 0 {
		return Message{}, false, inbox.all.ending
	}
	message = inbox.waiting[0]
	inbox.waiting = inbox.waiting[1:]
	return message, true, nil
}

// Close refuses the requests that are left, and any that come later.
func (inbox *Inbox) Close() {
	all := inbox.all
	all.mu.Lock()
	delete(all.open, inbox.session)
	left := inbox.waiting
	inbox.waiting = nil
	all.mu.Unlock()
	for _, message := range left {
		if message.Reply != nil {
			all.Refuse(message)
		}
	}
}
