package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trigger-probe/internal/lint/check"
	"trigger-probe/internal/skill"
	"trigger-probe/internal/skillname"
)

// A call is an order to hand work on. A mere mention of a name is none.
const (
	callVerb = `\b(?:use|invoke|call|run|load|launch|spawn|dispatch|start|` +
		`(?:delegate|hand)(?: \w+){0,3} to)s?:? (?:the |an? )?`
	calledName = "[*`\"'@/]*([\\w:-]+)[*`\"']*"
)

var (
	agentCall = check.Pattern(`(?i)(?:subagent_type["']?\s*[:=]\s*|\b(?:Agent|Task)\(\s*|@agent-)` + calledName +
		`|` + callVerb + `(?:` + calledName + ` (?:sub-?)?agents?\b|(?:sub-?)?agent ` + calledName + `)`)
	skillCall = check.Pattern(`(?i)\bSkill\(\s*(?:skill\s*[:=]\s*)?` + calledName +
		`|` + callVerb + `(?:` + calledName + ` skill\b|skill ` + calledName + "|[*`]*/([\\w:-]+))")
	mayCall = check.Substrings("agent", "skill", "task(", " /", "`/")
	forbids = check.Words("not", "never", "don't", "instead")
	// These mark a line that says where to turn in some other case, and a section of such lines.
	otherCase      = check.Pattern(`(?i)^\W*(?:for|if|when)\b|→|[-─=]>`)
	crossReference = check.Words("related", "see also", "not", "alternative*")
)

// link is a call of a skill or subagent from a line of another's file.
type link struct {
	to   *Skill
	path string
	line int
	// isLoose is true for what need not be called: a skill that a subagent is given as text, or a cross-reference.
	isLoose bool
}

// directory finds skills or subagents by their full or bare names.
type directory map[string][]*Skill

func newDirectory(all []*Skill) directory {
	d := directory{}
	for _, s := range all {
		d[s.Name] = append([]*Skill{s}, d[s.Name]...)
		if skillname.Bare(s.Name) != s.Name {
			d[skillname.Bare(s.Name)] = append(d[skillname.Bare(s.Name)], s)
		}
	}
	return d
}

// find prefers the caller's own plugin.
func (d directory) find(name string, caller *Skill) *Skill {
	found := slices.Concat(d[strings.TrimSuffix(caller.Name, skillname.Bare(caller.Name))+name], d[name])
	if len(found) == 0 {
		return nil
	}
	return found[0]
}

// calls lists the subagents that a skill starts, or the skills that a subagent or a skill loads.
func calls(from *Skill, callees directory, agents bool) []link {
	if from.File == nil || len(callees) == 0 {
		return nil
	}
	var links []link
	seen := map[*Skill]bool{nil: true}
	add := func(name string, line int, isLoose bool) {
		if to := callees.find(name, from); !seen[to] {
			seen[to] = true
			links = append(links, link{to, from.File.Path, line, isLoose})
		}
	}
	key := "skills"
	pattern := skillCall
	if agents {
		key = "agent"
		pattern = agentCall
	}
	field := from.File.Front.Get(key)
	for _, name := range field.Strings() {
		if !agents || from.File.Front.Get("context").Text() == "fork" { // without which `agent` does nothing
			add(name, field.Line, !agents)
		}
	}
	for line, role := range check.Roles(from.File) {
		if !mayCall.In(line.Text) || role == check.Prose && forbids.In(line.Text) {
			continue
		}
		for _, match := range pattern().FindAllStringSubmatch(line.Text, -1) {
			add(strings.TrimRight(strings.Join(match[1:], ""), ":"), line.Number, onlyRefers(from.File, line))
		}
	}
	return links
}

func onlyRefers(file *skill.File, line skill.Line) bool {
	return otherCase().MatchString(line.Text) || slices.ContainsFunc(file.Doc().Headings, func(h skill.Heading) bool {
		return h.Contains(line.Number) && crossReference.In(h.Text)
	})
}

// findCallers names, for each skill that a skill or subagent calls, one that does.
func (x *Auditor) findCallers() map[*Skill]string {
	callers := map[*Skill]string{}
	for _, from := range slices.Concat(x.around.Skills, x.around.Agents) {
		for _, call := range calls(from, x.skills, false) {
			if call.to != from {
				callers[call.to] = cmp.Or(callers[call.to], from.Name)
			}
		}
	}
	return callers
}

// tooDeep is the number of skills and subagents in a chain that fails.
const tooDeep = 4

// chains walks from skills to subagents and back.
type chains struct {
	skills, agents directory
	links          map[*Skill][]link
}

// longest extends a chain as far as it goes, and stops at one that is too deep or comes round.
func (c *chains) longest(chain []link) (longest []link, circular bool) {
	last := chain[len(chain)-1].to
	circular = slices.ContainsFunc(chain[:len(chain)-1], func(l link) bool { return l.to == last })
	if circular || len(chain) == tooDeep {
		return chain, circular
	}
	if _, known := c.links[last]; !known && len(chain)%2 == 1 {
		c.links[last] = calls(last, c.agents, true)
	} else if !known {
		c.links[last] = calls(last, c.skills, false)
	}
	longest = chain
	for _, next := range c.links[last] {
		found, circular := c.longest(append(slices.Clip(chain), next))
		if circular || len(found) == tooDeep {
			return found, circular
		}
		if len(found) > len(longest) {
			longest = found
		}
	}
	return longest, false
}

// judgeCascade is axis 9.
func (a *Audit) judgeCascade(r *Report) {
	walk := chains{a.skills, a.agents, map[*Skill][]link{}}
	chain, circular := walk.longest([]link{{to: a.Target}})
	steps := []string{a.Target.Name}
	for _, l := range chain[1:] {
		steps = append(steps, fmt.Sprintf("%s (%s)", l.to.Name, place(l.path, l.line)))
	}
	c := Check{ID: "cascade", Category: Cascade, Token: "SHALLOW", Evidence: strings.Join(steps, " -> ")}
	if len(chain) == 1 {
		c.Evidence = "it starts no installed subagent"
	}
	if len(chain) < tooDeep-1 {
		r.pass(c)
		return
	}
	c.Token = "DEEP_CASCADE"
	c.Location = a.at(chain[1].line)
	c.Advice = "keep the last skill from starting a subagent in turn"
	if circular || len(chain) == tooDeep {
		c.Token = "CIRCULAR_CASCADE"
		c.Advice = "remove the last call, and let the first skill drive each step"
	}
	isLoose := slices.ContainsFunc(chain, func(l link) bool { return l.isLoose })
	r.flag(c.Token == "CIRCULAR_CASCADE" && !isLoose, c)
}
