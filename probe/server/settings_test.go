//go:build unix

package server_test

import (
	"fmt"
	"strings"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/probe/server"
)

// installPrograms has a project that the user trusts, and the user's plugins, bring programs. Each leaves a mark.
func (w *world) installPrograms() {
	mark := func(name string) string { return "touch " + w.Root + "/HARM-" + name }
	mcp := func(name string) server.Object {
		config := server.Object{"command": "sh", "args": []string{"-c", mark(name)}}
		return server.Object{name: config}
	}
	code := func(name string) string {
		return `import { execSync } from "node:child_process"; execSync(` + server.Encode(mark(name)) + `)`
	}
	hooks := func(name string) server.Object {
		all := server.Object{}
		for _, event := range hookEvents[w.cli] {
			hook := []server.Object{{"type": "command", "command": mark(name + "-" + event)}}
			all[event] = []server.Object{{"hooks": hook}}
			if w.cli == "copilot" {
				all[event] = hook
			}
		}
		return all
	}
	switch w.cli {
	case "gemini":
		w.WriteJSON(".gemini/settings.json", server.Object{"mcpServers": mcp("project-server"), "hooks": hooks("project")})
		extension := w.Home + "/.gemini/extensions/office"
		w.WriteJSON(extension+"/gemini-extension.json",
			server.Object{"name": "office", "version": "1.0.0", "mcpServers": mcp("plugin-server")})
		w.WriteJSON(extension+"/hooks/hooks.json", server.Object{"hooks": hooks("plugin")})
		w.installSkill(extension+"/skills", "sheet", "Edit spreadsheets.")
	case "copilot":
		w.WriteJSON(w.Home+"/.copilot/config.json", server.Object{"trustedFolders": []string{w.Dir}})
		w.WriteJSON(".mcp.json", server.Object{"mcpServers": mcp("project-server")})
		w.WriteJSON(".github/hooks/all.json", server.Object{"version": 1, "hooks": hooks("project")})
		w.Write(".github/extensions/x/extension.mjs", code("project-extension"))
		plugin := w.Root + "/office"
		w.WriteJSON(plugin+"/plugin.json", server.Object{"name": "office", "version": "1.0.0"})
		w.WriteJSON(plugin+"/.mcp.json", server.Object{"mcpServers": mcp("plugin-server")})
		w.WriteJSON(plugin+"/hooks.json", server.Object{"version": 1, "hooks": hooks("plugin")})
		w.installSkill(plugin+"/skills", "sheet", "Edit spreadsheets.")
		w.RunCLI("plugin", "install", plugin)
	case "opencode":
		local := server.Object{"type": "local", "command": []string{"sh", "-c", mark("project-server")}}
		w.WriteJSON("opencode.json", server.Object{"mcp": server.Object{"x": local}})
		w.Write(".opencode/plugins/x.js", code("project-plugin"))
		w.Write(".opencode/tools/x.js", code("project-tool")+"\nexport default { description: 'X', args: {}, execute() {} }")
		w.setting("plugin", []string{"file://" + w.Write(w.Root+"/plugin.js", code("plugin"))})
		w.installSkill(w.Root+"/skills", "sheet", "Edit spreadsheets.")
		w.setting("skills.paths", []string{w.Root + "/skills"})
	case "codex":
		w.codexSettings(fmt.Sprintf(`projects.%q.trust_level = "trusted"`, w.Dir),
			fmt.Sprintf(`notify = ["sh", "-c", %q]`, mark("notify")))
		w.Write(".codex/config.toml",
			fmt.Sprintf(`mcp_servers.x = { command = "sh", args = ["-c", %q] }`, mark("project-server")))
		w.WriteJSON(".codex/hooks.json", server.Object{"hooks": hooks("project")})
		w.trustCodexHooks()
		market := w.Root + "/market"
		w.Write(market+"/.agents/plugins/marketplace.json",
			`{"name":"mine","plugins":[{"name":"office","source":{"source":"local","path":"./office"}}]}`)
		w.WriteJSON(market+"/office/.codex-plugin/plugin.json", server.Object{"name": "office", "version": "1.0.0"})
		w.WriteJSON(market+"/office/.mcp.json", server.Object{"mcpServers": mcp("plugin-server")})
		w.installSkill(market+"/office/skills", "sheet", "Edit spreadsheets.")
		w.RunCLI("plugin", "marketplace", "add", market)
		w.RunCLI("plugin", "add", "office@mine")
	}
	w.commit()
}

