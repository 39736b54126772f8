package effects

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
)

var (
	fail        = lint.Severity{Name: "FAIL", Level: lint.LevelError}
	observation = lint.Severity{Name: "observation", Level: lint.LevelScore}
	suspicion   = lint.Severity{Name: "suspicion", Level: lint.LevelNote}
)

const genericAdvice = "generic-advice"

var platitudes = check.Substrings("be careful", "use best practices", "ensure quality", "think carefully")

// Pack returns the pack.
func Pack() *lint.Pack {
	conformance := conformanceRules()
	return &lint.Pack{
		Name: "effects",
		About: "What could the skill make the model do, and is all that it refers to there? After the " +
			"`skill-audit.v2` evidence of boshu2/agentops. Only conformance (`FAIL`) gates.",
		Kind:    lint.Skill,
		Explain: explain,
		Rules:   append(slices.Clip(conformance), observationRules()...),
		Report:  func(u *lint.Unit, outcomes lint.Outcomes) lint.PackReport { return newAudit(u, conformance, outcomes) },
	}
}

// explain counts the lines that hold the words of each kind.
func explain(counts map[string]int) string {
	var parts []string
	for _, k := range keywords {
		if n := counts[string(k.kind)]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", k.meaning))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "of the lines, by their words alone, " + strings.Join(parts, ", ") + " (these are no findings)"
}

func only(profiles ...lint.Profile) map[lint.Profile]lint.Severity {
	in := map[lint.Profile]lint.Severity{}
	for _, profile := range profiles {
		in[profile] = fail
	}
	return in
}

func conformanceRules() []lint.Rule {
	fields := check.PortableFields
	rules := []lint.Rule{{
		ID: "INVALID_SKILL", Severity: fail, Check: check.Unreadable, OnUnreadable: true, SameAs: "skill-file",
		Help: "The folder holds a readable SKILL.md.",
	}, {
		ID: "INVALID_FRONTMATTER", Severity: fail, Check: check.BrokenFrontmatter, SameAs: "frontmatter",
		Help: "Claude Code can read the whole frontmatter.",
	}, {
		ID: "EMPTY_BODY", Severity: fail, Check: check.EmptyBody,
		Help: "Instructions follow the frontmatter.",
	}, {
		ID: "INVALID_RESOURCE", Severity: fail, Check: invalidResources, SameAs: "broken-link",
		Help: "What the skill links to or runs exists in the repository, by a relative path and without a symlink. " +
			"Only a note: a link like `/pricing`, and a script that may be the user's own. Under `claude-code` also " +
			"what looks like an example, and a symlink within the repository.",
	}, {
		ID: "NAME_MISMATCH", Severity: lint.Off, In: only(lint.Portable, lint.Canonical, lint.External),
		Check: nameMismatch, SameAs: "name-directory",
		Help: "The name is the folder's and, except under `canonical`, ASCII kebab-case of at most 64 characters.",
	}, {
		ID: "INVALID_DESCRIPTION", Severity: lint.Off, In: only(lint.Portable, lint.External), SameAs: "description-length",
		Check: check.All(check.Missing("description"), check.DescriptionTooLong),
		Help:  "The description is a string of 1 to 1,024 characters.",
	}, {
		ID: "HOST_ONLY_FIELD", Severity: lint.Off, In: only(lint.Portable), Check: fields.Unknown, SameAs: "unknown-field",
		Help: "Every key is in the Agent Skills specification.",
	}, {
		ID: "INVALID_FIELD", Severity: lint.Off, In: only(lint.Portable), SameAs: "field-value",
		Check: fields.With(check.Schema{"metadata": check.Anything}).Wrong,
		Help:  "`license` and `allowed-tools` are strings, and `compatibility` is one of 1 to 500 characters.",
	}, {
		ID: "INVALID_METADATA", Severity: lint.Off, In: only(lint.Portable), SameAs: "field-value",
		Check: check.Schema{"metadata": fields["metadata"]}.Wrong,
		Help:  "`metadata` maps strings to strings.",
	}}
	for _, rule := range slices.Concat(check.Structure()) {
		// The rows above cover these three.
		if !slices.Contains([]string{"MISSING_SKILL", "INVALID_FRONTMATTER", "NAME_MISMATCH"}, rule.ID) {
			rule.Severity = lint.Off
			rule.In = only(lint.Canonical)
			rules = append(rules, rule)
		}
	}
	return rules
}

func nameMismatch(u *lint.Unit) []lint.Hit {
	if u.Profile == lint.Canonical {
		return check.NameDiffers(u)
	}
	return check.All(check.Missing("name"), check.NameNotKebab(check.LowerASCII), check.NameDiffers)(u)
}

var invalid = map[check.Reach]string{
	check.Nowhere:   "leads nowhere",
	check.Absolute:  "is an absolute path, which does not travel with the skill",
	check.Outside:   "leaves the repository",
	check.Symlinked: "passes a symlink",
	check.Special:   "is not a regular file",
}

// machinePaths open paths on a disk, where "/pricing" is more likely a web page.
var machinePaths = check.Substrings("~", "/users/", "/home/", "/root/", "/etc/", "/usr/", "/opt/", "/var/", "/tmp/",
	"/mnt/")

func invalidResources(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	note := func(ref check.Ref, is string) {
		hits = append(hits, check.As(lint.Note, []lint.Hit{ref.Hit(is)})...)
	}
	for _, ref := range check.Walk(u).Refs {
		switch {
		case ref.Reach == check.Nowhere && ref.Invoked:
			hits = append(hits, ref.Graded(u, "is not in the skill's folder"))
		case ref.Reach == check.Elsewhere:
			note(ref, "is not bundled, so it depends on the folder that the text moves to")
		case ref.Reach == check.Absolute && filepath.Ext(ref.Target) == "" && machinePaths.Opening(ref.Target) == "":
			note(ref, "is absolute; if it is a web address, add the host or write it as code")
		case invalid[ref.Reach] != "":
			hits = append(hits, ref.Graded(u, invalid[ref.Reach]))
		}
	}
	return hits
}

func observationRules() []lint.Rule {
	rules := []lint.Rule{{
		ID: string(RemoteCode), Severity: lint.Severity{Name: "observation", Level: lint.LevelAdvisory}, Check: remoteCode,
		AlwaysShown: true,
		Help:        "A download goes straight into a shell, so its server decides what runs. Nothing silences this.",
	}, {
		ID: genericAdvice, Severity: suspicion,
		Help: "Prose says what to do, not " + platitudes.String() + ".",
		Check: func(u *lint.Unit) (hits []lint.Hit) {
			for _, file := range check.Walk(u).Files {
				hits = append(hits, check.Located(file.File, platitudes)...)
			}
			return hits
		},
	}}
	also := map[Kind]string{
		Execution: ", or a command that runs while the skill loads", Mutation: ", or a shell redirection into a file",
	}
	for _, k := range keywords {
		rules = append(rules, lint.Rule{
			ID: string(k.kind), Severity: observation,
			Help: "The line " + k.meaning + ": " + k.words.String() + also[k.kind] + ".",
		})
	}
	for _, kind := range slices.Sorted(maps.Keys(meanings)) {
		if kind != RemoteCode {
			rules = append(rules, lint.Rule{ID: string(kind), Severity: observation, Help: "The line " + meanings[kind] + "."})
		}
	}
	return rules
}

func remoteCode(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, o := range scan(u).Observations {
		if o.Kind == RemoteCode {
			hits = append(hits, lint.Hit{
				File: filepath.Join(u.Dir, o.Path), Line: o.Line, Observed: o.Meaning + ": " + o.Snippet,
			})
		}
	}
	return hits
}
