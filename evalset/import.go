package evalset

import "trigger-probe/internal/importer"

// Import says how an importer read a set that is not in the documented format.
type Import struct {
	Format string // the importer's name, such as "promptfoo"
	// QueryFields and LabelFields are the keys, columns or headings that were read, as the file spells them.
	// QueryFields is empty if the prompts are the items of lists.
	QueryFields []string
	LabelFields []string
	// UnreadFields name skills, qualify a label or describe an input, and were not read.
	UnreadFields []string
	// InferredValues are label values that were read as the opposite of the only other value of their field.
	InferredValues []string
	// PositiveCount and NegativeCount are those of the whole set, before any split or sample is chosen.
	PositiveCount int
	NegativeCount int
}

func newImport(file *importer.File, cases []Case) *Import {
	summary := &Import{
		Format: file.Format, QueryFields: file.QueryFields, LabelFields: file.LabelFields,
		UnreadFields: file.UnreadFields, InferredValues: file.InferredValues,
	}
	for _, c := range cases {
		if c.WantsTrigger() {
			summary.PositiveCount++
		} else {
			summary.NegativeCount++
		}
	}
	return summary
}
