package check

import (
	"path"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
)

// Structure returns the structural checks of boshu2/agentops that fail a skill.
// The agentops pack runs them as its first pass, and effects as conformance
// under the canonical profile. The caller gives them their severities.
func Structure() (general, house []lint.Rule) {
	general = []lint.Rule{
		{
			ID: "MISSING_SKILL", Help: "The folder holds a readable SKILL.md.", Check: Unreadable, OnUnreadable: true,
			SameAs: "skill-file",
		},
		{
			ID: "INVALID_FRONTMATTER", Help: "Claude Code can read the whole frontmatter.", Check: BrokenFrontmatter,
			SameAs: "frontmatter",
		},
		{ID: "MISSING_NAME", Help: "The frontmatter has a `name`.", Check: Missing("name"), SameAs: "name-missing"},
		{
			ID: "MISSING_DESC", Help: "The frontmatter has a `description`.", Check: Missing("description"),
			SameAs: "description-missing",
		},
		{ID: "NAME_MISMATCH", Help: "The name is the folder's.", Check: NameDiffers, SameAs: "name-directory"},
		{
			ID: "DEAD_REF", Help: "A link into `references/`, `scripts/` or `assets/` leads to a file.", SameAs: "broken-link",
			Check: bundledLinks("leads nowhere", Nowhere),
		},
		{
			ID: "UNSAFE_REF", Help: "A link into those folders passes no symlink and stays in the skill.",
			Check: bundledLinks("passes a symlink or leaves the skill", Symlinked, InRepository, Outside),
		},
	}
	house = []lint.Rule{
		{ID: "MISSING_API_VERSION", Help: "`skill_api_version` is 1.", Check: func(u *lint.Unit) []lint.Hit {
			field := u.Field("skill_api_version")
			return When(field.Text() != "1", On(field, "skill_api_version is not 1"))
		}},
		{ID: "MISSING_DISPOSITION", Help: "`metadata.disposition` is set.", Check: func(u *lint.Unit) []lint.Hit {
			return When(strings.TrimSpace(u.Field("metadata").Get("disposition").Text()) == "",
				lint.At(0, "metadata.disposition is empty"))
		}},
		{ID: "INCOMPLETE_SCAFFOLD", Help: "`metadata.authoring_state` is no longer " +
			"`scaffold`.", Check: func(u *lint.Unit) []lint.Hit {
			field := u.Field("metadata")
			return When(field.Get("authoring_state").Text() == "scaffold", On(field, "the skill is still a scaffold"))
		}},
	}
	return general, house
}

func bundledLinks(is string, reaches ...Reach) lint.Check {
	return func(u *lint.Unit) []lint.Hit {
		var hits []lint.Hit
		for _, ref := range Links(u, u.File) {
			folder, _ := path.Split(strings.TrimPrefix(ref.Target, "./"))
			folder, _, _ = strings.Cut(folder, "/")
			if slices.Contains([]string{"references", "scripts", "assets"}, folder) && slices.Contains(reaches, ref.Reach) {
				hits = append(hits, ref.Hit(is))
			}
		}
		return hits
	}
}
