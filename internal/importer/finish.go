package importer

import (
	"cmp"
	"fmt"
	"slices"

	"trigger-probe/internal/datafile"
)

// finish applies the rules that all importers share, once a file's cases are read.
func (f *File) finish(source Source) error {
	if len(f.Cases) > datafile.MaxCases {
		return datafile.ErrTooManyCases
	}
	f.assignOwners()
	f.nameRoutingNegatives(source)
	if err := f.shareNegatives(); err != nil {
		return err
	}
	f.mergeRepeats()
	if slices.ContainsFunc(f.Cases, Case.IsPositive) {
		return f.checkEachOwnerHasPositive()
	}
	return f.checkOnlyNegatives(source)
}

// nameRoutingNegatives makes a negative one of the skills that it forbids, in a file that belongs to no skill.
func (f *File) nameRoutingNegatives(source Source) {
	isOwnPositive := func(c Case) bool { return c.Label == Positive && len(c.Expected) == 0 }
	if f.DeclaredSkill != "" || source.Owner != "" || slices.ContainsFunc(f.Cases, isOwnPositive) {
		return
	}
	for i := range f.Cases {
		if c := &f.Cases[i]; c.Owner == "" && len(c.alsoForbidden) > 0 {
			c.Forbidden = c.alsoForbidden
		}
	}
}

// checkEachOwnerHasPositive rejects a file if one of its skills got only negatives and has skipped cases.
func (f *File) checkEachOwnerHasPositive() error {
	hasPositive := map[string]bool{}
	for _, c := range f.Cases {
		hasPositive[c.Owner] = hasPositive[c.Owner] || c.IsPositive()
	}
	for _, skipped := range f.Skipped {
		if isFound, hasCases := hasPositive[skipped.Owner]; skipped.Owner != "" && hasCases && !isFound {
			return fmt.Errorf("%w; no positive of %q was read, so label what is left out", skipped.Err, skipped.Owner)
		}
	}
	return nil
}

// assignOwners gives each case to the skill that its "skill" field names, if the positives are for several.
func (f *File) assignOwners() {
	var subjects []string
	for _, c := range f.Cases {
		if c.Label == Positive && len(c.Expected) == 0 && c.Owner == "" {
			subjects = append(subjects, c.subject)
		}
	}
	subjects = Distinct(subjects)
	switch {
	case len(subjects) > 1:
		for i := range f.Cases {
			f.Cases[i].Owner = cmp.Or(f.Cases[i].Owner, f.Cases[i].subject)
		}
	case len(subjects) == 1:
		f.DeclaredSkill = cmp.Or(f.DeclaredSkill, subjects[0])
	case all(f.Cases, func(c Case) bool { return c.subject == f.Cases[0].subject }):
		f.DeclaredSkill = cmp.Or(f.DeclaredSkill, f.Cases[0].subject)
	}
}

// shareNegatives makes each negative without an owner one of all owners, if every positive has an owner.
func (f *File) shareNegatives() error {
	var owners []string
	for _, c := range f.Cases {
		if c.IsPositive() {
			owners = append(owners, c.Owner)
		}
	}
	owners = Distinct(owners)
	if slices.Contains(owners, "") {
		return nil
	}
	nameCount := 0
	for i := range f.Cases {
		c := &f.Cases[i]
		switch {
		case c.Owner != "" || c.Label != Negative || len(c.Forbidden) > 0:
		case len(owners) == 1:
			c.Owner = owners[0]
		case nameCount > datafile.MaxValues:
			return datafile.ErrTooManyValues
		default:
			nameCount += len(owners)
			c.Forbidden = slices.DeleteFunc(slices.Clone(owners), NewWordSet(c.Expected...).Has)
		}
	}
	return nil
}

// negativeNameWords are those of a file's name that state that all its cases are negatives.
var negativeNameWords = NewWordSet("negative negatives near no not non none")

// checkOnlyNegatives accepts a file without a positive if its name says that it holds negatives, or if every case
// says no and nothing was left unread.
func (f *File) checkOnlyNegatives(source Source) error {
	if negativeNameWords.HasAny(splitStem(source.Path)) {
		return nil
	}
	const advice = `if all its cases are negatives, put "negatives" in its name`
	unreadKeys := slices.DeleteFunc(slices.Clone(f.UnreadFields), func(key string) bool {
		return qualifierKeys[datafile.NormalizeKey(key)]
	})
	blankIndex := slices.IndexFunc(f.Cases, func(c Case) bool { return c.Label != Negative && !c.SaysNone })
	switch {
	case len(f.Skipped) > 0:
		return fmt.Errorf("%w; no positive was read, so label what is left out or, %s", f.Skipped[0].Err, advice)
	case len(unreadKeys) > 0 && !f.UsedLabelKey:
		return datafile.Errorf(f.Cases[0].Line,
			"no positive was read from %s, and %s was not read; label the positives or, %s",
			QuoteNames(f.LabelFields), QuoteNames(unreadKeys), advice)
	case blankIndex >= 0 && (IsDelimited(source.Path) || IsMarkdown(source.Path)): // nobody may have filled the column in
		return datafile.Errorf(f.Cases[blankIndex].Line, "no positive was read, and %s is blank; label the positives or, %s",
			QuoteNames(f.LabelFields), advice)
	}
	return nil
}
