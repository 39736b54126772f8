package batch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"trigger-probe/internal/skill"
	"trigger-probe/probe"
)

var (
	// inertKeys of settings and plugin manifests reach neither the request nor the tool guard.
	inertKeys = []string{
		"$schema", "permissions.allow", "statusLine",
		"version", "description", "author", "homepage", "repository", "license", "keywords",
	}
	// promptHookEvents are those that run under PromptHooks in any of the CLIs, in lower case.
	promptHookEvents = []string{"sessionstart", "userpromptsubmit", "userpromptsubmitted", "beforeagent"}
)

// findChangedConditions returns the changed files that shape every request, and so can affect every eval set.
func (b *baseCommit) findChangedConditions(env Environment, history *skillHistory) ([]string, error) {
	files := b.listConditionFiles(env, history)
	hasMainAgent := slices.ContainsFunc(files, func(file conditionFile) bool {
		return file.kind == settingsFile && gjson.GetBytes(readWorkingFile(file.path), "agent").Exists()
	})
	var changed []string
	isSeen := map[conditionFile]bool{}
	for i := 0; i < len(files); i++ {
		file := files[i]
		if file.kind == agentFile && hasMainAgent { // its body may be the system prompt
			file.kind = memoryFile
		}
		if isSeen[file] || !skill.Within(b.repo.Root, file.path) {
			continue
		}
		isSeen[file] = true
		content := extractCondition(file, readWorkingFile(file.path), env.Hooks)
		files = append(files, b.findReferencedFiles(file, content)...)
		if !b.isPathChanged(file.path) {
			continue
		}
		before, err := b.readFile(file.path, skill.MaxSize)
		if err != nil {
			return nil, err
		}
		isNewPlugin := before == nil && file.path == skill.ManifestPath(file.rootDir) // its skills count as new skills
		if !isNewPlugin && content != extractCondition(file, before, env.Hooks) {
			changed = append(changed, b.formatPath(file.path))
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// readWorkingFile returns nil for a file that is deleted or too large, as readFile does at the base.
func readWorkingFile(path string) []byte {
	data, _ := skill.ReadLimited(path, skill.MaxSize)
	return data
}

// isPathChanged reports whether git has a change in the file that a path leads to, or in a symlink or a submodule on
// the way. That leaves out ignored files, which no commit has.
func (b *baseCommit) isPathChanged(path string) bool {
	resolved, _ := skill.Resolve(path)
	resolvedAtBase := b.snapshot.EvalSymlinks(path)
	return slices.ContainsFunc(b.changedPaths, func(changed string) bool {
		return skill.Within(changed, path) || skill.Within(changed, resolved) || skill.Within(changed, resolvedAtBase)
	})
}

// extractCondition returns the part of a file that can affect routing, without its layout.
func extractCondition(file conditionFile, data []byte, hooks probe.HookMode) string {
	data = bytes.TrimSpace(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
	switch {
	case len(data) == 0:
		return ""
	case file.kind == commandFile || file.kind == agentFile:
		parsed := skill.Parse(file.path, data)
		return fmt.Sprint(parsed.Name(), parsed.Listed(), parsed.ManualOnly(), parsed.Front.Get("tools").Strings())
	case file.kind == settingsFile && gjson.ValidBytes(data):
		return normalizeSettings(data, hooks)
	}
	return string(data)
}

// normalizeSettings removes the inert keys and the hooks that do not run, and sorts the other keys.
func normalizeSettings(data []byte, hooks probe.HookMode) string {
	keys := slices.Clone(inertKeys)
	for event, handlers := range gjson.GetBytes(data, "hooks").Map() {
		isPromptHook := slices.Contains(promptHookEvents, strings.ToLower(event))
		if handlers.IsArray() && (hooks == probe.NoHooks || hooks != probe.AllHooks && !isPromptHook) {
			keys = append(keys, "hooks."+gjson.Escape(event))
		}
	}
	for _, key := range keys {
		data, _ = sjson.DeleteBytes(data, key) // the keys are valid paths
	}
	for _, key := range []string{"permissions", "hooks"} {
		if gjson.GetBytes(data, key+"|@ugly").Raw == "{}" {
			data, _ = sjson.DeleteBytes(data, key)
		}
	}
	return strings.TrimSuffix(string(pretty.Ugly(pretty.PrettyOptions(data, &pretty.Options{SortKeys: true}))), "{}")
}
