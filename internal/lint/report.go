package lint

import (
	"cmp"

	"trigger-probe/internal/judge"
	"trigger-probe/routing"
)

// SchemaVersion names the form of a Report in JSON.
const SchemaVersion = 1

// Verdict is the end of a run.
type Verdict string

// The verdicts.
const (
	Approved Verdict = "approved" // no finding gates; it does not say that a skill is safe or works
	Rejected Verdict = "rejected"
	Blocked  Verdict = "BLOCKED" // evidence is missing, or an error aborted the run
)

// Report is the result of a run. The same input gives the same report.
type Report struct {
	SchemaVersion int      `json:"schema_version"`
	Verdict       Verdict  `json:"verdict"`
	Packs         []string `json:"packs"`
	Profile       Profile  `json:"profile"`
	Strict        bool     `json:"strict"`
	// Disabled names the rules that the repository has turned off.
	Disabled []string `json:"disabled,omitempty"`
	// Scope is "<base>..<head>" when a change was judged.
	Scope string `json:"scope,omitempty"`
	// Unchanged counts the skills and subagents that the change left alone.
	Unchanged int       `json:"unchanged,omitempty"`
	Blocker   *Blocker  `json:"blocked,omitempty"`
	Findings  []Finding `json:"findings"`
	// QualityGate decides the verdict. It is nil in a record that an earlier version wrote.
	QualityGate *routing.QualityGate `json:"quality_gate,omitempty"`
	// NotJudged names the rules that were left undecided, in any unit.
	NotJudged []string       `json:"not_judged"`
	Judge     *judge.Summary `json:"judge,omitempty"`
	// Counts adds up, by pack, what its reports counted.
	Counts      map[string]map[string]int `json:"counts"`
	Suppressed  int                       `json:"suppressed"`
	Limitations []string                  `json:"limitations"`
	Units       []*Result                 `json:"units"`

	// Explained holds by pack its counts in a sentence, for the packs that have one.
	Explained map[string]string `json:"-"`
	// Aborted is set if Blocker is an error, which no answer of the judge can resolve.
	Aborted bool `json:"-"`
}

// Blocker says why a change could not be judged.
type Blocker struct {
	Reason    string `json:"reason"`
	Operation string `json:"operation"`
	// ExitCode and Stderr are those of a command that failed.
	ExitCode        int    `json:"exit_code,omitempty"`
	Stderr          string `json:"stderr,omitempty"`
	JudgingFinished bool   `json:"judging_finished"`
}

// Result is what the packs made of one unit.
type Result struct {
	Unit    string      `json:"unit"`
	Kind    Kind        `json:"kind"`
	Path    string      `json:"path"`
	Reports PackReports `json:"reports,omitempty"` // under Options.Evidence
	// LinkedFrom is the path that leads to the unit through a symlink that the change added or retargeted.
	LinkedFrom string `json:"linked_from,omitempty"`
	// NotJudged is set under Options.Judging.
	NotJudged []string `json:"not_judged,omitempty"`

	// Unchanged is set if the change under review neither edits nor breaks the unit, which the report then omits.
	Unchanged bool `json:"-"`
	// Unanswered holds the questions of NotJudged that apply to the unit, and so need an answer.
	Unanswered map[string]bool `json:"-"`

	RepoPath    string             `json:"-"`
	Case        *judge.Case        `json:"-"` // what to ask a model, under Options.Judging
	Dropped     int                `json:"-"` // findings of the model that had no evidence
	Findings    []Finding          `json:"-"`
	Summaries   map[string]Summary `json:"-"` // by pack
	Suppressed  int                `json:"-"`
	Limitations []string           `json:"-"`
	Examined    []ExaminedFile     `json:"-"` // under Options.Evidence
}

// PackReports holds reports by pack.
type PackReports map[string]PackReport

// UnmarshalJSON passes over them: only their packs know their forms.
func (*PackReports) UnmarshalJSON([]byte) error { return nil }

