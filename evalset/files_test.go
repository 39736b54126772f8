package evalset

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func formatFiles(c Case) string {
	var parts []string
	for _, file := range c.Files {
		parts = append(parts, file.Path+"="+strings.TrimSpace(string(file.Data)))
	}
	return strings.Join(parts, " ")
}

func formatSetWith(fields string) string {
	return "[{id: one, query: a, should_trigger: true, " + fields + "}]"
}

func TestParseLeavesTheDiskToReadFiles(t *testing.T) {
	path := filepath.Join(examplesDir, "conversation", "tea.yaml")
	data, err := os.ReadFile(path)
	requireNoError(t, err)
	sets, err := Loader{}.Parse(path, data)
	requireNoError(t, err)
	c := &sets[0].Cases[2]
	assertEqual(t, "parsed", fmt.Sprint(formatFiles(*c), c.FilePaths, c.Git), "[shelf] true")
	requireNoError(t, Loader{}.ReadFiles(sets))
	assertEqual(t, "read", formatFiles(*c), "shelf/stock.txt=oolong, 50 g")
}

func TestUnsafeFilesAreLeftOutAndNamed(t *testing.T) {
	for _, name := range []string{
		"../up", "a/../../up", "/etc/passwd", `..\up`, `C:\up`, `\\host\share`, "~/up", ".",
		".git", ".git/config", "sub/.GIT/hooks/x", `sub\.git\config`, ".git./config", ".git /config", "GIT~1/config",
		".git::$INDEX_ALLOCATION/config", ".g\u200cit/config", ".gitattributes", "a/.gitmodules", "bare/HEAD",
		".claude/settings.json", "a/b/.Claude/skills/x/SKILL.md", ".claude/agents/x.md", ".mcp.json", ".MCP.JSON.",
		".claude-plugin/plugin.json", ".agents/skills/x/SKILL.md", ".agent\u017f/x", ".codex/config.toml",
		".gemini/settings.json", ".opencode/plugins/x.js", "opencode.jsonc", ".github/hooks/x.json",
		".github/copilot/settings.json", ".github/mcp.json", ".vscode/mcp.json", ".env", "app/.env.local",
		"bunfig.toml", ".npmrc", "node_modules/.bin/x", "git.exe", "nul.txt", "a\nb",
	} {
		c := parseCaseWith(t, "files: {kept: x, "+strconv.Quote(name)+": x}")
		assertEqual(t, name, formatFiles(c), "kept=x")
		assertMentions(t, c.Problems, strconv.Quote(name))
	}
}

func TestOrdinaryFilesAreKeptInOrder(t *testing.T) {
	c := parseCaseWith(t, `files: {'src\b.py': 1, ./.gitignore: 2, .github/workflows/ci.yml: 3, .env.example: 4,
		CLAUDE.md: "See @docs/a.md, mail me@example.com/x", docs/a.md: "@param x"}`)
	assertEqual(t, "files", formatFiles(c), ".env.example=4 .github/workflows/ci.yml=3 .gitignore=2 "+
		"CLAUDE.md=See @docs/a.md, mail me@example.com/x docs/a.md=@param x src/b.py=1")
	assertEqual(t, "problems", strings.Join(c.Problems, ""), "")
}

func TestFilesThatWouldCollideOrImportFromOutsideAreLeftOut(t *testing.T) {
	for files, expected := range map[string]string{
		`{a: 1, A: 2}`:                                   "a=1",
		`{a: 1, a/b: 2}`:                                 "a=1",
		`{a/b: 1, a: 2}`:                                 "a/b=1",
		`{CLAUDE.md: "See @/etc/passwd"}`:                "",
		`{sub/claude.local.md: "**@~/notes**"}`:          "",
		`{GEMINI.md: "@a/../../up"}`:                     "",
		`{AGENTS.md: "&#64;/etc/passwd"}`:                "",
		`{CLAUDE.md: "@a", a: "@b.md", b.md: "@../up"}`:  "CLAUDE.md=@a a=@b.md",
		`{CLAUDE.md: "@my\\ a.md", "my a.md": "@../up"}`: "my a.md=@../up",
	} {
		c := parseCaseWith(t, "files: "+files)
		assertEqual(t, files, formatFiles(c), expected)
		assertMentions(t, c.Problems, "is left out")
	}
}

