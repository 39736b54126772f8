package skill

import (
	"fmt"
	"strings"
)

// MaxFrontmatter is the size in bytes of the largest frontmatter that is parsed.
const MaxFrontmatter = 64 << 10

// State says how reading the frontmatter went.
type State int

// Only Valid and Repaired frontmatter has fields.
const (
	Absent    State = iota // the file holds nothing like frontmatter
	Misplaced              // it does not open on line 1, or never closes
	Invalid                // it is no YAML mapping, or is over MaxFrontmatter
	Repaired               // it is invalid YAML that Claude Code mends
	Valid
)

// Frontmatter is the block between the file's "---" delimiters.
type Frontmatter struct {
	State  State
	Fields []Field
	// Problem says what is wrong, on line ProblemLine. It is set in every state
	// but Valid, and there when EndsEarly.
	Problem     string
	ProblemLine int
	// EndsEarly is true when a "---" inside a line closed the block, as it does
	// in Claude Code; the rest is then read as body.
	EndsEarly bool

	source string
}

// Readable reports whether Claude Code gets fields out of the frontmatter.
func (fm *Frontmatter) Readable() bool { return fm.State >= Repaired }

// Get returns the field that counts for a key. Its Line is 0 if there is none.
func (fm *Frontmatter) Get(key string) Field { return last(fm.Fields, key) }

const delimiter = "---"

// readFrontmatter also returns the offset in source at which the body starts.
func readFrontmatter(source string) (Frontmatter, int) {
	first, rest, found := strings.Cut(source, "\n")
	if !found || !isDelimiter(first) {
		if strings.HasPrefix(first, delimiter+"\r") {
			return Frontmatter{State: Misplaced, Problem: "lines end with CR alone; save the file with LF", ProblemLine: 1}, 0
		}
		if strings.HasPrefix(strings.TrimSpace(source), delimiter) {
			return Frontmatter{State: Misplaced, Problem: `line 1 is not exactly "---"`, ProblemLine: 1}, 0
		}
		if _, rest, _ := strings.Cut(source, "\n"+delimiter); opensWithKey(rest) {
			return Frontmatter{State: Misplaced, Problem: `text comes before the opening "---"`, ProblemLine: 1}, 0
		}
		return Frontmatter{State: Absent, Problem: `the file does not open with "---"`, ProblemLine: 1}, 0
	}
	block, body, found := strings.Cut(rest, delimiter)
	if !found {
		return Frontmatter{State: Misplaced, Problem: `no closing "---" follows`, ProblemLine: 1}, 0
	}
	if tail, after, _ := strings.Cut(body, "\n"); strings.TrimSpace(tail) == "" {
		body = after
	}
	fm := parseBlock(block)
	fm.source = block
	if strings.TrimSpace(block[strings.LastIndexByte(block, '\n')+1:]) != "" {
		fm.EndsEarly = true
		fm.Problem = `the "---" inside this line ends the frontmatter`
		fm.ProblemLine = 2 + strings.Count(block, "\n")
	}
	return fm, len(source) - len(body)
}

func opensWithKey(s string) bool {
	s = strings.TrimSpace(s)
	return strings.HasPrefix(s, "name:") || strings.HasPrefix(s, "description:")
}

func isDelimiter(line string) bool {
	return strings.TrimRight(line, " \t\r\n") == delimiter
}

func parseBlock(block string) Frontmatter {
	if len(block) > MaxFrontmatter {
		problem := fmt.Sprintf("it has %d bytes, and the limit is %d", len(block), MaxFrontmatter)
		return Frontmatter{State: Invalid, Problem: problem, ProblemLine: 1}
	}
	fm := Frontmatter{State: Valid}
	root, err := parseYAML(block)
	if err != nil {
		fm = Frontmatter{State: Repaired, Problem: "invalid YAML: " + err.Cause, ProblemLine: err.Line + 1}
		root, err = parseYAML(repair(block))
		if err != nil {
			fm = Frontmatter{State: Invalid, Problem: "invalid YAML: " + err.Cause, ProblemLine: err.Line + 1}
			fm.Problem += unseenCause(block)
			return fm
		}
		if strings.Contains(block, "\r\n") {
			fm.Problem += " (with CRLF line ends, Claude Code 2.1.328 loses the frontmatter; quote the value)"
		}
	}
	if kind := root.Kind(); kind != Map && kind != Null {
		return Frontmatter{
			State: Invalid, Problem: fmt.Sprintf("it is %s, not a mapping of keys to values%s", kind, unseenCause(block)),
			ProblemLine: 2,
		}
	}
	fm.Fields = root.Fields()
	lines := strings.Split(strings.TrimRight(yamlText(block), "\n"), "\n")
	end := len(lines)
	for i := len(fm.Fields) - 1; i >= 0; i-- {
		start := min(root.node.Content[2*i].Line, len(lines))
		end = max(end, start)
		f := &fm.Fields[i]
		f.Line, f.EndLine, f.Source = start+1, end+1, strings.Join(lines[start-1:end], "\n")
		end = start - 1
	}
	return fm
}

// unseenCause names what breaks a block that looks right in an editor.
func unseenCause(block string) string {
	root, err := parseYAML(repair(strings.ReplaceAll(block, "\u00A0", " ")))
	if err != nil || root.Kind() != Map {
		return ""
	}
	return " (a no-break space stands where YAML needs a plain one)"
}

// repair is Claude Code's second try: it quotes each one-line top-level value
// that holds YAML punctuation, and indents with spaces instead of tabs.
// Version 2.1.328 does not try it on CRLF line ends; 2.1.358 does.
func repair(block string) string {
	lines := strings.Split(strings.ReplaceAll(block, "\r\n", "\n"), "\n")
	for i, line := range lines {
		if rest := strings.TrimLeft(line, "\t"); rest != line {
			lines[i] = strings.Repeat("  ", len(line)-len(rest)) + rest
			continue
		}
		key, spaced, _ := strings.Cut(line, ":")
		value := strings.TrimLeft(spaced, " \t")
		if isSimpleKey(key) && value != spaced && needsQuotes(value) {
			lines[i] = key + `: "` + strings.ReplaceAll(strings.ReplaceAll(value, `\`, `\\`), `"`, `\"`) + `"`
		}
	}
	return strings.Join(lines, "\n")
}

func isSimpleKey(key string) bool {
	return key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == ""
}

func needsQuotes(value string) bool {
	// A carriage return keeps Claude Code from recognising the line at all.
	if value == "" || strings.Contains(value, "\r") {
		return false
	}
	switch string([]byte{value[0], value[len(value)-1]}) {
	case `""`, "''":
		return false
	case "[]":
		if list, err := parseYAML(value); err == nil && list.Kind() == List {
			return false
		}
	}
	return strings.ContainsAny(value, "{}[]*&#!|>%@`") || strings.Contains(value, ": ")
}