// Finding is all violations of one rule in one unit.
type Finding struct {
	// Key stays the same when lines move or the severity changes.
	Key         string     `json:"key"`
	Pack        string     `json:"pack"`
	Rule        string     `json:"rule"`
	Severity    Severity   `json:"severity"`
	Gating      bool       `json:"gating"`
	Expected    string     `json:"expected"`
	Locations   []Location `json:"locations"`
	ModelJudged bool       `json:"model_judged,omitempty"`

	// A filed finding has the scope that did not touch it, and a place to record it.
	BaseRefEvidence string       `json:"baseRefEvidence,omitempty"`
	IssuesEntry     *IssuesEntry `json:"issuesEntry,omitempty"`
}

// IssuesEntry proposes where to record a filed finding. Nothing writes it.
type IssuesEntry struct {
	Path    string `json:"path"`
	Heading string `json:"heading"`
}

// Location is one violation.
type Location struct {
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	Observed string   `json:"observed"`
	Severity Severity `json:"severity"`
	// Touched says why a change answers for it.
	Touched string `json:"touched,omitempty"`

	RepoPath string `json:"-"`
	Hit      Hit    `json:"-"` // with its File filled in
}

// Identity is the same for a violation whose line or measure has changed.
func (l Location) Identity() string { return l.RepoPath + "\x00" + cmp.Or(l.Hit.Limit, l.Observed) }

// Highest is the highest severity among locations. Filed ones count only if all are.
func Highest(locations []Location) Severity {
	var highest Severity
	for _, at := range locations {
		severity := at.Severity
		outranks := severity != Filed && (highest == Filed || severity.Level > highest.Level)
		if highest.Name == "" || outranks {
			highest = severity
		}
	}
	return highest
}

// Gates reports whether a finding of that severity rejects.
func (r *Report) Gates(s Severity) bool {
	return s.Level == LevelError || s.Level == LevelWarning && r.Strict
}

// NewReport joins the results of a run, records them as evidence in gate, and derives the verdict from it.
func NewReport(gate *routing.QualityGate, results []*Result, limitations []string, options *Options) *Report {
	r := &Report{
		SchemaVersion: SchemaVersion, QualityGate: gate, Profile: options.Profile, Strict: options.Strict,
		Disabled: options.Disabled, Explained: map[string]string{},
		Findings: []Finding{}, NotJudged: []string{}, Counts: map[string]map[string]int{},
		Limitations: append([]string{}, limitations...), Units: []*Result{},
	}
	for _, result := range results {
		r.recordEvidence(result, options)
		if !result.Unchanged {
			r.add(result)
		} else if result.Kind != Collection {
			r.Unchanged++
		}
	}
	r.deriveVerdict()
	left := map[string]bool{}
	for _, result := range r.Units {
		for _, id := range result.NotJudged {
			left[id] = true
		}
	}
	for _, pack := range options.Packs {
		r.Packs = append(r.Packs, pack.Name)
		for _, rule := range pack.Rules {
			isLeft := rule.Unjudged != nil && rule.Unjudged(options) ||
				rule.Question != nil && (!options.Judging || left[rule.ID])
			if isLeft && options.Enables(&rule) {
				r.NotJudged = append(r.NotJudged, rule.ID)
			}
		}
	}
	for _, pack := range options.Packs {
		if pack.Explain != nil {
			r.Explained[pack.Name] = pack.Explain(r.Counts[pack.Name])
		}
	}
	return r
}

func (r *Report) add(result *Result) {
	r.Units = append(r.Units, result)
	for _, finding := range result.Findings {
		finding.Gating = r.Gates(finding.Severity)
		r.Findings = append(r.Findings, finding)
	}
	r.Suppressed += result.Suppressed
	r.Limitations = append(r.Limitations, result.Limitations...)
	for pack, summary := range result.Summaries {
		for name, n := range summary.Counts {
			if r.Counts[pack] == nil {
				r.Counts[pack] = map[string]int{}
			}
			r.Counts[pack][name] += n
		}
	}
}
