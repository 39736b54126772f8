package skill_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"trigger-probe/internal/fake"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/testkit"
	"trigger-probe/internal/text"
)

func TestTheRealCLIShowsTheModelWhatListedSays(t *testing.T) {
	w := testkit.Real(t, &fake.Scenario{})
	sized := func(n int) string {
		const front = "---\ndescription: d\n---\n"
		return front + strings.Repeat("x", n-len(front))
	}
	sources := skill.ListingFixtures()
	sources["cut"] = "---\ndescription: " + strings.Repeat("x", skill.MaxListed+1) + "\n---\n"
	sources["largest"], sources["too-large"] = sized(skill.MaxSize), sized(skill.MaxSize+1)
	sources["manual"] = "---\ndescription: d\ndisable-model-invocation: yes\n---\n"
	sources["gated"] = "---\ndescription: d\npaths: '*.pdf'\n---\n"
	sources["ungated"] = "---\ndescription: d\npaths: '**'\n---\n"
	if w.CLIVersion() == "2.1.328" {
		delete(sources, "colons-crlf") // which that version does not repair
	}
	want := map[string]string{}
	for name, source := range sources {
		name = "t-" + name
		file, err := skill.Read(w.Write(filepath.Join(".claude", "skills", name, skill.FileName), source))
		want[name] = ""
		if err == nil && !file.ManualOnly() && !file.PathGated() {
			want[name] = text.Clip(file.Listed(), skill.MaxListed)
		}
	}

	w.Env = append(w.Env, "SLASH_COMMAND_TOOL_CHAR_BUDGET=100000")
	request := w.PlainRequest("hello")
	var prompt strings.Builder
	for _, message := range gjson.Get(request, "messages.#.content").Array() {
		prompt.WriteString(message.Str)
		for _, block := range message.Get("#.text").Array() {
			prompt.WriteString(block.Str + "\n")
		}
	}
	for name, listed := range want {
		_, rest, _ := strings.Cut(prompt.String(), "\n- "+name+": ")
		if shown, _, _ := strings.Cut(rest, "\n"); shown != listed {
			t.Errorf("%s: the model is shown %q, and we say %q", name, shown, listed)
		}
	}
}
