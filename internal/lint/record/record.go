// Package record keeps a lint report in a file, with what was examined and a digest.
// The digest shows damage. It is no signature: whoever can edit the file can compute it again.
package record

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/git"
	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/output"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/text"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// MaxSize is the largest record that is read, in bytes.
const MaxSize = 512 << 20

var bom = []byte("\uFEFF")

// Record is a report with its seal. The seal comes first, so that a file that was cut short is still known for one.
type Record struct {
	Seal Seal `json:"record"`
	*lint.Report
}

// Seal says what ran on what, and how it ended.
type Seal struct {
	RunToken    string       `json:"run_token"`
	ToolVersion string       `json:"tool_version"`
	Models      []string     `json:"models"`
	Examined    []Examined   `json:"examined"`
	Status      lint.Verdict `json:"status"`
	Digest      string       `json:"digest"`
}

// New seals a report. The settings file, if there is one, governs every unit.
func New(report *lint.Report, toolVersion string, settings *lint.ExaminedFile) (*Record, error) {
	r := &Record{Report: report, Seal: Seal{
		RunToken:    rand.Text(),
		ToolVersion: toolVersion,
		Models:      []string{},
		Examined:    listExamined(report, settings),
		Status:      report.Verdict,
	}}
	if report.Judge != nil {
		r.Seal.Models = report.Judge.Models
	}
	data, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	r.Seal.Digest, err = digest(data)
	return r, err
}

// digest covers everything but itself. Keys are sorted and white space is left out, so that a record
// may be indented anew or get other line ends.
func digest(data []byte) (string, error) {
	data, err := sjson.DeleteBytes(data, "record.digest")
	if err != nil {
		return "", err
	}
	var content any
	if err := json.Unmarshal(data, &content); err != nil {
		return "", err
	}
	canonical, err := json.Marshal(content)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(canonical)), err
}

// CheckPlace says why a record cannot go to a file. A record quotes the skills, and must neither
// overwrite anything nor end up in a commit.
func CheckPlace(file string) error {
	dir, err := skill.Resolve(filepath.Dir(file))
	if err != nil {
		return err
	}
	if root := git.TopOf(dir); root != "" {
		return fmt.Errorf("the report %s would lie in the git tree %s; name a file outside it", file, root)
	}
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("the report %s exists already; name a new file", file)
	}
	return nil
}

// Save writes a new file, or none.
func (r *Record) Save(file string) error {
	if err := CheckPlace(file); err != nil {
		return err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(text.WriteJSON(out, r), out.Close()); err != nil {
		return errors.Join(err, os.Remove(file))
	}
	return nil
}

// IsOne tells a lint report from a journal by its start, whatever state the rest is in.
func IsOne(file string) bool {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() { // to read from a pipe would take its start away
		return false
	}
	in, err := os.Open(file)
	if err != nil {
		return false
	}
	defer in.Close()
	start, _ := io.ReadAll(io.LimitReader(in, 4096))
	start = bytes.TrimPrefix(start, bom)
	for _, key := range []string{"record", "packs", "findings"} {
		if gjson.GetBytes(start, key).Exists() {
			return true
		}
	}
	return false
}

// Read checks a record. It also returns its JSON, which alone has the packs' own reports.
func Read(file string) (*Record, []byte, error) {
	data, err := skill.ReadLimited(file, MaxSize)
	if err != nil {
		return nil, nil, err
	}
	data = bytes.TrimPrefix(data, bom)
	actual, err := digest(data)
	stated := gjson.GetBytes(data, "record.digest")
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("%s is damaged: it is not JSON: %w", file, err)
	case !stated.Exists():
		return nil, nil, fmt.Errorf("%s is a lint report with no digest to check; `lint --report FILE` writes one", file)
	case stated.Str != actual:
		return nil, nil, fmt.Errorf("%s is damaged: its content does not match its digest", file)
	}
	r := &Record{Report: &lint.Report{}}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, nil, fmt.Errorf("%s is no lint record: %w", file, err)
	}
	if slices.Contains(r.Units, nil) {
		return nil, nil, fmt.Errorf("%s is no lint record: a unit is null", file)
	}
	return r, data, nil
}

// Lines is the record for people. Verbose lists every place, and every file that was examined.
func (r *Record) Lines(comparison Comparison, verbose bool) []string {
	roles := map[string]int{}
	var files []string
	for _, file := range r.Seal.Examined {
		roles[file.Role]++
		if verbose {
			files = append(files, file.Role+": "+file.Path)
		}
	}
	heading := []string{
		fmt.Sprintf("Run %s of trigger-probe %s ended as %s. Models: %s.",
			r.Seal.RunToken, r.Seal.ToolVersion, r.Seal.Status, cmp.Or(strings.Join(r.Seal.Models, ", "), "none")),
		fmt.Sprintf("It examined %s, %s and %s.", text.Count(roles[definitionRole], "definition"),
			text.Count(roles[supportingRole], "supporting file"), text.Count(roles[governingRole], "governing file")),
		"The record matches its digest. That rules out damage, but is no signature.",
	}
	r.Explained = map[string]string{"effects": ""} // the sentence is not stored, and bare counts say nothing
	return slices.Concat(heading, comparison.Lines(), files, []string{""}, output.Lines(r.Report, verbose))
}
