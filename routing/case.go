package routing

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
)

// CaseID identifies what the model is given.
type CaseID string

// NewCaseID identifies a query together with anything else that comes with it.
func NewCaseID(query string, context ...string) CaseID {
	return CaseID(Digest(append([]string{query}, context...)...))
}

// Case is one entry of an eval set. In a sweep, entries of several sets may have the same ID.
type Case struct {
	ID       CaseID `json:"id"`
	Position int    `json:"position"` // among all cases of all shards
	Query    string `json:"query"`
	About    `json:"about,omitzero"`
	// Expected is the skill that should fire, if any. It need not be a target.
	Expected string `json:"expected,omitempty"`
	// AnyOf are further skills that should fire, of which any one will do in Expected's place.
	AnyOf []string `json:"any_of,omitempty"`
	// AlsoOK are skills whose call is no error. The case is no negative for them.
	AlsoOK []string `json:"also_ok,omitempty"`
	// Against are the targets that the case says should not fire.
	Against []string `json:"against,omitempty"`
	// Exclusive makes it a negative for every target that no entry with this ID labels.
	Exclusive bool   `json:"exclusive,omitempty"`
	Split     string `json:"split,omitempty"`
	Class     string `json:"class,omitempty"`
	// Command is the one that the query calls by name. Such a query is never sent.
	Command string `json:"command,omitempty"`
	// Place is the file and line, for error messages.
	Place string `json:"-"`
}

// About tells a reader which case is meant. Of a history and of files, which may be private, only counts are kept.
type About struct {
	Name         string `json:"id,omitempty"` // the set's, or one that tells it from a case with the same query
	Source       string `json:"source,omitempty"`
	HistoryTurns int    `json:"history_turns,omitempty"`
	Files        int    `json:"files,omitempty"`
	Git          bool   `json:"git,omitempty"`
	// Problems are what the set asks for and the case does not get.
	Problems []string `json:"problems,omitempty"`
	// MissingInput is set if a file or a history that the case names could not be read.
	MissingInput bool `json:"missing_input,omitempty"`
}

// The sources of cases that no person wrote.
const (
	SourceModel      = "model"
	SourceTranscript = "transcript"
)

func (a About) title(query string) string {
	if a.Name == "" {
		return query
	}
	return "[" + a.Name + "] " + query
}

// Wanted are the skills of which one should fire.
func (c *Case) Wanted() []string {
	if c.Expected == "" {
		return nil
	}
	return append([]string{c.Expected}, c.AnyOf...)
}

// watch is that of a skill that the case wants.
func (c *Case) watch(skill string) Watch {
	watch := Watch{Skill: skill, Positive: true}
	if len(c.AnyOf) > 0 {
		watch.Instead = slices.DeleteFunc(c.Wanted(), func(name string) bool { return name == skill })
	}
	return watch
}

// Watch is a skill that a run looks out for.
type Watch struct {
	Skill    string
	Positive bool // whether it should fire
	// Instead are the skills that would do in its place.
	Instead []string
}

// Label is what one case should do for one target.
type Label struct {
	*Case
	Watch
}

// labelIndex answers which targets a case labels.
type labelIndex struct {
	order    []CaseID // each once
	entries  map[CaseID][]*Case
	targets  []Target
	isTarget map[string]bool
}

func (b *Batch) labelIndex() *labelIndex {
	index := &labelIndex{entries: map[CaseID][]*Case{}, targets: b.Targets, isTarget: map[string]bool{}}
	for _, target := range b.Targets {
		index.isTarget[target.Name] = true
	}
	for i := range b.Cases {
		c := &b.Cases[i]
		if index.entries[c.ID] == nil {
			index.order = append(index.order, c.ID)
		}
		index.entries[c.ID] = append(index.entries[c.ID], c)
	}
	return index
}

// named gives the labels that an entry states by name, its positives first.
func (c *Case) named(yield func(Label) bool) {
	for _, name := range c.Wanted() {
		if !yield(Label{c, c.watch(name)}) {
			return
		}
	}
	for _, name := range c.Against {
		if !slices.Contains(c.AlsoOK, name) && !yield(Label{c, Watch{Skill: name}}) {
			return
		}
	}
}

// labels gives at most one label for each target. One that names the target outranks one implied by Exclusive.
func (index *labelIndex) labels(id CaseID) iter.Seq[Label] {
	return func(yield func(Label) bool) {
		entries := index.entries[id]
		labelled := map[string]bool{}
		for _, c := range entries {
			for label := range c.named {
				if !index.isTarget[label.Skill] || labelled[label.Skill] {
					continue
				}
				labelled[label.Skill] = true
				if !yield(label) {
					return
				}
			}
		}
		exclusive := slices.IndexFunc(entries, func(c *Case) bool { return c.Exclusive })
		if exclusive < 0 {
			return
		}
		for _, name := range index.alsoOK(id) {
			labelled[name] = true
		}
		for _, target := range index.targets {
			if !labelled[target.Name] && !yield(Label{entries[exclusive], Watch{Skill: target.Name}}) {
				return
			}
		}
	}
}

func (index *labelIndex) alsoOK(id CaseID) []string {
	var names []string
	for _, c := range index.entries[id] {
		names = append(names, c.AlsoOK...)
	}
	return names
}

// byTarget gives each target its labels, in the order of the cases.
func (index *labelIndex) byTarget() map[string][]Label {
	all := map[string][]Label{}
	for _, id := range index.order {
		for label := range index.labels(id) {
			all[label.Skill] = append(all[label.Skill], label)
		}
	}
	for _, labels := range all {
		slices.SortStableFunc(labels, func(a, b Label) int { return cmp.Compare(a.Position, b.Position) })
	}
	return all
}

// Labels gives each target its labels, in the order of the cases.
func (b *Batch) Labels() map[string][]Label { return b.labelIndex().byTarget() }

// DigestSets gives each target a digest of its labelled cases.
func (b *Batch) DigestSets() {
	labels := b.Labels()
	for i := range b.Targets {
		var parts []string
		for _, label := range labels[b.Targets[i].Name] {
			parts = append(parts, label.identity(), strconv.FormatBool(label.Positive))
			parts = append(parts, label.Instead...)
		}
		b.Targets[i].SetDigest = Digest(parts...)
	}
}

// identity is the query of a case that is nothing but its query, and else its ID.
func (c *Case) identity() string {
	if c.ID == NewCaseID(c.Query) {
		return c.Query
	}
	return string(c.ID)
}

// Contradiction finds a case that is labelled both to trigger a skill and not to.
func (b *Batch) Contradiction() error {
	index := b.labelIndex()
	for _, id := range index.order {
		positives := map[string]*Case{}
		for _, c := range index.entries[id] {
			for _, name := range c.Wanted() {
				positives[name] = c
			}
		}
		for _, c := range index.entries[id] {
			for _, name := range c.Against {
				if positive := positives[name]; positive != nil {
					return fmt.Errorf("%s: the query %.80q is labelled both to trigger %s and not to (%s)",
						c.Place, c.Query, name, positive.Place)
				}
			}
		}
	}
	return nil
}
