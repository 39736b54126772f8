package usage

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/internal/transcript"
)

// Tally holds each prompt and each call once, however many files repeat it. Where copies differ, as when one ends
// sooner, it keeps the one that knows more, so the order in which files are read changes nothing.
type Tally struct {
	files  Files
	export string

	mu        sync.Mutex
	prompts   map[transcript.ID]prompt
	calls     map[transcript.ID]call
	handCalls map[transcript.ID]handCall
	threads   map[transcript.ID]threadStart
	nameSets  map[string]*nameSet
	entries   map[string]entry // each skill's latest

	transcripts     int
	otherFiles      int
	unreadableLines int
	failures        []string
}

// nameSet is the sorted names of a listing. Equal listings share one.
type nameSet struct{ names []string }

func (s *nameSet) has(name string) bool {
	if s == nil {
		return false
	}
	_, found := slices.BinarySearch(s.names, name)
	return found
}

// prompt is small, since there can be millions.
type prompt struct {
	listed     *nameSet // nil if no listing was saved
	time       int64    // in Unix seconds
	file, line int32
	replied    bool
	afterLoad  bool
}

type call struct {
	transcript.Call
	prompt transcript.ID // 0 unless the model made it on a person's prompt
}

type handCall struct {
	skill string
	// after is the prompt just before, or 0, and afterText the start of that prompt.
	after     transcript.ID
	afterText string
}

// threadStart is the turn that set a thread's subagents to work.
type threadStart struct {
	turn transcript.ID
	time int64 // in Unix nanoseconds
}

type entry struct {
	transcript.Listed
	time time.Time
}

func newTally(files Files, export string) *Tally {
	return &Tally{
		files:     files,
		export:    export,
		prompts:   map[transcript.ID]prompt{},
		calls:     map[transcript.ID]call{},
		handCalls: map[transcript.ID]handCall{},
		threads:   map[transcript.ID]threadStart{},
		nameSets:  map[string]*nameSet{},
		entries:   map[string]entry{},
	}
}

func (t *Tally) addFile(summary transcript.Summary, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		t.failures = append(t.failures, "Not read: "+err.Error())
	}
	if summary.Messages > 0 {
		t.transcripts++
		t.unreadableLines += summary.UnreadableLines
	} else if err == nil {
		t.otherFiles++
	}
}

func (t *Tally) warnings() []string {
	const most = 10
	all := slices.Concat(t.files.Warnings, t.failures)
	slices.Sort(all)
	if len(all) > most {
		return append(all[:most], fmt.Sprintf("Not read: %d more", len(all)-most))
	}
	return append([]string{}, all...)
}

func (t *Tally) addListing(listing *transcript.Listing) *nameSet {
	for name, listed := range listing.Skills {
		known, isKnown := t.entries[name]
		isLonger := listing.Time.Equal(known.time) && listed.Characters > known.Characters
		if !isKnown || listing.Time.After(known.time) || isLonger {
			t.entries[name] = entry{listed, listing.Time}
		}
	}
	names := listing.Names()
	key := strings.Join(names, "\n")
	if t.nameSets[key] == nil {
		t.nameSets[key] = &nameSet{names}
	}
	return t.nameSets[key]
}

// addThread takes the latest turn, since a fork gives the thread of its first new turn to all that it copies.
func (t *Tally) addThread(turn *transcript.Turn) {
	start := threadStart{turn.ID, turn.Time.UnixNano()}
	if turn.ID != 0 && turn.Thread != 0 && start.time >= t.threads[turn.Thread].time {
		t.threads[turn.Thread] = start
	}
}

func (t *Tally) addPrompt(id transcript.ID, p prompt) {
	if known, isKnown := t.prompts[id]; !isKnown || p.knowsMoreThan(known) {
		t.prompts[id] = p
	}
	// The heap may grow to twice what is in use. With this many prompts, memory is worth more than that speed.
	const manyPrompts = 250_000
	if len(t.prompts) == manyPrompts {
		debug.SetGCPercent(40)
	}
}

func (p prompt) when() time.Time { return time.Unix(p.time, 0).UTC() }

