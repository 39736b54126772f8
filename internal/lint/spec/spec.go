// Package spec checks that a skill is well formed and that the model sees all
// of its description.
package spec

import (
	"strings"
	"unicode"

	"trigger-probe/internal/diagnose"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

func portable(s lint.Severity) map[lint.Profile]lint.Severity {
	return map[lint.Profile]lint.Severity{lint.Portable: s}
}

// The names to which the review of a change refers.
const (
	PackName      = "spec"
	TooDeepRuleID = "too-deep"
)

// Pack returns the pack.
func Pack() *lint.Pack {
	return &lint.Pack{
		Name: PackName,
		About: "Is the skill well formed, and does the model see its whole description? From the Agent Skills " +
			"specification (agentskills/agentskills) and Anthropic's documentation of Claude Code.",
		Kind:  lint.Skill,
		Rules: rules(),
	}
}

// LostSkillRule has no Check, since only the comparison of two commits decides it.
func LostSkillRule() lint.Rule {
	return lint.Rule{
		ID: "lost-skill", Severity: lint.Error, AlwaysShown: true,
		Help: "Under `--base`, each skill of the base is still found, is moved to a valid location, or is deleted " +
			"together with its directory and its eval set.",
	}
}

func rules() []lint.Rule {
	return []lint.Rule{{
		ID: "skill-file", Severity: lint.Error, Check: check.Unreadable, OnUnreadable: true,
		Help: "A skill's folder holds a `SKILL.md` in UTF-8 of at most 1,000,000 bytes.",
	}, LostSkillRule(), {
		ID: "frontmatter", Severity: lint.Error, Check: check.All(check.BrokenFrontmatter, repaired),
		Help: "The file opens with a YAML mapping between two `---` lines; quote values that hold punctuation. What " +
			"Claude Code repairs is a note, except under `portable`.",
	}, {
		ID: "description-cut", Severity: lint.Error, Check: descriptionCut,
		Help: "A description that holds ` #` is quoted, since YAML drops the rest as a comment.",
	}, {
		ID: "name-missing", Severity: lint.Note, In: portable(lint.Error), Check: check.Missing("name"),
		Help: "The frontmatter has a `name`; without one Claude Code uses the folder's.",
	}, {
		ID: "name-format", Severity: lint.Style, In: portable(lint.Error),
		Check: check.NameNotKebab(func(r rune) bool {
			return unicode.IsDigit(r) || unicode.IsLetter(r) && unicode.ToLower(r) == r
		}),
		Help: "The name is lower-case letters and digits joined by single hyphens, in at most 64 characters.",
	}, {
		ID: "name-directory", Severity: lint.Style, In: portable(lint.Error), Check: check.NameDiffers,
		Help: "The name is the folder's: the command comes from the folder, but in a plugin from `name`.",
	}, {
		ID: "reserved-word", Severity: lint.Note, In: portable(lint.Warning),
		Check: check.FieldsHold(check.ReservedWords.Find, "name"),
		Help:  "The name holds neither `claude` nor `anthropic`, which bar an upload to Anthropic.",
	}, {
		ID: "reserved-directory", Severity: lint.Error, In: portable(lint.Off),
		Help: "Outside a plugin the folder is not called `synced`.",
		Check: func(u *lint.Unit) []lint.Hit {
			return check.When(strings.EqualFold(u.Folder, "synced") && !u.InPlugin(),
				lint.At(0, "Claude Code never loads a skill from a folder called synced"))
		},
	}, {
		ID: TooDeepRuleID, Severity: lint.Error, In: portable(lint.Off), Check: tooDeep,
		Help: "The skill's folder lies directly in `skills`, or where its plugin's manifest says. " +
			"Outside `.claude` and plugins this is a note.",
	}, {
		ID: "plugin-manifest", Severity: lint.Error, In: portable(lint.Off), Check: rejectedManifest,
		Help: "The manifest of the skill's plugin is valid JSON with a `name`, and its paths start with `./`.",
	}, {
		ID: "hidden-by-settings", Severity: lint.Warning, In: portable(lint.Off), Check: hiddenBySettings,
		Help: "The settings in the skill's `.claude` folder keep neither it nor its description from the model.",
	}, {
		ID: "shell-in-example", Severity: lint.Warning, In: portable(lint.Off), Check: shellInExample,
		Help: "No fenced example holds inline shell, since Claude Code runs it there too; put a space after the `!`.",
	}, {
		ID: "description-missing", Severity: lint.Warning, In: portable(lint.Error), Check: descriptionMissing,
		Help: "The frontmatter has a `description` that says what the skill does and when to use it.",
	}, {
		ID: "description-length", Severity: lint.Style, In: portable(lint.Error), Check: check.DescriptionTooLong,
		Help: "The description has at most 1,024 characters.",
	}, {
		ID: "xml-tag", Severity: lint.Style, In: portable(lint.Warning),
		Check: check.FieldsHold(func(s string) string { return xmlTag().FindString(s) }, "name", "description"),
		Help:  "Name and description hold no `<tag>`: uploads refuse it, and Claude Code shows it escaped.",
	}, {
		ID: "unknown-field", Severity: lint.Style, In: portable(lint.Error), Check: unknownFields,
		Help: "Every key is one that the host reads; put your own under `metadata`, or allow them in " +
			"`.trigger-probe.yaml`. A misspelt key is a warning.",
	}, {
		ID: "field-value", Severity: lint.Error, Check: fieldValues,
		Help: "Every field has a value of its type. One that Claude Code ignores is a note, except under `portable`.",
	}, {
		ID: "listing-truncated", Severity: lint.Warning, In: portable(lint.Off), Check: listingTruncated,
		Help: "`description` and `when_to_use` together fit the 1,536 characters that the model is shown.",
	}, {
		ID: "listing-budget", Severity: lint.Warning, In: portable(lint.Off), Check: listingBudget, Collection: true,
		Help: "The skills of one folder fit the listing's budget; beyond it descriptions are shortened or dropped. " +
			"Outside `.claude` and plugins this is a note, unless a budget is given.",
	}, {
		ID: "manual-only", Severity: lint.Note, In: portable(lint.Off),
		Help: "With `disable-model-invocation` the model never sees or picks the skill.",
		Check: func(u *lint.Unit) []lint.Hit {
			return check.When(u.File.ManualOnly(),
				check.On(u.Field("disable-model-invocation"), "%s", diagnose.ManualOnly(u.File)))
		},
	}, {
		ID: "unreachable", Severity: lint.Error, In: portable(lint.Off),
		Help: "The model or the user can invoke the skill: drop `disable-model-invocation` or `user-invocable: false`.",
		Check: func(u *lint.Unit) []lint.Hit {
			return check.When(u.File.ManualOnly() && !u.File.UserInvocable(),
				check.On(u.Field("user-invocable"), "neither the model nor the user can invoke this skill"))
		},
	}, {
		ID: "path-gated", Severity: lint.Note, In: portable(lint.Off),
		Help: "With `paths` the skill is listed only once a matching file has been touched.",
		Check: func(u *lint.Unit) []lint.Hit {
			return check.When(u.File.PathGated(), check.On(u.Field("paths"), "%s", diagnose.PathGated(u.File)))
		},
	}, {
		ID: "fork-only-field", Severity: lint.Style, In: portable(lint.Off), Check: forkOnlyFields,
		Help: "`agent` and `background` come with `context: fork`.",
	}, {
		ID: "body-size", Severity: lint.Style, In: portable(lint.Warning), Check: check.BodyOver(500, 5000),
		Help: "The body has at most 500 lines and 5,000 tokens; move detail into files that it links to.",
	}, {
		ID: "broken-link", Severity: lint.Error, Check: check.All(brokenLinks, deletedCitations),
		Help: "A relative link leads to a file, counted from the file that it stands in and in the same letter case. " +
			"One that looks like an example is a note. Under `--base`, the text names no file that the change deleted.",
	}, {
		ID: "missing-file", Severity: lint.Error, Check: missingFiles,
		Help: "A file of the skill that `SKILL.md` names, such as `references/api.md`, exists in that letter case. " +
			"One that may be an example, an output or another skill's is a note.",
	}, {
		ID: "deep-reference", Severity: lint.Note, Check: deepReferences,
		Help: "`SKILL.md` itself names each reference, since the model may only skim a file that is two links away.",
	}}
}

var xmlTag = check.Pattern(`</?[A-Za-z][\w:.-]*(?:\s[^<>]*)?/?>`)

// claudeCodeFields are the fields that Claude Code acts on.
var claudeCodeFields = check.Schema{
	"when_to_use": check.String, "model": check.String, "agent": check.String,
	// "[file]" is a list to YAML, and Claude Code's own examples are written so.
	"argument-hint": check.StringOrList,
	"arguments":     check.StringOrList, "allowed-tools": check.StringOrList,
	"disallowed-tools": check.StringOrList, "paths": check.StringOrList,
	"disable-model-invocation": check.Boolean, "user-invocable": check.Boolean, "background": check.Boolean,
	"hooks": check.Mapping, "effort": check.Effort, "context": check.OneOf("fork", "inline"),
	"shell": check.OneOf("bash", "powershell"),
}

var (
	ignoredFields = check.PortableFields.With(check.Schema{"metadata": check.Mapping, "allowed-tools": check.Anything})
	allFields     = ignoredFields.With(claudeCodeFields)
)

func unknownFields(u *lint.Unit) []lint.Hit {
	if u.Profile == lint.Portable {
		return check.PortableFields.Unknown(u)
	}
	hits := allFields.Unknown(u)
	for i, hit := range hits {
		meant := allFields.Meant(u, hit.Cause)
		isDefault := meant == "user-invocable" && u.Field(hit.Cause).Text() == "true" // so nothing is lost
		if meant != "" && !isDefault {
			hits[i].Severity = lint.Warning
		}
	}
	return hits
}

func fieldValues(u *lint.Unit) []lint.Hit {
	if u.Profile == lint.Portable {
		return check.PortableFields.Wrong(u)
	}
	return append(claudeCodeFields.Wrong(u), check.As(lint.Style, ignoredFields.Wrong(u))...)
}

func forkOnlyFields(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	for _, key := range []string{"agent", "background"} {
		if field := u.Field(key); field.Kind() != skill.Null && u.Field("context").Text() != "fork" {
			hits = append(hits, check.On(field, "%s does nothing without context: fork", key)...)
		}
	}
	return hits
}
