package evalset_test

import (
	"testing"

	"trigger-probe/evalset"
	"trigger-probe/routing"
)

// Journals store case IDs, so a change to any of these values disconnects stored trials from their cases.
func TestCaseIDsAreStable(t *testing.T) {
	for _, test := range []struct {
		name       string
		fields     string
		expectedID routing.CaseID
	}{
		{"query only", `"split": "test"`, "8343798498c1fb8e"},
		{"text history with characters that JSON may escape", `"history": [
			{"role": "user", "content": "a < b && c > d \u2028 é 😀"}, {"role": "assistant", "content": "Yes"}]`,
			"7f2500aa7070a56d"},
		{"tool call and failed result", `"history": [
			{"role": "user", "content": "Read it"},
			{"role": "assistant", "content": [
				{"type": "tool_use", "id": "t1", "name": "Read", "input": {"z": "<a>", "a": [1.50, null]}}]},
			{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "no", "is_error": true}]},
			{"role": "assistant", "content": "It failed"}]`,
			"d35cc2c11ca2b92c"},
		{"files without history", `"files": {"b.txt": "two", "a/é.txt": "one"}`, "27f8fff78349e4f5"},
		{"git without files", `"git": true`, "1516e4139329a3c1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			set, err := evalset.Parse("tea.json", []byte(`[{"query": "Brew tea", "should_trigger": true, `+test.fields+`}]`))
			if err != nil {
				t.Fatal(err)
			}
			c := set.Cases[0]
			if id := routing.NewCaseID(c.Query, c.Context()...); id != test.expectedID {
				t.Errorf("case ID = %s, expected %s", id, test.expectedID)
			}
		})
	}
}
