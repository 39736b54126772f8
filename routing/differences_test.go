package routing

import (
	"reflect"
	"testing"
)

// differing is a value of a type that is not its zero value, and not that of another n.
func differing(t reflect.Type, n int) reflect.Value {
	text := Digest(string(rune('a' + n)))
	switch t.Kind() {
	case reflect.Bool:
		return reflect.ValueOf(n > 0)
	case reflect.Int:
		return reflect.ValueOf(n)
	case reflect.Slice:
		return reflect.ValueOf([]string{text})
	case reflect.Map:
		return reflect.ValueOf(map[string]string{"key": text})
	}
	return reflect.ValueOf(text).Convert(t)
}

func TestEveryConditionIsComparedAsItsTagsSay(t *testing.T) {
	resumes := map[string]bool{"CLIVersion": true}
	merges := map[string]bool{"CLIVersion": true, "Cwd": true}
	for field := range reflect.TypeFor[Conditions]().Fields() {
		if field.Name == "Listing" || field.Name == "RequestedModel" || field.Name == "NoReading" { // which follows the CLI
			continue
		}
		a := newBatch(1, "s")
		b := newBatch(1, "s")
		reflect.ValueOf(a.Conditions()).Elem().FieldByIndex(field.Index).Set(differing(field.Type, 0))
		reflect.ValueOf(b.Conditions()).Elem().FieldByIndex(field.Index).Set(differing(field.Type, 1))
		if found := Differences(a, b); len(found) != 1 {
			t.Errorf("%s: %v", field.Name, found)
		}
		if (a.ResumableAs(b) == nil) != resumes[field.Name] || (a.Merge(b) == nil) != merges[field.Name] {
			t.Errorf("%s: resume says %v, and merge %v", field.Name, a.ResumableAs(b), a.checkMerge(b))
		}
	}
}

func TestAConditionThatOneSideDidNotRecordIsNotCompared(t *testing.T) {
	old := newBatch(1, "s")
	none := newBatch(1, "s")
	none.Conditions().Hooks = map[string]string{}
	some := newBatch(1, "s")
	some.Conditions().Hooks = map[string]string{"SessionStart (user)": "01"}
	if old.ResumableAs(some) != nil || none.ResumableAs(some) == nil {
		t.Errorf("unrecorded: %v; recorded as none: %v", old.ResumableAs(some), none.ResumableAs(some))
	}
}
