package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/packs"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// mostWarnings bounds the notice of a large sweep.
const mostWarnings = 12

// notice is what the user is told before anything is spent or started.
func (e *execution) notice() []string {
	plan := e.work.plan
	cases := text.Count(plan.PlannedQueries, "query")
	if plan.Variants > 0 {
		cases += " in " + text.Count(plan.Variants, "variant")
	}
	lines := []string{
		fmt.Sprintf("Probing %s: %s, up to %s (cap %d), %d at a time, at most %g min.",
			subject(e.batch), cases, text.Count(plan.TotalAPICalls, "run"),
			plan.Limit, plan.NumWorkers, plan.EstimatedMaxMinutes),
		plan.Sampling + ".",
	}
	if line := formatNeighbourPlan(e.batch, e.work.neighbours); line != "" {
		lines = append(lines, line+".")
	}
	lines = append(lines, routing.FormatImportedSets(e.ImportedSets)...)
	if plan.Likely != nil {
		lines = append(lines, plan.Likely.String()+".")
	}
	lines = append(lines, e.ofEachVariant(func(_ Variant, l *probe.Listing) []string { return []string{WhoPays(l)} })...)
	lines = append(lines, e.ofEachVariant(func(_ Variant, l *probe.Listing) []string { return whatStarts(l) })...)
	lines = append(lines, e.driverNotes()...)

	warnings := e.ofEachVariant(func(v Variant, l *probe.Listing) []string { return targetWarnings(e.batch, v.Env, l) })
	lines = append(lines, warnings[:min(len(warnings), mostWarnings)]...)
	if more := len(warnings) - mostWarnings; more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more; `trigger-probe skills` and `trigger-probe lint` show them", more))
	}
	return lines
}

func (e *execution) driverNotes() []string {
	return e.ofEachVariant(func(_ Variant, l *probe.Listing) []string { return l.Notes })
}

// ofEachVariant gives each line once, and says which variants it holds for unless that is all.
func (e *execution) ofEachVariant(linesOf func(Variant, *probe.Listing) []string) []string {
	all := e.launchers.all
	var names []string
	for _, v := range all {
		names = append(names, v.Name)
	}
	return text.OnceEach(names, func(i int) []string { return linesOf(all[i].Variant, all[i].launcher.Listing()) })
}

func subject(b *routing.Batch) string {
	switch {
	case len(b.Targets) == 0:
		return "the neighbours"
	case len(b.Targets) > 3:
		return text.Count(len(b.Targets), "skill")
	}
	var names []string
	for _, target := range b.Targets {
		names = append(names, target.Name)
	}
	return strings.Join(names, ", ")
}

// WhoPays names the CLI, the model and the credential.
func WhoPays(listing *probe.Listing) string {
	c := listing.Conditions
	if c.Simulated {
		return "The model is simulated, so nothing is billed."
	}
	return fmt.Sprintf("Each call goes through %s %s to the model %s, paid with %s.",
		c.CLI, c.CLIVersion, c.Model, listing.Credential)
}

// whatStarts names the user's hooks and MCP servers that the batch will start.
func whatStarts(listing *probe.Listing) []string {
	var lines []string
	add := func(heading string, names []string) {
		if len(names) > 0 {
			lines = append(lines, heading+": "+strings.Join(names, ", "))
		}
	}
	add("Hooks that run once for the batch, and are replayed", listing.HookNames(probe.HookOnceABatch))
	add("Hooks that run once for each query, and are replayed", listing.HookNames(probe.HookOnceAQuery))
	add("Hooks that cannot be replayed, so they run in every run (--hooks none turns them off)",
		listing.HookNames(probe.HookNotReplayed))
	add("Hooks that run in every run, each to its end", listing.HookNames(probe.HookEveryRun))
	if len(listing.HookNames(probe.HookOff)) > 0 {
		lines = append(lines, "Hooks that do not shape the prompt are turned off (--hooks all runs them)")
	}
	add("Your MCP servers start in every run (--strict-mcp-config leaves them out)", listing.Conditions.MCPServers)
	return lines
}

func targetWarnings(b *routing.Batch, env Environment, listing *probe.Listing) []string {
	var warnings, paths []string
	var notShownWhole text.Causes
	isTarget := map[string]bool{}
	for _, target := range b.Targets {
		isTarget[target.Name] = true
		for _, asked := range target.AskedAs {
			warnings = append(warnings, fmt.Sprintf("%q is taken to mean %s", asked, target.Name))
		}
		entry := listing.Entry(listing.Conditions.Kind, target.Name)
		if entry == nil {
			warnings = append(warnings, "Not measured: "+listing.WhyUnlisted(listing.Conditions.Kind, target.Name))
			continue
		}
		if entry.Warning != "" {
			notShownWhole.Add(entry.Name, "Warning: "+entry.Warning)
		}
		if entry.Path != "" && listing.Conditions.Kind == routing.Skills {
			paths = append(paths, cmp.Or(entry.Origin, entry.Path))
		}
	}
	lintErrors := env.lintErrors(paths)
	for _, problem := range listing.Problems {
		isLintError := func(line string) bool { return strings.Contains(line, problem.Cause) }
		concernsTarget := isTarget[problem.Skill] && listing.Entry(routing.Skills, problem.Skill) != nil
		lacksRival := !problem.Listed && !problem.Intended && !isTarget[problem.Skill] && env.given(problem.Path)
		if (concernsTarget || lacksRival) && !slices.ContainsFunc(lintErrors, isLintError) {
			warnings = append(warnings, "Warning: "+problem.Text())
		}
	}
	return slices.Concat(lintErrors, notShownWhole.Lines(), warnings)
}

// given reports whether a path lies in a folder that the user asked to have loaded.
func (e Environment) given(path string) bool {
	holdsIt := func(dir string) bool { return skill.Within(dir, path) }
	return slices.ContainsFunc(slices.Concat(e.SkillsDirs, e.PluginDirs), holdsIt)
}

// lintErrors words what lint's default packs would reject in some skills' files.
func (e Environment) lintErrors(paths []string) []string {
	defaults, _ := packs.Select(packs.Default())
	options := &lint.Options{Packs: defaults, Profile: lint.ClaudeCode}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !strings.HasSuffix(path, "SKILL.md") })
	targets, err := lint.Find(paths, options)
	if err != nil {
		return nil // there is no file to lint
	}
	reworded := slices.ContainsFunc(e.Drafts, func(d probe.Draft) bool { return d.Description != "" })
	var lines []string
	for _, finding := range lint.Run(targets, options).Findings {
		aboutDescription := finding.Rule == "frontmatter" || finding.Rule == "description-cut"
		if finding.Gating && (!reworded || !aboutDescription) {
			at := finding.Locations[0]
			lines = append(lines, fmt.Sprintf("Lint error: %s:%d: %s [%s]", at.Path, at.Line, at.Observed, finding.Rule))
		}
	}
	return lines
}
