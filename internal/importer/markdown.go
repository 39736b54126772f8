package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	tableast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"trigger-probe/internal/datafile"
	"trigger-probe/internal/syntax"
)

// leadInLevel puts a line such as "Should trigger:" below every real heading.
const leadInLevel = 7

var leadIn = regexp.MustCompile(`^(\*\*[^*]+\*\*.{0,80}|.{1,120}[:：][*_]*)$`)

// decodeMarkdown makes each section an object under its heading, and each list or table a list inside it.
func decodeMarkdown(text []byte, source Source) (*datafile.Node, error) {
	if err := checkMarkdownLimits(text); err != nil {
		return nil, err
	}
	root, body, err := splitFrontmatter(text)
	if err != nil {
		return nil, err
	}
	body = joinTableRows(body)
	page := markdownPage{text: body, source: source, sections: []section{{node: root}}}
	for offset, b := range body {
		if b == '\n' {
			page.lineEnds = append(page.lineEnds, offset)
		}
	}
	// No inline parser is given, as a prompt keeps its own backticks and asterisks.
	document := syntax.NewMarkdownParser(parser.NewHTMLBlockParser()).Parse(body)
	for block := range document.Children() {
		page.addBlock(block)
	}
	separateCases(root)
	return root, nil
}

type markdownPage struct {
	text     []byte
	source   Source
	lineEnds []int
	sections []section // the open ones, outermost first
	// pendingField is a field such as "Prompt:", whose value is the next block.
	pendingField *datafile.Node
}

type section struct {
	level int
	node  *datafile.Node
}

func (p *markdownPage) addChildren(children ...*datafile.Node) {
	current := p.sections[len(p.sections)-1].node
	current.Children = append(current.Children, children...)
}

// closeSections ends the sections at that level and below.
func (p *markdownPage) closeSections(level int) {
	p.sections = slices.DeleteFunc(p.sections, func(s section) bool { return s.level >= level })
}

func (p *markdownPage) openSection(level int, title string, line int) {
	p.closeSections(level)
	opened := newSection(title, line)
	p.addChildren(opened)
	p.sections = append(p.sections, section{level, opened})
}

func newSection(title string, line int) *datafile.Node {
	return &datafile.Node{Kind: datafile.Object, Key: strings.Trim(title, "*_`:： "), Line: line}
}

// readLines returns the trimmed lines of a block's own text, and the number of the first.
func (p *markdownPage) readLines(block ast.Node) ([]string, int) {
	segments := syntax.SourceLines(block)
	if len(segments) == 0 {
		return nil, 0
	}
	var lines []string
	for _, segment := range segments {
		lines = append(lines, strings.TrimSpace(string(p.text[segment.Start:segment.Stop])))
	}
	linesAbove, _ := slices.BinarySearch(p.lineEnds, segments[0].Start)
	return lines, linesAbove + 1
}

func (p *markdownPage) addBlock(block ast.Node) {
	pendingField := p.pendingField
	p.pendingField = nil
	lines, line := p.readLines(block)
	switch block := block.(type) {
	case *ast.Heading:
		p.openSection(block.Level, strings.Join(lines, " "), line)
	case *ast.List:
		p.addList(block)
	case *tableast.Table:
		p.addChildren(p.readTable(block))
	case *ast.Blockquote:
		lines, line = p.readLines(block.FirstChild())
		p.addText(lines, line, pendingField)
	case *ast.Paragraph:
		if pendingField != nil && !fieldLine.MatchString(strings.Join(lines, " ")) || areQuotedPrompts(lines) {
			p.addText(lines, line, pendingField)
		} else if len(lines) > 0 {
			p.addParagraph(lines, line)
		}
	case *ast.CodeBlock:
		p.addText(strings.Split(strings.TrimSpace(string(block.Value.Bytes(p.text))), "\n"), p.findLine(block), pendingField)
	}
}

func (p *markdownPage) findLine(block ast.Node) int {
	linesAbove, _ := slices.BinarySearch(p.lineEnds, block.Pos())
	return linesAbove + 1
}

// addText makes a block the value of pendingField, or a list if each of its lines is a prompt in quotes.
func (p *markdownPage) addText(lines []string, line int, pendingField *datafile.Node) {
	switch {
	case pendingField != nil:
		pendingField.Text = unquote(strings.Join(lines, "\n"))
		*p.sections[len(p.sections)-1].node = *pendingField // instead of the section that its line opened
		p.closeSections(leadInLevel)
	case areQuotedPrompts(lines):
		list := &datafile.Node{Kind: datafile.List, Line: line}
		for i, text := range lines {
			list.Children = append(list.Children, p.source.parseItem([]string{text}, line+i))
		}
		p.addChildren(list)
	}
}

