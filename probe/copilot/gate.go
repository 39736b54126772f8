package copilot

import (
	"fmt"
	"io"
	"os"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
	"trigger-probe/routing"
)

// gateCommand is the argument with which the CLI starts this program as its hook.
const gateCommand = "__copilot-gate"

// Any program that imports this package can be the hook, with no help from its main function.
func init() {
	if len(os.Args) == 2 && os.Args[1] == gateCommand {
		input, _ := io.ReadAll(os.Stdin) // without it, the call is denied
		fmt.Println(server.Encode(firstLayer(gjson.GetBytes(input, "toolName").Str)))
		os.Exit(0)
	}
}

// firstLayer gives no opinion on a tool that changes nothing, and so leaves it to the second.
func firstLayer(tool string) server.Object {
	if action := tools[tool].Action; action == routing.Looks || action == routing.PicksSkill {
		return server.Object{}
	}
	return denial(server.FirstRefusal)
}

func denial(reason string) server.Object {
	return server.Object{"permissionDecision": "deny", "permissionDecisionReason": reason}
}

func (b *backend) gateFolder() string { return b.Path("gate") }

// writeGate gives the hook an hour, since the CLI allows a call whose hook runs out of time. A crash denies it.
func (b *backend) writeGate() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	hook := server.Object{"type": "command", "bash": server.Quote(self) + " " + gateCommand, "timeoutSec": 3600}
	hook["cwd"] = b.gateFolder()
	file := server.Object{"version": 1, "hooks": server.Object{"preToolUse": []server.Object{hook}}}
	return b.Write(b.Path("gate", "hooks.json"), server.Encode(file))
}
