package casefile

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trigger-probe/evalset"
	"trigger-probe/internal/skill"
)

// Append adds cases to a set's file. It only inserts text, so the file keeps its comments, its order and its layout.
func Append(path string, cases []Case) error {
	data, err := appended(path, cases)
	if err != nil {
		return err
	}
	return replace(path, data)
}

// CheckAppend fails if the file is of a form to which Append cannot add. It writes nothing.
func CheckAppend(path string) error {
	history := []Turn{{"user", "A prompt"}, {"assistant", "A reply"}}
	_, err := appended(path, []Case{
		{Query: "A trial of a positive", ShouldTrigger: true, Source: "model", History: history},
		{Query: "A trial of a negative", ExpectedSkill: "other", Source: "model", Files: map[string]string{"a": "b"}},
	})
	return err
}

// appended tries each place where the cases might go, and takes the first that leaves the set as it should be.
func appended(path string, cases []Case) ([]byte, error) {
	cannot := fmt.Errorf("cases cannot be added to %s without rewriting it; that takes JSON, JSON Lines or YAML "+
		`in UTF-8, with one list whose cases have "query" and "should_trigger"`, path)
	data, err := skill.ReadLimited(path, evalset.MaxFileBytes)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", cannot, err)
	}
	before, err := evalset.Parse(path, data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", cannot, err)
	}
	old := string(data)
	for _, in := range insertions(path, old, cases) {
		if strings.Contains(old, "\r\n") {
			in.text = strings.ReplaceAll(in.text, "\n", "\r\n")
		}
		changed := []byte(old[:in.at] + in.text + old[in.at:])
		after, err := evalset.Parse(path, changed)
		if err == nil && after.Skill == before.Skill && holdsExactly(after, before.Cases, cases) {
			return changed, nil
		}
	}
	return nil, cannot
}

type insertion struct {
	at   int
	text string
}

func insertions(path, old string, cases []Case) []insertion {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".jsonl", ".ndjson":
		return []insertion{linesAtEnd(old, "", cases)}
	case ".yaml", ".yml": // in which a case can be written as JSON
		var all []insertion
		var indents []string
		for _, item := range regexp.MustCompile(`(?m)^( *)- `).FindAllStringSubmatch(old, 100) {
			if !slices.Contains(indents, item[1]) {
				indents = append(indents, item[1])
				all = append(all, linesAtEnd(old, item[1]+"- ", cases))
			}
		}
		return all
	}
	return endsOfLists(old, cases)
}

func linesAtEnd(old, prefix string, cases []Case) insertion {
	var lines strings.Builder
	if !strings.HasSuffix(old, "\n") {
		lines.WriteString("\n")
	}
	for _, c := range cases {
		lines.WriteString(prefix + c.oneLine() + "\n")
	}
	return insertion{len(old), lines.String()}
}

// endsOfLists finds the JSON list that is the file, or those that are its fields.
func endsOfLists(old string, cases []Case) []insertion {
	start := strings.IndexAny(old, "[{")
	if start < 0 {
		return nil
	}
	root := gjson.Parse(strings.TrimSpace(old[start:]))
	lists := []gjson.Result{root}
	if root.IsObject() {
		root.ForEach(func(_, field gjson.Result) bool {
			lists = append(lists, field)
			return true
		})
	}
	var all []insertion
	for _, list := range lists {
		if !list.IsArray() || !list.Get("0").IsObject() {
			continue
		}
		untilLastItem := strings.TrimRight(strings.TrimSuffix(list.Raw, "]"), " \t\r\n")
		beforeFirstItem := list.Raw[1:strings.Index(list.Raw, "{")]
		indent := beforeFirstItem[strings.LastIndex(beforeFirstItem, "\n")+1:]
		all = append(all, insertion{start + list.Index + len(untilLastItem), "," + jsonItems(cases, indent)})
	}
	return all
}
