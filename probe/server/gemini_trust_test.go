//go:build unix

package server_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"trigger-probe/internal/testkit"
	"trigger-probe/probe/server"
)

const untrustedDirectoryMessage = "Gemini CLI does not trust the directory "

func TestGeminiDoesNotMeasureASkillOfAnUntrustedProject(t *testing.T) {
	onEach(t, func(w *world) {
		w.unset("GEMINI_CLI_TRUST_WORKSPACE")
		w.installSkill(".gemini/skills", "sheet", "PROJECT-SKILL")
		w.installSkill(".agents/skills", "pdf", "PROJECT-COPY")
		w.Write("GEMINI.md", "PROJECT-MEMORY")
		w.Write(".gitignore", ".gemini\n")
		w.commit()
		w.script("Sum this column", loads("sheet"))
		w.Set("sheet", "Sum this column")
		project := w.Snapshot(".")
		args := []string{"--skill-name", "sheet", "--cwd", ".", "--runs-per-query", "1"}
		w.Measure(args...).Exits(2, untrustedDirectoryMessage+w.Dir, "/permissions", "GEMINI_CLI_TRUST_WORKSPACE=true")
		w.Measure("sweep", "--cwd", ".", "--check").Exits(2, untrustedDirectoryMessage)
		if requestCount := len(w.API.Requests()); requestCount > 0 {
			w.Errorf("%d requests were sent, expected none", requestCount)
		}

		// The user's own skills are still measured there, without anything of the project.
		w.firesWith(untrustedDirectoryMessage, "--cwd", ".")
		w.sent(map[string]bool{installedWording: true, "PROJECT-": false})
		if len(w.Snapshot(".")) != len(project) {
			w.Error("files were removed from the project")
		}

		w.WriteJSON(w.Home+"/.gemini/trustedFolders.json", server.Object{w.Dir: "TRUST_FOLDER"})
		w.Measure(args...).Exits(0).Lacks(untrustedDirectoryMessage).Has("recall", "1")
		w.sent(map[string]bool{"PROJECT-SKILL": true, "PROJECT-COPY": true, "PROJECT-MEMORY": true})
	}, "gemini")
}

func TestGeminiTrustAgreesWithTheCLI(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "gemini")
	for name, c := range map[string]struct {
		// rules is trustedFolders.json, with %[1]s for the project's parent and %[2]s for the project.
		rules, variable string
		disablesCheck   bool
		isTrusted       bool
	}{
		"no rule":                   {rules: `{"%[1]s/other": "TRUST_FOLDER", "%[2]s/sub": "TRUST_FOLDER"}`},
		"the parent of a sibling":   {rules: `{"%[1]s/tmp": "TRUST_PARENT"}`, isTrusted: true},
		"a longer rule denies":      {rules: `{"%[1]s": "TRUST_FOLDER", "%[2]s": "DO_NOT_TRUST"}`},
		"the first of equal length": {rules: `{"%[1]s/tmp": "TRUST_PARENT", "%[2]s": "DO_NOT_TRUST"}`, isTrusted: true},
		"the check is disabled":     {rules: `{"%[2]s": "DO_NOT_TRUST"}`, disablesCheck: true, isTrusted: true},
		"restricted mode":           {rules: `{"%[2]s": "TRUST_FOLDER"}`, variable: "GEMINI_RESTRICTED_MODE=true"},
		"the variable denies": {
			rules: `{"%[2]s": "TRUST_FOLDER"}`, disablesCheck: true, variable: "GEMINI_CLI_TRUST_WORKSPACE=false",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "gemini")
			w.unset("GEMINI_CLI_TRUST_WORKSPACE")
			w.Env = append(w.Env, strings.Fields(c.variable)...)
			w.Write(w.Home+"/.gemini/trustedFolders.json", fmt.Sprintf(c.rules, filepath.Dir(w.Dir), w.Dir))
			if c.disablesCheck {
				w.setting("security.folderTrust.enabled", false)
			}
			w.installSkill(".gemini/skills", "sheet", "PROJECT-SKILL")
			w.Write(".gemini/settings.json", `{"security": {"folderTrust": {"enabled": false}}}`)

			if isListed := strings.Contains(w.RunCLI("skills", "list"), "PROJECT-SKILL"); isListed != c.isTrusted {
				t.Errorf("Gemini CLI lists the skill: %v, expected %v", isListed, c.isTrusted)
			}
			result := w.Measure("skills", "--cwd", ".")
			isListed := result.Get(`skills.#(name=="sheet")`).Exists()
			if isListed != c.isTrusted || strings.Contains(result.Out, untrustedDirectoryMessage) == c.isTrusted {
				t.Errorf("listed: %v, expected %v\n%.2000s\n%.2000s", isListed, c.isTrusted, result.Err, result.Out)
			}
		})
	}
}
