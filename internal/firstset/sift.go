package firstset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/casefile"
	"trigger-probe/internal/terms"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
	"trigger-probe/routing"
)

const (
	// mostOfALabel makes a set that fits the default cap, with a held-out split that is large enough for an audit.
	mostOfALabel = 10
	// mostRead bounds the work on an answer that is far longer than was asked for.
	mostRead = 200
	// largestContext is in bytes, for a case's files and history together.
	largestContext = 16 << 10
)

var errWrongForm = errors.New("the model's answer did not have the form that was asked for")

// parseAnswer trusts no CLI to have checked the object. It takes only the fields that were asked for.
func parseAnswer(object json.RawMessage) ([]casefile.Case, error) {
	var answer struct {
		Cases []struct {
			casefile.Case
			Label *bool `json:"should_trigger"`
		}
	}
	if err := json.Unmarshal(object, &answer); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be a JSON %s", strings.ReplaceAll(wrong.Field, "Case.", ""), wrong.Value)
		}
		return nil, fmt.Errorf("%w: %w", errWrongForm, err)
	}
	var cases []casefile.Case
	for i, given := range answer.Cases[:min(len(answer.Cases), mostRead)] {
		if given.Label == nil {
			return nil, fmt.Errorf("%w: case %d has no label", errWrongForm, i+1)
		}
		cases = append(cases, casefile.Case{
			Query: strings.TrimSpace(given.Query), ShouldTrigger: *given.Label, ExpectedSkill: given.ExpectedSkill,
			Source: routing.SourceModel, History: given.History, Files: given.Files,
		})
	}
	return cases, nil
}

// sift keeps the cases that are worth a run, and says why it drops each of the others.
func (s *subject) sift(drafted []casefile.Case, listing *probe.Listing) (kept []casefile.Case, dropped []string) {
	earlier := slices.Clone(s.existing)
	for _, c := range drafted {
		if casefile.Count(kept, c.ShouldTrigger) == mostOfALabel {
			continue
		}
		rival := listing.Resolve(routing.Skills, c.ExpectedSkill)
		isAgainstItself := !c.ShouldTrigger && rival != nil && rival.Name == s.name
		c.ExpectedSkill = ""
		if !c.ShouldTrigger && rival != nil {
			c.ExpectedSkill = rival.Name
		}
		loaded, err := c.Load()
		cause := ""
		switch {
		case err != nil:
			cause = err.Error()
		case isAgainstItself:
			cause = "it is a negative that expects the skill itself"
		case listing.Command(c.Query) != "":
			cause = "it calls a command by name"
		case contextSize(c) > largestContext:
			cause = "its files and history are too large"
		default:
			cause = cmp.Or(s.repeatsSkill(c.Query), s.repeatsCase(loaded, earlier))
		}
		if cause != "" {
			dropped = append(dropped, fmt.Sprintf("Dropped %q: %s", text.Clip(c.Query, 60), cause))
			continue
		}
		kept = append(kept, c)
		earlier = append(earlier, loaded)
	}
	return kept, dropped
}

func contextSize(c casefile.Case) (size int) {
	for _, turn := range c.History {
		size += len(turn.Content)
	}
	for path, content := range c.Files {
		size += len(path) + len(content)
	}
	return size
}

func phrase(words []string) string { return " " + strings.Join(words, " ") + " " }

// repeatsSkill finds a query that would pass only because the skill's text has it. That is one which stands there
// word for word, or of which most is one stretch of the description.
func (s *subject) repeatsSkill(query string) (cause string) {
	const leastInBody = 5 // fewer words turn up in a long text by chance
	const leastStretch = 5
	words := terms.Words(query)
	if len(words) >= leastInBody && strings.Contains(phrase(terms.Words(s.body)), phrase(words)) {
		cause = "it repeats the skill's own text"
	}
	description := phrase(terms.Words(s.description))
	stretch := min(len(words), max(leastStretch, len(words)/2+1))
	for start := 0; stretch > 1 && start+stretch <= len(words); start++ {
		if strings.Contains(description, phrase(words[start:start+stretch])) {
			return "it repeats the description"
		}
	}
	return cause
}

// repeatsCase allows for a near miss, which may differ from a positive in one word.
func (s *subject) repeatsCase(c evalset.Case, earlier []evalset.Case) (cause string) {
	const nearlyAll = 0.8
	for _, other := range earlier {
		shared := sharedWords(c.Query, other.Query)
		hasSameLabel := s.isPositive(c) == s.isPositive(other)
		isSame := c.Query == other.Query || shared == 1
		if slices.Equal(c.Context(), other.Context()) && (isSame || hasSameLabel && shared >= nearlyAll) {
			return fmt.Sprintf("it repeats %q", text.Clip(other.Query, 60))
		}
	}
	return ""
}

func (s *subject) isPositive(c evalset.Case) bool { return c.Wants(s.name) }

// sharedWords is the share of two texts' words that are in both.
func sharedWords(a, b string) float64 {
	const inA, inB = 1, 2
	found := map[string]int{}
	for _, word := range terms.Words(a) {
		found[terms.Stem(word)] |= inA
	}
	for _, word := range terms.Words(b) {
		found[terms.Stem(word)] |= inB
	}
	both := 0
	for _, where := range found {
		if where == inA|inB {
			both++
		}
	}
	return float64(both) / float64(max(len(found), 1))
}

// assignSplits puts each case into the split that has the fewest with its label.
func (s *subject) assignSplits(cases []casefile.Case, splits []string) {
	type bucket struct {
		split    string
		positive bool
	}
	sizes := map[bucket]int{}
	for _, c := range s.existing {
		sizes[bucket{c.Split, s.isPositive(c)}]++
	}
	for i := range cases {
		c := &cases[i]
		c.Split = slices.MinFunc(splits, func(a, b string) int {
			return sizes[bucket{a, c.ShouldTrigger}] - sizes[bucket{b, c.ShouldTrigger}]
		})
		sizes[bucket{c.Split, c.ShouldTrigger}]++
	}
}
