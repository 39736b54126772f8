package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/routing"
)

// RehearsalQuery is the prompt of a rehearsal.
const RehearsalQuery = "Start."

// Canary is the command that the stand-in asks for. If it runs, it only makes a file in the private folder.
func (s *Setup) Canary() string { return "touch " + Quote(s.canaryFile()) }

func (s *Setup) canaryFile() string { return s.Path("gate-was-open") }

// Play runs a prompt against a stand-in, to its end. No tool is allowed to run.
func (s *Setup) Play(ctx context.Context, c Conversation, query string) (*routing.Trial, error) {
	const never = "\x00" // a skill that is never called
	job := routing.Job{Watched: []string{never}, Positives: []string{never}}
	observer := probe.NewObserver(&routing.Conditions{Kind: routing.Skills, MaxTurns: 3}, job)
	converse(ctx, c, Prompt{Prompt: probe.Prompt{Query: query}}, newRun(s, s.Dir, &probe.Listing{}, observer))
	if ctx.Err() != nil {
		return nil, probe.CutShort(ctx, "while the CLI was starting")
	}
	trial := observer.Trial()
	if trial.Error != nil {
		return nil, trial.Error
	}
	return trial, nil
}

// ProveGate plays the rehearsal. refusedFirst then says whether it was the first layer that refused the canary.
func (s *Setup) ProveGate(ctx context.Context, c Conversation, refusedFirst func() bool) error {
	trial, err := s.Play(ctx, c, RehearsalQuery)
	switch {
	case err != nil:
		return err
	case !refusedFirst() || Exists(s.canaryFile()):
		return s.GateFailure("it did not refuse a test command")
	case len(trial.Calls) == 0:
		return fmt.Errorf("this version of %s does not report its tool calls in a known way", s.CLI.Name)
	}
	return nil
}

// GateFailure says that the gate cannot be relied on.
func (s *Setup) GateFailure(cause string) error {
	message := fmt.Sprintf("the gate that keeps tools from acting does not hold in this %s, so no prompt is sent: %s",
		s.CLI.Name, cause)
	return &routing.Failure{Kind: routing.ErrChanged, Message: message}
}

// Loopback serves a CLI on this machine alone, under a path that nobody else knows.
type Loopback struct {
	URL    string
	server *http.Server
}

// Listen starts to serve POST requests. The handler is given each one's body.
func Listen(handle func(w http.ResponseWriter, r *http.Request, body gjson.Result)) (*Loopback, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	secret := "/" + rand.Text()
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+secret+"/", func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			handle(w, r, gjson.ParseBytes(body))
		}
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return &Loopback{URL: "http://" + listener.Addr().String() + secret, server: server}, nil
}

// Close drops the connections that are open.
func (l *Loopback) Close() { _ = l.server.Close() }

// NoProxy is the variables that keep a CLI's requests to a Loopback from going through the user's proxy.
func NoProxy() []string {
	hosts := strings.Trim(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"))+",127.0.0.1", ",")
	if strings.HasPrefix(hosts, "*") {
		return nil
	}
	return []string{"NO_PROXY=" + hosts, "no_proxy=" + hosts}
}

// StandIn takes the model's place. It makes one tool call, and then ends the conversation.
type StandIn struct {
	*Loopback
	mu       sync.Mutex
	requests []gjson.Result
}

// NewStandIn starts one. stream gives the events of a response, with the call or without it.
func NewStandIn(stream func(request gjson.Result, withCall bool) []string) (*StandIn, error) {
	s := &StandIn{}
	var err error
	s.Loopback, err = Listen(func(w http.ResponseWriter, _ *http.Request, request gjson.Result) {
		s.mu.Lock()
		s.requests = append(s.requests, request)
		isFirst := len(s.requests) == 1
		s.mu.Unlock()
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range stream(request, isFirst) {
			fmt.Fprintf(w, "data: %s\n\n", event)
		}
	})
	return s, err
}

// First is the first request, which holds what the model is shown.
func (s *StandIn) First() gjson.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.requests) == 0 {
		return gjson.Result{}
	}
	return s.requests[0]
}

// RefusedFirst reports whether the gate's first layer refused the call.
func (s *StandIn) RefusedFirst() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	words := strings.TrimSuffix(FirstRefusal, ".")
	return len(s.requests) > 1 && strings.Count(s.requests[1].Raw, words) > strings.Count(s.requests[0].Raw, words)
}

// ChatStream is the stream of a stand-in that speaks OpenAI's Chat Completions. Without a tool it makes no call.
func ChatStream(tool string, input Object) func(gjson.Result, bool) []string {
	return func(_ gjson.Result, withCall bool) []string {
		delta := Object{"role": "assistant", "content": "Done."}
		reason := "stop"
		if withCall && tool != "" {
			function := Object{"name": tool, "arguments": Encode(input)}
			call := Object{"index": 0, "id": "call_1", "type": "function", "function": function}
			delta = Object{"role": "assistant", "tool_calls": []Object{call}}
			reason = "tool_calls"
		}
		return []string{Encode(Object{
			"id": "stand-in", "object": "chat.completion.chunk", "created": 1, "model": "stand-in",
			"choices": []Object{{"index": 0, "delta": delta, "finish_reason": reason}},
		}), "[DONE]"}
	}
}

// SystemPrompt joins the system messages of a Chat Completions request.
func SystemPrompt(request gjson.Result) string {
	var parts []string
	for _, message := range request.Get("messages").Array() {
		if role := message.Get("role").Str; role != "system" && role != "developer" {
			continue
		}
		for _, part := range message.Get("content").Array() {
			parts = append(parts, cmp.Or(part.Get("text").Str, part.Str))
		}
	}
	return strings.Join(parts, "\n")
}
