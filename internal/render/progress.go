package render

import (
	"fmt"
	"strings"
	"time"

	"trigger-probe/internal/text"
	"trigger-probe/probe"
)

// ProgressLine is the state of a running batch, in at most width columns.
func ProgressLine(p probe.Progress, elapsed time.Duration, width int) string {
	total := max(p.Done+p.Running+p.Waiting, 1)
	line := fmt.Sprintf("%s %d/%d runs, %d going, %s, %s",
		ProgressBar(float64(p.Done)/float64(total)), p.Done, total, p.Running, p.Cost, elapsed.Round(time.Second))
	if p.Errored > 0 {
		line += fmt.Sprintf(", %d errored", p.Errored)
	}
	return text.Clip(line, width)
}

// ProgressBar draws a share from 0 to 1.
func ProgressBar(share float64) string {
	const cells = 20
	filled := min(int(cells*share), cells)
	return "[" + strings.Repeat("#", filled) + strings.Repeat("-", cells-filled) + "]"
}
