package render

// Lines shows lines of plain text, and breaks the long ones between words.
func (t Terminal) Lines(lines []string) error {
	p := t.page()
	p.width = max(t.Width, p.width)
	for _, line := range lines {
		p.say(plain, line)
	}
	return p.Flush()
}
