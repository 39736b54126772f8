package routing

// Conditions are all that shapes the request or the watch, the case aside.
//
// To add a condition, add a field here and have a driver fill it in. Journals, reports, resume, merge, compare and
// audit all follow from its tags:
//
//   - condition is its name in messages. A field without one is recorded and never compared.
//   - allows lists what can be done although it differs: "resume", "merge" or both. Without it, neither can.
//   - optional:"true" compares it only if both sides recorded it. Give it to a new field, so that older
//     journals still resume.
type Conditions struct {
	Kind       Kind   `json:"kind" condition:"kind"`
	CLI        string `json:"cli" condition:"CLI"`
	CLIVersion string `json:"cli_version" condition:"CLI version" allows:"resume,merge"`
	Simulated  bool   `json:"simulated,omitempty" condition:"simulated"`
	// NoReading says why the model cannot read the files in its working folder, or is empty.
	NoReading string `json:"no_reading,omitempty"`

	RequestedModel string `json:"requested_model,omitempty"`
	Model          string `json:"model" condition:"model"` // what the CLI resolved the request to
	Effort         string `json:"effort,omitempty" condition:"effort" optional:"true"`

	MaxTurns  int  `json:"max_turns" condition:"turn limit"`
	KeepGoing bool `json:"keep_going" condition:"--keep-going"`
	// Options are the flags that change what the CLI loads or offers.
	Options []string `json:"options,omitempty" condition:"options"`

	// InProject is false for runs in a temporary folder.
	InProject bool `json:"in_project,omitempty" condition:"in a project"`
	// Cwd may differ between shards, since the same checkout lies elsewhere on another machine.
	Cwd string `json:"cwd,omitempty" condition:"--cwd" allows:"merge"`

	// MemoryFiles and Hooks map each name to a digest.
	MemoryFiles map[string]string `json:"memory_files,omitzero" condition:"memory file" optional:"true"`
	Hooks       map[string]string `json:"hooks,omitzero" condition:"hook" optional:"true"`
	MCPServers  []string          `json:"mcp_servers,omitzero" condition:"MCP servers" optional:"true"`

	// Listing is compared entry by entry. Reports leave it out.
	Listing map[string]Listed `json:"listing,omitempty"`
}

// Kind is what a batch watches for.
type Kind string

// The kinds of target.
const (
	Skills Kind = "skill"
	Agents Kind = "agent"
)

// Visibility is how much of a description the model is shown.
type Visibility string

// The visibilities.
const (
	Whole   Visibility = "whole"
	Cut     Visibility = "cut"
	Dropped Visibility = "dropped"
)

// Listed is one entry of what the model is shown. Of an entry that is no target, format 1 kept only Digest.
type Listed struct {
	// Digest stands for the description together with Shown.
	Digest            string     `json:"digest"`
	Description       string     `json:"description,omitempty"`
	DescriptionDigest string     `json:"description_digest,omitempty"`
	ListedAs          string     `json:"listed_as,omitempty"`
	Shown             Visibility `json:"shown,omitempty"`
	// Warning says why the description is not shown whole.
	Warning string `json:"warning,omitempty"`
	// Body is a digest of what the skill loads. It is a condition only of the trials in which the skill did load.
	Body string `json:"body,omitempty"`
	// BuiltIn entries change with the CLI's version, so they are compared only as targets.
	BuiltIn bool `json:"built_in,omitempty"`
}

// NewListed describes an entry.
func NewListed(listedAs, description string, shown Visibility) Listed {
	return Listed{
		Digest:            Digest(description, string(shown)),
		Description:       description,
		DescriptionDigest: Digest(description),
		ListedAs:          listedAs,
		Shown:             shown,
	}
}
