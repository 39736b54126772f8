package evalset

import (
	"strconv"
	"strings"
	"testing"
)

func TestMistypedKeysAreNamed(t *testing.T) {
	const one = `{"query": "b", "should_trigger": false}`
	for key, text := range map[string]string{
		"should_not_triger": `{"should_trigger": ["a"], "should_not_triger": ["b"]}`,
		"shuold_trigger":    `{"shuold_trigger": ["a"], "should_not_trigger": ["b"]}`,
		"negatvie":          `{"positive": ["a"], "negatvie": ["b"]}`,
		"near_mises":        `{"positive": ["a"], "near_mises": ["b"]}`,
		"test_case":         `{"positive": ["a"], "test_case": [` + one + `]}`,
		"querries":          `{"positive": ["a"], "querries": [` + one + `]}`,
		"expected_skil":     `[{"query": "a", "should_trigger": true, "expected_skil": "tea"}]`,
		"should_triggerr":   `[{"query": "a", "should_triggerr": false, "expected_skill": "tea"}]`,
	} {
		_, err := Parse("s.json", []byte(text))
		if err == nil || !strings.Contains(err.Error(), "line 1: the key "+strconv.Quote(key)) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestKeysThatOnlyLookAlikeAreIgnored(t *testing.T) {
	for _, text := range []string{
		`{"positive": ["a"], "positions": ["b"], "negative_patterns": ["c"], "texts": ["d"], "negatve": []}`,
		`[{"query": "a", "should_trigger": true, "labels": ["x"], "triggers": ["y"], "unexpected_skill": "z"}]`,
	} {
		set, err := Parse("s.json", []byte(text))
		if err != nil || len(set.Cases) != 1 {
			t.Errorf("%s: got %v, %v", text, set.Cases, err)
		}
	}
}
