package text

import "testing"

func TestUsersTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Line("a\n  b\x1b[31m"), `a b\x1b[31m`},
		{Line("right\u202eleft"), `right\u202eleft`},
		{Line("c1\u009b"), `c1\u009b`},
		{Block("one\n\ttwo\r"), "one\n\ttwo\\r"},
		{Block("bad\xff"), "bad\uFFFD"},
		{Clip("日本語です", 3), "日本…"},
		{Clip("abc", 3), "abc"},
		{Count(1, "query"), "1 query"},
		{Count(2, "query"), "2 queries"},
		{Count(0, "run"), "0 runs"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
