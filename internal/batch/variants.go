package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/probe"
)

// MaxVariants is the most that one batch can have.
const MaxVariants = 24

// Variant is one environment in which the cases run. A plain batch has one, whose name is empty.
type Variant struct {
	Name string
	Env  Environment
}

// Alternatives are the values of which a batch runs every combination. A list of fewer than two changes nothing.
type Alternatives struct {
	CLIs         []CLI
	Descriptions []string // an empty one stands for the skill's own
}

// CLI is one as the user named it.
type CLI struct {
	Name   string
	Driver probe.Driver
	// Models are those to ask through it. With none, it asks its own default.
	Models []string
}

func (a Alternatives) count() int {
	environments := 0
	for _, cli := range a.CLIs {
		environments += max(1, len(cli.Models))
	}
	return max(1, environments) * max(1, len(a.Descriptions))
}

func (o *Options) checkVariants() error {
	switch count := o.Alternatives.count(); {
	case count > MaxVariants:
		return fmt.Errorf("that makes %d variants, and a batch can have %d", count, MaxVariants)
	case count > 1 && o.Change != nil && o.HeldOut == "":
		return fmt.Errorf("--base tries one version against its base; run it for each of the %d variants in turn", count)
	}
	return nil
}

func (o *Options) variants() []Variant { return o.Alternatives.Of(o.Env) }

// Of gives the variants of an environment, which has the first value of each list.
func (a Alternatives) Of(first Environment) []Variant {
	var all []Variant
	for _, cli := range a.CLIs {
		v := Variant{Env: first}
		if len(a.CLIs) > 1 {
			v.Name = cli.Name
			v.Env.Driver = cli.Driver
			v.Env.Model = cmp.Or(cli.Models...)
		}
		all = append(all, vary([]Variant{v}, cli.Models, func(env *Environment, model string) string {
			env.Model = model
			return model
		})...)
	}
	if all == nil {
		all = []Variant{{Env: first}}
	}
	given := slices.DeleteFunc(slices.Clone(a.Descriptions), func(text string) bool { return text == "" })
	return vary(all, a.Descriptions, func(env *Environment, text string) string {
		draft := env.Drafts[0]
		draft.Description = text
		env.Drafts = []probe.Draft{draft}
		env.DraftsDiffer = true
		if text == "" {
			return "present"
		}
		return fmt.Sprint("wording ", slices.Index(given, text)+1)
	})
}

// vary gives each variant once for each value. apply changes its environment, and returns the value's name.
func vary(variants []Variant, values []string, apply func(env *Environment, value string) string) []Variant {
	if len(values) < 2 {
		return variants
	}
	var varied []Variant
	for _, v := range variants {
		for _, value := range values {
			next := v
			name := apply(&next.Env, value)
			next.Name = strings.TrimPrefix(v.Name+", "+name, ", ")
			varied = append(varied, next)
		}
	}
	return varied
}

// failed says which variant an error is of.
func (v Variant) failed(err error) error {
	if v.Name == "" || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", v.Name, err)
}
