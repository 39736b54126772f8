//go:build unix

package main

import (
	"strings"
	"testing"

	"trigger-probe/internal/testkit"
)

func TestAuditDeclined(t *testing.T) {
	t.Parallel()
	testkit.Both(t, auditScenario(), func(w *testkit.World) {
		auditSet(w)
		screen, code := onTerminal(w, "n\n", "audit", "pdf", "--floor", "--measure")
		if code != 1 || strings.Count(screen, "Start? [y/N]") != 1 ||
			!strings.Contains(screen, "The floor was declined") || strings.Contains(screen, "This audit made") {
			w.Errorf("exit %d\n%s", code, screen)
		}
	})
}
