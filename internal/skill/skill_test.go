package skill

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func withFront(front string) string { return "---\n" + front + "\n---\n# Body line\n" }

func crlf(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

func parse(source string) *File { return Parse("skills/pdf/SKILL.md", []byte(source)) }

// listings says what the model is shown of each file. The contract test holds
// the real CLI to the same table.
var listings = []struct {
	name, source, listed string
	state                State
}{
	{"plain", withFront("description: Fill forms."), "Fill forms.", Valid},
	{"bom", bom + withFront("description: Fill forms."), "Fill forms.", Valid},
	{"crlf", crlf(withFront("description: Fill forms.")), "Fill forms.", Valid},
	{"colons", withFront("description: Use when: this: that"), "Use when: this: that", Repaired},
	{"colons-crlf", crlf(withFront("description: Use when: this: that")), "Use when: this: that", Repaired},
	{"hash", withFront("description: Post in #release when asked."), "Post in", Valid},
	{"hash-repaired", withFront("description: Post in #release\nargument-hint: [a] [b]"), "Post in #release", Repaired},
	{"twice", withFront("description: first\ndescription: second"), "second", Valid},
	{"continued-colon", withFront("description: Fill forms.\n  Use when: asked"), "Body line", Invalid},
	{"unclosed-quote", withFront(`description: "Fill forms.`), "Body line", Invalid},
	{"no-frontmatter", "\n## Fill forms\n\nMore.\n", "Fill forms", Absent},
	{"blank-first-line", "\n" + withFront("description: Fill forms."), "---", Misplaced},
	{"comment-first", "<!-- c -->\n" + withFront("description: d"), "&lt;!-- c --&gt;", Misplaced},
	{"never-closed", "---\ndescription: Fill forms.\n", "---", Misplaced},
	{"when-to-use", withFront("description: Fill forms.\nwhen_to_use: On a PDF."), "Fill forms. - On a PDF.", Valid},
	{"when-to-use-list", withFront("description: d\nwhen_to_use: [a, b]"), "d - a,b", Valid},
	{"dashes", withFront("description: Fill --- forms."), "Fill", Valid},
	{"block", crlf(withFront("description: |\n  one\n\n  two")), "one two", Valid},
	{"tabs", withFront("description: d\nmetadata:\n\ta: b"), "d", Repaired},
	{"unindented-quote", withFront("description: \"one\ntwo\""), "Body line", Invalid},
	{"bad-escape", withFront(`description: "don\'t"`), "Body line", Invalid},
	{"json-escapes", withFront(`description: "a\/b \ud83d\ude00"`), "a/b 😀", Valid},
	{"question-in-list", withFront("description: Why?\nmetadata:\n  ask: [what?]"), "Why?", Valid},
	{"second-document", withFront("description: d\n...\nx: y"), "Body line", Invalid},
	{"number", withFront("description: 1.50"), "1.5", Valid},
	{"list", withFront("description: [a, b]"), "Body line", Valid},
	{"capital-key", withFront("Description: d"), "Body line", Valid},
	{"angle-brackets", withFront("description: a <b>"), "a &lt;b&gt;", Valid},
	{"invisible", withFront("description: a\u200bb\u2028c"), "a b c", Valid},
	{"control-first", withFront("description: \x7f[a] b"), " [a] b", Valid},
	{"no-break-space", withFront("description:\u00a0d"), "Body line", Invalid},
	{"cr-only", "---\rdescription: d\r---\rB", "--- description: d --- B", Misplaced},
	{"long-first-line", strings.Repeat("é", 101), strings.Repeat("é", 97) + "...", Absent},
	{"empty", "", "Skill", Absent},
}

// ListingFixtures gives the contract test the sources of listings, by name.
func ListingFixtures() map[string]string {
	sources := map[string]string{}
	for _, c := range listings {
		sources[c.name] = c.source
	}
	return sources
}

func TestListed(t *testing.T) {
	for _, c := range listings {
		if f := parse(c.source); f.Listed() != c.listed || f.Front.State != c.state {
			t.Errorf("%s: got %q in state %d (%s), want %q in state %d", c.name, f.Listed(), f.Front.State, f.Front.Problem,
				c.listed, c.state)
		}
	}
}

func TestFieldsAndBodyKeepTheirLines(t *testing.T) {
	f := parse(bom + crlf("---\nname: forms\ndescription: >\n  one\n  two\npaths: "+
		"'*.pdf'\ndisable-model-invocation: Yes\n---\nBody\n"))
	if d := f.Front.Get("description"); d.Line != 3 || d.EndLine != 5 {
		t.Errorf("description spans %d-%d, want 3-5", d.Line, d.EndLine)
	}
	if f.Body != "Body\n" || f.BodyLine != 9 {
		t.Errorf("body %q on line %d", f.Body, f.BodyLine)
	}
	if f.Name() != "forms" || !f.PathGated() || !f.ManualOnly() {
		t.Errorf("name %q, gated %v, manual %v", f.Name(), f.PathGated(), f.ManualOnly())
	}
	if f := parse(withFront("paths: '**'")); f.Name() != "pdf" || f.PathGated() || f.ManualOnly() {
		t.Errorf("name %q, gated %v, manual %v", f.Name(), f.PathGated(), f.ManualOnly())
	}
}

func TestPlainText(t *testing.T) {
	plain := withFront("description: Explain React hooks and fork a repository.")
	for source, want := range map[string]bool{
		plain:                                    true,
		"No frontmatter.":                        true,
		plain + "Call `println!` for $1.":        true,
		withFront("description: Use when: x"):    true,
		plain + "Status: !`git status`":          false,
		plain + "```sh\n\u00a0!`id`\n```":        false,
		plain + "```!\nid\n```":                  false,
		plain + "$ARGUMENTS!`id`":                false,
		plain + "!$0`id`":                        false,
		plain + "```$0!\nid\n```":                false,
		plain + "\xff":                           false,
		"\n" + plain:                             false,
		withFront("hooks:\n  Stop: []"):          false,
		withFront(`"h\x6foks": {}`):              false,
		withFront("{a: b, hooks: {}}"):           false,
		withFront("context: fork"):               false,
		withFront("a: &f fork\ncontext: *f"):     false,
		withFront("a: &m {hooks: 1}\n<<: *m"):    false,
		withFront("a: \"x\nhooks: y\n\""):        false,
		withFront("description: \"unclosed"):     false,
		withFront("description: a --- b\nc: d"):  false,
		withFront("description: Run !`id` now."): false,
	} {
		if got := parse(source).PlainText(); got != want {
			t.Errorf("PlainText(%q) = %v", source, got)
		}
	}
}

func TestLimits(t *testing.T) {
	front := "description: " + strings.Repeat("x", MaxFrontmatter-len("description: \n"))
	if f := parse(withFront(front)); f.Front.State != Valid {
		t.Errorf("at the limit: %s", f.Front.Problem)
	}
	if f := parse(withFront(front + "x")); f.Front.State != Invalid || !strings.Contains(f.Front.Problem, "limit") {
		t.Errorf("over the limit: state %d, %q", f.Front.State, f.Front.Problem)
	}
	dir := t.TempDir()
	for size, want := range map[int]error{MaxSize: nil, MaxSize + 1: ErrTooLarge} {
		write(t, dir, FileName, strings.Repeat("x", size))
		if _, err := Read(filepath.Join(dir, FileName)); !errors.Is(err, want) {
			t.Errorf("%d bytes: got %v, want %v", size, err, want)
		}
	}
	if _, err := Read(dir); !errors.Is(err, ErrNotRegular) {
		t.Errorf("a folder: got %v", err)
	}
}

func TestWithDescriptionKeepsEveryOtherByte(t *testing.T) {
	for source, want := range map[string]string{
		withFront("# note\ndescription: >\n  old\n\n  text\nname: a"): withFront("# note\ndescription: \"new\"\nname: a"),
		bom + crlf(withFront("name: a")):                              bom + crlf(withFront("name: a\ndescription: \"new\"")),
		withFront("description: a\nname: a\ndescription: b"):          withFront("description: \"new\"\nname: a"),
		withFront("description: old\n  Use when: broken"):             withFront(`description: "new"`),
		withFront("description: a --- b\nname: a"):                    withFront("description: \"new\"\nname: a"),
		"# Body line\n": withFront(`description: "new"`),
	} {
		if got, err := WithDescription([]byte(source), "new"); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", source, got, err)
		}
	}
	for _, source := range []string{
		"\n" + withFront("name: a"),
		withFront("name: \"unclosed"),
		withFront("description: when: x\nwhen_to_use: in #release"),
	} {
		if got, err := WithDescription([]byte(source), "new"); err == nil {
			t.Errorf("%q: got %q, want an error", source, got)
		}
	}
}

