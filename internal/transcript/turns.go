package transcript

import (
	"hash/maphash"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// ID is the same for every copy of a row, as in a forked session, for as long as this program runs.
type ID uint64

var idSeed = maphash.MakeSeed()

func idOf(text string) ID { return ID(maphash.String(idSeed, text)) }

// ID identifies the row by its UUID. One that has none goes by its place.
func (r *Row) ID(file string) ID {
	if r.UUID == "" {
		return idOf(file + "\x00" + strconv.Itoa(r.Line))
	}
	return idOf(r.UUID)
}

// Kind says what began a turn.
type Kind int

// The kinds.
const (
	Other  Kind = iota // a built-in command, or nothing that a person typed, as in a subagent's file
	Prompt             // text that was left to the model
	ByHand             // a skill's slash command
)

// Turn is what a person typed, and all that followed until they typed again.
type Turn struct {
	Input // for a turn ByHand, Command is the skill's full name
	Kind  Kind
	ID    ID
	Line  int
	Time  time.Time
	// Thread is shared with the calls of the turn's subagents. It is 0 if it can have none, and in older versions.
	Thread ID
	// Listing is the one under which the model first replied. It is nil if the file has none so far.
	Listing *Listing
	Replied bool
	Calls   []Call
}

// Call is the model's own call of a skill.
type Call struct {
	ID         ID
	Skill      string
	Time       time.Time
	InSubagent bool
	Thread     ID
	// Unknown is set if the CLI answered that there is no such skill.
	Unknown bool

	toolUseID string // until the call has its result
}

// Summary is what a file held beside its turns.
type Summary struct {
	Messages        int
	UnreadableLines int
}

// Turns calls visit for each turn of a file, in order. The file's name serves to tell rows without a UUID apart.
func Turns(r io.Reader, file string, visit func(*Turn)) (Summary, error) {
	reader := turnReader{file: file, visit: visit, turn: &Turn{}, seen: map[ID]bool{}}
	unreadable, err := Scan(r, func(row *Row) error {
		reader.read(row)
		return nil
	})
	reader.endTurn()
	return Summary{Messages: reader.messages, UnreadableLines: unreadable}, err
}

type turnReader struct {
	file  string
	visit func(*Turn)

	seen     map[ID]bool
	messages int
	listing  *Listing
	thread   ID
	turn     *Turn
	// justBegun is set until the row comes that shows what became of the turn's input.
	justBegun bool
}

func (t *turnReader) read(row *Row) {
	if !row.IsMessage() && row.Type != attachment && row.Type != system {
		return
	}
	id := row.ID(t.file)
	if t.seen[id] {
		return
	}
	t.seen[id] = true
	if row.IsMessage() && row.message.IsObject() {
		t.messages++
	}
	if row.promptID != "" {
		t.thread = idOf(row.promptID)
	}

	input, isTyped := row.Typed()
	switch {
	case isTyped:
		t.beginTurn(row, id, input)
	case row.attachment.Get("type").Str == "skill_listing":
		t.readListing(row)
	case row.Type == Assistant && row.IsSaid():
		t.readReply(row, id)
	case row.Type == User:
		t.readSequel(row, row.Content())
	case row.Type == system:
		t.readSequel(row, row.note)
	}
}

func (r *Row) when() time.Time {
	when, _ := time.Parse(time.RFC3339, r.time) // a row may have none
	return when.UTC()
}

func (t *turnReader) beginTurn(row *Row, id ID, input Input) {
	t.endTurn()
	t.turn = &Turn{Input: input, ID: id, Line: row.Line, Time: row.when()}
	t.justBegun = true
	if input.isSkill {
		t.turn.Kind = ByHand
	} else if input.Command == "" {
		t.turn.Kind = Prompt
	}
}

func (t *turnReader) endTurn() {
	turn := t.turn
	if !turn.Replied {
		turn.Listing = t.listing
	}
	if turn.Kind == Prompt && strings.HasPrefix(turn.Text, "/") && !turn.Replied {
		turn.Kind = Other // a built-in command, in the form that some versions save
	}
	if turn.Kind == ByHand {
		turn.Command = turn.Listing.fullName(turn.Command)
	}
	t.visit(turn)
}

func (t *turnReader) readListing(row *Row) {
	// Some versions keep a subagent's rows in the file of its session.
	if !row.InSubagent || t.turn.ID == 0 {
		t.listing = listingAfter(t.listing, row.attachment, row.when())
	}
}

// delegatingTools can set a subagent to work.
var delegatingTools = []string{"Agent", "Task", "Workflow", "Skill"}

func (t *turnReader) readReply(row *Row, id ID) {
	if !t.turn.Replied && !row.InSubagent {
		t.turn.Replied = true
		t.turn.Listing = t.listing
	}
	t.justBegun = false
	for i, block := range row.Content().Array() {
		if block.Get("type").Str != "tool_use" {
			continue
		}
		tool := block.Get("name").Str
		if slices.Contains(delegatingTools, tool) && !row.InSubagent {
			t.turn.Thread = t.thread
		}
		if tool != "Skill" {
			continue
		}
		called := block.Get("input.skill").Str
		if called == "" {
			called = block.Get("input.command").Str // as the first versions with skills called it
		}
		if skill := t.listing.fullName(called); skill != "" {
			t.turn.Calls = append(t.turn.Calls, Call{
				ID: id + ID(i), Skill: skill, Time: row.when(), InSubagent: row.InSubagent, Thread: t.thread,
				toolUseID: strings.Clone(block.Get("id").Str),
			})
		}
	}
}

// readSequel reads what the CLI wrote in answer to a command or to a call.
func (t *turnReader) readSequel(row *Row, content gjson.Result) {
	if t.justBegun && content.Exists() && !row.InSubagent {
		t.justBegun = false
		t.readOutcomeOfInput(row, content)
	}
	if len(t.turn.Calls) == 0 {
		return
	}
	for _, block := range content.Array() {
		answers := block.Get("tool_use_id").Str
		at := slices.IndexFunc(t.turn.Calls, func(c Call) bool { return c.toolUseID == answers })
		if answers != "" && at >= 0 {
			call := &t.turn.Calls[at]
			call.toolUseID = ""
			call.Unknown = block.Get("is_error").Bool() && strings.Contains(block.Get("content").Raw, "Unknown skill")
		}
	}
}

// readOutcomeOfInput knows two more signs of a skill that was called by hand. Its body follows the command.
// Or, if it runs in a subagent, the command is saved as plain text, and its output follows.
func (t *turnReader) readOutcomeOfInput(row *Row, content gjson.Result) {
	turn := t.turn
	if content.IsArray() {
		content = content.Get("0")
	}
	_, text := readBlock(content)
	isBody := row.isMeta && !row.isFromTool && !strings.HasPrefix(text, "<system-reminder>")
	isLocal := strings.HasPrefix(text, "<local-command-")
	switch {
	case turn.Command != "" && isBody && !isLocal:
		turn.Kind = ByHand
	case turn.Kind == Prompt && strings.HasPrefix(turn.Text, "/") && isLocal && !row.isMeta:
		turn.Kind = ByHand
		turn.Command = strings.Fields(turn.Text)[0]
	}
}
