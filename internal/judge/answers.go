package judge

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/text"
)

// Answers is what a model said, by the id of each question. None of it has been checked.
type Answers map[string]struct {
	Answer string  `json:"answer"`
	Claims []claim `json:"findings"`
}

type claim struct {
	Quote  string `json:"quote"`
	Absent string `json:"absent"`
	Reason string `json:"reason"`
}

// Parse reads a model's object. One that answers no question at all is an error, and so never an approval.
func (c *Case) Parse(object []byte) (Answers, error) {
	var parsed struct {
		Answers Answers `json:"answers"`
	}
	if err := json.Unmarshal(object, &parsed); err != nil {
		return nil, fmt.Errorf("the answer does not have the form that was asked for: %w", err)
	}
	isAnswered := func(q Question) bool {
		return slices.Contains([]string{"yes", "no", "unknown"}, parsed.Answers[q.ID].Answer)
	}
	if !slices.ContainsFunc(c.Questions, isAnswered) {
		return nil, errors.New("the model answered none of the questions")
	}
	return parsed.Answers, nil
}

// Judgment is what stands of some answers.
type Judgment struct {
	Findings []Finding
	// Judged holds the questions that have a "yes", or a "no" with findings that all stand. A dropped finding may be
	// the only one about the changed text, so the others do not make up for it.
	Judged map[string]bool
	// Dropped counts the findings without evidence, and those for a question that was not asked.
	Dropped int
}

// Finding is a violation whose evidence has been checked.
type Finding struct {
	ID            string
	Line, EndLine int    // 0 for a part that is absent
	Text          string // the evidence and the model's reason
}

// Summary says what judging a set of files took.
type Summary struct {
	Models  []string `json:"models"`
	Calls   int      `json:"calls"`
	Stored  int      `json:"stored"` // files whose judgment was in the cache
	Dropped int      `json:"dropped_findings"`
	CostUSD float64  `json:"cost_usd"`
	// Simulated is true if no model was asked, and a scenario gave the answers.
	Simulated bool `json:"simulated"`
}

func (s *Summary) String() string {
	line := fmt.Sprintf("%s for $%.2f, %d from the cache; %s dropped for want of evidence",
		text.Count(s.Calls, "call"), s.CostUSD, s.Stored, text.Count(s.Dropped, "finding"))
	if len(s.Models) > 0 {
		line = strings.Join(s.Models, ", ") + "; " + line
	}
	if s.Simulated {
		line += " (simulated)"
	}
	return line
}

// Verify keeps the findings that quote the file, or name a required part that it lacks.
func (c *Case) Verify(answers Answers) Judgment {
	j := Judgment{Judged: map[string]bool{}}
	for _, answer := range answers {
		j.Dropped += len(answer.Claims)
	}
	source := newQuoteIndex(c.File.Text)
	for _, q := range c.Questions {
		answer := answers[q.ID]
		j.Judged[q.ID] = answer.Answer == "yes"
		if answer.Answer != "no" {
			continue
		}
		j.Judged[q.ID] = len(answer.Claims) > 0
		for _, claim := range answer.Claims {
			found := source.findQuote(claim.Quote)
			if claim.Quote == "" {
				found = c.confirmAbsence(q, claim)
			}
			for _, finding := range found {
				finding.ID = q.ID
				finding.Text += ": " + text.Clip(claim.Reason, 300)
				j.Findings = append(j.Findings, finding)
			}
			if len(found) > 0 {
				j.Dropped--
			} else {
				j.Judged[q.ID] = false
			}
		}
	}
	return j
}

// IsFullyJudged reports whether the answers decide every question that was asked.
func (c *Case) IsFullyJudged(answers Answers) bool {
	judged := c.Verify(answers).Judged
	return !slices.ContainsFunc(c.Questions, func(q Question) bool { return !judged[q.ID] })
}

func (c *Case) confirmAbsence(q Question, claim claim) []Finding {
	i := slices.IndexFunc(q.Parts, func(p Part) bool { return strings.EqualFold(p.Name, claim.Absent) })
	if i < 0 {
		return nil
	}
	for _, line := range c.File.Doc().Lines {
		prose := strings.ToLower(strings.TrimSpace(line.Prose))
		title, _, _ := strings.Cut(prose, ">")
		isTitle := strings.HasPrefix(title, "#") || strings.HasPrefix(title, "<")
		if isTitle && slices.ContainsFunc(q.Parts[i].Titles, func(w string) bool { return strings.Contains(title, w) }) {
			return nil
		}
	}
	return []Finding{{Text: "it lacks the " + q.Parts[i].Name}}
}
