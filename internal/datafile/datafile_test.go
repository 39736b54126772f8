package datafile

import (
	"errors"
	"strings"
	"testing"
)

// The digests are those of Python 3's hashlib.sha256(json.dumps(json.loads(text), ensure_ascii=False, sort_keys=True,
// separators=(",", ":")).encode()).
func TestSHA256EqualsPythons(t *testing.T) {
	for _, test := range []struct{ text, expected string }{
		{`[{"query": "a <b> & c \u2028\u2029 é 😀 \u007f", "Z": null, "a": true}]`,
			"355e48b7045e6a7eaf048a0f3d325104f8ff65f2f8741c39eacd8d85ab7d6d43"},
		{`["\u0000\u001f\b\f\n\r\t\"\\\/ \ud83d\ude00"]`,
			"4c5988571a2eb6efec893001ff8f8d4c8888ff2c0fcbb90b42270d56e1d175e6"},
		{`[1.50, 1.0, 1e2, 1E-5, 0.0001, 1e16, 1e15, -0, -0.0, 1e400, 123456789012345678901234567890]`,
			"fe07ae6bcd3e5214cade14c1343db808ca8eab67fb235447d56da3164a2a7f26"},
		{`[{"b": 1, "\uffff": 2, "😀": 3, "b": 4, "": {"y": [], "x": {}}}]`,
			"7232f24417912bf18f88c25935c07f453abd528a96fd64214871a8c8de43dd49"},
	} {
		root, err := DecodeJSON([]byte(test.text))
		if err != nil {
			t.Fatal(err)
		}
		if digest := root.SHA256(); digest != test.expected {
			t.Errorf("%s: the digest of %s is %s, expected %s", test.text, root.appendCanonicalJSON(nil), digest, test.expected)
		}
	}
}

func TestEverySyntaxGivesTheSameDataAndItsLines(t *testing.T) {
	const expected = `{"case":[{"n":16,"ok":true,"q":"a"},{"in":{"x":1.5},"q":"b"}]}`
	for name, test := range map[string]struct {
		decode     func([]byte) (*Node, error)
		text       string
		secondLine int
	}{
		"JSON": {DecodeJSON,
			`{"case": [{"q": "a", "ok": true, "n": 16}, // x` + "\n" + `{"q": "b", "in": {"x": 1.50}},]}`, 2},
		"YAML": {DecodeYAML, "case:\n- {q: a, ok: True, n: 0x10}\n- q: b\n  in: {x: 1.50}", 3},
		"TOML": {DecodeTOML, "[[case]]\nq = 'a'\nok = true\nn = 0x10\n[[case]]\nq = 'b'\n[case.in]\nx = 1.50", 5},
	} {
		root, err := test.decode([]byte(test.text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if canonical := string(root.appendCanonicalJSON(nil)); canonical != expected {
			t.Errorf("%s: got %s, expected %s", name, canonical, expected)
		}
		if line := root.Get("case").Children[1].Line; line != test.secondLine {
			t.Errorf("%s: the second case is at line %d, expected %d", name, line, test.secondLine)
		}
	}
}

func TestDeepNestingIsAnError(t *testing.T) {
	brackets := strings.Repeat("[", MaxValues-1)
	_, jsonErr := DecodeJSON([]byte(brackets))
	_, yamlErr := DecodeYAML([]byte(brackets))
	_, tomlErr := DecodeTOML([]byte("a = " + brackets))
	_, keyErr := DecodeTOML([]byte(strings.Repeat("a.", 1_000_000) + "a = 1"))
	for _, err := range []error{jsonErr, yamlErr, tomlErr, keyErr} {
		if _, isLocated := errors.AsType[*LineError](err); !isLocated {
			t.Errorf("got %.200v, expected a *LineError", err)
		}
	}
}
