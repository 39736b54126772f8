package audit

import (
	"slices"

	"trigger-probe/internal/judge"
	"trigger-probe/routing"
)

// Verdict is the audit's one answer.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "PASS"
	Fix  Verdict = "FIX"  // it was measured and routes well, but an axis fails
	Hold Verdict = "HOLD" // nothing shows that it routes well
)

// RunStatus says how much of the audit was done.
type RunStatus string

// The run statuses.
const (
	Done             RunStatus = "DONE"
	DoneWithConcerns RunStatus = "DONE_WITH_CONCERNS"
	NeedsContext     RunStatus = "NEEDS_CONTEXT"
	Blocked          RunStatus = "BLOCKED"
)

// Status is a check's outcome.
type Status string

// The statuses.
const (
	Passed  Status = "PASS"
	Failed  Status = "FAIL"
	Errored Status = "ERRORED"
)

// Category is the axis or the measurement that a check belongs to.
type Category string

// The eleven axes, then the checks that are no axis.
const (
	Description  Category = "description"
	RoleFit      Category = "role_fit"
	Invocation   Category = "invocation_policy"
	RiskGate     Category = "risk_gate"
	Alignment    Category = "alignment"
	Overlap      Category = "overlap"
	Interference Category = "interference"
	BuiltIns     Category = "builtins"
	Cascade      Category = "cascade"
	Migration    Category = "model_migration"
	Disclosure   Category = "disclosure"

	HeldOutTest Category = "holdout"
	FloorTest   Category = "floor"
	Preflight   Category = "preflight"
	Judging     Category = "judge"
)

// IsAxis reports whether a failure in the category makes the verdict FIX.
func (c Category) IsAxis() bool {
	return !slices.Contains([]Category{HeldOutTest, FloorTest, Preflight, Judging}, c)
}

// Check is one judgment with its evidence. All but a plain pass have a Location and Advice.
type Check struct {
	ID       string   `json:"id"`
	Category Category `json:"category"`
	Status   Status   `json:"status"`
	// Advisory marks a pass with a remark that is worth reading.
	Advisory    bool   `json:"advisory,omitempty"`
	ModelJudged bool   `json:"model_judged,omitempty"`
	Token       string `json:"token,omitempty"`
	Location    string `json:"location,omitempty"`
	Evidence    string `json:"evidence"`
	Advice      string `json:"advice,omitempty"`
}

// Gap is something that the audit did not do or could not decide.
type Gap struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	Advice string `json:"advice"`
}

// Report is the result of an audit.
type Report struct {
	SchemaVersion  int       `json:"schema_version"`
	Skill          string    `json:"skill"`
	Path           string    `json:"path,omitempty"`
	OverallPass    bool      `json:"overall_pass"`
	Score          *int      `json:"score"`
	ScoreDirection string    `json:"score_direction"`
	Verdict        Verdict   `json:"verdict"`
	Reasons        []string  `json:"reasons"` // why the verdict is not PASS
	RunStatus      RunStatus `json:"run_status"`
	NextStep       string    `json:"next_step,omitempty"`
	Simulated      bool      `json:"simulated"`
	// QualityGate has the tests without which the verdict is HOLD.
	QualityGate *routing.QualityGate `json:"quality_gate"`
	// Partial is set when the neighbours come from disk, and not from the CLI.
	Partial bool `json:"partial"`

	Checks      []Check `json:"checks"`
	Unprocessed []Gap   `json:"unprocessed"`
	NotJudged   []Gap   `json:"not_judged"`

	Policy          *Policies        `json:"invocation_policy,omitempty"`
	Overlap         *OverlapFigures  `json:"overlap,omitempty"`
	Density         *Density         `json:"density,omitempty"`
	EmpiricalFloor  FloorStatus      `json:"empirical_floor"`
	FloorDetail     string           `json:"empirical_floor_detail,omitempty"`
	Holdout         *Holdout         `json:"holdout_test,omitempty"`
	RoutingMatrix   []Route          `json:"routing_matrix"`
	Collisions      []Collision      `json:"collisions"`
	RegressionCases []RegressionCase `json:"regression_cases"`
	IndexPatchPlan  []string         `json:"index_patch_plan"`
	RiskNotes       []RiskNote       `json:"risk_notes"`

	Spending
}

