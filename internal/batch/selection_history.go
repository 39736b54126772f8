package batch

import (
	"html"

	"trigger-probe/internal/journal"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/terms"
	"trigger-probe/routing"
)

// minAdoptedShare is the share of a selected description's words that an edit of it must keep.
const minAdoptedShare = 0.8

// SelectionHistory knows on which cases earlier tunings compared which descriptions.
type SelectionHistory struct{ tunings []tuningSelection }

type tuningSelection struct {
	skill    string
	wordings []routing.Wording // the present description first
	cases    []routing.CaseID
}

// ReadSelectionHistory reads the tunings that the user's cache directory knows of.
func ReadSelectionHistory() *SelectionHistory {
	history := &SelectionHistory{}
	for _, b := range journal.ReadTunings(currentProject()) {
		history.Add(b)
	}
	return history
}

// Add records a batch if it is a tuning.
func (h *SelectionHistory) Add(b *routing.Batch) {
	if b.HeldOut == "" {
		return
	}
	tuning := tuningSelection{skill: b.Targets[0].Name, wordings: routing.ScoreTuning(b).Wordings}
	for _, c := range b.Cases {
		if !b.IsHeldOut(c) {
			tuning.cases = append(tuning.cases, c.ID)
		}
	}
	h.tunings = append(h.tunings, tuning)
}

// FindCases returns the cases that selected a skill's description.
func (h *SelectionHistory) FindCases(skill, description string) []routing.CaseID {
	var cases []routing.CaseID
	for _, tuning := range h.tunings {
		if skillname.Same(skill, tuning.skill) && tuning.hasSelected(description) {
			cases = append(cases, tuning.cases...)
		}
	}
	return cases
}

// hasSelected reports whether a description is a candidate of the tuning, or the description that was present then
// and won, allowing for small edits. It is taken to be an edit of the one with which it shares most of its words.
func (t tuningSelection) hasSelected(description string) bool {
	words := indexWords(description)
	isSelected := false
	bestSimilarity := 0.0
	for i, wording := range t.wordings {
		tunedWords := indexWords(wording.Description)
		sharedCount := 0
		for word := range tunedWords {
			if words[word] {
				sharedCount++
			}
		}
		similarity := float64(sharedCount) / float64(max(1, len(words)+len(tunedWords)-sharedCount))
		isAdopted := wording.Runs > 0 && (i > 0 || wording.Won) &&
			float64(sharedCount) >= minAdoptedShare*float64(len(tunedWords))
		if similarity > bestSimilarity || similarity == bestSimilarity && sharedCount > 0 && isAdopted {
			bestSimilarity = similarity
			isSelected = isAdopted
		}
	}
	return isSelected
}

func indexWords(text string) map[string]bool {
	words := map[string]bool{}
	for _, word := range terms.Words(html.UnescapeString(text)) {
		words[word] = true
	}
	return words
}
