package agentops

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

var (
	noops = check.Substrings("be thorough", "be careful", "make sure to", "carefully", "do your best",
		"as appropriate", "remember to", "be diligent")
	positives = check.Words("instead*", "corrective:", "prefer*", "rather,")
	workflows = check.Substrings("workflow", "process", "methodology", "execution")
	doneWords = check.Substrings("done when", "complete when", "finished when", "checkpoint:", "stop after", "exit 0",
		"verify before", "confirm before", "wait for", "at most N")
)

func suspicions() []lint.Rule {
	return []lint.Rule{
		{ID: "dead-citation", Help: "A cited repository path or digest resolves.", Check: deadCitations},
		{
			ID: "loop-missing-stop-condition", Help: "A section that names a loop says when it stops.",
			Check: loopsThat("loops and never says when to stop", func(text string) bool { return !stops(text) }),
		},
		{
			ID: "dispatch-loop-missing-budget", Help: "A section that starts agents in a loop gives a budget.",
			Check: loopsThat("starts agents in a loop without a budget", func(text string) bool {
				return dispatchWords.In(text) && !budgetWords.In(text)
			}),
		},
		{
			ID: "noop-phrase", Help: "Prose has no phrase that changes nothing: " + noops.String() + ".",
			Check: check.InProse(noops),
		},
		{
			ID: "negation-without-positive", Help: "A bullet or paragraph that only forbids also says what to do instead.",
			Check: bareNegations,
		},
		{
			ID:   "step-missing-done-condition",
			Help: "Each `###` step of a workflow says when it is done: " + doneWords.String() + ".", Check: endlessSteps,
		},
	}
}

func loopsThat(observed string, holds func(text string) bool) lint.Check {
	return func(u *lint.Unit) (hits []lint.Hit) {
		for _, p := range passages(u) {
			if p.loops && holds(p.Text) {
				hits = append(hits, lint.At(p.Line, "%s %s", check.Quote(p.title), observed)...)
			}
		}
		return hits
	}
}

var listMarker = check.Pattern(`^\s*[-*] `)

// statements splits the prose as upstream does: at blank lines, and before each "-" or "*" bullet.
func statements(u *lint.Unit) []skill.Span {
	var all []skill.Span
	open := false
	for _, line := range u.Doc().Lines {
		isBlank := strings.TrimSpace(line.Prose) == ""
		if !isBlank && (!open || listMarker().MatchString(line.Prose)) {
			all = append(all, skill.Span{Line: line.Number})
		}
		if !isBlank {
			all[len(all)-1].EndLine = line.Number
		}
		open = !isBlank
	}
	for i, span := range all {
		var prose []string
		for _, line := range u.Doc().Within(span) {
			prose = append(prose, line.Prose)
		}
		all[i].Text = strings.Join(prose, "\n")
	}
	return all
}

func bareNegations(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	endsClause := func(r rune) bool { return r == '.' || r == ';' }
	instructs := func(clause string) bool { return strings.TrimSpace(clause) != "" && !negations.In(clause) }
	for _, s := range statements(u) {
		isHeading := strings.HasPrefix(strings.TrimSpace(s.Text), "#")
		if isHeading || !negations.In(s.Text) || positives.In(s.Text) {
			continue
		}
		if !slices.ContainsFunc(strings.FieldsFunc(s.Text, endsClause), instructs) {
			observed := "only a prohibition: " + check.Quote(s.Text)
			hits = append(hits, lint.Hit{Line: s.Line, EndLine: s.EndLine, Observed: observed})
		}
	}
	return hits
}

func endlessSteps(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	inWorkflow := false
	for _, h := range u.Doc().Headings {
		if h.Level < 3 {
			inWorkflow = workflows.In(h.Text)
		} else if h.Level == 3 && inWorkflow && !doneWords.In(u.Doc().Source(h.Span)) {
			hits = append(hits, lint.At(h.Line, "the step %s does not say when it is done", check.Quote(h.Text))...)
		}
	}
	return hits
}

// citedPaths holds each path with a slash in the prose, where it first stands.
var citedPaths = lint.Once(func(u *lint.Unit) []skill.Span {
	var paths []skill.Span
	seen := map[string]bool{}
	for _, line := range u.Doc().Lines {
		if !strings.Contains(line.Prose, "/") {
			continue
		}
		for path := range check.Paths(line.Prose) {
			if strings.Contains(path, "/") && !seen[path] {
				paths = append(paths, skill.Span{Text: path, Line: line.Number})
				seen[path] = true
			}
		}
	}
	return paths
})

type citation struct {
	skill.Span
	resolves bool
}

var (
	repositoryPath = check.Pattern(`(?:^|[^\pL\w/.-])` +
		`((?:docs|scripts|skills|skills-codex|tests|cli|schemas|evidence|\.agents|\.agentops)/[\w.-][\w./-]*)`)
	digest = check.Pattern(`\b([0-9a-f]{64}\b|[0-9a-f]{6,}(?:…|\.\.\.)[0-9a-f]{2,}\b|[0-9a-f]{8,}(?:…|\.\.\.))`)
)

// citations are sought in the frontmatter too, as upstream does.
var citations = lint.Once(func(u *lint.Unit) []citation {
	var all []citation
	seen := map[string]bool{}
	cite := func(pattern *regexp.Regexp, source string, line int, resolves func(*lint.Unit, string) bool) {
		for _, match := range pattern.FindAllStringSubmatch(source, -1) {
			cited := match[1]
			if strings.Contains(cited, "/") {
				cited = strings.TrimRight(cited, "./")
			}
			if !seen[cited] {
				all = append(all, citation{skill.Span{Text: cited, Line: line}, resolves(u, cited)})
			}
			seen[cited] = true
		}
	}
	for _, line := range u.Doc().Lines {
		source := line.Prose
		if line.Number < u.File.BodyLine {
			source = line.Text
		}
		if strings.Contains(source, "/") {
			cite(repositoryPath(), source, line.Number, check.Resolves)
		}
		if hasHexRun(source) {
			cite(digest(), source, line.Number, digestExists)
		}
	}
	return all
})

// hasHexRun spares most lines the regular expression.
func hasHexRun(s string) bool {
	run := 0
	for _, b := range []byte(s) {
		run++
		if (b < '0' || b > '9') && (b < 'a' || b > 'f') {
			run = 0
		} else if run == 6 {
			return true
		}
	}
	return false
}

func digestExists(u *lint.Unit, hex string) bool {
	head, tail, _ := strings.Cut(strings.ReplaceAll(hex, "...", "…"), "…")
	for _, store := range []string{"verdicts", "intents"} {
		entries, _ := u.List(filepath.Join(u.Root, ".agents", "ao", store, "sha256")) // most repositories have no such store
		for _, entry := range entries {
			if stem, _, _ := strings.Cut(entry.Name(), "."); strings.HasPrefix(stem, head) && strings.HasSuffix(stem, tail) {
				return true
			}
		}
	}
	return false
}

func deadCitations(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, c := range citations(u) {
		if !c.resolves {
			hits = append(hits, lint.At(c.Line, "%s does not resolve", check.Quote(c.Text))...)
		}
	}
	return hits
}
