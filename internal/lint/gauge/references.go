package gauge

import (
	"strings"

	"trigger-probe/internal/lint"
	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

// references reads the Markdown files under reference/.
var references = lint.Once(func(u *lint.Unit) (files []*skill.File) {
	for _, member := range u.Members("reference") {
		if !lint.IsMarkdown(member.Path) {
			continue
		}
		if !member.Type().IsRegular() {
			u.Skip(member.Path, skill.ErrNotRegular)
		} else if file, err := u.Read(member.Path); err != nil {
			u.Skip(member.Path, err)
		} else {
			files = append(files, file)
		}
	}
	return files
})

func isJapanese(r rune) bool { return 0x3040 <= r && r <= 0x30FF || 0x4E00 <= r && r <= 0x9FFF }

// japanese returns the unbroken runs of Japanese in s that are not allowed.
func japanese(u *lint.Unit, s string) []string {
	if !strings.ContainsFunc(s, isJapanese) {
		return nil
	}
	for _, term := range u.AllowedTerms {
		if term != "" {
			s = strings.ReplaceAll(s, term, " ")
		}
	}
	return strings.FieldsFunc(s, func(r rune) bool { return !isJapanese(r) })
}

func japaneseDescription(u *lint.Unit) []lint.Hit {
	return check.FieldsHold(func(s string) string { return strings.Join(japanese(u, s), " ") }, "description")(u)
}

// japaneseLines reports each line of the body once, and counts the runs.
func japaneseLines(u *lint.Unit, file *skill.File) (hits []lint.Hit, runs int) {
	number := file.BodyLine
	for line := range strings.Lines(file.Body) {
		if found := japanese(u, line); len(found) > 0 {
			hits = append(hits, lint.Hit{
				File: file.Path, Line: number, Observed: "Japanese text: " + check.Quote(strings.Join(found, " ")),
			})
			runs += len(found)
		}
		number++
	}
	return hits, runs
}

func language(u *lint.Unit) []lint.Hit {
	strict := japaneseDescription(u)
	for _, file := range references(u) {
		hits, _ := japaneseLines(u, file)
		strict = append(strict, hits...)
	}
	body, runs := japaneseLines(u, u.File)
	return append(check.As(failed, strict), failIf(runs > 3, body)...)
}

func stalePaths(u *lint.Unit) []lint.Hit {
	var hits []lint.Hit
	stale := map[string]bool{}
	for _, file := range append([]*skill.File{u.File}, references(u)...) {
		if !holds(file.Body, "`reference/", "`_common/") {
			continue
		}
		for _, code := range file.Doc().CodeSpans {
			folder, _, _ := strings.Cut(code.Text, "/")
			if folder != "reference" && folder != "_common" || !lint.IsMarkdown(code.Text) ||
				strings.ContainsAny(code.Text, " *<>[]{}$") || check.Resolves(u, code.Text) {
				continue
			}
			hit := lint.Hit{File: file.Path, Line: code.Line, Observed: check.Quote(code.Text) + " does not exist"}
			if file == u.File && strings.Contains(cues(u)[code.Line], code.Text) {
				hit.Severity = fail("P1")
			}
			hits, stale[code.Text] = append(hits, hit), true
		}
	}
	return failIf(len(stale) > 2, hits)
}

// cues holds by line the text that sends the model to read a file.
var cues = lint.Once(func(u *lint.Unit) map[int]string {
	doc, cues := u.Doc(), map[int]string{}
	for name, tables := range map[string][]skill.Table{
		"Read": findPart(u, "Recipes").tables(), "Chain Template": doc.Tables,
	} {
		for _, t := range tables {
			if i := column(t, name); i >= 0 {
				for _, row := range t.Rows {
					cues[row.Line] += row.Cells[i]
				}
			}
		}
	}
	for _, t := range findPart(u, referenceMap).tables() {
		for _, row := range t.Rows {
			cues[row.Line] = doc.Lines[row.Line-1].Text
		}
	}
	for _, h := range doc.Headings {
		if h.HasPrefix("chain template") {
			for _, line := range doc.Within(h.Span) {
				cues[line.Number] = line.Text
			}
		}
	}
	return cues
})
