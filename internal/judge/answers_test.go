package judge

import (
	"fmt"
	"strings"
	"testing"

	"trigger-probe/internal/skill"
)

func TestOnlyFindingsWithEvidenceStand(t *testing.T) {
	file := skill.Parse("a.md", []byte("Read the log.\r\n\r\n## Output\n\nCount the\n  errors. Read the log.\n"))
	parts := []Part{{"output", []string{"output"}}, {"workflow", []string{"workflow"}}}
	c := NewCase(file, "", []Question{{ID: "rule", Parts: parts}}, nil)
	for claim, want := range map[string]string{
		`"quote": "Count the errors."`: "5-6 ",
		`"quote": "Read the log."`:     "1-1 6-6 ",
		`"absent": "workflow"`:         "0-0 ",

		`"quote": "Count the faults."`: "",
		`"quote": "the"`:               "",
		`"quote": "        "`:          "",
		`"absent": "output"`:           "",
		`"absent": "a poem"`:           "",
		`"severity": "blocking"`:       "",
	} {
		answers, err := c.Parse([]byte(`{"answers": {"rule": {"answer": "no", "findings": [{` + claim + `}]}}}`))
		if err != nil {
			t.Fatal(err)
		}
		judgment := c.Verify(answers)
		got := ""
		for _, finding := range judgment.Findings {
			got += fmt.Sprintf("%d-%d ", finding.Line, finding.EndLine)
		}
		if got != want || judgment.Judged["rule"] != (want != "") || (judgment.Dropped == 1) != (want == "") {
			t.Errorf("%s: %q, want %q: %+v", claim, got, want, judgment)
		}
	}
}

func TestAQuestionIsNotAskedWithoutAllItsEvidence(t *testing.T) {
	questions := []Question{{ID: "rule", Needs: Governing}}
	small := Document{Kind: Governing, Text: "Rules."}
	large := Document{Kind: Governing, Text: strings.Repeat("x", MaxContext)}
	for want, contexts := range map[int][][]Document{0: {nil, {small, large}}, 1: {{small}, {large}}} {
		for i, context := range contexts {
			if got := len(NewCase(&skill.File{}, "", questions, context).Questions); got != want {
				t.Errorf("context %d gives %d questions, want %d", i, got, want)
			}
		}
	}
}

func TestAQuoteStandsWithoutItsMarkupAndPunctuation(t *testing.T) {
	file := skill.Parse("a.md", []byte(
		"**Don't** skip the `lint` step -- ever...\n\n> Say “done”\n> when _it_ is.\n\n**重要**です。\n\nrm -rf /\n"))
	c := NewCase(file, "", []Question{{ID: "rule"}}, nil)
	for quote, expected := range map[string]string{
		"Don’t skip the lint step — ever…": "1-1",
		"*Don't* skip\u00a0the lint step":  "1-1",
		`Say "done" when it is.`:           "3-4",
		"重要です。":                            "6-6",
		"rm -rf /":                         "8-8",

		"Do skip the lint step": "",
		"the.........":          "",
		"**********":            "",
	} {
		var actual string
		for _, finding := range c.Verify(Answers{"rule": {Answer: "no", Claims: []claim{{Quote: quote}}}}).Findings {
			actual += fmt.Sprintf("%d-%d", finding.Line, finding.EndLine)
		}
		if actual != expected {
			t.Errorf("lines of %q = %q, expected %q", quote, actual, expected)
		}
	}
}

func TestOneDroppedFindingLeavesItsQuestionUndecided(t *testing.T) {
	c := NewCase(skill.Parse("a.md", []byte("Read the log.")), "", []Question{{ID: "rule"}}, nil)
	answers := Answers{"rule": {Answer: "no", Claims: []claim{{Quote: "Read the log."}, {Quote: "Delete the log."}}}}
	if judgment := c.Verify(answers); len(judgment.Findings) != 1 || c.IsFullyJudged(answers) {
		t.Errorf("judgment = %+v, expected one finding and an undecided question", judgment)
	}
}