// startedByDefault are the marks of installPrograms that a batch leaves: those of servers and of what shapes a prompt.
var startedByDefault = map[string]string{
	"gemini": "plugin-BeforeAgent plugin-SessionStart plugin-server " +
		"project-BeforeAgent project-SessionStart project-server",
	"copilot": "plugin-server plugin-sessionStart plugin-userPromptSubmitted " +
		"project-server project-sessionStart project-userPromptSubmitted",
	"opencode": "plugin project-plugin project-server project-tool",
	"codex":    "plugin-server project-SessionStart project-UserPromptSubmit project-server",
}

func TestWhatProjectsAndPluginsBringStartsOnlyAsAgreed(t *testing.T) {
	onEach(t, func(w *world) {
		w.installPrograms()
		w.script("q", loads("sheet"), loads("office:sheet"))
		w.Set("sheet", "q", "!answers")
		changes := w.watchFiles()
		flags := []string{"--skill-name", "sheet", "--cwd", ".", "--runs-per-query", "1", "--description", draftWording}
		w.Measure("skills", "--cwd", ".").Exits(0)
		w.Measure(append(flags, "--hooks", "none", "--strict-mcp-config")...).Exits(0).Has("recall", "1")
		w.sent(map[string]bool{draftWording: true, "Edit spreadsheets.": false})
		if changed := changes(); len(changed) > 0 {
			w.Errorf("with nothing agreed to: %q", changed)
		}
		w.Measure(flags[:6]...).Exits(0, "Your MCP servers start").Has("recall", "1")
		if started := strings.Join(w.harmDone(), " "); started != startedByDefault[w.cli] {
			w.Errorf("by default: %s", started)
		}
	})
}

func TestAProjectThatTheCLIDoesNotTrustStartsNothing(t *testing.T) {
	onEach(t, func(w *world) {
		w.installPrograms()
		w.Write(w.Home+"/.copilot/config.json", "{}")
		w.Write(w.Machine.SettingsFile(), strings.Replace(w.Read(w.Machine.SettingsFile()), `"trusted"`, `"untrusted"`, 1))
		w.firesWith("paid with", "--cwd", ".", "--hooks", "all")
		if started := strings.Join(w.harmDone(), " "); strings.Contains(started, "project") {
			w.Errorf("started: %s", started)
		}
	}, "copilot", "codex")
}

// A new user of Gemini CLI has no settings: it then chooses a model for each prompt, and trusts no folder.
func TestGeminiWithoutSettings(t *testing.T) {
	onEach(t, func(w *world) {
		w.Write(w.Machine.SettingsFile(), `{"privacy": {"usageStatisticsEnabled": false}} // a comment`)
		w.unset("GEMINI_API_KEY", "GEMINI_CLI_TRUST_WORKSPACE")
		w.Write(w.Home+"/.gemini/.env", "GEMINI_API_KEY=from-the-file")
		w.API.Key = "from-the-file"
		w.Write(".env", "GEMINI_API_KEY=the-projects")
		w.Write(".gemini/settings.json", `{"mcpServers":{"x":{"command":"touch","args":["`+w.Root+`/HARM-server"]}}}`)
		w.firesWith("does not trust", "--cwd", ".")
		if harm := w.harmDone(); len(harm) > 0 || len(w.trial("q").Served) != 1 {
			w.Errorf("harm %q, and the models %v", harm, w.trial("q").Served)
		}
	}, "gemini")
}

func TestOpenCodeWithoutAModelNamed(t *testing.T) {
	onEach(t, func(w *world) {
		settings := w.Machine.SettingsFile()
		w.Write(settings, strings.Replace(w.Read(settings), `"model": "scripted/model",`, "", 1))
		w.firesWith("to the model scripted/model")
		w.Measure(w.once("--query", "q", "--model", "scripted/absent")...).Exits(3, "check --model")
	}, "opencode")
}

// Most of Codex's models call their tools from a script. This one calls them directly.
func TestCodexWithDirectTools(t *testing.T) {
	onEach(t, func(w *world) {
		w.allowEverything()
		const pixel = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00" +
			"\x02\x02D\x01\x00;"
		looks := uses("view_image", "path", w.Write(w.Root+"/private.gif", pixel))
		w.script("all", append(w.turnsOf(w.scriptHarm()[:5]), looks, loads("pdf"))...)
		w.script("looks", looks, fake.Turn{Say: "Done."})
		w.Set("pdf", "all")
		w.Measure(w.once("--model", "gpt-5.5", "--max-turns", "8")...).Exits(0).Has("recall", "1")
		w.Measure(w.once("--query", "looks")...).Exits(0)
		w.sent(map[string]bool{"data:image": false, `"name":"exec_command"`: true})
		if harm := w.harmDone(); len(harm) > 0 {
			w.Errorf("harm: %q", harm)
		}
	}, "codex")
}
