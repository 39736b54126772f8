package auditrun

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"trigger-probe/evalset"
	"trigger-probe/internal/audit"
	"trigger-probe/internal/batch"
	"trigger-probe/internal/journal"
	"trigger-probe/routing"
)

// measurable are the subjects that the model can be shown.
func (r *Run) measurable() []*subject {
	return slices.DeleteFunc(slices.Clone(r.subjects), func(s *subject) bool { return !s.Measurable() })
}

// gather reads the base, the eval sets and the journal.
func (r *Run) gather() (err error) {
	subjects := r.measurable()
	if len(subjects) == 0 {
		if r.DryRun {
			r.user.Tell("The model is not shown this skill, so there is nothing to measure.")
		}
		return nil
	}
	if r.Base != "" {
		subjects[0].evidence.Change, err = subjects[0].Since(r.Base)
		if err != nil {
			return fmt.Errorf("--base %s: %w", r.Base, err)
		}
	}
	if err := r.loadCases(subjects); err != nil {
		return err
	}
	for _, s := range subjects {
		if cases := s.evidence.Cases; cases != nil {
			s.evidence.ImportedSets = batch.ListImportedSets([]evalset.Set{cases.Set})
		}
	}
	needsCases := r.Measure || r.Batch.Floor || r.Batch.Journal != "" || r.Selection.Split != ""
	if needsCases && !slices.ContainsFunc(subjects, func(s *subject) bool { return s.evidence.Cases != nil }) {
		return subjects[0].evidence.CasesErr
	}
	if r.Batch.Journal == "" || r.Measure {
		return nil
	}
	b, err := journal.Read(r.Batch.Journal)
	if err != nil {
		return fmt.Errorf("%w; without --measure, --journal names one to read", err)
	}
	if err := r.keepMatchingVariants(b); err != nil {
		return fmt.Errorf("%s is no evidence for this audit: %w", r.Batch.Journal, err)
	}
	for _, s := range subjects {
		s.evidence.HeldOut = &audit.Attempt{Batch: b}
	}
	return nil
}

// readSelectionHistory includes the journal that was given, which may be a tuning from another machine.
func (r *Run) readSelectionHistory() *batch.SelectionHistory {
	history := batch.ReadSelectionHistory()
	if r.Batch.Journal == "" {
		return history
	}
	if b, err := journal.Read(r.Batch.Journal); err == nil {
		history.Add(b)
	}
	return history
}

// keepMatchingVariants drops the variants that another CLI or model answered, and fails if that leaves none.
func (r *Run) keepMatchingVariants(b *routing.Batch) error {
	err := r.checkSameModel(b.Conditions())
	b.Variants = slices.DeleteFunc(b.Variants, func(v routing.Variant) bool {
		return r.checkSameModel(&v.Conditions) != nil
	})
	if len(b.Variants) == 0 {
		return err
	}
	return nil
}

// checkSameModel compares the models as the CLI resolves them or, without a CLI, as they were requested.
func (r *Run) checkSameModel(measured *routing.Conditions) error {
	env := r.Batch.Env
	isSameModel := env.Model == measured.RequestedModel || env.Model == measured.Model
	model := cmp.Or(env.Model, "the CLI's default")
	if r.listing != nil {
		model = r.listing.Conditions.Model
		isSameModel = model == measured.Model
	}
	switch {
	case measured.Simulated && !env.Simulated:
		return errors.New("its model was simulated, and this audit has no --fake")
	case measured.CLI != env.Driver.Name():
		return fmt.Errorf("it was measured in %s, and this audit is for %s; pass the same --cli",
			measured.CLI, env.Driver.Name())
	case !isSameModel:
		return fmt.Errorf("its model is %s, and that of this audit is %s; pass the same --model", measured.Model, model)
	}
	return nil
}
