package importer

import (
	"cmp"
	"fmt"
	"slices"
)

// expectation is all that the fields of one case say about the skills that should trigger.
type expectation struct {
	label     Label
	expected  []string
	forbidden []string
	allowed   []string
	// hasExpectedField is set by a field for the expected skills, even a blank one, and saysNone by a word in it.
	hasExpectedField bool
	saysNone         bool
	isExclusive      bool // no skill at all should trigger
	expectsAll       bool // the author may expect every one of expected
	// key is that of the first field or heading that said any of this.
	key string
}

func (e *expectation) isEmpty() bool {
	return e.label == NoLabel && !e.hasExpectedField && len(e.forbidden) == 0
}

// contradictionError says that two fields of a case cannot both be right.
type contradictionError struct{ firstKey, secondKey string }

func (e *contradictionError) Error() string {
	if e.firstKey == e.secondKey {
		return fmt.Sprintf("it is labelled both to trigger and not to, by %.60q", e.firstKey)
	}
	return fmt.Sprintf("it is labelled both to trigger and not to, or for different skills, by %.60q and %.60q",
		e.firstKey, e.secondKey)
}

// add merges what one more field says. Of two lists of expected skills that overlap, the first is kept.
func (e *expectation) add(other expectation) error {
	e.key = cmp.Or(e.key, other.key)
	isContradicted := e.label != NoLabel && e.label == other.label.invert() ||
		len(e.expected) > 0 && len(other.expected) > 0 && !intersects(e.expected, other.expected)
	e.label = cmp.Or(e.label, other.label)
	if len(e.expected) == 0 {
		e.expected = other.expected
		e.expectsAll = other.expectsAll
	}
	e.forbidden = append(e.forbidden, other.forbidden...)
	e.hasExpectedField = e.hasExpectedField || other.hasExpectedField
	e.saysNone = e.saysNone || other.saysNone
	e.isExclusive = e.isExclusive || other.isExclusive
	if isContradicted || e.saysNone && (e.label == Positive || len(e.expected) > 0) ||
		intersects(e.expected, e.forbidden) {
		return &contradictionError{e.key, other.key}
	}
	return nil
}

func intersects(a, b []string) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	inA := WordSet{}
	for _, name := range a {
		inA[name] = true
	}
	return slices.ContainsFunc(b, inA.Has)
}

// applyTo labels a case. One that only forbids skills is a negative of those.
func (e *expectation) applyTo(c *Case) {
	c.Label = e.label
	c.Expected = Distinct(e.expected)
	c.Allowed = Distinct(e.allowed)
	c.SaysNone = e.saysNone
	if e.label == Negative { // with names, a negative would no longer be one of the set's own skill
		c.alsoForbidden = Distinct(e.forbidden)
	} else {
		c.Forbidden = Distinct(e.forbidden)
	}
	if e.label == NoLabel && len(e.expected) == 0 && !e.saysNone && len(e.forbidden) > 0 {
		c.Label = Negative
	}
	if e.expectsAll && len(c.Expected) > 1 {
		c.Problems = append(c.Problems, "it may expect all of "+QuoteNames(c.Expected)+"; a call of any of them counts")
	}
}
