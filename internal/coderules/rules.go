//go:build ruleguard

// Package coderules holds the project's own checks, which golangci-lint runs through gocritic.
package coderules

import "github.com/quasilyte/go-ruleguard/dsl"

func hiddenAssignment(m dsl.Matcher) {
	m.Match(`if $*_ = $*_; $_ { $*_ }`, `if $*_ = $*_; $_ { $*_ } else { $*_ }`,
		`if $_++; $_ { $*_ }`, `if $_--; $_ { $*_ }`, `if $_ += $_; $_ { $*_ }`, `if $_ -= $_; $_ { $*_ }`).
		Report("this if header hides an assignment; give it a line of its own")
}

func toolName(m dsl.Matcher) {
	m.Match(`"Skill"`, `"Agent"`, `"Task"`, `"Bash"`, `"Read"`, `"Glob"`, `"Grep"`, `"Write"`, `"Edit"`,
		`"NotebookEdit"`, `"Workflow"`, `"AskUserQuestion"`, `"ToolSearch"`).
		Where(m.File().PkgPath.Matches(`^trigger-probe/(routing|probe|internal/(render|audit|auditrun|batch))$`) &&
			!m.File().Name.Matches(`_test\.go$`)).
		Report("only a driver knows a tool's name; use a routing.Action")
}
