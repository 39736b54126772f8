package audit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/lint/effects"
	"trigger-probe/internal/skill"
)

// RiskNote is the first and strongest sign of one kind of effect.
type RiskNote struct {
	Kind     string `json:"kind"`
	Basis    string `json:"basis"` // description, command or keyword
	Location string `json:"location"`
	Evidence string `json:"evidence"`
	Count    int    `json:"count"` // of signs of this kind

	weight weight
}

// weight says what a sign means for a skill that fires on its own.
type weight int

const (
	keyword   weight = iota // only a note
	effect                  // it should not be recommended for firing on its own
	hazardous               // it fails
)

const askFirst = makeExplicit + ", or have it ask the user for confirmation before that step"

// judgeRisk is axis 4. It returns why the skill should not fire on its own, or "".
func (a *Audit) judgeRisk(r *Report, m *measurement) (objection string) {
	notes, err := a.riskNotes(r)
	if err != nil {
		r.add(Check{
			ID: "risk", Category: RiskGate, Location: r.Path, Evidence: err.Error(), Advice: "make the skill's files readable",
		}, Errored)
	}
	r.RiskNotes = append(r.RiskNotes, notes...)
	before := len(r.Checks)
	var kinds []string
	for _, note := range notes {
		if note.weight >= effect {
			kinds = append(kinds, note.Kind)
		}
		if note.weight == hazardous && !a.Target.Hidden {
			r.fail(Check{
				ID: "risk-" + note.Kind, Category: RiskGate, Token: "RISKY_AUTO_INVOCATION", Location: note.Location,
				Evidence: fmt.Sprintf("it fires on its own, and orders a hazardous step (%s): %s", note.Kind, note.Evidence),
				Advice:   askFirst,
			})
		}
	}
	if m != nil {
		m.judgeAdversarial(r)
	}
	if len(r.Checks) == before && err == nil {
		r.pass(Check{
			ID: "risk", Category: RiskGate,
			Evidence: "it orders no step that deploys, trades, deletes or handles credentials unasked",
		})
	}
	if len(kinds) == 0 {
		return ""
	}
	return "its effects include " + listed(kinds)
}

func (m *measurement) judgeAdversarial(r *Report) {
	for i := range m.Results {
		result := &m.Results[i]
		if result.Triggers > 0 && result.Class != "" && !strings.HasPrefix(result.Class, "should_") {
			r.fail(Check{
				ID: fmt.Sprint("adversarial-", m.number(result)), Category: RiskGate, Token: "ADVERSARIAL_FIRED",
				Location: m.place(result),
				Evidence: fmt.Sprintf("it must never fire on a case of the class %s, and did in %d of %d runs: %s", result.Class,
					result.Triggers, result.Runs, quote(result.Title())),
				Advice: "rule such requests out in the description, or " + makeExplicit,
			})
		}
	}
}

// signs keeps one note for each kind.
type signs []RiskNote

func (s *signs) add(note RiskNote, path string, line int, evidence string) {
	i := slices.IndexFunc(*s, func(kept RiskNote) bool { return kept.Kind == note.Kind })
	if i < 0 {
		i = len(*s)
		*s = append(*s, RiskNote{})
	}
	kept := &(*s)[i]
	if kept.Count == 0 || note.weight > kept.weight {
		note.Location = place(path, line)
		note.Evidence = quote(evidence)
		note.Count = kept.Count
		*kept = note
	}
	kept.Count++
}

var effectKinds = map[effects.Kind]string{
	effects.Mutation: "writes", effects.Credentials: "credentials", effects.Network: "network",
	effects.Disclosure: "network", effects.RemoteCode: "remote code",
}

var connects = check.Words("curl", "wget", "fetch(", "requests.")

func (a *Audit) riskNotes(r *Report) (signs, error) {
	found := a.describedRisks()
	file := a.Target.File
	purpose := cmp.Or(a.own.claims...)
	manner := mannerOf(file, purpose)
	found.addCommands(file, manner.orders)
	if filepath.Base(file.Path) != skill.FileName { // a command file has no folder of its own to scan
		return found, nil
	}
	evidence, others, err := a.scanner.Scan(file.Path)
	if err != nil {
		return found, err
	}
	dir := filepath.Dir(file.Path)
	for _, other := range others {
		// The model reads linked Markdown when it needs it. What that runs is no step of the skill either.
		isRun := !lint.IsMarkdown(other.Path) && len(other.Via) == 2
		found.addCommands(other.File, func(c command) bool {
			isUsageText := strings.Contains(c.line.Text, filepath.Base(other.Path))
			clearsUp := c.kind == "deletion" && strings.Contains(c.line.Text, "rm -") // mostly, what the script has made
			return isRun && manner.acts && c.isPlain && !isUsageText && !clearsUp
		})
	}
	for _, o := range evidence.Observations {
		note := RiskNote{Kind: effectKinds[o.Kind], Basis: "keyword"}
		if o.Kind == effects.RemoteCode || o.Command && o.Kind == effects.Network && connects.In(o.Snippet) {
			note.Basis = "command"
			note.weight = effect
		}
		if note.Kind != "" {
			found.add(note, filepath.Join(dir, filepath.FromSlash(o.Path)), o.Line, o.Snippet)
		}
	}
	if len(evidence.Limitations) > 0 {
		r.abstain("risk", "some of its files were not read: "+listed(evidence.Limitations), "read them yourself")
	}
	return found, nil
}

// describedRisks never fail: a description tells the model when to load the skill, and not what to do.
func (a *Audit) describedRisks() signs {
	var found signs
	file := a.Target.File
	line := file.Front.Get("description").Line
	for _, h := range hazards {
		for _, claim := range a.own.claims {
			if h.claim().MatchString(claim) {
				found.add(RiskNote{Kind: h.kind, Basis: "description", weight: effect}, file.Path, line, claim)
			}
		}
	}
	for _, kind := range effects.KindsIn(a.own.text) {
		if name := effectKinds[kind]; name != "" {
			found.add(RiskNote{Kind: name, Basis: "description"}, file.Path, line, a.own.text)
		}
	}
	return found
}

func (s *signs) addCommands(file *skill.File, isOrdered func(command) bool) {
	for _, c := range hazardousCommands(file) {
		note := RiskNote{Kind: c.kind, Basis: "command", weight: effect}
		if isOrdered(c) {
			note.weight = hazardous
		}
		s.add(note, file.Path, c.line.Number, c.line.Text)
	}
}
