package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/skillname"
	"trigger-probe/probe"
)

const (
	plugin        = "kit"
	target        = plugin + ":pdf"
	workers       = probe.DefaultWorkers
	firstResponse = 2500 * time.Millisecond
)

// query is a labelled prompt, and what the simulated model does on its runs, in rotation.
type query struct {
	positive bool
	runs     [][]fake.Turn
}

// rate is the share of so many first runs that fire.
func (q query) rate(runs int) float64 {
	fires := 0.0
	for run := range runs {
		if slices.ContainsFunc(q.runs[run%len(q.runs)], func(t fake.Turn) bool { return t.Skill == target }) {
			fires++
		}
	}
	return fires / float64(runs)
}

type workload struct {
	name     string
	queries  []query
	runs     int // that every harness is told to make; 0 leaves the number to trigger-probe, and gives the peer five
	skills   int
	history  int // earlier turns of each case
	mcpDelay time.Duration
	capacity int       // of the API, in requests at once
	entrants []entrant // the others are set against the first
}

var (
	fire  = fake.Turn{Call: fake.Call{Skill: target}}
	rival = fake.Turn{Call: fake.Call{Skill: plugin + ":task-001"}}
	bash  = fake.Turn{Call: fake.Call{Tool: "Bash"}}
	read  = fake.Turn{Call: fake.Call{Tool: "Read"}}
	grep  = fake.Turn{Call: fake.Call{Tool: "Grep"}}
	write = fake.Turn{Call: fake.Call{Tool: "Write", Tokens: 800}}
)

func prose(tokens int) fake.Turn { return fake.Turn{Prose: tokens} }

// work follows some turns with a whole task.
func work(first ...fake.Turn) []fake.Turn { return append(first, bash, read, grep, write, prose(150)) }

func positives(n int, turns ...fake.Turn) []query {
	return slices.Repeat([]query{{true, [][]fake.Turn{turns}}}, n)
}

func negatives(n int, turns ...fake.Turn) []query {
	return slices.Repeat([]query{{false, [][]fake.Turn{turns}}}, n)
}

func standardQueries() []query {
	return slices.Concat(
		positives(6, work(fire)...),
		positives(2, work(bash, fire)...),
		positives(1, work(bash, read, fire)...),
		positives(1, prose(450)),
		negatives(1, prose(200)),
		negatives(1, prose(450)),
		negatives(1, prose(700)),
		negatives(1, prose(1000)),
		negatives(2, rival, read, write, prose(150)),
		negatives(1, bash, read, write, prose(150)),
		negatives(1, work()...),
		negatives(1, write, prose(150)),
		negatives(1, work(bash, fire)...),
	)
}

func workloadsOf(cli string) []workload {
	if cli != "claude" {
		entrants := []entrant{oneShot, product("five runs", "--runs-per-query", "5"), product("defaults")}
		return []workload{{name: "standard", queries: standardQueries(), skills: 31, entrants: entrants}}
	}
	var half []query
	for pair := range slices.Chunk(standardQueries(), 2) {
		half = append(half, pair[0])
	}
	floor := slices.Concat(positives(1, work(fire)...), negatives(1, prose(450)))
	both := []entrant{peer, product("defaults")}
	return []workload{
		{name: "standard", queries: standardQueries(), skills: 31, entrants: append(both,
			product("5 workers", "--num-workers", "5"),
			product("five runs", "--runs-per-query", "5"),
		)},
		{name: "realistic", queries: realisticQueries(), skills: 31, entrants: both},
		{name: "mid-conversation", queries: half, skills: 31, history: 10, entrants: both},
		{name: "floor", queries: floor, runs: 2, skills: 31, entrants: both},
		{name: "first-turn-fires", queries: positives(10, work(fire)...), skills: 31, entrants: both},
		{name: "long-answers", queries: negatives(10, prose(1000)), skills: 31, entrants: both},
		{name: "150-skills", queries: half, skills: 150, entrants: both},
		{name: "slow-mcp", queries: half, skills: 31, mcpDelay: 3 * time.Second, entrants: both},
		{name: "throttled", queries: half, skills: 31, capacity: 4, entrants: both},
		{name: "outlasts-cache", queries: standardQueries(), runs: 5, skills: 31, entrants: []entrant{
			product("2 workers", "--num-workers", "2"),
		}},
	}
}

// turn is one of a case's earlier turns.
type turn struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// historyOf gives each case turns of its own, of about 300 tokens each.
func (w workload) historyOf(i int) []turn {
	var turns []turn
	for n := range w.history {
		content := strings.Repeat(fmt.Sprintf("This is turn %d on the way to task %d. ", n, i+1), 32)
		turns = append(turns, turn{[]string{"user", "assistant"}[n%2], content})
	}
	return turns
}

func prompt(i int) string {
	return fmt.Sprintf("Please help me with task number %d in this project.", i+1)
}

// nameIn gives a skill's name in a CLI. Only Claude Code is given the skills as a plugin.
func nameIn(cli, name string) string {
	if cli == "claude" {
		return name
	}
	return skillname.Bare(name)
}

func (w workload) scenario(cli string) *fake.Scenario {
	s := &fake.Scenario{FirstResponse: fake.Duration(firstResponse), TokensPerSecond: 60}
	for i := range w.skills {
		name := fmt.Sprintf("%s:task-%03d", plugin, i)
		if i == 0 {
			name = target
		}
		description := strings.Repeat(fmt.Sprintf("Use for chores of kind %d. ", i), 11)[:260]
		s.Skills = append(s.Skills, fake.Skill{Name: nameIn(cli, name), Description: description, Body: "Do the chore."})
	}
	for i, q := range w.queries {
		scripted := fake.Query{Query: prompt(i)}
		for _, run := range q.runs {
			turns := slices.Clone(run)
			for j := range turns {
				turns[j].Skill = nameIn(cli, turns[j].Skill)
			}
			scripted.Runs = append(scripted.Runs, turns)
		}
		s.Queries = append(s.Queries, scripted)
	}
	return s
}
