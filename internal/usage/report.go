package usage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"trigger-probe/internal/secrets"
	"trigger-probe/internal/text"
)

const (
	// shownMisses is how many of a skill's likely misses a report quotes, and shownLength how much of each.
	shownMisses = 10
	shownLength = 200
	// charactersPerToken is how the CLI itself estimates a listing.
	charactersPerToken = 3
)

// Report is what docs/schema/usage.schema.json describes.
type Report struct {
	SchemaVersion      int       `json:"schema_version"`
	Transcripts        int       `json:"transcripts"`
	OtherFiles         int       `json:"other_files"`
	UnreadableLines    int       `json:"unreadable_lines"`
	Prompts            int       `json:"prompts"`
	PromptsWithListing int       `json:"prompts_with_listing"`
	FirstPrompt        time.Time `json:"first_prompt,omitzero"`
	LastPrompt         time.Time `json:"last_prompt,omitzero"`
	Warnings           []string  `json:"warnings"`
	// Skills have those with likely misses first, then those that were never used, then the rest by their use.
	Skills []*Skill `json:"skills"`
}

// Skill is the use of one skill.
type Skill struct {
	Name             string    `json:"name"`
	Listed           int       `json:"listed"` // on so many prompts
	Fired            int       `json:"fired"`  // the model's own calls
	FiredInSubagents int       `json:"fired_in_subagents"`
	PromptsFired     int       `json:"prompts_fired"`
	CalledByHand     int       `json:"called_by_hand"`
	LikelyMisses     int       `json:"likely_misses"`
	NeverUsed        bool      `json:"never_used"`
	LastFired        time.Time `json:"last_fired,omitzero"`
	LastListed       time.Time `json:"last_listed,omitzero"`
	ListingTokens    int       `json:"listing_tokens"`
	NameOnly         bool      `json:"name_only"`
	LatestMisses     []Miss    `json:"latest_misses"`
}

// Miss is a prompt after which the person called the skill by hand.
type Miss struct {
	Prompt string    `json:"prompt"` // its start, with secrets masked
	Time   time.Time `json:"time,omitzero"`
	File   string    `json:"file"`
	Line   int       `json:"line"`
}

type skillTable map[string]*Skill

func (table skillTable) named(name string) *Skill {
	if table[name] == nil {
		table[name] = &Skill{Name: name, LatestMisses: []Miss{}}
	}
	return table[name]
}

// Report adds the tally up.
func (t *Tally) Report() *Report {
	report := &Report{
		SchemaVersion:   1,
		Transcripts:     t.transcripts,
		OtherFiles:      t.otherFiles,
		UnreadableLines: t.unreadableLines,
		Prompts:         len(t.prompts),
		Warnings:        t.warnings(),
	}
	skills := skillTable{}
	t.countPrompts(report, skills)
	t.countCalls(skills)
	t.countMisses(skills)
	for name, s := range skills {
		s.NeverUsed = s.Fired+s.CalledByHand == 0
		if latest, wasListed := t.entries[name]; wasListed {
			s.LastListed = latest.time
			s.ListingTokens = (latest.Characters + 1) / charactersPerToken
			s.NameOnly = latest.NameOnly
		}
	}
	report.Skills = slices.AppendSeq([]*Skill{}, maps.Values(skills))
	slices.SortFunc(report.Skills, func(a, b *Skill) int {
		return cmp.Or(slices.Compare(b.urgency(), a.urgency()), cmp.Compare(a.Name, b.Name))
	})
	return report
}

func (s *Skill) urgency() []int {
	wasted := 0
	if s.NeverUsed {
		wasted = s.Listed * max(s.ListingTokens, 1)
	}
	return []int{s.LikelyMisses, wasted, s.Fired + s.CalledByHand}
}

func (t *Tally) countPrompts(report *Report, skills skillTable) {
	prompts := map[*nameSet]int{}
	for _, p := range t.prompts {
		if p.listed != nil {
			report.PromptsWithListing++
			prompts[p.listed]++
		}
		typed := p.when()
		if !typed.IsZero() && (report.FirstPrompt.IsZero() || typed.Before(report.FirstPrompt)) {
			report.FirstPrompt = typed
		}
		if typed.After(report.LastPrompt) {
			report.LastPrompt = typed
		}
	}
	for listed, count := range prompts {
		for _, name := range listed.names {
			skills.named(name).Listed += count
		}
	}
}

func (t *Tally) countCalls(skills skillTable) {
	for _, c := range t.calls {
		if c.Unknown {
			continue
		}
		s := skills.named(c.Skill)
		s.Fired++
		if c.InSubagent {
			s.FiredInSubagents++
		}
		if c.Time.After(s.LastFired) {
			s.LastFired = c.Time
		}
	}
	fired := t.firings()
	for prompt := range fired {
		for _, name := range fired.byModel(prompt) {
			skills.named(name).PromptsFired++
		}
	}
	for _, c := range t.handCalls {
		skills.named(c.skill).CalledByHand++
	}
}

func (t *Tally) countMisses(skills skillTable) {
	misses := t.misses()
	slices.SortFunc(misses, func(a, b handCall) int { return latestFirst(t.prompts[a.after], t.prompts[b.after]) })
	for _, miss := range misses {
		s := skills.named(miss.skill)
		s.LikelyMisses++
		if len(s.LatestMisses) < shownMisses {
			p := t.prompts[miss.after]
			s.LatestMisses = append(s.LatestMisses, Miss{
				Prompt: text.Clip(secrets.Mask(miss.afterText), shownLength),
				Time:   p.when(),
				File:   t.files.Paths[p.file],
				Line:   int(p.line),
			})
		}
	}
}
