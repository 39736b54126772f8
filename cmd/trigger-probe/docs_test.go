package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"trigger-probe/internal/testkit"
)

func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../docs/examples/skills.yml") {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(data)
	}
	return pages
}

func TestTheManualsCommandsAndLinksExist(t *testing.T) {
	command := regexp.MustCompile(`(?m)^\s*(?:run: )?trigger-probe( [^#\n]*(?:\n +--.*)*)`)
	flag, link := regexp.MustCompile(` --([a-z-]+)`), regexp.MustCompile(`\]\(([\w./-]+)[#)]`)
	fence, checked := regexp.MustCompile("(?s)```.*?```"), 0
	for path, page := range manual(t) {
		for _, line := range command.FindAllStringSubmatch(page, -1) {
			root := newRootCmd(&streams{out: io.Discard, err: io.Discard})
			cmd, _, err := root.Find(strings.Fields(line[1])[:1])
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
			for _, name := range flag.FindAllStringSubmatch(line[1], -1) {
				checked++
				if cmd.Flags().Lookup(name[1]) == nil {
					t.Errorf("%s: %s has no --%s", path, cmd.Name(), name[1])
				}
			}
		}
		for _, target := range link.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), target[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	if checked == 0 {
		t.Error("no command was found")
	}
}

func TestTheManualsExamplesRun(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	example := func(page string) string {
		return regexp.MustCompile("(?s)```json\n(.*?)```").FindStringSubmatch(pages["../../"+page])[1]
	}
	w := testkit.Bare(t)
	w.Write("scenario.json", example("docs/simulation.md"))
	w.Run("--fake", "scenario.json", "--skill-name", "pdf", "--query", "Merge these scans").Exits(0).
		Has("results.0.trigger_rate", "0.6")
	for _, page := range []string{"README.md", "docs/eval-sets.md"} {
		w.Write(".trigger-evals/pdf.json", example(page))
		w.Run("--skill-name", "pdf", "--dry-run").Exits(0).Has("within_limit", "true")
	}
}
