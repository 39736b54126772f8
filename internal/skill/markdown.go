package skill

import (
	"bytes"
	"sort"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"trigger-probe/internal/syntax"
)

// markdown parses CommonMark with tables, but leaves out emphasis, which no
// caller needs, and all HTML except comments: skills wrap Markdown in tags such
// as <example>, and an HTML block would swallow the opening of a fence there.
var markdown = sync.OnceValue(func() parser.Parser {
	return syntax.NewMarkdownParser(commentBlocks{parser.NewHTMLBlockParser()},
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized[parser.InlineParser](inlineComments{parser.NewRawHTMLParser()}, 400),
		),
		parser.WithParagraphTransformers(util.Prioritized(parser.LinkReferenceParagraphTransformer, 100)),
	)
})

type commentBlocks struct{ parser.BlockParser }

func (p commentBlocks) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if !atComment(r) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, r, pc)
}

type inlineComments struct{ parser.InlineParser }

func (p inlineComments) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	if !atComment(r) {
		return nil
	}
	return p.InlineParser.Parse(parent, r, pc)
}

func atComment(r text.Reader) bool {
	line, _ := r.PeekLine()
	return bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("<!--"))
}

// docBuilder flattens the library's tree. Offsets are into body.
type docBuilder struct {
	Doc
	body   string
	prose  []byte // body with its comments overwritten by NULs
	starts []int  // offset of each line of the body
	first  int    // number of the body's first line
}

func parseDoc(f *File) *Doc {
	b := docBuilder{body: f.Body, prose: []byte(f.Body), starts: []int{0}, first: f.BodyLine}
	b.Lines = splitLines(f.Text)
	for line := range strings.Lines(f.Body) {
		b.starts = append(b.starts, b.starts[len(b.starts)-1]+len(line))
	}
	if f.OverLimits == "" {
		b.visit(markdown().Parse(b.prose))
	}
	b.endSections()
	b.markLines()
	doc := b.Doc
	return &doc
}

// overLimits names the shape, if any, on which the library would spend
// quadratic time or memory. No real document comes near these limits.
func overLimits(body string) string {
	if strings.Count(body, "]:") > 5000 {
		return "there are over 5,000 link definitions"
	}
	var cells, columns int
	for line := range strings.Lines(body) {
		if strings.TrimSpace(line) == "" {
			columns = 0
		} else if strings.TrimLeft(line, "|-:> \t\n") == "" {
			columns = max(columns, strings.Count(line, "|"))
		}
		cells += columns
		switch long := len(line) > 200; {
		case long && strings.Count(strings.TrimSuffix(line, strings.TrimLeft(line, ">-*+.)0123456789 \t")), ">") > 200:
			return "quotes are nested over 200 deep"
		case long && strings.Count(line, "](") > 200:
			return "a line has over 200 links"
		case cells > 500_000:
			return "its tables have over 500,000 cells"
		}
	}
	return ""
}

func splitLines(text string) []Line {
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		lines = append(lines, Line{Number: len(lines) + 1, Text: line})
	}
	return lines
}

func (b *docBuilder) line(offset int) int {
	return min(b.first+max(sort.SearchInts(b.starts, offset+1)-1, 0), len(b.Lines))
}

func (b *docBuilder) span(start, stop int) Span {
	return Span{strings.TrimSpace(b.body[start:stop]), b.line(start), b.line(max(start, stop-1))}
}

func (b *docBuilder) spanOf(block ast.Node) Span {
	lines := syntax.SourceLines(block)
	if len(lines) == 0 {
		return Span{}
	}
	return b.span(lines[0].Start, lines[len(lines)-1].Stop)
}

