package routing

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// RequirementKind is the kind of thing for which a quality gate needs evidence.
type RequirementKind string

// The kinds of requirement.
const (
	SkillRequirement          RequirementKind = "skill"
	EvalSetRequirement        RequirementKind = "eval_set"
	ShardRequirement          RequirementKind = "shard"
	NeighbourQueryRequirement RequirementKind = "neighbour_query"
	FileRequirement           RequirementKind = "file"
	JudgedFileRequirement     RequirementKind = "judged_file"
	AuditTestRequirement      RequirementKind = "audit_test"
)

// EvidenceStatus is what the evidence shows about a requirement, or about all requirements of a quality gate.
type EvidenceStatus string

// The statuses, from best to worst.
const (
	EvidenceMet     EvidenceStatus = "met"
	EvidenceMissing EvidenceStatus = "missing"
	EvidenceFailed  EvidenceStatus = "failed"
)

// Requirement is one thing that needs evidence before a quality gate can pass.
type Requirement struct {
	Kind RequirementKind `json:"kind"`
	// Name identifies it among the requirements of its kind: a skill's name, a path, a shard's index or a query.
	Name string `json:"name"`
	// Status is empty until evidence is recorded. An empty status counts as EvidenceMissing.
	Status EvidenceStatus `json:"status,omitempty"`
	// Reason explains a status other than EvidenceMet.
	Reason string `json:"reason,omitempty"`
}

// Record sets the status. Evidence never improves a status that was already recorded.
func (r *Requirement) Record(status EvidenceStatus, reason string) {
	severity := []EvidenceStatus{"", EvidenceMet, EvidenceMissing, EvidenceFailed}
	if slices.Index(severity, status) > slices.Index(severity, r.Status) {
		r.Status = status
		r.Reason = reason
	}
}

// String describes a requirement that is not met. The reason of a failure is a whole statement that names its subject.
func (r Requirement) String() string {
	if r.Status == EvidenceFailed {
		return r.Reason
	}
	return fmt.Sprintf("no evidence for the %s %s: %s", strings.ReplaceAll(string(r.Kind), "_", " "), r.Name, r.Reason)
}

// QualityGate is a pass or fail decision. Its requirements are listed before any evidence is read, and it passes only
// if each of them is met, so lost evidence can never turn a failure into a pass. The zero value has no requirements.
type QualityGate struct {
	requirements []*Requirement
	byKey        map[requirementKey]*Requirement
}

type requirementKey struct {
	kind RequirementKind
	name string
}

// Require lists a requirement, unless it is already listed, and returns it so that evidence can be recorded.
func (g *QualityGate) Require(kind RequirementKind, name string) *Requirement {
	key := requirementKey{kind, name}
	if g.byKey == nil {
		g.byKey = map[requirementKey]*Requirement{}
	}
	if g.byKey[key] == nil {
		g.byKey[key] = &Requirement{Kind: kind, Name: name}
		g.requirements = append(g.requirements, g.byKey[key])
	}
	return g.byKey[key]
}

// add lists each requirement, and records its status.
func (g *QualityGate) add(requirements []Requirement) {
	for _, requirement := range requirements {
		g.Require(requirement.Kind, requirement.Name).Record(requirement.Status, requirement.Reason)
	}
}

// Requirements returns a copy of all requirements in the order in which they were listed, each with a status.
func (g *QualityGate) Requirements() []Requirement {
	requirements := make([]Requirement, len(g.requirements))
	for i, requirement := range g.requirements {
		requirements[i] = *requirement
		if requirement.Status == "" {
			requirements[i].Record(EvidenceMissing, "no evidence was recorded")
		}
	}
	return requirements
}

// Unmet returns the requirements that failed or have no evidence.
func (g *QualityGate) Unmet() []Requirement {
	return slices.DeleteFunc(g.Requirements(), func(r Requirement) bool { return r.Status == EvidenceMet })
}

// Status is the worst status of any requirement.
func (g *QualityGate) Status() EvidenceStatus {
	worst := Requirement{Status: EvidenceMet}
	for _, requirement := range g.Unmet() {
		worst.Record(requirement.Status, "")
	}
	return worst.Status
}

// Passed reports whether every requirement is met.
func (g *QualityGate) Passed() bool { return g.Status() == EvidenceMet }

type qualityGateJSON struct {
	Status       EvidenceStatus `json:"status"`
	Requirements []Requirement  `json:"requirements"`
}

// MarshalJSON implements json.Marshaler.
func (g *QualityGate) MarshalJSON() ([]byte, error) {
	return json.Marshal(qualityGateJSON{g.Status(), g.Requirements()})
}

// UnmarshalJSON implements json.Unmarshaler.
func (g *QualityGate) UnmarshalJSON(data []byte) error {
	var stored qualityGateJSON
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*g = QualityGate{}
	g.add(stored.Requirements)
	return nil
}
