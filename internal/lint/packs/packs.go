// Package packs is the one list of every rule pack.
package packs

import (
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/agentops"
	"trigger-probe/internal/lint/effects"
	"trigger-probe/internal/lint/gauge"
	"trigger-probe/internal/lint/spec"
	"trigger-probe/internal/lint/subagent"
	"trigger-probe/internal/text"
)

// All returns every pack, in the order in which they run.
func All() []*lint.Pack {
	return []*lint.Pack{spec.Pack(), effects.Pack(), gauge.Pack(), agentops.Pack(), subagent.Pack()}
}

// Default names the packs that run unless others are chosen.
func Default() []string { return []string{"spec", "effects"} }

// CheckDisabled says why a repository cannot turn off the rules with these ids.
func CheckDisabled(ids []string) error {
	var known []string
	for _, pack := range All() {
		for _, rule := range pack.Rules {
			if rule.AlwaysShown && slices.Contains(ids, rule.ID) {
				return fmt.Errorf("%s cannot be turned off", rule.ID)
			}
			known = append(known, rule.ID)
		}
	}
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return fmt.Errorf("there is no rule %q%s", id, text.Suggest(id, known))
		}
	}
	return nil
}

// Select returns the named packs in the order of All. The name "all" selects every one.
func Select(names []string) ([]*lint.Pack, error) {
	packs := All()
	known := []string{"all"}
	for _, pack := range packs {
		known = append(known, pack.Name)
	}
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no pack %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(packs, func(p *lint.Pack) bool {
		return !slices.Contains(names, p.Name) && !slices.Contains(names, "all")
	}), nil
}
