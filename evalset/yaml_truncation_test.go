package evalset

import (
	"strings"
	"testing"
)

func TestUnquotedYAMLThatLosesTextIsRefused(t *testing.T) {
	const label = "\n  should_trigger: true"
	for text, line := range map[string]string{
		"- query: Summarise issue #123 as a PDF" + label:           "line 1:",
		"- query: Résumé of issue  #123" + label:                   "line 1:",
		"- query: &first Post to #general" + label:                 "line 1:",
		"- query: #123 is broken" + label:                          "line 1:",
		"- query: Summarise\n    issue #123 as a PDF" + label:      "line 1:",
		"- query: Summarise issue\n    #123 as a PDF" + label:      "line 1:",
		"- query: Summarise issue #123\n    as a PDF" + label:      "line 1:",
		"- query: !important fix this" + label:                     "line 1:",
		"positive:\n- fine\n- Make it #ff0000":                     "line 3:",
		"positive:\n- Make it\n  #ff0000 please":                   "line 2:",
		"positive:\n- Count the # of rows":                         "line 2:",
		"positive:\n- Add a ## Usage heading":                      "line 2:",
		"positive:\n- Close issue # 12":                            "line 2:",
		"text: &t Close #12\npositive:\n- *t":                      "line 3:",
		"- {query: Hello, world, should_trigger: true}":            "line 1:",
		"- {query: Summarise issue #123, should_trigger: true}":    "line 1:",
		"note: \"a\u2028b\"\npositive:\n- Summarise issue #123 ok": "line 4:",
	} {
		_, err := Parse("s.yaml", []byte(text))
		if err == nil || !strings.Contains(err.Error(), line) || !strings.Contains(err.Error(), "in quotes") {
			t.Errorf("%q: got %v, expected %s and advice to quote", text, err, line)
		}
	}
}

func TestYAMLCommentsStayComments(t *testing.T) {
	for text, expected := range map[string]string{
		"positive:\n- Merge these # easy one":                               "Merge these",
		"positive:\n- Merge these   #easy":                                  "Merge these",
		"positive:\n- Merge these # 1":                                      "Merge these",
		"positive:\n- Merge these ## easy":                                  "Merge these",
		"positive:\n- Merge these\n#2 comes later":                          "Merge these",
		"positive:\n  - Merge these\n  #- Split these":                      "Merge these",
		"positive:\n- \"Close #12\" #13 too":                                "Close #12",
		"positive:\n- Port it to C# now":                                    "Port it to C# now",
		"positive:\n- |\n  Close #12":                                       "Close #12",
		"positive:\n- query: Merge these\n  #split: test\n  why: see #12\n": "Merge these",
		"- query: Merge these\n  should_trigger: true #sure":                "Merge these",
		"- {query: Merge these, note: , should_trigger: true}":              "Merge these",
	} {
		set, err := Parse("s.yaml", []byte(text))
		if err != nil || set.Cases[0].Query != expected {
			t.Errorf("%q: got %v, %v; expected %q", text, set.Cases, err, expected)
		}
	}
}
