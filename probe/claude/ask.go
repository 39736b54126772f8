package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

const (
	// answerTool is the one tool that a question offers. Its input is the answer.
	answerTool = "StructuredOutput"
	// answerTurns is above the five tries that the CLI gives a model to fit the schema.
	answerTurns = 8
)

// Ask implements probe.Asker.
func (d *Driver) Ask(ctx context.Context, w *probe.Workspace, question probe.Question) (probe.Answer, error) {
	dir, err := os.MkdirTemp(w.Scratch, "question-")
	if err != nil {
		return probe.Answer{}, err
	}
	defer os.RemoveAll(dir)
	how, err := d.questionLaunch(w, question.Model, filepath.Join(dir, "settings.json"))
	if err != nil {
		return probe.Answer{}, err
	}
	p, err := startProcess(w, how)
	if err != nil {
		return probe.Answer{}, err
	}
	defer p.close(exitGrace)
	if err := p.sendQuestion(ctx, question); err != nil {
		return probe.Answer{}, err
	}
	return p.awaitAnswer(ctx)
}

// questionLaunch starts a CLI with no tool, skill, memory file, hook or MCP server. The user's login still works.
func (d *Driver) questionLaunch(w *probe.Workspace, model, settingsFile string) (launch, error) {
	command, err := d.command()
	if err != nil {
		return launch{}, err
	}
	s := guardedSettings(nil)
	s.NoHooks = true
	s.Env["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1" // a second guard, beside the message's own, against @ mentions
	args := []string{"--safe-mode", "--tools=", "--strict-mcp-config"}
	if d.SettingSources != nil {
		args = append(args, "--setting-sources", *d.SettingSources)
	}
	line, err := commandLine(command, probe.Options{Model: model, MaxTurns: answerTurns}, s, settingsFile, args)
	return launch{line: line, dir: w.Dir}, err
}

// sendQuestion sends every part on stdin, where no length is too long and nothing needs quoting.
func (p *process) sendQuestion(ctx context.Context, question probe.Question) error {
	start := initialize()
	start.SystemPrompt = []string{question.System}
	start.Schema = question.Schema
	if _, err := p.ask(ctx, start); err != nil {
		return err
	}
	if err := p.confirmHooksOff(ctx); err != nil {
		return err
	}
	prompt := promptFor(question.Text)
	prompt.Verbatim = true
	p.send(prompt)
	return nil
}

// answering is what has been seen of a question's call.
type answering struct {
	model   string
	failure *routing.Failure
}

func (a *answering) observe(event probe.Event) {
	switch e := event.(type) {
	case probe.TurnBegan:
		a.model = strings.Clone(e.Model)
	case probe.Failed:
		a.failure = cmp.Or(a.failure, e.Failure)
	}
}

func (p *process) awaitAnswer(ctx context.Context) (probe.Answer, error) {
	var seen answering
	events := newTranslator(&probe.Listing{}, seen.observe)
	var line gjson.Result
	var err error
	for err == nil && seen.failure == nil && !events.finished {
		line, err = p.next(ctx, nil)
		events.read(line)
		if isRequest(line) {
			p.send(reply(line, toolRequestOf(line).tool == answerTool))
		}
	}
	events.stopTelling()
	p.interrupt(events)

	answer := probe.Answer{Model: seen.model, Billed: events.bill()}
	if err != nil && errors.Is(err, ctx.Err()) {
		return answer, probe.CutShort(ctx, "while the model was answering")
	}
	if err != nil {
		return answer, err
	}
	answer.Object, err = objectOf(line, seen.failure)
	return answer, err
}

// objectOf reads a call's last line. The CLI calls an answer in words a success.
func objectOf(result gjson.Result, failure *routing.Failure) (json.RawMessage, error) {
	object := result.Get("structured_output")
	switch {
	case result.Get("subtype").Str == "error_max_structured_output_retries":
		message := "the model's answer did not have the form that was asked for: " + result.Get("errors.0").Str
		return nil, &routing.Failure{Kind: probe.ErrInvalidObject, Message: text.Clip(message, driverkit.LongestMessage)}
	case failure != nil:
		failure.Message = strings.TrimSuffix(failure.Message, driverkit.ResumeAdvice) // nothing can be resumed
		return nil, failure
	case !object.IsObject():
		message := "the model answered in prose, not with the object that was asked for: " + result.Get("result").Str
		return nil, &routing.Failure{Kind: probe.ErrProse, Message: text.Clip(message, driverkit.LongestMessage)}
	}
	return json.RawMessage(object.Raw), nil
}
