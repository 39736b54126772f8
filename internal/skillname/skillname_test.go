package skillname

import (
	"slices"
	"testing"
)

func TestBestPrefersTheNameThenAnAliasThenTheBareName(t *testing.T) {
	aliases := map[string][]string{"proper": {"folder", "sheet"}}
	skills := []string{"pdf", "office:pdf", "office:sheet", "office:memo", "mail:memo", "proper"}
	for given, want := range map[string][]string{
		"pdf":        {"pdf"},
		"office:pdf": {"office:pdf"},
		"folder":     {"proper"},
		"sheet":      {"proper"},
		"memo":       {"office:memo", "mail:memo"},
		"other:pdf":  nil,
		"PDF":        nil,
		"df":         nil,
	} {
		got := Best(skills, func(name string) Match { return Fit(given, name, aliases[name]...) })
		if !slices.Equal(got, want) {
			t.Errorf("%s means %q, want %q", given, got, want)
		}
	}
}

func TestSameLetsEitherNameLackItsPlugin(t *testing.T) {
	if !Same("pdf", "office:pdf") || !Same("office:pdf", "pdf") || Same("mail:pdf", "office:pdf") {
		t.Error("only a missing plugin may differ")
	}
}
