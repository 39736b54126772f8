package audit

import (
	"slices"
	"strings"

	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
)

// command is a hazardous command in one of a skill's files.
type command struct {
	kind string
	line skill.Line
	// isPlain is false for one that is given as an example, as a warning or for some rare occasion.
	isPlain bool
	isStep  bool // it follows "run", a number or a heading such as "Step 3"
}

var (
	// showsOnly marks a heading, an introduction or a comment whose commands are no steps of the skill.
	showsOnly = check.Words("example*", "template*", "reference", "troubleshoot*", "cheat*", "common", "usage",
		"block*", "forbid*", "den*", "prohibit*", "danger*", "destructive", "never", "not", "don't", "avoid*",
		"wrong", "bad", "good", "anti-pattern*", "✅", "❌", "if", "optional*", "rollback", "recover*", "uninstall*")
	numbered    = check.Pattern(`^[\s#]*\d+[.)] `)
	stepHeading = check.Pattern(`(?i)^\W*(?:step|phase) \d`)
	routine     = anyOf(
		// A variable mostly holds the skill's own scratch folder or branch.
		`\brm -\w+ "?\$|(?:branch -D|--delete) .*[$<{]`,
		// This takes back the skill's own last commit.
		`\breset --hard HEAD(?:~1|\^)(?:\s|$)`,
		// These are the careful ways to get one's own key.
		`\b(?:op (?:read|item get)|gh auth token|security find-)`)
	orderInProse = check.Pattern("(?i)(?:^[\\s>*\\d.)-]*|\\b(?:then|and) )(?:run|execute):? `([^`]+)`")
	// A sentence that opens with one of these verbs orders the commands in it, as in "Deploy it with `make deploy`".
	imperative = check.Pattern(`(?i)^[\s>*_\d.)-]*(?:(?:always|then|now|first|next|finally),? )?` +
		`(?:run|execute|deploy|publish|ship|release|apply|(?:force-)?push|delete|remove|drop|wipe|destroy|reset|rotate)\b`)
	sentence = check.Pattern("(?:`[^`]*`|[^`.;]|[.;][^\\s`])+")
	codeSpan = check.Pattern("`([^`]+)`")
)

func hazardousCommands(file *skill.File) []command {
	var found []command
	var introduction, previous string
	for line, role := range check.Roles(file) {
		for _, code := range codeIn(line, role) {
			for _, h := range hazards {
				if !h.in(code) {
					continue
				}
				c := command{kind: h.kind, line: line, isPlain: !routine().MatchString(code)}
				switch {
				case role == check.Prose:
					c.isStep = orderInProse().MatchString(line.Prose) || numbered().MatchString(line.Prose)
				case role == check.Script: // without a call, it is a line of some long string
					c.isPlain = c.isPlain && strings.Contains(code, "(")
				case line.Fence != nil:
					isCommented := strings.HasPrefix(strings.TrimSpace(previous), "#") && showsOnly.In(previous)
					c.isPlain = c.isPlain && !showsOnly.In(introduction) && !isCommented
					c.isStep = numbered().MatchString(introduction)
				}
				found = append(found, c.under(file.Doc().Headings))
			}
		}
		previous = line.Text
		if strings.TrimSpace(line.Prose) != "" {
			introduction = line.Prose
		}
	}
	return found
}

func (c command) under(headings []skill.Heading) command {
	for _, h := range headings {
		if h.Level > 1 && h.Contains(c.line.Number) {
			c.isPlain = c.isPlain && !showsOnly.In(h.Text)
			c.isStep = c.isStep || stepHeading().MatchString(h.Text)
		}
	}
	return c
}

// codeIn returns what a line runs: all of it in code, and in prose what follows "run" or stands in an order.
func codeIn(line skill.Line, role check.Role) (code []string) {
	if role > check.Prose {
		return []string{line.Text}
	}
	if role != check.Prose || !strings.Contains(line.Prose, "`") {
		return nil
	}
	for _, match := range orderInProse().FindAllStringSubmatch(line.Prose, -1) {
		code = append(code, match[1])
	}
	for _, words := range sentence().FindAllString(line.Prose, -1) {
		if !imperative().MatchString(words) || showsOnly.In(codeSpan().ReplaceAllString(words, "")) {
			continue
		}
		for _, match := range codeSpan().FindAllStringSubmatch(words, -1) {
			if !slices.Contains(code, match[1]) {
				code = append(code, match[1])
			}
		}
	}
	return code
}

var (
	// A guide shows commands without running them, and a guard names those that it stops.
	guideOrGuard = anyOf(
		`(?i)^(?:helps|master|design|implement|configure|explain|teach|block|prevent|protect)`,
		`\b(?:patterns|best practices|guides?|guidance|reference|tutorial|expert|guard\w*|blocks|prevents)\b`)
	hazardousActs = check.Words("deploy", "publish", "release", "ship", "trade", "delete", "purge", "cleanup", "rotate")
	sourceCode    = []string{"js", "javascript", "ts", "typescript", "tsx", "python", "go", "rust", "java", "hcl", "toml"}
)

// manner is how a skill treats the commands in it.
type manner struct {
	// acts is false for a guide, a guard, and a skill that has the user confirm.
	acts bool
	// isForAnAct is true for a skill whose name is one, such as "deploy".
	isForAnAct bool
	lines      int
}

func mannerOf(file *skill.File, purpose string) manner {
	const mostSamples = 2 // fences of source code, which a procedure has little use for
	doc := file.Doc()
	samples := 0
	for _, fence := range doc.Fences {
		if slices.Contains(sourceCode, fence.Lang) {
			samples++
		}
	}
	isGuide := guideOrGuard().MatchString(purpose) || samples > mostSamples
	return manner{
		acts:       !isGuide && !slices.ContainsFunc(doc.Lines, asksFirst),
		isForAnAct: hazardousActs.In(file.Name()),
		lines:      len(doc.Lines),
	}
}

// orders reports whether the skill tells the model to run a command of its SKILL.md.
// The longer the file, the more of it is explanation, and the more it takes.
func (m manner) orders(c command) bool {
	switch {
	case skill.InjectsShell(c.line.Text):
		return true
	case !m.acts || !c.isPlain:
		return false
	case m.lines <= check.LongestRecipe:
		return true
	case m.lines <= check.LongestProcedure:
		return c.isStep || m.isForAnAct
	}
	return c.isStep && m.isForAnAct
}
