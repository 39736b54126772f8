package judge

import (
	"sort"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"trigger-probe/internal/text"
)

const (
	// minQuoteBytes rejects a quote of a few letters, which occur in any file.
	minQuoteBytes = 8
	// maxQuoteMatches limits the findings for one quote.
	maxQuoteMatches = 100
)

// normalize keeps only letters and digits, in NFKC. A model that quotes a text may wrap it anew, omit its Markdown
// and change its punctuation, and none of that alters the result.
func normalize(source string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return r
		}
		return -1
	}, norm.NFKC.String(source))
}

// quoteIndex finds quotes in a text.
type quoteIndex struct {
	source     string
	normalized string
	lineStarts []int // offsets in normalized
}

func newQuoteIndex(source string) quoteIndex {
	var normalized strings.Builder
	var lineStarts []int
	for line := range strings.Lines(source) {
		lineStarts = append(lineStarts, normalized.Len())
		normalized.WriteString(normalize(line))
	}
	return quoteIndex{source: source, normalized: normalized.String(), lineStarts: lineStarts}
}

// findQuote finds each occurrence of a quote, since a change may have touched only one of them.
func (x quoteIndex) findQuote(quote string) []Finding {
	quote = strings.Join(strings.Fields(quote), " ")
	normalized := normalize(quote)
	// A command such as "rm -rf /" has few letters, and is long enough only if its punctuation is exact too.
	isLongEnough := len(normalized) >= minQuoteBytes || len(quote) >= minQuoteBytes && strings.Contains(x.source, quote)
	if normalized == "" || !isLongEnough {
		return nil
	}
	var found []Finding
	for end := 0; len(found) < maxQuoteMatches; {
		offset := strings.Index(x.normalized[end:], normalized)
		if offset < 0 {
			break
		}
		start := end + offset
		end = start + len(normalized)
		found = append(found, Finding{
			Line:    sort.SearchInts(x.lineStarts, start+1),
			EndLine: sort.SearchInts(x.lineStarts, end),
			Text:    `"` + text.Clip(quote, 160) + `"`,
		})
	}
	return found
}
