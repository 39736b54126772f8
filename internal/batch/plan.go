package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"trigger-probe/costguard"
	"trigger-probe/internal/journal"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// Plan is a batch that has started nothing yet.
type Plan struct {
	costguard.Plan
	// Notes are what the user should know even of a dry run.
	Notes []string
	// ImportedSets say how the sets that are not in the documented format were read.
	ImportedSets []routing.ImportedSet
	// NeighbourNote estimates which neighbours are run. The cost summary has the exact version.
	NeighbourNote string

	options          Options
	written          *routing.Batch // labelled, with names as the user wrote them
	inputs           inputs
	past             past
	samplingNote     string
	selectionHistory func() *SelectionHistory
	// guess is the batch as far as it is known without asking a CLI.
	guess *routing.Batch
	// resumable are the journals that --resume might mean, the likeliest first.
	resumable []journal.Summary
}

// NewPlan counts the runs that Run would start, at most. It starts no process.
func NewPlan(o Options) (*Plan, error) {
	if err := o.checkVariants(); err != nil {
		return nil, err
	}
	p := &Plan{options: o, selectionHistory: sync.OnceValue(ReadSelectionHistory)}
	p.written, p.inputs = o.label()
	p.Notes = slices.Concat(o.Notes, problemNotes(p.written))
	p.ImportedSets = p.written.ImportedSets
	earlier, err := p.likelyJournal()
	if err != nil {
		return nil, err
	}
	whyFixed := p.options.chooseSampling(earlier)
	p.samplingNote = p.options.samplingNote(whyFixed)
	p.written.Settings = p.options.Settings
	if err := p.makeGuess(earlier); err != nil {
		return nil, err
	}
	p.past = p.readPast()
	work := p.allocateRuns(p.guess)
	p.Plan = work.plan
	p.NeighbourNote = formatNeighbourPlan(p.guess, work.neighbours)
	return p, nil
}

func (p *Plan) makeGuess(earlier *routing.Batch) (err error) {
	p.guess, err = resolve(p.written, p.guessNames(earlier))
	if err != nil {
		return err
	}
	if change := p.options.Change; change != nil {
		change.selectNeighbours(p.guess, change.estimateDescriptions(p.guess))
	}
	keepShard(p.guess, p.options.Shard)
	for _, v := range p.options.variants() {
		variant := routing.Variant{Name: v.Name, Conditions: routing.Conditions{Kind: v.Env.Kind, Simulated: v.Env.Simulated}}
		if earlier != nil && earlier.Variant(v.Name) != nil {
			variant = *earlier.Variant(v.Name)
		}
		p.guess.Variants = append(p.guess.Variants, variant)
	}
	if earlier != nil {
		p.guess.TakeOver(earlier)
	}
	if err := p.guess.Validate(); err != nil {
		return err
	}
	return p.options.checkBatch(p.guess)
}

// guessNames knows the sets' own skills as commands, and what an earlier invocation found.
func (p *Plan) guessNames(earlier *routing.Batch) naming {
	skills := map[string]string{}
	commands := map[string]string{}
	for _, name := range slices.Concat(subjectsOf(p.options.Sets), p.options.Skills) {
		skills[name] = name
	}
	if earlier != nil {
		for _, target := range earlier.Targets {
			for _, asked := range target.AskedAs {
				skills[asked] = target.Name
			}
		}
		for _, c := range earlier.Cases {
			commands[c.Query] = c.Command
		}
	}
	return naming{
		skill: func(name string) string { return cmp.Or(skills[name], name) },
		command: func(query string) string {
			if command, known := commands[query]; known || p.options.Env.Kind == routing.Agents {
				return command
			}
			return skills[probe.SlashWord(query)]
		},
	}
}

// allotment is the share of the cap that each part of a batch gets.
type allotment struct {
	plan       costguard.Plan
	own        []routing.Unit
	neighbours routing.NeighbourPlan
}

// allocateRuns reserves the runs of the targets and of the required neighbours, and gives other neighbours the rest.
func (p *Plan) allocateRuns(b *routing.Batch) allotment {
	o := &p.options
	request := costguard.Request{
		RunsPerQuery: o.Settings.RunsPerQuery,
		Workers:      o.Workers,
		Timeout:      o.Env.Timeout,
		Floor:        o.Floor,
		MaxCalls:     o.MaxCalls,
		Cwd:          o.Env.Cwd,
		CLIArguments: o.Env.Driver.Arguments(o.Env.Options),
	}
	var a allotment
	parts, neighbourStage := []*routing.Batch{b}, b
	if b.HeldOut != "" {
		parts, neighbourStage = b.StagesLeft()
	}
	for _, part := range parts {
		ledger := routing.NewLedger(part)
		a.own = ledger.Units()
		count(&request, ledger, a.own)
	}
	if neighbourStage != nil && neighbourStage.Neighbours != nil {
		a.neighbours = routing.NewLedger(neighbourStage).PlanNeighbourRuns(request.Limit() - b.Resumed)
		addNeighbourRuns(&request, a.neighbours)
	}
	a.plan = costguard.NewPlan(request)
	a.plan.Sampling = p.samplingNote
	a.plan.Likely = p.likely(parts, request.Limit())
	if variants := o.Alternatives.count(); variants > 1 {
		a.plan.Variants = variants
	}
	return a
}

// count adds each query once, with its runs in all variants. The units of one case follow each other.
func count(request *costguard.Request, ledger *routing.Ledger, units []routing.Unit) {
	runs := 0
	for i, unit := range units {
		runs += ledger.MostRuns(unit)
		if i+1 == len(units) || units[i+1].Case != unit.Case {
			request.Add(runs, ledger.Positive(unit.Case))
			runs = 0
		}
	}
}

// addNeighbourRuns adds the required runs, which may exceed the cap, and as many of the others as fit under it.
func addNeighbourRuns(request *costguard.Request, plan routing.NeighbourPlan) {
	request.Queries += plan.RequiredQueries
	request.Positives += plan.RequiredQueries
	request.Calls += max(plan.RequiredRuns, min(plan.MaxRuns, request.Limit()-request.Calls))
}

// ListTargets names the skills that the batch measures, as the user wrote them.
func (p *Plan) ListTargets() []string {
	var names []string
	for _, target := range p.written.Targets {
		names = append(names, target.Name)
	}
	return names
}

// idle reports whether there is nothing to measure or to ask the CLI, in any shard.
func (p *Plan) idle() bool {
	return len(p.written.Targets) == 0 && p.written.Neighbours == nil && !hasSkillRequirement(p.written)
}

// OverCap is the error for a plan that is not WithinLimit.
func OverCap(plan costguard.Plan) error {
	return fmt.Errorf("%s would be over the cap of %d, so nothing was started; %s",
		text.Count(plan.TotalAPICalls, "run"), plan.Limit, cmp.Or(plan.Hint, "add "+strings.Join(plan.Fit(), " ")))
}
