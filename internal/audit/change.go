package audit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trigger-probe/internal/git"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/terms"
)

// Change is how the target's description differs from an earlier one.
type Change struct {
	Old *skill.File // nil if the skill is new
	// Widened says why the skill may now fire on more than before, or is empty.
	Widened string
}

// Since compares the target with its version in the commit at which HEAD left ref.
func (a *Audit) Since(ref string) (*Change, error) {
	path := a.Target.File.Path
	repo, err := git.OpenForRef(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	base, err := repo.MergeBase(ref)
	if err != nil {
		return nil, err
	}
	data, existed, err := repo.Show(base, path)
	if err != nil || !existed {
		return &Change{Widened: "the skill is new"}, err
	}
	c := &Change{Old: skill.Parse(path, data)}
	c.Widened = widening(readWording(c.Old.Listed()), a.own.wording)
	if c.Old.ManualOnly() {
		c.Widened = "the skill may now fire on its own"
	}
	return c, nil
}

func widening(old, now *wording) string {
	had := old.triggers()
	gained := slices.DeleteFunc(now.triggers(), func(t trigger) bool { return slices.ContainsFunc(had, t.equals) })
	if len(gained) >= 3 {
		return fmt.Sprintf("the description gained %d triggers", len(gained))
	}
	if len(terms.Of(strings.Join(now.excludes, " "))) < len(terms.Of(strings.Join(old.excludes, " "))) {
		return "the description rules out less than it did"
	}
	was := terms.Words(strings.Join(old.claims, " "))
	is := terms.Words(strings.Join(now.claims, " "))
	for _, word := range strings.Fields("any anything all every everything always whenever proactively") {
		if slices.Contains(is, word) && !slices.Contains(was, word) {
			return "the description gained the word " + quote(word)
		}
	}
	if 2*len(now.terms) > 3*len(old.terms) {
		return "the description claims over half as much again"
	}
	return ""
}
