package casefile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trigger-probe/evalset"
	"trigger-probe/internal/casefile"
	"trigger-probe/internal/testkit"
)

var added = []casefile.Case{
	{Query: "Sign \"this\": #1 😀\n\u202eplease", ShouldTrigger: true, Split: "tuning", Source: "model"},
	{Query: "Edit it", ExpectedSkill: "docx", Files: map[string]string{"a.txt": "one\ntwo"}, Source: "model"},
}

// isOneInsertion reports whether a text is another with something put in at one place.
func isOneInsertion(before, after string) bool {
	same := 0
	for same < len(before) && before[same] == after[same] {
		same++
	}
	return strings.HasSuffix(after, before[same:])
}

func TestAppendOnlyInserts(t *testing.T) {
	const yes = `{"query": "Fill it", "should_trigger": true, "mine": 1.50}`
	w := testkit.Bare(t)
	for name, content := range map[string]string{
		"line.json":    "[" + yes + "]",
		"windows.json": "\ufeff\r\n[\r\n\t" + yes + "\r\n]\r\n",
		"wrapped.json": "\n{\"authors\": [{\"name\": \"x\"}],\n  \"cases\": [\n    " + yes + "\n  ], \"after\": []\n}",
		"lines.jsonl":  "// a comment\n" + yes,
		"list.yaml":    "# a comment\n- query: Fill it\n  should_trigger: true\n  tags:\n    - a\n",
		"wrapped.yml":  "tags:\n- a\ncases:\n  - query: Fill it # easy\n    should_trigger: yes",
	} {
		path := w.Write(name, content)
		w.Must(os.Chmod(path, 0o640), casefile.CheckAppend(path), casefile.Append(path, added))
		set, err := evalset.Load(path)
		w.Must(err)
		after := w.Read(path)
		if len(set.Cases) != 3 || set.Cases[1].Query != added[0].Query || !isOneInsertion(content, after) {
			t.Errorf("%s: %s", name, after)
		}
		if strings.Contains(content, "\r") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Errorf("%s has two kinds of line end", name)
		}
		if info, _ := os.Stat(path); info.Mode().Perm() != 0o640 {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
	}
}

func TestAppendRefusesWhatItWouldHaveToRewrite(t *testing.T) {
	w := testkit.Bare(t)
	for name, content := range map[string]string{
		"table.csv":     "query,should_trigger\nFill it,true\n",
		"page.md":       "## Should trigger\n\n- Fill it\n\n## Should not trigger\n\n- Edit it\n",
		"by-label.json": `{"should_trigger": [{"query": "Fill it"}], "should_not_trigger": [{"query": "Other"}]}`,
		"not-last.yaml": "cases:\n  - {query: Fill it, should_trigger: true}\nnotes:\n  - mine\n",
	} {
		path := w.Write(name, content)
		for _, err := range []error{casefile.CheckAppend(path), casefile.Append(path, added)} {
			if err == nil || !strings.Contains(err.Error(), "without rewriting it") || w.Read(path) != content {
				t.Errorf("%s: %v\n%s", name, err, w.Read(path))
			}
		}
	}
}

func TestLinksAreKeptAndNeverWrittenThrough(t *testing.T) {
	w := testkit.Bare(t)
	w.Must(os.Symlink(w.Path("absent.json"), w.Path("dangling.json")))
	w.Write("taken.json", "mine")
	for _, name := range []string{"dangling.json", "taken.json"} {
		if err := casefile.Create(w.Path(name), []byte("new"), casefile.Private); err == nil {
			t.Errorf("%s was overwritten", name)
		}
	}
	w.Write("real.json", `[{"query": "Fill it", "should_trigger": true}]`)
	w.Must(os.Symlink("real.json", w.Path("link.json")), casefile.Append(w.Path("link.json"), added))
	files, _ := filepath.Glob(w.Path("*"))
	if len(files) != 4 || w.Read("taken.json") != "mine" || !strings.Contains(w.Read("real.json"), "Edit it") {
		t.Errorf("%q", w.Snapshot("."))
	}
}

func TestReview(t *testing.T) {
	cases := []casefile.Case{
		{Query: "a\x1b[2J"}, {Query: "b", ExpectedSkill: "docx"}, {Query: "c"}, {Query: "d"}, {Query: "e"},
	}
	var screen strings.Builder
	reviewer := &casefile.Reviewer{In: strings.NewReader("\nwhat\nF\r\ndrop\nr\n"), Out: &screen}
	kept, err := reviewer.Review("pdf", cases)
	if err != nil || len(kept) != 4 || !kept[1].ShouldTrigger || kept[1].ExpectedSkill != "" || kept[2].Query != "d" {
		t.Errorf("%+v, %v", kept, err)
	}
	if strings.Contains(screen.String(), "\x1b") {
		t.Errorf("%q", screen.String())
	}
	for _, typed := range []string{"a\n", strings.Repeat("d\n", 5)} {
		reviewer.In = strings.NewReader(typed)
		if _, err := reviewer.Review("pdf", cases); err == nil {
			t.Errorf("%q gave a set", typed)
		}
	}
}
