package gemini

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/skill"
	"trigger-probe/probe"
	"trigger-probe/probe/server"
)

// The CLI is told to trust its temporary working directory, which no rule of the user's covers. So the user's rules are
// evaluated here, for the original project, and what the CLI would not load from it is removed from the copy.

// checkTrust says why the user's Gemini CLI does not trust dir, and what to do. It returns "" for a trusted directory.
// The order of the checks is that of checkPathTrust in Gemini CLI 0.72.0.
func (u *userSettings) checkTrust(dir string) (distrust string, err error) {
	summary := "Gemini CLI does not trust the directory " + dir
	switch {
	case os.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		return summary + ", as GEMINI_RESTRICTED_MODE is true; unset that variable", nil
	case os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "false":
		return summary + ", as GEMINI_CLI_TRUST_WORKSPACE is false; unset that variable, or set it to true", nil
	case os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true":
		return "", nil
	}
	if isEnabled, err := u.isTrustCheckEnabled(); !isEnabled {
		return "", err
	}
	rulesPath := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), u.path("trustedFolders.json"))
	rules, err := server.ReadSettings(rulesPath)
	if err != nil {
		return "", err
	}
	const advice = "trust it with /permissions in `gemini`, or set GEMINI_CLI_TRUST_WORKSPACE=true"
	switch path, level := findTrustRule(rules, dir); level {
	case "TRUST_FOLDER", "TRUST_PARENT":
		return "", nil
	case "":
		return fmt.Sprintf("%s, as no rule in %s covers it; %s", summary, rulesPath, advice), nil
	default:
		return fmt.Sprintf("%s, as %s has %s for %s; %s", summary, rulesPath, level, path, advice), nil
	}
}

// isTrustCheckEnabled reads the setting from all but the project, which cannot declare itself trusted.
func (u *userSettings) isTrustCheckEnabled() (bool, error) {
	defaults, err := server.ReadSettings(cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
		filepath.Join(filepath.Dir(getSystemSettingsPath()), "system-defaults.json")))
	if err != nil {
		return false, err
	}
	for _, settings := range []gjson.Result{u.system, u.user, defaults} {
		if value := settings.Get("security.folderTrust.enabled"); value.Exists() {
			return value.Type != gjson.False, nil
		}
	}
	return true, nil
}

// findTrustRule returns the rule with the longest path among those that cover dir, and of equal ones the first.
func findTrustRule(rules gjson.Result, dir string) (path, level string) {
	for rulePath, ruleLevel := range rules.ForEach {
		covered := filepath.Clean(rulePath.Str)
		if ruleLevel.Str == "TRUST_PARENT" {
			covered = filepath.Dir(covered)
		}
		covered, err := skill.Resolve(covered)
		if err == nil && skill.Within(covered, dir) && len(filepath.Clean(rulePath.Str)) > len(path) {
			path = filepath.Clean(rulePath.Str)
			level = ruleLevel.Str
		}
	}
	return path, level
}

// listUntrustedPaths returns what the CLI loads from a project only if it is trusted, besides its settings.
// ancestors are the working directory and those above it in the project.
func (u *userSettings) listUntrustedPaths(ancestors []string) []string {
	var paths []string
	for _, name := range append(slices.Clone(skillFolders), ".gemini/agents") {
		paths = append(paths, filepath.Join(ancestors[0], name))
	}
	names := []string{".env", ".gemini/.env", "GEMINI.md"}
	for _, memoryFile := range u.get("context.fileName").Array() {
		if filepath.IsLocal(memoryFile.Str) {
			names = append(names, memoryFile.Str)
		}
	}
	for _, dir := range ancestors {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// describeDistrust adds a note to the findings for an untrusted project, and a problem for each of its skills.
func (b *backend) describeDistrust(findings *server.Findings) {
	if b.user.distrust == "" {
		return
	}
	findings.Notes = append(findings.Notes,
		"The project's skills, subagents, memory files and settings are left out: "+b.user.distrust)
	for _, name := range skillFolders {
		paths, _ := skill.Find(filepath.Join(b.Workspace.Dir, name)) // which need not exist
		for _, path := range paths {
			findings.Problems = append(findings.Problems, probe.Problem{Path: path, Cause: b.user.distrust})
		}
	}
}
