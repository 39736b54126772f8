package skill

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var sampleDoc = strings.ReplaceAll(`---
name: a
---
## Steps
- one, see [the guide][g]
  and 'a.md' <!-- aside --> too
<example>
'''Bash
## no heading

[no](link.md)
'''
</example>
### Detail
| A | B |
|---|---|
| 1 | ![p](p\_1.png) |

<!--
hidden
--> shown
## End
[g]: guide.md
[unused]: other.md
`, "'", "`")

func TestDocRefusesWhatWouldTakeQuadraticTime(t *testing.T) {
	for cause, c := range map[string]struct {
		opening, piece string
		most           int
	}{
		"nested":      {"", "> ", 200},
		"links":       {"", "[a](", 200},
		"definitions": {"", "[a]: b\n\n", 5000},
		"cells":       {strings.Repeat("|-", 100_000) + "\n", "a\n", 4},
	} {
		source := c.opening + strings.Repeat(c.piece, c.most)
		under, over := overLimits(source), parse(source+c.piece).OverLimits
		if under != "" || !strings.Contains(over, cause) {
			t.Errorf("%s: got %q at the limit and %q over it", cause, under, over)
		}
	}
}

func TestDoc(t *testing.T) {
	doc := parse(sampleDoc).Doc()
	want := &Doc{
		Headings:  []Heading{{Span{"Steps", 4, 21}, 2}, {Span{"Detail", 14, 21}, 3}, {Span{"End", 22, 24}, 2}},
		Tables:    []Table{{Row{[]string{"A", "B"}, 15}, []Row{{[]string{"1", `![p](p\_1.png)`}, 17}}}},
		Fences:    []Fence{{"bash", 8, 12}},
		Comments:  []Span{{"<!-- aside -->", 6, 6}, {"<!--\nhidden\n-->", 19, 21}},
		Links:     []Span{{"guide.md", 5, 5}, {"p_1.png", 17, 17}},
		CodeSpans: []Span{{"a.md", 6, 6}},

		Lines: doc.Lines, Paragraphs: doc.Paragraphs,
	}
	if diff := cmp.Diff(want, doc); diff != "" {
		t.Error(diff)
	}
	for line, prose := range map[int]string{
		2: "", 6: "  and `a.md`  too", 9: "", 12: "", 13: "</example>", 20: "", 21: " shown",
	} {
		if got := doc.Lines[line-1].Prose; got != prose {
			t.Errorf("prose of line %d: got %q, want %q", line, got, prose)
		}
	}
	if items := doc.Items(doc.Section("step").Span); len(items) != 1 || items[0].Line != 5 {
		t.Errorf("items: %+v", items)
	}
	if diff := cmp.Diff(doc, parse(bom+crlf(sampleDoc)).Doc()); diff != "" {
		t.Errorf("BOM and CRLF change the structure: %s", diff)
	}
}