func (b *docBuilder) visit(node ast.Node) {
	switch n := node.(type) {
	case *ast.Heading:
		b.Headings = append(b.Headings, Heading{Span{Text: b.spanOf(n).Text, Line: b.line(n.Pos())}, n.Level})
	case *ast.Paragraph:
		if span := b.spanOf(n); span.Line > 0 {
			b.Paragraphs = append(b.Paragraphs,
				Paragraph{span, n.Parent().Kind() == ast.KindListItem && n.PreviousSibling() == nil})
		}
	case *ast.CodeBlock:
		if n.CodeBlockKind == ast.CodeBlockKindFenced {
			b.fence(n)
		}
	case *tables.TableHeader:
		b.Tables = append(b.Tables, Table{Header: b.row(n)})
	case *tables.TableRow:
		table := &b.Tables[len(b.Tables)-1]
		table.Rows = append(table.Rows, b.row(n))
	case *ast.HTMLBlock:
		lines := n.Value.Segments()
		b.comment(lines[0].Start, lines[len(lines)-1].Stop)
	case *ast.RawHTML:
		lines := n.Value.Indices()
		b.comment(lines[0].Start, lines[len(lines)-1].Stop)
	case *ast.Link:
		b.link(n, n.Destination)
	case *ast.Image:
		b.link(n, n.Destination)
	case *ast.CodeSpan:
		if lines := n.Value.Indices(); len(lines) > 0 {
			b.CodeSpans = append(b.CodeSpans, b.span(lines[0].Start, lines[len(lines)-1].Stop))
		}
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		b.visit(child)
	}
}

func (b *docBuilder) link(n ast.Node, destination text.SingleLineValue) {
	line := b.line(n.Pos())
	b.Links = append(b.Links, Span{destination.Value(b.prose), line, line})
}

func (b *docBuilder) row(n ast.Node) Row {
	var row Row
	for cell := n.FirstChild(); cell != nil; cell = cell.NextSibling() {
		span := b.spanOf(cell)
		row.Cells, row.Line = append(row.Cells, span.Text), max(row.Line, span.Line)
	}
	return row
}

func (b *docBuilder) fence(n *ast.CodeBlock) {
	language, _ := n.Language(b.prose)
	fence := Fence{Lang: strings.ToLower(language), Line: b.line(n.Pos())}
	fence.EndLine = min(fence.Line+len(n.Value.Segments()), len(b.Lines))
	// The tree does not say whether the fence was closed.
	if fence.EndLine < len(b.Lines) && strings.Trim(b.Lines[fence.EndLine].Text, "`~> \t") == "" {
		fence.EndLine++
	}
	b.Fences = append(b.Fences, fence)
}

func (b *docBuilder) comment(start, stop int) {
	// An HTML block runs on to the end of its last line.
	if end := strings.Index(b.body[start:stop], "-->"); end >= 0 {
		stop = start + end + len("-->")
	}
	b.Comments = append(b.Comments, b.span(start, stop))
	clear(b.prose[start:stop])
}

func (b *docBuilder) endSections() {
	var next [7]int // by level, the line of the next heading that ends such a section
	for level := range next {
		next[level] = len(b.Lines) + 1
	}
	for i := len(b.Headings) - 1; i >= 0; i-- {
		h := &b.Headings[i]
		h.EndLine = max(next[h.Level]-1, h.Line)
		for level := h.Level; level < len(next); level++ {
			next[level] = h.Line
		}
	}
}

func (b *docBuilder) markLines() {
	for i := range len(b.starts) - 1 {
		start, stop := b.starts[i], b.starts[i+1]
		prose := b.body[start:stop]
		if bytes.IndexByte(b.prose[start:stop], 0) >= 0 {
			prose = strings.ReplaceAll(string(b.prose[start:stop]), "\x00", "")
		}
		b.Lines[b.first-1+i].Prose = strings.TrimSuffix(prose, "\n")
	}
	for i, fence := range b.Fences {
		for n := fence.Line; n <= fence.EndLine; n++ {
			b.Lines[n-1].Prose, b.Lines[n-1].Fence = "", &b.Fences[i]
		}
	}
}
