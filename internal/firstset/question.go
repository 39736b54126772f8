package firstset

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/evalset"
	"trigger-probe/internal/terms"
	"trigger-probe/internal/text"
	"trigger-probe/probe"
)

var (
	//go:embed instructions.txt
	instructions string
	//go:embed answer.schema.json
	answerSchema []byte
)

// How much the model is shown.
const (
	mostNeighbours     = 10
	mostBuiltIn        = 3 // neighbours that come with the CLI, beside those
	longestDescription = 1536
	longestBody        = 12_000
	mostExisting       = 100
	longestExisting    = 300
)

// subject is the skill for which cases are drafted.
type subject struct {
	name        string
	description string
	body        string
	neighbours  []probe.Entry
	existing    []evalset.Case
}

// neighboursOf ranks the other skills by the words that they share with one. The user's own come first, and are
// taken even if they share none.
func neighboursOf(target *probe.Entry, listed []probe.Entry) []probe.Entry {
	var corpus terms.Corpus
	distinct := map[string][]terms.Term{}
	for _, entry := range listed {
		distinct[entry.Name] = corpus.Add(terms.Of(entry.Name + " " + entry.Description))
	}
	profile := corpus.Profile(distinct[target.Name])
	likeness := map[string]float64{}
	for _, entry := range listed {
		likeness[entry.Name], _ = profile.Compare(corpus.Profile(distinct[entry.Name]))
	}
	likestFirst := func(a, b probe.Entry) int { return cmp.Compare(likeness[b.Name], likeness[a.Name]) }
	var own, builtIn []probe.Entry
	for _, entry := range slices.SortedStableFunc(slices.Values(listed), likestFirst) {
		switch isBuiltIn := entry.Source == probe.SourceBuiltIn; {
		case entry.Name == target.Name:
		case !isBuiltIn && len(own) < mostNeighbours:
			own = append(own, entry)
		case isBuiltIn && len(builtIn) < mostBuiltIn && likeness[entry.Name] > 0:
			builtIn = append(builtIn, entry)
		}
	}
	return slices.Concat(own, builtIn)
}

func (s *subject) question() probe.Question {
	var b strings.Builder
	fmt.Fprintf(&b, "<skill>\nname: %s\ndescription: %s\n\n%s\n</skill>\n\n<neighbours>\n",
		s.name, text.Clip(s.description, longestDescription), text.Clip(strings.TrimSpace(s.body), longestBody))
	for _, entry := range s.neighbours {
		fmt.Fprintf(&b, "- %s: %s\n", entry.Name, text.Clip(text.Line(entry.Description), longestDescription))
	}
	b.WriteString("</neighbours>\n")
	if len(s.existing) > 0 {
		b.WriteString("\n<existing_prompts>\n")
		for _, c := range s.existing[max(0, len(s.existing)-mostExisting):] {
			fmt.Fprintf(&b, "- %s\n", text.Clip(text.Line(c.Query), longestExisting))
		}
		b.WriteString("</existing_prompts>\n")
	}
	return probe.Question{System: instructions, Text: b.String(), Schema: answerSchema}
}
