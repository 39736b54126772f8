// Package fake simulates a model. A Scenario says what it does for each query;
// the fake CLI here and the Messages API in package api both act it out.
package fake

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Scenario is a simulated model, and the skills installed beside it.
type Scenario struct {
	Model           string   `json:"model,omitempty"` // the one that answers
	Skills          []Skill  `json:"skills,omitempty"`
	Agents          []Skill  `json:"agents,omitempty"`
	FirstResponse   Duration `json:"first_response,omitempty"`    // before every response
	TokensPerSecond float64  `json:"tokens_per_second,omitempty"` // 0 is at once
	Queries         []Query  `json:"queries"`
	Answers         []Answer `json:"answers,omitempty"`
}

// Skill is a user's skill or subagent. A skill named plugin:name is installed in that plugin.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Frontmatter string `json:"frontmatter,omitempty"` // further lines of YAML
	Body        string `json:"body,omitempty"`
}

// Query scripts one query. The first entry that applies is used, and a query with none gets a short answer.
type Query struct {
	Query    string   `json:"query"`
	IfListed string   `json:"if_listed,omitempty"` // applies only if the model is shown this text
	Runs     [][]Turn `json:"runs"`                // taken in rotation
}

// Turn is the response to one request: text, then calls, then a fault.
type Turn struct {
	Say   string `json:"say,omitempty"`
	Prose int    `json:"prose,omitempty"` // tokens of filler after Say
	Call
	Calls []Call   `json:"calls,omitempty"` // in parallel
	Delay Duration `json:"delay,omitempty"`
	Fault Fault    `json:"fault,omitempty"`
	Model *string  `json:"model,omitempty"`
}

// Call is a call of a skill, of a subagent, or of any other tool.
type Call struct {
	Skill  string          `json:"skill,omitempty"`
	Agent  string          `json:"agent,omitempty"`
	Tool   string          `json:"tool,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"`  // the common tools have a default
	Tokens int             `json:"tokens,omitempty"` // 80 unless given
}

// Fault is something that goes wrong in a turn.
type Fault string

// The faults that come after a turn's content. Refusals holds those that come instead of it.
const (
	Hang   Fault = "hang"
	Crash  Fault = "crash"   // the CLI is killed
	Quit   Fault = "quit"    // the CLI exits 0 with no result
	Cut    Fault = "cut"     // the stream breaks off; if it was empty, the next turn is not streamed
	CutMid Fault = "cut_mid" // it breaks off inside the first block
	Noise  Fault = "noise"   // the CLI floods stderr, and prints torn and unknown events
	// ExtraUsage is a response that a subscription pays for on top of its spent allowance.
	ExtraUsage Fault = "extra_usage"
)

var lateFaults = []Fault{Hang, Crash, Quit, Cut, CutMid, Noise, ExtraUsage}

// Refusal is an error with which the API answers a request.
type Refusal struct {
	Status        int
	Type, Message string // the API's
	Kind          string // the CLI's name for it
	Retried       bool
	Passing       bool // the retry gets the next turn, not the same refusal
}

// Refusals are the faults that are errors of the API.
var Refusals = map[Fault]Refusal{
	"bad_key":       {401, "authentication_error", "invalid x-api-key", "authentication_failed", true, false},
	"unknown_model": {404, "not_found_error", "model: no such model", "model_not_found", false, false},
	"no_credit":     {400, "invalid_request_error", "Your credit balance is too low", "billing_error", false, false},
	"usage_limit": {
		400, "invalid_request_error", "You have reached your specified workspace API usage limits.", "unknown",
		false, false,
	},
	"allowance":   {429, "rate_limit_error", "usage limit reached", "rate_limit", false, false},
	"bad_request": {400, "invalid_request_error", "malformed request", "unknown", false, false},
	"throttle":    {429, "rate_limit_error", "too many requests", "rate_limit", true, true},
	"overloaded":  {529, "overloaded_error", "overloaded", "overloaded", true, true},
}

// Duration is written like "2.5s".
type Duration time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// Load reads a scenario file.
func Load(path string) (*Scenario, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid scenario: %w", path, err)
	}
	return s, nil
}

// Parse reads a scenario's JSON. Unknown fields and faults are errors.
func Parse(data []byte) (*Scenario, error) {
	decoder := json.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	decoder.DisallowUnknownFields()
	s := &Scenario{}
	if err := decoder.Decode(s); err != nil {
		return nil, err
	}
	for _, skill := range slices.Concat(s.Skills, s.Agents) {
		if strings.ContainsAny(skill.Name, `/\`) || strings.Contains(skill.Name, "..") || skill.Name == "" {
			return nil, fmt.Errorf("%q cannot be a name", skill.Name)
		}
	}
	for i, q := range s.Queries {
		s.Queries[i].Query = strings.TrimSpace(q.Query)
		if len(q.Runs) == 0 {
			return nil, fmt.Errorf("the query %q has no runs", q.Query)
		}
		for _, turn := range slices.Concat(q.Runs...) {
			_, isRefusal := Refusals[turn.Fault]
			if turn.Fault != "" && !isRefusal && !slices.Contains(lateFaults, turn.Fault) {
				return nil, fmt.Errorf("the query %q has the unknown fault %q", q.Query, turn.Fault)
			}
		}
	}
	for _, answer := range s.Answers {
		if err := answer.check(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Match returns the index of the entry for a query, or -1. shown is all the text that the model is given.
func (s *Scenario) Match(query, shown string) int {
	query = strings.TrimSpace(query)
	return slices.IndexFunc(s.Queries,
		func(q Query) bool { return q.Query == query && strings.Contains(shown, q.IfListed) })
}

// Script is what is left of one run.
type Script []Turn

// Script returns the nth run of an entry.
func (s *Scenario) Script(entry, n int) Script {
	if entry < 0 {
		return nil
	}
	return s.Queries[entry].Runs[n%len(s.Queries[entry].Runs)]
}

// Next takes the next turn. Past its end a script gives a short answer.
func (s *Script) Next() Turn {
	if len(*s) == 0 {
		return Turn{Say: "Done."}
	}
	turn := (*s)[0]
	if refusal, refused := Refusals[turn.Fault]; !refused || refusal.Passing {
		*s = (*s)[1:]
	}
	return turn
}

// Install writes the skills and subagents into a Claude Code configuration folder.
func (s *Scenario) Install(configDir string) error {
	files := map[string]string{}
	for _, skill := range s.Skills {
		dir := filepath.Join("skills", skill.Name)
		if plugin, name, ok := strings.Cut(skill.Name, ":"); ok {
			files[filepath.Join("skills", plugin, ".claude-plugin", "plugin.json")] = fmt.Sprintf(`{"name":%q}`, plugin)
			dir, skill.Name = filepath.Join("skills", plugin, "skills", name), name
		}
		files[filepath.Join(dir, "SKILL.md")] = skill.File()
	}
	for _, agent := range s.Agents {
		files[filepath.Join("agents", agent.Name+".md")] = agent.File()
	}
	for name, content := range files {
		path := filepath.Join(configDir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// File is the text of the skill's SKILL.md.
func (s Skill) File() string {
	body := cmp.Or(s.Body, s.Description)
	return fmt.Sprintf("---\nname: %s\ndescription: %q\n%s\n---\n%s\n", s.Name, s.Description, s.Frontmatter, body)
}
