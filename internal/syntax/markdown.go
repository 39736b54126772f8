package syntax

import (
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// NewMarkdownParser returns a parser of CommonMark blocks and GitHub tables, with htmlBlocks as the parser of HTML
// blocks. It parses no inline element and no link definition unless options add one.
func NewMarkdownParser(htmlBlocks parser.BlockParser, options ...parser.Option) parser.Parser {
	return parser.New(append(options,
		parser.WithDefaultParsers(false),
		parser.WithExtensions(extension.NewTableParser()),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(htmlBlocks, 900),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
	)...)
}

// SourceLines returns the lines of a block's own text. It returns nil if node is nil or is not a block.
func SourceLines(node ast.Node) []text.Segment {
	if block, ok := node.(ast.BlockNode); ok {
		return block.Source()
	}
	return nil
}
