// Package judgerun gets the answers to cases: from the user's cache folder, or else with one call for each file.
package judgerun

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"trigger-probe/costguard"
	"trigger-probe/internal/ask"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/git"
	"trigger-probe/internal/journal"
	"trigger-probe/internal/judge"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
)

// Options say who judges.
type Options struct {
	ask.Options
	// Scenario is the file that a simulated model plays. Its answers are stored apart from any others.
	Scenario string
}

// Result is what came of one case.
type Result struct {
	Answers judge.Answers
	Err     error
}

// Job is some cases, of which those that are not stored still need a call.
type Job struct {
	options Options
	cases   []*judge.Case
	// Results has one for each case. It is complete once Run has returned.
	Results []Result
	Summary judge.Summary

	listing    *probe.Listing // nil unless the CLI was inspected
	inspectErr error
	// model is the one that the CLI resolves, or without a listing the one that was requested.
	model string

	dir      string // of the stored judgments; empty if there is none that can be trusted
	scenario []byte
	open     [][]int // the cases that need a call; copies of one file share theirs
}

// NewJob asks the CLI which model it resolves, and looks up that model's stored answers. It calls no model.
// If the CLI cannot be inspected, no answer is reused, and Run returns the error.
func NewJob(ctx context.Context, options Options, cases []*judge.Case) *Job {
	j := &Job{options: options, cases: cases}
	if len(cases) > 0 {
		j.listing, j.inspectErr = options.Inspect(ctx)
	}
	if j.listing != nil {
		j.model = j.listing.Conditions.Model
	}
	j.loadStoredAnswers()
	return j
}

// NewDryRunPlan counts the calls that a Job needs at most. It starts no process, so it finds stored answers only if
// the options name the model by its full ID.
func NewDryRunPlan(options Options, cases []*judge.Case) costguard.Plan {
	j := &Job{options: options, cases: cases, model: options.Env.Model}
	j.loadStoredAnswers()
	return j.Plan()
}

func (j *Job) loadStoredAnswers() {
	j.Results = make([]Result, len(j.cases))
	j.Summary = judge.Summary{Models: []string{}, Simulated: j.options.Env.Simulated}
	j.dir = storeFor(j.cases)
	j.scenario, _ = os.ReadFile(j.options.Scenario) // there is mostly none
	positions := map[string]int{}
	for i, c := range j.cases {
		key := j.key(c)
		if j.load(i, key) {
			j.Summary.Stored++
			continue
		}
		if _, known := positions[key]; !known {
			positions[key] = len(j.open)
			j.open = append(j.open, nil)
		}
		j.open[positions[key]] = append(j.open[positions[key]], i)
	}
}

// Plan counts the calls that are needed.
func (j *Job) Plan() costguard.Plan { return j.options.Plan(len(j.open)) }

// Run gives the notice, asks for the yes and makes the calls. A maxCostUSD of 0 is no cap.
// An error means that nothing was spent, and is then also that of each result that needed a call.
func (j *Job) Run(ctx context.Context, user batch.User, maxCostUSD float64) error {
	if j.inspectErr != nil {
		j.Skip(j.inspectErr)
		return j.inspectErr
	}
	job := ask.Job{Purpose: "Judging " + text.Count(len(j.open), "file"), Listing: j.listing}
	for _, same := range j.open {
		c := j.cases[same[0]]
		question := probe.Question{System: c.Instructions(), Text: c.Material(), Schema: []byte(judge.Schema)}
		job.Questions = append(job.Questions, question)
	}
	if j.dir == "" && len(j.open) > 0 {
		user.Tell("Judgments will not be stored: there is no cache folder outside the repository under review.")
	}
	j.options.MaxCostUSD = maxCostUSD
	outcome, err := j.options.Run(ctx, user, job)
	if err != nil {
		j.Skip(err)
		return err
	}
	j.Summary.Calls = outcome.Calls
	j.Summary.CostUSD = outcome.CostUSD
	for n, reply := range outcome.Results {
		if errors.Is(reply.Err, ask.ErrNotAsked) {
			reply.Err = fmt.Errorf("%w: %w", reply.Err, outcome.Stopped)
		}
		for _, i := range j.open[n] {
			j.Results[i].Err = reply.Err
			if reply.Err == nil {
				j.accept(i, stored{reply.Model, reply.Object})
			}
		}
		first := j.open[n][0]
		if j.hasCache() && j.cases[first].IsFullyJudged(j.Results[first].Answers) {
			if err := j.save(j.key(j.cases[first]), stored{reply.Model, reply.Object}); err != nil {
				user.Tell("Warning: a judgment was not stored: " + err.Error())
			}
		}
	}
	return nil
}

// Skip gives up on the calls, for a cause.
func (j *Job) Skip(cause error) {
	for _, i := range slices.Concat(j.open...) {
		j.Results[i].Err = cause
	}
}

// stored is a model's object as it came. Its evidence is checked anew each time.
type stored struct {
	Model  string          `json:"model"`
	Object json.RawMessage `json:"object"`
}

func (j *Job) accept(i int, s stored) bool {
	answers, err := j.cases[i].Parse(s.Object)
	j.Results[i] = Result{Answers: answers, Err: err}
	if err == nil && s.Model != "" && !slices.Contains(j.Summary.Models, s.Model) {
		j.Summary.Models = append(j.Summary.Models, s.Model)
		slices.Sort(j.Summary.Models)
	}
	return err == nil
}

// storeFor refuses a cache folder inside a repository under review, whose author could put approvals there.
func storeFor(cases []*judge.Case) string {
	cache, err := journal.CacheDir()
	if err != nil {
		return ""
	}
	dir := filepath.Join(cache, "judgments")
	checked := map[string]bool{}
	for _, c := range cases {
		if checked[c.Root] {
			continue
		}
		checked[c.Root] = true
		_, outside := (&git.Repo{Root: c.Root}).Rel(dir)
		if outside == nil || skill.Within(c.Root, dir) {
			return ""
		}
	}
	return dir
}

// hasCache is false also if the model is unknown, since another model's answers could then be reused.
func (j *Job) hasCache() bool { return j.dir != "" && j.model != "" }

// key is a digest of the model and of all that it is given.
func (j *Job) key(c *judge.Case) string {
	all := fmt.Appendf(nil, "%q", []string{
		j.model, string(j.scenario), judge.Schema, c.Instructions(), c.Material(),
	})
	return fmt.Sprintf("%x.json", sha256.Sum256(all))
}

// load skips a file that is damaged or leaves a question undecided, so that the model is asked again.
func (j *Job) load(i int, key string) bool {
	if !j.hasCache() {
		return false
	}
	var s stored
	data, err := skill.ReadLimited(filepath.Join(j.dir, key), skill.MaxSize)
	if err != nil || json.Unmarshal(data, &s) != nil {
		return false
	}
	answers, err := j.cases[i].Parse(s.Object)
	return err == nil && j.cases[i].IsFullyJudged(answers) && j.accept(i, s)
}

func (j *Job) save(key string, s stored) error {
	data, err := json.Marshal(s)
	if err := errors.Join(err, os.MkdirAll(j.dir, 0o700)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(j.dir, key), data, 0o600)
}
