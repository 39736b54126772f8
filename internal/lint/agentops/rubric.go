package agentops

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/text"
)

// rubric scores each category from 0 to 3, with the reason.
var rubric = []struct {
	id, help string
	score    func(*lint.Unit) (int, string)
}{
	{
		"trigger_quality", "1 for a description; 2 with `triggers:` or `use when`; 3 with an exclusion such as `not for`.",
		triggerQuality,
	},
	{"kernel_clarity", "3 for at most 220 lines with three headings; 2 for 500 with two; 1 for 800.", kernelClarity},
	{
		"progressive_disclosure",
		"2 for at most 100 lines without reference files; otherwise 1 for having any, and up to 2 for naming " +
			"`references/`.", progressiveDisclosure,
	},
	{
		"helper_scripts", "1; 2 for a script named validate, check, audit, score or doctor; 3 with a second script.",
		helperScripts,
	},
	{"validation", "A point each for validation in the body, a script that validates, and `SELF-TEST.md`.", validation},
	{
		"self_test", "With `SELF-TEST.md` 1, and a point each for trigger and for non-trigger or failure cases; " +
			"otherwise 2 for a `.feature` file, else 1.", selfTest,
	},
	{"assets_templates", "1; 2 for files in `assets/`; 3 for a template there.", assets},
	{"subagents_roles", "1; 2 for one or two files in `subagents/`; 3 for more.", subagents},
	{"safety_boundaries", "A point each, up to 3, for " + boundaryWords.String() + ".", safety},
	{"packaging", "2 for at most 50 files without symlinks, and 1 if there is no script or an executable one.", packaging},
}

func rubricRules() []lint.Rule {
	rules := make([]lint.Rule, len(rubric))
	for i, category := range rubric {
		rules[i] = lint.Rule{ID: category.id, Severity: advisory, Help: "Rubric: " + category.help}
	}
	return rules
}

func points(conditions ...bool) int {
	n := 0
	for _, met := range conditions {
		if met {
			n++
		}
	}
	return n
}

func named(members []lint.Member, phrases check.Phrases) bool {
	return slices.ContainsFunc(members, func(m lint.Member) bool { return phrases.In(m.Name()) })
}

var (
	exclusions       = check.Substrings("not for", "do not use", "not when", "only when")
	helperNames      = check.Substrings("validate", "check", "audit", "score", "doctor")
	validatorNames   = check.Substrings("validate", "check", "test", "audit")
	validationWords  = check.Substrings("validate", "test", "check", "lint", "verify", "heal.sh")
	triggerWord      = check.Substrings("trigger")
	counterCaseWords = check.Substrings("non-trigger", "failure")
	boundaryWords    = check.Substrings("do not", "never", "forbidden", "non-goal", "scope", "clean-room", "auth")
	templateName     = check.Substrings("template")
)

func triggerQuality(u *lint.Unit) (int, string) {
	switch description := u.File.WrittenDescription(); {
	case description == "":
		return 0, "no description"
	case exclusions.In(description):
		return 3, "the description says when not to use the skill"
	case triggerRich.In(description):
		return 2, "the description names triggers but no exclusion"
	}
	return 1, "the description names no trigger"
}

func kernelClarity(u *lint.Unit) (int, string) {
	n, headings := lines(u), len(u.Doc().Headings)
	return points(n <= 220 && headings >= 3, n <= 500 && headings >= 2, n <= 800),
		text.Count(n, "line") + ", " + text.Count(headings, "heading")
}

func progressiveDisclosure(u *lint.Unit) (int, string) {
	files, mentions := len(u.Members("references")), strings.Count(u.File.Text, "references/")
	if files == 0 && lines(u) <= shortSkill {
		return 2, "short enough to need no references"
	}
	return min(files, 1) + min(mentions, 2), text.Count(files, "reference file") + ", " + text.Count(mentions, "mention")
}

func helperScripts(u *lint.Unit) (int, string) {
	scripts := u.Members("scripts")
	if !named(scripts, helperNames) {
		return 1, "no script that checks"
	}
	return 2 + points(len(scripts) >= 2), text.Count(len(scripts), "script") + ", with one that checks"
}

func validation(u *lint.Unit) (int, string) {
	body, script, file := validationWords.In(u.File.Body), named(u.Members("scripts"), validatorNames),
		u.Exists(u.Dir, "SELF-TEST.md")
	return points(body, script, file),
		fmt.Sprintf("in the body: %t; as a script: %t; as SELF-TEST.md: %t", body, script, file)
}

func selfTest(u *lint.Unit) (int, string) {
	members := u.Members(".")
	for _, member := range members {
		if check.PackagePath(u, member.Path) != "SELF-TEST.md" {
			continue
		}
		file, err := u.Read(member.Path)
		if err != nil {
			return 1, "SELF-TEST.md was not read: " + err.Error()
		}
		triggers, others := triggerWord.In(file.Text), counterCaseWords.In(file.Text)
		return 1 + points(triggers, others), fmt.Sprintf("SELF-TEST.md has trigger cases: %t; others: %t", triggers, others)
	}
	if slices.ContainsFunc(members, func(m lint.Member) bool { return strings.HasSuffix(m.Name(), ".feature") }) {
		return 2, "a .feature file but no SELF-TEST.md"
	}
	return 1, "no SELF-TEST.md"
}

func assets(u *lint.Unit) (int, string) {
	files := u.Members("assets")
	template := named(files, templateName)
	return 1 + points(len(files) > 0, template),
		fmt.Sprintf("%s; a template: %t", text.Count(len(files), "asset"), template)
}

func subagents(u *lint.Unit) (int, string) {
	n := len(u.Members("subagents"))
	return 1 + points(n > 0, n > 2), text.Count(n, "subagent file")
}

func safety(u *lint.Unit) (int, string) {
	seen := map[string]bool{}
	for rest := u.File.Body; len(seen) < 3; {
		start, end := boundaryWords.Index(rest)
		if start < 0 {
			break
		}
		seen[strings.ToLower(rest[start:end])], rest = true, rest[end:]
	}
	return len(seen), fmt.Sprintf("boundary words: %q", slices.Sorted(maps.Keys(seen)))
}

func packaging(u *lint.Unit) (int, string) {
	members, scripts := u.Members("."), u.Members("scripts")
	symlinks := slices.ContainsFunc(members, func(m lint.Member) bool { return m.Type()&fs.ModeSymlink != 0 })
	ready := len(scripts) == 0 || slices.ContainsFunc(scripts, func(m lint.Member) bool {
		info, err := m.Info()
		return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
	})
	return 2*points(len(members) <= 50 && !symlinks) + points(ready),
		fmt.Sprintf("%s; symlinks: %t; no script or an executable one: %t", text.Count(len(members), "file"), symlinks, ready)
}
