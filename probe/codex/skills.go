package codex

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/server"
)

// Why a description is not shown whole.
const (
	omitted    = "Codex shows no descriptions, unless its config.toml has omit_skill_descriptions = false under [features]"
	overBudget = "Codex shows at most 1,024 characters of one, and fewer when its listing is over " +
		"skills.max_context_tokens"
)

// findSkills joins the skills that load with what a request shows of them.
func (p *process) findSkills(ctx context.Context, request gjson.Result, findings *server.Findings) error {
	b := p.backend
	answer, err := p.Call(ctx, "skills/list", server.Object{"cwds": []string{b.Dir}})
	if err != nil {
		return err
	}
	listing := listingIn(request)
	shown := shownDescriptions(listing)
	reason := overBudget
	if strings.Contains(listing, "Each entry includes a name and a short path") {
		reason = omitted
	}
	for _, row := range answer.Get("data.0.skills").Array() {
		entry := probe.Entry{
			ListedAs: row.Get("name").Str, Description: row.Get("description").Str,
			Path: row.Get("path").Str, Plugin: row.Get("pluginId").Str,
		}
		description, isShown := shown[b.UsersPath(entry.Path)]
		if !isShown {
			findings.Problems = append(findings.Problems, whyUnlisted(row))
			continue
		}
		if row.Get("scope").Str == "system" {
			entry.Source = probe.SourceBuiltIn
		}
		server.Visibility(&entry, description, reason)
		findings.Skills = append(findings.Skills, entry)
	}
	for _, problem := range answer.Get("data.0.errors").Array() {
		cause := "Codex drops it: " + problem.Get("message").Str
		findings.Problems = append(findings.Problems, probe.Problem{Path: problem.Get("path").Str, Cause: cause})
	}
	return nil
}

func whyUnlisted(row gjson.Result) probe.Problem {
	problem := probe.Problem{Path: row.Get("path").Str, Cause: "Codex's listing has no room for it"}
	policy, _ := server.ReadText(filepath.Join(filepath.Dir(problem.Path), server.PolicyFile))
	switch {
	case !row.Get("enabled").Bool():
		problem.Cause = "skills.config in Codex's settings turns it off"
	case strings.Contains(policy, "allow_implicit_invocation"):
		problem.Cause = "its agents/openai.yaml does not allow implicit invocation"
	}
	return problem
}

func listingIn(request gjson.Result) string {
	for _, item := range request.Get("input").Array() {
		for _, text := range item.Get("content.#.text").Array() {
			if strings.HasPrefix(text.Str, "<skills_instructions>") {
				return text.Str
			}
		}
	}
	return ""
}

var (
	rootLine  = regexp.MustCompile("(?m)^- `(r\\d+)` = `(.+)`$")
	skillLine = regexp.MustCompile(`(?m)^- .+?: (.*?) ?\(file: (.+)\)$`)
)

// shownDescriptions maps the path of each skill in a listing to as much of its description as is there.
func shownDescriptions(listing string) map[string]string {
	roots := map[string]string{}
	for _, match := range rootLine.FindAllStringSubmatch(listing, -1) {
		roots[match[1]] = match[2]
	}
	shown := map[string]string{}
	for _, match := range skillLine.FindAllStringSubmatch(listing, -1) {
		path := match[2]
		if root, rest, _ := strings.Cut(path, "/"); roots[root] != "" {
			path = filepath.Join(roots[root], rest)
		}
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		shown[path] = match[1]
	}
	return shown
}

// computedFolder finds a SKILL.md whose folder is a variable.
var computedFolder = regexp.MustCompile(`(\$\w+|\}|\+ *["'` + "`" + `])/SKILL\.md`)

// skillsRead names the listed skills whose SKILL.md a command, or the script around it, goes to read.
// A file that only has such a name, as in a project that holds the skill's source, is not that skill's.
func skillsRead(listing *probe.Listing, text string) []string {
	if !strings.Contains(text, "SKILL.md") {
		return nil
	}
	isComputed := computedFolder.MatchString(text)
	var names []string
	for _, entry := range listing.Skills {
		roots, folder := placeOf(entry)
		pattern := `(` + roots + `)/` + folder + `([^\w.-]|$)`
		if isComputed {
			pattern = `(^|[^\w.-])` + folder + `([^\w.-]|$)`
		}
		if regexp.MustCompile(pattern).MatchString(text) {
			names = append(names, entry.Name)
		}
	}
	return names
}

// placeOf gives patterns for a skill's folder, and for the ways to write the folder above it.
func placeOf(entry probe.Entry) (roots, folder string) {
	ways := []string{`\br\d+(/\S+)?`, `\.agents/skills`, `\.codex/skills`, `\.system`}
	folders := slices.Concat([]string{entry.ListedAs}, entry.Aliases)
	if entry.Path != "" {
		above := filepath.Dir(filepath.Dir(entry.Path))
		ways = append(ways, regexp.QuoteMeta(filepath.Base(filepath.Dir(above))+"/"+filepath.Base(above)))
	}
	for i, name := range folders {
		folders[i] = regexp.QuoteMeta(name)
	}
	return strings.Join(ways, "|"), "(" + strings.Join(folders, "|") + ")"
}
