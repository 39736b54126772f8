package importer

import "slices"

// Report says which fields of a file were read.
type Report struct {
	QueryFields  FieldNames
	LabelFields  FieldNames
	UnreadFields FieldNames // those that name skills, qualify a label or describe an input
	// InferredValues are label values that were read as the opposite of the only other value of their field.
	InferredValues FieldNames
	// These are set if the file has the fields that Source.QueryKey and Source.LabelKey name.
	UsedQueryKey bool
	UsedLabelKey bool
}

func (r *Report) merge(other Report) {
	r.QueryFields.add(other.QueryFields...)
	r.LabelFields.add(other.LabelFields...)
	r.UnreadFields.add(other.UnreadFields...)
	r.InferredValues.add(other.InferredValues...)
	r.UsedQueryKey = r.UsedQueryKey || other.UsedQueryKey
	r.UsedLabelKey = r.UsedLabelKey || other.UsedLabelKey
}

// FieldNames lists distinct keys, columns or headings in the order of their first use.
type FieldNames []string

// maxFieldNames bounds a FieldNames, as a Markdown file can have a heading per case.
const maxFieldNames = 50

func (f *FieldNames) add(names ...string) {
	for _, name := range names {
		if name != "" && len(*f) < maxFieldNames && !slices.Contains(*f, name) {
			*f = append(*f, name)
		}
	}
}
