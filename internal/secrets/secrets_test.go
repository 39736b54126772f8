package secrets

import (
	"strings"
	"testing"
)

func TestEveryRuleCompiles(t *testing.T) {
	adapted := 0
	for _, r := range rules() {
		if r.pattern().NumSubexp() < r.SecretGroup {
			t.Errorf("%s lacks its group", r.Regex)
		}
		if strings.Contains(r.Regex, endInCode) {
			adapted++
		}
	}
	if len(rules()) < 200 || adapted < 100 {
		t.Errorf("%d rules, of which %d end as expected", len(rules()), adapted)
	}
}

func TestMask(t *testing.T) {
	// The secrets are made up, and put together here so that no scanner takes this file for a leak.
	const random = "q7Rk2Zp9Lm4Xv8Bn3Tc6Hw1Yd5Fg0JsAeUiO"
	const keyLine = "MIIEow" + random + random + "\n"
	for _, c := range []struct{ before, secret, after string }{
		{"my token is ", "ghp" + "_" + random, ", why does it fail?"},
		{"(", "AKIA" + "Q7RK2ZP5LM4XV6BN", ")"},
		{"use ", "sk" + "_live_" + random[:24], "."},
		{"ANTHROPIC_AUTH=", "sk-ant" + "-oat01-" + random, "\nnext"},
		{"the api_key = ", random, ", from the dashboard"},
		{"postgres://admin:", "p@ss-w0rd", "@db.example.com/app"},
		{"Authorization: Bearer ", random, " fails"},
		{"password: ", "hunter2", " and then"},
		{"", "-----BEGIN RSA " + "PRIVATE KEY-----\n" + keyLine + "-----END RSA PRIVATE KEY-----", " is it"},
		{"-----BEGIN " + "PRIVATE KEY-----\n", keyLine + "cut", "…"},
		{"İ日本語 ", "npm" + "_" + random, "。"},
	} {
		if got, want := Mask(c.before+c.secret+c.after), c.before+Placeholder+c.after; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, harmless := range []string{
		"", "Rotate the API key, and reset my password please", "See https://example.com:8080/a@b and commit 2cb4cd3",
	} {
		if got := Mask(harmless); got != harmless {
			t.Errorf("got %q", got)
		}
	}
}

func BenchmarkMask(b *testing.B) {
	text := strings.Repeat("The access token is checked in auth.go, so the API key: that one stays. ", 30)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Mask(text)
	}
}
