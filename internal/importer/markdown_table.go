package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"trigger-probe/internal/datafile"
)

var (
	tableGap     = regexp.MustCompile(`^\s*(<!--.*-->\s*)?$`)
	delimiterRow = regexp.MustCompile(`^[\s|:]*-[\s|:-]*$`)
)

// joinTableRows makes an empty row of each blank line or comment between two rows, which would end their table.
func joinTableRows(text []byte) []byte {
	lines := strings.Split(string(text), "\n")
	previousRow := -1 // the index of the last row, if only gaps have followed it
	for i, line := range lines {
		if tableGap.MatchString(line) {
			continue
		}
		isRow := strings.HasPrefix(line, "|")
		isHeader := i+1 < len(lines) && strings.Contains(lines[i+1], "|") && delimiterRow.MatchString(lines[i+1])
		for gap := previousRow + 1; isRow && !isHeader && previousRow >= 0 && gap < i; gap++ {
			lines[gap] = "| |"
		}
		previousRow = -1
		if isRow {
			previousRow = i
		}
	}
	return []byte(strings.Join(lines, "\n"))
}

// markdownRow is the text of each cell of a table row.
type markdownRow struct {
	cells []string
	line  int
}

// readTable returns a list with an object for each row, and for each further prompt in a row.
func (p *markdownPage) readTable(table ast.Node) *datafile.Node {
	header := p.readTableRow(table.FirstChild())
	keys := make([]string, len(header.cells))
	for i, text := range header.cells {
		keys[i] = clipKey(unquote(text))
	}
	rows := p.readTableBody(table.FirstChild().NextSibling())
	list := &datafile.Node{Kind: datafile.List, Line: header.line}
	for _, row := range splitRowAlternatives(rows, slices.IndexFunc(keys, isPromptKey)) {
		item := &datafile.Node{Kind: datafile.Object, Line: row.line}
		for i, text := range row.cells {
			text = unquote(text)
			if isPromptKey(keys[i]) {
				text, _ = splitQuotedPrompt(text)
			}
			item.Children = append(item.Children, datafile.NewString(keys[i], text, row.line))
		}
		if !all(item.Children, (*datafile.Node).IsBlank) {
			list.Children = append(list.Children, item)
		}
	}
	return list
}

func (p *markdownPage) readTableBody(body ast.Node) []markdownRow {
	if body == nil {
		return nil
	}
	var rows []markdownRow
	for tableRow := range body.Children() {
		rows = append(rows, p.readTableRow(tableRow))
	}
	return rows
}

func (p *markdownPage) readTableRow(tableRow ast.Node) markdownRow {
	var row markdownRow
	for tableCell := range tableRow.Children() {
		lines, line := p.readLines(tableCell)
		row.line = max(row.line, line)
		row.cells = append(row.cells, strings.ReplaceAll(strings.Join(lines, " "), `\|`, "|"))
	}
	return row
}

// splitRowAlternatives repeats a row for each prompt in its cell at promptIndex. If that is -1, as no header names the
// prompts, it takes the first cell that has several.
func splitRowAlternatives(rows []markdownRow, promptIndex int) []markdownRow {
	var split []markdownRow
	for _, row := range rows {
		index := promptIndex
		if index < 0 {
			index = slices.IndexFunc(row.cells, func(text string) bool { return len(splitAlternatives(text)) > 1 })
		}
		if index < 0 || index >= len(row.cells) {
			split = append(split, row)
			continue
		}
		for _, prompt := range splitAlternatives(row.cells[index]) {
			cells := slices.Clone(row.cells)
			cells[index] = prompt
			split = append(split, markdownRow{cells, row.line})
		}
	}
	return split
}
