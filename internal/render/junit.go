package render

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/routing"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
	Out   string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

func problem(lines ...string) *junitProblem {
	return &junitProblem{Message: text.Line(strings.Join(lines, "; "))}
}

func (s *junitSuite) add(c junitCase) {
	c.Class = s.Name
	c.Name = text.Line(c.Name)
	s.Cases = append(s.Cases, c)
	s.Tests++
	if c.Failure != nil {
		s.Failures++
	}
	if c.Error != nil {
		s.Errors++
	}
}

func (all *junitSuites) add(suite junitSuite) {
	all.Suites = append(all.Suites, suite)
	all.Tests += suite.Tests
	all.Failures += suite.Failures
	all.Errors += suite.Errors
}

func junitNeighbours(n *routing.NeighbourReport) junitSuite {
	suite := junitSuite{junitCounts: junitCounts{Name: "neighbours"}}
	suite.Out = text.Line(strings.Join(append([]string{neighbourSummary(n)}, neighbourAlerts(n)...), "; "))
	c := junitCase{Name: "no changed skill takes a neighbour's query"}
	if verdict := n.Verdict(); !verdict.Passed {
		c.Failure = problem(verdict.Reasons...)
	}
	suite.add(c)
	return suite
}

// buildRequirementsSuite has the unmet requirements that no other suite shows, and how the eval sets were imported.
func buildRequirementsSuite(s *routing.Sweep) junitSuite {
	suite := junitSuite{junitCounts: junitCounts{Name: "requirements"}}
	suite.Out = text.Line(strings.Join(routing.FormatImportedSets(s.ImportedSets), "; "))
	for _, requirement := range s.UnmetRequirements {
		c := junitCase{Name: string(requirement.Kind) + " " + requirement.Name}
		switch {
		case requirement.Kind == routing.NeighbourQueryRequirement:
			continue
		case requirement.Status == routing.EvidenceFailed:
			c.Failure = problem(requirement.Reason)
		default:
			c.Error = problem(requirement.Reason)
		}
		suite.add(c)
	}
	return suite
}

// JUnit writes a suite for each skill, with a test for each query and one for the check.
func JUnit(w io.Writer, s *routing.Sweep) error {
	all := newJUnit(s.Simulated)
	all.addSweep(s)
	return all.write(w)
}

// VariantsJUnit writes the queries on which the variants differ, and then each variant's suites.
func VariantsJUnit(w io.Writer, s *routing.SideBySide) error {
	all := newJUnit(s.Simulated)
	differing := junitSuite{junitCounts: junitCounts{Name: "queries on which the variants differ"}}
	for _, row := range s.Differing {
		var rates []string
		for i, r := range row.Results {
			rates = append(rates, s.Variants[i].Variant+" "+firedCell(r).text)
		}
		line := fmt.Sprintf("%s should %s: %s: ", row.SkillName, wanted(row.ShouldTrigger), row.Title())
		differing.Out += text.Line(line+strings.Join(rates, ", ")) + "\n"
	}
	all.add(differing)
	for _, variant := range s.Variants {
		all.addSweep(variant)
	}
	return all.write(w)
}

func newJUnit(simulated bool) *junitSuites {
	all := &junitSuites{junitCounts: junitCounts{Name: "trigger-probe"}}
	if simulated {
		all.Name += " (simulated)"
	}
	return all
}

func (all *junitSuites) addSweep(s *routing.Sweep) {
	for i := range s.Skills {
		all.add(junitSuiteOf(&s.Skills[i]))
	}
	if s.Neighbours != nil {
		all.add(junitNeighbours(s.Neighbours))
	}
	if suite := buildRequirementsSuite(s); suite.Tests > 0 || suite.Out != "" {
		all.add(suite)
	}
}

func (all *junitSuites) write(w io.Writer) error {
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(all); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w)
	return err
}

func junitSuiteOf(r *routing.Report) junitSuite {
	suite := junitSuite{junitCounts: junitCounts{Name: text.Line(r.SkillName)}}
	if r.Variant != "" {
		suite.Name += text.Line(" (" + r.Variant + ")")
	}
	suite.Out = text.Line(strings.Join(append([]string{
		"precision " + figure(r.Precision, r.PrecisionInterval), "recall " + figure(r.Recall, r.RecallInterval),
	}, r.Warnings...), "; "))
	for i := range r.Results {
		result := &r.Results[i]
		c := junitCase{Name: "should " + wanted(result.ShouldTrigger) + ": " + result.Title()}
		switch {
		case result.Failed():
			c.Failure = problem(append([]string{"fired " + fired(result)}, remarks(result)...)...)
			for _, run := range result.Observed {
				c.Failure.Detail += fmt.Sprintf("run %d, %s\n", run.Index+1, text.Line(story(run)))
			}
		case result.ErroredRuns > 0:
			c.Error = problem(remarks(result)...)
		case result.MissingRuns > 0:
			c.Error = problem(text.Count(result.MissingRuns, "run") + " never started")
		}
		suite.add(c)
	}
	if r.Unmeasured != "" {
		suite.add(junitCase{Name: "is shown to the model", Error: problem(r.Unmeasured)})
	}
	if len(r.MissingShards) > 0 {
		suite.add(junitCase{Name: "has every shard", Error: problem(fmt.Sprint("missing shards: ", r.MissingShards))})
	}
	if r.Check != nil {
		c := junitCase{Name: "passes the check on precision and recall"}
		if len(r.Check.Reasons) > 0 {
			c.Failure = problem(r.Check.Reasons...)
		}
		suite.add(c)
	}
	return suite
}
