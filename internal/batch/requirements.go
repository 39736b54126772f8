package batch

import (
	"errors"
	"fmt"
	"slices"

	"trigger-probe/evalset"
	"trigger-probe/routing"
)

// require lists a requirement of the quality gate. status is empty unless planning has already decided it.
func (o *Options) require(kind routing.RequirementKind, name string, status routing.EvidenceStatus, reason string) {
	o.Requirements = append(o.Requirements, routing.Requirement{Kind: kind, Name: name, Status: status, Reason: reason})
}

// requireSets lists the eval sets that were loaded, and the files that may be eval sets of the measured skills and
// could not be.
func (o *Options) requireSets(loaded Loaded) {
	for _, set := range loaded.Sets {
		o.require(routing.EvalSetRequirement, set.Path, routing.EvidenceMet, "")
	}
	for _, err := range loaded.Unread {
		file, _ := errors.AsType[*evalset.FileError](err)
		reason := file.Err.Error() + "; if it is no eval set, name the sets with --eval-set"
		o.require(routing.EvalSetRequirement, file.Path, routing.EvidenceMissing, reason)
	}
}

// checkEvidenceIsObtainable refuses a batch whose verdict needs evidence that no run can give, before it spends.
func (o *Options) checkEvidenceIsObtainable(b *routing.Batch) error {
	if o.Gate == nil && o.HeldOut == "" {
		return nil
	}
	var errs []error
	for _, requirement := range b.Requirements {
		if requirement.Status == routing.EvidenceMissing {
			errs = append(errs, errors.New(requirement.String()))
		}
	}
	if len(errs) == 0 {
		return nil
	}
	return fmt.Errorf("nothing was started, since no run could lead to a pass: %w", errors.Join(firstFew(errs)...))
}

// hasSkillRequirement reports whether a batch needs the CLI's listing as evidence about a skill that was moved.
func hasSkillRequirement(b *routing.Batch) bool {
	return slices.ContainsFunc(b.Requirements, func(r routing.Requirement) bool {
		return r.Kind == routing.SkillRequirement && r.Status == ""
	})
}
