package importer

import (
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

// conversationKeys hold turns, of which the last may be the query.
var conversationKeys = strings.Fields("messages conversation turns input history")

// findPromptColumns returns the columns that could hold the prompt: those with the best kind of key that any has.
func (t *table) findPromptColumns() []*column {
	var usual, named, sentences []*column
	for _, c := range t.columns {
		switch {
		case c == t.chosenLabel || c.role != noRole || c.textCount == 0:
		case slices.Contains(queryKeys, c.unwrap()) || c == t.chosenQuery:
			usual = append(usual, c)
		case isPromptKey(c.text):
			named = append(named, c)
		case 2*c.sentenceCount > len(t.rows) && !noteWords.HasAny(c.words):
			sentences = append(sentences, c)
		}
	}
	for _, candidates := range [][]*column{usual, named, sentences} {
		if len(candidates) > 0 {
			for _, c := range candidates {
				c.isPrompt = true
			}
			return candidates
		}
	}
	return nil
}

func (t *table) hasPromptKey() bool {
	return t.chosenQuery != nil || len(t.promptColumns) > 0 && isPromptKey(t.promptColumns[0].text)
}

// readQuery returns the prompt of a row, and the turns before it if it is the last of a conversation.
func (t *table) readQuery(r row) (query string, history *datafile.Node, err error) {
	field, history, err := t.findQueryField(r)
	switch {
	case err != nil:
		return "", nil, err
	case field.Value() == "":
		return "", nil, t.newMissingQueryError(r, field)
	}
	t.report.QueryFields.add(field.Key)
	t.report.UsedQueryKey = t.report.UsedQueryKey || t.chosenQuery != nil
	return field.Value(), history, CheckQuery(field)
}

// CheckQuery returns an error if the text of a query is incomplete or too long.
func CheckQuery(field *datafile.Node) error {
	if len(field.Value()) > MaxQueryBytes {
		return datafile.Errorf(field.Line, "a query over the limit of %d KiB", MaxQueryBytes>>10)
	}
	return field.CheckComplete()
}

func (t *table) findQueryField(r row) (field, history *datafile.Node, err error) {
	if r.item.Kind != datafile.Object {
		return r.item, nil, r.item.CheckComplete()
	}
	if t.chosenQuery != nil {
		return r.find(t.chosenQuery.normalized), nil, nil
	}
	if usual := r.find(queryKeys...); usual != nil && len(usual.Children) == 0 {
		for _, other := range r.cells {
			if other.Node != usual && other.column.normalized == datafile.NormalizeKey(usual.Key) {
				return nil, nil, datafile.Errorf(other.Line, "a case with two %q fields; keep one", usual.Key)
			}
		}
		return usual, nil, usual.CheckComplete()
	}
	if turns := r.find(conversationKeys...); len(turns.Items()) > 0 && !strings.EqualFold(turns.Key, "history") {
		lastIndex := len(turns.Children) - 1
		if last := turns.Children[lastIndex]; strings.EqualFold(last.Get("role").Value(), "user") {
			history := &datafile.Node{Kind: datafile.List, Key: "history", Children: turns.Children[:lastIndex]}
			return last.Get("content"), history, nil
		}
	}
	var keys []string
	for _, candidate := range r.cells {
		if candidate.column.isPrompt && candidate.Value() != "" {
			field = candidate.Node
			keys = append(keys, candidate.Key)
		}
	}
	if len(keys) > 1 {
		err := datafile.Errorf(r.item.Line, `cannot tell which of %s is the prompt; rename one "query"`, QuoteNames(keys))
		return nil, nil, &keyChoiceError{error: err, queryKeys: keys}
	}
	return field, nil, nil
}

func (t *table) newMissingQueryError(r row, field *datafile.Node) error {
	var keys, textKeys []string
	for _, c := range r.cells {
		keys = append(keys, c.Key)
		if c.column.role == noRole && c.column.textCount == len(t.rows) && isSentence(c.Text) {
			textKeys = append(textKeys, c.Key)
		}
	}
	switch {
	case field != nil || len(keys) == 0:
		return datafile.Errorf(r.item.Line, `a case without a query; give it "query": "..."`)
	case len(keys) == 1 && t.label != NoLabel:
		return datafile.Errorf(r.item.Line, "a case without a query; if %.60q starts one, put the whole text in quotes",
			keys[0]+":")
	}
	err := datafile.Errorf(r.item.Line, `a case without a query among its fields %s; give it "query": "..."`,
		QuoteNames(keys))
	return &keyChoiceError{error: err, queryKeys: textKeys}
}
