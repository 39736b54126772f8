package opencode

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"github.com/tmaxmax/go-sse"

	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// largestEvent bounds one event, which can hold a whole file.
const largestEvent = 64 << 20

// process is the server.Server of OpenCode.
type process struct {
	*server.Process
	backend *backend
	phase   phase
	dir     string

	address  string
	password string
	client   *http.Client
	gate     *server.Loopback
	inboxes  server.Inboxes
	// loaded gets the plugin's first question.
	loaded chan gjson.Result

	version string
	servers []string
	rules   []server.Object
}

// start has the process itself stay out of a case's folder, which only its sessions use.
func (b *backend) start(ctx context.Context, phase phase, dir string, standIn *server.StandIn) (*process, error) {
	settings, err := b.ownSettings(phase, standIn)
	if err != nil {
		return nil, err
	}
	p := &process{backend: b, phase: phase, dir: dir, password: rand.Text(), loaded: make(chan gjson.Result, 1)}
	p.client = &http.Client{Transport: &http.Transport{}} // with no proxy
	p.inboxes.Refuse = func(m server.Message) { m.Reply(verdict(false)) }
	p.gate, err = server.Listen(p.answerPlugin)
	if err != nil {
		return nil, err
	}
	p.Process, err = b.Start(server.Launch{
		Args: []string{"serve", "--hostname", "127.0.0.1", "--port", "0", "--mdns=false"},
		Dir:  b.Dir,
		Env: append(b.variables(phase), "OPENCODE_CONFIG_CONTENT="+settings, "TRIGGER_PROBE_GATE="+p.gate.URL,
			"OPENCODE_SERVER_USERNAME=opencode", "OPENCODE_SERVER_PASSWORD="+p.password),
	})
	if err != nil {
		p.gate.Close()
		return nil, err
	}
	if err := p.getReady(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *process) getReady(ctx context.Context) error {
	if err := p.awaitAddress(ctx); err != nil {
		return err
	}
	config, err := p.get(ctx, "/config")
	if err != nil {
		return err
	}
	select { // the CLI skips a plugin that it cannot load, without a word
	case question := <-p.loaded:
		for _, name := range question.Get("servers").Array() {
			p.servers = append(p.servers, name.Str)
		}
	default:
		return p.backend.GateFailure("its plugin did not load")
	}
	health, err := p.get(ctx, "/global/health")
	if err != nil {
		return err
	}
	p.version = health.Get("version").Str
	agents, err := p.get(ctx, "/agent")
	if err != nil {
		return err
	}
	p.rules = askingRules(defaultAgent(agents, config))
	return p.followEvents(ctx)
}

func defaultAgent(agents, config gjson.Result) gjson.Result {
	name := cmp.Or(config.Get("default_agent").Str, "build")
	for _, agent := range agents.Array() {
		if agent.Get("name").Str == name {
			return agent
		}
	}
	return agents.Get(`#(mode!="subagent")`)
}

var listening = regexp.MustCompile(`listening on (http://127\.0\.0\.1:\d+)`)

func (p *process) awaitAddress(ctx context.Context) error {
	addresses := make(chan string, 1)
	go func() {
		defer close(addresses)
		for lines := bufio.NewScanner(p.Stdout); lines.Scan(); {
			if match := listening.FindStringSubmatch(lines.Text()); match != nil {
				addresses <- match[1]
				break
			}
		}
		_, _ = io.Copy(io.Discard, p.Stdout)
	}()
	select {
	case p.address = <-addresses:
	case <-ctx.Done():
	}
	if p.address == "" {
		return p.Lost(ctx, errors.New("it named no address"))
	}
	return nil
}

// followEvents returns once the stream has begun, so that no event of a session is missed.
func (p *process) followEvents(ctx context.Context) error {
	began := make(chan error, 1)
	go func() {
		err := p.readEvents(sync.OnceFunc(func() { began <- nil }))
		p.inboxes.End(err)
		select {
		case began <- err:
		default:
		}
	}()
	select {
	case err := <-began:
		return err
	case <-ctx.Done():
		return p.Lost(ctx, ctx.Err())
	}
}

func (p *process) readEvents(onEvent func()) error {
	ctx := context.Background() // the stream ends with the process
	response, err := p.send(ctx, http.MethodGet, "/event", "")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for event, err := range sse.Read(response.Body, &sse.ReadConfig{MaxEventSize: largestEvent}) {
		if err != nil {
			return p.Lost(ctx, err)
		}
		onEvent()
		data := gjson.Parse(event.Data)
		message := server.Message{Kind: data.Get("type").Str, Data: data.Get("properties")}
		p.inboxes.Deliver(message.Data.Get("sessionID").Str, message)
	}
	return p.Lost(ctx, io.EOF)
}

func (p *process) get(ctx context.Context, path string) (gjson.Result, error) {
	return p.call(ctx, http.MethodGet, path, "")
}

func (p *process) post(ctx context.Context, path string, body server.Object) (gjson.Result, error) {
	return p.call(ctx, http.MethodPost, path, server.Encode(body))
}

func (p *process) call(ctx context.Context, method, path, body string) (gjson.Result, error) {
	response, err := p.send(ctx, method, path, body)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return gjson.Result{}, p.Lost(ctx, err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		said := fmt.Sprintf("the CLI refused the request %s (%s): %s", path, response.Status, data)
		return gjson.Result{}, p.backend.Failure(routing.ErrExit, said)
	}
	return gjson.ParseBytes(data), nil
}

func (p *process) send(ctx context.Context, method, path, body string) (*http.Response, error) {
	address := p.address + path + "?directory=" + url.QueryEscape(p.dir)
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth("opencode", p.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := p.client.Do(request)
	if err != nil {
		return nil, p.Lost(ctx, err)
	}
	return response, nil
}

// Close implements server.Server.
func (p *process) Close() {
	p.Terminate()
	p.gate.Close()
	p.client.CloseIdleConnections()
}
