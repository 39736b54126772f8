package routing

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Difference is one thing that two batches do not share.
type Difference struct {
	What string `json:"what"`
	A    string `json:"a"`
	B    string `json:"b"`

	AllowsResume bool `json:"-"`
	AllowsMerge  bool `json:"-"`
	// Skill and Part are set for a difference in the listing.
	Skill string `json:"-"`
	Part  Part   `json:"-"`
}

// Part is the part of a listed skill that differs.
type Part string

// The parts. An entry that is no target differs as a WholeEntry.
const (
	DescriptionPart Part = "description of"
	NamePart        Part = "listed name of"
	ShownPart       Part = "shown part of"
	BodyPart        Part = "body of"
	WholeEntry      Part = "listing entry"
)

func (d Difference) String() string { return fmt.Sprintf("%s: %.100s -> %.100s", d.What, d.A, d.B) }

// Decisive reports whether the two sides measured different things, wherever and whenever they ran.
func (d Difference) Decisive() bool { return !d.AllowsResume && !d.AllowsMerge }

type differences []Difference

// add keeps a difference if its two values differ.
func (all *differences) add(d Difference, a, b string) {
	if a != b {
		d.A = cmp.Or(a, "none")
		d.B = cmp.Or(b, "none")
		*all = append(*all, d)
	}
}

// addFields compares the tagged fields of two structs of one type. Conditions explains the tags.
func (all *differences) addFields(a, b reflect.Value) {
	for field := range a.Type().Fields() {
		x := a.FieldByIndex(field.Index)
		y := b.FieldByIndex(field.Index)
		d := Difference{
			What:         field.Tag.Get("condition"),
			AllowsResume: strings.Contains(field.Tag.Get("allows"), "resume"),
			AllowsMerge:  strings.Contains(field.Tag.Get("allows"), "merge"),
		}
		unrecorded := field.Tag.Get("optional") != "" && (x.IsZero() || y.IsZero())
		if d.What == "" || unrecorded {
			continue
		}
		switch was := x.Interface().(type) {
		case map[string]string:
			all.addMaps(d, was, y.Interface().(map[string]string))
		case []string:
			all.add(d, strings.Join(was, " "), strings.Join(y.Interface().([]string), " "))
		default:
			all.add(d, fmt.Sprint(was), fmt.Sprint(y.Interface()))
		}
	}
}

func (all *differences) addMaps(d Difference, a, b map[string]string) {
	label := d.What
	for _, key := range sortedKeys(a, b) {
		d.What = label + " " + key
		all.add(d, a[key], b[key])
	}
}

func sortedKeys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Scope says which listed skills a comparison of conditions looks at closely.
type Scope struct {
	Targets map[string]bool
	Loaded  map[string]bool // whose bodies the model was given
}

// Differences names the conditions that are not the same in other.
func (c *Conditions) Differences(other *Conditions, scope Scope) []Difference {
	all := differences{}
	all.addFields(reflect.ValueOf(*c), reflect.ValueOf(*other))
	for _, name := range sortedKeys(c.Listing, other.Listing) {
		a := c.Listing[name]
		b := other.Listing[name]
		of := func(part Part) Difference {
			// A resume makes again just the runs in which the old body loaded.
			return Difference{What: string(part) + " " + name, Skill: name, Part: part, AllowsResume: part == BodyPart}
		}
		switch {
		case scope.Targets[name]:
			was, now := describe(a, b, a.DescriptionDigest, b.DescriptionDigest)
			all.add(of(DescriptionPart), was, now)
			all.add(of(NamePart), a.ListedAs, b.ListedAs)
			all.add(of(ShownPart), string(a.Shown), string(b.Shown))
		case !a.BuiltIn && !b.BuiltIn:
			was, now := describe(a, b, a.Digest, b.Digest)
			all.add(of(WholeEntry), was, now)
		}
		if scope.Loaded[name] && a.Body != "" && b.Body != "" {
			all.add(of(BodyPart), a.Body, b.Body)
		}
	}
	return all
}

// describe shows two entries by their descriptions where those tell them apart, and else by the digests.
func describe(a, b Listed, digestA, digestB string) (string, string) {
	textsKnown := (a.Description != "" || digestA == "") && (b.Description != "" || digestB == "")
	if textsKnown && digestA != digestB && a.Description != b.Description {
		return a.Description, b.Description
	}
	return digestA, digestB
}

// Differences names what changed from a to b: in the variants that both have, the settings and the sets.
func Differences(a, b *Batch) []Difference {
	scope := Scope{Targets: map[string]bool{}, Loaded: a.Loaded()}
	maps.Copy(scope.Loaded, b.Loaded())
	setsOfB := map[string]string{}
	for _, target := range b.Targets {
		setsOfB[target.Name] = target.SetDigest
	}
	var sets differences
	for _, target := range a.Targets {
		if digest, shared := setsOfB[target.Name]; shared {
			scope.Targets[target.Name] = true
			sets.add(Difference{What: "eval set of " + target.Name, AllowsResume: true}, target.SetDigest, digest)
		}
	}
	all := differences{}
	for _, variant := range a.Variants {
		if other := b.Variant(variant.Name); other != nil {
			all = append(all, variant.Conditions.Differences(&other.Conditions, scope)...)
		}
	}
	all.addFields(reflect.ValueOf(a.Settings), reflect.ValueOf(b.Settings))
	return append(all, sets...)
}

// Loaded holds the skills that loaded in any trial.
func (b *Batch) Loaded() map[string]bool {
	loaded := map[string]bool{}
	for _, trial := range b.Trials {
		for _, call := range trial.Calls {
			if call.LoadedBody != "" {
				loaded[call.Name] = true
			}
		}
	}
	return loaded
}
