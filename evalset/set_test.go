package evalset

import (
	"fmt"
	"strings"
	"testing"
)

func TestSubjects(t *testing.T) {
	for expected, cases := range map[string][]Case{
		"own":   {{Label: Positive}, {Label: Negative, ExpectedSkill: "x"}, {ExpectedSkill: "y"}},
		"x y":   {{ExpectedSkill: "x"}, {Label: Positive, ExpectedSkill: "y"}, {Label: Negative}},
		"x y z": {{ExpectedSkill: "x", AnyOf: []string{"y"}}, {Label: Negative, NotSkills: []string{"z"}}},
		"":      {{}},
	} {
		assertEqual(t, "subjects", strings.Join(Set{Skill: "own", Cases: cases}.Subjects(), " "), expected)
	}
}

func TestSampleIsSeededAndHasBothLabels(t *testing.T) {
	set := Set{Cases: []Case{{Query: "rare", Label: Positive}}}
	for i := range 30 {
		set.Cases = append(set.Cases, Case{Query: fmt.Sprint(i), Label: Negative})
	}
	for seed := range uint64(20) {
		size := 2 + int(seed)
		got := set.Sample(size, seed, Case.WantsTrigger)
		if len(got.Cases) != size || got.Cases[0].Query != "rare" {
			t.Errorf("seed %d: %s", seed, formatSet(got))
		}
		assertEqual(t, "the same seed", formatSet(set.Sample(size, seed, Case.WantsTrigger)), formatSet(got))
	}
}

func TestAGroupsKeyGivesItsSplit(t *testing.T) {
	set, err := Parse("s.yaml", []byte(`{train: [{q: a, trigger: yes}], test: [{q: b, trigger: no}]}`))
	requireNoError(t, err)
	assertEqual(t, "splits", strings.Join(set.Splits(), " "), "train test")
	assertEqual(t, "one split", formatSet(set.InSplit("Test")), "b=no")
}
