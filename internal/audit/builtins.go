package audit

import (
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skillname"
	"trigger-probe/internal/terms"
)

// knownCommands are the built-in commands and aliases of Claude Code
// knownVersion. They are used even beside the CLI's own list, which leaves out
// the commands that need a terminal, such as /help.
const (
	knownVersion  = "2.1.328"
	knownCommands = `
		add-dir advisor agents allowed-tools android app artifacts auto-mode-setup autocompact autofix-pr background
		bashes batch bg branch btw bug cd checkup claude-api clear code-review color compact config context copy
		cost dataviz debug deep-research design design-sync desktop diff doctor effort exit export extra-usage fast
		feedback fewer-permission-prompts focus fork goal heapdump help hooks ide import init insights
		install-github-app install-slack-app ios list-agents login logout loop marketplace mcp memory mobile model
		name new output-style passes peers permissions plan plugin plugin-authoring plugins privacy-settings
		proactive quit rc recap reload-plugins reload-skills remote-control remote-env rename reset resume review
		run run-skill-generator security-review session settings simplify skill-doctor skills stats status tasks
		team-onboarding teleport terminal-setup theme ultraplan ultrareview update-config upgrade usage verify voice
		workflow-authoring workflows`
)

// vitalCommands are those that a user cannot spare. A skill is often named after another on purpose.
var vitalCommands = terms.WordSet("clear compact config context exit help login logout model permissions quit resume")

func (s *Surroundings) builtIns() (names []string, source string) {
	names = strings.Fields(knownCommands)
	source = "as of Claude Code " + knownVersion
	if s.listing != nil {
		source = "from the CLI, and " + source
		for _, c := range s.listing.Commands {
			if c.BuiltIn {
				names = append(append(names, c.Name), c.Aliases...)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), source
}

// slashTrigger is a /word that a description claims, and not one that it only mentions.
var slashTrigger = check.Pattern(`(?i)(?:\btriggers?(?: on| by| with)?:?|\btriggered by` +
	`|\b(?:says|types|invokes|enters)|\binvoked? (?:with|as|via|by)|\buse (?:on|with))` +
	`((?:[\s,'"\x60]|\bor\b|/[a-z][\w-]*)+)|["']((?:/[a-z][\w-]*))["']`)

// judgeBuiltIns is axis 8.
func (a *Audit) judgeBuiltIns(r *Report) {
	commands := a.builtIns
	own := strings.ToLower(skillname.Bare(a.Target.Name))
	words := []string{own}
	separates := func(r rune) bool { return strings.ContainsRune(" ,'\"`", r) }
	for _, match := range slashTrigger().FindAllStringSubmatch(strings.Join(a.own.claims, " "), -1) {
		for _, word := range strings.FieldsFunc(strings.ToLower(match[1]+match[2]), separates) {
			if word, slashed := strings.CutPrefix(word, "/"); slashed && !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
	}
	before := len(r.Checks)
	for _, word := range words {
		c := Check{
			ID: "builtin-" + word, Category: BuiltIns, Location: a.atField("description"), Advice: "choose another trigger",
		}
		if word == own {
			c.Location = a.atField("name")
			c.Advice = "rename the skill, unless it is meant to stand in for the built-in command"
		}
		near := slices.DeleteFunc(slices.Clone(commands), func(command string) bool {
			return min(len(word), len(command)) < 3 || !strings.HasPrefix(command, word) && !strings.HasPrefix(word, command)
		})
		switch {
		case slices.Contains(commands, word):
			c.Token = "BUILTIN_COLLISION"
			c.Evidence = fmt.Sprintf("/%s is a built-in command (%s)", word, a.builtInsFrom)
			// A plugin's skill can always be called by its full name.
			hasOtherName := word == own && skillname.Bare(a.Target.Name) != a.Target.Name
			r.flag(!hasOtherName && vitalCommands()[word], c)
		case len(near) > 0:
			c.Token = "PREFIX_AMBIGUITY"
			c.Evidence = fmt.Sprintf("/%s starts like the built-in /%s", word, strings.Join(near, ", /"))
			c.Advice = "expect completion to offer both, or choose a name that starts differently"
			r.advise(c)
		}
	}
	if len(r.Checks) == before {
		r.pass(Check{
			ID: "builtins", Category: BuiltIns,
			Evidence: "no name or trigger is near a built-in command (" + a.builtInsFrom + ")",
		})
	}
}
