// Package transcript reads the sessions that Claude Code saves: one JSON object on each line, here called a row.
//
// [Scan] gives the rows, a [Tree] follows their links, and [Turns] says what a person typed and which skills were
// called. All three take a file of any size in one pass.
package transcript

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLineBytes is the longest line that is read. It is twice the largest request that the API takes.
const MaxLineBytes = 64 << 20

// The types of row that are read. Others, such as progress and api-request-blob, repeat what these hold.
const (
	User       = "user"
	Assistant  = "assistant"
	attachment = "attachment"
	system     = "system"
)

// Row is one line. Its strings are parts of that line, so clone any that is kept for long.
type Row struct {
	Line   int // from 1
	Type   string
	UUID   string
	Parent gjson.Result // missing, null or the UUID of the row before
	// InSubagent is set for a row of a subagent's conversation.
	InSubagent bool
	Cwd        string

	message    gjson.Result
	attachment gjson.Result
	note       gjson.Result // the content of a system row
	time       string
	promptID   string
	origin     string
	isMeta     bool // the CLI wrote it, as it does a skill's body
	isSummary  bool
	isAPIError bool
	isFromTool bool
}

// Scan calls visit for each row, until that fails. It returns how many lines are no JSON object, or are too long.
func Scan(r io.Reader, visit func(*Row) error) (unreadable int, err error) {
	lines := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)
	for number := 1; ; number++ {
		line, readErr := readLine(lines)
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return unreadable, readErr
		}
		line = strings.TrimSpace(line)
		if isObject(line) {
			row := parseRow(line)
			row.Line = number
			err = visit(row)
		} else if line != "" {
			unreadable++
		}
		if err != nil || readErr != nil {
			return unreadable, err
		}
	}
}

// readLine gives something that is no JSON in place of a line that is too long.
func readLine(lines *bufio.Reader) (string, error) {
	var parts []string
	size := 0
	for {
		part, err := lines.ReadSlice('\n')
		size += len(part)
		if size > MaxLineBytes {
			parts = []string{"too long"}
		} else {
			parts = append(parts, string(part))
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return strings.Join(parts, ""), err
		}
	}
}

func isObject(line string) bool {
	// gjson is several times faster, but recurses without a bound.
	const mostBrackets = 10_000
	switch {
	case !strings.HasPrefix(line, "{"):
		return false
	case strings.Count(line, "[")+strings.Count(line, "{") > mostBrackets:
		return json.Valid([]byte(line))
	}
	return gjson.Valid(line)
}

func parseRow(line string) *Row {
	row := &Row{}
	gjson.Parse(line).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			row.Type = value.Str
		case "uuid":
			row.UUID = value.Str
		case "parentUuid":
			row.Parent = value
		case "isSidechain":
			row.InSubagent = value.Bool()
		case "cwd":
			row.Cwd = value.Str
		case "message":
			row.message = value
		case "attachment":
			row.attachment = value
		case "content":
			row.note = value
		case "timestamp":
			row.time = value.Str
		case "promptId":
			row.promptID = value.Str
		case "origin":
			row.origin = value.Get("kind").Str
		case "isMeta":
			row.isMeta = value.Bool()
		case "isCompactSummary":
			row.isSummary = value.Bool()
		case "isApiErrorMessage":
			row.isAPIError = value.Bool()
		case "sourceToolUseID":
			row.isFromTool = true
		}
		return true
	})
	return row
}

// IsMessage reports whether the row is the user's or the assistant's, whoever wrote it.
func (r *Row) IsMessage() bool { return r.Type == User || r.Type == Assistant }

// IsSaid reports whether the row is a message that the CLI did not make up or add.
func (r *Row) IsSaid() bool {
	isMadeUp := r.isAPIError || r.Type == Assistant && r.message.Get("model").Str == "<synthetic>"
	return r.IsMessage() && !r.isMeta && !isMadeUp
}

// MessageID is shared by the rows of one message of the assistant.
func (r *Row) MessageID() string { return r.message.Get("id").Str }

// Content is a message's text, or its list of blocks.
func (r *Row) Content() gjson.Result { return r.message.Get("content") }
