package lint

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Run lints the targets as they are on disk.
func Run(targets Targets, options *Options) *Report {
	gate := NewQualityGate(targets.Units, options)
	workspace := NewWorkspace(Disk{}, options)
	lint := func(t Target) (*Result, error) { return workspace.Load(t).Lint(), nil }
	results, _ := Each(targets.Units, lint)
	return NewReport(gate, results, targets.Limitations, options)
}

// Each calls lint on every target, on all processors. It returns the results
// that are not nil, in the targets' order, and the first error.
func Each(targets []Target, lint func(Target) (*Result, error)) ([]*Result, error) {
	results := make([]*Result, len(targets))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	// Collections go last, when their skills have been read already.
	for _, collections := range []bool{false, true} {
		for i, target := range targets {
			if (target.Kind == Collection) == collections {
				group.Go(func() (err error) {
					results[i], err = lint(target)
					return err
				})
			}
		}
	}
	err := group.Wait()
	return slices.DeleteFunc(results, func(r *Result) bool { return r == nil }), err
}

// NewResult returns a result for the target that has no findings yet.
func NewResult(t Target) *Result {
	return &Result{Unit: t.ID(), Kind: t.Kind, Path: t.Show(t.Path()), RepoPath: t.RepoPath(t.Path())}
}

// Lint runs the packs over the unit.
func (u *Unit) Lint() *Result {
	result := NewResult(u.Target)
	judged := u.judge(result)
	reported := map[place]Level{}
	for _, pack := range u.Packs {
		outcomes := Outcomes{}
		for i := range pack.Rules {
			rule := &pack.Rules[i]
			if rule.Question != nil {
				result.record(pack, rule, u.settle(rule, judged[rule.ID]), reported)
			} else if u.runs(pack, rule) {
				outcomes[rule.ID] = u.settle(rule, rule.Check(u))
				result.record(pack, rule, outcomes[rule.ID], reported)
			}
		}
		if pack.Report != nil && pack.Kind == u.Kind {
			result.attach(pack.Name, pack.Report(u, outcomes), u.Evidence)
		}
	}
	result.Limitations = u.Limitations()
	if u.Evidence {
		result.Examined = u.listExaminedFiles()
	}
	return result
}

func (u *Unit) runs(pack *Pack, rule *Rule) bool {
	kind := pack.Kind
	if rule.Collection {
		kind = Collection
	}
	if kind != u.Kind || rule.Check == nil || !u.Enables(rule) {
		return false
	}
	canDecide := rule.Unjudged == nil || !rule.Unjudged(u.Options)
	return canDecide && (u.Err == nil || rule.OnUnreadable)
}

// Enables reports whether both the profile and the repository leave a rule on.
func (o *Options) Enables(rule *Rule) bool {
	isDisabled := slices.Contains(o.Disabled, rule.ID) || slices.Contains(o.Disabled, rule.SameAs)
	return rule.AlwaysShown || !isDisabled && rule.SeverityIn(o.Profile) != Off
}

// severityOf settles the severity of a hit.
func (u *Unit) severityOf(rule *Rule, hit Hit) Severity {
	severity := cmp.Or(hit.Severity, rule.SeverityIn(u.Profile))
	switch {
	case severity == Style && u.Strict:
		return Warning
	case severity == Style:
		return Note
	case u.SetAside && !u.Strict && !rule.AlwaysShown && severity.Level > LevelNote:
		return Note
	}
	return severity
}

// settle locates the hits that are not silenced.
func (u *Unit) settle(rule *Rule, hits []Hit) Outcome {
	var outcome Outcome
	for _, hit := range hits {
		hit.File = cmp.Or(hit.File, u.Path())
		if u.silenced(rule, hit) {
			outcome.Suppressed++
			continue
		}
		// A clone lets go of the file's text.
		hit.Observed = strings.Clone(hit.Observed)
		outcome.Locations = append(outcome.Locations, Location{
			Path:     u.Show(hit.File),
			RepoPath: u.RepoPath(hit.File),
			Line:     max(hit.Line, 1),
			Observed: hit.Observed,
			Severity: u.severityOf(rule, hit),
			Hit:      hit,
		})
	}
	outcome.Severity = Highest(outcome.Locations)
	return outcome
}

// place is a line that a rule has reported.
type place struct {
	rule, file string
	line       int
}

// record turns an outcome into a finding, less what an earlier pack has said.
func (r *Result) record(pack *Pack, rule *Rule, outcome Outcome, reported map[place]Level) {
	finding := Finding{Key: r.Unit + ":" + rule.ID, Pack: pack.Name, Rule: rule.ID, Expected: rule.Help}
	finding.ModelJudged = rule.Question != nil
	for _, at := range outcome.Locations {
		earlier := reported[place{rule.SameAs, at.Path, at.Line}]
		if at.Severity.Level > max(LevelScore, earlier) {
			finding.Locations = append(finding.Locations, at)
		}
	}
	for _, at := range finding.Locations {
		line := place{rule.ID, at.Path, at.Line}
		reported[line] = max(reported[line], at.Severity.Level)
	}
	finding.Severity = Highest(finding.Locations)
	if len(finding.Locations) > 0 {
		r.Findings = append(r.Findings, finding)
	}
	if rule.SameAs == "" {
		r.Suppressed += outcome.Suppressed
	}
}

func (r *Result) attach(pack string, report PackReport, whole bool) {
	if r.Summaries == nil {
		r.Summaries = map[string]Summary{}
		r.Reports = PackReports{}
	}
	r.Summaries[pack] = report.Summary()
	if whole {
		r.Reports[pack] = report
	}
}