func TestNamedPathsStayInTheRepository(t *testing.T) {
	const skill = "repo/.claude/skills/tea/"
	root := writeTree(t, map[string]string{
		"secret":                     "secret",
		"repo/.git/config":           "secret",
		"repo/.env":                  "secret",
		"repo/.claude/settings.json": "secret",
		"repo/shared.txt":            "shared",
		skill + "SKILL.md":           "",
		skill + "assets/menu":        "menu",
		skill + "evals/app/a":        "a",
		skill + "evals/app/.git/x":   "secret",
		skill + "evals/app/inside":   "-> ../../../../../shared.txt",
		skill + "evals/app/outside":  "-> ../../../../../../secret",
		skill + "evals/app/config":   "-> ../../../../../.git/config",
		skill + "evals/app/loop":     "-> .",
		skill + "evals/top":          "-> ../../../../..",
	})
	path := filepath.Join(root, skill, "evals", "set.yaml")
	for _, c := range []struct{ name, files, problem string }{
		{"assets/menu", "assets/menu=menu", ""},
		{"../../../../shared.txt", "shared.txt=shared", ""},
		{"app", "app/a=a app/inside=shared", `"app/outside" is left out: its path leads out`},
		{"gone", "", "does not exist"},
		{"../../../../../secret", "", "leads out"},
		{"top/secret", "", "leads out"},
		{filepath.Join(root, "secret"), "", "absolute"},
		{"app/config", "", "git's own"},
		{"../../../../.env", "", "variables"},
		{"../../../settings.json", "", "settings"},
	} {
		requireNoError(t, os.WriteFile(path, []byte(formatSetWith("files: ['"+c.name+"']")), 0o600))
		set, err := Load(path)
		requireNoError(t, err)
		assertEqual(t, c.name, formatFiles(set.Cases[0]), c.files)
		assertMentions(t, set.Cases[0].Problems, c.problem)
		if c.files != "" {
			continue
		}
		requireNoError(t, os.WriteFile(path, []byte(formatSetWith("history_file: '"+c.name+"'")), 0o600))
		set, err = Load(path)
		requireNoError(t, err)
		assertMentions(t, set.Cases[0].Problems, c.problem)
	}
}

func TestOutsideARepositoryPathsStayInTheSetsOrItsSkillsDirectory(t *testing.T) {
	root := writeTree(t, map[string]string{
		".git/HEAD":          "a home directory that is kept in git",
		"secret":             "secret",
		"loose/set.yaml":     formatSetWith("files: [a, ../secret]"),
		"loose/a":            "a",
		"tea/SKILL.md":       "",
		"tea/a":              "a",
		"tea/evals/set.yaml": formatSetWith("files: [a, ../../secret]"),
	})
	t.Setenv("HOME", root)
	t.Setenv("USERPROFILE", root)
	for _, name := range []string{"loose/set.yaml", "tea/evals/set.yaml"} {
		set, err := Load(filepath.Join(root, name))
		requireNoError(t, err)
		assertEqual(t, name, formatFiles(set.Cases[0]), "a=a")
		assertMentions(t, set.Cases[0].Problems, "leads out")
	}
}

func TestAFileThatCasesShareIsReadOnce(t *testing.T) {
	root := writeTree(t, map[string]string{
		"a": "a", "b": "b", "set.yaml": "positive: [{q: one, files: [a]}, {q: two, files: [a, b]}]",
	})
	set, err := Load(filepath.Join(root, "set.yaml"))
	requireNoError(t, err)
	if &set.Cases[0].Files[0].Data[0] != &set.Cases[1].Files[0].Data[0] {
		t.Error("the cases hold two copies")
	}
}

func TestPastALimitTheCaseIsNamed(t *testing.T) {
	long := "[{role: user, content: " + strings.Repeat("x", MaxHistoryBytes) + "}, {role: assistant, content: y}]"
	many := "[" + strings.Repeat("a, ", MaxFixtureFiles+1) + "]"
	root := writeTree(t, map[string]string{"large": "", "huge": ""})
	requireNoError(t, os.Truncate(filepath.Join(root, "large"), MaxFixtureBytes+1))
	requireNoError(t, os.Truncate(filepath.Join(root, "huge"), MaxTranscriptBytes+1))
	for fields, expected := range map[string]string{
		"files: [large]":     "its files are over the limit of 32 MiB",
		"history_file: huge": "its history_file is over the limit of 64 MiB",
		"files: " + many:     "its files are over the limit of 2000",
		"history: " + long:   "its history is over the limit",
	} {
		path := filepath.Join(root, "set.yaml")
		requireNoError(t, os.WriteFile(path, []byte(formatSetWith(fields)), 0o600))
		_, err := Load(path)
		assertError(t, fields, err, `set.yaml: line 1: the case "one": `+expected)
	}
}

func TestACaseDirectoryCannotLinkToAnOutsideFile(t *testing.T) {
	root := writeTree(t, map[string]string{
		"secret":                 "secret",
		"evals/one/prompt.md":    "-> ../../secret",
		"evals/one/graders/a.md": "---\n{type: tool_used, tool: Skill, input_match: tea}\n---\n",
	})
	_, err := Loader{}.Open(filepath.Join(root, "evals"))
	assertError(t, "a linked prompt", err, "escapes")
}
