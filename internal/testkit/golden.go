package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Data is the path of a file in the top-level testdata folder.
func Data(path ...string) string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(self), "..", "..", "testdata"}, path...)...)
}

// Golden compares a text with a file in the testdata folder. With TRIGGER_PROBE_TEST_UPDATE set, it writes the file.
func Golden(t testing.TB, got string, path ...string) {
	t.Helper()
	if os.Getenv("TRIGGER_PROBE_TEST_UPDATE") != "" {
		if err := os.WriteFile(Data(path...), []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(Data(path...))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (if that is right, set TRIGGER_PROBE_TEST_UPDATE=1):\n%s", filepath.Join(path...), diff)
	}
}
