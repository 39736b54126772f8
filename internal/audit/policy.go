package audit

import (
	"cmp"
	"fmt"

	"trigger-probe/routing"
)

// Policy says who may start a skill.
type Policy string

// The policies.
const (
	AutoWhenMatched Policy = "auto_when_matched"
	ExplicitOnly    Policy = "explicit_only"
	NeverAuto       Policy = "never_auto"
)

// Policies are the present policy and the recommended one.
type Policies struct {
	Present     Policy `json:"present"`
	Recommended Policy `json:"recommended"`
}

// Words is the policy for people.
func (p Policy) Words() string {
	return map[Policy]string{
		AutoWhenMatched: "picked by the model", ExplicitOnly: "called by name only", NeverAuto: "never started",
	}[p]
}

func (p Policies) String() string {
	if p.Present == p.Recommended {
		return "it is " + p.Present.Words() + ", and can stay so"
	}
	return "it is " + p.Present.Words() + ", and had better be " + p.Recommended.Words()
}

const makeExplicit = "set `disable-model-invocation: true`"

func (a *Audit) presentPolicy() Policy {
	switch {
	case !a.Target.Hidden:
		return AutoWhenMatched
	case a.Target.File.UserInvocable():
		return ExplicitOnly
	}
	return NeverAuto
}

// judgeRole is axis 2. It returns why the skill should not fire on its own, or "".
func (a *Audit) judgeRole(r *Report) (objection string) {
	row := a.table.row(a.Target.Name)
	c := Check{
		ID: "role-fit", Category: RoleFit, Evidence: fmt.Sprintf("a %s skill may be %s", row.role, a.presentPolicy().Words()),
	}
	switch {
	case row.role == "":
		r.abstain(c.ID, "no routing table gives the skill a role", "give it one in a --routing-table")
		return ""
	case a.Target.Hidden:
	case row.role == Infrastructure:
		objection = "an infrastructure skill should run only when asked for"
	case row.role == Validation:
		if caller := a.callers()[a.Target]; caller != "" {
			c.Evidence = "it is a validation skill that " + caller + " calls"
		} else {
			objection = "a validation skill should run only when asked for or called, and no other skill calls it"
		}
	}
	if objection == "" {
		r.pass(c)
		return ""
	}
	c.Token = "ROLE_MISMATCH"
	c.Location = place(a.table.Path, row.line)
	c.Advice = makeExplicit + ", or correct its role"
	c.Evidence = "it fires on its own, but " + objection
	r.fail(c)
	return objection
}

// judgeAlignment is axis 5. It returns why the skill is worse than none, or "".
func (a *Audit) judgeAlignment(r *Report, m *measurement) (objection string) {
	if a.Target.Hidden {
		return ""
	}
	if m == nil || m.Positives == 0 || m.Negatives == 0 {
		r.abstain("alignment", "it needs measured positives and negatives", "run with --measure")
		return ""
	}
	own := fireRate(m.Results, true)
	unrelated := fireRate(m.Results, false)
	c := Check{
		ID: "alignment", Category: Alignment,
		Evidence: fmt.Sprintf("it fires on %.0f%% of its own queries' runs and %.0f%% of the others'", 100*own,
			100*unrelated),
	}
	if unrelated <= own {
		r.pass(c)
		return ""
	}
	c.Token = "MISALIGNED"
	c.Location = a.atField("description")
	c.Advice = "keep it from the model until its description is rewritten: " + makeExplicit
	r.fail(c)
	return "it fires more on unrelated queries than on its own"
}

func fireRate(results []routing.Result, positive bool) float64 {
	var fires, runs int
	for i := range results {
		if r := &results[i]; r.ShouldTrigger == positive {
			fires += r.Triggers
			runs += r.Runs
		}
	}
	return float64(fires) / float64(runs)
}

// judgePolicy is axis 3. It never fails: the axis that objects has done so, if the objection is grave.
func (a *Audit) judgePolicy(r *Report, role, risk, alignment string) {
	p := &Policies{Present: a.presentPolicy()}
	objection := cmp.Or(alignment, role, risk)
	switch {
	case alignment != "":
		p.Recommended = NeverAuto
	case objection != "" && !a.Target.Hidden:
		p.Recommended = ExplicitOnly
	default:
		p.Recommended = p.Present
	}
	r.Policy = p
	c := Check{
		ID: "invocation-policy", Category: Invocation,
		Evidence: p.String(),
	}
	if p.Present == p.Recommended {
		r.pass(c)
		return
	}
	c.Token = "POLICY_MISMATCH"
	c.Location = a.atField("disable-model-invocation")
	c.Evidence += ": " + objection
	c.Advice = makeExplicit + ", unless it is meant to do that unasked"
	r.advise(c)
	r.IndexPatchPlan = append(r.IndexPatchPlan, fmt.Sprintf("%s: %s", r.Path, makeExplicit))
}