// Spending is what an audit spent. A journal that was only read adds nothing.
type Spending struct {
	TotalAPICalls int            `json:"total_api_calls"`
	Cost          routing.Cost   `json:"cost_usd"`
	Judge         *judge.Summary `json:"judge,omitempty"`
}

// RegressionCase is a case in the form of an eval set.
type RegressionCase struct {
	Query         string `json:"query"`
	ShouldTrigger bool   `json:"should_trigger"`
	ExpectedSkill string `json:"expected_skill,omitempty"`
	Class         string `json:"class,omitempty"`
}

func newReport(skill string) *Report {
	return &Report{
		SchemaVersion: routing.SchemaVersion, Skill: skill, ScoreDirection: "higher_is_better",
		EmpiricalFloor: FloorNotApplicable, QualityGate: &routing.QualityGate{},
		Reasons: []string{}, Checks: []Check{}, Unprocessed: []Gap{}, NotJudged: []Gap{},
		RoutingMatrix: []Route{}, Collisions: []Collision{}, RegressionCases: []RegressionCase{},
		IndexPatchPlan: []string{}, RiskNotes: []RiskNote{},
	}
}

// Refused is the report of an audit that could not run. The cause names the next step.
func Refused(skill string, status RunStatus, cause error) *Report {
	r := newReport(skill)
	r.Verdict = Hold
	r.RunStatus = status
	r.hold(allChecks, routing.EvidenceMissing, "the audit could not run", cause.Error())
	return r
}

// With returns the checks that have a status.
func (r *Report) With(status Status) []Check {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return c.Status != status })
}

// Faults returns the checks that fail an axis.
func (r *Report) Faults() []Check {
	return slices.DeleteFunc(r.With(Failed), func(c Check) bool { return !c.Category.IsAxis() })
}

func (r *Report) pass(c Check) { r.add(c, Passed) }
func (r *Report) fail(c Check) { r.add(c, Failed) }

func (r *Report) advise(c Check) {
	c.Advisory = true
	r.add(c, Passed)
}

// flag fails a check if it is grave, and else makes it an advisory.
func (r *Report) flag(grave bool, c Check) {
	if grave {
		r.fail(c)
	} else {
		r.advise(c)
	}
}

func (r *Report) add(c Check, status Status) {
	c.Status = status
	r.Checks = append(r.Checks, c)
}

func (r *Report) leave(id, reason, advice string) {
	r.Unprocessed = append(r.Unprocessed, Gap{id, reason, advice})
}

func (r *Report) abstain(id, reason, advice string) {
	r.NotJudged = append(r.NotJudged, Gap{id, reason, advice})
}

// hold records a reason for the verdict HOLD. The first one gives the next step.
// The requirements of an audit's quality gate.
const (
	heldOutRequirement = "held-out test"
	floorRequirement   = "floor"
	allChecks          = "every check"
)

func (r *Report) listRequirements(isFloorRequired bool) {
	r.QualityGate.Require(routing.AuditTestRequirement, heldOutRequirement)
	r.QualityGate.Require(routing.AuditTestRequirement, allChecks)
	if isFloorRequired {
		r.QualityGate.Require(routing.AuditTestRequirement, floorRequirement)
	}
}

// recordMet has no effect on a requirement that hold has already recorded.
func (r *Report) recordMet(requirement string) {
	r.QualityGate.Require(routing.AuditTestRequirement, requirement).Record(routing.EvidenceMet, "")
}

// hold records that a requirement is not met, and the next step if it is the first.
func (r *Report) hold(requirement string, status routing.EvidenceStatus, reason, next string) {
	r.QualityGate.Require(routing.AuditTestRequirement, requirement).Record(status, reason)
	r.Reasons = append(r.Reasons, reason)
	if r.NextStep == "" {
		r.NextStep = next
	}
}

func (r *Report) keepForRegression(c RegressionCase) {
	if !slices.ContainsFunc(r.RegressionCases, func(kept RegressionCase) bool { return kept.Query == c.Query }) {
		r.RegressionCases = append(r.RegressionCases, c)
	}
}
