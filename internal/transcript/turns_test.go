package transcript_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"trigger-probe/internal/transcript"
	"trigger-probe/internal/transcript/transcripttest"
)

type (
	session = transcripttest.Session
	fields  = transcripttest.Fields
)

// story tells a file's turns, with the calls in each.
func story(t *testing.T, file string) (string, transcript.Summary) {
	t.Helper()
	var told []string
	summary, err := transcript.Turns(strings.NewReader(file), "file", func(turn *transcript.Turn) {
		switch turn.Kind {
		case transcript.Prompt:
			told = append(told, fmt.Sprintf("%q", turn.Text))
		case transcript.ByHand:
			told = append(told, "/"+turn.Command)
		}
		for _, call := range turn.Calls {
			if !call.Unknown {
				told = append(told, "fires "+call.Skill)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(told, ", "), summary
}

func TestWhatCountsAsAPromptAndAsACall(t *testing.T) {
	queued := func(text, mode string) fields {
		return fields{"attachment": fields{"type": "queued_command", "prompt": text, "commandMode": mode}}
	}
	for name, c := range map[string]struct {
		session *session
		want    string
	}{
		"a plugin's skill gets its full name": {
			new(session).User("a").Lists("office:sheet: x", "a:pdf: x", "b:pdf: x").Fires("/sheet").Fires("pdf"),
			`"a", fires office:sheet, fires pdf`,
		},
		"a call of no skill": {
			new(session).User("a").Uses("Skill", fields{"skill": "pfd"}, "<tool_use_error>Unknown skill: pfd").
				Uses("Skill", fields{"name": "pdf"}, "<tool_use_error>InputValidationError"),
			`"a"`,
		},
		"a call that the person refused": {
			new(session).User("a").Uses("Skill", fields{"skill": "pdf"}, "<tool_use_error>The user said no"),
			`"a", fires pdf`,
		},
		"built-in commands": {
			new(session).BuiltIn("model").BuiltIn("pdf").User("/compact").Compacts().ByHand("pdf", "now").Says("ok"),
			"/pdf",
		},
		"a command whose tags have the other order": {
			new(session).User("<command-name>/pdf</command-name>").User("The body", fields{"isMeta": true}),
			"/pdf",
		},
		"a skill that runs in a subagent": {
			new(session).User("/deep this").Row("system", fields{"content": "<local-command-stdout>ok"}),
			"/deep",
		},
		"a prompt that starts with a path": {new(session).User("/tmp/a.pdf fill").Says("ok"), `"/tmp/a.pdf fill"`},
		"what the CLI writes as the user": {
			new(session).User("<task-notification>done").User("[Request interrupted by user]").User("<bash-input>ls").
				User("hello", fields{"origin": fields{"kind": "peer"}}).User("note", fields{"isMeta": true}),
			"",
		},
		"an editor's context and an image": {
			new(session).User([]fields{{"type": "text", "text": "<ide_selection>"}, {"type": "text", "text": "a"}}).
				User([]fields{{"type": "image"}}),
			`"a", ""`,
		},
		"a prompt typed while the model works": {
			new(session).User("a").Row("attachment", queued("b", "prompt")).
				Row("attachment", queued("<task-notification>", "task-notification")).Fires("pdf"),
			`"a", "b", fires pdf`,
		},
		"a subagent": {(&session{Subagent: true}).User("Do it").ByHand("preloaded", "").Fires("pdf"), "fires pdf"},
		"rows that repeat a call": {
			new(session).User("a").Fires("pdf").Row("call-started", fields{"message": fields{"content": []fields{
				{"type": "tool_use", "name": "Skill", "input": fields{"skill": "pdf"}},
			}}}).Row("attachment", fields{"attachment": fields{"type": "invoked_skills", "skills": []string{"pdf"}}}),
			`"a", fires pdf`,
		},
	} {
		if got, _ := story(t, c.session.String()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestDamageLosesOnlyTheDamagedLines(t *testing.T) {
	s := new(session).User("a").Fires("pdf").User(strings.Repeat("b", 200_000)).ByHand("pdf", "")
	clean := s.String()
	want, _ := story(t, clean)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, c := range map[string]struct {
		file       string
		unreadable int
	}{
		"byte order mark and CRLF": {"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"), 0},
		"UTF-16":                   {utf16, 0},
		"no last newline":          {strings.TrimSpace(clean), 0},
		"all rows twice":           {clean + clean, 0},
		"torn rows":                {s.Lines[1][:90] + "\n" + clean + s.Lines[0][:50], 2},
		"other JSON":               {"[1]\nnull\n{}\n" + `{"type":"user","message":7}` + "\n" + clean, 2},
		"deep nesting":             {`{"a":` + strings.Repeat("[", 9_000_000) + "\n" + clean, 1},
		"a line past the limit":    {`{"a":"` + strings.Repeat("x", transcript.MaxLineBytes) + "\"}\n" + clean, 1},
	} {
		got, summary := story(t, c.file)
		if got != want || summary.UnreadableLines != c.unreadable {
			t.Errorf("%s: %d unreadable lines, and %.80s", name, summary.UnreadableLines, got)
		}
	}
}

func TestListings(t *testing.T) {
	listing := func(content string, isInitial bool) fields {
		return fields{"attachment": fields{"type": "skill_listing", "content": content, "isInitial": isInitial}}
	}
	s := new(session).User("before any").Says("ok")
	s.User("whole").Row("attachment", listing("- a:b: Does:\n- Two words\n- Cu…\n- c", true)).Says("ok")
	s.Row("attachment", listing("- d: 😀", false)).User("added to").Says("ok")
	s.Compacts().Lists("e: New\n- f: no skill").User("replaced").Says("ok").Lists("g: Too late")
	var got []string
	_, _ = transcript.Turns(strings.NewReader(s.String()), "file", func(turn *transcript.Turn) {
		if turn.Listing != nil {
			got = append(got, fmt.Sprint(turn.Text, " ", turn.Listing.Skills))
		}
	})
	const want = "whole map[a:b:{28 false} c:{3 true}]; " +
		"added to map[a:b:{28 false} c:{3 true} d:{7 false}]; replaced map[e:{21 false}]"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func FuzzTurns(f *testing.F) {
	f.Add(new(session).User("a").Lists("pdf: x").Fires("pdf").ByHand("pdf", "b").BuiltIn("clear").User("/").String())
	f.Fuzz(func(t *testing.T, file string) {
		_, summary := story(t, file)
		if lines := strings.Count(file, "\n") + 1; summary.Messages+summary.UnreadableLines > lines {
			t.Errorf("%+v in %d lines", summary, lines)
		}
	})
}
