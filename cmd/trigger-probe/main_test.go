package main

import (
	"encoding/json"
	"testing"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// Short ways to write a scenario.

func loads(skill string) fake.Turn   { return fake.Turn{Call: fake.Call{Skill: skill}} }
func uses(tool string) fake.Turn     { return fake.Turn{Call: fake.Call{Tool: tool}} }
func says(text string) fake.Turn     { return fake.Turn{Say: text} }
func suffers(f fake.Fault) fake.Turn { return fake.Turn{Fault: f} }

func usesWith(tool, input string) fake.Turn {
	return fake.Turn{Call: fake.Call{Tool: tool, Input: json.RawMessage(input)}}
}

func together(turns ...fake.Turn) (all fake.Turn) {
	for _, t := range turns {
		all.Calls = append(all.Calls, t.Call)
	}
	return all
}

func then(t fake.Turn, f fake.Fault) fake.Turn {
	t.Fault = f
	return t
}

// always scripts a query whose runs all go alike.
func always(query string, turns ...fake.Turn) fake.Query {
	return fake.Query{Query: query, Runs: [][]fake.Turn{turns}}
}

func scenario(queries ...fake.Query) *fake.Scenario {
	return &fake.Scenario{Model: "served-1", Queries: queries, Skills: []fake.Skill{
		{Name: "pdf", Description: "Installed wording: fill and merge PDF files."},
		{Name: "pdf-tools", Description: "Inspect the internals of a PDF."},
		{Name: "docx", Description: "Edit Word documents."},
		{Name: "office:sheet", Description: "Installed wording: edit spreadsheets."},
		{Name: "office:pdf", Description: "Export office files."},
		{Name: "manual", Description: "Only on request.", Frontmatter: "disable-model-invocation: true"},
	}}
}
