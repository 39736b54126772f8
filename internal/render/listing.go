package render

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// mostCauses bounds the problems under a table of skills.
const mostCauses = 20

func allHooks(l *probe.Listing) []string {
	return l.HookNames(
		probe.HookOff, probe.HookOnceABatch, probe.HookOnceAQuery, probe.HookNotReplayed, probe.HookEveryRun)
}

// listingJSON is what one variant shows the model.
type listingJSON struct {
	Variant     string             `json:"variant,omitempty"`
	CLI         string             `json:"cli"`
	CLIVersion  string             `json:"cli_version"`
	Model       string             `json:"model"`
	Credential  string             `json:"credential"`
	Skills      []probe.Entry      `json:"skills"`
	SkillTokens *int               `json:"skill_tokens"` // null if the CLI does not count them
	Problems    []probe.Problem    `json:"problems"`
	Agents      []probe.Entry      `json:"agents"`
	MemoryFiles []probe.MemoryFile `json:"memory_files"`
	Hooks       []string           `json:"hooks"`
	MCPServers  []string           `json:"mcp_servers"`
}

func jsonOfListing(variant string, l *probe.Listing) listingJSON {
	c := l.Conditions
	shown := listingJSON{
		Variant: variant, CLI: c.CLI, CLIVersion: c.CLIVersion, Model: c.Model, Credential: l.Credential,
		Skills: l.Skills, Problems: append([]probe.Problem{}, l.Problems...), Agents: l.Agents,
		MemoryFiles: l.MemoryFiles, Hooks: allHooks(l), MCPServers: c.MCPServers,
	}
	if countsTokens(l) {
		shown.SkillTokens = &l.SkillTokens
	}
	return shown
}

func countsTokens(l *probe.Listing) bool { return l.SkillTokens > 0 || len(l.Skills) == 0 }

// ListingJSON writes what the model is shown.
func ListingJSON(w io.Writer, l *probe.Listing) error { return text.WriteJSON(w, jsonOfListing("", l)) }

func listingSummary(l *probe.Listing) string {
	size := text.Count(len(l.Skills), "skill")
	if countsTokens(l) {
		size += fmt.Sprintf(" in %d tokens", l.SkillTokens)
	}
	c := l.Conditions
	return fmt.Sprintf("%s, for %s on %s %s", size, c.Model, c.CLI, c.CLIVersion)
}

var shownTones = map[routing.Visibility]style{routing.Cut: yellow, routing.Dropped: red}

// Listing shows what the model is shown.
func (t Terminal) Listing(l *probe.Listing) error {
	p := t.page()
	p.say(bold, listingSummary(l))
	g := grid{header: []string{"Skill", "Source", "Tokens", "Shown", "Description"}, flexible: 4}
	for _, e := range l.Skills {
		tokens := "-"
		if countsTokens(l) {
			tokens = strconv.Itoa(e.Tokens)
		}
		row := cells(plain, e.ListedAs, e.Source, tokens)
		g.rows = append(g.rows, append(row, cell{string(e.Shown), shownTones[e.Shown]}, cell{e.Description, dim}))
	}
	p.gap()
	p.table(g)
	p.gap()
	sayWarnings(p.say, listingWarnings(l))
	var agents []string
	for _, e := range l.Agents {
		agents = append(agents, e.Name)
	}
	p.list("Subagents", agents)
	p.list("Hooks", allHooks(l))
	p.list("MCP servers", l.Conditions.MCPServers)
	return p.Flush()
}

// sayWarnings gives the first few, and counts the rest.
func sayWarnings(say func(style, string), warnings []string) {
	for _, warning := range warnings[:min(len(warnings), mostCauses)] {
		say(yellow, "! "+warning)
	}
	if more := len(warnings) - mostCauses; more > 0 {
		say(dim, fmt.Sprintf("%d more; --format json has all", more))
	}
}

func (p *page) list(label string, names []string) {
	if len(names) > 0 {
		p.say(plain, label+": "+strings.Join(names, ", "))
	}
}

// listingWarnings gives each cause one line, however many skills share it.
func listingWarnings(l *probe.Listing) []string {
	var causes text.Causes
	for _, e := range l.Skills {
		if e.Warning != "" {
			causes.Add(e.Name, e.Warning)
		}
	}
	for _, problem := range l.Problems {
		causes.AddAs(problem.Cause, problem.Skill, problem.Text())
	}
	if l.AllHidden != "" && !causes.Has(l.AllHidden) {
		return append([]string{l.AllHidden}, causes.Lines()...)
	}
	return causes.Lines()
}
