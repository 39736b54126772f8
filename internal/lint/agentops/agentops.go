// Package agentops is the skill audit of boshu2/agentops: two passes that
// decide a verdict, and scores and suspicions that never do.
package agentops

import (
	"path"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

var (
	fail     = lint.Severity{Name: "FAIL", Level: lint.LevelError}
	warn     = lint.Severity{Name: "WARN", Level: lint.LevelWarning}
	onlyWarn = lint.Severity{Name: "WARN", Level: lint.LevelAdvisory}
	reported = lint.Severity{Name: "reported", Level: lint.LevelAdvisory}
	advisory = lint.Severity{Name: "advisory", Level: lint.LevelScore}
	suspect  = lint.Severity{Name: "suspicion", Level: lint.LevelAdvisory}
)

// groups are the pack's rules by the part of the report that they feed.
type groups struct {
	pass1Fails, pass1Warns, pass2, density, craft, suspicions []lint.Rule
}

// Pack returns the pack.
func Pack() *lint.Pack {
	general, house := check.Structure()
	general[0].Severity = fail // a skill that could not be read must not be approved
	g := groups{
		pass1Fails: append(graded(reported, fail, general), graded(lint.Off, fail, house)...),
		pass1Warns: graded(reported, onlyWarn, looseEnds()),
		pass2:      graded(warn, onlyWarn, discipline()),
		density:    graded(advisory, advisory, density()),
		craft:      graded(advisory, advisory, craft()),
		suspicions: graded(suspect, suspect, suspicions()),
	}
	return &lint.Pack{
		Name: "agentops",
		About: "The skill audit of boshu2/agentops. Under `canonical` the first pass (upper-case ids) gates and the " +
			"second only warns; " +
			"under any other profile the first is only reported and the second gates. Scores and suspicions never gate.",
		Kind:   lint.Skill,
		Rules:  slices.Concat(g.pass1Fails, g.pass1Warns, g.pass2, g.density, rubricRules(), g.craft, g.suspicions),
		Report: g.report,
	}
}

// graded gives rules their severity for an outside skill, unless they have
// one, and their severity in the house's own repository.
func graded(external, canonical lint.Severity, rules []lint.Rule) []lint.Rule {
	for i := range rules {
		rule := &rules[i]
		if rule.Severity.Name == "" {
			rule.Severity = external
		}
		if rule.Severity != canonical {
			rule.In = map[lint.Profile]lint.Severity{lint.Canonical: canonical}
		}
	}
	return rules
}

func looseEnds() []lint.Rule {
	return []lint.Rule{
		{
			ID: "UNLINKED_REF", Help: "Each `references/*.md` is linked, or named after the word `Read`.",
			Check: unlinkedReferences,
		},
		{
			ID: "SCRIPT_REF_MISSING", Help: "A `scripts/` file that prose names exists in the skill or the repository.",
			Check: missingScripts,
		},
	}
}

var readWord = check.Words("read")

func unlinkedReferences(u *lint.Unit) []lint.Hit {
	members := u.Members("references")
	if len(members) == 0 {
		return nil
	}
	used := map[string]bool{}
	for _, link := range check.Links(u, u.File) {
		used[path.Clean(link.Target)] = true
	}
	for _, line := range u.Doc().Lines {
		if start, end := readWord.Index(line.Text); start >= 0 {
			for named := range check.Paths(line.Text[end:]) {
				used["references/"+path.Base(named)] = true
			}
		}
	}
	var hits []lint.Hit
	for _, member := range members {
		if rel := check.PackagePath(u, member.Path); path.Dir(rel) == "references" && lint.IsMarkdown(rel) && !used[rel] {
			hits = append(hits, lint.At(0, "%s is neither linked nor named after Read", rel)...)
		}
	}
	return hits
}

func missingScripts(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, cited := range citedPaths(u) {
		start := strings.Index("/"+cited.Text, "/scripts/")
		if start >= 0 && path.Ext(cited.Text) != "" && !check.Resolves(u, cited.Text) &&
			!check.Resolves(u, cited.Text[start:]) {
			hits = append(hits, lint.At(cited.Line, "%s does not exist", check.Quote(cited.Text))...)
		}
	}
	return hits
}

// shortSkill is the length in lines up to which a skill needs no scaffolding.
const shortSkill = 100

var (
	triggerMarkers = check.Substrings("triggers:", "use when:")
	reasons        = check.Substrings("why", "because", "this matters", "to prevent", "rationale:", "motivation:")
)

func discipline() []lint.Rule {
	return []lint.Rule{{
		ID: "description-has-triggers",
		Help: "The description has `Triggers:` or `Use when:`, or is a literal block; or `metadata.triggers` has three " +
			"items.",
		Check: func(u *lint.Unit) []lint.Hit {
			other := u.Field("description").Literal() || len(u.Field("metadata").Get("triggers").Items()) >= 3
			return check.When(!other, check.DescriptionLacks(triggerMarkers)(u))
		},
	}, {
		ID:   "constraints-frontloaded",
		Help: "A file of over 100 lines has a `##` heading with Constraints or ⚠️ in the first 80 lines of its body.",
		Check: func(u *lint.Unit) []lint.Hit {
			h := constraints(u)
			return check.When(lines(u) > shortSkill && (h.Line == 0 || h.Line >= u.File.BodyLine+80),
				lint.At(0, "no constraints come in the first 80 lines"))
		},
	}, {
		ID: "rationale-present", Check: rationale,
		Help: "At least half of the bullets under Constraints give a reason: " + reasons.String() + ".",
	}, {
		ID: "verification-checkpoints", Check: checkpoints,
		Help: "A Workflow, Methodology, Process or Execution section of two or more `###` steps comes with " +
			"`**Checkpoint:`, `confirm before`, `Wait for` or `verify before`.",
	}, {
		ID: "output-spec-explicit", Severity: fail, Check: outputSpec,
		Help: "There is an `output_contract`, or one Output, Deliverables or Returns section covers the path, file " +
			"name, format, validator and handoff.",
	}, {
		ID: "quality-rubric", Check: qualityRubric,
		Help: "A file of over 100 lines has three bullets in a Quality, Checks, Checklist, Rubric, Best Practices or " +
			"Acceptance section.",
	}, {
		ID: "references-modularization", Help: "The file has at most 250 lines.",
		Check: func(u *lint.Unit) []lint.Hit { return check.Over(0, "the file", lines(u), 250, "lines") },
	}, {
		ID: "trigger-clarity", Help: "The description has `Triggers:` or `Use when:`.",
		Check: check.DescriptionLacks(triggerMarkers),
	}}
}

func lines(u *lint.Unit) int { return len(u.Doc().Lines) }

var constraintsTitle = check.Substrings("constraints", "⚠")

func constraints(u *lint.Unit) skill.Heading {
	for _, h := range u.Doc().Headings {
		if h.Level == 2 && constraintsTitle.In(h.Text) {
			return h
		}
	}
	return skill.Heading{}
}

func rationale(u *lint.Unit) []lint.Hit {
	section := constraints(u)
	bullets := u.Doc().Items(section.Span)
	total := len(bullets)
	bare := len(slices.DeleteFunc(bullets, func(p skill.Paragraph) bool { return reasons.In(p.Text) }))
	return check.Over(section.Line, check.Quote(section.Text), bare, total/2, "bullets without a reason")
}

func checkpoints(u *lint.Unit) []lint.Hit {
	section, steps := u.Doc().Section("workflow", "methodology", "process", "execution"), 0
	for _, h := range u.Doc().Headings {
		if h.Level == 3 && section.Contains(h.Line) {
			steps++
		}
	}
	marked := func(marker string) bool { return strings.Contains(u.File.Text, marker) }
	if steps < 2 || slices.ContainsFunc([]string{"**Checkpoint:", "confirm before", "Wait for", "verify before"}, marked) {
		return nil
	}
	return lint.At(section.Line, "%s has several steps and no checkpoint", check.Quote(section.Text))
}

var outputTopics = []struct {
	name  string
	words check.Phrases
}{
	{"path", check.Substrings("directory", "path")},
	{"file name", check.Substrings("filename", "file name")},
	{"format", check.Substrings("format", "schema")},
	{"validator", check.Substrings("validat")},
	{"handoff", check.Substrings("handoff", "hand-off", "downstream")},
}

// outputSpec reports what the most complete output section lacks.
func outputSpec(u *lint.Unit) []lint.Hit {
	if contract := u.Field("output_contract"); len(contract.Strings())+len(contract.Fields()) > 0 {
		return nil
	}
	var best []lint.Hit
	for _, h := range u.Doc().Headings {
		if h.Level != 2 || !h.HasPrefix("output", "deliverables", "returns") {
			continue
		}
		var hits []lint.Hit
		source := u.Doc().Source(h.Span)
		for _, topic := range outputTopics {
			hits = append(hits, check.When(!topic.words.In(source),
				lint.At(h.Line, "%s does not give the %s", check.Quote(h.Text), topic.name))...)
		}
		if len(hits) == 0 {
			return nil
		} else if best == nil || len(hits) < len(best) {
			best = hits
		}
	}
	if best == nil {
		return lint.At(0, "there is no output_contract and no Output section")
	}
	return best
}

func qualityRubric(u *lint.Unit) []lint.Hit {
	if lines(u) <= shortSkill {
		return nil
	}
	section := u.Doc().Section("quality", "checks", "checklist", "rubric", "best practices", "acceptance")
	if section.Line > 0 {
		return check.FewerItems(u.Doc(), section, 3)
	}
	return lint.At(0, "there is no section of quality checks")
}
