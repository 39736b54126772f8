package gemini

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/server"
)

// transcript follows the file in which the CLI saves a session. The protocol gives no call's arguments, and tells
// of a message's calls only one by one as they run. The file has the whole message before the first of them does.
type transcript struct {
	home    string
	session string
	offset  int64
	// opening is what the CLI tells the model before the prompt.
	opening string
	// untold are the model's messages that the run has not heard of. A message is saved again as it grows.
	untold []gjson.Result
	told   map[string]bool
}

func (t *transcript) path() (string, error) {
	pattern := filepath.Join(".gemini", "tmp", "*", "chats", "session-*-"+t.session[:min(8, len(t.session))]+".jsonl")
	found, _ := fs.Glob(os.DirFS(t.home), pattern)
	if len(found) == 0 {
		return "", errors.New("this version of Gemini CLI does not save its sessions in a known place")
	}
	return filepath.Join(t.home, found[len(found)-1]), nil
}

// readOn reads the lines that have been added.
func (t *transcript) readOn() error {
	path, err := t.path()
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReader(io.NewSectionReader(file, t.offset, 1<<62))
	for {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) { // a line without its end is still being written
			return nil
		}
		if err != nil {
			return err
		}
		t.offset += int64(len(line))
		t.add(gjson.Parse(line))
	}
}

func (t *transcript) add(row gjson.Result) {
	id := row.Get("id").Str
	if row.Get("type").Str == "user" && t.opening == "" {
		t.opening = row.Get("content.0.text").Str
	}
	if row.Get("type").Str != "gemini" || t.told[id] {
		return
	}
	if i := slices.IndexFunc(t.untold, func(m gjson.Result) bool { return m.Get("id").Str == id }); i >= 0 {
		t.untold[i] = row
	} else {
		t.untold = append(t.untold, row)
	}
}

// takeWhole gives the untold messages that are whole. The last one's calls may be yet to come, until the prompt ends.
func (t *transcript) takeWhole(promptHasEnded bool) []gjson.Result {
	count := len(t.untold)
	if count > 0 && !promptHasEnded && !t.untold[count-1].Get("toolCalls.0").Exists() {
		count--
	}
	whole := t.untold[:count]
	t.untold = t.untold[count:]
	for _, message := range whole {
		t.told[message.Get("id").Str] = true
	}
	return whole
}

// withHistory saves a session that has only the earlier turns, beside this one, for the CLI to load.
func (t *transcript) withHistory(history []probe.Message) (*transcript, error) {
	beside, err := t.path()
	if err != nil {
		return nil, err
	}
	saved := &transcript{home: t.home, session: strings.ToLower(rand.Text()), told: map[string]bool{}}
	now := time.Now().UTC().Format(time.RFC3339)
	rows := []server.Object{
		{"sessionId": saved.session, "projectHash": "none", "startTime": now, "lastUpdated": now, "kind": "main"},
	}
	toolOf := map[string]string{}
	for i, turn := range history {
		id := fmt.Sprint("earlier-", i)
		saved.told[id] = true
		kind := "user"
		if turn.Role != "user" {
			kind = "gemini"
		}
		rows = append(rows, server.Object{"id": id, "timestamp": now, "type": kind, "content": partsOf(turn, toolOf)})
	}
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(server.Encode(row) + "\n")
	}
	name := "session-" + time.Now().UTC().Format("2006-01-02T15-04") + "-" + saved.session[:8] + ".jsonl"
	return saved, os.WriteFile(filepath.Join(filepath.Dir(beside), name), []byte(text.String()), 0o600)
}

// partsOf also notes each call's tool, by which a later result must be named.
func partsOf(turn probe.Message, toolOf map[string]string) []server.Object {
	var parts []server.Object
	for _, block := range turn.Blocks {
		switch block.Type {
		case "tool_use":
			toolOf[block.ID] = block.Name
			call := server.Object{"id": block.ID, "name": block.Name, "args": block.Input}
			parts = append(parts, server.Object{"functionCall": call})
		case "tool_result":
			key := "output"
			if block.IsError {
				key = "error"
			}
			result := server.Object{
				"id": block.ToolUseID, "name": toolOf[block.ToolUseID], "response": server.Object{key: block.Text},
			}
			parts = append(parts, server.Object{"functionResponse": result})
		default:
			parts = append(parts, server.Object{"text": asPlainText(block.Text)})
		}
	}
	return parts
}

// asPlainText keeps the CLI from taking a text for a command: it would run that in a prompt, and drop it from
// a history. A word joiner, which is invisible, goes before the mark.
func asPlainText(text string) string {
	start := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
	if start != "" && strings.ContainsAny(start[:1], "/$?") {
		return "\u2060" + text
	}
	return text
}
