package diagnose

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/skill"
)

// RejectedManifest says why Claude Code refuses a plugin's manifest and so loads none of its skills, or is empty.
// It knows the common causes. Where there is a CLI to ask, its own error is used instead.
func RejectedManifest(manifest skill.Manifest) string {
	if manifest == "" {
		return "" // a plugin needs none
	}
	problem := manifestProblem(manifest)
	if problem == "" {
		return ""
	}
	return "Claude Code rejects the plugin's manifest, and loads none of its skills: " + problem
}

func manifestProblem(manifest skill.Manifest) string {
	name := manifest.Get("name")
	version := manifest.Get("version")
	switch {
	case !gjson.Valid(string(manifest)):
		return "it is not valid JSON"
	case name.Type != gjson.String || name.Str == "":
		return `it has no "name"`
	case strings.Contains(name.Str, " "):
		return `"name" cannot hold spaces`
	case version.Type == gjson.Number:
		return `"version" must be a string`
	}
	for _, key := range []string{"skills", "commands", "agents", "hooks", "mcpServers"} {
		for _, value := range manifest.Get(key).Array() {
			if problem := pathProblem(key, value); problem != "" {
				return problem
			}
		}
	}
	return ""
}

func pathProblem(key string, value gjson.Result) string {
	isPath := value.Type == gjson.String && !strings.Contains(value.Str, "://")
	switch {
	case key == "skills" && value.Type != gjson.String:
		return `"skills" must hold paths`
	case !isPath, key == "skills" && value.Str == ".":
		return ""
	case !strings.HasPrefix(value.Str, "./"):
		return fmt.Sprintf(`the path %q in %q must start with "./"`, value.Str, key)
	case key == "agents" && !strings.HasSuffix(value.Str, ".md"):
		return fmt.Sprintf(`the path %q in "agents" must end with ".md"`, value.Str)
	}
	return ""
}
