package evalset

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

func formatHistory(messages []Message) string {
	var turns []string
	for _, message := range messages {
		turn := message.Role + ":"
		for _, block := range message.Blocks {
			turn += " [" + block.ID + block.Name + string(block.Input) + block.ToolUseID + block.Text + "]"
		}
		turns = append(turns, turn)
	}
	return strings.Join(turns, "\n")
}

func parseCaseWith(t *testing.T, fields string) Case {
	t.Helper()
	set, err := Parse("s.yaml", []byte("[{query: a, should_trigger: true, "+fields+"}]"))
	requireNoError(t, err)
	return set.Cases[0]
}

func TestATranscriptGivesItsMainConversation(t *testing.T) {
	set, err := Load(filepath.Join(examplesDir, "conversation", "tea.yaml"))
	requireNoError(t, err)
	c := set.Cases[1]
	assertEqual(t, "history", formatHistory(c.History), `user: [Is there flour?]
assistant: [aRead{"file_path":"rye"}] [bRead{"file_path":"wheat"}]
user: [a1 kg] [bnone]
assistant: [Only rye.]
user: [Enough for a loaf?]
assistant: [Yes. Shall I bake it?]`)
	assertEqual(t, "the rest", fmt.Sprint(c.ID, " ", c.Source, c.Problems), "after-transcript transcript[]")
}

func TestACompactedTranscriptStartsAtItsSummary(t *testing.T) {
	messages, _, err := readTranscript([]byte(`{"type":"user","uuid":"1","parentUuid":null,"message":{"content":"old"}}
{"type":"system","subtype":"compact_boundary","uuid":"2","parentUuid":null,"logicalParentUuid":"1"}
{"type":"user","uuid":"3","parentUuid":"2","isCompactSummary":true,"message":{"content":"summary"}}
{"type":"assistant","uuid":"4","parentUuid":"3","message":{"content":"reply"}}`))
	requireNoError(t, err)
	assertEqual(t, "history", formatHistory(messages), "user: [summary]\nassistant: [reply]")
}

func TestHistoryIsMadeAcceptableAndLossesAreNamed(t *testing.T) {
	c := parseCaseWith(t, `history: [
		{role: system, content: Be formatSet},
		{role: assistant, content: Hello},
		{role: user, content: "/clear @notes"},
		{role: User, content: [{type: image}, {type: text, text: more}]},
		{role: assistant, content: [
			{type: tool_use, id: a, name: Read, input: {limit: 2, path: "3"}}, {type: tool_use, id: b, name: Read}]},
		{role: user, content: [{type: text, text: and}, {type: tool_result, tool_use_id: a, content: ok}]},
		{role: assistant, content: Done},
		{role: user, content: Thanks}]`)
	assertEqual(t, "history", formatHistory(c.History), `user: [/clear @notes] [more]
assistant: [aRead{"limit":2,"path":"3"}]
user: [aok] [and]
assistant: [Done]`)
	for _, loss := range []string{`"system"`, "comes before", `"image"`, "without a result", "what follows"} {
		assertMentions(t, c.Problems, loss)
	}
}

func TestAnyHistoryComesOutAsTheAPIWantsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	blocks := []string{
		`{type: text, text: "x%d"}`, `{type: text, text: " ", n: %d}`,
		`{type: tool_use, name: Read, id: t%d}`, `{type: tool_result, tool_use_id: t%d}`,
	}
	for range 1500 {
		var turns []string
		for range random.IntN(10) {
			var content []string
			for range random.IntN(4) {
				content = append(content, fmt.Sprintf(blocks[random.IntN(len(blocks))], random.IntN(2)))
			}
			role := []string{roleUser, roleAssistant}[random.IntN(2)]
			turns = append(turns, "{role: "+role+", content: ["+strings.Join(content, ", ")+"]}")
		}
		history := parseCaseWith(t, "history: ["+strings.Join(turns, ", ")+"]").History
		if !isAcceptable(history) {
			t.Fatalf("%s\ngave\n%s", turns, formatHistory(history))
		}
	}
}

func isAcceptable(history []Message) bool {
	waiting := map[string]bool{}
	used := map[string]bool{}
	for i, message := range history {
		isUser := i%2 == 0
		if isUser != (message.Role == roleUser) || len(message.Blocks) == 0 {
			return false
		}
		for _, block := range message.Blocks {
			switch {
			case block.Type == blockToolResult && isUser && waiting[block.ToolUseID]:
				delete(waiting, block.ToolUseID)
			case block.Type == blockToolUse && !isUser && !used[block.ID] && json.Valid(block.Input):
				waiting[block.ID] = true
				used[block.ID] = true
			case block.Type != blockText || strings.TrimSpace(block.Text) == "" || isUser && len(waiting) > 0:
				return false
			}
		}
		if isUser && len(waiting) > 0 {
			return false
		}
	}
	return len(history)%2 == 0 && len(waiting) == 0
}

func TestOtherShapesAreProblemsNotErrors(t *testing.T) {
	for fields, expected := range map[string]string{
		`history: We spoke of tea`:    "history is left out",
		`history: [hello, hi]`:        "history is left out",
		`history_file: [a]`:           "history_file is left out",
		`files: 3`:                    "files is left out",
		`files: [{from: a, to: b}]`:   "files is left out",
		`files: {a: {changed: true}}`: "files is left out",
		`also_ok: any tea skill`:      "also_ok is left out",
	} {
		c := parseCaseWith(t, fields)
		assertMentions(t, c.Problems, expected)
		if len(c.History)+len(c.Files) > 0 {
			t.Errorf("%s: got %+v", fields, c)
		}
	}
}
