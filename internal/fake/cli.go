package fake

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"
)

// command is the first argument with which the program starts itself as the fake CLI.
const command = "__fake"

// Version is the one that the fake CLI reports.
const Version = "simulated"

// Any program that imports this package can be the fake CLI, with no help from its main function.
func init() {
	if len(os.Args) > 1 && os.Args[1] == command {
		os.Exit(runCLI(os.Args[2:]))
	}
}

// object is a piece of JSON on its way out.
type object = map[string]any

// cli is the fake process.
type cli struct {
	home     string // the simulated user's folder
	maxTurns int
	model    string
	loaded   *loaded
	history  strings.Builder // the earlier turns, as they came
	// These two are set if the host will put a question.
	wantsObject  bool
	systemPrompt string

	answers chan gjson.Result
	mu      sync.Mutex
	out     *json.Encoder
}

// runCLI is the fake CLI. It returns the exit code.
func runCLI(args []string) int {
	c := &cli{answers: make(chan gjson.Result, 64), out: json.NewEncoder(os.Stdout)}
	flags := pflag.NewFlagSet("claude", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.IntVar(&c.maxTurns, "max-turns", 100, "")
	flags.StringVar(&c.model, "model", "simulated-model", "")
	var o loadOptions
	flags.StringVar(&o.settings, "settings", "", "")
	flags.StringVar(&o.sources, "setting-sources", "user,project", "")
	flags.StringArrayVar(&o.plugins, "plugin-dir", nil, "")
	flags.StringArrayVar(&o.added, "add-dir", nil, "")
	if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "the fake CLI is started by --fake", err)
		return 2
	}
	c.home = flags.Arg(0)
	c.loaded = load(c.home, o)
	c.serve(os.Stdin)
	return 0
}

func (c *cli) serve(stdin io.Reader) {
	ctx, interrupt := context.WithCancel(context.Background())
	var playing sync.WaitGroup
	defer playing.Wait()
	defer interrupt()
	for in := bufio.NewReader(stdin); ; {
		line, err := in.ReadString('\n')
		if err != nil {
			return
		}
		e := gjson.Parse(line)
		switch kind := e.Get("type").Str; {
		case kind == "user" && e.Get("shouldQuery").Type == gjson.False:
			c.history.WriteString(line)
			c.emit(object{"type": "system", "subtype": "init", "model": c.model})
			c.emit(object{"type": "result", "subtype": "success", "num_turns": 0})
		case kind == "assistant":
			c.history.WriteString(line)
		case kind == "user" && c.wantsObject:
			playing.Go(func() { c.answer(ctx, e.Get("message.content").Str) })
		case kind == "user":
			playing.Go(func() { c.play(ctx, e.Get("message.content").Str) })
		case kind == "control_response":
			c.answers <- e.Get("response.response")
		case kind == "control_request":
			subtype := e.Get("request.subtype").Str
			if subtype == "interrupt" {
				interrupt()
			}
			if subtype == "initialize" {
				c.wantsObject = e.Get("request.jsonSchema").IsObject()
				c.systemPrompt = e.Get("request.systemPrompt.0").Str
			}
			c.emit(object{"type": "control_response", "response": object{
				"subtype": "success", "request_id": e.Get("request_id").Str, "response": c.describe(subtype),
			}})
		}
	}
}

func (c *cli) emit(event object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.out.Encode(event) // nobody is left to tell
}

func (c *cli) describe(subtype string) object {
	switch subtype {
	case "initialize":
		return object{
			"claude_code_version": Version, "hooks_applied": true, "hook_on_failure_supported": true,
			"commands": c.loaded.commands(), "agents": c.loaded.agents, "account": object{},
		}
	case "get_context_usage":
		listed, tokens := c.loaded.listed()
		skills := object{"tokens": tokens, "skillFrontmatter": listed}
		return object{"model": c.model, "agents": c.loaded.agents, "skills": skills}
	case "get_settings":
		return object{"sources": c.loaded.sources}
	case "get_hooks_listing": // it runs none
		return object{"policy": object{"allDisabled": true}}
	}
	return object{}
}
