package text

import (
	"fmt"
	"strings"

	"trigger-probe/internal/skillname"
)

// Causes gives each cause one line, however many skills share it. Its zero value is empty.
type Causes struct {
	order  []*cause
	byText map[string]*cause
}

type cause struct {
	firstLine string
	others    []string // the names of the skills after the first
}

// Add takes a line about a skill. Lines that differ only in that name, with or without its plugin, have one cause.
func (c *Causes) Add(name, line string) {
	written := name
	if !strings.Contains(line, name) {
		written = skillname.Bare(name)
	}
	c.AddAs(strings.Replace(line, written, "", 1), name, line)
}

// AddAs takes a line with its cause.
func (c *Causes) AddAs(text, name, line string) {
	if known := c.byText[text]; known != nil {
		known.others = append(known.others, name)
		return
	}
	if c.byText == nil {
		c.byText = map[string]*cause{}
	}
	c.byText[text] = &cause{firstLine: line}
	c.order = append(c.order, c.byText[text])
}

// Has reports whether a cause was added.
func (c *Causes) Has(text string) bool { return c.byText[text] != nil }

// Lines are the first line of each cause, with the names of the other skills.
func (c *Causes) Lines() []string {
	var lines []string
	for _, each := range c.order {
		line := each.firstLine
		if len(each.others) > 0 {
			line += fmt.Sprintf(". The same holds for %d more: %s", len(each.others), Clip(strings.Join(each.others, ", "), 200))
		}
		lines = append(lines, line)
	}
	return lines
}
