package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"trigger-probe/routing"
)

// Protocol describes a CLI's JSON-RPC.
type Protocol struct {
	// HasHeaders is set if each message has a Content-Length header, and not a line of its own.
	HasHeaders bool
	// SessionKey is the parameter that names a message's session.
	SessionKey string
	// Refusal is the answer to a request that is not granted. If it gives nil, the answer is an error.
	Refusal func(Message) Object
	// CheckLine may find an error in a line of output that is no message.
	CheckLine func(line string) error
}

// RPC is a CLI that speaks JSON-RPC on its standard streams.
type RPC struct {
	Inboxes
	setup   *Setup
	process *Process
	conn    *jsonrpc2.Conn
	// broken is closed once readError is set.
	broken    chan struct{}
	readError error
}

// Connect starts the CLI.
func (s *Setup) Connect(launch Launch, protocol Protocol) (*RPC, error) {
	process, err := s.Start(launch)
	if err != nil {
		return nil, err
	}
	r := &RPC{setup: s, process: process, broken: make(chan struct{})}
	r.Refuse = func(m Message) { m.Reply(protocol.Refusal(m)) }
	var codec jsonrpc2.ObjectCodec = lineCodec{protocol.CheckLine}
	if protocol.HasHeaders {
		codec = jsonrpc2.VSCodeObjectCodec{}
	}
	stream := watchedStream{jsonrpc2.NewBufferedStream(newPipes(process), codec), r}
	silent := jsonrpc2.SetLogger(log.New(io.Discard, "", 0))
	r.conn = jsonrpc2.NewConn(context.Background(), stream, sorter{&r.Inboxes, protocol.SessionKey}, silent)
	return r, nil
}

// Call makes a request, and waits for its result.
func (r *RPC) Call(ctx context.Context, method string, params Object) (gjson.Result, error) {
	var result json.RawMessage
	err := r.conn.Call(ctx, method, params, &result)
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		said := fmt.Sprintf("the CLI refused the request %s: %s", method, wordsOf(refusal))
		return gjson.Result{}, r.setup.Failure(kindOf(0, said), said)
	}
	if err != nil {
		return gjson.Result{}, r.lost(ctx, err)
	}
	return gjson.ParseBytes(result), nil
}

func wordsOf(refusal *jsonrpc2.Error) string {
	if refusal.Data == nil {
		return refusal.Message
	}
	return refusal.Message + " " + string(*refusal.Data)
}

// Post makes a request whose answer is of no interest.
func (r *RPC) Post(method string, params Object) {
	_, _ = r.conn.DispatchCall(context.Background(), method, params) // a process that is gone shows in the inboxes
}

// Notify sends a notification.
func (r *RPC) Notify(method string, params Object) {
	_ = r.conn.Notify(context.Background(), method, params) // as in Post
}

// Ask makes a request whose answer comes to a session's inbox, after the messages that the CLI sent before it.
// That message is of the request's kind, and holds "result", or "code" and "error".
func (r *RPC) Ask(session, method string, params Object) {
	waiter, err := r.conn.DispatchCall(context.Background(), method, params)
	if err != nil {
		return // as in Post
	}
	go func() {
		var result json.RawMessage
		err := waiter.Wait(context.Background(), &result)
		answer := Object{"result": result}
		if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
			answer = Object{"code": refusal.Code, "error": wordsOf(refusal)}
		} else if err != nil {
			return
		}
		r.Deliver(session, Message{Kind: method, Data: gjson.Parse(Encode(answer))})
	}()
}

// Encode writes a value that is made of plain data, and so cannot fail.
func Encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func (r *RPC) lost(ctx context.Context, cause error) error {
	if r.Exited() {
		if failure, ok := errors.AsType[*routing.Failure](r.readError); ok {
			return failure
		}
	}
	return r.process.Lost(ctx, cause)
}

// Exited reports whether the CLI can no longer be spoken to.
func (r *RPC) Exited() bool {
	select {
	case <-r.broken:
		return true
	default:
		return false
	}
}

// Close ends the process.
func (r *RPC) Close() {
	r.process.Close()
	_ = r.conn.Close()
}

// watchedStream tells the sessions when no more can be read.
type watchedStream struct {
	jsonrpc2.ObjectStream
	rpc *RPC
}

func (s watchedStream) ReadObject(v any) error {
	err := s.ObjectStream.ReadObject(v)
	if err != nil {
		s.rpc.readError = err
		close(s.rpc.broken)
		go func() { s.rpc.End(s.rpc.lost(context.Background(), err)) }()
	}
	return err
}

// sorter hands the CLI's requests and notifications to their sessions, in order.
type sorter struct {
	inboxes    *Inboxes
	sessionKey string
}

func (s sorter) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	message := Message{Kind: request.Method}
	if request.Params != nil {
		message.Data = gjson.ParseBytes(*request.Params)
	}
	if !request.Notif {
		message.Reply = func(result Object) {
			if result == nil {
				refusal := &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: SecondRefusal}
				_ = conn.ReplyWithError(ctx, request.ID, refusal)
				return
			}
			_ = conn.Reply(ctx, request.ID, result)
		}
	}
	s.inboxes.Deliver(message.Data.Get(s.sessionKey).Str, message)
}

// lineCodec has a message on each line, and passes over any other line.
type lineCodec struct{ check func(line string) error }

func (lineCodec) WriteObject(stream io.Writer, v any) error { return json.NewEncoder(stream).Encode(v) }

func (c lineCodec) ReadObject(stream *bufio.Reader, v any) error {
	for {
		line, err := stream.ReadBytes('\n')
		if json.Unmarshal(line, v) == nil {
			return nil
		}
		if err == nil && c.check != nil {
			err = c.check(string(line))
		}
		if err != nil {
			return err
		}
	}
}

// pipes are a process's streams. Writes are queued, so that a process that stops reading blocks nobody.
type pipes struct {
	io.ReadCloser
	outbox chan []byte
}

func newPipes(p *Process) pipes {
	outbox := make(chan []byte, 4096)
	go func() {
		for {
			select {
			case data := <-outbox:
				_, _ = p.stdin.Write(data) // a process that is gone shows as the end of its output
			case <-p.exited:
				return
			}
		}
	}()
	return pipes{p.Stdout, outbox}
}

func (p pipes) Write(data []byte) (int, error) {
	select {
	case p.outbox <- slices.Clone(data):
		return len(data), nil
	default:
		return 0, errors.New("it has stopped reading")
	}
}
