package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"trigger-probe/routing"
)

// MaxBytes is the limit on a journal: about a million trials.
const MaxBytes = 1 << 30

// Read loads journals, or folders of them, and merges them into one batch.
func Read(given ...string) (*routing.Batch, error) {
	paths := In(given)
	var merged *routing.Batch
	for _, path := range paths {
		b, err := readFile(path)
		if err != nil {
			return nil, err
		}
		if merged == nil {
			merged = b
		} else if err := merged.Merge(b); err != nil {
			return nil, fmt.Errorf("%s and %s cannot be merged (`compare` sets two versions against each other): %w",
				paths[0], path, err)
		}
	}
	return merged, nil
}

// In puts a folder's journals in its place.
func In(given []string) []string {
	var paths []string
	for _, path := range given {
		entries, _ := os.ReadDir(path)
		before := len(paths)
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".jsonl" {
				paths = append(paths, filepath.Join(path, entry.Name()))
			}
		}
		if len(paths) == before {
			paths = append(paths, path)
		}
	}
	return paths
}

func readFile(path string) (*routing.Batch, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > MaxBytes || info.Mode()&os.ModeDevice != 0) {
		return nil, fmt.Errorf("%s is not a file within the limit of %d GiB", path, MaxBytes>>30)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b.Journals = []string{path}
	return b, nil
}

// parse takes the last plan and every trial.
func parse(data []byte) (*routing.Batch, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	p := parser{seen: map[string]bool{}}
	for line := range bytes.Lines(data) {
		p.lineNumber++
		if err := p.readLine(bytes.TrimSpace(line)); err != nil {
			return nil, err
		}
	}
	if p.batch == nil {
		return nil, errNoJournal
	}
	if p.version == 2 {
		migrateV2(p.batch)
	}
	if p.tornLine > 0 {
		p.batch.Warnings = append(p.batch.Warnings, "the journal's last line is torn, and was left out")
	}
	return p.batch, nil
}

type parser struct {
	batch        *routing.Batch
	version      int64 // of the latest plan, which holds for the lines after it
	lineNumber   int
	tornLine     int // a line may be torn only where an invocation ended
	seen         map[string]bool
	plannedCases map[routing.CaseID]bool // of the latest plan
}

const versionKey = "trigger_probe_journal"

// planStart is how a plan's line begins.
var planStart = []byte(`{"` + versionKey + `"`)

var errNoJournal = errors.New(`not a journal; a report names its own under "journals"`)

func (p *parser) readLine(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	if p.tornLine > 0 && !bytes.HasPrefix(line, planStart[:min(len(line), len(planStart))]) {
		return damaged(p.tornLine, "it is not valid JSON")
	}
	r, err := p.decode(line)
	switch {
	case p.version > Version:
		return fmt.Errorf("line %d: journal format %d is newer than this trigger-probe reads; update it",
			p.lineNumber, p.version)
	case p.batch == nil && (err != nil || r.Batch == nil || r.Version < 1):
		return errNoJournal
	case err != nil && json.Valid(line):
		return damaged(p.lineNumber, err.Error())
	case err != nil:
		p.tornLine = p.lineNumber
	case r.Batch != nil:
		return p.takePlan(r.Batch)
	case r.Trial != nil:
		return p.takeTrial(r.Trial)
	case r.NeighbourSearch != nil:
		p.batch.NeighbourSearches = []routing.NeighbourSearch{*r.NeighbourSearch}
	default:
		p.batch.Stopped = r.Stopped
	}
	return nil
}

func (p *parser) decode(line []byte) (record, error) {
	if !bytes.HasPrefix(line, []byte(`{"trial"`)) {
		p.version = cmp.Or(gjson.GetBytes(line, versionKey).Int(), p.version)
	}
	if p.version == 1 {
		return decodeV1(line, p.batch)
	}
	var r record
	err := json.Unmarshal(line, &r)
	return r, err
}

// takePlan hands a plan the trials of the one before.
func (p *parser) takePlan(plan *routing.Batch) error {
	if err := plan.Validate(); err != nil {
		return damaged(p.lineNumber, err.Error())
	}
	if p.batch != nil {
		differs := slices.ContainsFunc(routing.Differences(p.batch, plan), routing.Difference.Decisive)
		if differs || !p.batch.Shards.Equal(plan.Shards) {
			return damaged(p.lineNumber, "it starts another batch; give `report` each journal as a file of its own")
		}
		plan.Trials = p.batch.Trials
	}
	p.plannedCases = map[routing.CaseID]bool{}
	for _, c := range plan.ListAllCases() {
		p.plannedCases[c.ID] = true
	}
	p.batch = plan
	p.tornLine = 0
	return nil
}

func (p *parser) takeTrial(trial *routing.Trial) error {
	if trial.ID == "" || trial.Case == "" || trial.Run < 0 || (trial.Ending == "") == (trial.Error == nil) {
		return damaged(p.lineNumber, "a trial needs an id, a case, a run, and an ending or an error")
	}
	if p.version > 2 && !p.plannedCases[trial.Case] {
		return fmt.Errorf("line %d is a trial of a case that the plan before it does not have, so a plan line was lost",
			p.lineNumber)
	}
	if !p.seen[trial.ID] {
		p.batch.Trials = append(p.batch.Trials, trial)
	}
	p.seen[trial.ID] = true
	return nil
}

func damaged(line int, cause string) error {
	return fmt.Errorf("line %d is damaged (%s); remove it to read the rest", line, cause)
}
