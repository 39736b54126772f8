package skill

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// WithDescription returns the file with only its description replaced, or
// added. It fails rather than return a file that Claude Code would read
// differently in any other way.
func WithDescription(data []byte, description string) ([]byte, error) {
	if strings.TrimSpace(description) == "" || !IsText(description) {
		return nil, errors.New("the new description is blank or not UTF-8 text")
	}
	before := Parse(FileName, data)
	source, hadBOM := strings.CutPrefix(string(data), bom)
	eol := "\n"
	if first, _, _ := strings.Cut(source, "\n"); strings.HasSuffix(first, "\r") {
		eol = "\r\n"
	}
	// Go's escapes are YAML's. Three hyphens would end the frontmatter even in quotes.
	entry := "description: " + strings.ReplaceAll(strconv.Quote(description), delimiter, `-\x2d\x2d`) + eol
	switch before.Front.State {
	case Absent:
		source = delimiter + eol + entry + delimiter + eol + source
	case Misplaced:
		return nil, fmt.Errorf("cannot set the description: the frontmatter is not read, because %s", before.Front.Problem)
	default:
		source = replaceEntry(source, entry)
	}
	if hadBOM {
		source = bom + source
	}
	if err := onlyDescriptionChanged(before, Parse(FileName, []byte(source)), description); err != nil {
		return nil, fmt.Errorf("cannot set the description: %w", err)
	}
	return []byte(source), nil
}

// replaceEntry works on lines, not on the parsed tree, so that it keeps every
// other byte and can mend a description that breaks the frontmatter.
func replaceEntry(source, entry string) string {
	lines := slices.Collect(strings.Lines(source))
	out := []string{lines[0]}
	dropping := false
	for i, line := range lines[1:] {
		if isDelimiter(line) {
			return strings.Join(slices.Concat(out, []string{entry}, lines[i+1:]), "")
		}
		if !strings.ContainsAny(line[:1], " \t\r\n") {
			key, _, _ := strings.Cut(line, ":")
			dropping = strings.Trim(key, `"' `) == "description"
			if dropping {
				out, entry = append(out, entry), ""
			}
		}
		if !dropping {
			out = append(out, line)
		}
	}
	return source
}

func onlyDescriptionChanged(before, after *File, description string) error {
	if !after.Front.Readable() || after.Front.EndsEarly {
		return fmt.Errorf("line %d: %s", after.Front.ProblemLine, after.Front.Problem)
	}
	if after.WrittenDescription() != strings.TrimSpace(description) {
		return errors.New("the frontmatter is not a plain list of unindented keys")
	}
	for _, field := range before.Front.Fields {
		was, is := before.Front.Get(field.Key), after.Front.Get(field.Key)
		if field.Key != "description" && (was.Kind() != is.Kind() || was.Text() != is.Text()) {
			return fmt.Errorf("line %d: %s would be read differently; quote its value", was.Line, was.Key)
		}
	}
	return nil
}
