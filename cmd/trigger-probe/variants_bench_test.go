package main

import (
	"fmt"
	"testing"

	"trigger-probe/internal/testkit"
)

// BenchmarkVariants times what tune, variants and trend do besides their runs, on journals that the fake CLI makes.
func BenchmarkVariants(b *testing.B) {
	for _, queries := range []int{20, 200} {
		s, set := mendable(queries*2/5, queries/5)
		w := testkit.Fake(b, s)
		w.Set("pdf", set...)
		wordings := []string{"--description", "Merge scans.", "--description", "Sign forms.", "--max-calls", "9999"}
		tune := append([]string{"tune"}, wordings...)
		journalOf := func(args ...string) string { return w.Measure(args...).Exits(0).Get("journals.0").Str }
		plain := journalOf("--skill-name", "pdf", "--max-calls", "9999")
		for i := range 100 {
			w.Write(fmt.Sprintf("nightly/%d.jsonl", i), w.Read(plain))
		}
		for name, args := range map[string][]string{
			"tune --dry-run":     w.WithCLI(append(tune, "--dry-run")...),
			"report of tune":     {"report", journalOf(tune...)},
			"report of variants": {"report", journalOf(wordings...), "--format", "html"},
			"trend of 100":       {"trend", "--journal", "nightly", "--format", "html"},
		} {
			b.Run(fmt.Sprint(name, "/", queries), func(b *testing.B) {
				for b.Loop() {
					w.Run(args...).Exits(0)
				}
			})
		}
	}
}
