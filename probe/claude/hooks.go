package claude

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/hookrelay"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// userHook is one of the user's hooks, with what is to become of it.
type userHook struct {
	hookrelay.Hook
	name string
	use  probe.HookUse
	// isProgram is false for a hook that is a web request or a prompt.
	isProgram bool
}

// userHooks lists those that a plain session would run.
func (i *inspection) userHooks(mode probe.HookMode) []userHook {
	offBySetting, _ := i.settings.Get("disableAllHooks")
	allOff := mode == probe.NoHooks || offBySetting.Bool() || i.hooks.Get("safeMode").Exists()
	if i.hooks.Get("policy.disabledByPolicy").Bool() {
		return nil
	}
	direct := i.directCommands()
	var hooks []userHook
	for _, row := range i.hooks.Get("hooks").Array() {
		if allOff && !isManaged(row) || !runsAtStartup(row) {
			continue
		}
		hook := userHook{name: hookName(row), Hook: hookrelay.Hook{
			Event:      row.Get("event").Str,
			Command:    row.Get("commandText").Str,
			Timeout:    time.Duration(row.Get("timeout").Float() * float64(time.Second)),
			Background: row.Get("runsInBackground").Bool(),
		}}
		hook.isProgram = row.Get("type").Str == "command"
		hook.Direct = !hookrelay.CanStandIn || allOff || !hook.isProgram || direct.has(hook.Command)
		hook.use = useOf(hook.Hook, mode)
		hooks = append(hooks, hook)
	}
	return hooks
}

func hookName(row gjson.Result) string {
	source := cmp.Or(row.Get("pluginName").Str, sourceName(row.Get("source").Str))
	return row.Get("event").Str + " (" + strings.TrimSuffix(source, "@inline") + ")"
}

func isManaged(row gjson.Result) bool { return row.Get("source").Str == "policySettings" }

// runsAtStartup is false for a session hook that is only for a resumed, cleared or compacted session.
func runsAtStartup(row gjson.Result) bool {
	if row.Get("event").Str != hookrelay.SessionStart {
		return true
	}
	matches, err := regexp.MatchString(strings.ReplaceAll(row.Get("matcher").Str, ",", "|"), "startup")
	return matches || err != nil
}

func useOf(hook hookrelay.Hook, mode probe.HookMode) probe.HookUse {
	switch {
	case hookrelay.ShapesPrompt(hook.Event) && hook.Direct:
		return probe.HookNotReplayed
	case hook.Event == hookrelay.SessionStart:
		return probe.HookOnceABatch
	case hook.Event == hookrelay.UserPromptSubmit:
		return probe.HookOnceAQuery
	case mode == probe.AllHooks:
		return probe.HookEveryRun
	}
	return probe.HookOff
}

func anyHookRuns(hooks []userHook) bool {
	return slices.ContainsFunc(hooks, func(hook userHook) bool { return hook.use != probe.HookOff })
}

// describeHooks gives the hooks as a listing has them, and a digest of the commands of those that run.
func describeHooks(hooks []userHook) (listed []probe.Hook, digests map[string]string) {
	digests = map[string]string{}
	for _, hook := range hooks {
		// These run during start-up, before hooks can be turned off. Only a stand-in can hold them back.
		if hook.Event == "InstructionsLoaded" && hook.Direct && anyHookRuns(hooks) {
			hook.use = probe.HookNotReplayed
		}
		listed = append(listed, probe.Hook{Name: hook.name, Use: hook.use})
		if hook.use != probe.HookOff {
			digests[hook.name] = routing.Digest(digests[hook.name], hook.Command)
		}
	}
	return listed, digests
}

// commandForms maps each hook's "command" to whether the CLI starts it with no shell, and so with no stand-in.
type commandForms map[string]bool

// directCommands reads the hooks' own definitions, as the CLI's listing does not tell the two forms apart.
func (i *inspection) directCommands() commandForms {
	forms := commandForms{}
	for _, source := range i.settings {
		forms.add(source.JSON.Get("hooks"))
	}
	for _, plugin := range i.plugins() {
		for _, config := range componentsOf(plugin.dir, "hooks", "hooks/hooks.json") {
			forms.add(config)
		}
	}
	return forms
}

func (forms commandForms) add(config gjson.Result) {
	if command := config.Get("command"); command.Type == gjson.String {
		isDirect := config.Get("args").Exists() || config.Get("shell").Str == "powershell"
		forms[command.Str] = forms[command.Str] || isDirect
		return
	}
	if config.IsObject() || config.IsArray() {
		config.ForEach(func(_, child gjson.Result) bool {
			forms.add(child)
			return true
		})
	}
}

// has takes a command as the CLI lists it, which is with its arguments.
func (forms commandForms) has(listed string) bool {
	if isDirect, known := forms[listed]; known {
		return isDirect
	}
	for command, isDirect := range forms {
		if isDirect && strings.HasPrefix(listed, command+" ") {
			return true
		}
	}
	return false
}

// hooksStillOn reads a hooks listing that was taken with hooks turned off.
// It says which hooks would run all the same, other than those that shape the prompt, or is empty.
func hooksStillOn(listing gjson.Result) string {
	policy := listing.Get("policy")
	if !policy.Get("allDisabled").Bool() {
		return "the CLI does not confirm that your hooks are off, so no prompt is sent; update Claude Code, " +
			"or let them all run with --hooks all"
	}
	managed := int(policy.Get("policyHookCount").Int())
	for _, row := range listing.Get("hooks").Array() {
		if isManaged(row) && hookrelay.ShapesPrompt(row.Get("event").Str) {
			managed--
		}
	}
	if managed <= 0 || policy.Get("disabledByPolicy").Bool() {
		return ""
	}
	return fmt.Sprintf("your organisation's managed settings have hooks that cannot be turned off (%d), "+
		"so no prompt is sent; --hooks all lets every hook run to its end", managed)
}

// confirmHooksOff fails unless the CLI says that no further hook will run.
func (p *process) confirmHooksOff(ctx context.Context) error {
	listing, err := p.ask(ctx, request{Subtype: "get_hooks_listing"})
	if err != nil {
		return err
	}
	if cause := hooksStillOn(listing); cause != "" {
		return &routing.Failure{Kind: routing.ErrChanged, Message: cause}
	}
	return nil
}