func latestFirst(a, b prompt) int {
	return cmp.Or(cmp.Compare(b.time, a.time), cmp.Compare(b.file, a.file), cmp.Compare(b.line, a.line))
}

func (p prompt) knowsMoreThan(other prompt) bool {
	switch {
	case p.replied != other.replied:
		return p.replied
	case (p.listed == nil) != (other.listed == nil):
		return p.listed != nil
	case p.listed != other.listed && len(p.listed.names) != len(other.listed.names):
		return len(p.listed.names) > len(other.listed.names)
	}
	return p.file < other.file
}

func (t *Tally) addCall(made transcript.Call, turn *transcript.Turn) {
	c := call{Call: made}
	if turn.Kind == transcript.Prompt && !made.InSubagent {
		c.prompt = turn.ID
	}
	if known, isKnown := t.calls[c.ID]; isKnown {
		c.Skill = fuller(c.Skill, known.Skill)
		c.Unknown = c.Unknown || known.Unknown
		c.InSubagent = c.InSubagent && known.InSubagent
		c.Thread = max(c.Thread, known.Thread) // whichever file came first
		if c.prompt == 0 || known.prompt != 0 && t.prompts[known.prompt].time > t.prompts[c.prompt].time {
			c.prompt = known.prompt
		}
	}
	t.calls[c.ID] = c
}

// fuller prefers the name with a plugin, which only a copy that has a listing can know.
func fuller(name, other string) string {
	if len(other) > len(name) {
		return other
	}
	return name
}

func (t *Tally) addHandCall(turn, before *transcript.Turn) {
	c := t.handCalls[turn.ID]
	c.skill = fuller(turn.Command, c.skill)
	if before != nil && (c.after == 0 || t.prompts[before.ID].time > t.prompts[c.after].time) {
		c.after = before.ID
		c.afterText = startOf(before.Text)
	}
	t.handCalls[turn.ID] = c
}

// startOf keeps more than a report shows, so that a secret can still be known for one. It cuts no word of plain
// letters in two, since half a key would pass for harmless.
func startOf(prompt string) string {
	start := text.Clip(prompt, 2*shownLength)
	if len(start) != len(prompt) {
		isInKey := func(r rune) bool { return r <= unicode.MaxASCII && !unicode.IsSpace(r) }
		start = strings.TrimRightFunc(strings.TrimSuffix(start, "…"), isInKey) + "…"
	}
	return strings.Clone(start)
}

// firings holds the calls that were made on each prompt, by the model or by its subagents.
type firings map[transcript.ID][]firing

type firing struct {
	skill      string
	inSubagent bool
}

func (t *Tally) firings() firings {
	all := firings{}
	for _, c := range t.calls {
		on := c.prompt
		if c.InSubagent {
			on = t.threads[c.Thread].turn
		}
		if on != 0 && !c.Unknown {
			all[on] = append(all[on], firing{c.Skill, c.InSubagent})
		}
	}
	return all
}

func (all firings) include(skill string, prompt transcript.ID) bool {
	return slices.ContainsFunc(all[prompt], func(f firing) bool { return skillname.Same(f.skill, skill) })
}

// byModel names the skills that were called on a prompt outside subagents, each once and sorted.
func (all firings) byModel(prompt transcript.ID) (skills []string) {
	for _, f := range all[prompt] {
		if !f.inSubagent {
			skills = append(skills, f.skill)
		}
	}
	slices.Sort(skills)
	return slices.Compact(skills)
}

// misses returns the calls by hand that came just after a prompt which could have fired the skill, and did not.
func (t *Tally) misses() []handCall {
	fired := t.firings()
	var misses []handCall
	for _, c := range t.handCalls {
		if c.after == 0 {
			continue
		}
		p := t.prompts[c.after]
		if (p.listed == nil || p.listed.has(c.skill)) && !fired.include(c.skill, c.after) {
			misses = append(misses, c)
			fired[c.after] = append(fired[c.after], firing{skill: c.skill}) // so that a fork's call adds no second miss
		}
	}
	return misses
}
