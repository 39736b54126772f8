package batch

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

// inputs holds what comes with the query, for the cases that have more.
type inputs struct {
	byCase  map[routing.CaseID]probe.Input
	folders map[string]*probe.Folder // cases with the same files share one
}

func newInputs() inputs {
	return inputs{byCase: map[routing.CaseID]probe.Input{}, folders: map[string]*probe.Folder{}}
}

func (all inputs) add(id routing.CaseID, c evalset.Case) {
	if _, known := all.byCase[id]; known || len(c.History)+len(c.Files) == 0 && !c.Git {
		return
	}
	input := probe.Input{Folder: all.folderOf(c)}
	for _, turn := range c.History {
		message := probe.Message{Role: turn.Role}
		for _, block := range turn.Blocks {
			message.Blocks = append(message.Blocks, probe.Block(block))
		}
		input.History = append(input.History, message)
	}
	all.byCase[id] = input
}

func (all inputs) folderOf(c evalset.Case) *probe.Folder {
	name := c.FolderDigest()
	if name != "" && all.folders[name] == nil {
		folder := &probe.Folder{Name: name, Git: c.Git}
		for _, file := range c.Files {
			folder.Files = append(folder.Files, probe.File{Path: file.Path, Data: file.Data})
		}
		all.folders[name] = folder
	}
	return all.folders[name]
}

// nameLookalikes gives a name to each case that has none and shares its query with another case.
func nameLookalikes(b *routing.Batch) {
	firstWith := map[string]routing.CaseID{}
	isShared := map[string]bool{}
	for _, c := range b.ListAllCases() {
		key := c.Name + "\x00" + c.Query
		firstWith[key] = cmp.Or(firstWith[key], c.ID)
		isShared[key] = isShared[key] || firstWith[key] != c.ID
	}
	taken := map[string]routing.CaseID{}
	for _, c := range b.ListAllCases() {
		if !isShared[c.Name+"\x00"+c.Query] {
			continue
		}
		c.Name = strings.TrimSpace(c.Name + " " + contextOf(c))
		key := c.Name + "\x00" + c.Query
		taken[key] = cmp.Or(taken[key], c.ID)
		if taken[key] != c.ID {
			c.Name += ", " + string(c.ID[:6])
		}
	}
}

// contextOf is like "line 7: 2 earlier turns, 1 file".
func contextOf(c *routing.Case) string {
	var parts []string
	if c.HistoryTurns > 0 {
		parts = append(parts, text.Count(c.HistoryTurns, "earlier turn"))
	}
	if c.Files > 0 {
		parts = append(parts, text.Count(c.Files, "file"))
	}
	if c.Git {
		parts = append(parts, "git")
	}
	line := c.Place[strings.LastIndex(c.Place, "line "):]
	return line + ": " + cmp.Or(strings.Join(parts, ", "), "first prompt")
}

// problemNotes name the cases that do not get all that their sets ask for.
func problemNotes(b *routing.Batch) []string {
	var notes []string
	for _, c := range b.Cases {
		if len(c.Problems) > 0 {
			notes = append(notes, fmt.Sprintf("Warning: %s: %s", c.Place, text.Clip(strings.Join(c.Problems, "; "), 600)))
		}
	}
	if more := len(notes) - mostWarnings; more > 0 {
		return append(firstFew(notes), fmt.Sprintf("And %d more such cases, which the report marks", more))
	}
	return notes
}

// checkRunnable finds the first case that a CLI cannot run.
func checkRunnable(b *routing.Batch, listing *probe.Listing) error {
	for _, c := range b.ListAllCases() {
		if err := checkCaseRunnable(c, listing); err != nil {
			return fmt.Errorf("%s: %w", c.Place, err)
		}
	}
	return nil
}

func checkCaseRunnable(c *routing.Case, listing *probe.Listing) error {
	switch {
	case c.Command != "":
	case c.HistoryTurns > 0 && listing.NoHistory != "":
		return errors.New("the case has a history, and " + listing.NoHistory)
	case (c.Files > 0 || c.Git) && listing.NoFiles != "":
		return errors.New("the case has files, and " + listing.NoFiles)
	case c.Git:
		if _, err := exec.LookPath("git"); err != nil {
			return fmt.Errorf("the case needs git: %w", err)
		}
	}
	return nil
}
