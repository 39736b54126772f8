package main

import (
	"bytes"
	"encoding/xml"
	"html"
	"os"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	markdownhtml "github.com/yuin/goldmark/v2/renderer/html"

	"trigger-probe/internal/testkit"
)

func TestUsersTextStaysTextInEveryFormat(t *testing.T) {
	t.Parallel()
	const hostile = "<script>x</script> a|b \\| `c` **d** [e](f) @g https://h.example \x1b[31m\u009b\u202e\n# i ]]>"
	w := testkit.Fake(t, scenario(always(hostile, loads("<b>|\x1b"), says(hostile)),
		always("fails", suffers("bad_request"))))
	w.Set("pdf", hostile, "fails")
	w.Set("docx", "!"+hostile)
	got := w.Measure("sweep", "--journal", "j", "--runs-per-query", "1").Exits(3).Get("skills.1.results.0.query").Str
	if got != hostile {
		t.Errorf("JSON holds %q", got)
	}
	out := map[string]string{}
	for _, format := range []string{"table", "json", "markdown", "junit", "html"} {
		r := w.Run("report", "j", "--explain", "--check", "--format", format).Exits(3)
		out[format] = r.Out
		if strings.ContainsAny(r.Out+r.Err, "\x1b\u009b\u202e") {
			t.Errorf("%s holds a control character", format)
		}
	}

	var rendered bytes.Buffer
	source := []byte(out["markdown"])
	document := parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse(source)
	renderer := markdownhtml.New(markdownhtml.WithUnsafe(), markdownhtml.WithExtensions(extension.NewGFMHTMLRenderer()))
	w.Must(renderer.Render(&rendered, source, document))
	for name, page := range map[string]string{"markdown": rendered.String(), "html": out["html"]} {
		for _, markup := range []string{"<script", "<a ", "<strong>d<", "<b>|", "src=", "href="} {
			if strings.Contains(page, markup) {
				t.Errorf("%s holds %s", name, markup)
			}
		}
		if !strings.Contains(html.UnescapeString(page), "<script>x</script> a|b \\| `c` **d** [e](f) @g https://h.example") {
			t.Errorf("%s lost the query:\n%s", name, page)
		}
	}

	var junit struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
	}
	w.Must(xml.Unmarshal([]byte(out["junit"]), &junit))
	if junit.Tests != 5 || junit.Failures != 3 || junit.Errors != 1 {
		t.Errorf("JUnit: %+v", junit)
	}
}

func TestTablesFitEightyColumns(t *testing.T) {
	t.Parallel()
	wide := strings.Repeat("日本語の長い質問😀", 20)
	w := testkit.Fake(t, scenario(always("a "+wide, loads("pdf")),
		always(wide, loads(strings.Repeat("rival", 30)), says(wide))))
	w.Set("pdf", "a "+wide, wide, strings.Repeat("word ", 60))
	w.Set("docx", wide)
	for _, command := range []string{"--skill-name=pdf", "sweep"} {
		table := w.Measure(command, "--format", "table", "--explain", "--journal", "j"+command[:2]).Exits(0, "FAIL").Out
		for line := range strings.Lines(table) {
			if width := runewidth.StringWidth(strings.TrimSuffix(line, "\n")); width > 80 {
				t.Errorf("%d columns: %s", width, line)
			}
		}
	}
}

func TestDemoNeedsNothingAndLeavesNothing(t *testing.T) {
	t.Parallel()
	w := testkit.Bare(t)
	w.Run("demo").Exits(0, "SIMULATED", "xlsx won, in 3 of 4 runs", "it answered directly", "Leaks: xlsx",
		"Sweep of 3 skills", "Expected \\ fired")
	w.Run("demo", "--format", "json", "--explain", "--check").Exits(1).Conforms("report").
		Has("simulated", "true", "summary.failed", "2")
	w.Run("demo", "sweep", "--format", "json").Exits(0).Conforms("sweep").Has("skills.#.summary.failed", "[2,1,0]")
	for _, dir := range []string{w.Home, w.Dir, w.Temp} {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("left in %s: %v", dir, entries)
		}
	}
}
