// Package casefile puts cases that no person wrote before their author, and writes them as an eval set.
// It never loses what a file held, and keeps no file that does not load back.
package casefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/text"
)

// Case is a case as a set's file spells it.
type Case struct {
	Query         string            `json:"query"`
	ShouldTrigger bool              `json:"should_trigger"`
	ExpectedSkill string            `json:"expected_skill,omitempty"`
	Split         string            `json:"split,omitempty"`
	Source        string            `json:"source,omitempty"`
	History       []Turn            `json:"history,omitempty"`
	Files         map[string]string `json:"files,omitempty"`
	// Note tells a reader why the case has its label. The loader ignores it.
	Note string `json:"note,omitempty"`
}

// Turn is one earlier turn.
type Turn struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Load reads a case back as a probe would. It fails if any part would be left out, such as an unsafe file.
func (c Case) Load() (evalset.Case, error) {
	set, err := evalset.Parse("case.json", []byte("["+c.oneLine()+"]"))
	if err != nil {
		return evalset.Case{}, errors.New(strings.TrimPrefix(err.Error(), "case.json: line 1: "))
	}
	if problems := set.Cases[0].Problems; len(problems) > 0 {
		return evalset.Case{}, errors.New(problems[0])
	}
	return set.Cases[0], nil
}

// Identity is the same for loaded cases that give the model the same, whatever their labels.
func Identity(c evalset.Case) string { return fmt.Sprintf("%q %q", c.Query, c.Context()) }

func (c Case) indented() string {
	var out strings.Builder
	_ = text.WriteJSON(&out, c) // strings always can be
	return strings.TrimSpace(out.String())
}

func (c Case) oneLine() string {
	var out bytes.Buffer
	_ = json.Compact(&out, []byte(c.indented())) // it is valid
	return out.String()
}

// jsonItems writes the items of a list, each on a new line.
func jsonItems(cases []Case, indent string) string {
	items := make([]string, len(cases))
	for i, c := range cases {
		items[i] = strings.ReplaceAll("\n"+c.indented(), "\n", "\n"+indent)
	}
	return strings.Join(items, ",")
}

// Encode makes a whole set, which is proven to load.
func Encode(cases []Case) ([]byte, error) {
	data := []byte("[" + jsonItems(cases, "  ") + "\n]\n")
	set, err := evalset.Parse("new.json", data)
	if err == nil && !holdsExactly(set, nil, cases) {
		err = errors.New("they would be read differently")
	}
	if err != nil {
		return nil, fmt.Errorf("the cases do not make a valid eval set: %w", err)
	}
	return data, nil
}

// holdsExactly reports whether a set has the old cases and the new ones, with their labels, and no others.
func holdsExactly(set evalset.Set, old []evalset.Case, added []Case) bool {
	wanted := slices.Clone(old)
	for _, c := range added {
		loaded, err := c.Load()
		if err != nil {
			return false
		}
		wanted = append(wanted, loaded)
	}
	return slices.Equal(meanings(set.Cases), meanings(wanted))
}

func meanings(cases []evalset.Case) []string {
	all := make([]string, len(cases))
	for i, c := range cases {
		all[i] = fmt.Sprintln(Identity(c), c.HistoryFile, c.FilePaths, c.Label, c.ExpectedSkill, c.AnyOf, c.AlsoOK,
			c.NotSkills, c.Split, c.Source, c.Class)
	}
	slices.Sort(all)
	return all
}

// Count counts the cases with a label.
func Count(cases []Case, shouldTrigger bool) (n int) {
	for _, c := range cases {
		if c.ShouldTrigger == shouldTrigger {
			n++
		}
	}
	return n
}

// Describe is like "3 positives and 1 negative".
func Describe(cases []Case) string {
	return text.Count(Count(cases, true), "positive") + " and " + text.Count(Count(cases, false), "negative")
}