// addParagraph keeps a line that introduces a list, and lines such as "Prompt: ...". Other prose is dropped.
func (p *markdownPage) addParagraph(lines []string, line int) {
	fields := p.source.parseFields(lines, line)
	last := lines[len(lines)-1]
	endsInColon := strings.HasSuffix(strings.TrimRight(last, "*_"), ":")
	if len(fields) > 0 {
		p.closeSections(leadInLevel)
		p.addChildren(fields...)
	}
	title := strings.Trim(last, "*_`:： ")
	switch {
	case leadIn.MatchString(last) && (len(fields) == 0 || endsInColon):
		p.openSection(leadInLevel, last, line)
		if isPromptKey(title) && classifyListKey(title) == NoLabel {
			p.pendingField = datafile.NewString(title, "", line)
		}
	case len(fields) == 0 && len(lines) == 1 && len(last) < 40 && classifyListKey(last) != NoLabel:
		p.openSection(leadInLevel, last, line)
	}
}

func (p *markdownPage) addList(list *ast.List) {
	_, line := p.readLines(list.FirstChild().FirstChild())
	if fields := p.source.parseFields(p.readItemTexts(list), line); len(fields) > 1 && fields[0].Key != fields[1].Key {
		p.addChildren(fields...) // the list describes one case
		return
	}
	p.addChildren(p.readItems(list)...)
}

func (p *markdownPage) readItemTexts(list ast.Node) []string {
	var texts []string
	for item := range list.Children() {
		lines, _ := p.readLines(item.FirstChild())
		texts = append(texts, strings.Join(lines, " "))
	}
	return texts
}

// readItems returns a list of prompts, after a section for each item such as "Should trigger:" with a list below it.
func (p *markdownPage) readItems(list ast.Node) []*datafile.Node {
	var sections []*datafile.Node
	items := &datafile.Node{Kind: datafile.List}
	for item := range list.Children() {
		lines, line := p.readLines(item.FirstChild())
		title := strings.Join(lines, " ")
		inner, hasList := item.LastChild().(*ast.List)
		isAssertion := strings.HasPrefix(title, "[") // a check box, as in "[ ] Skill not invoked"
		isTitle := strings.HasSuffix(strings.TrimRight(title, "*_"), ":") || classifyListKey(title) != NoLabel && !isAssertion
		if hasList && isTitle && !areQuotedPrompts(lines) {
			group := newSection(title, line)
			group.Children = p.readItems(inner)
			sections = append(sections, group)
			continue
		}
		if title == "" {
			continue
		}
		if hasList {
			lines = append(lines, p.readFieldItems(inner)...)
		}
		for _, firstLine := range splitAlternatives(lines[0]) {
			lines[0] = firstLine
			items.Children = append(items.Children, p.source.parseItem(lines, line))
		}
		items.Line = items.Children[0].Line
	}
	return append(sections, items)
}

// readFieldItems returns the items of a nested list that are fields, such as "Expected: no".
func (p *markdownPage) readFieldItems(list ast.Node) []string {
	return slices.DeleteFunc(p.readItemTexts(list), func(text string) bool {
		return len(p.source.parseFields([]string{text}, 0)) == 0
	})
}

// separateCases turns the fields of a section that has several prompts into a list of cases. A new case starts at
// each repeat of a key.
func separateCases(section *datafile.Node) {
	var others []*datafile.Node
	cases := &datafile.Node{Kind: datafile.List, Line: section.Line}
	seenKeys := map[string]bool{}
	promptCount := 0
	for _, child := range section.Children {
		if child.Kind != datafile.Scalar {
			if child.Kind == datafile.Object {
				separateCases(child)
			}
			others = append(others, child)
			continue
		}
		if len(cases.Children) == 0 || seenKeys[child.Key] {
			cases.Children = append(cases.Children, &datafile.Node{Kind: datafile.Object, Line: child.Line})
			seenKeys = map[string]bool{}
		}
		seenKeys[child.Key] = true
		current := cases.Children[len(cases.Children)-1]
		current.Children = append(current.Children, child)
		if isPromptKey(child.Key) {
			promptCount++
		}
	}
	if promptCount > 1 && len(cases.Children) > 1 {
		section.Children = slices.Insert(others, 0, cases)
	}
}
