package journal

import (
	"encoding/json"
	"slices"
	"strings"

	"trigger-probe/routing"
)

// This file is the migration from format 1, which had no variants, knew a case by its query,
// and only ever drove Claude Code.

type recordV1 struct {
	Version int      `json:"trigger_probe_journal"`
	Batch   *batchV1 `json:"batch"`
	// A trial has the keys that it has now, less those that are filled in below.
	Trial   *routing.Trial `json:"trial"`
	Stopped string         `json:"stopped"`
}

type batchV1 struct {
	routing.Batch
	Setup   setupV1    `json:"setup"`
	Targets []targetV1 `json:"targets"`
}

type setupV1 struct {
	routing.Conditions
	CLIVersions []string          `json:"cli_versions"`
	Listing     map[string]string `json:"listing"`
}

type targetV1 struct {
	routing.Target
	ListedAs          string             `json:"listed_as"`
	Shown             routing.Visibility `json:"shown"`
	DescriptionDigest string             `json:"description_digest"`
	Unmeasured        string             `json:"unmeasured"`
}

// decodeV1 reads a line of format 1. plan is the one before it, if there is one.
func decodeV1(line []byte, plan *routing.Batch) (record, error) {
	var old recordV1
	err := json.Unmarshal(line, &old)
	r := record{Version: old.Version, Trial: old.Trial, Stopped: old.Stopped}
	if old.Batch != nil {
		r.Batch = old.Batch.migrate()
	}
	if r.Trial != nil && plan != nil {
		migrateTrial(r.Trial, plan.Conditions())
	}
	return r, err
}

func (old *batchV1) migrate() *routing.Batch {
	b := old.Batch
	conditions := old.Setup.Conditions
	conditions.CLI = "Claude Code"
	conditions.CLIVersion = strings.Join(old.Setup.CLIVersions, ", ")
	conditions.InProject = conditions.Cwd != ""
	conditions.Listing = map[string]routing.Listed{}
	for name, digest := range old.Setup.Listing {
		conditions.Listing[name] = routing.Listed{Digest: digest}
	}
	unlisted := map[string]string{}
	b.Targets = []routing.Target{}
	for _, target := range old.Targets {
		b.Targets = append(b.Targets, target.Target)
		if target.Unmeasured != "" {
			unlisted[target.Name] = target.Unmeasured
		} else {
			conditions.Listing[target.Name] = target.listed(old.Setup.Listing[target.Name])
		}
	}
	b.Variants = []routing.Variant{{Conditions: conditions, Unlisted: unlisted}}
	for i := range b.Cases {
		b.Cases[i].ID = routing.NewCaseID(b.Cases[i].Query)
	}
	return &b
}

// listed takes the target's digest in the listing, which left out the CLI's own skills.
func (t targetV1) listed(digest string) routing.Listed {
	listed := routing.Listed{
		Digest:            digest,
		DescriptionDigest: t.DescriptionDigest,
		ListedAs:          t.ListedAs,
		Shown:             t.Shown,
		BuiltIn:           digest == "",
	}
	switch t.Shown {
	case routing.Dropped:
		listed.Warning = t.Name + " is listed by name only: its description was dropped"
	case routing.Cut:
		listed.Warning = "the description of " + t.Name + " is cut short in the listing; the model never sees its end"
	}
	return listed
}

var actionsV1 = map[string]routing.Action{
	"Skill": routing.PicksSkill, "Agent": routing.PicksAgent,
	"Read": routing.Looks, "Glob": routing.Looks, "Grep": routing.Looks,
	"Write": routing.Works, "Edit": routing.Works, "NotebookEdit": routing.Works,
	"AskUserQuestion": routing.Asks,
}

func migrateTrial(trial *routing.Trial, conditions *routing.Conditions) {
	trial.Case = routing.NewCaseID(trial.Query)
	for i := range trial.Calls {
		trial.Calls[i].Action = actionsV1[trial.Calls[i].Tool]
	}
	// In a message that came whole, a skill that was called after a write counted. It still must.
	for i := range trial.Calls {
		picksTarget := func(later routing.Call) bool { return later.Action == conditions.Kind.Action() }
		if trial.Calls[i].Action == routing.Works && slices.ContainsFunc(trial.Calls[i:], picksTarget) {
			trial.Calls[i].Action = ""
		}
	}
}
