// Package api acts a scenario out as a model's API, for a real CLI to talk to. A request's path says which API it
// wants: Anthropic's Messages, OpenAI's Chat Completions or Responses, or Gemini's.
package api

import (
	"crypto/rand"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
)

// Server is an http.Handler. Set its fields before the first request.
type Server struct {
	Scenario *fake.Scenario
	// Key, if set, is the only API key accepted.
	Key string
	// Capacity, if set, is how many requests are served at once. The rest get a 429.
	Capacity int
	// Kill ends the CLI of a session, for the faults that no API can cause.
	Kill func(session string, fault fake.Fault)
	// Hold, if set, keeps every response back until it is closed.
	Hold chan struct{}

	mu       sync.Mutex
	scripts  map[string]*fake.Script // by session and subagent
	runs     map[int]int             // by scenario entry
	refused  map[string][]string     // sessions without a name of their own that will retry, by query
	active   int
	cache    cache
	requests []*Request
}

// Request is the record of one request for a message.
type Request struct {
	Session string
	Agent   string // empty unless the CLI says that a subagent made it
	Query   string // empty if the scenario does not know it
	First   bool   // of its session
	Body    string
	Key     string // the API key that it came with, if any
	Status  int
	Usage   fake.Usage // what was billed
}

// Requests returns those received so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := make([]Request, len(s.requests))
	for i, r := range s.requests {
		requests[i] = *r
	}
	return requests
}

// ForgetSessions has a session that is continued get the script of its new prompt.
func (s *Server) ForgetSessions() { s.locked(func() { clear(s.scripts) }) }

// provider is one API's way of asking and answering.
type provider interface {
	read(http.Header, gjson.Result) asked
	// refuse gives the status that it has sent.
	refuse(http.ResponseWriter, fake.Fault) int
	// message is a turn as this model would give it.
	message(*fake.Scenario, fake.Turn, asked, fake.Usage) fake.Message
	// whole answers a request that wants no stream.
	whole(http.ResponseWriter, fake.Message)
	// streamer returns what sends each event of a message.
	streamer(http.ResponseWriter, fake.Message) func(fake.Event)
}

// asked is a request, whatever its API.
type asked struct {
	body                gjson.Result
	session, agent, key string
	texts               []string // of the user, in order
	tools               []string
	prompt              []prefix
	streams             bool
	// question is the system prompt and the text of a request that asks for a JSON object.
	question string
}

func providerAt(path string) provider {
	switch {
	case path == "/v1/messages":
		return anthropic{}
	case path == "/v1/chat/completions":
		return chat{}
	case path == "/v1/responses":
		return responses{}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return gemini{streams: true}
	case strings.HasSuffix(path, ":generateContent"):
		return gemini{}
	}
	return nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	provider := providerAt(r.URL.Path)
	if err != nil || provider == nil {
		return
	}
	request := provider.read(r.Header, gjson.ParseBytes(body))
	record := &Request{Agent: request.agent, Key: request.key, Body: string(body), Status: http.StatusOK}
	turn := s.admit(record, &request)
	defer s.locked(func() { s.active-- })
	if _, refused := fake.Refusals[turn.Fault]; refused {
		s.locked(func() { record.Status = provider.refuse(w, turn.Fault) })
		return
	}
	var usage fake.Usage
	s.locked(func() { usage = s.cache.price(request.prompt); record.Usage = usage })
	ctx := r.Context()
	if s.Hold != nil {
		select {
		case <-s.Hold:
		case <-ctx.Done():
		}
	}
	if !s.Scenario.Think(ctx, turn) {
		return
	}
	s.locked(func() { s.cache.store(request.prompt) })
	m := provider.message(s.Scenario, turn, request, usage)
	if turn.Fault == fake.ExtraUsage { // Claude Code heeds these only under a subscription's token
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Overage-Status", "allowed")
	}
	switch {
	case turn.Fault == fake.Hang && len(m.Content) == 0:
	case request.streams:
		w.Header().Set("Content-Type", "text/event-stream")
		m.Usage.Output = s.Scenario.Stream(ctx, m, turn.Fault, provider.streamer(w, m))
	default:
		provider.whole(w, m)
	}
	s.locked(func() { record.Usage = m.Usage })
	switch turn.Fault {
	case fake.Hang:
		<-ctx.Done()
	case fake.Crash, fake.Quit:
		fake.Sleep(ctx, time.Second) // for the CLI to relay what it has been sent
		s.Kill(record.Session, turn.Fault)
	}
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// admit records a request and chooses its turn.
func (s *Server) admit(record *Request, request *asked) fake.Turn {
	entry := -1
	for _, text := range request.texts { // the last match is the query, and any before it are history
		if i := s.Scenario.Match(text, record.Body); i >= 0 {
			entry = i
			record.Query = strings.TrimSpace(text)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scripts == nil {
		s.scripts, s.runs, s.cache = map[string]*fake.Script{}, map[int]int{}, cache{}
		s.refused = map[string][]string{}
	}
	s.active++
	s.requests = append(s.requests, record)
	record.Session = request.session
	switch {
	case s.Key != "" && record.Key != s.Key:
		return fake.Turn{Fault: "bad_key"}
	case s.Capacity > 0 && s.active > s.Capacity:
		return fake.Turn{Fault: "throttle"}
	case len(request.tools) == 0: // a side request, such as for a title
		return fake.Turn{Say: "OK"}
	case request.session != "":
		return s.nextTurn(record, entry, request.question)
	}
	request.session = s.nameSession(record.Query)
	record.Session = request.session
	turn := s.nextTurn(record, entry, request.question)
	if _, refused := fake.Refusals[turn.Fault]; refused {
		s.refused[record.Query] = append(s.refused[record.Query], record.Session)
	}
	return turn
}

func (s *Server) nextTurn(record *Request, entry int, question string) fake.Turn {
	speaker := record.Session + record.Agent
	record.First = s.scripts[speaker] == nil
	if record.First {
		script := s.Scenario.Script(entry, s.runs[entry])
		if question != "" {
			script = s.Scenario.AnswerTo(question).Script()
		}
		s.scripts[speaker] = &script
		s.runs[entry]++
	}
	return s.scripts[speaker].Next()
}

// Some CLIs do not name their sessions. The name that one gets here comes back in the IDs of the model's calls.
var sessionInCallID = regexp.MustCompile(`call_(run[A-Z2-7]{10})_`)

func sessionIn(body gjson.Result) string {
	if match := sessionInCallID.FindStringSubmatch(body.Raw); match != nil {
		return match[1]
	}
	return ""
}

// nameSession takes a first request for the retry of one that was refused, if there is one with the same query.
func (s *Server) nameSession(query string) string {
	waiting := s.refused[query]
	if len(waiting) == 0 {
		return "run" + rand.Text()[:10]
	}
	s.refused[query] = waiting[1:]
	return waiting[0]
}
