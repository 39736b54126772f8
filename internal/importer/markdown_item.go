package importer

import (
	"regexp"
	"slices"
	"strings"

	"trigger-probe/internal/datafile"
)

var (
	emphasisPairs = [][2]string{{"**", "**"}, {"*", "*"}, {"_", "_"}}
	quotePairs    = [][2]string{{"`", "`"}, {`"`, `"`}, {"'", "'"}, {"“", "”"}, {"「", "」"}, {"«", "»"}}
	enclosures    = slices.Concat(emphasisPairs, quotePairs)
)

var (
	fieldLine = regexp.MustCompile(`(?s)^[*_]*([\pL][\pL _-]{0,30}?\??)[*_]*(?::[*_]*\s+|：[*_]*\s*)(.+)$`)
	// A check box, a tick or a cross, or a name such as "**P1:**" or "Prompt:".
	itemPrefix = regexp.MustCompile(`^(\[[ xX]\]\s+)?([✅❌✓✗✔✘]\x{FE0F}?\s*)?` +
		`(\**([A-Z]{1,3}-?\d+|(?i:prompt|query|user))\**[:.]\**\s+)?`)
	// A tag such as "[staging]" or "**Direct:**" in front of a quoted prompt.
	tagBeforeQuote = regexp.MustCompile(`^(\[[^\]]*\]|\*\*[^*"]+\*\*:?)\s+(["“「«])`)
	// What starts a remark after a quoted prompt.
	promptRemarkStart = regexp.MustCompile(`^[*_]*\s*([—–→⇒(（#:]|-+>?\s|=>|<!--|[.,;]?$)`)
	arrow             = regexp.MustCompile(`^[*_]*\s*(→|⇒|-+>|=>)`)
)

// In a text such as `"Brew it" / "Make tea"`, quotedPrompt matches each prompt and promptSeparators the rest.
var (
	quotedPrompt     = regexp.MustCompile(`"[^"]+"|“[^”]+”|「[^」]+」|«[^»]+»`)
	promptSeparators = regexp.MustCompile(`^(\s|[/,;、，]|or)+$`)
)

// splitAlternatives returns the prompts of a text that is only several quoted ones, and any other text as it is.
func splitAlternatives(text string) []string {
	const maxAlternatives = 10 // each repeats the other fields of its case
	prompts := quotedPrompt.FindAllString(text, maxAlternatives+1)
	if len(prompts) > 1 && len(prompts) <= maxAlternatives &&
		promptSeparators.MatchString(quotedPrompt.ReplaceAllString(text, "")) {
		return prompts
	}
	return []string{text}
}

// parseItem reads a list item such as `"Brew a pot" - plain request`. It returns an object if the item also has a
// label: in a line such as "Expected: no", or after an arrow.
func (s Source) parseItem(lines []string, line int) *datafile.Node {
	fieldIndex := 1
	for fieldIndex < len(lines) && len(s.parseFields(lines[fieldIndex:fieldIndex+1], line)) == 0 {
		fieldIndex++
	}
	fields := s.parseFields(lines[fieldIndex:], line+fieldIndex)
	text := itemPrefix.ReplaceAllString(strings.Join(lines[:fieldIndex], " "), "")
	prompt, remark := splitQuotedPrompt(unquote(tagBeforeQuote.ReplaceAllString(text, "$2")))
	if arrow.MatchString(remark) {
		outcome := datafile.NewString(arrowKey, strings.TrimSpace(arrow.ReplaceAllString(remark, "")), line)
		value := parseLabelValue(outcome, s.Skills.Contains)
		if !value.isUnclear && all(value.names, s.Skills.Contains) {
			fields = append(fields, outcome)
		}
	}
	if len(fields) == 0 {
		return datafile.NewString("", prompt, line)
	}
	if !slices.ContainsFunc(fields, func(field *datafile.Node) bool { return isPromptKey(field.Key) }) {
		fields = slices.Insert(fields, 0, datafile.NewString("prompt", prompt, line))
	}
	return &datafile.Node{Kind: datafile.Object, Line: line, Children: fields}
}

// arrowKey is the key of the label in `"Brew a pot" → tea`.
const arrowKey = "→"

// splitQuotedPrompt separates a prompt in quotes from the remark after it. Any other text is all prompt.
func splitQuotedPrompt(text string) (prompt, remark string) {
	for _, pair := range quotePairs {
		rest, opens := strings.CutPrefix(strings.TrimLeft(text, "*_"), pair[0])
		inside, after, closes := strings.Cut(rest, pair[1])
		// A code span is a part of the prompt if it is one word, or a question about it follows.
		isCode := pair[0] == "`" && (!isSentence(inside) || strings.HasSuffix(after, "?") || strings.HasSuffix(after, "？"))
		if opens && closes && promptRemarkStart.MatchString(after) && !isCode {
			return unquote(inside), after
		}
	}
	return text, ""
}

// areQuotedPrompts reports whether each of lines is a sentence in quotation marks.
func areQuotedPrompts(lines []string) bool {
	return len(lines) > 0 && all(lines, func(text string) bool {
		text = itemPrefix.ReplaceAllString(text, "")
		prompt, remark := splitQuotedPrompt(text)
		return prompt != text && isSentence(prompt) && !strings.ContainsAny(text[:1], "`'") && !strings.HasPrefix(remark, ":")
	})
}

// parseFields reads lines such as "**Prompt:** ...". It returns nil unless the first line is a field, and some field
// is a prompt, a label or a skill.
func (s Source) parseFields(lines []string, firstLine int) []*datafile.Node {
	var fields []*datafile.Node
	var values [][]string
	for i, line := range lines {
		match := fieldLine.FindStringSubmatch(line)
		switch {
		case match != nil:
			fields = append(fields, datafile.NewString(match[1], "", firstLine+i))
			values = append(values, []string{match[2]})
		case i == 0:
			return nil
		case !leadIn.MatchString(line):
			values[len(values)-1] = append(values[len(values)-1], line)
		}
	}
	for i, field := range fields {
		field.Text = unquote(strings.Join(values[i], " "))
		if isPromptKey(field.Key) {
			field.Text, _ = splitQuotedPrompt(field.Text)
		}
	}
	isCaseField := func(field *datafile.Node) bool {
		key := classifyKey(field.Key)
		isChosen := key.normalized == datafile.NormalizeKey(s.QueryKey) || key.normalized == datafile.NormalizeKey(s.LabelKey)
		return isPromptKey(field.Key) || key.role == expectRole || key.role == subjectRole || key.isSpecific || isChosen
	}
	if !slices.ContainsFunc(fields, isCaseField) {
		return nil
	}
	return fields
}

// unquote removes the quotes, backticks and emphasis that enclose a whole text.
func unquote(text string) string {
	for _, pair := range enclosures {
		inside, opens := strings.CutPrefix(text, pair[0])
		inside, closes := strings.CutSuffix(inside, pair[1])
		if opens && closes && !strings.Contains(inside, pair[1]) {
			return unquote(inside)
		}
	}
	return text
}
