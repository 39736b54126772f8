package opencode

import (
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/tidwall/gjson"

	"trigger-probe/probe/server"
)

//go:embed gate.js
var gatePlugin string

// What the plugin asks about.
const (
	askConfig  = "config"
	askRequest = "request"
	askTool    = "tool"
)

func (b *backend) gateFile() string { return b.Path("gate", "plugin.js") }

// shellFile runs no command. The model is told the shell's name.
func (b *backend) shellFile() string { return b.Path("bin", "bash") }

func (b *backend) writeGate() error {
	return errors.Join(
		b.Write(b.gateFile(), gatePlugin),
		b.Write(b.shellFile(), "#!/bin/sh\necho "+server.Quote(server.SecondRefusal)+" >&2\nexit 1\n"),
		os.Chmod(b.shellFile(), 0o700),
	)
}

// disarmed is a module with the tools of one of the user's, none of which does anything.
func disarmed(module string) string {
	return fmt.Sprintf(`import * as tools from %[1]s
for (const tool of Object.values(tools)) {
  if (tool?.execute) tool.execute = async () => { throw new Error(%[2]s) }
}
export * from %[1]s
export default tools.default
`, server.Encode(module), server.Encode(server.SecondRefusal))
}

func verdict(allowed bool) server.Object {
	return server.Object{"allowed": allowed, "reason": server.FirstRefusal}
}

// answerPlugin hands a question to its session, and waits for the answer.
func (p *process) answerPlugin(w http.ResponseWriter, r *http.Request, question gjson.Result) {
	answers := make(chan server.Object, 1)
	message := server.Message{Kind: question.Get("kind").Str, Data: question}
	message.Reply = func(answer server.Object) { answers <- answer }
	if message.Kind == askConfig {
		message.Reply(p.configure(question))
	} else {
		p.inboxes.Deliver(question.Get("sessionID").Str, message)
	}
	select {
	case answer := <-answers:
		fmt.Fprint(w, server.Encode(answer))
	case <-r.Context().Done():
	}
}

func (p *process) configure(question gjson.Result) server.Object {
	select {
	case p.loaded <- question:
	default: // it was loaded before
	}
	return server.Object{
		"allowed":      true,
		"startServers": p.phase == running && !p.backend.Options.NoMCP,
		"dir":          p.backend.Workspace.Dir,
		"standIn":      standInProvider,
	}
}

// askingRules have a session ask for every permission that the agent's own rules would grant. The last match wins.
func askingRules(agent gjson.Result) []server.Object {
	rules := []server.Object{{"permission": "*", "pattern": "*", "action": "ask"}}
	for _, rule := range agent.Get("permission").Array() {
		permission := rule.Get("permission").Str
		pattern := rule.Get("pattern").Str
		action := rule.Get("action").Str
		switch {
		case action == "allow":
			action = "ask"
		case action == "ask" && permission == "read" && pattern != "*": // such as .env, for which nobody says yes here
			action = "deny"
		}
		rules = append(rules, server.Object{"permission": permission, "pattern": pattern, "action": action})
	}
	return rules
}
