package output

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/text"
)

// level ranks a location as "error", "warning" or the format's word for a note.
func level(r *lint.Report, at lint.Location, note string) string {
	switch {
	case r.Gates(at.Severity):
		return "error"
	case at.Severity == lint.Filed || at.Severity.Level == lint.LevelNote:
		return note
	}
	return "warning"
}

// GitHub is the report as workflow commands of GitHub Actions. Notes are left
// out unless verbose, since a step shows only ten annotations of each level.
func GitHub(r *lint.Report, verbose bool) []byte {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var out []byte
	for _, v := range violations(r, verbose) {
		file := property.Replace(text.Block(v.RepoPath))
		title := property.Replace(v.finding.Rule + " (" + v.Severity.Name + ")")
		message := data.Replace(text.Line(v.message()) + "\n" + v.finding.Expected)
		kind := level(r, v.Location, "notice")
		out = fmt.Appendf(out, "::%s file=%s,line=%d,title=%s::%s\n", kind, file, v.Line, title, message)
	}
	for _, limitation := range r.Limitations {
		out = fmt.Appendf(out, "::notice title=limitation::%s\n", data.Replace(text.Line(limitation)))
	}
	for _, line := range formatRelinkedUnits(r) {
		out = fmt.Appendf(out, "::notice::%s\n", data.Replace(text.Line(line)))
	}
	if r.Blocker != nil {
		return fmt.Appendf(out, "::error::%s\n", data.Replace(text.Line(verdict(r))))
	}
	if r.Judge != nil {
		out = fmt.Appendf(out, "judge: %s\n", text.Line(r.Judge.String()))
	}
	if len(r.NotJudged) > 0 {
		out = fmt.Appendf(out, "not judged: %s\n", strings.Join(r.NotJudged, ", "))
	}
	return fmt.Appendf(out, "%s\n", verdict(r))
}

// The parts of SARIF 2.1.0 that a report needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		RuleID string `json:"ruleId"`
		sarifNotification
		Locations    [1]sarifLocation  `json:"locations"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// SARIF writes the report in SARIF 2.1.0, with paths from the top of the repository.
func SARIF(w io.Writer, r *lint.Report) error {
	// Braces are placeholders in a message, and brackets make links.
	literal := strings.NewReplacer("{", "{{", "}", "}}", "[", `\[`, "]", `\]`, `\`, `\\`)
	notify := func(level, message string) sarifNotification {
		return sarifNotification{level, sarifText{literal.Replace(text.Line(message))}}
	}
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name = "trigger-probe"
	driver.Rules = []sarifRule{}
	for _, f := range r.Findings {
		rule := sarifRule{f.Pack + "/" + f.Rule, sarifText{f.Expected}}
		if !slices.Contains(driver.Rules, rule) {
			driver.Rules = append(driver.Rules, rule)
		}
		repeats := map[string]int{}
		for _, at := range f.Locations {
			identity := f.Key + "\x00" + at.Identity()
			repeats[identity]++
			message := violation{at, &f}.message()
			result := sarifResult{RuleID: rule.ID, sarifNotification: notify(level(r, at, "note"), message)}
			result.Fingerprints = map[string]string{
				"finding/v1": fmt.Sprintf("%x:%d", sha256.Sum256([]byte(identity)), repeats[identity]),
			}
			physical := &result.Locations[0].Physical
			physical.Artifact.URI = (&url.URL{Path: at.RepoPath}).String()
			physical.Region.StartLine = at.Line
			run.Results = append(run.Results, result)
		}
	}
	invocation := sarifInvocation{Successful: r.Blocker == nil}
	for _, limitation := range r.Limitations {
		invocation.Notifications = append(invocation.Notifications, notify("note", limitation))
	}
	if len(r.NotJudged) > 0 {
		invocation.Notifications = append(invocation.Notifications,
			notify("note", "not judged: "+strings.Join(r.NotJudged, ", ")))
	}
	if r.Blocker != nil {
		invocation.Notifications = append(invocation.Notifications, notify("error", verdict(r)))
	}
	run.Invocations = []sarifInvocation{invocation}
	return text.WriteJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}
