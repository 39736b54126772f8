package claude

import (
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/probe"
	"trigger-probe/probe/driverkit"
	"trigger-probe/routing"
)

// refusal must not steer the model: it says nothing of skills or of being measured.
const refusal = "This tool is not available here. Read, Glob and Grep work inside the working directory."

// gate decides which tool calls run. Everything that it does not name is refused.
type gate struct {
	dir     string // free of symlinks
	listing *probe.Listing
	// overBudget keeps every skill from loading: that counts as use, which reorders such a listing.
	overBudget bool
}

// allows also returns the digest of the body of a skill that it lets load.
func (g gate) allows(tool string, input gjson.Result) (allowed bool, loadedBody string) {
	switch tool {
	case "ToolSearch":
		return true, ""
	case "Read":
		return driverkit.Inside(g.dir, input.Get("file_path").Str), ""
	case "Grep":
		return driverkit.Inside(g.dir, input.Get("path").Str), ""
	case "Glob":
		return driverkit.GlobInside(g.dir, input.Get("path").Str, input.Get("pattern").Str), ""
	case "Skill":
		return g.loads(input)
	}
	return false, ""
}

// loads lets a plain-text skill load, so that a router can lead on to the target.
func (g gate) loads(input gjson.Result) (allowed bool, body string) {
	entry := g.listing.Entry(routing.Skills, g.listing.Canonical(routing.Skills, input.Get("skill").Str))
	// Arguments are pasted into the skill's text, where a backtick could open inline shell.
	if entry == nil || g.overBudget || strings.Contains(input.Get("args").String(), "`") {
		return false, ""
	}
	return driverkit.MayLoad(entry)
}
