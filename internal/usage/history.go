package usage

import (
	"os"
	"slices"
	"strings"

	"trigger-probe/internal/casefile"
	"trigger-probe/internal/secrets"
	"trigger-probe/internal/transcript"
)

const (
	// earlierPrompts is how many of the person's earlier turns a case gets, each with the model's last words on it.
	earlierPrompts = 3
	// longestTurn is in characters. A longer earlier turn keeps its start and its end.
	longestTurn = 2000
	// longestText is in bytes. A longer prompt is a pasted file or log, which makes no case and no history.
	longestText = 32 << 10
)

// said is the text of one row. It has no role if the row is none of the person's or the model's words.
type said struct {
	role     string
	text     string
	isMasked bool
}

// addTexts reads the files of some prompts again, to give each its query and its history.
func (t *Tally) addTexts(chosen []*labelled) error {
	byFile := map[int32]map[transcript.ID]*labelled{}
	for _, one := range chosen {
		if byFile[one.file] == nil {
			byFile[one.file] = map[transcript.ID]*labelled{}
		}
		byFile[one.file][one.id] = one
	}
	workers := newWorkers()
	for file, wanted := range byFile {
		workers.Go(func() error { return addTextsFrom(t.files.Paths[file], wanted) })
	}
	return workers.Wait()
}

func addTextsFrom(path string, wanted map[transcript.ID]*labelled) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var tree transcript.Tree[said]
	_, err = transcript.Scan(file, func(row *transcript.Row) error {
		position := len(tree.Values)
		tree.Add(row, saidIn(row))
		if one := wanted[row.ID(path)]; one != nil && len(tree.Values) > position {
			one.Query = tree.Values[position].masked()
			one.History = historyBefore(&tree, position)
		}
		return nil
	})
	return err
}

func saidIn(row *transcript.Row) said {
	s := said{role: transcript.Assistant, text: row.Reply()}
	if input, isTyped := row.Typed(); isTyped {
		s = said{role: transcript.User, text: input.Text}
	}
	if s.text == "" || len(s.text) > longestText {
		return said{}
	}
	s.text = strings.Clone(s.text)
	return s
}

// masked does its work once, as a turn can be in the history of several cases.
func (s *said) masked() string {
	if !s.isMasked {
		s.text = secrets.Mask(s.text)
		s.isMasked = true
	}
	return s.text
}

// historyBefore goes back from a prompt, taking in turn a reply and what the person typed before it.
// So a built-in command or an interrupted prompt, which got no reply, is passed over.
func historyBefore(tree *transcript.Tree[said], prompt int) []casefile.Turn {
	var turns []casefile.Turn
	roles := [2]string{transcript.Assistant, transcript.User}
	for at := range tree.Back(prompt) {
		if s := &tree.Values[at]; s.role == roles[len(turns)%2] {
			turns = append(turns, casefile.Turn{Role: s.role, Content: shortened(s.masked())})
		}
		if len(turns) == 2*earlierPrompts {
			break
		}
	}
	turns = turns[:len(turns)-len(turns)%2]
	slices.Reverse(turns)
	return turns
}

func shortened(text string) string {
	characters := []rune(text)
	if len(characters) <= longestTurn {
		return text
	}
	return string(characters[:longestTurn/2]) + "\n[…]\n" + string(characters[len(characters)-longestTurn/2:])
}
