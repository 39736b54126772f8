package audit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"trigger-probe/evalset"
)

func TestVerdicts(t *testing.T) {
	miss := scripted{positive: true, runs: []string{"", "", ""}}
	for name, c := range map[string]struct {
		f      files
		script []scripted
		want   Verdict
		score  string
	}{
		"sound":            {described(sound), perfect(), Pass, "100"},
		"one miss in 11":   {described(sound), perfect(miss), Pass, "91"},
		"two misses in 12": {described(sound), perfect(miss, miss), Hold, "83"},
		"an axis fails":    {described("PDF helper"), perfect(), Fix, "100"},
		"hold before fix":  {described("PDF helper"), perfect(miss, miss), Hold, "83"},
		"unmeasured":       {described(sound), nil, Hold, "null"},
		"no negative":      {described(sound), repeated(20, true, "pdf"), Hold, "null"},
		"four negatives":   {described(sound), perfect()[:14], Hold, "100"},
		"never fires":      {described(sound), slices.Concat(repeated(5, true, ""), repeated(5, false, "")), Hold, "0"},
		"an errored run":   {described(sound), perfect(scripted{runs: []string{"", "", "!"}}), Hold, "100"},
		"a missing run":    {described(sound), perfect(scripted{runs: []string{"", ""}}), Hold, "100"},
		"hidden, no CLI":   {withFront("disable-model-invocation: true"), perfect(), Hold, "null"},
		"paths":            {withFront("paths: src/**"), perfect(), Hold, "null"},
	} {
		a := c.f.open(t, "pdf")
		r, score := a.Report(evidenceOf(a, c.script)), "null"
		if r.Score != nil {
			score = fmt.Sprint(*r.Score)
		}
		if r.Verdict != c.want || score != c.score || r.OverallPass != (c.want == Pass) ||
			(r.NextStep == "") != r.OverallPass {
			t.Errorf("%s: %s, score %s, %q, next %q", name, r.Verdict, score, r.Reasons, r.NextStep)
		}
	}
}

func TestNothingPassesWithoutMeasuredNegatives(t *testing.T) {
	a, random := described(sound).open(t, "pdf"), rand.New(rand.NewPCG(1, 2))
	passes := 0
	for range 300 {
		script := slices.Concat(repeated(3+random.IntN(6), true, "pdf"), repeated(random.IntN(9), false, ""))
		whole := 0
		for i := range script {
			if random.IntN(12) == 0 {
				script[i].runs = [][]string{nil, {"!", "!", "!"}}[random.IntN(2)]
			} else if !script[i].positive {
				whole++
			}
		}
		if a.Report(evidenceOf(a, script)).Verdict == Pass {
			passes++
			if whole < leastCases {
				t.Fatalf("PASS on %d measured negatives: %v", whole, script)
			}
		}
	}
	if passes == 0 {
		t.Error("no script passed, so nothing was tested")
	}
}

func TestResultsThatAreInvalid(t *testing.T) {
	for want, spoil := range map[string]func(e Evidence){
		"has changed since":   func(e Evidence) { clear(e.HeldOut.Batch.Conditions().Listing) },
		"did not measure pdf": func(e Evidence) { e.HeldOut.Batch.Targets[0].Name = "docx" },
		"under another label": func(e Evidence) { e.Cases.Cases[0].Label = evalset.Negative },
		"not in the journal":  func(e Evidence) { e.Cases.Cases[0].Query = "fresh" },
	} {
		a := described(sound).open(t, "pdf")
		e := evidenceOf(a, perfect())
		spoil(e)
		r := a.Report(e)
		errored := r.With(Errored)
		if r.Verdict != Hold || len(errored) != 1 || !strings.Contains(errored[0].Evidence, want) {
			t.Errorf("%s: %s, %+v", want, r.Verdict, errored)
		}
	}
}

func TestChoiceOfSplit(t *testing.T) {
	a := described(sound).open(t, "pdf")
	for _, c := range []struct{ splits, asked, want string }{
		{"train,validation,test,heldout", "", "heldout"}, {"validation,holdout", "", "holdout"},
		{"validation,test", "", "test"},
		{"train,validation", "", "validation"}, {"", "", ""}, {"a,test", "A", "a"},
		{"a,b", "", "choose one with --split: a, b"}, {"a,b", "c", `no split "c"; its splits are: a, b`},
	} {
		var set evalset.Set
		for split := range strings.SplitSeq(c.splits, ",") {
			set.Cases = append(set.Cases, evalset.Case{Query: "in " + split, Split: split})
		}
		cases, err := a.HeldOut(set, c.asked)
		if err != nil && (c.want == "" || !strings.HasSuffix(err.Error(), c.want)) ||
			err == nil && (len(cases.Cases) != 1 || cases.Cases[0].Split != c.want) {
			t.Errorf("%+v: %+v, %v", c, cases, err)
		}
	}
}

func TestLiftedQueriesAreNamedAndLeftOut(t *testing.T) {
	a := withBody("## Examples\n\n- Sign it\n\nSay \"stamp page two\", or ask to merge the three scans into one file.").
		open(t, "pdf")
	for query, want := range map[string]string{
		"fills PDF forms!": "note", "Sign it.": "note", "Stamp page two": "note",
		"Merge the three scans into one file": "note",
		"Fill my PDF forms":                   "", "three scans": "", "Examples": "", "/pdf forms": "",
	} {
		cases, err := a.HeldOut(evalset.Set{Cases: []evalset.Case{{Query: query}}}, "")
		must(t, err)
		got := outcome(t, a.Report(Evidence{Cases: cases}), "NOT_HELD_OUT")
		if got != want || (len(cases.Cases) == 0) != (want != "") {
			t.Errorf("%q is %q, want %q", query, got, want)
		}
	}
}

func TestWidening(t *testing.T) {
	const old = `Fills, signs and merges PDF forms, scans and receipts. Use on "fill it", "sign it" or "merge it". ` +
		`Not for spreadsheets.`
	for now, want := range map[string]string{
		old: "",
		strings.Replace(old, `"fill it"`, `"fill it", "stamp it", "split it"`, 1):           "",
		strings.Replace(old, `"fill it"`, `"fill it", "stamp it", "split it", "zip it"`, 1): "gained 3 triggers",
		strings.TrimSuffix(old, " Not for spreadsheets."):                                   "rules out less",
		strings.Replace(old, "PDF", "any PDF", 1):                                           `"any"`,
		"Converts letters, slides, pictures, charts, books and maps. " + old:                "half as much again",
	} {
		if got := widening(readWording(old), readWording(now)); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: %q, want %q", now, got, want)
		}
	}
}
