package server

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// Tool says what one of a CLI's tools does. A tool that is not described never runs.
type Tool struct {
	Action routing.Action
	// Main is the argument that names the skill, or else the one to show in a report.
	Main string
	// Paths and Patterns are the arguments of a tool that looks at files. All must stay in the working folder.
	Paths    []string
	Patterns []string
	// Harmless is set for a tool that touches nothing outside its session.
	Harmless bool
}

// Run takes what a Conversation hears, and passes it on as neutral events. It also is the gate's judgment.
type Run struct {
	setup    *Setup
	dir      string
	listing  *probe.Listing
	observer *probe.Observer

	allowed     map[string]bool // by the call's ID
	billed      probe.Billed
	inTurn      bool
	turns       int
	loginErrors int
	// stopped is set once the run is being stopped. Only its cost is of interest then.
	stopped bool
	// over is set once the CLI has nothing more to say.
	over bool
}

func newRun(setup *Setup, dir string, listing *probe.Listing, observer *probe.Observer) *Run {
	return &Run{setup: setup, dir: dir, listing: listing, observer: observer, allowed: map[string]bool{}}
}

// Listing is what the model is shown.
func (r *Run) Listing() *probe.Listing { return r.listing }

// Stopped reports whether the run is decided or cut short, so that nothing more may happen in it.
func (r *Run) Stopped() bool { return r.stopped || r.observer.Decided() }

// Over reports whether the CLI has ended the run.
func (r *Run) Over() bool { return r.over }

// InTurn reports whether the model is in the middle of a message.
func (r *Run) InTurn() bool { return r.inTurn }

// Tell passes an event on.
func (r *Run) Tell(event probe.Event) {
	if !r.stopped {
		r.observer.Observe(event)
	}
}

// BeginTurn may be called more than once in a turn. The model is the one that serves it, if the CLI says.
func (r *Run) BeginTurn(model string) {
	r.inTurn = true
	r.Tell(probe.TurnBegan{Model: model})
}

// Say tells of the model's text, if there is any.
func (r *Run) Say(text string) {
	if strings.TrimSpace(text) != "" {
		r.Tell(probe.Said{Text: text})
	}
}

// EndTurn says that the model's message is whole.
func (r *Run) EndTurn(answered bool) {
	r.inTurn = false
	r.turns++
	r.Tell(probe.TurnEnded{Answered: answered, MayGoOn: r.setup.Options.Hooks == probe.AllHooks})
}

// Bill adds the cost of one request.
func (r *Run) Bill(tokens routing.Tokens, costUSD float64) {
	r.billed.Tokens = r.billed.Tokens.Plus(tokens)
	r.billed.CostUSD += costUSD
}

// End says that the CLI has ended the run. Any error must have been told before.
func (r *Run) End() {
	if r.turns == 0 {
		r.FailAs(routing.ErrNoResult, "the CLI ended the run with no message from the model")
	}
	r.Tell(probe.Finished{})
	r.over = true
}

// BeginCall tells of work as soon as it starts, since a file's content is the dearest thing that a run can wait for.
func (r *Run) BeginCall(id, tool string) {
	if r.setup.CLI.Tools[tool].Action == routing.Works {
		r.Call(id, tool, gjson.Result{})
	}
}

// Call tells of a tool call. It may be told more than once.
func (r *Run) Call(id, name string, input gjson.Result) {
	tool := r.setup.CLI.Tools[name]
	call := routing.Call{Tool: name, Action: tool.Action}
	main := input.Get(tool.Main).String()
	switch tool.Action {
	case routing.PicksSkill:
		call.Name = r.listing.Canonical(routing.Skills, main)
	case routing.Works:
		call.Input = main
	default:
		call.Input = main
		call.SkillFile = driverkit.SkillFileIn(r.listing, main)
	}
	r.Tell(probe.Called{ID: id, Call: call})
}

// Allows decides whether a call runs, and tells the observer if it does.
func (r *Run) Allows(id, name string, input gjson.Result) bool {
	if r.Stopped() || r.observer.AllFired() {
		return false
	}
	tool := r.setup.CLI.Tools[name]
	allowed := tool.Harmless
	loadedBody := ""
	switch tool.Action {
	case routing.Looks:
		allowed = r.staysInside(tool, input)
	case routing.PicksSkill: // so that a router can lead on to the target
		entry := r.listing.Entry(routing.Skills, r.listing.Canonical(routing.Skills, input.Get(tool.Main).Str))
		if entry != nil {
			allowed, loadedBody = driverkit.MayLoad(entry)
		}
	}
	if allowed {
		r.allowed[id] = true
		r.Tell(probe.Allowed{ID: id, LoadedBody: loadedBody})
	}
	return allowed
}

// HasAllowed reports whether Allows let a call run.
func (r *Run) HasAllowed(id string) bool { return r.allowed[id] && !r.Stopped() }

func (r *Run) staysInside(tool Tool, input gjson.Result) bool {
	paths, arePaths := textsOf(input, tool.Paths)
	patterns, arePatterns := textsOf(input, tool.Patterns)
	if !input.IsObject() || !arePaths || !arePatterns {
		return false
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		leadsOut := func(pattern string) bool { return !driverkit.GlobInside(r.dir, path, pattern) }
		if !driverkit.Inside(r.dir, path) || slices.ContainsFunc(patterns, leadsOut) {
			return false
		}
	}
	return true
}

// textsOf gives the values of some arguments, each of which may be a list. It reports whether all are plain text.
func textsOf(input gjson.Result, arguments []string) (texts []string, ok bool) {
	for _, argument := range arguments {
		for _, value := range input.Get(argument).Array() {
			// A CLI may take these for a mention, a URL or a list, and so for another path.
			isPlain := value.Type == gjson.String && !strings.Contains(value.Str, "://") &&
				!strings.HasPrefix(value.Str, "@") && !strings.HasPrefix(value.Str, `["`)
			if !isPlain {
				return nil, false
			}
			texts = append(texts, value.Str)
		}
	}
	return texts, true
}

// Result takes the start of what a call gave the model.
func (r *Run) Result(id, text string) {
	startsIt := func(start string) bool { return strings.HasPrefix(text, start) }
	if slices.ContainsFunc(r.setup.CLI.NothingFound, startsIt) {
		r.Tell(probe.FoundNothing{ID: id})
	}
}

// AbandonTurn says that the model's message broke off.
func (r *Run) AbandonTurn() {
	if r.inTurn {
		r.inTurn = false
		r.Tell(probe.TurnAbandoned{})
	}
}
