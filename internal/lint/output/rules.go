package output

import (
	"fmt"
	"io"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/text"
)

// RuleList is one line for each rule, under a line for its pack.
func RuleList(packs []*lint.Pack) []byte {
	var out []byte
	for _, pack := range packs {
		out = fmt.Appendf(out, "%s: %s\n", pack.Name, pack.About)
		for _, rule := range pack.Rules {
			out = fmt.Appendf(out, "  %s (%s): %s\n", rule.ID, severities(rule), rule.Help)
		}
	}
	return out
}

// RuleListJSON is RuleList for programs.
func RuleListJSON(w io.Writer, packs []*lint.Pack) error {
	type entry struct {
		Pack      string                         `json:"pack"`
		ID        string                         `json:"id"`
		Severity  lint.Severity                  `json:"severity"`
		ByProfile map[lint.Profile]lint.Severity `json:"by_profile,omitempty"`
		Help      string                         `json:"help"`
	}
	var entries []entry
	for _, pack := range packs {
		for _, rule := range pack.Rules {
			entries = append(entries, entry{pack.Name, rule.ID, rule.Severity, rule.In, rule.Help})
		}
	}
	return text.WriteJSON(w, entries)
}

// RuleTables is a Markdown section for each pack.
func RuleTables(packs []*lint.Pack) []byte {
	var out []byte
	for _, pack := range packs {
		out = fmt.Appendf(out, "\n## `%s`\n\n%s\n\n| Rule | Severity | What it expects |\n|---|---|---|\n", pack.Name,
			pack.About)
		for _, rule := range pack.Rules {
			out = fmt.Appendf(out, "| `%s` | %s | %s |\n", rule.ID, severities(rule), strings.ReplaceAll(rule.Help, "|", `\|`))
		}
	}
	return out
}

func severities(rule lint.Rule) string {
	parts := []string{rule.Severity.Name}
	if rule.Severity == lint.Style {
		parts = append(parts, "--strict: "+lint.Warning.Name)
	}
	for _, profile := range lint.Profiles() {
		if name := rule.SeverityIn(profile).Name; name != rule.Severity.Name {
			parts = append(parts, fmt.Sprintf("%s: %s", profile, name))
		}
	}
	return strings.Join(parts, "; ")
}
