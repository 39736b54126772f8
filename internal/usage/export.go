package usage

import (
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/casefile"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/text"
	"trigger-probe/internal/transcript"
	"trigger-probe/routing"
)

// Split is that of every exported case.
const Split = "real"

const calledByHandNext = "it was called by hand next"

const (
	mostPositives = 200
	// leastNegatives are exported even if there are fewer positives.
	leastNegatives = 10
)

// Export is the cases of one skill.
type Export struct {
	Skill string // its full name
	Cases []casefile.Case
	// Notes say what was left out, and what needs a look.
	Notes []string
}

// labelled is a prompt that is to become a case.
type labelled struct {
	id transcript.ID
	prompt
	casefile.Case // without its query and its history, until the file is read again
}

// Export turns the prompts that bear on the Reader's skill into cases.
func (t *Tally) Export() (*Export, error) {
	skill, err := t.exportedSkill()
	if err != nil {
		return nil, err
	}
	export := &Export{Skill: skill}
	positives, negatives := t.label(skill)
	if len(positives) > mostPositives {
		export.Notes = append(export.Notes,
			fmt.Sprintf("Of %d positives, the latest %d are taken", len(positives), mostPositives))
		positives = positives[:mostPositives]
	}
	negatives = negatives[:min(len(negatives), max(len(positives), leastNegatives))]
	chosen := slices.Concat(positives, negatives)
	if err := t.addTexts(chosen); err != nil {
		return nil, err
	}

	taken := map[string]bool{}
	for _, one := range chosen {
		loaded, err := one.Load()
		if err == nil && !taken[casefile.Identity(loaded)] {
			taken[casefile.Identity(loaded)] = true
			export.Cases = append(export.Cases, one.Case)
		}
	}
	if leftOut := len(chosen) - len(export.Cases); leftOut > 0 {
		export.Notes = append(export.Notes,
			"Left out as repeated, too long or without text: "+text.Count(leftOut, "prompt"))
	}
	if slices.ContainsFunc(export.Cases, func(c casefile.Case) bool { return c.Note == calledByHandNext }) {
		export.Notes = append(export.Notes, fmt.Sprintf("Check the positives with the note %q: "+
			"often that call was only your next step", calledByHandNext))
	}
	if len(export.Cases) == 0 {
		return nil, fmt.Errorf("no prompt in these transcripts makes a case for %s", skill)
	}
	return export, nil
}

func (t *Tally) exportedSkill() (string, error) {
	var names []string
	for _, s := range t.Report().Skills {
		names = append(names, s.Name)
	}
	slices.Sort(names)
	meant := skillname.Best(names, func(name string) skillname.Match { return skillname.Fit(t.export, name) })
	switch len(meant) {
	case 0:
		return "", fmt.Errorf("the skill %q is neither listed nor called in these transcripts%s",
			t.export, text.Suggest(t.export, names))
	case 1:
		return meant[0], nil
	}
	return "", fmt.Errorf("%q could be %s; give its full name", t.export, strings.Join(meant, " or "))
}

// label returns the latest prompts first. Among the negatives, those that fired another skill go before the rest.
func (t *Tally) label(skill string) (positives, negatives []*labelled) {
	fired := t.firings()
	missed := map[transcript.ID]bool{}
	for _, miss := range t.misses() {
		missed[miss.after] = missed[miss.after] || miss.skill == skill
	}
	var taken, unused []*labelled
	for id, p := range t.prompts {
		called := fired.byModel(id)
		switch {
		case slices.Contains(called, skill):
			positives = append(positives, newLabelled(id, p, true, "the model called it"))
		case missed[id]:
			positives = append(positives, newLabelled(id, p, true, calledByHandNext))
		case !p.listed.has(skill) || !p.replied || p.afterLoad || fired.include(skill, id):
			// That the model made no call says nothing here.
		case len(called) > 0:
			one := newLabelled(id, p, false, "the model called another skill")
			one.ExpectedSkill = called[0]
			taken = append(taken, one)
		default:
			unused = append(unused, newLabelled(id, p, false, "the model called no skill"))
		}
	}
	for _, list := range [][]*labelled{positives, taken, unused} {
		slices.SortFunc(list, func(a, b *labelled) int { return latestFirst(a.prompt, b.prompt) })
	}
	return positives, slices.Concat(taken, unused)
}

func newLabelled(id transcript.ID, p prompt, shouldTrigger bool, why string) *labelled {
	c := casefile.Case{ShouldTrigger: shouldTrigger, Split: Split, Source: routing.SourceTranscript, Note: why}
	return &labelled{id, p, c}
}
