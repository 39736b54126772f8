package main

import (
	"os"
	"strings"
	"testing"

	"trigger-probe/internal/testkit"
)

func TestTheRepositoryInstallsAsAPlugin(t *testing.T) {
	t.Parallel()
	w := testkit.Real(t, scenario())
	for _, folder := range []string{".claude-plugin", "skills"} {
		w.Must(os.CopyFS(w.Path("plugin/"+folder), os.DirFS("../../"+folder)))
	}
	for _, target := range []string{"plugin", "plugin/.claude-plugin/plugin.json"} {
		if said := w.RunCLI("plugin", "validate", target); !strings.HasSuffix(said, "Validation passed\n") {
			t.Error(said)
		}
	}
	w.RunCLI("plugin", "marketplace", "add", "./plugin")
	w.RunCLI("plugin", "install", "trigger-probe@trigger-probe")
	w.Measure("skills").Exits(0).Has(`skills.#(name=="trigger-probe:trigger-probe").plugin`, `"trigger-probe"`)
}
