package check

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestPhraseForms(t *testing.T) {
	phrases := Words("rm", "token*", "at most N", "N lines", "--data")
	for text, want := range map[string]string{
		"RM it": "RM", "a rm": "rm", "form rm_all": "", "GH_TOKENS": "TOKEN", "atoken": "",
		"at most 3": "at most", "at most three": "", "3 lines": "lines", "the lines": "", "x --data=y": "--data", "": "",
	} {
		if got := phrases.Find(text); got != want {
			t.Errorf("Find(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestIndexAgreesWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(least, most int) string {
		b := make([]byte, least+random.IntN(most-least+1))
		for i := range b {
			b[i] = "abcd"[random.IntN(4)]
		}
		return string(b)
	}
	for range 300 {
		list := make([]string, 1+random.IntN(3*lanes))
		for i := range list {
			list[i] = word(1+len(list)/12, 7)
		}
		text, want := word(0, 24), -1
		for _, phrase := range list {
			if at := strings.Index(text, phrase); at >= 0 && (want < 0 || at < want) {
				want = at
			}
		}
		if got, _ := Substrings(list...).Index(strings.ToUpper(text)); got != want {
			t.Fatalf("%q in %q: got %d, want %d", list, text, got, want)
		}
	}
}
