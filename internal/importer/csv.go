package importer

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

const (
	// headerSearchLines bounds the title, notes and empty rows above a header.
	headerSearchLines = 30
	separators        = ",;\t|"
	// maxSeparators bounds the empty cells of a table, of which a spreadsheet can save a million rows.
	maxSeparators = 4_000_000
)

// csvHeader is the line that names the columns.
type csvHeader struct {
	names     []string
	separator rune
	line      int
	endOffset int
	score     int
	// hasComments is set if this line or one above it starts with "#". Every such line is then a comment.
	hasComments bool
}

// decodeCSV reads the rows under the line that looks most like a header. That line also shows the separator.
func decodeCSV(text []byte, source Source) (*datafile.Node, error) {
	for _, separator := range separators {
		if bytes.Count(text, []byte{byte(separator)}) > maxSeparators {
			return nil, datafile.ErrTooManyValues
		}
	}
	header := findHeader(text, source)
	if header.score == 0 {
		return nil, &Rejection{Evidence: UnlabelledPrompts, Err: datafile.Errorf(1, "no header row names a query column "+
			"and a label column; add one with names such as query and should_trigger or expected_skill")}
	}
	body := text[header.endOffset:]
	root, err := readRows(body, header)
	if _, isQuoteError := errors.AsType[*csv.ParseError](err); isQuoteError && header.separator == '\t' {
		return readRows(quoteTabSeparated(body), header) // most TSV files have no quoting
	}
	return root, err
}

func findHeader(text []byte, source Source) csvHeader {
	var best, current csvHeader
	for line := range bytes.Lines(text) {
		current.line++
		current.endOffset += len(line)
		isComment := line[0] == '#' && len(line) > 1 && !bytes.ContainsAny(line[1:2], separators)
		current.hasComments = current.hasComments || isComment
		for _, separator := range separators {
			current.separator = separator
			current.names, _ = newCSVReader(line, separator).Read() // a line that cannot be read is no header
			if isComment {
				current.names = parseCommentHeader(string(line), separator)
			}
			current.score = scoreHeader(current.names, source)
			if isComment {
				current.score-- // a real header with the same names is preferred
			}
			if current.score > best.score {
				best = current
			}
		}
		if current.line == headerSearchLines {
			break
		}
	}
	return best
}

var (
	tabPlaceholder   = regexp.MustCompile(`(?i)<tab>|\\t`)
	commentLeadIn    = regexp.MustCompile(`^.*:\s`)
	commentRemainder = regexp.MustCompile(`(\(|\.\s|\.$|\s{2}).*`)
)

// parseCommentHeader reads the column names in a comment such as "# One case per line: prompt<TAB>skill (or none)".
func parseCommentHeader(comment string, separator rune) []string {
	comment = tabPlaceholder.ReplaceAllString(strings.TrimSpace(strings.TrimLeft(comment, "#")), "\t")
	names := strings.Split(comment, string(separator))
	names[0] = commentLeadIn.ReplaceAllString(names[0], "")
	for i, name := range names {
		names[i] = strings.TrimSpace(commentRemainder.ReplaceAllString(strings.TrimSpace(name), ""))
	}
	return names
}

func newCSVReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// quoteTabSeparated quotes every cell, so that the quotes in it are text.
func quoteTabSeparated(text []byte) []byte {
	quoted := strings.NewReplacer(`"`, `""`, "\t", "\"\t\"", "\n", "\"\n\"").Replace(string(text))
	return []byte(`"` + quoted + `"`)
}

// scoreHeader is 0 for a row that names neither a query nor a label, and highest for the usual names of both.
// A label name alone must be specific, as "trigger" is also a value.
func scoreHeader(names []string, source Source) int {
	const maxColumnCount = 1000
	queryScore := 0
	labelScore := 0
	if len(names) < 2 || len(names) > maxColumnCount {
		return 0
	}
	for _, name := range names {
		switch key := classifyKey(name); {
		case key.normalized == "":
		case key.normalized == datafile.NormalizeKey(source.QueryKey) || slices.Contains(queryKeys, key.normalized):
			queryScore = 2
		case key.normalized == datafile.NormalizeKey(source.LabelKey) || key.normalized == "class",
			key.isRequired() || genericKeys[key.normalized]:
			labelScore = 2
		case isPromptKey(name):
			queryScore = max(queryScore, 1)
		case key.role != noRole:
			labelScore = max(labelScore, 1)
		}
	}
	if queryScore == 0 && labelScore < 2 {
		return 0
	}
	return 2 * (queryScore*labelScore + queryScore + labelScore)
}

func readRows(text []byte, header csvHeader) (*datafile.Node, error) {
	if header.hasComments {
		text = leadingIssueNumber.ReplaceAll(text, []byte(" $0")) // which the reader then takes for no comment
	}
	reader := newCSVReader(text, header.separator)
	if header.hasComments {
		reader.Comment = '#'
	}
	root := &datafile.Node{Kind: datafile.List, Line: header.line}
	valueCount := 0
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if parseError, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, datafile.Errorf(header.line+parseError.StartLine, "%w", &quoteError{parseError})
		}
		if err != nil {
			return nil, err
		}
		if isBlankRow(cells) || isCommentRow(cells, header) {
			continue
		}
		width := min(len(header.names), len(cells))
		valueCount += width
		line, _ := reader.FieldPos(0)
		line += header.line
		switch {
		case len(root.Children) == datafile.MaxCases:
			return nil, datafile.ErrTooManyCases
		case valueCount > datafile.MaxValues:
			return nil, datafile.ErrTooManyValues
		case !isBlankRow(cells[width:]):
			return nil, datafile.Errorf(line, "%d fields under a header of %d; put a field that holds %q in quotes",
				len(cells), len(header.names), header.separator)
		}
		row := &datafile.Node{Kind: datafile.Object, Line: line}
		for i, text := range cells[:width] {
			row.Children = append(row.Children, datafile.NewString(clipKey(header.names[i]), text, line))
		}
		root.Children = append(root.Children, row)
	}
}

var leadingIssueNumber = regexp.MustCompile(`(?m)^#\d`)

// isCommentRow does not take a case such as "#32 needs a review" for a comment.
func isCommentRow(cells []string, header csvHeader) bool {
	first := strings.TrimSpace(cells[0])
	return strings.HasPrefix(first, "#") &&
		(len(cells) == 1 || header.hasComments && !leadingIssueNumber.MatchString(first))
}

// quoteError gives the cause of a *csv.ParseError without its position, which is relative to the header.
type quoteError struct{ cause *csv.ParseError }

func (e *quoteError) Error() string {
	return e.cause.Err.Error() + "; put the field in quotes and double each quote inside it"
}

func (e *quoteError) Unwrap() error { return e.cause }

func isBlankRow(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
