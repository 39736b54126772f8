package audit

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestTableAsUsersSaveIt(t *testing.T) {
	const clean = "skills:\n  pdf:\n    role: utility\n    layer: 2\n    wins_over: [docx]\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	for _, form := range []string{
		clean, wide, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), "---\n" + clean + "---\n",
		"pdf: {Role: Utility, LAYER: '2', wins_over: [' docx'], note: mine}\nzip:",
		"\uFEFF{\n\t\"skills\": {\"pdf\": {\"role\": \"utility\", \"layer\": 2, \"wins_over\": [\"docx\"]}}\n}",
	} {
		rows, err := parseTable([]byte(form))
		r := newTable("", rows).row("office:pdf")
		if err != nil || r.role != Utility || r.layer == nil || *r.layer != 2 || !slices.Equal(r.winsOver, []string{"docx"}) {
			t.Errorf("%q: %+v, %v", form, r, err)
		}
	}
}

func TestTableErrorsNameTheLineAndTheCause(t *testing.T) {
	for form, want := range map[string]string{
		"":                        "it is empty",
		"- pdf":                   "line 1: a map was expected",
		"pdf: [":                  "not YAML or JSON",
		"pdf: {note: caf\xe9}":    "UTF-8",
		"pdf: {}\n---\ndocx: {}":  "first document",
		"pdf: {}\npdf: {}":        `line 2: "pdf" repeats line 1`,
		"pdf:\n  role: tool":      `line 2: the role "tool"`,
		"pdf:\n  layer: high":     `line 2: the layer "high"`,
		"pdf:\n  wins_over: docx": "line 2: wins_over takes a list",
		"pdf:\n  rol: utility":    "did you mean role?",
		"a: {wins_over: [b]}\nb: {wins_over: [a]}": "line 2: b and a each win",
	} {
		if _, err := parseTable([]byte(form)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", form, err, want)
		}
	}
}

func TestAMistypedNameInTheTableIsPointedOut(t *testing.T) {
	a := described(sound).skill("docx", sound).with("table.yaml", "pdf: {wins_over: [docx, dcox]}").open(t, "pdf")
	gaps := a.Report(evidenceOf(a, nil)).NotJudged
	if !slices.ContainsFunc(gaps, func(g Gap) bool { return strings.HasSuffix(g.Reason, "neighbours: dcox") }) {
		t.Errorf("%+v", gaps)
	}
}
