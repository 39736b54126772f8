package evalset

import (
	"html"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"trigger-probe/internal/importer"
)

// A case's files become the working directory of an agent CLI. This file knows which of them would make that CLI,
// git, or a program that they start run code or read other files.

var (
	// cliNames hold settings, hooks, plugins, MCP servers, skills or agents of Claude Code, Codex, Gemini CLI,
	// OpenCode or Copilot.
	cliNames = importer.NewWordSet(`.claude .claude.json .claude-plugin .mcp.json .lsp.json .agents .codex .codex-plugin
		.cursor-plugin .gemini gemini-extension.json .opencode opencode.json opencode.jsonc tui.json tui.jsonc
		.copilot .plugin
		.github/agents .github/copilot .github/extensions .github/hooks .github/lsp.json .github/mcp.json
		.github/plugin .github/plugins .github/skills .vscode/mcp.json .devcontainer/devcontainer.json`)
	// gitNames can make git run a program.
	gitNames = importer.NewWordSet(".git .gitattributes .gitmodules .gitconfig .lfsconfig")
	// launcherNames decide what Bun or npx runs, and those start CLIs and MCP servers in the working directory.
	launcherNames = importer.NewWordSet("bunfig.toml .npmrc node_modules")

	envFile    = regexp.MustCompile(`^\.env(rc|\..*)?$`)
	envExample = regexp.MustCompile(`\.(example|sample|template)$`)
	// Windows looks for a program in the working directory first.
	windowsProgram = regexp.MustCompile(`^[^/]*\.(exe|com|bat|cmd)$`)
	// Windows drops a last dot or space, has short names such as GIT~1, and reads a colon as a stream or a drive.
	unportable = regexp.MustCompile(`[. ]$|~\d|[:*?"<>|\\[:cntrl:]]|` +
		`^(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|$)`)
)

// foldPath gives one spelling to the paths that a file system may take for the same.
func foldPath(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) { // macOS ignores some invisible characters
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKC.String(name))
}

// explainUnsafePath returns why a clean path may not be written into a working directory, or "".
func explainUnsafePath(name string) string {
	const maxPath = 1000
	const maxName = 255
	folded := foldPath(name)
	parts := strings.Split(folded, "/")
	isUnportable := func(part string) bool { return part == "" || len(part) > maxName || unportable.MatchString(part) }
	switch {
	case escapesDirectory(name):
		return "its path leads out of the working directory"
	case explainPrivatePath(name) != "":
		return explainPrivatePath(name)
	case len(name) > maxPath || slices.ContainsFunc(parts, isUnportable):
		return "its name is not safe on every system"
	case parts[len(parts)-1] == "head":
		return "it can make git take its directory for a repository"
	case windowsProgram.MatchString(folded):
		return "Windows could run it instead of an installed program"
	}
	return ""
}

// explainPrivatePath returns why a path may be neither read from a repository nor written, or "".
func explainPrivatePath(name string) string {
	parent := ""
	for part := range strings.SplitSeq(foldPath(name), "/") {
		part, _, _ = strings.Cut(part, ":")
		part = strings.TrimRight(part, ". ")
		switch {
		case gitNames[part]:
			return "it is git's own"
		case cliNames[part] || cliNames[parent+"/"+part]:
			return "it could bring an agent CLI's settings, hooks, plugins or MCP servers"
		case launcherNames[part]:
			return "it could change what a CLI or an MCP server runs"
		case envFile.MatchString(part) && !envExample.MatchString(part):
			return "a CLI could load its variables"
		}
		parent = part
	}
	return ""
}

// escapesDirectory reports whether a clean path leads out of the directory that it is relative to.
func escapesDirectory(name string) bool {
	first, _, _ := strings.Cut(foldPath(name), "/")
	return isAbsolute(name) || first == ".."
}

var absolutePath = regexp.MustCompile(`^(/|~/|[A-Za-z]:)`)

// isAbsolute reports whether a clean path is absolute on any system.
func isAbsolute(name string) bool { return absolutePath.MatchString(name) }

var (
	// memoryFile matches the files that a CLI reads by itself, with what they import.
	memoryFile = regexp.MustCompile(`^(claude|agents|gemini|context|.*[.-]instructions)(\.\w+)?\.md$`)
	importMark = regexp.MustCompile(`(?:^|[^\pL\pN])@(\S+)`)
	// An import is safe if it goes only down from its file, or has nothing of a path in it.
	downwardImport = regexp.MustCompile(`^(\./)?\w[\w-]*([./]\w[\w-]*)*[^\w/\\~<]*$`)
	pathMark       = regexp.MustCompile(`[/\\~<]`)
)

// findEscapingImports marks the memory files, and the files that they import, that may import from outside.
// It takes every "@" for an import and goes by base names, so that it does not depend on any CLI's parser.
func findEscapingImports(files []File) map[string]bool {
	var queue []File
	unread := map[string][]File{}
	for _, file := range files {
		base := path.Base(foldPath(file.Path))
		if memoryFile.MatchString(base) {
			queue = append(queue, file)
		} else {
			unread[base] = append(unread[base], file)
		}
	}
	const maxImports = 10_000 // beyond these, a file with any more counts as escaping
	imports := 0
	isEscaping := map[string]bool{}
	for i := 0; i < len(queue); i++ {
		text := html.UnescapeString(strings.ReplaceAll(string(queue[i].Data), "\x00", ""))
		matches := importMark.FindAllStringSubmatch(text, maxImports)
		imports += len(matches)
		if imports >= maxImports {
			isEscaping[queue[i].Path] = len(matches) > 0
			continue
		}
		for _, match := range matches {
			target := foldPath(match[1])
			if pathMark.MatchString(target) && !downwardImport.MatchString(target) {
				isEscaping[queue[i].Path] = true
			}
			for base := range unread {
				if strings.Contains(target, base) {
					queue = append(queue, unread[base]...)
					delete(unread, base)
				}
			}
		}
	}
	return isEscaping
}
