package codex

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
)

func (b *backend) gateFile() string { return b.Path("gate", "hook.sh") }

// deniedFolder is empty. What matters is that the sandbox denies something.
func (b *backend) deniedFolder() string { return b.Path("private") }

// writeGate writes the hook. Any ending but exit code 2, with a reason, would let the call run.
func (b *backend) writeGate() error {
	script := "cat > /dev/null\necho " + server.Quote(server.FirstRefusal) + " >&2\nexit 2\n"
	return errors.Join(b.Write(b.gateFile(), script), os.Mkdir(b.deniedFolder(), 0o700))
}

func (b *backend) gateCommand() string { return "/bin/sh " + server.Quote(b.gateFile()) }

func (b *backend) gateSetting() string {
	return fmt.Sprintf(`hooks.PreToolUse=[{matcher=".*",hooks=[{type="command",command=%s}]}]`,
		server.Encode(b.gateCommand()))
}

const profileName = "trigger-probe"

// setSandbox makes the sandbox read-only. A command that one of the user's rules allows would run outside it, unasked,
// if the sandbox did not also deny reading something.
func (b *backend) setSandbox(config *server.Edit) {
	config.Set("default_permissions", profileName)
	config.Set("permissions."+profileName+".filesystem", server.Object{":root": "read", b.deniedFolder(): "deny"})
}

// checkThread confirms the second layer, which an organisation's requirements could have replaced.
func (p *process) checkThread(thread gjson.Result, options threadOptions) error {
	switch {
	case thread.Get("activePermissionProfile.id").Str != profileName:
		return p.backend.GateFailure("it does not take a read-only sandbox")
	case thread.Get("approvalPolicy").Str != "untrusted" || thread.Get("approvalsReviewer").Str != "user":
		return p.backend.GateFailure("it would not ask for approvals")
	case options.standIn != nil && thread.Get("modelProvider").Str != standInProvider:
		return p.backend.GateFailure("it cannot be tried without calling the model")
	}
	return nil
}

func refusal(m server.Message) server.Object {
	switch m.Kind {
	case "item/commandExecution/requestApproval", "item/fileChange/requestApproval":
		return server.Object{"decision": "decline"}
	case "mcpServer/elicitation/request":
		return server.Object{"action": "decline"}
	}
	return nil
}

func (p *process) listHooks(ctx context.Context, dir string) ([]gjson.Result, error) {
	listed, err := p.Call(ctx, "hooks/list", server.Object{"cwds": []string{dir}})
	return listed.Get("data.0.hooks").Array(), err
}

func (p *process) isGate(hook gjson.Result) bool {
	return hook.Get("source").Str == "sessionFlags" && hook.Get("command").Str == p.backend.gateCommand()
}

// setHooks trusts the gate, which would be skipped without a word, and turns off the user's hooks that are not to run.
func (p *process) setHooks(
	ctx context.Context, config *server.Edit, dir string, runs func(server.HookKind) bool,
) error {
	hooks, err := p.listHooks(ctx, dir)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(hooks, p.isGate) {
		return p.backend.GateFailure("it does not load the hook")
	}
	states := server.Object{}
	for _, hook := range hooks {
		switch {
		case p.isGate(hook):
			states[hook.Get("key").Str] = server.Object{"enabled": true, "trusted_hash": hook.Get("currentHash").Str}
		case p.hooksOff || !runs(kindOf(hook)):
			states[hook.Get("key").Str] = server.Object{"enabled": false}
		}
	}
	config.Set(within("hooks.state"), states)
	return nil
}
