package server

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"trigger-probe/routing"
)

func TestAnAPIErrorIsSortedByItsStatusAndItsWords(t *testing.T) {
	for _, test := range []struct {
		status    int
		said      string
		kind      routing.ErrorKind
		throttled bool
	}{
		{400, "API key not valid. Please pass a valid API key.", routing.ErrCredentials, false},
		{0, "Incorrect API key provided", routing.ErrCredentials, false},
		{429, "You have exhausted your daily quota on this model.", routing.ErrAllowance, false},
		{429, "You exceeded your current quota, please check your plan", routing.ErrAllowance, false},
		{429, "You exceeded your current quota. Please retry in 12s.", routing.ErrAPI, true},
		{402, "", routing.ErrAllowance, false},
		{0, "Rate limit reached for this model on tokens per min", routing.ErrAPI, true},
		{503, "", routing.ErrAPI, true},
		{400, "The model `x` does not exist", routing.ErrModel, false},
		{500, "Internal error", routing.ErrAPI, false},
	} {
		kind := kindOf(test.status, test.said)
		throttled := kind == routing.ErrAPI && isThrottling(test.status, test.said)
		if kind != test.kind || throttled != test.throttled {
			t.Errorf("%d %q is %s, and throttled: %v", test.status, test.said, kind, throttled)
		}
	}
}

func TestASearchMustStayInTheWorkingFolder(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.Symlink(t.TempDir(), filepath.Join(dir, "link"))
	}
	if err != nil {
		t.Skip(err) // on Windows, where links need a privilege
	}
	search := Tool{Paths: []string{"paths"}, Patterns: []string{"pattern"}}
	for input, want := range map[string]bool{
		`{"pattern":"**/*.md"}`:             true,
		`{"paths":["docs","not/yet"]}`:      true,
		`{"paths":["docs","link"]}`:         false,
		`{"paths":"docs/../.."}`:            false,
		`{"paths":"~"}`:                     false,
		`{"paths":"file:///etc"}`:           false,
		`{"paths":"[\"/etc\"]"}`:            false,
		`{"paths":{"path":"/etc"}}`:         false,
		`{"pattern":"link/*"}`:              false,
		`{"pattern":"{docs,..}/*"}`:         false,
		`{"paths":".","pattern":"/etc/**"}`: false,
		`"/etc"`:                            false,
	} {
		if got := (&Run{dir: dir}).staysInside(search, gjson.Parse(input)); got != want {
			t.Errorf("%s stays inside: %v", input, got)
		}
	}
}