func TestWithDescriptionTakesAnyText(t *testing.T) {
	pieces := []string{"a", "-", "---", "\n", "\r", "\t", ": ", " #", `"`, `\`, "'", "😀", "\u2028", "\u0085", "\x1b",
		bom, "hooks:", `\ud83d\ude00`, `\/`, "?"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		description := "x"
		for range random.IntN(8) {
			description += pieces[random.IntN(len(pieces))]
		}
		data, err := WithDescription([]byte(withFront("description: old\nargument-hint: [a] [b]")), description)
		f := parse(string(data))
		if err != nil || f.WrittenDescription() != strings.TrimSpace(description) || len(f.Front.Fields) != 2 {
			t.Fatalf("%q: got %q, %v", description, data, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range listings {
		f.Add(c.source)
	}
	f.Add(sampleDoc)
	f.Fuzz(func(t *testing.T, source string) {
		file := parse(source)
		if file.Listed() == "" || !strings.HasSuffix(file.Text, file.Body) {
			t.Errorf("listed %q, body %q", file.Listed(), file.Body)
		}
		if (file.Front.Problem == "") != (file.Front.State == Valid && !file.Front.EndsEarly) {
			t.Errorf("state %d with problem %q", file.Front.State, file.Front.Problem)
		}
		if file.PlainText() && file.Front.Get("hooks").Line > 0 {
			t.Error("plain text with hooks")
		}
		doc := file.Doc()
		for _, h := range doc.Headings {
			if len(doc.Within(h.Span)) == 0 {
				t.Errorf("heading %+v has no line", h)
			}
		}
		if data, err := WithDescription([]byte(source), "new"); err == nil && parse(string(data)).Description() != "new" {
			t.Errorf("rewritten as %q", data)
		}
	})
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}
