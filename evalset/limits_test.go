package evalset

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func TestHugeFilesAreRefusedInLittleMemory(t *testing.T) {
	zeros := "[" + strings.Repeat("0,", MaxFileBytes/2-2) + "0]"
	for file, text := range map[string]string{
		"flow.yaml":    zeros,
		"block.yaml":   strings.Repeat("- 0\n", MaxFileBytes/4),
		"zeros.json":   zeros,
		"zeros.jsonl":  strings.Repeat("0\n", MaxFileBytes/2),
		"rows.csv":     "query,should_trigger\n" + strings.Repeat("abcdefg,1\n", 1_500_000),
		"wide.md":      strings.Repeat("|a", 3000) + "\n" + strings.Repeat("|-", 3000) + strings.Repeat("\n|a", 50_000),
		"wide.csv":     zeros,
		"zeros.toml":   "a = " + zeros[8:],
		"comment.json": "/**/" + zeros[8:],
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse(file, []byte(text))
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), "limit of 50000 cases") {
			t.Errorf("%s: got %v", file, err)
		}
		allocated := (after.TotalAlloc - before.TotalAlloc) >> 20
		if allocated > 400 {
			t.Errorf("%s: allocated %d MiB", file, allocated)
		}
	}
}

func TestTheLimitOnCasesIsExact(t *testing.T) {
	var text strings.Builder
	for i := range MaxCases {
		fmt.Fprintf(&text, "- {query: q%d, should_trigger: true}\n", i)
	}
	set, err := Parse("s.yaml", []byte(text.String()))
	if err != nil || len(set.Cases) != MaxCases {
		t.Errorf("at the limit: %d cases, %v", len(set.Cases), err)
	}
	_, err = Parse("s.yaml", []byte(text.String()+"- {query: more, should_trigger: true}"))
	if err == nil || !strings.Contains(err.Error(), "limit of 50000 cases") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestRepeatsAndSharedNegativesAreBounded(t *testing.T) {
	var repeats, owners, negatives strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&repeats, "- {prompt: a a, expected_skill: tea, should_not_load: [rye-%d]}\n", i)
		fmt.Fprintf(&owners, "  tea-%d: {positive: [a %d]}\n", i, i)
		fmt.Fprintf(&negatives, "- b %d\n", i)
	}
	_, err := Loader{}.Parse("s.yaml", []byte(repeats.String()))
	assertError(t, "repeats", err, "repeats line 1; keep one")
	_, err = Loader{}.Parse("s.yaml", []byte("skills:\n"+owners.String()+"negatives:\n"+negatives.String()))
	assertError(t, "negatives of every skill", err, "more than the limit")
}

// BenchmarkParse reads MaxCases cases with the strict parser and with an importer.
func BenchmarkParse(b *testing.B) {
	for _, test := range []struct{ name, file, header, row string }{
		{"documented", "s.jsonl", "", `{"query": "Brew pot %d", "should_trigger": %t, "note": "a plain request"}`},
		{"fields", "s.jsonl", "", `{"prompt": "Brew pot %d", "expected": %t, "note": "a plain request"}`},
		{"csv", "s.csv", "prompt,should_trigger,note\n", `Brew pot %d,%t,a plain request`},
	} {
		data := []byte(test.header)
		for i := range MaxCases {
			data = fmt.Appendf(data, test.row+"\n", i, i%2 == 0)
		}
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(test.file, data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
