package evalset

import (
	"cmp"
	"crypto/sha256"

	"trigger-probe/internal/datafile"
	"trigger-probe/internal/importer"
)

var labels = [...]Label{importer.NoLabel: Routed, importer.Positive: Positive, importer.Negative: Negative}

// caseKey is what may not repeat in a set.
type caseKey struct {
	query  string
	inputs [sha256.Size]byte // of its history and files, as written
	git    bool
}

// newCase completes a labelled case with the documented fields that are not labels.
func newCase(parsed importer.Case) (Case, caseKey, error) {
	fields := map[string]*datafile.Node{}
	for _, field := range parsed.Fields.Items() {
		key := datafile.NormalizeKey(field.Key)
		fields[key] = cmp.Or(fields[key], field)
	}
	c := Case{
		Query: parsed.Query, Line: parsed.Line, Label: labels[parsed.Label],
		NotSkills: parsed.Forbidden, AlsoOK: parsed.Allowed, NoSkill: parsed.SaysNone,
		Problems: parsed.Problems, MissingInput: parsed.MissingInput,
		ID: fields["id"].Value(), Source: fields["source"].Value(),
		Split: cmp.Or(splitName(fields["split"].Value()), parsed.Split),
		Git:   !fields["git"].IsBlank() && importer.ParseBoolean(fields["git"].Value()) == importer.Positive,
	}
	c.Class, _ = importer.ParseClass(fields["class"].Value())
	if len(parsed.Expected) > 0 {
		c.ExpectedSkill = parsed.Expected[0]
		c.AnyOf = append(c.AnyOf, parsed.Expected[1:]...)
	}
	for _, field := range []*datafile.Node{fields["alsook"], fields["ambiguouswith"]} {
		names, areNames := importer.ParseSkillNames(field)
		c.AlsoOK = append(c.AlsoOK, names...)
		if !areNames {
			c.Problems = append(c.Problems, field.Key+" is left out: it is not a list of skills' names")
		}
	}
	for _, field := range []*datafile.Node{fields["nearmissof"], fields["owner"]} {
		names, _ := importer.ParseSkillNames(field) // an owner may also be a person
		c.CompetingSkills = append(c.CompetingSkills, names...)
	}

	var inputs []byte
	for _, field := range []*datafile.Node{fields["history"], fields["historyfile"], fields["files"]} {
		if !field.IsBlank() {
			inputs = field.AppendJSON(inputs)
		}
		inputs = append(inputs, 0)
	}
	err := cmp.Or(c.readHistory(fields["history"], fields["historyfile"]), c.readFiles(fields["files"]))
	if err != nil {
		return c, caseKey{}, c.wrapError(err)
	}
	if c.HistoryFile != "" { // its path starts at the case's own file
		inputs = append(inputs, parsed.Path...)
	}
	return c, caseKey{c.Query, sha256.Sum256(inputs), c.Git}, nil
}

// addMissingInput records that a file or a history that the case names cannot be given to it.
func (c *Case) addMissingInput(problem string) {
	c.Problems = append(c.Problems, problem)
	c.MissingInput = true
}

func (c *Case) wrapError(err error) error { return importer.NewCaseError(c.Line, c.ID, c.Query, err) }
