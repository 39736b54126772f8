// Package subagent checks subagent definitions against the standards of
// outcomeeng/plugins. There a model judges every row; here a program checks the
// rows that it can decide, and only the rest go to a model.
package subagent

import (
	"slices"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
)

var (
	blocking = lint.Severity{Name: "blocking", Level: lint.LevelError}
	debt     = lint.Severity{Name: "debt", Level: lint.LevelError}
)

// Pack returns the pack.
func Pack() *lint.Pack {
	return &lint.Pack{
		Name: "subagent",
		About: "The house standards of outcomeeng/plugins for subagent definitions. Both `blocking` and `debt` " +
			"gate. A narrow rule catches one obvious form of its defect, and its silence proves nothing. A rule that " +
			"is a question is not judged without `--judge`.",
		Kind:    lint.Subagent,
		Context: context,
		Rules: slices.Concat(configurationRules(), wordingRules(),
			questionRules(blocking, blockingQuestions), questionRules(debt, debtQuestions)),
	}
}

func rule(id string, severity lint.Severity, help string, find ...lint.Check) lint.Rule {
	return lint.Rule{ID: id, Severity: severity, Help: help, Check: check.All(find...)}
}

func narrow(id string, severity lint.Severity, help string, find ...lint.Check) lint.Rule {
	return rule(id, severity, help+" (Narrow.)", find...)
}
