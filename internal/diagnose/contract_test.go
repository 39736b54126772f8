package diagnose_test

import (
	"fmt"
	"testing"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/fake"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/testkit"
)

// manifests maps what follows a manifest's name to whether Claude Code rejects it.
var manifests = map[string]bool{
	`}`: false, `,"unknown":1}`: false, `,"skills":"./"}`: false, `,"skills":"."}`: false,
	`,"skills":["./missing"]}`: false, `,"author":"me"}`: false, `,"hooks":{}}`: false,

	``: true, `,"version":1}`: true, `,"skills":["units"]}`: true, `,"skills":[{"path":"./x"}]}`: true,
	`,"agents":"./agents"}`: true, `,"commands":"commands"}`: true, `,"hooks":"hooks/h.json"}`: true,
	`,"mcpServers":".mcp.json"}`: true,
}

func TestRejectedManifest(t *testing.T) {
	all := map[string]bool{`[]`: true, `{}`: true, `{"name":"two words"}`: true}
	for rest, rejected := range manifests {
		all[`{"name":"kit"`+rest] = rejected
	}
	for manifest, rejected := range all {
		if cause := diagnose.RejectedManifest(skill.Manifest(manifest)); (cause != "") != rejected {
			t.Errorf("%s: %q", manifest, cause)
		}
	}
}

func TestTheRealCLIRejectsTheSameManifests(t *testing.T) {
	w := testkit.Real(t, &fake.Scenario{})
	var args []string
	rejected := map[string]bool{}
	for rest, isRejected := range manifests {
		name := fmt.Sprint("kit", len(rejected))
		rejected[name] = isRejected
		w.Write(name+"/.claude-plugin/plugin.json", `{"name":"`+name+`"`+rest)
		w.Write(name+"/skills/units/SKILL.md", "---\ndescription: Converts.\n---\n")
		args = append(args, "--plugin-dir", w.Path(name))
	}
	request := w.PlainRequest("hello", args...)
	for name, isRejected := range rejected {
		if testkit.Lists(request, name+":units") == isRejected {
			t.Errorf("%s: rejected should be %v", w.Read(name+"/.claude-plugin/plugin.json"), isRejected)
		}
	}
}
