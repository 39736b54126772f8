package evalset

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/datafile"
	"trigger-probe/internal/transcript"
)

// transcriptRow is one line of a saved Claude Code transcript.
type transcriptRow struct {
	kind      string
	messageID string // shared by the rows of one assistant message
	content   gjson.Result
	isTurn    bool // the user or the model wrote it
}

// readTranscript returns the main conversation as the model last saw it: without what a rewind undid, and from
// the summary on if it was compacted.
func readTranscript(data []byte) ([]Message, []string, error) {
	var builder historyBuilder
	tree, err := readTranscriptRows(data, &builder)
	if err != nil {
		return nil, nil, err
	}
	rows := tree.Values
	onPath := markPathToLastTurn(tree)

	// Parallel tool calls branch off the path. They are found by their message, and their results by the call.
	messages := map[string]bool{}
	for i, row := range rows {
		if onPath[i] && row.messageID != "" {
			messages[row.messageID] = true
		}
	}
	calls := map[string]bool{}
	var decoder datafile.JSONDecoder
	for i, row := range rows {
		isAnswer := calls[row.content.Get("0.tool_use_id").Str]
		if !row.isTurn || !onPath[i] && !messages[row.messageID] && !isAnswer {
			continue
		}
		blocks, err := decoder.Decode([]byte(cmp.Or(row.content.Raw, "null")), 1)
		if err != nil { // the row is valid JSON, so it is over a limit
			return nil, nil, errLongHistory
		}
		content := &datafile.Node{Kind: datafile.List}
		for _, block := range blocks.AsList() {
			id := block.Get("id").Value()
			if isForHistory(block) && !calls[id] {
				content.Children = append(content.Children, block)
				calls[id] = id != ""
			}
		}
		builder.add(row.kind, content)
	}
	if len(builder.messages) == 0 {
		return nil, []string{"history_file is left out: it is not a Claude Code transcript with any turns"}, nil
	}
	return builder.finish()
}

// readTranscriptRows returns the rows outside subagents, each once.
func readTranscriptRows(data []byte, builder *historyBuilder) (*transcript.Tree[transcriptRow], error) {
	var tree transcript.Tree[transcriptRow]
	unreadable, err := transcript.Scan(bytes.NewReader(data), func(row *transcript.Row) error {
		if row.Line > datafile.MaxValues {
			return errLongHistory
		}
		tree.Add(row, transcriptRow{row.Type, row.MessageID(), row.Content(), row.IsSaid()})
		return nil
	})
	if unreadable > 0 {
		builder.recordOmission("a line that is not JSON")
	}
	return &tree, err
}

// markPathToLastTurn marks the rows that lead to the last turn.
func markPathToLastTurn(tree *transcript.Tree[transcriptRow]) []bool {
	last := len(tree.Values) - 1
	for last >= 0 && !tree.Values[last].isTurn {
		last--
	}
	onPath := make([]bool, len(tree.Values))
	for index := range tree.Back(last) {
		onPath[index] = true
	}
	return onPath
}

// isForHistory rejects thinking, the output of local commands, and the skill listing of that time.
func isForHistory(block *datafile.Node) bool {
	text := block.Value() + block.Get("text").Value()
	isListing := strings.HasPrefix(text, "<system-reminder>") && strings.Contains(text, "Skill tool")
	isThinking := strings.HasSuffix(block.Get("type").Value(), "thinking")
	return !isListing && !isThinking && !strings.HasPrefix(text, "<local-command-")
}
