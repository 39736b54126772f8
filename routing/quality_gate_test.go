package routing

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestQualityGateStatusIsTheWorstOfItsRequirements(t *testing.T) {
	var gate QualityGate
	assertStatus := func(expected EvidenceStatus) {
		t.Helper()
		if gate.Status() != expected || gate.Passed() != (expected == EvidenceMet) {
			t.Errorf("status = %s, expected %s; requirements: %v", gate.Status(), expected, gate.Requirements())
		}
	}
	gate.Require(SkillRequirement, "pdf").Record(EvidenceMet, "")
	assertStatus(EvidenceMet)
	gate.Require(ShardRequirement, "1/2")
	assertStatus(EvidenceMissing)
	gate.Require(ShardRequirement, "1/2").Record(EvidenceMet, "")
	assertStatus(EvidenceMet)
	gate.Require(SkillRequirement, "pdf").Record(EvidenceFailed, "recall 0.5 is under 0.9")
	gate.Require(SkillRequirement, "pdf").Record(EvidenceMet, "")
	gate.Require(EvalSetRequirement, "docx.json")
	assertStatus(EvidenceFailed)

	data, err := json.Marshal(&gate)
	if err != nil {
		t.Fatal(err)
	}
	var decoded QualityGate
	if err := json.Unmarshal(data, &decoded); err != nil || !slices.Equal(decoded.Requirements(), gate.Requirements()) {
		t.Errorf("decoded %s as %v, error %v", data, decoded.Requirements(), err)
	}
}
